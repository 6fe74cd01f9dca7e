/* Compiles and links a HIP program: clang, with what it needs of ROCm. */
#include "emu/support/error.h"
#include "emu/support/newest_clang.h"
#include "emu/support/process.h"
#include "emu/support/target_name.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/hipcc/arguments.h"
#include "emu/tools/cli/hipcc/rocm.h"
#include "emu/tools/cli/installation.h"
#include "semantics/bits.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#define INSTALL_CLANG "on Debian and Ubuntu, `apt install clang-22 clang-tools-22 lld-22 g++`"

static const char usage[] =
    "usage: hexwave hipcc [OPTIONS] FILE...\n\n"
    "Compiles and links a HIP program, as AMD's hipcc does. Options other than these go to the newest clang.\n\n"
    "  --offload-arch=LIST   the GPUs; default: " ROCM_DEFAULT_TARGET "\n"
    "  --rocm-path=FOLDER    default: $ROCM_PATH, else $CONDA_PREFIX and /opt/rocm; Triton's wheel has what they lack\n"
    "  --genco               makes only device code, for hipModuleLoad\n"
    "  --print-toolchain     prints the path of the toolchain file for CMake\n"
    "  --print-include-dir   prints the folder of HIP's headers\n"
    "  --print-hip-version   prints their version\n"
    "  --print-library       prints the path of the libamdhip64 that programs are linked to\n";

static void add_device_library(struct string_list *command, const struct rocm *rocm, const char *own)
{
    string_list_add(command, "--rocm-device-lib-path=%s", rocm->device_library);
    if (rocm->has_controls)
        return;
    STRING_LIST_ADD(command, "--hip-device-lib=ocml.bc", "--hip-device-lib=ockl.bc", "-Xarch_device");
    string_list_add(command, "-include%s/device_controls.h", own);
}

/* The user's arguments come after the defaults, so that they win, and before the library that they need. */
static void add_arguments(struct string_list *command, const struct hipcc_arguments *arguments, const struct rocm *rocm,
                          const char *own)
{
    STRING_LIST_ADD(command, "--driver-mode=g++", "--start-no-unused-arguments", "-O3", "-D__HIP_PLATFORM_AMD__");
    for (size_t i = 0; i < arguments->targets.count; i++)
        string_list_add(command, "--offload-arch=%s", arguments->targets.items[i]);
    string_list_add(command, "--rocm-path=%s", rocm->root);
    string_list_add(command, "--hip-version=%s", rocm->version);
    if (strcmp(rocm->root, "/usr") != 0) /* moving that forward would break the C++ library's #include_next */
        string_list_add(command, "-isystem%s/include", rocm->root);
    string_list_add(command, "-idirafter%s/absent", own);
    if (has_prefix(rocm->version, "6."))
        string_list_add(command, "-include%s/hip6.h", own);
    add_device_library(command, rocm, own);
    string_list_extend(command, (const char *const *)arguments->controls.items);
    STRING_LIST_ADD(command, "--end-no-unused-arguments");
    string_list_extend(command, (const char *const *)arguments->for_clang.items);
    if (arguments->has_input)
        STRING_LIST_ADD(command, "--start-no-unused-arguments", "-no-hip-rt", "-L", rocm->runtime, "-Xlinker", "-rpath",
                        "-Xlinker", rocm->runtime, "-lamdhip64", "--end-no-unused-arguments");
}

/* Only a HIP source can configure Triton's device library. */
static void add_gpu_arguments(struct string_list *command, const struct hipcc_arguments *arguments,
                              const struct rocm *rocm)
{
    STRING_LIST_ADD(command, "--start-no-unused-arguments");
    if (rocm->has_controls)
        string_list_add(command, "--rocm-device-lib-path=%s", rocm->device_library);
    else
        STRING_LIST_ADD(command, "-nogpulib");
    STRING_LIST_ADD(command, "--end-no-unused-arguments");
    string_list_extend(command, (const char *const *)arguments->for_clang.items);
}

/* clang gives a path for a tool that it has, and else the bare name. */
static bool check_tools(char *clang, hexwave_error *error)
{
    static const char *const tools[] = {"lld", "clang-offload-bundler"};
    for (size_t i = 0; i < ARRAY_LEN(tools); i++) {
        char option[64];
        struct file said = {0};
        int status;
        snprintf(option, sizeof option, "-print-prog-name=%s", tools[i]);
        process_run((char *[]){clang, option, NULL}, &status, &said);
        const bool is_there = said.size > 0 && memchr(said.bytes, '/', said.size);
        file_close(&said);
        if (!is_there)
            return fail(error, HEXWAVE_BAD_INPUT, "%s has no %s: " INSTALL_CLANG, clang, tools[i]);
    }
    return true;
}

static bool run_compiler(char **argv, int *exit_status, hexwave_error *error)
{
    pid_t child;
    int status, problem = process_spawn(&child, argv, (int[]){STREAM_INHERITED, STREAM_INHERITED, STREAM_INHERITED});
    if (problem)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot start %s: %s\n  " INSTALL_CLANG, argv[0], strerror(problem));
    if (waitpid(child, &status, 0) != child || !WIFEXITED(status))
        return fail(error, HEXWAVE_BAD_INPUT, "%s did not finish", argv[0]);
    *exit_status = WEXITSTATUS(status);
    return *exit_status == 0 || check_tools(argv[0], error);
}

static bool compile(const struct hipcc_arguments *arguments, const struct rocm *rocm, const char *own, int *exit_status,
                    hexwave_error *error)
{
    struct string_list command = {0};
    add_newest_clang(&command);
    if (arguments->is_for_gpu_alone)
        add_gpu_arguments(&command, arguments, rocm);
    else
        add_arguments(&command, arguments, rocm, own);
    const bool is_whole = !command.out_of_memory && !arguments->for_clang.out_of_memory;
    const bool done = is_whole ? run_compiler(command.items, exit_status, error) : fail_no_memory(error);
    string_list_free(&command);
    return done;
}

static bool is_asked(char **argv, const char *option)
{
    while (*argv && strcmp(*argv, option) != 0)
        argv++;
    return *argv;
}

/* False if there is no such question. */
static bool answer_question(char **argv, const struct rocm *rocm)
{
    if (is_asked(argv, "--print-include-dir"))
        return printf("%s/include\n", rocm->root);
    if (is_asked(argv, "--print-hip-version"))
        return printf("%s\n", rocm->version);
    return is_asked(argv, "--print-library") && printf("%s/libamdhip64.so\n", rocm->runtime);
}

bool hipcc_command(char **argv, int *exit_status, hexwave_error *error)
{
    char own[PATH_MAX];
    if (!find_installed("rocm", own, error))
        return false;
    if (is_asked(argv, "--help") || is_asked(argv, "-h"))
        return printf("%s", usage);
    if (is_asked(argv, "--print-toolchain"))
        return printf("%s/toolchain.cmake\n", own);

    signal(SIGCHLD, SIG_DFL); /* while it is ignored, the kernel discards a child's status */
    struct hipcc_arguments arguments = read_hipcc_arguments(argv + 1);
    struct rocm rocm;
    const bool done = find_rocm(&rocm, arguments.rocm_path, &arguments.targets, error) &&
                      (answer_question(argv, &rocm) || compile(&arguments, &rocm, own, exit_status, error));
    hipcc_arguments_free(&arguments);
    return done;
}
