#include "tests/emu/compiler/harness.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

TestSuite(job, .init = enter_sandbox);

/* It has a child, a temporary file, and no wish to stop. */
static const char hangs[] = "trap '' TERM\n"
                            "echo >\"$TMPDIR/scrap\"\n"
                            "sleep 600 &\n"
                            "echo $$ $! >\"$SCRATCH/new\" && mv \"$SCRATCH/new\" \"$SCRATCH/pids\"\n"
                            "wait";

static void await_hanging(void) { EVENTUALLY(access("pids", F_OK) == 0); }

static bool is_alive(long process)
{
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    FILE *file = fopen(path, "r");
    const bool is_listed = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    return is_listed && !strstr(line, ") Z");
}

static size_t survivors(void)
{
    char *rest = read_file("pids", NULL);
    const long parent = strtol(rest, &rest, 10), child = strtol(rest, NULL, 10);
    return is_alive(parent) + is_alive(child);
}

static void expect_nothing_left(void) { EVENTUALLY(survivors() == 0 && count_files("tmp/*") == 0); }

Test(job, ends_with_the_last_release)
{
    use_script(hangs);
    struct compiler *compiler = new_compiler(COMPILE_AUTO);
    struct unit *unit = submit(compiler, 1);
    cr_assert_eq(find(compiler, 1), unit);
    await_hanging();
    unit_release(unit);
    cr_assert(survivors() == 2 && unit_state(unit) == UNIT_PENDING);
    unit_release(unit);
    expect_nothing_left();
    cr_expect_str_eq(problem_of(compiler), "none");
    compiler_destroy(compiler);
    cr_expect_eq(waitpid(-1, NULL, WNOHANG), -1, "no child is left to reap");
}

Test(job, ends_when_the_process_is_killed_though_a_fork_of_it_lives, .disabled = !FORKS_HAVE_THREADS)
{
    use_script(hangs);
    int held[2];
    cr_assert_eq(pipe(held), 0);
    const pid_t application = fork();
    if (application == 0) {
        close(held[1]);
        submit(new_compiler(COMPILE_AUTO), 1);
        await_hanging();
        if (fork() == 0)
            write_text("forked", "");
        _exit(read(held[0], &(char){0}, 1) != 0);
    }
    EVENTUALLY(access("forked", F_OK) == 0);
    cr_assert_eq(survivors(), 2);
    must_succeed(RUN("touch", "-d", "1 minute ago", only_file("tmp/*")));
    cr_assert_eq(setenv("HEXWAVE_CC", "cc", 1), 0);
    cr_expect(compiles(2) && count_files("tmp/*") == 1, "a folder that is in use stays");
    kill(application, SIGKILL);
    waitpid(application, NULL, 0);
    EVENTUALLY(survivors() == 0);
    cr_expect(compiles(3) && count_files("tmp/*") == 0, "the next job removes what is left");
    close(held[1]);
}

Test(job, goes_on_when_a_fork_destroys_its_copy)
{
    use_script("while [ ! -e \"$SCRATCH/go\" ]; do sleep 0.02; done; exec $REAL \"$@\"");
    struct compiler *compiler = new_compiler(COMPILE_ALWAYS);
    struct unit *unit = submit(compiler, 1);
    EVENTUALLY(script_runs() == 1);
    const pid_t child = fork();
    if (child == 0) {
        const bool has_failed = !works(unit, 1);
        unit_release(unit);
        compiler_destroy(compiler);
        _exit(!has_failed);
    }
    int status;
    cr_expect(waitpid(child, &status, 0) == child && status == 0);
    write_text("go", "");
    cr_expect(works(unit, 1));
    compiler_destroy(compiler);
}

static void reap_all(int signal_number)
{
    (void)signal_number;
    while (waitpid(-1, NULL, WNOHANG) > 0) {
    }
}

Test(job, needs_no_exit_status)
{
    signal(SIGCHLD, SIG_IGN);
    cr_expect(compiles(1));
    signal(SIGCHLD, reap_all);
    cr_expect(compiles(2));
    use_script("$REAL \"$@\"; chmod -x unit.so; exit 1"); /* as a linker leaves it that was cut short */
    cr_expect(!compiles(3));
    signal(SIGCHLD, SIG_DFL);
}

Test(job, takes_no_standard_stream_and_passes_on_no_file)
{
    use_script("[ ! -e /proc/$$/fd/50 ] && echo >\"$SCRATCH/pids\" && sleep 600");
    cr_assert(dup2(STDIN_FILENO, 50) == 50 && close(STDIN_FILENO) == 0);
    struct compiler *compiler = new_compiler(COMPILE_AUTO);
    submit(compiler, 1);
    await_hanging();
    cr_expect_eq(dup(50), STDIN_FILENO);
    compiler_destroy(compiler);
}

Test(job, has_limits_and_a_clean_environment)
{
    use_script("echo $(ulimit -t) $(ulimit -v) $CPATH >\"$SCRATCH/limits\"");
    setenv("CPATH", "/somewhere", 1);
    cr_expect(!compiles(1));
    char *rest = read_file("limits", NULL);
    cr_expect_eq(strtol(rest, &rest, 10), 30);
    const long kibibytes = strtol(rest, &rest, 10);
    cr_expect(kibibytes >= 1 << 20 && kibibytes <= 4 << 20);
    cr_expect_str_eq(rest, "\n");
}

