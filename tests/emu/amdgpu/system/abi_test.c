/* What a kernel finds when it starts. */
#include "semantics/bits.h"
#include "tests/emu/amdgpu/system/session.h"

#include <criterion/criterion.h>
#include <hexwave/raw.h>

TestSuite(abi, .init = session_start, .fini = session_end);

static const char *const targets[] = {"gfx1100", "gfx1201", "gfx1250"};

#define ONE_ITEM ((hexwave_launch){.block = {1}})

Test(abi, hidden_counts_leave_out_the_partial_workgroup)
{
    static const char source[] =
        "kernel void k(global uint *out) {"
        "  constant uint *counts = (constant uint *)__builtin_amdgcn_implicitarg_ptr();"
        "  constant ushort *sizes = (constant ushort *)(counts + 3);"
        "  out[0] = counts[0]; out[1] = counts[1]; out[2] = sizes[0]; out[3] = sizes[3];"
        "  out[4] = sizes[4]; out[5] = sizes[26]; out[6] = __builtin_amdgcn_grid_size_x();"
        "  __atomic_fetch_add(out + 7, 1, __ATOMIC_RELAXED);"
        "  __atomic_fetch_max(out + 8, __builtin_amdgcn_workgroup_id_y() << 16 |"
        "    __builtin_amdgcn_workgroup_id_x() << 8 | __builtin_amdgcn_workitem_id_x(), __ATOMIC_RELAXED);"
        "}";
    hexwave_launch launch = {.global_size = {100, 6}, .block = {40, 2}};
    for (size_t i = 0; i < ARRAY_LEN(targets); i++) {
        BUILD(targets[i], "k.cl", source, "-cl-std=CL2.0");
        expect_success(launch_with(launch, ARGUMENTS(RESULTS)));
        EXPECT_WORDS(2, 3, 40, 20, 0, 2, 100, 600, 2 << 16 | 2 << 8 | 19);
    }
    BUILD("gfx1201", "k.cl", source, "-cl-std=CL1.2");
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS)), HEXWAVE_BAD_INPUT, "whole workgroups");
}

Test(abi, preloaded_arguments_fill_all_32_user_sgprs)
{
    BUILD("gfx1250", "k.s",
          ".globl k\n.p2align 8\nk: v_mov_b32 v1, s4\nv_mov_b32 v2, s31\nglobal_store_b32 v0, v1, s[2:3]\n"
          "global_store_b32 v0, v2, s[2:3] offset:4\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n"
          ".amdhsa_next_free_vgpr 3\n.amdhsa_next_free_sgpr 32\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
          ".amdhsa_user_sgpr_kernarg_preload_length 30\n.amdhsa_user_sgpr_count 32\n.end_amdhsa_kernel\n",
          "-w");
    uint32_t rest[28] = {[0] = 11, [27] = 22};
    expect_success(launch_with(ONE_ITEM, ARGUMENTS(RESULTS, {.value = rest, .size = sizeof rest})));
    EXPECT_WORDS(11, 22);
}

Test(abi, local_pointers_follow_static_and_dynamic_lds)
{
    BUILD("gfx1201", "k.cl",
          "kernel void k(global uint *out, local char *a, local float16 *b) {"
          "  local volatile char fixed[10]; fixed[out[0]] = 1; out[0] = (uint)a; out[1] = (uint)b; b[1].sf = 1;"
          "}",
          "-w");
    hexwave_launch launch = {.block = {1}, .lds_bytes = 20};
    hexwave_argument a = {.kind = HEXWAVE_ARGUMENT_LOCAL, .size = 3}, b = {.kind = HEXWAVE_ARGUMENT_LOCAL, .size = 128};
    expect_success(launch_with(launch, ARGUMENTS(RESULTS, a, b)));
    EXPECT_WORDS(32, 64);
    b.size = 127;
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS, a, b)), HEXWAVE_BAD_ACCESS, "LDS");
    b.size = 65536;
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS, a, b)), HEXWAVE_BAD_INPUT, "65600 bytes of LDS");
}

Test(abi, arguments_and_sizes_are_checked)
{
    BUILD("gfx1100", "k.cl",
          "__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k(global uint *out, short n) { *out = n; }",
          "-cl-kernel-arg-info");
    hexwave_launch launch = {0};
    expect_success(launch_with(
        launch, ARGUMENTS(VALUE(uint64_t, hexwave_buffer_address(session.results) + 4), VALUE(int16_t, 7))));
    EXPECT_WORDS(0, 7);
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS)), HEXWAVE_BAD_INPUT, "takes 2 arguments, not 1");
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS, VALUE(int32_t, 7))), HEXWAVE_BAD_INPUT,
                   "argument 2 of k: it takes a value of type i16 (short n), not a value of 4 bytes");
    expect_failure(launch_with(ONE_ITEM, ARGUMENTS(RESULTS, VALUE(int16_t, 7))), HEXWAVE_BAD_INPUT, "block of 2,1,1");
    launch.grid[1] = 65536;
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS, VALUE(int16_t, 7))), HEXWAVE_BAD_INPUT, "grid is too large");
}

