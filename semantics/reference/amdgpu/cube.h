/* Cube map coordinates of a direction (x, y, z). In choosing the face, denormals count as zero in every mode. */
#pragma once

#include "semantics/reference/amdgpu/arithmetic.h"

enum cube_axis { CUBE_X, CUBE_Y, CUBE_Z };

struct cube_face {
    enum cube_axis axis;
    uint32_t major; /* the coordinate along it, flushed */
    bool negative;
};

static inline bool alu_dominates(uint32_t a, uint32_t b)
{
    struct soft_env env = {.flush_inputs = true};
    return soft_compare(soft_abs(soft_unpack(FORMAT_F32, a, &env)), soft_abs(soft_unpack(FORMAT_F32, b, &env))) &
           (SOFT_GREATER | SOFT_EQUAL);
}

static inline struct cube_face alu_cube_face(uint32_t x, uint32_t y, uint32_t z)
{
    enum cube_axis axis = alu_dominates(z, x) && alu_dominates(z, y) ? CUBE_Z : alu_dominates(y, x) ? CUBE_Y : CUBE_X;
    uint32_t major = (uint32_t)alu_flush(FORMAT_F32, (uint32_t[]){x, y, z}[axis]);
    return (struct cube_face){axis, major, soft_compare(alu_value(FORMAT_F32, major), soft_zero(false)) == SOFT_LESS};
}

static inline uint32_t alu_cube_coordinate(uint32_t value, bool negated, struct alu_mode mode)
{
    return (uint32_t)alu_quiet_if_ieee(FORMAT_F32, negated ? value ^ format_sign_bit(FORMAT_F32) : value, mode);
}

static inline uint32_t ref_cube_id(uint32_t x, uint32_t y, uint32_t z, struct alu_mode mode)
{
    struct cube_face face = alu_cube_face(x, y, z);
    return (uint32_t)alu_round(FORMAT_F32, soft_from_unsigned(2 * face.axis + face.negative), mode);
}
static inline uint32_t ref_cube_s(uint32_t x, uint32_t y, uint32_t z, struct alu_mode mode)
{
    struct cube_face face = alu_cube_face(x, y, z);
    return face.axis == CUBE_X ? alu_cube_coordinate(z, !face.negative, mode)
                               : alu_cube_coordinate(x, face.axis == CUBE_Z && face.negative, mode);
}
static inline uint32_t ref_cube_t(uint32_t x, uint32_t y, uint32_t z, struct alu_mode mode)
{
    struct cube_face face = alu_cube_face(x, y, z);
    return face.axis == CUBE_Y ? alu_cube_coordinate(z, face.negative, mode) : alu_cube_coordinate(y, true, mode);
}
static inline uint32_t ref_cube_major(uint32_t x, uint32_t y, uint32_t z, struct alu_mode mode)
{
    return ref_fma_f32(alu_cube_face(x, y, z).major, bits_of_f32(2), 0, alu_keeping_denormals(mode));
}
