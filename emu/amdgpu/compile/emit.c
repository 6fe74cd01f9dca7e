#include "emu/amdgpu/compile/emit.h"

#include <stdarg.h>

enum { MAX_LINE_BYTES = 1024 };

struct emitter {
    FILE *out;
    const struct graph *graph;
    const struct schedule *schedule;
    unsigned group_parts;
    enum domain domain; /* being written */
    unsigned stage;
    char way[2]; /* what follows the names of its variables */
    bool is_placed[MAX_GUARDS];
    unsigned next_line, nodes_since_line;
    node_id unchecked; /* waits for another, since one comparison finds the NaNs of two */
};

static const char *const type_names[] = {
    [TYPE_VEC] = "vec",
    [TYPE_VEC64] = "struct vec64",
    [TYPE_MASK] = "mask32",
    [TYPE_ADDRESSES] = "struct lane_addresses",
    [TYPE_PLACEMENT] = "struct placement",
    [TYPE_DWORDS] = "struct dwords",
};

static void emit_row(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    if (node->kind == NODE_SGPR)
        fputs(node->text, emitter->out);
    else if (node->domain == PART_ROW)
        fprintf(emitter->out, "work->rows[%u + %s%s]", emitter->schedule->of[id].row,
                emitter->domain == PART_ROW ? "lane_part" : "part", emitter->way);
    else
        fprintf(emitter->out, "work->rows[%u]", emitter->schedule->of[id].row);
}

static void emit_element(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    if (node->kind == NODE_CONSTANT) {
        fputs(node->text, emitter->out);
        return;
    }
    if (node->kind == NODE_SCALAR)
        fprintf(emitter->out, "*(const uint32_t *)(in_window(&state->windows[%u], ",
                emitter->graph->nodes[node->in[1]].number);
    emit_row(emitter, node->kind == NODE_SCALAR ? node->in[1] : id);
    fprintf(emitter->out, "[slot%s]", emitter->way);
    if (node->kind == NODE_SCALAR)
        fprintf(emitter->out, ") + %d)", (int32_t)node->number);
}

static void emit_value(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    FILE *out = emitter->out;
    if (node->kind == NODE_CONSTANT || (emitter->domain == IN_LOOP && node->domain != IN_LOOP)) {
        fputs("splat_i32(", out);
        emit_element(emitter, id);
        fputs(")", out);
    } else if (node->kind == NODE_SGPR || node->kind == NODE_FIRST_LANES || computed_in(node) != emitter->domain) {
        fputs("((const vec *)", out);
        emit_row(emitter, id);
        fputs(")[part]", out);
    } else if (emitter->domain == IN_LOOP && !is_leaf(node) && emitter->schedule->of[id].stage != emitter->stage) {
        fprintf(out, "kept%u[i%s]", id, emitter->way);
    } else {
        fprintf(out, "n%u%s", id, emitter->way);
    }
}

static void emit_first_part(const struct emitter *emitter, node_id id)
{
    if (emitter->graph->nodes[id].domain == IN_LOOP)
        fprintf(emitter->out, "kept%u", id);
    else
        fprintf(emitter->out, "work->rows[%u]", emitter->schedule->of[id].row);
}

/* `node` gives the inputs. */
static void emit_text(const struct emitter *emitter, const struct node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static void emit_text(const struct emitter *emitter, const struct node *node, const char *format, ...)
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
        case '$': emit_value(emitter, node->in[*++rest - '0']); break;
        case '#': emit_element(emitter, node->in[*++rest - '0']); break;
        case '@': emit_first_part(emitter, node->in[*++rest - '0']); break;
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
        emit_text(emitter, node, "kept%u[i`] = n%u`;\n", id, id);
    else if (own->is_kept)
        emit_text(emitter, node, "((vec *)work->rows[%u%s])[part] = n%u;\n", own->row,
                  node->domain == PART_ROW ? " + lane_part" : "", id);
}

static void emit_definition(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    emit_text(emitter, node, "const %s n%u` = %s;\n", type_names[node->type], id, node->text);
    emit_keeping(emitter, id);
}

