/* Hexagon as the fuzzer sees it. */
#include "emu/support/error.h"
#include "emu/tools/fuzz/hexagon/approximate.h"
#include "emu/tools/fuzz/hexagon/machine.h"
#include "emu/tools/fuzz/hexagon/pins.h"
#include "emu/tools/fuzz/hexagon/program.h"
#include "emu/tools/fuzz/hexagon/qemu.h"
#include "emu/tools/fuzz/hexagon/values.h"

#include <stdlib.h>

struct generator {
    struct repertoire repertoire;
    struct sequence sequence;
    struct sources sources;
    struct pins pins;
};

static void *create_generator(const struct fuzz_layout *layout, enum fuzz_purpose purpose, hexwave_error *error)
{
    struct generator *generator = calloc(1, sizeof *generator);
    if (generator)
        hexagon_fill_repertoire(&generator->repertoire, layout, purpose);
    else
        fail_no_memory(error);
    return generator;
}

static bool draw_code(void *context, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct generator *generator = context;
    if (!hexagon_draw_sequence(&generator->repertoire, draw, test->opcode, &generator->sequence) ||
        !hexagon_find_pins(&generator->repertoire, &generator->sequence, &generator->pins))
        return false;
    hexagon_find_sources(&generator->sequence, &generator->sources);
    hexagon_encode_sequence(&generator->sequence, test);
    return true;
}

static void draw_state(void *context, struct fuzz_draw *draw, struct fuzz_case *test)
{
    const struct generator *generator = context;
    hexagon_draw_sources(&generator->sources, generator->repertoire.purpose, draw, test);
    hexagon_draw_pins(&generator->pins, draw, test);
}

static bool is_vector_length(unsigned bytes) { return bytes == VREG_BYTES || bytes == VREG_BYTES / 2; }

static bool emit(const char *stem, const struct fuzz_case *cases, const struct fuzz_case *answers, size_t count,
                 hexwave_error *error)
{
    struct case_program program;
    bool written = hexagon_build_program(&program, cases, answers, count, error) &&
                   fuzz_write_file(stem, ".elf", program.bytes, program.size, true, error);
    free(program.bytes);
    return written;
}

const struct fuzz_guest hexagon_fuzz_guest = {
    /* qfloat changes its format between the two. */
    .default_targets = (const char *const[]){"hexagonv73", "hexagonv81", NULL},
    .setting_name = "hvx_length",
    .settings = {{VREG_BYTES}, {VREG_BYTES / 2, 4}},
    .allows_setting = is_vector_length,
    .describe_locations = hexagon_describe_locations,
    .create_machine = hexagon_create_case_machine,
    .destroy_machine = hexagon_destroy_case_machine,
    .run = hexagon_run_case,
    .weight = hexagon_fuzz_weight,
    .opcodes = {create_generator, free, draw_code, draw_state},
    .remove_code = fuzz_case_remove_code,
    .simplify = hexagon_simplify_case,
    .forgive_last_bits = hexagon_forgive_last_bits,
    .peer_name = "qemu-hexagon",
    .open_peer = qemu_open,
    .emit = emit,
};
