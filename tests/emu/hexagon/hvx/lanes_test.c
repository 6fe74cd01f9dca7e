/* Answers worked out from the definitions, for operations that keep to their lanes. Every host must give them. */
#include "tests/emu/hexagon/hvx/harness.h"

#include <criterion/criterion.h>

/* Each input is a scalar, or every lane of a vector. A pair is two values, its low register first. */
struct answer {
    enum hex_opcode opcode;
    const char *why;
    uint32_t inputs[UOP_INPUTS], outputs[2];
};

static void check_answers(const struct answer *answers, size_t count)
{
    for (enum host host = 0; host < HOST_COUNT; host++)
        for (const struct answer *answer = answers; host_available(host) && answer < answers + count; answer++) {
            struct thread *t = harness_create(host, VREG_BYTES);
            for (unsigned i = 0; i < UOP_INPUTS; i++)
                for (unsigned lane = 0; lane < VREG_BYTES / 4; lane++)
                    t->r[FIRST_INPUT + i] = t->v[FIRST_INPUT + i].u32[lane] = answer->inputs[i];
            harness_run(t, answer->opcode, false);
            for (unsigned i = 0; i < 2; i++)
                cr_expect_eq(t->v[i].u32[0], answer->outputs[i], "%s on %s, %s: output %u is %#x, not %#x",
                             hex_opcode_name(answer->opcode), host_name(host), answer->why, i, t->v[i].u32[0],
                             answer->outputs[i]);
            cr_expect_eq(t->c[CONTROL_USR], 0, "HVX saturation leaves USR alone");
            harness_destroy(t);
        }
}

Test(hvx_lanes, sums)
{
    static const struct answer answers[] = {
        {HEX_V6_vaddb, "no carry crosses bytes", {0x00ff80ff, 0x00018001}, {0}},
        {HEX_V6_vaddhsat, "both limits", {0x80007fff, 0xffff0001}, {0x80007fff}},
        {HEX_V6_vaddwsat, "the upper limit", {0x7fffffff, 1}, {0x7fffffff}},
        {HEX_V6_vsubwsat, "0 - INT_MIN", {0, 0x80000000}, {0x7fffffff}},
        {HEX_V6_vsubuwsat, "stops at zero", {1, 2}, {0}},
        {HEX_V6_vaddububb_sat, "the second source is signed", {0xff011080, 0x01fef07f}, {0xff0000ff}},
        {HEX_V6_vaddubh, "even bytes go low, odd bytes high", {0x04ff02ff, 0x100120ff}, {0x010001fe, 0x00140022}},
        {HEX_V6_vavguw, "the sum has 33 bits", {0xffffffff, 0xfffffffe}, {0xfffffffe}},
        {HEX_V6_vavghrnd, "-1/2 rounds up to 0, 1/2 to 1", {0x0001ffff, 0}, {0x00010000}},
        {HEX_V6_vnavgub, "(0 - 255) / 2 and (255 - 0) / 2 round down", {0x0000ff00, 0x000000ff}, {0x00007f80}},
        {HEX_V6_vabsdiffh, "the result is unsigned", {0x00037fff, 0x00058000}, {0x0002ffff}},
        {HEX_V6_vabsh, "the most negative value wraps", {0xffff8000}, {0x00018000}},
        {HEX_V6_vabsh_sat, "unless it saturates", {0xffff8000}, {0x00017fff}},
        {HEX_V6_vaddcarry, "the carry in ripples out", {0x000000ff, 0xffffffff, 0}, {0, 0xffffffff}},
        {HEX_V6_vaddcarry, "only the lowest byte's flag is a carry", {0xffffff00, 1, 2}, {3, 0}},
        {HEX_V6_vsubcarryo, "the carry means no borrow", {5, 5}, {0, 0xffffffff}},
        {HEX_V6_vaddcarrysat, "only the whole sum saturates", {0x80000000, 0xffffffff, 0xff}, {0x80000000}},
        {HEX_V6_vsatdw, "2^31 does not fit", {0, 0x80000000}, {0x7fffffff}},
        {HEX_V6_vnormamth, "0 and -1 are all sign", {0xffff0000}, {0x000f000f}},
        {HEX_V6_vcl0h, "zero has sixteen", {0x00000100}, {0x00100007}},
        {HEX_V6_vpopcounth, "each half apart", {0xffff8101}, {0x00100003}},
    };
    check_answers(answers, ARRAY_LEN(answers));
}