Test(job, that_took_too_long_is_not_tried_again)
{
    use_script(hangs);
    setenv("HEXWAVE_CC_TIMEOUT", "1", 1);
    cr_expect(!compiles(1));
    expect_nothing_left();
    struct compiler *compiler = new_compiler(COMPILE_ALWAYS);
    cr_expect(!works(find(compiler, 1), 1) && strstr(problem_of(compiler), "too long"));
    compiler_destroy(compiler);
    setenv("HEXWAVE_CC_TIMEOUT", "2", 1);
    compiler = new_compiler(COMPILE_ALWAYS);
    cr_expect_null(find(compiler, 1), "it may finish within a higher limit");
    compiler_destroy(compiler);
    setenv("HEXWAVE_CC_TIMEOUT", "1", 1);
    must_succeed(RUN("touch", "-d", "2 days ago", only_file("cache/hexwave/*")));
    compiler = new_compiler(COMPILE_ALWAYS);
    cr_expect_null(find(compiler, 1), "the machine may have been busy then");
    compiler_destroy(compiler);
}

Test(job, can_be_interrupted)
{
    use_script(hangs);
    struct compiler *compiler = new_compiler(COMPILE_ALWAYS);
    atomic_bool interrupted = true;
    struct run run = {.limits.interrupted = &interrupted};
    hexwave_error error;
    compiler_begin_run(compiler, &run, false);
    cr_expect(!unit_await(submit(compiler, 1), &run.limits, &error) && error.status == HEXWAVE_STOPPED);
    cr_expect_gt(compiler_end_run(compiler), 0, "the wait is not execution");
    compiler_destroy(compiler);
    cr_expect_eq(count_files("tmp/*"), 0);
}

Test(job, is_given_up_when_the_compiler_keeps_failing)
{
    use_script("echo 'x.c:1: error: out of order' >&2; exit 1");
    struct compiler *compiler = new_compiler(COMPILE_ALWAYS);
    for (int i = 0; i < 10; i++)
        cr_expect(!works(submit(compiler, i), i));
    cr_expect_eq(script_runs(), 3);
    cr_expect(strstr(problem_of(compiler), "failed: error: out of order"), "%s", problem_of(compiler));
    cr_expect_eq(count_files("cache/*") + count_files("tmp/*"), 0);
    compiler_destroy(compiler);
}

Test(job, fails_on_output_that_is_no_object)
{
    static const char *const scripts[] = {"true",
                                          "echo junk >unit.so; chmod +x unit.so",
                                          "$REAL \"$@\"; exit 1",
                                          "$REAL \"$@\" && truncate -s 3000 unit.so",
                                          "sed s/atoi/no_such_function/g | $REAL \"$@\"",
                                          "sed s/exports/other/ | $REAL \"$@\""};
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        use_script(scripts[i]);
        cr_expect(!compiles(1), "%s", scripts[i]);
    }
    cr_expect_eq(count_files("cache/*"), 0);
}

Test(job, fails_without_a_compiler_or_a_temporary_folder)
{
    setenv("TMPDIR", "/dev/null", 1);
    cr_expect(!compiles(1));
    setenv("HEXWAVE_CC", "no-such-compiler -O", 1);
    cr_expect(!compiles(1));
    use_script("true");
    cr_assert_eq(rename("compiler", "gcc"), 0);
    unsetenv("HEXWAVE_CC");
    setenv("PATH", ".:", 1);
    struct compiler *compiler = new_compiler(COMPILE_AUTO);
    cr_expect(!compiler_is_worthwhile(compiler, &(struct prospect){0}));
    cr_expect_str_eq(problem_of(compiler), "there is no gcc, clang or cc on PATH");
    compiler_destroy(compiler);
}

Test(job, falls_back_on_all_intrinsics)
{
    if (host_best() == HOST_neon)
        cr_skip_test("they are x86's");
    static const struct prelude prelude = {"#ifdef FEW_INTRINSICS\n#error\n#endif\n"};
    use_script("exec $REAL \"$@\"");
    struct compiler *compiler = new_compiler(COMPILE_ALWAYS);
    for (char key = 0; key < 2; key++) {
        struct unit *unit =
            compiler_submit(compiler, &prelude, (struct unit_key){&key, 1}, strdup("const int LOCAL(exports) = 7;"));
        EVENTUALLY(unit_state(unit) != UNIT_PENDING);
        cr_assert(unit_state(unit) == UNIT_READY && *(const int *)unit_exports(unit) == 7);
    }
    cr_expect_eq(script_runs(), 3, "only the first is tried twice");
    compiler_destroy(compiler);
}

Test(job, builds_a_batch_at_once_and_keeps_it_off_the_disk)
{
    enum { UNITS = 20 };
    use_script("exec $REAL \"$@\"");
    struct compiler *compiler = new_compiler(COMPILE_FORCED);
    compiler_begin_batch(compiler);
    for (int i = 0; i < UNITS; i++) {
        struct unit *unit = submit(compiler, i);
        cr_assert(!works(unit, i));
        unit_release(unit);
    }
    compiler_build_batch(compiler);
    for (int i = 0; i < UNITS; i++) {
        struct unit *unit = find(compiler, i);
        cr_assert(works(unit, i));
        unit_release(unit);
    }
    compiler_begin_batch(compiler);
    cr_expect_null(find(compiler, 0));
    cr_expect(script_runs() == 1 && count_files("cache/*") == 0);
    compiler_destroy(compiler);
}

Test(job, can_leave_its_files_for_a_profiler)
{
    setenv("HEXWAVE_COMPILE_DUMP", "dump", 1);
    struct compiler *compiler = new_compiler(COMPILE_ALWAYS);
    cr_assert(works(submit(compiler, 1), 1));
    cr_expect(strstr(read_file(only_file("dump/*.c"), NULL), "thousandfold(1)"));
    char line[1024];
    bool is_mapped = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        is_mapped |= strstr(line, only_file("dump/*.so")) != NULL;
    fclose(maps);
    cr_expect(is_mapped);
    compiler_destroy(compiler);
}
