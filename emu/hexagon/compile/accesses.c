/* Loads and stores. Those of one block that lie at fixed distances from one value form a group, with one check for
 * them all. A window's shape is data, so a group can go on growing after its check has been written. */
#include "emu/hexagon/compile/emitter.h"
#include "emu/support/array.h"

#include <sys/param.h>

enum { FARTHEST = 1 << 24 }; /* from a group's first access */

static const char *const element_types[] = {
    [MEMORY_I8] = "guest_i8",   [MEMORY_U8] = "guest_u8",   [MEMORY_I16] = "guest_i16",
    [MEMORY_U16] = "guest_u16", [MEMORY_U32] = "guest_u32", [MEMORY_U64] = "guest_u64",
};

/* What one access needs of a window. */
struct need {
    struct value address;
    unsigned size, alignment_log2, access;
    bool is_truncated;
    bool may_roam; /* from one region to another */
};

static struct value address_of(struct emitter *e, const struct ir_op *op)
{
    const struct value base = read_value(e, op->in[IN_BASE]);
    if (op->in[IN_INDEX].file == IR_NONE)
        return emit_sum(e, base, constant((uint32_t)op->immediate), op->effects & OP_HAS_SYMBOL);
    const struct value index = read_value(e, op->in[IN_INDEX]), address = new_scalar(e);
    print(e, "const uint32_t x%u = %s + (%s << %u);\n", address.number, spell(base).text, spell(index).text,
          read_value(e, op->in[IN_SHIFT]).number);
    return address;
}

static struct need need_of(struct emitter *e, const struct ir_op *op)
{
    const enum memory_type type = op_memory_type(op);
    return (struct need){
        .address = address_of(e, op),
        .size = access_size(e->graph->t, type),
        .alignment_log2 = is_vector_type(type) || e->settings.allows_misaligned ? 0 : scalar_size_log2(type),
        .access = op_is_load(op) ? ACCESS_READ : ACCESS_WRITE,
        .is_truncated = is_vector_type(type) && type != MEMORY_UNALIGNED,
        .may_roam = op->effects & OP_ROAMS,
    };
}

static int32_t distance_from(const struct group *group, const struct need *need)
{
    return (int32_t)(need->address.offset - group->offset);
}

/* Its alignment, or the bits that it ignores, must follow from the first's. */
static bool can_join(const struct emitter *e, const struct group *group, const struct need *need)
{
    const int32_t distance = distance_from(group, need);
    const uint32_t step = need->is_truncated ? need->size : 1U << need->alignment_log2;
    return need->address.kind == SCALAR && need->address.root == group->root &&
           need->is_truncated == group->is_truncated && distance > -FARTHEST && distance < FARTHEST &&
           need->alignment_log2 <= e->windows[group->window].alignment_log2 && (uint32_t)distance % step == 0;
}

/* Any further tests in `condition` end with `&&`. */
static struct group emit_check(struct emitter *e, const struct need *need, const char *condition)
{
    const struct group group = {need->address.root, need->address.offset, need->is_truncated, (unsigned)e->window_count,
                                e->next_name++};
    const uint32_t cell = e->cell_count++, address = e->next_name++;
    e->has_failed |=
        !ARRAY_APPEND(e->windows, e->window_count, e->window_capacity,
                      {cell, e->resume.node->address, 0, (int32_t)need->size, need->alignment_log2, need->access});
    print(e, "const uint32_t x%u = %s & -%uu;\n", address, spell(need->address).text,
          need->is_truncated ? need->size : 1);
    const struct spelling retry =
        spelled("&& !MOVES_BACK(%u, %u, x%u, %u)", cell, group.window, address, need->alignment_log2);
    begin_guard(e, "%s MISSES(WINDOW(%u), x%u, %u) %s", condition, cell, address, need->alignment_log2,
                need->may_roam ? retry.text : "");
    print(e, "return hexagon_miss_window(t, u, budget - %u, x%u, %u);\n}\n", e->resume.executed, address, group.window);
    print(e, "uint8_t *const x%u = WINDOW(%u).host + x%u;\n", group.pointer, cell, address);
    return group;
}

static struct group join_group(struct emitter *e, const struct need *need)
{
    for (unsigned i = 0; !e->has_failed && i < MIN(e->group_count, MAX_GROUPS); i++)
        if (can_join(e, &e->groups[i], need)) {
            struct window_shape *shape = &e->windows[e->groups[i].window];
            const int32_t distance = distance_from(&e->groups[i], need);
            shape->start = MIN(shape->start, distance);
            shape->end = MAX(shape->end, distance + (int32_t)need->size);
            shape->access |= need->access;
            return e->groups[i];
        }
    return e->groups[e->group_count++ % MAX_GROUPS] = emit_check(e, need, "");
}

