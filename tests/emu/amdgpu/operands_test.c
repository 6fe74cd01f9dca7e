#include "tests/emu/amdgpu/snippet.h"
#include "tests/support/process.h"

TestSuite(operands, .init = enter_scratch_folder);

#define ONE 0x3f800000
#define TWO 0x40000000

Test(operands, pairs)
{
    CHECK_SNIPPETS("gfx1201",
                   {"each half reads what the other overwrites",
                    "v_mov_b32 v2, 2 | v_mov_b32 v3, 3 | v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2",
                    {V(2, 0, 3), V(3, 31, 2)}},
                   {"Y reads X's destination",
                    "v_mov_b32 v2, 5 | v_dual_mov_b32 v2, 9 :: v_dual_add_nc_u32 v3, v0, v2",
                    {V(2, 1, 9), V(3, 1, 6)}},
                   {"Y's destination has the other parity, and the literal is shared",
                    "v_dual_mov_b32 v5, 0x12345 :: v_dual_add_nc_u32 v8, 0x12345, v0",
                    {V(5, 0, 0x12345), V(8, 2, 0x12347), V(9, 2, 0)}},
                   {"dx9 zero beats infinity, and is positive",
                    "v_mov_b32 v1, 0xff800000 | v_mov_b32 v2, v1 | v_dual_mul_dx9_zero_f32 v4, 0, v1 :: v_dual_mul_f32 "
                    "v5, 1.0, v2",
                    {V(4, 0, 0), V(5, 0, 0xff800000)}});
    CHECK_SNIPPETS(
        "gfx1250",
        {"the 96-bit form negates, and has an fma",
         "v_mov_b32 v1, 1.0 | v_mov_b32 v2, 2.0 | v_mov_b32 v3, 4.0 | v_dual_fma_f32 v8, -v1, v2, v3 :: v_dual_add_f32 "
         "v10, v2, -v1",
         {V(8, 0, TWO), V(10, 0, ONE)}},
        {"bitop2 has a zero third input",
         "v_mov_b32 v1, 6 | v_dual_mov_b32 v4, 0 :: v_dual_bitop2_b32 v5, v0, v1 bitop3:0xbe",
         {V(5, 3, 3 ^ 6)}},
        {"the 32-bit half reads the top of a 64-bit result's register pair",
         "v_mov_b32 v3, 2.0 | v_mov_b32 v5, 2.0 | v_dual_add_f64 v[4:5], v[2:3], v[4:5] :: v_dual_mov_b32 v7, v5",
         {V(5, 0, 0x40100000), V(7, 0, TWO)}});
}

Test(operands, modifiers)
{
    CHECK_SNIPPETS("gfx1201",
                   {"abs comes before neg", "v_mov_b32 v1, -2.0 | v_add_f32 v2, -abs(v1), 1.0", {V(2, 0, 0xbf800000)}},
                   {"a scalar source takes signs too",
                    "s_mov_b32 s1, 2.0 | v_mul_f32 v2, -s1, 0.5",
                    {V(2, 0, 0xbf800000), S(1, TWO)}},
                   {"a double's sign is in its high word",
                    "v_mov_b32 v3, 2.0 | v_add_f64 v[4:5], -v[2:3], 0",
                    {V(4, 0, 0), V(5, 0, 0xc0000000)}},
                   {"v_cndmask takes signs", "v_cndmask_b32 v1, -v0, v0, s0", {V(1, 3, 0x80000003)}},
                   {"gfx12 applies omod with denormals kept", "v_add_f32 v1, 0.5, 0.5 mul:2", {V(1, 0, TWO)}},
                   {"clamp follows omod", "v_add_f32 v1, 0.5, 0 clamp mul:4", {V(1, 0, ONE)}},
                   {"clamp saturates integers",
                    "v_sub_nc_u32 v1, v0, 2 clamp | v_add_nc_u32 v2, v0, -2 clamp",
                    {V(1, 1, 0), V(1, 3, 1), V(2, 5, UINT32_MAX)}},
                   {"the carry in is source 2, not the destination",
                    "s_mov_b32 s4, 2 | s_mov_b32 s6, -1 | v_sub_co_ci_u32 v1, s6, v0, 1, s4",
                    {V(1, 2, 1), V(1, 1, UINT32_MAX), S(6, 3)}});
    CHECK_SNIPPETS(
        "gfx1100",
        {"gfx11 ignores omod while output denormals are kept", "v_add_f32 v1, 0.5, 0.5 mul:2", {V(1, 0, ONE)}},
        {"and applies it once they are not", "s_denorm_mode 12 | v_add_f32 v1, 0.5, 0.5 mul:2", {V(1, 0, TWO)}},
        {"unless IEEE mode is on",
         "s_denorm_mode 12 | s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1 | v_add_f32 v1, 0.5, 0.5 mul:2",
         {V(1, 0, ONE)}});
}

