#include "emu/tools/fuzz/amdgpu/values.h"

#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/tools/fuzz/amdgpu/machine.h"

uint32_t amdgpu_draw_float_mode(const struct amdgpu_features *features, struct fuzz_draw *draw)
{
    enum { DENORMAL_FIELDS = 0xf0, FLUSH_F32 = ALU_KEEP_DENORMALS << MODE_DENORMALS16_64_SHIFT };
    uint32_t bits = fuzz_bits(draw), ieee_bits = ieee_mode_bits(features);
    switch (draw->omits_odd_modes ? UINT32_MAX : fuzz_below(draw, 8)) {
    case 0: return bits & (low_bits(FLOAT_MODE_BITS) | ieee_bits | MODE_SATURATE_F16);
    case 1: return bits & (DENORMAL_FIELDS | ieee_bits | MODE_SATURATE_F16);
    case 2: return bits & (DENORMAL_FIELDS | ieee_bits);
    case 3:
    case 4: return FLUSH_F32 | ieee_bits;
    default: return USUAL_MODE | ieee_bits;
    }
}

uint32_t amdgpu_draw_lane_mask(struct fuzz_draw *draw)
{
    uint64_t bits = fuzz_bits(draw);
    unsigned lane = bit_field(bits, 32, 5);
    const uint32_t masks[] = {0, 1u << lane, ~(1u << lane), ALL_LANES >> lane, ALL_LANES << lane, bits, ALL_LANES};
    static const uint8_t choices[16] = {0, 1, 2, 3, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 6};
    return masks[choices[bits >> 60]];
}

uint32_t amdgpu_lane_element(enum lane_pattern pattern, unsigned lane, uint32_t elements, struct fuzz_draw *draw)
{
    const uint32_t places[LANE_PATTERNS] = {
        [CONTIGUOUS] = lane,
        [STRIDED] = 2 * lane,
        [REVERSED] = WAVE_LANES - 1 - lane,
        [SHORT_ROWS] = lane % 8 + lane / 8 * 12,
        [LONG_ROWS] = lane % 16 + lane / 16 * 24,
        [QUADS] = lane / 4 * 37 + lane % 4,
        [FEW] = lane / 4 * 37,
        [HALVES] = lane / 16 * 3,
    };
    return pattern == SCATTERED ? fuzz_below(draw, elements) : places[pattern] % elements;
}

void amdgpu_describe_buffer(const struct amdgpu_features *features, struct buffer_extent buffer, uint64_t words[2])
{
    enum { IDENTITY_SELECTORS = 07654 };
    uint64_t size = buffer.size, stride = buffer.stride, check = stride ? CHECK_INDEX_AND_OFFSET : CHECK_BYTES;
    if (features->buffer_layout == BUFFER_LAYOUT_GFX1250) {
        words[0] = buffer.base | size << 57;
        words[1] = size >> 7 | stride << 44 | (buffer.odd_bits & UINT64_C(3) << 60);
        return;
    }
    words[0] = buffer.base | stride << 48 | (buffer.odd_bits & UINT64_C(3) << 62);
    words[1] = (stride ? (size - size / 8) / stride : size) | (uint64_t)IDENTITY_SELECTORS << 32 | buffer.format << 44 |
               check << 60;
    words[1] ^= buffer.odd_bits & (UINT64_C(3) << 60 | UINT64_C(7) << 53 | (uint64_t)IDENTITY_SELECTORS << 32);
}
