/* HVX rows. A unit defines a function for each that it uses, so the compiler folds the row's constants only once. */
#include "emu/hexagon/compile/emitter.h"
#include "emu/hexagon/compile/texts.h"

/* By the letters of struct row_text. */
static const char *const input_types[] = {
    ['w'] = "uint32_t",        ['d'] = "uint64_t",         ['l'] = "vec",
    ['p'] = "struct vec_pair", ['q'] = "struct vec_qlane", ['r'] = "struct vec_register",
    ['a'] = "const vreg *",
};

/* By enum row_result, for one result and for two. */
static const char *const result_types[][2] = {
    [ROW_GIVES_LANES] = {"vec", "struct vec_pair"},
    [ROW_GIVES_QFLOATS] = {"struct vec_qlane", "struct vec_qpair"},
    [ROW_GIVES_WHOLE] = {"struct vec_register", "struct vec_registers"},
    [ROW_GIVES_SCALAR] = {"uint32_t"},
};

struct call {
    const struct ir_op *op;
    const struct value *inputs;
    bool is_inlined;
    int part;
};

void print_text(struct emitter *e, const char *text, input_printer *print_input, const void *context)
{
    for (const char *mark; (mark = strchr(text, '$')); text = mark + 3) {
        print(e, "%.*s", (int)(mark - text), text);
        print_input(e, context, mark[1], mark[2] - '0');
    }
    print(e, "%s", text);
}

/* Each input once, after a comma. */
static void print_list(struct emitter *e, const char *text, input_printer *print_input, const void *context)
{
    for (const char *mark = text; (mark = strchr(mark, '$')); mark++)
        if (!memmem(text, (size_t)(mark - text), mark, 3)) {
            print(e, ", ");
            print_input(e, context, mark[1], mark[2] - '0');
        }
}

static void print_parameter(struct emitter *e, const void *is_declaration, char letter, int input)
{
    print(e, "%s %c%d", is_declaration ? input_types[(int)letter] : "", letter, input);
}

static void define_row(struct emitter *e, const struct row_text *row, const char *type, bool is_inlined)
{
    swap_streams(e);
    print(e, "%s %s LOCAL(row%td_%d)(const struct thread *t, int part", is_inlined ? "ALWAYS_INLINE" : "OUTLINED", type,
          row - hvx_row_texts, is_inlined);
    print_list(e, row->expression, print_parameter, row);
    print(e, ") {\nenum { length = %u, version = %u, is_extended = %d };\nreturn ", e->settings.vector_bytes,
          e->settings.version, e->is_extended);
    print_text(e, row->expression, print_parameter, NULL);
    print(e, ";\n}\n");
    swap_streams(e);
}

/* A qfloat kernel can take the compiler a tenth of a second, so only a few in loops are inlined. */
static bool should_inline(struct emitter *e, const struct row_text *row)
{
    enum { MOST_INLINED = 24 };
    return !row->uses_qfloats || (e->node->block->is_in_loop && e->inlined_qfloat_rows++ < MOST_INLINED);
}

static void print_parts(struct emitter *e, const char *type, struct value vector)
{
    print(e, "(%s){{", type);
    for (int i = 0; i < e->parts; i++)
        print(e, "x%u_%d, ", vector.number, i);
    print(e, "}}");
}

static void print_address(struct emitter *e, struct ir_value home, struct value vector)
{
    if (set_of(home) & ~e->now.dirty) {
        print(e, "VECTOR(%u)", home.index);
        return;
    }
    print(e, "&");
    print_parts(e, "union addressable", vector);
    print(e, ".whole");
}

static void print_argument(struct emitter *e, const void *context, char letter, int input)
{
    const struct call *call = context;
    const struct value *in = &call->inputs[input];
    const int part = call->part;
    switch (letter) {
    case 'w': print(e, "%s", spell(*in).text); break;
    case 'd': print(e, "%s", spell_pair(in[0], in[1]).text); break;
    case 'l': print(e, "x%u_%d", in->number, part); break;
    case 'p': print(e, "(struct vec_pair){x%u_%d, x%u_%d}", in[0].number, part, in[1].number, part); break;
    case 'q': print(e, "qfloat_of(x%u_%d, %s)", in->number, part, spell_hidden(*in, part).text); break;
    case 'a': print_address(e, call->op->in[input], *in); break;
    default: print_parts(e, "struct vec_register", *in); break;
    }
}

/* Arguments whose address is taken end with the braces, or they would keep the region from making tail calls. */
static struct value emit_call(struct emitter *e, const struct row_text *row, const struct call *call)
{
    const struct value result = new_scalar(e);
    print(e, "const __auto_type x%u = ({ LOCAL(row%td_%d)(t, %d", result.number, row - hvx_row_texts, call->is_inlined,
          call->part);
    print_list(e, row->expression, print_argument, call);
    print(e, "); });\n");
    return result;
}

/* Compilers regroup a run of sums so that all its terms are live at once. Zeros and splats are better seen through. */
static bool is_pinned(const struct ir_op *op)
{
    const bool is_of_one_pair = op->opcode == OP_HVX + HEX_V6_vsubw_dv && ir_same(op->in[0], op->in[2]);
    return op->in[0].file == IR_VECTOR && op->in[1].file != IR_NONE && !ir_same(op->in[0], op->in[1]) &&
           !is_of_one_pair;
}

static void take_result(struct emitter *e, const struct row_text *row, const struct call *call, const char *from,
                        struct value result)
{
    print(e, "const vec x%u_%d = %s(%s", result.number, call->part, is_pinned(call->op) ? "pinned" : "", from);
    if (row->gives == ROW_GIVES_WHOLE)
        print(e, ".part[%d]", call->part);
    print(e, "%s);\n", row->gives == ROW_GIVES_QFLOATS ? ".bits" : "");
    if (result.has_hidden)
        print(e, "const vec h%u_%d = hidden_of(%s);\n", result.number, call->part, from);
}

struct value emit_row(struct emitter *e, const struct ir_op *op, const struct value *inputs, struct value *high)
{
    const struct row_text *row = &hvx_row_texts[op->opcode - OP_HVX];
    const bool has_two = op->out[1].file != IR_NONE, has_hidden = e->is_extended && row->gives == ROW_GIVES_QFLOATS;
    struct call call = {op, inputs, should_inline(e, row)};
    bool *is_defined = &e->has_row[op->opcode - OP_HVX][call.is_inlined];
    if (!*is_defined)
        define_row(e, row, result_types[row->gives][has_two], call.is_inlined);
    *is_defined = true;

    struct value whole = emit_call(e, row, &call);
    if (row->gives == ROW_GIVES_SCALAR)
        return whole;
    const struct value low = new_vector(e, has_hidden);
    if (has_two)
        *high = new_vector(e, has_hidden);
    for (; call.part < e->parts; call.part++) {
        if (call.part > 0 && row->gives != ROW_GIVES_WHOLE)
            whole = emit_call(e, row, &call);
        take_result(e, row, &call, spelled("x%u%s", whole.number, has_two ? ".lo" : "").text, low);
        if (has_two)
            take_result(e, row, &call, spelled("x%u.hi", whole.number).text, *high);
    }
    return low;
}