Test(hvx_lanes, predicates)
{
    static const struct answer answers[] = {
        {HEX_V6_vgth, "signed, with a flag for each byte", {0x00018000, 0}, {0xffff0000}},
        {HEX_V6_vgtuh_xor, "unsigned", {0x00ff00ff, 0x00008000, 0}, {0x00ffff00}},
        {HEX_V6_vaddwq, "flags choose bytes of the word's sum", {0x000000ff, 0x0000ff00, 1}, {0x000001ff}},
        {HEX_V6_vswap, "the low register is the mux", {0xff0000ff, 0x11111111, 0x22222222}, {0x11222211, 0x22111122}},
        {HEX_V6_vandvrt, "any bit in common sets a flag", {0x0f0f0f0f, 0x10080100}, {0x00ffff00}},
        {HEX_V6_shuffeqh, "even flags of Qt, then of Qs", {0x00ff0000, 0xff0000ff}, {0xff0000ff}},
    };
    check_answers(answers, ARRAY_LEN(answers));
}

Test(hvx_lanes, shifts)
{
    static const struct answer answers[] = {
        {HEX_V6_vaslh, "a scalar count is modulo 16", {0x80014001, 17}, {0x00028002}},
        {HEX_V6_vaslwv, "0x3f is -1, an arithmetic shift right", {0x80000000, 0x3f}, {0xc0000000}},
        {HEX_V6_vaslwv, "0x20 is -32", {0x80000000, 0x20}, {0xffffffff}},
        {HEX_V6_vasrwv, "bits above the sixth are ignored", {0x100, 0xffffffc4}, {0x10}},
        {HEX_V6_vlsrhv, "five bits: -1 and -16 shift left", {0xffff4001, 0x0010001f}, {0x00008002}},
        {HEX_V6_vrotr, "by 36 is by 4", {0x12345678, 36}, {0x81234567}},
        {HEX_V6_vasr_into,
         "dropped bits overlay the low word",
         {0x11111111, 0, 0x800000ab, 8},
         {0xab111111, 0xff800000}},
        {HEX_V6_valign4, "Vu moves up, and Vv follows", {0x11111111, 0x22222222, 5}, {0x11111122}},
        {HEX_V6_vsathub, "Vv is even and Vu odd", {0x01000001, 0xffff0002}, {0xff000102}},
        {HEX_V6_vroundwh, "a tie rounds up, then saturates", {0x7fff8000, 0xfffe8000}, {0x7fffffff}},
        {HEX_V6_vasrwhsat, "four bits of count", {0x40, 0x20, 0x14}, {0x00040002}},
        {HEX_V6_vasrhubsat, "three bits of count", {0x40, 0x20, 0x0c}, {0x00000402}},
        {HEX_V6_vasrwhrndsat, "rounding does not wrap", {0x7fffffff, 0x4000, 15}, {0x7fff0001}},
        {HEX_V6_vasrwhrndsat, "a count of zero adds nothing", {1, 3, 0}, {0x00010003}},
        {HEX_V6_vasruhubrndsat, "nor does unsigned rounding wrap", {0xffff, 3, 1}, {0x0000ff02}},
        {HEX_V6_vasrwh, "wraps without :sat", {0x123450, 0xabcde0, 4}, {0x2345bcde}},
        {HEX_V6_vasrvwuhsat, "a count for each half", {0x100, 0x100, 0x00080014}, {0x00010010}},
    };
    check_answers(answers, ARRAY_LEN(answers));
}

