#include "isa/target.h"

#include <string.h>

enum {
    GFX9_GENERIC = 0x51,
    GFX9_4_GENERIC = 0x5f,
    GFX10_1_GENERIC = 0x52,
    GFX10_3_GENERIC = 0x53,
    GFX11_GENERIC = 0x54,
    GFX12_GENERIC = 0x59,
};

const struct target targets[] = {
    {"gfx801", GUEST_AMDGPU, 0x28, FAMILY_GFX8},
    {"gfx802", GUEST_AMDGPU, 0x29, FAMILY_GFX8},
    {"gfx803", GUEST_AMDGPU, 0x2a, FAMILY_GFX8},
    {"gfx805", GUEST_AMDGPU, 0x3c, FAMILY_GFX8},
    {"gfx810", GUEST_AMDGPU, 0x2b, FAMILY_GFX8_1},
    {"gfx900", GUEST_AMDGPU, 0x2c, FAMILY_GFX9, GFX9_GENERIC},
    {"gfx902", GUEST_AMDGPU, 0x2d, FAMILY_GFX9, GFX9_GENERIC},
    {"gfx904", GUEST_AMDGPU, 0x2e, FAMILY_GFX904, GFX9_GENERIC},
    {"gfx906", GUEST_AMDGPU, 0x2f, FAMILY_GFX906, GFX9_GENERIC},
    {"gfx909", GUEST_AMDGPU, 0x31, FAMILY_GFX9, GFX9_GENERIC},
    {"gfx90c", GUEST_AMDGPU, 0x32, FAMILY_GFX9, GFX9_GENERIC},
    {"gfx9-generic", GUEST_AMDGPU, GFX9_GENERIC, FAMILY_GFX9},
    {"gfx908", GUEST_AMDGPU, 0x30, FAMILY_GFX908},
    {"gfx90a", GUEST_AMDGPU, 0x3f, FAMILY_GFX90A},
    {"gfx942", GUEST_AMDGPU, 0x4c, FAMILY_GFX942, GFX9_4_GENERIC},
    {"gfx950", GUEST_AMDGPU, 0x4f, FAMILY_GFX950, GFX9_4_GENERIC},
    {"gfx9-4-generic", GUEST_AMDGPU, GFX9_4_GENERIC, FAMILY_GFX942},
    {"gfx1010", GUEST_AMDGPU, 0x33, FAMILY_GFX10_1, GFX10_1_GENERIC},
    {"gfx1011", GUEST_AMDGPU, 0x34, FAMILY_GFX1011, GFX10_1_GENERIC},
    {"gfx1012", GUEST_AMDGPU, 0x35, FAMILY_GFX1011, GFX10_1_GENERIC},
    {"gfx1013", GUEST_AMDGPU, 0x42, FAMILY_GFX1013, GFX10_1_GENERIC},
    {"gfx10-1-generic", GUEST_AMDGPU, GFX10_1_GENERIC, FAMILY_GFX10_1},
    {"gfx1030", GUEST_AMDGPU, 0x36, FAMILY_GFX10_3, GFX10_3_GENERIC},
    {"gfx1031", GUEST_AMDGPU, 0x37, FAMILY_GFX10_3, GFX10_3_GENERIC},
    {"gfx1032", GUEST_AMDGPU, 0x38, FAMILY_GFX10_3, GFX10_3_GENERIC},
    {"gfx1033", GUEST_AMDGPU, 0x39, FAMILY_GFX10_3, GFX10_3_GENERIC},
    {"gfx1034", GUEST_AMDGPU, 0x3e, FAMILY_GFX10_3, GFX10_3_GENERIC},
    {"gfx1035", GUEST_AMDGPU, 0x3d, FAMILY_GFX10_3, GFX10_3_GENERIC},
    {"gfx1036", GUEST_AMDGPU, 0x45, FAMILY_GFX10_3, GFX10_3_GENERIC},
    {"gfx10-3-generic", GUEST_AMDGPU, GFX10_3_GENERIC, FAMILY_GFX10_3},
    {"gfx1100", GUEST_AMDGPU, 0x41, FAMILY_GFX11, GFX11_GENERIC},
    {"gfx1101", GUEST_AMDGPU, 0x46, FAMILY_GFX11, GFX11_GENERIC},
    {"gfx1102", GUEST_AMDGPU, 0x47, FAMILY_GFX11, GFX11_GENERIC},
    {"gfx1103", GUEST_AMDGPU, 0x44, FAMILY_GFX11, GFX11_GENERIC},
    {"gfx11-generic", GUEST_AMDGPU, GFX11_GENERIC, FAMILY_GFX11},
    {"gfx1150", GUEST_AMDGPU, 0x43, FAMILY_GFX11_5, GFX11_GENERIC},
    {"gfx1151", GUEST_AMDGPU, 0x4a, FAMILY_GFX11_5, GFX11_GENERIC},
    {"gfx1152", GUEST_AMDGPU, 0x55, FAMILY_GFX11_5, GFX11_GENERIC},
    {"gfx1153", GUEST_AMDGPU, 0x58, FAMILY_GFX11_5, GFX11_GENERIC},
    {"gfx1200", GUEST_AMDGPU, 0x48, FAMILY_GFX12, GFX12_GENERIC},
    {"gfx1201", GUEST_AMDGPU, 0x4e, FAMILY_GFX12, GFX12_GENERIC},
    {"gfx12-generic", GUEST_AMDGPU, GFX12_GENERIC, FAMILY_GFX12},
    {"gfx1250", GUEST_AMDGPU, 0x49, FAMILY_GFX12_5},
    {"gfx1251", GUEST_AMDGPU, 0x5a, FAMILY_GFX12_5},
    {"hexagonv60", GUEST_HEXAGON, 0x60, .version = 60},
    {"hexagonv62", GUEST_HEXAGON, 0x62, .version = 62},
    {"hexagonv65", GUEST_HEXAGON, 0x65, .version = 65},
    {"hexagonv66", GUEST_HEXAGON, 0x66, .version = 66},
    {"hexagonv67", GUEST_HEXAGON, 0x67, .version = 67},
    {"hexagonv67t", GUEST_HEXAGON, 0x8067, .version = 67},
    {"hexagonv68", GUEST_HEXAGON, 0x68, .version = 68},
    {"hexagonv69", GUEST_HEXAGON, 0x69, .version = 69},
    {"hexagonv71", GUEST_HEXAGON, 0x71, .version = 71},
    {"hexagonv71t", GUEST_HEXAGON, 0x8071, .version = 71},
    {"hexagonv73", GUEST_HEXAGON, 0x73, .version = 73},
    {"hexagonv75", GUEST_HEXAGON, 0x75, .version = 75},
    {"hexagonv79", GUEST_HEXAGON, 0x79, .version = 79},
    {"hexagonv81", GUEST_HEXAGON, 0x81, .version = 81},
};
const size_t target_count = sizeof targets / sizeof targets[0];

bool target_runs(const struct target *target, const struct target *built)
{
    return target == built || (built->guest == GUEST_AMDGPU && built->elf_machine == target->generic_machine);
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
