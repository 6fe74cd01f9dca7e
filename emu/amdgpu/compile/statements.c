#include "emu/amdgpu/compile/statements.h"

#include <stdarg.h>

enum { MAX_LINE_BYTES = 1024 };

const char *type_name_of(const struct node *node)
{
    static const char *const names[] = {
        [TYPE_VEC] = "vec",
        [TYPE_VEC64] = "struct vec64",
        [TYPE_MASK] = "mask32",
        [TYPE_ADDRESSES] = "struct lane_addresses",
        [TYPE_PLACEMENT] = "struct placement",
        [TYPE_DWORDS] = "struct dwords",
    };
    return names[node->type];
}

static void put_row(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    if (node->kind == NODE_SGPR)
        fputs(node->text, emitter->out);
    else if (node->domain == PART_ROW)
        fprintf(emitter->out, "%s[%u + %s%s]", node->kind == NODE_FIRST_LANES ? "first_lanes" : "work->rows",
                emitter->schedule->of[id].row, emitter->domain == PART_ROW ? "lane_part" : "part", emitter->way);
    else
        fprintf(emitter->out, "work->rows[%u]", emitter->schedule->of[id].row);
}

static void put_element(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    if (node->kind == NODE_CONSTANT) {
        fputs(node->text, emitter->out);
        return;
    }
    if (node->kind == NODE_SCALAR)
        fprintf(emitter->out, "*(const uint32_t *)(in_window(&window%u, ", emitter->graph->nodes[node->in[1]].number);
    put_row(emitter, node->kind == NODE_SCALAR ? node->in[1] : id);
    fprintf(emitter->out, "[slot%s]", emitter->way);
    if (node->kind == NODE_SCALAR)
        fprintf(emitter->out, ") + %d)", (int32_t)node->number);
}

void put_value(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    FILE *out = emitter->out;
    if (node->kind == NODE_CONSTANT || (emitter->domain == IN_LOOP && node->domain != IN_LOOP)) {
        fputs("splat_i32(", out);
        put_element(emitter, id);
        fputs(")", out);
    } else if (node->kind == NODE_SGPR || node->kind == NODE_FIRST_LANES || computed_in(node) != emitter->domain) {
        fputs("((const vec *)", out);
        put_row(emitter, id);
        fputs(")[part]", out);
    } else if (emitter->domain == IN_LOOP && !is_leaf(node) && emitter->schedule->of[id].stage != emitter->stage) {
        fprintf(out, "kept%u[i%s]", id, emitter->way);
    } else {
        fprintf(out, "n%u%s", id, emitter->way);
    }
}

static void put_first_part(const struct emitter *emitter, node_id id)
{
    if (emitter->graph->nodes[id].domain == IN_LOOP)
        fprintf(emitter->out, "kept%u", id);
    else
        fprintf(emitter->out, "work->rows[%u]", emitter->schedule->of[id].row);
}

void put_text(const struct emitter *emitter, const struct node *node, const char *format, ...)
{
    char text[MAX_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *rest = text; *rest; rest++) {
        const size_t length = strcspn(rest, "$#@`");
        fwrite(rest, 1, length, emitter->out);
        rest += length;
        switch (*rest) {
        case '$': put_value(emitter, node->in[*++rest - '0']); break;
        case '#': put_element(emitter, node->in[*++rest - '0']); break;
        case '@': put_first_part(emitter, node->in[*++rest - '0']); break;
        case '`': fputs(emitter->way, emitter->out); break;
        default: return;
        }
    }
}

static void emit_keeping(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    const struct scheduled *own = &emitter->schedule->of[id];
    if (own->is_kept && node->domain == IN_LOOP)
        put_text(emitter, node, "kept%u[i`] = n%u`;\n", id, id);
    else if (own->is_kept)
        put_text(emitter, node, "((vec *)work->rows[%u%s])[part] = n%u;\n", own->row,
                 node->domain == PART_ROW ? " + lane_part" : "", id);
}

static void emit_definition(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    put_text(emitter, node, "const %s n%u` = %s;\n", type_name_of(node), id, node->text);
    emit_keeping(emitter, id);
}

/* A window that moves changes the offsets of the parts before, so all start again. */
static void emit_row_guard(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    put_text(emitter, node,
             "window = &state->windows[%u];\n"
             "const struct row_placement placed%u = %s;\n"
             "if (UNLIKELY(placed%u.missed)) {\n"
             "if (++tries <= %u && HOST_NAME(open_window)(gang, state, %u, placed%u.address)) goto %s;\n"
             "missed |= placed%u.missed << part * VEC_LANES & active;\n"
             "}\n"
             "const vec n%u = placed%u.offsets;\n",
             node->number, id, node->text, id, 2 * emitter->graph->guard_count, node->number, id,
             node->domain == PART_ROW ? "part_rows" : "early_rows", id, id, id);
    emit_keeping(emitter, id);
}

