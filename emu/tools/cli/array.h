/* Arrays in files: NumPy's .npy, known by its content, or else raw little-endian bytes. */
#pragma once

#include "emu/support/file.h"
#include "emu/tools/cli/element.h"

enum { MAX_DIMENSIONS = 64, MAX_DESCR = 4096, MAX_NPY_HEADER = 2 * MAX_DESCR };

/* What the elements are, as the guest sees them: little-endian and in C order. */
struct layout {
    const struct element_type *type; /* NULL for raw bytes, and for NumPy types that are not plain numbers */
    hexwave_type element;            /* none only for raw bytes */
    char descr[MAX_DESCR];           /* a Python literal */
    uint64_t shape[MAX_DIMENSIONS];
    size_t dimensions, item_size, size;
};

/* Fails if the size overflows. */
bool layout_of_shape(struct layout *layout, const struct element_type *type, const uint64_t *shape, size_t dimensions);

struct array {
    struct layout layout;
    const uint8_t *data;
    struct file file;
    uint8_t *converted; /* where the file's order is not the guest's */
};

bool is_npy(const char *path);
bool is_npz(const char *path);

/* The array is to be closed whether or not these succeed. */
bool array_open(const char *path, struct array *array, hexwave_error *error);
bool array_from_npy(struct file npy, struct array *array, hexwave_error *error);
void array_close(struct array *array);

/* Returns the header's size. */
size_t npy_header(const struct layout *layout, char header[MAX_NPY_HEADER]);
