/* HIP 6's headers need a macro that clang 22 no longer defines. The host's pass had it as 64. */
#if defined(__HIP__) && !defined(__AMDGCN_WAVEFRONT_SIZE)
#pragma clang system_header
#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX8__) || defined(__GFX9__) || __HEXWAVE_WAVE64
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#define __AMDGCN_WAVEFRONT_SIZE__ __AMDGCN_WAVEFRONT_SIZE
#endif
