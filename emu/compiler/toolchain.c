#include "emu/compiler/toolchain.h"

#include "emu/compiler/flags.h"
#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/support/process.h"
#include "emu/support/text.h"
#include "semantics/host/extensions.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, MAX_SECONDS = 86400 };

#define SYSTEM_PATH "/usr/bin:/bin"

extern const char source_digest[];

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* The user did not ask for a compiler to be run, so the working directory is never searched. */
static bool add_from(struct string_list *command, const char *folders, const char *name)
{
    char path[PATH_MAX];
    for (const char *folder = folders; *folder; folder += *folder == ':') {
        const int length = (int)strcspn(folder, ":");
        if (*folder == '/' && snprintf(path, sizeof path, "%.*s/%s", length, folder, name) < PATH_MAX &&
            is_program(path)) {
            string_list_add(command, "%s", path);
            return true;
        }
        folder += length;
    }
    return false;
}

static bool add_from_path(struct string_list *command, const char *name)
{
    return add_from(command, getenv("PATH") ?: SYSTEM_PATH, name);
}

/* Links are kept, since a compiler may go by the name that it is called with. */
static char *absolute(const char *path)
{
    char *folder = *path == '/' ? strdup("") : getcwd(NULL, 0), *whole = NULL;
    if (folder && asprintf(&whole, "%s%s%s", folder, *folder ? "/" : "", path) < 0)
        whole = NULL;
    free(folder);
    return whole;
}

static bool add_program(struct string_list *command, const char *name)
{
    if (!strchr(name, '/'))
        return add_from_path(command, name);
    char *path = is_program(name) ? absolute(name) : NULL;
    const bool found = path;
    if (found)
        string_list_add(command, "%s", path);
    free(path);
    return found;
}

/* A program, which options may follow. */
static bool add_named(struct string_list *command, const char *named)
{
    if (add_program(command, named))
        return true;
    char *words = strdup(named), *rest = NULL;
    const char *word = words ? strtok_r(words, " ", &rest) : NULL;
    const bool found = word && add_program(command, word);
    while (found && (word = strtok_r(NULL, " ", &rest)))
        string_list_add(command, "%s", word);
    free(words);
    return found;
}

static bool add_default(struct string_list *command)
{
    if (add_from_path(command, "gcc") || add_from_path(command, "clang") || add_from_path(command, "cc"))
        return true;
    char name[32];
    snprintf(name, sizeof name, "clang-%ld", highest_version_on_path("clang-"));
    return add_from_path(command, name);
}

static void add_host_flags(struct string_list *command, enum host host, bool is_clang)
{
    const struct host_extensions has = host_extensions;
    string_list_add(command, "-DKNOWN_EXTENSIONS=%d,%d,%d,%d", has.vnni, has.vbmi, has.dotprod, has.i8mm);
    if (host == HOST_neon) {
        STRING_LIST_ADD(command, FLAGS_neon, "-mno-outline-atomics", "-mbranch-protection=none");
        return;
    }
    STRING_LIST_ADD(command, "-fcf-protection=none");
    if (is_clang) /* the guest's compiler has already chosen between branches and selects */
        STRING_LIST_ADD(command, "-mllvm", "-x86-cmov-converter=false");
    if (host == HOST_avx2) {
        STRING_LIST_ADD(command, FLAGS_avx2);
        return;
    }
    STRING_LIST_ADD(command, FLAGS_avx512);
    if (has.vnni)
        STRING_LIST_ADD(command, "-mavx512vnni");
    if (has.vbmi)
        STRING_LIST_ADD(command, "-mavx512vbmi");
}

static void add_flags(struct toolchain *toolchain, enum host host)
{
    struct string_list *command = &toolchain->command;
    char *real = realpath(command->items[0], NULL);
    const bool is_clang =
        strstr(strrchr(command->items[0], '/'), "clang") || (real && strstr(strrchr(real, '/'), "clang"));
    free(real);
    STRING_LIST_ADD(command, "-std=gnu11", "-O2", "-DNDEBUG", "-D_GNU_SOURCE", SEMANTIC_FLAGS);
    STRING_LIST_ADD(command, "-Werror=implicit-function-declaration", "-Werror=int-conversion");
    STRING_LIST_ADD(command, "-fstack-clash-protection", "-fno-stack-protector", "-U_FORTIFY_SOURCE");
    STRING_LIST_ADD(command, "-fPIC", "-fno-plt", "-fno-semantic-interposition", "-fno-asynchronous-unwind-tables");
    STRING_LIST_ADD(command, "-fno-tree-slp-vectorize"); /* it would pack lane masks into vectors, through memory */
    add_host_flags(command, host, is_clang);
    toolchain->constants_flag = is_clang || host == HOST_neon ? NULL : "-mtune-ctrl=^inter_unit_moves_to_vec";
    STRING_LIST_ADD(command, "-pipe", "-shared", "-nostdlib", "-Wl,-Bsymbolic", "-xc", "-", "-lgcc");
}

