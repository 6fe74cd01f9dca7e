/* Loads that hand each lane a column of what a group of lanes has read as rows. */
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/words.h"

static const uint8_t element_bits[] = {
    [TRANSPOSE_16] = 16,      [TRANSPOSE_8] = 8,      [TRANSPOSE_8_LDS] = 8,  [TRANSPOSE_6] = 6,      [TRANSPOSE_4] = 4,
    [TRANSPOSE_MFMA_16] = 16, [TRANSPOSE_MFMA_8] = 8, [TRANSPOSE_MFMA_6] = 6, [TRANSPOSE_MFMA_4] = 4,
};

/* The lane that has read element `n` of `lane`'s result. */
static unsigned source_lane(enum transposition transposition, unsigned lane, unsigned n)
{
    switch (transposition) {
    case TRANSPOSE_8_LDS: return lane / 16 * 16 + lane / 8 % 2 * 4 + n / 4 * 8 + n % 4;
    case TRANSPOSE_6: return lane / 16 * 4 + n / 4 * 8 + n % 4;
    case TRANSPOSE_4: return lane / 16 * 8 + n / 8 * 16 + n % 8;
    case TRANSPOSE_MFMA_16: return lane / 16 * 16 + lane / 4 % 4 + n * 4;
    case TRANSPOSE_MFMA_8: return lane / 16 * 16 + lane / 8 % 2 + n * 2;
    case TRANSPOSE_MFMA_6:
    case TRANSPOSE_MFMA_4: return lane / 16 * 16 + n;
    default: return lane / 8 * 8 + n;
    }
}

/* Any active lane makes them all take part. In wave64, gfx12 reads as in wave32, and each half of the wave gets half of
 * the registers. */
bool execute_load_transposed(struct wave *wave, const struct amdgpu_operation *operation,
                             const struct memory_opcode *opcode)
{
    uint32_t rows[2 * WAVE_LANES][MAX_LANE_BYTES / 4];
    const unsigned width = element_bits[opcode->transposition], elements = opcode->bits / width;
    const unsigned size = opcode_bytes(opcode), dwords = operation->dst.count;
    const unsigned readers = dwords < opcode_dwords(opcode) ? WAVE_LANES : wave_lanes(wave);
    if (!wave_whole_exec(wave))
        return true;
    for (unsigned lane = 0; lane < readers; lane++) {
        struct wave *half = wave + lane / WAVE_LANES;
        half->pc = wave->pc;
        if (!place_read(half, locate(half, operation, lane % WAVE_LANES, 0, 0, size), rows[lane], size))
            return false;
    }

    for (unsigned lane = 0; lane < wave_lanes(wave); lane++) {
        uint32_t column[MAX_LANE_BYTES / 4] = {0};
        for (unsigned n = 0; n < elements; n++) {
            const uint32_t *row = rows[source_lane(opcode->transposition, lane % readers, n)];
            add_words_field(column, n * width, width, words_field(row, lane % elements * width, width));
        }
        for (unsigned dword = 0; dword < dwords; dword++)
            *wave_lane(wave, operation->dst.index + dword, lane) = column[lane / readers * dwords + dword];
    }
    return true;
}
