#include "emu/amdgpu/compile/graph.h"

#include <stdarg.h>
#include <stdio.h>

void graph_clear(struct graph *graph)
{
    memset(&graph->has_failed, 0, offsetof(struct graph, nodes) - offsetof(struct graph, has_failed));
    graph->nodes[0] = (struct node){.text = ""};
    graph->node_count = 1;
}

static bool is_same_node(const struct node *a, const struct node *b)
{
    return memcmp(a, b, offsetof(struct node, number)) == 0 && a->number == b->number && strcmp(a->text, b->text) == 0;
}

static node_id fail_node(struct graph *graph)
{
    graph->has_failed = true;
    return 0;
}

node_id add_node(struct graph *graph, struct node node, const char *format, ...)
{
    char *text = graph->texts + graph->text_bytes;
    const size_t room = sizeof graph->texts - graph->text_bytes;
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(text, room, format, arguments);
    va_end(arguments);
    if (graph->has_failed || length >= room || graph->node_count == MAX_NODES)
        return fail_node(graph);
    node.text = text;

    unsigned domains = 1U << node.domain, newest = 1;
    for (unsigned i = 0; i < NODE_INPUTS; i++) {
        domains |= 1U << graph->nodes[node.in[i]].domain;
        newest = node.in[i] > newest ? node.in[i] : newest;
    }
    if (node.kind != NODE_BITS && domains >> IN_LOOP & 1 && domains >> LATE_ROW & 1)
        return fail_node(graph);
    node.domain = (uint8_t)(31 - __builtin_clz(domains));

    for (unsigned id = newest; id < graph->node_count; id++)
        if (is_same_node(&graph->nodes[id], &node))
            return (node_id)id;
    graph->text_bytes += length + 1;
    graph->nodes[graph->node_count] = node;
    return (node_id)graph->node_count++;
}

node_id constant_node(struct graph *graph, uint32_t value)
{
    return add_node(graph, (struct node){NODE_CONSTANT, .number = value}, "%#xu", value);
}

node_id vgpr_node(struct graph *graph, uint32_t number)
{
    return add_node(graph, (struct node){NODE_VGPR, .domain = IN_LOOP, .number = number}, "vgprs`[%u * VREG_PARTS]",
                    number);
}

node_id select_node(struct graph *graph, node_id mask, node_id chosen, node_id other)
{
    if (has_all_lanes(graph, mask))
        return chosen;
    return add_node(graph, (struct node){NODE_SELECT, .in = {mask, chosen, other}}, "select_i32($0, $1, $2)");
}

node_id low_of(struct graph *graph, node_id pair)
{
    return add_node(graph, (struct node){NODE_LOW, .in = {pair}}, "$0.low");
}
node_id high_of(struct graph *graph, node_id pair)
{
    return add_node(graph, (struct node){NODE_HIGH, .in = {pair}}, "$0.high");
}

node_id bits_node(struct graph *graph, node_id mask)
{
    return add_node(graph, (struct node){NODE_BITS, TYPE_VEC, LATE_ROW, .in = {mask}}, "$0");
}

node_id split_node(struct graph *graph, node_id low, node_id high)
{
    if (low == high && graph->nodes[low].kind == NODE_CONSTANT)
        return low;
    return add_node(graph, (struct node){NODE_SPLIT, .in = {low, high}}, "select_i32(mask32_of_bits(0xaaaa), $1, $0)");
}

node_id logic_node(struct graph *graph, enum logic logic, node_id a, node_id b)
{
    static const char *const texts[] = {
        [LOGIC_NOT] = "~$0",         [LOGIC_AND] = "$0 & $1",      [LOGIC_OR] = "$0 | $1",
        [LOGIC_XOR] = "$0 ^ $1",     [LOGIC_NAND] = "~($0 & $1)",  [LOGIC_NOR] = "~($0 | $1)",
        [LOGIC_XNOR] = "~($0 ^ $1)", [LOGIC_AND_NOT] = "$0 & ~$1", [LOGIC_OR_NOT] = "$0 | ~$1"};
    if (logic == LOGIC_AND && (is_within(graph, a, b) || is_within(graph, b, a)))
        return is_within(graph, a, b) ? a : b;
    if (logic == LOGIC_OR && (has_all_lanes(graph, a) || has_all_lanes(graph, b)))
        return has_all_lanes(graph, a) ? a : b;
    return add_node(graph, (struct node){NODE_LOGIC, TYPE_MASK, IN_LOOP, .in = {a, b}, .number = logic}, "%s",
                    texts[logic]);
}

bool has_all_lanes(const struct graph *graph, node_id mask)
{
    const struct node *row = &graph->nodes[graph->nodes[mask].in[0]];
    return graph->nodes[mask].kind == NODE_FLAGS && row->kind == NODE_CONSTANT && row->number == ALL_LANES;
}

static bool is_within_by(const struct graph *graph, node_id mask, node_id other, unsigned depth)
{
    while (mask > other && graph->nodes[mask].kind == NODE_LOGIC && graph->nodes[mask].number == LOGIC_AND_NOT)
        mask = graph->nodes[mask].in[0]; /* one for each trip of a loop */
    const struct node *node = &graph->nodes[mask];
    if (mask == other || !other)
        return true;
    if (mask < other || node->kind != NODE_LOGIC || !depth)
        return false;
    const bool is_first = is_within_by(graph, node->in[0], other, depth - 1);
    switch (node->number) {
    case LOGIC_AND: return is_first || is_within_by(graph, node->in[1], other, depth - 1);
    case LOGIC_OR:
    case LOGIC_XOR: return is_first && is_within_by(graph, node->in[1], other, depth - 1);
    default: return false;
    }
}

