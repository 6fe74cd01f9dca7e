/* The opcodes of gfx8 to gfx10 that later processors lack, and where the shared ones differ. */
#include "tests/emu/amdgpu/alu_case.h"

TestSuite(alu_generations, .init = enter_scratch_folder);

#define OLD SET(8, 0xaabbccdd)
#define ON_OLD(why, text, a, b, c, want) CASE(text ": " why, OLD text, a, b, c, want)
#define KEEPS(text, low) ON_OLD("keeps the upper half", text, 0x3c00, 0x4000, 0x3c00, 0xaabb0000 | (low))
#define ZEROES(text, low) ON_OLD("zeroes the upper half", text, 0x3c00, 0x4000, 0x3c00, low)

/* clang-format off */
Test(alu_generations, upper_halves)
{
    CHECK_SNIPPETS("gfx803",
        ZEROES("v_add_f16 v8, v2, v4", 0x4200),
        ZEROES("v_fma_f16 v8, v2, v4, v6", 0x4200),
        ZEROES("v_madak_f16 v8, v2, v4, 0x3c00", 0x4200),
        ZEROES("v_subrev_u16 v8, v2, v4", 0x400));
    CHECK_SNIPPETS("gfx900",
        ZEROES("v_add_f16_e64 v8, v2, v4", 0x4200),
        ZEROES("v_add_u16 v8, v2, v4", 0x7c00),
        ZEROES("v_cvt_f16_u16 v8, v4", 0x7400),
        ZEROES("v_fma_legacy_f16 v8, v2, v4, v6", 0x4200),
        ZEROES("v_mad_legacy_f16 v8, v2, v4, v6", 0x4200),
        ZEROES("v_mad_legacy_u16 v8, v2, 1, v4", 0x7c00),
        ZEROES("v_div_fixup_legacy_f16 v8, v2, v4, v4", 0x3c00),
        KEEPS("v_fma_f16 v8, v2, v4, v6", 0x4200),
        KEEPS("v_madak_f16 v8, v2, v4, 0x3c00", 0x4200),
        KEEPS("v_add_i16 v8, v2, v4", 0x7c00),
        KEEPS("v_max3_u16 v8, v2, v4, v6", 0x4000),
        KEEPS("v_mad_mixlo_f16 v8, v2, v4, v6 op_sel_hi:[1,1,1]", 0x4200),
        ON_OLD("picks halves", "v_mad_f16 v8, v2, v4, v6 op_sel:[1,0,0,1]", 0x3c000000, 0x4000, 0x3c00, 0x4200ccdd),
        ON_OLD("under DPP", "v_add_f16 v8, v2, v4 row_shl:1", 0x3c00, 0x4000, 0, 0x4200));
    CHECK_SNIPPETS("gfx1030",
        KEEPS("v_add_f16 v8, v2, v4", 0x4200),
        KEEPS("v_add_nc_u16 v8, v2, v4", 0x7c00),
        ZEROES("v_sat_pk_u8_i16 v8, v2", 0xff));
}

