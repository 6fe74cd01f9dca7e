#include "emu/tools/fuzz/hexagon/values.h"

#include "semantics/bits.h"

#include <string.h>

enum {
    USR_STICKY_FLAGS = 0x3f,
    USR_LOOP_CONFIGURATION = 3 << 8,
    USR_ROUNDING = 3 << 22,
    HIDDEN_BITS = 0x0f0f0f0f,
};

/* From the suffix that the operand has in the syntax, as in Vu.hf. */
static unsigned kind_of(const struct hex_instruction *instruction, int operand)
{
    static const struct {
        char suffix[4];
        uint8_t kind;
    } suffixes[] = {
        {".hf", FUZZ_F16}, {".sf", FUZZ_F32}, {".bf", FUZZ_BF16}, {".b", FUZZ_I8},  {".ub", FUZZ_I8},  {".f8", FUZZ_I8},
        {".h", FUZZ_I16},  {".uh", FUZZ_I16}, {".l", FUZZ_I16},   {".w", FUZZ_I32}, {".uw", FUZZ_I32},
    };
    const char *syntax = hex_opcode_syntax(instruction->opcode);
    const char *after = strstr(syntax, (char[]){'%', (char)('0' + operand), '\0'}) + 2;
    for (size_t i = 0; *after == '.' && i < ARRAY_LEN(suffixes); i++)
        if (strncmp(after, suffixes[i].suffix, strlen(suffixes[i].suffix)) == 0)
            return suffixes[i].kind;
    if (instruction->info->flags & HEX_FLOAT && !strstr(syntax, "w2") && !strstr(syntax, "d2"))
        return instruction->info->operands[operand].kind == HEX_CLASS_RR ? FUZZ_F64 : FUZZ_F32;
    return ANY_KIND;
}

static void add_source(struct sources *sources, struct source source)
{
    if (source.location == NO_LOCATION ||
        (sources->has_location[source.location] && sources->has_location[source.location + source.is_pair]))
        return;
    sources->has_location[source.location] = sources->has_location[source.location + source.is_pair] = true;
    sources->all[sources->count++] = source;
}

static void add_span(struct sources *sources, struct hex_span span, struct source source)
{
    if (span.file == HEX_FILE_C && span.members & 1 << HEX_P3_0)
        add_span(sources, (struct hex_span){HEX_FILE_P, low_bits(PREDICATE_REGISTERS)}, source);
    for (; span.members; span.members = source.is_pair ? 0 : span.members & (span.members - 1)) {
        source.location = hexagon_location_of(span.file, __builtin_ctz(span.members));
        add_source(sources, source);
    }
}

static void add_instruction(struct sources *sources, const struct hex_instruction *instruction)
{
    const struct hex_opcode_info *info = instruction->info;
    const struct source plain = {.kind = ANY_KIND};
    int immediate = hex_find_operand(info, HEX_CLASS_IMM, 'i');
    for (int i = info->operand_count - 1; i >= 0; i--) { /* so that a register takes the kind that it is read as */
        struct source source = {
            .kind = info->operands[i].access & HEX_READ ? kind_of(instruction, i) : ANY_KIND,
            .is_pair = info->operands[i].kind == HEX_CLASS_RR,
            .has_immediate = immediate != HEX_NO_OPERAND,
            .immediate = immediate != HEX_NO_OPERAND ? instruction->operands[immediate] : 0,
        };
        add_span(sources, hex_operand_span(instruction, i), source);
    }

    uint32_t uses = info->implicit_reads | info->implicit_writes;
    struct hex_register_set implicit = hex_implicit_registers(uses);
    implicit.files[HEX_FILE_C] |= (uses & HEX_USES_FRAMEKEY ? 1 << CONTROL_FRAMEKEY : 0) | 1 << CONTROL_USR;
    implicit.files[HEX_FILE_V] = info->type == HEX_TYPE_CVI_HIST ? UINT32_MAX : 0;
    for (enum hex_file file = 0; file < HEX_FILE_COUNT; file++)
        add_span(sources, (struct hex_span){file, implicit.files[file]}, plain);
}

void hexagon_add_sources(struct sources *sources, const struct hex_packet *packet)
{
    for (int i = 0; i < packet->count; i++)
        add_instruction(sources, &packet->instructions[i]);
}

