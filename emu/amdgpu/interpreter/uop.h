/* Micro-ops: what the fast interpreter runs, and how a family of instructions emits them. */
#pragma once

#include "emu/amdgpu/reference/step.h"

struct uop;

/* Does its work for every wave in gang->active, then leaves by NEXT. It returns NULL if a wave fails. */
typedef const struct uop *uop_handler(struct gang *gang, const struct uop *uop);

/* Where the compiler will not make the call a jump, the interpreter's loop makes it, and the stack stays shallow. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define NEXT(gang, uop) return (uop)[1].run(gang, (uop) + 1)
#else
#define NEXT(gang, uop) return (void)(gang), (uop) + 1
#endif

/* A handler may give the fields other meanings. By custom, a vector operand is vgpr_offset(number) and a scalar one is
 * row_offset(row). */
struct uop {
    uop_handler *run;
    int32_t dst, mask_dst;
    int32_t src[4];
    union {
        void *data; /* from predecoder_allocate */
        struct alu_mode mode;
        uint64_t value;
    };
    uint32_t immediate;
    int32_t exec; /* the row of the lanes to write: EXEC, unless DPP narrows it */
};

static inline int32_t vgpr_offset(int number) { return number * (int32_t)sizeof(vreg); }
static inline int32_t row_offset(unsigned row) { return (int32_t)(row * GANG_SLOTS * sizeof(uint32_t)); }

static inline vreg *gang_vgpr(const struct gang *gang, unsigned slot, int32_t offset)
{
    return (vreg *)(gang->vgprs + slot * gang->wave_stride + offset);
}
/* Indexed by slot. */
static inline uint32_t *gang_row(struct gang *gang, int32_t offset)
{
    return (uint32_t *)((char *)gang->rows + offset);
}

/* See lending.c. All zero unless a load may lend its place in memory to multiply-adds. */
struct loan {
    uint16_t reads;     /* of a load: how many factors are its values, which nothing else reads */
    uint8_t lenders[2]; /* of a multiply-add: how many sites back each factor was loaded */
};

/* An instruction of the block being predecoded, prepared as for a step. It lasts only until the block is built. */
struct site {
    uint64_t pc;
    struct amdgpu_instruction instruction;
    struct loan loan;
    bool follows_fence; /* fences.h */
};

struct predecoder;

/* Emits micro-ops for sites[0], and for as many of the sites after it as it likes; `count` of them remain in the block,
 * from which waits and hints are already gone. Returns how many it covered. With 0 it must have emitted nothing, and
 * the reference runs the instruction. No more than 16 micro-ops a site, on average. */
typedef size_t site_predecoder(struct predecoder *predecoder, const struct site *sites, size_t count);

/* Appends a micro-op, zeroed but for `run` and `exec`. The pointer holds until the block is built. */
struct uop *predecoder_emit(struct predecoder *predecoder, uop_handler *handler);
/* Zeroed and 64-byte aligned, and never NULL for up to 4 KiB a site. It lasts as long as the block, which may be for
 * several launches, and belongs to one thread: a handler may keep a cache there. */
void *predecoder_allocate(struct predecoder *predecoder, size_t size);
/* The row_offset of a row that holds the given dword of any operand but a VGPR, or zero for an absent one. May emit. */
int32_t predecoder_scalar_source(struct predecoder *predecoder, const struct amdgpu_operand *operand, unsigned dword);
/* The row_offset of a row that holds `value` in every slot. May emit. */
int32_t predecoder_constant(struct predecoder *predecoder, uint32_t value);
/* The vgpr_offset of a register that holds the given dword of any operand, with no modifier applied. May emit. */
int32_t predecoder_vector_source(struct predecoder *predecoder, const struct amdgpu_operand *operand, unsigned dword);
/* The vgpr_offset of `count` consecutive temporaries, which last until the end of this site. */
int32_t predecoder_temporary(struct predecoder *predecoder, unsigned count);
/* The float mode that the site always runs under. */
struct alu_mode predecoder_mode(const struct predecoder *predecoder);
/* One pointer for the memory instructions' own use, which is NULL at the start of each block. */
void **predecoder_memory_notes(struct predecoder *predecoder);
