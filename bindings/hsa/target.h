#pragma once

#include <hexwave/hexwave.h>

/* The command's target, or else the GPU that suits the code in the executable, or in the last library that has any. */
hexwave_gpu choose_gpu(void);
