/* The functions in which libclc 22 falls short of the OpenCL C specification, for a device that keeps denormals.
 * First come their scalar forms, which may still call libclc's. The overloads at the end then hide libclc's. */
#pragma clang system_header
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#include "hexwave_grid.h"

/* In single precision, libclc flushes denormals in these. */
HEXWAVE_INLINE float hexwave_exp(float x) { return __builtin_expf(x); }
HEXWAVE_INLINE double hexwave_exp(double x) { return exp(x); }
HEXWAVE_INLINE float hexwave_exp2(float x) { return __builtin_exp2f(x); }
HEXWAVE_INLINE double hexwave_exp2(double x) { return exp2(x); }
HEXWAVE_INLINE double hexwave_erfc(double x) { return erfc(x); }
HEXWAVE_INLINE double hexwave_rootn(double x, int n) { return rootn(x, n); }
HEXWAVE_INLINE double hexwave_fmod(double x, double y) { return fmod(x, y); }
HEXWAVE_INLINE double hexwave_remainder(double x, double y) { return remainder(x, y); }
HEXWAVE_INLINE double hexwave_remquo(double x, double y, private int *quotient) { return remquo(x, y, quotient); }

/* In double precision, it drops the sign of zero in these. */
#define HEXWAVE_ODD(name)                                            \
    HEXWAVE_INLINE float hexwave_##name(float x) { return name(x); } \
    HEXWAVE_INLINE double hexwave_##name(double x) { return x == 0 ? x : name(x); }

HEXWAVE_ODD(sin)
HEXWAVE_ODD(tan)
HEXWAVE_ODD(asin)
HEXWAVE_ODD(atan)
HEXWAVE_ODD(asinpi)
HEXWAVE_ODD(atanpi)
HEXWAVE_ODD(erf)
HEXWAVE_ODD(expm1)

#define HEXWAVE_SIGNED_ZEROS(type)                                                                        \
    HEXWAVE_INLINE type hexwave_sinpi(type x) { return sinpi(x) == 0 ? copysign((type)0, x) : sinpi(x); } \
    HEXWAVE_INLINE type hexwave_cospi(type x) { return cospi(x) == 0 ? 0 : cospi(x); }

#define HEXWAVE_FRACT(type)                                        \
    HEXWAVE_INLINE type hexwave_fract(type x, private type *whole) \
    {                                                              \
        type part = fract(x, whole);                               \
        return x == 0 || isinf(x) ? copysign((type)0, x) : part;   \
    }

HEXWAVE_FRACT(half)
HEXWAVE_FRACT(float)
HEXWAVE_FRACT(double)
HEXWAVE_SIGNED_ZEROS(float)
HEXWAVE_SIGNED_ZEROS(double)

/* A huge exponent overflows inside. Beyond 2^63 it is even, and the result is 0, 1 or infinite already. */
HEXWAVE_INLINE double hexwave_tame(double y)
{
    return isfinite(y) && fabs(y) > 0x1p63 ? copysign((double)0x1p63, y) : y;
}
HEXWAVE_INLINE float hexwave_pow(float x, float y) { return pow(x, y); }
HEXWAVE_INLINE double hexwave_pow(double x, double y) { return pow(x, hexwave_tame(y)); }
HEXWAVE_INLINE float hexwave_powr(float x, float y) { return powr(x, y); }
HEXWAVE_INLINE double hexwave_powr(double x, double y) { return powr(x, hexwave_tame(y)); }

/* In single precision, it is infinite near zero. */
HEXWAVE_INLINE double hexwave_lgamma(double x) { return lgamma(x); }
HEXWAVE_INLINE double hexwave_lgamma_r(double x, private int *sign) { return lgamma_r(x, sign); }

/* libclc takes the exponential of lgamma, which loses hundreds of units in the last place. This is Stirling's series,
 * after a recurrence up to 10, or a reflection for what lies below -10. */
HEXWAVE_INLINE double hexwave_tgamma(double x)
{
    if (isnan(x) || (x <= 0 && x == floor(x)))
        return x == 0 ? 1 / x : NAN;
    double y = fmin(fabs(x), (double)200), divisor = 1, lost = 0;
    if (y < 10) {
        double steps = 0;
        for (; x + steps < 10; steps++)
            divisor *= x + steps;
        y = x + steps;
        lost = x - (y - steps);
    }
    /* No literal holds these, since -cl-single-precision-constant would round it. */
    const double terms[][2] = {{1, 156}, {-691, 360360}, {1, 1188}, {-1, 1680}, {1, 1260}, {-1, 360}, {1, 12}};
    double pi = acos((double)-1), series = 0;
    for (int i = 0; i < 7; i++)
        series = series / (y * y) + terms[i][0] / terms[i][1];
    /* The power comes in two halves, since the whole would overflow too soon. */
    double root = pow(y, y / 2 - 0.25), rest = root * exp(-y) * exp(series / y + lost * log(y)) * sqrt(2 * pi);
    return x > -10 ? rest * root / divisor : pi / (-x * sinpi(x) * rest) / root;
}

