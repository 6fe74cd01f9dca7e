#include "emu/tools/fuzz/amdgpu/assembler.h"

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/tools/fuzz/amdgpu/machine.h"
#include "isa/amdgpu/decode.h"

enum { ATTEMPTS = 32, BRANCH_BYTES = 4 };

static struct encoder start_row(const struct assembler *as, unsigned row)
{
    struct encoder encoder = {as->rules.features};
    encoder_use_row(&encoder, &amdgpu_rows[row]);
    return encoder;
}

struct encoder encode_blank(struct assembler *as, uint32_t opcode)
{
    const struct pooled_opcode *pooled = opcode_pool_find(as->pool, opcode);
    as->has_failed |= pooled->plain_row_count == 0;
    return start_row(as, pooled->rows[fuzz_below(as->draw, pooled->plain_row_count)]);
}

struct encoder encode(struct assembler *as, uint32_t opcode, const unsigned operands[MAX_PRINTED_OPERANDS])
{
    const struct pooled_opcode *pooled = opcode_pool_find(as->pool, opcode);
    unsigned count = pooled->plain_row_count, first = fuzz_below(as->draw, count), inlined[MAX_PRINTED_OPERANDS];
    for (unsigned i = 0; i < MAX_PRINTED_OPERANDS; i++)
        inlined[i] = operands[i] == CODE_LITERAL ? CODE_INLINE_INVERSE_2PI : operands[i];
    for (unsigned i = 0; i < 2 * count; i++) {
        struct encoder encoder = start_row(as, pooled->rows[(first + i) % count]);
        if (encoder_set_operands(&encoder, i < count ? operands : inlined, as->draw))
            return encoder;
    }
    as->has_failed = true;
    return encode_blank(as, opcode);
}

struct encoder encode_random(struct assembler *as, uint32_t opcode)
{
    const struct pooled_opcode *pooled = &as->pool->opcodes[opcode];
    /* Part of an approximate result has no bound. */
    bool is_bounded = as->rules.is_portable && !fuzz_describe_opcode(as->test->layout->target, opcode).exact;
    bool is_plain = (as->draw->omits_modifiers || is_bounded) && pooled->class != OPCODE_MEMORY;
    struct encoder encoder =
        start_row(as, pooled->rows[fuzz_below(as->draw, is_plain ? pooled->plain_row_count : pooled->row_count)]);
    const struct amdgpu_format *format = &amdgpu_formats[encoder.row->format];
    encoder_draw_fields(&encoder, &as->rules, as->draw);
    if (format->encoding == ENCODING_VOPD || format->encoding == ENCODING_VOPD3) {
        const struct number_list *others =
            &as->pool->half_rows[format->encoding == ENCODING_VOPD3][!format->is_second_half];
        encoder_use_row(&encoder, &amdgpu_rows[number_list_draw(others, as->draw)]);
        encoder_draw_fields(&encoder, &as->rules, as->draw);
    }
    return encoder;
}

/* Hosts must agree on a pair that breaks the bank rules too, but not on one that writes a register twice. */
static bool is_defined(const struct assembler *as, const struct amdgpu_instruction *instruction)
{
    if (instruction->count == 1)
        return true;
    if (as->rules.is_portable)
        return !amdgpu_pair_violation(instruction);
    const struct amdgpu_operand *x = &instruction->operations[0].dst, *y = &instruction->operations[1].dst;
    return x->index >= y->index + y->count || y->index >= x->index + x->count;
}

/* Decodes into the next place, without taking it. NULL if there is none, or the instruction is no good. */
static const struct amdgpu_instruction *decode_next(struct assembler *as, const struct encoder *encoder)
{
    struct amdgpu_instruction *next = &as->instructions[as->count];
    bool is_good = as->count < as->capacity &&
                   amdgpu_decode(as->rules.features, (const uint8_t *)encoder->words, sizeof encoder->words, next) &&
                   is_defined(as, next);
    return is_good ? next : NULL;
}

static void append(struct assembler *as, const struct amdgpu_instruction *next)
{
    if (next && fuzz_case_add_code(as->test, next->words, next->size))
        as->count++;
    else
        as->has_failed = true;
}

void assemble(struct assembler *as, struct encoder encoder) { append(as, decode_next(as, &encoder)); }

