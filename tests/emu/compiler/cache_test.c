#include "tests/emu/compiler/harness.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define ENTRIES "cache/hexwave/*"

TestSuite(cache, .init = enter_sandbox);

static unsigned mode_of(const char *path)
{
    struct stat status;
    cr_assert_eq(stat(path, &status), 0);
    return status.st_mode & 0777;
}

Test(cache, serves_a_later_run_and_is_private)
{
    umask(0);
    use_script("exec $REAL \"$@\"");
    cr_assert(!is_cached(1));
    cr_expect_eq(count_files("cache/*"), 0, "a miss makes no folder");
    cr_assert(compiles(1));
    cr_expect(is_cached(1) && !is_cached(2));
    cr_expect_eq(script_runs(), 1);
    cr_expect_eq(mode_of("cache/hexwave"), 0700);
    cr_expect_eq(mode_of(only_file(ENTRIES)), 0600);
    cr_expect_eq(count_files("tmp/*"), 0);
}

Test(cache, belongs_to_one_compiler)
{
    use_script("exec $REAL \"$@\"");
    cr_assert(compiles(1));
    use_script("exec $REAL \"$@\" # a later release");
    cr_expect(!is_cached(1));
}

Test(cache, never_runs_a_damaged_entry)
{
    cr_assert(compiles(1));
    const char *path = only_file(ENTRIES);
    size_t size;
    char *bytes = read_file(path, &size);
    for (size_t at = 0; at < size; at += at < 32 ? 1 : size / 40) {
        bytes[at] ^= 0x10;
        write_file(path, bytes, size);
        cr_assert(!is_cached(1), "byte %zu is changed", at);
        bytes[at] ^= 0x10;
        write_file(path, bytes, at);
        cr_assert(!is_cached(1), "it is cut at %zu", at);
    }
    cr_expect(compiles(1) && is_cached(1));
}

Test(cache, compares_the_whole_key)
{
    cr_assert(compiles(1));
    cr_assert_eq(rename(only_file(ENTRIES), "first"), 0);
    cr_assert(compiles(2));
    cr_assert_eq(rename("first", only_file(ENTRIES)), 0);
    cr_expect(!is_cached(2));
}

Test(cache, distrusts_what_others_could_write)
{
    cr_assert(compiles(1));
    const char *entry = only_file(ENTRIES), *const paths[] = {"cache/hexwave", entry};
    for (int i = 0; i < 2; i++) {
        const unsigned mode = mode_of(paths[i]);
        chmod(paths[i], mode | S_IWGRP);
        cr_expect(!is_cached(1), "the group may write %s", paths[i]);
        chmod(paths[i], mode);
        if (chown(paths[i], geteuid() + 1, -1) == 0) {
            cr_expect(!is_cached(1), "%s is another user's", paths[i]);
            cr_assert_eq(chown(paths[i], geteuid(), -1), 0);
        }
        cr_assert(is_cached(1));
    }
    cr_assert(rename(entry, "cache/moved") == 0 && symlink("../moved", entry) == 0);
    cr_expect(!is_cached(1), "the entry is a link");
    cr_assert(unlink(entry) == 0 && mkfifo(entry, 0600) == 0);
    cr_expect(!is_cached(1), "the entry is a pipe");
}

Test(cache, follows_a_link_only_to_a_private_folder)
{
    cr_assert(mkdir("elsewhere", 0700) == 0 && symlink("../elsewhere", "cache/hexwave") == 0);
    chmod("elsewhere", 0777);
    cr_expect(compiles(1) && count_files("elsewhere/*") == 0);
    chmod("elsewhere", 0700);
    cr_expect(compiles(1) && is_cached(1));
}

Test(cache, is_not_needed)
{
    write_text("cache/hexwave", "not a folder");
    cr_expect(compiles(1) && !is_cached(1));
    unsetenv("HOME");
    setenv("XDG_CACHE_HOME", "relative", 1);
    cr_expect(compiles(1) && !is_cached(1));
    cr_expect_eq(count_files("relative"), 0);
}

Test(cache, may_be_read_only)
{
    cr_assert(compiles(1));
    chmod("cache/hexwave", 0500);
    cr_expect(is_cached(1) && compiles(2));
    chmod("cache/hexwave", 0700);
}

Test(cache, is_in_the_home_folder_unless_one_is_named)
{
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", getenv("SCRATCH"), 1);
    cr_expect(compiles(1) && count_files(".cache/hexwave/*.unit") == 1);
    setenv("HEXWAVE_CACHE_DIR", getenv("TMPDIR"), 1);
    cr_expect(compiles(1) && count_files("tmp/*.unit") == 1);
}

/* An entry is larger than its object, so a limit on file size can stand for a disk that fills as it is written. */
Test(cache, keeps_no_part_of_an_entry_when_the_disk_is_full)
{
    use_script("$REAL \"$@\" && cp unit.so \"$SCRATCH/object\"");
    cr_assert(compiles(1));
    cr_assert_eq(unlink(only_file(ENTRIES)), 0);
    use_script("cp \"$SCRATCH/object\" unit.so");
    size_t size;
    read_file("object", &size);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size + 1, RLIM_INFINITY}), 0);
    cr_expect(compiles(1));
    cr_expect_eq(count_files(ENTRIES), 0);
}

static void plant(const char *path, off_t size, time_t age)
{
    write_text(path, "");
    const struct timespec then = {time(NULL) - age};
    cr_assert(truncate(path, size) == 0 && utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0) == 0);
}

Test(cache, drops_its_oldest_files_and_no_others)
{
    setenv("HEXWAVE_CACHE_MB", "1", 1);
    mkdir("cache/hexwave", 0700);
    plant("cache/hexwave/000000000000000a.unit", 600000, 2000);
    plant("cache/hexwave/000000000000000b.unit", 600000, 1000);
    plant("cache/hexwave/000000000000000c.part", 10, 1000);
    plant("cache/hexwave/000000000000000d.part", 10, 0);
    plant("cache/hexwave/notes.unit", 2000000, 9000);
    cr_assert(compiles(1) && is_cached(1));
    cr_expect_eq(count_files("cache/hexwave/000000000000000[ac].*"), 0);
    cr_expect_eq(count_files("cache/hexwave/000000000000000[bd].*"), 2);
    cr_expect_eq(count_files("cache/hexwave/notes.unit"), 1);
}

Test(cache, serves_parallel_runs, .disabled = !FORKS_HAVE_THREADS)
{
    enum { RUNS = 4 };
    for (int i = 0; i < RUNS; i++)
        if (fork() == 0)
            _exit(!(compiles(1) && is_cached(1)));
    for (int i = 0, status; i < RUNS; i++)
        cr_expect(wait(&status) > 0 && status == 0);
    cr_expect_eq(count_files(ENTRIES), 1);
}
