/* What the families of instructions build their operations with. Whatever cannot be done sets `has_failed`. */
#pragma once

#include "emu/amdgpu/translate/translate.h"

/* Appends an operation that is zero but for its opcode and its place. */
struct ir_op *emit_op(struct translator *translator, unsigned opcode);
/* From one value to another. It writes a vector under EXEC, and accepts any input from the same file. */
struct ir_op *emit_unary(struct translator *translator, unsigned opcode, struct ir_value out, struct ir_value in);
void emit_set(struct translator *translator, unsigned row, uint32_t value);
/* The whole instruction as one operation, with its sources in their places. */
struct ir_op *emit_instruction(struct translator *translator, unsigned opcode,
                               const struct amdgpu_operation *operation);

struct ir_value new_temporary(struct translator *translator, enum ir_file file, unsigned count);
/* Of one dword or two. May emit. */
struct ir_value constant_value(struct translator *translator, uint64_t bits, unsigned count);
/* The first `count` dwords of a source, with no modifier applied. May emit. */
struct ir_value source_value(struct translator *translator, const struct amdgpu_operand *operand, unsigned count);
/* Makes a source of the instruction a VGPR, if it is not one, by copying it to a temporary. */
void broadcast_source(struct translator *translator, struct amdgpu_operand *operand);

/* Gives `op` the operation's outputs, mask and effects, and from `first_input` on the reads that it does not have. */
void describe_operation(struct ir_op *op, unsigned first_input, const struct amdgpu_features *features,
                        const struct amdgpu_operation *operation);

/* Two lanewise operations that read all their sources before either writes. */
void translate_pair(struct translator *translator, struct amdgpu_operation pair[2]);

/* `operation` is a copy of the instruction's, which it may change. A row `call NAME fast` has a translate_NAME. */
typedef void translation(struct translator *translator, struct amdgpu_operation *operation);

translation translate_lanewise, translate_memory;
translation translate_branch, translate_call, translate_jump, translate_get_pc, translate_end, translate_message,
    translate_get_register, translate_set_index, translate_barrier, translate_barrier_signal, translate_barrier_wait;
translation translate_read_lane, translate_read_first_lane, translate_write_lane, translate_permute_rows,
    translate_permute_groups, translate_swap_rows, translate_swap_halves, translate_swizzle, translate_gather_lanes,
    translate_scatter_lanes, translate_swap, translate_move_relative, translate_indexed;
translation translate_matrix, translate_tuple;

/* Generated from those rows; by opcode. */
extern translation *const amdgpu_translations[];
