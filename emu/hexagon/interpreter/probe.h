/* Probes: micro-ops that a tool's `instrument` hook puts among a superblock's own. Each may read any register. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

/* What the tools may take for one operation or packet, with their probes. */
enum { MAX_PROBE_BYTES = 512 };

/* Memory that lasts until the code cache is flushed. */
void *hexagon_probe_data(struct thread *t, size_t size);
/* Puts a probe before the operation at `position`. */
void hexagon_insert_probe(struct thread *t, struct ir_block *block, unsigned position, const struct uop *probe);
/* The same for one that only adds one to `runs`. */
void hexagon_insert_counter(struct thread *t, struct ir_block *block, unsigned position, uint64_t *runs);
