/* A block of qf32 arithmetic as compilers lay it out: chains that interleave, reuse registers and straddle the end of a
 * loop. Its operands have the right types and ordinary sizes, which random instructions and values seldom do. */
#pragma once

#include "emu/tools/fuzz/hexagon/block_builder.h"

/* False if the target has no qfloat. */
bool hexagon_draw_qfloat_block(struct block_builder *b);
/* Goes over the vectors of a state that is drawn already. */
void hexagon_draw_qfloat_state(struct fuzz_draw *draw, struct fuzz_case *test);
