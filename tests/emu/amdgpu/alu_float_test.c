#include "tests/emu/amdgpu/alu_case.h"

TestSuite(alu_float, .init = enter_scratch_folder);

#define DEFAULT_NAN 0xffc00000

/* clang-format off */
Test(alu_float, nans)
{
    CHECK_SNIPPETS("gfx1201",
        OP2("an invalid result is negative", "v_add_f32", 0x7f800000, 0xff800000, DEFAULT_NAN),
        OP2("the first NaN wins over a signalling one", "v_mul_f32", 0x7fc00001, 0x7f800002, 0x7fc00001),
        OP2("a signalling NaN is made quiet", "v_add_f32", 1.0, 0xff800002, 0xffc00002),
        OP3("a factor's NaN wins over the addend's", "v_fma_f32", 1.0, 0x7fc00002, 0x7f800003, 0x7fc00002),
        OP3("the first factor's NaN wins", "v_fma_f32", 0x7fc00001, 0x7fc00002, 0x7fc00003, 0x7fc00001),
        OP3("an invalid product wins over the addend's NaN", "v_fma_f32", 0, 0x7f800000, 0x7fc00003, DEFAULT_NAN),
        OP3("but not one that only overflows", "v_fma_f32", 0x7f000000, 0x7f000000, 0x7fc00003, 0x7fc00003),
        HALF3("an invalid product wins over the addend's NaN", "v_fma_f16", 0x7c00, 0, 0x7e03, 0xfe00),
        CASE("and so in a run of terms", "v_fma_f32 v8, v2, v2, v6|v_fmac_f32 v8, v2, v4|v_fmac_f32 v8, v2, v2",
             0, 0x7f800000, 0x7fc00003, DEFAULT_NAN),
        HALF2("an invalid result is negative", "v_mul_f16", 0, 0x7c00, 0xfe00),
        WIDE2("an invalid result is negative", "v_mul_f64", 0, 0x7ff0000000000000, 0xfff8000000000000),
        OP2("zero times a NaN", "v_mul_dx9_zero_f32", 0x80000000, 0x7fc00000, 0),
        CASE("zero times infinity, in a pair", SET(8, 7) "v_dual_mul_dx9_zero_f32 v8, v2, v4 :: v_dual_mov_b32 v9, v1",
             0xff800000, 0, 0, 0),
        OP3("zero times infinity leaves the addend", "v_fma_dx9_zero_f32", 0, 0x7f800000, 2.0, 0x40000000));
    CHECK_SNIPPETS("gfx1100",
        OP2("without the IEEE bit a NaN stays signalling", "v_add_f32", 1.0, 0xff800002, 0xff800002),
        OP2("in each half", "v_pk_mul_f16", 0x7c014000, 0x40007c02, 0x7c017c02),
        CASE("and when widened", "v_cvt_f32_f16 v8, v2.l", 0x7c01, 0, 0, 0x7f802000),
        CASE("twice over", "v_cvt_f64_f32 v[7:8], v2", 0x7f900000, 0, 0, 0x7ff20000),
        CASE("or packed", "v_pack_b32_f16 v8, v2.l, v4.l", 0x7c01, 0xfd00, 0, 0xfd007c01),
        OP1("passes it on", "v_rsq_f32", 0x7f800005, 0x7f800005),
        HALF1("passes it on", "v_log_f16", 0xfc05, 0xfc05),
        OP2("passes it on", "v_ldexp_f32", 0x7f800005, 3, 0x7f800005),
        CASE64("v_ldexp_f64 too", "v_ldexp_f64 v[8:9], v[2:3], v4", 0x7ff0000000000005, 3, 0, 0x7ff0000000000005),
        CASE("v_div_scale too", "v_div_scale_f32 v8, s0, v2, v2, v4", 0x7f800005, 1.0, 0, 0x7f800005),
        OP3("passes it on", "v_cubetc_f32", 1.0, 0x7f800005, 1.0, 0xff800005),
        CASE("but narrowing makes it quiet", "v_cvt_f16_f32 v8.l, v2", 0x7f802000, 0, 0, 0x7e01),
        CASE("with it the NaN is made quiet", IEEE_MODE "v_add_f32 v8, v2, v4", 1.0, 0xff800002, 0, 0xffc00002));
}

