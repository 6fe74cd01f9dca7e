/* The scalar micro-ops that vector loops are full of, in a form that passes on what is held. */
#include "emu/hexagon/interpreter/frequent.h"
#include "emu/hexagon/interpreter/variant.h"

/* Only a load can fail, and then runs again once its window has moved. */
__attribute__((noinline)) FORWARDING_HANDLER(reload)
{
    struct flow flow = FLOW_WITH(0, 0);
    struct uop *next = hexagon_move_window(t, u);
    return next ? flow_to(&flow, next) : uop_fault(t, u);
}

#define RELAY(name)                                                                       \
    FORWARDING_HANDLER(relay_##name)                                                      \
    {                                                                                     \
        struct flow flow = FLOW_WITH(0, 0);                                               \
        return do_##name(t, u) ? flow_on(&flow) : reload(t, u, EACH_HELD(HELD_ARGUMENT)); \
    }
#define LIST_RELAY(name) [FREQUENT_##name] = AS_HANDLER(relay_##name),
#define RELAYS(X) X(copy) X(add) X(and) X(load_u32) X(load_u32_scaled) X(load_u32_advancing) X(load_u64)

RELAYS(RELAY)

uop_handler *const HOST_NAME(hexagon_relays)[FREQUENT_COUNT] = {RELAYS(LIST_RELAY)};
