/* What each opcode means: the rows of emu/amdgpu/opcodes/rows, as generated C. */
#pragma once

#include "emu/amdgpu/state/wave.h"

enum binding_shape {
    SHAPE_UNSUPPORTED, /* stops the run by name */
    SHAPE_NOTHING,     /* a wait or a hint */
    SHAPE_VECTOR,      /* one value for each lane */
    SHAPE_SCALAR,      /* one value for the wave; a mask is SCC */
    SHAPE_CALL,
    SHAPE_MEMORY,
};

enum lane_type {
    LANE_NONE,
    LANE_B16,
    LANE_F16,
    LANE_BF16,
    LANE_B32,
    LANE_F32,
    LANE_F16X2,
    LANE_BF16X2,
    LANE_B16X2,
    LANE_B64,
    LANE_F64,
    LANE_MASK,
    LANE_OLD,
    LANE_OLD64,
};

enum binding_flag {
    BINDING_APPROXIMATE = 1 << 0,
    BINDING_HOT = 1 << 1,
    BINDING_REVERSED = 1 << 2,
    BINDING_PACKED = 1 << 3,
    BINDING_MIXED = 1 << 4,
    BINDING_MIXED_BF16 = 1 << 5,
    BINDING_HIGH = 1 << 6,
    BINDING_UNFLUSHED = 1 << 7,
    BINDING_SERIAL = 1 << 8,
    BINDING_CONTROL = 1 << 9,
    BINDING_NONZERO = 1 << 10,
    BINDING_SAVEEXEC = 1 << 11,
    BINDING_WREXEC = 1 << 12,
    BINDING_FROM_HIGH = 1 << 13,
    BINDING_HAS_CLAMPED = 1 << 14, /* the next binding is the one to use under `clamp` */
    BINDING_SIGNEDNESS = 1 << 15,  /* `neg` marks a source as signed, and negates nothing */
    BINDING_UNDERFLOWS = 1 << 16,
    BINDING_SELECTS = 1 << 17,
    BINDING_USUAL_MODE = 1 << 18,
    BINDING_OMOD_UNGATED = 1 << 19,
    BINDING_OMOD_NEAREST = 1 << 20,
    BINDING_OUT_OF_SCOPE = 1 << 21,
    BINDING_ALL_LANES = 1 << 22,
    BINDING_SWAPS = 1 << 23,
    BINDING_INDEXED = 1 << 24,
};

enum memory_action {
    ACTION_NONE, /* the shape is not SHAPE_MEMORY */
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_ATOMIC,
    ACTION_LOAD_BLOCK, /* up to 32 registers, chosen by M0 */
    ACTION_STORE_BLOCK,
    ACTION_LOAD_TRANSPOSED,
    ACTION_COPY_TO_LDS,
    ACTION_COPY_FROM_LDS,
    ACTION_LOAD_TO_LDS, /* lane after lane, from the address in M0 */
    ACTION_STORE_FROM_LDS,
    ACTION_COMBINE_IN_LDS, /* an atomic whose operand is in LDS too */
    ACTION_COUNT_LANES,    /* one atomic for the wave, whose operand is the number of active lanes */
    ACTION_LOAD_SCALAR,
    ACTION_LOAD_SCALAR_BUFFER,
    ACTION_STORE_SCALAR, /* through a descriptor, if its base is one */
    ACTION_SCALAR_ATOMIC,
    ACTION_LOAD_TEXEL, /* with format conversion, from a buffer or an image */
    ACTION_STORE_TEXEL,
    ACTION_DESCRIBE_IMAGE,
    ACTION_LOAD_TENSOR,
    ACTION_STORE_TENSOR,
    ACTION_FENCE,
    ACTION_NOTHING,
};

enum register_half { WHOLE_REGISTER, LOW_HALF, HIGH_HALF };

/* By the bits of an element, and which lanes exchange them. */
enum transposition {
    TRANSPOSE_16,
    TRANSPOSE_8,
    TRANSPOSE_8_LDS,
    TRANSPOSE_6,
    TRANSPOSE_4,
    TRANSPOSE_MFMA_16,
    TRANSPOSE_MFMA_8,
    TRANSPOSE_MFMA_6,
    TRANSPOSE_MFMA_4,
};

struct memory_opcode {
    uint16_t bits;         /* for each lane and address */
    uint8_t action;        /* enum memory_action */
    uint8_t half;          /* enum register_half */
    uint8_t atomic;        /* enum atomic_operation */
    uint8_t transposition; /* enum transposition */
    uint8_t pair_stride;   /* two addresses, whose offsets count this many elements; else 0 */
    uint8_t channels;      /* of a buffer's texel, as a mask */
    bool is_signed;
    bool adds_lane; /* the address is four times the lane's number, in place of a VGPR */
    bool is_typed;  /* the instruction gives the format, not the descriptor */
    bool has_level, unconverted;
    bool is_private; /* a scalar access to scratch */
};

