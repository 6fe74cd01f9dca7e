#include "emu/support/file.h"

#include "emu/support/error.h"
#include "emu/support/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 1 << 16, MAX_STREAM = 1 << 30 };

bool fail_reading(hexwave_error *error, const char *path, int cause)
{
    return fail(error, HEXWAVE_BAD_INPUT, "cannot read %s: %s", path, strerror(cause));
}

bool fail_writing(hexwave_error *error, const char *path, int cause)
{
    return fail(error, HEXWAVE_BAD_INPUT, "cannot write %s: %s", path, strerror(cause));
}

/* Reads until `size` reaches `capacity` or the file ends. */
static bool read_into(int descriptor, uint8_t *bytes, size_t *size, size_t capacity)
{
    ssize_t got = 1;
    while (*size < capacity && (got = TEMP_FAILURE_RETRY(read(descriptor, bytes + *size, capacity - *size))) > 0)
        *size += (size_t)got;
    return got >= 0;
}

static bool widen(uint8_t **bytes, size_t *capacity, const char *name, hexwave_error *error)
{
    if (*capacity > MAX_STREAM)
        return fail(error, HEXWAVE_BAD_INPUT, "%s is over the limit of 1 GiB for a pipe; save it to a file", name);
    size_t wider = *capacity < MAX_STREAM ? 2 * *capacity : (size_t)MAX_STREAM + 1;
    void *moved = mremap(*bytes, *capacity, wider, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED)
        return fail_no_memory(error);
    *bytes = moved;
    *capacity = wider;
    return true;
}

static bool read_stream(int descriptor, const char *name, struct file *file, hexwave_error *error)
{
    size_t capacity = FIRST_CAPACITY, size = 0;
    uint8_t *bytes = pages_allocate(capacity);
    if (!bytes)
        return fail_no_memory(error);
    bool is_good = read_into(descriptor, bytes, &size, capacity) || fail_reading(error, name, errno);
    while (is_good && size == capacity)
        is_good = widen(&bytes, &capacity, name, error) &&
                  (read_into(descriptor, bytes, &size, capacity) || fail_reading(error, name, errno));
    if (!is_good) {
        pages_free(bytes, capacity);
        return false;
    }
    mremap(bytes, capacity, size ? size : 1, 0);
    *file = (struct file){bytes, size};
    return true;
}

/* A sparse file's holes are left as the zeros that the memory already reads as. */
static bool read_extents(int descriptor, uint8_t *bytes, size_t size)
{
    for (size_t end = 0; end < size;) {
        off_t data = lseek(descriptor, (off_t)end, SEEK_DATA),
              hole = data < 0 ? -1 : lseek(descriptor, data, SEEK_HOLE);
        if (hole < 0)
            return errno == ENXIO;
        size_t at = (size_t)data;
        end = hole > data && (size_t)hole < size ? (size_t)hole : size;
        errno = ENODATA; /* if it ends before its stated size */
        if (lseek(descriptor, data, SEEK_SET) != data || !read_into(descriptor, bytes, &at, end) || at < end)
            return false;
    }
    return true;
}

static bool is_unchanged(int descriptor, const struct stat *before)
{
    struct stat now;
    return fstat(descriptor, &now) == 0 && now.st_size == before->st_size &&
           memcmp(&now.st_mtim, &before->st_mtim, sizeof now.st_mtim) == 0;
}

/* A mapping would be cheaper, but would show the guest whatever is written to the file during the run. */
static bool read_regular(int descriptor, const struct stat *status, const char *name, struct file *file,
                         hexwave_error *error)
{
    size_t size = (size_t)status->st_size;
    uint8_t *bytes = pages_allocate_dense(size);
    if (!bytes)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot read %s: there is no memory for its %zu bytes", name, size);
    *file = (struct file){bytes, size};
    if (!read_extents(descriptor, bytes, size))
        fail_reading(error, name, errno);
    else if (!is_unchanged(descriptor, status))
        fail(error, HEXWAVE_BAD_INPUT, "%s changed while it was read; run again once it is written", name);
    else
        return true;
    file_close(file);
    return false;
}

bool file_read(int descriptor, const char *name, struct file *file, hexwave_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_reading(error, name, errno);
    return S_ISREG(status.st_mode) && status.st_size > 0 ? read_regular(descriptor, &status, name, file, error)
                                                         : read_stream(descriptor, name, file, error);
}

bool file_open(const char *path, struct file *file, hexwave_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_reading(error, path, errno);
    bool done = file_read(descriptor, path, file, error);
    close(descriptor);
    return done;
}

void file_close(struct file *file)
{
    pages_free((void *)file->bytes, file->size);
    *file = (struct file){0};
}

bool file_write(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, size - done));
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool close_stream(FILE *stream)
{
    if (!stream)
        return false;
    const bool is_whole = !ferror(stream);
    return fclose(stream) == 0 && is_whole;
}

struct file file_as_text(struct file file)
{
    static const uint8_t mark[] = {0xef, 0xbb, 0xbf};
    if (file.size >= sizeof mark && memcmp(file.bytes, mark, sizeof mark) == 0)
        return (struct file){file.bytes + sizeof mark, file.size - sizeof mark};
    return file;
}

const char *path_suffix(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *path) { nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }
