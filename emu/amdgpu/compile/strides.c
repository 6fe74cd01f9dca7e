/* An address is mostly a sum of small multiples of the work-item's id. The kernels then compute it for the first lanes
 * of all the gang's parts at once, and the reference works out here, once, how the other lanes differ. */
#include "emu/amdgpu/compile/strides.h"

#include <stdlib.h>

enum { MAX_FORMS = 192, MAX_ASSUMPTIONS = 64, LARGEST_DIFFERENCE = (1 << 22) - 1 };

/* A node in terms of its first lanes. For a vec64 the differences are those of the low word. */
struct form {
    node_id first; /* none if it has no such form */
    bool varies;   /* from one part to another */
    uint32_t largest, bits;
    uint32_t differences[WAVE_LANES];
};

struct analysis {
    struct graph *graph;
    node_id mask;
    unsigned form_count, assumption_count;
    uint8_t numbers[MAX_NODES]; /* of each node's form; 0 until it has been looked at */
    struct form forms[MAX_FORMS];
    node_id violations[MAX_ASSUMPTIONS];
};

enum algebra {
    SUM,    /* f(x + y) = f(x) + f(y) - f(0), in 32 bits */
    WIDE,   /* the same in whole numbers, while no input and no low word passes a multiple of 2^31 */
    NARROW, /* a sum, while no input passes a multiple of 2^23 */
    UNION,  /* f(x | y) = f(x) | f(y), or the same with ^, where x and y share no bit */
    LOGIC,  /* it works bit by bit, and is a UNION or not as its constants have it */
};

/* At least one of the `constants`, a bit for each source, must be one. */
static const struct rule {
    enum kernel kernel;
    enum algebra algebra;
    uint8_t constants;
} rules[] = {
    {KERNEL_ADD_U32, SUM},
    {KERNEL_SUB_U32, SUM},
    {KERNEL_ADD3_U32, SUM},
    {KERNEL_SHIFT_LEFT_B32, SUM, 1},
    {KERNEL_SHIFT_ADD_U32, SUM, 2},
    {KERNEL_ADD_SHIFT_U32, SUM, 4},
    {KERNEL_MUL_U32, SUM, 3},
    {KERNEL_MAD_U32, SUM, 3},
    {KERNEL_MUL_U24, NARROW, 3},
    {KERNEL_MUL_I24, NARROW, 3},
    {KERNEL_MAD_U32_U24, NARROW, 3},
    {KERNEL_MAD_I32_I24, NARROW, 3},
    {KERNEL_ADD_CARRY_OUT_U32, WIDE},
    {KERNEL_ADD_CARRY_U32, WIDE},
    {KERNEL_ADD_U64, WIDE},
    {KERNEL_SHIFT_LEFT_B64, WIDE, 1},
    {KERNEL_SHIFT_ADD_U64, WIDE, 2},
    {KERNEL_MUL_U64, WIDE, 3},
    {KERNEL_MAD_WIDE_U32, WIDE, 3},
    {KERNEL_MAD_WIDE_I32, WIDE, 3},
    {KERNEL_MAD_WIDE_CARRY_U32, WIDE, 3},
    {KERNEL_MAD_WIDE_CARRY_I32, WIDE, 3},
    {KERNEL_SHIFT_RIGHT_U32, UNION, 1},
    {KERNEL_SHIFT_RIGHT_I32, UNION, 1},
    {KERNEL_SHIFT_OR_B32, UNION, 2},
    {KERNEL_EXTRACT_U32, UNION, 6},
    {KERNEL_XOR_B32, UNION},
    {KERNEL_AND_B32, LOGIC},
    {KERNEL_OR_B32, LOGIC},
    {KERNEL_OR3_B32, LOGIC},
    {KERNEL_AND_OR_B32, LOGIC},
    {KERNEL_LOGIC3_B32, LOGIC},
};

static unsigned part_lanes(const struct graph *graph) { return WAVE_LANES / graph->host->part_count; }

