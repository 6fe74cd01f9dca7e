/* The bytes come from LLVM's assembler; what they must decode to is worked out from AMD's manuals. */
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"
#include "semantics/bits.h"
#include "tests/isa/amdgpu/llvm_attributes.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>

TestSuite(decode, .init = enter_scratch_folder);

static struct amdgpu_instruction assembled_for(const char *target, const struct amdgpu_features *features,
                                               const char *source)
{
    write_text("in.s", source);
    char *cursor = must_succeed(RUN("llvm-mc-22", "-triple=amdgcn", llvm_attributes(features), "-mcpu", target,
                                    "-show-encoding", "in.s"))
                       .output;
    uint8_t code[AMDGPU_MAX_INSTRUCTION_SIZE];
    size_t size = 0;
    for (cursor = strstr(cursor, "encoding: [") + strlen("encoding: "); *cursor != ']';)
        code[size++] = strtoul(cursor + 1, &cursor, 16);
    struct amdgpu_instruction instruction;
    /* A scaled MFMA's first half is an instruction by itself. */
    cr_assert(!amdgpu_decode(features, code, size - 1, &instruction) ||
                  instruction.operations[0].mnemonic == OP_V_MFMA_LD_SCALE_B32,
              "%s decodes without its last byte", source);
    cr_assert(amdgpu_decode(features, code, size, &instruction), "%s", source);
    cr_assert_eq(instruction.size, size, "%s", source);
    return instruction;
}

static struct amdgpu_instruction assembled(const char *target, const char *source)
{
    return assembled_for(target, features_of(target_named(target)), source);
}

static struct amdgpu_operation operation_of(const char *target, const char *source)
{
    return assembled(target, source).operations[0];
}

static bool is_register(struct amdgpu_operand operand, enum amdgpu_operand_kind kind, unsigned index, unsigned count)
{
    return operand.kind == kind && operand.index == index && operand.count == count;
}

