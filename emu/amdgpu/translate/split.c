/* One site for each simple operation. */
#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/translate/optimise.h"
#include "isa/amdgpu/opcodes.h"

/* The truth tables of the three sources themselves. */
enum { A = 0xf0, B = 0xcc, C = 0xaa };

static const struct logic {
    uint16_t opcode;
    uint8_t table;
} simple_logic[] = {
    {OP_V_AND_B32, A & B},
    {OP_V_OR_B32, A | B},
    {OP_V_XOR_B32, A ^ B},
    {OP_V_AND_OR_B32, (A & B) | C},
    {OP_V_OR3_B32, A | B | C},
    {OP_V_XOR3_B32, A ^ B ^ C},
    {OP_V_BFI_B32, (A & B) | (~A & C)},
};

/* What a function gives for three inputs, when all four are truth tables. */
static uint8_t compose(uint8_t function, uint8_t a, uint8_t b, uint8_t c)
{
    unsigned result = 0;
    for (unsigned row = 0; row < 8; row++)
        result |= (function >> ((a >> row & 1) << 2 | (b >> row & 1) << 1 | (c >> row & 1)) & 1U) << row;
    return (uint8_t)result;
}

static void simplify_logic(struct amdgpu_operation *operation)
{
    static const uint8_t orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
    const struct amdgpu_operand sources[] = {operation->src[0], operation->src[1], operation->src[2]};
    uint8_t inputs[] = {A, B, C};
    for (unsigned i = 0; i < 3; i++)
        if (operand_is_constant(&sources[i]) && operand_constant(&sources[i]) == 0)
            inputs[i] = 0;
    uint8_t wanted = compose(operation->truth_table, inputs[0], inputs[1], inputs[2]);

    for (const struct logic *logic = simple_logic; logic < simple_logic + ARRAY_LEN(simple_logic); logic++)
        for (size_t i = 0; i < ARRAY_LEN(orders); i++) {
            const uint8_t *order = orders[i];
            if (compose(logic->table, inputs[order[0]], inputs[order[1]], inputs[order[2]]) != wanted)
                continue;
            operation->meaning = logic->opcode;
            for (unsigned place = 0; place < 3; place++)
                operation->src[place] = sources[order[place]];
            return;
        }
}

/* The opcode that does one dword of the operation, or the operation's own if it is not two such. */
static uint16_t dword_opcode(const struct amdgpu_operation *operation)
{
    switch (operation->meaning) {
    case OP_V_PK_ADD_F32: return OP_V_ADD_F32;
    case OP_V_PK_MUL_F32: return OP_V_MUL_F32;
    case OP_V_PK_FMA_F32: return OP_V_FMA_F32;
    case OP_V_MOV_B64:
        return operation->dpp.kind == DPP_NONE && operation->src[0].kind != OPERAND_SPECIAL ? OP_V_MOV_B32
                                                                                            : OP_V_MOV_B64;
    default: return operation->meaning;
    }
}

static struct amdgpu_operation dword_of(const struct amdgpu_operation *whole, bool upper)
{
    struct amdgpu_operation part = packed_element(whole, upper);
    part.meaning = dword_opcode(whole);
    if (whole->meaning == OP_V_MOV_B64) {
        part.src[0].index += upper;
        part.src[0].value = (uint32_t)(part.src[0].value >> 32 * upper);
    }
    return part;
}

/* Whether the site is two operations that can run one after the other; if so, `pair` gets them in that order. */
static bool divide(const struct site *site, struct amdgpu_operation pair[2])
{
    const struct amdgpu_operation *operations = site->instruction.operations;
    bool is_pair = site->instruction.count == 2;
    if (!is_pair && dword_opcode(operations) == operations->meaning)
        return false;
    for (unsigned i = 0; i < 2; i++)
        pair[i] = is_pair ? operations[i] : dword_of(operations, i);
    return sequence_pair(pair);
}

size_t split_sites(struct site *sites, size_t count)
{
    /* From the last to the first, into the top of the array. */
    struct site *end = sites + 2 * count, *first = end;
    for (size_t i = count; i--;) {
        struct amdgpu_operation pair[2];
        if (!divide(&sites[i], pair)) {
            *--first = sites[i];
            continue;
        }
        struct site single = {
            sites[i].pc, {.size = sites[i].instruction.size, .features = sites[i].instruction.features, .count = 1}};
        for (unsigned half = 2; half--;) {
            single.instruction.operations[0] = pair[half];
            *--first = single;
        }
    }
    count = (size_t)(end - first);
    memmove(sites, first, count * sizeof *sites);
    for (struct site *site = sites; site < sites + count; site++)
        for (unsigned i = 0; i < site->instruction.count; i++)
            if (site->instruction.operations[i].meaning == OP_V_BITOP3_B32 &&
                site->instruction.operations[i].dpp.kind == DPP_NONE)
                simplify_logic(&site->instruction.operations[i]);
    return count;
}
