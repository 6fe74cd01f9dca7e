/* The loop over a gang's waves, in which each either misses or commits. */
#include "emu/amdgpu/compile/statements.h"

/* Parts with no lane on get only what later code reads of them. */
static void emit_idle_skip(struct emitter *emitter, unsigned stage)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    const struct node *exec = &graph->nodes[graph->first_exec];
    fputs("if (!any_mask32(mask32_of_bits(0)", emitter->out);
    for (unsigned way = 0; way < way_count(emitter); way++) {
        take_way(emitter, way);
        put_text(emitter, exec, " | %s", exec->text);
    }
    fputs(")) {\n", emitter->out);
    for (unsigned way = 0; way < way_count(emitter); way++) {
        take_way(emitter, way);
        for (unsigned id = 1; id < graph->node_count; id++) {
            const struct node *node = &graph->nodes[id];
            if (!schedule->of[id].is_used || stage != 0)
                continue;
            if (node->kind == NODE_FETCH)
                put_text(emitter, node, "@0[i`] = (vec){0};\n");
            if (node->kind == NODE_BITS)
                put_text(emitter, node, "put_lane_flags(&work->rows[%u][slot`], part`, mask32_of_bits(0));\n",
                         schedule->of[id].row);
            if (node->kind == NODE_GUARD && graph->guards[node->number].stages)
                put_text(emitter, node, "work->places%u.lanes[slot`][part`] = 0;\n", node->number);
            if (node->kind == NODE_GUARD && graph->guards[node->number].stores_at_once)
                put_text(emitter, node, "lanes%u[i`] = mask32_of_bits(0);\n", node->number);
        }
    }
    fputs("continue;\n}\n", emitter->out);
}

static void open_part_loop(struct emitter *emitter, unsigned stage)
{
    fprintf(emitter->out, "#pragma GCC unroll 1\nfor (size_t i = 0; i < %u; i += %u) {\n", emitter->group_parts,
            emitter->schedule->ways);
    if (emitter->schedule->ways < emitter->group_parts) /* or scalars would be spread beforehand, into spills */
        fputs("__asm__ volatile(\"\" ::: \"memory\");\n", emitter->out);
    emitter->domain = IN_LOOP;
    for (unsigned way = 0; way < way_count(emitter); way++) {
        take_way(emitter, way);
        put_text(emitter, NULL,
                 "const size_t i` = i + %u, slot` = i` < VREG_PARTS ? first : last, half` = %s;\n"
                 "const int part` = i` %% VREG_PARTS;\n"
                 "vec *const vgprs` = (vec *)(i` < VREG_PARTS ? first_vgprs : last_vgprs) + part`;\n"
                 "const vec lanes` = lane_numbers(part`) + (uint32_t)half` * WAVE_LANES;\n",
                 way, is_wave64(emitter->graph) ? "i` / VREG_PARTS" : "0");
    }
    if (emitter->schedule->skips_idle)
        emit_idle_skip(emitter, stage);
}

/* All the parts of one instruction come before any of the next, which may write to the same place. */
static void emit_store(const struct emitter *emitter, unsigned number)
{
    const struct store *store = &emitter->graph->stores[number];
    for (unsigned which = 0; which < store->address_count; which++)
        fprintf(emitter->out,
                "UNROLLED_IF_WIDE\nfor (size_t i = 0; i < %u; i++)\n"
                "store_in_row(origins[%u][i], %d, lanes%u[i], &data%u[i][%u], %u, %u);\n",
                emitter->group_parts, store->guard, store->offsets[which], store->guard, number,
                which * stored_dwords(store) / store->address_count, store->half_shift, store->bytes);
}

/* A wave that is paired with itself adds once. */
static void emit_add(const struct emitter *emitter, unsigned number)
{
    const struct store *store = &emitter->graph->stores[number];
    const bool has_pattern = emitter->graph->guards[store->guard].has_pattern;
    fprintf(emitter->out,
            "UNROLLED\nfor (size_t i = 0; i < %u; i += VREG_PARTS)\nif (i == 0 || first != last)\n"
            "add_in_wave(&origins[%u][i], %d, (const vec *)&offsets%u + %s, &lanes%u[i], data%u[i], %d);\n",
            emitter->group_parts, store->guard, store->offsets[0], store->guard, has_pattern ? "0" : "i", store->guard,
            number, has_pattern);
}

