/* Whole launches: workgroups, clusters, threads and counts. */
#include "semantics/bits.h"
#include "semantics/host/kind.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <hexwave/hexwave.h>
#include <stdio.h>

TestSuite(dispatch, .init = enter_scratch_folder);

enum { WORDS = 4096 };

static void compile(const char *target, const char *language, const char *source)
{
    write_text("kernel", source);
    must_succeed(RUN("clang-22", "-x", language, "-target", "amdgcn-amd-amdhsa", target, "-nogpulib", "-cl-std=CL2.0",
                     "-O2", "kernel", "-o", "kernel.co"));
}

typedef void launch_check(const uint32_t *words, const hexwave_result *result);

/* Runs the compiled kernel twice on every host with one thread and with three, each time on a zeroed buffer. */
static void run_everywhere(hexwave_launch launch, launch_check *check)
{
    for (unsigned choice = 0; choice < 2 * HOST_COUNT; choice++) {
        if (!host_available(choice / 2))
            continue;
        hexwave_error error;
        hexwave_device *device =
            hexwave_device_create(&(hexwave_device_options){host_name(choice / 2), choice % 2 ? 3 : 1}, &error);
        hexwave_module *module = hexwave_module_open(device, "kernel.co", &(hexwave_module_options){0}, &error);
        cr_assert(module, "%s", error.message);
        uint32_t words[WORDS];
        hexwave_buffer *buffer =
            hexwave_buffer_create(device, &(hexwave_buffer_options){.size = sizeof words, .data = words}, &error);
        launch.arguments = &(hexwave_argument){.kind = HEXWAVE_ARGUMENT_BUFFER, .buffer = buffer};
        launch.argument_count = 1;
        launch.timeout_seconds = 60;
        for (int repeat = 0; repeat < 2; repeat++) {
            hexwave_result result;
            memset(words, 0, sizeof words);
            cr_assert(hexwave_run(module, &launch, &result, &error), "%s", error.message);
            check(words, &result);
        }
        hexwave_buffer_destroy(buffer);
        hexwave_module_destroy(module);
        hexwave_device_destroy(device);
    }
}

#define NAMES \
    "#define GROUP(a) __builtin_amdgcn_workgroup_id_##a()\n#define ITEM(a) __builtin_amdgcn_workitem_id_##a()\n"

static void check_ids(const uint32_t *words, const hexwave_result *result)
{
    (void)result;
    for (unsigned i = 0; i < WORDS; i++)
        cr_assert_eq(words[i], i % 16 < 11 && i / 16 % 16 < 14 && i / 256 < 5, "word %u", i);
}

Test(dispatch, every_item_of_a_ragged_grid_runs_once)
{
    static const char *const targets[] = {"-mcpu=gfx1100", "-mcpu=gfx1250"};
    for (size_t i = 0; i < ARRAY_LEN(targets); i++) {
        compile(targets[i], "cl",
                NAMES
                "kernel void k(global uint *out) {"
                "  out[(GROUP(z) * 3 + ITEM(z)) * 256 + (GROUP(y) * 4 + ITEM(y)) * 16 + GROUP(x) * 5 + ITEM(x)]++; }");
        run_everywhere((hexwave_launch){.global_size = {11, 14, 5}, .block = {5, 4, 3}}, check_ids);
    }
}

static void check_fresh(const uint32_t *words, const hexwave_result *result)
{
    (void)result;
    for (unsigned i = 0; i < WORDS; i++)
        cr_assert_eq(words[i], 1, "workgroup %u found %#x", i, words[i] - 1);
}

Test(dispatch, nothing_is_left_from_an_earlier_workgroup)
{
    compile("-mcpu=gfx1100", "cl",
            NAMES "kernel void k(global uint *out) {"
                  "  local volatile uint shared[4]; volatile uint own[4]; uint found;"
                  "  __asm volatile(\"v_or_b32 %0, s40, v40\\n s_mov_b32 s40, 2\\n v_mov_b32 v40, 4\" : \"=v\"(found) "
                  ":: \"s40\", \"v40\");"
                  "  out[GROUP(x)] = 1 + (found | shared[GROUP(x) % 4] | own[GROUP(x) % 4]);"
                  "  for (int i = 0; i < 4; i++) shared[i] = 8, own[i] = 16; }");
    run_everywhere((hexwave_launch){.grid = {WORDS}, .block = {1}}, check_fresh);
}

