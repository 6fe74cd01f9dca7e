/* Nodes for lanewise operations, their modifiers, and moves between lanes. */
#include "emu/amdgpu/compile/graph.h"

#include "emu/amdgpu/reference/cross_lane.h"

#include <stdio.h>

enum { CALL_BYTES = 512 };

static node_id plain(struct graph *graph, const char *text, node_id a, node_id b)
{
    return add_node(graph, (struct node){.in = {a, b}}, "%s", text);
}

static node_id read_half(struct graph *graph, struct ir_value value, node_id mask)
{
    const node_id whole = read_dword(graph, value, 0, mask);
    return value.type & TYPE_HIGH ? plain(graph, "$0 >> 16", whole, 0) : whole;
}

/* Writes the `bits` of a VGPR, and keeps or zeroes the others. */
static void write_bits(struct graph *graph, const struct ir_op *op, node_id mask, uint32_t bits, node_id value)
{
    const node_id old = op->effects & IR_MERGES ? read_dword(graph, op->out[0], 0, mask) : constant_node(graph, 0);
    write_dword(graph, op->out[0], 0, mask,
                add_node(graph, (struct node){.in = {value, old}}, "($0 & %#xu) | ($1 & %#xu)", bits, ~bits));
}

static void write_half(struct graph *graph, const struct ir_op *op, node_id mask, node_id value)
{
    if (op->out[0].file != IR_VECTOR)
        write_dword(graph, op->out[0], 0, 0, plain(graph, "even_u16($0)", value, 0));
    else if (op->out[0].type & TYPE_HIGH)
        write_bits(graph, op, mask, ~(uint32_t)UINT16_MAX, plain(graph, "$0 << 16", value, 0));
    else
        write_bits(graph, op, mask, UINT16_MAX, value);
}

static void write_pair(struct graph *graph, const struct ir_op *op, node_id mask, node_id low, node_id high)
{
    write_dword(graph, op->out[0], 0, mask, low);
    if (op->out[OUT_HIGH_WORD].file == IR_VECTOR)
        write_dword(graph, op->out[OUT_HIGH_WORD], 0, mask, high);
    else
        write_dword(graph, op->out[0], 1, mask, high);
}

static void print_mode(struct text *text, struct alu_mode mode)
{
    text_add(text, "(struct alu_mode){%u, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u, %u}", mode.rounding32,
             mode.rounding16_64, mode.denormals32, mode.denormals16_64, mode.ieee, mode.dx10_clamp, mode.saturate_f16,
             mode.gates_omod, mode.gfx11_dot_unit, mode.unflushed_min_max, mode.fnuz_fp8, mode.saturates_infinity);
}

/* A kernel's call in the making. */
struct call {
    struct graph *graph;
    const struct ir_op *op;
    const struct binding *binding;
    const struct expression *expression;
    node_id mask;
    struct node node;
    unsigned input_count, source_count;
    char arguments[CALL_BYTES];
};

static unsigned add_input(struct call *call, node_id input)
{
    call->node.in[call->input_count] = input;
    return call->input_count++;
}

static void print_source(struct call *call, struct text *text)
{
    struct graph *graph = call->graph;
    const struct ir_value value = call->op->in[call->source_count];
    const enum lane_type type = call->binding->sources[call->source_count++];
    const node_id first = read_half(graph, value, call->mask);
    if (type == LANE_MASK && call->mask) {
        text_add(text, "$%u", add_input(call, mask_of_row(graph, first)));
    } else if (type == LANE_MASK) {
        text_add(text, "ne_i32($%u, (vec){0})", add_input(call, first));
    } else if (is_64_bit(type)) {
        const unsigned low = add_input(call, first), high = add_input(call, read_dword(graph, value, 1, call->mask));
        text_add(text, "(struct vec64){$%u, $%u}", low, high);
    } else {
        text_add(text, "$%u", add_input(call, first));
    }
}

