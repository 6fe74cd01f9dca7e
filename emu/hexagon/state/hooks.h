/* How checks, traces and timing attach to a thread. Nothing calls them by name. */
#pragma once

#include "emu/hexagon/state/thread.h"

struct bundle;
struct ir_block;
struct ir_op;
struct ir_value;
struct uop;

/* A tool starts its own state with one of these, and leaves NULL those that it has no use for. */
struct hooks {
    struct hooks *next;

    /* Accesses through state/memory.h that are allowed. One that hits in its TLB entry is not among them. */
    void (*before_access)(struct hooks *hooks, uint32_t address, uint32_t size, enum access access,
                          const uint8_t *host);
    /* The load, of the packet at `t->pc`, has found only its first `owned` bytes in a buffer. */
    void (*after_partial_load)(struct hooks *hooks, const struct uop *load, uint32_t owned);

    /* The reference. A step is the packet or the built-in routine at `t->pc`. */
    void (*before_step)(struct hooks *hooks);
    void (*after_step)(struct hooks *hooks);
    /* `renamed` has the temporaries that stand for the operation's registers: just its mask, if it does not run. */
    void (*before_op)(struct hooks *hooks, const struct ir_op *op, const struct ir_op *renamed);
    void (*after_commit)(struct hooks *hooks, const struct ir_value *home, const struct ir_value *temporary);
    void (*after_packet)(struct hooks *hooks, const struct hex_packet *packet);

    /* The translator. True leaves the packet to the reference. */
    bool (*needs_reference)(struct hooks *hooks, const struct hex_packet *packet, const struct bundle *bundle);
    /* May insert probes among the packet's operations, which end the block from `first` on. A leader is the first
     * packet of a basic block. */
    void (*instrument)(struct hooks *hooks, struct ir_block *block, unsigned first, const struct hex_packet *packet,
                       bool is_leader);
    /* The code cache is about to drop its probes and their data. */
    void (*before_flush)(struct hooks *hooks);
};

static inline bool hooks_see_accesses(const struct thread *t)
{
    const struct hooks *hooks = t->hooks;
    while (hooks && !hooks->before_access)
        hooks = hooks->next;
    return hooks;
}

#define CALL_HOOKS(t, member, ...)                                           \
    for (struct hooks *each = (t)->hooks; UNLIKELY(each); each = each->next) \
    each->member ? each->member(each, ##__VA_ARGS__) : (void)0
