/* What a checked run keeps beside its registers and memory. */
#pragma once

#include "emu/hexagon/check/check.h"
#include "emu/hexagon/interpreter/cache.h"
#include "emu/hexagon/system/loader/layout.h"
#include "emu/runtime/check/findings.h"

/* Each cell that can be written has a word of doubt. The rest share one that is always zero. */
enum { SURE = CELL_OF(hidden) / sizeof(uint32_t), VECTOR_CELLS = (CELL_OF(hidden) - CELL_OF(v)) / sizeof(vreg) };

static inline unsigned doubt_index(cell place) { return place < CELL_OF(hidden) ? place / sizeof(uint32_t) : SURE; }

/* A scalar's doubt is its undefined bits. A vector's is a set of these. */
enum vector_doubt {
    HAS_UNDEFINED = 1, /* its `undefined` says which bits */
    IS_QFLOAT = 2,     /* with hidden bits */
    HAS_LOST_BITS = 4,
};

enum { FROM_MEMORY = NO_CELL, FROM_PAST_END = NO_CELL - 1 };

/* Where an undefined value was first read. */
struct first_read {
    uint32_t address; /* of the packet; 0 if it has not been read yet */
    cell source;      /* or one of the above */
};

struct vector_shadow {
    vreg undefined;
    uint32_t qfloat_at; /* the packet that made it a qfloat, or that lost its hidden bits */
};

struct checked_step {
    struct step step;
    uint32_t address; /* of its packet */
    uint16_t opcode;
    uint8_t qfloat_inputs; /* a bit for each */
    int8_t count_output;   /* the one that is a loop's count; else -1 */
    int8_t amount_input;   /* of valign and its kin; else -1 */
};

/* A packet that has dropped low address bits, or has turned vectors by some bytes. */
struct turn_site {
    uint32_t address; /* 0 for a free entry */
    bool is_access;
    uint64_t amounts[VREG_BYTES / 64];
    uint32_t examples[VREG_BYTES]; /* an access's address for each */
};

enum { TURN_SITES = 1 << 12, SPILL_BUCKETS = 1 << 10, GUEST_PAGES = ADDRESS_SPACE / GUEST_PAGE };

enum listening { HEARS_NOTHING, HEARS_WRITES, HEARS_COPIES, HEARS_OUTPUT };

struct thread_check {
    uint32_t doubts[SURE + 1];
    struct first_read first_reads[SURE + 1];
    struct vector_shadow vectors[VECTOR_CELLS];

    uint8_t *memory;               /* the undefined bits of each byte, by address */
    bool has_garbage[GUEST_PAGES]; /* `memory` is all zeros for the others, and is not touched */
    uint32_t stack_floor;          /* the stack below it is undefined, and `memory` does not say so yet */
    uint32_t stack_pointer;        /* as last seen */
    struct spill {
        uint32_t address, stored_at; /* of a qfloat on the stack, and the packet that put it there */
    } spills[SPILL_BUCKETS];
    bool has_spills;

    /* Accesses that are no load or store of the guest's own. */
    enum listening listening;
    uint32_t heard_at, heard_address, heard_size;

    struct findings *findings;
    bool is_program;
    request_hook *serve; /* the machine's own */
    unsigned turn_site_count;
    struct turn_site turn_sites[TURN_SITES];
    struct thread twin;                  /* on which operations are tried */
    struct checked_step steps[MAX_UOPS]; /* beside the code cache's micro-ops */
};

static inline uint32_t *doubt_of(struct thread_check *check, cell place) { return &check->doubts[doubt_index(place)]; }
static inline struct vector_shadow *vector_shadow(struct thread_check *check, cell place)
{
    return &check->vectors[(place - CELL_OF(v)) / sizeof(vreg)];
}

static inline bool is_undefined(struct thread_check *check, cell place)
{
    return *doubt_of(check, place) & (is_vector_cell(place) ? HAS_UNDEFINED : UINT32_MAX);
}

static inline struct first_read first_read_of(const struct thread_check *check, cell place, uint32_t address)
{
    struct first_read first = check->first_reads[doubt_index(place)];
    return first.address ? first : (struct first_read){address, place};
}

static inline bool is_on_stack(uint32_t address) { return address - (STACK_TOP - STACK_SIZE) < STACK_SIZE; }

/* In values.c. */

/* `sink` completes "an undefined value ...". */
void report_undefined_value(struct thread_check *check, uint32_t address, struct first_read first, const char *sink);
void copy_shadow(struct thread_check *check, cell to, cell from, struct first_read first);
/* `bits` are as many as the cell has. */
void set_undefined(struct thread *t, cell place, const void *bits, struct first_read first);
void follow_computation(struct thread *t, const struct checked_step *checked);

/* In memory.c. */

void follow_access(struct thread *t, const struct checked_step *checked);
void follow_stack_pointer(struct thread *t);
void define_memory(struct thread_check *check, uint32_t address, uint32_t size);

/* In alignment.c. */

void note_unaligned(struct thread *t, const struct checked_step *checked, uint32_t address);
void note_turn(struct thread *t, const struct checked_step *checked);
void report_unaligned(struct thread *t);

/* In qfloat.c. Those that follow a step come before its results get their doubts, and give what to add to these. */

uint8_t find_qfloat_inputs(const struct hex_instruction *instruction);
struct qfloat_result {
    uint32_t doubt, address;
};
struct qfloat_result follow_qfloats(struct thread_check *check, const struct checked_step *checked);
void follow_qfloat_store(struct thread_check *check, const struct checked_step *checked, uint32_t address);
struct qfloat_result follow_qfloat_load(const struct thread_check *check, uint32_t address);
void forget_spills(struct thread_check *check, uint32_t address, uint32_t size);

static inline void add_qfloat_doubt(struct thread_check *check, cell place, struct qfloat_result result)
{
    if (result.doubt && is_vector_cell(place)) {
        *doubt_of(check, place) |= result.doubt;
        vector_shadow(check, place)->qfloat_at = result.address;
    }
}
