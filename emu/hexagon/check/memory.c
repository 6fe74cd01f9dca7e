/* Undefined bits in memory. They start on the stack, and may be stored anywhere. */
#include "emu/hexagon/state/memory.h"
#include "emu/hexagon/check/state.h"

static bool may_hold_garbage(const struct thread_check *check, uint32_t address, uint32_t size)
{
    for (uint64_t page = address / GUEST_PAGE; page <= ((uint64_t)address + size - 1) / GUEST_PAGE; page++)
        if (check->has_garbage[page % GUEST_PAGES])
            return true;
    return false;
}

static uint8_t *shadow_at(struct thread_check *check, uint32_t address)
{
    enum { STACK_STEP = 1 << 12 };
    if (is_on_stack(address) && address < check->stack_floor) {
        uint32_t floor = address / STACK_STEP * STACK_STEP;
        memset(check->memory + floor, UINT8_MAX, check->stack_floor - floor);
        check->stack_floor = floor;
    }
    return check->memory + address;
}

static bool is_all_zeros(const uint8_t *bytes, uint32_t size)
{
    return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

void define_memory(struct thread_check *check, uint32_t address, uint32_t size)
{
    forget_spills(check, address, size);
    for (uint64_t at = address, end = at + size, next; at < end && at < ADDRESS_SPACE; at = next) {
        next = align_up(at + 1, GUEST_PAGE);
        if (check->has_garbage[at / GUEST_PAGE])
            memset(shadow_at(check, (uint32_t)at), 0, (next < end ? next : end) - at);
    }
}

/* A function's results are whatever it leaves outside the stack and VTCM. A program's are what it writes to files. */
static bool is_output(const struct thread_check *check, uint32_t address)
{
    return !check->is_program && address < MAPPING_LIMIT;
}

static void store_garbage(struct thread_check *check, uint32_t packet, uint32_t address, const uint8_t *bits,
                          uint32_t size, struct first_read first)
{
    if (is_all_zeros(bits, size)) {
        define_memory(check, address, size);
    } else if (is_output(check, address)) {
        report_undefined_value(check, packet, first, "is stored to an output");
    } else {
        forget_spills(check, address, size);
        for (uint64_t page = address / GUEST_PAGE; page <= ((uint64_t)address + size - 1) / GUEST_PAGE; page++)
            check->has_garbage[page % GUEST_PAGES] = true;
        memmove(shadow_at(check, address), bits, size);
    }
}

static void follow_load(struct thread *t, const struct checked_step *checked, uint32_t address, uint32_t size)
{
    struct thread_check *check = t->check;
    const struct step *step = &checked->step;
    struct first_read first = {checked->address, FROM_MEMORY};
    if (!may_hold_garbage(check, address, size)) {
        *doubt_of(check, step->out[OUT_DATA]) = *doubt_of(check, step->out[OUT_DATA_HIGH]) = 0;
    } else if (is_vector_element(step->element)) {
        set_undefined(t, step->out[OUT_DATA], shadow_at(check, address), first);
        add_qfloat_doubt(check, step->out[OUT_DATA], follow_qfloat_load(check, address));
    } else {
        uint64_t bits = 0;
        memcpy(&bits, shadow_at(check, address), size);
        if (step->element == ELEMENT_I8 || step->element == ELEMENT_I16)
            bits = (uint64_t)sign_extend(bits, 8 * size);
        set_undefined(t, step->out[OUT_DATA], &(uint32_t){(uint32_t)bits}, first);
        if (step->element == ELEMENT_U64)
            set_undefined(t, step->out[OUT_DATA_HIGH], &(uint32_t){(uint32_t)(bits >> 32)}, first);
    }
}

void check_load_past_end(struct thread *t, const struct uop *u, uint32_t owned)
{
    struct code_cache *cache = t->code;
    struct first_read first = {cache_holds(cache, u) ? cache->origins[u - cache->uops].address : t->pc, FROM_PAST_END};
    vreg bits = {0};
    memset(&bits.u8[owned], UINT8_MAX, sizeof bits - owned);
    set_undefined(t, u->out[OUT_DATA], &bits, first);
    if (u->element == ELEMENT_U64)
        set_undefined(t, u->out[OUT_DATA_HIGH], &bits.u32[1], first);
}

/* A byte that an undefined mask may or may not select becomes undefined. */
static void merge_masked(struct thread *t, const struct step *step, uint32_t address, vreg *bits)
{
    struct thread_check *check = t->check;
    const vreg *mask = vector_at(t, step->in[IN_MASK]), *unsure = &vector_shadow(check, step->in[IN_MASK])->undefined;
    bool is_unsure = is_undefined(check, step->in[IN_MASK]);
    const uint8_t *old = may_hold_garbage(check, address, 1) ? shadow_at(check, address) : NULL;
    for (unsigned i = 0; i < t->machine.vector_bytes; i++)
        if (is_unsure && unsure->u8[i])
            bits->u8[i] = UINT8_MAX;
        else if ((mask->u8[i] != 0) != (step->element == ELEMENT_WHERE_SET))
            bits->u8[i] = old ? old[i] : 0;
}

static void follow_store(struct thread *t, const struct checked_step *checked, uint32_t address, uint32_t size)
{
    struct thread_check *check = t->check;
    const struct step *step = &checked->step;
    cell data = step->in[IN_DATA], second = step->in[IN_DATA_HIGH];
    vreg bits = {0};
    if (!is_vector_element(step->element)) {
        bits.u32[0] = *doubt_of(check, data);
        bits.u32[1] = *doubt_of(check, second);
    } else if (is_undefined(check, data)) {
        bits = vector_shadow(check, data)->undefined;
    }
    if (step->element >= ELEMENT_WHERE_SET)
        merge_masked(t, step, address, &bits);
    store_garbage(check, checked->address, address, bits.u8, size,
                  first_read_of(check, is_undefined(check, data) ? data : second, checked->address));
    if (is_vector_element(step->element))
        follow_qfloat_store(check, checked, address);
}

void follow_access(struct thread *t, const struct checked_step *checked)
{
    struct thread_check *check = t->check;
    const struct step *step = &checked->step;
    static const uint8_t parts[] = {IN_BASE, IN_INDEX, IN_INCREMENT};
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        if (is_undefined(check, step->in[parts[i]]))
            report_undefined_value(check, checked->address, first_read_of(check, step->in[parts[i]], checked->address),
                                   "is used in an address");

    uint32_t shift = step->in[IN_SHIFT] == NO_CELL ? 0 : *word_at(t, step->in[IN_SHIFT]);
    uint32_t address = *word_at(t, step->in[IN_BASE]) + (*word_at(t, step->in[IN_INDEX]) << shift);
    bool is_vector = is_vector_element(step->element);
    uint32_t size = is_vector ? t->machine.vector_bytes : 1U << scalar_element_log2(step->element);
    if (is_vector && step->element != ELEMENT_UNALIGNED && address % size) {
        note_unaligned(t, checked, address);
        address -= address % size;
    }
    if (step->kind == STEP_LOAD) {
        follow_load(t, checked, address, size);
    } else {
        follow_store(t, checked, address, is_vector ? size : hexagon_owned_bytes(t, address, size));
        *doubt_of(check, step->out[OUT_DATA]) = 0; /* a locked store's predicate */
    }
    *doubt_of(check, step->out[OUT_BASE]) = 0;
}

/* What a function leaves below the stack pointer means nothing to the next. */
void follow_stack_pointer(struct thread *t)
{
    struct thread_check *check = t->check;
    uint32_t from = check->stack_pointer, to = check->stack_pointer = t->r[REG_SP];
    if (is_on_stack(from) && is_on_stack(to - 1) && to > from)
        memset(shadow_at(check, from), UINT8_MAX, to - from);
}

void check_hear_access(struct thread *t, uint32_t address, uint32_t size, enum access access)
{
    struct thread_check *check = t->check;
    struct first_read first = {check->heard_at, FROM_MEMORY};
    if (check->listening == HEARS_NOTHING || size == 0)
        return;
    if (access & ACCESS_WRITE) {
        if (check->listening == HEARS_COPIES && size == check->heard_size)
            store_garbage(check, check->heard_at, address, shadow_at(check, check->heard_address), size, first);
        else
            define_memory(check, address, size);
        check->heard_size = 0;
        return;
    }
    bool has_garbage = may_hold_garbage(check, address, size) && !is_all_zeros(shadow_at(check, address), size);
    check->heard_address = address;
    check->heard_size = has_garbage ? size : 0;
    if (has_garbage && check->listening == HEARS_OUTPUT)
        report_undefined_value(check, check->heard_at, first, "is written to a file");
}
