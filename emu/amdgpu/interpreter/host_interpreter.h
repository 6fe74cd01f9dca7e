/* What each vector host gives the predecoder and the scheduler. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "emu/amdgpu/opcodes/binding.h"

/* Hot bindings have handlers for these too, where they apply. */
enum variant {
    VARIANT_PLAIN,
    VARIANT_SIGNED,    /* applies `abs` and `neg` to the f32 or f64 sources that are VGPRs */
    VARIANT_FLUSHING,  /* for f32, the same, and flushes the sources and the result */
    VARIANT_UNFLAGGED, /* leaves out the mask of an integer operation with two results */
};

/* A vector host's side of a binding. */
struct kernels {
    union {
        /* Just one, unless the binding is hot. Then the index has the variant, above a bit for each source that is
         * scalar, and some are NULL. */
        uop_handler *const *handlers;
        site_predecoder *predecode;
    };
};

/* The micro-ops that prepare sources and finish results. Each reads src[0] and writes dst. */
enum helper {
    HELPER_COPY,
    HELPER_SIGNS,     /* ANDs with the low half of `value`, then XORs with the high half */
    HELPER_HALVES,    /* picks each half of the result (half_bit 0 and 1), then does the same */
    HELPER_FLUSH_F16, /* the halves where `value` has ones */
    HELPER_FLUSH_F32,
    HELPER_FLUSH_F64,
    HELPER_MEND, /* see mending.h */
    HELPER_WIDEN_F16,
    HELPER_FINISH_F16, /* omod and clamp */
    HELPER_FINISH_BF16,
    HELPER_FINISH_F32,
    HELPER_FINISH_F64,
    HELPER_COUNT
};

/* The `immediate` of a lanewise micro-op starts with a bit for each source that is an upper half. */
enum {
    DST_HALF = MAX_LANE_SOURCES,
    /* Fields of the instruction. */
    FIELD_SIGNEDNESS = 5,
    FIELD_TRUTH_TABLE = 8,
    FIELD_BYTE_SELECT = 16,
    FIELD_OP_SEL = 24,
    /* A bit for each source that is a row rather than a VGPR. In a handler that is not hot, that is a constant's. */
    FIELD_CONSTANTS = 28,
    /* Other uses of the same bits: by the variants that apply signs, and by the helpers that finish a result. */
    FIELD_NEG = FIELD_SIGNEDNESS,
    FIELD_ABS = FIELD_TRUTH_TABLE,
    FIELD_OMOD = FIELD_TRUTH_TABLE,
    FIELD_CLAMP = FIELD_BYTE_SELECT,
};

static inline uint32_t half_bit(unsigned operand, bool high) { return (uint32_t)high << operand; }

struct host_interpreter {
    bool (*take_turn)(struct gang *gang);
    const struct kernels *const *kernels; /* by a binding's table and index */
    site_predecoder *predecode_memory, *predecode_products;

    uop_handler *on_vgprs[HELPER_COUNT];
    uop_handler *on_rows[HELPER_COUNT]; /* those up to HELPER_WIDEN_F16 */
    uop_handler *splat;                 /* from a row to a VGPR */
    uop_handler *set_row;               /* to `immediate` */
    uop_handler *note_exec;             /* sets gang->full_exec */
    uop_handler *count_run;             /* for a profile */
    uop_handler *permute;               /* by the route in `data`; mask_dst gets the lanes that it writes */
};

/* The last micro-op of every block. It returns itself. */
uop_handler end_block;
