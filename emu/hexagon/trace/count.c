#include "emu/hexagon/trace/count.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/interpreter/probe.h"

/* The packets of a basic block share one probe. */
struct counted_packet {
    struct counted_packet *older;
    uint64_t *runs;
    uint16_t opcodes[HEX_MAX_INSTRUCTIONS], count;
};

static void count_packet(struct hooks *hooks, const struct hex_packet *packet)
{
    struct opcode_counter *counter = (struct opcode_counter *)hooks;
    for (int i = 0; i < packet->count; i++)
        counter->counts[packet->instructions[i].opcode]++;
}

static void instrument(struct hooks *hooks, struct ir_block *block, unsigned first, const struct hex_packet *packet,
                       bool is_leader)
{
    struct opcode_counter *counter = (struct opcode_counter *)hooks;
    uint64_t *runs = is_leader ? hexagon_probe_data(counter->t, sizeof *runs) : counter->newest->runs;
    if (is_leader) {
        *runs = 0;
        hexagon_insert_counter(counter->t, block, first, runs);
    }
    struct counted_packet *counted = hexagon_probe_data(counter->t, sizeof *counted);
    *counted = (struct counted_packet){counter->newest, runs, .count = packet->count};
    for (int i = 0; i < packet->count; i++)
        counted->opcodes[i] = packet->instructions[i].opcode;
    counter->newest = counted;
}

static void collect(struct hooks *hooks)
{
    struct opcode_counter *counter = (struct opcode_counter *)hooks;
    for (; counter->newest; counter->newest = counter->newest->older)
        for (int i = 0; i < counter->newest->count; i++)
            counter->counts[counter->newest->opcodes[i]] += *counter->newest->runs;
}

void hexagon_count_opcodes(struct opcode_counter *counter, struct thread *t, uint64_t *counts)
{
    *counter = (struct opcode_counter){
        {.after_packet = count_packet, .instrument = instrument, .before_flush = collect}, t, counts};
    hexagon_attach_hooks(t, &counter->hooks);
}