Test(hvx_lanes, products)
{
    static const struct answer answers[] = {
        {HEX_V6_vzb, "even bytes go low, odd bytes high", {0x04030281}, {0x00030081, 0x00040002}},
        {HEX_V6_vmpybus, "likewise for products", {0x040302ff, 0x0a0a0aff}, {0x001eff01, 0x00280014}},
        {HEX_V6_vmpyhus, "-32768 by 65535", {0x00028000, 0x0003ffff}, {0x80008000, 6}},
        {HEX_V6_vmpyhvsrs, "-1 squared saturates; a tie rounds up", {0x00018000, 0x40008000}, {0x00017fff}},
        {HEX_V6_vmpyhss, "truncation is downward", {0xffff8000, 0x40008000}, {0xffff7fff}},
        {HEX_V6_vmpyhsat_acc,
         "each word saturates",
         {0x7fffffff, 0x80000000, 0xffff0001, 0x00010001},
         {0x7fffffff, 0x80000000}},
        {HEX_V6_vmpabus, "1*2 + 3*4, and 2*5 + 4*-1", {0x0201, 0x0403, 0xff050402}, {14, 6}},
        {HEX_V6_vmpauhb, "65535*-1 + 1*2", {0xffff, 1, 0x000002ff}, {0xffff0003, 0}},
        {HEX_V6_vmpyihb, "the first two halves take bytes 0 and 1", {0x00030002, 0x7f7fff05}, {0xfffd000a}},
        {HEX_V6_vmpyewuh, "-65536 * 65535 >> 16", {0xffff0000, 0x1234ffff}, {0xffff0001}},
        {HEX_V6_vmpyowh_rnd_sacc, "-1 squared in Q31 saturates", {0, 0x80000000, 0x80000000}, {0x7fffffff}},
        {HEX_V6_vmpyowh_rnd_sacc, "(0x8000 + 0x4000) / 2^15 rounds up", {0x8000, 0x4000, 0x00010000}, {2}},
        {HEX_V6_vmpyowh_64_acc, "completes 0x10001 squared", {0x00010000, 1, 0x00010001, 0x00010001}, {0x00020001, 1}},
        {HEX_V6_vlut4, "the top two bits choose", {0xc0004000, 0x00020001, 0x00040003}, {0x00040002}},
        {HEX_V6_vmpsuhuhsat, "(4 * 0x8000 - 2 * 0x8000) >> 16", {4, 0x8000, 0, 2}, {1}},
    };
    check_answers(answers, ARRAY_LEN(answers));
}

Test(hvx_lanes, reductions)
{
    static const struct answer answers[] = {
        {HEX_V6_vrmpybus, "pairs of products do not saturate", {0xffffffff, 0x80808080}, {(uint32_t)-130560}},
        {HEX_V6_vrmpyub_acc, "the sum wraps", {0xffffffff, 0xffffffff, 0xffffffff}, {4 * 255 * 255 - 1}},
        {HEX_V6_vrmpybv, "-128 squared, four times", {0x80808080, 0x80808080}, {0x10000}},
        {HEX_V6_vdmpybus, "-65280 wraps in a half", {0xffff, 0x8080}, {0x0100}},
        {HEX_V6_vdmpyhsat, "two products of 2^30", {0x80008000, 0x80008000}, {0x7fffffff}},
        {HEX_V6_vdmpyhsat_acc, "only the whole sum saturates", {0x80000000, 0x80008000, 0x80008000}, {0}},
        {HEX_V6_vdmpyhsusat_acc,
         "the products sum to -2^32 + 2^16",
         {0x7fffffff, 0x80008000, 0xffffffff},
         {0x8000ffff}},
        {HEX_V6_vdmpyhisat,
         "the odd half of the low register, the even of the high",
         {0x00020009, 0x00090003, 0x0064000a},
         {320}},
        {HEX_V6_vtmpyhb, "1 2 3 4 by 10, 100 and 1", {0x00020001, 0x00040003, 0x640a}, {213, 324}},
        {HEX_V6_vdsaduh, "|1-5| + |9-2|, and |9-5| + |0-2|", {0x00090001, 0, 0x00020005}, {11, 6}},
        {HEX_V6_vrmpybusi, "2 - 5, and 4 - 7", {0x04030201, 0x08070605, 0xff000001, 1}, {(uint32_t)-3, (uint32_t)-3}},
        {HEX_V6_vrsadubi, "1 to 4, and 3 to 6, against zero", {0x04030201, 0x08070605, 0, 0}, {10, 18}},
        {HEX_V6_v6mpyvubs10,
         "a first tap of -512 on pixels 2 and 4",
         {0x04030201, 0x08070605, 0, 0x02000000, 0},
         {(uint32_t)-1024, (uint32_t)-2048}},
    };
    check_answers(answers, ARRAY_LEN(answers));
}