static void print_arguments(struct call *call)
{
    const struct lane_fields fields = immediate_of(call->op).fields;
    struct text text = text_in(call->arguments, sizeof call->arguments);
    for (const char *letter = call->expression->parameters; *letter; letter++) {
        text_add(&text, "%s", letter == call->expression->parameters ? "" : ", ");
        switch (*letter) {
        case 's': print_source(call, &text); break;
        case 'f': text_add(&text, "&flag"); break;
        case 'm': print_mode(&text, mode_of(call->op)); break;
        case 't': text_add(&text, "%u", fields.truth_table); break;
        case 'b': text_add(&text, "%u", fields.byte_select); break;
        case 'o': text_add(&text, "%u", fields.op_sel); break;
        case 'n': text_add(&text, "%u", fields.signedness); break;
        default: text_add(&text, "lanes`"); call->node.domain = IN_LOOP;
        }
    }
}

static bool is_kernel(const struct call *call, const char *name) { return strcmp(call->expression->kernel, name) == 0; }

static bool is_constant_below(const struct graph *graph, node_id id, uint32_t mask, uint32_t end)
{
    return graph->nodes[id].kind == NODE_CONSTANT && (graph->nodes[id].number & mask) < end;
}

/* The host's own multiply-add gives the wrong NaN if the addend is one and the product is invalid. That is found only
 * where it could matter, which is seldom before the end of a sum. None if the kernel has to be used. */
static node_id loose_arithmetic(const struct call *call)
{
    enum { INFINITE = 0x7f800000 };
    struct graph *graph = call->graph;
    struct node node = call->node;
    const bool is_fused = is_kernel(call, "vec_fma_f32");
    if (!is_fused && !is_kernel(call, "vec_add_f32") && !is_kernel(call, "vec_sub_f32") &&
        !is_kernel(call, "vec_mul_f32"))
        return 0;
    bool is_in_loop = false;
    for (unsigned i = 0; i < call->input_count; i++) {
        is_in_loop |= graph->nodes[node.in[i]].domain == IN_LOOP;
        node.is_loose |= graph->nodes[node.in[i]].is_loose;
    }
    if (is_fused && !node.is_loose && is_constant_below(graph, node.in[2], INT32_MAX, INFINITE))
        return add_node(graph, node, "strict_fma_f32(%s)", call->arguments);
    node.is_loose |= is_fused && is_in_loop && !(graph->hints.cautions >> CAUTION_NANS & 1);
    node.kind = NODE_ARITHMETIC;
    node.in[NODE_INPUTS - 1] = call->mask;
    return node.is_loose ? add_node(graph, node, "%s(%s)", call->expression->kernel + strlen("vec_"), call->arguments)
                         : 0;
}

static node_id call_kernel(const struct call *call)
{
    enum { FARTHEST_SHIFT_AND_ADD = 4 };
    struct graph *graph = call->graph;
    struct node node = call->node;
    const node_id loose = loose_arithmetic(call);
    if (loose)
        return loose;
    node.type = is_64_bit(call->binding->result) ? TYPE_VEC64 : TYPE_VEC;
    if (is_kernel(call, "vec_shift_left_b64") &&
        is_constant_below(graph, node.in[0], UINT32_MAX, FARTHEST_SHIFT_AND_ADD + 1))
        return add_node(graph, node, "vec_shift_add_u64((struct vec64){$1, $2}, $0, (struct vec64){0})");
    if (call->expression->logic && !call->mask) {
        node.kind = NODE_LOGIC;
        node.number = call->expression->logic;
    }
    return add_node(graph, node, "%s(%s)", call->expression->kernel, call->arguments);
}

/* A mask; or a row of 0 or 1, if it is SCC or if all the lanes are alike and it is known early which are on. */
static node_id call_for_flag(const struct call *call)
{
    struct node node = call->node;
    const struct binding *binding = call->binding;
    bool is_row = call->graph->nodes[call->mask].kind == NODE_FLAGS && binding->result == LANE_NONE;
    for (unsigned i = 0; i < call->input_count; i++)
        is_row &= call->graph->nodes[node.in[i]].domain == EARLY_ROW;
    is_row |= !call->mask;
    node.type = is_row ? TYPE_VEC : TYPE_MASK;
    node.domain = is_row ? node.domain : IN_LOOP;
    if (binding->result == LANE_NONE && binding->sources[0] == LANE_F32 && binding->sources[1] == LANE_F32)
        node.kind = NODE_COMPARISON;
    return add_node(call->graph, node, "%s(%s(%s)%s)%s", is_row ? "select_i32(" : "", call->expression->kernel,
                    call->arguments, binding->result == LANE_NONE ? "" : ", flag",
                    is_row ? ", splat_i32(1), (vec){0})" : "");
}

