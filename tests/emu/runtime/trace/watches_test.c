#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <hexwave/inspect.h>
#include <string.h>

static hexwave_error error;

/* Runs the only function or kernel of a source file on a buffer of 256 bytes. */
static bool run_watched(const char *path, const char *text, hexwave_launch launch, hexwave_watch *watches, size_t count)
{
    enter_scratch_folder();
    write_text(path, text);
    hexwave_device *device = hexwave_device_create(NULL, &error);
    hexwave_module *module = hexwave_module_open(device, path, NULL, &error);
    cr_assert(module, "%s", error.message);
    hexwave_buffer *buffer = hexwave_buffer_create(device, &(hexwave_buffer_options){256}, &error);
    for (size_t i = 0; i < count; i++)
        watches[i].buffer = buffer;
    launch.arguments = &(hexwave_argument){HEXWAVE_ARGUMENT_BUFFER, .buffer = buffer};
    launch.argument_count = 1;
    launch.inspection = &(hexwave_inspection){.watches = watches, .watch_count = count};
    bool finished = hexwave_run(module, &launch, NULL, &error);
    hexwave_buffer_destroy(buffer);
    hexwave_module_destroy(module);
    hexwave_device_destroy(device);
    return finished;
}

Test(watches, see_stores_and_atomics_to_the_byte)
{
    const char *kernel = "kernel void k(global uchar *out) {\n"
                         "    uint i = get_global_id(0);\n"
                         "    if (i < 100) out[2 * i] = 0;\n"
                         "    if (i == 37) atomic_xchg((global int *)out + 60, 1);\n"
                         "}\n";
    hexwave_watch watches[] = {{.offset = 198, .size = 1}, {.offset = 197, .size = 1}, {.offset = 243, .size = 2}};
    cr_assert(run_watched("k.cl", kernel, (hexwave_launch){.grid = {2}, .block = {64}}, watches, 3), "%s",
              error.message);
    cr_expect(watches[0].written, "a store counts even if it changes nothing");
    cr_expect(watches[0].workgroup[0] == 1 && watches[0].wave == 1 && watches[0].lane == 3, "%s", watches[0].place);
    cr_expect(strstr(watches[0].place, "at k.cl:3"), "%s", watches[0].place);
    cr_expect(!watches[1].written && watches[1].place[0] == '\0');
    cr_expect(watches[2].wave == 1 && watches[2].lane == 5 && strstr(watches[2].place, "atomic"), "%s",
              watches[2].place);
}

Test(watches, a_scatter_writes_only_its_elements)
{
    const char *function = "#include <hexagon_types.h>\n"
                           "#include <hvx_hexagon_protos.h>\n"
                           "void k(char *out) {\n"
                           "    Q6_vscatter_RMVwV((int)out, 255, Q6_V_vsplat_R(64), Q6_V_vsplat_R(1));\n"
                           "}\n";
    hexwave_watch watches[] = {{.offset = 64, .size = 4}, {.offset = 0, .size = 64}};
    cr_assert(run_watched("k.c", function, (hexwave_launch){0}, watches, 2), "%s", error.message);
    cr_expect(strstr(watches[0].place, "vscatter"), "%s", watches[0].place);
    cr_expect_eq(watches[0].lane, -1);
    cr_expect(!watches[1].written);
}

Test(watches, must_lie_within_their_buffer)
{
    hexwave_watch watch = {.offset = 253, .size = 4};
    cr_assert_not(run_watched("k.c", "void k(char *out) {}", (hexwave_launch){0}, &watch, 1));
    cr_expect_eq(error.status, HEXWAVE_BAD_INPUT);
    cr_expect_str_eq(error.message, "watch 1 is empty or lies outside its buffer");
}
