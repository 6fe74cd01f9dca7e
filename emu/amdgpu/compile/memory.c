/* Nodes for guards, loads and stores. */
#include "emu/amdgpu/compile/strides.h"

#include "emu/amdgpu/reference/memory/scalar_address.h"

#include <sys/param.h>

/* In bytes. A pattern must fit in a guard's reach, and one so wide probably follows from an argument. */
enum { WIDEST_PATTERN = 1 << 20 };

static uint32_t offset_of_op(const struct graph *graph, const struct ir_op *op)
{
    return (uint32_t)(op->pc - graph->flow->start);
}

static bool is_general(const struct graph *graph, const struct ir_op *op)
{
    for (size_t i = 0; i < graph->hints.general_count; i++)
        if (graph->hints.general_guards[i] == offset_of_op(graph, op))
            return true;
    return false;
}

static void extend_reach(struct guard_site *site, int32_t start, int32_t end, enum access rights)
{
    site->reach_start = site->rights ? MIN(site->reach_start, start) : start;
    site->reach_end = site->rights ? MAX(site->reach_end, end) : end;
    site->rights |= rights;
}

/* Accesses that differ only in their immediates share one. */
static struct guard *guard_with(struct graph *graph, node_id addresses)
{
    for (struct guard *guard = graph->guards; guard < graph->guards + graph->guard_count && !graph->has_failed; guard++)
        if (guard->addresses == addresses)
            return guard;
    return NULL;
}

static struct guard *new_guard(struct graph *graph, const struct ir_op *op, node_id addresses)
{
    graph->has_failed |= graph->guard_count == MAX_GUARDS;
    if (graph->has_failed)
        return NULL;
    struct guard *guard = &graph->guards[graph->guard_count++];
    *guard = (struct guard){.site = {offset_of_op(graph, op), .is_lds = operation_of(op)->encoding == ENCODING_DS},
                            .addresses = addresses};
    return guard;
}

/* A `struct lane_addresses`. */
static node_id addresses_of(struct graph *graph, const struct ir_op *op, node_id exec, unsigned bytes)
{
    const struct guard_fields fields = immediate_of(op).guard;
    const struct amdgpu_features *features = instruction_of(op)->features;
    const uint32_t sign_bit = UINT32_C(1) << 31;
    const struct ir_value base = op->in[IN_BASE];
    struct node node = {.type = TYPE_ADDRESSES, .domain = IN_LOOP, .in = {exec}};
    node.in[1] = read_dword(graph, op->in[IN_ADDRESS], 0, exec);
    if (fields.encoding == ENCODING_DS)
        return add_node(graph, node, "offsets_from(0, 0, $1, %#xu, 0, $0)", sign_bit);
    if (fields.encoding == ENCODING_BUFFER) {
        for (unsigned i = 0; i < 4; i++)
            node.in[2 + i] = read_dword(graph, base, i, 0);
        node.in[6] = read_dword(graph, op->in[IN_SCALAR_OFFSET], 0, 0);
        const int32_t start = operation_of(op)->memory.offset;
        return add_node(graph, node, "offsets_in_buffer((quad){#2, #3, #4, #5}, #6, %d, $1, %d, %d, $0)",
                        features->buffer_layout, start, start + (int32_t)bytes);
    }
    if (op->in[IN_ADDRESS].count == 1) {
        node.in[2] = read_dword(graph, base, 0, 0);
        node.in[3] = read_dword(graph, base, 1, 0);
        return add_node(graph, node, "offsets_from(#2, #3, $1, %#xu, %u, $0)",
                        features->signed_gvs_offset ? sign_bit : 0, fields.shift);
    }
    node.in[2] = read_dword(graph, op->in[IN_ADDRESS], 1, exec);
    return add_node(graph, node, "%s",
                    graph->nodes[node.in[2]].domain == EARLY_ROW ? "offsets_from(0, #2, $1, 0, 0, $0)"
                                                                 : "pointers_in($1, $2, $0)");
}

/* The row of each part's offset within the guard's window. None if the first lanes do not tell the addresses. */
static node_id guard_rows(struct graph *graph, const struct ir_op *op, const struct guard *guard, unsigned number,
                          bool *varies)
{
    const struct node addresses = graph->nodes[guard->addresses];
    const bool are_pointers = op->in[IN_ADDRESS].count == 2;
    node_id values[] = {addresses.in[1], addresses.in[2]};
    if (!guard->has_pattern || operation_of(op)->encoding == ENCODING_BUFFER ||
        !find_first_lanes(graph, values, 1 + are_pointers, addresses.in[0], &guard->pattern, varies))
        return 0;
    const char *on = has_all_lanes(graph, graph->first_exec) ? "running, false" : *varies ? "on, true" : "any_on, true";
    struct node node = {NODE_ROW_GUARD, .domain = PART_ROW, .in = {values[0], values[1], addresses.in[3]},
                        .number = number};
    if (guard->site.is_lds)
        return add_node(graph, node, "place_rows(window, sign_extend64($0), true, %s)", on);
    if (are_pointers)
        return add_node(graph, node, "place_rows(window, (struct vec64){$0, $1}, false, %s)", on);
    return add_node(
        graph, node,
        "place_rows(window, vec_shift_add_u64(%s_extend64($0), splat_i32(%u), (struct vec64){$1, $2}), false, %s)",
        instruction_of(op)->features->signed_gvs_offset ? "sign" : "zero", guard->shift, on);
}

