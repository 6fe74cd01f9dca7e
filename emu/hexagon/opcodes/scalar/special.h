/* The scalar handlers that can fault or must keep their order, and are no plain load or store. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

/* Checks allocframe's new stack pointer against FRAMELIMIT, and gives the return address as it is to be saved. */
uop_handler hexagon_open_frame;
enum frame_input { FRAME_STACK, FRAME_SIZE, FRAME_LINK, FRAME_KEY, FRAME_LIMIT };

uop_handler hexagon_zero_line, hexagon_copy_memory, hexagon_fence;
/* Its inputs are a store's, and it gives the predicate. */
uop_handler hexagon_store_locked;
