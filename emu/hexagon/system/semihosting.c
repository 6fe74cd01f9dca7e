/* The standalone simulator's calls: trap0(#0) with the number in r0 and, in r1, a value or the address of some words.
 * A failure gives -1 in r0 and the errno in r1. */
#include "emu/hexagon/system/files.h"
#include "emu/support/error.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/registers.h"
#include "semantics/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    CALL_OPEN = 0x01,
    CALL_CLOSE = 0x02,
    CALL_WRITE_CHARACTER = 0x03,
    CALL_WRITE_STRING = 0x04,
    CALL_WRITE = 0x05,
    CALL_READ = 0x06,
    CALL_READ_CHARACTER = 0x07,
    CALL_IS_TERMINAL = 0x09,
    CALL_SEEK = 0x0a,
    CALL_LENGTH = 0x0c,
    CALL_REMOVE = 0x0e,
    CALL_RENAME = 0x0f,
    CALL_CLOCK = 0x10,
    CALL_TIME = 0x11,
    CALL_SYSTEM = 0x12,
    CALL_ERRNO = 0x13,
    CALL_COMMAND_LINE = 0x15,
    CALL_EXIT = 0x18,
    CALL_WRITE_REGISTER = 0x43,
    CALL_TELL = 0x100,
};

enum { MAX_WORDS = 3, CLOCK_TICKS = 100, NEW_FILE_MODE = 0644 };

static unsigned words_of(uint32_t number)
{
    switch (number) {
    case CALL_CLOSE:
    case CALL_IS_TERMINAL:
    case CALL_LENGTH:
    case CALL_REMOVE:
    case CALL_TELL: return 1;
    case CALL_OPEN:
    case CALL_SEEK:
    case CALL_COMMAND_LINE: return 2;
    case CALL_WRITE:
    case CALL_READ:
    case CALL_RENAME: return MAX_WORDS;
    default: return 0;
    }
}

/* Modes count through fopen's r, r+, w, w+, a and a+, each without and with b; two more create without truncating. */
static int32_t open_file(struct process *process, uint32_t path, uint32_t mode)
{
    enum { FIRST_WRITING = 4, FIRST_APPENDING = 8, EXCLUSIVE = 13 };
    static const int flags[] = {O_RDONLY,
                                O_RDWR,
                                O_WRONLY | O_CREAT | O_TRUNC,
                                O_RDWR | O_CREAT | O_TRUNC,
                                O_WRONLY | O_CREAT | O_APPEND,
                                O_RDWR | O_CREAT | O_APPEND,
                                O_RDWR | O_CREAT};
    if (mode > EXCLUSIVE)
        return -EINVAL;
    const char *name = process_string(process, path);
    if (name && strcmp(name, ":tt") == 0)
        return mode < FIRST_WRITING ? STDIN_FILENO : mode < FIRST_APPENDING ? STDOUT_FILENO : STDERR_FILENO;
    return files_open(process, process->directory, path, flags[mode / 2] | (mode == EXCLUSIVE ? O_EXCL : 0),
                      NEW_FILE_MODE);
}

/* Gives the count of bytes that were not moved. */
static int32_t transfer(struct process *process, uint32_t file, uint32_t address, uint32_t size, enum access access)
{
    int32_t moved = files_transfer(process, file, address, size, AT_FILE_POSITION, access);
    return moved < 0 ? moved : (int32_t)(size - moved);
}

/* The console's calls have no result by which the guest could notice a loss. */
static int32_t write_console(struct process *process, const char *text, size_t size)
{
    int output = files_host(process, STDOUT_FILENO);
    if (!text) {
        fail(process->error, HEXWAVE_BAD_ACCESS, "the guest wrote to the console from memory that it does not own");
        return process_fail(process);
    }
    while (size > 0 && process_await(process, output, POLLOUT, output == NO_FILE ? 0 : INFINITY)) {
        ssize_t written = write(output, text, size);
        if (written < 0 && errno == EPIPE)
            return process_exit(process, STATUS_OF_SIGNAL + SIGPIPE);
        if (written < 0 && errno != EAGAIN && errno != EINTR) {
            fail(process->error, HEXWAVE_BAD_INPUT, "cannot write standard output: %s", strerror(errno));
            return process_fail(process);
        }
        text += written > 0 ? written : 0;
        size -= written > 0 ? written : 0;
    }
    return 0;
}

static int32_t write_string(struct process *process, uint32_t address)
{
    const char *text = process_string(process, address);
    return write_console(process, text, text ? strlen(text) : 0);
}

static int32_t read_character(struct process *process)
{
    uint8_t character;
    int input = files_host(process, STDIN_FILENO);
    bool has_one = process_await(process, input, POLLIN, INFINITY) && read(input, &character, 1) == 1;
    return has_one ? character : -EIO;
}

static int32_t length_of(int host_file)
{
    struct stat status;
    return fstat(host_file, &status) != 0 ? -errno : status.st_size > INT32_MAX ? -EOVERFLOW : (int32_t)status.st_size;
}

