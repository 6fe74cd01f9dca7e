/* A thread that runs cases. It reaches nothing but the case's own code and memory. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/tools/fuzz/guest.h"

void *hexagon_create_case_machine(const struct fuzz_layout *layout, enum host host, uint32_t **places,
                                  hexwave_error *error);
void hexagon_destroy_case_machine(void *context);
void hexagon_use_case_compiler(void *context, struct compiler *compiler, struct fuzz_tally *tally);
hexwave_status hexagon_run_case(void *context, const uint8_t *code, size_t size, hexwave_error *error);

/* Runs the case on a reference machine of its own, and shows each packet with the state that it starts from. */
typedef void case_visitor(void *context, const struct thread *t, const struct hex_packet *packet);
hexwave_status hexagon_trace_case(const struct fuzz_case *test, case_visitor *visit, void *context, uint32_t *exit);
