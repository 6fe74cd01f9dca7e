#include "emu/amdgpu/reference/tuple.h"

#include "isa/amdgpu/opcodes.h"
#include "semantics/reference/amdgpu/tuple.h"

/* The formats as mnemonics name them. */
#define FORMAT_FP8 FORMAT_E4M3
#define FORMAT_BF8 FORMAT_E5M2
#define FORMAT_FP6 FORMAT_E2M3
#define FORMAT_BF6 FORMAT_E3M2
#define FORMAT_FP4 FORMAT_E2M1

static struct tuple_operation conversion(enum tuple_kind kind, unsigned count, struct float_format small,
                                         struct float_format wide)
{
    return (struct tuple_operation){
        kind,  count, 1 + small.exponent_bits + small.fraction_bits, 1 + wide.exponent_bits + wide.fraction_bits,
        small, wide};
}

#define CONVERSIONS(count, SMALL, WIDE)                                                                           \
    {OP_V_CVT_SCALE_PK##count##_##WIDE##_##SMALL, conversion(TUPLE_WIDEN, count, FORMAT_##SMALL, FORMAT_##WIDE)}, \
        {OP_V_CVT_SCALEF32_PK##count##_##SMALL##_##WIDE,                                                          \
         conversion(TUPLE_NARROW, count, FORMAT_##SMALL, FORMAT_##WIDE)},                                         \
    {                                                                                                             \
        OP_V_CVT_SCALEF32_SR_PK##count##_##SMALL##_##WIDE,                                                        \
            conversion(TUPLE_NARROW_AT_RANDOM, count, FORMAT_##SMALL, FORMAT_##WIDE)                              \
    }

#define CONVERSIONS_OF(count, SMALL) \
    CONVERSIONS(count, SMALL, F16), CONVERSIONS(count, SMALL, BF16), CONVERSIONS(count, SMALL, F32)

/* gfx950's, of 32 elements. It narrows f32s to nearest from two sources of 16. */
static struct tuple_operation long_conversion(enum tuple_kind kind, struct float_format small, struct float_format wide)
{
    struct tuple_operation tuple = conversion(kind, 32, small, wide);
    tuple.has_f32_scale = true;
    tuple.interleaves = kind == TUPLE_NARROW && tuple.wide_bits == 32;
    return tuple;
}

#define LONG_CONVERSION(NAME, KIND, SMALL, WIDE) \
    {OP_V_CVT_SCALEF32_##NAME, long_conversion(TUPLE_##KIND, FORMAT_##SMALL, FORMAT_##WIDE)}

#define LONG_CONVERSIONS(NARROWING, SMALL, WIDE)                            \
    LONG_CONVERSION(PK32_##WIDE##_##SMALL, WIDEN, SMALL, WIDE),             \
        LONG_CONVERSION(NARROWING##_##SMALL##_##WIDE, NARROW, SMALL, WIDE), \
        LONG_CONVERSION(SR_PK32_##SMALL##_##WIDE, NARROW_AT_RANDOM, SMALL, WIDE)

#define LONG_CONVERSIONS_OF(SMALL) \
    LONG_CONVERSIONS(PK32, SMALL, F16), LONG_CONVERSIONS(PK32, SMALL, BF16), LONG_CONVERSIONS(2XPK16, SMALL, F32)

struct tuple_operation tuple_operation_of(const struct amdgpu_operation *operation)
{
    const struct {
        uint16_t opcode;
        struct tuple_operation tuple;
    } rows[] = {
        {OP_V_MQSAD_U32_U8, {TUPLE_SLIDING_SAD, 4, .clamp = operation->clamp}},
        {OP_V_PERM_PK16_B4_U4, {TUPLE_LOOK_UP, 16, 4}},
        {OP_V_PERM_PK16_B6_U4, {TUPLE_LOOK_UP, 16, 6}},
        {OP_V_PERM_PK16_B8_U4, {TUPLE_LOOK_UP, 16, 8}},
        CONVERSIONS_OF(8, FP8),
        CONVERSIONS_OF(8, BF8),
        CONVERSIONS_OF(8, FP4),
        CONVERSIONS_OF(16, FP6),
        CONVERSIONS_OF(16, BF6),
        LONG_CONVERSIONS_OF(FP6),
        LONG_CONVERSIONS_OF(BF6),
    };
    size_t row = 0;
    while (row + 1 < ARRAY_LEN(rows) && rows[row].opcode != operation->opcode)
        row++;
    return rows[row].tuple;
}

/* Both halves of the wave read the same 16 lanes. A block of 32 elements spans both halves for 8-bit floats, and one
 * half for smaller ones; blocks of 16 are chosen by the top bit of the selector. */
struct scale_place tuple_scale_place(const struct tuple_operation *tuple, unsigned scale_select, unsigned lane)
{
    enum { HALF_WAVE = WAVE_LANES / 2 };
    unsigned half = lane / HALF_WAVE, place = lane % HALF_WAVE;
    unsigned bit0 = scale_select & 1, bit1 = scale_select >> 1 & 1, bit2 = scale_select >> 2 & 1;
    if (tuple->small_bits < 8)
        return (struct scale_place){bit0 * HALF_WAVE + place, bit2 ? bit1 + 2 * half : 2 * bit1 + half};
    if (scale_select & 8)
        return (struct scale_place){bit1 * HALF_WAVE + place, 2 * bit1 + half};
    return (struct scale_place){bit0 * HALF_WAVE + place, 2 * bit1 + bit2};
}

static void read_tuple(const struct wave *wave, const struct amdgpu_operand *operand, unsigned lane,
                       struct lane_tuple *tuple)
{
    for (unsigned dword = 0, count = operand->count; dword < count; dword++)
        tuple->dwords[dword] = operand->kind == OPERAND_VGPR ? *wave_lane(wave, operand->index + dword, lane)
                                                             : wave_read_lane(wave, operand, dword, lane);
}

bool execute_tuple(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    struct tuple_operation tuple = tuple_operation_of(operation);
    struct lane_tuple results[MAX_HALVES * WAVE_LANES];
    struct lane_tuple sources[TUPLE_SOURCES] = {0};
    struct alu_mode mode = wave_alu_mode(wave);
    for (wave_mask rest = wave_whole_exec(wave); rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(rest);
        for (unsigned i = 0; i < operation->source_count; i++)
            read_tuple(wave, &operation->src[i], lane, &sources[i]);
        if (tuple.kind == TUPLE_WIDEN && !tuple.has_f32_scale) {
            struct scale_place place = tuple_scale_place(&tuple, operation->byte_select, lane);
            sources[1].dwords[0] = wave_read_lane(wave, &operation->src[1], 0, place.lane) >> 8 * place.byte;
        }
        results[lane] = ref_tuple(&tuple, sources, mode);
    }
    for (wave_mask rest = wave_whole_exec(wave); rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(rest);
        for (unsigned dword = 0, count = operation->dst.count; dword < count; dword++)
            *wave_lane(wave, operation->dst.index + dword, lane) = results[lane].dwords[dword];
    }
    return true;
}
