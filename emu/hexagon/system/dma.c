#include "emu/hexagon/system/dma.h"

#include "emu/hexagon/state/memory.h"
#include "emu/support/error.h"
#include "isa/hexagon/opcode.h"
#include "semantics/bits.h"

/* A linear descriptor has the first four words, and one for a rectangle has all eight. */
enum word { NEXT, CONTROL, SOURCE, DESTINATION, TYPE, SHAPE, STRIDES, PROGRESS, WORD_COUNT };
enum { LINEAR_BYTES = TYPE * sizeof(uint32_t), RECTANGLE_BYTES = WORD_COUNT * sizeof(uint32_t) };
enum { CONTROL_SIZE = 24, CONTROL_COMPRESSION = 26, CONTROL_BYPASS = 28, CONTROL_DONE = 31 };
enum { TYPE_FILL_VALUE = 8, TYPE_TRANSFORM = 28 };
enum type { TYPE_COPY = 0, TYPE_PREFETCH = 3, TYPE_GATHER = 4, TYPE_FILL = 8, TYPE_WIDE_COPY = 9 };
enum { SECOND_ENGINE_SINCE = 73, WIDE_SINCE = 75 };
enum { GATHER_UNIT = 32, GATHER_PITCH = 128 };
enum { STATUS_IDLE = 0 };

struct transfer {
    enum type type;
    uint32_t row_bytes, rows, source_stride, destination_stride;
};

static bool refuse(hexwave_error *error, uint32_t address, const char *what)
{
    return fail(error, HEXWAVE_BAD_INSTRUCTION, "unsupported DMA descriptor at %#x: %s", address, what);
}

static bool check_alignment(uint32_t address, uint32_t size, hexwave_error *error)
{
    return address % size == 0 ||
           fail(error, HEXWAVE_MISALIGNED, "misaligned DMA descriptor at %#x; align it to %u bytes", address, size);
}

static bool has_type(unsigned version, uint32_t type)
{
    bool is_second = type == TYPE_PREFETCH || type == TYPE_GATHER || type == TYPE_FILL;
    return type == TYPE_COPY || (is_second && version >= SECOND_ENGINE_SINCE) ||
           (type == TYPE_WIDE_COPY && version >= WIDE_SINCE);
}

/* What the engine would reject, or hexwave cannot do; else NULL. The strides are still the fields'. */
static const char *find_problem(const uint32_t *words, const struct transfer *transfer)
{
    if (bit_field(words[TYPE], TYPE_TRANSFORM, 3))
        return "it asks for padding or a transform";
    if (words[PROGRESS] != 0)
        return "it starts part-way along a row";
    if (transfer->type == TYPE_FILL && transfer->source_stride != 0)
        return "a fill must have a source stride of 0";
    if (transfer->type == TYPE_PREFETCH &&
        (transfer->destination_stride || bit_field(words[CONTROL], CONTROL_BYPASS, 2)))
        return "a prefetch must have a destination stride of 0, and not bypass the cache";
    if (transfer->type != TYPE_GATHER)
        return NULL;
    if (transfer->row_bytes == 0 || transfer->row_bytes > GATHER_PITCH || transfer->row_bytes % GATHER_UNIT != 0)
        return "a gather's rows must have 32, 64, 96 or 128 bytes";
    if (transfer->source_stride != sizeof(uint32_t) || words[SOURCE] % sizeof(uint32_t) != 0 ||
        transfer->destination_stride != GATHER_PITCH || words[DESTINATION] % GATHER_PITCH != 0)
        return "a gather's list must have a stride and alignment of 4, and its destination of 128";
    return NULL;
}

static bool read_rectangle(struct thread *t, uint32_t address, uint32_t *words, struct transfer *transfer,
                           hexwave_error *error)
{
    if (!check_alignment(address, RECTANGLE_BYTES, error) || !hexagon_read(t, address, words, RECTANGLE_BYTES))
        return false;
    unsigned version = t->machine.target->version;
    uint32_t type = bit_field(words[TYPE], 0, 8), shape = words[SHAPE], strides = words[STRIDES];
    if (!has_type(version, type))
        return refuse(error, address, "its type is not a copy, fill, gather or prefetch that this target has");
    if (type == TYPE_WIDE_COPY)
        *transfer = (struct transfer){type, bit_field(shape, 0, 24), shape >> 24 | (uint8_t)strides << 8, strides >> 8,
                                      bit_field(words[CONTROL], 0, 24)};
    else
        *transfer = (struct transfer){type, (uint16_t)shape, shape >> 16, (uint16_t)strides, strides >> 16};
    const char *problem = find_problem(words, transfer);
    if (problem)
        return refuse(error, address, problem);

    /* From v73 a stride field of zero stands for one more than the field can hold. */
    uint32_t largest = version < SECOND_ENGINE_SINCE ? 0 : type == TYPE_WIDE_COPY ? 1 << 24 : 1 << 16;
    transfer->source_stride = transfer->source_stride ?: largest;
    transfer->destination_stride = transfer->destination_stride ?: largest;
    return true;
}

