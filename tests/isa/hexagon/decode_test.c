#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "isa/hexagon/decode.h"
#include "isa/hexagon/encode.h"
#include "isa/hexagon/print.h"
#include "semantics/bits.h"
#include "tests/isa/hexagon/assemble.h"

/* Each is written as LLVM prints it, in the order in which LLVM lays it out. */
Test(decode, prints_what_was_assembled)
{
    static const char *const packets[] = {
        "{ r1 = add(r2,#-5) }",
        "{ r3 = ##305419896 }",
        "{ r0 = memw(gp+#8) }",
        "{ r0 = memw(##4275878552) }",
        "{ r17:16 = combine(#1,#2); r23 = memw(r29+#8) }",
        "{ r9 = add(r1,r2); r8 = ##70000; memw(r0+#4) = r9.new }",
        "{ p0 = cmp.eq(r16,#3); if (p0.new) jump:nt 0x0 }",
        "{ allocframe(#16) }",
        "{ if (!p2) dealloc_return }",
        "{ r1 = usr }",
        "{ v0:1 = vcombine(v2,v3) }",
        "{ v5:4.w = vadd(v3:2.w,v7:6.w); vmem(r0+#-1) = v5.new }",
        "{ vtmp.h = vgather(r0,m0,v1.h).h; vmem(r2+#0) = vtmp.new }",
        "{ nop; nop; nop }:endloop01",
    };
    for (size_t i = 0; i < ARRAY_LEN(packets); i++) {
        char buffer[256];
        struct text text = text_in(buffer, sizeof buffer);
        struct hex_packet packet = assemble_packet(packets[i]);
        hex_print_packet(&packet, &text);
        cr_expect_str_eq(buffer, packets[i]);
    }
}

/* LLVM 22 cannot assemble these. */
Test(decode, non_temporal_forms_of_v79)
{
    static const struct {
        uint32_t word;
        const char *text;
    } cases[] = {
        {0xaa05c778, "{ memb(r5++#-1):nt = r7 }"},        {0xaa45c710, "{ memh(r5++#4):nt = r7 }"},
        {0xaa85e70a, "{ if (p2) memw(r5++#4):nt = r7 }"}, {0xaac5e60d, "{ if (!p1) memd(r5++#8):nt = r7:6 }"},
        {0x9405e003, "{ dcfetch(r5+#24):nt }"},           {0xa0c5e000, "{ dczeroa(r5):nt }"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        char buffer[256];
        struct text text = text_in(buffer, sizeof buffer);
        struct hex_packet packet;
        cr_assert_eq(hex_decode((const uint8_t *)&cases[i].word, sizeof cases[i].word, 0, &packet), HEX_DECODED);
        hex_print_packet(&packet, &text);
        cr_expect_str_eq(buffer, cases[i].text);
    }
}

Test(decode, resolves_operands)
{
    struct hex_packet packet = assemble_packet("{ r9 = add(r1,r2); r8 = ##-70000; memw(r0+#-4) = r9.new }");
    const struct hex_instruction *store = &packet.instructions[2];
    cr_assert_eq(packet.count, 3);
    cr_expect_eq(packet.size, 16);
    cr_expect_eq(packet.instructions[1].operands[1], (uint32_t)-70000);
    cr_expect_eq(store->opcode, HEX_S2_storerinew_io);
    cr_expect_eq(store->operands[1], (uint32_t)-4);
    cr_expect_eq(store->operands[store->info->new_value], 9);
    cr_expect_eq(store->producer, 0, "the extender is not counted");
    cr_expect_eq(store->slot, 0);
}

Test(decode, targets_count_from_the_packet)
{
    static const uint8_t code[] = {0x00, 0x40, 0x00, 0x7f, 0xf8, 0xff, 0xff, 0x59}; /* { nop; jump .-16 } */
    struct hex_packet packet;
    cr_assert_eq(hex_decode(code, sizeof code, 0x1000, &packet), HEX_DECODED);
    cr_expect_eq(packet.instructions[1].operands[0], 0xff0);
}

Test(decode, names_what_is_wrong)
{
    enum { MORE = 0x7f004000, LOOP_END = 0x7f008000, LAST = 0x7f00c000 }; /* nops */
    static const struct {
        uint32_t words[5];
        size_t count;
        enum hex_decode_status want;
    } cases[] = {
        {{MORE}, 1, HEX_TRUNCATED},
        {{MORE, MORE, MORE, MORE, LAST}, 5, HEX_TOO_LONG},
        {{MORE, MORE, LOOP_END, LAST}, 4, HEX_STRAY_LOOP_END},
        {{0xffffffff}, 1, HEX_UNKNOWN_OPCODE},
        {{0xa6e0c011}, 1, HEX_MATRIX_OPCODE},     /* mxclracc */
        {{0x9200c1ec}, 1, HEX_MATRIX_OPCODE},     /* activation.ub = mxmem(r0,r1) */
        {{0xd300c0e1}, 1, HEX_RESERVED_REGISTER}, /* add of pairs, into r1 */
        {{0x00004000, LAST}, 2, HEX_STRAY_EXTENDER},
        {{0x0000c000}, 1, HEX_STRAY_EXTENDER},
        {{MORE, 0xa1a0d200}, 2, HEX_NO_PRODUCER}, /* memw(r0+#0) = Nt.new */
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct hex_packet packet;
        cr_expect_eq(hex_decode((const uint8_t *)cases[i].words, 4 * cases[i].count, 0, &packet), cases[i].want,
                     "case %zu", i);
    }
}

Test(decode, every_opcode_is_found_by_its_own_bits)
{
    for (enum hex_opcode opcode = 0; opcode < HEX_OPCODE_COUNT; opcode++) {
        const struct hex_opcode_info *info = &hex_opcodes[opcode];
        struct hex_packet packet = {0}, decoded;
        if (info->flags & HEX_SUBINSTRUCTION)
            hex_append(&packet, HEX_SA1_seti);
        else
            hex_append(&packet, info->flags & HEX_HVX ? HEX_V6_vassign : HEX_A2_tfr);
        hex_append(&packet, opcode)->producer = 0;
        uint8_t code[HEX_MAX_PACKET_BYTES];
        size_t size = hex_encode(&packet, code);
        cr_assert_eq(hex_decode(code, size, 0, &decoded), HEX_DECODED, "%s", hex_opcode_name(opcode));
        cr_assert_eq(decoded.instructions[1].opcode, opcode, "%s", hex_opcode_name(opcode));
    }
}

Test(encode, undoes_decoding)
{
    unsigned short seed[3] = {1};
    int decoded = 0;
    for (int round = 0; round < 200000; round++) {
        uint32_t words[HEX_MAX_WORDS];
        for (int i = 0; i < HEX_MAX_WORDS; i++)
            words[i] = (uint32_t)jrand48(seed);
        struct hex_packet first, second;
        if (hex_decode((const uint8_t *)words, sizeof words, 0x4000, &first) != HEX_DECODED)
            continue;
        uint8_t code[HEX_MAX_PACKET_BYTES];
        cr_assert_eq(hex_encode(&first, code), first.size);
        cr_assert_eq(hex_decode(code, first.size, 0x4000, &second), HEX_DECODED);
        for (int i = 0; i < first.count; i++) {
            const struct hex_instruction *a = &first.instructions[i], *b = &second.instructions[i];
            cr_assert(a->opcode == b->opcode && memcmp(a->operands, b->operands, sizeof a->operands) == 0, "%s",
                      hex_opcode_name(a->opcode));
        }
        decoded++;
    }
    cr_expect_gt(decoded, 10000);
}
