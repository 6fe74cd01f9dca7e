#include "emu/hexagon/compile/graph.h"

#include "emu/hexagon/compile/texts.h"
#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/opcodes/scalar/special.h"
#include "emu/hexagon/reference/fetch.h"

#include <stdlib.h>
#include <sys/param.h>

enum { ACCESS_WEIGHT = 2, VECTOR_WEIGHT = 4, MAX_BLOCK_WEIGHT = MAX_REGION_WEIGHT / 2 };
enum { ROW_WORK = 12, QFLOAT_ROW_WORK = 40 }; /* beyond their weight */

struct graph *graph_create(struct thread *t)
{
    struct graph *graph = calloc(1, sizeof *graph);
    if (graph)
        graph->t = t;
    return graph;
}

static struct node **slot_of(struct graph *graph, uint32_t address)
{
    unsigned slot = address / sizeof(uint32_t) % NODE_SLOTS;
    while (graph->slots[slot] && graph->slots[slot]->address != address)
        slot = (slot + 1) % NODE_SLOTS;
    return &graph->slots[slot];
}

struct node *graph_find(struct graph *graph, uint32_t address) { return *slot_of(graph, address); }

/* Packets */

static bool stops_anywhere(struct thread *t, uint32_t address)
{
    (void)t, (void)address;
    return true;
}

/* The tools' probes are the interpreter's, so they are kept out. */
static void translate_one_packet(struct graph *graph, uint32_t address)
{
    struct thread *t = graph->t;
    struct hooks *hooks = t->hooks;
    const uint32_t pc = t->pc;
    graph->superblock.block = (struct ir_block){graph->superblock_ops, 0, MAX_SUPERBLOCK_OPS};
    graph->superblock.stops_at = stops_anywhere;
    t->constant_count = t->code->shared_constants;
    t->hooks = NULL;
    t->pc = address;
    hexagon_translate(t, &graph->superblock);
    t->hooks = hooks;
    t->pc = pc;
}

static bool has_emitter(const struct machine *machine, const struct ir_op *op)
{
    if (op->opcode >= OP_HVX)
        return hvx_row_texts[op->opcode - OP_HVX].expression;
    if (op_is_computation(op))
        return hexagon_formula_texts[op->opcode] ||
               hexagon_reference_handler(machine, op->opcode) == hexagon_open_frame;
    return op->opcode != OP_STEP;
}

/* A store waits until no guard of its packet can fail, but must land before a load that follows it. */
static bool can_compile(const struct machine *machine, const struct ir_block *block)
{
    bool has_stored = false, has_landed = false;
    for (const struct ir_op *op = block->ops; op < block->ops + block->count; op++) {
        if (!has_emitter(machine, op) || (has_landed && op->effects & IR_MAY_FAULT))
            return false;
        has_landed |= has_stored && op_is_load(op);
        has_stored |= op_is_store(op);
    }
    return true;
}

static bool has_room(const struct graph *graph, const struct ir_block *block)
{
    return graph->node_count < MAX_NODES && graph->op_count + block->count <= MAX_GRAPH_OPS &&
           graph->constant_count + block->count * IR_INPUTS <= MAX_GRAPH_CONSTANTS &&
           graph->loop_start_count + block->count <= MAX_NODES;
}

static void note_loop_start(struct graph *graph, const struct ir_op *op)
{
    const bool sets_loop1 = ir_writes(op, SCALAR_OF(c[CONTROL_SA1]));
    if (!sets_loop1 && !ir_writes(op, SCALAR_OF(c[CONTROL_SA0])))
        return;
    const struct hex_instruction *instruction = op_instruction(op);
    const enum hex_class kind = instruction->info->operands[0].kind;
    if (kind != HEX_CLASS_C && kind != HEX_CLASS_CC)
        graph->loop_starts[graph->loop_start_count++] = (struct loop_start){instruction->operands[0], sets_loop1};
}

