/* What the parts of the emitter share. Each value that the guest computes gets a C variable of its own, so a packet
 * can be given up halfway: the values from before it still have their names. */
#pragma once

#include "emu/hexagon/compile/emit.h"
#include "emu/hexagon/compile/unit.h"
#include "emu/hexagon/interpreter/chain.h"

#include <stdio.h>

/* Of the 48-bit product of one vector's words and another's low halves: the low 16 bits, or the high 32. */
struct low_product {
    enum product_bits { NO_BITS, LOW_BITS, HIGH_BITS } bits;
    uint32_t factors[2]; /* their variables */
};

/* A scalar is the variable xN. The parts of a vector are xN_0 and so on, and their hidden bits hN_0. */
struct value {
    enum { ABSENT, CONSTANT, SCALAR, VECTOR, PENDING } kind;
    struct pending *pending;
    uint32_t number; /* the constant, or N */
    bool has_hidden; /* otherwise they are zero */
    /* A scalar is known to be the variable `root` plus `offset`. */
    uint32_t root, offset;
    /* It is the low or the high half of the 64-bit variable x`pair`, unless that is 0. */
    uint32_t pair;
    bool is_high;
    /* A vector is what memory held at `distance` from the variable `pointer`, after so many of its block's stores. */
    uint32_t pointer, stores_before;
    int32_t distance;
    struct low_product low_product;
    uint32_t excess; /* unless it is 0, a vector variable that is yet to be subtracted */
};

/* A qf32 that is worked out only when something reads it, and in the form that suits the reader. */
struct pending {
    union chain chain; /* it has no terms if only its form has come round a loop */
    struct value terms[2][2];
    struct value forms[PRODUCT_TERM]; /* by enum term_kind. An unpacked one has its tags for hidden bits */
    uint32_t packing_test;            /* the chain_state that the packed form depends on */
};

enum { SCALAR_VALUES = SCALAR_INDEX(v), VALUES = SCALAR_VALUES + VECTOR_VALUES };

struct registers {
    struct value values[VALUES]; /* absent if only the thread has it */
    register_set dirty;
};

/* Accesses at fixed distances from one value, which share a check. */
struct group {
    uint32_t root, offset; /* of the first's address */
    bool is_truncated;     /* they ignore the low bits of their addresses */
    unsigned window;
    uint32_t pointer; /* the variable with the first's host address */
};

/* An access whose check has been passed. */
struct located {
    const struct ir_op *op;
    uint32_t pointer;
    int32_t distance;
    struct value mask, data[2]; /* a masked store has its selection second */
};

enum { CHAIN_FUNCTIONS = CHAIN_FAMILIES * TERM_KINDS * TERM_KINDS * TERM_KINDS * 4 };
enum { MAX_GROUPS = 32, MAX_WAITING_STORES = HEX_MAX_INSTRUCTIONS };

struct emitter {
    FILE *out;
    FILE *definitions; /* of the functions that the regions call */
    const struct graph *graph;
    struct unit_settings settings;
    bool is_extended, keeps_hidden_bits, has_failed;
    bool has_row[HEX_OPCODE_COUNT][2], has_chain[CHAIN_FUNCTIONS]; /* the definitions so far */
    unsigned inlined_qfloat_rows;
    int parts; /* host vectors in a guest's */
    uint32_t next_name, cell_count;

    struct window_shape *windows;
    struct counted_opcode *opcodes;
    size_t window_count, window_capacity, opcode_count, opcode_capacity;

    const struct node *node;      /* in hand */
    const struct node *uncounted; /* the first of its block whose opcodes no cell counts yet */
    unsigned executed;            /* the instructions of its block before it */
    struct registers now;

    /* Where a guard leaves the guest: before the packet in hand, or before the first chain that is not yet tested. */
    struct {
        const struct node *node;
        unsigned executed;
        struct registers registers;
    } resume;
    register_set written; /* since then */
    uint32_t untested;    /* the chain_state of those chains, or 0 */
    struct pending *pendings;
    unsigned pending_count, chain_count;
    uint32_t noted_factors[256]; /* the names of some, by their low bits */

    struct group groups[MAX_GROUPS];
    unsigned group_count;
    struct located waiting[MAX_WAITING_STORES];
    unsigned waiting_count, store_count;
};

/* values.c */

