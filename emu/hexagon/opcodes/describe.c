#include "emu/hexagon/opcodes/describe.h"

#include "emu/hexagon/opcodes/hvx/rows.h"
#include "emu/hexagon/opcodes/scalar/rows.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/print.h"

/* A packet of the target's opcodes that cannot issue still decodes, so that a fault report can show it. */
bool hexagon_decode(const struct target *target, unsigned wave_size, const uint8_t *code, size_t size, uint64_t address,
                    struct decoded *decoded, struct text *text)
{
    (void)wave_size;
    struct hex_packet packet;
    if (hex_decode(code, size, (uint32_t)address, &packet) != HEX_DECODED)
        return false;
    decoded->size = packet.size;
    decoded->opcode_count = packet.count;
    for (int i = 0; i < packet.count; i++) {
        if (packet.instructions[i].info->since > target->version)
            return false;
        decoded->opcodes[i] = packet.instructions[i].opcode;
    }
    if (text)
        hex_print_packet(&packet, text);
    return true;
}

uint32_t hexagon_opcode_count(const struct target *target)
{
    (void)target;
    return HEX_OPCODE_COUNT;
}

bool hexagon_describe_opcode(const struct target *target, uint32_t opcode, hexwave_opcode *description)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    if (info->since > target->version)
        return false;
    bool is_vector = info->flags & HEX_HVX, has_scalar_row = hexagon_scalar_rows[opcode].exists;
    *description = (hexwave_opcode){
        .name = hex_opcode_name(opcode),
        .vector = is_vector,
        .executed = has_scalar_row || hvx_rows[opcode].exists,
        .vectorised = is_vector && (has_scalar_row || hvx_rows[opcode].has_kernel),
        .exact = !hvx_rows[opcode].is_approximate,
        .out_of_scope = info->extension == HEX_NEEDS_SUPERVISOR || info->extension == HEX_NEEDS_GUEST_MODE ||
                        info->extension == HEX_NEEDS_Z_BUFFER,
    };
    return true;
}
