/* The words of each finding. All are about the instruction that the wave's gang has in hand. */
#pragma once

#include "emu/amdgpu/check/state.h"

static inline bool is_reported(const struct checked_insn *insn, enum finding_kind kind)
{
    return insn->reported >> kind & 1;
}

/* `sink` completes "an undefined value ...". */
void report_undefined(const struct wave_shadow *wave, int lane, struct origin origin, const char *sink);
void report_early_use(const struct wave_shadow *wave, unsigned reg, bool is_write, const struct checked_insn *load);
/* For a visit that has met a conflict. */
void report_conflict(const struct wave_shadow *wave, const struct visit *visit, bool is_lds);
void report_lds_range(const struct wave_shadow *wave, int lane, uint64_t address, uint64_t size, bool is_write);
void report_dropped_bits(const struct wave_shadow *wave, unsigned shortfall);
/* One wave has come to a barrier, and another has gone elsewhere: to a different barrier, or to its end. */
void report_barrier(const struct wave_shadow *wave, struct arrival came, struct arrival other);
void report_pair(const struct kernel_check *check, const struct checked_insn *insn, const char *violation);
