/* Undefined bits in memory. They start on the stack, and may be stored anywhere. */
#include "emu/hexagon/state/memory.h"
#include "emu/hexagon/check/state.h"

static bool may_hold_garbage(const struct checker *check, uint32_t address, uint32_t size)
{
    for (uint64_t page = address / GUEST_PAGE; page <= ((uint64_t)address + size - 1) / GUEST_PAGE; page++)
        if (check->has_garbage[page % GUEST_PAGES])
            return true;
    return false;
}

static uint8_t *memory_shadow(struct checker *check, uint32_t address)
{
    enum { STACK_GRAIN = 1 << 12 };
    if (is_on_stack(address) && address < check->stack_floor) {
        uint32_t floor = address / STACK_GRAIN * STACK_GRAIN;
        memset(check->memory + floor, UINT8_MAX, check->stack_floor - floor);
        check->stack_floor = floor;
    }
    return check->memory + address;
}

static bool is_all_zeros(const uint8_t *bytes, uint32_t size)
{
    return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

void define_memory(struct checker *check, uint32_t address, uint32_t size)
{
    forget_spills(check, address, size);
    for (uint64_t at = address, end = at + size, next; at < end && at < ADDRESS_SPACE; at = next) {
        next = align_up(at + 1, GUEST_PAGE);
        if (check->has_garbage[at / GUEST_PAGE])
            memset(memory_shadow(check, (uint32_t)at), 0, (next < end ? next : end) - at);
    }
}

/* A function's results are whatever it leaves outside the stack and VTCM. A program's are what it writes to files. */
static bool is_output(const struct checker *check, uint32_t address)
{
    return !check->is_program && address < MAPPING_LIMIT;
}

static void store_garbage(struct checker *check, uint32_t packet, uint32_t address, const uint8_t *bits, uint32_t size,
                          struct first_read first)
{
    if (is_all_zeros(bits, size)) {
        define_memory(check, address, size);
    } else if (is_output(check, address)) {
        report_undefined_value(check, packet, first, "is stored to an output");
    } else {
        forget_spills(check, address, size);
        for (uint64_t page = address / GUEST_PAGE; page <= ((uint64_t)address + size - 1) / GUEST_PAGE; page++)
            check->has_garbage[page % GUEST_PAGES] = true;
        memmove(memory_shadow(check, address), bits, size);
    }
}

static void follow_load(struct checker *check, const struct checked_op *checked, uint32_t address, uint32_t size)
{
    const struct ir_op *op = &checked->op;
    struct first_read first = {checked->address, FROM_MEMORY};
    if (!may_hold_garbage(check, address, size)) {
        *shadow_of(check, op->out[OUT_DATA]) = *shadow_of(check, op->out[OUT_DATA_HIGH]) = 0;
    } else if (is_vector_type(op_memory_type(op))) {
        set_undefined(check, op->out[OUT_DATA], memory_shadow(check, address), first);
        add_qfloat_flags(check, op->out[OUT_DATA], follow_qfloat_load(check, address));
    } else {
        uint64_t bits = 0;
        memcpy(&bits, memory_shadow(check, address), size);
        if (op_memory_type(op) == MEMORY_I8 || op_memory_type(op) == MEMORY_I16)
            bits = (uint64_t)sign_extend(bits, 8 * size);
        set_undefined(check, op->out[OUT_DATA], &(uint32_t){(uint32_t)bits}, first);
        if (op_memory_type(op) == MEMORY_U64)
            set_undefined(check, op->out[OUT_DATA_HIGH], &(uint32_t){(uint32_t)(bits >> 32)}, first);
    }
}

static struct ir_value register_at(thread_offset offset)
{
    if (offset < offsetof(struct thread, v))
        return ir_scalar(offset / sizeof(uint32_t), 1);
    return ir_vector((offset - offsetof(struct thread, v)) / sizeof(vreg), 1);
}

void check_after_partial_load(struct hooks *hooks, const struct uop *load, uint32_t owned)
{
    struct checker *check = (struct checker *)hooks;
    struct first_read first = {check->t->pc, FROM_PAST_END};
    vreg bits = {0};
    memset(&bits.u8[owned], UINT8_MAX, sizeof bits - owned);
    set_undefined(check, register_at(load->out[OUT_DATA]), &bits, first);
    if (load->type == MEMORY_U64)
        set_undefined(check, register_at(load->out[OUT_DATA_HIGH]), &bits.u32[1], first);
}

/* A byte that an undefined mask may or may not select becomes undefined. */
static void merge_masked(struct checker *check, const struct ir_op *op, uint32_t address, vreg *bits)
{
    const vreg *mask = vector_at(check->t, offset_of(op->in[IN_SELECTION]));
    const vreg *unsure = &check->vectors[op->in[IN_SELECTION].index].undefined;
    bool is_unsure = is_undefined(check, op->in[IN_SELECTION]);
    const uint8_t *old = may_hold_garbage(check, address, 1) ? memory_shadow(check, address) : NULL;
    for (unsigned i = 0; i < check->t->machine.vector_bytes; i++)
        if (is_unsure && unsure->u8[i])
            bits->u8[i] = UINT8_MAX;
        else if ((mask->u8[i] != 0) != (op_memory_type(op) == MEMORY_WHERE_SET))
            bits->u8[i] = old ? old[i] : 0;
}

static void follow_store(struct checker *check, const struct checked_op *checked, uint32_t address, uint32_t size)
{
    const struct ir_op *op = &checked->op;
    struct ir_value data = op->in[IN_DATA], second = op->in[IN_DATA_HIGH];
    vreg bits = {0};
    if (!is_vector_type(op_memory_type(op))) {
        bits.u32[0] = *shadow_of(check, data);
        bits.u32[1] = *shadow_of(check, second);
    } else if (is_undefined(check, data)) {
        bits = check->vectors[data.index].undefined;
    }
    if (op_memory_type(op) >= MEMORY_WHERE_SET)
        merge_masked(check, op, address, &bits);
    store_garbage(check, checked->address, address, bits.u8, size,
                  first_read_of(check, is_undefined(check, data) ? data : second, checked->address));
    if (is_vector_type(op_memory_type(op)))
        follow_qfloat_store(check, checked, address);
}

void follow_access(struct checker *check, const struct checked_op *checked)
{
    const struct ir_op *op = &checked->op;
    static const uint8_t parts[] = {IN_BASE, IN_INDEX, IN_INCREMENT};
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        if (is_undefined(check, op->in[parts[i]]))
            report_undefined_value(check, checked->address, first_read_of(check, op->in[parts[i]], checked->address),
                                   "is used in an address");

    struct thread *t = check->t;
    uint32_t index = word_of(t, op->in[IN_INDEX]) << word_of(t, op->in[IN_SHIFT]);
    uint32_t address = word_of(t, op->in[IN_BASE]) + index + (uint32_t)op->immediate;
    uint32_t size = access_size(t, op_memory_type(op));
    bool is_vector = is_vector_type(op_memory_type(op));
    if (is_vector && op_memory_type(op) != MEMORY_UNALIGNED && address % size) {
        note_misalignment(check, checked->address, true, address);
        address -= address % size;
    }
    if (op_is_load(op)) {
        follow_load(check, checked, address, size);
    } else {
        follow_store(check, checked, address, is_vector ? size : hexagon_owned_bytes(t, address, size));
        *shadow_of(check, op->out[OUT_DATA]) = 0; /* a locked store's predicate */
    }
    *shadow_of(check, op->out[OUT_BASE]) = 0;
}

/* What a function leaves below the stack pointer means nothing to the next. */
void follow_stack_pointer(struct checker *check)
{
    uint32_t from = check->stack_pointer, to = check->stack_pointer = check->t->r[REG_SP];
    if (is_on_stack(from) && is_on_stack(to - 1) && to > from)
        memset(memory_shadow(check, from), UINT8_MAX, to - from);
}

void check_before_access(struct hooks *hooks, uint32_t address, uint32_t size, enum access access, const uint8_t *host)
{
    (void)host;
    struct checker *check = (struct checker *)hooks;
    struct first_read first = {check->host_packet, FROM_MEMORY};
    if (check->host_accesses == IGNORED || size == 0)
        return;
    if (access & ACCESS_WRITE) {
        if (check->host_accesses == WRITES_COPY && size == check->garbage_length)
            store_garbage(check, check->host_packet, address, memory_shadow(check, check->garbage_read), size, first);
        else
            define_memory(check, address, size);
        check->garbage_length = 0;
        return;
    }
    bool has_garbage = may_hold_garbage(check, address, size) && !is_all_zeros(memory_shadow(check, address), size);
    check->garbage_read = address;
    check->garbage_length = has_garbage ? size : 0;
    if (has_garbage && check->host_accesses == READS_ARE_OUTPUT)
        report_undefined_value(check, check->host_packet, first, "is written to a file");
}
