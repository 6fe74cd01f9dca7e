/* A program's mappings of files. The bytes are copied in, so that a file that shrinks cannot raise a signal in the
 * host, and the copies are brought up to date when the file changes. */
#pragma once

#include "emu/hexagon/system/process.h"

#include <sys/stat.h>

/* The regions of one mapping have its `name` as theirs, however they are later split. */
struct mapped_file {
    char name[16];
    struct mapped_file *next;
    int host_file;
    uint32_t address;
    uint64_t offset; /* in the file, of `address` */
    bool is_shared;
    bool follows_file; /* it has never been writable */
    struct stat seen;  /* when it was last brought up to date */
};

/* Fills `size` zeroed bytes at `wanted.address`, and gives the name for their region. */
int32_t mapped_file_add(struct process *process, struct mapped_file wanted, uint64_t size, const char **name);
/* NULL if the region is no mapped file. */
struct mapped_file *mapped_file_of(const struct process *process, const struct region *region);
/* Copies a range of the mapping in again. */
int32_t mapped_file_read(struct process *process, const struct mapped_file *mapping, uint32_t address, uint64_t size);

/* After the program's own write, which ended at `end` in the file or, if that is negative, at the file's position. */
void mapped_files_note_write(struct process *process, int host_file, int64_t end, uint32_t size);
/* After each system call: notices any other change, and forgets the mappings that have no region left. */
void mapped_files_refresh(struct process *process);
void mapped_files_close(struct process *process);
