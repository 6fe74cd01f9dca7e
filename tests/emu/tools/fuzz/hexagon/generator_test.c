#include <criterion/criterion.h>
#include <stdlib.h>

#include "emu/hexagon/opcodes/describe.h"
#include "emu/tools/fuzz/hexagon/locations.h"
#include "emu/tools/fuzz/hexagon/machine.h"
#include "emu/tools/fuzz/hexagon/sequence.h"

enum { TRIES = 2000 };

static void ignore_packet(void *context, const struct thread *t, const struct hex_packet *packet)
{
    (void)context, (void)t, (void)packet;
}

static bool holds_opcode(const struct fuzz_case *test)
{
    struct sequence sequence;
    hexagon_decode_sequence(test, &sequence);
    for (int i = 0; i < sequence.count; i++)
        for (int j = 0; j < sequence.packets[i].count; j++)
            if (sequence.packets[i].instructions[j].opcode == test->opcode)
                return true;
    return false;
}

Test(generator, cases_for_other_implementations_hold_their_opcode_and_never_fault)
{
    const struct fuzz_guest *guest = &hexagon_fuzz_guest;
    const struct target *target = target_named("hexagonv81");
    hexwave_error error;
    struct fuzz_layout layout = {0};
    struct fuzz_case test = {0};
    struct fuzz_draw *draw = calloc(1, sizeof *draw);
    cr_assert(draw && fuzz_layout_init(&layout, (struct fuzz_shape){target, VREG_BYTES}, &error) &&
              fuzz_case_init(&test, &layout, &error));
    void *generator = guest->opcodes.create(&layout, FOR_COMMAND, &error);
    cr_assert_not_null(generator);
    fuzz_draw_seed(draw, 1);
    for (uint32_t round = 0; round < 8 * HEX_OPCODE_COUNT; round++) {
        uint32_t opcode = round % HEX_OPCODE_COUNT, exit;
        hexwave_opcode description;
        if (!hexagon_describe_opcode(target, opcode, &description) || !description.executed ||
            !guest->weight(target, opcode, FOR_COMMAND))
            continue;
        bool is_drawn = false;
        for (int try = 0; !is_drawn && try < TRIES; try++) {
            fuzz_case_clear(&test);
            test.opcode = opcode;
            is_drawn = guest->opcodes.draw_code(generator, draw, &test);
        }
        cr_assert(is_drawn && holds_opcode(&test), "%s", description.name);
        guest->opcodes.draw_state(generator, draw, &test);
        char buffer[1024];
        struct text text = text_in(buffer, sizeof buffer);
        fuzz_case_print_code(&test, " ", &text);
        if (hexagon_trace_case(&test, ignore_packet, NULL, &exit) != HEXWAVE_OK || exit > 4 * SEQUENCE_EXITS)
            cr_expect_fail("%s", buffer);
    }
    guest->opcodes.destroy(generator);
    fuzz_case_free(&test);
    fuzz_layout_free(&layout);
    free(draw);
}
