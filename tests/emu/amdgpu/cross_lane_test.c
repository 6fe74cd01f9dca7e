#include "tests/emu/amdgpu/snippet.h"
#include "tests/support/process.h"

TestSuite(cross_lane, .init = enter_scratch_folder);

Test(cross_lane, dpp)
{
    CHECK_SNIPPETS("gfx1201",
                   {"every lane is read before any is written",
                    "v_add_nc_u32_dpp v0, v0, v0 row_shr:1 bound_ctrl:1",
                    {V(0, 0, 0), V(0, 2, 3), V(0, 15, 29), V(0, 16, 16)}},
                   {"a lane with no source stays unwritten",
                    "v_mov_b32 v1, 99 | v_mov_b32_dpp v1, v0 row_shl:2",
                    {V(1, 13, 15), V(1, 14, 99), V(1, 16, 18)}},
                   {"row and bank masks",
                    "v_mov_b32_dpp v1, v0 row_mirror row_mask:2 bank_mask:1",
                    {V(1, 0, 0), V(1, 17, 30), V(1, 20, 0)}},
                   {"an inactive lane is no source without fi",
                    "v_mov_b32 v1, 99 | s_mov_b32 exec_lo, 1 | v_mov_b32_dpp v1, v0 row_share:5 | v_mov_b32_dpp v2, v0 "
                    "row_share:5 fi:1",
                    {V(1, 0, 99), V(2, 0, 5)}},
                   {"a compare gives zero for lanes that DPP masks off",
                    "s_mov_b32 vcc_lo, -1 | v_cmp_le_u32_dpp vcc_lo, v0, v0 row_shr:4 row_mask:1",
                    {VCC(0xfff0)}},
                   {"it moves source 0 of a reversed operation on floats",
                    "v_subrev_f32_dpp v1, v0, v0 quad_perm:[0,0,0,0]",
                    {V(1, 7, 3)}},
                   {"DPP8 reads zero from an inactive lane",
                    "v_mov_b32 v1, 99 | s_mov_b32 exec_lo, 0x700 | v_mov_b32_dpp v1, v0 dpp8:[2,7,0,0,0,0,0,0]",
                    {V(1, 8, 10), V(1, 9, 0), V(1, 11, 99)}});
}

Test(cross_lane, permutes)
{
    CHECK_SNIPPETS(
        "gfx1250",
        {"the selects of lanes 8 to 15 are in source 2",
         "s_mov_b32 s0, 0x21 | v_permlanex16_b32 v0, v0, s0, 0xf0000003",
         {V(0, 0, 17), V(0, 1, 18), V(0, 8, 19), V(0, 31, 15)}},
        {"selects from a register", "v_not_b32 v1, v0 | v_permlane16_var_b32 v2, v0, v1", {V(2, 1, 14), V(2, 16, 31)}},
        {"rows change places",
         "v_add_nc_u32 v1, 100, v0 | v_permlane16_swap_b32 v1, v0",
         {V(1, 1, 101), V(1, 17, 1), V(0, 1, 117), V(0, 17, 17)}},
        {"within groups",
         "v_permlane_bcast_b32 v1, v0, 3, 8 | v_permlane_down_b32 v2, v0, 2, 8 | v_permlane_xor_b32 v3, v0, 5, 8",
         {V(1, 9, 11), V(2, 9, 11), V(3, 9, 12)}},
        {"ds_bpermute reads zero from an inactive lane",
         "v_lshlrev_b32 v1, 2, v0 | s_mov_b32 exec_lo, 7 | ds_bpermute_b32 v2, v1, v0 offset:132 | ds_bpermute_fi_b32 "
         "v3, v1, v0 offset:4",
         {V(2, 1, 2), V(2, 2, 0), V(3, 2, 3)}},
        {"in ds_permute the highest lane wins",
         "v_mov_b32 v1, 8 | ds_permute_b32 v2, v1, v0",
         {V(2, 2, 31), V(2, 3, 0)}},
        {"swizzles",
         "ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16) | ds_swizzle_b32 v2, v0 offset:swizzle(ROTATE,0,3) | "
         "ds_swizzle_b32 v3, v0 offset:swizzle(FFT,0)",
         {V(1, 1, 17), V(2, 30, 1), V(3, 1, 16), V(3, 6, 12)}});
}

Test(cross_lane, single_lanes)
{
    CHECK_SNIPPETS("gfx1100",
                   {"the first lane is lane 0 when EXEC is zero",
                    "v_add_nc_u32 v1, 50, v0 | s_mov_b32 exec_lo, 0x30 | v_readfirstlane_b32 s0, v1 | s_mov_b32 "
                    "exec_lo, 0 | v_readfirstlane_b32 s1, v1",
                    {S(0, 54), S(1, 50)}},
                   {"reading and writing a lane ignore EXEC",
                    "s_mov_b32 exec_lo, 0 | v_readlane_b32 s0, v0, 39 | v_writelane_b32 v1, s0, 3",
                    {S(0, 7), V(1, 3, 7), V(1, 4, 0)}},
                   {"v_mbcnt counts the lanes below",
                    "v_mbcnt_lo_u32_b32 v1, 0xf0f, 1 | v_mbcnt_hi_u32_b32 v2, -1, v1",
                    {V(2, 0, 1), V(2, 9, 6), V(2, 31, 9)}});
}

Test(cross_lane, indexed_registers)
{
    CHECK_SNIPPETS(
        "gfx1100",
        {"M0 indexes VGPRs",
         "s_mov_b32 m0, 3 | v_movreld_b32 v2, v0 | v_movrels_b32 v1, v2",
         {V(5, 9, 9), V(1, 9, 9), V(2, 9, 0)}},
        {"past the last, a read gives v0 and a write is dropped",
         "s_mov_b32 m0, 64 | v_movrels_b32 v1, v2 | v_movreld_b32 v0, 5",
         {V(1, 9, 9), V(0, 9, 9)}},
        {"two fields of M0", "v_mov_b32 v2, 7 | s_mov_b32 m0, 0x40002 | v_movrelsd_2_b32 v1, v0", {V(5, 0, 7)}},
        {"M0 indexes SGPRs", "s_mov_b32 m0, 2 | s_movreld_b32 s4, 11 | s_movrels_b32 s0, s4", {S(6, 11), S(0, 11)}},
        {"swaps", "v_mov_b32 v1, 0x10002 | v_swap_b32 v0, v1 | v_swap_b16 v0.l, v0.h", {V(1, 4, 4), V(0, 4, 0x20001)}});
}