static int32_t remove_file(struct process *process, uint32_t path)
{
    const char *name = process_string(process, path);
    return name ? process_result(unlinkat(process->directory, name, 0)) : -EFAULT;
}

static int32_t rename_file(struct process *process, uint32_t from, uint32_t to)
{
    const char *old_name = process_string(process, from), *new_name = process_string(process, to);
    if (!old_name || !new_name)
        return -EFAULT;
    return process_result(renameat(process->directory, old_name, process->directory, new_name));
}

static int32_t get_command_line(struct process *process, uint32_t address, uint32_t capacity)
{
    char *line = process_bytes(process, address, capacity, ACCESS_WRITE);
    if (!line || capacity == 0)
        return -EFAULT;
    line[0] = 0;
    size_t used = 0;
    for (const char *const *word = process->run->launch->argv; word && *word && used < capacity; word++)
        used += snprintf(line + used, capacity - used, "%s%s", used ? " " : "", *word);
    return used < capacity ? 0 : -E2BIG;
}

/* The general registers that the word at `address` writes. False if it is a branch, or no code. */
static bool find_written(const struct process *process, uint32_t address, uint32_t *written)
{
    enum { PARSE_BITS = 0xc000 };
    const void *code = space_access(&process->module->arena.space, address, sizeof(uint32_t), ACCESS_EXECUTE);
    if (!code)
        return false;
    uint32_t word;
    memcpy(&word, code, sizeof word);
    word |= word & PARSE_BITS ? PARSE_BITS : 0; /* a packet by itself */
    struct hex_packet packet;
    bool decodes = hex_decode((const uint8_t *)&word, sizeof word, address, &packet) == HEX_DECODED;
    for (int i = 0; decodes && i < packet.count; i++) {
        if (packet.instructions[i].info->flags & HEX_BRANCH)
            return false;
        *written |= hex_written_registers(&packet.instructions[i]).files[HEX_FILE_R];
    }
    return true;
}

/* picolibc and QEMU have the status in r2. Other runtimes have it, or its address, in r1. The words that lead up to the
 * trap show which of the two is set for it. */
static int32_t leave(struct process *process)
{
    enum { WORDS_SEEN = 8, R1 = 1 << 1, R2 = 1 << 2 };
    const struct thread *t = process->thread;
    uint8_t status = (uint8_t)t->r[1];
    if (t->r[1] > UINT8_MAX)
        process_get(process, t->r[1], &status, sizeof status);
    uint32_t written = 0, last = 0;
    for (unsigned back = 1; back <= WORDS_SEEN && find_written(process, t->pc - back * sizeof(uint32_t), &written);
         back++)
        last = last ?: written & (R1 | R2);
    return process_exit(process, last & R2 && (status == 0 || !(written & R1)) ? t->r[2] : status);
}

static int32_t serve(struct process *process, uint32_t number, uint32_t parameter)
{
    uint32_t in[MAX_WORDS] = {0};
    if (process_get(process, parameter, in, words_of(number) * sizeof *in) != 0)
        return -EFAULT;
    int file = files_host(process, in[0]);

    switch (number) {
    case CALL_OPEN: return open_file(process, in[0], in[1]);
    case CALL_CLOSE: return in[0] < STANDARD_FILES ? 0 : files_close(process, in[0]);
    case CALL_WRITE_CHARACTER: return write_console(process, process_bytes(process, parameter, 1, ACCESS_READ), 1);
    case CALL_WRITE_REGISTER: return write_console(process, &(char){(char)parameter}, 1);
    case CALL_WRITE_STRING: return write_string(process, parameter);
    case CALL_WRITE: return transfer(process, in[0], in[1], in[2], ACCESS_READ);
    case CALL_READ: return transfer(process, in[0], in[1], in[2], ACCESS_WRITE);
    case CALL_READ_CHARACTER: return read_character(process);
    case CALL_IS_TERMINAL: return isatty(file);
    case CALL_SEEK: return lseek(file, in[1], SEEK_SET) < 0 ? -errno : 0;
    case CALL_TELL: return process_result(lseek(file, 0, SEEK_CUR));
    case CALL_LENGTH: return length_of(file);
    case CALL_REMOVE: return remove_file(process, in[0]);
    case CALL_RENAME: return rename_file(process, in[0], in[2]);
    case CALL_CLOCK: return (int32_t)((seconds_now() - process->start_time) * CLOCK_TICKS);
    case CALL_TIME: return (int32_t)time(NULL);
    case CALL_SYSTEM: return -EPERM;
    case CALL_ERRNO: return process->last_error;
    case CALL_COMMAND_LINE: return get_command_line(process, in[0], in[1]);
    case CALL_EXIT: return leave(process);
    default:
        fail(process->error, HEXWAVE_BAD_INSTRUCTION, "unsupported semihosting call %#x", number);
        return process_fail(process);
    }
}

void hexagon_serve_semihosting(struct process *process)
{
    uint32_t *registers = process->thread->r;
    int32_t result = serve(process, registers[0], registers[1]);
    registers[0] = result < 0 ? UINT32_MAX : (uint32_t)result;
    if (result < 0)
        registers[1] = process->last_error = -result;
}
