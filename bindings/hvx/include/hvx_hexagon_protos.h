/* The Q6_* intrinsics of HVX for an x86-64 or AArch64 build, made of the emulator's own kernels. */
#pragma once

#include "hexagon_types.h"
#include "hvx_scatter.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Set to 1, the program promises the default float mode, and saves each float intrinsic a look at it. */
#ifndef HVX_ASSUME_DEFAULT_FLOAT_MODE
#define HVX_ASSUME_DEFAULT_FLOAT_MODE 0
#endif

#ifdef __AVX512VNNI__
#define HVX_HAS_VNNI 1
#else
#define HVX_HAS_VNNI 0
#endif
#ifdef __AVX512VBMI__
#define HVX_HAS_VBMI 1
#else
#define HVX_HAS_VBMI 0
#endif
#ifdef __ARM_FEATURE_DOTPROD
#define HVX_HAS_DOTPROD 1
#else
#define HVX_HAS_DOTPROD 0
#endif
#ifdef __ARM_FEATURE_MATMUL_INT8
#define HVX_HAS_I8MM 1
#else
#define HVX_HAS_I8MM 0
#endif

/* gcc would otherwise build each constant of a function anew at each call, by way of an integer register. */
#if defined(__x86_64__) && !defined(__clang__)
#define HVX_CONSTANTS_IN_MEMORY __attribute__((__target__("tune=btver2")))
#else
#define HVX_CONSTANTS_IN_MEMORY
#endif

/* g++ 12 warns of the undefined vectors in its own AVX-512 intrinsics. */
#pragma GCC diagnostic push
#if defined(__cplusplus) && !defined(__clang__) && __GNUC__ == 12
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__) && defined(__AVX512CD__) && \
    defined(__FMA__) && defined(__F16C__)
#include <immintrin.h>

#include "hvx_kernels_avx512.h"
#elif defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#include <immintrin.h>

#include "hvx_kernels_avx2.h"
#elif defined(__aarch64__)
#include <arm_neon.h>

#include "hvx_kernels_neon.h"
#else
#error "hexwave's HVX intrinsics need AArch64, or -march=x86-64-v3 or later"
#endif

#pragma GCC diagnostic pop