static const struct ir_op *keep_op(struct graph *graph, const struct ir_op *original)
{
    struct ir_op *op = &graph->ops[graph->op_count++];
    *op = *original;
    for (struct ir_value *in = op->in; in < op->in + IR_INPUTS; in++)
        if (in->file == IR_CONSTANT) {
            graph->constants[graph->constant_count] = word_of(graph->t, *in);
            in->index = (uint16_t)graph->constant_count++;
        }
    if ((op->instruction && op_instruction(op)->is_extended) || ir_reads(op, SCALAR_OF(c[CONTROL_GP])))
        op->effects |= OP_HAS_SYMBOL;
    if (op_is_access(op) && *cache_reached(graph->t->code, (uint32_t)op->pc, op_is_store(op)) == SEVERAL_REGIONS)
        op->effects |= OP_ROAMS;
    note_loop_start(graph, op);
    op->instruction = NULL;
    graph->effects |= op->effects;
    return op;
}

static bool uses_vectors(const struct ir_op *op)
{
    return op->opcode >= OP_HVX || op_copies_vector(op) || (op_is_access(op) && is_vector_type(op_memory_type(op)));
}

static void add_op(struct graph *graph, struct node *node, const struct ir_op *original, bool calls)
{
    const struct ir_op *op = keep_op(graph, original);
    node->uses_vectors |= uses_vectors(op);
    node->loads_after_storing |= node->stores && op_is_load(op);
    node->stores |= op_is_store(op);
    if (!(op->effects & IR_EXITS)) {
        node->op_count++;
        node->weight += (uses_vectors(op) ? VECTOR_WEIGHT : 1) + op_is_access(op) * ACCESS_WEIGHT;
        if (op->opcode >= OP_HVX)
            graph->work += hvx_row_texts[op->opcode - OP_HVX].uses_qfloats ? QFLOAT_ROW_WORK : ROW_WORK;
        return;
    }
    struct exit *exit = &node->exits[node->exit_count++];
    *exit = (struct exit){op, op->in[0].file == IR_CONSTANT};
    exit->address = exit->is_direct ? graph->constants[op->in[0].index] : 0;
    exit->is_call = calls && exit->address != node->address + node->size;
}

static bool is_in_other_unit(const struct graph *graph, uint32_t address)
{
    const struct gates *gates = graph->t->code->gates;
    return gates && gates->is_entry(graph->t, address);
}

/* NULL if it is left to the interpreter or to another unit. */
static struct node *add_packet(struct graph *graph, uint32_t address)
{
    struct node **slot = slot_of(graph, address);
    if (*slot || is_in_other_unit(graph, address))
        return *slot;
    translate_one_packet(graph, address);
    const struct ir_block *block = &graph->superblock.block;
    if (!can_compile(&graph->t->machine, block) || !has_room(graph, block))
        return NULL;

    const struct hex_packet *packet = &graph->superblock.packets[0].packet;
    struct node *node = *slot = &graph->nodes[graph->node_count++];
    *node = (struct node){address, packet->size, packet->count, .ops = &graph->ops[graph->op_count]};
    bool calls = false;
    for (int i = 0; i < packet->count; i++) {
        node->opcodes[i] = packet->instructions[i].opcode;
        calls |= (packet->instructions[i].info->flags & HEX_CALL) != 0;
    }
    for (unsigned i = 0; i < block->count; i++)
        add_op(graph, node, &block->ops[i], calls);
    node->weight = MAX(node->weight + node->exit_count - 1, packet->count);
    graph->work += node->weight;
    graph->uses_vectors |= node->uses_vectors;
    graph->has_writable_code |= (space_find(graph->t->machine.space, address)->allowed & ACCESS_WRITE) != 0;
    return node;
}

/* Paths */

static void mark_entry(struct node *node)
{
    if (node)
        node->is_entry = true;
}

/* NULL if there is none, as at a built-in routine. */
static const struct hex_packet *packet_at(const struct graph *graph, uint32_t address)
{
    const struct hex_packet *packet = hexagon_fetch(graph->t, address);
    graph->t->fault.kind = FAULT_NONE;
    return packet;
}

/* Where a packet is left to the interpreter, the one after it takes over again. */
static void add_packet_or_next(struct graph *graph, uint32_t address)
{
    if (add_packet(graph, address) || is_in_other_unit(graph, address))
        return;
    const struct hex_packet *packet = packet_at(graph, address);
    if (packet)
        mark_entry(add_packet(graph, address + packet->size));
}

