#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/tools/cli/commands.h"
#include "semantics/bits.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name, *summary;
    command_function *function;
} commands[] = {
    {"run", "run a kernel, a function or a Hexagon program", run_command},
    {"diff", "run two builds of a kernel, and show the outputs that differ", diff_command},
    {"exec", "run a HIP program with no GPU", exec_command},
    {"hipcc", "compile and link a HIP program", hipcc_command},
    {"bench", "time opcodes and kernels", bench_command},
    {"info", "list a file's kernels, with a command to start from", info_command},
    {"disasm", "disassemble a file or bytes", disasm_command},
    {"coverage", "list what hexwave does with each opcode", coverage_command},
    {"fuzz", "compare implementations of each instruction on generated cases", fuzz_command},
    {"step", "run bytes on given registers, in JSON Lines", step_command},
};

static void print_usage(FILE *stream)
{
    fputs("usage: hexwave COMMAND [OPTIONS]\n\nRuns AMDGPU and Hexagon HVX code on this CPU.\n\n", stream);
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nEach command has --help.\n", stream);
}

static bool dispatch(char **argv, int *exit_status, hexwave_error *error)
{
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].function(argv, exit_status, error);
    if (strcmp(argv[0], "--version") == 0)
        printf("hexwave %s\n", hexwave_version());
    else if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 || strcmp(argv[0], "help") == 0)
        print_usage(stdout);
    else
        return fail(error, HEXWAVE_BAD_INPUT, "unknown command '%s'; see hexwave --help", argv[0]);
    return true;
}

/* A link to the command stands in for QEMU's user mode, for tools that start it by name. */
static bool is_named_as_qemu(const char *path)
{
    return strcmp(basename(path), "qemu-hexagon") == 0 || strcmp(basename(path), "qemu-hexagon-static") == 0;
}

/* `qemu-hexagon PROGRAM ARGUMENTS` is `hexwave run --allow-misaligned --force-hvx-length 128 -- PROGRAM ARGUMENTS`. */
static bool run_as_qemu(int argc, char **argv, int *exit_status, hexwave_error *error)
{
    if (argv[1][0] == '-')
        return fail(error, HEXWAVE_BAD_INPUT, "'%s': hexwave stands in for QEMU here, but takes none of its options",
                    argv[1]);
    char *first[] = {(char[]){"run"}, (char[]){"--allow-misaligned"}, (char[]){"--force-hvx-length"}, (char[]){"128"},
                     (char[]){"--"}};
    char **run_argv = (char **)calloc(ARRAY_LEN(first) + (size_t)argc, sizeof *run_argv);
    if (!run_argv)
        return fail_no_memory(error);
    memcpy((void *)run_argv, (void *)first, sizeof first);
    memcpy((void *)&run_argv[ARRAY_LEN(first)], (void *)&argv[1], (size_t)(argc - 1) * sizeof *argv);
    bool done = run_command(run_argv, exit_status, error);
    free((void *)run_argv);
    return done;
}

static bool flush_output(hexwave_error *error)
{
    bool lost = fflush(stdout) != 0 || ferror(stdout);
    return !lost || errno == EPIPE || fail_writing(error, "standard output", errno);
}

int main(int argc, char **argv)
{
    /* A write that fails is then an error like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (argc < 2) {
        print_usage(stderr);
        return HEXWAVE_BAD_INPUT;
    }
    hexwave_error error;
    int exit_status = 0;
    bool done = is_named_as_qemu(argv[0]) ? run_as_qemu(argc, argv, &exit_status, &error)
                                          : dispatch(argv + 1, &exit_status, &error);
    if (done && flush_output(&error))
        return exit_status;
    fflush(stdout);
    fprintf(stderr, "hexwave: %s\n", error.message);
    return error.status;
}
