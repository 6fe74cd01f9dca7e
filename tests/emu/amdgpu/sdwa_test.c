#include "tests/emu/amdgpu/alu_case.h"

TestSuite(sdwa, .init = enter_scratch_folder);

#define OVER_OLD(why, text, a, b, want) CASE(why, SET(8, 0xaabbccdd) text, a, b, 0, want)

/* clang-format off */
Test(sdwa, selects_and_inserts)
{
    static const struct snippet snippets[] = {
        OVER_OLD("a byte and a word", "v_or_b32_sdwa v8, v2, v4 src0_sel:BYTE_1 src1_sel:WORD_1", 0x11228344, 0x9000ffff, 0x9083),
        OVER_OLD("a signed byte", "v_mov_b32_sdwa v8, sext(v2) src0_sel:BYTE_2", 0x11823344, 0, 0xffffff82),
        OVER_OLD("a signed word", "v_cvt_f32_i32_sdwa v8, sext(v2) src0_sel:WORD_1", 0xfffe1234, 0, 0xc0000000),
        OVER_OLD("pads", "v_mov_b32_sdwa v8, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PAD", 0x1282, 0, 0x8200),
        OVER_OLD("extends upwards", "v_mov_b32_sdwa v8, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", 0x1282, 0, 0xffff8200),
        OVER_OLD("preserves", "v_mov_b32_sdwa v8, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE", 0x1282, 0, 0xaa82ccdd),
        OVER_OLD("in place", "v_mov_b32_sdwa v8, v8 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3", 0, 0, 0xaabb00aa),
        OVER_OLD("halves", "v_add_f16_sdwa v8, v2, v4 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1", 0x3c000000, 0x4000, 0x42000000),
        OVER_OLD("a half keeps the other", "v_mul_f16_sdwa v8, -v2, abs(v4) dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src1_sel:WORD_1", 0x3c00, 0xc0000000, 0xaabbc000),
        OVER_OLD("a half fills a dword", "v_add_f16_sdwa v8, v2, v4 dst_sel:DWORD dst_unused:UNUSED_PRESERVE", 0x3c00, 0x3c00, 0x4000),
        OVER_OLD("clamps before it inserts", "v_add_f16_sdwa v8, v2, v4 clamp dst_sel:WORD_1 dst_unused:UNUSED_PAD", 0x3c00, 0x3c00, 0x3c000000),
        OVER_OLD("selects stay with reversed sources", "v_subrev_f16_sdwa v8, v2, v4 src0_sel:WORD_1 src1_sel:WORD_0", 0x3c004400, 0x44004200, 0x4000),
        OVER_OLD("a shift count", "v_lshlrev_b32_sdwa v8, v2, v4 src0_sel:BYTE_1 src1_sel:BYTE_3", 0x0400, 0x12000000, 0x120),
        {"a compare", SOURCES(0x00050007, 0x0500, 0) "v_cmp_eq_u32_sdwa vcc, v2, v4 src0_sel:WORD_1 src1_sel:BYTE_1",
         {VCC(UINT32_MAX), S(SGPR_VCC_HI, UINT32_MAX)}},
    };
    check_snippets("gfx803", snippets, ARRAY_LEN(snippets));
    check_snippets("gfx942", snippets, ARRAY_LEN(snippets));
    check_snippets("gfx1030", snippets, ARRAY_LEN(snippets) - 1);
}

Test(sdwa, scalars_and_carries)
{
    CHECK_SNIPPETS("gfx900",
        CASE("an SGPR's byte", "s_mov_b32 s1, 0x80ff00|v_add_u32_sdwa v8, sext(s1), v4 src0_sel:BYTE_2", 0, 130, 0, 2),
        CASE("a constant's word", "v_mov_b32_sdwa v8, 1.0 src0_sel:WORD_1", 0, 0, 0, 0x3f80),
        CASE("an f16 constant", "v_add_f16_sdwa v8, 1.0, v4 src1_sel:WORD_1", 0, 0x3c000000, 0, 0x4000),
        {"the carry is of the whole sum", SOURCES(0xff, -1, 0) "v_add_co_u32_sdwa v8, vcc, v2, v4 dst_sel:BYTE_1 dst_unused:UNUSED_PAD src0_sel:BYTE_0",
         {RESULT(0xfe00), VCC(UINT32_MAX)}},
        {"a compare to an SGPR pair", "v_mov_b32 v2, 0x2100|v_cmp_eq_u32_sdwa s[2:3], v2, v0 src0_sel:BYTE_1", {S(2, 0), S(3, 2)}});
}

Test(sdwa, relative_moves)
{
    CHECK_SNIPPETS("gfx1030",
        OVER_OLD("the moved source's byte", "s_mov_b32 m0, 2|v_movrels_b32_sdwa v8, v2 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1", 0, 0x1234, 0x12bbccdd));
}

Test(sdwa, hosts_agree_on_every_select)
{
    static const char *const selects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"},
                      *const fills[] = {"PAD", "SEXT", "PRESERVE"},
                      *const operations[] = {"v_add_u32_sdwa v2, sext(v2), v3", "v_subrev_u16_sdwa v3, s1, sext(v3)",
                                             "v_mul_f32_sdwa v4, -v2, abs(v3) clamp", "v_add_f16_sdwa v5, abs(s2), -v5",
                                             "v_addc_co_u32_sdwa v6, vcc, v6, v1, vcc"};
    enum { SELECTS = ARRAY_LEN(selects), COUNT = SELECTS * SELECTS * ARRAY_LEN(fills) };
    static char texts[COUNT][1024];
    static struct snippet snippets[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        struct text text = text_in(texts[i], sizeof texts[i]);
        for (size_t op = 0; op < ARRAY_LEN(operations); op++)
            text_add(&text, "%s dst_sel:%s dst_unused:UNUSED_%s src0_sel:%s src1_sel:%s|", operations[op], selects[i % SELECTS],
                        fills[i / SELECTS / SELECTS], selects[i / SELECTS % SELECTS], selects[(i + i / SELECTS + op) % SELECTS]);
        snippets[i].code = texts[i];
    }
    check_hosts_agree("gfx900", snippets, COUNT);
}
