#include "tests/emu/amdgpu/alu_case.h"

TestSuite(constants, .init = enter_scratch_folder);

/* clang-format off */
Test(constants, bf16_lies_in_the_upper_half_on_gfx1250)
{
    CHECK_SNIPPETS("gfx1250",
        CASE("(3, 8) + 1", "v_pk_add_bf16 v8, v2, 1.0 op_sel:[0,1]", 0x41004040, 0, 0, 0x41104080),
        CASE("the lower half is zero", "v_pk_add_bf16 v8, v2, 1.0", 0x41004040, 0, 0, 0x41104040),
        CASE("but for 1 / 2 pi", "v_pk_min_num_bf16 v8, v2, 0.15915494", 0x41004040, 0, 0, 0x3e22f983),
        CASE("a literal stays as it is", "v_pk_mul_bf16 v8, v2, 0x4040 op_sel_hi:[1,0]", 0x41004040, 0, 0, 0x41c04110),
        CASE("and so does an integer", "v_pk_max_num_bf16 v8, v2, 5", 0, 0, 0, 5),
        CASE("3 * -4 + 8", "v_fma_mix_f32_bf16 v8, v2, -4.0, v6 op_sel:[0,1,0] op_sel_hi:[1,1,0]", 0x4040, 0, 8.0, 0xc0800000),
        CASE("an f32 source of a mixed fma", "v_fma_mixlo_bf16 v8, v2, -4.0, v6 op_sel_hi:[1,0,0]", 0x4040, 0, 8.0, 0xc080),
        CASE("one source, by op_sel", "v_cvt_f32_bf16_e64 v8, -2.0 op_sel:[1]", 0, 0, 0, 0xc0000000),
        CASE("the short form reads zero", "v_exp_bf16 v8.l, 4.0", 0, 0, 0, 0x3f80));
    CHECK_SNIPPETS("gfx1201",
        CASE("a dot product has it in both halves", "v_dot2_f32_bf16 v8, v2, 2.0, v6", 0x41004040, 0, 0, 0x41b00000));
}

Test(constants, dot_products)
{
    CHECK_SNIPPETS("gfx1100",
        CASE("(3 + 5) * 2", "v_dot2_f16_f16 v8.l, v2, 2.0, v6.l", 0x45004200, 0, 0, 0x4c00),
        CASE("(3 + 8) * 2", "v_dot2_bf16_bf16 v8.l, 2.0, v2, v6.l", 0x41004040, 0, 0, 0x41b0),
        CASE("accumulating", "v_dot2acc_f32_f16 v8, 2.0, v2", 0x45004200, 0, 0, 0x41800000),
        CASE("but here 3 * 2", "v_dot2_f32_f16 v8, 2.0, v2, v6", 0x45004200, 0, 0, 0x40c00000));
}

Test(constants, scalar_halves)
{
    CHECK_SNIPPETS("gfx1151",
        {"3 is below 4", "s_mov_b32 s0, 0x4200|s_cmp_lt_f16 s0, 4.0", {SCC(1)}},
        {"and 0.5 above 0.25", "s_mov_b32 s0, 0x3400|s_cmp_gt_f16 0.5, s0", {SCC(1)}},
        {"widened", "s_cvt_f32_f16 s0, -4.0", {S(0, 0xc0800000)}},
        {"nothing lies above it", "s_mov_b32 s0, 1|s_cvt_hi_f32_f16 s0, 2.0", {S(0, 0)}},
        {"rounded", "s_ceil_f16 s0, 0.5|s_floor_f16 s1, -0.5|s_rndne_f16 s2, 4.0|s_trunc_f16 s3, -2.0",
         {S(0, 0x3c00), S(1, 0xbc00), S(2, 0x4400), S(3, 0xc000)}});
}

/* An assembler makes a literal of `2.0` here, since that means (2, 0). */
Test(constants, packed_accumulate)
{
    CHECK_SNIPPETS("gfx1100",
        CASE("an inline constant fills both halves", SET(8, 0) "v_pk_fmac_f16 v8, 0x40004000, v2", 0x45004200, 0, 0, 0x49004600),
        CASE("a literal does not", SET(8, 0) "v_pk_fmac_f16 v8, 0x4000, v2", 0x45004200, 0, 0, 0x4600));
}

/* LLVM 22 cannot assemble these. */
Test(constants, bf16_transcendentals_take_output_modifiers)
{
    CHECK_SNIPPETS("gfx1250",
        CASE("v_sqrt_bf16 v8.l, v2.l mul:2", ".long 0xd5fa0008, 0x08000102", 0x4110, 0, 0, 0x40c0),
        CASE("v_exp_bf16 v8.h, v2.l div:2", ".long 0xd5fd4008, 0x18000102", 0x4040, 0, 0, 0x40800000),
        CASE("v_rcp_bf16 v8.l, v2.l clamp", ".long 0xd5f98008, 0x00000102", 0x3e80, 0, 0, 0x3f80));
}
/* clang-format on */