Test(decode, constants_are_read_as_their_operands_type)
{
    static const struct {
        const char *target, *source;
        uint64_t value;
    } cases[] = {
        {"gfx1201", "v_add_f32 v0, 1.0, v1", 0x3f800000},
        {"gfx1201", "v_add_f16 v0.l, 1.0, v1.l", 0x3c00},
        {"gfx1250", "v_rcp_bf16 v0.l, 1.0", 0x3f800000},
        {"gfx1201", "v_add_f64 v[0:1], 1.0, v[2:3]", 0x3ff0000000000000},
        {"gfx1201", "v_add_f64 v[0:1], 1.5, v[2:3]", 0x3ff8000000000000},
        {"gfx1201", "v_add_nc_u32 v0, -16, v1", 0xfffffff0},
        {"gfx1201", "s_mov_b64 s[0:1], -16", 0xfffffffffffffff0},
        {"gfx1201", "s_mov_b64 s[0:1], 0x80000000", 0x80000000},
        {"gfx1201", "s_ashr_i64 s[0:1], 0x80000000, 1", 0xffffffff80000000},
        {"gfx1250", "s_mov_b64 s[0:1], 0x123456789", 0x123456789},
        {"gfx1201", "s_movk_i32 s0, 0x8000", 0xffff8000},
        {"gfx1201", "v_pk_add_f16 v0, 2.0, v1", 0x4000},
        {"gfx1201", "v_pk_fmac_f16 v0, 0x40004000, v1", 0x40004000},
        {"gfx1030", "v_pk_fmac_f16 v0, 2.0, v1", 0x4000},
        {"gfx803", "v_add_f16 v0, 1.0, v1", 0x3c00},
        {"gfx1201", "v_fma_mix_f32 v0, 2.0, v1, v2 op_sel_hi:[0,1,1]", 0x40000000},
        {"gfx1201", "v_fma_mix_f32 v0, 2.0, v1, v2 op_sel_hi:[1,1,1]", 0x4000},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        cr_expect_eq(operation_of(cases[i].target, cases[i].source).src[0].value, cases[i].value, "%s",
                     cases[i].source);
}

Test(decode, implicit_operands_become_explicit)
{
    struct amdgpu_operation carry = operation_of("gfx1100", "v_add_co_ci_u32_e32 v0, vcc_lo, v1, v2, vcc_lo");
    cr_expect(is_register(carry.sdst, OPERAND_SGPR, SGPR_VCC_LO, 1));
    cr_expect(is_register(carry.src[2], OPERAND_SGPR, SGPR_VCC_LO, 1));
    cr_expect(is_register(operation_of("gfx1100", "v_cmpx_lt_f32 v1, v2").sdst, OPERAND_SGPR, SGPR_EXEC_LO, 1));

    struct amdgpu_operation fmac = operation_of("gfx1100", "v_fmac_f16_e32 v3.h, v1.l, v2.l");
    cr_expect(is_register(fmac.src[2], OPERAND_VGPR, 3, 1) && fmac.src[2].high && fmac.src[2].msb_field == MSB_DST);

    struct amdgpu_operation fmamk = operation_of("gfx1250", "v_fmamk_f32 v0, v1, 0x1234, v2");
    cr_expect(fmamk.src[1].value == 0x1234 && is_register(fmamk.src[2], OPERAND_VGPR, 2, 1));
    cr_expect_eq(fmamk.src[2].msb_field, MSB_SRC2);
}

Test(decode, a_pair_is_two_operations)
{
    struct amdgpu_instruction pair = assembled("gfx1201", "v_dual_mov_b32 v4, 0x99 :: v_dual_fmac_f32 v7, 0x99, v2");
    cr_assert_eq(pair.count, 2);
    cr_expect(pair.operations[1].mnemonic == OP_V_DUAL_FMAC_F32 && pair.operations[1].opcode == OP_V_FMAC_F32);
    cr_expect(pair.operations[1].dst.index == 7 && pair.operations[1].src[2].index == 7);
    cr_expect(pair.operations[0].src[0].value == 0x99 && pair.operations[1].src[0].value == 0x99);
    cr_expect_null(amdgpu_pair_violation(&pair));
}

Test(decode, pairs_that_llvm_refuses_break_a_rule)
{
    struct amdgpu_instruction legal = assembled("gfx1201", "v_dual_add_f32 v0, v1, v2 :: v_dual_add_f32 v3, v4, v7");
    struct amdgpu_instruction pair = legal;
    pair.operations[1].src[0].index = 5;
    cr_expect_str_eq(amdgpu_pair_violation(&pair), "both halves read source 0 from one VGPR bank");
    pair = legal;
    pair.operations[1].src[1].index = 2;
    cr_expect_null(amdgpu_pair_violation(&pair), "gfx12 may read one register in both halves");
    pair.features = features_of(target_named("gfx1100"));
    cr_expect_str_eq(amdgpu_pair_violation(&pair), "both halves read source 1 from one VGPR bank");
    pair.features = features_of(target_named("gfx1250"));
    pair.operations[1].dst.index = 0;
    cr_expect_str_eq(amdgpu_pair_violation(&pair), "both halves write one VGPR");
}

Test(decode, memory_operands_follow_their_fields)
{
    struct amdgpu_operation load = operation_of("gfx1100", "global_load_b64 v[0:1], v2, s[4:5] offset:-8");
    cr_expect(is_register(load.address, OPERAND_VGPR, 2, 1) && is_register(load.base, OPERAND_SGPR, 4, 2));
    cr_expect_eq(load.memory.offset, -8);

    struct amdgpu_operation add = operation_of("gfx1201", "global_atomic_add_u32 v[2:3], v4, off");
    cr_expect(add.dst.kind == OPERAND_NONE && add.base.kind == OPERAND_NONE && add.address.count == 2);

    struct amdgpu_operation swap = operation_of("gfx1100", "buffer_atomic_cmpswap_b32 v[4:5], off, s[8:11], 0 glc");
    cr_expect(is_register(swap.data, OPERAND_VGPR, 4, 2) && is_register(swap.dst, OPERAND_VGPR, 4, 1));

    struct amdgpu_operation image =
        operation_of("gfx1201", "image_load v[0:1], [v9, v5, v7], s[8:15] dmask:0x7 dim:SQ_RSRC_IMG_3D d16");
    cr_expect(image.dst.count == 2 && image.image_address_count == 3);
    cr_expect_arr_eq(image.image_addresses, ((uint8_t[]){9, 5, 7}), 3);
}

Test(decode, tritons_tensor_load_with_a_zero_seventh_byte_decodes)
{
    static const uint8_t code[] = {0x01, 0x00, 0x71, 0xd0, 0, 0, 0, 0, 0x00, 0x04, 0x7c, 0x7c};
    struct amdgpu_instruction instruction;
    cr_assert(amdgpu_decode(features_of(target_named("gfx1250")), code, sizeof code, &instruction));
    cr_expect_eq(instruction.operations[0].opcode, OP_TENSOR_LOAD_TO_LDS);
}

Test(decode, graphics_instructions_have_a_name_and_a_size)
{
    static const char *const sources[] = {"exp mrt0 v0, v1, v2, v3 done", "v_interp_p10_f32 v0, v1, v2, v3",
                                          "lds_direct_load v1",
                                          "image_sample v0, [v1, v5], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D"};
    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        const struct amdgpu_opcode_facts *facts = &amdgpu_opcodes[operation_of("gfx1100", sources[i]).opcode];
        cr_expect(facts->graphics && strncmp(sources[i], facts->name, strlen(facts->name)) == 0, "%s", sources[i]);
    }
}

