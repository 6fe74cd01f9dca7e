/* Stands for immintrin.h in a prelude. Parsing that takes as long as compiling a small kernel, and these parts take
 * under half. Compilers make no promise about them, so a file that fails with FEW_INTRINSICS is tried without. */
#pragma once

#ifdef FEW_INTRINSICS
#define _IMMINTRIN_H_INCLUDED /* gcc's guard */
#define __IMMINTRIN_H         /* clang's */
/* clang-format off */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#ifdef __AVX512F__
typedef unsigned __mmask32;
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512cdintrin.h>
#include <avx512dqintrin.h>
#include <avx512vbmiintrin.h>
#include <avx512vnniintrin.h>
#endif
/* clang-format on */
#else
#include <immintrin.h>
#endif
