#include "emu/compiler/disk_cache.h"

#include "emu/support/array.h"
#include "emu/support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum {
    DEFAULT_MEGABYTES = 256,
    NAME_DIGITS = 16,
    NAME_SIZE = 48,
    PRELUDE_SAMPLE = 128,
    MINUTE = 60,
    HOUR = 3600,
    DAY = 86400
};

#define ENTRY_SUFFIX ".unit"
#define PARTIAL_SUFFIX ".part"

extern const char source_digest[];

/* The object, the key and the identity with its NUL follow. */
struct header {
    uint32_t checksum; /* of all that comes after it */
    uint32_t gave_up_after;
    uint64_t object_size, key_size, identity_size;
    char prelude[PRELUDE_SAMPLE]; /* its start, which has a digest of the rest */
};

static uint32_t checksum(uint32_t sum, const void *bytes, size_t size)
{
    return size ? (uint32_t)crc32_z(sum, bytes, size) : sum;
}

static uint32_t text_checksum(uint32_t sum, const char *text) { return checksum(sum, text, strlen(text)); }

void disk_cache_init(struct disk_cache *cache, enum host host)
{
    const char *named = getenv("HEXWAVE_CACHE_DIR"), *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const long megabytes = strtol(getenv("HEXWAVE_CACHE_MB") ?: "", NULL, 10);
    *cache =
        (struct disk_cache){.limit = (uint64_t)(megabytes > 0 ? MIN(megabytes, INT32_MAX) : DEFAULT_MEGABYTES) << 20,
                            .salt = text_checksum(text_checksum(host, source_digest), getenv("HEXWAVE_CC") ?: "")};
    const int length = has_prefix(named, "/")  ? asprintf(&cache->folder, "%s", named)
                       : has_prefix(base, "/") ? asprintf(&cache->folder, "%s/hexwave", base)
                       : has_prefix(home, "/") ? asprintf(&cache->folder, "%s/.cache/hexwave", home)
                                               : -1;
    if (length < 0)
        cache->folder = NULL;
}

void disk_cache_free(struct disk_cache *cache) { free(cache->folder); }

/* Whoever can write to the cache can run code as its user. */
static bool is_private(int file, struct stat *status)
{
    return fstat(file, status) == 0 && status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(const struct disk_cache *cache)
{
    const int folder = cache->folder ? open(cache->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0 || is_private(folder, &(struct stat){0}))
        return folder;
    close(folder);
    return -1;
}

/* Only within a folder of the user's own, or one for everyone: under sudo, HOME may be someone else's. */
static void make_folder(char *path)
{
    char *slash = strrchr(path, '/');
    struct stat parent;
    if (!slash || access(path, F_OK) == 0)
        return;
    *slash = '\0';
    make_folder(path);
    const bool may =
        stat(*path ? path : "/", &parent) == 0 && (parent.st_uid == geteuid() || parent.st_mode & (S_IWGRP | S_IWOTH));
    *slash = '/';
    if (may)
        mkdir(path, 0700);
}

static void name_entry(const struct disk_cache *cache, const struct prelude *prelude, struct unit_key key,
                       char name[NAME_SIZE])
{
    const uint32_t salt = checksum(cache->salt, prelude->text, strnlen(prelude->text, PRELUDE_SAMPLE));
    snprintf(name, NAME_SIZE, "%08x%08x" ENTRY_SUFFIX, checksum(salt, key.bytes, key.size),
             (uint32_t)adler32_z(salt, key.bytes, key.size));
}

static bool parse(const struct prelude *prelude, struct unit_key key, struct disk_entry *entry, const char **identity)
{
    const struct file whole = entry->whole;
    const struct header *header = (const struct header *)whole.bytes;
    if (whole.size <= sizeof *header || header->object_size > whole.size || header->identity_size > whole.size ||
        header->identity_size == 0 || header->key_size != key.size ||
        sizeof *header + header->object_size + key.size + header->identity_size != whole.size ||
        header->checksum != checksum(0, &header->gave_up_after, whole.size - sizeof header->checksum))
        return false;
    entry->object = (struct file){whole.bytes + sizeof *header, header->object_size};
    entry->gave_up_after = header->gave_up_after;
    const uint8_t *stored_key = entry->object.bytes + entry->object.size;
    *identity = (const char *)stored_key + key.size;
    return whole.bytes[whole.size - 1] == '\0' && strncmp(header->prelude, prelude->text, PRELUDE_SAMPLE) == 0 &&
           memcmp(stored_key, key.bytes, key.size) == 0;
}

bool disk_cache_read(const struct disk_cache *cache, const struct prelude *prelude, struct unit_key key,
                     struct disk_entry *entry, const char **identity)
{
    *entry = (struct disk_entry){0};
    const int folder = open_folder(cache);
    if (folder < 0)
        return false;
    char name[NAME_SIZE];
    name_entry(cache, prelude, key, name);
    const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0)
        return false;
    struct stat status;
    hexwave_error ignored;
    const bool found = is_private(file, &status) && S_ISREG(status.st_mode) &&
                       (uint64_t)status.st_size <= cache->limit && file_read(file, name, &entry->whole, &ignored) &&
                       parse(prelude, key, entry, identity) &&
                       (!entry->gave_up_after || status.st_mtime > time(NULL) - DAY);
    if (found && !entry->gave_up_after && status.st_mtime < time(NULL) - HOUR)
        futimens(file, NULL);
    close(file);
    if (!found)
        file_close(&entry->whole);
    return found;
}

