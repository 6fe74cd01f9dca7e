#include "emu/compiler/job_folder.h"

#include "emu/support/file.h"
#include "emu/support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "hexwave-compile-job."

/* A folder is locked only just after it is made. */
enum { GRACE_SECONDS = 10 };

static int open_locked(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0 || flock(folder, LOCK_EX | LOCK_NB) == 0)
        return folder;
    close(folder);
    return -1;
}

int job_folder_create(const char *parent, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" PREFIX "XXXXXX", parent);
    if (!mkdtemp(path))
        return -1;
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        rmdir(path);
    else
        flock(folder, LOCK_EX); /* where there are no locks, nothing is swept */
    return folder;
}

static void remove_if_left(const char *path)
{
    struct stat status;
    const bool is_old =
        lstat(path, &status) == 0 && status.st_uid == geteuid() && status.st_mtime < time(NULL) - GRACE_SECONDS;
    const int folder = is_old ? open_locked(path) : -1;
    if (folder < 0)
        return;
    remove_tree(path);
    close(folder);
}

void job_folders_sweep(const char *parent)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    char path[PATH_MAX];
    for (const struct dirent *each = readdir(listing); each; each = readdir(listing))
        if (has_prefix(each->d_name, PREFIX) && snprintf(path, sizeof path, "%s/%s", parent, each->d_name) < PATH_MAX)
            remove_if_left(path);
    closedir(listing);
}
