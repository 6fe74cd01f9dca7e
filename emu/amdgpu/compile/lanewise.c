/* Nodes for lanewise operations, which call the rows' kernels. */
#include "emu/amdgpu/compile/operands.h"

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

static bool is_constant_below(const struct graph *graph, node_id id, uint32_t mask, uint32_t end)
{
    return graph->nodes[id].kind == NODE_CONSTANT && (graph->nodes[id].number & mask) < end;
}

/* A function that differs from the kernel only in which NaN it gives; or NULL. */
static const char *loose_name(enum kernel kernel)
{
    switch (kernel) {
    case KERNEL_FMA_F32: return "fma_f32";
    case KERNEL_ADD_F32: return "add_f32";
    case KERNEL_SUB_F32: return "sub_f32";
    case KERNEL_MUL_F32: return "mul_f32";
    case KERNEL_EXP2_F32: return "loose_exp2_f32";
    default: return NULL;
    }
}

/* The host's own multiply-add gives the wrong NaN if the addend is one and the product is invalid. That is found only
 * where it could matter, which is seldom before the end of a sum. None if the kernel has to be used. */
static node_id loose_arithmetic(const struct call *call)
{
    enum { INFINITE = 0x7f800000 };
    struct graph *graph = call->graph;
    struct node node = call->node;
    const bool is_fused = call->expression->kernel == KERNEL_FMA_F32;
    const char *name = loose_name(call->expression->kernel);
    if (!name)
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
    return node.is_loose ? add_node(graph, node, "%s(%s)", name, call->arguments) : 0;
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
    if (call->expression->kernel == KERNEL_SHIFT_LEFT_B64 &&
        is_constant_below(graph, node.in[0], UINT32_MAX, FARTHEST_SHIFT_AND_ADD + 1))
        return add_node(graph, node, "vec_shift_add_u64((struct vec64){$1, $2}, $0, (struct vec64){0})");
    if (call->expression->logic && !call->mask) {
        node.kind = NODE_LOGIC;
        node.number = call->expression->logic;
    }
    return add_node(graph, node, "%s(%s)", call->expression->name, call->arguments);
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
    return add_node(call->graph, node, "%s(%s(%s)%s)%s", is_row ? "select_i32(" : "", call->expression->name,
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
        return call->binding->flags & BINDING_NONZERO ? plain_node(graph, "$0 | $1", low, high) : 0;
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
    struct call call = {graph, op, binding, expression_of(binding), mask_of_op(graph, op)};
    if (graph->has_failed)
        return;
    call.node.binding = binding;
    call.node.truth_table = (uint8_t)immediate_of(op).fields.truth_table;
    print_arguments(&call);
    const node_id flag = binding->has_flag && op->out[1].file != IR_NONE ? call_for_flag(&call) : 0;
    const node_id result = binding->result == LANE_NONE ? 0 : write_result(&call);
    if (flag && call.mask && graph->nodes[flag].domain == EARLY_ROW)
        write_dword(graph, op->out[1], 0, 0, plain_node(graph, "-$0 & $1", flag, graph->nodes[call.mask].in[0]));
    else if (flag && call.mask)
        write_mask(graph, op->out[1], logic_node(graph, LOGIC_AND, flag, call.mask));
    else if (flag)
        write_dword(graph, op->out[1], 0, 0, flag);
    else if (binding->flags & BINDING_NONZERO)
        write_dword(graph, op->out[1], 0, 0, plain_node(graph, "min_u32($0, splat_i32(1))", result, 0));
}
