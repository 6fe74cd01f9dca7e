/* The bounds on approximate results. docs/fuzzing.md lists the same. */
#include "emu/tools/fuzz/hexagon/approximate.h"

#include "emu/tools/fuzz/hexagon/locations.h"
#include "emu/tools/fuzz/hexagon/sequence.h"
#include "emu/tools/fuzz/tolerance.h"

/* Of the three terms of a lane of Vx.sf += vdmpy(Vu.hf,Vv.hf). */
static double sum_of_magnitudes(const struct fuzz_case *test, const uint32_t *operands, unsigned lane)
{
    uint32_t u = fuzz_dword(test, LOCATION_V + operands[1], lane), v = fuzz_dword(test, LOCATION_V + operands[2], lane);
    double sum = fuzz_magnitude(FORMAT_F32, fuzz_dword(test, LOCATION_V + operands[0], lane));
    for (unsigned shift = 0; shift < 32; shift += 16)
        sum += fuzz_magnitude(FORMAT_F16, u >> shift) * fuzz_magnitude(FORMAT_F16, v >> shift);
    return sum;
}

/* The other approximate opcodes give no float, and are held exactly. */
void hexagon_forgive_last_bits(struct fuzz_machine *reference, const struct fuzz_case *test,
                               const struct fuzz_case *wanted, struct fuzz_case *given)
{
    (void)reference;
    struct sequence sequence;
    hexagon_decode_sequence(test, &sequence);
    const struct hex_instruction *instruction = sequence.packets[0].instructions;
    if (sequence.count == 0 || instruction->opcode != HEX_V6_vdmpy_sf_hf_acc)
        return;
    uint32_t location = LOCATION_V + instruction->operands[0];
    for (unsigned lane = 0; lane < test->layout->setting / sizeof(uint32_t); lane++) {
        /* Two roundings on either side. */
        struct tolerance tolerance = {.absolute = 0x1p-22 * sum_of_magnitudes(test, instruction->operands, lane)};
        if (fuzz_is_near(FORMAT_F32, fuzz_dword(wanted, location, lane), fuzz_dword(given, location, lane), tolerance))
            fuzz_location(given, location)[lane] = fuzz_dword(wanted, location, lane);
    }
}
