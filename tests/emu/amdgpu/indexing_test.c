/* VGPR indexing, VSKIP, forks and subvector loops. */
#include "tests/emu/amdgpu/alu_case.h"

TestSuite(indexing, .init = enter_scratch_folder);

#define ARRAY SET(2, 20) SET(3, 30) SET(4, 40) SET(5, 50)

/* clang-format off */
Test(indexing, moves_vgprs_by_m0)
{
    CHECK_SNIPPETS("gfx900",
        {"a source", ARRAY "s_mov_b32 s0, 0x102|s_set_gpr_idx_on s0, gpr_idx(SRC0)|v_mov_b32 v8, v2|s_set_gpr_idx_off|v_mov_b32 v9, v2",
         {V(8, 63, 40), V(9, 0, 20)}},
        {"a destination", ARRAY "s_set_gpr_idx_on 1, gpr_idx(DST)|v_mov_b32 v2, v5|v_mov_b32 v3, 7|s_set_gpr_idx_off",
         {V(2, 0, 20), V(3, 0, 50), V(4, 63, 7)}},
        {"the rest of M0 stays", "s_mov_b32 m0, -1|s_set_gpr_idx_on 2, gpr_idx(SRC1)|s_mov_b32 s0, m0|s_set_gpr_idx_idx 5|s_mov_b32 s1, m0|"
         "s_set_gpr_idx_mode gpr_idx(SRC0,DST)|s_getreg_b32 s2, hwreg(HW_REG_MODE, 27, 1)",
         {S(0, 0xffff2f02), S(1, 0xffff2f05), S(SGPR_M0, 0xffff9f05), S(2, 1)}},
        {"any operation", ARRAY "s_set_gpr_idx_on 2, gpr_idx(SRC1,SRC2)|v_mad_u32_u24 v8, v2, v2, v3|s_set_gpr_idx_off", {V(8, 0, 850)}},
        {"an accumulator is the destination", SET(9, 1.0) SET(2, 2.0) "s_set_gpr_idx_on 1, gpr_idx(DST)|v_mac_f32 v8, v2, v2|s_set_gpr_idx_off",
         {V(8, 0, 0), V(9, 0, 0x40a00000)}},
        {"scalars do not move", ARRAY "s_mov_b32 s1, 9|s_set_gpr_idx_on 1, gpr_idx(SRC0,DST)|v_mov_b32 v8, s1|v_readlane_b32 s2, v2, 40|s_set_gpr_idx_off",
         {V(9, 0, 9), S(2, 30)}},
        {"a copy before it stays", ARRAY "v_mov_b32 v3, v5|v_add_u32 v9, v3, v3|s_set_gpr_idx_on 1, gpr_idx(SRC0)|v_mov_b32 v8, v2|s_set_gpr_idx_off|v_mov_b32 v3, 0",
         {V(8, 0, 50), V(9, 0, 100)}});
}

Test(indexing, vskip_skips_vector_instructions)
{
    CHECK_SNIPPETS("gfx900",
        {"until it is off", "s_setvskip 4, 2|v_mov_b32 v1, 1|global_store_dword v[2:3], v1, off|s_mov_b32 s0, 1|s_setvskip 4, 1|v_mov_b32 v2, 2",
         {V(1, 0, 0), S(0, 1), V(2, 0, 2)}});
}

Test(indexing, forks_run_the_smaller_side_first)
{
#define FORK(lanes) "s_mov_b64 s[10:11], " #lanes "|s_getreg_b32 s12, hwreg(HW_REG_MODE, 29, 3)|s_cbranch_i_fork s[10:11], 1f|" \
    "s_add_u32 s13, s13, 1|v_mov_b32 v1, s13|s_branch 2f|1: s_add_u32 s13, s13, 1|v_add_u32 v1, s13, 10|2: s_cbranch_join s12"
    CHECK_SNIPPETS("gfx900",
        {"few are taken", FORK(3), {V(1, 0, 11), V(1, 63, 2), S(13, 2)}},
        {"most are", FORK(-4), {V(1, 0, 1), V(1, 63, 12), S(13, 2)}},
        {"all are", FORK(-1), {V(1, 0, 11), S(13, 1)}},
        {"none is", FORK(0), {V(1, 0, 1), S(13, 1)}},
        {"to an address", "s_getpc_b64 s[8:9]|s_add_u32 s8, s8, 12|s_cbranch_g_fork 1, s[8:9]|s_endpgm|v_mov_b32 v1, 5",
         {V(1, 0, 5), V(1, 1, 0), S(0, -2), S(1, -1)}});
}

Test(indexing, subvector_loops_run_each_half)
{
#define HALVES "s_subvector_loop_begin s0, 2f|1: s_add_u32 s1, s1, 1|v_mov_b32 v1, s1|s_subvector_loop_end s0, 1b|2:"
    CHECK_SNIPPETS("gfx1030-w64",
        {"both", "s_mov_b32 exec_lo, 5|" HALVES, {V(1, 2, 1), V(1, 1, 0), V(1, 32, 2), EXEC(5), S(SGPR_EXEC_HI, -1)}},
        {"the upper", "s_mov_b32 exec_lo, 0|" HALVES, {V(1, 32, 1), S(1, 1), EXEC(0), S(SGPR_EXEC_HI, -1)}},
        {"the lower", "s_mov_b32 exec_hi, 0|" HALVES, {V(1, 0, 1), S(1, 1), EXEC(-1), S(SGPR_EXEC_HI, 0)}},
        {"neither", "s_mov_b64 exec, 0|" HALVES, {S(1, 0)}});
    check_failure("gfx1030", HALVES, 1, HEXWAVE_BAD_INSTRUCTION, "s_subvector_loop_begin in wave32");
}

Test(indexing, each_generation_has_its_hardware_registers)
{
    CHECK_SNIPPETS("gfx942",
        {"the first place", "s_mov_b64 s[0:1], -1|s_getreg_b32 s0, hwreg(HW_REG_HW_ID)|s_getreg_b32 s1, hwreg(HW_REG_XCC_ID)", {S(0, 0), S(1, 0)}});
    check_waves("gfx1010-w64", "s_get_waveid_in_workgroup s0", 3, (const uint32_t[]){0, 1, 2});
    check_failure("gfx90a", "s_getreg_b32 s0, hwreg(20)", 1, HEXWAVE_BAD_INSTRUCTION, "hardware register 20");
    check_failure("gfx900", "s_getreg_b32 s0, hwreg(29)", 1, HEXWAVE_BAD_INSTRUCTION, "hardware register 29");
    check_failure("gfx900", "s_sendmsg 3", 1, HEXWAVE_BAD_INSTRUCTION, "message 3");
}
