#include "tests/emu/amdgpu/alu_case.h"

TestSuite(alu_integer, .init = enter_scratch_folder);

/* clang-format off */
Test(alu_integer, sums)
{
    CHECK_SNIPPETS("gfx1250",
        OP2("wraps", "v_add_nc_u32", -1, 2, 1),
        OP2("takes the first from the second", "v_subrev_nc_u32", 3, 10, 7),
        CLAMPED2("v_add_nc_u32", -1, 2, UINT32_MAX),
        CLAMPED2("v_sub_nc_u32", 1, 2, 0),
        CLAMPED2("v_subrev_nc_u32", 2, 1, 0),
        CLAMPED2("v_add_nc_i32", 0x7fffffff, 1, INT32_MAX),
        CLAMPED2("v_sub_nc_i32", 0, 0x80000000, INT32_MAX),
        CLAMPED2("v_pk_add_u16", 0xfffe0001, 0x00050001, 0xffff0002),
        CLAMPED2("v_pk_sub_i16", 0x80000005, 0x00010007, 0x8000fffe),
        CASE("v_add_nc_i16 saturates", "v_add_nc_i16 v8.l, v2.l, v4.l clamp", 0x7000, 0x7000, 0, 0x7fff),
        OP2("no carry between halves", "v_pk_add_u16", 0x0001ffff, 0x00010001, 0x00020000),
        OP3("xor comes first", "v_xad_u32", 6, 3, 1, 6),
        OP3("five bits of count", "v_lshl_add_u32", 1, 33, 5, 7),
        OP3("the sum is shifted", "v_add_lshl_u32", 1, 2, 4, 48),
        OP3("the sum saturates without clamp", "v_add_min_u32", -1, 2, 100, 100),
        OP3("signed", "v_add_max_i32", -5, 2, -4, -3),
        OP3("each half by itself", "v_pk_add_max_i16", 0x7fff0001, 0x00010001, 0x00000009, 0x7fff0009));
}

Test(alu_integer, carries)
{
    CHECK_SNIPPETS("gfx1100",
        {"a carry out", SOURCES(-1, 1, 0) "v_add_co_u32 v8, s0, v2, v4", {RESULT(0), S(0, ALL_LANES)}},
        {"the carry in alone carries out", SOURCES(-1, 0, 0) "s_mov_b32 s1, 1|v_add_co_ci_u32 v8, s0, v2, v4, s1",
         {RESULT(0), V(8, 1, UINT32_MAX), S(0, 1)}},
        {"the borrow comes from source 2, not from the destination",
         SOURCES(5, 5, 0) "s_mov_b32 s0, 1|s_mov_b32 s1, 2|v_sub_co_ci_u32 v8, s0, v2, v4, s1",
         {RESULT(0), V(8, 1, UINT32_MAX), S(0, 2)}},
        {"a reversed borrow", SOURCES(2, 1, 0) "v_subrev_co_u32 v8, s0, v2, v4", {RESULT(-1), S(0, ALL_LANES)}},
        {"clamp keeps the carry", SOURCES(-1, 5, 0) "v_add_co_u32 v8, s0, v2, v4 clamp", {RESULT(-1), S(0, ALL_LANES)}},
        {"a 65-bit sum", SOURCES64(-1, 2, 0xffffffff00000000) "v_mad_u64_u32 v[8:9], s0, v2, v4, v[6:7]",
         {RESULT64(0xfffffffe), S(0, ALL_LANES)}},
        {"the signed carry is the sign", SOURCES64(-3, 2, 1) "v_mad_i64_i32 v[8:9], s0, v2, v4, v[6:7]",
         {RESULT64(-5), S(0, ALL_LANES)}});
}

