#include "tests/emu/hexagon/core/harness.h"

#include <criterion/criterion.h>

Test(memory, elements)
{
    static const struct snippet snippets[] = {
        {"signed and unsigned", "r0 = memb(r16+#128)|r1 = memub(r16+#128)|r2 = memh(r16+#128)|r3 = memuh(r16+#128)",
         "r0=-128 r1=128 r2=0xffff8180 r3=0x8180"},
        {"a pair, low word first", "r1:0 = memd(r16+#8)|memd(r16+#0) = r3:2",
         "r0=0x0b0a0908 r1=0x0f0e0d0c m0=0x33333333 m4=0x44444444"},
        {"bytes widen to halves", "r0 = membh(r16+#128)|r3:2 = memubh(r16+#128)",
         "r0=0xff81ff80 r2=0x00810080 r3=0x00830082"},
        {"a FIFO load enters at the top", "r1:0 = memh_fifo(r16+#2)", "r0=0x22221111 r1=0x03022222"},
        {"a high half is stored", "r0 = ##0xabcd0000|memh(r16+#0) = r0.h", "m0=0x0302abcd"},
        {"a memop wraps within its element", "memb(r16+#0) -= #1|memh(r16+#4) = setbit(#15)",
         "m0=0x030201ff m4=0x07068504"},
        {"dczeroa clears its whole line", "r0 = add(r16,#37)|dczeroa(r0)", "m28=0x1f1e1d1c m32=0 m60=0 m64=0x43424140"},
        {"a locked store needs a reservation, and uses it up",
         "memw_locked(r16,p0) = r0|r2 = memw_locked(r16)|memw_locked(r16,p1) = r1|memw_locked(r16,p2) = r3",
         "p0=0 p1=0xff p2=0 r2=0x03020100 m0=0x22222222"},
        {"and fails if the word has changed", "r2 = memw_locked(r16)|memb(r16+#3) = r0|memw_locked(r16,p0) = r1",
         "p0=0 m0=0x11020100"},
        {"a locked pair", "r3:2 = memd_locked(r16)|memd_locked(r16,p0) = r1:0", "p0=0xff m0=0x11111111 m4=0x22222222"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(memory, addresses)
{
    static const struct snippet snippets[] = {
        {"a scaled index", "r0 = #3|r1 = memw(r16+r0<<#2)|r2 = memub(r0<<#1+##0x80001)", "r1=0x0f0e0d0c r2=7"},
        {"an absolute address can be kept", "r0 = memub(r1=##0x80005)", "r0=5 r1=0x80005"},
        {"a circular buffer wraps forward", "r0 = #12|m1 = r0|cs1 = r16|r1 = add(r16,#8)|r2 = memw(r1++#8:circ(m1))",
         "r2=0x0b0a0908 r1=0x80004"},
        {"and back, by the elements that the modifier holds",
         "r0 = ##0xf0fe000c|m0 = r0|cs0 = r16|r2 = memh(r16++I:circ(m0))", "r16=0x8000a"},
        {"the low half of an address is reversed", "r0 = ##0x4000|m0 = r0|r1 = ##0x82000|r2 = memw(r1++m0:brev)",
         "r2=0x07060504 r1=0x86000"},
        {"vmem drops the low bits, and vmemu does not", "r0 = add(r16,#5)|v0 = vmem(r0+#1)|v1 = vmemu(r0++#1)",
         "v0=0x83828180 v1=0x08070605 r0=0x80085"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

/* The loops make one access succeed before it fails, so that its TLB entry is filled. */
Test(memory, faults)
{
    static const struct snippet snippets[] = {
        {"a load reaches the last word and no further", "1: r0 = memw(r16++#4)|jump 1b", "r0=0xfffefdfc r16=0x80400",
         HEXWAVE_BAD_ACCESS},
        {"a store the first byte and no further", "r0 = #9|1: memb(r16+#3) = r0|r16 = add(r16,#-1)|jump 1b",
         "m0=0x09090909 r16=0x7fffc", HEXWAVE_BAD_ACCESS},
        {"a vector the last byte and no further", "1: v0 = vmemu(r16+#0)|r16 = add(r16,#1)|jump 1b", "r16=0x80381",
         HEXWAVE_BAD_ACCESS},
        {"a misaligned half", "1: r0 = memh(r16+#0)|r16 = add(r16,#1)|jump 1b", "r16=0x80001", HEXWAVE_MISALIGNED},
        {"a pair on an odd word", "1: memd(r16+#0) = r1:0|r16 = add(r16,#4)|jump 1b", "m8=0x0b0a0908",
         HEXWAVE_MISALIGNED},
        {"a misaligned jump", "r0 = add(pc,#2)|jumpr r0", "", HEXWAVE_MISALIGNED},
        {"code cannot be written", "r0 = pc|memw(r0+#0) = r0", "", HEXWAVE_BAD_ACCESS},
        {"masked bytes cannot fault", "q0 = vsetq(r27)|if (q0) vmem(r27+#0) = v0|dcfetch(r27+#0)", ""},
        {"a supervisor instruction", "r0 = ssr", "", HEXWAVE_BAD_INSTRUCTION},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

/* The first loop steps through every misalignment. The second stops short of the word that would cross the end. */
Test(memory, misaligned_accesses_can_be_allowed_and_stay_bounded)
{
    struct code code = assemble("r4 = #0|r5 = r16|loop0(1f,#8)|1: r5 = add(r5,#1)|r3:2 = memd(r5+#0)|"
                                "{ r4 = add(r4,r3) }:endloop0|memd(r5+#0) = r1:0|r5 = add(r16,#1)|memw(r5+#0) = r4|"
                                "r5 = add(r16,#1002)|2: memw(r5++#4) = r0|jump 2b");
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        harness->t->machine.allow_misaligned = true;
        cr_expect_eq(hexagon_run_raw(harness->t, DATA_BYTES), HEXWAVE_BAD_ACCESS);
        /* Byte 0 of the sum is 5 + 6 + ... + 12 = 0x44, and each byte above is 8 more. */
        harness_expect(harness, "m1=0x5c544c44 m8=0x11111111 m1016=0x11111111 m1020=0xfffe1111", "misaligned");
        harness_destroy(harness);
    }
}
