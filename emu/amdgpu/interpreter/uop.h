/* Micro-ops: IR operations with their handlers chosen and their operands resolved. */
#pragma once

#include "emu/amdgpu/reference/step.h"
#include "emu/amdgpu/translate/operations.h"

struct uop;

/* Does its work for every wave in gang->active, then leaves by NEXT. It returns NULL if a wave fails. */
typedef const struct uop *uop_handler(struct gang *gang, const struct uop *uop);

/* Where the compiler will not make the call a jump, the interpreter's loop makes it, and the stack stays shallow. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define NEXT(gang, uop) return (uop)[1].run(gang, (uop) + 1)
#else
#define NEXT(gang, uop) return (void)(gang), (uop) + 1
#endif

/* Of 32 VGPRs, those that some operations name, and those that they do not overwrite first even with all lanes on. */
struct first_uses {
    uint32_t named, needed;
    uint32_t overwritten; /* even with lanes off, as far as anything will read them */
};

/* A vector operand is vgpr_offset(number), and a scalar one is row_offset(row). */
struct uop {
    uop_handler *run;
    int32_t dst, mask_dst, src[MAX_LANE_SOURCES];
    int32_t exec;    /* the row of the lanes to write: ROW_SLOT_EXEC, unless DPP narrows it */
    uint8_t high;    /* a bit for each source that is an upper half, one at DST_HALF, and one at DST_MERGES */
    uint8_t in_rows; /* a bit for each source that is scalar */
    union {          /* by the handler's family */
        struct {
            struct alu_mode mode;
            struct lane_fields fields;
        };
        struct bit_masks masks;
        struct subword_move move;
        struct first_uses uses;
        uint32_t constant;
        void *data; /* in the code cache, which belongs to one thread: a handler may keep a cache of its own there */
    };
};

enum { DST_HALF = MAX_LANE_SOURCES, DST_MERGES };

static inline int32_t vgpr_offset(int number) { return number * (int32_t)sizeof(vreg); }
static inline int32_t row_offset(unsigned row) { return (int32_t)(row * GANG_SLOTS * sizeof(uint32_t)); }

static inline vreg *gang_vgpr(const struct gang *gang, unsigned slot, int32_t offset)
{
    return (vreg *)(gang->vgprs[slot] + offset);
}
/* Indexed by slot. */
static inline uint32_t *gang_row(struct gang *gang, int32_t offset)
{
    return (uint32_t *)((char *)gang->rows + offset);
}

/* What follows a block's micro-ops. */
enum exit_kind {
    EXIT_FALL,      /* to `fallen` */
    EXIT_BRANCH,    /* to `taken` or `fallen`, by the condition */
    EXIT_JUMP,      /* to the address in the pair of rows at `row` */
    EXIT_BARRIER,   /* wait at the workgroup's barrier, then go to `fallen` */
    EXIT_END,       /* the waves end */
    EXIT_REFERENCE, /* the reference runs the instruction at `pc`, and the scheduler takes over */
};

/* The last micro-op of every block. It returns itself. */
uop_handler end_block;