struct listed {
    char name[NAME_SIZE];
    struct timespec used;
    uint64_t size;
};

static int oldest_first(const void *left, const void *right)
{
    const struct timespec a = ((const struct listed *)left)->used, b = ((const struct listed *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static bool is_named(const char *name, const char *suffix)
{
    return strspn(name, "0123456789abcdef") == NAME_DIGITS && strcmp(name + NAME_DIGITS, suffix) == 0;
}

/* It removes only files that are named as ours are. */
static void trim(DIR *folder, uint64_t limit)
{
    struct listed *entries = NULL;
    size_t count = 0, capacity = 0;
    uint64_t total = 0;
    for (const struct dirent *each = readdir(folder); each; each = readdir(folder)) {
        struct stat status;
        if (fstatat(dirfd(folder), each->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (is_named(each->d_name, PARTIAL_SUFFIX) && status.st_mtime < time(NULL) - MINUTE)
            unlinkat(dirfd(folder), each->d_name, 0);
        if (!is_named(each->d_name, ENTRY_SUFFIX) ||
            !ARRAY_APPEND(entries, count, capacity, {.used = status.st_mtim, .size = (uint64_t)status.st_size}))
            continue;
        memcpy(entries[count - 1].name, each->d_name, NAME_DIGITS + sizeof ENTRY_SUFFIX);
        total += (uint64_t)status.st_size;
    }
    if (total > limit && entries) {
        qsort(entries, count, sizeof *entries, oldest_first);
        for (size_t i = 0; i < count && total > limit; total -= entries[i++].size)
            unlinkat(dirfd(folder), entries[i].name, 0);
    }
    free(entries);
}

static bool write_entry(int file, const struct prelude *prelude, struct unit_key key, const struct disk_entry *entry,
                        const char *identity)
{
    struct header header = {0, entry->gave_up_after, entry->object.size, key.size, strlen(identity) + 1};
    memcpy(header.prelude, prelude->text, strnlen(prelude->text, PRELUDE_SAMPLE));
    uint32_t sum = checksum(0, &header.gave_up_after, sizeof header - sizeof header.checksum);
    sum = checksum(checksum(sum, entry->object.bytes, entry->object.size), key.bytes, key.size);
    header.checksum = checksum(sum, identity, header.identity_size);
    return file_write(file, &header, sizeof header) && file_write(file, entry->object.bytes, entry->object.size) &&
           file_write(file, key.bytes, key.size) && file_write(file, identity, header.identity_size);
}

void disk_cache_write(const struct disk_cache *cache, const struct prelude *prelude, struct unit_key key,
                      const struct disk_entry *entry, const char *identity)
{
    char *path = cache->folder ? strdup(cache->folder) : NULL;
    if (path)
        make_folder(path);
    free(path);
    unsigned long long random;
    const int folder = getrandom(&random, sizeof random, 0) == sizeof random ? open_folder(cache) : -1;
    if (folder < 0)
        return;
    char name[NAME_SIZE], partial[NAME_SIZE];
    name_entry(cache, prelude, key, name);
    snprintf(partial, sizeof partial, "%016llx" PARTIAL_SUFFIX, random);
    const int file = openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) {
        const bool is_written = write_entry(file, prelude, key, entry, identity);
        if (close(file) != 0 || !is_written || renameat(folder, partial, folder, name) != 0)
            unlinkat(folder, partial, 0);
    }
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    trim(listing, cache->limit);
    closedir(listing);
}
