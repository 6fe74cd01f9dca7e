/* Loads that hand each lane a column of what a group of lanes has read as rows. */
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/words.h"

static const uint8_t element_bits[] = {
    [TRANSPOSE_16] = 16, [TRANSPOSE_8] = 8, [TRANSPOSE_8_LDS] = 8, [TRANSPOSE_6] = 6, [TRANSPOSE_4] = 4};

/* The lane that has read element `n` of `lane`'s result. */
static unsigned source_lane(enum transposition transposition, unsigned lane, unsigned n)
{
    switch (transposition) {
    case TRANSPOSE_8_LDS: return lane / 16 * 16 + lane / 8 % 2 * 4 + n / 4 * 8 + n % 4;
    case TRANSPOSE_6: return lane / 16 * 4 + n / 4 * 8 + n % 4;
    case TRANSPOSE_4: return lane / 16 * 8 + n / 8 * 16 + n % 8;
    default: return lane / 8 * 8 + n;
    }
}

/* Any active lane makes them all take part. */
bool execute_load_transposed(struct wave *wave, const struct amdgpu_operation *operation,
                             const struct memory_opcode *opcode)
{
    uint32_t rows[WAVE_LANES][MAX_LANE_BYTES / 4];
    unsigned width = element_bits[opcode->transposition], elements = opcode->bits / width, size = opcode_bytes(opcode);
    if (!wave_exec(wave))
        return true;
    for (int lane = 0; lane < WAVE_LANES; lane++)
        if (!place_read(wave, locate(wave, operation, lane, 0, 0, size), rows[lane], size))
            return false;

    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t column[MAX_LANE_BYTES / 4] = {0};
        for (unsigned n = 0; n < elements; n++) {
            const uint32_t *row = rows[source_lane(opcode->transposition, lane, n)];
            add_words_field(column, n * width, width, words_field(row, lane % elements * width, width));
        }
        for (unsigned dword = 0; dword < opcode_dwords(opcode); dword++)
            *lane_register(wave, &operation->dst, dword, (int)lane) = column[dword];
    }
    return true;
}
