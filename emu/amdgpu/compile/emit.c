#include "emu/amdgpu/compile/emit.h"

#include "emu/amdgpu/compile/statements.h"

static void open_row_loop(const struct emitter *emitter)
{
    fputs("for (int part = 0; part < ROW_PARTS; part++) {\n"
          "if (ROW_PARTS > 1 && !(active >> part * VEC_LANES & low_bits(VEC_LANES))) continue;\n",
          emitter->out);
}

/* Collects the first lanes of VGPRs in rows, and tests the other lanes against them. */
static void emit_first_lanes(struct emitter *emitter, bool of_settled)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    const struct node *exec = &graph->nodes[graph->first_exec];
    emitter->domain = IN_LOOP;
    fprintf(emitter->out,
            "for (slot_set rest = active & ~(missed | %s); rest; rest &= rest - 1) {\n"
            "const size_t slot = lowest_slot(rest);\n"
            "const vec *const vgprs = (const vec *)gang->vgprs[slot];\n"
            "UNROLLED_IF_WIDE\n"
            "for (int part = 0; part < VREG_PARTS; part++) {\n"
            "vec errors = all_errors;\n",
            of_settled ? "state->tested" : "0");
    for (unsigned id = 1; id < graph->node_count; id++) {
        const struct node *node = &graph->nodes[id];
        if (node->kind == NODE_FIRST_LANES && schedule->of[id].is_used &&
            vgpr_filter_has(&schedule->settled, node->number) == of_settled)
            fprintf(emitter->out,
                    "errors |= take_first_lane(&first_lanes[%u + part][slot], &vgprs[%u * VREG_PARTS], part, %s);\n",
                    schedule->of[id].row, node->number, node->text);
    }
    put_text(emitter, exec, "all_errors = select_i32(%s, errors, all_errors);\n}\n}\n", exec->text);
}

static void emit_part_rows(struct emitter *emitter)
{
    fputs("uint32_t (*const first_lanes)[GANG_SLOTS] = state->first_lanes;\nvec all_errors = {0};\n", emitter->out);
    emit_first_lanes(emitter, true);
    emit_first_lanes(emitter, false);
    fputs("slot_set irregular = is_zero(all_errors) ? 0 : active;\n"
          "state->tested |= active & ~(missed | irregular);\n"
          "part_rows:\nfor (int lane_part = 0; lane_part < VREG_PARTS; lane_part++) {\n",
          emitter->out);
    open_row_loop(emitter);
    emitter->domain = PART_ROW;
    put_text(emitter, &emitter->graph->nodes[emitter->graph->first_exec],
             "const mask32 running = lanes_of_part(active & ~(missed | irregular), part);\n"
             "const mask32 on = running & has_lanes_in($0, lane_part), any_on = running & overlap_i32($0, $0);\n"
             "mask32 violated = mask32_of_bits(0);\n");
    emit_nodes(emitter, PART_ROW, 0);
    fputs("irregular |= (slot_set)bits_of_mask32(violated & on) << part * VEC_LANES;\n}\n}\n"
          "if (UNLIKELY(missed | irregular)) missed = add_misses(gang, state, missed, irregular, CAUTION_STRIDES);\n",
          emitter->out);
}

static void emit_zeroing(const struct emitter *emitter)
{
    const struct first_uses *uses = emitter->schedule->uses;
    fputs("if (active & ~state->zeroed) {\nstate->zeroed |= active;\n", emitter->out);
    for (unsigned word = 0; word < VGPR_WORDS; word++)
        if (uses[word].named)
            fprintf(emitter->out, "zero_if_stale(gang, %u, (struct first_uses){%#xu, %#xu, %#xu});\n", word,
                    uses[word].named, uses[word].needed, uses[word].overwritten);
    fputs("}\n", emitter->out);
}