/* The registers that a row may name under `uses` and `defs`. */
enum implicit_register { IMPLICIT_SCC, IMPLICIT_MODE, IMPLICIT_M0, IMPLICIT_EXEC, IMPLICIT_VCC, IMPLICIT_COUNT };

enum { MAX_LANE_SOURCES = 4 };

/* One value for each lane. */
struct lanes {
    uint64_t of[WAVE_LANES];
};

/* The arguments and results of a reference semantic. It reads and writes only the wanted lanes. */
struct lane_call {
    const struct amdgpu_operation *operation;
    struct alu_mode mode;
    lane_set wanted, flags;
    unsigned first_lane; /* its number in the wave */
    struct lanes src[MAX_LANE_SOURCES], results;
};

/* Leaves the lanes unset, since they are many. */
static inline void start_lane_call(struct lane_call *call, const struct amdgpu_operation *operation,
                                   struct alu_mode mode, lane_set wanted)
{
    call->operation = operation;
    call->mode = mode;
    call->wanted = wanted;
    call->first_lane = 0;
}

/* What one of those lanes gives. */
struct lane {
    unsigned number;
    uint64_t result;
    bool flag;
};

ALWAYS_INLINE void for_wanted_lanes(struct lane_call *call,
                                    void (*semantic)(const struct lane_call *call, struct lane *lane))
{
    lane_set flags = 0;
    for (lane_set rest = call->wanted; rest;) {
        struct lane lane = {.number = take_lowest(&rest)};
        semantic(call, &lane);
        call->results.of[lane.number] = lane.result;
        flags |= (lane_set)lane.flag << lane.number;
    }
    call->flags = flags;
}

struct binding {
    union {
        void (*semantic)(struct lane_call *call);
        reference_handler *execute;
    };
    uint32_t flags; /* binding_flag */
    uint8_t shape;  /* binding_shape */
    uint8_t result; /* lane_type; none for a compare */
    bool has_flag;  /* a mask is among the results */
    uint8_t source_count;
    uint8_t sources[MAX_LANE_SOURCES]; /* lane_type */
    uint8_t uses, defs;                /* a bit for each implicit_register */
    uint16_t effects;                  /* ir_effect and amdgpu_effect */
    uint16_t index;
    uint8_t table;
    struct memory_opcode memory;
};

/* Generated. */
struct binding_place {
    uint8_t table; /* from 1; table 0 has the one binding of all opcodes without a row */
    uint16_t index;
};
extern const struct binding *const amdgpu_binding_tables[];
extern const struct binding_place amdgpu_binding_places[];

static inline const struct binding *binding_of(uint32_t opcode)
{
    struct binding_place place = amdgpu_binding_places[opcode];
    return &amdgpu_binding_tables[place.table][place.index];
}

static inline const struct binding *binding_of_operation(const struct amdgpu_operation *operation)
{
    const struct binding *binding = binding_of(operation->opcode);
    return operation->clamp && (binding->flags & BINDING_HAS_CLAMPED) ? binding + 1 : binding;
}

static inline bool is_lanewise(const struct binding *binding)
{
    return binding->shape == SHAPE_VECTOR || binding->shape == SHAPE_SCALAR;
}

/* Bit N is source N's `neg`. */
static inline unsigned signedness_of(const struct amdgpu_operation *operation)
{
    return operation->src[0].neg | operation->src[1].neg << 1 | operation->src[2].neg << 2;
}

static inline bool is_16_bit(enum lane_type type) { return type == LANE_B16 || type == LANE_F16 || type == LANE_BF16; }
static inline bool is_narrow_float(enum lane_type type)
{
    return type == LANE_F16 || type == LANE_BF16 || type == LANE_F16X2 || type == LANE_BF16X2;
}
static inline bool is_64_bit(enum lane_type type) { return type == LANE_B64 || type == LANE_F64 || type == LANE_OLD64; }

static inline bool holds_two_halves(enum lane_type type, const struct binding *binding)
{
    return type == LANE_F16X2 || type == LANE_BF16X2 || type == LANE_B16X2 ||
           (is_16_bit(type) && (binding->flags & BINDING_PACKED));
}

static inline bool has_two_dwords(const struct binding *binding)
{
    return (binding->flags & BINDING_PACKED) && !is_16_bit(binding->result);
}

/* Some bits of a register, and how the others are filled. */
struct subword {
    uint8_t offset, width;
    uint8_t rest; /* sdwa_unused */
};

/* What SDWA takes from the semantic's source of that number, to be extended to a dword. */
struct subword source_subword(const struct amdgpu_operation *operation, const struct binding *binding, unsigned source);
/* Where a vector result goes in its register. The width is 32 for one that is written whole. */
struct subword result_subword(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                              const struct binding *binding);

/* The dword of a pair that serves the lower or the upper result of a packed 32-bit operation, with its sign. */
struct amdgpu_operand packed_dword(const struct amdgpu_features *features, struct amdgpu_operand pair, bool upper);

/* The operands behind the binding's sources, in the semantic's order. In a scalar operation SCC is a special source. */
void collect_sources(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                     const struct binding *binding, struct amdgpu_operand sources[MAX_LANE_SOURCES]);