Test(alu_generations, unfused_multiply_adds)
{
    CHECK_SNIPPETS("gfx900",
        OP3("(1 + 2^-12)^2 loses its 2^-24", "v_mad_f32", 0x3f800800, 0x3f800800, -1.0, 0x3a000000),
        OP3("a denormal factor is zero", "v_mad_f32", 0x00400000, 0x7e800000, 1.0, 0x3f800000),
        OP3("so is a denormal product", "v_mad_f32", 0x00800000, 0.5, 0x00800000, 0x00800000),
        OP3("and a denormal sum", "v_mad_f32", 0x00800000, 1.0, 0x80c00000, 0x80000000),
        CASE("v_mac_f32", SET(8, 1.0) "v_mac_f32 v8, v2, v4", 2.0, 4.0, 0, 0x41100000),
        CASE("v_madmk_f32", "v_madmk_f32 v8, v2, 0x40400000, v4", 2.0, 4.0, 0, 0x41200000),
        CASE("v_madak_f32", "v_madak_f32 v8, v2, v4, 0x40400000", 2.0, 4.0, 0, 0x41300000),
        OP3("zero times infinity is zero", "v_mad_legacy_f32", 0, 0x7f800000, 2.0, 0x40000000),
        OP3("256.25 * (1 - 2^-10) rounds to 256", "v_mad_f16", 0x5c01, 0x3bfe, 0xdc00, 0),
        OP3("a denormal factor is zero", "v_mad_f16", 1, 0x7800, 0, 0),
        CASE("FP16_OVFL stops the product", SATURATING_F16 "v_mad_f16 v8, v2, v4, v6", 0x7bff, 0x7bff, 0xfbff, 0),
        CASE("v_mad_mix_f32 is unfused", "v_mad_mix_f32 v8, v2, v4, v6 op_sel:[0,0,1] op_sel_hi:[0,0,1]", 0x3f800800, 0x3f800800, 0xbc000000, 0x3a000000),
        CASE("v_mad_mixhi_f16", "v_mad_mixhi_f16 v8, v2, v4, v6", 2.0, 4.0, 1.0, 0x48800000),
        OP1("as v_exp_f32", "v_exp_legacy_f32", 4.0, 0x41800000),
        OP1("as v_log_f32", "v_log_legacy_f32", 4.0, 0x40000000),
        ON_OLD("one byte", "v_cvt_pkaccum_u8_f32 v8, v2, v4", 4.0, 2, 0, 0xaa04ccdd));
}

Test(alu_generations, minima_flush_from_gfx9_on)
{
#define FLUSHED_MAXIMUM "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 0|v_max_f32 v8, v2, v4"
    CHECK_SNIPPETS("gfx803", CASE("keeps a denormal", FLUSHED_MAXIMUM, 1, 2, 0, 2));
    CHECK_SNIPPETS("gfx900", CASE("flushes it", FLUSHED_MAXIMUM, 1, 2, 0, 0));
}

Test(alu_generations, integer_dot_products)
{
    CHECK_SNIPPETS("gfx908",
        OP3("-1 * 2 + 3 * -4 + 5", "v_dot2_i32_i16", 0x0003ffff, 0xfffc0002, 5, -9),
        OP3("65535 * 2 + 3 * 4 + 5", "v_dot2_u32_u16", 0x0003ffff, 0x00040002, 5, 131087),
        CLAMPED3("v_dot2_i32_i16", 0x80008000, 0x80008000, 0, INT32_MAX),
        CASE("2^31 - 2 is in range", "v_dot2_i32_i16 v8, v2, v4, v6 clamp", 0x80008000, 0x80008000, -2, INT32_MAX - 1),
        CLAMPED3("v_dot2_u32_u16", -1, -1, 0, UINT32_MAX),
        OP3("every byte counts", "v_dot4_u32_u8", 0xff030201, 0x02020202, 1, 523),
        OP3("both are signed", "v_dot4_i32_i8", 0xff000002, 0xfe0000fd, 1, -3),
        OP3("both are signed", "v_dot8_i32_i4", 0xf0000002, 0xe000000d, 1, -3),
        CLAMPED3("v_dot4_i32_i8", 0xff, 1, INT32_MIN, INT32_MIN),
        CLAMPED3("v_dot8_i32_i4", 1, 1, INT32_MAX, INT32_MAX),
        CASE("v_dot2c_i32_i16", SET(8, 5) "v_dot2c_i32_i16 v8, v2, v4", 0x0003ffff, 0xfffc0002, 0, -9),
        CASE("v_dot4c_i32_i8", SET(8, 1) "v_dot4c_i32_i8 v8, v2, v4", 0xff000002, 0xfe0000fd, 0, -3),
        CASE("v_dot8c_i32_i4", SET(8, 1) "v_dot8c_i32_i4 v8, v2, v4", 0xf0000002, 0xe000000d, 0, -3));
}

