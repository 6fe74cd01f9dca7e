/* Micro-ops: operations as handlers take them, with their values resolved to places in the thread. */
#pragma once

#include "emu/hexagon/opcodes/op.h"

/* Where in `struct thread` a register or a constant lies, in bytes. */
typedef uint16_t thread_offset;
enum { NO_OFFSET = UINT16_MAX };

_Static_assert(offsetof(struct thread, constants[MAX_CONSTANTS]) <= NO_OFFSET, "every value must have an offset");

struct uop;

/* A handler reads its inputs before it writes. It ends with `return uop_next(t, u)`, or with `return uop_fault(u)` once
 * `t->fault` is filled in; it must not have stored anything by then. NULL means to go on from `t->pc`. */
typedef struct uop *uop_handler(struct thread *t, struct uop *u);

/* A handler variant's type depends on the host, and interpreter/variant.h converts it back before the call. */
typedef void opaque_variant(void);

/* The handler before a micro-op knows which of these it has. */
union handler {
    uop_handler *plain;
    opaque_variant *variant;
};

/* The addresses that an access may reach without a look-up: `count` elements from `base`. */
struct tlb_entry {
    uint32_t base, count;
    uint8_t *host;
};

enum { UOP_OUTPUTS = IR_OUTPUTS, UOP_INPUTS = 7 };

struct uop {
    union handler run;
    thread_offset out[UOP_OUTPUTS], in[UOP_INPUTS];
    uint8_t type;    /* of an access: enum memory_type */
    uint8_t shift;   /* of its index. Where the operation has none, the index is its immediate */
    bool negated;    /* a jump's or skip's condition */
    uint8_t skipped; /* the micro-ops that a skip passes over */
    union {
        struct tlb_entry tlb;
        struct {
            struct uop *target; /* NULL until the exit is first taken */
            uint32_t address;
            int32_t cost; /* instructions to charge */
        } exit;
        struct {
            void *tool, *data;
        } probe;
        struct {
            uint64_t immediate;
            uint32_t negations[2]; /* the sign bit, for a term that is subtracted */
        } chain;
        uint64_t vectors; /* a bit for each element of `hidden` */
    };
};

ALWAYS_INLINE struct uop *uop_next(struct thread *t, struct uop *u) { return u[1].run.plain(t, u + 1); }
ALWAYS_INLINE struct uop *uop_fault(struct uop *u) { return u; }

ALWAYS_INLINE uint32_t *word_at(struct thread *t, thread_offset offset) { return (uint32_t *)((char *)t + offset); }
ALWAYS_INLINE vreg *vector_at(struct thread *t, thread_offset offset) { return (vreg *)((char *)t + offset); }
ALWAYS_INLINE struct hidden_bits *hidden_at(struct thread *t, thread_offset vector)
{
    return &t->hidden[(vector - offsetof(struct thread, v)) / sizeof(vreg)];
}

static inline thread_offset offset_of(struct ir_value value)
{
    static const struct {
        uint16_t first, size;
    } files[IR_FILE_COUNT] = {
        [IR_NONE] = {NO_OFFSET},
        [IR_SCALAR] = {0, sizeof(uint32_t)},
        [IR_VECTOR] = {offsetof(struct thread, v), sizeof(vreg)},
        [IR_CONSTANT] = {offsetof(struct thread, constants), sizeof(uint32_t)},
    };
    return (thread_offset)(files[value.file].first + value.index * files[value.file].size);
}

/* What a scalar or a constant holds; 0 for none. */
static inline uint32_t word_of(struct thread *t, struct ir_value value)
{
    return value.file == IR_NONE ? 0 : *word_at(t, offset_of(value));
}

static inline bool op_takes_effect(struct thread *t, const struct ir_op *op)
{
    return !ir_is_masked(op) || (word_of(t, op->mask) & 1) != op->negated;
}

/* Fills in the operands. It may add a constant. */
void uop_resolve(struct uop *u, struct thread *t, const struct ir_op *op);

/* Runs one micro-op by itself. False if it faults. */
bool uop_run_alone(struct thread *t, const struct uop *u);

/* The plain C for a computation, other than a copy of a vector. */
uop_handler *hexagon_reference_handler(const struct machine *machine, unsigned opcode);
