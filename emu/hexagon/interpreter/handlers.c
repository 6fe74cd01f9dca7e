#include "emu/hexagon/interpreter/handlers.h"

#include "emu/hexagon/interpreter/control.h"
#include "emu/hexagon/interpreter/peeled_loop.h"
#include "semantics/host/built.h"

#define DECLARE_HOST(host) extern const struct host_handlers hexagon_host_handlers_##host;
#define LIST_HOST(host) [HOST_##host] = &hexagon_host_handlers_##host,
BUILT_HOSTS(DECLARE_HOST)

const struct host_handlers *hexagon_host_handlers(enum host host)
{
    static const struct host_handlers *const hosts[HOST_COUNT] = {[HOST_scalar] = NULL, BUILT_HOSTS(LIST_HOST)};
    return hosts[host];
}

static bool advances(const struct ir_op *access) { return access->out[OUT_BASE].file != IR_NONE; }

#define ADDRESSINGS(access) COMPONENT_##access, COMPONENT_##access##_scaled, COMPONENT_##access##_advancing

static enum component scalar_access_component(const struct ir_op *op)
{
    enum { BY_OFFSET, SCALED, ADVANCING, UNDOABLE, KINDS };
    static const uint8_t components[OP_JUMP][KINDS] = {
        [OP_LOAD + MEMORY_I8] = {ADDRESSINGS(load_i8)},
        [OP_LOAD + MEMORY_U8] = {ADDRESSINGS(load_u8)},
        [OP_LOAD + MEMORY_I16] = {ADDRESSINGS(load_i16)},
        [OP_LOAD + MEMORY_U16] = {ADDRESSINGS(load_u16)},
        [OP_LOAD + MEMORY_U32] = {ADDRESSINGS(load_u32)},
        [OP_LOAD + MEMORY_U64] = {ADDRESSINGS(load_u64)},
        [OP_STORE + MEMORY_U8] = {ADDRESSINGS(store_u8), COMPONENT_store_u8_undoable},
        [OP_STORE + MEMORY_U16] = {ADDRESSINGS(store_u16), COMPONENT_store_u16_undoable},
        [OP_STORE + MEMORY_U32] = {ADDRESSINGS(store_u32), COMPONENT_store_u32_undoable},
        [OP_STORE + MEMORY_U64] = {ADDRESSINGS(store_u64), COMPONENT_store_u64_undoable},
    };
    int kind = op->effects & OP_UNDOABLE          ? UNDOABLE
               : advances(op)                     ? ADVANCING
               : op->in[IN_INDEX].file != IR_NONE ? SCALED
                                                  : BY_OFFSET;
    return components[op->opcode][kind];
}

enum component hexagon_component_of(const struct ir_op *op)
{
    if (op->opcode >= OP_HVX)
        return op->opcode >= OP_COMPONENT ? op->opcode - OP_COMPONENT : COMPONENT_none;
    if (op_is_access(op))
        return scalar_access_component(op);
    switch (op->opcode) {
    case OP_JUMP: return op->in[0].file == IR_CONSTANT ? COMPONENT_jump : COMPONENT_jump_indirect;
    case OP_END_LOOP0: return COMPONENT_end_loop0;
    case OP_END_LOOP1: return COMPONENT_end_loop1;
    default: return op_copies_vector(op) ? COMPONENT_none : hexagon_fast_formulas[op->opcode].component;
    }
}

/* NULL if the reference's handler is all there is. */
static const struct hvx_kernel *kernel_of(const struct machine *machine, unsigned opcode)
{
    const struct hvx_row *row = &hvx_rows[opcode - OP_HVX];
    if (!row->has_kernel || machine->host == HOST_scalar)
        return NULL;
    return &hexagon_host_handlers(machine->host)->families[row->family][row->index];
}

uop_handler *hexagon_handler(const struct machine *machine, unsigned opcode)
{
    if (opcode < OP_HVX && machine->host != HOST_scalar && hexagon_fast_formulas[opcode].quick)
        return hexagon_fast_formulas[opcode].quick;
    const struct hvx_kernel *kernel = opcode < OP_HVX ? NULL : kernel_of(machine, opcode);
    return kernel ? hvx_handler_for(machine, &kernel->plain) : hexagon_reference_handler(machine, opcode);
}

static const struct variant *vector_access_variants(const struct machine *machine, const struct ir_op *op)
{
    const struct vector_accesses *accesses =
        &hexagon_host_handlers(machine->host)->accesses[machine->vector_bytes == VREG_BYTES];
    return (op_is_load(op) ? accesses->load : accesses->store)[op_memory_type(op)][advances(op)];
}

static struct uop *clear_hidden_bits(struct thread *t, struct uop *u)
{
    for (uint64_t vectors = u->vectors; vectors; vectors &= vectors - 1)
        t->hidden[__builtin_ctzll(vectors)] = (struct hidden_bits){0};
    return uop_next(t, u);
}

uop_handler *hexagon_chain_handler(const struct machine *machine, union chain chain)
{
    const chain_handlers *handlers = hexagon_host_handlers(machine->host)->chains;
    return (*handlers)[chain.family][chain.kinds[0]][chain.kinds[1]][chain.result];
}

uop_handler *hexagon_plain_handler(const struct machine *machine, const struct ir_op *op)
{
    if (op_is_access(op))
        return vector_access_variants(machine, op)->run.plain;
    switch (op->opcode) {
    case IR_COPY: return hexagon_host_handlers(machine->host)->copy_vector;
    case OP_STEP: return hexagon_step_by_reference;
    case OP_CLEAR_HIDDEN: return clear_hidden_bits;
    case OP_QFLOAT_CHAIN: return hexagon_chain_handler(machine, (union chain){.immediate = op->immediate});
    case OP_ENTER_LOOP: return hexagon_enter_peeled_loop;
    case OP_TURN_LOOP: return hexagon_turn_peeled_loop;
    case OP_REPEAT_LOOP: return hexagon_repeat_peeled_loop;
    case OP_JOIN_LOOP: return hexagon_join_peeled_loop;
    default: return hexagon_handler(machine, op->opcode);
    }
}

static struct variants kernel_variants(const struct machine *machine, unsigned opcode)
{
    const struct hvx_kernel *kernel = kernel_of(machine, opcode);
    bool suits_length = kernel && hvx_handler_for(machine, &kernel->plain) == kernel->plain.run;
    return suits_length && host_can_run_variants(machine->host) ? kernel->variants : (struct variants){0};
}

struct variants hexagon_variants_of(const struct machine *machine, const struct ir_op *op)
{
    if (ir_is_masked(op))
        return (struct variants){0};
    if (op->opcode >= OP_HVX && op->opcode < OP_FIRST_OF_BACK_END)
        return kernel_variants(machine, op->opcode);
    if (op_is_access(op) && is_vector_type(op_memory_type(op)))
        return (struct variants){vector_access_variants(machine, op), op_is_load(op) ? CACHES_LATEST : CACHES_NOTHING};
    return (struct variants){hexagon_host_handlers(machine->host)->scalars[hexagon_component_of(op)], CACHES_NOTHING};
}
