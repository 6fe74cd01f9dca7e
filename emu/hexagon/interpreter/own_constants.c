#include "emu/hexagon/interpreter/own_constants.h"

#include "emu/hexagon/opcodes/expand.h"

enum { CACHE_LINE = 64, PREFETCHED_LINES = 12 };

_Static_assert(sizeof(struct uop) <= MAX_PACKET_CONSTANTS * sizeof(uint32_t),
               "a copy may run on into the room that is kept for the reference, and no further");

/* A superblock is entered only at its start, and neither translation nor the reference runs until it is left. So
 * nothing overwrites these while they are in use. */
static struct uop *load_constants(struct thread *t, struct uop *u)
{
#pragma GCC unroll 16
    for (size_t line = 1; line <= PREFETCHED_LINES; line++) /* code this large is seldom in the host's cache */
        __builtin_prefetch((const char *)u + line * CACHE_LINE);
    struct uop *body = u->exit.target;
    char *to = (char *)word_at(t, u->out[0]);
    for (const struct uop *from = u + 1, *end = from + u->in[0]; from < end; from++, to += sizeof *from)
        memcpy(to, from, sizeof *from);
    return body->run.plain(t, body);
}

void hexagon_keep_own_constants(struct thread *t, unsigned first, struct uop *loader, struct uop *body)
{
    const unsigned count = t->constant_count - first;
    *loader = (struct uop){{load_constants}, {offset_of(ir_constant(first, 1))}};
    loader->exit.target = body;
    loader->in[0] = (uint16_t)(own_constants_length(count) - 1);
    memcpy(loader + 1, &t->constants[first], count * sizeof *t->constants);
}