/* A window that moves changes the offsets of the parts before, so all start again. */
static void emit_row_guard(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    emit_text(emitter, node,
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
    emit_text(emitter, node, "window = &state->windows[%u];\n", node->number);
    emit_definition(emitter, id);
    emit_text(emitter, node, "if (n%u`.has_missed) { guard = %u; address = n%u`.address; goto unplaced; }\n", id,
              node->number, id);
    if (emitter->schedule->nodes_per_line)
        emit_text(emitter, node, "ahead[%u][i`] = look_ahead(&window->origins[i`], n%u`.origin);\n", node->number, id);
    if (guard->stores)
        emit_text(emitter, node, "stage_place(&work->places%u, slot`, part`, n%u`, %d);\n", node->number, id,
                  guard->has_pattern);
}

static void emit_node(const struct emitter *emitter, node_id id)
{
    const struct node *node = &emitter->graph->nodes[id];
    switch (node->kind) {
    case NODE_GUARD: emit_guard(emitter, id); break;
    case NODE_ROW_GUARD: emit_row_guard(emitter, id); break;
    case NODE_FIRST_LANES: break;
    case NODE_ASSUMPTION: emit_text(emitter, node, "violated |= $0;\n"); break;
    case NODE_WAY:
        emit_text(emitter, node, "strayed |= (slot_set)bits_of_mask32(%s) << part * VEC_LANES & active;\n", node->text);
        break;
    case NODE_STORE: emit_text(emitter, node, "%s;\n", node->text); break;
    case NODE_RARE: emit_text(emitter, node, "if (UNLIKELY(any_mask32(%s))) goto miss;\n", node->text); break;
    case NODE_BITS:
        emit_text(emitter, node, "put_lane_flags(&work->rows[%u][slot`], part`, $0);\n", emitter->schedule->of[id].row);
        break;
    default: emit_definition(emitter, id);
    }
}

static unsigned way_count(const struct emitter *emitter)
{
    return emitter->domain == IN_LOOP ? emitter->schedule->ways : 1;
}

static void take_way(struct emitter *emitter, unsigned way)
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
        emit_text(emitter, &check, "nans |= unordered_f32($0, $1) & $2;\n");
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
            emit_text(emitter, node, "__builtin_prefetch((const void *)(state->windows[%u].origins[i`] + %d));\n",
                      line->guard, line->offset);
        else
            emit_text(emitter, node, "__builtin_prefetch((const void *)(ahead[%u][i`] + %d));\n", line->guard,
                      line->offset);
    }
    emitter->next_line++;
    emitter->nodes_since_line = 0;
}

static void emit_nodes(struct emitter *emitter, enum domain domain, unsigned stage)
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

static void open_row_loop(const struct emitter *emitter)
{
    fputs("for (int part = 0; part < ROW_PARTS; part++) {\n"
          "if (ROW_PARTS > 1 && !(active >> part * VEC_LANES & low_bits(VEC_LANES))) continue;\n",
          emitter->out);
}

/* Collects the first lanes of VGPRs in rows, and tests the other lanes against them. */
static void emit_first_lanes(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    const struct node *exec = &graph->nodes[graph->first_exec];
    emitter->domain = IN_LOOP;
    fputs("vec all_errors = {0};\n"
          "for (slot_set rest = active & ~missed; rest; rest &= rest - 1) {\n"
          "const size_t slot = lowest_slot(rest);\n"
          "const vec *const vgprs = (const vec *)gang->vgprs[slot];\n"
          "UNROLLED_IF_WIDE\n"
          "for (int part = 0; part < VREG_PARTS; part++) {\n"
          "vec errors = all_errors;\n",
          emitter->out);
    for (unsigned id = 1; id < graph->node_count; id++)
        if (graph->nodes[id].kind == NODE_FIRST_LANES && emitter->schedule->of[id].is_used)
            fprintf(emitter->out,
                    "errors |= take_first_lane(&work->rows[%u + part][slot], &vgprs[%u * VREG_PARTS], part, %s);\n",
                    emitter->schedule->of[id].row, graph->nodes[id].number, graph->nodes[id].text);
    emit_text(emitter, exec,
              "all_errors = select_i32(%s, errors, all_errors);\n}\n}\n"
              "slot_set irregular = is_zero(all_errors) ? 0 : active;\n",
              exec->text);
}

static void emit_part_rows(struct emitter *emitter)
{
    emit_first_lanes(emitter);
    fputs("part_rows:\nfor (int lane_part = 0; lane_part < VREG_PARTS; lane_part++) {\n", emitter->out);
    open_row_loop(emitter);
    emitter->domain = PART_ROW;
    emit_text(emitter, &emitter->graph->nodes[emitter->graph->first_exec],
              "const mask32 running = lanes_of_part(active & ~(missed | irregular), part);\n"
              "const mask32 on = running & has_lanes_in($0, lane_part), any_on = running & overlap_i32($0, $0);\n"
              "mask32 violated = mask32_of_bits(0);\n");
    emit_nodes(emitter, PART_ROW, 0);
    fputs("irregular |= (slot_set)bits_of_mask32(violated & on) << part * VEC_LANES;\n}\n}\n"
          "if (UNLIKELY(missed | irregular)) missed = add_misses(gang, state, missed, irregular, CAUTION_STRIDES);\n",
          emitter->out);
}

