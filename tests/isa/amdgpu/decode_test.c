/* The bytes come from LLVM's assembler; what they must decode to is worked out from AMD's manuals. */
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"
#include "semantics/bits.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>

TestSuite(decode, .init = enter_scratch_folder);

static struct amdgpu_instruction assembled(const char *target, const char *source)
{
    write_text("in.s", source);
    char *cursor = must_succeed(RUN("llvm-mc-22", "-triple=amdgcn", "-mattr=+real-true16", "-mcpu", target,
                                    "-show-encoding", "in.s"))
                       .output;
    uint8_t code[AMDGPU_MAX_INSTRUCTION_SIZE];
    size_t size = 0;
    for (cursor = strstr(cursor, "encoding: [") + strlen("encoding: "); *cursor != ']';)
        code[size++] = strtoul(cursor + 1, &cursor, 16);
    struct amdgpu_instruction instruction;
    const struct amdgpu_features *features = features_of(target_named(target));
    cr_assert_not(amdgpu_decode(features, code, size - 1, &instruction), "%s decodes without its last byte", source);
    cr_assert(amdgpu_decode(features, code, size, &instruction), "%s", source);
    cr_assert_eq(instruction.size, size, "%s", source);
    return instruction;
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
