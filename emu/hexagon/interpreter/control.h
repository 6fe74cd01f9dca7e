/* The exits of a superblock that go back to the caller, or take longer. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

/* Takes an exit whose cost has been charged, by returning. */
uop_handler hexagon_return_at_exit;
/* The end of loop 1; that of loop 0 while a software pipeline fills, or when its start has changed. */
uop_handler hexagon_end_loop0_slowly, hexagon_end_loop1_slowly;
/* OP_STEP. */
uop_handler hexagon_step_by_reference;
