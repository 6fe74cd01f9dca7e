/* How AMDGPU processors differ, beyond which opcodes they have. Code asks for a feature, and never for a family. Where
 * LLVM has a subtarget feature for the same fact, the name follows it. */
#pragma once

#include "isa/target.h"

/* A bit for each enum amdgpu_family, and two that leave out a wave size. */
typedef uint32_t amdgpu_family_set;
enum { NOT_IN_WAVE32 = 1 << 29, NOT_IN_WAVE64 = 1 << 30 };
_Static_assert(1 << AMDGPU_FAMILY_COUNT <= NOT_IN_WAVE32, "a set of families has too few bits");

/* These say which form a unit or a descriptor takes. They are named for the first processor to have it. */
enum register_codes { REGISTER_CODES_GFX8, REGISTER_CODES_GFX9, REGISTER_CODES_GFX10, REGISTER_CODES_GFX11 };
enum dot_unit { DOT_UNIT_GFX11, DOT_UNIT_GFX12 };
enum half_results { HALF_RESULTS_GFX11, HALF_RESULTS_GFX8, HALF_RESULTS_GFX9, HALF_RESULTS_GFX10 };
enum buffer_layout {
    BUFFER_LAYOUT_GFX8,
    BUFFER_LAYOUT_GFX9,
    BUFFER_LAYOUT_GFX10,
    BUFFER_LAYOUT_GFX11,
    BUFFER_LAYOUT_GFX12,
    BUFFER_LAYOUT_GFX1250,
};
enum matrix_core { NO_MATRIX_CORE, MATRIX_CORE_GFX908, MATRIX_CORE_GFX90A, MATRIX_CORE_GFX942, MATRIX_CORE_GFX950 };
enum image_layout {
    NO_IMAGES,
    IMAGE_LAYOUT_GFX8,
    IMAGE_LAYOUT_GFX9,
    IMAGE_LAYOUT_GFX10,
    IMAGE_LAYOUT_GFX11,
    IMAGE_LAYOUT_GFX12,
};
/* Which fields s_waitcnt has. Under the first two, vmcnt counts stores as well as loads. */
enum waitcnt_layout { WAITCNT_GFX8, WAITCNT_GFX9, WAITCNT_GFX10, WAITCNT_GFX11 };

/* gfx908 has a file of AGPRs as large as that of its VGPRs. Later, a kernel divides one file between them. */
enum agpr_file { NO_AGPRS, AGPRS_SEPARATE, AGPRS_UNIFIED };

struct amdgpu_features {
    enum amdgpu_family family; /* chooses rows of the encoding tables */
    bool wave64;               /* the one feature that a kernel chooses: a lane mask is a pair of SGPRs */

    /* Encodings. */
    enum register_codes register_codes; /* how the scalar registers past the general ones are numbered */
    bool dpp_wave_patterns;             /* wave_shl and its like and row_bcast, but no DPP8, fi or row_xmask */
    bool dpp_row_newbcast;              /* row_share, under that name */
    bool swizzle_fft_rotate;
    bool depctr_lacks_hold_count;
    bool enforces_vgpr_alignment; /* `aligned_vgprs` holds for every tuple, and others do not decode */
    bool message_operations;      /* s_sendmsg has an operation and a stream beside a 4-bit message */
    bool literals_64_bit;
    bool vimage_encoding;         /* an image instruction always lists its address registers one by one */
    bool vopd_shares_reads;       /* the halves of a pair may read one VGPR, and two moves any banks */
    bool aligned_vgprs;           /* a tuple starts at an even register */
    bool prints_zero_smem_offset; /* beside a register offset */

