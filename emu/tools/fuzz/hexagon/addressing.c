#include "emu/tools/fuzz/hexagon/addressing.h"

#include "isa/hexagon/registers.h"

#include <string.h>

static bool is_frame_allocation(enum hex_opcode opcode)
{
    return opcode == HEX_S2_allocframe || opcode == HEX_SS2_allocframe;
}

/* Sorts the operands of the parenthesis that `text` opens by their classes and places. */
static void read_operands(const struct hex_opcode_info *info, const char *text, struct addressing *addressing)
{
    for (; *text != ')'; text++) {
        if (*text != '%')
            continue;
        int8_t operand = (int8_t)(text[1] - '0');
        enum hex_class kind = info->operands[operand].kind;
        if (kind == HEX_CLASS_M)
            addressing->modifier = operand;
        else if (kind == HEX_CLASS_IMM && text[-1] == '<')
            addressing->shift = operand;
        else if (kind == HEX_CLASS_IMM)
            *(text[-1] == '+' && text[-2] == '+' ? &addressing->increment : &addressing->offset) = operand;
        else if (kind != HEX_CLASS_P && info->operands[operand].access & HEX_READ)
            *(text[-1] == '(' && text[2] != '<' ? &addressing->base : &addressing->index) = operand;
    }
}

static enum address_mode mode_of(enum hex_opcode opcode, const char *syntax, const struct addressing *addressing)
{
    if (opcode == HEX_L6_memcpy)
        return ADDRESS_COPY;
    if (strstr(syntax, "vgather(") || strstr(syntax, "vscatter("))
        return ADDRESS_REGION;
    if (strstr(syntax, ":circ"))
        return ADDRESS_CIRCULAR;
    if (strstr(syntax, ":brev"))
        return ADDRESS_REVERSED;
    if (hex_opcodes[opcode].implicit_reads & HEX_USES_GP)
        return ADDRESS_GLOBAL;
    if (addressing->base != HEX_NO_OPERAND || hex_opcodes[opcode].flags & HEX_SUBINSTRUCTION)
        return ADDRESS_BASED;
    return addressing->index != HEX_NO_OPERAND ? ADDRESS_SCALED : ADDRESS_ABSOLUTE;
}

struct addressing hexagon_addressing(enum hex_opcode opcode)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    const char *syntax = hex_opcode_syntax(opcode);
    const int8_t none = HEX_NO_OPERAND;
    struct addressing addressing = {ADDRESS_NONE, none, none, none, none, none, none};
    bool is_cache_operation = strncmp(syntax, "dc", 2) == 0 || strncmp(syntax, "ic", 2) == 0;
    if (!(info->flags & (HEX_LOAD | HEX_STORE)) && !is_cache_operation)
        return addressing;

    const char *access = strstr(syntax, "mem");
    if (!access)
        access = strncmp(syntax, "if (", 4) == 0 ? strchr(syntax, ')') : syntax;
    if (strchr(access, '('))
        read_operands(info, strchr(access, '('), &addressing);
    if (is_frame_allocation(opcode))
        addressing.offset = none; /* the size of the frame, which lies below the access */
    if (addressing.base != none || addressing.offset != none || info->flags & HEX_SUBINSTRUCTION)
        addressing.mode = mode_of(opcode, syntax, &addressing);
    return addressing;
}

unsigned hexagon_base_register(const struct hex_instruction *instruction, const struct addressing *addressing)
{
    if (addressing->base != HEX_NO_OPERAND)
        return instruction->operands[addressing->base];
    return instruction->info->implicit_reads & HEX_USES_SP ? HEX_SP : HEX_FP;
}

unsigned hexagon_target_register(const struct hex_instruction *branch)
{
    int target = hex_find_operand(branch->info, HEX_CLASS_R, 's');
    return target == HEX_NO_OPERAND ? HEX_LR : branch->operands[target];
}

bool hexagon_has_halfword_offsets(const struct hex_opcode_info *info, int index)
{
    return info->access_size == sizeof(uint16_t) && info->operands[index].kind == HEX_CLASS_V;
}
