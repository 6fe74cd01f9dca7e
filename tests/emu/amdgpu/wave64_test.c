/* What sees both halves of a wave64. */
#include "tests/emu/amdgpu/snippet.h"
#include "tests/support/process.h"

TestSuite(wave64, .init = enter_scratch_folder);

#define VCC_HI(value) S(SGPR_VCC_HI, value)
#define EXEC_HI(value) S(SGPR_EXEC_HI, value)

Test(wave64, lane_masks)
{
    CHECK_SNIPPETS(
        "gfx1100-w64", {"a compare fills a pair", "v_cmp_gt_u32 vcc, 40, v0", {VCC(0xffffffff), VCC_HI(0xff)}},
        {"it gives 0 for inactive lanes",
         "s_mov_b32 exec_hi, 0x11 | s_mov_b32 exec_lo, 0 | v_cmp_gt_u32 s[2:3], 40, v0",
         {S(2, 0), S(3, 0x11)}},
        {"a select reads both words",
         "s_mov_b32 s0, 1 | s_mov_b32 s1, 2 | v_cndmask_b32 v1, 7, v0, s[0:1]",
         {V(1, 0, 0), V(1, 1, 7), V(1, 32, 7), V(1, 33, 33)}},
        {"the upper half reads a source that the lower half's carry replaces",
         "s_mov_b32 s0, -33 | v_add_co_u32 v1, s[0:1], s0, v0",
         {V(1, 33, 0), V(1, 32, 0xffffffff), S(0, 0), S(1, 0xfffffffe)}},
        {"a carry passes through VCC",
         "v_add_co_u32 v1, vcc, -40, v0 | v_add_co_ci_u32 v2, vcc, 0, v2, vcc",
         {V(2, 8, 0), V(2, 39, 0), V(2, 40, 1), VCC_HI(0)}},
        {"v_cmpx narrows both halves",
         "v_cmpx_lt_u32 61, v0 | v_mov_b32 v1, 5",
         {EXEC(0), EXEC_HI(0xc0000000), V(1, 30, 0), V(1, 61, 0), V(1, 62, 5)}},
        {"execz and vccz look at the upper words too",
         "s_mov_b32 exec_lo, 0 | s_cbranch_execz 1f | s_mov_b32 s0, 1 | 1: s_mov_b32 vcc_hi, 4 | s_cbranch_vccnz 2f | "
         "s_mov_b32 s1, 1 | 2:",
         {S(0, 1), S(1, 0)}},
        {"and so does STATUS",
         "s_mov_b32 exec_lo, 0 | s_mov_b32 vcc_hi, 4 | s_getreg_b32 s0, hwreg(2, 9, 2) | s_mov_b32 exec_hi, 0 | "
         "s_getreg_b32 s1, hwreg(2, 9, 2)",
         {S(0, 0), S(1, 1)}},
        {"mbcnt counts across the halves",
         "v_mbcnt_lo_u32_b32 v1, -1, 0 | v_mbcnt_hi_u32_b32 v2, 5, v1",
         {V(1, 31, 31), V(1, 50, 32), V(2, 31, 31), V(2, 32, 32), V(2, 33, 33), V(2, 63, 34)}});
}

Test(wave64, single_lanes)
{
    CHECK_SNIPPETS("gfx1201-w64", {"a lane's number has six bits", "v_readlane_b32 s0, v0, 45", {S(0, 45)}},
                   {"the first lane may be in the upper half",
                    "s_mov_b32 exec_lo, 0 | s_mov_b32 exec_hi, 6 | v_readfirstlane_b32 s0, v0",
                    {S(0, 33)}},
                   {"a write reaches one half", "v_writelane_b32 v0, 9, 35", {V(0, 35, 9), V(0, 3, 3)}});
}

Test(wave64, permutations)
{
#define FLIP_33 "v_xor_b32 v1, 33, v0 | v_lshlrev_b32 v1, 2, v1 | "
    CHECK_SNIPPETS("gfx1100-w64",
                   {"ds_bpermute keeps to its half", FLIP_33 "ds_bpermute_b32 v0, v1, v0", {V(0, 0, 1), V(0, 40, 41)}},
                   {"v_permlane64 exchanges them", "v_permlane64_b32 v0, v0", {V(0, 1, 33), V(0, 63, 31)}},
                   {"v_permlanex16 works within each",
                    "v_permlanex16_b32 v1, v0, 0, 0",
                    {V(1, 3, 16), V(1, 35, 48), V(1, 63, 32)}},
                   {"DPP's row mask has four rows",
                    "v_mov_b32 v1, v0 row_shr:1 row_mask:8",
                    {V(1, 17, 0), V(1, 48, 0), V(1, 49, 48)}});
    CHECK_SNIPPETS("gfx1201-w64",
                   {"ds_bpermute reaches all lanes", FLIP_33 "ds_bpermute_b32 v0, v1, v0", {V(0, 0, 33), V(0, 40, 9)}},
                   {"and reads 0 from an inactive one",
                    FLIP_33 "s_mov_b32 exec_hi, 1 | ds_bpermute_b32 v2, v1, v0",
                    {V(2, 1, 32), V(2, 0, 0), V(2, 32, 1)}},
                   {"so does ds_permute", FLIP_33 "ds_permute_b32 v0, v1, v0", {V(0, 33, 0), V(0, 9, 40)}});
}

Test(wave64, the_upper_half_stores_last)
{
    CHECK_SNIPPETS("gfx1100-w64",
                   {"where the halves collide",
                    "v_and_b32 v1, 31, v0 | v_lshlrev_b32 v1, 2, v1 | s_mov_b32 exec_lo, 3 | ds_store_b32 v1, v0 | "
                    "s_mov_b32 exec_lo, -1 | ds_load_b32 v2, v1",
                    {V(2, 0, 32), V(2, 1, 33)}},
                   {"ds_append counts the whole wave, once",
                    "ds_append v1 | ds_append v2",
                    {V(1, 63, 0), V(2, 0, 64), V(2, 63, 64)}});
}

Test(wave64, a_barrier_counts_waves)
{
    check_waves("gfx1100-w64",
                "v_mov_b32 v1, 1 | ds_add_u32 v2, v1 | s_barrier | ds_load_b32 v1, v2 | v_readlane_b32 s0, v1, 63", 3,
                (uint32_t[]){192, 192, 192});
}

Test(wave64, gfx8_has_no_cluster_id)
{
    check_failure("gfx803", "s_getreg_b32 s4, hwreg(28, 6, 4)", 1, HEXWAVE_BAD_INSTRUCTION, "hardware register 28");
}