/* Registers are zeroed only as far as need be, so each of these is another way to reach one. */
Test(dispatch, a_register_is_zero_however_it_is_first_used)
{
    static const char *const uses[] = {
        "v_mov_b32 %0, vcc_lo | s_mov_b32 vcc_lo, 2",
        "v_mov_b32 %0, vcc_hi | s_mov_b32 vcc_hi, 2",
        "v_mov_b32 %0, m0 | s_mov_b32 m0, 2",
        "v_mov_b32 %0, ttmp15 | s_mov_b32 ttmp15, 2",
        "v_mov_b32 %0, s99 | s_mov_b32 m0, 59 | s_movreld_b32 s40, m0",
        "s_mov_b32 exec_lo, 2 | v_mov_b32 v40, 0 | s_mov_b32 exec_lo, -1 | v_mov_b32 %0, v40",
        "v_writelane_b32 v40, 0, 1 | v_mov_b32 %0, v40",
        "v_cvt_f16_f32 v40, 0 | v_mov_b32 %0, v40",
        "ds_load_u16_d16_hi v40, v41 | s_waitcnt 0 | v_mov_b32 %0, v40",
        "v_mov_b32_dpp v40, v41 row_shr:1 | v_mov_b32 %0, v40",
        "s_mov_b32 m0, 39 | v_movrels_b32 %0, v1",
    };
    for (size_t i = 0; i < ARRAY_LEN(uses); i++) {
        char source[1024];
        snprintf(source, sizeof source,
                 NAMES "kernel void k(global uint *out) {"
                       "  local volatile uint shared; uint found;"
                       "  __asm volatile(\"%s\\n v_mov_b32 v40, -1\" : \"=v\"(found)"
                       "    :: \"vcc\", \"s99\", \"v40\", \"v41\");"
                       "  if (ITEM(x) == 0) out[GROUP(x)] = 1 + found + shared; }",
                 uses[i]);
        for (char *bar; (bar = strstr(source, " | "));)
            memcpy(bar, " \\n", 3);
        compile(i % 2 ? "-mcpu=gfx1201" : "-mcpu=gfx1100", "cl", source);
        run_everywhere((hexwave_launch){.grid = {WORDS}, .block = {32}}, check_fresh);
    }
}

enum { MEETING_GROUPS = 40 };

static void check_meeting(const uint32_t *words, const hexwave_result *result)
{
    (void)result;
    for (unsigned i = 0; i <= MEETING_GROUPS; i++)
        cr_assert_eq(words[i], MEETING_GROUPS);
}

Test(dispatch, workgroups_may_wait_for_ones_that_have_not_started)
{
    compile("-mcpu=gfx1201", "cl",
            NAMES "kernel void k(global uint *out) {"
                  "  uint seen = __atomic_add_fetch(out, 1, __ATOMIC_RELAXED);"
                  "  while (seen < 40) seen = __atomic_load_n(out, __ATOMIC_RELAXED);"
                  "  out[1 + GROUP(x)] = seen; }");
    run_everywhere((hexwave_launch){.grid = {MEETING_GROUPS}, .block = {1}}, check_meeting);
}

static void check_cluster(const uint32_t *words, const hexwave_result *result)
{
    (void)result;
    for (unsigned group = 0; group < 16; group++) {
        unsigned x = group % 4, y = group / 4;
        cr_assert_eq(words[16 + group], (group ^ 5) << 8 | (x % 2 + y % 2 * 2), "workgroup %u has %#x", group,
                     words[16 + group]);
    }
}

Test(dispatch, a_cluster_has_its_own_ids_and_barrier)
{
    /* Each workgroup reads what the diagonally opposite one of its cluster wrote. */
    compile("-mcpu=gfx1250", "ir",
            "define amdgpu_kernel void @k(ptr addrspace(1) %out) \"amdgpu-cluster-dims\"=\"2,2,1\" {\n"
            "  %x = call i32 @llvm.amdgcn.workgroup.id.x()\n  %y = call i32 @llvm.amdgcn.workgroup.id.y()\n"
            "  %rank = call i32 @llvm.amdgcn.cluster.workgroup.flat.id()\n"
            "  %row = shl i32 %y, 2\n  %group = or i32 %row, %x\n  %other = xor i32 %group, 5\n"
            "  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %group\n"
            "  %theirs = getelementptr i32, ptr addrspace(1) %out, i32 %other\n"
            "  store volatile i32 %group, ptr addrspace(1) %mine\n"
            "  call void @llvm.amdgcn.s.cluster.barrier()\n"
            "  %seen = load volatile i32, ptr addrspace(1) %theirs\n"
            "  %high = shl i32 %seen, 8\n  %both = or i32 %high, %rank\n"
            "  %answer = getelementptr i32, ptr addrspace(1) %mine, i32 16\n"
            "  store i32 %both, ptr addrspace(1) %answer\n  ret void\n}\n");
    run_everywhere((hexwave_launch){.grid = {4, 4}, .block = {320}}, check_cluster);
}

enum { COUNTED_WAVES = 3000 };

static uint64_t count_of(const hexwave_result *result, const char *opcode)
{
    for (size_t i = 0; i < result->opcode_count; i++)
        if (strcmp(result->opcodes[i].opcode, opcode) == 0)
            return result->opcodes[i].count;
    return 0;
}

static void check_counts(const uint32_t *words, const hexwave_result *result)
{
    (void)words;
    cr_expect_eq(result->instructions, COUNTED_WAVES * 8);
    cr_expect_eq(count_of(result, "s_wait_idle"), COUNTED_WAVES * 3);
    cr_expect_eq(count_of(result, "v_dual_mov_b32"), COUNTED_WAVES * 6);
}

Test(dispatch, waits_count_and_a_pair_counts_once)
{
    compile("-mcpu=gfx1201", "cl",
            "kernel void k(global uint *out) {"
            "  __asm volatile(\"s_nop 0\\n.rept 3\\ns_wait_idle\\nv_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, "
            "0\\n.endr\" ::: \"v0\", \"v1\"); }");
    run_everywhere((hexwave_launch){.grid = {COUNTED_WAVES / 2}, .block = {64}, .count_opcodes = true}, check_counts);
}