    /* Registers, and what a dispatch sets up. */
    uint16_t addressable_vgprs;
    uint8_t vgpr_granule, user_sgpr_count_bits; /* of the fields of COMPUTE_PGM_RSRC1 and 2 */
    uint32_t lds_bytes, lds_granule;
    bool vgpr_msb;          /* MODE extends the numbers of VGPRs past 255 */
    bool architected_sgprs; /* trap registers, in place of system SGPRs, name the workgroup and the wave */
    bool clusters;
    enum agpr_file agpr_file;
    bool unpacked_item_ids; /* in v0, v1 and v2, in place of ten bits each of v0 */
    bool sets_up_scratch;   /* the kernel does, from user SGPRs: flat scratch is not architected */
    bool preload_prologue;  /* a kernel with preloaded arguments starts 256 bytes past its entry */
    bool numbers_waves;     /* in bits 20 and up of the workgroup's info; else the ordered append term does */
    bool vgpr_index_mode;   /* MODE has the bits GPR_IDX_EN and VSKIP */
    bool single_hw_id;      /* one register, in place of HW_ID1 and HW_ID2 */
    bool xcc_id_register;
    bool dealloc_vgprs_message; /* before it, its number is a geometry shader's */
    bool status_has_scc;
    bool memory_bases_register;
    bool shader_cycles_hi_lo; /* 64 bits in two registers, in place of 20 in one */

    /* Arithmetic. */
    bool ieee_mode;          /* MODE has the IEEE and DX10_CLAMP bits, and can switch omod off */
    bool wmma_256_bit;       /* each half of the wave holds all of A and B */
    bool wave_wide_bpermute; /* in wave64, ds_bpermute and ds_permute reach past their own half */
    bool ieee2019_atomics;   /* float minimum and maximum prefer numbers; only DS instructions heed MODE */
    bool fnuz_fp8;
    bool unflushed_min_max;         /* minima, maxima and medians keep denormals in every mode */
    bool saturates_fp8_infinity;    /* under FP16_OVFL, as well as what overflows */
    bool packed_scalar_pairs;       /* a scalar source of a packed 32-bit operation has two dwords, and not just one */
    enum half_results half_results; /* which 16-bit results zero the upper half of their register */
    enum dot_unit dot_unit;
    enum matrix_core matrix_core; /* how MFMA sums */

    /* Memory. */
    bool extended_wait_counts;         /* a counter for each kind of access; s_waitcnt waits for them all */
    bool cache_scopes;                 /* th and scope, in place of glc, slc and dlc */
    bool sram_ecc;                     /* a load of half a register zeroes the other half */
    bool scale_offset;                 /* gfx12 has the bit, and no use for it */
    bool signed_gvs_offset;            /* the VGPR offset beside a scalar base */
    bool globally_addressable_scratch; /* a flat address of scratch names its lane */
    bool sums_smem_buffer_offsets;     /* before their low bits are dropped */
    bool stores_repeat_first_channel;  /* in the channels that are not given, in place of zero */
    bool unpacked_d16;                 /* each 16-bit channel of a texel has a register of its own */
    bool m0_limits_lds;                /* DS instructions are clipped at the address in M0 */
    bool sc_cache_bits;                /* sc0 and sc1 give a scope, in place of glc and scc */
    bool gcn_float_atomics;            /* outside LDS they ignore MODE; minimum and maximum flush only to compare */
    uint8_t m0_lds_address_bits;
    enum waitcnt_layout waitcnt_layout;
    enum buffer_layout buffer_layout;
    enum image_layout image_layout;
};

/* NULL if the target has no waves of that many lanes. */
const struct amdgpu_features *features_with_lanes(const struct target *target, unsigned lanes);
/* In wave32, if the target has it. */
const struct amdgpu_features *features_of(const struct target *target);

static inline unsigned wave_size(const struct amdgpu_features *features) { return features->wave64 ? 64 : 32; }

static inline bool is_in_families(const struct amdgpu_features *features, amdgpu_family_set families)
{
    return (families >> features->family & 1) && !(families & (features->wave64 ? NOT_IN_WAVE64 : NOT_IN_WAVE32));
}
