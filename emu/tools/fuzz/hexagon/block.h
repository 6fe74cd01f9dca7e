/* Block cases: programs that test what the interpreter does across packets. */
#pragma once

#include "emu/tools/fuzz/hexagon/block_builder.h"

/* False if this try failed. */
bool hexagon_draw_block(struct block_builder *b);
void hexagon_draw_block_state(const struct sources *sources, struct fuzz_draw *draw, struct fuzz_case *test);
