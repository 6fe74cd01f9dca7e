#include "emu/tools/fuzz/amdgpu/values.h"

#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/tools/fuzz/amdgpu/machine.h"

enum { DATA_FORMAT_BITS = 4 };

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

static lane_set draw_half_mask(struct fuzz_draw *draw)
{
    uint64_t bits = fuzz_bits(draw);
    unsigned lane = bit_field(bits, 32, 5);
    const uint32_t masks[] = {0, 1u << lane, ~(1u << lane), ALL_LANES >> lane, ALL_LANES << lane, bits, ALL_LANES};
    static const uint8_t choices[16] = {0, 1, 2, 3, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 6};
    return masks[choices[bits >> 60]];
}

uint64_t amdgpu_draw_lane_mask(unsigned lanes, struct fuzz_draw *draw)
{
    const wave_mask half = draw_half_mask(draw);
    switch (lanes == WAVE_LANES ? 0 : fuzz_below(draw, 12)) {
    case 0: return half;
    case 1: return half << WAVE_LANES;
    case 2: return half << WAVE_LANES | half;
    case 3:
    case 4:
    case 5: return WHOLE_MASK;
    default: return half << WAVE_LANES | draw_half_mask(draw);
    }
}

enum upper_half amdgpu_draw_upper_half(unsigned lanes, struct fuzz_draw *draw)
{
    return lanes == WAVE_LANES || fuzz_one_in(draw, 2) ? CONTINUING : fuzz_below(draw, OTHER_PATTERN + 1);
}

static uint32_t lane_element(enum lane_pattern pattern, unsigned lane, unsigned lanes)
{
    const uint32_t places[LANE_PATTERNS] = {
        [CONTIGUOUS] = lane,
        [STRIDED] = 2 * lane,
        [REVERSED] = lanes - 1 - lane,
        [SHORT_ROWS] = lane % 8 + lane / 8 * 12,
        [LONG_ROWS] = lane % 16 + lane / 16 * 24,
        [QUADS] = lane / 4 * 37 + lane % 4,
        [FEW] = lane / 4 * 37,
        [HALVES] = lane / 16 * 3,
    };
    return places[pattern];
}

void amdgpu_lane_elements(struct wave_pattern pattern, unsigned lanes, uint32_t elements, uint32_t *indices,
                          struct fuzz_draw *draw)
{
    enum { GAP = 5 };
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (lane == WAVE_LANES && pattern.upper == OTHER_PATTERN)
            pattern.lanes = (pattern.lanes + 1) % LANE_PATTERNS;
        unsigned place = pattern.upper == COMING_FIRST ? lane ^ WAVE_LANES
                         : pattern.upper == REPEATING  ? lane % WAVE_LANES
                                                       : lane;
        unsigned gap = pattern.upper == AFTER_A_GAP && lane >= WAVE_LANES ? GAP : 0;
        indices[lane] = pattern.lanes == SCATTERED ? fuzz_below(draw, elements)
                                                   : (lane_element(pattern.lanes, place, lanes) + gap) % elements;
    }
}

static bool has_format_parts(const struct amdgpu_features *features)
{
    return features->buffer_layout < BUFFER_LAYOUT_GFX10;
}

unsigned amdgpu_float_format(const struct amdgpu_features *features)
{
    enum { FORMAT_32_FLOAT = 22, DATA_32 = 4, NUMBER_FLOAT = 7 };
    return has_format_parts(features) ? DATA_32 | NUMBER_FLOAT << DATA_FORMAT_BITS : FORMAT_32_FLOAT;
}

unsigned amdgpu_draw_format(const struct amdgpu_features *features, struct fuzz_draw *draw)
{
    enum { LAST_BY_PARTS = 127, LAST_OF_GFX10 = 77, LAST = 63 };
    return 1 + fuzz_below(draw, has_format_parts(features)                       ? LAST_BY_PARTS
                                : features->buffer_layout == BUFFER_LAYOUT_GFX10 ? LAST_OF_GFX10
                                                                                 : LAST);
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
    bool counts_records = stride && features->buffer_layout != BUFFER_LAYOUT_GFX8;
    words[1] = (counts_records ? (size - size / 8) / stride : size) | (uint64_t)IDENTITY_SELECTORS << 32;
    /* Bits 51 and 52 are gfx8's size of an element, 56 is gfx10's resource level, and 60 and 61 choose the check. */
    uint64_t varied = UINT64_C(7) << 53 | (uint64_t)IDENTITY_SELECTORS << 32;
    if (has_format_parts(features)) {
        words[1] |= buffer.format >> DATA_FORMAT_BITS << 44 | (buffer.format & low_bits(DATA_FORMAT_BITS)) << 47;
        varied |= UINT64_C(3) << 51;
    } else {
        words[1] |=
            buffer.format << 44 | (uint64_t)(features->buffer_layout == BUFFER_LAYOUT_GFX10) << 56 | check << 60;
        varied |= UINT64_C(3) << 60;
    }
    words[1] ^= buffer.odd_bits & varied;
}