Test(operands, halves)
{
    CHECK_SNIPPETS("gfx1201",
                   {"a half is written alone, and 1.0 is a half's",
                    "v_mov_b32 v1, 0x11112222 | v_add_f16 v1.h, 1.0, v2.l",
                    {V(1, 0, 0x3c002222)}},
                   {"v_fmac_f16 adds to the half that it writes",
                    "v_mov_b32 v1, 0x40003c00 | v_mov_b32 v2, 0x3c000000 | v_fmac_f16 v1.h, v2.h, v2.h",
                    {V(1, 0, 0x42003c00)}},
                   {"op_sel and neg_hi pick and negate packed halves",
                    "v_mov_b32 v1, 0x40003c00 | v_pk_add_f16 v2, v1, v1 op_sel:[1,1] op_sel_hi:[0,1] neg_hi:[0,1]",
                    {V(2, 0, 0xbc004400)}},
                   {"a packed constant has nothing in its upper half",
                    "v_pk_add_u16 v1, 3, 0 | v_pk_add_u16 v2, 3, 0 op_sel_hi:[0,1]",
                    {V(1, 0, 3), V(2, 0, 0x30003)}},
                   {"a mixed fma widens the chosen half",
                    "v_mov_b32 v1, 0x40003c00 | v_fma_mix_f32 v2, v1, v1, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
                    {V(2, 0, 0x40400000)}});
    CHECK_SNIPPETS(
        "gfx1250",
        {"both elements read before either writes",
         "v_mov_b32 v2, 1.0 | v_mov_b32 v3, 2.0 | v_pk_add_f32 v[2:3], v[2:3], v[2:3] op_sel:[1,1] op_sel_hi:[0,0]",
         {V(2, 0, 0x40800000), V(3, 0, TWO)}});
}

#define NEIGHBOURS " quad_perm:[1,0,3,2]"
#define TENS "v_mul_u32_u24 v1, 10, v0 | "

Test(operands, dpp_on_reversed_opcodes)
{
    CHECK_SNIPPETS(
        "gfx1151",
        {"an integer subrev moves source 1", TENS "v_subrev_nc_u32 v2, v0, v1" NEIGHBOURS, {V(2, 2, 30 - 2)}},
        {"with a borrow too",
         TENS "v_subrev_co_u32_e64_dpp v2, s0, v0, v1" NEIGHBOURS,
         {V(2, 1, UINT32_MAX), V(2, 3, 20 - 3), S(0, 2)}},
        {"even a copy of a scalar, which reads as zero outside the row",
         "s_mov_b32 s1, 9 | v_mov_b32 v1, s1 | v_subrev_nc_u32 v2, v0, v1 row_shl:1 bound_ctrl:1",
         {V(2, 2, 7), V(2, 15, -15)}},
        {"a shift moves source 0", TENS "v_lshlrev_b32 v2, v0, v1" NEIGHBOURS, {V(2, 2, 20 << 3)}});
}

/* LLVM 22 cannot assemble these. */
Test(operands, integer_dots_select_halves)
{
    CHECK_SNIPPETS("gfx1201",
                   {"v_dot4_u32_u8 v3, v1, v2, 0 op_sel:[1,0,0]",
                    "v_mov_b32 v1, 0x04030201 | v_mov_b32 v2, 0x40100401 | .long 0xcc174803, 0x1a020501",
                    {V(3, 0, 3 + 4 * 4 + 3 * 16 + 4 * 64)}},
                   {"v_dot8_i32_iu4 v3, v1, v2, 0 op_sel_hi:[1,0,1] neg_lo:[0,1,0]",
                    "v_mov_b32 v1, 0x00020001 | v_mov_b32 v2, 0x0007000f | .long 0xcc184003, 0x4a020501",
                    {V(3, 0, -1 - 2)}});
}

Test(operands, exec)
{
    CHECK_SNIPPETS("gfx1100",
                   {"lanes that are off keep their values",
                    "s_mov_b32 exec_lo, 2 | v_add_nc_u32 v0, 7, v0",
                    {V(0, 0, 0), V(0, 1, 8), V(0, 2, 2)}},
                   {"a compare gives them zero",
                    "s_mov_b32 vcc_lo, -1 | s_mov_b32 exec_lo, 0xf0 | v_cmp_lt_u32 vcc_lo, 5, v0",
                    {VCC(0xc0)}},
                   {"v_cmpx does not wake them",
                    "s_mov_b32 exec_lo, 0xff | v_cmpx_lt_u32 3, v0 | v_mov_b32 v1, 1",
                    {EXEC(0xf0), V(1, 4, 1), V(1, 8, 0)}},
                   {"saveexec",
                    "s_and_saveexec_b32 s0, 6 | s_and_not1_saveexec_b32 s1, 12",
                    {S(0, UINT32_MAX), S(1, 6), EXEC(8), SCC(1)}},
                   {"its source may be its destination",
                    "s_mov_b32 s0, 0 | s_and_saveexec_b32 s0, s0",
                    {S(0, UINT32_MAX), EXEC(0), SCC(0)}},
                   {"wrexec saves the new value", "s_and_not0_wrexec_b32 s0, 1", {S(0, 0xfffffffe), EXEC(0xfffffffe)}});
}

