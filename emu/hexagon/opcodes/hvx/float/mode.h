/* How the processor's version and USR bear on HVX floating point. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "semantics/hvx_float.h"

enum { EXTENDED_QFLOAT_SINCE = 79, IEEE_ORDER_SINCE = 81 };
enum { USR_SUBNORMALS_ARE_ZERO = 1 << 17, USR_SATURATE_F8 = 1 << 24 };

ALWAYS_INLINE bool has_extended_qfloat(const struct machine *machine)
{
    return machine->target->version >= EXTENDED_QFLOAT_SINCE;
}

/* `extended` is a constant, so that a kernel is compiled for one format. */
ALWAYS_INLINE struct float_mode float_mode_at(const struct thread *t, unsigned version, bool extended)
{
    bool is_recent = extended && version >= IEEE_ORDER_SINCE;
    return (struct float_mode){
        .extended = extended,
        .honours_nans = is_recent,
        .flushes = t->c[CONTROL_USR] & USR_SUBNORMALS_ARE_ZERO && is_recent,
        .saturates = t->c[CONTROL_USR] & USR_SATURATE_F8,
    };
}

ALWAYS_INLINE struct float_mode float_mode_of(const struct thread *t, bool extended)
{
    return float_mode_at(t, t->machine.target->version, extended);
}
