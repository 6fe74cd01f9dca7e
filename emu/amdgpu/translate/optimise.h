/* Rewrites a block's instructions into cheaper ones before they become micro-ops. What a kernel can observe stays the
 * same, but a register that nothing will read may hold another value. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "emu/amdgpu/opcodes/binding.h"
#include "isa/amdgpu/opcodes.h"

/* Makes one site of each simple operation, and gives some a cheaper opcode. `sites` needs room for twice `count`.
 * Returns the new count. */
size_t split_sites(struct site *sites, size_t count);

/* Has operations read the source of a move in its place, then drops the moves and the high words that nothing reads.
 * The block ends before `end_pc`, and is entered under `mode`. Returns the new count. */
size_t forward_moves(const struct gang *gang, struct site *sites, size_t count, uint64_t end_pc, uint32_t mode);

/* Fills in the sites' loans. The arguments are as for forward_moves. */
void find_loans(const struct gang *gang, struct site *sites, size_t count, uint64_t end_pc, uint32_t mode);

/* Whether every active lane of its destination gets a value that owes nothing to the one before. */
bool replaces_destination(const struct amdgpu_operation *operation, const struct binding *binding);

/* A bit for each of the VGPRs whose active lanes may be read after the block, which has `last` as its last site and is
 * left under `mode`. */
enum { MAX_FOLLOWED_VGPRS = 64 };
uint64_t vgprs_needed_later(const struct gang *gang, const uint16_t *vgprs, unsigned count, const struct site *last,
                            uint64_t end_pc, uint32_t mode);

static inline bool is_fma_f32(uint32_t opcode)
{
    return opcode == OP_V_FMAC_F32 || opcode == OP_V_FMA_F32 || opcode == OP_V_FMAMK_F32;
}
