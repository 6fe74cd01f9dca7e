/* The MODE register. */
#pragma once

#include "isa/amdgpu/features.h"
#include "semantics/amdgpu_mode.h"

enum {
    /* The low byte is COMPUTE_PGM_RSRC1's FLOAT_MODE: four fields of two bits. */
    MODE_ROUNDING32_SHIFT = 0,
    MODE_ROUNDING16_64_SHIFT = 2,
    MODE_DENORMALS32_SHIFT = 4,
    MODE_DENORMALS16_64_SHIFT = 6,
    MODE_DX10_CLAMP = 1 << 8, /* up to gfx11 */
    MODE_IEEE = 1 << 9,       /* up to gfx11 */
    MODE_VGPR_MSB_SHIFT = 12, /* gfx1250: two bits each for dst, src0, src1 and src2 */
    MODE_VGPR_MSB_BITS = 8,
    MODE_SATURATE_F16 = 1 << 23,
    MODE_INDEXES_VGPRS = 1 << 27, /* these three up to gfx9 */
    MODE_SKIPS_VECTORS = 1 << 28,
    MODE_FORK_DEPTH_SHIFT = 29,
};

/* The two bits that only some processors have. The others act as if both were set. */
static inline uint32_t ieee_mode_bits(const struct amdgpu_features *features)
{
    return features->ieee_mode ? MODE_IEEE | MODE_DX10_CLAMP : 0;
}

static inline struct alu_mode alu_mode_of(uint32_t mode, const struct amdgpu_features *features)
{
    return (struct alu_mode){
        .rounding32 = mode >> MODE_ROUNDING32_SHIFT & 3,
        .rounding16_64 = mode >> MODE_ROUNDING16_64_SHIFT & 3,
        .denormals32 = mode >> MODE_DENORMALS32_SHIFT & 3,
        .denormals16_64 = mode >> MODE_DENORMALS16_64_SHIFT & 3,
        .ieee = !features->ieee_mode || (mode & MODE_IEEE),
        .dx10_clamp = !features->ieee_mode || (mode & MODE_DX10_CLAMP),
        .saturate_f16 = mode & MODE_SATURATE_F16,
        .gates_omod = features->ieee_mode,
        .gfx11_dot_unit = features->dot_unit == DOT_UNIT_GFX11,
        .unflushed_min_max = features->unflushed_min_max,
        .fnuz_fp8 = features->fnuz_fp8,
        .saturates_infinity = features->saturates_fp8_infinity,
    };
}
