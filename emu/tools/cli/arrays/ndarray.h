/* Arrays in files: NumPy's .npy, known by its content, or else raw little-endian bytes. */
#pragma once

#include "emu/support/file.h"
#include "emu/tools/cli/arrays/element.h"

enum { MAX_DIMENSIONS = 64, MAX_DESCR = 4096, MAX_NPY_HEADER = 2 * MAX_DESCR };

/* What the elements are, as the guest sees them: little-endian and in C order. */
struct ndarray_layout {
    hexwave_type element;  /* none only for raw bytes */
    char descr[MAX_DESCR]; /* a Python literal */
    uint64_t shape[MAX_DIMENSIONS];
    size_t dimensions, item_size, size;
};

/* Fails if the size overflows. */
bool layout_of_shape(struct ndarray_layout *layout, hexwave_type type, const uint64_t *shape, size_t dimensions);

struct ndarray {
    struct ndarray_layout layout;
    const uint8_t *data;
    struct file file;
    uint8_t *converted; /* where the file's order is not the guest's */
};

bool is_npy(const char *path);
bool is_npz(const char *path);

/* The array is to be closed whether or not these succeed. */
bool ndarray_open(const char *path, struct ndarray *array, hexwave_error *error);
bool ndarray_from_npy(struct file npy, struct ndarray *array, hexwave_error *error);
void ndarray_close(struct ndarray *array);

enum { MAX_AXES_TEXT = MAX_DIMENSIONS * sizeof "18446744073709551615, " };

/* Fills in and returns `text`, with a number for each axis: "64x128". */
const char *format_axes(char text[MAX_AXES_TEXT], const uint64_t *numbers, size_t dimensions, const char *separator);

/* Returns the header's size. */
size_t npy_header(const struct ndarray_layout *layout, char header[MAX_NPY_HEADER]);
