/* Block cases: programs with the shapes that the optimiser rewrites, and with near misses of those shapes.
 *
 * A program is a tree of statements. Its work registers hold anything, and all others keep to their roles below. That
 * makes it end, stay in bounds and never race. A statement folds its results into a checksum, since later ones would
 * overwrite them. */
#pragma once

#include "emu/tools/fuzz/amdgpu/assembler.h"
#include "emu/tools/fuzz/amdgpu/machine.h"
#include "emu/tools/fuzz/amdgpu/values.h"

enum { MAX_DEPTH = 3, MAX_TRIPS = 3, POINTERS = 6, MAX_PROGRAM_INSTRUCTIONS = FUZZ_MAX_CODE_BYTES / 4 };

enum {
    WORK_VGPRS = 96,
    INPUT_VGPR = WORK_VGPRS, /* floats that are seldom written, so that sums do not all become NaN */
    INPUT_VGPRS = 16,
    CHECKSUM_VGPR = WORK_VGPRS + RANDOM_VGPR_SPAN,
    SPARE_VGPR,
    LANE_STEP_VGPR,                              /* a step for each lane's address */
    LANE_TRIPS_VGPR,                             /* a loop count for each lane */
    COUNTER_VGPR,                                /* one for each depth */
    POINTER_VGPR = COUNTER_VGPR + MAX_DEPTH + 1, /* each pointer has its addresses, and then a second set */
    VGPRS_PER_POINTER = 4,
    INDEX_VGPR = POINTER_VGPR + POINTERS * VGPRS_PER_POINTER, /* consecutive numbers */
};

enum {
    WORK_SGPRS = 16,
    INPUT_SGPR = WORK_SGPRS + RANDOM_SGPR_SPAN,
    INPUT_SGPRS = 8,
    MASK_SGPR = INPUT_SGPR + INPUT_SGPRS, /* lane masks, which also serve as conditions that differ between waves */
    MASK_SGPRS = 4,
    WAVE_TRIPS_SGPR = MASK_SGPR + MASK_SGPRS, /* a loop count for each wave */
    STEP_SGPR,                                /* a scalar offset */
    FULL_EXEC_SGPR,                           /* a pair: EXEC, while a statement has narrowed it */
    RETURN_SGPR = FULL_EXEC_SGPR + 2,         /* a pair */
    SAVED_SGPR = RETURN_SGPR + 2,             /* a pair for each depth: a counter, EXEC, MODE or a return address */
    POINTER_SGPR = 64,                        /* each pointer has two bases, or a descriptor */
    SGPRS_PER_POINTER = 4,
    PRIVATE_SGPR = POINTER_SGPR + POINTERS * SGPRS_PER_POINTER, /* the descriptor of scratch */
    ZERO_SGPR = PRIVATE_SGPR + SGPRS_PER_POINTER,
    INDEX_SGPR = ZERO_SGPR + 2, /* a pair, to add to it */
};

/* Each half of a wave's window holds any access through a pointer, after any number of steps. Only the first half is
 * ever written. */
enum { SLOT_SPAN = 512, MAX_START = 128, MAX_STEP = 64, MAX_OFFSET = 192 };

enum addressing { LDS_OFFSET, GLOBAL_OFFSET, GLOBAL_ADDRESS, BUFFER_OFFSET, FLAT_TO_GLOBAL, FLAT_TO_LDS, ADDRESSINGS };

enum pointee {
    OWN_DATA,
    NEIGHBOURS_DATA, /* of the next wave in the workgroup; read only between barriers */
    CONSTANT_DATA,
};

struct pointer {
    enum addressing addressing;
    enum pointee pointee;
    struct wave_pattern pattern;
    unsigned element_bytes; /* lanes lie a multiple of this apart, and store no more */
    unsigned vgpr, sgpr;
};

/* Where an access goes. */
struct pointer_use {
    const struct pointer *pointer;
    unsigned offset;
    bool is_scaled; /* by the size of the access, which may take it anywhere */
};

struct program {
    struct assembler as;
    const struct fuzz_layout *layout;
    struct opcode_pool pool;
    struct number_list loads[ADDRESSINGS], stores[ADDRESSINGS];
    struct amdgpu_instruction instructions[MAX_PROGRAM_INSTRUCTIONS];

    /* What holds for the whole program. */
    struct pointer pointers[POINTERS];
    unsigned length; /* no statement starts after so many instructions */
    uint32_t mode;
    bool is_straight;        /* it has no branch, so that its blocks end only at their limit */
    bool rounds_products;    /* its terms are v_mad_f32 and its like */
    bool discards_registers; /* at the end */
    unsigned states_drawn;

    /* What holds where the next instruction will stand. */
    unsigned depth, repeats;
    bool is_uniform;    /* all the waves of a workgroup come here equally often, so a barrier may stand here */
    bool is_exchanging; /* waves may read their neighbours' data, and none stores */
    bool is_narrowed;   /* see toggle_lanes */
    struct pointer_use last_load;
};