/* False if a difference is negative or large. */
static bool measure(struct form *form)
{
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        form->largest = form->differences[lane] > form->largest ? form->differences[lane] : form->largest;
        form->bits |= form->differences[lane];
    }
    return form->largest <= LARGEST_DIFFERENCE;
}

static bool assume(struct analysis *analysis, node_id violation)
{
    if (analysis->assumption_count == MAX_ASSUMPTIONS)
        return false;
    analysis->violations[analysis->assumption_count++] = violation;
    return true;
}

/* That no lane lies beyond the next multiple of 2^`power` from the first. */
static bool assume_no_carry(struct analysis *analysis, node_id first, const struct form *form, unsigned power)
{
    const uint32_t below = (uint32_t)low_bits(power);
    return !form->largest ||
           assume(analysis,
                  add_node(analysis->graph, (struct node){.type = TYPE_MASK, .domain = PART_ROW, .in = {first}},
                           "gt_u32($0 & %#xu, splat_i32(%#xu))", below, below - form->largest));
}

static bool assume_no_shared_bit(struct analysis *analysis, node_id first, const struct form *form)
{
    return !form->bits || assume(analysis, add_node(analysis->graph,
                                                    (struct node){.type = TYPE_MASK, .domain = PART_ROW, .in = {first}},
                                                    "overlap_i32($0, splat_i32(%#xu))", form->bits));
}

/* The segment tests each wave's register against what was sampled. */
static bool take_register(struct analysis *analysis, const struct node *node, struct form *form)
{
    struct graph *graph = analysis->graph;
    const struct register_sample *sample = graph->first->sample;
    const unsigned lanes = part_lanes(graph);
    if (!sample || node->number >= sample->count)
        return false;
    const vreg *values = &sample->vgprs[node->number];
    char buffer[WAVE_LANES * sizeof "4294967295,"];
    struct text list = text_in(buffer, sizeof buffer);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        form->differences[lane] = values->u32[lane] - values->u32[lane - lane % lanes];
        if (form->differences[lane] != form->differences[lane % lanes])
            return false;
        form->varies |= values->u32[lane] != values->u32[lane % lanes];
        if (lane < lanes)
            text_add(&list, "%u,", form->differences[lane]);
    }
    form->first = add_node(graph, (struct node){NODE_FIRST_LANES, .domain = PART_ROW, .number = node->number},
                           "%d, (vec){%s}", !form->varies, buffer);
    return measure(form);
}

/* The sources of a kernel's node. Each is as the reference would see it, were every first lane zero. */
struct sources {
    struct amdgpu_operation fields;
    struct lane_call call;
    unsigned constants; /* a bit for each */
};

static void find_sources(struct sources *sources, const struct analysis *analysis, const struct node *node)
{
    const struct node *nodes = analysis->graph->nodes;
    sources->fields = (struct amdgpu_operation){.truth_table = node->truth_table};
    sources->constants = 0;
    start_lane_call(&sources->call, &sources->fields, (struct alu_mode){0}, ALL_LANES);
    memset(sources->call.src, 0, sizeof sources->call.src);
    for (unsigned source = 0, input = 0; source < node->binding->source_count; source++) {
        bool is_constant = true;
        for (unsigned word = 0; word <= is_64_bit(node->binding->sources[source]); word++, input++) {
            const struct node *value = &nodes[node->in[input]];
            const struct form *form = &analysis->forms[analysis->numbers[node->in[input]]];
            is_constant &= value->kind == NODE_CONSTANT;
            for (unsigned lane = 0; lane < WAVE_LANES; lane++)
                sources->call.src[source].of[lane] |=
                    (uint64_t)(value->kind == NODE_CONSTANT ? value->number : form->differences[lane]) << 32 * word;
        }
        sources->constants |= (unsigned)is_constant << source;
    }
}

/* Tries all ones and all zeros in each source that is no constant. */
static bool is_union(const struct binding *binding, struct sources sources)
{
    enum { CHOICES = 8 };
    sources.call.operation = &sources.fields;
    for (unsigned source = 0; source < binding->source_count; source++)
        for (unsigned choice = 0; choice < CHOICES && !(sources.constants >> source & 1); choice++)
            sources.call.src[source].of[choice] = choice >> source & 1 ? UINT32_MAX : 0;
    binding->semantic(&sources.call);
    const uint64_t *results = sources.call.results.of;
    bool holds = true;
    for (unsigned x = 0; x < CHOICES; x++)
        for (unsigned y = 0; y < CHOICES; y++)
            holds &= results[x | y] == (results[x] | results[y]);
    return holds;
}

