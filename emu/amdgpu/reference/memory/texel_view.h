#pragma once

#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/amdgpu/reference/memory/image_resource.h"
#include "semantics/reference/amdgpu/texel.h"

enum image_dim { DIM_1D, DIM_2D, DIM_3D, DIM_CUBE, DIM_1D_ARRAY, DIM_2D_ARRAY, DIM_2D_MSAA };

/* How one instruction sees the texels of a buffer or an image. */
struct texel_view {
    struct texel_format format;
    unsigned selectors;
    unsigned channels; /* the mask of those that are in registers */
    bool halves;       /* two channels share a register */
    bool is_bound;
    union {
        struct image_resource image;
        struct buffer_resource buffer;
    };
};

struct image_resource read_image_resource(const struct wave *wave, const struct amdgpu_operation *operation);

/* Returns NULL, or else a phrase for what is unsupported. */
const char *find_texel_view(const struct wave *wave, const struct amdgpu_operation *operation, struct texel_view *view);

/* Coordinates come in the order x, y, slice, level, each only if the instruction has it. */
static inline bool dim_has_y(enum image_dim dim) { return dim != DIM_1D && dim != DIM_1D_ARRAY; }
static inline bool dim_has_slice(enum image_dim dim) { return dim > DIM_2D; }
