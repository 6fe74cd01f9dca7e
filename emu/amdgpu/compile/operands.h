/* How lanewise operations and their modifiers reach halves and pairs of registers. */
#pragma once

#include "emu/amdgpu/compile/graph.h"

enum { CALL_BYTES = 512 }; /* of a node's text */

static inline node_id plain_node(struct graph *graph, const char *text, node_id a, node_id b)
{
    return add_node(graph, (struct node){.in = {a, b}}, "%s", text);
}

static inline node_id read_half(struct graph *graph, struct ir_value value, node_id mask)
{
    const node_id whole = read_dword(graph, value, 0, mask);
    return value.type & TYPE_HIGH ? plain_node(graph, "$0 >> 16", whole, 0) : whole;
}

/* Writes the `bits` of a VGPR, and keeps or zeroes the others. */
static inline void write_bits(struct graph *graph, const struct ir_op *op, node_id mask, uint32_t bits, node_id value)
{
    const node_id old = op->effects & IR_MERGES ? read_dword(graph, op->out[0], 0, mask) : constant_node(graph, 0);
    write_dword(graph, op->out[0], 0, mask,
                add_node(graph, (struct node){.in = {value, old}}, "($0 & %#xu) | ($1 & %#xu)", bits, ~bits));
}

static inline void write_half(struct graph *graph, const struct ir_op *op, node_id mask, node_id value)
{
    if (op->out[0].file != IR_VECTOR)
        write_dword(graph, op->out[0], 0, 0, plain_node(graph, "even_u16($0)", value, 0));
    else if (op->out[0].type & TYPE_HIGH)
        write_bits(graph, op, mask, ~(uint32_t)UINT16_MAX, plain_node(graph, "$0 << 16", value, 0));
    else
        write_bits(graph, op, mask, UINT16_MAX, value);
}

static inline void write_pair(struct graph *graph, const struct ir_op *op, node_id mask, node_id low, node_id high)
{
    write_dword(graph, op->out[0], 0, mask, low);
    if (op->out[OUT_HIGH_WORD].file == IR_VECTOR)
        write_dword(graph, op->out[OUT_HIGH_WORD], 0, mask, high);
    else
        write_dword(graph, op->out[0], 1, mask, high);
}

static inline void print_mode(struct text *text, struct alu_mode mode)
{
    text_add(text, "(struct alu_mode){%u, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u}", mode.rounding32,
             mode.rounding16_64, mode.denormals32, mode.denormals16_64, mode.ieee, mode.dx10_clamp, mode.saturate_f16,
             mode.gates_omod, mode.gfx11_dot_unit, mode.unflushed_min_max, mode.fnuz_fp8, mode.saturates_infinity);
}