Test(alu_integer, products)
{
    CHECK_SNIPPETS("gfx1250",
        OP2("unsigned", "v_mul_hi_u32", -1, -1, 0xfffffffe),
        OP2("signed", "v_mul_hi_i32", -1, 5, -1),
        OP2("the top byte is ignored", "v_mul_u32_u24", 0xff000003, 5, 15),
        OP2("bit 23 is the sign", "v_mul_i32_i24", 0x00ffffff, 5, -5),
        OP2("bits 32 to 47", "v_mul_hi_u32_u24", 0xffffff, 0xffffff, 0xffff),
        OP2("extends the sign", "v_mul_hi_i32_i24", 0x800000, 0x400000, -0x2000),
        CLAMPED2("v_mul_u32_u24", 0x10000, 0x10000, UINT32_MAX),
        CLAMPED3("v_mad_i32_i24", 0x800000, 0x1000, 5, INT32_MIN),
        CLAMPED3("v_mad_u32_u24", 0x10000, 0xffff, 0x10000, UINT32_MAX),
        CLAMPED3("v_pk_mad_i16", 0x01000100, 0xff000002, 0x00000001, 0x80000201),
        CLAMPED3("v_pk_mad_u16", 0x01000100, 0x01000002, 0x00000001, 0xffff0201),
        CASE("16-bit factors, 32-bit sum", "v_mad_i32_i16 v8, v2.h, v4.l, v6", 0xfffe0000, 0x4000, 1, -0x7fff),
        WIDE2("cross products count", "v_mul_u64", 0x100000002, 0x300000004, 0xa00000008));
}

Test(alu_integer, orders)
{
    CHECK_SNIPPETS("gfx1250",
        OP2("-1 is large", "v_min_u32", -1, 1, 1),
        OP2("-1 is small", "v_min_i32", -1, 1, -1),
        OP3("signed", "v_med3_i32", 7, -1, 3, 3),
        OP3("unsigned", "v_med3_u32", 7, -1, 3, 7),
        OP3("the minimum comes first", "v_minmax_u32", 1, 9, 5, 5),
        OP3("the maximum comes first", "v_maxmin_i32", 1, 9, 10, 9),
        HALF3("signed", "v_max3_i16", 0x8000, 1, 0xffff, 1),
        OP3("each half by itself", "v_pk_min3_u16", 0x00010009, 0x00050002, 0x00030003, 0x00010002),
        WIDE2("the low word is unsigned", "v_max_i64", 0x80000000, 1, 0x80000000),
        WIDE2("signed", "v_min_i64", -1, 1, -1),
        WIDE2("unsigned", "v_min_u64", -1, 1, 1));
}

Test(alu_integer, wide)
{
    CHECK_SNIPPETS("gfx1250",
        WIDE2("carries between words", "v_add_nc_u64", 0xffffffff, 1, 0x100000000),
        WIDE2("borrows between words", "v_sub_nc_u64", 0x100000000, 1, 0xffffffff),
        CASE64("six bits of count", "v_lshlrev_b64 v[8:9], v2, v[4:5]", 97, 3, 0, 0x600000000),
        CASE64("shifts the sign in", "v_ashrrev_i64 v[8:9], v2, v[4:5]", 60, 0x8000000000000000, 0, -8),
        CASE64("bits cross words", "v_lshl_add_u64 v[8:9], v[2:3], v4, v[6:7]", 0xf0000000, 4, 1, 0xf00000001),
        CASE64("a count over 4 is none", "v_lshl_add_u64 v[8:9], v[2:3], v4, v[6:7]", 8, 5, 1, 9),
        CASE64("signed factors", "v_mad_nc_i64_i32 v[8:9], v2, v4, v[6:7]", -2, 0x7fffffff, 0, -0xfffffffeLL));
}

