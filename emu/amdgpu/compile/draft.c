#include "emu/amdgpu/compile/draft.h"

#include "emu/amdgpu/compile/emit.h"
#include "emu/amdgpu/compile/liveness.h"
#include "emu/amdgpu/compile/lower.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/support/file.h"

#include <stdlib.h>

enum {
    /* An instruction is hot unless the average one has run this many times as often. */
    COLDNESS = 16,
    FEWEST_RUNS = GANG_SLOTS + 1,
    MAX_UNIT_INSTRUCTIONS = 4096,
    MIN_SEGMENT_OPERATIONS = 2, /* fewer gain nothing */
    RUNS_PER_TOLERATED_MISS = 16,
    MINOR_SHARE = 10, /* one over this */
};

struct drafter {
    const struct draft_request *request;
    struct flow flow;
    struct graph graph;
    struct schedule schedule;
    uint32_t general_guards[MAX_GUARDS];
    FILE *out;
    unsigned segment_count;
    size_t instruction_count, statement_count;
    uint64_t heat, covered_heat;
};

double seconds_to_compile(size_t statements) { return 0.15 + 0.0008 * (double)statements; }

static bool is_in_function(const struct drafter *drafter, const struct block *block)
{
    return block->pc - drafter->flow.start < drafter->flow.size && !block->segment &&
           block->key == dispatch_code_key(drafter->flow.gang->dispatch);
}

static void note_block(const struct flow *flow, const struct block *block)
{
    struct flow_step *step = flow_at(flow, (struct ir_place){block->pc, block->mode});
    if (step) {
        step->is_leader |= !block->follows_cut;
        step->sample = block->sample;
        step->entries = block->runs;
        step->partial_entries = block->partial_runs;
    }
    for (uint32_t i = 0; step && i < block->instruction_count; i++, step = flow_at(flow, step->summary.next)) {
        step->runs += block->runs;
        for (const struct guarded_access *access = block->accesses; access; access = access->earlier)
            if (access->pc == step->place.pc && (!step->guard || 2 * block->runs >= step->runs))
                step->guard = access->guard;
    }
}

/* Code that is compiled before it has run goes by the wave that is about to. */
static void note_next_wave(const struct flow *flow, const struct wave *wave)
{
    struct flow_step *step = flow_at(flow, (struct ir_place){wave->pc, wave_sgpr(wave, ROW_MODE)});
    if (step) {
        step->entries++;
        step->partial_entries += wave_whole_exec(wave) != low_bits(wave_lanes(wave));
    }
}

static bool study(struct drafter *drafter)
{
    const struct gang *gang = drafter->flow.gang;
    const struct block *newest = gang->thread->code->newest;
    const uint64_t next_pc = drafter->request->takes_all && gang->live ? gang->waves[__builtin_ctz(gang->live)].pc : 0;
    for (const struct block *block = newest; block; block = block->older)
        if (is_in_function(drafter, block) && (block->runs || block->pc == next_pc) &&
            !flow_explore(&drafter->flow, (struct ir_place){block->pc, block->mode}))
            return false;
    if (!drafter->flow.steps)
        return false;
    for (const struct block *block = newest; block; block = block->older)
        if (is_in_function(drafter, block)) {
            note_block(&drafter->flow, block);
            drafter->heat += block->runs * block->instruction_count;
        }
    if (next_pc)
        note_next_wave(&drafter->flow, &gang->waves[__builtin_ctz(gang->live)]);
    flow_find_leaders(&drafter->flow);
    return find_liveness(&drafter->flow);
}

/* The fewest runs that make an instruction worth compiling. */
static uint64_t least_hot_runs(const struct flow *flow)
{
    uint64_t total = 0, count = 0;
    for (size_t word = 0; word < flow_words(flow); word++) {
        total += flow->steps[word] ? flow->steps[word]->runs : 0;
        count += flow->steps[word] && flow->steps[word]->runs;
    }
    for (uint64_t runs = total / (count + 1) / COLDNESS + FEWEST_RUNS;; runs += runs / 2 + 1) {
        count = 0;
        for (size_t word = 0; word < flow_words(flow); word++)
            count += flow->steps[word] && flow->steps[word]->runs >= runs;
        if (count <= MAX_UNIT_INSTRUCTIONS)
            return runs;
    }
}

