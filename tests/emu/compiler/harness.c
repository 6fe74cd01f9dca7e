#include "tests/emu/compiler/harness.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_to_path(const char *variable, const char *name)
{
    char path[PATH_MAX];
    cr_assert(realpath(name, path));
    setenv(variable, path, 1);
}

void enter_sandbox(void)
{
    if (host_best() == HOST_scalar)
        cr_skip_test("there is no vector host");
    enter_scratch_folder();
    cr_assert(mkdir("cache", 0700) == 0 && mkdir("tmp", 0700) == 0);
    set_to_path("XDG_CACHE_HOME", "cache");
    set_to_path("TMPDIR", "tmp");
    set_to_path("SCRATCH", ".");
    setenv("REAL", getenv("HEXWAVE_CC") ?: "cc", 1);
    write_text("runs", "");
}

void use_script(const char *body)
{
    char text[1024];
    snprintf(text, sizeof text, "#!/bin/sh\necho >>\"$SCRATCH/runs\"\n%s\n", body);
    write_text("compiler", text);
    cr_assert_eq(chmod("compiler", 0700), 0);
    set_to_path("HEXWAVE_CC", "compiler");
}

size_t script_runs(void) { return strlen(read_file("runs", NULL)); }

struct compiler *new_compiler(enum compile_mode mode)
{
    struct compiler *compiler = compiler_create(host_best());
    cr_assert(compiler);
    compiler_enable(compiler, mode);
    return compiler;
}

static int thousandfold(int value) { return 1000 * value; }

static const struct prelude prelude = {
    "int thousandfold(int), atoi(const char *);\n",
    (const struct unit_import[]){{"thousandfold", (const void *)thousandfold}, {NULL}}};

struct unit *submit(struct compiler *compiler, int number)
{
    char *text;
    cr_assert_gt(asprintf(&text,
                          "static const char *volatile LOCAL(digits) = \"42\";\n"
                          "static int LOCAL(run)(void) { return thousandfold(%d) + atoi(LOCAL(digits)); }\n"
                          "int (*const LOCAL(exports))(void) = LOCAL(run);\n",
                          number),
                 0);
    return compiler_submit(compiler, &prelude, (struct unit_key){&number, sizeof number}, text);
}

struct unit *find(struct compiler *compiler, int number)
{
    return compiler_find(compiler, &prelude, (struct unit_key){&number, sizeof number});
}

bool works(struct unit *unit, int number)
{
    hexwave_error error;
    cr_assert(unit && unit_await(unit, &(struct limits){0}, &error));
    EVENTUALLY(unit_state(unit) != UNIT_PENDING);
    if (unit_state(unit) != UNIT_READY)
        return false;
    cr_assert_eq((*(int (*const *)(void))unit_exports(unit))(), 1000 * number + 42);
    return true;
}

bool compiles(int number)
{
    struct compiler *compiler = new_compiler(COMPILE_ALWAYS);
    bool result = works(submit(compiler, number), number);
    compiler_destroy(compiler);
    return result;
}

bool is_cached(int number)
{
    struct compiler *compiler = new_compiler(COMPILE_AUTO);
    struct unit *unit = find(compiler, number);
    bool result = unit && works(unit, number);
    compiler_destroy(compiler);
    return result;
}

const char *problem_of(struct compiler *compiler) { return compiler_problem(compiler) ?: "none"; }

size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

const char *only_file(const char *pattern)
{
    static char path[PATH_MAX];
    glob_t found;
    cr_assert(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1, "%s is not one file", pattern);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}
