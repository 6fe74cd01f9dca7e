/* The straight-line pieces of a block case. Each adds a few packets, or now and then none. */
#pragma once

#include "emu/tools/fuzz/hexagon/block_builder.h"

/* What compiled code mostly consists of, and so what superinstructions are made from. */
enum hex_opcode hexagon_draw_common_scalar(struct fuzz_draw *draw);
void hexagon_add_common_scalar(struct block_builder *b);
void hexagon_add_common_packet(struct block_builder *b);
void hexagon_add_common_vectors(struct block_builder *b);

void hexagon_add_any_scalars(struct block_builder *b);
void hexagon_add_any_vectors(struct block_builder *b);
void hexagon_add_qfloats(struct block_builder *b);
/* Instructions of several operations each, of which a superblock holds fewer than its limit of packets. */
void hexagon_add_compounds(struct block_builder *b);
void hexagon_add_locked_update(struct block_builder *b);
void hexagon_add_loads_amid_sums(struct block_builder *b);
/* What compilers make of an unaligned load, and near misses. */
void hexagon_add_aligning_loads(struct block_builder *b);
/* A product of words by its halves, or a run of dot products, and near misses. */
void hexagon_add_fusible_products(struct block_builder *b);
/* A pair whose halves come from two others. */
void hexagon_add_mixed_pair(struct block_builder *b);
void hexagon_add_copy_across_histogram(struct block_builder *b);
/* Instructions that mostly share one condition. */
void hexagon_add_conditionals(struct block_builder *b);
/* Two accesses in a packet, so that the second can fault after the first has stored. */
void hexagon_add_dual_access(struct block_builder *b);
/* Copies and sums of pointers, and constant indices. */
void hexagon_add_address_arithmetic(struct block_builder *b);
/* One HVX opcode, once for each way in which its inputs can come straight from the instructions before it. */
void hexagon_add_dependency_chains(struct block_builder *b);
/* Adds the last result to a checksum, so that it shows even if it is overwritten. */
void hexagon_add_to_checksum(struct block_builder *b);
