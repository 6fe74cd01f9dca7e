/* The processors that hexwave emulates, under LLVM's names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum guest { GUEST_AMDGPU, GUEST_HEXAGON };

/* The members of a family share their encodings and their features (isa/amdgpu/features.h). Families have no order. */
enum amdgpu_family {
    FAMILY_GFX8,
    FAMILY_GFX8_1,
    FAMILY_GFX9,
    FAMILY_GFX904,
    FAMILY_GFX906,
    FAMILY_GFX908,
    FAMILY_GFX90A,
    FAMILY_GFX942,
    FAMILY_GFX950,
    FAMILY_GFX10_1,
    FAMILY_GFX1011,
    FAMILY_GFX1013,
    FAMILY_GFX10_3,
    FAMILY_GFX11,
    FAMILY_GFX11_5,
    FAMILY_GFX12,
    FAMILY_GFX12_5,
    AMDGPU_FAMILY_COUNT,
};

struct target {
    const char *name;
    enum guest guest;
    uint32_t elf_machine;      /* the processor's number in the ELF header's flags */
    enum amdgpu_family family; /* AMDGPU only */
    uint32_t generic_machine;  /* AMDGPU only: that of the generic target whose code it runs, or 0 */
    unsigned version;          /* Hexagon only: 60 to 81 */
};

extern const struct target targets[];
extern const size_t target_count;

/* Whether code that was built for `built` runs on `target`: it is the same, or generic for the family. */
bool target_runs(const struct target *target, const struct target *built);

/* Both give NULL for a processor that is not emulated. */
const struct target *target_named(const char *name);
const struct target *target_of_elf(enum guest guest, uint32_t elf_flags);
