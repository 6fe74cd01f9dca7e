/* The scalar micro-ops that vector loops are full of, as variants that pass the cache on. */
#include "emu/hexagon/interpreter/superinstructions.h"
#include "emu/hexagon/interpreter/variant.h"

/* Only a load can fail. */
ALWAYS_INLINE struct uop *refill(const struct operands *o)
{
    struct uop *next = hexagon_refill_for_load(o->t, o->u);
    return next ? continue_at(o, next) : uop_fault(o->u);
}

__attribute__((noinline)) static variant_handler retry_load;
DEFINE_VARIANT(retry_load, 0, 0, refill)

ALWAYS_INLINE struct uop *finish(const struct operands *o, bool is_done)
{
    return is_done ? go_on(o, CONTINUES) : call_variant(o, retry_load, o->u);
}

#define DEFINE_SCALAR(name)                                                                                      \
    ALWAYS_INLINE struct uop *name##_body(const struct operands *o) { return finish(o, do_##name(o->t, o->u)); } \
    DEFINE_VARIANT(name##_variant, 0, 0, name##_body)                                                            \
    static const struct variant name##_variants = {OPAQUE_VARIANT(name##_variant), .is_last = true};
#define LIST_SCALAR(name) [COMPONENT_##name] = &name##_variants,
#define SCALARS(X) X(copy) X(add) X(and) X(load_u32) X(load_u32_scaled) X(load_u32_advancing) X(load_u64)

SCALARS(DEFINE_SCALAR)

const struct variant *const HOST_NAME(hexagon_scalar_variants)[COMPONENT_COUNT] = {SCALARS(LIST_SCALAR)};
