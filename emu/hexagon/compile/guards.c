/* A guard that fails leaves the guest exactly before a packet of its block, with its counts up to there. */
#include "emu/hexagon/compile/emitter.h"
#include "emu/support/array.h"

#include <stdarg.h>

void count_packets(struct emitter *e, const struct node *end)
{
    if (!e->settings.counts_opcodes || e->uncounted == end)
        return;
    const uint32_t cell = e->cell_count++;
    print(e, "u->cells[%u].runs++;\n", cell);
    for (; e->uncounted != end; e->uncounted = e->uncounted->next)
        for (int i = 0; i < e->uncounted->instruction_count; i++)
            e->has_failed |=
                !ARRAY_APPEND(e->opcodes, e->opcode_count, e->opcode_capacity, {cell, e->uncounted->opcodes[i]});
}

/* Outside loops, one store of a scalar before the guard serves it and all that follow. */
static void store_ahead(struct emitter *e)
{
    const register_set stored = e->resume.registers.dirty & e->resume.node->live & SCALAR_REGISTERS;
    store_dirty(e, &e->resume.registers, stored);
    e->resume.registers.dirty &= ~stored;
    e->now.dirty &= ~stored | e->written;
}

void begin_guard(struct emitter *e, const char *condition, ...)
{
    count_packets(e, e->resume.node);
    if (!e->node->block->is_in_loop)
        store_ahead(e);
    va_list arguments;
    va_start(arguments, condition);
    print(e, "if (UNLIKELY(");
    vfprintf(e->out, condition, arguments);
    print(e, ")) {\n");
    va_end(arguments);
    store_dirty(e, &e->resume.registers, e->resume.node->live);
}

void end_by_declining(struct emitter *e)
{
    print(e, "return decline(t, u, budget - %u, %#xu);\n}\n", e->resume.executed, e->resume.node->address);
}
