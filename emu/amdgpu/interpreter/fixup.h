/* Some modes change only rare results, which can be told by their bits: an infinity under FP16_OVFL, the least normal
 * number where results are flushed, a NaN without the IEEE bit. The usual kernel runs, and a micro-op after it has the
 * reference compute those lanes again. */
#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "emu/amdgpu/opcodes/binding.h"

/* A float within a dword is in doubt if its magnitude equals `exactly` or exceeds `above`. */
struct doubt {
    uint32_t magnitude, exactly, above;
};

/* The `data` of that micro-op, whose other fields are the kernel's. */
struct mending {
    struct doubt halves[2];
    const struct binding *binding;
    struct amdgpu_operation operation;
    struct alu_mode mode;
};

/* `flushes_exactly` says that the kernel flushes its own result. */
bool needs_mending(const struct binding *binding, struct alu_mode mode, bool flushes_exactly);

/* Follows a plain kernel, whose sources must have outlasted it. */
void emit_mending(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                  const struct binding *binding, const struct uop *kernel);

/* For a vector operation and for a scalar one. */
void mend_lanes(struct gang *gang, const struct uop *uop, unsigned slot, lane_set lanes);
void mend_slots(struct gang *gang, const struct uop *uop, slot_set slots);
