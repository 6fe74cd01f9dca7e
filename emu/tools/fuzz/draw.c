#include "emu/tools/fuzz/draw.h"

#include "semantics/bits.h"
#include "semantics/vreg.h"

static const struct {
    uint8_t width, fraction_bits; /* no fraction bits in an integer */
} kinds[FUZZ_KIND_COUNT] = {
    [FUZZ_I8] = {8},       [FUZZ_I16] = {16},     [FUZZ_I32] = {32}, [FUZZ_F16] = {16, 10},
    [FUZZ_BF16] = {16, 7}, [FUZZ_F32] = {32, 23}, [FUZZ_I64] = {64}, [FUZZ_F64] = {64, 52},
};

/* Hands out small choices from one draw. */
static unsigned take(uint64_t *choices, unsigned bound)
{
    uint64_t scaled = (*choices & UINT32_MAX) * bound;
    *choices = *choices >> 32 | scaled << 32;
    return scaled >> 32;
}

static uint64_t edge_integer(unsigned width, uint64_t choices, uint64_t bits)
{
    uint64_t nudge = (uint64_t)take(&choices, 3) - 1;
    uint64_t sign = -(uint64_t)take(&choices, 2), value = 0;
    switch (take(&choices, 8)) {
    case 0: return nudge;
    case 1:
    case 2: return (UINT64_C(1) << (width - 1)) + nudge;
    case 3: /* the bounds of a narrower type */
        value = UINT64_C(1) << ((width >> take(&choices, 3)) - 1);
        value = (value << take(&choices, 2)) + nudge;
        break;
    case 4: value = (UINT64_C(1) << take(&choices, width)) + nudge; break;
    case 5: value = take(&choices, 2 * width + 3); break; /* a shift count */
    case 6: value = (bits & low_bits(width)) >> take(&choices, width); break;
    default: return bits << take(&choices, width);
    }
    return (value ^ sign) - sign;
}

static int edge_exponent(int bias, unsigned fraction_bits, uint64_t *choices)
{
    /* Where the integers, and the narrower floats, run out of range or precision. */
    static const int16_t landmarks[] = {-150, -149, -127, -126, -25, -24, -17, -14, -10, -6, -1, 0,  2,
                                        7,    8,    11,   15,   16,  23,  24,  31,  32,  52, 63, 64, 127};
    int top = 2 * bias + 1, nudge = (int)take(choices, 3) - 1, exponent = 0;
    switch (take(choices, 8)) {
    case 0: return 0;
    case 1: return top;
    case 2: exponent = take(choices, 2) ? top - 2 : 2; break;
    case 3: exponent = take(choices, 2) ? bias / 2 : bias + bias / 2; break; /* products at the ends of the range */
    case 4: exponent = (int)take(choices, fraction_bits + 2); break;
    case 5: exponent = bias; break;
    default: exponent = bias + landmarks[take(choices, ARRAY_LEN(landmarks))]; break;
    }
    exponent += nudge;
    return exponent < 0 ? 0 : exponent > top ? top : exponent;
}

static uint64_t edge_fraction(unsigned width, uint64_t choices, uint64_t bits)
{
    unsigned place = take(&choices, width);
    switch (take(&choices, 8)) {
    case 0:
    case 1: return 0;
    case 2: return UINT64_MAX << (take(&choices, 2) ? place : 0);
    case 3: return UINT64_C(1) << (take(&choices, 2) ? place : 0);
    case 4: return ((bits | 1) << place) + take(&choices, 3) - 1; /* a tie, or beside one */
    case 5: return (bits | 1) << place;
    default: return bits;
    }
}

