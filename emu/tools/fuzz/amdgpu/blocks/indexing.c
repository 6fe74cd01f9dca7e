/* Address arithmetic on a work-item's index, which the compiled tier does on first lanes alone. The index and the
 * scalar lie at or near the places where a carry comes in. */
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

enum { MAX_STEPS = 4 };

/* A letter for each operand. d: the result, and for a pair D. v: the value so far, and V with its high word. i: the
 * index. s: a scalar, and S a pair. k: a small constant. n: a shift. m: a mask. h: the high word. c: the carry. */
static const struct {
    uint16_t opcode;
    const char *operands;
} steps[] = {
    {OP_V_ADD_NC_U32, "dsv"},    {OP_V_SUB_NC_U32, "dvs"},       {OP_V_ADD3_U32, "dvis"},
    {OP_V_LSHLREV_B32, "dnv"},   {OP_V_LSHL_ADD_U32, "dvns"},    {OP_V_ADD_LSHL_U32, "dvsn"},
    {OP_V_MUL_LO_U32, "dvk"},    {OP_V_MUL_LO_U32, "dvs"},       {OP_V_MUL_U32_U24, "dkv"},
    {OP_V_MAD_U32_U24, "dvks"},  {OP_V_MAD_I32_I24, "dvks"},     {OP_V_ADD_CO_U32, "dcsv"},
    {OP_V_ADD_CO_U32, "dcsv"},   {OP_V_LSHLREV_B64, "DnV"},      {OP_V_LSHL_ADD_U64, "DVnS"},
    {OP_V_ADD_NC_U64, "DSV"},    {OP_V_MUL_U64, "DkV"},          {OP_V_MAD_U64_U32, "DcvkS"},
    {OP_V_MAD_I64_I32, "DcvkS"}, {OP_V_MAD_CO_U64_U32, "DcvkS"}, {OP_V_MAD_NC_I64_I32, "DvkS"},
    {OP_V_LSHRREV_B32, "dnv"},   {OP_V_ASHRREV_I32, "dnv"},      {OP_V_ASHRREV_I32, "hzv"},
    {OP_V_LSHL_OR_B32, "dvns"},  {OP_V_BFE_U32, "dvnk"},         {OP_V_XOR_B32, "dsv"},
    {OP_V_XOR_B32, "dkv"},       {OP_V_OR_B32, "dsv"},           {OP_V_AND_B32, "dmv"},
    {OP_V_AND_B32, "dsv"},       {OP_V_AND_OR_B32, "dvms"},      {OP_V_OR3_B32, "dvis"},
};

static unsigned operand_for(struct program *program, char letter, unsigned result)
{
    switch (letter) {
    case 'i': return vgpr_code(INDEX_VGPR);
    case 's':
    case 'S': return INDEX_SGPR;
    case 'k': return constant_code(below(program, 37));
    case 'n': return constant_code(below(program, 5));
    case 'z': return constant_code(31);
    case 'm':
        return one_in(program, 2) ? constant_code(below(program, 65)) : CODE_INLINE_MINUS_ONE + below(program, 16);
    case 'h': return result + 1;
    case 'c': return SGPR_VCC_LO;
    default: return result;
    }
}

static void write_step(struct program *program, unsigned result)
{
    const unsigned chosen = below(program, ARRAY_LEN(steps));
    unsigned operands[MAX_PRINTED_OPERANDS] = {0};
    for (unsigned i = 0; steps[chosen].operands[i]; i++)
        operands[i] = operand_for(program, steps[chosen].operands[i], result);
    if (!opcode_pool_has(&program->pool, steps[chosen].opcode))
        return;
    assemble(&program->as, encode(&program->as, steps[chosen].opcode, operands));
    if (steps[chosen].opcode == OP_V_ADD_CO_U32)
        EMIT(&program->as, OP_V_ADD_CO_CI_U32, result + 1, SGPR_VCC_LO, constant_code(0), result + 1, SGPR_VCC_LO);
}

/* Some bits of the result, or of its high word, then pick a dword of LDS that nothing writes. */
void write_indexing(struct program *program)
{
    static const uint8_t shifts[] = {0, 0, 0, 2, 8, 22, 26, 31};
    struct assembler *as = &program->as;
    const unsigned result = work_range(program, 2);
    EMIT(as, OP_V_MOV_B32, result, vgpr_code(INDEX_VGPR));
    EMIT(as, OP_V_MOV_B32, result + 1, constant_code(0));
    for (unsigned count = 1 + below(program, MAX_STEPS); count; count--)
        write_step(program, result);
    const bool takes_high = one_in(program, 3);
    EMIT(as, OP_V_BFE_U32, result, result + takes_high, constant_code(takes_high ? 0 : DRAW_FROM(as->draw, shifts)),
         constant_code((unsigned)__builtin_ctz(SLOT_SPAN / sizeof(uint32_t))));
    EMIT(as, OP_V_LSHLREV_B32, result, constant_code(2), result);
    struct encoder load = encode(as, OP_DS_LOAD_B32, OPERANDS(result, result));
    encoder_set_modifier(&load, MEMBER(memory.offset), half_window(program));
    assemble(as, load);
    observe(program, result);
}

static uint32_t draw_index_base(struct fuzz_draw *draw, bool is_aligned)
{
    static const uint32_t edges[] = {0, 0, 1U << 22, 1U << 23, 1U << 24, 1U << 28, 1U << 29, 1U << 30, 1U << 31};
    enum { ALIGNMENT = 1 << 12 };
    return DRAW_FROM(draw, edges) - (is_aligned ? ALIGNMENT * fuzz_below(draw, 2) : fuzz_below(draw, WAVE_LANES));
}

void fill_index(uint32_t *index, unsigned lanes, uint32_t scalars[2], bool is_regular, struct fuzz_draw *draw)
{
    const uint32_t base = draw_index_base(draw, is_regular || fuzz_one_in(draw, 2));
    for (unsigned lane = 0; lane < lanes; lane++)
        index[lane] = base + lane;
    if (!is_regular && fuzz_one_in(draw, 16))
        index[fuzz_below(draw, lanes)] += 1U << fuzz_below(draw, 32);
    scalars[0] = draw_index_base(draw, is_regular || fuzz_one_in(draw, 2));
    scalars[1] = fuzz_below(draw, 4);
}