static bool read_descriptor(struct thread *t, uint32_t address, uint32_t *words, struct transfer *transfer,
                            hexwave_error *error)
{
    if (!check_alignment(address, LINEAR_BYTES, error) || !hexagon_read(t, address, words, LINEAR_BYTES))
        return false;
    if (bit_field(words[CONTROL], CONTROL_COMPRESSION, 2))
        return refuse(error, address, "it asks for compression");
    switch (bit_field(words[CONTROL], CONTROL_SIZE, 2)) {
    case 0: *transfer = (struct transfer){TYPE_COPY, bit_field(words[CONTROL], 0, 24), 1}; return true;
    case 1: return read_rectangle(t, address, words, transfer, error);
    default: return refuse(error, address, "its size is neither 16 nor 32 bytes");
    }
}

/* A gather's source is a list of the rows' addresses. */
static bool gather_row(struct thread *t, uint32_t destination, uint32_t entry, uint32_t size, hexwave_error *error)
{
    uint32_t source;
    if (!hexagon_read(t, entry, &source, sizeof source))
        return false;
    if (source % GATHER_UNIT != 0)
        return fail(error, HEXWAVE_MISALIGNED, "misaligned row of a DMA gather at %#x; align it to 32 bytes", source);
    return hexagon_move(t, destination, source, size);
}

static bool move_rows(struct thread *t, const uint32_t *words, struct transfer transfer, hexwave_error *error)
{
    bool moved = true;
    for (uint32_t row = 0; moved && transfer.row_bytes != 0 && row < transfer.rows; row++) {
        uint32_t from = words[SOURCE] + row * transfer.source_stride;
        uint32_t to = words[DESTINATION] + row * transfer.destination_stride;
        switch (transfer.type) {
        case TYPE_PREFETCH: return true;
        case TYPE_FILL:
            moved = hexagon_fill(t, to, (uint8_t)(words[TYPE] >> TYPE_FILL_VALUE), transfer.row_bytes);
            break;
        case TYPE_GATHER: moved = gather_row(t, to, from, transfer.row_bytes, error); break;
        default: moved = hexagon_move(t, to, from, transfer.row_bytes); break;
        }
    }
    return moved;
}

static bool run_chain(struct thread *t, uint32_t address, hexwave_error *error)
{
    uint32_t landmark = 0; /* moved ever more rarely, so that a loop must come back to it */
    for (uint64_t count = 1; address != 0; count++) {
        if (address == landmark)
            return fail(error, HEXWAVE_TRAPPED, "deadlock: the chain of DMA descriptors loops at %#x", address);
        if ((count & (count - 1)) == 0)
            landmark = address;

        uint32_t words[WORD_COUNT];
        struct transfer transfer = {0};
        if (!read_descriptor(t, address, words, &transfer, error) || !move_rows(t, words, transfer, error))
            return false;
        words[CONTROL] |= 1u << CONTROL_DONE;
        if (!hexagon_write(t, address + CONTROL * sizeof *words, &words[CONTROL], sizeof *words))
            return false;
        address = words[NEXT];
    }
    return true;
}

enum outcome hexagon_serve_dma(struct thread *t, const struct request *request, hexwave_error *error)
{
    const uint32_t *operands = request->operands;
    bool done = true;
    switch (request->opcode) {
    case HEX_Y6_dmstart: done = run_chain(t, operands[0], error); break;
    case HEX_Y6_dmresume: done = run_chain(t, operands[0] & -LINEAR_BYTES, error); break;
    case HEX_Y6_dmlink:
        done = check_alignment(operands[0], LINEAR_BYTES, error) &&
               hexagon_write(t, operands[0], &operands[1], sizeof *operands) && run_chain(t, operands[1], error);
        break;
    default: break;
    }
    if (request->result)
        *request->result = STATUS_IDLE;
    return done ? OUTCOME_CONTINUE : OUTCOME_FAILED;
}
