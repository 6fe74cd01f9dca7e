#pragma once

#include "emu/amdgpu/state/wave.h"

/* WMMA, SWMMAC, MFMA and SMFMAC. They read and write every lane, whatever EXEC says. */
reference_handler execute_matrix;
/* The prefix of a scaled matrix instruction, where none follows it. */
reference_handler execute_lone_scale_prefix;
