/* What a code object's notes say about its kernels. */
#pragma once

#include "emu/runtime/symbols.h"
#include "emu/support/elf_file.h"

/* The hidden arguments that hold something other than zero. The three axes of each kind are consecutive. */
enum hidden_kind {
    HIDDEN_BLOCK_COUNT_X,
    HIDDEN_GROUP_SIZE_X = HIDDEN_BLOCK_COUNT_X + 3,
    HIDDEN_REMAINDER_X = HIDDEN_GROUP_SIZE_X + 3,
    HIDDEN_GRID_DIMS = HIDDEN_REMAINDER_X + 3,
    HIDDEN_DYNAMIC_LDS_SIZE,
    HIDDEN_PRIVATE_BASE,
    HIDDEN_SHARED_BASE,
    HIDDEN_QUEUE_POINTER,
    HIDDEN_PRINTF_BUFFER,
    HIDDEN_HOSTCALL_BUFFER,
    HIDDEN_KIND_COUNT,
};

struct hidden_argument {
    uint32_t offset, size; /* the size is 0 if the kernel does not take it */
};

/* What a launch needs beyond the public description. */
struct kernel_details {
    enum { KERNEL_NORMAL, KERNEL_CONSTRUCTOR, KERNEL_DESTRUCTOR } role;
    const char *descriptor_symbol;
    bool has_metadata; /* without it, arguments are packed in order at their natural alignment */
    bool uniform_workgroups;
    uint32_t kernarg_bytes;
    uint32_t max_grid[3];       /* zero unless the code assumes a bound */
    const char *unknown_hidden; /* a kind of hidden argument that no launch can fill in */
    struct hidden_argument hidden[HIDDEN_KIND_COUNT];
    const uint32_t *local_alignments; /* by parameter */
};

/* Start from {0}. */
struct metadata {
    hexwave_kernel *kernels;
    struct kernel_details *details;                           /* in step with `kernels` */
    size_t kernel_count, constructor_count, destructor_count; /* the kernels lie in this order */
    const char **printf_formats;                              /* "ID:COUNT:SIZE:...:FORMAT" */
    size_t printf_count;
    size_t kernel_capacity, details_capacity, printf_capacity;
    struct msgpack_zone *storage;
};

enum { MAX_KERNARG_BYTES = 1 << 20 };

/* Where there are no notes, as in much assembly, each descriptor among `symbols` gives a kernel. */
bool metadata_read(struct metadata *metadata, const struct elf_file *file, const struct symbols *symbols,
                   hexwave_error *error);
void metadata_free(struct metadata *metadata);

/* The processor that the notes name, for messages. False if they name none. */
bool metadata_processor(const struct elf_file *file, char *name, size_t capacity);