/* An access that may not happen must not make the others miss. */
static struct located locate(struct emitter *e, const struct ir_op *op)
{
    struct located at = {op, .mask = read_value(e, op->mask)};
    const struct need need = need_of(e, op);
    const struct spelling condition = spelled("%s &&", spell_condition(at.mask, op->negated).text);
    const struct group group = ir_is_masked(op) ? emit_check(e, &need, condition.text) : join_group(e, &need);
    at.pointer = group.pointer;
    at.distance = distance_from(&group, &need);
    return at;
}

void check_known_pointers(struct emitter *e, const struct block *block)
{
    register_set changed = 0;
    for (const struct node *node = block->first; node; node = node->next)
        for (const struct ir_op *op = node->ops; op < node->ops + node->op_count; op++) {
            if (op_is_access(op) && !ir_is_masked(op) && !(op->effects & OP_HAS_SYMBOL) &&
                set_of(op->in[IN_BASE]) & ~changed && op->in[IN_INDEX].file == IR_NONE)
                locate(e, op);
            changed |= set_of(op->out[0]) | set_of(op->out[1]) | set_of(op->out[2]);
        }
}

struct value emit_vector_load(struct emitter *e, uint32_t pointer, int32_t distance, const char *offset)
{
    const struct value data = new_vector(e, false);
    for (int i = 0; i < e->parts; i++)
        print(e, "const vec x%u_%d = ((guest_vec *)(x%u + %d + %s))[%d];\n", data.number, i, pointer, distance, offset,
              i);
    return data;
}

static void emit_load(struct emitter *e, const struct located *at)
{
    const enum memory_type type = op_memory_type(at->op);
    if (is_vector_type(type)) {
        struct value data = emit_vector_load(e, at->pointer, at->distance, "0");
        data.pointer = at->pointer;
        data.distance = at->distance;
        data.stores_before = e->store_count;
        write_value(e, at->op->out[OUT_DATA], data);
        return;
    }
    const struct value data = new_scalar(e);
    print(e, "const uint%d_t x%u = *(%s *)(x%u + %d);\n", type == MEMORY_U64 ? 64 : 32, data.number,
          element_types[type], at->pointer, at->distance);
    if (type == MEMORY_U64)
        write_pair(e, at->op->out, data.number);
    else
        write_value(e, at->op->out[OUT_DATA], data);
}

static void emit_vector_store(struct emitter *e, const struct located *at)
{
    const enum memory_type type = op_memory_type(at->op);
    const uint32_t data = at->data[0].number, selection = at->data[1].number;
    print(e, "guest_vec *const to = (guest_vec *)(x%u + %d);\n", at->pointer, at->distance);
    for (int i = 0; i < e->parts; i++)
        if (type == MEMORY_WHERE_SET || type == MEMORY_WHERE_CLEAR)
            print(e, "to[%d] = select_bits(%sx%u_%d, x%u_%d, to[%d]);\n", i, type == MEMORY_WHERE_CLEAR ? "~" : "",
                  selection, i, data, i, i);
        else
            print(e, "to[%d] = x%u_%d;\n", i, data, i);
}

static void emit_store(struct emitter *e, const struct located *at)
{
    const enum memory_type type = op_memory_type(at->op);
    if (ir_is_masked(at->op))
        print(e, "if (%s) ", spell_condition(at->mask, at->op->negated).text);
    print(e, "{\n");
    if (is_vector_type(type))
        emit_vector_store(e, at);
    else
        print(e, "*(%s *)(x%u + %d) = %s;\n", element_types[type], at->pointer, at->distance,
              (type == MEMORY_U64 ? spell_pair(at->data[0], at->data[1]) : spell(at->data[0])).text);
    print(e, "}\n");
}

void emit_waiting_stores(struct emitter *e)
{
    if (e->waiting_count > 0)
        test_chains(e);
    for (unsigned i = 0; i < e->waiting_count; i++)
        emit_store(e, &e->waiting[i]);
    e->store_count += e->waiting_count;
    e->waiting_count = 0;
}

/* A store waits for the end of its packet, which a later miss would have the interpreter run again. */
void emit_access(struct emitter *e, const struct ir_op *op)
{
    struct located at = locate(e, op);
    const struct value base = read_value(e, op->in[IN_BASE]), increment = read_value(e, op->in[IN_INCREMENT]);
    if (op_is_store(op)) {
        at.data[0] = read_value(e, op->in[IN_DATA]);
        at.data[1] = read_value(e, op->in[IN_DATA_HIGH]);
        e->waiting[e->waiting_count++] = at;
    } else {
        emit_waiting_stores(e);
    }
    const struct merge merge = ir_is_masked(op) ? begin_masked(e, op, at.mask) : (struct merge){0};
    if (op->out[OUT_BASE].file != IR_NONE)
        write_value(e, op->out[OUT_BASE], emit_sum(e, base, increment, false));
    if (op_is_load(op))
        emit_load(e, &at);
    if (ir_is_masked(op))
        end_masked(e, op, &merge);
}
