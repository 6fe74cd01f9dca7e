/* The lanewise instructions whose operands are more than two registers wide. */
#pragma once

#include "emu/amdgpu/state/wave.h"
#include "semantics/amdgpu_tuple.h"

struct tuple_operation tuple_operation_of(const struct amdgpu_operation *operation);

/* A widening finds each lane's scale in a byte of another lane's second source. */
struct scale_place {
    unsigned lane, byte;
};
struct scale_place tuple_scale_place(const struct tuple_operation *tuple, unsigned scale_select, unsigned lane);

reference_handler execute_tuple;
