/* The host's side of ROCm's hostcall protocol, by which HIP and Triton print and report failed assertions.
 *
 * A wave pops a packet from the free stack, fills it, pushes it on the ready stack, rings a doorbell with
 * MSG_INTERRUPT, and spins until the packet's ready flag is cleared. */
#pragma once

#include "emu/amdgpu/state/dispatch.h"

#include <pthread.h>

struct hostcall {
    hexwave_buffer *buffer;
    hexwave_sink output;
    pthread_mutex_t lock;
    struct message *messages; /* by id */
    size_t message_count, message_capacity, first_free_message;
};

hexwave_buffer *hostcall_buffer_create(const struct dispatch *dispatch, hexwave_error *error);
/* Whether one that was made for another launch, or NULL, will do for this one. */
bool hostcall_buffer_suffices(const hexwave_buffer *buffer, const struct dispatch *dispatch);

void hostcall_start(struct hostcall *hostcall, hexwave_buffer *buffer, hexwave_sink output, struct dispatch *dispatch);
void hostcall_finish(struct hostcall *hostcall);
