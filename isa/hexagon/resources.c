#include "isa/hexagon/resources.h"

#include "isa/hexagon/print.h"

enum {
    SLOT1 = 1 << HEX_SLOT1,
    ALL_SLOTS = (1 << HEX_SLOTS) - 1,
};

/* What a packet's instructions ask for. */
struct demands {
    const struct hex_packet *packet;
    const struct hex_itinerary *itineraries[HEX_MAX_INSTRUCTIONS];
    unsigned slots[HEX_MAX_INSTRUCTIONS];
};

static bool is_alu32(const struct hex_opcode_info *info)
{
    return info->type == HEX_TYPE_ALU32_2OP || info->type == HEX_TYPE_ALU32_3OP || info->type == HEX_TYPE_ALU32_ADDI;
}

static void collect_demands(const struct hex_packet *packet, unsigned core, struct demands *demands)
{
    uint32_t flags = 0;
    for (int i = 0; i < packet->count; i++) {
        flags |= packet->instructions[i].info->flags;
    }
    demands->packet = packet;
    for (int i = 0; i < packet->count; i++) {
        const struct hex_instruction *instruction = &packet->instructions[i];
        const struct hex_opcode_info *info = instruction->info;
        demands->itineraries[i] = hex_itinerary_of(info, core);
        unsigned slots = demands->itineraries[i]->slots;
        if (flags & HEX_SLOT1_ALU_ONLY && !is_alu32(info))
            slots &= ~SLOT1;
        if (flags & HEX_SLOT1_NO_STORE && info->flags & HEX_STORE)
            slots &= ~SLOT1;
        if (info->flags & HEX_SUBINSTRUCTION)
            slots = 1u << instruction->slot;
        demands->slots[i] = slots;
    }
}

/* Serves the instructions in the set `waiting`. Branches keep their order, so the next must lie in `branch_slots`. */
static bool serve(const struct demands *demands, unsigned waiting, unsigned branch_slots, uint16_t *taken)
{
    if (!waiting)
        return true;
    int index = __builtin_ctz(waiting);
    const struct hex_itinerary *itinerary = demands->itineraries[index];
    uint32_t flags = demands->packet->instructions[index].info->flags;
    unsigned before = *taken, slots = demands->slots[index] & ~before & (flags & HEX_BRANCH ? branch_slots : ALL_SLOTS);
    for (unsigned slot = 1 << HEX_SLOT3; slot; slot >>= 1) {
        for (int choice = 0; slots & slot && choice < itinerary->choice_count; choice++) {
            unsigned units = itinerary->unit_choices[choice];
            if (units & before)
                continue;
            *taken = before | slot | units;
            if (serve(demands, waiting & (waiting - 1), flags & HEX_BRANCH ? slot - 1 : branch_slots, taken))
                return true;
        }
    }
    *taken = before;
    return false;
}

static bool can_serve(const struct demands *demands, unsigned instructions)
{
    uint16_t taken = 0;
    return serve(demands, instructions, ALL_SLOTS, &taken);
}

void hex_print_resources(unsigned resources, struct text *text)
{
    for (const char *separator = ""; resources; separator = resources & (resources - 1) ? ", " : " and ") {
        text_add(text, "%s%s", separator, hex_resource_name(__builtin_ctz(resources)));
        resources &= resources - 1;
    }
}

/* What the instructions contend for: slots if those alone stop them, else the units that none of them can do without,
 * else all that they have in common. */
static unsigned contested(struct demands demands, unsigned instructions)
{
    static const struct hex_itinerary no_units = {.choice_count = 1};
    unsigned slots = 0, once = 0, twice = 0, essential = UINT16_MAX;
    for (unsigned rest = instructions; rest; rest &= rest - 1) {
        int index = __builtin_ctz(rest);
        const struct hex_itinerary *itinerary = demands.itineraries[index];
        unsigned units = 0;
        for (int choice = 0; choice < itinerary->choice_count; choice++) {
            units |= itinerary->unit_choices[choice];
            essential &= itinerary->unit_choices[choice];
        }
        twice |= once & units;
        once |= units;
        slots |= demands.slots[index] ? demands.slots[index] : itinerary->slots;
        demands.itineraries[index] = &no_units;
    }
    if (!can_serve(&demands, instructions))
        return slots;
    return essential ? essential : twice | (once & ALL_SLOTS);
}

static void explain_shortage(const struct demands *demands, struct text *why)
{
    const struct hex_packet *packet = demands->packet;
    unsigned culprits = (1u << packet->count) - 1;
    for (int i = 0; i < packet->count; i++)
        if (!can_serve(demands, culprits & ~(1u << i)))
            culprits &= ~(1u << i);
    text_add(why, "the packet runs out of ");
    hex_print_resources(contested(*demands, culprits), why);
    for (const char *separator = ", needed by `"; culprits; culprits &= culprits - 1, separator = " and `") {
        text_add(why, "%s", separator);
        hex_print_instruction(&packet->instructions[__builtin_ctz(culprits)], why);
        text_add(why, "`");
    }
}

bool hex_assign_resources(const struct hex_packet *packet, unsigned core, uint16_t *taken, struct text *why)
{
    struct demands demands;
    collect_demands(packet, core, &demands);
    *taken = 0;
    if (serve(&demands, (1u << packet->count) - 1, ALL_SLOTS, taken))
        return true;
    if (why)
        explain_shortage(&demands, why);
    return false;
}