/* NULL on failure. */
static struct guard *add_guard(struct graph *graph, const struct ir_op *op, node_id addresses)
{
    struct guard *guard = new_guard(graph, op, addresses);
    if (!guard)
        return NULL;
    const struct address_guard *seen = graph->step->guard;
    const enum sighting sighting = seen ? graph->host->recall(seen, &guard->pattern) : SEEN_ANYWHERE;
    const unsigned number = graph->guard_count - 1;
    graph->has_failed |= sighting == SEEN_ELSEWHERE;
    guard->shift = immediate_of(op).guard.shift;
    guard->region = seen ? graph->host->region_of(seen) : NULL;
    guard->site.is_general = is_general(graph, op);
    guard->has_pattern =
        sighting == SEEN_IN_PATTERN && !guard->site.is_general && guard->pattern.span << guard->shift <= WIDEST_PATTERN;
    const struct node node = {NODE_GUARD, TYPE_PLACEMENT, .in = {addresses}, .number = number};
    const char *to_host = guard->site.is_lds ? "(uintptr_t)gang->lds[slot`]" : "window->to_host";
    bool varies = false;
    const node_id rows = guard_rows(graph, op, guard, number, &varies);
    guard->site.is_narrow = !guard->site.is_lds && (rows || !guard->has_pattern);
    guard->has_rows = rows;
    guard->is_shared = rows && !varies;
    if (rows)
        guard->node = add_node(
            graph,
            (struct node){NODE_GUARD, TYPE_PLACEMENT, .in = {rows, graph->nodes[addresses].in[0]}, .number = number},
            "place_part(window, %s, %s, $1)", to_host, varies ? "#0" : "@0[slot`]");
    else if (guard->has_pattern)
        guard->node = add_node(graph, node, "place_in_pattern(window, %s, $0, load_part(&differences%u, %s), %u)",
                               to_host, number, guard->pattern.is_of_one_part ? "0" : "part`", guard->pattern.span);
    else
        guard->node =
            add_node(graph, node, "%s",
                     guard->site.is_lds ? "place_in_lds(window, gang->lds[slot`], $0)" : "place_anywhere(window, $0)");
    return graph->has_failed ? NULL : guard;
}

static int32_t span_bytes(const struct guard *guard)
{
    return guard->has_pattern ? (int32_t)(guard->pattern.span << guard->shift) : 0;
}

bool is_adjacent(const struct guard *guard, unsigned bytes)
{
    return guard->has_pattern && guard->pattern.stride == (int32_t)bytes && bytes != 12;
}

static void note_lines(struct graph *graph, const struct guard *guard, int32_t offset, unsigned bytes, bool is_stored)
{
    enum { LINE_BYTES = 64 };
    if (guard->site.is_lds || !is_adjacent(guard, bytes))
        return;
    for (int32_t done = 0; done < span_bytes(guard) + (int32_t)bytes && graph->line_count < MAX_LINES;
         done += LINE_BYTES)
        graph->lines[graph->line_count++] = (struct line){(uint8_t)(guard - graph->guards), is_stored, offset + done};
}

static void load_dwords(struct graph *graph, struct guard *guard, int32_t offset, unsigned bytes, node_id *dwords)
{
    const struct lane_pattern *pattern = &guard->pattern;
    const struct node node = {NODE_LOAD, TYPE_DWORDS, .in = {guard->node}};
    const bool is_uniform = guard->has_pattern && pattern->stride == 0;
    unsigned read_bytes = bytes;
    node_id loaded = 0;
    if (is_adjacent(guard, bytes)) {
        loaded = add_node(graph, node, "load_in_row($0.origin + %d, %u)", offset, bytes);
    } else if (!guard->has_pattern) {
        loaded = add_node(graph, node, "load_gathered($0.origin + %d, $0.offsets, %u)", offset, bytes);
    } else if (!is_uniform) {
        read_bytes = MAX(bytes, sizeof(uint32_t)); /* as windows pick them */
        guard->needs_layout = true;
        loaded = add_node(graph, node, "load_in_pattern($0.origin + %d, &layout%u.pattern, %s, %u, %u)",
                          offset + (int32_t)(pattern->differences[0] << guard->shift), graph->nodes[guard->node].number,
                          pattern->is_of_one_part ? "0" : "part`", pattern->shapes[bytes], bytes);
    }
    note_lines(graph, guard, offset, bytes, false);
    extend_reach(&guard->site, offset, offset + (int32_t)read_bytes + span_bytes(guard), ACCESS_READ);
    for (unsigned i = 0; i * sizeof(uint32_t) < bytes; i++)
        dwords[i] =
            is_uniform ? add_node(graph, (struct node){NODE_LOAD, .in = {guard->node}},
                                  "splat_i32(load_element($0.origin + %d, %u))", offset + 4 * (int32_t)i, MIN(bytes, 4))
                       : add_node(graph, (struct node){.in = {loaded}},
                                  guard->is_shared ? "as_vector($0.of[%u])" : "$0.of[%u]", i);
}

