/* Nodes that prepare sources and finish results. */
#include "emu/amdgpu/compile/operands.h"

/* One that keeps a NaN a NaN. */
static struct node on_float(const struct graph *graph, const struct ir_op *op, node_id input, node_id mask)
{
    struct node node = {.in = {input}};
    if (graph->nodes[input].is_loose && type_of(op->out[0]) == LANE_F32)
        node = (struct node){NODE_ARITHMETIC, .is_loose = true, .in = {input, [NODE_INPUTS - 1] = mask}};
    return node;
}

static void lower_signs(struct graph *graph, const struct ir_op *op, node_id mask)
{
    const struct bit_masks masks = immediate_of(op).masks;
    const unsigned top = op->opcode == IR_SIGNS && op->out[0].count == 2;
    const node_id low = read_dword(graph, op->in[0], 0, mask);
    const node_id input = op->opcode == IR_SIGNS
                              ? read_dword(graph, op->in[0], top, mask)
                              : plain_node(graph, "join_i16($0, $1)", read_half(graph, op->in[0], mask),
                                           read_half(graph, op->in[1], mask));
    if (top)
        write_dword(graph, op->out[0], 0, mask, low);
    write_dword(graph, op->out[0], top, mask,
                add_node(graph, on_float(graph, op, input, mask), "($0 & %#xu) ^ %#xu", masks.kept, masks.flipped));
}

static void lower_subword(struct graph *graph, const struct ir_op *op, node_id mask)
{
    const struct subword_move move = immediate_of(op).move;
    const struct node node = {.in = {read_dword(graph, op->in[0], 0, mask)}};
    write_bits(graph, op, mask, move.mask, add_node(graph, node, "shr_i32($0 << %u, %u)", move.left, move.right));
}

static bool is_fused(const struct node *node) { return kernel_of(node) == KERNEL_FMA_F32; }

static bool continues_flushed_sum(const struct graph *graph, const struct node *node)
{
    const struct node *addend = &graph->nodes[node->in[2]];
    return is_fused(node) && addend->flushes_f32 && is_fused(&graph->nodes[addend->in[0]]);
}

/* IR_FLUSH and IR_FINISH. */
static void lower_rounding_off(struct graph *graph, const struct ir_op *op, node_id mask)
{
    static const char *const names[] = {
        [LANE_F16] = "f16", [LANE_BF16] = "bf16", [LANE_F32] = "f32", [LANE_F64] = "f64"};
    const enum lane_type type = type_of(op->out[0]);
    const bool flushes = op->opcode == IR_FLUSH;
    char buffer[CALL_BYTES];
    struct text rest = text_in(buffer, sizeof buffer);
    if (!flushes) {
        text_add(&rest, ", %u, %u, ", immediate_of(op).fields.omod, immediate_of(op).fields.clamp);
        print_mode(&rest, mode_of(op));
    }
    const char *verb = flushes ? "flush" : "finish";
    const node_id low = flushes ? read_dword(graph, op->in[0], 0, mask) : read_half(graph, op->in[0], mask);
    if (type == LANE_F64) {
        const struct node node = {.type = TYPE_VEC64, .in = {low, read_dword(graph, op->in[0], 1, mask)}};
        const node_id pair = add_node(graph, node, "vec_%s_f64((struct vec64){$0, $1}%s)", verb, buffer);
        write_pair(graph, op, mask, low_of(graph, pair), high_of(graph, pair));
        return;
    }
    if (flushes && type == LANE_F32 && graph->nodes[low].flushes_f32) {
        write_dword(graph, op->out[0], 0, mask, low);
        return;
    }
    graph->flushed_terms += flushes && type == LANE_F32 && continues_flushed_sum(graph, &graph->nodes[low]);
    struct node node = flushes ? on_float(graph, op, low, mask) : (struct node){.in = {low}};
    node.flushes_f32 = flushes && type == LANE_F32;
    const node_id result = add_node(graph, node, "vec_%s_%s($0%s)", verb, names[type], buffer);
    if (type == LANE_F32)
        write_dword(graph, op->out[0], 0, mask, result);
    else if (flushes)
        write_dword(graph, op->out[0], 0, mask,
                    add_node(graph, (struct node){.in = {result, low}}, "select_bits(splat_i32(%#xu), $0, $1)",
                             (uint32_t)op->immediate));
    else
        write_half(graph, op, mask, result);
}

void lower_modifier(struct graph *graph, const struct ir_op *op)
{
    const node_id mask = mask_of_op(graph, op);
    switch (op->opcode) {
    case IR_SIGNS:
    case IR_HALVES: lower_signs(graph, op, mask); break;
    case IR_SUBWORD: lower_subword(graph, op, mask); break;
    case IR_WIDEN:
        write_dword(graph, op->out[0], 0, mask,
                    plain_node(graph, "f32_from_f16($0)", read_half(graph, op->in[0], mask), 0));
        break;
    default: lower_rounding_off(graph, op, mask);
    }
}

/* A rare result is a miss. */
void lower_fixup(struct graph *graph, const struct ir_op *op)
{
    const node_id mask = mask_of_op(graph, op);
    graph->has_failed |= op->out[0].file != IR_VECTOR;
    for (unsigned half = 0; half < 2; half++) {
        const struct rare_bits rare = rare_bits_of(op, half);
        const struct node node = {NODE_RARE, TYPE_NOTHING, IN_LOOP,
                                  .in = {read_dword(graph, op->out[0], 0, mask), mask}};
        add_node(graph, node, "are_rare($0, (struct rare_bits){%#xu, %#xu, %#xu}) & $1", rare.magnitude, rare.exactly,
                 rare.above);
    }
}
