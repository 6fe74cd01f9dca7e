/* The sizes of a launch: its grid, workgroups, clusters and scratch. */
#pragma once

#include "emu/amdgpu/state/dispatch.h"
#include "emu/amdgpu/system/loader/metadata.h"

/* Checks the launch's sizes against the kernel and the hardware, and sets those of the dispatch. */
bool set_geometry(struct dispatch *dispatch, const hexwave_launch *launch, const hexwave_kernel *kernel,
                  const struct kernel_details *details, hexwave_error *error);

/* A dynamic stack, for recursion or alloca, is of unknown size and gets a generous one. */
bool set_scratch(struct dispatch *dispatch, uint32_t fixed_bytes, bool has_dynamic_stack, hexwave_error *error);

static inline uint32_t whole_workgroups(const struct dispatch *dispatch, unsigned axis)
{
    return dispatch->grid[axis] - (dispatch->last_block[axis] != 0);
}

static inline uint32_t grid_items(const struct dispatch *dispatch, unsigned axis)
{
    return whole_workgroups(dispatch, axis) * dispatch->block[axis] + dispatch->last_block[axis];
}

static inline uint32_t grid_dimensions(const struct dispatch *dispatch)
{
    return grid_items(dispatch, 2) > 1 ? 3 : grid_items(dispatch, 1) > 1 ? 2 : 1;
}