/* Leaves for such a part what later code reads of it. */
static void emit_idle_skip(struct emitter *emitter, unsigned stage)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    const struct node *exec = &graph->nodes[graph->first_exec];
    fputs("if (!any_mask32(mask32_of_bits(0)", emitter->out);
    for (unsigned way = 0; way < way_count(emitter); way++) {
        take_way(emitter, way);
        emit_text(emitter, exec, " | %s", exec->text);
    }
    fputs(")) {\n", emitter->out);
    for (unsigned way = 0; way < way_count(emitter); way++) {
        take_way(emitter, way);
        for (unsigned id = 1; id < graph->node_count; id++) {
            const struct node *node = &graph->nodes[id];
            if (!schedule->of[id].is_used || stage != 0)
                continue;
            if (node->kind == NODE_FETCH)
                emit_text(emitter, node, "@0[i`] = (vec){0};\n");
            if (node->kind == NODE_BITS)
                emit_text(emitter, node, "put_lane_flags(&work->rows[%u][slot`], part`, mask32_of_bits(0));\n",
                          schedule->of[id].row);
            if (node->kind == NODE_GUARD && graph->guards[node->number].stores)
                emit_text(emitter, node, "work->places%u.lanes[slot`][part`] = 0;\n", node->number);
        }
    }
    fputs("continue;\n}\n", emitter->out);
}

static void open_part_loop(struct emitter *emitter, unsigned stage)
{
    fprintf(emitter->out, "#pragma GCC unroll 1\nfor (size_t i = 0; i < %u; i += %u) {\n", emitter->group_parts,
            emitter->schedule->ways);
    emitter->domain = IN_LOOP;
    for (unsigned way = 0; way < way_count(emitter); way++) {
        take_way(emitter, way);
        emit_text(emitter, NULL,
                  "const size_t i` = i + %u, slot` = i` < VREG_PARTS ? first : last, half` = %s;\n"
                  "const int part` = i` %% VREG_PARTS;\n"
                  "vec *const vgprs` = (vec *)(i` < VREG_PARTS ? first_vgprs : last_vgprs) + part`;\n"
                  "const vec lanes` = lane_numbers(part`) + (uint32_t)half` * WAVE_LANES;\n",
                  way, is_wave64(emitter->graph) ? "i` / VREG_PARTS" : "0");
    }
    if (emitter->schedule->skips_idle)
        emit_idle_skip(emitter, stage);
}

static void emit_commit(struct emitter *emitter)
{
    const struct schedule *schedule = emitter->schedule;
    if (schedule->checks_nans)
        fputs("if (UNLIKELY(any_mask32(nans))) { state->misses[CAUTION_NANS]++; goto miss; }\n", emitter->out);
    for (const struct late_way *way = emitter->graph->late_ways;
         way < emitter->graph->late_ways + emitter->graph->late_way_count; way++)
        fprintf(emitter->out,
                "if (UNLIKELY(strays(work->rows[%u], first, last, %d, %d))) { state->misses[CAUTION_BRANCHES]++; goto "
                "miss; }\n",
                schedule->of[way->bits].row, is_wave64(emitter->graph), way->has_any);
    open_part_loop(emitter, schedule->stage_count);
    for (unsigned i = 0; i < schedule->staged_count; i++)
        for (unsigned way = 0; way < way_count(emitter); way++) {
            take_way(emitter, way);
            emit_text(emitter, NULL, "vgprs`[%u * VREG_PARTS] = staged[%u][i`];\n", schedule->staged_vgprs[i], i);
        }
    fputs("}\n", emitter->out);
}

