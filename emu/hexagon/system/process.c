#include "emu/hexagon/system/process.h"

#include "emu/hexagon/state/memory.h"
#include "emu/hexagon/system/dma.h"
#include "emu/hexagon/system/files.h"
#include "emu/hexagon/system/mapped_files.h"
#include "emu/hexagon/system/run.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_START_BYTES = STACK_SIZE / 4, START_ALIGNMENT = 16, RANDOM_BYTES = 16 };

int32_t process_exit(struct process *process, uint32_t status)
{
    process->run->result->exit_status = (uint8_t)status;
    process->outcome = OUTCOME_FINISHED;
    return 0;
}

int32_t process_fail(struct process *process)
{
    process->outcome = OUTCOME_FAILED;
    return -EINTR;
}

int32_t process_result(long host_result) { return host_result < 0 ? -errno : (int32_t)host_result; }

void *process_bytes(struct process *process, uint32_t address, uint32_t size, enum access access)
{
    if (size == 0)
        return process->module->arena.bytes;
    void *bytes = hexagon_access(process->thread, address, size, access);
    process->thread->fault.kind = FAULT_NONE;
    return bytes;
}

const char *process_string(struct process *process, uint32_t address)
{
    const struct region *region = space_find(&process->module->arena.space, address);
    if (!region || !(region->allowed & ACCESS_READ))
        return NULL;
    uint64_t offset = address - region->base;
    return memchr(region->data + offset, 0, region->size - offset) ? (const char *)region->data + offset : NULL;
}

int32_t process_get(struct process *process, uint32_t address, void *bytes, uint32_t size)
{
    const void *from = process_bytes(process, address, size, ACCESS_READ);
    return from && memcpy(bytes, from, size) ? 0 : -EFAULT;
}

int32_t process_put(struct process *process, uint32_t address, const void *bytes, uint32_t size)
{
    void *to = process_bytes(process, address, size, ACCESS_WRITE);
    return to && memcpy(to, bytes, size) ? 0 : -EFAULT;
}

bool process_await(struct process *process, int host_file, short events, double deadline)
{
    const double slice = 0.05;
    for (double left; (left = deadline - seconds_now()) > 0;) {
        struct pollfd wanted = {host_file, events};
        int ready = ppoll(&wanted, 1, &(struct timespec){.tv_nsec = (long)(fmin(left, slice) * 1e9)}, NULL);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            break;
        if (!limits_charge(&process->run->limits, 0, process->error)) {
            process_fail(process);
            return false;
        }
    }
    return true;
}

/* The initial stack */

struct stack_writer {
    uint8_t *memory;
    uint32_t next_word, next_string;
};

static void put_word(struct stack_writer *writer, uint32_t word)
{
    memcpy(writer->memory + writer->next_word, &word, sizeof word);
    writer->next_word += sizeof word;
}

static void put_strings(struct stack_writer *writer, const char *const *strings)
{
    for (; *strings; strings++) {
        put_word(writer, writer->next_string);
        size_t size = strlen(*strings) + 1;
        memcpy(writer->memory + writer->next_string, *strings, size);
        writer->next_string += size;
    }
    put_word(writer, 0);
}

static size_t measure_strings(const char *const *strings, size_t *bytes)
{
    size_t count = 0;
    for (; strings[count]; count++)
        *bytes += strlen(strings[count]) + 1;
    return count;
}

bool hexagon_build_stack(const struct hexagon_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    const char *const name_alone[] = {module->base.name, NULL};
    const char *const *argv = launch->argv ? launch->argv : name_alone;
    const char *const *environment = launch->environment ? launch->environment : name_alone + 1;

    /* Fixed, so that runs repeat. */
    static const char random_bytes[RANDOM_BYTES] = "hexwave's seed.";
    const uint32_t random_address = STACK_TOP - RANDOM_BYTES;
    const uint32_t auxiliary[][2] = {
        {AT_PHDR, module->executable.headers_address},
        {AT_PHENT, sizeof(Elf32_Phdr)},
        {AT_PHNUM, module->executable.header_count},
        {AT_PAGESZ, GUEST_PAGE},
        {AT_ENTRY, module->executable.entry},
        {AT_UID, getuid()},
        {AT_EUID, geteuid()},
        {AT_GID, getgid()},
        {AT_EGID, getegid()},
        {AT_RANDOM, random_address},
        {AT_NULL, 0},
    };

    size_t string_bytes = 0, argc = measure_strings(argv, &string_bytes);
    size_t pointers = argc + 1 + measure_strings(environment, &string_bytes) + 1;
    size_t table_bytes = (1 + pointers) * sizeof(uint32_t) + sizeof auxiliary;
    if (string_bytes + table_bytes > MAX_START_BYTES)
        return fail(error, HEXWAVE_BAD_INPUT, "the arguments and environment are larger than %d bytes",
                    MAX_START_BYTES);

    struct stack_writer writer = {.memory = module->arena.bytes, .next_string = random_address - string_bytes};
    module->thread->r[REG_SP] = writer.next_word = (writer.next_string - table_bytes) & -START_ALIGNMENT;
    put_word(&writer, argc);
    put_strings(&writer, argv);
    put_strings(&writer, environment);
    memcpy(writer.memory + writer.next_word, auxiliary, sizeof auxiliary);
    memcpy(writer.memory + random_address, random_bytes, RANDOM_BYTES);
    return true;
}

static enum outcome serve_program(void *context, struct thread *t, const struct request *request, hexwave_error *error)
{
    struct process *process = context;
    if (request->kind == REQUEST_DMA)
        return hexagon_serve_dma(t, request, error);
    if (request->operands[0] == TRAP_LINUX) {
        hexagon_serve_linux(process);
    } else if (request->operands[0] == TRAP_SEMIHOSTING) {
        hexagon_serve_semihosting(process);
    } else {
        fail(error, HEXWAVE_TRAPPED, "the guest trapped with trap0(#%u)", request->operands[0]);
        process_fail(process);
    }
    mapped_files_refresh(process);
    return process->outcome;
}

bool hexagon_run_program(struct hexagon_module *module, struct run *run, hexwave_error *error)
{
    struct thread *t = module->thread;
    struct process process = {
        .module = module,
        .thread = t,
        .run = run,
        .error = error,
        .outcome = OUTCOME_CONTINUE,
        .directory = AT_FDCWD,
        .umask = S_IWGRP | S_IWOTH,
        .heap_end = module->image_end,
        .signal_stack = {0, SS_DISABLE},
        .start_time = seconds_now(),
    };
    for (int i = 0; i < MAX_FILES; i++)
        process.files[i] = i < STANDARD_FILES ? i : NO_FILE;

    t->machine.serve = serve_program;
    t->machine.context = &process;
    t->machine.builtin_size = 0;
    t->pc = module->executable.entry;
    struct given_registers given = {1U << 28}; /* a routine for atexit, or zero */
    bool exited = hexagon_build_stack(module, run->launch, error) && hexagon_run_launch(t, run, given, error);

    mapped_files_close(&process);
    for (int i = 0; i < MAX_FILES; i++)
        files_close(&process, i);
    if (process.directory != AT_FDCWD)
        close(process.directory);
    return exited;
}
