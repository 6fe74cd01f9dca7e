/* SLEEF at the host's width. Its finz_ functions give the same bits on every host, NaNs aside. */
#pragma once

#include "semantics/host/host.h"

/* Each function and its accuracy, as SLEEF names them. They are declared here because the compiled tier runs where
 * SLEEF's header is not installed. */
#define SLEEF_FUNCTIONS(X) X(exp2, u10) X(log2, u10) X(tanh, u10) X(sinpi, u05) X(cospi, u05)

#if defined(__AVX512F__)
#define SLEEF_NAME(function, accuracy) Sleef_finz_##function##f16_##accuracy##avx512f
#elif defined(__AVX2__)
#define SLEEF_NAME(function, accuracy) Sleef_finz_##function##f8_##accuracy##avx2
#else
#define SLEEF_NAME(function, accuracy) Sleef_finz_##function##f4_##accuracy##advsimd
#endif

typedef float sleef_floats __attribute__((vector_size(VEC_BYTES)));
#define DECLARE_SLEEF(function, accuracy) \
    __attribute__((const)) sleef_floats SLEEF_NAME(function, accuracy)(sleef_floats);
SLEEF_FUNCTIONS(DECLARE_SLEEF)

#define SLEEF_F32(function, accuracy, x) ((vec)SLEEF_NAME(function, accuracy)((sleef_floats)(x)))
