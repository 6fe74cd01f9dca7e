#include "tests/emu/hexagon/core/harness.h"

#include <criterion/criterion.h>

Test(packets, read_before_they_write)
{
    static const struct snippet snippets[] = {
        {"a swap", "{ r0 = r1; r1 = r0 }", "r0=0x22222222 r1=0x11111111"},
        {"a rotation of four", "{ r0 = r1; r1 = r2; r2 = r3; r3 = r0 }", "r0=0x22222222 r2=0x44444444 r3=0x11111111"},
        {"a pair overlaps its sources", "r1:0 = combine(r0,r1)", "r0=0x22222222 r1=0x11111111"},
        {"a load overwrites the other's base", "{ r16 = memw(r16+#0); r1 = memw(r16+#4) }",
         "r16=0x03020100 r1=0x07060504"},
        {"a load sees memory from before the store beside it", "{ r0 = memw(r16+#0); memw(r16+#0) = r0 }",
         "r0=0x03020100 m0=0x11111111"},
        {"an increment is not seen", "{ r0 = memw(r16++#4); r1 = memw(r16+#0) }", "r1=0x03020100 r16=0x80004"},
        {"a jump uses the old register", "r0 = ##1f|{ jumpr r0; r0 = #0 }|r1 = #1|1:", "r0=0 r1=0x22222222"},
        {"USR is read before the packet saturates", "{ r0 = add(r6,r6):sat; r1 = usr }", "r1=0 usr=1"},
        {"a vector swap", "v0 = vsplat(r0)|v1 = vsplat(r1)|{ v0 = v1; v1 = v0 }", "v0=0x22222222 v1=0x11111111"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(packets, predicates)
{
    static const struct snippet snippets[] = {
        {"a comparison writes all ones or none", "{ p0 = cmp.gt(r1,r0); p1 = cmp.gt(r0,r1) }", "p0=0xff p1=0"},
        {".new sees the packet's value, and plain the old",
         "{ p0 = cmp.eq(r0,r0); if (p0.new) r1 = #1; if (p0) r2 = #1 }", "r1=1 r2=0x33333333"},
        {"writes to one predicate are ANDed",
         "r0 = #0x3c|r1 = #0x0f|p1 = r0|p2 = r1|{ p0 = or(p1,p1); p0 = or(p2,p2) }", "p0=0x0c"},
        {".new sees the AND", "{ p0 = cmp.eq(r0,r0); p0 = cmp.eq(r0,r1); if (!p0.new) r2 = #1 }", "p0=0 r2=1"},
        {"only bit 0 is a condition", "r0 = #0xfe|p0 = r0|if (p0) r1 = #1|if (!p0) r2 = #1|r3 = mux(p0,#1,#2)",
         "r1=0x22222222 r2=1 r3=2"},
        {"opposite conditions share a target", "{ if (p0) r0 = add(r0,#1); if (!p0) r0 = add(r0,#2) }",
         "r0=0x11111113"},
        {"an access that is not taken neither faults nor increments",
         "r0 = #0|if (p0) r1 = memw(r0++#4)|if (p0) memw(r0++#4) = r1", "r0=0 r1=0x22222222"},
        {"c4 is the four predicates", "r0 = ##0x80ff0102|p3:0 = r0|p0 = not(p0)|r1 = p3:0",
         "p1=1 p3=0x80 r1=0x80ff01fd"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(packets, new_values_and_extenders)
{
    static const struct snippet snippets[] = {
        {"a store takes a new value", "{ r0 = add(r0,r1); memw(r16+#0) = r0.new }", "m0=0x33333333"},
        {"the producer is counted past an extender",
         "{ r0 = asl(r0,#1); r1 = add(r1,##0x1000000); memw(r16+#0) = r0.new }", "m0=0x22222222"},
        {"a jump compares a new value",
         "{ r0 = add(r0,r0); if (cmp.eq(r0.new,r1)) jump:t 1f }|r2 = #0|1:", "r2=0x33333333"},
        {"an extended offset keeps its low six bits, unscaled", "r0 = add(r16,##-0x12341)|r1 = memw(r0+##0x12345)",
         "r1=0x07060504"},
        {"an absolute address ignores GP", "gp = r16|r0 = memw(gp+#4)|r1 = memw(##0x80008)",
         "r0=0x07060504 r1=0x0b0a0908"},
        {"a .cur load is seen, and kept", "{ v0.cur = vmem(r16+#1); v1 = v0 }", "v0=0x83828180 v1=0x83828180"},
        {"a .tmp load is gone after its packet", "v0 = vsplat(r0)|{ v0.tmp = vmem(r16+#1); v1 = v0 }",
         "v0=0x11111111 v1=0x83828180"},
        {"a .tmp load that is not taken leaves the register",
         "v0 = vsplat(r0)|{ if (p0) v0.tmp = vmem(r16+#1); v1 = v0 }", "v1=0x11111111"},
        {"a vector store takes a new value", "{ v0 = vsplat(r0); vmem(r16+#1) = v0.new }", "m128=0x11111111"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(packets, jumps_and_loops)
{
    static const struct snippet snippets[] = {
        {"of two taken jumps the first wins", "{ if (!p0) jump 1f; jump 2f }|1: r0 = #0|2: r1 = #0", "r0=0 r1=0"},
        {"the second is taken if the first is not", "{ if (p0) jump 1f; jump 2f }|1: r0 = #0|2: r1 = #0",
         "r0=0x11111111 r1=0"},
        {"a call that is not taken leaves LR", "if (p0) call 1f|1:", "r31=0"},
        {"a count of zero runs the body once", "r0 = #0|loop0(1f,r0)|1: { r0 = add(r0,#1) }:endloop0|r1 = lc0",
         "r0=1 r1=0"},
        {"loop 1 waits for loop 0", "r0 = #0|loop1(1f,#4)|1: loop0(2f,#3)|2: { r0 = add(r0,#1) }:endloop0:endloop1",
         "r0=12"},
        {"a loop's end follows SA0 as it changes",
         "r0 = #0|r1 = ##2f|loop0(1f,#4)|1: r0 = add(r0,#16)|2: { p0 = cmp.gt(r0,#32); if (!p0.new) jump:t 3f }|sa0 = "
         "r1|3: { r0 = add(r0,#1) }:endloop0",
         "r0=36"},
        {"a pipelined loop sets P3 after its stages",
         "r0 = #0|p3 = sp2loop0(1f,#5)|1: { if (p3) r0 = add(r0,#1) }:endloop0", "r0=3 p3=0xff usr=0"},
        {"starting a loop keeps the overflow beside it",
         "{ r0 = add(r6,r6):sat; p3 = sp3loop0(1f,#1) }|1:", "usr=0x301"},
        {"a loop that never ends is stopped", "1: jump 1b", "", HEXWAVE_STOPPED},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(packets, frames)
{
    static const struct snippet snippets[] = {
        {"the saved return address is XORed with FRAMEKEY", "framekey = r0|r31 = r2|r30 = r3|allocframe(#16)",
         "m1016=0x44444444 m1020=0x22222222 r30=0x803f8 r29=0x803e8"},
        {"and is restored on return",
         "framekey = r0|call 1f|r1 = #1|jumpr r27|1: allocframe(#16)|r31 = #0|dealloc_return", "r1=1 r29=0x80400"},
        {"a frame may reach FRAMELIMIT", "r0 = add(r29,#-24)|framelimit = r0|allocframe(#16)", "r29=0x803e8"},
        {"but not pass it", "r0 = add(r29,#-24)|framelimit = r0|allocframe(#24)", "r29=0x80400 m1016=0xfbfaf9f8",
         HEXWAVE_BAD_ACCESS},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(packets, stores_land_in_order)
{
    static const struct snippet snippets[] = {
        {"slot 1 before slot 0", "{ memw(r16+#0) = r0; memb(r16+#1) = r1 }", "m0=0x11112211"},
        {"and the other way round", "{ memb(r16+#1) = r1; memw(r16+#0) = r0 }", "m0=0x11111111"},
        {"under :mem_noshuf the load sees the store", "{ memb(r16+#1) = r0; r1 = memw(r16+#0) }:mem_noshuf",
         "r1=0x03021100"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(packets, a_fault_leaves_no_trace)
{
    static const struct snippet snippets[] = {
        {"not in USR or a register", "{ r0 = add(r6,r6):sat; r1 = memw(r27+#0) }", "r0=0x11111111 usr=0",
         HEXWAVE_BAD_ACCESS},
        {"not the first of two stores", "{ memw(r16+#0) = r0; memw(r27+#0) = r1 }", "m0=0x03020100",
         HEXWAVE_BAD_ACCESS},
        {"not a store before a load", "{ memd(r16+#0) = r1:0; r2 = memw(r27+#0) }:mem_noshuf",
         "m0=0x03020100 m4=0x07060504", HEXWAVE_BAD_ACCESS},
        {"an earlier packet's store stays",
         "{ memw(r16+#0) = r0; memw(r16+#4) = r1 }|{ if (p0) memw(r16+#8) = r0; memw(r27+#0) = r1 }", "m0=0x11111111",
         HEXWAVE_BAD_ACCESS},
        {"not an increment", "r0 = add(r16,#2)|r1 = memw(r0++#4)", "r0=0x80002", HEXWAVE_MISALIGNED},
        {"not part of a vector", "r0 = add(r16,#897)|vmemu(r0+#0) = v0", "m900=0x87868584", HEXWAVE_BAD_ACCESS},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}
