#include "emu/tools/fuzz/tolerance.h"

#include "semantics/reference/float/soft.h"

#include <math.h>

double fuzz_magnitude(struct float_format format, uint64_t bits)
{
    uint64_t magnitude = bits & format_magnitude_mask(format), largest = format_largest(format);
    uint64_t wide = soft_convert(FORMAT_F64, format, magnitude < largest ? magnitude : largest, &(struct soft_env){0});
    double value = 0;
    memcpy(&value, &wide, sizeof value);
    return value;
}

static bool is_nan(struct float_format format, uint64_t bits)
{
    return soft_is_nan(soft_unpack(format, bits, &(struct soft_env){0}));
}

bool fuzz_is_near(struct float_format format, uint64_t wanted, uint64_t given, struct tolerance tolerance)
{
    if (is_nan(format, wanted) || is_nan(format, given))
        return is_nan(format, wanted) && is_nan(format, given);
    uint64_t a = wanted & format_magnitude_mask(format), b = given & format_magnitude_mask(format);
    uint64_t smaller = a < b ? a : b, larger = a < b ? b : a;
    bool signs_differ = (wanted ^ given) & format_sign_bit(format);
    if (!signs_differ && larger - smaller <= tolerance.ulps)
        return true;
    if (tolerance.absolute == 0 || larger > format_largest(format))
        return false;
    double lowered = fuzz_magnitude(format, larger > tolerance.ulps ? larger - tolerance.ulps : 0);
    return fabs(lowered + (signs_differ ? 1 : -1) * fuzz_magnitude(format, smaller)) <= tolerance.absolute;
}
