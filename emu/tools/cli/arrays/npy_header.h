/* Parsing the header of a .npy file. */
#pragma once

#include "emu/tools/cli/arrays/ndarray.h"

struct npy_storage {
    size_t data_offset;
    size_t swap_size; /* the data is big-endian in units of this many bytes; 0 if little-endian */
    bool fortran_order;
};

bool has_npy_magic(struct file file);
bool npy_parse_header(struct file npy, struct ndarray_layout *layout, struct npy_storage *storage,
                      hexwave_error *error);