/* Leaves out what would change the code behind the cache's back, write files, or be loaded into the compiler. */
static void copy_environment(struct string_list *environment)
{
    static const char *const dropped[] = {
        "BASH_ENV=",       "CCC_OVERRIDE_OPTIONS=", "COMPILER_PATH=",   "CPATH=",
        "C_INCLUDE_PATH=", "DEPENDENCIES_OUTPUT=",  "GCC_EXEC_PREFIX=", "LC_ALL=",
        "LD_AUDIT=",       "LD_PRELOAD=",           "SHELLOPTS=",       "SUNPRO_DEPENDENCIES=",
        "TMPDIR="};
    for (char **variable = environ; variable && *variable; variable++) {
        bool is_kept = true;
        for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++)
            is_kept &= !has_prefix(*variable, dropped[i]);
        if (is_kept)
            string_list_add(environment, "%s", *variable);
    }
    STRING_LIST_ADD(environment, "LC_ALL=C", "CCACHE_DISABLE=1", "TMPDIR=.");
}

static char *identity_of(const struct string_list *command)
{
    struct stat status = {0};
    stat(command->items[0], &status);
    char *identity = NULL;
    size_t size;
    FILE *out = open_memstream(&identity, &size);
    if (!out)
        return NULL;
    fprintf(out, "%s %lld %lld.%ld", source_digest, (long long)status.st_size, (long long)status.st_mtim.tv_sec,
            status.st_mtim.tv_nsec);
    for (size_t i = 0; i < command->count; i++)
        fprintf(out, " %s", command->items[i]);
    if (close_stream(out))
        return identity;
    free(identity);
    return NULL;
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool toolchain_find(struct toolchain *toolchain, enum host host, hexwave_error *error)
{
    const char *named = setting("HEXWAVE_CC"), *dump = setting("HEXWAVE_COMPILE_DUMP");
    const long seconds = strtol(setting("HEXWAVE_CC_TIMEOUT") ?: "", NULL, 10);
    *toolchain = (struct toolchain){.temporary = absolute(setting("TMPDIR") ?: P_tmpdir),
                                    .dump = dump ? absolute(dump) : NULL,
                                    .seconds = seconds > 0 ? (unsigned)MIN(seconds, MAX_SECONDS) : DEFAULT_SECONDS};
    if (named && !add_named(&toolchain->command, named))
        return fail(error, HEXWAVE_BAD_INPUT, "HEXWAVE_CC names no program: %s", named);
    if (!named && !add_default(&toolchain->command))
        return fail(error, HEXWAVE_BAD_INPUT, "there is no gcc, clang or cc on PATH");
    if (!add_from(&toolchain->prlimit, SYSTEM_PATH, "prlimit") && !add_from_path(&toolchain->prlimit, "prlimit"))
        return fail(error, HEXWAVE_BAD_INPUT, "there is no prlimit, of util-linux, to limit the C compiler");
    if (toolchain->command.out_of_memory || toolchain->prlimit.out_of_memory)
        return fail_no_memory(error);
    add_flags(toolchain, host);
    copy_environment(&toolchain->environment);
    toolchain->identity = identity_of(&toolchain->command);
    return (toolchain->identity && toolchain->temporary && !toolchain->command.out_of_memory &&
            !toolchain->environment.out_of_memory) ||
           fail_no_memory(error);
}

void toolchain_free(struct toolchain *toolchain)
{
    string_list_free(&toolchain->command);
    string_list_free(&toolchain->prlimit);
    string_list_free(&toolchain->environment);
    free(toolchain->identity);
    free(toolchain->temporary);
    free(toolchain->dump);
}