static void lower_load(struct graph *graph, const struct ir_op *op, struct guard *guard, node_id exec)
{
    const struct amdgpu_operation *operation = operation_of(op);
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    const unsigned bytes = opcode_bytes(opcode), count = opcode_dwords(opcode);
    const uint32_t kept_bits = kept_by_load(opcode, instruction_of(op)->features);
    graph->has_failed |= graph->has_stored[guard->site.is_lds];
    for (unsigned which = 0; which < opcode_addresses(opcode); which++) {
        node_id dwords[MAX_LANE_BYTES / sizeof(uint32_t)] = {0};
        load_dwords(graph, guard, immediate_offset(operation, which), bytes, dwords);
        for (unsigned i = 0; i < count; i++) {
            node_id value = dwords[i];
            if (operation->encoding == ENCODING_BUFFER)
                value =
                    add_node(graph, (struct node){.in = {guard->node, value}}, "select_i32($0.lanes, $1, (vec){0})");
            if (bytes < sizeof(uint32_t)) {
                const node_id old =
                    opcode->half == WHOLE_REGISTER ? constant_node(graph, 0) : read_dword(graph, op->out[0], 0, exec);
                value = add_node(graph, (struct node){.in = {value, old}},
                                 "place_narrow((struct memory_opcode){.half = %u, .is_signed = %u}, %#xu, %u, $0, $1)",
                                 opcode->half, opcode->is_signed, kept_bits, bytes);
            }
            write_dword(graph, op->out[0], which * count + i, exec, value);
        }
    }
}

/* Whether no load of the segment, by a later wave, would see the store. Each run tests the regions. */
static bool is_unseen(const struct graph *graph, const struct guard *store)
{
    for (const struct guard *load = graph->guards; load < graph->guards + graph->guard_count; load++)
        if (load->site.rights & ACCESS_READ && load->site.is_lds == store->site.is_lds &&
            (store->site.is_lds || graph->hints.cautions >> CAUTION_ALIASES & 1 || !load->has_rows ||
             !store->has_rows || load->region == store->region))
            return false;
    return true;
}

static void lower_store(struct graph *graph, const struct ir_op *op, struct guard *guard, node_id exec)
{
    const struct amdgpu_operation *operation = operation_of(op);
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    const unsigned bytes = opcode_bytes(opcode), count = opcode_dwords(opcode);
    graph->stored_dwords += count * opcode_addresses(opcode);
    graph->has_failed |= graph->store_count == MAX_STORES || graph->stored_dwords > MAX_STORED_DWORDS;
    if (graph->has_failed)
        return;
    struct store *store = &graph->stores[graph->store_count];
    *store = (struct store){(uint8_t)graph->nodes[guard->node].number, (uint8_t)bytes,
                            bytes < sizeof(uint32_t) && opcode->half == HIGH_HALF ? 16 : 0,
                            (uint8_t)opcode_addresses(opcode), opcode->action == ACTION_ATOMIC};
    const bool is_one_host_store =
        is_adjacent(guard, bytes) &&
        (bytes == sizeof(uint32_t) || (has_all_lanes(graph, exec) && operation->encoding != ENCODING_BUFFER));
    store->is_staged =
        graph->has_staged[guard->site.is_lds] || !(is_one_host_store || store->adds) || !is_unseen(graph, guard);
    graph->has_failed |= store->adds && store->is_staged;
    guard->adds |= store->adds;
    graph->has_staged[guard->site.is_lds] = store->is_staged;
    *(store->is_staged ? &guard->stages : &guard->stores_at_once) = true;
    for (unsigned which = 0; which < store->address_count; which++) {
        const int32_t offset = store->offsets[which] = immediate_offset(operation, which);
        extend_reach(&guard->site, offset, offset + (int32_t)bytes + span_bytes(guard), ACCESS_WRITE);
        note_lines(graph, guard, offset, bytes, true);
        for (unsigned i = 0; i < count; i++) {
            const node_id data = read_dword(graph, op->in[which ? IN_DATA1 : IN_DATA], i, exec);
            add_node(graph, (struct node){NODE_WRITE, TYPE_NOTHING, IN_LOOP, .in = {data}},
                     store->is_staged ? "store_part(&work->data%u[slot`][%u], part`, $0)" : "data%u[i`][%u] = $0",
                     graph->store_count, which * count + i);
        }
    }
    if (store->adds) /* the interpreter sees to a misaligned one */
        add_node(graph,
                 (struct node){NODE_RARE, TYPE_NOTHING, .in = {read_dword(graph, op->in[IN_ADDRESS], 0, exec), exec}},
                 "overlap_i32($0 + %#xu, splat_i32(3)) & $1", (uint32_t)store->offsets[0]);
    graph->store_count++;
    graph->has_stored[guard->site.is_lds] = true;
}

