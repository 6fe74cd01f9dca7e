#include "emu/tools/fuzz/command.h"

#include "emu/support/error.h"
#include "emu/support/process.h"
#include "emu/tools/fuzz/protocol.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

enum { DEFAULT_TIMEOUT_SECONDS = 60, LONGEST_POLL_MS = 1000, GRACE_MS = 2000, GRACE_STEP_MS = 2 };

struct command {
    struct fuzz_peer peer;
    const char *text;
    double timeout;
    pid_t child;
    int socket;     /* the child's input and output; unlike a pipe, it can be written without risking SIGPIPE */
    char *received; /* HEXWAVE_MAX_CASE_BYTES, holding the start of the next answer */
    size_t received_size;
};

/* One batch on its way. Requests go out while answers come in, so that neither side waits for the other. */
struct exchange {
    const struct fuzz_case *cases;
    struct fuzz_case *answers;
    size_t count, sent, answered;
    char *line;
    size_t line_sent;
    double deadline;
};

static bool send_some(struct command *command, struct exchange *exchange, hexwave_error *error)
{
    if (!exchange->line) {
        exchange->line = fuzz_write_line(fuzz_write_request(&exchange->cases[exchange->sent]));
        exchange->line_sent = 0;
        if (!exchange->line)
            return fail_no_memory(error);
    }
    const char *rest = exchange->line + exchange->line_sent;
    ssize_t size = send(command->socket, rest, strlen(rest), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (size < 0)
        return errno == EAGAIN || errno == EINTR || fail(error, HEXWAVE_BAD_INPUT, "it ended before it had answered");
    exchange->line_sent += size;
    if (rest[size] == '\0') {
        free(exchange->line);
        exchange->line = NULL;
        exchange->sent++;
    }
    return true;
}

static bool take_answer(const char *line, size_t size, struct exchange *exchange, hexwave_error *error)
{
    if (exchange->answered == exchange->sent)
        return fail(error, HEXWAVE_BAD_INPUT, "it wrote a line that answers no request");
    json_t *object = fuzz_read_object(line, size, error);
    bool taken = object && fuzz_read_answer(object, &exchange->answers[exchange->answered++], error);
    json_decref(object);
    return taken;
}

static bool receive_some(struct command *command, struct exchange *exchange, hexwave_error *error)
{
    char *start = command->received, *end = start + command->received_size;
    if (command->received_size == HEXWAVE_MAX_CASE_BYTES)
        return fail(error, HEXWAVE_BAD_INPUT, "an answer is longer than %d MiB", HEXWAVE_MAX_CASE_BYTES >> 20);
    ssize_t size = recv(command->socket, end, HEXWAVE_MAX_CASE_BYTES - command->received_size, MSG_DONTWAIT);
    if (size <= 0)
        return (size < 0 && (errno == EAGAIN || errno == EINTR)) ||
               fail(error, HEXWAVE_BAD_INPUT, "it ended before it had answered");
    char *unsearched = end;
    end += size;
    for (char *newline; (newline = memchr(unsearched, '\n', end - unsearched)); start = unsearched = newline + 1) {
        if (!take_answer(start, newline - start, exchange, error))
            return false;
        exchange->deadline = seconds_now() + command->timeout;
    }
    command->received_size = end - start;
    memmove(command->received, start, command->received_size);
    return true;
}

static bool advance(struct command *command, struct exchange *exchange, hexwave_error *error)
{
    double left_ms = 1000 * (exchange->deadline - seconds_now());
    if (left_ms <= 0)
        return fail(error, HEXWAVE_BAD_INPUT, "no answer within %g s; it must flush its output after each line",
                    command->timeout);
    struct pollfd waiting = {command->socket, exchange->sent < exchange->count ? POLLIN | POLLOUT : POLLIN};
    if (poll(&waiting, 1, left_ms < LONGEST_POLL_MS ? (int)left_ms + 1 : LONGEST_POLL_MS) <= 0)
        return true;
    return waiting.revents & ~POLLOUT ? receive_some(command, exchange, error) : send_some(command, exchange, error);
}

static bool run_batch(struct fuzz_peer *peer, const struct fuzz_case *cases, struct fuzz_case *answers, size_t count,
                      hexwave_error *error)
{
    struct command *command = (struct command *)peer;
    struct exchange exchange = {cases, answers, count, .deadline = seconds_now() + command->timeout};
    bool going = true;
    while (going && exchange.answered < count)
        going = advance(command, &exchange, error);
    free(exchange.line);
    return going || fail_within(error, command->text);
}

/* The end of its input tells the child to leave. One that stays is killed. */
static void reap(pid_t child)
{
    for (unsigned waited = 0; waited < GRACE_MS; waited += GRACE_STEP_MS) {
        if (waitpid(child, NULL, WNOHANG) != 0)
            return;
        poll(NULL, 0, GRACE_STEP_MS);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void close_command(struct fuzz_peer *peer)
{
    struct command *command = (struct command *)peer;
    if (command->socket >= 0)
        close(command->socket);
    if (command->child > 0)
        reap(command->child);
    free(command->received);
    free(command);
}

static bool spawn(struct command *command, char **words, hexwave_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot start %s: %s", words[0], strerror(errno));
    command->socket = ends[0];
    pid_t child = 0;
    int problem = process_spawn(&child, words, (int[]){ends[1], ends[1], STREAM_INHERITED});
    close(ends[1]);
    command->child = problem ? 0 : child;
    return !problem || fail(error, HEXWAVE_BAD_INPUT, "cannot start %s: %s", words[0], strerror(problem));
}

static bool start(struct command *command, hexwave_error *error)
{
    wordexp_t words;
    if (wordexp(command->text, &words, WRDE_NOCMD) != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot split '%s' into words; for pipes and the like, use sh -c",
                    command->text);
    bool started = words.we_wordc > 0 ? spawn(command, words.we_wordv, error)
                                      : fail(error, HEXWAVE_BAD_INPUT, "the command to compare with is empty");
    wordfree(&words);
    return started;
}

struct fuzz_peer *fuzz_open_command(const char *command, double timeout_seconds, hexwave_error *error)
{
    struct command *opened = malloc(sizeof *opened);
    if (!opened) {
        fail_no_memory(error);
        return NULL;
    }
    *opened = (struct command){
        .peer = {.run = run_batch, .close = close_command},
        .text = command,
        .timeout = timeout_seconds > 0 ? timeout_seconds : DEFAULT_TIMEOUT_SECONDS,
        .socket = -1,
        .received = malloc(HEXWAVE_MAX_CASE_BYTES),
    };
    if (opened->received ? start(opened, error) : fail_no_memory(error))
        return &opened->peer;
    close_command(&opened->peer);
    return NULL;
}