Test(abi, tritons_two_trailing_pointers_may_be_left_out)
{
    BUILD("gfx1201", "k.ll",
          "define amdgpu_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %1, ptr addrspace(1) %2) {\n"
          "  %null = icmp eq ptr addrspace(1) %2, null\n  %word = zext i1 %null to i32\n"
          "  store i32 %word, ptr addrspace(1) %0\n  ret void\n}\n",
          "-w");
    expect_success(launch_with(ONE_ITEM, ARGUMENTS(RESULTS)));
    EXPECT_WORDS(1);
    expect_failure(launch_with(ONE_ITEM, ARGUMENTS(RESULTS, RESULTS)), HEXWAVE_BAD_INPUT, "takes 3 arguments");
}

Test(abi, a_dynamic_stack_is_deep_but_finite)
{
    BUILD("gfx1250", "k.c",
          "int sum(int n) { volatile int kept = n; return n ? sum(n - 1) + kept : 0; }"
          "__attribute__((amdgpu_kernel)) void k(int *out, int n) { *out = sum(n); }",
          "-w");
    expect_success(launch_with(ONE_ITEM, ARGUMENTS(RESULTS, VALUE(uint32_t, 1000))));
    EXPECT_WORDS(500500);
    expect_failure(launch_with(ONE_ITEM, ARGUMENTS(RESULTS, VALUE(uint32_t, 100000))), HEXWAVE_BAD_ACCESS, "stack");
}

Test(abi, clusters_come_from_the_metadata)
{
    BUILD("gfx1250", "k.ll",
          "define amdgpu_kernel void @k(ptr addrspace(1) %out) \"amdgpu-cluster-dims\"=\"2,1,1\" {\n"
          "  %id = call i32 @llvm.amdgcn.workgroup.id.x()\n  %cluster = call i32 @llvm.amdgcn.cluster.id.x()\n"
          "  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id\n  store i32 %cluster, ptr addrspace(1) %at\n  "
          "ret void\n}\n",
          "-w");
    expect_success(launch_with((hexwave_launch){.grid = {6}, .block = {1}}, ARGUMENTS(RESULTS)));
    EXPECT_WORDS(0, 0, 1, 1, 2, 2);
    expect_failure(launch_with((hexwave_launch){.grid = {5}, .block = {1}}, ARGUMENTS(RESULTS)), HEXWAVE_BAD_INPUT,
                   "whole clusters");
}

Test(abi, an_image_argument_describes_an_unpadded_array)
{
    static const char source[] = "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %image) {\n"
                                 "  %descriptor = load <8 x i32>, ptr addrspace(4) %image\n"
                                 "  %texel = call <4 x i32> @llvm.amdgcn.image.load.3d.v4i32.i32(i32 15, i32 1, i32 2, "
                                 "i32 1, <8 x i32> %descriptor, i32 0, i32 0)\n"
                                 "  store <4 x i32> %texel, ptr addrspace(1) %out\n  ret void\n}\n";
    int16_t texels[2][3][5][2] = {[1][2][1] = {-7, 8}};
    hexwave_buffer *buffer =
        hexwave_buffer_create(session.device, &(hexwave_buffer_options){sizeof texels, texels}, &session.error);
    hexwave_argument image = {.kind = HEXWAVE_ARGUMENT_IMAGE, .buffer = buffer, .image = {5, 3, 2, 2, 2, 'i'}};
    for (size_t i = 0; i < 2; i++) {
        BUILD(targets[i], "k.ll", source, "-w");
        expect_success(launch_with(ONE_ITEM, ARGUMENTS(RESULTS, image)));
        EXPECT_WORDS(-7u, 8, 0, 1);
    }
    image.image.depth = 3;
    expect_failure(launch_with(ONE_ITEM, ARGUMENTS(RESULTS, image)), HEXWAVE_BAD_INPUT, "needs 180 bytes");
    hexwave_buffer_destroy(buffer);
}

Test(abi, raw_code_runs_on_host_memory)
{
    static const uint32_t code[] = {
        0xf4040100, 0xf8000000, /* s_load_b64 s[4:5], s[0:1], null */
        0xd6460001, 0x04010602, /* v_lshl_add_u32 v1, s2, 3, v0 */
        0x30040282,             /* v_lshlrev_b32 v2, 2, v1 */
        0xdc6a0000, 0x00040102, /* global_store_b32 v2, v1, s[4:5] */
        0xbfb00000,             /* s_endpgm */
    };
    enum { TWO_USER_SGPRS_THEN_WORKGROUP_X = 2 << 1 | 1 << 7 };
    uint32_t words[16] = {0}, *pointer = words;
    hexwave_raw_launch launch = {
        "gfx1100", code, sizeof code, {2}, {4}, &pointer, .rsrc2 = TWO_USER_SGPRS_THEN_WORKGROUP_X};
    cr_assert(hexwave_run_raw(session.device, &launch, NULL, &session.error), "%s", session.error.message);
    cr_expect(words[3] == 3 && words[4] == 0 && words[11] == 11);
    pointer = NULL;
    cr_expect_not(hexwave_run_raw(session.device, &launch, NULL, &session.error));
    expect_failure(session.error.status, HEXWAVE_BAD_ACCESS, "global_store_b32");
}