/* An odd wave that is left over is paired with itself, which gives the same results twice. */
static void emit_wave_loop(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    FILE *out = emitter->out;
    fprintf(out,
            "for (slot_set rest = active & ~missed; rest;) {\n"
            "const slot_set others = rest & (rest - 1);\n"
            "const size_t first = lowest_slot(rest), last = %s;\n"
            "uint8_t *const first_vgprs = gang->vgprs[first], *const last_vgprs = gang->vgprs[last];\n"
            "unsigned guard;\nuint64_t address;\n"
            "mask32 nans = mask32_of_bits(0);\n"
            "vec staged[%u][%u];\nuintptr_t ahead[%u][MOST_GROUP_PARTS];\n",
            is_wave64(graph)             ? "first + 1"
            : schedule->group_slots == 2 ? "lowest_slot(others ? others : rest)"
                                         : "first",
            schedule->staged_count + 1, emitter->group_parts, graph->guard_count + 1);
    for (unsigned id = 1; id < graph->node_count; id++)
        if (schedule->of[id].is_kept && graph->nodes[id].domain == IN_LOOP)
            fprintf(out, "%s kept%u[%u] __attribute__((aligned(64)));\n", type_names[graph->nodes[id].type], id,
                    emitter->group_parts);
    for (unsigned stage = 0; stage < schedule->stage_count; stage++) {
        open_part_loop(emitter, stage);
        emit_nodes(emitter, IN_LOOP, stage);
        fputs("}\n", out);
    }
    emit_commit(emitter);
    fprintf(out,
            "goto next;\n"
            "unplaced:\n"
            "if (HOST_NAME(open_window)(gang, state, guard, address) && ++tries <= %u) continue;\n"
            "miss:\n"
            "missed |= 1u << first | 1u << last;\n"
            "next:\n"
            "rest = %s;\n"
            "}\n",
            GANG_SLOTS * graph->guard_count, schedule->group_slots == 2 ? "others & (others - 1)" : "others");
}

/* A result may be another register as it was, so all are read before any is written. */
static void emit_sgpr_writes(struct emitter *emitter)
{
    const node_id *sgprs = emitter->schedule->sgprs;
    open_row_loop(emitter);
    emit_nodes(emitter, LATE_ROW, 0);
    for (unsigned row = 0; row <= ROW_FIRST_TEMPORARY; row++) {
        if (!sgprs[row])
            continue;
        fprintf(emitter->out, "const vec row%u = ", row);
        emit_value(emitter, sgprs[row]);
        fputs(";\n", emitter->out);
    }
    for (unsigned row = 0; row <= ROW_FIRST_TEMPORARY; row++)
        if (sgprs[row])
            fprintf(emitter->out, "put_slots(gang->rows[%u], part, active & ~missed, row%u);\n", row, row);
    fputs("}\n", emitter->out);
}

static void emit_words(FILE *out, const uint32_t *words, size_t count, unsigned shift)
{
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%u,", words[i] << shift);
}

static void emit_patterns(const struct emitter *emitter)
{
    FILE *out = emitter->out;
    for (unsigned number = 0; number < emitter->graph->guard_count; number++) {
        const struct guard *guard = &emitter->graph->guards[number];
        if (!guard->has_pattern)
            continue;
        fprintf(out, "static const vreg differences%u = {.u32 = {", number);
        emit_words(out, guard->pattern.differences, WAVE_LANES, 0);
        fputs("}};\n", out);
        if (guard->stores) {
            fprintf(out, "static const vreg offsets%u = {.u32 = {", number);
            emit_words(out, guard->pattern.differences, WAVE_LANES, guard->shift);
            fputs("}};\n", out);
        }
        if (guard->needs_layout) {
            fprintf(out, "static const union { uint32_t words[%u]; struct pattern pattern; } layout%u = {{",
                    guard->pattern.word_count, number);
            emit_words(out, guard->pattern.words, guard->pattern.word_count, 0);
            fputs("}};\n", out);
        }
    }
}

static void emit_workspace(const struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    FILE *out = emitter->out;
    fprintf(out, "struct {\nuint32_t rows[%u][GANG_SLOTS];\n", emitter->schedule->row_count + 1);
    for (unsigned i = 0; i < graph->guard_count; i++)
        if (graph->guards[i].stores)
            fprintf(out, "struct staged_places places%u;\n", i);
    for (unsigned i = 0; i < graph->store_count; i++)
        fprintf(out, "vreg data%u[GANG_SLOTS][%u];\n", i,
                (graph->stores[i].bytes + 3U) / 4 * graph->stores[i].address_count);
    fputs("} *const work = state->workspace;\n"
          "_Static_assert(sizeof *work <= SEGMENT_WORKSPACE_BYTES, \"too much is staged\");\n",
          out);
}

static void emit_stores(const struct emitter *emitter)
{
    FILE *out = emitter->out;
    for (unsigned i = 0; i < emitter->graph->store_count; i++) {
        const struct store *store = &emitter->graph->stores[i];
        const struct guard *guard = &emitter->graph->guards[store->guard];
        fprintf(out, "static const struct staged_store store%u = {%u, %u, %u, %d, %d, {%d, %d}", i, store->bytes,
                store->half_shift, store->address_count, is_adjacent(guard, store->bytes), store->adds,
                store->offsets[0], store->offsets[1]);
        if (guard->has_pattern)
            fprintf(out, ", &offsets%u", store->guard);
        fprintf(out, "};\nHOST_NAME(store_staged)(&store%u, &work->places%u, work->data%u[0], active & ~missed);\n", i,
                store->guard, i);
    }
}

