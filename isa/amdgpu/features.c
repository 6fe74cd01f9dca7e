#include "isa/amdgpu/features.h"

/* clang-format off */
#define RDNA_LIMITS                            \
    .addressable_vgprs = 256,                  \
    .user_sgpr_count_bits = 5,                 \
    .lds_bytes = 64 << 10,                     \
    .lds_granule = 512,                        \
    .m0_lds_address_bits = 16

/* What gfx8 to gfx10 have in common. */
#define CLASSIC_FEATURES                       \
    .message_operations = true,                \
    .status_has_scc = true,                    \
    .ieee_mode = true

#define GCN_FEATURES                           \
    .dpp_wave_patterns = true,                 \
    .gcn_float_atomics = true,                 \
    .wave_wide_bpermute = true,                \
    CLASSIC_FEATURES,                          \
    .single_hw_id = true,                      \
    .vgpr_index_mode = true,                   \
    .wave64 = true,                            \
    .user_sgpr_count_bits = 5

/* How a wave starts on gfx8 to gfx10, but for gfx90a and its successors. */
#define CLASSIC_START                          \
    .unpacked_item_ids = true,                 \
    .sets_up_scratch = true

#define GCN_LIMITS                             \
    CLASSIC_START,                             \
    .addressable_vgprs = 256,                  \
    .vgpr_granule = 4,                         \
    .lds_bytes = 64 << 10,                     \
    .lds_granule = 512,                        \
    .m0_lds_address_bits = 16

#define GFX8_FEATURES                          \
    .register_codes = REGISTER_CODES_GFX8,     \
    .buffer_layout = BUFFER_LAYOUT_GFX8,       \
    .image_layout = IMAGE_LAYOUT_GFX8,         \
    .waitcnt_layout = WAITCNT_GFX8,            \
    .m0_limits_lds = true,                     \
    GCN_FEATURES,                              \
    .unflushed_min_max = true,                 \
    .half_results = HALF_RESULTS_GFX8

#define GFX9_FEATURES                          \
    .register_codes = REGISTER_CODES_GFX9,     \
    .swizzle_fft_rotate = true,                \
    GCN_FEATURES,                              \
    .buffer_layout = BUFFER_LAYOUT_GFX9,       \
    .waitcnt_layout = WAITCNT_GFX9,            \
    .half_results = HALF_RESULTS_GFX9,         \
    .memory_bases_register = true,             \
    .prints_zero_smem_offset = true

#define GFX9_IMAGES .image_layout = IMAGE_LAYOUT_GFX9

#define GFX90A_FEATURES                        \
    .dpp_row_newbcast = true,                  \
    .enforces_vgpr_alignment = true,           \
    GFX9_FEATURES,                             \
    .packed_scalar_pairs = true,               \
    .aligned_vgprs = true,                     \
    .sram_ecc = true,                          \
    .agpr_file = AGPRS_UNIFIED,                \
    .preload_prologue = true,                  \
    .addressable_vgprs = 512,                  \
    .vgpr_granule = 8

#define GFX942_FEATURES                        \
    .sc_cache_bits = true,                     \
    GFX90A_FEATURES,                           \
    .saturates_fp8_infinity = true,            \
    .xcc_id_register = true

#define GFX10_FEATURES                         \
    CLASSIC_START,                             \
    .register_codes = REGISTER_CODES_GFX10,    \
    .swizzle_fft_rotate = true,                \
    .buffer_layout = BUFFER_LAYOUT_GFX10,      \
    .image_layout = IMAGE_LAYOUT_GFX10,        \
    .waitcnt_layout = WAITCNT_GFX10,           \
    CLASSIC_FEATURES,                          \
    .half_results = HALF_RESULTS_GFX10,        \
    .memory_bases_register = true

#define GFX11_FEATURES                         \
    .register_codes = REGISTER_CODES_GFX11,    \
    .swizzle_fft_rotate = true,                \
    .dealloc_vgprs_message = true,             \
    .status_has_scc = true,                    \
    .memory_bases_register = true,             \
    .ieee_mode = true,                         \
    .numbers_waves = true,                     \
    .wmma_256_bit = true,                      \
    .dot_unit = DOT_UNIT_GFX11,                \
    .sums_smem_buffer_offsets = true,          \
    .waitcnt_layout = WAITCNT_GFX11,           \
    .buffer_layout = BUFFER_LAYOUT_GFX11,      \
    .image_layout = IMAGE_LAYOUT_GFX11

#define GFX12_FEATURES                         \
    .register_codes = REGISTER_CODES_GFX11,    \
    .swizzle_fft_rotate = true,                \
    .dealloc_vgprs_message = true,             \
    .vimage_encoding = true,                   \
    .vopd_shares_reads = true,                 \
    .prints_zero_smem_offset = true,           \
    .architected_sgprs = true,                 \
    .numbers_waves = true,                     \
    .shader_cycles_hi_lo = true,               \
    .wave_wide_bpermute = true,                \
    .ieee2019_atomics = true,                  \
    .dot_unit = DOT_UNIT_GFX12,                \
    .extended_wait_counts = true,              \
    .waitcnt_layout = WAITCNT_GFX11,           \
    .cache_scopes = true,                      \
    .stores_repeat_first_channel = true

