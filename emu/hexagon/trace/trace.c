#include "emu/hexagon/trace/trace.h"

#include "isa/hexagon/decode.h"
#include "isa/hexagon/print.h"
#include "semantics/bits.h"

enum { WORD_BITS = 32, MAX_NAME = 16 };

static struct hex_register_set certain_writes(const struct thread *t)
{
    struct hex_register_set certain = {0};
    const struct region *region = space_find(t->machine.space, t->pc);
    uint64_t offset = region ? t->pc - region->base : 0;
    struct hex_packet packet;
    if (!region || hex_decode(region->data + offset, region->size - offset, t->pc, &packet) != HEX_DECODED)
        return certain;
    for (int i = 0; i < packet.count; i++) {
        if (packet.instructions[i].info->flags & HEX_PREDICATED)
            continue;
        struct hex_register_set written = hex_written_registers(&packet.instructions[i]);
        for (int file = 0; file < HEX_FILE_COUNT; file++)
            certain.files[file] |= written.files[file];
    }
    certain.files[HEX_FILE_C] &= ~(1U << CONTROL_P3_0); /* it shows as the predicates */
    return certain;
}

void hexagon_take_snapshot(const struct thread *t, struct hexagon_snapshot *snapshot)
{
    memcpy(snapshot->r, t->r, sizeof t->r);
    memcpy(snapshot->p, t->p, sizeof t->p);
    memcpy(snapshot->c, t->c, sizeof t->c);
    memcpy(snapshot->v, t->v, sizeof t->v);
    memcpy(snapshot->q, t->q, sizeof t->q);
    snapshot->certain = certain_writes(t);
}

static const char *name_of(enum hex_file file, unsigned number, char name[MAX_NAME])
{
    struct text text = text_in(name, MAX_NAME);
    hex_print_register(hex_class_of_file(file), number, &text);
    return name;
}

static void add_scalars(struct tracer *tracer, enum hex_file file, const uint32_t *values, uint32_t shown)
{
    char name[MAX_NAME];
    for (; shown; shown &= shown - 1)
        tracer_add_register(tracer, name_of(file, __builtin_ctz(shown), name), values[__builtin_ctz(shown)]);
}

static bool is_vector_shown(const vreg *before, const vreg *after, uint32_t certain, unsigned number, unsigned bytes)
{
    return certain >> number & 1 || memcmp(&before[number], &after[number], bytes) != 0;
}

/* As words with a bit for each byte. */
static void add_vector_predicate(struct tracer *tracer, const char *name, const vreg *flags, unsigned bytes)
{
    uint32_t words[VREG_BYTES / WORD_BITS] = {0};
    for (unsigned i = 0; i < bytes; i++)
        words[i / WORD_BITS] |= (uint32_t)(flags->u8[i] & 1) << i % WORD_BITS;
    tracer_add_words(tracer, (struct traced_words){name, words, (uint32_t)low_bits(bytes / WORD_BITS)});
}

void hexagon_trace_registers(struct tracer *tracer, const struct thread *t, const struct hexagon_snapshot *before)
{
    const uint32_t *certain = before->certain.files;
    add_scalars(tracer, HEX_FILE_R, t->r, certain[HEX_FILE_R] | changed_words(before->r, t->r, GENERAL_REGISTERS));
    add_scalars(tracer, HEX_FILE_P, t->p, certain[HEX_FILE_P] | changed_words(before->p, t->p, PREDICATE_REGISTERS));
    add_scalars(tracer, HEX_FILE_C, t->c, certain[HEX_FILE_C] | changed_words(before->c, t->c, CONTROL_REGISTERS));

    char name[MAX_NAME];
    unsigned bytes = t->machine.vector_bytes;
    uint64_t lanes = tracer_lanes(tracer) & low_bits(bytes / sizeof(uint32_t));
    for (unsigned n = 0; n < VECTOR_REGISTERS; n++)
        if (is_vector_shown(before->v, t->v, certain[HEX_FILE_V], n, bytes))
            tracer_add_words(tracer, (struct traced_words){name_of(HEX_FILE_V, n, name), t->v[n].u32, lanes});
    for (unsigned n = 0; n < VECTOR_PREDICATES; n++)
        if (is_vector_shown(before->q, t->q, certain[HEX_FILE_Q], n, bytes))
            add_vector_predicate(tracer, name_of(HEX_FILE_Q, n, name), &t->q[n], bytes);
}
