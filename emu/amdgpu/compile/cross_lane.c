/* Nodes for moves between lanes. */
#include "emu/amdgpu/reference/cross_lane.h"

#include "emu/amdgpu/compile/operands.h"

static node_id in_loop(struct graph *graph, node_id value)
{
    return add_node(graph, (struct node){.domain = IN_LOOP, .in = {value}}, "$0");
}

static node_id fetch(struct graph *graph, const struct lane_permutation *permutation, node_id value, node_id lanes)
{
    const bool is_wide = permutation->crosses_halves && is_wave64(graph);
    return add_node(graph, (struct node){NODE_FETCH, .domain = IN_LOOP, .in = {in_loop(graph, value), lanes}}, "%s",
                    is_wide ? "fetch_across_halves(@0, $1)" : "look_up_i32((const vreg *)@0 + i` / VREG_PARTS, $1)");
}

/* None for all the lanes. */
static node_id constant_mask(struct graph *graph, wave_mask lanes)
{
    if (lanes == WHOLE_MASK || (!is_wave64(graph) && half_of_mask(lanes, 0) == ALL_LANES))
        return 0;
    return add_node(graph, (struct node){.type = TYPE_MASK, .domain = IN_LOOP},
                    "lanes_of_part(half` ? %#xu : %#xu, part`)", half_of_mask(lanes, 1), half_of_mask(lanes, 0));
}

static node_id both(struct graph *graph, node_id a, node_id b)
{
    return a && b ? logic_node(graph, LOGIC_AND, a, b) : a | b;
}

static node_id source_lanes(struct graph *graph, const struct ir_op *op, const struct lane_permutation *permutation,
                            node_id exec)
{
    if (op->opcode == IR_GATHER_LANES)
        return add_node(graph, (struct node){.in = {read_dword(graph, op->in[IN_ADDRESS], 0, exec)}},
                        "($0 + %#xu) >> 2", (uint32_t)operation_of(op)->memory.offset);
    char buffer[CALL_BYTES];
    struct text table = text_in(buffer, sizeof buffer);
    for (unsigned lane = 0; lane < wave_size(graph->flow->gang->features); lane++)
        text_add(&table, "%u,", permutation->sources[lane]);
    const node_id lanes = add_node(
        graph, (struct node){.domain = IN_LOOP},
        "({ static const uint32_t table[] = {%s}; load_vec(table + half` * WAVE_LANES + part` * VEC_LANES); })",
        buffer);
    if (op->opcode != IR_PERMUTE_ROWS)
        return lanes;
    const node_id first = read_dword(graph, op->in[1], 0, exec);
    if (selects_by_lane(operation_of(op)->opcode))
        return add_node(graph, (struct node){.in = {lanes, first}}, "$0 + $1 %% %d", ROW_LANES);
    return add_node(graph, (struct node){.in = {lanes, first, read_dword(graph, op->in[2], 0, exec)}},
                    "$0 + nibble_of_lane($1, $2, lanes`)");
}

void lower_cross_lane(struct graph *graph, const struct ir_op *op)
{
    const struct lane_permutation permutation = permutation_of(op);
    const node_id exec = exec_node(graph), zero = constant_node(graph, 0);
    const node_id lanes = source_lanes(graph, op, &permutation, exec);
    node_id source = read_dword(graph, op->in[op->opcode == IR_GATHER_LANES ? IN_DATA : 0], 0,
                                permutation.fetch_inactive ? 0 : exec);
    graph->reaches_idle_lanes |= permutation.fetch_inactive;
    node_id readable = constant_mask(graph, permutation.has_source);
    if (!permutation.fetch_inactive && permutation.zero_fill) {
        source = select_node(graph, exec, source, zero);
    } else if (!permutation.fetch_inactive) {
        const node_id active = fetch(graph, &permutation, plain_node(graph, "vec_of_mask32($0)", exec, 0), lanes);
        readable = both(graph, readable,
                        add_node(graph, (struct node){.type = TYPE_MASK, .in = {active}}, "overlap_i32($0, $0)"));
    }
    node_id value = fetch(graph, &permutation, source, lanes);
    node_id written = both(graph, exec, constant_mask(graph, permutation.enabled));
    if (!permutation.zero_fill)
        written = both(graph, written, readable);
    else if (readable)
        value = select_node(graph, readable, value, zero);
    write_dword(graph, op->out[0], 0, written, value);
    if (op->opcode == IR_DPP)
        write_mask(graph, op->out[1], written);
}
