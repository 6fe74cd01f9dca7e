/* The cases of single opcodes, made from the encoding tables: first the code, then several states for it. */
#pragma once

#include "emu/tools/fuzz/amdgpu/assembler.h"
#include "emu/tools/fuzz/amdgpu/machine.h"
#include "emu/tools/fuzz/amdgpu/values.h"

enum { MAX_CASE_INSTRUCTIONS = 12, MAX_FILLS = 160, FORK_STACK_SGPRS = 4 };

/* Some consecutive registers that each state gives values to. */
struct fill {
    uint16_t location, opcode;
    uint8_t count, type;
    bool is_source;
};

/* These registers lie above all random ones, so that the instructions of a sequence leave them alone. */
enum { ADDRESS_VGPR = 248, LDS_ADDRESS_VGPR = 252, BASE_SGPR = 64, OFFSET_SGPR = 88, JUMP_SGPR = 90, LOOP_SGPR = 92 };

struct generator {
    const struct fuzz_layout *layout;
    enum fuzz_purpose purpose;
    struct opcode_pool pool;

    /* The code in hand. */
    struct assembler as;
    uint32_t mode;
    struct amdgpu_instruction instructions[MAX_CASE_INSTRUCTIONS];
    unsigned subject;     /* the one that holds the opcode that the case is for */
    uint32_t fork_target; /* an offset in the code */
    struct fill fills[MAX_FILLS];
    unsigned fill_count, states_drawn;
    struct wave_pattern pattern;
};

/* Then nothing in the code may move an access out of its wave's window. */
static inline bool waves_could_race(const struct generator *generator, uint32_t opcode)
{
    return generator->layout->setting > 1 && generator->pool.opcodes[opcode].class == OPCODE_MEMORY;
}

/* code.c */
bool amdgpu_draw_code(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test);

/* state.c. The first lists the registers of the code in hand, and adds s_set_vgpr_msb's bits to their numbers. */
void amdgpu_plan_state(struct generator *generator, struct fuzz_draw *draw);
void amdgpu_draw_state(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test);

/* addresses.c. The first mends the fields of a drawn memory instruction, so that a state can make it stay in bounds.
 * If it is to stand with others, it gets registers of its own and a small offset. */
void amdgpu_constrain_access(const struct generator *generator, struct encoder *encoder, bool in_sequence,
                             struct fuzz_draw *draw);
void amdgpu_draw_addresses(struct generator *generator, struct fuzz_draw *draw, struct fuzz_case *test);
/* The same for timing: a scalar base where there can be one, and consecutive lanes that are all in bounds. The access
 * is the first of `instructions`. */
void amdgpu_make_access_plain(struct generator *generator, struct encoder *encoder, struct fuzz_draw *draw);
void amdgpu_set_plain_addresses(struct generator *generator, struct fuzz_draw *draw, struct fuzz_case *test);