HEXWAVE_INLINE float hexwave_erfc(float x) { return hexwave_erfc((double)x); }
HEXWAVE_INLINE float hexwave_lgamma(float x) { return hexwave_lgamma((double)x); }
HEXWAVE_INLINE float hexwave_tgamma(float x) { return hexwave_tgamma((double)x); }
HEXWAVE_INLINE float hexwave_fmod(float x, float y) { return hexwave_fmod((double)x, (double)y); }
HEXWAVE_INLINE float hexwave_remainder(float x, float y) { return hexwave_remainder((double)x, (double)y); }

/* In half precision, the longest and the shortest vectors overflow and underflow. */
#define HEXWAVE_NORMS(type, width, wide)                                                           \
    HEXWAVE_INLINE type hexwave_length(type##width x) { return length(convert_##wide##width(x)); } \
    HEXWAVE_INLINE type##width hexwave_normalize(type##width x)                                    \
    {                                                                                              \
        return convert_##type##width(normalize(convert_##wide##width(x)));                         \
    }
#define HEXWAVE_GEOMETRIC(form)                                                                             \
    form(half, , float) form(half, 2, float) form(half, 3, float) form(half, 4, float) form(float, , float) \
        form(float, 2, float) form(float, 3, float) form(float, 4, float) form(double, , double)            \
            form(double, 2, double) form(double, 3, double) form(double, 4, double)

HEXWAVE_GEOMETRIC(HEXWAVE_NORMS)

/* Overloads. A half goes through float. */

#define HEXWAVE_VECTORS(form, type, ...)                                                      \
    form(type, 2, 2, __VA_ARGS__) form(type, 3, 3, __VA_ARGS__) form(type, 4, 4, __VA_ARGS__) \
        form(type, 8, 8, __VA_ARGS__) form(type, 16, 16, __VA_ARGS__)
#define HEXWAVE_WIDTHS(form, type, ...) form(type, , 1, __VA_ARGS__) HEXWAVE_VECTORS(form, type, __VA_ARGS__)
#define HEXWAVE_OVERLOADS(form, ...)                \
    HEXWAVE_WIDTHS(form, half, float, __VA_ARGS__)  \
    HEXWAVE_WIDTHS(form, float, float, __VA_ARGS__) \
    HEXWAVE_WIDTHS(form, double, double, __VA_ARGS__)

/* Element i of a scalar or a vector. */
#define HEXWAVE_AT(type, value) ((private type *)&(value))[i]
#define HEXWAVE_MAP(type, count, element) \
    _Pragma("unroll") for (int i = 0; i < (count); i++) HEXWAVE_AT(type, x) = (element)

#define HEXWAVE_UNARY(type, width, count, wide, name)                        \
    HEXWAVE_INLINE type##width name(type##width x)                           \
    {                                                                        \
        HEXWAVE_MAP(type, count, hexwave_##name((wide)HEXWAVE_AT(type, x))); \
        return x;                                                            \
    }
#define HEXWAVE_BINARY(type, width, count, wide, name)                                                  \
    HEXWAVE_INLINE type##width name(type##width x, type##width y)                                       \
    {                                                                                                   \
        HEXWAVE_MAP(type, count, hexwave_##name((wide)HEXWAVE_AT(type, x), (wide)HEXWAVE_AT(type, y))); \
        return x;                                                                                       \
    }
#define HEXWAVE_ROOTN(type, width, count, ...)                                                    \
    HEXWAVE_INLINE type##width rootn(type##width x, int##width n)                                 \
    {                                                                                             \
        HEXWAVE_MAP(type, count, hexwave_rootn((double)HEXWAVE_AT(type, x), HEXWAVE_AT(int, n))); \
        return x;                                                                                 \
    }
#define HEXWAVE_FMA(type, width, ...)                                           \
    HEXWAVE_INLINE type##width fma(type##width x, type##width y, type##width z) \
    {                                                                           \
        return __builtin_elementwise_fma(x, y, z);                              \
    }
#define HEXWAVE_DISTANCES(type, width, ...)                                                      \
    HEXWAVE_INLINE type length(type##width x) { return hexwave_length(x); }                      \
    HEXWAVE_INLINE type distance(type##width x, type##width y) { return hexwave_length(x - y); } \
    HEXWAVE_INLINE type##width normalize(type##width x) { return hexwave_normalize(x); }

/* libclc's saturates wrongly for long. */
#define HEXWAVE_MAD_SAT(type, width, count, wide, least, most)                                          \
    HEXWAVE_INLINE type##width mad_sat(type##width x, type##width y, type##width z)                     \
    {                                                                                                   \
        for (int i = 0; i < (count); i++) {                                                             \
            wide sum = (wide)HEXWAVE_AT(type, x) * HEXWAVE_AT(type, y) + HEXWAVE_AT(type, z);           \
            HEXWAVE_AT(type, x) =                                                                       \
                __builtin_elementwise_max(__builtin_elementwise_min(sum, (wide)(most)), (wide)(least)); \
        }                                                                                               \
        return x;                                                                                       \
    }

/* libclc's directed stores flush what is tiny, though its conversions do not. */
#define HEXWAVE_DIRECTED_STORE(type, width, count, name, mode, space)                      \
    HEXWAVE_INLINE void name##width##_##mode(type##width x, size_t offset, space half *to) \
    {                                                                                      \
        name##width(convert_float##width(convert_half##width##_##mode(x)), offset, to);    \
    }
#define HEXWAVE_DIRECTED_STORES(type, space)                                \
    HEXWAVE_WIDTHS(HEXWAVE_DIRECTED_STORE, type, vstore_half, rtp, space)   \
    HEXWAVE_WIDTHS(HEXWAVE_DIRECTED_STORE, type, vstore_half, rtn, space)   \
    HEXWAVE_VECTORS(HEXWAVE_DIRECTED_STORE, type, vstorea_half, rtp, space) \
    HEXWAVE_VECTORS(HEXWAVE_DIRECTED_STORE, type, vstorea_half, rtn, space)

#define HEXWAVE_WITH_POINTERS(type, width, count, wide, space)                                              \
    HEXWAVE_INLINE type##width fract(type##width x, space type##width *out)                                 \
    {                                                                                                       \
        type##width whole;                                                                                  \
        HEXWAVE_MAP(type, count, hexwave_fract(HEXWAVE_AT(type, x), &HEXWAVE_AT(type, whole)));             \
        *out = whole;                                                                                       \
        return x;                                                                                           \
    }                                                                                                       \
    HEXWAVE_INLINE type##width lgamma_r(type##width x, space int##width *out)                               \
    {                                                                                                       \
        int##width signs;                                                                                   \
        HEXWAVE_MAP(type, count, hexwave_lgamma_r(HEXWAVE_AT(type, x), &HEXWAVE_AT(int, signs)));           \
        *out = signs;                                                                                       \
        return x;                                                                                           \
    }                                                                                                       \
    HEXWAVE_INLINE type##width remquo(type##width x, type##width y, space int##width *out)                  \
    {                                                                                                       \
        int##width quotients;                                                                               \
        HEXWAVE_MAP(type, count,                                                                            \
                    hexwave_remquo(HEXWAVE_AT(type, x), HEXWAVE_AT(type, y), &HEXWAVE_AT(int, quotients))); \
        *out = quotients;                                                                                   \
        return x;                                                                                           \
    }

HEXWAVE_OVERLOADS(HEXWAVE_UNARY, exp)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, exp2)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, erfc)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, sin)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, tan)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, asin)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, atan)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, asinpi)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, atanpi)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, erf)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, expm1)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, sinpi)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, cospi)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, lgamma)
HEXWAVE_OVERLOADS(HEXWAVE_UNARY, tgamma)
HEXWAVE_OVERLOADS(HEXWAVE_BINARY, fmod)
HEXWAVE_OVERLOADS(HEXWAVE_BINARY, remainder)
HEXWAVE_OVERLOADS(HEXWAVE_BINARY, pow)
HEXWAVE_OVERLOADS(HEXWAVE_BINARY, powr)
HEXWAVE_OVERLOADS(HEXWAVE_ROOTN)
HEXWAVE_OVERLOADS(HEXWAVE_FMA)
HEXWAVE_GEOMETRIC(HEXWAVE_DISTANCES)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, char, int, CHAR_MIN, CHAR_MAX)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, uchar, uint, 0, UCHAR_MAX)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, short, int, SHRT_MIN, SHRT_MAX)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, ushort, uint, 0, USHRT_MAX)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, int, long, INT_MIN, INT_MAX)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, uint, ulong, 0, UINT_MAX)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, long, __int128_t, LONG_MIN, LONG_MAX)
HEXWAVE_WIDTHS(HEXWAVE_MAD_SAT, ulong, __uint128_t, 0, ULONG_MAX)

#define HEXWAVE_IN_SPACE(space)                     \
    HEXWAVE_OVERLOADS(HEXWAVE_WITH_POINTERS, space) \
    HEXWAVE_DIRECTED_STORES(float, space)           \
    HEXWAVE_DIRECTED_STORES(double, space)

#ifdef __opencl_c_generic_address_space
HEXWAVE_IN_SPACE(generic)
#else
HEXWAVE_IN_SPACE(private)
HEXWAVE_IN_SPACE(local)
HEXWAVE_IN_SPACE(global)
#endif

#pragma OPENCL EXTENSION cl_khr_fp16 : disable