static bool writes_protected(const struct assembler *as, const struct amdgpu_instruction *instruction)
{
    struct effects effects;
    effects_of(as->rules.features, instruction->operations, &effects); /* no half of a pair writes an SGPR */
    return effects_write(&effects, as->protected_sgpr);
}

bool try_to_assemble(struct assembler *as, struct encoder encoder)
{
    const struct amdgpu_instruction *next = decode_next(as, &encoder);
    if (!next || writes_protected(as, next))
        return false;
    append(as, next);
    return true;
}

void assemble_immediate(struct assembler *as, uint32_t opcode, uint32_t immediate)
{
    assemble(as, with_immediate(encode_blank(as, opcode), immediate));
}

bool try_to_assemble_pair(struct assembler *as, uint32_t opcode, const unsigned x[MAX_PRINTED_OPERANDS],
                          const unsigned y[MAX_PRINTED_OPERANDS])
{
    const struct pooled_opcode *pooled = &as->pool->opcodes[opcode];
    bool is_long = pooled->row_count > 2 && fuzz_one_in(as->draw, 2);
    bool fits = is_long || (x[0] ^ y[0]) % 2; /* in the short form, one destination is odd and one even */
    struct encoder encoder = {as->rules.features};
    for (unsigned i = 0; i < pooled->row_count; i++) {
        const struct amdgpu_format *format = &amdgpu_formats[amdgpu_rows[pooled->rows[i]].format];
        if (format->encoding != (is_long ? ENCODING_VOPD3 : ENCODING_VOPD))
            continue;
        encoder_use_row(&encoder, &amdgpu_rows[pooled->rows[i]]);
        fits &= encoder_set_operands(&encoder, format->is_second_half ? y : x, as->draw);
    }
    return fits && encoder.row && try_to_assemble(as, encoder);
}

void assemble_random(struct assembler *as)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        const struct number_list *opcodes = fuzz_one_in(as->draw, 3) ? &as->pool->plain : &as->pool->common;
        if (try_to_assemble(as, encode_random(as, number_list_draw(opcodes, as->draw))))
            return;
    }
    as->has_failed = true;
}

/* A branch's immediate counts dwords from its end. */
static void set_branch_target(struct fuzz_case *test, size_t end, size_t target)
{
    int16_t dwords = (int16_t)(((ptrdiff_t)target - (ptrdiff_t)end) / 4);
    memcpy(test->code + end - BRANCH_BYTES, &dwords, sizeof dwords);
}

uint32_t assemble_branch(struct assembler *as, uint32_t opcode)
{
    assemble_immediate(as, opcode, 0);
    return as->test->code_size;
}

uint32_t assemble_conditional_branch(struct assembler *as)
{
    static const uint16_t opcodes[] = {OP_S_CBRANCH_SCC0,  OP_S_CBRANCH_SCC1,  OP_S_CBRANCH_VCCZ,
                                       OP_S_CBRANCH_VCCNZ, OP_S_CBRANCH_EXECZ, OP_S_CBRANCH_EXECNZ};
    return assemble_branch(as, DRAW_FROM(as->draw, opcodes));
}

void assemble_label(struct assembler *as, uint32_t branch)
{
    if (!as->has_failed)
        set_branch_target(as->test, branch, as->test->code_size);
}

void assemble_branch_back(struct assembler *as, uint32_t opcode, uint32_t offset)
{
    uint32_t end = assemble_branch(as, opcode);
    if (!as->has_failed)
        set_branch_target(as->test, end, offset);
}

/* Where a place in the code lies once some bytes are gone. A place among them moves to what follows. */
static size_t moved(size_t place, size_t offset, size_t size)
{
    return place <= offset ? place : place < offset + size ? offset : place - size;
}

void amdgpu_remove_code(struct fuzz_case *test, size_t offset, size_t size)
{
    const struct fuzz_layout *layout = test->layout;
    struct amdgpu_instruction instruction;
    for (size_t end = 0;
         amdgpu_decode(layout_features(layout), test->code + end, test->code_size - end, &instruction);) {
        end += instruction.size;
        if (amdgpu_opcode_class(layout->target, instruction.operations[0].mnemonic) != OPCODE_BRANCH)
            continue;
        size_t destination = branch_target(end - instruction.size, &instruction);
        set_branch_target(test, end, end + moved(destination, offset, size) - moved(end, offset, size));
    }
    fuzz_case_remove_code(test, offset, size);
}
