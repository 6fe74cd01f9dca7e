#pragma once

#include "emu/amdgpu/state/wave.h"

/* WMMA and SWMMAC. They read and write every lane, whatever EXEC says. */
reference_handler execute_matrix;
/* The prefix of a scaled WMMA, where no WMMA follows it. */
reference_handler execute_lone_scale_prefix;

/* Whether a scaled WMMA's operand means "scale by one". */
static inline bool is_neutral_scale(const struct amdgpu_operand *scale)
{
    return scale->kind == OPERAND_INLINE && scale->value == 0;
}

/* The formats and scale formats are fields that can hold more values than have a meaning. */
bool matrix_fields_are_valid(const struct amdgpu_operation *operation);
