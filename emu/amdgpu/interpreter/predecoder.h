/* Building blocks. uop.h has the part that every family of instructions uses. */
#pragma once

#include "emu/amdgpu/interpreter/code_cache.h"

/* The block for the gang's active waves at `pc`, predecoded. All other blocks may be gone afterwards. */
struct block *predecode_block(struct gang *gang, uint64_t pc);

const struct host_interpreter *predecoder_host(const struct predecoder *predecoder);

/* Drops whatever is emitted for this site, and leaves the site to the reference. */
void predecoder_give_up(struct predecoder *predecoder);
bool predecoder_has_given_up(const struct predecoder *predecoder);
/* A `control` instruction says here how the block ends. */
void predecoder_exit(struct predecoder *predecoder, struct block_exit exit);

/* The row_offset of `count` consecutive rows, which last until the end of this site. */
int32_t predecoder_temporary_rows(struct predecoder *predecoder, unsigned count);
/* The row_offset of two consecutive rows that hold a constant, or any operand but a VGPR. May emit. */
int32_t predecoder_constant_pair(struct predecoder *predecoder, uint64_t value);
int32_t predecoder_scalar_pair(struct predecoder *predecoder, const struct amdgpu_operand *operand);
/* The row_offset to write for an SGPR, or for a null or absent destination. */
int32_t scalar_destination(const struct amdgpu_operand *operand);

/* Emits a micro-op from one operand to another. */
struct uop *predecoder_emit_unary(struct predecoder *predecoder, uop_handler *handler, int32_t dst, int32_t source);
void predecoder_set_row(struct predecoder *predecoder, int32_t row, uint32_t value);
void predecoder_copy_rows(struct predecoder *predecoder, int32_t to, int32_t from, unsigned count);

/* In lowering.c. Each may give up. */
void lower_vector(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                  const struct binding *binding);
void lower_scalar(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                  const struct binding *binding);
/* For two operations that read all their sources before either writes. The first finds an order in which they can run
 * one after the other, and is false if there is none. The second then gives them copies. */
bool sequence_pair(struct amdgpu_operation pair[2]);
void order_pair(struct predecoder *predecoder, struct amdgpu_operation pair[2]);
/* One of the two 32-bit operations that a packed one stands for. */
struct amdgpu_operation packed_element(const struct amdgpu_operation *packed, bool upper);

static inline bool registers_overlap(const struct amdgpu_operand *a, const struct amdgpu_operand *b)
{
    return a->kind == b->kind && a->index < b->index + b->count && b->index < a->index + a->count;
}

bool writes_exec(const struct amdgpu_instruction *instruction);

/* While predecoding, an operand may name a temporary by its negative number. */
static inline int32_t operand_offset(const struct amdgpu_operand *operand)
{
    return vgpr_offset((int16_t)operand->index);
}