Test(alu_integer, bits)
{
    CHECK_SNIPPETS("gfx1250",
        OP2("the count comes first", "v_lshlrev_b32", 36, 1, 16),
        HALF2("four bits of count", "v_ashrrev_i16", 20, 0x8000, 0xf800),
        OP2("a count for each half", "v_pk_lshrrev_b16", 0x00040001, 0x80008000, 0x08004000),
        OP3("a width of 32 is 0", "v_bfe_u32", -1, 0, 32, 0),
        OP3("extends the field's sign", "v_bfe_i32", 0x0f00, 8, 4, -1),
        OP3("finds the sign past bit 31", "v_bfe_i32", 0x80000000, 28, 8, -8),
        OP2("width, then offset", "v_bfm_b32", 4, 8, 0xf00),
        OP3("the mask picks the second source", "v_bfi_b32", 0xff00, 0x1234, 0x5678, 0x1278),
        CASE("source 0 is the high word", "v_alignbit_b32 v8, v2, v4, v6.l", 0xa, 0xb0000000, 28, 0xab),
        CASE("two bits of count", "v_alignbyte_b32 v8, v2, v4, v6.l", 0x11, 0x22334455, 5, 0x11223344),
        OP1("reverses", "v_bfrev_b32", 0x00000e01, 0x80700000),
        OP2("adds to the count", "v_bcnt_u32_b32", 0xf0f1, 100, 109),
        OP1("none", "v_clz_i32_u32", 0, -1),
        OP1("counts from the top", "v_clz_i32_u32", 0x10000, 15),
        OP1("counts from the bottom", "v_ctz_i32_b32", 0x10100, 8),
        OP1("counts the sign too", "v_cls_i32", 0xf0000000, 4),
        OP1("all sign", "v_cls_i32", -1, -1),
        OP1("feeds the top bit back", "v_prng_b32", 0x80000001, 199),
        CASE("these sources spell the table", "v_bitop3_b32 v8, v2, v4, v6 bitop3:0x6a", 0xf0, 0xcc, 0xaa, 0x6a),
        CASE("bitop2 has a zero third input", "v_dual_mov_b32 v9, v1 :: v_dual_bitop2_b32 v8, v2, v4 bitop3:0xbe",
             0xc, 0xa, 0, 0x6));
}

Test(alu_integer, packed_elements)
{
    CHECK_SNIPPETS("gfx1250",
        OP3("source 1 holds bytes 0 to 3", "v_perm_b32", 0x77665544, 0x33221100, 0x07000403, 0x77004433),
        OP3("signs, zero and ones", "v_perm_b32", 0x00008000, 0x00007f00, 0x0a080c0d, 0xff0000ff),
        OP3("bit 0 of source 2 rounds up", "v_lerp_u8", 0xff0101, 0xff0202, 0xfe0100, 0xff0201),
        OP3("sums four differences", "v_sad_u8", 0x01ff0005, 0x0200ff01, 1, 516),
        OP3("adds to the high half", "v_sad_hi_u8", 5, 2, 1, 0x30001),
        OP3("skips where source 1 is zero", "v_msad_u8", 0x0909, 0x0001, 0, 8),
        CLAMPED3("v_sad_u32", 0, -1, 1, UINT32_MAX),
        CASE64("slides a byte at a time", "v_qsad_pk_u16_u8 v[8:9], v[2:3], v4, v[6:7]", 0x0807060504030201, 0, 1,
               0x00160012000e000b),
        {"masked, into four registers", SOURCES64(0x0807060504030201, 1, 0) "v_mqsad_u32_u8 v[8:11], v[2:3], v4, v[12:15]",
         {V(8, 0, 0), V(9, 0, 1), V(11, 0, 3)}},
        CASE("neg_lo marks a signed source", "v_dot4_i32_iu8 v8, v2, v4, v6 neg_lo:[1,0,0]", 0xff, 0xfe, 4, -250),
        CASE("both nibbles signed", "v_dot8_i32_iu4 v8, v2, v4, v6 neg_lo:[1,1,0]", 0x8000000f, 0x70000002, 0, -58),
        OP3("unsigned", "v_dot4_u32_u8", -1, -1, 0, 4 * 255 * 255),
        CLAMPED3("v_dot8_u32_u4", 15, 15, -2, UINT32_MAX),
        OP2("saturates", "v_cvt_pk_i16_i32", -40000, 40000, 0x7fff8000),
        CASE("saturates both ways", "v_sat_pk_u8_i16 v8.l, v2", 0x0100ffff, 0, 0, 0xff00),
        CASE("signed bytes to nibbles", "v_sat_pk4_i4_i8 v8.l, v2", 0x7f80ff03, 0, 0, 0x78f3),
        CASE("shifts, saturates, and keeps the upper half", SET(8, -1) "v_ashr_pk_i8_i32 v8, v2, v4, v6", -64, 0x1000, 4, 0xffff7ffc),
        CASE("op_sel picks the half written", SET(8, 1) "v_ashr_pk_u8_i32 v8, v2, v4, v6 op_sel:[0,0,0,1]", -1, 3, 0, 0x03000001),
        CASE64("source 0 is the table's high part", "v_perm_pk16_b4_u4 v[8:9], v2, v4, v[6:7]", 0x01234567, 0x89abcdef,
               0x00000000000008f1, 0xfffffffffffff70e));
}
/* clang-format on */
