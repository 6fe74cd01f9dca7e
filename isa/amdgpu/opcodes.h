/* One number for each mnemonic, and for each meaning that is none, shared by all families. */
#pragma once

#include "isa/amdgpu/instruction.h"

/* enum amdgpu_opcode: OP_V_ADD_F32 and so on, in the order of their names, then AMDGPU_OPCODE_COUNT. */
#include "isa/amdgpu/opcode_numbers.h"

struct amdgpu_opcode_facts {
    char name[AMDGPU_NAME_SIZE]; /* in place, so that the table needs no relocating */
    amdgpu_family_set families;
    uint16_t meaning; /* the opcode that runs for it, in the last family that has it */
    bool vector;      /* it works on vector registers */
    bool graphics;    /* export, interpolation, LDS-direct, sampling or ray tracing */
};

extern const struct amdgpu_opcode_facts amdgpu_opcodes[AMDGPU_OPCODE_COUNT];

/* The opcode that runs for a mnemonic in this family. */
enum amdgpu_opcode amdgpu_meaning(const struct amdgpu_features *features, enum amdgpu_opcode mnemonic);
