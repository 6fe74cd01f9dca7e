#include "semantics/reference/amdgpu/tuple.h"

#include "semantics/reference/amdgpu/bytes.h"
#include "semantics/reference/amdgpu/scaled.h"

static uint32_t element(const struct lane_tuple *tuple, unsigned index, unsigned width)
{
    if ((width & (width - 1)) == 0) /* then no element lies across two dwords */
        return (uint32_t)bit_field(tuple->dwords[index * width / 32], index * width % 32, width);
    unsigned first = index * width / 32, last = (index * width + width - 1) / 32;
    return (uint32_t)bit_field((uint64_t)tuple->dwords[last] << 32 | tuple->dwords[first], index * width % 32, width);
}

/* Fills whole dwords with elements, the lowest first. */
struct packer {
    uint32_t *next;
    uint64_t pending;
    unsigned pending_bits;
};

ALWAYS_INLINE void add_element(struct packer *packer, unsigned width, uint32_t value)
{
    packer->pending |= (uint64_t)value << packer->pending_bits;
    packer->pending_bits += width;
    if (packer->pending_bits >= 32) {
        *packer->next++ = (uint32_t)packer->pending;
        packer->pending >>= 32;
        packer->pending_bits -= 32;
    }
}

/* One lane's elements on their way from one format to another. */
struct conversion {
    const struct tuple_operation *operation;
    const struct lane_tuple *sources;
    struct alu_mode mode;
    struct soft values[MAX_TUPLE_DWORDS];
    struct lane_tuple result;
};

ALWAYS_INLINE void unpack_elements(struct float_format format, struct conversion *conversion)
{
    unsigned ways = conversion->operation->interleaves ? 2 : 1;
    for (unsigned i = 0; i < conversion->operation->count; i++) {
        uint64_t bits = element(&conversion->sources[i % ways], i / ways, alu_width(format));
        if (alu_width(format) == 32)
            bits = alu_flush_unless(ALU_KEEP_DENORMAL_INPUTS, format, bits, conversion->mode);
        conversion->values[i] = alu_value(format, bits);
    }
}

ALWAYS_INLINE void widen_elements(struct float_format format, struct conversion *conversion)
{
    struct packer packer = {conversion->result.dwords};
    uint32_t source = conversion->sources[1].dwords[0];
    int scale = conversion->operation->has_f32_scale ? alu_exponent_field(FORMAT_F32, source) : (uint8_t)source;
    for (unsigned i = 0; i < conversion->operation->count; i++)
        add_element(&packer, alu_width(format),
                    alu_widen(format, alu_scaled(conversion->values[i], scale, 1), conversion->mode));
}

ALWAYS_INLINE void narrow_elements(struct float_format format, struct conversion *conversion)
{
    bool at_random = conversion->operation->kind == TUPLE_NARROW_AT_RANDOM;
    int scale =
        alu_exponent_field(FORMAT_F32, conversion->sources[tuple_scale_source(conversion->operation)].dwords[0]);
    struct packer packer = {conversion->result.dwords};
    uint32_t random = conversion->sources[1].dwords[0];
    for (unsigned i = 0; i < conversion->operation->count; i++) {
        struct soft x = alu_scaled(conversion->values[i], scale, -1);
        if (at_random) {
            x = alu_round_at_random(format, x, random);
            random = ref_next_random(random);
        }
        add_element(&packer, alu_width(format), alu_narrow(format, x, conversion->mode));
    }
}

typedef void conversion_step(struct float_format format, struct conversion *conversion);

static bool is_format(struct float_format a, struct float_format b)
{
    return a.exponent_bits == b.exponent_bits && a.fraction_bits == b.fraction_bits;
}

/* These two hand a step its format as a constant, which makes it much faster. */
ALWAYS_INLINE void in_wide_format(conversion_step *step, struct conversion *conversion)
{
    struct float_format format = conversion->operation->wide;
    if (is_format(format, FORMAT_F16))
        step(FORMAT_F16, conversion);
    else if (is_format(format, FORMAT_BF16))
        step(FORMAT_BF16, conversion);
    else
        step(FORMAT_F32, conversion);
}

ALWAYS_INLINE void in_small_format(conversion_step *step, struct conversion *conversion)
{
    struct float_format format = conversion->operation->small;
    if (is_format(format, FORMAT_E4M3))
        step(FORMAT_E4M3, conversion);
    else if (is_format(format, FORMAT_E5M2))
        step(FORMAT_E5M2, conversion);
    else if (is_format(format, FORMAT_E2M3))
        step(FORMAT_E2M3, conversion);
    else if (is_format(format, FORMAT_E3M2))
        step(FORMAT_E3M2, conversion);
    else
        step(FORMAT_E2M1, conversion);
}

static struct lane_tuple convert(const struct tuple_operation *operation, const struct lane_tuple sources[],
                                 struct alu_mode mode)
{
    struct conversion conversion;
    conversion.operation = operation;
    conversion.sources = sources;
    conversion.mode = mode;
    conversion.result = (struct lane_tuple){0};
    if (operation->kind == TUPLE_WIDEN) {
        in_small_format(unpack_elements, &conversion);
        in_wide_format(widen_elements, &conversion);
    } else {
        in_wide_format(unpack_elements, &conversion);
        in_small_format(narrow_elements, &conversion);
    }
    return conversion.result;
}

static struct lane_tuple look_up(const struct tuple_operation *operation, const struct lane_tuple sources[])
{
    struct lane_tuple table = sources[1], result = {0};
    struct packer packer = {result.dwords};
    memcpy(&table.dwords[tuple_low_table_dwords(operation)], sources[0].dwords, sizeof(uint64_t));
    for (unsigned i = 0; i < operation->count; i++)
        add_element(&packer, operation->small_bits, element(&table, element(&sources[2], i, 4), operation->small_bits));
    return result;
}

static struct lane_tuple sliding_sad(const struct tuple_operation *operation, const struct lane_tuple sources[])
{
    struct lane_tuple result = {0};
    for (unsigned i = 0; i < operation->count; i++) {
        uint32_t window = ref_align_bytes_b32(sources[0].dwords[1], sources[0].dwords[0], i);
        result.dwords[i] = (operation->clamp ? ref_masked_sad_u8_saturate
                                             : ref_masked_sad_u8)(window, sources[1].dwords[0], sources[2].dwords[i]);
    }
    return result;
}

__attribute__((flatten)) struct lane_tuple
ref_tuple(const struct tuple_operation *operation, const struct lane_tuple sources[TUPLE_SOURCES], struct alu_mode mode)
{
    switch (operation->kind) {
    case TUPLE_LOOK_UP: return look_up(operation, sources);
    case TUPLE_SLIDING_SAD: return sliding_sad(operation, sources);
    default: return convert(operation, sources, mode);
    }
}