static void emit_commit(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    if (schedule->checks_nans)
        fputs("if (UNLIKELY(any_mask32(nans))) { state->misses[CAUTION_NANS]++; goto miss; }\n", emitter->out);
    for (const struct late_branch *branch = graph->late_branches;
         branch < graph->late_branches + graph->late_branch_count; branch++)
        fprintf(emitter->out,
                "if (UNLIKELY(goes_astray(work->rows[%u], first, last, %d, %d)))\n"
                "{ state->misses[CAUTION_BRANCHES]++; goto miss; }\n",
                schedule->of[branch->bits].row, is_wave64(graph), branch->has_any);
    open_part_loop(emitter, schedule->stage_count);
    for (unsigned i = 0; i < schedule->staged_count; i++)
        for (unsigned way = 0; way < way_count(emitter); way++) {
            take_way(emitter, way);
            put_text(emitter, NULL, "vgprs`[%u * VREG_PARTS] = staged[%u][i`];\n", schedule->staged_vgprs[i], i);
        }
    fputs("}\n", emitter->out);
    for (unsigned i = 0; i < graph->store_count; i++)
        if (!graph->stores[i].is_staged)
            (graph->stores[i].adds ? emit_add : emit_store)(emitter, i);
}

static void emit_arrays(const struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    const unsigned parts = emitter->group_parts;
    FILE *out = emitter->out;
    fprintf(out, "vec staged[%u][%u];\nuintptr_t ahead[%u][%u];\nuint8_t *origins[%u][%u];\n",
            emitter->schedule->staged_count + 1, parts, graph->guard_count + 1, parts, graph->guard_count + 1, parts);
    for (unsigned i = 0; i < graph->guard_count; i++)
        if (graph->guards[i].stores_at_once)
            fprintf(out, "mask32 lanes%u[%u];\n", i, parts);
    for (unsigned i = 0; i < graph->guard_count; i++)
        if (graph->guards[i].adds && !graph->guards[i].has_pattern)
            fprintf(out, "vec offsets%u[%u];\n", i, parts);
    for (unsigned i = 0; i < graph->store_count; i++)
        if (!graph->stores[i].is_staged)
            fprintf(out, "vec data%u[%u][%u];\n", i, parts, stored_dwords(&graph->stores[i]));
    for (unsigned id = 1; id < graph->node_count; id++)
        if (emitter->schedule->of[id].is_kept && graph->nodes[id].domain == IN_LOOP)
            fprintf(out, "%s kept%u[%u] __attribute__((aligned(64)));\n", type_name_of(&graph->nodes[id]), id, parts);
}

/* An odd wave that is left over is paired with itself, which gives the same results twice. */
void emit_wave_loop(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    FILE *out = emitter->out;
    fputs("slot_set rest = active & ~missed;\nwaves:;\n", out);
    for (unsigned guard = 0; guard < graph->guard_count; guard++)
        fprintf(out, "const struct window window%u = copy_of_window(&state->windows[%u]);\n", guard, guard);
    fprintf(out,
            "while (rest) {\n"
            "const slot_set others = rest & (rest - 1);\n"
            "const size_t first = lowest_slot(rest), last = %s;\n"
            "uint8_t *const first_vgprs = gang->vgprs[first], *const last_vgprs = gang->vgprs[last];\n"
            "unsigned guard;\nuint64_t address;\n"
            "mask32 nans = mask32_of_bits(0);\n",
            is_wave64(graph)             ? "first + 1"
            : schedule->group_slots == 2 ? "lowest_slot(others ? others : rest)"
                                         : "first");
    emit_arrays(emitter);
    for (unsigned stage = 0; stage < schedule->stage_count; stage++) {
        open_part_loop(emitter, stage);
        emit_nodes(emitter, IN_LOOP, stage);
        fputs("}\n", out);
    }
    emit_commit(emitter);
    fprintf(out,
            "goto next;\n"
            "unplaced:\n"
            "if (HOST_NAME(open_window)(gang, state, guard, address) && ++tries <= %u) goto waves;\n"
            "miss:\n"
            "missed |= 1u << first | 1u << last;\n"
            "next:\n"
            "rest = %s;\n"
            "}\n",
            GANG_SLOTS * graph->guard_count, schedule->group_slots == 2 ? "others & (others - 1)" : "others");
}