Test(alu_float, rounding)
{
    CHECK_SNIPPETS("gfx1250",
        OP3("the product is not rounded", "v_fma_f32", 0x3f800001, 0x3f7fffff, -1.0, 0x337ffffe),
        HALF3("2^-24 breaks a tie that f32 cannot see", "v_fma_f16", 0x3e00, 0x3c03, 0x0001, 0x3e05),
        OP3("and so in each half", "v_pk_fma_f16", 0x3e003e00, 0x3c033c03, 0x00000001, 0x3e043e05),
        OP3("and so in bfloat16", "v_pk_fma_bf16", 0x3fc03fc0, 0x3f833f83, 0x00000001, 0x3fc43fc5),
        CASE("and so in a mixed one", "v_fma_mixlo_f16 v8, v2, v4, v6 op_sel_hi:[1,1,1]", 0x3e00, 0x3c03, 1, 0x3e05),
        CASE("among the denormals too: 2^-25 and a little", "v_fma_mixhi_f16 v8, v2, v4, v6", 0x33000000, 1.0, 1, 0x10000),
        CASE("and to bfloat16", "v_fma_mixlo_bf16 v8, v2, v4, v6", 0x3f808000, 1.0, 1, 0x3f81),
        CASE("by the mode of its result", "s_round_mode 12|v_fma_mixlo_f16 v8, v2, v4, v6", 1.0, 1.0, 0x80000001, 0x3bff),
        CASE("f32 rounds up", "s_round_mode 1|v_add_f32 v8, v2, v4", 1.0, 1, 0, 0x3f800001),
        CASE("f16 has a mode of its own", "s_round_mode 1|v_add_f16 v8.l, v2.l, v4.l", 0x3c00, 1, 0, 0x3c00),
        CASE("f16 rounds up", "s_round_mode 4|v_add_f16 v8.l, v2.l, v4.l", 0x3c00, 1, 0, 0x3c01),
        CASE("bfloat16 has no mode", "s_round_mode 5|v_pk_add_bf16 v8, v2, v4", 0x3f80, 1, 0, 0x3f80),
        CASE("FP16_OVFL stops at the largest", SATURATING_F16 "v_pk_add_f16 v8, v2, v4", 0x7c007bff, 0x7bff7bff, 0, 0x7c007bff),
        OP1("keeps the sign of zero", "v_rndne_f32", -0.5, 0x80000000),
        OP1("ties to even", "v_rndne_f32", 2.5, 0x40000000),
        OP1("stays below 1", "v_fract_f32", 0x80000001, 0x3f7fffff),
        HALF1("stays below 1", "v_fract_f16", 0x8001, 0x3bff),
        OP1("of infinity", "v_fract_f32", 0x7f800000, DEFAULT_NAN),
        OP2("rounds once, to even", "v_ldexp_f32", 1.5, -149, 2),
        OP2("spans the whole range", "v_ldexp_f32", 1, 276, 0x7f000000),
        OP2("far too small", "v_ldexp_f32", 0xff7fffff, 0x80000000, 0x80000000),
        OP1("normalises a denormal", "v_frexp_mant_f32", 3, 0x3f400000),
        OP1("normalises a denormal", "v_frexp_exp_i32_f32", 3, -147),
        OP1("of infinity", "v_frexp_exp_i32_f32", 0x7f800000, 0));
}

