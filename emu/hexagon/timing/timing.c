#include "emu/hexagon/timing/timing.h"

#include "emu/hexagon/timing/report.h"
#include "emu/support/error.h"

#include <stdlib.h>

struct timing {
    struct pipeline pipeline;
    struct profile profile;
    struct site *previous;
    uint64_t packets;
    bool is_out_of_memory;
};

/* Calls and returns also go backwards, but close no loop. */
static bool loops_back(const struct hex_packet *from, uint32_t to)
{
    if (to > from->address)
        return false;
    for (int i = 0; i < from->count; i++) {
        const struct hex_instruction *instruction = &from->instructions[i];
        const struct hex_opcode_info *info = instruction->info;
        for (int j = 0; (info->flags & (HEX_BRANCH | HEX_CALL)) == HEX_BRANCH && j < info->operand_count; j++)
            if (info->operands[j].kind == HEX_CLASS_TARGET && instruction->operands[j] == to)
                return true;
    }
    return from->ends_loop0 || from->ends_loop1;
}

static void observe(void *context, const struct thread *t, const struct hex_packet *packet)
{
    (void)t;
    struct timing *timing = context;
    if (timing->previous && loops_back(&timing->previous->packet, packet->address))
        site_add_back_edge(timing->previous, packet->address);

    struct dependency cause;
    unsigned stall = pipeline_issue(&timing->pipeline, packet, &cause);
    timing->packets++;
    timing->previous = profile_count(&timing->profile, packet);
    if (!timing->previous)
        timing->is_out_of_memory = true;
    else if (stall)
        site_add_stall(timing->previous, stall, cause);
}

struct timing *hexagon_timing_start(struct thread *t, hexwave_error *error)
{
    struct timing *timing = calloc(1, sizeof *timing);
    if (!timing) {
        fail_no_memory(error);
        return NULL;
    }
    timing->pipeline.core = hex_core_of(t->machine.target);
    t->machine.observe = observe;
    t->machine.observer_context = timing;
    return timing;
}

bool hexagon_timing_finish(struct timing *timing, struct thread *t, bool succeeded, const struct run *run,
                           hexwave_error *error)
{
    t->machine.observe = NULL;
    if (succeeded && timing->is_out_of_memory)
        succeeded = fail_no_memory(error);
    if (succeeded) {
        run->result->packets = timing->packets;
        run->result->cycles = timing->pipeline.cycle;
        run->result->stall_cycles = timing->pipeline.cycle - timing->packets;
        if (run->launch->output.write && timing->packets > 0) {
            profile_sort(&timing->profile);
            write_timing_report(&timing->profile, t->machine.module, run->launch->output);
        }
    }
    free(timing->profile.sites);
    free(timing);
    return succeeded;
}