static inline unsigned below(struct program *program, unsigned bound) { return fuzz_below(program->as.draw, bound); }
static inline bool one_in(struct program *program, unsigned odds) { return fuzz_one_in(program->as.draw, odds); }

static inline uint32_t either(const struct program *program, uint32_t opcode, uint32_t other_name)
{
    return opcode_pool_has(&program->pool, opcode) ? opcode : other_name;
}

/* Of two scalar opcodes, the one that is as wide as a lane mask. */
static inline uint32_t mask_wide(const struct program *program, uint32_t for_wave32, uint32_t for_wave64)
{
    return program->layout->wave_size == 64 ? for_wave64 : for_wave32;
}
static inline void move_mask(struct program *program, unsigned to, unsigned from)
{
    EMIT(&program->as, mask_wide(program, OP_S_MOV_B32, OP_S_MOV_B64), to, from);
}
static inline uint32_t half_window(const struct program *program) { return window_bytes(program->layout) / 2; }

/* These give operand codes. */
static inline unsigned aligned_for_mask(const struct program *program, unsigned sgpr)
{
    return sgpr & -layout_halves(program->layout);
}
static inline unsigned any_work(struct program *program) { return vgpr_code(below(program, WORK_VGPRS)); }
static inline unsigned any_input(struct program *program)
{
    return vgpr_code(INPUT_VGPR + below(program, INPUT_VGPRS));
}
static inline unsigned any_scalar_input(struct program *program) { return INPUT_SGPR + below(program, INPUT_SGPRS); }
static inline unsigned any_mask(struct program *program)
{
    return aligned_for_mask(program, MASK_SGPR + below(program, MASK_SGPRS));
}
/* The first of `count` consecutive work registers, which is even. */
static inline unsigned work_range(struct program *program, unsigned count)
{
    return vgpr_code(below(program, WORK_VGPRS - count + 1) & ~1u);
}

/* Chooses the few work registers that random instructions will name. */
static inline void choose_focus(struct program *program)
{
    program->as.rules.first_vgpr = work_range(program, RANDOM_VGPRS) - CODE_VGPR;
    program->as.rules.first_sgpr = below(program, WORK_SGPRS - RANDOM_SGPRS);
}

typedef void statement(struct program *program);

/* control.c */
void write_program(struct program *program);
/* Turns some lanes off, or on again. They come on by themselves at the end of the statement. */
void toggle_lanes(struct program *program);
/* Some instruction that ends a basic block, and changes no work register. */
void end_basic_block(struct program *program);
/* A branch that waves may take differently. */
uint32_t write_skip(struct program *program);
/* Around the body of a function that is called here. The second takes what the first gives. */
uint32_t enter_function(struct program *program, unsigned return_sgpr);
void leave_function(struct program *program, unsigned return_sgpr, uint32_t function);

/* lifetimes.c. To observe a register is to fold it into the checksum. */
void observe(struct program *program, unsigned code);
void observe_last_results(struct program *program);
/* A move in which M0 adds `distance` to the number of the source, or else of the destination. */
void move_relative(struct program *program, unsigned to, unsigned from, unsigned distance, bool moves_source);
/* Gives each of two VGPRs the other's value, or without v_swap_b32 only the second. */
void swap_vgprs(struct program *program, unsigned first, unsigned second);
/* Makes a register's value count, often in a way that an optimiser could overlook. */
void use(struct program *program, unsigned code);
void overwrite(struct program *program, unsigned code);
/* So that an optimiser could mistake what is left of the old value: on one path, in some lanes, or in some bits. */
void overwrite_subtly(struct program *program, unsigned code);
/* Makes most of the registers dead, in this block or a later one, and the others only seem so. */
void retire(struct program *program, unsigned first_code, unsigned count);
/* Something that may forbid a rewrite across it, where the given VGPRs are in use. */
void interfere(struct program *program, unsigned first_code, unsigned count);

/* arithmetic.c */
statement write_arithmetic, write_copies, write_flags, write_high_registers, write_matrix, write_permutes;

/* indexing.c. The compiled tier learns from a program's first state, which should be regular. */
statement write_indexing;
void fill_index(uint32_t *index, unsigned lanes, uint32_t scalars[2], bool is_regular, struct fuzz_draw *draw);

/* products.c */
statement write_dot_product, write_tile;

/* memory.c */
void list_accesses(struct program *program);
void draw_pointers(struct program *program);
const struct pointer *any_readable_pointer(struct program *program);
/* Loads whole dwords into `count` consecutive VGPRs. */
void load_vgprs(struct program *program, const struct pointer *pointer, unsigned first_code, unsigned count);
void load_half(struct program *program, unsigned code);
void load_sgprs(struct program *program, unsigned first, unsigned count);
/* Each of these does nothing where it would race. The second changes what the latest load has read. */
void store_vgpr(struct program *program, unsigned code);
void overwrite_loaded(struct program *program);
void fill_window(struct program *program); /* with a few stores to LDS */
void move_pointer(struct program *program, const struct pointer *pointer);
statement write_accesses, write_overrun, write_results;
