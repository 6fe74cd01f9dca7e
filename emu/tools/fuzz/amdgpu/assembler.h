/* Appends instructions to a case: given ones, random ones, and branches. A failure sticks, and the case is drawn again,
 * so callers check once at the end. */
#pragma once

#include "emu/ir/ir.h"
#include "emu/tools/fuzz/amdgpu/encoder.h"
#include "emu/tools/fuzz/amdgpu/opcode_pool.h"
#include "emu/tools/fuzz/case.h"

struct assembler {
    const struct opcode_pool *pool;
    struct fuzz_draw *draw;
    struct fuzz_case *test;
    struct amdgpu_instruction *instructions; /* what has been appended, decoded */
    unsigned count, capacity;
    struct operand_rules rules;     /* for random operands */
    struct ir_value protected_sgpr; /* if any: no random instruction writes it */
    bool has_failed;
};

/* Operands are given as the codes of a 9-bit source field, so an SGPR is its own number. */
static inline unsigned vgpr_code(unsigned number) { return CODE_VGPR + number; }
static inline unsigned constant_code(unsigned up_to_64) { return CODE_INLINE_ZERO + up_to_64; }

/* The operands in the order of assembly. CODE_LITERAL stands for a random literal. */
#define OPERANDS(...) ((const unsigned[MAX_PRINTED_OPERANDS]){__VA_ARGS__})
#define EMIT(as, opcode, ...) assemble(as, encode(as, opcode, OPERANDS(__VA_ARGS__)))

/* These two take any of the opcode's plain encodings, under the name that the family has for it. Where no encoding has
 * room for a literal, an inline constant takes its place. */
struct encoder encode_blank(struct assembler *as, uint32_t opcode);
struct encoder encode(struct assembler *as, uint32_t opcode, const unsigned operands[MAX_PRINTED_OPERANDS]);
/* In any encoding of this mnemonic. Half of a pair gets a random other half. */
struct encoder encode_random(struct assembler *as, uint32_t opcode);

void assemble(struct assembler *as, struct encoder encoder);
/* For a random instruction: false, and no failure, if it is invalid or writes the protected register. */
bool try_to_assemble(struct assembler *as, struct encoder encoder);
void assemble_immediate(struct assembler *as, uint32_t opcode, uint32_t immediate);
/* A VOPD pair of one opcode. False, and no failure, if no encoding takes these operands. */
bool try_to_assemble_pair(struct assembler *as, uint32_t opcode, const unsigned x[MAX_PRINTED_OPERANDS],
                          const unsigned y[MAX_PRINTED_OPERANDS]);
/* Some instruction of the class OPCODE_PLAIN. */
void assemble_random(struct assembler *as);

/* A forward branch is known by the offset after it. assemble_label makes it lead to the next instruction. */
uint32_t assemble_branch(struct assembler *as, uint32_t opcode);
uint32_t assemble_conditional_branch(struct assembler *as);
void assemble_label(struct assembler *as, uint32_t branch);
void assemble_branch_back(struct assembler *as, uint32_t opcode, uint32_t offset);

enum { WORKGROUP_BARRIER = 0xffff };

/* The immediate of s_getreg and s_setreg: a register, the offset of a field, and its width less one. */
enum { HWREG_MODE = 1, HWREG_STATUS = 2, HWREG_IB_STS2 = 28, HWREG_ID_BITS = 6, HWREG_WIDTH_SHIFT = 11 };
enum { HWREG_CLUSTER_ID = HWREG_IB_STS2 | 6 << HWREG_ID_BITS | 3 << HWREG_WIDTH_SHIFT };

/* For struct fuzz_guest. */
void amdgpu_remove_code(struct fuzz_case *test, size_t offset, size_t size);
