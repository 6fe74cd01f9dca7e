#include "emu/hexagon/reference/fetch.h"

#include "emu/hexagon/state/memory.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/legality.h"

static const struct hex_packet *fail_fetch(struct thread *t, enum fault_kind kind, uint32_t address)
{
    t->fault = (struct fault){.kind = kind, .access = ACCESS_EXECUTE, .address = address, .size = sizeof(uint32_t)};
    return NULL;
}

const struct hex_packet *hexagon_fetch(struct thread *t, uint32_t address)
{
    const struct region *region = hexagon_find_region(t, address);
    if (!region || !(region->allowed & ACCESS_EXECUTE))
        return fail_fetch(t, FAULT_FETCH, address);
    if (address % sizeof(uint32_t))
        return fail_fetch(t, FAULT_MISALIGNED, address);

    const uint8_t *code = region->data + (address - region->base);
    size_t size = region->size - (address - region->base);
    struct fetched *known = &t->fetched[address / sizeof(uint32_t) % FETCHED_PACKETS];
    struct hex_packet *packet = &known->packet;
    if (packet->address == address && packet->size > 0 && packet->size <= size &&
        memcmp(known->bytes, code, packet->size) == 0)
        return packet;

    enum hex_decode_status status = hex_decode(code, size, address, packet);
    if (status == HEX_DECODED && hex_packet_is_legal(packet, t->machine.target, NULL)) {
        memcpy(known->bytes, code, packet->size);
        return packet;
    }
    packet->size = 0;
    if (status == HEX_TRUNCATED)
        return fail_fetch(t, FAULT_FETCH, address + (size & -sizeof(uint32_t)));
    return fail_fetch(t, FAULT_BAD_PACKET, address);
}
