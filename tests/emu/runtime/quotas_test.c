/* Control groups, as files under a scratch folder. */
#include "emu/runtime/quotas.h"
#include "semantics/bits.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION_2 "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define VERSION_1                                         \
    "31 20 0:27 / /v1/set rw - cgroup cgroup rw,cpuset\n" \
    "32 20 0:28 /docker/a /v1/c\\040u rw - cgroup cgroup rw,cpu,cpuacct\n"

static void put(const char *path, const char *text)
{
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, S_IRWXU);
    }
    write_text(path, text);
}

Test(quotas, cores)
{
    static const struct {
        const char *why, *mounts, *groups, *files[3][2];
        uint32_t wanted;
    } cases[] = {
        {"a part of a core counts as one", VERSION_2, "0::/\n", {{"sys/fs/cgroup/cpu.max", "250000 100000\n"}}, 3},
        {"no limit", VERSION_2, "0::/\n", {{"sys/fs/cgroup/cpu.max", "max 100000\n"}}, UINT32_MAX},
        {"the lowest level of all counts",
         VERSION_2,
         "0::/a/b/c\n",
         {{"sys/fs/cgroup/a/cpu.max", "8 1\n"}, {"sys/fs/cgroup/a/b/cpu.max", "2 1\n"}},
         2},
        {"a group outside the namespace", VERSION_2, "0::/../b\n", {{"sys/fs/cgroup/cpu.max", "2 1\n"}}, UINT32_MAX},
        {"a container's own mount",
         VERSION_1 VERSION_2,
         "5:cpuset:/\n4:cpu,cpuacct:/docker/a\n0::/\n",
         {{"v1/c u/cpu.cfs_quota_us", "200000\n"}, {"v1/c u/cpu.cfs_period_us", "50000\n"}},
         4},
        {"no limit in version 1",
         VERSION_1,
         "4:cpu,cpuacct:/docker/a\n",
         {{"v1/c u/cpu.cfs_quota_us", "-1\n"}, {"v1/c u/cpu.cfs_period_us", "50000\n"}},
         UINT32_MAX},
        {"a period of zero", VERSION_2, "0::/\n", {{"sys/fs/cgroup/cpu.max", "5 0\n"}}, UINT32_MAX},
        {"lines that are cut short", " - cgroup\n1 2 - cgroup2\n", "0\n:\n", {{0}}, UINT32_MAX},
    };
    enter_scratch_folder();
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        char root[] = {(char)('a' + i), '\0'};
        cr_assert(mkdir(root, S_IRWXU) == 0 && chdir(root) == 0);
        put("proc/self/mountinfo", cases[i].mounts);
        put("proc/self/cgroup", cases[i].groups);
        for (size_t k = 0; cases[i].files[k][0]; k++)
            put(cases[i].files[k][0], cases[i].files[k][1]);
        cr_assert_eq(chdir(".."), 0);
        cr_expect_eq(cpu_quota(root), cases[i].wanted, "%s", cases[i].why);
    }
}

Test(quotas, affinity_and_groups_both_limit_the_process)
{
    enter_scratch_folder();
    cpu_set_t set;
    cr_assert_eq(sched_getaffinity(0, sizeof set, &set), 0);
    cr_expect_eq(usable_cores("."), (uint32_t)CPU_COUNT(&set));

    put("proc/self/mountinfo", VERSION_2);
    put("proc/self/cgroup", "0::/\n");
    put("sys/fs/cgroup/cpu.max", "1 2\n");
    put("sys/fs/cgroup/memory.max", "4096\n");
    cr_expect_eq(usable_cores("."), 1);
    cr_expect_eq(usable_memory("."), 4096);

    put("sys/fs/cgroup/cpu.max", "8 1\n");
    CPU_ZERO(&set);
    CPU_SET(sched_getcpu(), &set);
    cr_assert_eq(sched_setaffinity(0, sizeof set, &set), 0);
    cr_expect_eq(usable_cores("."), 1);
}
