/* A loop over one opcode, as a case for the fuzzer's machines. Its instances share their sources, and each has a
 * destination of its own. */
#pragma once

#include "emu/tools/fuzz/guest.h"

enum { LOOP_INSTANCES = 8 };

struct loop_maker {
    unsigned fast_setting, reference_setting;
    unsigned most_iterations; /* within a machine's limit on instructions */
    bool setting_is_waves;
    /* Gives a cleared case the code and state for `test->opcode`. `generator` is the fuzzer's. */
    bool (*make)(void *generator, struct fuzz_draw *draw, struct fuzz_case *test);
    void (*set_iterations)(struct fuzz_case *test, unsigned iterations);
};

extern const struct loop_maker amdgpu_loop_maker, hexagon_loop_maker;

/* Read as any IEEE or 8-bit float, these bits are finite, normal and below 2. */
static inline uint32_t ordinary_dword(struct fuzz_draw *draw) { return 0x3c303c30 | (fuzz_bits(draw) & 0x030f030f); }

static inline void fill_ordinary(struct fuzz_draw *draw, struct fuzz_case *test, uint32_t location)
{
    uint32_t *dwords = fuzz_location(test, location);
    for (uint32_t i = 0; i < test->layout->locations[location].size / sizeof *dwords; i++)
        dwords[i] = ordinary_dword(draw);
}