bool is_within(const struct graph *graph, node_id mask, node_id other)
{
    enum { DEPTH = 6 };
    return has_all_lanes(graph, other) || is_within_by(graph, mask, other, DEPTH);
}

node_id seen_under(const struct graph *graph, node_id value, node_id mask)
{
    while (graph->nodes[value].kind == NODE_SELECT && is_within(graph, mask, graph->nodes[value].in[0]))
        value = graph->nodes[value].in[1];
    return value;
}

node_id read_dword(struct graph *graph, struct ir_value value, unsigned dword, node_id mask)
{
    if (!ir_is_register(value))
        return constant_node(graph, value.file == IR_NONE ? 0 : graph->constants.words[value.index + dword]);
    const node_id written = graph->values[ir_register_number(value) + dword];
    if (written)
        return seen_under(graph, written, mask);
    const uint32_t number = value.index + dword;
    if (value.file == IR_SCALAR)
        return add_node(graph, (struct node){NODE_SGPR, .number = number}, "gang->rows[%u]", number);
    if (number >= FIRST_VECTOR_TEMPORARY) /* the bits that a merge keeps of one are never used */
        return constant_node(graph, 0);
    return vgpr_node(graph, number);
}

void write_dword(struct graph *graph, struct ir_value value, unsigned dword, node_id mask, node_id result)
{
    if (value.file == IR_VECTOR && mask && value.index < FIRST_VECTOR_TEMPORARY) {
        node_id old = read_dword(graph, value, dword, 0);
        while (graph->nodes[old].kind == NODE_SELECT && is_within(graph, graph->nodes[old].in[0], mask))
            old = graph->nodes[old].in[2];
        result = result == old ? old : select_node(graph, mask, result, old);
    }
    if (value.file == IR_VECTOR && graph->nodes[result].domain == LATE_ROW)
        graph->has_failed = true;
    if (ir_is_register(value))
        graph->values[ir_register_number(value) + dword] = result;
}

/* Lane masks. Scalar logic on them is done again in the loop, where the loop needs its result. */

static node_id flags_of_early_row(struct graph *graph, node_id row)
{
    const struct node *node = &graph->nodes[row];
    return add_node(graph, (struct node){NODE_FLAGS, TYPE_MASK, IN_LOOP, .in = {row}}, "%s",
                    node->kind != NODE_CONSTANT ? "lanes_at(&#0, part`)"
                    : node->number == ALL_LANES ? "~mask32_of_bits(0)"
                                                : "lanes_of_part(#0, part`)");
}

node_id mask_of_pair(struct graph *graph, node_id low, node_id high)
{
    return mask_of_row(graph, split_node(graph, low, high));
}

static node_id mask_of_late_pair(struct graph *graph, const struct node *low, const struct node *high)
{
    const struct node *whole = &graph->nodes[low->in[0]];
    if (low->in[0] != high->in[0])
        return fail_node(graph);
    if (low->kind == NODE_JOIN_LOW && high->kind == NODE_JOIN_HIGH)
        return mask_of_row(graph, low->in[0]);
    if (low->kind != NODE_LOW || high->kind != NODE_HIGH || whole->kind != NODE_LOGIC)
        return fail_node(graph);
    const node_id first = mask_of_pair(graph, whole->in[0], whole->in[1]);
    return logic_node(graph, whole->number, first, whole->in[2] ? mask_of_pair(graph, whole->in[2], whole->in[3]) : 0);
}

static node_id find_mask(struct graph *graph, node_id row)
{
    const struct node *node = &graph->nodes[row];
    if (node->domain == EARLY_ROW)
        return flags_of_early_row(graph, row);
    if (node->kind == NODE_BITS)
        return node->in[0];
    if (node->kind == NODE_SPLIT)
        return mask_of_late_pair(graph, &graph->nodes[node->in[0]], &graph->nodes[node->in[1]]);
    if (node->kind != NODE_LOGIC)
        return fail_node(graph);
    const node_id first = mask_of_row(graph, node->in[0]);
    return logic_node(graph, node->number, first, node->in[1] ? mask_of_row(graph, node->in[1]) : 0);
}

node_id mask_of_row(struct graph *graph, node_id row)
{
    if (!graph->masks[row] && !graph->has_failed)
        graph->masks[row] = find_mask(graph, row);
    return graph->masks[row];
}

node_id exec_node(struct graph *graph)
{
    const node_id low = read_dword(graph, exec_mask(), 0, 0);
    return is_wave64(graph) ? mask_of_pair(graph, low, read_dword(graph, exec_mask(), 1, 0)) : mask_of_row(graph, low);
}

node_id mask_of_op(struct graph *graph, const struct ir_op *op)
{
    if (!ir_is_masked(op))
        return 0;
    return ir_same(op->mask, exec_mask()) ? exec_node(graph) : mask_of_row(graph, read_dword(graph, op->mask, 0, 0));
}

void write_mask(struct graph *graph, struct ir_value value, node_id mask)
{
    write_dword(graph, value, 0, 0, bits_node(graph, mask));
}
