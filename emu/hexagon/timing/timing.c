#include "emu/hexagon/timing/timing.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/interpreter/probe.h"
#include "emu/hexagon/timing/report.h"
#include "emu/support/error.h"

#include <stdlib.h>

struct timing {
    struct hooks hooks;
    struct thread *t;
    struct pipeline pipeline;
    struct profile profile;
    struct timed_packet *previous;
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

static void issue(struct hooks *hooks, const struct hex_packet *packet)
{
    struct timing *timing = (struct timing *)hooks;
    if (timing->previous && loops_back(&timing->previous->packet, packet->address))
        timed_add_back_edge(timing->previous, packet->address);

    struct dependency cause;
    unsigned stall = pipeline_issue(&timing->pipeline, packet, &cause);
    timing->packets++;
    timing->previous = profile_count(&timing->profile, packet);
    if (!timing->previous)
        timing->is_out_of_memory = true;
    else if (stall)
        timed_add_stall(timing->previous, stall, cause);
}

static struct uop *probe_packet(struct thread *t, struct uop *u)
{
    issue(u->probe.tool, u->probe.data);
    return uop_next(t, u);
}

static void instrument(struct hooks *hooks, struct ir_block *block, unsigned first, const struct hex_packet *packet,
                       bool is_leader)
{
    (void)is_leader;
    struct thread *t = ((struct timing *)hooks)->t;
    struct hex_packet *kept = memcpy(hexagon_probe_data(t, sizeof *packet), packet, sizeof *packet);
    hexagon_insert_probe(t, block, first, &(struct uop){{probe_packet}, .probe = {hooks, kept}});
}

struct timing *hexagon_timing_start(struct thread *t, hexwave_error *error)
{
    struct timing *timing = calloc(1, sizeof *timing);
    if (!timing) {
        fail_no_memory(error);
        return NULL;
    }
    timing->pipeline.core = hex_core_of(t->machine.target);
    timing->hooks = (struct hooks){.after_packet = issue, .instrument = instrument};
    timing->t = t;
    hexagon_attach_hooks(t, &timing->hooks);
    return timing;
}

bool hexagon_timing_finish(struct timing *timing, bool succeeded, const struct run *run, hexwave_error *error)
{
    hexagon_detach_hooks(timing->t, &timing->hooks);
    if (succeeded && timing->is_out_of_memory)
        succeeded = fail_no_memory(error);
    if (succeeded) {
        run->result->packets = timing->packets;
        run->result->cycles = timing->pipeline.cycle;
        run->result->stall_cycles = timing->pipeline.cycle - timing->packets;
        if (run->launch->output.write && timing->packets > 0) {
            profile_sort(&timing->profile);
            write_timing_report(&timing->profile, timing->t->machine.module, run->launch->output);
        }
    }
    free(timing->profile.packets);
    free(timing);
    return succeeded;
}
