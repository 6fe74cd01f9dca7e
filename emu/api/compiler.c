#include "emu/api/compiler.h"

#include "emu/api/device_headers.h"
#include "emu/api/source_inputs.h"
#include "emu/core/error.h"
#include "isa/target.h"
#include "isa/text.h"
#include "semantics/bits.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CLANG_MESSAGE = 3500 };

static const char libclc[] = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";

enum dialect { OPENCL, HIP, PLAIN };

static const struct language {
    const char *suffix;
    enum dialect dialect;
    const char *default_target;
} languages[] = {
    {".cl", OPENCL, "gfx1250"},
    {".hip", HIP, "gfx1250"},
    {".c", PLAIN, "hexagonv73"},
    {".ll", PLAIN},
    {".s", PLAIN},
    {".S", PLAIN},
};

/* To clang, .C and .S are other languages than .c and .s. */
static const struct language *language_of(const char *path)
{
    for (size_t i = 0; i < ARRAY_LEN(languages); i++)
        if ((languages[i].dialect == PLAIN ? strcmp : strcasecmp)(path_suffix(path), languages[i].suffix) == 0)
            return &languages[i];
    return NULL;
}

bool is_source(const char *path) { return language_of(path) != NULL; }

/* Runs the command with its output collected. Returns the wait status, or -1 with errno set. */
static int run_command(char *const *words, struct file *said)
{
    int log = memfd_create("clang", MFD_CLOEXEC), status = -1;
    if (log < 0)
        return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t child;
    int problem = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    hexwave_error ignored;
    if (problem == 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child)
        file_read(log, "clang's output", said, &ignored);
    close(log);
    errno = problem;
    return status;
}

static long highest_numbered_clang(void)
{
    const char *path = getenv("PATH");
    char *folders = strdup(path ? path : ""), *rest = folders;
    long highest = 0;
    for (char *folder = strsep(&rest, ":"); folder; folder = strsep(&rest, ":")) {
        DIR *listing = opendir(folder);
        if (!listing)
            continue;
        for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
            char *end = NULL;
            long version = strncmp(entry->d_name, "clang-", 6) == 0 ? strtol(entry->d_name + 6, &end, 10) : 0;
            if (version > highest && !*end && faccessat(dirfd(listing), entry->d_name, X_OK, 0) == 0)
                highest = version;
        }
        closedir(listing);
    }
    free(folders);
    return highest;
}

static long plain_clang_version(void)
{
    struct file said = {0};
    char version[8] = "";
    if (run_command((char *[]){"clang", "-dumpversion", NULL}, &said) == 0 && said.size > 0)
        memcpy(version, said.bytes, said.size < sizeof version ? said.size : sizeof version - 1);
    file_close(&said);
    return strtol(version, NULL, 10);
}

static void add_newest_clang(struct words *command)
{
    long numbered = highest_numbered_clang();
    if (numbered > 0 && numbered >= plain_clang_version())
        words_add(command, "clang-%ld", numbered);
    else
        words_add(command, "clang");
}

static void add_hexagon_flags(struct words *command, const struct target *target, unsigned hvx_length)
{
    WORDS_ADD(command, "--target=hexagon", "-c", "-ffreestanding", "-fbuiltin");
    words_add(command, "-mcpu=%s", target->name);
    if (target->name[strlen(target->name) - 1] == 't') /* the tiny cores have no HVX */
        return;
    words_add(command, "-mhvx");
    words_add(command, "-mhvx-length=%ub", hvx_length ? hvx_length : 128);
}

static void add_amdgpu_flags(struct words *command, const struct target *target, enum dialect dialect,
                             const char *headers)
{
    words_add(command, "-nogpulib");
    if (dialect == HIP) {
        WORDS_ADD(command, "-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-idirafter",
                  headers, "-include");
        words_add(command, "%s/hip/keywords.h", headers);
        words_add(command, "--offload-arch=%s", target->name);
        return;
    }
    words_add(command, "--target=amdgcn-amd-amdhsa");
    words_add(command, "-mcpu=%s", target->name);
    if (dialect == OPENCL) {
        WORDS_ADD(command, "-x", "cl", "-cl-std=CL2.0", "-cl-kernel-arg-info", "-include");
        words_add(command, "%s/opencl.h", headers);
        if (access(libclc, R_OK) == 0) /* without it, clang names each library function that the kernel lacks */
            WORDS_ADD(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc);
    }
}