unsigned graph_add_path(struct graph *graph, uint32_t address, unsigned instructions)
{
    unsigned detours = 0;
    for (unsigned done = 0; done < instructions && !is_in_other_unit(graph, address);) {
        const struct node *node = add_packet(graph, address);
        if (node) {
            const struct exit *onward = &node->exits[node->exit_count - 1];
            done = onward->is_direct ? done + node->instruction_count : instructions;
            address = onward->address;
            continue;
        }
        const struct hex_packet *packet = packet_at(graph, address);
        detours++;
        if (!packet)
            break;
        done += packet->count;
        address += packet->size;
    }
    return detours;
}

void graph_add_entry(struct graph *graph, uint32_t address)
{
    add_packet_or_next(graph, address);
    mark_entry(graph_find(graph, address));
}

void graph_add_surroundings(struct graph *graph, unsigned limit, bool follows_calls)
{
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        for (int i = 0; i < node->exit_count && graph->work < limit; i++) {
            if (node->exits[i].is_call)
                add_packet_or_next(graph, node->address + node->size);
            if (node->exits[i].is_direct && (follows_calls || !node->exits[i].is_call))
                add_packet_or_next(graph, node->exits[i].address);
        }
}

/* Linking */

/* Loops of one level do not nest, so the nearest start before the end is the likely one. */
static void predict_loop(struct graph *graph, const struct node *end, struct exit *exit)
{
    const unsigned loop = exit->op->opcode - OP_END_LOOP0;
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (node->loops_started >> loop & 1 && node->address <= end->address && node->address >= exit->address) {
            exit->is_direct = true;
            exit->address = node->address;
        }
}

static void link_exit(struct graph *graph, const struct node *node, struct exit *exit)
{
    if (op_ends_loop(exit->op))
        predict_loop(graph, node, exit);
    exit->target = exit->is_direct ? graph_find(graph, exit->address) : NULL;
    if (exit->target)
        exit->target->predecessors++;
    if (exit->is_call) {
        mark_entry(exit->target);
        mark_entry(graph_find(graph, node->address + node->size));
    }
}

static struct node *sole_successor(const struct node *node)
{
    struct node *next = node->exit_count == 1 ? node->exits[0].target : NULL;
    return next && next->predecessors == 1 && !next->is_entry ? next : NULL;
}

static void add_to_block(struct block *block, struct node *node)
{
    node->block = block;
    node->previous = block->last;
    block->last = node;
    block->weight += node->weight;
    block->uses_vectors |= node->uses_vectors;
}

static void add_block(struct graph *graph, struct node *first)
{
    struct block *block = &graph->blocks[graph->block_count++];
    block->first = first;
    add_to_block(block, first);
    for (struct node *next; (next = sole_successor(block->last)) && !next->block && block->weight < MAX_BLOCK_WEIGHT;) {
        block->last->next = next;
        add_to_block(block, next);
    }
}

/* A packet that only continues another starts a block if that one is too long, or they form a circle. */
static void find_blocks(struct graph *graph)
{
    struct node *const end = graph->nodes + graph->node_count;
    bool continues[MAX_NODES] = {0};
    for (const struct node *node = graph->nodes; node < end; node++)
        if (sole_successor(node))
            continues[sole_successor(node) - graph->nodes] = true;
    for (struct node *node = graph->nodes; node < end; node++)
        if (!continues[node - graph->nodes])
            add_block(graph, node);
    for (struct node *node = graph->nodes; node < end; node++)
        if (!node->block)
            add_block(graph, node);
}

void graph_link(struct graph *graph)
{
    struct node *const end = graph->nodes + graph->node_count;
    for (const struct loop_start *each = graph->loop_starts; each < graph->loop_starts + graph->loop_start_count;
         each++)
        if (graph_find(graph, each->address))
            graph_find(graph, each->address)->loops_started |= 1 << each->loop;
    for (struct node *node = graph->nodes; node < end; node++)
        for (int i = 0; i < node->exit_count; i++)
            link_exit(graph, node, &node->exits[i]);
    for (struct node *node = graph->nodes; node < end; node++)
        node->is_entry |= node->predecessors == 0 || node->loops_started;
    find_blocks(graph);
}
