/* What an AMDGPU ALU semantic may know of the wave that runs it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As the MODE register encodes them. */
enum alu_rounding { ALU_NEAREST_EVEN, ALU_UPWARD, ALU_DOWNWARD, ALU_TOWARD_ZERO };

/* The set bits of a denormal mode. */
enum { ALU_KEEP_DENORMAL_INPUTS = 1, ALU_KEEP_DENORMAL_OUTPUTS = 2, ALU_KEEP_DENORMALS = 3 };

struct alu_mode {
    uint8_t rounding32, rounding16_64;   /* enum alu_rounding */
    uint8_t denormals32, denormals16_64; /* ALU_KEEP_DENORMAL_* */
    bool ieee;                           /* set where MODE has no such bit */
    bool dx10_clamp;                     /* clamp makes NaN zero; likewise */
    bool saturate_f16;                   /* FP16_OVFL */
    bool gates_omod : 1;                 /* omod is ignored under `ieee`, and where denormal results are kept */
    bool gfx11_dot_unit : 1;
    bool unflushed_min_max : 1;
    bool fnuz_fp8 : 1;           /* the 8-bit floats have one NaN, and no infinity or -0 */
    bool saturates_infinity : 1; /* `saturate_f16` makes even an infinity the largest 8-bit float */
};
