/* The user DMA engine. A transfer is over by the time the instruction that starts it is. */
#pragma once

#include "emu/hexagon/state/thread.h"

enum outcome hexagon_serve_dma(struct thread *t, const struct request *request, hexwave_error *error);
