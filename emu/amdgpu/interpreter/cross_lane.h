#pragma once

#include "emu/amdgpu/interpreter/uop.h"

uop_handler HOST_NAME(permute_by_route);

site_predecoder HOST_NAME(predecode_read_lane), HOST_NAME(predecode_read_first_lane), HOST_NAME(predecode_write_lane);
site_predecoder HOST_NAME(predecode_permute_rows), HOST_NAME(predecode_swap_rows), HOST_NAME(predecode_swizzle),
    HOST_NAME(predecode_gather_lanes);
site_predecoder HOST_NAME(predecode_permute_groups), HOST_NAME(predecode_scatter_lanes), HOST_NAME(predecode_swap),
    HOST_NAME(predecode_move_relative);
