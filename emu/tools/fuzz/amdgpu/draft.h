/* Encoding an instruction field by field, from its row in the tables. */
#pragma once

#include "emu/tools/fuzz/draw.h"
#include "isa/amdgpu/table.h"

#define MEMBER(name) offsetof(struct amdgpu_operation, name)

struct draft {
    uint32_t words[AMDGPU_MAX_INSTRUCTION_SIZE / 4 + 1];
    const struct amdgpu_row *row; /* the one being filled in; a pair has two in turn */
};

/* The registers of one case lie close together, so that they often overlap. */
struct register_pools {
    const struct amdgpu_features *features;
    unsigned first_vgpr, first_sgpr;
    bool is_portable; /* keeps to what hardware defines, and clear of an emitted program's own registers */
};

enum { VGPR_POOL_SPAN = 80, SGPR_POOL_SPAN = 20 };

/* Adds the row's fixed bits to the words. */
void draft_use_row(struct draft *draft, const struct amdgpu_row *row);
/* Draws every operand and modifier of the row, and maybe a literal or DPP. */
void draft_draw_fields(struct draft *draft, const struct register_pools *pools, struct fuzz_draw *draw);

/* `code` is as in a 9-bit source field. These do nothing if the row lacks the member. */
void draft_set_operand(struct draft *draft, size_t member, unsigned code);
void draft_set_modifier(struct draft *draft, size_t member, uint32_t value);
void draft_set_bits(struct draft *draft, struct amdgpu_bits bits, uint32_t value);

/* The kind of value that suits an operand of this type. */
enum fuzz_kind kind_of_type(enum amdgpu_value_type type);