static void emit_guard(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    const struct guard *guard = &emitter->graph->guards[node->number];
    put_text(emitter, node, "window = &window%u;\n", node->number);
    emit_definition(emitter, id);
    put_text(emitter, node, "if (n%u`.has_missed) { guard = %u; address = n%u`.address; goto unplaced; }\n", id,
             node->number, id);
    if (emitter->schedule->nodes_per_line)
        put_text(emitter, node, "ahead[%u][i`] = look_ahead(&state->windows[%u].origins[i`], n%u`.origin);\n",
                 node->number, node->number, id);
    if (guard->stores_at_once)
        put_text(emitter, node, "origins[%u][i`] = n%u`.origin;\nlanes%u[i`] = n%u`.lanes;\n", node->number, id,
                 node->number, id);
    if (guard->adds && !guard->has_pattern)
        put_text(emitter, node, "offsets%u[i`] = n%u`.offsets;\n", node->number, id);
    if (guard->stages)
        put_text(emitter, node, "stage_place(&work->places%u, slot`, part`, n%u`, %d);\n", node->number, id,
                 guard->has_pattern);
}

static void emit_node(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    switch (node->kind) {
    case NODE_GUARD: emit_guard(emitter, id); break;
    case NODE_ROW_GUARD: emit_row_guard(emitter, id); break;
    case NODE_FIRST_LANES: break;
    case NODE_ASSUMPTION: put_text(emitter, node, "violated |= $0;\n"); break;
    case NODE_STRAY:
        put_text(emitter, node,
                 "strays = (slot_set)bits_of_mask32(%s) << part * VEC_LANES & active & ~missed;\n"
                 "if (UNLIKELY(strays)) missed = add_misses(gang, state, missed, strays, %u);\n",
                 node->text, node->number);
        break;
    case NODE_WRITE: put_text(emitter, node, "%s;\n", node->text); break;
    case NODE_RARE: put_text(emitter, node, "if (UNLIKELY(any_mask32(%s))) goto miss;\n", node->text); break;
    case NODE_ALL_LANES:
        put_text(emitter, node, "if (UNLIKELY(any_mask32(~$0))) { state->misses[CAUTION_LANES]++; goto miss; }\n");
        break;
    case NODE_BITS:
        put_text(emitter, node, "put_lane_flags(&work->rows[%u][slot`], part`, $0);\n", emitter->schedule->of[id].row);
        break;
    default: emit_definition(emitter, id);
    }
}

unsigned way_count(const struct emitter *emitter) { return emitter->domain == IN_LOOP ? emitter->schedule->ways : 1; }

void take_way(struct emitter *emitter, unsigned way)
{
    emitter->way[0] = emitter->domain == IN_LOOP ? (char)('a' + way) : 0;
}

static node_id counted_lanes(const struct emitter *emitter, node_id id)
{
    return emitter->graph->nodes[id].in[NODE_INPUTS - 1];
}

/* Checks the one that waits, with `id` if that is in the same lanes. Otherwise `id`, which may be none, waits next. */
static void check_for_nans(struct emitter *emitter, node_id id)
{
    const node_id first = emitter->unchecked;
    const bool is_pair = first && counted_lanes(emitter, first) == counted_lanes(emitter, id);
    const struct node check = {.in = {first, is_pair ? id : first, counted_lanes(emitter, first)}};
    for (unsigned way = 0; first && way < way_count(emitter); way++) {
        take_way(emitter, way);
        put_text(emitter, &check, "nans |= unordered_f32($0, $1) & $2;\n");
    }
    emitter->unchecked = is_pair ? 0 : id;
}

/* Loads are fetched for the wave that seems to come next, and stores for this one, in between its computations. */
static void prefetch_if_due(struct emitter *emitter, const struct node *node)
{
    const struct graph *graph = emitter->graph;
    if (node->kind == NODE_GUARD)
        emitter->is_placed[node->number] = true;
    const struct line *line = &graph->lines[emitter->next_line];
    if (++emitter->nodes_since_line < emitter->schedule->nodes_per_line || emitter->next_line == graph->line_count ||
        !emitter->is_placed[line->guard])
        return;
    for (unsigned way = 0; way < way_count(emitter); way++) {
        take_way(emitter, way);
        if (line->is_stored)
            put_text(emitter, node, "__builtin_prefetch((const void *)(state->windows[%u].origins[i`] + %d), 0, 2);\n",
                     line->guard, line->offset);
        else
            put_text(emitter, node, "__builtin_prefetch((const void *)(ahead[%u][i`] + %d), 0, 2);\n", line->guard,
                     line->offset);
    }
    emitter->next_line++;
    emitter->nodes_since_line = 0;
}

void emit_nodes(struct emitter *emitter, enum domain domain, unsigned stage)
{
    node_id order[MAX_NODES];
    const unsigned count = order_nodes(emitter->schedule, emitter->graph, domain, stage, order);
    emitter->domain = domain;
    emitter->stage = stage;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned way = 0; way < way_count(emitter); way++) {
            take_way(emitter, way);
            emit_node(emitter, order[i]);
        }
        if (emitter->schedule->of[order[i]].is_checked)
            check_for_nans(emitter, order[i]);
        if (domain == IN_LOOP && emitter->schedule->nodes_per_line)
            prefetch_if_due(emitter, &emitter->graph->nodes[order[i]]);
    }
    check_for_nans(emitter, 0);
    emitter->way[0] = 0;
}
