/* The rules that a VOPD pair must keep for the hardware to issue both halves at once. */
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"

enum { SOURCE_BANKS = 4, ADDEND_BANKS = 2, MAX_SCALAR_READS = 2 };

static bool same_operand(const struct amdgpu_operand *a, const struct amdgpu_operand *b)
{
    return a->kind == b->kind && a->index == b->index;
}

static bool share_a_bank(const struct amdgpu_operand *x, const struct amdgpu_operand *y, unsigned banks)
{
    for (unsigned i = 0; i < x->count; i++)
        for (unsigned j = 0; j < y->count; j++)
            if ((x->index + i) % banks == (y->index + j) % banks)
                return true;
    return false;
}

/* Two moves may read through separate ports. */
static bool has_free_sources(const struct amdgpu_instruction *pair)
{
    return pair->features->vopd_shares_reads && pair->operations[0].opcode == OP_V_MOV_B32 &&
           pair->operations[1].opcode == OP_V_MOV_B32;
}

static const char *bank_violation(const struct amdgpu_instruction *pair)
{
    static const char *const phrases[] = {
        "both halves read source 0 from one VGPR bank",
        "both halves read source 1 from one VGPR bank",
        "both halves read source 2 from one VGPR bank",
    };
    bool is_long = pair->operations[0].encoding == ENCODING_VOPD3;
    for (unsigned i = 0; i < 3 && !has_free_sources(pair); i++) {
        const struct amdgpu_operand *x = &pair->operations[0].src[i], *y = &pair->operations[1].src[i];
        if (x->kind != OPERAND_VGPR || y->kind != OPERAND_VGPR)
            continue;
        /* gfx12 too reads a register once for both halves, though LLVM 22 knows that only of gfx1250. */
        if (pair->features->vopd_shares_reads && same_operand(x, y) && x->count == y->count)
            continue;
        if (share_a_bank(x, y, i == 2 && !is_long ? ADDEND_BANKS : SOURCE_BANKS))
            return phrases[i];
    }
    return NULL;
}

static unsigned scalar_reads(const struct amdgpu_instruction *pair)
{
    const struct amdgpu_operand *seen[2 * AMDGPU_MAX_SOURCES];
    unsigned count = 0;
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned i = 0; i < pair->operations[half].source_count; i++) {
            const struct amdgpu_operand *source = &pair->operations[half].src[i];
            bool is_new =
                source->kind != OPERAND_VGPR && source->kind != OPERAND_INLINE && source->kind != OPERAND_NULL;
            for (unsigned j = 0; j < count; j++)
                is_new &= !same_operand(seen[j], source) || seen[j]->count != source->count;
            if (is_new)
                seen[count++] = source;
        }
    }
    return count;
}

const char *amdgpu_pair_violation(const struct amdgpu_instruction *instruction)
{
    if (instruction->count != 2)
        return NULL;
    const struct amdgpu_operand *x = &instruction->operations[0].dst, *y = &instruction->operations[1].dst;
    if (x->index < y->index + y->count && y->index < x->index + x->count)
        return "both halves write one VGPR";
    if (instruction->operations[0].encoding == ENCODING_VOPD3 && instruction->size > 12)
        return "a 96-bit pair has a literal";
    if (scalar_reads(instruction) > MAX_SCALAR_READS)
        return "the pair reads more than two scalar registers and literals";
    return bank_violation(instruction);
}
