/* These workloads are written once over a vector of 32 numbers: qfloats on Hexagon, and plain floats on the host. */
enum { WIDTH = 32 };

typedef float f32 __attribute__((vector_size(WIDTH * sizeof(float))));

#ifdef __hexagon__

#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>

typedef HVX_Vector qf32;

static inline qf32 multiply(f32 a, f32 b) { return Q6_Vqf32_vmpy_VsfVsf((HVX_Vector)a, (HVX_Vector)b); }
static inline qf32 multiply_qfloats(qf32 a, qf32 b) { return Q6_Vqf32_vmpy_Vqf32Vqf32(a, b); }
static inline qf32 add(qf32 a, f32 b) { return Q6_Vqf32_vadd_Vqf32Vsf(a, (HVX_Vector)b); }
static inline qf32 add_qfloats(qf32 a, qf32 b) { return Q6_Vqf32_vadd_Vqf32Vqf32(a, b); }
static inline f32 single_of(qf32 a) { return (f32)Q6_Vsf_equals_Vqf32(a); }
static inline f32 splat(float a) { return (f32)Q6_V_vsplat_R(__builtin_bit_cast(int, a)); }

#else

typedef f32 qf32;

static inline qf32 multiply(f32 a, f32 b) { return a * b; }
static inline qf32 multiply_qfloats(qf32 a, qf32 b) { return a * b; }
static inline qf32 add(qf32 a, f32 b) { return a + b; }
static inline qf32 add_qfloats(qf32 a, qf32 b) { return a + b; }
static inline f32 single_of(qf32 a) { return a; }
static inline f32 splat(float a) { return (f32){0} + a; }

#endif
