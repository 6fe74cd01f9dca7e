/* What a checked run keeps beside its registers and memory. */
#pragma once

#include "emu/hexagon/check/check.h"
#include "emu/hexagon/opcodes/uop.h"
#include "emu/hexagon/state/hooks.h"
#include "emu/hexagon/state/layout.h"
#include "emu/runtime/check/findings.h"

/* Each register has a word of shadow. Any other value has one that is always zero. */
enum { NO_SHADOW = IR_SCALARS + VECTOR_VALUES };

static inline unsigned shadow_index(struct ir_value value)
{
    return ir_is_register(value) ? ir_register_number(value) : NO_SHADOW;
}

/* A scalar's shadow is its undefined bits. A vector's is a set of these. */
enum vector_flag {
    HAS_UNDEFINED = 1, /* its `undefined` says which bits */
    IS_QFLOAT = 2,     /* with hidden bits */
    HAS_LOST_BITS = 4,
};

enum { FROM_MEMORY = NO_SHADOW, FROM_PAST_END };

/* Where an undefined value was first read. */
struct first_read {
    uint32_t address; /* of the packet; 0 if it has not been read yet */
    uint16_t source;  /* a shadow's index, or one of the above */
};

struct vector_shadow {
    vreg undefined;
    uint32_t qfloat_at; /* the packet that made it a qfloat, or that lost its hidden bits */
};

/* An operation, and what the checks need of its instruction, which it outlives. */
struct checked_op {
    struct ir_op op;
    uint32_t address;      /* of its packet */
    uint8_t qfloat_inputs; /* a bit for each */
    int8_t count_output;   /* the one that is a loop's count; else -1 */
    int8_t amount_input;   /* of valign and its kin; else -1 */
};

/* A packet that has dropped low address bits, or has rotated vectors by some bytes. */
struct misalignment {
    uint32_t address; /* 0 for a free entry */
    bool is_access;
    uint64_t amounts[VREG_BYTES / 64];
    uint32_t examples[VREG_BYTES]; /* an access's address for each */
};

enum { MISALIGNMENTS = 1 << 12, SPILL_BUCKETS = 1 << 10, GUEST_PAGES = ADDRESS_SPACE / GUEST_PAGE };

/* What to make of accesses that are no load or store of the guest's own. */
enum host_accesses { IGNORED, WRITES_DEFINE, WRITES_COPY, READS_ARE_OUTPUT };

struct checker {
    struct hooks hooks;
    struct thread *t;
    uint32_t shadows[NO_SHADOW + 1];
    struct first_read first_reads[NO_SHADOW + 1];
    struct vector_shadow vectors[VECTOR_VALUES];

    uint8_t *memory;               /* the undefined bits of each byte, by address */
    bool has_garbage[GUEST_PAGES]; /* `memory` is all zeros for the others, and is not touched */
    uint32_t stack_floor;          /* the stack below it is undefined, and `memory` does not say so yet */
    uint32_t stack_pointer;        /* as last seen */
    struct spill {
        uint32_t address, stored_at; /* of a qfloat on the stack, and the packet that put it there */
    } spills[SPILL_BUCKETS];
    bool has_spills;

    enum host_accesses host_accesses;
    uint32_t host_packet;                  /* that they are made for */
    uint32_t garbage_read, garbage_length; /* the last of them, if it read undefined bits */

    struct findings *findings;
    bool is_program;
    request_hook *serve; /* the machine's own, and its context */
    void *context;
    unsigned misalignment_count;
    struct misalignment misalignments[MISALIGNMENTS];
    struct thread twin; /* on which operations are tried */
};

static inline uint32_t *shadow_of(struct checker *check, struct ir_value value)
{
    return &check->shadows[shadow_index(value)];
}

static inline bool is_undefined(struct checker *check, struct ir_value value)
{
    return *shadow_of(check, value) & (value.file == IR_VECTOR ? HAS_UNDEFINED : UINT32_MAX);
}

static inline struct first_read first_read_of(const struct checker *check, struct ir_value value, uint32_t address)
{
    struct first_read first = check->first_reads[shadow_index(value)];
    return first.address ? first : (struct first_read){address, (uint16_t)shadow_index(value)};
}

static inline bool is_on_stack(uint32_t address) { return address - (STACK_TOP - STACK_SIZE) < STACK_SIZE; }

/* In probes.c, as hooks. */

void check_instrument(struct hooks *hooks, struct ir_block *block, unsigned first, const struct hex_packet *packet,
                      bool is_leader);
void check_before_op(struct hooks *hooks, const struct ir_op *op, const struct ir_op *renamed);
void check_after_commit(struct hooks *hooks, const struct ir_value *home, const struct ir_value *temporary);

/* In undefined.c. */

/* `sink` completes "an undefined value ...". */
void report_undefined_value(struct checker *check, uint32_t address, struct first_read first, const char *sink);
void copy_shadow(struct checker *check, struct ir_value to, struct ir_value from, struct first_read first);
/* `bits` are as many as the register has. */
void set_undefined(struct checker *check, struct ir_value value, const void *bits, struct first_read first);
void follow_computation(struct checker *check, const struct checked_op *checked);

/* In memory.c. */

void follow_access(struct checker *check, const struct checked_op *checked);
void follow_stack_pointer(struct checker *check);
void define_memory(struct checker *check, uint32_t address, uint32_t size);
void check_before_access(struct hooks *hooks, uint32_t address, uint32_t size, enum access access, const uint8_t *host);
void check_after_partial_load(struct hooks *hooks, const struct uop *load, uint32_t owned);

/* In alignment.c. */

/* The packet has accessed a vector at the address `number`, or else has rotated one by that. */
void note_misalignment(struct checker *check, uint32_t packet, bool is_access, uint32_t number);
void report_unaligned(struct checker *check);

/* In qfloat.c. Those that follow an operation come before its results get their shadows, and give what to add to these.
 */

uint8_t find_qfloat_inputs(const struct hex_instruction *instruction);
struct qfloat_result {
    uint32_t flags, address;
};
struct qfloat_result follow_qfloats(struct checker *check, const struct checked_op *checked);
void follow_qfloat_store(struct checker *check, const struct checked_op *checked, uint32_t address);
struct qfloat_result follow_qfloat_load(const struct checker *check, uint32_t address);
void forget_spills(struct checker *check, uint32_t address, uint32_t size);

static inline void add_qfloat_flags(struct checker *check, struct ir_value value, struct qfloat_result result)
{
    if (result.flags && value.file == IR_VECTOR) {
        *shadow_of(check, value) |= result.flags;
        check->vectors[value.index].qfloat_at = result.address;
    }
}