Test(alu_float, denormals)
{
    CHECK_SNIPPETS("gfx1201",
        OP2("kept by default", "v_add_f32", 1, 2, 3),
        CASE("sources are flushed", FLUSHING "v_mul_f32 v8, v2, v4", 0x80400000, 4.0, 0, 0x80000000),
        CASE("only results are flushed", "s_denorm_mode 1|v_add_f32 v8, v2, v4", 0x400000, 0x400000, 0, 0x800000),
        OP2("2^-126 - 2^-150 rounds up to a normal number", "v_mul_f32", 0x00ffffff, 0.5, 0x00800000),
        CASE("but has 24 bits, and is flushed", FLUSHING "v_mul_f32 v8, v2, v4", 0x80ffffff, 0.5, 0, 0x80000000),
        CASE("if only results are, too", "s_denorm_mode 1|v_fma_f32 v8, v2, v4, v6", 0x00ffffff, 0.5, 0, 0),
        CASE("and from a scalar product", FLUSHING "s_mov_b32 s0, 0x00ffffff|s_mul_f32 s0, s0, 0.5|v_mov_b32 v8, s0", 0, 0, 0, 0),
        CASE("2^-126 - 2^-172 is normal at 24 bits", FLUSHING "v_mul_f32 v8, v2, v4", 0x00800001, 0x3f7ffffe, 0, 0x00800000),
        CASE("each half by itself", FLUSHING "v_pk_fma_f16 v8, v2, v4, v6", 0x040107ff, 0x3bfe3800, 0, 0x04000000),
        CASE("2^-14 - 2^-25 has 11 bits", FLUSHING "v_cvt_f16_f32 v8.l, v2", 0xb87fe000, 0, 0, 0x8000),
        CASE("2^-14 - 2^-26 rounds up at 11", FLUSHING "v_cvt_f16_f32 v8.l, v2", 0xb87ff000, 0, 0, 0x8400),
        CASE("a mixed fma goes by that too", FLUSHING "v_fma_mixlo_f16 v8, v2, v4, v6", 0xb87fe000, 1.0, 0, 0x8000),
        CASE64("and a double", FLUSHING "v_cvt_f32_f64 v8, v[2:3]", 0xb80fffffe0000000, 0, 0, 0x80000000),
        CASE64("which may round up", FLUSHING "v_cvt_f32_f64 v8, v[2:3]", 0x380ffffff0000000, 0, 0, 0x00800000),
        CASE("ldexp is exact at full precision", FLUSHING "v_ldexp_f32 v8, v2, v4", 0x3f7fffff, -126, 0, 0),
        CASE("in f16", FLUSHING "v_ldexp_f16 v8.l, v2.l, v4.l", 0xbbff, -14, 0, 0x8000),
        CASE64("in f64", FLUSHING "v_ldexp_f64 v[8:9], v[2:3], v4", 0x001fffffffffffff, -1, 0, 0),
        CASE("a maximum does not flush its result", "s_denorm_mode 5|v_max_num_f32 v8, v2, v4", 3, 2, 0, 3),
        CASE("nor a median", "s_denorm_mode 5|v_med3_num_f16 v8.l, v2.l, v4.l, v6.l", 3, 1, 2, 2),
        CASE("but its sources", "s_denorm_mode 10|v_maximum_f32 v8, v2, v4", 3, 2, 0, 0),
        CASE("f16 sources are flushed", FLUSHING "v_pk_mul_f16 v8, v2, v4", 0x82000400, 0x44004400, 0, 0x80000c00),
        CASE("a select never flushes", FLUSHING "v_cndmask_b32 v8, v2, v4, s0", 1, 2, 0, 1),
        {"nor does a class test", SOURCES(1, 0x80, 0) FLUSHING "v_cmp_class_f32 s0, v2, v4", {S(0, ALL_LANES)}},
        OP1("flushes its source in any mode", "v_rcp_f32", 0x807fffff, 0xff800000),
        OP1("flushes its result in any mode", "v_exp_f32", -127.0, 0),
        HALF1("f16 keeps them", "v_exp_f16", 0xce00, 1));
    CHECK_SNIPPETS("gfx1250",
        CASE("each of a pair by its 11 bits", FLUSHING "v_cvt_pk_f16_f32 v8, v2, v4", 0xb87fe000, 0x387ff000, 0, 0x04008000));
}