/* gfx950's f16 answers are those that rocjitsu reports of an MI350X, and gfx90a's is from LLVM pull request 205101. */
Test(alu_generations, float_dot_products)
{
    CHECK_SNIPPETS("gfx950",
        OP3("denormal factors", "v_dot2_f32_f16", 0x00000001, 0xd08fdee0, 0x40880000, 0x4087ffc9),
        OP3("a small addend rounds down", "v_dot2_f32_f16", 0x00800000, 0x47c6cc38, 0x89a0cbcd, 0x3878bffc),
        OP3("products are cut", "v_dot2_f32_f16", 0x3c01fbff, 0x793e1591, 0x42260000, 0x4727ba6c),
        OP3("the addend is cut", "v_dot2_f32_f16", 0x3c003c00, 0x3e2b6a24, 0x3e633cdc, 0x45449c38),
        OP3("1 - 2^-60", "v_dot2_f32_f16", 0x3c00, 0x3c00, 0xa1800000, 0x3f7fffff),
        OP3("one NaN", "v_dot2_f32_f16", 0x7e123c00, 0x3c003c00, 0, 0xffc00000),
        CASE("1 + 2 * 4 - 1", SET(8, 1.0) "v_dot2c_f32_bf16 v8, v2, v4", 0x40003f80, 0x4080bf80, 0, 0x41000000));
    CHECK_SNIPPETS("gfx90a",
        OP3("a denormal factor is +0", "v_dot2_f32_f16", 0x8001, 0x0400, 0, 0),
        CASE("1 + 2 * 4 - 1", SET(8, 1.0) "v_dot2c_f32_f16 v8, v2, v4", 0x40003c00, 0x4400bc00, 0, 0x41000000));
    CHECK_SNIPPETS("gfx1030",
        OP3("a denormal factor counts", "v_dot2_f32_f16", 0x8001, 0x0400, 0, 0xac800000),
        OP3("a denormal addend does not", "v_dot2_f32_f16", 0, 0, 1, 0),
        OP3("the products come first", "v_dot2_f32_f16", 0x3c003c00, 0x3c003c00, 0x4b800000, 0x4b800001),
        CASE("a constant has no upper half", "v_dot2c_f32_f16 v8, 2.0, v4", 0, 0x44003c00, 0, 0x40000000),
        CASE("nor here", "v_pk_fmac_f16 v8, 2.0, v4", 0, 0x44003c00, 0, 0x4000));
}

#define PAIR "s_mov_b32 s2, 1.0|s_mov_b32 s3, 2.0|"

Test(alu_generations, packed_dwords)
{
    CHECK_SNIPPETS("gfx90a",
        CASE64("an SGPR pair", PAIR "v_pk_add_f32 v[8:9], s[2:3], v[4:5]", 0, 0x4080000040800000, 0, 0x40c0000040a00000),
        CASE64("and op_sel in it", PAIR "v_pk_mul_f32 v[8:9], s[2:3], v[4:5] op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]", 0, 0x4080000040800000, 0, 0xc080000041000000),
        CASE64("a constant for both", "v_pk_mul_f32 v[8:9], v[2:3], 2.0 op_sel_hi:[1,0]", 0x408000003f800000, 0, 0, 0x4100000040000000),
        CASE64("a dword of each", "v_pk_mov_b32 v[8:9], v[2:3], v[4:5] op_sel:[1,0]", 0x100000002, 0x300000004, 0, 0x400000001),
        CASE64("a copy of SGPRs", PAIR "v_pk_mov_b32 v[8:9], s[2:3], s[2:3] op_sel:[0,1]", 0, 0, 0, 0x400000003f800000),
        CASE64("a swap in place", SET64(8, 9, 0x100000002) "v_pk_mov_b32 v[8:9], v[8:9], v[8:9] op_sel:[1,0]", 0, 0, 0, 0x200000001));
}

