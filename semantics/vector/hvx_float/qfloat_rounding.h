/* From fixed point into the two qfloat formats. The ends of the range are dealt with behind a test. */
#pragma once

#include "semantics/vector/hvx_float/qfloat_elements.h"

/* A result keeps three bits below its last place, the lowest of them sticky. */
enum { GUARD_BITS = 3 };

/* As the hardware holds it: `digits` has the guard bits, lies in [-4, 4), and is yet to be negated where `deferred`. */
struct unrounded {
    vec digits, exponent, deferred;
};

ALWAYS_INLINE uint32_t digits_of_one(enum real_type type) { return 1u << (fraction_bits_of(type) + GUARD_BITS); }

/* Where the digits lie outside [-2, 2). */
ALWAYS_INLINE element_mask carries_of(enum real_type type, vec digits)
{
    return have_any_of(type, offset_by(type, digits, 2 * digits_of_one(type)), 4 * digits_of_one(type));
}

/* All but the last place of the digits, over the low bits of `field`. */
ALWAYS_INLINE vec visible_bits(enum real_type type, struct unrounded x, vec field)
{
    vec significand = shifted_up(type, x.digits ^ x.deferred, field_bits_of(type) - GUARD_BITS - 1);
    return select_bits(splat_real(type, field_mask_of(type)), field, significand);
}

/* For digits that are exact with two places to spare, and an exponent that is far from both ends. */
ALWAYS_INLINE struct unrounded carry_exactly(enum real_type type, struct unrounded x)
{
    element_mask carries = carries_of(type, x.digits);
    return (struct unrounded){choose(type, carries, shifted_down(type, x.digits, 1), x.digits),
                              choose(type, carries, offset_by(type, x.exponent, 1), x.exponent), x.deferred};
}

/* Up to v75. Of a group of four places the odd two are at hand, and the one between them at the next exponent. */

enum { PLACE = 1 << GUARD_BITS, GROUP = 4 * PLACE };

/* Zero near the middle of a group. */
ALWAYS_INLINE vec from_middle(enum real_type type, vec digits)
{
    return offset_by(type, digits, -(GROUP / 2 - PLACE / 2 + 1)) & splat_real(type, GROUP - PLACE);
}

/* Where the middle of a group is out of reach, a value that lies just there goes down. */
ALWAYS_INLINE vec off_the_middle(enum real_type type, vec digits, uint32_t group)
{
    return digits & (offset_by(type, digits, -1) | ~splat_real(type, group / 2));
}

ALWAYS_INLINE vec legacy_bits(enum real_type type, struct unrounded x, element_mask rises)
{
    vec risen =
        shifted_up(type, off_the_middle(type, x.digits, 2 * GROUP) ^ x.deferred, field_bits_of(type) - GUARD_BITS - 2);
    risen = select_bits(splat_real(type, field_mask_of(type)), offset_by(type, x.exponent, 1), risen);
    return choose(type, rises, risen, visible_bits(type, x, x.exponent));
}

ALWAYS_INLINE vec round_to_legacy(enum real_type type, struct unrounded x)
{
    element_mask carries = carries_of(type, x.digits), is_zero = are_equal(type, x.digits, (vec){0});
    element_mask near_middle = are_equal(type, from_middle(type, x.digits), (vec){0});
    if (LIKELY(!any_in_either(type, is_zero, are_outside(type, x.exponent, field_mask_of(type) - 1))))
        return legacy_bits(type, x, carries | near_middle);

    vec greatest = splat_real(type, field_mask_of(type));
    element_mask may_rise = are_greater(type, greatest, x.exponent);
    x.digits = choose(type, may_rise, x.digits, off_the_middle(type, x.digits, GROUP));
    vec bits = legacy_bits(type, x, carries | are_greater(type, (vec){0}, x.exponent) | (near_middle & may_rise));
    vec least = (where_negative(type, x.digits) ^ x.deferred) & ~greatest;
    vec exponent = choose(type, carries, offset_by(type, x.exponent, 1), x.exponent);
    bits = choose(type, are_greater(type, exponent, greatest), least ^ splat_real(type, sign_bit_of(type) - 1), bits);
    return choose(type, is_zero | are_greater(type, splat_real(type, -1), x.exponent), least, bits);
}

