/* Answers worked out by hand, in wave32 on gfx11 and later. */
#include "tests/emu/amdgpu/memory/examples.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>

#define ALL "gfx1100 gfx1201 gfx1250"
#define RDNA "gfx1100 gfx1201"
#define WORDS "v_lshlrev_b32 v1, 2, v0|"
#define DENORMALS WORDS "v_mov_b32 v2, 5|global_store_b32 v1, v2, s[0:1]|ds_store_b32 v1, v2|"

Test(memory, global_and_scalar)
{
    static const struct example examples[] = {
        {"narrow loads extend as they are told",
         ALL,
         WORDS "global_load_i8 v2, v1, s[0:1] offset:2|global_load_u8 v3, v1, s[0:1] offset:2|global_load_i16 v4, v1, "
               "s[0:1] offset:2",
         {V(2, 3, 0xffffffc0), V(3, 3, 0xc0), V(4, 3, 0xffff80c0)}},
        {"a load may replace its own address",
         ALL,
         "v_lshlrev_b32 v2, 4, v0|global_load_b128 v[2:5], v2, s[0:1] offset:4",
         {V(2, 31, 0x80c0007d), V(5, 31, 0x80c00080)}},
        {"the highest of colliding lanes wins", ALL, "global_store_b32 v1, v0, s[0:1]", {GLOBAL(0, 31)}},
        {"an offset from a scalar base is signed on gfx1250, and can be scaled",
         "gfx1250",
         "s_add_co_u32 s0, s0, 1024|v_sub_nc_u32 v1, 0, v0|global_load_b64 v[2:3], v1, s[0:1] scale_offset",
         {V(2, 0, 0x80c00100), V(2, 5, 0x80c000f6), V(3, 5, 0x80c000f7)}},
        {"before that it is unsigned", RDNA, "s_add_u32 s0, s0, 1024|v_mov_b32 v1, -4|global_load_b32 v2, v1, s[0:1]",
         .status = HEXWAVE_BAD_ACCESS},
        {"one byte too far is a fault that names the lane", ALL,
         WORDS "v_add_nc_u32 v1, 0x7f81, v1|global_load_b32 v2, v1, s[0:1]", .status = HEXWAVE_BAD_ACCESS,
         .message = "lane 31"},
        {"but not in a lane that is off",
         ALL,
         WORDS "v_add_nc_u32 v1, 0x7f84, v1|s_mov_b32 exec_lo, 0x7fffffff|global_load_b32 v2, v1, s[0:1]",
         {V(2, 30, 0x80c01fff), V(2, 31, 0)}},
        {"a scalar load may target vcc, or its own offset",
         ALL,
         "s_load_b32 vcc_lo, s[0:1], 4|s_mov_b32 s9, 8|s_load_b64 s[8:9], s[0:1], s9 offset:4",
         {S(SGPR_VCC_LO, 0x80c00001), S(8, 0x80c00003), S(9, 0x80c00004)}},
        {"a scalar load aligns its base and each offset by itself",
         ALL,
         "s_or_b32 s0, s0, 7|s_mov_b32 s9, 11|s_load_b32 s8, s[0:1], s9 offset:18",
         {S(8, 0x80c00000 + 1 + 2 + 4)}},
        {"to halves for a half",
         "gfx1201 gfx1250",
         "s_or_b32 s0, s0, 3|s_mov_b32 s9, 1|s_load_u16 s8, s[0:1], s9 offset:5",
         {S(8, 0x80c0)}},
        {"gfx11's buffer loads add the offsets first",
         "gfx1100",
         "s_mov_b32 s9, 6|s_buffer_load_b32 s8, s[4:7], s9 offset:2",
         {S(8, 0x80c00002)}},
        {"later ones do not",
         "gfx1201 gfx1250",
         "s_mov_b32 s9, 6|s_buffer_load_b32 s8, s[4:7], s9 offset:2",
         {S(8, 0x80c00001)}},
        {"on gfx1250 a d16 load from any memory clears the other half",
         "gfx1250",
         WORDS
         "v_mov_b32 v2, -1|v_mov_b32 v3, -1|v_mov_b32 v4, -1|v_mov_b32 v5, -1|v_mov_b32 v6, -1|"
         "scratch_store_b32 off, v0, off|v_mov_b32 v8, s0|v_mov_b32 v9, s1|"
         "global_load_d16_i8 v2, v1, s[0:1] offset:2|buffer_load_d16_hi_b16 v3, v1, s[4:7], null offen|"
         "ds_load_i8_d16_hi v4, v1 offset:2|scratch_load_d16_b16 v5, off, off|flat_load_d16_hi_u8 v6, v[8:9] offset:3",
         {V(2, 7, 0x0000ffc0), V(3, 7, 0x00070000), V(4, 7, 0xffd00000), V(5, 7, 7), V(6, 7, 0x00800000)}},
        {"s102 and s103 are plain registers",
         "gfx1100",
         "s_mov_b64 s[102:103], s[0:1]|s_load_b64 s[102:103], s[102:103], 8",
         {S(102, 0x80c00002), S(103, 0x80c00003)}},
        {"a block moves the registers that M0 names",
         "gfx1201 gfx1250",
         "s_mov_b32 m0, 5|global_load_block v[8:39], v1, s[0:1]",
         {V(8, 0, 0x80c00000), V(9, 0, 0), V(10, 0, 0x80c00002)}},
        {"cache control has nothing to do",
         "gfx1100",
         "buffer_gl0_inv|buffer_gl1_inv|s_dcache_inv|s_mov_b32 s8, 1",
         {S(8, 1)}},
        {"nor later",
         "gfx1201 gfx1250",
         "global_inv|global_wb|s_prefetch_data s[8:9], 0, null, 0|s_mov_b32 s8, 1",
         {S(8, 1)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(memory, lds_scratch_and_flat)
{
    static const struct example examples[] = {
        {"d16 loads keep the other half",
         RDNA,
         WORDS "v_mov_b32 v2, 0x11112222|v_mov_b32 v3, v2|ds_load_u16_d16_hi v2, v1|ds_load_i8_d16 v3, v1 offset:2",
         {V(2, 7, 0x00072222), V(3, 7, 0x1111ffd0)}},
        {"two addresses count elements, or 64 of them",
         ALL,
         WORDS
         "ds_load_2addr_stride64_b32 v[2:3], v1 offset0:1 offset1:2|ds_load_2addr_b64 v[4:7], v1 offset0:3 offset1:1",
         {V(2, 1, 0x90d00041), V(3, 1, 0x90d00081), V(4, 1, 0x90d00007), V(7, 1, 0x90d00004)}},
        {"an LDS address wraps before it is checked",
         ALL,
         "v_mov_b32 v1, -16|ds_load_b32 v2, v1 offset:20",
         {V(2, 0, 0x90d00001)}},
        {"LDS ends at its last byte", ALL, "ds_store_b16 v1, v0 offset:32767", .status = HEXWAVE_BAD_ACCESS,
         .message = "LDS address 0x7fff"},
        {"Triton's address 0x7fffffff switches a lane off, whatever offset goes with it",
         ALL,
         WORDS "v_writelane_b32 v1, 0x7fffffff, 0|v_writelane_b32 v1, 0x7fffff00, 2|v_mov_b32 v2, 9|v_mov_b32 v3, 9|"
               "ds_store_2addr_b32 v1, v2, v2 offset1:64|ds_add_rtn_u32 v3, v1, v2|ds_load_b32 v2, v1",
         {LDS(0, 0x90d00000), LDS(66, 0x90d00042), LDS(65, 9), V(3, 2, 0), V(2, 0, 0), V(2, 1, 18)}},
        {"a wild address does not", ALL, "v_mov_b32 v1, 0x40000000|ds_store_b32 v1, v0", .status = HEXWAVE_BAD_ACCESS},
        {"nor a negative one", ALL, "v_mov_b32 v1, -4|ds_store_b32 v1, v0", .status = HEXWAVE_BAD_ACCESS},
        {"a flat offset cannot carry an address into LDS", ALL,
         "s_mov_b64 s[8:9], src_shared_base|v_mov_b32 v2, -4|v_add_nc_u32 v3, s9, -1|flat_load_b32 v5, v[2:3] offset:4",
         .status = HEXWAVE_BAD_ACCESS, .message = "LDS aperture"},
        {"nor into scratch", RDNA,
         "s_mov_b64 s[8:9], src_private_base|v_mov_b32 v2, -4|v_add_nc_u32 v3, s9, -1|flat_load_b32 v5, v[2:3] "
         "offset:4",
         .status = HEXWAVE_BAD_ACCESS, .message = "scratch aperture"},
        {"each lane has scratch of its own, at any alignment",
         ALL,
         "v_add_nc_u32 v2, 0x11223300, v0|scratch_store_b32 off, v2, off offset:6|scratch_load_b64 v[4:5], off, off "
         "offset:4",
         {V(4, 9, 0x33090000), V(5, 9, 0x1122)}},
        {"and it ends too", ALL, "scratch_load_b64 v[4:5], off, off offset:252", .status = HEXWAVE_BAD_ACCESS,
         .message = "scratch"},
        {"one flat load mixes LDS, scratch and global lanes",
         RDNA,
         "v_add_nc_u32 v4, 70, v0|scratch_store_b32 off, v4, off|s_mov_b64 s[8:9], src_shared_base|s_mov_b64 s[10:11], "
         "src_private_base|"
         "v_mov_b32 v2, s0|v_mov_b32 v3, s1|v_writelane_b32 v2, 8, 1|v_writelane_b32 v3, s9, 1|v_writelane_b32 v2, 0, "
         "2|v_writelane_b32 v3, s11, 2|"
         "flat_load_b32 v5, v[2:3]",
         {V(5, 0, 0x80c00000), V(5, 1, 0x90d00002), V(5, 2, 72)}},
        {"on gfx1250 a flat address of scratch names its lane from bit 52",
         "gfx1250",
         "v_add_nc_u32 v4, 70, v0|scratch_store_b32 off, v4, off|s_mov_b64 s[8:9], src_flat_scratch_base_lo|"
         "v_mov_b32 v2, s8|v_xor_b32 v3, 1, v0|v_lshl_add_u32 v3, v3, 20, s9|flat_load_b32 v5, v[2:3]",
         {V(5, 0, 71), V(5, 31, 100)}},
        {"appending counts the active lanes",
         ALL,
         "s_mov_b32 m0, 8|s_mov_b32 exec_lo, 0xf0|ds_append v2 offset:4",
         {V(2, 4, 0x90d00003), V(2, 3, 0), LDS(3, 0x90d00007)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(memory, atomics)
{
    static const struct example examples[] = {
        {"lanes take effect in order",
         ALL,
         "ds_add_rtn_u32 v2, v1, v0",
         {V(2, 0, 0x90d00000), V(2, 4, 0x90d00006), LDS(0, 0x90d00000 + 496)}},
        {"without _rtn nothing is written, though the destination field says v0",
         ALL,
         "ds_add_u32 v1, v0",
         {V(0, 4, 4)}},
        {"LDS compares with its second operand",
         ALL,
         WORDS "v_mov_b32 v2, 0x90d00002|ds_cmpstore_b32 v1, v0, v2",
         {LDS(1, 0x90d00001), LDS(2, 2)}},
        {"global memory with the upper half of its operand",
         ALL,
         WORDS "v_mov_b32 v2, 7|v_mov_b32 v3, 0x80c00002|global_atomic_cmpswap_b32 v1, v[2:3], s[0:1]",
         {GLOBAL(1, 0x80c00001), GLOBAL(2, 7)}},
        {"signed and unsigned maxima differ",
         ALL,
         WORDS "global_atomic_max_i32 v1, v0, s[0:1]|global_atomic_max_u32 v1, v0, s[0:1] offset:128",
         {GLOBAL(3, 3), GLOBAL(35, 0x80c00023)}},
        {"increment wraps at its operand: 32 steps through 0 to 4 end at 1",
         ALL,
         "v_mov_b32 v2, 4|ds_inc_u32 v1, v2",
         {LDS(0, 1)}},
        {"32 halves make 16.0",
         ALL,
         "global_store_b32 v1, v1, s[0:1]|v_mov_b32 v2, 0.5|global_atomic_add_f32 v1, v2, s[0:1]",
         {GLOBAL(0, 0x41800000)}},
        {"a number beats a NaN, and -0 is below +0",
         "gfx1201",
         "v_mov_b32 v2, 0x7fc00000|v_mov_b32 v3, 0x80000000|ds_store_2addr_b32 v1, v2, v1 offset1:1|ds_min_num_f32 v1, "
         "v3|ds_min_num_f32 v1, v3 offset:4|ds_min_num_f32 v1, v2 offset:4",
         {LDS(0, 0x80000000), LDS(1, 0x80000000)}},
        {"on gfx11 a signalling NaN beats a number",
         "gfx1100",
         "s_mov_b32 exec_lo, 1|v_mov_b32 v2, 0x7f800001|ds_max_f32 v1, v2|global_atomic_min_f32 v1, v2, s[0:1]",
         {LDS(0, 0x7fc00001), GLOBAL(0, 0x7fc00001)}},
        {"later it does not",
         "gfx1201 gfx1250",
         "v_mov_b32 v2, 0x7f800001|ds_max_num_f32 v1, v2|global_atomic_min_num_f32 v1, v2, s[0:1]",
         {LDS(0, 0x90d00000), GLOBAL(0, 0x80c00000)}},
        {"gfx11 flushes the denormals that it adds in global memory, but not in LDS",
         "gfx1100",
         DENORMALS "global_atomic_add_f32 v1, v0, s[0:1]|ds_add_f32 v1, v0|s_mov_b32 exec_lo, 8|"
                   "global_atomic_add_f32 v1, v2, s[0:1]",
         {GLOBAL(2, 0), GLOBAL(3, 0), LDS(2, 7)}},
        {"later families keep them, whatever the mode",
         "gfx1201 gfx1250",
         DENORMALS "s_denorm_mode 0|global_atomic_add_f32 v1, v0, s[0:1]",
         {GLOBAL(2, 7)}},
        {"ds instructions follow the mode: for a maximum's result, and for halves",
         "gfx1201 gfx1250",
         DENORMALS "s_denorm_mode 0|s_mov_b32 exec_lo, 4|ds_max_num_f32 v1, v0|ds_pk_add_f16 v1, v0 offset:4",
         {LDS(2, 0), LDS(3, 0), LDS(4, 5)}},
        {"flat ones that reach LDS do not",
         "gfx1201 gfx1250",
         DENORMALS "s_denorm_mode 0|s_mov_b64 s[8:9], src_shared_base|v_mov_b32 v4, v1|v_mov_b32 v5, s9|"
                   "flat_atomic_add_f32 v[4:5], v0",
         {LDS(2, 7)}},
        {"packed halves add apart: 32 times (1, -0.5)",
         "gfx1201 gfx1250",
         "ds_store_b32 v1, v1|v_mov_b32 v2, 0xb8003c00|ds_pk_add_f16 v1, v2",
         {LDS(0, 0xcc005000)}},
        {"a misaligned atomic faults", ALL, "global_atomic_add_u32 v1, v0, s[0:1] offset:2",
         .status = HEXWAVE_MISALIGNED},
        {"the second of two arrivals changes a barrier's phase and reloads its count",
         "gfx1250",
         "v_mov_b32 v2, 1|v_mov_b32 v3, 1|ds_store_b64 v1, v[2:3]|s_mov_b32 exec_lo, "
         "3|ds_atomic_barrier_arrive_rtn_b64 v[4:5], v1, v[2:3]",
         {V(4, 0, 1), V(4, 1, 0), LDS(0, 0xe0000001), LDS(1, 1)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(memory, buffers)
{
    static const struct example examples[] = {
        {"past the records, loads give zero and stores are dropped, dword by dword",
         RDNA,
         "s_mov_b32 s6, 12|v_lshlrev_b32 v1, 3, v0|v_mov_b32 v3, 9|buffer_load_b64 v[2:3], v1, s[4:7], null "
         "offen|buffer_store_b64 v[0:1], v1, s[4:7], null offen",
         {V(2, 1, 0x80c00002), V(3, 1, 0), V(3, 2, 0), GLOBAL(2, 1), GLOBAL(3, 0x80c00003)}},
        {"gfx1250 has the low seven bits of its records above a 57-bit base",
         "gfx1250",
         WORDS "s_or_b32 s5, s5, 12 << 25|s_mov_b32 s6, 0|buffer_load_b32 v2, v1, s[4:7], null offen",
         {V(2, 2, 0x80c00002), V(2, 3, 0)}},
        {"there, an access that straddles the end loses the last dword that fits",
         "gfx1250",
         "v_lshlrev_b32 v1, 4, v0|s_or_b32 s5, s5, 24 << 25|s_mov_b32 s6, 0|buffer_load_b128 v[2:5], v1, s[4:7], null "
         "offen|buffer_load_b64 v[6:7], v1, s[4:7], null offen",
         {V(5, 0, 0x80c00003), V(2, 1, 0x80c00004), V(3, 1, 0), V(7, 1, 0x80c00005)}},
        {"zero records is empty",
         ALL,
         "s_mov_b32 s6, 0|v_mov_b32 v2, 9|buffer_load_b32 v2, off, s[4:7], null",
         {V(2, 0, 0)}},
        {"Triton masks a lane with offset 2^31",
         RDNA,
         WORDS "s_mov_b32 s6, 0x7ffffffe|v_writelane_b32 v1, 0x80000000, 3|buffer_load_b32 v2, v1, s[4:7], null offen",
         {V(2, 2, 0x80c00002), V(2, 3, 0)}},
        {"records do not excuse leaving the allocation", ALL,
         "s_mov_b32 s6, 0x7ffffffe|v_mov_b32 v1, 0x8000|buffer_load_b32 v2, v1, s[4:7], null offen",
         .status = HEXWAVE_BAD_ACCESS},
        {"an index counts strides, and is checked against the records",
         RDNA,
         "s_or_b32 s5, s5, 12 << 16|s_mov_b32 s6, 3|s_mov_b32 s7, 0x14000|buffer_load_b32 v2, v0, s[4:7], null idxen "
         "offset:4",
         {V(2, 2, 0x80c00007), V(2, 3, 0)}},
        {"a scalar load is clipped too",
         RDNA,
         "s_mov_b32 s6, 8|s_buffer_load_b64 s[8:9], s[4:7], 4",
         {S(8, 0x80c00001), S(9, 0)}},
        {"four unsigned normalised bytes, swizzled",
         RDNA,
         "v_mov_b32 v2, 0x00ff3300|global_store_b32 v1, v2, s[0:1]|"
         "s_mov_b32 s7, 0x3002a32e|buffer_load_format_xyzw v[4:7], off, s[4:7], null",
         {V(4, 0, 0x3f800000), V(5, 0, 0x3e4ccccd), V(6, 0, 0), V(7, 0, 0x3f800000)}},
        {"three halves leave a padded register",
         RDNA,
         "v_mov_b32 v5, -1|tbuffer_load_d16_format_xyz v[4:5], off, s[4:7], null format:[BUF_FMT_8_8_8_8_UINT] "
         "offset:4",
         {V(4, 0, 0x00000001), V(5, 0, 0xc0)}},
        {"integers saturate as they are stored",
         RDNA,
         "v_mov_b32 v2, 300|v_mov_b32 v3, -300|tbuffer_store_format_xy v[2:3], off, s[4:7], null "
         "format:[BUF_FMT_8_8_SINT]",
         {GLOBAL(0, 0x80c0807f)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

/* A 4 x 3 x 2 image of one 32-bit unsigned channel, with rows padded as each family pads them. */
#define IMAGE(format_word)                                                                                  \
    "s_mov_b32 s8, 0xffffc0|s_mov_b32 s9, " format_word "|s_mov_b32 s10, 0x8000|s_mov_b32 s11, 0xa0000204|" \
    "s_mov_b32 s12, 1|v_mov_b32 v1, 2|v_mov_b32 v2, 1|"

Test(memory, images)
{
    static const struct example examples[] = {
        {"gfx11 pads rows to 256 bytes",
         "gfx1100",
         IMAGE("0xc1400020") "image_load v[4:5], [v0, v1, v2], s[8:15] dmask:9 dim:SQ_RSRC_IMG_3D",
         {V(4, 3, 0x80c00000 + 5 * 64 + 3), V(5, 3, 1), V(4, 4, 0)}},
        {"gfx12 to 128",
         "gfx1201",
         IMAGE(
             "0xc0280020") "image_atomic_swap v0, [v0, v1, v2], s[8:15] dmask:1 dim:SQ_RSRC_IMG_3D th:TH_ATOMIC_RETURN",
         {V(0, 3, 0x80c00000 + 5 * 32 + 3), GLOBAL(5 * 32 + 3, 3), GLOBAL(5 * 32 + 4, 0x80c00000 + 5 * 32 + 4)}},
        {"its size can be asked for",
         "gfx1201",
         IMAGE("0xc0280020") "image_get_resinfo v[4:7], v3, s[8:15] dmask:15 dim:SQ_RSRC_IMG_3D",
         {V(4, 0, 4), V(5, 0, 3), V(6, 0, 2), V(7, 0, 1)}},
        {"a tiled image is refused", "gfx1201",
         IMAGE("0xc0280020") "s_bitset1_b32 s11, 20|image_load v4, [v0, v1, v2], s[8:15] dmask:1 dim:SQ_RSRC_IMG_3D",
         .status = HEXWAVE_BAD_INSTRUCTION, .message = "tiled"},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

/* A 4 x 3 tile of dwords, from a tensor of 3 x 2 with rows 16 apart, at LDS address 0. */
#define TILE                                                                                                        \
    "s_mov_b32 s8, 1|s_mov_b32 s10, s0|s_or_b32 s11, s1, 0x80000000|s_mov_b32 s12, 0x20000|s_mov_b32 s13, 0x30000|" \
    "s_mov_b32 s14, 0x20000|s_mov_b32 s15, 0x40000|s_mov_b32 s16, 3|s_mov_b32 s17, 16|"

Test(memory, gfx1250_tiles)
{
    static const struct example examples[] = {
        {"halves are transposed 8 x 8 over eight lanes",
         "gfx1250",
         "v_lshlrev_b32 v1, 4, v0|ds_load_tr16_b128 v[4:7], v1",
         {V(4, 0, 0x00040000), V(4, 1, 0x90d090d0), V(4, 2, 0x00050001), V(7, 10, 0x003d0039)}},
        {"so are bytes from global memory",
         "gfx1250",
         "v_lshlrev_b32 v1, 3, v0|global_load_tr8_b64 v[4:5], v1, s[0:1]",
         {V(4, 0, 0x06040200), V(5, 12, 0x1f1d1b19), V(4, 2, 0xc0c0c0c0)}},
        {"an asynchronous load adds its offset on both sides, and a far LDS address masks a lane",
         "gfx1250",
         WORDS "v_add_nc_u32 v2, 256, v1|v_writelane_b32 v2, 0x7fffffff, 1|global_load_async_to_lds_b32 v2, v1, s[0:1] "
               "offset:8",
         {LDS(66, 0x80c00002), LDS(67, 0x90d00043), LDS(68, 0x80c00004)}},
        {"an asynchronous store",
         "gfx1250",
         WORDS "global_store_async_from_lds_b32 v1, v1, s[0:1]",
         {GLOBAL(31, 0x90d0001f)}},
        {"a tensor load zero-fills outside the tensor",
         "gfx1250",
         TILE "tensor_load_to_lds s[8:11], s[12:19]",
         {LDS(2, 0x80c00002), LDS(3, 0), LDS(4, 0x80c00010), LDS(11, 0), LDS(12, 0x90d0000c)}},
        {"padding skips one dword after every four",
         "gfx1250",
         TILE "s_or_b32 s12, s12, 0x500000|tensor_load_to_lds s[8:11], s[12:19]",
         {LDS(3, 0), LDS(4, 0x90d00004), LDS(5, 0x80c00010)}},
        {"a tensor store drops what is outside",
         "gfx1250",
         TILE "tensor_store_from_lds s[8:11], s[12:19]",
         {GLOBAL(2, 0x90d00002), GLOBAL(3, 0x80c00003), GLOBAL(16, 0x90d00004), GLOBAL(32, 0x80c00020)}},
        {"a gather takes the rows that it lists",
         "gfx1250",
         TILE "s_bitset1_b32 s8, 31|s_mov_b32 s20, 0x50001|tensor_load_to_lds s[8:11], s[12:19], s[20:23], s[24:27]",
         {LDS(0, 0x80c00010), LDS(4, 0), LDS(8, 0x80c00000)}},
    };
    check_examples(examples, ARRAY_LEN(examples));
}

Test(memory, tensor_load_as_triton_encodes_it)
{
    enter_scratch_folder();
    struct program program = assemble("gfx1250", TILE "tensor_load_to_lds s[8:11], s[12:19]");
    uint8_t *byte_7 = &program.code[program.size - 12 + 7];
    cr_assert_eq(*byte_7, 0x7c);
    *byte_7 = 0;
    struct machine *machine = machine_create("gfx1250", host_best(), 1);
    cr_assert_eq(machine_run(machine, &program), HEXWAVE_OK, "%s", machine->error.message);
    cr_expect_eq(((const uint32_t *)machine->wave->workgroup->lds)[4], 0x80c00010);
    machine_destroy(machine);
}