static uint64_t all_misses(const struct segment_state *state)
{
    uint64_t count = 0;
    for (unsigned caution = 0; caution < CAUTION_COUNT; caution++)
        count += state->misses[caution];
    for (unsigned i = 0; i < state->segment->guard_count; i++)
        count += state->windows[i].misses;
    return count;
}

/* False if a segment starts there already, and nothing is known that would make it miss less. */
static bool find_hints(struct drafter *drafter, const struct flow_step *step, struct hints *hints)
{
    const struct gang *gang = drafter->flow.gang;
    const struct block *block =
        code_cache_find(gang->thread->code, step->place.pc, step->place.mode, dispatch_code_key(gang->dispatch));
    *hints = (struct hints){.general_guards = drafter->general_guards};
    if (!block || !block->compiled)
        return true;
    const struct block *single = block->compiled->compiled ? block->compiled->compiled : block->compiled;
    const struct segment_state *state = single->segment;
    const struct segment *segment = state->segment;
    const uint64_t runs = single->runs + block->compiled->runs;
    const uint64_t tolerated =
        step->runs * RUNS_PER_TOLERATED_MISS > runs ? all_misses(state) / MINOR_SHARE : UINT64_MAX;
    hints->cautions = segment->cautions;
    for (unsigned caution = 0; caution < CAUTION_COUNT; caution++)
        hints->cautions |= (uint32_t)(state->misses[caution] > tolerated) << caution;
    bool is_new = hints->cautions != segment->cautions;
    for (unsigned i = 0; i < segment->guard_count; i++) {
        const bool has_missed = segment->guards[i].has_pattern && state->windows[i].misses > tolerated;
        is_new |= has_missed;
        if (has_missed || segment->guards[i].is_general)
            drafter->general_guards[hints->general_count++] = segment->guards[i].offset;
    }
    return is_new;
}

/* False if it would take too much of a small stack. */
static bool schedule_graph(struct drafter *drafter)
{
    enum { MOST_STACK_BYTES = 32 << 10 };
    schedule_segment(&drafter->schedule, &drafter->graph);
    return !drafter->graph.has_failed && drafter->schedule.stack_bytes <= MOST_STACK_BYTES;
}

static void add_segment(struct drafter *drafter)
{
    const struct graph *graph = &drafter->graph;
    emit_segment(drafter->out, graph, &drafter->schedule, drafter->segment_count++);
    drafter->instruction_count += graph->operation_count;
    drafter->statement_count += drafter->schedule.statement_count;
}

static bool is_one_trip(const struct graph *graph)
{
    return graph->exit.kind == EXIT_BRANCH &&
           graph->exit.taken == (int64_t)(graph->first->place.pc - graph->flow->start) && !graph->store_count &&
           !graph->signals;
}

static bool may_idle(struct graph *graph)
{
    const node_id exec = exec_node(graph);
    return graph->step->instruction.operations->opcode == OP_S_CBRANCH_EXECNZ && exec && !graph->has_branches &&
           !graph->reaches_idle_lanes && is_within(graph, exec, graph->first_exec);
}