/* A wave64 takes its VGPRs in blocks half as large. */
#define BOTH_WAVE_SIZES(...) {{__VA_ARGS__, .vgpr_granule = 8}, {__VA_ARGS__, .vgpr_granule = 4, .wave64 = true}}

#define WAVE64_ONLY(...) {[true] = {__VA_ARGS__}}

/* By family, and then by `wave64`. */
static const struct amdgpu_features table[AMDGPU_FAMILY_COUNT][2] = {
    [FAMILY_GFX8] = WAVE64_ONLY(FAMILY_GFX8, GFX8_FEATURES, GCN_LIMITS,
        .unpacked_d16 = true),
    [FAMILY_GFX8_1] = WAVE64_ONLY(FAMILY_GFX8_1, GFX8_FEATURES, GCN_LIMITS),
    [FAMILY_GFX9] = WAVE64_ONLY(FAMILY_GFX9, GFX9_FEATURES, GFX9_IMAGES, GCN_LIMITS),
    [FAMILY_GFX904] = WAVE64_ONLY(FAMILY_GFX904, GFX9_FEATURES, GFX9_IMAGES, GCN_LIMITS),
    [FAMILY_GFX906] = WAVE64_ONLY(FAMILY_GFX906, GFX9_FEATURES, GFX9_IMAGES, GCN_LIMITS,
        .sram_ecc = true),
    [FAMILY_GFX908] = WAVE64_ONLY(FAMILY_GFX908, GFX9_FEATURES, GFX9_IMAGES, GCN_LIMITS,
        .matrix_core = MATRIX_CORE_GFX908,
        .agpr_file = AGPRS_SEPARATE,
        .sram_ecc = true),
    [FAMILY_GFX90A] = WAVE64_ONLY(FAMILY_GFX90A, GFX90A_FEATURES, GFX9_IMAGES,
        .matrix_core = MATRIX_CORE_GFX90A,
        .sets_up_scratch = true,
        .lds_bytes = 64 << 10,
        .lds_granule = 512,
        .m0_lds_address_bits = 16),
    [FAMILY_GFX942] = WAVE64_ONLY(FAMILY_GFX942, GFX942_FEATURES,
        .matrix_core = MATRIX_CORE_GFX942,
        .fnuz_fp8 = true,
        .lds_bytes = 64 << 10,
        .lds_granule = 512,
        .m0_lds_address_bits = 16),
    [FAMILY_GFX950] = WAVE64_ONLY(FAMILY_GFX950, GFX942_FEATURES,
        .matrix_core = MATRIX_CORE_GFX950,
        .lds_bytes = 160 << 10,
        .lds_granule = 1280,
        .m0_lds_address_bits = 16),
    [FAMILY_GFX10_1] = BOTH_WAVE_SIZES(FAMILY_GFX10_1, GFX10_FEATURES, RDNA_LIMITS,
        .depctr_lacks_hold_count = true),
    [FAMILY_GFX1011] = BOTH_WAVE_SIZES(FAMILY_GFX1011, GFX10_FEATURES, RDNA_LIMITS,
        .depctr_lacks_hold_count = true),
    [FAMILY_GFX1013] = BOTH_WAVE_SIZES(FAMILY_GFX1013, GFX10_FEATURES, RDNA_LIMITS,
        .depctr_lacks_hold_count = true),
    [FAMILY_GFX10_3] = BOTH_WAVE_SIZES(FAMILY_GFX10_3, GFX10_FEATURES, RDNA_LIMITS,
        .numbers_waves = true),
    [FAMILY_GFX11] = BOTH_WAVE_SIZES(FAMILY_GFX11, GFX11_FEATURES, RDNA_LIMITS),
    [FAMILY_GFX11_5] = BOTH_WAVE_SIZES(FAMILY_GFX11_5, GFX11_FEATURES, RDNA_LIMITS),
    [FAMILY_GFX12] = BOTH_WAVE_SIZES(FAMILY_GFX12, GFX12_FEATURES, RDNA_LIMITS,
        .buffer_layout = BUFFER_LAYOUT_GFX12,
        .image_layout = IMAGE_LAYOUT_GFX12),
    [FAMILY_GFX12_5] = {{FAMILY_GFX12_5, GFX12_FEATURES,
        .literals_64_bit = true,
        .aligned_vgprs = true,
        .addressable_vgprs = 1024,
        .vgpr_granule = 16,
        .user_sgpr_count_bits = 6,
        .lds_bytes = 320 << 10,
        .lds_granule = 2048,
        .vgpr_msb = true,
        .clusters = true,
        .sram_ecc = true,
        .scale_offset = true,
        .signed_gvs_offset = true,
        .globally_addressable_scratch = true,
        .m0_lds_address_bits = 20,
        .buffer_layout = BUFFER_LAYOUT_GFX1250,
        .image_layout = NO_IMAGES,
    }},
};
/* clang-format on */

const struct amdgpu_features *features_with_lanes(const struct target *target, unsigned lanes)
{
    const struct amdgpu_features *features = &table[target->family][lanes == 64];
    return features->addressable_vgprs && wave_size(features) == lanes ? features : NULL;
}

const struct amdgpu_features *features_of(const struct target *target)
{
    const struct amdgpu_features *wave32 = features_with_lanes(target, 32);
    return wave32 ? wave32 : features_with_lanes(target, 64);
}