static bool write_text(const char *folder, const char *name, const char *text, char path[PATH_MAX],
                       hexwave_error *error)
{
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           fail(error, HEXWAVE_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

static bool write_device_headers(const char *folder, hexwave_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/hip", folder);
    mkdir(path, S_IRWXU);
    for (size_t i = 0; i < ARRAY_LEN(device_headers); i++)
        if (!write_text(folder, device_headers[i].path, device_headers[i].text, path, error))
            return false;
    return true;
}

static bool run_clang(const struct words *command, const char *path, hexwave_error *error)
{
    if (command->out_of_memory)
        return fail_no_memory(error);
    struct file said = {0};
    int status = run_command(command->at, &said);
    int shown = said.size < MAX_CLANG_MESSAGE ? (int)said.size : MAX_CLANG_MESSAGE;
    while (shown > 0 && said.bytes[shown - 1] == '\n')
        shown--;
    if (status < 0)
        fail(error, HEXWAVE_BAD_INPUT, "cannot start %s to compile %s: %s", command->at[0], path, strerror(errno));
    else if (status != 0)
        fail(error, HEXWAVE_BAD_INPUT, "%s does not compile with %s:\n%.*s", path, command->at[0], shown,
             shown ? (const char *)said.bytes : "");
    file_close(&said);
    return status == 0;
}

static bool compile_in(const char *folder, const char *path, const struct target *target,
                       const hexwave_module_options *options, struct compilation *compilation, hexwave_error *error)
{
    struct words command = {0};
    add_newest_clang(&command);
    WORDS_ADD(&command, "-O2", "-g", "-w", "-Qunused-arguments");
    if (target->guest == GUEST_HEXAGON)
        add_hexagon_flags(&command, target, options->hvx_length);
    else
        add_amdgpu_flags(&command, target, language_of(path)->dialect, folder);
    words_add_list(&command, options->compiler_flags);
    words_add(&command, "%s%s", path[0] == '-' || path[0] == '@' ? "./" : "", path); /* never an option */
    char rule[PATH_MAX];
    snprintf(rule, sizeof rule, "%s/rule", folder);
    /* The driver drops -MD from a HIP device compile. */
    WORDS_ADD(&command, "-Xclang", "-dependency-file", "-Xclang", rule, "-Xclang", "-MT", "-Xclang", "object",
              "-Xclang", "-sys-header-deps", "-o");
    words_add(&command, "%s/object", folder);

    bool done = write_device_headers(folder, error) && run_clang(&command, path, error) &&
                file_open(command.at[command.count - 1], &compilation->object, error);
    words_free(&command);
    if (done) {
        add_named_files(&compilation->inputs, (const char *[]){path, NULL});
        add_prerequisites(&compilation->inputs, rule);
        add_assembler_includes(&compilation->inputs, options->compiler_flags);
        add_named_files(&compilation->inputs, options->compiler_flags);
    }
    return done;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* With `text`, the path is only the name to give it. */
static bool compile_source(const char *path, const char *text, const hexwave_module_options *options,
                           struct compilation *compilation, hexwave_error *error)
{
    *compilation = (struct compilation){0};
    const struct language *language = language_of(path);
    const char *target_name = options->target ? options->target : language->default_target;
    if (!target_name)
        return fail(error, HEXWAVE_BAD_INPUT, "%s could be for either guest: give --target", path);
    const struct target *target = target_named(target_name);
    if (target->guest == GUEST_HEXAGON && language->dialect != PLAIN)
        return fail(error, HEXWAVE_BAD_INPUT, "%s needs an AMDGPU target, not %s", path, target_name);

    char folder[PATH_MAX / 2], written[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/hexwave-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    if (!mkdtemp(folder))
        return fail(error, HEXWAVE_BAD_INPUT, "cannot create %s: %s", folder, strerror(errno));
    bool done = (!text || write_text(folder, path, text, written, error)) &&
                compile_in(folder, text ? written : path, target, options, compilation, error);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return done;
}

bool compile(const char *path, const hexwave_module_options *options, struct compilation *compilation,
             hexwave_error *error)
{
    if (access(path, R_OK) != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    return compile_source(path, NULL, options, compilation, error);
}

bool compile_text(const char *text, const char *language, const hexwave_module_options *options,
                  struct compilation *compilation, hexwave_error *error)
{
    char name[16];
    snprintf(name, sizeof name, "source.%s", language);
    if (strpbrk(language, "./") || !is_source(name))
        return fail(error, HEXWAVE_BAD_INPUT, "the language is cl, hip, c, ll or s, not '%s'", language);
    return compile_source(name, text, options, compilation, error);
}

void compilation_free(struct compilation *compilation)
{
    file_close(&compilation->object);
    words_free(&compilation->inputs);
}
