/* Whose turn it is to use the device. Turns go in the order of asking. A launch gives up its own as soon as a call
 * waits, and after a time slice if another launch does, so kernels may wait for the host and for one another. */
#pragma once

#include <stdbool.h>

enum user { USER_CALL, USER_LAUNCH };

void lock_device(enum user user);
void unlock_device(void);

/* For the launch whose turn it is, as hexwave_packet_launch has them. */
bool is_turn_over(void *unused);
void yield_turn(void *unused);
