/* What the command processor does with each packet of a queue. */
#pragma once

#include "bindings/hsa/signals.h"

#include <hexwave/aql.h>

union packet {
    struct {
        _Atomic uint8_t type; /* the program writes it last */
        uint8_t flags, vendor_type;
    };
    hexwave_dispatch_packet dispatch;
    hsa_barrier_and_packet_t barrier;
    hsa_amd_barrier_value_packet_t barrier_value;
};

/* Whether the packet has been written, and waits for nothing more. Ends the process if it is malformed. */
bool is_ready(union packet *packet, struct watch *watch);
/* Does its work, if it has any. The completion signal is left to the caller. */
void process(const union packet *packet, const amd_queue_t *queue);
