/* Steps: the few kinds of action into which every instruction is lowered. */
#pragma once

#include "emu/hexagon/opcodes/binding.h"

enum step_kind {
    STEP_COMPUTE, /* runs a handler */
    STEP_COPY_VECTOR,
    STEP_LOAD,
    STEP_STORE,
    STEP_JUMP,
    STEP_REQUEST,
    STEP_SYNCHRONISE, /* what follows is fetched afresh */
};

enum element {
    ELEMENT_I8,
    ELEMENT_U8,
    ELEMENT_I16,
    ELEMENT_U16,
    ELEMENT_U32,
    ELEMENT_U64,
    ELEMENT_VECTOR, /* all vector accesses but the next ignore the low bits of their address */
    ELEMENT_UNALIGNED,
    ELEMENT_WHERE_SET, /* the bytes that a Q register selects; the others are not touched, and so cannot fault */
    ELEMENT_WHERE_CLEAR,
    ELEMENT_COUNT,
};

static inline bool is_vector_element(enum element element) { return element >= ELEMENT_VECTOR; }
static inline unsigned scalar_element_log2(enum element element)
{
    return element == ELEMENT_U64 ? 3 : element == ELEMENT_U32 ? 2 : element >= ELEMENT_I16;
}

/* An access is to base + (index << shift). With an increment, the base moves on by that much afterwards. */
enum access_input { IN_BASE, IN_INDEX, IN_DATA, IN_DATA_HIGH, IN_INCREMENT, IN_SHIFT, IN_MASK = IN_DATA_HIGH };
enum access_output { OUT_DATA, OUT_DATA_HIGH, OUT_BASE };

enum { IN_CONDITION = UOP_INPUTS, STEP_INPUTS, NO_CELL = UINT16_MAX };

struct step {
    uop_handler *run; /* of STEP_COMPUTE */
    cell out[UOP_OUTPUTS], in[STEP_INPUTS];
    uint16_t flags;      /* enum binding_flag */
    uint8_t kind;        /* enum step_kind */
    uint8_t element;     /* enum element */
    uint8_t frequent;    /* enum frequent */
    uint8_t instruction; /* its index in the packet */
    uint8_t new_inputs;  /* a bit for each input that is read after the packet's writes to it, rather than before */
    bool negated;        /* it runs where bit 0 of its condition is clear */
};

static inline bool is_vector_cell(cell place) { return place >= CELL_OF(v) && place < CELL_OF(hidden); }
static inline bool is_constant_cell(cell place) { return place >= CELL_OF(constants) && place != NO_CELL; }

static inline bool step_is_conditional(const struct step *step) { return step->in[IN_CONDITION] != NO_CELL; }
static inline bool step_reads_new(const struct step *step, int input) { return step->new_inputs >> input & 1; }

static inline bool step_writes(const struct step *step, cell place)
{
    return step->out[0] == place || step->out[1] == place || step->out[2] == place;
}

static inline bool step_writes_memory(const struct step *step)
{
    return step->kind == STEP_STORE || step->flags & BINDING_WRITES_MEMORY;
}

static inline bool step_can_fault(const struct step *step)
{
    return step_writes_memory(step) || step->kind == STEP_LOAD || step->flags & BINDING_READS_MEMORY;
}