Test(alu_generations, bytes)
{
    CHECK_SNIPPETS("gfx942",
        OP1("the bias is 8", "v_cvt_f32_fp8", 0x40, 0x3f800000),
        OP1("the largest is 240", "v_cvt_f32_fp8", 0xff, 0xc3700000),
        OP1("-0 is the NaN", "v_cvt_f32_bf8", 0x80, 0xffc00000),
        CASE("clamp is ignored", "v_cvt_f32_fp8_e64 v8, v2 clamp", 0x48, 0, 0, 0x40000000),
        CASE("SDWA picks the byte", "v_cvt_f32_bf8_sdwa v8, v2 src0_sel:BYTE_2", 0x7f0000, 0, 0, 0x47600000),
        CASE64("or the word", "v_cvt_pk_f32_fp8_sdwa v[8:9], v2 src0_sel:WORD_1", 0x01400000, 0, 0, 0x3a8000003f800000),
        ON_OLD("no -0", "v_cvt_pk_fp8_f32 v8, v2, v4", 0x80000001, -2.0, 0, 0xaabbc800),
        ON_OLD("248 overflows", "v_cvt_pk_fp8_f32 v8, v2, v4 op_sel:[0,0,1]", 0x43780000, 0x4377ffff, 0, 0x7f80ccdd),
        CASE("FP16_OVFL stops infinity too", SATURATING_F16 "v_cvt_pk_bf8_f32 v8, v2, v4", 0xff800000, 0x7fc00000, 0, 0x80ff),
        ON_OLD("1.0625 rounds up", "v_cvt_sr_fp8_f32 v8, v2, v4 op_sel:[0,0,1,0]", 0x3f880000, 0x80000000, 0, 0xaabb41dd));
    CHECK_SNIPPETS("gfx950",
        OP1("the bias is 7", "v_cvt_f32_fp8", 0x38, 0x3f800000),
        ON_OLD("overflow is infinite", "v_cvt_pk_bf8_f32 v8, v2, v4", 0x47700000, 1.0, 0, 0xaabb3c7c),
        CASE("FP16_OVFL stops infinity too", SATURATING_F16 "v_cvt_pk_fp8_f32 v8, v2, v4", 0xff800000, 0x7f000000, 0, 0x7efe),
        ON_OLD("rounds up", "v_cvt_sr_bf16_f32 v8, v2, v4 op_sel:[0,0,1]", 0x3f804000, 0xc0000000, 0, 0x3f81ccdd),
        ON_OLD("rounds down", "v_cvt_sr_f16_f32 v8, v2, v4", 0x3f801000, 0x7fffffff, 0, 0xaabb3c00));
}