/* Compilers use the wide one for want of a narrower. */
static bool wants_low_word_only(const struct call *call)
{
    const struct ir_value high = call->op->out[OUT_HIGH_WORD];
    return high.file == IR_VECTOR && !immediate_of(call->op).fields.clamp &&
           !ir_registers_count(&call->graph->step->live_after.on, high);
}

/* Returns a node that is zero if the result is. */
static node_id write_result(const struct call *call)
{
    struct graph *graph = call->graph;
    const struct ir_op *op = call->op;
    const enum lane_type type = call->binding->result;
    const bool is_move = call->expression->logic == LOGIC_MOVE;
    const node_id result = wants_low_word_only(call) ? add_node(graph, call->node, "vec_mad_u32($0, $1, $2)")
                           : is_move                 ? call->node.in[0]
                                                     : call_kernel(call);
    if (is_64_bit(type) && !wants_low_word_only(call)) {
        const node_id low = is_move ? result : low_of(graph, result),
                      high = is_move ? call->node.in[1] : high_of(graph, result);
        write_pair(graph, op, call->mask, low, high);
        return call->binding->flags & BINDING_NONZERO ? plain(graph, "$0 | $1", low, high) : 0;
    }
    if (is_16_bit(type) && !(call->binding->flags & BINDING_PACKED))
        write_half(graph, op, call->mask, result);
    else
        write_dword(graph, op->out[0], 0, call->mask, result);
    return result;
}

void lower_lanewise(struct graph *graph, const struct ir_op *op)
{
    const struct binding *binding = lanewise_binding(op);
    struct call call = {graph, op, binding, &amdgpu_expression_tables[binding->table][binding->index],
                        mask_of_op(graph, op)};
    if (graph->has_failed)
        return;
    call.node.binding = binding;
    call.node.truth_table = (uint8_t)immediate_of(op).fields.truth_table;
    print_arguments(&call);
    const node_id flag = binding->has_flag && op->out[1].file != IR_NONE ? call_for_flag(&call) : 0;
    const node_id result = binding->result == LANE_NONE ? 0 : write_result(&call);
    if (flag && call.mask && graph->nodes[flag].domain == EARLY_ROW)
        write_dword(graph, op->out[1], 0, 0, plain(graph, "-$0 & $1", flag, graph->nodes[call.mask].in[0]));
    else if (flag && call.mask)
        write_mask(graph, op->out[1], logic_node(graph, LOGIC_AND, flag, call.mask));
    else if (flag)
        write_dword(graph, op->out[1], 0, 0, flag);
    else if (binding->flags & BINDING_NONZERO)
        write_dword(graph, op->out[1], 0, 0, plain(graph, "min_u32($0, splat_i32(1))", result, 0));
}

/* Modifiers */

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
    const node_id input = op->opcode == IR_SIGNS ? read_dword(graph, op->in[0], top, mask)
                                                 : plain(graph, "join_i16($0, $1)", read_half(graph, op->in[0], mask),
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
    if (flushes && type == LANE_F32 && strcmp(graph->nodes[low].text, "vec_flush_f32($0)") == 0) {
        write_dword(graph, op->out[0], 0, mask, low);
        return;
    }
    const struct node node = flushes ? on_float(graph, op, low, mask) : (struct node){.in = {low}};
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
        write_dword(graph, op->out[0], 0, mask, plain(graph, "f32_from_f16($0)", read_half(graph, op->in[0], mask), 0));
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

/* Moves between lanes */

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
        const node_id active = fetch(graph, &permutation, plain(graph, "vec_of_mask32($0)", exec, 0), lanes);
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