Test(operands, float_modes)
{
    CHECK_SNIPPETS("gfx1201", {"denormals are kept", "v_add_f32 v1, 1, v0", {V(1, 2, 3)}},
                   {"or flushed on the way in, for f32 alone",
                    "s_denorm_mode 14 | v_mul_f32 v1, 0x7e800000, v0 | v_add_f16 v2.l, 1, v0.l",
                    {V(1, 2, 0), V(2, 2, 3)}},
                   {"or on the way out",
                    "s_denorm_mode 13 | v_mul_f32 v1, 0x7e800000, v0 | v_add_f32 v2, v0, v0",
                    {V(1, 1, 0x34000000), V(2, 1, 0)}},
                   {"f32 has its own rounding",
                    "s_round_mode 1 | v_add_f32 v1, 1.0, 1 | v_add_f16 v2.l, 1.0, 1",
                    {V(1, 0, ONE + 1), V(2, 0, 0x3c00)}},
                   {"s_setreg changes it from a register",
                    "s_mov_b32 s0, 1 | s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 2, 2), s0 | v_add_f16 v2.l, 1.0, 1 | "
                    "s_getreg_b32 s1, hwreg(HW_REG_WAVE_MODE, 0, 8)",
                    {V(2, 0, 0x3c01), S(1, 0xf4)}},
                   {"scalar floats obey it too",
                    "s_round_mode 1 | s_add_f32 s0, 1.0, 1 | s_denorm_mode 0 | s_add_f32 s1, 1, 1",
                    {S(0, ONE + 1), S(1, 0)}});
}

Test(operands, vgpr_msb)
{
    CHECK_SNIPPETS("gfx1250",
                   {"two bits each for src0, src1, src2 and dst, and the high byte selects nothing",
                    "s_set_vgpr_msb 0x40 | v_mov_b32 v1, 1 | s_set_vgpr_msb 0x4080 | v_mov_b32 v1, 16 | s_set_vgpr_msb "
                    "0xffc0 | v_mov_b32 v1, 64 |"
                    "s_set_vgpr_msb 0x39 | v_add3_u32 v2, v1, v1, v1",
                    {V(257, 0, 1), V(513, 0, 16), V(769, 0, 64), V(2, 0, 81)}},
                   {"the bits outlast a branch",
                    "s_set_vgpr_msb 0x40 | s_branch 0 | v_mov_b32 v1, 1",
                    {V(257, 0, 1), V(1, 0, 0)}});
    CHECK_SNIPPETS("gfx1250", {"an LDS store's data takes the bits of src1",
                               "s_set_vgpr_msb 0x40 | v_mov_b32 v2, 7 | s_set_vgpr_msb 4 | ds_store_b32 v1, v2 | "
                               "s_set_vgpr_msb 0x80 | ds_load_b32 v3, v1",
                               {V(515, 0, 7)}});
    CHECK_SNIPPETS(
        "gfx1250",
        {"a write of MODE clears them, whatever its field",
         "s_set_vgpr_msb 0x40 | s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 23, 1), 1 | v_mov_b32 v1, 1",
         {V(1, 0, 1), V(257, 0, 0)}},
        {"or sets them from its value, as clang has it do",
         "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 0x2001 | v_mov_b32 v1, 1",
         {V(513, 0, 1)}},
        {"from a register too",
         "s_mov_b32 s0, 0x3000 | s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), s0 | v_mov_b32 v1, 1",
         {V(769, 0, 1)}},
        {"the next s_set_vgpr_msb is dropped",
         "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0 | s_set_vgpr_msb 0x40 | v_mov_b32 v1, 1",
         {V(1, 0, 1), V(257, 0, 0)}},
        {"but not after an s_nop",
         "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0 | s_nop 0 | s_set_vgpr_msb 0x40 | v_mov_b32 v1, 1",
         {V(257, 0, 1)}},
        {"nor when a branch leads to it",
         "s_branch 2 | s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0 | s_set_vgpr_msb 0x40 | v_mov_b32 v1, 1",
         {V(257, 0, 1)}});
    CHECK_SNIPPETS(
        "gfx1201",
        {"other targets write the field alone",
         "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0xff001 | s_getreg_b32 s0, hwreg(HW_REG_WAVE_MODE)",
         {S(0, 0xf1)}});
    check_failure("gfx1201", "v_mov_b32 v64, 0", 1, HEXWAVE_BAD_INSTRUCTION, "beyond the 64");
}