Test(alu_float, output_modifiers)
{
    CHECK_SNIPPETS("gfx1201",
        CASE("omod comes before clamp", "v_add_f32 v8, v2, v4 clamp div:2", 1.0, 0.5, 0, 0x3f400000),
        CASE("omod makes -0 positive", "v_mul_f32 v8, v2, v4 mul:2", -1.0, 0, 0, 0),
        CASE("omod flushes what it makes denormal", "v_mul_f32 v8, v2, v4 div:2", 0x80ffffff, 1.0, 0, 0x80000000),
        CASE("omod comes after rounding", "v_add_f16 v8.l, v2.l, v4.l div:2", 0x7bff, 0x7bff, 0, 0x7c00),
        CASE("a pair of f16 ignores omod", "v_cvt_pk_rtz_f16_f32 v8, v2, v4 mul:2", 1.0, 4.0, 0, 0x44003c00),
        CASE("clamp makes a NaN zero", SET(8, 7) "v_add_f32 v8, v2, v4 clamp", 0x7fc00000, 0, 0, 0),
        CASE("omod flushes what would round up to a normal number", "v_mul_f32 v8, -v2, v4 mul:2", 0x00ffffff, 0.5, 0, 0),
        CASE("its overflow goes by the mode", "s_round_mode 15|v_add_f32 v8, v2, v4 mul:4", 0x7e800000, 0, 0, 0x7f7fffff),
        CASE("but not after a transcendental", "s_round_mode 15|v_exp_f32 v8, v2 mul:4", 126.0, 0, 0, 0x7f800000));
    CHECK_SNIPPETS("gfx1100",
        CASE("an f32 transcendental takes omod with denormals kept", "v_sqrt_f32 v8, v2 mul:2", 4.0, 0, 0, 0x40800000),
        CASE("and a cube coordinate", "v_cubema_f32 v8, v2, v4, v6 div:2", 4.0, 1.0, 1.0, 0x40800000),
        CASE("and the legacy fma", "v_fma_dx9_zero_f32 v8, v2, v4, v6 mul:4", 1.0, 0.5, 0.5, 0x40800000),
        CASE("an f16 transcendental does not", "v_sqrt_f16 v8.l, v2.l mul:2", 0x4400, 0, 0, 0x4000),
        CASE("nor any with the IEEE bit", IEEE_MODE "v_sqrt_f32 v8, v2 mul:2", 4.0, 0, 0, 0x40000000));
}

Test(alu_float, minima_and_maxima)
{
    CHECK_SNIPPETS("gfx1250",
        OP2("a number beats a NaN", "v_max_num_f32", -1.0, 0x7fc00000, 0xbf800000),
        OP2("even a signalling one", "v_min_num_f32", 0x7f800001, 2.0, 0x40000000),
        OP2("a NaN beats a number", "v_maximum_f32", 1.0, 0xff800001, 0xffc00001),
        OP2("+0 is above -0", "v_max_num_f32", 0, 0x80000000, 0),
        OP2("-0 is below +0", "v_minimum_f32", 0x80000000, 0, 0x80000000),
        OP2("each half by itself", "v_pk_max_num_f16", 0x7e00bc00, 0xc000c000, 0xc000bc00),
        OP2("0x7e00 is a number in bfloat16", "v_pk_max_num_bf16", 0x7fc07e00, 0x3f803f80, 0x3f807e00),
        OP3("the middle one", "v_med3_num_f32", 4.0, -1.0, 2.0, 0x40000000),
        OP3("the least, among NaNs", "v_med3_num_f32", 4.0, 0x7fc00000, 2.0, 0x40000000),
        OP3("tells the zeros apart", "v_med3_num_f32", 0x80000000, 0, 0x80000000, 0x80000000),
        OP3("the minimum comes first", "v_minimummaximum_f32", 1.0, 4.0, 2.0, 0x40000000),
        WIDE2("a number beats a NaN", "v_min_num_f64", 0x7ff0000000000001, 5, 5));
    CHECK_SNIPPETS("gfx1100",
        OP2("a number beats any NaN", "v_max_f32", 1.0, 0x7f800001, 0x3f800000),
        CASE("in IEEE mode a signalling NaN wins", IEEE_MODE "v_max_f32 v8, v2, v4", 1.0, 0x7f800001, 0, 0x7fc00001),
        CASE("but a quiet one does not", IEEE_MODE "v_max_f32 v8, v2, v4", 0x7fc00000, 1.0, 0, 0x3f800000));
    CHECK_SNIPPETS("gfx1151",
        {"a scalar one follows the IEEE bit too", IEEE_MODE "s_max_f32 s0, 1.0, 0x7f800001|s_min_f16 s1, 0x7c01, 1.0",
         {S(0, 0x7fc00001), S(1, 0x7e01)}});
}

