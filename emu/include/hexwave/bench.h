/* Timing single opcodes. */
#ifndef HEXWAVE_BENCH_H
#define HEXWAVE_BENCH_H

#include <hexwave/hexwave.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* One host's machine, looping over a plain form of one vector opcode: all lanes on, no modifiers, ordinary values. */
typedef struct hexwave_opcode_timer hexwave_opcode_timer;

/* `host` is as for a device. */
hexwave_opcode_timer *hexwave_opcode_timer_create(const char *target, const char *host, hexwave_error *error);
/* `wave_size` is 32, 64, or 0 for the target's usual one, which the first takes. */
hexwave_opcode_timer *hexwave_opcode_timer_create_with_wave_size(const char *target, unsigned wave_size,
                                                                 const char *host, hexwave_error *error);
void hexwave_opcode_timer_destroy(hexwave_opcode_timer *timer);
/* 0 for Hexagon. */
unsigned hexwave_opcode_timer_wave_size(const hexwave_opcode_timer *timer);

/* Prepares the loop for an opcode, by the name that hexwave_target_opcodes gives it. Fails with the reason for one that
 * cannot run in a loop by itself. */
bool hexwave_opcode_timer_select(hexwave_opcode_timer *timer, const char *opcode, hexwave_error *error);

/* Runs the loop for about `seconds`, and gives the time for one instruction of one wave or thread in its fastest run.
 * A VOPD half is timed as a pair. */
bool hexwave_opcode_timer_sample(hexwave_opcode_timer *timer, double seconds, double *seconds_each,
                                 hexwave_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