/* How many trips to put in one segment, if the graph is one. */
static unsigned trips_to_join(const struct drafter *drafter)
{
    enum { MOST_TRIPS = 8, MOST_OPERATIONS = 400, NODES_PER_CARRIED_VGPR = 20, NODES_PER_CARRIED_EXEC = 60 };
    const struct graph *graph = &drafter->graph;
    const struct schedule *schedule = &drafter->schedule;
    const struct flow_step *after = flow_at(&drafter->flow, graph->step->summary.next);
    const bool may_idle = graph->hints.may_idle;
    if (!is_one_trip(graph) || (schedule->sgprs[SGPR_EXEC_LO] && !may_idle) || graph->strays_late || !after ||
        graph->hints.cautions & ~(1U << CAUTION_LANES) || graph->hints.is_minor)
        return 1;
    if (drafter->request->takes_all)
        return 2;
    /* The last trips idle, or else stray, which wastes the whole segment if that shows only late. */
    const unsigned runs_per_exit = may_idle ? 3 : graph->nodes[graph->condition].domain == EARLY_ROW ? 4 : 12;
    const uint64_t usual_trips = graph->first->runs / (after->runs + 1);
    const unsigned enough_nodes = NODES_PER_CARRIED_VGPR * schedule->staged_count + NODES_PER_CARRIED_EXEC * may_idle;
    unsigned trips = 1;
    while (trips < MOST_TRIPS && trips * schedule->loop_nodes < enough_nodes &&
           2 * trips * graph->operation_count <= MOST_OPERATIONS && 2 * trips * runs_per_exit <= usual_trips)
        trips *= 2;
    return trips;
}

/* On x86 the interpreter's chains have the host flush their denormals, which compiled code does in three operations. */
static bool gains(const struct graph *graph)
{
    return graph->operation_count >= MIN_SEGMENT_OPERATIONS && 3 * graph->flushed_terms < graph->operation_count;
}

static void draft_segment(struct drafter *drafter, const struct flow_step *first)
{
    struct graph *graph = &drafter->graph;
    const bool is_wanted = find_hints(drafter, first, &graph->hints);
    for (unsigned limit = MAX_SEGMENT_INSTRUCTIONS;; limit = graph->instruction_count / 2) {
        lower_segment(graph, first, limit, 1);
        graph->hints.is_minor =
            !drafter->request->takes_all && first->runs * graph->instruction_count * MINOR_SHARE < drafter->heat;
        if (!graph->instruction_count || schedule_graph(drafter))
            break;
    }
    const unsigned count = graph->instruction_count;
    for (unsigned i = 0; i < count; i++)
        flow_at(&drafter->flow, graph->steps[i]->place)->is_covered = true;
    if (!is_wanted || !(drafter->request->takes_all ? graph->operation_count > 0 : gains(graph)))
        return;
    add_segment(drafter);
    drafter->covered_heat += first->runs * count;
    graph->hints.may_idle = may_idle(graph);
    const unsigned trips = trips_to_join(drafter);
    if (trips == 1)
        return;
    lower_segment(graph, first, MAX_SEGMENT_INSTRUCTIONS, trips);
    graph->is_unrolled = true;
    if (graph->instruction_count == trips * count && schedule_graph(drafter))
        add_segment(drafter);
}

static void draft_segments(struct drafter *drafter)
{
    const struct flow *flow = &drafter->flow;
    const uint64_t least_runs = drafter->request->takes_all ? 0 : least_hot_runs(flow);
    for (size_t word = 0; word < flow_words(flow) && drafter->instruction_count < MAX_UNIT_INSTRUCTIONS; word++)
        if (flow->steps[word] && flow->steps[word]->runs >= least_runs && !flow->steps[word]->is_covered)
            draft_segment(drafter, flow->steps[word]);
    emit_exports(drafter->out, drafter->segment_count);
}

struct draft draft_unit(const struct draft_request *request)
{
    struct draft draft = {0};
    struct drafter *drafter = calloc(1, sizeof *drafter);
    if (!drafter)
        return draft;
    drafter->request = request;
    drafter->flow = (struct flow){request->gang, request->start, request->size};
    drafter->graph.flow = &drafter->flow;
    drafter->graph.host = request->host;
    size_t size;
    drafter->out = study(drafter) ? open_memstream(&draft.text, &size) : NULL;
    if (drafter->out) {
        draft_segments(drafter);
        if (!close_stream(drafter->out) || !drafter->segment_count) {
            free(draft.text);
            draft.text = NULL;
        }
    }
    draft.share = (double)drafter->covered_heat / (double)(drafter->heat + 1);
    draft.compile_seconds = seconds_to_compile(drafter->statement_count);
    flow_free(&drafter->flow);
    free(drafter);
    return draft;
}
