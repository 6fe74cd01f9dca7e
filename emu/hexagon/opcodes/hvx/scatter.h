/* Scatter and gather. The region starts at `base` and ends at offset `last`, both widened to whole elements. A byte
 * is dropped if it lies past the region, or if its flag in `predicate` is clear.
 *
 * There is an offset for each element, of the elements' own size. Where `odd_offsets` is given they are words instead,
 * and `offsets` has those of the even elements. `predicate` may be NULL. Each is false if it has faulted, and has then
 * changed nothing. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "semantics/hvx.h"

/* Dropped bytes of `result` stay as they were. */
bool hvx_gather(struct thread *t, enum element type, uint32_t base, uint32_t last, const vreg *offsets,
                const vreg *odd_offsets, const vreg *predicate, vreg *result);

/* Of elements that overlap, the last one lands. */
bool hvx_scatter(struct thread *t, enum element type, uint32_t base, uint32_t last, const vreg *offsets,
                 const vreg *odd_offsets, const vreg *predicate, const vreg *values);

/* Here offsets are rounded down to whole elements. */
bool hvx_scatter_add(struct thread *t, enum element type, uint32_t base, uint32_t last, const vreg *offsets,
                     const vreg *odd_offsets, const vreg *values);
