/* Answers worked out by hand from AMD's manuals, for gfx8 to gfx10, CDNA and wave64. */
#include "tests/emu/amdgpu/memory/examples.h"

#include <criterion/criterion.h>

#define GFX9 "gfx900 gfx90a gfx942"
#define WORDS "v_lshlrev_b32 v1, 2, v0|"
#define NO_LIMIT "s_mov_b32 m0, -1|"
#define STRIDE_16 "s_or_b32 s5, s5, 0x100000|"

Test(generations, buffers)
{
    static const struct example examples[] = {
        {"the scalar offset counts towards the end, which each dword meets by itself",
         "gfx803 gfx1010 gfx1030 " GFX9,
         WORDS "s_mov_b32 s6, 180|buffer_load_dwordx2 v[2:3], v1, s[4:7], 16 offen",
         {V(2, 0, 0x80c00004), V(3, 0, 0x80c00005), V(3, 31, 0x80c00024)}},
        {"so lane 40 gets the last dword",
         "gfx803 gfx1030-w64 " GFX9,
         WORDS "s_mov_b32 s6, 180|v_mov_b32 v3, 1|buffer_load_dwordx2 v[2:3], v1, s[4:7], 16 offen",
         {V(2, 40, 0x80c0002c), V(3, 40, 0), V(2, 41, 0)}},
        {"with an index, gfx9 counts records",
         GFX9,
         STRIDE_16 "s_mov_b32 s6, 40|buffer_load_dword v2, v0, s[4:7], 0 idxen offset:20",
         {V(2, 39, 0x80c00000 + 39 * 4 + 5), V(2, 40, 0)}},
        {"and gfx8 bytes",
         "gfx803",
         STRIDE_16 "s_mov_b32 s6, 40|buffer_load_dword v2, v0, s[4:7], 0 idxen offset:20",
         {V(2, 1, 0x80c00009), V(2, 2, 0)}},
        {"without one, neither the stride nor the swizzle bits matter",
         GFX9,
         WORDS "s_or_b32 s5, s5, 0xc0100000|buffer_load_dword v2, v1, s[4:7], 0 offen",
         {V(2, 63, 0x80c0003f)}},
        {"a data format of zero unbinds the buffer",
         GFX9,
         "s_mov_b32 s7, 0x7000|v_mov_b32 v2, 1|buffer_load_dword v2, off, s[4:7], 0",
         {V(2, 0, 0)}},
        {"add_tid counts 64 lanes, checks no range, and takes the data format for more bits of the stride",
         GFX9,
         STRIDE_16 "s_mov_b32 s6, 0|s_mov_b32 s7, 0x800000|buffer_load_dword v2, off, s[4:7], 0",
         {V(2, 63, 0x80c00000 + 63 * 4)}},
        {"gfx8 swizzles elements of 8 bytes among 16 records",
         "gfx803",
         "s_or_b32 s5, s5, 0x80100000|s_mov_b32 s7, 0xb00000|buffer_load_dword v2, off, s[4:7], 0 offset:12",
         {V(2, 1, 0x80c00000 + (128 + 8 + 4) / 4), V(2, 49, 0x80c00000 + (3 * 256 + 128 + 8 + 4) / 4)}},
        {"half loads keep the other half",
         "gfx900 gfx1030",
         "v_mov_b32 v2, -1|buffer_load_short_d16_hi v2, off, s[4:7], 0 offset:2",
         {V(2, 0, 0x80c0ffff)}},
        {"unless the registers have ECC",
         "gfx906 gfx942",
         "v_mov_b32 v2, -1|buffer_load_short_d16_hi v2, off, s[4:7], 0 offset:2",
         {V(2, 0, 0x80c00000)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

/* s[8:15] is a 2D image of 4 by 8 texels, of four unsigned bytes each, in rows of 16. v2 and v3 are (1, 2). */
#define IMAGE(format, size, tiling, pitch)                                          \
    "s_lshr_b64 s[8:9], s[0:1], 8|s_or_b32 s9, s9, " format "|s_mov_b32 s10, " size \
    "|s_mov_b32 s11, 0x90000fac + " tiling "|s_mov_b32 s12, " pitch                 \
    "|v_mov_b32 v2, 1|v_mov_b32 v3, 2|v_mov_b32 v4, -1|"
#define GCN_IMAGE(tiling) IMAGE("(10 << 20) + (4 << 26)", "3 + (7 << 14)", tiling, "15 << 13")

Test(generations, texels)
{
    static const struct example examples[] = {
        {"a format has two parts up to gfx9",
         "gfx803 " GFX9,
         "tbuffer_load_format_xyzw v[2:5], off, s[4:7], 0 format:[BUF_DATA_FORMAT_8_8_8_8,BUF_NUM_FORMAT_SINT] "
         "offset:4",
         {V(2, 0, 1), V(4, 0, 0xffffffc0), V(5, 0, 0xffffff80)}},
        {"in a descriptor too",
         "gfx803 " GFX9,
         "s_mov_b32 s7, 0xfac + (2 << 12) + (5 << 15)|buffer_load_format_xy v[2:3], off, s[4:7], 0 offset:8",
         {V(2, 0, 0x40000000), V(3, 0, 0x4700c000)}},
        {"gfx10 numbers formats its own way",
         "gfx1010 gfx1030",
         "tbuffer_load_format_xyzw v[2:5], off, s[4:7], 0 format:[BUF_FMT_8_8_8_8_SINT] offset:4|"
         "s_mov_b32 s7, 0x31000fac + (77 << 12)|buffer_load_format_xyzw v[6:9], off, s[4:7], 0",
         {V(2, 0, 1), V(5, 0, 0xffffff80), V(9, 0, 0x80c00003)}},
        {"gfx80x gives each half a register",
         "gfx803",
         "v_mov_b32 v3, -1|tbuffer_load_format_d16_xy v[2:3], off, s[4:7], 0 "
         "format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_UINT] offset:4|"
         "tbuffer_store_format_d16_xy v[2:3], off, s[4:7], 0 format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_UINT]",
         {V(2, 0, 1), V(3, 0, 0x80c0), GLOBAL(0, 0x80c00001)}},
        {"later ones pack two",
         "gfx810 gfx900",
         "tbuffer_load_format_d16_xy v2, off, s[4:7], 0 format:[BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_UINT] offset:4",
         {V(2, 0, 0x80c00001), V(3, 0, 0)}},
        {"the descriptor says how many coordinates there are",
         "gfx900 gfx90a",
         GCN_IMAGE("0") "image_load v[6:7], v[2:3], s[8:15] dmask:5 unorm",
         {V(6, 63, 33), V(7, 63, 0xc0)}},
        {"gfx8's linear tiling has the index 8",
         "gfx803",
         GCN_IMAGE("(8 << 20)") "image_load v[6:7], v[2:3], s[8:15] dmask:5 unorm d16",
         {V(6, 63, 33), V(7, 63, 0xc0)}},
        {"and 0 is no linear one", "gfx803", GCN_IMAGE("0") "image_load v6, v[2:3], s[8:15] dmask:1 unorm",
         .status = HEXWAVE_BAD_INSTRUCTION, .message = "tiled"},
        {"gfx10's image",
         "gfx1030 gfx1030-w64",
         IMAGE("(60 << 20) + (3 << 30)", "7 << 14", "0",
               "15") "image_load v6, v[2:3], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D",
         {V(6, 31, 33)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(generations, scratch)
{
    static const struct example examples[] = {
        {"a stack pointer counts the bytes of 64 lanes",
         "gfx803 gfx906 gfx90a gfx1030-w64",
         "s_movk_i32 s32, 0x400|buffer_store_dword v0, off, s[48:51], s32 offset:4|v_mov_b32 v1, 20|"
         "buffer_load_dword v2, v1, s[48:51], 0 offen",
         {V(2, 1, 1), V(2, 63, 63)}},
        {"or of 32",
         "gfx1010 gfx1030",
         "s_movk_i32 s32, 0x200|buffer_store_dword v0, off, s[48:51], s32 offset:4|scratch_load_dword v2, off, s2 "
         "offset:20",
         {V(2, 31, 31)}},
        {"flat addresses reach the same memory, by the aperture in SH_MEM_BASES",
         "gfx900 gfx90a gfx1030-w64",
         "buffer_store_dword v0, off, s[48:51], 0 offset:8|s_getreg_b32 s8, hwreg(15, 0, 16)|s_lshl_b32 s8, s8, 16|"
         "v_mov_b32 v2, 8|v_mov_b32 v3, s8|flat_load_dword v4, v[2:3]",
         {V(4, 50, 50)}},
        {"gfx10 sets FLAT_SCRATCH by s_setreg",
         "gfx1030",
         "s_and_b32 s8, s49, 0xffff|s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s48|"
         "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s8|s_getreg_b32 s9, hwreg(HW_REG_FLAT_SCR_HI)",
         {S(9, 0x8000)}},
        {"but not to another place", "gfx1030", "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1",
         .status = HEXWAVE_BAD_INSTRUCTION},
        {"an access past the lane's stack is a fault", "gfx803 gfx90a gfx1030",
         "buffer_store_dword v0, off, s[48:51], 0 offset:256", .status = HEXWAVE_BAD_ACCESS,
         .message = "stack has 256"},
        {"scalar accesses see the lanes' dwords interleaved, and scale their register by 64",
         "gfx900",
         "buffer_store_dword v0, off, s[48:51], 0 offset:4|s_mov_b32 s8, s48|s_and_b32 s9, s49, 0xffff|s_mov_b32 s10, "
         "5|"
         "s_scratch_load_dwordx2 s[12:13], s[8:9], s10 offset:60|s_scratch_store_dword s10, s[8:9], 160|"
         "buffer_load_dword v2, off, s[48:51], 0",
         {S(12, 31), S(13, 32), V(2, 40, 5), V(2, 41, 0)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(generations, lds)
{
    static const struct example examples[] = {
        {"gfx8 clips at M0",
         "gfx803",
         WORDS "s_movk_i32 m0, 160|ds_read_b32 v2, v1|ds_write_b32 v1, v0",
         {V(2, 39, 0x90d00027), V(2, 40, 0), LDS(39, 39), LDS(40, 0x90d00028)}},
        {"later ones do not", "gfx900", WORDS "ds_read_b32 v2, v1", {V(2, 63, 0x90d0003f)}},
        {"cmpst compares with its first operand",
         "gfx803 gfx942 gfx1030",
         NO_LIMIT WORDS "v_mov_b32 v2, 0x90d00003|ds_cmpst_rtn_b32 v3, v1, v2, v0",
         {V(3, 3, 0x90d00003), LDS(3, 3), LDS(4, 0x90d00004)}},
        {"src2 finds its operand by the offset, or by the register's upper bits",
         "gfx803 gfx900 gfx1010",
         NO_LIMIT "s_mov_b32 exec_lo, 1|s_mov_b32 exec_hi, 0|v_mov_b32 v1, 40|ds_sub_src2_u32 v1 offset:0x7ffd|"
                  "v_mov_b32 v1, 8 + (100 << 17)|ds_write_src2_b64 v1 offset:0x8000",
         {LDS(10, 3), LDS(2, 0x90d00066), LDS(3, 0x90d00067)}},
        {"addtid and append count 64 lanes",
         "gfx900 gfx1030-w64 gfx1201-w64",
         "s_mov_b32 m0, 16|ds_read_addtid_b32 v2 offset:4|ds_append v3",
         {V(2, 63, 0x90d00044), V(3, 63, 0x90d00004), LDS(4, 0x90d00044)}},
        {"in global memory too", "gfx1030-w64", "global_load_dword_addtid v2, s[0:1]", {V(2, 63, 0x80c0003f)}},
        {"the global data share is refused", "gfx803 gfx1030", "ds_read_b32 v2, v1 gds",
         .status = HEXWAVE_BAD_INSTRUCTION, .message = "ds_read_b32"},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(generations, loads_into_lds)
{
    static const struct example examples[] = {
        {"the offset applies on both sides, and what is clipped arrives as zero",
         "gfx803 gfx1030-w64 " GFX9,
         "v_lshlrev_b32 v1, 3, v0|s_movk_i32 m0, 400|s_movk_i32 s6, 500|buffer_load_dword v1, s[4:7], 0 offen offset:8 "
         "lds",
         {LDS(101, 0x90d00065), LDS(102, 0x80c00002), LDS(102 + 61, 0x80c0007c), LDS(102 + 62, 0),
          LDS(166, 0x90d000a6)}},
        {"a byte fills a dword, and inactive lanes write nothing",
         "gfx942",
         WORDS "s_mov_b32 exec_hi, 2|global_load_lds_sbyte v1, s[0:1]|v_add_u32 v1, 2, v1|s_movk_i32 m0, 256|"
               "global_load_lds_sbyte v1, s[0:1]",
         {LDS(33, 33), LDS(32, 0x90d00020), LDS(64 + 33, 0xffffffc0)}},
        {"older processors have a bit for it",
         "gfx900 gfx90a gfx1030",
         WORDS "global_load_dword v1, s[0:1] offset:4 lds",
         {LDS(0, 0x90d00000), LDS(32, 0x80c00020)}},
        {"three dwords take the room of four",
         "gfx950",
         WORDS "global_load_lds_dwordx3 v1, s[0:1]",
         {LDS(4 * 63, 0x80c0003f), LDS(4 * 63 + 2, 0x80c00041), LDS(4 * 63 + 3, 0x90d000ff)}},
        {"from scratch", "gfx942", "scratch_store_dword off, v0, off|scratch_load_lds_dword off, off", {LDS(63, 63)}},
        {"with conversion",
         "gfx900",
         "s_mov_b32 s7, 0xfac + (2 << 12) + (1 << 15)|" WORDS "buffer_load_format_x v1, s[4:7], 0 offen lds",
         {LDS(2, 0x40000000), LDS(63, 0x427c0000)}},
        {"and back",
         "gfx900",
         "s_or_b32 s5, s5, 0x80000|s_mov_b32 s7, 0x800000|buffer_store_lds_dword s[4:7], 0 offset:4 lds",
         {GLOBAL(1, 0x90d00001), GLOBAL(127, 0x90d00040)}},
        {"Triton switches a wave off by M0",
         "gfx950",
         "s_mov_b32 m0, 0x7fffffff|global_load_lds_dword v1, s[0:1]",
         {LDS(0, 0x90d00000)}},
        {"any other place outside LDS is a fault", "gfx942", "s_movk_i32 m0, 0x7f04|global_load_lds_dword v1, s[0:1]",
         .status = HEXWAVE_BAD_ACCESS, .message = "lane 63"},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

/* Lane l reads 8 bytes from LDS, or 16 from global memory. */
#define ROWS_IN_LDS(low, high) "v_lshlrev_b32 v1, 3, v0|" low "|" high "|ds_write_b64 v1, v[2:3]|"

Test(generations, transposing_loads)
{
    static const struct example examples[] = {
        {"lane 16g + 4a + b gets half b of lanes 16g + a + 4n",
         "gfx950",
         "v_lshlrev_b32 v1, 3, v0|ds_read_b64_tr_b16 v[4:5], v1",
         {V(4, 54, 0x006b0063), V(5, 54, 0x007b0073), V(4, 55, 0x90d090d0)}},
        {"lane 16g + 8a + b gets byte b of lanes 16g + a + 2n",
         "gfx950",
         "v_lshlrev_b32 v1, 3, v0|ds_read_b64_tr_b8 v[4:5], v1",
         {V(4, 44, 0x4f4b4743), V(5, 44, 0x5f5b5753)}},
        {"lane 16g + b gets nibble b of lanes 16g + n",
         "gfx950",
         ROWS_IN_LDS("v_mov_b32 v2, v0", "v_not_b32 v3, v0") "ds_read_b64_tr_b4 v[4:5], v1",
         {V(4, 48, 0x76543210), V(5, 48, 0xfedcba98), V(4, 49, 0x33333333), V(4, 56, 0x89abcdef)}},
        {"likewise for 6 bits",
         "gfx950",
         "v_lshlrev_b32 v1, 4, v0|v_lshlrev_b32 v2, 30, v0|v_lshrrev_b32 v3, 2, v0|ds_write_b64 v1, v[2:3]|"
         "ds_read_b96_tr_b6 v[4:6], v1",
         {V(4, 5, 0x440c2040), V(5, 5, 0xa2481c61), V(6, 5, 0x3ce34c2c)}},
        {"gfx12 reads by the lower half, and gives the upper half the later rows",
         "gfx1201-w64",
         "v_lshlrev_b32 v2, 4, v0|global_load_tr_b128 v[2:3], v2, s[0:1]",
         {V(2, 10, 0x00250021), V(3, 10, 0x002d0029), V(2, 42, 0x00350031), V(3, 42, 0x003d0039)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(generations, scalar_memory)
{
    static const struct example examples[] = {
        {"stores, which a descriptor clips by dwords",
         "gfx803 gfx942 gfx1010",
         "s_mov_b64 s[8:9], -2|s_store_dwordx2 s[8:9], s[0:1], 8|s_mov_b32 s6, 20|"
         "s_buffer_store_dwordx2 s[8:9], s[4:7], 16|s_dcache_wb",
         {GLOBAL(2, 0xfffffffe), GLOBAL(3, 0xffffffff), GLOBAL(4, 0xfffffffe), GLOBAL(5, 0x80c00005)}},
        {"an atomic happens once, and returns only with glc",
         GFX9 " gfx1010-w64",
         "s_mov_b32 s8, 5|s_atomic_add s8, s[0:1], 4|s_buffer_atomic_add s8, s[4:7], 4 glc",
         {S(8, 0x80c00006), GLOBAL(1, 0x80c0000b)}},
        {"compare-and-swap has the new value first",
         GFX9,
         "s_mov_b64 s[8:9], 7|s_mov_b32 s10, 0x80c00000|s_mov_b32 s11, 0x80c00001|"
         "s_atomic_cmpswap_x2 s[8:11], s[0:1], 0 glc",
         {S(8, 0x80c00000), S(9, 0x80c00001), GLOBAL(0, 7), GLOBAL(1, 0)}},
        {"a clock is read once",
         "gfx803 gfx942",
         "s_memtime s[8:9]|s_memrealtime s[10:11]|s_sub_u32 s8, s10, s8",
         {S(8, 256)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

/* Denormals of 5 units are in memory and in v2, and MODE flushes. */
#define DENORMALS                                                                                          \
    "v_lshlrev_b32 v1, 3, v0|v_mov_b32 v2, 5|global_store_dwordx2 v1, v[2:3], s[0:1]|ds_write_b32 v1, v2|" \
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 0|"

Test(generations, float_atomics)
{
    static const struct example examples[] = {
        {"a sum of f32 flushes",
         "gfx908 gfx90a gfx942",
         DENORMALS "global_atomic_add_f32 v1, v2, s[0:1]",
         {GLOBAL(126, 0)}},
        {"one of halves does not, whatever MODE says",
         "gfx908 gfx90a gfx942",
         DENORMALS "global_atomic_pk_add_f16 v1, v2, s[0:1]",
         {GLOBAL(126, 10)}},
        {"nor does any of f64",
         "gfx90a gfx942",
         DENORMALS "global_atomic_add_f64 v1, v[2:3], s[0:1]|global_atomic_max_f64 v1, v[2:3], s[0:1]",
         {GLOBAL(126, 10)}},
        {"LDS follows MODE", "gfx942", DENORMALS "ds_pk_add_f16 v1, v2", {LDS(126, 0)}},
        {"but a maximum flushes only to compare",
         "gfx942",
         DENORMALS "v_mov_b32 v2, -1.0|ds_max_f32 v1, v2",
         {LDS(126, 5)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}