static const struct rule *rule_for(const struct node *node, const struct sources *sources)
{
    static const struct rule sign_extension = {.algebra = WIDE};
    const enum kernel kernel = kernel_of(node);
    if (kernel == KERNEL_SHIFT_RIGHT_I32 && sources->constants & 1 && sources->call.src[0].of[0] == 31)
        return &sign_extension;
    for (const struct rule *rule = rules; rule < rules + ARRAY_LEN(rules); rule++) {
        if (kernel != rule->kernel)
            continue;
        const unsigned known = rule->constants & sources->constants;
        const bool has_constants = !rule->constants || (rule->algebra == UNION ? known == rule->constants : known);
        return has_constants && (rule->algebra != LOGIC || is_union(node->binding, *sources)) ? rule : NULL;
    }
    return NULL;
}

/* For a kernel with an input whose lanes differ. `form` has its first lanes already. */
static bool apply_rule(struct analysis *analysis, const struct node *node, struct form *form)
{
    struct sources sources;
    find_sources(&sources, analysis, node);
    const struct rule *rule = rule_for(node, &sources);
    if (!rule)
        return false;
    node->binding->semantic(&sources.call);
    const uint64_t *results = sources.call.results.of;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        const uint64_t difference = rule->algebra >= UNION ? results[lane] ^ results[0] : results[lane] - results[0];
        if (node->type == TYPE_VEC64 && difference > UINT32_MAX)
            return false;
        form->differences[lane] = (uint32_t)difference;
    }
    bool holds = measure(form);
    for (unsigned i = 0; i < NODE_INPUTS && rule->algebra != SUM; i++) {
        const struct form *input = &analysis->forms[analysis->numbers[node->in[i]]];
        holds &= rule->algebra >= UNION
                     ? assume_no_shared_bit(analysis, input->first, input)
                     : assume_no_carry(analysis, input->first, input, rule->algebra == WIDE ? 31 : 23);
    }
    if (rule->algebra >= UNION)
        return holds && assume_no_shared_bit(analysis, form->first, form);
    if (node->type == TYPE_VEC64)
        return holds && assume_no_carry(analysis, low_of(analysis->graph, form->first), form, 31);
    return holds;
}

/* A carry is the same in all lanes if the sum does not wrap between them. */
static bool apply_to_carry(struct analysis *analysis, const struct node *node, const struct node *first)
{
    if (node->binding->result != LANE_B32)
        return false;
    struct form sum = {add_node(analysis->graph, (struct node){.in = {first->in[0], first->in[1]}}, "$0 + $1")};
    const bool has_carry_in = node->binding->source_count == 3;
    if (has_carry_in)
        sum.first = add_node(analysis->graph, (struct node){.in = {sum.first, first->in[2]}}, "$0 - vec_of_mask32($1)");
    return apply_rule(analysis, node, &sum) && assume_no_carry(analysis, sum.first, &sum, 31);
}

static bool may_be_copied(const struct node *node)
{
    return (node->kind == NODE_PLAIN || node->kind == NODE_LOW || node->kind == NODE_HIGH ||
            node->kind == NODE_LOGIC) &&
           node->type <= TYPE_MASK && !strpbrk(node->text, "`#@");
}

/* Its inputs have their forms. */
static bool derive(struct analysis *analysis, const struct node *node, struct form *form)
{
    struct node first = *node;
    bool differs = false;
    for (unsigned i = 0; i < NODE_INPUTS; i++) {
        const struct form *input = &analysis->forms[analysis->numbers[node->in[i]]];
        if (node->in[i] && !input->first)
            return false;
        first.in[i] = input->first;
        differs |= input->largest != 0;
        form->varies |= input->varies;
    }
    if (node->kind == NODE_LOW)
        *form = analysis->forms[analysis->numbers[node->in[0]]];
    first.domain = PART_ROW;
    form->first = add_node(analysis->graph, first, "%s", node->text);
    if (!differs || node->kind == NODE_LOW || node->kind == NODE_HIGH)
        return true;
    return node->binding &&
           (node->type == TYPE_MASK ? apply_to_carry(analysis, node, &first) : apply_rule(analysis, node, form));
}

