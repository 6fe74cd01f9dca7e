/* Whole files in memory. */
#pragma once

#include <hexwave/hexwave.h>
#include <stdio.h>
#include <string.h>

struct file {
    const uint8_t *bytes;
    size_t size;
};

/* Reads a regular file of any size, or up to 1 GiB of a pipe or device, into memory that may be written. */
bool file_open(const char *path, struct file *file, hexwave_error *error);
/* The same from a descriptor, which stays open; `name` is for messages. */
bool file_read(int descriptor, const char *name, struct file *file, hexwave_error *error);
/* Accepts {0}. */
void file_close(struct file *file);

/* False, with errno set, unless all of it was written. */
bool file_write(int descriptor, const void *bytes, size_t size);

/* Closes a stream, which may be NULL. False unless all that was written to it has arrived. */
bool close_stream(FILE *stream);

/* A folder with all that it holds, as far as that can be done. It follows no links. */
void remove_tree(const char *path);

/* Both say why, by an errno, and return false. */
bool fail_reading(hexwave_error *error, const char *path, int cause);
bool fail_writing(hexwave_error *error, const char *path, int cause);

static inline struct file file_of_string(const char *string)
{
    return (struct file){(const uint8_t *)string, strlen(string)};
}
/* The file without the byte order mark that some editors put before UTF-8 text. */
struct file file_as_text(struct file file);

/* From the last dot of the last component; "" if there is none. */
const char *path_suffix(const char *path);
