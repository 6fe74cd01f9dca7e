/* The three helpers around a division's Newton steps, as silicon does them: the manual's pseudocode differs. */
#pragma once

#include "semantics/reference/amdgpu/arithmetic.h"

/* Scales `value`, which is the numerator or the denominator, so that no step over- or underflows. `rescale` tells
 * whether the quotient was scaled too. */
uint64_t alu_div_scale(struct float_format format, uint64_t value, uint64_t denominator, uint64_t numerator,
                       bool *rescale, struct alu_mode mode);
/* The last step: an fma that undoes that scaling within its one rounding. It always reads denormals. */
uint64_t alu_div_fmas(struct float_format format, uint64_t a, uint64_t b, uint64_t c, bool rescale,
                      struct alu_mode mode);
/* Gives the quotient its sign, and settles zeros, infinities and NaNs. The quotient is never flushed. */
uint64_t alu_div_fixup(struct float_format format, uint64_t quotient, uint64_t denominator, uint64_t numerator,
                       struct alu_mode mode);

#define DIVISION_FIXUP(name, F)                                                                                    \
    static inline F##_bits name(F##_bits quotient, F##_bits denominator, F##_bits numerator, struct alu_mode mode) \
    {                                                                                                              \
        return (F##_bits)alu_div_fixup(FORMAT_OF_##F, quotient, denominator, numerator, mode);                     \
    }

#define DIVISION_HELPERS(scale, fmas, F)                                                                  \
    static inline F##_bits scale(F##_bits value, F##_bits denominator, F##_bits numerator, bool *rescale, \
                                 struct alu_mode mode)                                                    \
    {                                                                                                     \
        return (F##_bits)alu_div_scale(FORMAT_OF_##F, value, denominator, numerator, rescale, mode);      \
    }                                                                                                     \
    static inline F##_bits fmas(F##_bits a, F##_bits b, F##_bits c, bool rescale, struct alu_mode mode)   \
    {                                                                                                     \
        return (F##_bits)alu_div_fmas(FORMAT_OF_##F, a, b, c, rescale, mode);                             \
    }

FOR_FLOATS(DIVISION_FIXUP, ref_div_fixup_f16, ref_div_fixup_f32, ref_div_fixup_f64)
DIVISION_HELPERS(ref_div_scale_f32, ref_div_fmas_f32, f32)
DIVISION_HELPERS(ref_div_scale_f64, ref_div_fmas_f64, f64)
