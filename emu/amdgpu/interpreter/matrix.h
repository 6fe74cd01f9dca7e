#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "emu/amdgpu/reference/matrix.h"
#include "semantics/host/kind.h"

site_predecoder HOST_NAME(predecode_matrix);