static void emit_alias_tests(const struct emitter *emitter)
{
    const struct guard *guards = emitter->graph->guards;
    for (unsigned store = 0; store < emitter->graph->guard_count; store++)
        for (unsigned load = 0; load < emitter->graph->guard_count; load++)
            if (guards[store].stores_at_once && guards[load].site.rights & ACCESS_READ && !guards[load].site.is_lds &&
                !guards[store].site.is_lds)
                fprintf(emitter->out,
                        "if (UNLIKELY(windows_meet(&state->windows[%u], %d, %d, &state->windows[%u], %d, %d)))\n"
                        "return add_misses(gang, state, missed, active, CAUTION_ALIASES);\n",
                        store, guards[store].site.reach_start, guards[store].site.reach_end, load,
                        guards[load].site.reach_start, guards[load].site.reach_end);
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
        put_value(emitter, sgprs[row]);
        fputs(";\n", emitter->out);
    }
    for (unsigned row = 0; row <= ROW_FIRST_TEMPORARY; row++)
        if (sgprs[row])
            fprintf(emitter->out, "put_slots(gang->rows[%u], part, active & ~missed, row%u);\n", row, row);
    fputs("}\n", emitter->out);
    if (sgprs[SGPR_EXEC_LO] || sgprs[SGPR_EXEC_HI])
        fprintf(emitter->out, "gang_note_exec_of(gang, active, %d);\n", is_wave64(emitter->graph));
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
        if (guard->site.rights & ACCESS_WRITE) {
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
        if (graph->guards[i].stages)
            fprintf(out, "struct staged_places places%u;\n", i);
    for (unsigned i = 0; i < graph->store_count; i++)
        if (graph->stores[i].is_staged)
            fprintf(out, "vreg data%u[GANG_SLOTS][%u];\n", i, stored_dwords(&graph->stores[i]));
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
        if (!store->is_staged)
            continue;
        fprintf(out, "static const struct staged_store store%u = {%u, %u, %u, %d, {%d, %d}", i, store->bytes,
                store->half_shift, store->address_count, is_adjacent(guard, store->bytes), store->offsets[0],
                store->offsets[1]);
        if (guard->has_pattern)
            fprintf(out, ", &offsets%u", store->guard);
        fprintf(out, "};\nHOST_NAME(store_staged)(&store%u, &work->places%u, work->data%u[0], active & ~missed);\n", i,
                store->guard, i);
    }
}

static void emit_filter(FILE *out, const struct vgpr_filter *filter)
{
    fputs("{{", out);
    for (unsigned i = 0; i < FILTER_WORDS; i++)
        fprintf(out, "%#llxu,", (unsigned long long)filter->words[i]);
    fputs("}},\n", out);
}

static void emit_description(const struct emitter *emitter, unsigned number)
{
    const struct graph *graph = emitter->graph;
    const struct schedule *schedule = emitter->schedule;
    FILE *out = emitter->out;
    unsigned vgpr_count = 0, dirty_sgprs = 0;
    for (unsigned word = 0; word < VGPR_WORDS; word++)
        vgpr_count = schedule->uses[word].named ? (word + 1) * VGPRS_PER_WORD : vgpr_count;
    for (unsigned row = 0; row < ROW_SLOT_EXEC; row++)
        dirty_sgprs = schedule->sgprs[row] && sgprs_dirtied_by(ir_scalar(row, 1)) ? row + 1 : dirty_sgprs;
    const unsigned offset = (unsigned)(graph->first->place.pc - graph->flow->start);
    const struct segment_exit exit = graph->exit;
    const unsigned instruction_count = graph->instruction_count / (graph->optional_trips + 1);
    unsigned opcode_count = 0;
    for (unsigned i = 0; i < instruction_count; i++)
        opcode_count += graph->steps[i]->instruction.count;
    fprintf(out,
            "static const struct segment LOCAL(segment%u) = {LOCAL(run%u_%x), %u, %#xu, %u, %u, %d, %d, %u,\n"
            "{%d, %d, %#xu, %lld, %lld}, %u, %u, %u, %u,\n",
            number, number, offset, offset, graph->first->place.mode, instruction_count, dirty_sgprs, graph->signals,
            graph->is_unrolled, graph->hints.cautions, exit.kind, exit.on_nonzero, exit.mode, (long long)exit.fallen,
            (long long)exit.taken, opcode_count, vgpr_count, graph->guard_count, schedule->first_lane_rows);
    emit_filter(out, &schedule->written);
    emit_filter(out, &schedule->settled);
    fputs("(const uint16_t[]){", out);
    for (unsigned i = 0; i < instruction_count; i++)
        for (unsigned half = 0; half < graph->steps[i]->instruction.count; half++)
            fprintf(out, "%u,", graph->steps[i]->instruction.operations[half].mnemonic);
    fputs("},\n(const struct guard_site[]){", out);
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
            "const slot_set active = gang->active;\nslot_set missed = 0, strays;\nmask32 flag;\n"
            "const struct window *window;\nunsigned tries = 0;\n",
            number, (unsigned)(graph->first->place.pc - graph->flow->start));
    emit_workspace(&emitter);
    emit_patterns(&emitter);
    emit_zeroing(&emitter);
    fputs("early_rows:\n", out);
    open_row_loop(&emitter);
    emit_nodes(&emitter, EARLY_ROW, 0);
    fputs("}\n", out);
    fputs("if (missed == active) return missed;\n", out);
    if (schedule->has_part_rows)
        emit_part_rows(&emitter);
    emit_alias_tests(&emitter);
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