static enum fuzz_kind draw_kind(struct fuzz_draw *draw, const struct source *source)
{
    static const uint8_t integers[] = {FUZZ_I8, FUZZ_I16, FUZZ_I16, FUZZ_I32, FUZZ_I32, FUZZ_I32, FUZZ_I64, FUZZ_I64};
    if (source->kind != ANY_KIND && !fuzz_one_in(draw, 16))
        return source->kind;
    return integers[fuzz_below(draw, ARRAY_LEN(integers) - (source->is_pair ? 0 : 2))];
}

/* Comparisons and saturation turn on values that are equal, or nearly. */
static uint64_t draw_scalar(struct fuzz_draw *draw, const struct source *source, uint64_t previous)
{
    if (fuzz_one_in(draw, 8))
        return (source->has_immediate ? source->immediate : previous) +
               (fuzz_one_in(draw, 2) ? 0 : fuzz_below(draw, 3) - 1ull);
    enum fuzz_kind kind = draw_kind(draw, source);
    uint64_t value = fuzz_value(draw, kind);
    return source->is_pair && kind < FUZZ_I64 ? value << 32 | (uint32_t)fuzz_value(draw, kind) : value;
}

static uint32_t draw_mask(struct fuzz_draw *draw, unsigned style)
{
    uint32_t bits = (uint32_t)fuzz_bits(draw);
    return style == 0 ? 0 : style == 1 ? UINT32_MAX : bits;
}

static uint32_t draw_control(struct fuzz_draw *draw, unsigned number, enum fuzz_purpose purpose)
{
    uint32_t bits = (uint32_t)fuzz_bits(draw);
    switch (number) {
    case CONTROL_USR:
        return bits & (USR_ROUNDING | (fuzz_one_in(draw, 4) ? USR_STICKY_FLAGS | USR_LOOP_CONFIGURATION : 0));
    /* QEMU can judge an absolute address only while GP is zero. */
    case CONTROL_GP: return purpose == FOR_PEER && bits & 1 ? 0 : bits & -GP_ALIGNMENT;
    case CONTROL_FRAMELIMIT: return purpose == FOR_HOSTS ? bits : 0;
    default: return bits;
    }
}

static void draw_vector(const struct source *source, enum fuzz_purpose purpose, struct fuzz_draw *draw,
                        struct fuzz_case *test)
{
    unsigned dwords = test->layout->setting / sizeof(uint32_t);
    fuzz_fill(draw, draw_kind(draw, source), fuzz_location(test, source->location), dwords);
    if (test->layout->location_count <= LOCATION_HIDDEN)
        return;
    uint32_t *hidden = fuzz_location(test, LOCATION_HIDDEN + source->location - LOCATION_V);
    bool has_bits = purpose == FOR_HOSTS && fuzz_one_in(draw, 2);
    for (unsigned i = 0; i < dwords / sizeof(uint32_t); i++)
        hidden[i] = has_bits ? fuzz_bits(draw) & HIDDEN_BITS : 0;
}

void hexagon_draw_sources(const struct sources *sources, enum fuzz_purpose purpose, struct fuzz_draw *draw,
                          struct fuzz_case *test)
{
    uint64_t previous = 0;
    *fuzz_location(test, LOCATION_EXIT) = 0;
    for (const struct source *source = sources->all; source < sources->all + sources->count; source++) {
        uint32_t *location = fuzz_location(test, source->location);
        if (source->location < LOCATION_P) {
            previous = draw_scalar(draw, source, previous);
            *location = (uint32_t)previous;
            if (source->is_pair)
                *fuzz_location(test, source->location + 1) = previous >> 32;
        } else if (source->location < LOCATION_CONTROL) {
            *location = draw_mask(draw, fuzz_below(draw, 4)) & UINT8_MAX;
        } else if (source->location < LOCATION_EXIT) {
            *location = draw_control(draw, case_controls[source->location - LOCATION_CONTROL], purpose);
        } else if (source->location < LOCATION_Q) {
            draw_vector(source, purpose, draw, test);
        } else {
            for (unsigned i = 0, style = fuzz_below(draw, 8); i < test->layout->setting / 32; i++)
                location[i] = draw_mask(draw, style);
        }
    }
}

void hexagon_draw_memory(struct fuzz_draw *draw, struct fuzz_case *test)
{
    uint32_t *memory = fuzz_location(test, LOCATION_MEMORY);
    for (unsigned i = 0; i < CASE_MEMORY_BYTES / sizeof(uint32_t); i += FUZZ_POOL_DWORDS / 2)
        fuzz_fill(draw, fuzz_below(draw, FUZZ_I32 + 1), memory + i, FUZZ_POOL_DWORDS / 2);
}
