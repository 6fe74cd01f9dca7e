#include "emu/api/source/clang.h"

#include "emu/support/error.h"
#include "emu/support/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_MESSAGE = 3500 };

/* Runs the command to its end and collects its output. Returns 0 or an errno. Where the caller ignores SIGCHLD or reaps
 * every child, the status is lost, and reads as 0. */
static int run_command(char *const *argv, int *status, struct file *said)
{
    int log = memfd_create("clang", MFD_CLOEXEC);
    if (log < 0)
        return errno;
    pid_t child;
    int problem = process_spawn(&child, argv, (int[]){STREAM_NULL, log, log});
    if (problem == 0) {
        if (TEMP_FAILURE_RETRY(waitpid(child, status, 0)) != child)
            *status = 0;
        if (lseek(log, 0, SEEK_END) > 0)
            file_read(log, "clang's output", said, &(hexwave_error){0});
    }
    close(log);
    return problem;
}

static long plain_clang_version(void)
{
    struct file said = {0};
    char version[8] = "";
    int status;
    run_command((char *[]){"clang", "-dumpversion", NULL}, &status, &said);
    if (said.size > 0)
        memcpy(version, said.bytes, said.size < sizeof version ? said.size : sizeof version - 1);
    file_close(&said);
    return strtol(version, NULL, 10);
}

void add_newest_clang(struct string_list *command)
{
    long numbered = highest_version_on_path("clang-");
    if (numbered > 0 && numbered >= plain_clang_version())
        string_list_add(command, "clang-%ld", numbered);
    else
        string_list_add(command, "clang");
}

/* Where all would not fit, warnings must not crowd out the first error. */
static void add_errors(hexwave_error *error, struct file said)
{
    const char *text = (const char *)said.bytes, *end = text + said.size;
    const char *first = said.size > MAX_MESSAGE ? memmem(text, said.size, "error: ", strlen("error: ")) : NULL;
    const char *line_before = first ? memrchr(text, '\n', (size_t)(first - text)) : NULL;
    if (line_before)
        text = line_before + 1;
    while (end > text && end[-1] == '\n')
        end--;
    error_add(error, ":\n%.*s", end - text < MAX_MESSAGE ? (int)(end - text) : MAX_MESSAGE, text);
}

bool run_clang(const struct string_list *command, const char *source, const char *output, bool shows_warnings,
               hexwave_error *error)
{
    struct string_list whole = {0};
    string_list_extend(&whole, (const char *const *)command->items);
    string_list_add(&whole, "%s%s", source[0] == '-' || source[0] == '@' ? "./" : "", source); /* never an option */
    STRING_LIST_ADD(&whole, "-o", output);
    if (command->out_of_memory || whole.out_of_memory) {
        string_list_free(&whole);
        return fail_no_memory(error);
    }
    struct file said = {0};
    int status = 0, problem = run_command(whole.items, &status, &said);
    string_list_free(&whole);
    if (problem != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot start %s to compile %s: %s", command->items[0], source,
                    strerror(problem));

    bool done = status == 0 && access(output, F_OK) == 0; /* clang leaves no output when it fails */
    if (!done)
        fail(error, HEXWAVE_BAD_INPUT, "%s does not compile to an object with %s", source, command->items[0]);
    if (!done && said.size > 0)
        add_errors(error, said);
    else if (shows_warnings && said.size > 0)
        fwrite(said.bytes, 1, said.size, stderr);
    file_close(&said);
    return done;
}