/* From v79 */

/* Brings the digits into [-2, 2) and the exponent into range. What falls off either end counts as inexact. */
ALWAYS_INLINE struct unrounded fit_to_extended(enum real_type type, struct unrounded x)
{
    element_mask carries = carries_of(type, x.digits);
    x.digits = choose(type, carries, shifted_down(type, x.digits, 1) | (x.digits & splat_real(type, 1)), x.digits);
    x.exponent = choose(type, carries, offset_by(type, x.exponent, 1), x.exponent);
    element_mask at_ends = are_outside(type, x.exponent, greatest_exponent(type, true) - 1);
    if (LIKELY(!any_in_either(type, at_ends, at_ends)))
        return x;

    vec greatest = splat_real(type, greatest_exponent(type, true)), sign = where_negative(type, x.digits);
    vec reaches_one = where_greater(type, x.digits ^ sign, splat_real(type, digits_of_one(type) - 1));
    element_mask overflows = are_greater(type, minus(type, x.exponent, reaches_one), greatest);
    element_mask vanishes = are_greater(type, (vec){0}, x.exponent);
    vec largest = splat_real(type, 2 * digits_of_one(type) - PLACE + 1);
    return (struct unrounded){
        .digits = choose(type, overflows, largest, choose(type, vanishes, splat_real(type, 1), x.digits)),
        .exponent = lesser(type, greater(type, x.exponent, (vec){0}), greatest),
        .deferred = choose(type, overflows | vanishes, x.deferred ^ sign, x.deferred),
    };
}

/* An infinity is the largest number, exactly. A NaN is that with an increment, as is the negation of -2. */
ALWAYS_INLINE struct unrounded with_specials(enum real_type type, struct unrounded x, struct specials specials)
{
    vec two = splat_real(type, 2 * digits_of_one(type));
    vec digits = select_bits(specials.is_nan, minus(type, (vec){0}, two), offset_by(type, two, -PLACE));
    return (struct unrounded){
        .digits = select_bits(specials.is_special, digits, x.digits),
        .exponent = select_bits(specials.is_special, splat_real(type, greatest_exponent(type, true)), x.exponent),
        .deferred = select_bits(specials.is_special, specials.negative ^ specials.is_nan, x.deferred),
    };
}

/* The hidden bits that round to nearest even, by the last place and the guard bits. */
ALWAYS_INLINE vec rounding_bits(enum real_type type, vec digits)
{
    enum { DOWN = HIDDEN_INEXACT, UP = HIDDEN_INCREMENT, ODD = HIDDEN_LOW };
#define BY_GUARDS(last, tie) last, last | DOWN, last | DOWN, last | DOWN, last | (tie), last | UP, last | UP, last | UP
#define BY_LAST_PLACE BY_GUARDS(0, DOWN), BY_GUARDS(ODD, UP)
    static const uint8_t table[] = {BY_LAST_PLACE, BY_LAST_PLACE, BY_LAST_PLACE, BY_LAST_PLACE};
#undef BY_LAST_PLACE
#undef BY_GUARDS
    return shuffle_bytes(load_vec(table), digits & splat_real(type, 2 * PLACE - 1));
}

/* Flipping every bit but the exponent's negates the value. */
ALWAYS_INLINE struct vec_qlane pack_extended(enum real_type type, struct unrounded x, vec rounding)
{
    if (type == QF16) {
        vec pairs = ((rounding ^ x.deferred) >> 2) & splat_i16(3);
        return (struct vec_qlane){visible_bits(type, x, x.exponent), madd_i16(pairs, splat_i32(4 << 16 | 1))};
    }
    vec field = x.exponent + (int)LEAST_FIELD, flipped = x.deferred & (HIDDEN_LOW | HIDDEN_INCREMENT | HIDDEN_INEXACT);
    vec hidden = select_bits(splat_i32(HIDDEN_EXPONENT), field / (NINTH_BIT / HIDDEN_EXPONENT), rounding ^ flipped);
    return (struct vec_qlane){visible_bits(type, x, field), hidden};
}
