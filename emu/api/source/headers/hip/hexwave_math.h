/* HIP's maths functions and their overloads come with clang. Those that call AMD's device library do not link. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include <__clang_hip_libdevice_declares.h>

/* In their mode for run-time compilation they need no C++ library, which is slow to parse. */
#pragma push_macro("__HIPCC_RTC__")
#undef __HIPCC_RTC__
#define __HIPCC_RTC__
#include <__clang_hip_math.h>
#include <__clang_hip_stdlib.h>

#include <__clang_hip_cmath.h>
#pragma pop_macro("__HIPCC_RTC__")

#include <__clang_cuda_math_forward_declares.h> /* which also puts them in std */

#define HEXWAVE_OCML extern "C" __device__ __forceinline__ __attribute__((nodebug))

HEXWAVE_OCML float __ocml_native_sin_f32(float angle) { return __builtin_sinf(angle); }
HEXWAVE_OCML float __ocml_native_cos_f32(float angle) { return __builtin_cosf(angle); }

/* The instruction takes a denormal for zero. */
HEXWAVE_OCML float __ocml_rsqrt_f32(float value)
{
    return value < 0x1p-126f ? __builtin_amdgcn_rsqf(value * 0x1p24f) * 0x1p12f : __builtin_amdgcn_rsqf(value);
}
