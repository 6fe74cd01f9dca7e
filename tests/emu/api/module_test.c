#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <hexwave/hexwave.h>
#include <stdio.h>
#include <string.h>

static hexwave_device *device;
static hexwave_error error;

static void start(void)
{
    enter_scratch_folder();
    device = hexwave_device_create(NULL, &error);
    cr_assert(device, "%s", error.message);
}

static void finish(void) { hexwave_device_destroy(device); }

TestSuite(module, .init = start, .fini = finish);

static hexwave_module *open_source(const char *path, const char *text, const char *target)
{
    write_text(path, text);
    hexwave_module *module = hexwave_module_open(device, path, &(hexwave_module_options){.target = target}, &error);
    cr_assert(module, "%s", error.message);
    return module;
}

static void run_on(hexwave_module *module, hexwave_launch launch, void *data, size_t size)
{
    hexwave_buffer *buffer = hexwave_buffer_create(device, &(hexwave_buffer_options){size, data}, &error);
    launch.arguments = &(hexwave_argument){HEXWAVE_ARGUMENT_BUFFER, .buffer = buffer};
    launch.argument_count = 1;
    cr_assert(hexwave_run(module, &launch, NULL, &error), "%s", error.message);
    hexwave_buffer_destroy(buffer);
}

Test(module, opencl_work_item_functions_describe_a_partial_last_workgroup)
{
    hexwave_module *module = open_source(
        "-ids.cl",
        "kernel void ids(global uint8 *out) { out[get_global_linear_id()] = (uint8)(get_global_id(0), get_global_id(1),"
        " get_local_size(0), get_local_size(1), get_num_groups(0), get_global_size(0), get_work_dim(), "
        "get_local_id(0)); }",
        "gfx1100");
    uint32_t out[3][40][8];
    run_on(module, (hexwave_launch){.global_size = {40, 3}, .block = {32, 2}}, out, sizeof out);
    for (uint32_t y = 0; y < 3; y++)
        for (uint32_t x = 0; x < 40; x++) {
            uint32_t wanted[8] = {x, y, x < 32 ? 32 : 8, y < 2 ? 2 : 1, 2, 40, 2, x % 32};
            cr_assert_arr_eq(out[y][x], wanted, sizeof wanted, "at %u, %u", x, y);
        }
    hexwave_module_destroy(module);
}

Test(module, hip_source_needs_no_rocm_and_goes_by_its_plain_name)
{
    hexwave_module *module =
        open_source("sum.hip",
                    "#include <hip/hip_runtime.h>\n"
                    "__global__ void other(int *) {}\n"
                    "__global__ void total(int *out) {\n"
                    "    __shared__ int partial[2];\n"
                    "    int value = blockIdx.x * blockDim.x + threadIdx.x + gridDim.x;\n"
                    "    for (int by = warpSize / 2; by; by /= 2) value += __shfl_down(value, by);\n"
                    "    if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = value;\n"
                    "    __syncthreads();\n"
                    "    if (threadIdx.x == 0) atomicAdd(out, partial[0] + partial[1]);\n"
                    "}\n",
                    NULL);
    int total = 0;
    run_on(module, (hexwave_launch){"total", .grid = {3}, .block = {64}}, &total, sizeof total);
    cr_expect_eq(total, 191 * 192 / 2 + 192 * 3);
    hexwave_module_destroy(module);
}

Test(module, the_callers_rounding_mode_neither_leaks_in_nor_changes)
{
    hexwave_module *module =
        open_source("ADD.CL", "kernel void add(global float *x) { x[get_local_id(0)] += 0x1p-30f; }", NULL);
    float value = 1;
    fesetround(FE_UPWARD);
    run_on(module, (hexwave_launch){.block = {1}}, &value, sizeof value);
    cr_expect_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    cr_expect_eq(value, 1);
    hexwave_module_destroy(module);
}

