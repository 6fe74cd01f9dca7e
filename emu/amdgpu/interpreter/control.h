#pragma once

#include "emu/amdgpu/interpreter/uop.h"

site_predecoder HOST_NAME(predecode_branch), HOST_NAME(predecode_call), HOST_NAME(predecode_jump),
    HOST_NAME(predecode_get_pc), HOST_NAME(predecode_end), HOST_NAME(predecode_message);
site_predecoder HOST_NAME(predecode_barrier), HOST_NAME(predecode_barrier_signal), HOST_NAME(predecode_barrier_wait),
    HOST_NAME(predecode_get_register);
