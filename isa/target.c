#include "isa/target.h"

#include <string.h>

const struct target targets[] = {
    {"gfx1100", GUEST_AMDGPU, 0x41, FAMILY_GFX11},       {"gfx1101", GUEST_AMDGPU, 0x46, FAMILY_GFX11},
    {"gfx1102", GUEST_AMDGPU, 0x47, FAMILY_GFX11},       {"gfx1103", GUEST_AMDGPU, 0x44, FAMILY_GFX11},
    {"gfx11-generic", GUEST_AMDGPU, 0x54, FAMILY_GFX11}, {"gfx1150", GUEST_AMDGPU, 0x43, FAMILY_GFX11_5},
    {"gfx1151", GUEST_AMDGPU, 0x4a, FAMILY_GFX11_5},     {"gfx1152", GUEST_AMDGPU, 0x55, FAMILY_GFX11_5},
    {"gfx1153", GUEST_AMDGPU, 0x58, FAMILY_GFX11_5},     {"gfx1200", GUEST_AMDGPU, 0x48, FAMILY_GFX12},
    {"gfx1201", GUEST_AMDGPU, 0x4e, FAMILY_GFX12},       {"gfx12-generic", GUEST_AMDGPU, 0x59, FAMILY_GFX12},
    {"gfx1250", GUEST_AMDGPU, 0x49, FAMILY_GFX12_5},     {"gfx1251", GUEST_AMDGPU, 0x5a, FAMILY_GFX12_5},
    {"hexagonv60", GUEST_HEXAGON, 0x60, .version = 60},  {"hexagonv62", GUEST_HEXAGON, 0x62, .version = 62},
    {"hexagonv65", GUEST_HEXAGON, 0x65, .version = 65},  {"hexagonv66", GUEST_HEXAGON, 0x66, .version = 66},
    {"hexagonv67", GUEST_HEXAGON, 0x67, .version = 67},  {"hexagonv67t", GUEST_HEXAGON, 0x8067, .version = 67},
    {"hexagonv68", GUEST_HEXAGON, 0x68, .version = 68},  {"hexagonv69", GUEST_HEXAGON, 0x69, .version = 69},
    {"hexagonv71", GUEST_HEXAGON, 0x71, .version = 71},  {"hexagonv71t", GUEST_HEXAGON, 0x8071, .version = 71},
    {"hexagonv73", GUEST_HEXAGON, 0x73, .version = 73},  {"hexagonv75", GUEST_HEXAGON, 0x75, .version = 75},
    {"hexagonv79", GUEST_HEXAGON, 0x79, .version = 79},  {"hexagonv81", GUEST_HEXAGON, 0x81, .version = 81},
};
const size_t target_count = sizeof targets / sizeof targets[0];

bool target_runs(const struct target *target, const struct target *built)
{
    if (target == built || target->guest != GUEST_AMDGPU || !strstr(built->name, "-generic"))
        return target == built;
    return target->family == built->family || (built->family == FAMILY_GFX11 && target->family == FAMILY_GFX11_5);
}

const struct target *target_named(const char *name)
{
    for (size_t i = 0; i < target_count; i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

const struct target *target_of_elf(enum guest guest, uint32_t elf_flags)
{
    uint32_t machine = elf_flags & (guest == GUEST_AMDGPU ? 0xff : 0xffff);
    for (size_t i = 0; i < target_count; i++)
        if (targets[i].guest == guest && targets[i].elf_machine == machine)
            return &targets[i];
    return NULL;
}