Test(module, a_defined_global_is_filled_and_read_back)
{
    hexwave_module *module =
        open_source("count.c", "int counts[2]; void bump(int *by) { counts[1] += counts[0] + *by; }", NULL);
    int counts[3] = {5, 7}, by = 30;
    hexwave_global global = {"counts",
                             hexwave_buffer_create(device, &(hexwave_buffer_options){2 * sizeof(int), counts}, &error)};
    run_on(module, (hexwave_launch){"bump", .globals = &global, .global_count = 1}, &by, sizeof by);
    cr_expect_eq(counts[1], 42);
    hexwave_buffer_destroy(global.buffer);

    global.buffer = hexwave_buffer_create(device, &(hexwave_buffer_options){sizeof counts, counts}, &error);
    hexwave_argument unused = {HEXWAVE_ARGUMENT_VALUE, &(uint32_t){0}, sizeof(uint32_t)};
    hexwave_launch launch = {"bump", .arguments = &unused, .argument_count = 1, .globals = &global, .global_count = 1};
    cr_expect_not(hexwave_run(module, &launch, NULL, &error));
    cr_expect(strstr(error.message, "holds only 8"), "%s", error.message);
    hexwave_buffer_destroy(global.buffer);
    hexwave_module_destroy(module);
}

Test(module, bundles_give_the_target_that_is_asked_for)
{
    write_text("k.hip", "extern \"C\" __attribute__((global)) void k() {}");
    static const char *const packings[] = {"--no-offload-compress", "--offload-compress"};
    for (int i = 0; i < 2; i++) {
        must_succeed(RUN("clang-22", "k.hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "--offload-arch=gfx942",
                         "--offload-arch=gfx1100", "--offload-arch=gfx1201", packings[i], "-o", "k.hipfb"));
        const char *bundle = read_file("k.hipfb", NULL);
        hexwave_module *module = hexwave_module_load(device, bundle, HEXWAVE_SIZE_FROM_HEADERS,
                                                     &(hexwave_module_options){.target = "gfx1201"}, &error);
        cr_assert(module, "%s", error.message);
        cr_expect_str_eq(hexwave_module_target(module), "gfx1201");
        hexwave_module_destroy(module);

        cr_expect_null(hexwave_module_open(device, "k.hipfb", &(hexwave_module_options){.target = "gfx1250"}, &error));
        cr_expect(strstr(error.message, "gfx1250") && strstr(error.message, "gfx942"), "%s", error.message);
    }
}

Test(module, tritons_json_gives_the_block_size)
{
    write_text("k.json", "\xef\xbb\xbf{\"num_warps\": 3, \"shared\": 0}");
    hexwave_module *module =
        open_source("k.cl", "kernel void k(global int *n, global int *a, global int *b) { atomic_inc(n); }", NULL);
    int count = 0;
    run_on(module, (hexwave_launch){0}, &count, sizeof count);
    cr_expect_eq(count, 96);
    hexwave_module_destroy(module);

    write_text("k.json", "{\"num_warps\": 3, \"sha");
    cr_expect_null(hexwave_module_open(device, "k.cl", NULL, &error));
    cr_expect(strstr(error.message, "k.json"), "%s", error.message);
}

Test(module, many_buffers_keep_their_distance_and_stale_addresses_fault)
{
    enum { COUNT = 20000 };
    static hexwave_buffer *buffers[COUNT];
    static char bytes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        buffers[i] = hexwave_buffer_create(device, &(hexwave_buffer_options){1, &bytes[i]}, &error);
        cr_assert(buffers[i], "%s", error.message);
    }
    for (int i = COUNT - 1; i >= 0; i--) {
        uint64_t address = hexwave_buffer_address(buffers[i]);
        cr_assert(address % 256 == 0 && hexwave_device_memory(device, address, 1) == &bytes[i]);
        cr_assert(!hexwave_device_memory(device, address, 2) && !hexwave_device_memory(device, address + 256, 1));
        hexwave_buffer_destroy(buffers[i]);
        cr_assert_null(hexwave_device_memory(device, address, 1));
    }
}
