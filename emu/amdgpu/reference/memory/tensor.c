/* gfx1250's tensor engine: tiles of up to five dimensions, or gathered rows, between global memory and LDS.
 * A transfer is done at once. What lies outside the tensor loads as zero and is not stored. */
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/words.h"

enum {
    MAX_RANK = 5,
    /* The first bit of each group of the descriptor, with the groups laid end to end. */
    GROUP0 = 0,
    GROUP1 = 128,
    GROUP2 = 384,
    GROUP3 = 512,
    DESCRIPTOR_BITS = 640,
    MAX_TRANSFER_BYTES = 1 << 26, /* iterations may write over one another, so the size of LDS is no limit */
};

/* Sizes and strides count elements. */
struct tensor {
    uint32_t words[DESCRIPTOR_BITS / 32];
    uint64_t address, element_bytes;
    uint32_t lds_address;
    uint64_t extent[MAX_RANK], tile[MAX_RANK], stride[MAX_RANK];
    uint64_t iterations, iteration_stride, iteration_lds_stride;
    uint64_t pad_interval_shift, pad_bytes; /* a load skips so many bytes of LDS after each interval */
    unsigned index_bits;                    /* of the row indices of a gather; else 0 */
    bool is_load;
};

static uint64_t field(const struct tensor *tensor, unsigned first, unsigned width)
{
    return words_field(tensor->words, first, width);
}

/* The dimensions above the rank become one element thick. */
static void read_shape(struct tensor *t, bool iterates)
{
    static const struct {
        uint16_t extent, tile, stride;
    } places[MAX_RANK] = {
        {GROUP1 + 48, GROUP1 + 112},          {GROUP1 + 80, GROUP1 + 128, GROUP1 + 160},
        {GROUP2, GROUP1 + 144, GROUP1 + 208}, {GROUP2 + 32, GROUP2 + 112, GROUP2 + 64},
        {GROUP3 + 48, GROUP3 + 80, GROUP3},
    };
    for (unsigned dim = 0; dim < MAX_RANK; dim++) {
        t->extent[dim] = field(t, places[dim].extent, 32);
        t->tile[dim] = field(t, places[dim].tile, 16);
        t->stride[dim] = dim ? field(t, places[dim].stride, 48) : 1;
    }
    t->iterations = 1;
    if (iterates) { /* in the fields of the fourth dimension */
        t->iterations = t->tile[3] + 1;
        t->iteration_stride = t->stride[3];
        t->iteration_lds_stride = t->extent[3];
    }
    unsigned rank = t->index_bits ? 2 : iterates ? 3 : MAX_RANK;
    while (rank > 1 && !t->index_bits && t->tile[rank - 1] == 0)
        rank--;
    for (unsigned dim = rank; dim < MAX_RANK; dim++) {
        t->extent[dim] = t->tile[dim] = 1;
        t->stride[dim] = 0;
    }
}

static void read_descriptor(const struct wave *wave, const struct amdgpu_operation *operation, struct tensor *t)
{
    static const unsigned starts[] = {GROUP0, GROUP1, GROUP2, GROUP3, DESCRIPTOR_BITS};
    for (unsigned group = 0; group + 1 < ARRAY_LEN(starts) && group < operation->source_count; group++)
        read_words(wave, &operation->src[group], t->words + starts[group] / 32,
                   (starts[group + 1] - starts[group]) / 32);
    bool gathers = field(t, GROUP0 + 31, 1), pads = field(t, GROUP1 + 20, 1) && t->is_load;
    t->index_bits = !gathers ? 0 : field(t, GROUP0 + 30, 1) ? 32 : 16;
    t->lds_address = (uint32_t)field(t, GROUP0 + 32, 32);
    t->address = field(t, GROUP0 + 64, 57);
    t->element_bytes = UINT64_C(1) << field(t, GROUP1 + 16, 2);
    t->pad_interval_shift = pads ? field(t, GROUP1 + 22, 3) + 3 : 63;
    t->pad_bytes = (field(t, GROUP1 + 25, 7) + 1) * sizeof(uint32_t);
    read_shape(t, !gathers && field(t, GROUP1 + 19, 1));
}