static bool decodes(const char *target, unsigned lanes, uint32_t first, uint32_t second)
{
    const uint32_t words[] = {first, second};
    struct amdgpu_instruction instruction;
    return amdgpu_decode(features_with_lanes(target_named(target), lanes), (const uint8_t *)words, sizeof words,
                         &instruction);
}

Test(decode, older_mnemonics_run_as_what_they_mean_in_their_family)
{
    static const struct {
        const char *target, *source;
        enum amdgpu_opcode opcode;
    } cases[] = {
        {"gfx803", "v_add_u32 v0, vcc, v1, v2", OP_V_ADD_CO_U32},
        {"gfx900", "v_add_u32 v0, v1, v2", OP_V_ADD_NC_U32},
        {"gfx900", "v_subbrev_co_u32 v0, vcc, v1, v2, vcc", OP_V_SUBREV_CO_CI_U32},
        {"gfx900", "v_mul_legacy_f32 v0, v1, v2", OP_V_MUL_DX9_ZERO_F32},
        {"gfx900", "s_andn1_saveexec_b64 s[0:1], s[2:3]", OP_S_AND_NOT0_SAVEEXEC_B64},
        {"gfx900", "s_andn2_b32 s0, s1, s2", OP_S_AND_NOT1_B32},
        {"gfx942", "global_load_sbyte_d16_hi v0, v[2:3], off", OP_GLOBAL_LOAD_D16_HI_I8},
        {"gfx1030", "buffer_atomic_smin_x2 v[0:1], off, s[0:3], 0", OP_BUFFER_ATOMIC_MIN_I64},
        {"gfx908", "v_accvgpr_read_b32 v0, a1", OP_V_MOV_B32},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct amdgpu_operation operation = operation_of(cases[i].target, cases[i].source);
        cr_expect_eq(operation.opcode, cases[i].opcode, "%s", cases[i].source);
        cr_expect_eq(amdgpu_meaning(features_of(target_named(cases[i].target)), operation.mnemonic), cases[i].opcode);
    }
    struct amdgpu_operation swap = operation_of("gfx900", "ds_cmpst_b32 v0, v1, v2"); /* if it is v1, store v2 */
    cr_expect(swap.opcode == OP_DS_CMPSTORE_B32 && swap.data.index == 2 && swap.data1.index == 1);
}

