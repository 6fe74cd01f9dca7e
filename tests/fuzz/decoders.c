/* A libFuzzer target for both decoders and printers. The first byte picks the target, and the rest is code. */
#include <stdlib.h>
#include <string.h>

#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/print.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/encode.h"
#include "isa/hexagon/legality.h"
#include "isa/hexagon/print.h"
#include "tests/fuzz/target.h"

enum { TEXT_BYTES = 1024, ADDRESS = 0x1000 };

static void try_amdgpu(const struct target *target, const uint8_t *code, size_t size)
{
    char buffer[TEXT_BYTES];
    struct amdgpu_instruction instruction;
    for (unsigned lanes = 32; lanes <= 64; lanes += 32) {
        const struct amdgpu_features *features = features_with_lanes(target, lanes);
        if (!features || !amdgpu_decode(features, code, size, &instruction))
            continue;
        struct text text = text_in(buffer, sizeof buffer);
        amdgpu_print(&instruction, &text);
        amdgpu_pair_violation(&instruction);
        require(instruction.size <= size && text.length > 0);
    }
}

/* Whatever decodes must encode to the same text, and a refusal must give its reason. */
static void try_hexagon(const struct target *target, const uint8_t *code, size_t size)
{
    char buffers[3][TEXT_BYTES];
    struct text first = text_in(buffers[0], TEXT_BYTES), second = text_in(buffers[1], TEXT_BYTES);
    struct text why = text_in(buffers[2], TEXT_BYTES);
    struct hex_packet packet;
    if (hex_decode(code, size, ADDRESS, &packet) != HEX_DECODED)
        return;
    hex_print_packet(&packet, &first);
    require(packet.size <= size && hex_packet_is_legal(&packet, target, &why) == (why.length == 0));

    uint8_t encoded[HEX_MAX_PACKET_BYTES];
    require(hex_decode(encoded, hex_encode(&packet, encoded), ADDRESS, &packet) == HEX_DECODED);
    hex_print_packet(&packet, &second);
    require(strcmp(first.start, second.start) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct target *target = &targets[data[0] % target_count];
    (target->guest == GUEST_AMDGPU ? try_amdgpu : try_hexagon)(target, data + 1, size - 1);
    return 0;
}
