/* Making AMDGPU cases from the encoding tables: first the code, then several states for it. */
#pragma once

#include "emu/tools/fuzz/amdgpu/draft.h"
#include "emu/tools/fuzz/amdgpu/machine.h"
#include "isa/amdgpu/opcodes.h"

/* How an opcode may stand in a case. */
enum opcode_nature {
    NATURE_ABSENT,
    NATURE_PLAIN,  /* registers in and out: it may stand beside any other */
    NATURE_MATRIX, /* the same, but slow */
    NATURE_MEMORY,
    NATURE_BRANCH,   /* to an offset in its immediate */
    NATURE_JUMP,     /* to an address in its source */
    NATURE_RELATIVE, /* M0 moves its registers */
    NATURE_CONTROL,  /* waits, hints, barriers, messages and hardware registers */
};

enum opcode_nature amdgpu_nature_of(const struct target *target, uint32_t opcode);

enum { MAX_OPCODE_ROWS = 4, MAX_NAMED_KINDS = 3, MAX_CASE_INSTRUCTIONS = 12, MAX_FILLS = 160 };

struct opcode_plan {
    uint16_t rows[MAX_OPCODE_ROWS];
    uint8_t row_count;
    uint8_t nature;
    uint8_t named_kinds[MAX_NAMED_KINDS], named_kind_count; /* the types in its mnemonic, last first */
};

struct number_list {
    uint16_t numbers[AMDGPU_OPCODE_COUNT];
    uint32_t count;
};

/* Some consecutive registers that each state gives values to. */
struct fill {
    uint16_t location, opcode;
    uint8_t count, type;
    bool is_source;
};

/* These registers lie above both pools, so that the instructions of a sequence leave them alone. */
enum { ADDRESS_VGPR = 248, LDS_ADDRESS_VGPR = 252, BASE_SGPR = 64, OFFSET_SGPR = 88, JUMP_SGPR = 90, LOOP_SGPR = 92 };

struct generator {
    const struct fuzz_layout *layout;
    enum fuzz_purpose purpose;
    struct opcode_plan plans[AMDGPU_OPCODE_COUNT];
    struct number_list plain_opcodes, common_opcodes, memory_opcodes;
    struct number_list half_rows[2][2]; /* of VOPD and VOPD3, for X and for Y */

    /* The code in hand. */
    struct register_pools pools;
    uint32_t mode;
    struct amdgpu_instruction instructions[MAX_CASE_INSTRUCTIONS];
    unsigned instruction_count, subject; /* the subject holds the opcode that the case is for */
    struct fill fills[MAX_FILLS];
    unsigned fill_count, states_drawn;
    unsigned lane_pattern;
};

/* Then nothing in the code may move an access out of its wave's window. */
static inline bool waves_could_race(const struct generator *generator, uint32_t opcode)
{
    return generator->layout->setting > 1 && generator->plans[opcode].nature == NATURE_MEMORY;
}

/* code.c */
bool amdgpu_draw_code(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test);

/* state.c. The first lists the registers of the code in hand, and adds s_set_vgpr_msb's bits to their numbers. */
void amdgpu_plan_state(struct generator *generator, struct fuzz_draw *draw);
void amdgpu_draw_state(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test);
unsigned amdgpu_high_register_bits(uint32_t mode, enum amdgpu_msb_field field);

/* addresses.c. The first mends the fields of a drawn memory instruction, so that a state can make it stay in bounds.
 * If it is to stand with others, it gets registers of its own and a small offset. */
void amdgpu_tame_access(const struct generator *generator, struct draft *draft, bool in_sequence,
                        struct fuzz_draw *draw);
void amdgpu_draw_addresses(struct generator *generator, struct fuzz_draw *draw, struct fuzz_case *test);
/* The same for timing: a scalar base where there can be one, and consecutive lanes that are all in bounds. The access
 * is the first of `instructions`. */
void amdgpu_make_access_plain(struct generator *generator, struct draft *draft, struct fuzz_draw *draw);
void amdgpu_set_plain_addresses(struct generator *generator, struct fuzz_draw *draw, struct fuzz_case *test);