Test(decode, scalar_registers_have_one_number_in_every_family)
{
    static const char *const names[] = {"gfx803", "gfx942", "gfx1030", "gfx1100"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        struct amdgpu_operation move = operation_of(names[i], "s_mov_b32 m0, ttmp3");
        cr_expect(is_register(move.dst, OPERAND_SGPR, SGPR_M0, 1), "%s", names[i]);
        cr_expect(is_register(move.src[0], OPERAND_SGPR, SGPR_TTMP0 + 3, 1), "%s", names[i]);
    }
    struct amdgpu_operation pairs = operation_of("gfx803", "s_mov_b64 flat_scratch, tba");
    cr_expect(pairs.dst.index == SGPR_FLAT_SCRATCH && pairs.src[0].index == SGPR_TBA);
    cr_expect_eq(operation_of("gfx1030", "s_mov_b32 null, s0").dst.kind, OPERAND_NULL);
    cr_expect_eq(operation_of("gfx900", "s_load_dword s0, s[2:3], 0x10").scalar_offset.kind, OPERAND_NULL);
    cr_expect(decodes("gfx900", 64, 0xbe80007c, 0) && !decodes("gfx900", 64, 0xbe80007d, 0)); /* it has no null */
}

Test(decode, a_wave64_has_pairs_for_masks_and_narrower_matrices)
{
    const struct amdgpu_features *wide = features_with_lanes(target_named("gfx1201"), 64);
    struct amdgpu_operation carry =
        assembled_for("gfx1201", wide, "v_add_co_ci_u32 v0, s[2:3], v1, v2, vcc").operations[0];
    cr_expect(is_register(carry.sdst, OPERAND_SGPR, 2, 2) && is_register(carry.src[2], OPERAND_SGPR, SGPR_VCC_LO, 2));
    struct amdgpu_operation product =
        assembled_for("gfx1201", wide, "v_wmma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]").operations[0];
    cr_expect(product.dst.count == 4 && product.src[0].count == 2);
    cr_expect(decodes("gfx1201", 32, 0xca100100, 0x02000101) && !decodes("gfx1201", 64, 0xca100100, 0x02000101));

    struct amdgpu_operation compare = operation_of("gfx900", "v_cmpx_lt_f32 s[4:5], v1, v2");
    cr_expect(compare.writes_exec && is_register(compare.sdst, OPERAND_SGPR, 4, 2));
    cr_expect_not(operation_of("gfx900", "v_cmp_lt_f32 s[4:5], v1, v2").writes_exec);
}

Test(decode, sdwa_and_op_sel_pick_parts_of_registers)
{
    struct amdgpu_operation sum = operation_of(
        "gfx900", "v_add_u32_sdwa v0, s1, sext(v2) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src1_sel:BYTE_2");
    cr_expect(sum.sdwa.is_used && sum.sdwa.dst_select == SDWA_WORD_1 && sum.sdwa.dst_unused == SDWA_PRESERVE);
    cr_expect(sum.sdwa.source_selects[0] == SDWA_DWORD && sum.sdwa.source_selects[1] == SDWA_BYTE_2);
    cr_expect(!sum.sdwa.sign_extends[0] && sum.sdwa.sign_extends[1]);
    cr_expect(is_register(sum.src[0], OPERAND_SGPR, 1, 1) && is_register(sum.src[1], OPERAND_VGPR, 2, 1));

    struct amdgpu_operation fma = operation_of("gfx900", "v_fma_f16 v0, v1, v2, v3 op_sel:[0,1,0,1]");
    cr_expect(!fma.src[0].high && fma.src[1].high && !fma.src[2].high && fma.dst.high);
    cr_expect_eq(operation_of("gfx942", "v_cvt_sr_fp8_f32 v0, v1, v2 op_sel:[0,0,0,1]").byte_select, 2);
}