Test(alu_generations, scaled_conversions)
{
    CHECK_SNIPPETS("gfx950",
        CASE("only the exponent scales", "v_cvt_scalef32_f32_fp8 v8, v2, v4 op_sel:[0,1,0]", 0x380000, -7.0, 0, 0x40800000),
        OP2("a NaN scale", "v_cvt_scalef32_f32_bf8", 0x3c, 0x7f800000, 0xffc00000),
        ON_OLD("to the upper half", "v_cvt_scalef32_f16_bf8 v8, v2, v4 op_sel:[1,0,1]", 0x3c00, 0.5, 0, 0x3800ccdd),
        CASE("the upper word", "v_cvt_scalef32_pk_bf16_fp8 v8, v2, v4 op_sel:[1,0,0]", 0xc0380000, 2.0, 0, 0xc0804000),
        CASE("the last byte", "v_cvt_scalef32_pk_f16_fp4 v8, v2, v4 op_sel:[1,1,0]", 0xf1000000, 1.0, 0, 0xc6003800),
        CASE64("two f32s", "v_cvt_scalef32_pk_f32_fp4 v[8:9], v2, v4", 0x27, 0x40000000, 0, 0x4000000041400000),
        ON_OLD("divides", "v_cvt_scalef32_pk_fp8_f32 v8, v2, -v4, v6 op_sel:[0,0,0,1]", 4.0, 2.0, 2.0, 0xb840ccdd),
        ON_OLD("saturates, and ties to even", "v_cvt_scalef32_pk_fp4_f32 v8, v2, v4, v6 op_sel:[0,0,1,0]", 100.0, 2.5, 1.0, 0xaabb47dd),
        ON_OLD("from halves", "v_cvt_scalef32_pk_bf8_f16 v8, v2, v4", 0x40003c00, 1.0, 0, 0xaabb403c),
        ON_OLD("to the third byte", "v_cvt_scalef32_pk_fp4_bf16 v8, v2, v4 op_sel:[0,0,0,1]", 0xc0003f80, 1.0, 0, 0xaac2ccdd),
        ON_OLD("rounds up", "v_cvt_scalef32_sr_fp8_f32 v8, v2, v4, v6 op_sel:[0,0,1,1]", 0x40080000, 0x80000000, 2.0, 0x39bbccdd),
        ON_OLD("the seed steps", "v_cvt_scalef32_sr_pk_fp4_f16 v8, v2, v4, v6", 0x3d003d00, 0x40000000, 1.0, 0xaabbcc32),
        {"32 elements", SET(2, 0x3208) SET(7, 0x7c000000) SET(1, 2.0) "v_cvt_scalef32_pk32_f32_fp6 v[8:39], v[2:7], v1",
         {V(8, 63, 0x40000000), V(9, 0, 0x40000000), V(10, 0, 0x3f400000), V(39, 40, 0x41700000)}},
        {"and back", SET(16, 0x40003c00) SET(31, 0xcf000000) "v_cvt_scalef32_pk32_bf6_f16 v[8:13], v[16:31], 1.0",
         {V(8, 63, 0x40c), V(13, 0, 0xfc000000)}},
        {"two sources in turn", SET(16, 1.0) SET(32, 2.0) SET(17, 4.0) SET(47, -1.0) "v_cvt_scalef32_2xpk16_fp6_f32 v[8:13], v[16:31], v[32:47], 1.0",
         {V(8, 63, 0x18408), V(13, 0, 0xa0000000)}});
}

/* Lane 5 has 5 in v0, and reads 6 through DPP. */
Test(alu_generations, dpp_moves_the_second_source_of_reversed_integers)
{
    static const struct snippet shared[] = {
        {"a shift", SET(1, 1) "v_lshlrev_b32 v8, v1, v0 row_shl:1", {V(8, 5, 12)}},
        {"but not a float", SET(1, 0) "v_subrev_f32 v8, v0, v1 row_shl:1", {V(8, 5, 0x80000006)}},
    };
    check_snippets("gfx803", shared, ARRAY_LEN(shared));
    check_snippets("gfx1030", shared, ARRAY_LEN(shared));
    CHECK_SNIPPETS("gfx942", {"a difference", SET(1, 1) "v_subrev_u32 v8, v1, v0 row_shl:1", {V(8, 5, 5)}});
    CHECK_SNIPPETS("gfx1100", {"not a later shift", SET(1, 1) "v_lshlrev_b32 v8, v1, v0 row_shl:1", {V(8, 5, 10)}});
}

Test(alu_generations, scalars_and_swaps)
{
    CHECK_SNIPPETS("gfx950",
        {"s_ff0", "s_ff0_i32_b32 s0, 7|s_ff0_i32_b32 s1, -1|s_mov_b32 s4, -1|s_mov_b32 s5, 1|s_ff0_i32_b64 s2, s[4:5]", {S(0, 3), S(1, -1), S(2, 33)}},
        {"the first source's lower half and the destination's upper", "v_add_u32 v1, 100, v0|v_permlane32_swap_b32 v0, v1",
         {V(0, 1, 1), V(0, 33, 101), V(1, 1, 33), V(1, 33, 133)}},
        {"odd rows and even ones", "v_add_u32 v1, 100, v0|v_permlane16_swap_b32 v0, v1",
         {V(0, 33, 33), V(0, 49, 133), V(1, 33, 49), V(1, 49, 149)}});
}
