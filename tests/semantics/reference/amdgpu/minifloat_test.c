#include "semantics/reference/amdgpu/minifloat.h"
#include "tests/semantics/reference/amdgpu/oracle.h"

#include <math.h>

#define SMALL_FORMATS \
    {FORMAT_E4M3, FORMAT_E5M2, FORMAT_E5M3, FORMAT_E4M3_FNUZ, FORMAT_E5M2_FNUZ, FORMAT_E2M3, FORMAT_E3M2, FORMAT_E2M1}

static struct soft soft_of(double value) { return alu_value(FORMAT_F64, bits_of_f64(value)); }

Test(minifloat, every_code_widens_exactly)
{
    const struct float_format formats[] = SMALL_FORMATS;
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        for (unsigned code = 0; code < 1u << alu_width(formats[i]); code++) {
            double want = number_in(formats[i], code);
            uint32_t got = alu_widen(FORMAT_F32, alu_value(formats[i], code), (struct alu_mode){0});
            cr_assert_eq(got, isnan(want) ? 0xffc00000 : bits_of_f32((float)want), "format %zu, code %#x", i, code);
        }
}

/* Each sixteenth of the way from each number to the next. */
Test(minifloat, rounds_to_nearest_or_in_proportion)
{
    enum { STEPS = 16 };
    const struct float_format formats[] = SMALL_FORMATS;
    MPFR_DECL_INIT(exact, 64);
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        for (unsigned point = 0; point < format_largest(formats[i]) * STEPS; point++) {
            struct float_format format = formats[i];
            unsigned code = point / STEPS, step = point % STEPS, rounded_up = 0;
            double value = (number_in(format, code) * (STEPS - step) + number_in(format, code + 1) * step) / STEPS;
            mpfr_set_d(exact, value, MPFR_RNDN);
            uint16_t nearest = alu_narrow(format, soft_of(value), mode_rounding_by(ALU_UPWARD));
            for (uint32_t seed = 0; seed < STEPS; seed++)
                rounded_up += alu_narrow_at_random(format, soft_of(value), seed << 28, (struct alu_mode){0}) - code;
            if (!is_rounding_of(format, nearest, exact, ALU_NEAREST_EVEN) || rounded_up != step)
                cr_assert_fail("format %zu, %a: nearest is %#x, and %u seeds round up", i, value, nearest, rounded_up);
        }
}