Test(decode, dpp_moves_the_second_source_of_a_reversed_shift_before_gfx11)
{
    cr_expect_eq(operation_of("gfx942", "v_lshlrev_b32_dpp v0, v1, v2 row_shl:1").dpp.source, 1);
    cr_expect_eq(operation_of("gfx1100", "v_lshlrev_b32_dpp v0, v1, v2 row_shl:1").dpp.source, 0);
}

Test(decode, agprs_follow_the_vgprs)
{
    struct amdgpu_operation product = operation_of("gfx90a", "v_mfma_f32_4x4x1f32 a[4:7], v1, a2, a[8:11] blgp:3");
    cr_expect(is_register(product.dst, OPERAND_VGPR, FIRST_AGPR + 4, 4) && product.src[2].index == FIRST_AGPR + 8);
    cr_expect(product.src[0].index == 1 && product.src[1].index == FIRST_AGPR + 2 && product.matrix.blgp == 3);
    struct amdgpu_operation store = operation_of("gfx942", "global_store_dword v[0:1], a3, off");
    cr_expect(is_register(store.address, OPERAND_VGPR, 0, 2) && store.data.index == FIRST_AGPR + 3);

    struct amdgpu_operation scaled =
        operation_of("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:13], v[0:3], v20, v21 "
                               "op_sel:[1,0,0] op_sel_hi:[1,1,0] cbsz:4 blgp:2");
    cr_expect(scaled.src[0].count == 4 && scaled.src[1].count == 6 && scaled.src[4].index == 21);
    cr_expect(scaled.matrix.a_scale_row == 3 && scaled.matrix.b_scale_row == 2);
}

Test(decode, cdna_refuses_a_tuple_that_starts_at_an_odd_register)
{
    enum { LOAD_DWORDX2 = 0xdc548000, OFF = 0x7f << 16 };
    cr_expect(decodes("gfx90a", 64, LOAD_DWORDX2, 2 << 24 | OFF));
    cr_expect(decodes("gfx908", 64, LOAD_DWORDX2, 3 << 24 | OFF));
    cr_expect_not(decodes("gfx90a", 64, LOAD_DWORDX2, 3 << 24 | OFF));
}

Test(decode, float_atomics_return_nothing_on_gfx908)
{
    enum { GLOBAL_ADD_F32 = 0xdd348000, GLC = 1 << 16, OFF = 0x7f << 16 };
    cr_expect(decodes("gfx908", 64, GLOBAL_ADD_F32, OFF) && decodes("gfx90a", 64, GLOBAL_ADD_F32 | GLC, OFF));
    cr_expect_not(decodes("gfx908", 64, GLOBAL_ADD_F32 | GLC, OFF));
}

Test(decode, older_memory_operands_follow_their_fields)
{
    struct amdgpu_operation load = operation_of("gfx900", "buffer_load_dword v1, s[0:3], 0 offen lds");
    cr_expect(load.memory.lds && load.dst.kind == OPERAND_NONE && load.address.index == 1);
    cr_expect_eq(operation_of("gfx900", "scratch_load_dword v0, off, s2").address.kind, OPERAND_NONE);
    cr_expect_eq(operation_of("gfx900", "scratch_load_dword v0, v1, off").base.kind, OPERAND_NONE);
    struct amdgpu_operation bare = operation_of("gfx1030", "scratch_load_dword v0, off, off offset:-4");
    cr_expect(bare.address.kind == OPERAND_NONE && bare.base.kind == OPERAND_NONE && bare.memory.offset == -4);
    cr_expect_eq(operation_of("gfx803", "image_load v[0:3], v4, s[0:7] dmask:0xf d16").dst.count, 4);
    cr_expect_eq(operation_of("gfx810", "image_load v[0:1], v4, s[0:7] dmask:0xf d16").dst.count, 2);
    struct amdgpu_operation listed = operation_of("gfx1030", "image_load v0, [v4, v9], s[0:7] dmask:1 dim:2D");
    cr_expect(listed.image_address_count == 2 && listed.image_addresses[1] == 9);
}