static uint64_t draw_float(enum fuzz_kind kind, bool is_tame, uint64_t choices, uint64_t bits)
{
    unsigned width = kinds[kind].width, fraction_bits = kinds[kind].fraction_bits;
    int bias = (1 << (width - fraction_bits - 2)) - 1;
    uint64_t exponent = is_tame ? bias - 4 + (int)take(&choices, 10) : edge_exponent(bias, fraction_bits, &choices);
    uint64_t fraction = is_tame && take(&choices, 4) ? bits : edge_fraction(fraction_bits, choices, bits);
    return bits >> 63 << (width - 1) | exponent << fraction_bits | (fraction & low_bits(fraction_bits));
}

static uint64_t draw_element(struct fuzz_draw *draw, enum fuzz_kind kind)
{
    uint64_t choices = fuzz_bits(draw), bits = fuzz_bits(draw);
    enum fuzz_distribution distribution = draw->distribution;
    if (distribution == VALUES_MIXED)
        distribution = take(&choices, 3) == 0 ? VALUES_EDGES : take(&choices, 2) ? VALUES_TAME : VALUES_RANDOM;
    if (distribution == VALUES_RANDOM)
        return bits;
    if (kinds[kind].fraction_bits)
        return draw_float(kind, distribution == VALUES_TAME, choices, bits);
    if (distribution == VALUES_EDGES)
        return edge_integer(kinds[kind].width, choices, bits);
    return (uint64_t)sign_extend(bits, 1 + take(&choices, kinds[kind].width / 2));
}

uint64_t fuzz_value(struct fuzz_draw *draw, enum fuzz_kind kind)
{
    unsigned width = kinds[kind].width;
    uint64_t value = draw_element(draw, kind) & low_bits(width);
    /* A sum of products reaches its bound only if neighbouring elements are extreme together. */
    bool repeats = width < 32 && draw->distribution == VALUES_EDGES && fuzz_one_in(draw, 3);
    for (unsigned filled = width; filled < 32; filled += width)
        value |= ((repeats ? value : draw_element(draw, kind)) & low_bits(width)) << filled;
    return value;
}

void fuzz_draw_seed(struct fuzz_draw *draw, uint64_t seed)
{
    draw->state = seed;
    draw->distribution = VALUES_MIXED;
    memset(draw->has_pool, 0, sizeof draw->has_pool);
}

/* A random place in the pool with `count` values after it. */
static size_t pool_start(struct fuzz_draw *draw, enum fuzz_kind kind, size_t count)
{
    if (!draw->has_pool[kind][draw->distribution]) {
        draw->has_pool[kind][draw->distribution] = true;
        for (size_t i = 0; i < FUZZ_POOL_DWORDS; i++) {
            uint64_t value = fuzz_value(draw, kind);
            draw->pools[kind][draw->distribution][0][i] = value;
            draw->pools[kind][draw->distribution][1][i] = kinds[kind].width == 64 ? value >> 32 : value;
        }
    }
    return fuzz_below(draw, FUZZ_POOL_DWORDS - count + 1);
}

/* Most pieces are one register, and a copy of known size is much faster. */
static void copy_dwords(uint32_t *to, const uint32_t *from, size_t count)
{
    if (count * sizeof *to == sizeof(vreg))
        memcpy(to, from, sizeof(vreg));
    else
        memmove(to, from, count * sizeof *to);
}

void fuzz_fill(struct fuzz_draw *draw, enum fuzz_kind kind, uint32_t *dwords, size_t count)
{
    for (size_t done = 0, piece = 0; done < count; done += piece) {
        piece = count - done < FUZZ_POOL_DWORDS / 2 ? count - done : FUZZ_POOL_DWORDS / 2;
        size_t start = pool_start(draw, kind, piece);
        copy_dwords(dwords + done, &draw->pools[kind][draw->distribution][1][start], piece);
    }
}

void fuzz_fill_wide(struct fuzz_draw *draw, enum fuzz_kind kind, uint32_t *low, uint32_t *high, size_t count)
{
    size_t start = pool_start(draw, kind, count);
    copy_dwords(low, &draw->pools[kind][draw->distribution][0][start], count);
    copy_dwords(high, &draw->pools[kind][draw->distribution][1][start], count);
}