static void emit_description(const struct emitter *emitter, unsigned number)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    FILE *out = emitter->out;
    unsigned word_count = 0, dirty_sgprs = 0;
    for (unsigned word = 0; word < VGPR_WORDS; word++)
        word_count = schedule->uses[word].named ? word + 1 : word_count;
    for (unsigned row = 0; row < ROW_SLOT_EXEC; row++)
        dirty_sgprs = schedule->sgprs[row] && sgprs_dirtied_by(ir_scalar(row, 1)) ? row + 1 : dirty_sgprs;
    const unsigned offset = (unsigned)(graph->first->place.pc - graph->flow->start);
    const struct segment_exit exit = graph->exit;
    unsigned opcode_count = 0;
    for (unsigned i = 0; i < graph->instruction_count; i++)
        opcode_count += graph->steps[i]->instruction.count;
    fprintf(out,
            "static const struct segment LOCAL(segment%u) = {LOCAL(run%u_%x), %u, %#xu, %u, %u, %d, %d, %u,\n"
            "{%d, %d, %#xu, %lld, %lld}, %u, %u, %u,\n(const uint16_t[]){",
            number, number, offset, offset, graph->first->place.mode, graph->instruction_count, dirty_sgprs,
            schedule->sgprs[SGPR_EXEC_LO] || schedule->sgprs[SGPR_EXEC_HI], graph->is_unrolled, graph->hints.cautions,
            exit.kind, exit.on_nonzero, exit.mode, (long long)exit.fallen, (long long)exit.taken, opcode_count,
            word_count, graph->guard_count);
    for (unsigned i = 0; i < graph->instruction_count; i++)
        for (unsigned half = 0; half < graph->steps[i]->instruction.count; half++)
            fprintf(out, "%u,", graph->steps[i]->instruction.operations[half].mnemonic);
    fputs("},\n", out);
    fputs("(const struct first_uses[]){", out);
    for (unsigned word = 0; word < word_count; word++)
        fprintf(out, "{%#xu, %#xu, %#xu}, ", schedule->uses[word].named, schedule->uses[word].needed,
                schedule->uses[word].overwritten);
    fputs("{0}},\n(const struct guard_site[]){", out);
    for (const struct guard *guard = graph->guards; guard < graph->guards + graph->guard_count; guard++)
        fprintf(out, "{%u, %d, %d, %u, %d, %d, %d, %d}, ", guard->site.offset, guard->site.reach_start,
                guard->site.reach_end, guard->site.rights, guard->site.is_lds, guard->has_pattern,
                guard->site.is_narrow, guard->site.is_general);
    fputs("{0}}};\n\n", out);
}

void emit_segment(FILE *out, const struct graph *graph, const struct schedule *schedule, unsigned number)
{
    struct emitter emitter = {out, graph, schedule, graph->host->part_count * schedule->group_slots};
    fprintf(out,
            "static slot_set LOCAL(run%u_%x)(struct gang *gang, struct segment_state *state)\n{\n"
            "const slot_set active = gang->active;\nslot_set missed = 0, strayed = 0;\nmask32 flag;\n"
            "struct window *window;\nunsigned tries = 0;\n",
            number, (unsigned)(graph->first->place.pc - graph->flow->start));
    emit_workspace(&emitter);
    emit_patterns(&emitter);
    fputs("early_rows:\n", out);
    open_row_loop(&emitter);
    emit_nodes(&emitter, EARLY_ROW, 0);
    fputs("}\n", out);
    if (graph->has_ways)
        fputs("if (strayed) missed = add_misses(gang, state, missed, strayed, CAUTION_BRANCHES);\n", out);
    fputs("if (missed == active) return missed;\n", out);
    if (schedule->has_part_rows)
        emit_part_rows(&emitter);
    if (schedule->loop_nodes)
        emit_wave_loop(&emitter);
    emit_sgpr_writes(&emitter);
    emit_stores(&emitter);
    if (graph->owes_fence)
        fputs("fence_guest_memory(gang);\n", out);
    fputs("return missed;\n}\n", out);
    emit_description(&emitter, number);
}

void emit_exports(FILE *out, unsigned count)
{
    fprintf(out, "const struct exports LOCAL(exports) = {%u, (const struct segment *const[]){", count);
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "&LOCAL(segment%u), ", i);
    fputs("}};\n", out);
}