/* Counting in LDS needs no result and no lock, so it can be done as a store is. */
static bool is_counting(const struct ir_op *op, const struct memory_opcode *opcode)
{
    return opcode->action == ACTION_ATOMIC && opcode->atomic == ATOMIC_ADD && opcode->bits == 32 &&
           operation_of(op)->encoding == ENCODING_DS && op->out[0].file == IR_NONE;
}

void lower_access(struct graph *graph, const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    const bool is_load = opcode->action == ACTION_LOAD;
    graph->has_failed |= !(is_load || opcode->action == ACTION_STORE || is_counting(op, opcode)) ||
                         is_coherent(op->instruction) || operation->memory.idxen ||
                         (operation->encoding == ENCODING_DS && instruction_of(op)->features->m0_limits_lds);
    const node_id exec = exec_node(graph);
    const node_id addresses = addresses_of(graph, op, exec, opcode_bytes(opcode));
    struct guard *guard = guard_with(graph, addresses);
    guard = guard ? guard : add_guard(graph, op, addresses);
    if (guard)
        (is_load ? lower_load : lower_store)(graph, op, guard, exec);
}

static struct guard *add_scalar_guard(struct graph *graph, const struct ir_op *op, node_id addresses)
{
    struct guard *guard = new_guard(graph, op, addresses);
    if (!guard)
        return NULL;
    guard->site.is_narrow = guard->has_rows = true;
    guard->node = add_node(graph, (struct node){NODE_ROW_GUARD, .in = {addresses}, .number = graph->guard_count - 1},
                           "place_rows(window, $0, false, lanes_of_part(active & ~missed, part), true)");
    return guard;
}

void lower_scalar_load(struct graph *graph, const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    const struct scalar_addressing addressing = scalar_addressing_of(operation, instruction_of(op)->features);
    const struct node parts = {.type = TYPE_VEC64,
                               .in = {read_dword(graph, op->in[IN_BASE], 0, 0),
                                      read_dword(graph, op->in[IN_BASE], 1, 0),
                                      read_dword(graph, op->in[IN_SCALAR_OFFSET], 0, 0)}};
    const node_id addresses = add_node(graph, parts, "scalar_addresses((struct vec64){$0, $1}, $2, %u, %#xu)",
                                       addressing.scale, (uint32_t)addressing.mask);
    graph->has_failed |= opcode->action != ACTION_LOAD_SCALAR || opcode->is_private || graph->has_stored[false] ||
                         is_coherent(op->instruction) || graph->nodes[addresses].domain != EARLY_ROW;
    struct guard *guard = guard_with(graph, addresses);
    guard = guard ? guard : add_scalar_guard(graph, op, addresses);
    if (!guard)
        return;
    const unsigned number = (unsigned)(guard - graph->guards), bytes = opcode_bytes(opcode),
                   most = MIN(bytes, MAX_LANE_BYTES);
    const unsigned spare = bytes < sizeof(uint32_t) && opcode->is_signed ? 32 - 8 * bytes : 0;
    const int32_t start = (int32_t)addressing.immediate;
    extend_reach(&guard->site, start, start + (int32_t)bytes, ACCESS_READ);
    for (unsigned i = 0; i < opcode_dwords(opcode); i++) {
        const node_id loaded = add_node(graph, (struct node){NODE_LOAD, TYPE_DWORDS, .in = {guard->node}},
                                        "load_rows(gang, &state->windows[%u], $0, %d, part, %u)", number,
                                        start + (int32_t)(i / 4 * MAX_LANE_BYTES), most);
        const struct node element = {bytes < sizeof(uint32_t) ? NODE_PLAIN : NODE_SCALAR, .in = {loaded, guard->node},
                                     .number = (uint32_t)start + 4 * i};
        write_dword(graph, op->out[0], i, 0,
                    add_node(graph, element, "shr_i32($0.of[%u] << %u, %u)", i % 4, spare, spare));
    }
}