Test(alu_float, division_helpers)
{
    CHECK_SNIPPETS("gfx1100",
        {"ordinary operands stay", SOURCES(3.0, 7.0, 0) "v_div_scale_f32 v8, s0, v2, v2, v4", {RESULT(0x40400000), S(0, 0)}},
        {"a huge quotient raises the denominator", SOURCES(1.0, 0x6f800000, 0) "v_div_scale_f32 v8, s0, v2, v2, v4",
         {RESULT(0x5f800000), S(0, ALL_LANES)}},
        {"a denormal denominator raises both", SOURCES(1, 0x01000000, 0) "v_div_scale_f32 v8, s0, v4, v2, v4",
         {RESULT(0x21000000), S(0, 0)}},
        {"scales up by 2^64 in the lanes that VCC names", SOURCES(0, 0, 2.0) "s_mov_b32 vcc_lo, 2|v_div_fmas_f32 v8, v2, v4, v6",
         {RESULT(0x40000000), V(8, 1, 0x60000000)}},
        CASE("scales down below 2", "s_mov_b32 vcc_lo, 1|v_div_fmas_f32 v8, v2, v4, v6", 0, 0, 1.0, 0x1f800000),
        CASE("a tiny product breaks the tie at 2^-150", "s_mov_b32 vcc_lo, 1|v_div_fmas_f32 v8, v2, v4, v6", 1, 1, 0x14800000, 1),
        CASE64("f64 scales by 2^128", "s_mov_b32 vcc_lo, 1|v_div_fmas_f64 v[8:9], v[2:3], v[4:5], v[6:7]", 0, 0,
               0x4000000000000000, 0x4800000000000000),
        CASE64("a tiny product breaks the tie at 2^-1075", "s_mov_b32 vcc_lo, 1|v_div_fmas_f64 v[8:9], v[2:3], v[4:5], v[6:7]",
               1, 1, 0x04c0000000000000, 1),
        CASE64("2^1000 * 2^100 is scaled before it can overflow", "s_mov_b32 vcc_lo, 1|v_div_fmas_f64 v[8:9], v[2:3], v[4:5], v[6:7]",
               0x7e70000000000000, 0x4630000000000000, 0, 0x7cb0000000000000),
        OP3("sets the sign", "v_div_fixup_f32", 0.5, -2.0, 1.0, 0xbf000000),
        OP3("zero by zero", "v_div_fixup_f32", 1.0, 0, 0, DEFAULT_NAN),
        OP3("a NaN quotient of numbers overflowed", "v_div_fixup_f32", 0x7fc00000, 1, 0x7f000000, 0x7f800000));
}

Test(alu_float, transcendentals)
{
    CHECK_SNIPPETS("gfx1250",
        OP1("takes turns", "v_sin_f32", 0.25, 0x3f800000),
        OP1("takes turns", "v_cos_f32", -0.5, 0xbf800000),
        OP1("a large float is whole turns", "v_cos_f32", 0x7f7fffff, 0x3f800000),
        OP1("of -0", "v_sin_f32", 0x80000000, 0x80000000),
        OP1("of infinity", "v_sin_f32", 0x7f800000, DEFAULT_NAN),
        OP1("base 2", "v_exp_f32", 3.0, 0x41000000),
        HALF1("just above a tie", "v_exp_f16", 0x11c5, 0x3c01),
        OP1("base 2", "v_log_f32", 8.0, 0x40400000),
        OP1("below zero", "v_log_f32", -1.0, DEFAULT_NAN),
        OP1("of -0", "v_rsq_f32", 0x80000000, 0xff800000),
        OP1("of -infinity", "v_rsq_f32", 0xff800000, DEFAULT_NAN),
        OP1("of -infinity", "v_tanh_f32", 0xff800000, 0xbf800000),
        HALF1("of 4", "v_rsq_bf16", 0x4080, 0x3f00),
        CASE64("2/pi, cut to 53 bits", "v_trig_preop_f64 v[8:9], v[2:3], v4", 0, 0, 0, 0x3fe45f306dc9c882));
}

Test(alu_float, cube)
{
    CHECK_SNIPPETS("gfx1201",
        OP3("-y is face 3", "v_cubeid_f32", 1.0, -4.0, 2.0, 0x40400000),
        OP3("z wins ties", "v_cubeid_f32", 1.0, 1.0, 1.0, 0x40800000),
        OP3("on +x it is -z", "v_cubesc_f32", 4.0, 1.0, 2.0, 0xc0000000),
        OP3("on -y it is -z", "v_cubetc_f32", 1.0, -4.0, 2.0, 0xc0000000),
        OP3("twice the major axis", "v_cubema_f32", 1.0, -4.0, 2.0, 0xc1000000));
}
/* clang-format on */