/* Moves `size` bytes that start `position` bytes into the tile as LDS holds it, before padding. */
static bool move_bytes(struct wave *wave, const struct tensor *t, uint64_t position, struct place global, uint64_t size)
{
    while (size) {
        uint64_t intervals = position >> t->pad_interval_shift,
                 count = ((intervals + 1) << t->pad_interval_shift) - position;
        count = count < size ? count : size;
        struct place lds = {PLACE_LDS, t->lds_address + position + intervals * t->pad_bytes, NO_LANE};
        if (!place_copy(wave, t->is_load ? lds : global, t->is_load ? global : lds, count))
            return false;
        global.address += count;
        position += count;
        size -= count;
    }
    return true;
}

/* `start` holds the coordinates of the row's first element. */
static bool move_row(struct wave *wave, const struct tensor *t, const uint64_t start[MAX_RANK], uint64_t lds_element)
{
    uint64_t element = 0, inside = t->tile[0];
    for (unsigned dim = 0; dim < MAX_RANK; dim++) {
        element += start[dim] * t->stride[dim];
        inside = start[dim] < t->extent[dim] ? inside : 0;
    }
    if (inside && inside > t->extent[0] - start[0])
        inside = t->extent[0] - start[0];
    struct place global = {PLACE_GLOBAL, t->address + element * t->element_bytes, NO_LANE}, outside = {PLACE_CLIPPED};
    return move_bytes(wave, t, lds_element * t->element_bytes, global, inside * t->element_bytes) &&
           (!t->is_load || move_bytes(wave, t, (lds_element + inside) * t->element_bytes, outside,
                                      (t->tile[0] - inside) * t->element_bytes));
}

static bool move_tile(struct wave *wave, const struct tensor *t, uint64_t iteration, uint64_t rows)
{
    uint64_t origin[MAX_RANK], rest = iteration * t->iteration_stride;
    for (unsigned dim = MAX_RANK; dim-- > 0;) {
        origin[dim] = t->stride[dim] ? rest / t->stride[dim] : 0;
        rest -= origin[dim] * t->stride[dim];
    }
    uint64_t start[MAX_RANK];
    memcpy(start, origin, sizeof start);
    for (uint64_t row = 0; row < rows; row++) {
        if (t->index_bits)
            start[1] = field(t, GROUP2 + (unsigned)row * t->index_bits, t->index_bits);
        if (!move_row(wave, t, start, iteration * t->iteration_lds_stride + row * t->tile[0]))
            return false;
        for (unsigned dim = 1; dim < MAX_RANK && ++start[dim] == origin[dim] + t->tile[dim]; dim++)
            start[dim] = origin[dim];
    }
    return true;
}

static bool signal_barrier(struct wave *wave, const struct tensor *t)
{
    uint64_t old = 0;
    struct place barrier = {PLACE_LDS, field(t, GROUP1 + 32, 16) * sizeof(uint64_t), NO_LANE};
    return !field(t, GROUP1 + 18, 1) ||
           place_update(wave, barrier, (struct atomic_rule){ATOMIC_ARRIVE_ONCE, 64}, &old, 0);
}

bool execute_tensor(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    struct tensor t = {.is_load = opcode->action == ACTION_LOAD_TENSOR};
    read_descriptor(wave, operation, &t);
    bool is_enabled = field(&t, GROUP0, 2) != 0;
    if (!is_enabled)
        return true;
    uint64_t rows = t.tile[0] ? t.tile[1] * t.tile[2] * t.tile[3] * t.tile[4] : 0;
    if (rows > MAX_TRANSFER_BYTES || rows * t.tile[0] * t.element_bytes * t.iterations > MAX_TRANSFER_BYTES ||
        rows * t.index_bits > DESCRIPTOR_BITS - GROUP2)
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE,
                         "invalid tensor descriptor: it moves more than 64 MiB, or more rows than it lists");
    for (uint64_t iteration = 0; iteration < t.iterations; iteration++)
        if (!move_tile(wave, &t, iteration, rows))
            return false;
    return signal_barrier(wave, &t);
}
