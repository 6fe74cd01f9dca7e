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
    uint8_t dim;       /* enum image_dim */
    bool halves;       /* channels are 16 bits wide in registers */
    bool is_packed;    /* and two share one */
    bool is_bound;
    union {
        struct image_resource image;
        struct buffer_resource buffer;
    };
};

struct image_resource read_image_resource(const struct wave *wave, const struct amdgpu_operation *operation);

/* Returns NULL, or else a phrase for what is unsupported. */
const char *find_texel_view(const struct wave *wave, const struct amdgpu_operation *operation, struct texel_view *view);

/* The part of a register that a load writes with its nth channel. Of three packed halves, the last is padded with zero.
 * A lone half leaves the rest of its register alone, unless the registers have ECC. */
static inline enum register_half half_of_channel(const struct texel_view *view, unsigned n,
                                                 const struct amdgpu_features *features)
{
    if (!view->is_packed || n == 2 || (n == 0 && features->sram_ecc))
        return WHOLE_REGISTER;
    return n % 2 ? HIGH_HALF : LOW_HALF;
}

/* How many of `image_addresses` an instruction may read. Before gfx10 it does not say. */
static inline unsigned image_address_registers(const struct wave *wave, const struct amdgpu_operation *operation)
{
    if (wave->gang->features->image_layout >= IMAGE_LAYOUT_GFX10)
        return operation->image_address_count;
    const unsigned allocated = wave->gang->dispatch->vgpr_count, end = allocated < FIRST_AGPR ? allocated : FIRST_AGPR;
    return end - operation->image_addresses[0];
}

/* Coordinates come in the order x, y, slice, level, each only if the instruction has it. */
static inline bool dim_has_y(enum image_dim dim) { return dim != DIM_1D && dim != DIM_1D_ARRAY; }
static inline bool dim_has_slice(enum image_dim dim) { return dim > DIM_2D; }