void print(struct emitter *e, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Has that write to the definitions, or to the regions again. */
void swap_streams(struct emitter *e);

struct spelling {
    char text[64];
};

struct spelling spelled(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct spelling spell(struct value scalar);
struct spelling spell_pair(struct value low, struct value high);
struct spelling spell_hidden(struct value vector, int part);
struct spelling spell_condition(struct value mask, bool negated);

struct value new_scalar(struct emitter *e);
struct value new_vector(struct emitter *e, bool has_hidden);
static inline struct value constant(uint32_t number) { return (struct value){CONSTANT, .number = number}; }
/* The variable in which a register passes from one block to the next. */
struct value carrier_of(const struct emitter *e, struct ir_value home);

static inline struct value *value_in(struct registers *registers, struct ir_value home)
{
    return &registers->values[home.index + (home.file == IR_VECTOR ? SCALAR_VALUES : 0)];
}

/* It is loaded or packed if need be, so call this outside any braces that its users are not in. */
struct value read_value(struct emitter *e, struct ir_value input);
/* The same, but it may be pending or have an excess. */
struct value peek_value(struct emitter *e, struct ir_value input);
void write_value(struct emitter *e, struct ir_value output, struct value value);
/* To two outputs, from the 64-bit variable x`pair`. */
void write_pair(struct emitter *e, const struct ir_value *outputs, uint32_t pair);

void declare(struct emitter *e, struct value variable);
void assign(struct emitter *e, struct value variable, struct value value);
void load_from_thread(struct emitter *e, struct value variable, struct ir_value home);
/* Those of `wanted` that are dirty. It does not note that they now are not. */
void store_dirty(struct emitter *e, struct registers *registers, register_set wanted);

/* An operation with a mask goes between these, which give its outputs their old values where it does not run. */
struct merge {
    struct value variables[IR_OUTPUTS];
};

struct merge begin_masked(struct emitter *e, const struct ir_op *op, struct value mask);
void end_masked(struct emitter *e, const struct ir_op *op, const struct merge *merge);

/* guards.c */

/* A cell counts the packets of the block that come before `end`, from the first that none does yet. */
void count_packets(struct emitter *e, const struct node *end);
/* Opens `if (CONDITION) {`, and stores the registers as they were at `resume`. The caller adds a `return`. */
void begin_guard(struct emitter *e, const char *condition, ...) __attribute__((format(printf, 2, 3)));
/* Closes it with a return to the interpreter. */
void end_by_declining(struct emitter *e);

/* accesses.c */

/* Checks the pointers that the block finds in registers at once, so that the run can go on from its entry. */
void check_known_pointers(struct emitter *e, const struct block *block);
void emit_access(struct emitter *e, const struct ir_op *op);
void emit_waiting_stores(struct emitter *e);
static inline bool is_still_in_memory(const struct emitter *e, struct value vector)
{
    return vector.pointer && vector.stores_before == e->store_count;
}
/* `offset` is a C expression. */
struct value emit_vector_load(struct emitter *e, uint32_t pointer, int32_t distance, const char *offset);

/* computations.c */

struct value emit_sum(struct emitter *e, struct value a, struct value b, bool has_symbol);
void emit_computation(struct emitter *e, const struct ir_op *op);

/* rows.c */

/* Gives the first result, and the second in `high` if the row has one. */
struct value emit_row(struct emitter *e, const struct ir_op *op, const struct value *inputs, struct value *high);
/* Has `print_input` write each input of a row's text. */
typedef void input_printer(struct emitter *e, const void *context, char letter, int input);
void print_text(struct emitter *e, const char *text, input_printer *print_input, const void *context);

/* fusions.c. Those that give false leave the operation for its row. */

/* After any row, whose outputs have been written. */
void note_low_product(struct emitter *e, const struct ir_op *op, const struct value *inputs);
bool emit_word_product(struct emitter *e, const struct ir_op *op, const struct value *inputs);
bool emit_dot_product(struct emitter *e, const struct ir_op *op);
struct value without_excess(struct emitter *e, struct value vector);

/* qfloat.c */

bool starts_chains(const struct emitter *e, const struct block *head);
/* False if the operation is for its row. */
bool emit_chain_operation(struct emitter *e, const struct ir_op *op);
struct value emit_form(struct emitter *e, struct value value, enum term_kind form);
/* Before anything that cannot be taken back. */
void test_chains(struct emitter *e);
/* For storing a pending value: gives it packed, or else parks it, adds one to `parked`, and gives ABSENT. */
struct value pack_or_park(struct emitter *e, struct ir_value home, struct value value, unsigned *parked);
/* The form in which a register comes round to a block. */
enum term_kind carried_form(const struct emitter *e, const struct block *block, struct ir_value home);
struct value carried_value(struct emitter *e, struct value variable, enum term_kind form);

/* control.c */

void print_signature(struct emitter *e, const struct block *head);
void emit_region(struct emitter *e, const struct block *head);