static bool is_given(const struct analysis *analysis, node_id id)
{
    const struct node *node = &analysis->graph->nodes[id];
    return node->domain == EARLY_ROW || (node->type == TYPE_MASK && is_within(analysis->graph, analysis->mask, id));
}

static void find_form(struct analysis *analysis, node_id id)
{
    struct graph *graph = analysis->graph;
    const struct node *node = &graph->nodes[id];
    analysis->numbers[id] = (uint8_t)analysis->form_count;
    struct form *form = &analysis->forms[analysis->form_count++];
    if (node->domain == EARLY_ROW)
        form->first = id;
    else if (is_given(analysis, id))
        form->first = add_node(graph, (struct node){.type = TYPE_MASK, .domain = PART_ROW}, "~mask32_of_bits(0)");
    else if (!(node->kind == NODE_VGPR ? take_register(analysis, node, form) : derive(analysis, node, form)))
        form->first = 0;
}

/* False if what leads to the values is too much, or cannot be done on rows. */
static bool find_forms(struct analysis *analysis, const node_id *values, unsigned count)
{
    const struct graph *graph = analysis->graph;
    const unsigned end = graph->node_count;
    bool is_wanted[MAX_NODES] = {0};
    unsigned wanted = 0;
    for (unsigned i = 0; i < count; i++)
        is_wanted[values[i]] = true;
    for (unsigned id = end; --id;) {
        const struct node *node = &graph->nodes[id];
        wanted += is_wanted[id];
        if (!is_wanted[id] || is_given(analysis, (node_id)id) || node->kind == NODE_VGPR)
            continue;
        if (!may_be_copied(node))
            return false;
        for (unsigned i = 0; i < NODE_INPUTS; i++)
            is_wanted[node->in[i]] = true;
    }
    for (unsigned id = 1; id < end && wanted < MAX_FORMS; id++)
        if (is_wanted[id])
            find_form(analysis, (node_id)id);
    return wanted < MAX_FORMS;
}

static bool match(struct analysis *analysis, node_id *values, unsigned count, const struct lane_pattern *pattern,
                  bool *varies)
{
    if (!find_forms(analysis, values, count))
        return false;
    const struct form *first = &analysis->forms[analysis->numbers[values[0]]];
    bool matches = memcmp(first->differences, pattern->differences, sizeof first->differences) == 0;
    for (unsigned i = 0; i < count; i++) {
        const struct form *form = &analysis->forms[analysis->numbers[values[i]]];
        *varies |= form->varies;
        matches &= form->first && (i == 0 || !form->largest);
    }
    if (!matches || !assume_no_carry(analysis, first->first, first, 31))
        return false;
    for (unsigned i = 0; i < analysis->assumption_count; i++)
        add_node(analysis->graph, (struct node){NODE_ASSUMPTION, TYPE_NOTHING, .in = {analysis->violations[i]}}, "$0");
    for (unsigned i = 0; i < count; i++)
        values[i] = analysis->forms[analysis->numbers[values[i]]].first;
    return true;
}

bool find_first_lanes(struct graph *graph, node_id *values, unsigned count, node_id mask,
                      const struct lane_pattern *pattern, bool *varies)
{
    /* Registers are tested in the lanes that are on at the start. */
    if (graph->hints.cautions >> CAUTION_STRIDES & 1 || !pattern->is_of_one_part ||
        !is_within(graph, mask, graph->first_exec))
        return false;
    struct analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return false;
    analysis->graph = graph;
    analysis->mask = mask;
    analysis->form_count = 1;
    const bool is_found = match(analysis, values, count, pattern, varies);
    free(analysis);
    return is_found;
}
