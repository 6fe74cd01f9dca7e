#include "emu/runtime/quotas.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define UNLIMITED UINT64_MAX

/* What one group's own folder allows. */
typedef uint64_t limit_reader(const char *folder, bool is_version_1);

struct query {
    const char *root, *controller;
    limit_reader *read;
    char groups[2][PATH_MAX]; /* the process's in version 2, and in version 1; "" if it has none */
};

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The word at `position` in a file of one line. "max", -1 and whatever cannot be read mean no limit. */
static uint64_t read_number(const char *folder, const char *name, unsigned position)
{
    char line[64], *rest = line, *word = NULL;
    FILE *file = open_in(folder, name);
    if (!file)
        return UNLIMITED;
    if (fgets(line, sizeof line, file))
        for (unsigned i = 0; i <= position; i++)
            word = strsep(&rest, " ");
    fclose(file);
    const long long number = word ? strtoll(word, NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : UNLIMITED;
}

static uint64_t read_cores(const char *folder, bool is_version_1)
{
    const uint64_t quota = read_number(folder, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", 0);
    if (quota == UNLIMITED)
        return UNLIMITED;
    const uint64_t period =
        is_version_1 ? read_number(folder, "cpu.cfs_period_us", 0) : read_number(folder, "cpu.max", 1);
    return period == UNLIMITED ? UNLIMITED : (quota - 1) / period + 1;
}

static uint64_t read_memory(const char *folder, bool is_version_1)
{
    return read_number(folder, is_version_1 ? "memory.limit_in_bytes" : "memory.max", 0);
}

static bool lists(char *words, const char *wanted)
{
    while (words)
        if (strcmp(strsep(&words, ",\n"), wanted) == 0)
            return true;
    return false;
}

/* A line is "4:cpu,cpuacct:/PATH", or "0::/PATH" for version 2. */
static void find_groups(struct query *query)
{
    FILE *file = open_in(query->root, "proc/self/cgroup");
    char *line = NULL;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const bool is_version_1 = controllers && *controllers;
        if (rest && (!is_version_1 || lists(controllers, query->controller)))
            snprintf(query->groups[is_version_1], PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    free(line);
    if (file)
        fclose(file);
}

/* The table of mounts has "\040" for a space. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; from++) {
        const bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to++ = (char)(is_escape ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0') : *from);
        from += is_escape ? 3 : 0;
    }
    *to = '\0';
    return path;
}

/* A mount shows the groups from `top` down: in a container, often only its own. */
static uint64_t limit_under(const struct query *query, bool is_version_1, const char *top, const char *mount_point)
{
    const char *group = query->groups[is_version_1];
    const size_t shared = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (!*group || strncmp(group, top, shared) != 0 || (group[shared] && group[shared] != '/') ||
        strncmp(group + shared, "/../", strlen("/../")) == 0)
        return UNLIMITED;
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s/", query->root, mount_point,
                 strcmp(group, "/") ? group + shared : "") >= (int)sizeof folder)
        return UNLIMITED;
    uint64_t limit = UNLIMITED;
    for (char *end; (end = strrchr(folder + strlen(query->root) + strlen(mount_point), '/'));) {
        *end = '\0';
        const uint64_t own = query->read(folder, is_version_1);
        limit = MIN(limit, own);
    }
    return limit;
}

/* A line is "ID PARENT DEVICE TOP MOUNT_POINT OPTIONS... - TYPE SOURCE CONTROLLERS". */
static uint64_t limit_of_mount(const struct query *query, char *line)
{
    char *rest = strstr(line, " - cgroup");
    if (!rest)
        return UNLIMITED;
    *rest = '\0';
    rest += strlen(" - ");
    const bool is_version_1 = strcmp(strsep(&rest, " "), "cgroup") == 0;
    strsep(&rest, " ");
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    char *top = strsep(&line, " "), *mount_point = strsep(&line, " ");
    if (!mount_point || (is_version_1 && !lists(rest, query->controller)))
        return UNLIMITED;
    return limit_under(query, is_version_1, unescape(top), unescape(mount_point));
}

static uint64_t lowest_limit(const char *root, const char *controller, limit_reader *read)
{
    struct query *query = calloc(1, sizeof *query);
    FILE *mounts = query ? open_in(root, "proc/self/mountinfo") : NULL;
    uint64_t limit = UNLIMITED;
    if (mounts) {
        query->root = root;
        query->controller = controller;
        query->read = read;
        find_groups(query);
        char *line = NULL;
        for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) {
            const uint64_t own = limit_of_mount(query, line);
            limit = MIN(limit, own);
        }
        free(line);
        fclose(mounts);
    }
    free(query);
    return limit;
}

uint32_t cpu_quota(const char *root)
{
    const uint64_t cores = lowest_limit(root, "cpu", read_cores);
    return (uint32_t)MIN(cores, UINT32_MAX);
}

/* The call fails where there are more cores than a cpu_set_t holds. */
uint32_t usable_cores(const char *root)
{
    cpu_set_t set;
    const uint32_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? (uint32_t)CPU_COUNT(&set) : CPU_SETSIZE;
    const uint32_t quota = cores > 1 ? cpu_quota(root) : 1;
    return MIN(cores, quota);
}

uint64_t usable_memory(const char *root)
{
    const uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t limit = lowest_limit(root, "memory", read_memory);
    return MIN(installed, limit);
}
