#include "emu/hexagon/opcodes/describe.h"
#include "isa/hexagon/opcode.h"
#include "tests/emu/hexagon/core/harness.h"

#include <criterion/criterion.h>

Test(scalar, arithmetic)
{
    static const struct snippet snippets[] = {
        {"a plain sum wraps and sets nothing", "r0 = add(r6,r6)", "r0=0xeeeeeeee usr=0"},
        {"saturation sets the overflow bit", "r0 = add(r6,r6):sat", "r0=0x7fffffff usr=1"},
        {"which is sticky", "r0 = satub(r7)|r1 = add(r1,r1):sat", "r0=0 r1=0x44444444 usr=1"},
        {"the most negative word has no opposite", "r0 = ##0x80000000|r1 = abs(r0)|r2 = abs(r0):sat",
         "r1=0x80000000 r2=0x7fffffff"},
        {"a carry goes in and out",
         "r1:0 = combine(#-1,#-1)|r3:2 = combine(#0,#0)|p0 = not(p0)|r1:0 = add(r1:0,r3:2,p0):carry",
         "r0=0 r1=0 p0=0xff"},
        {"halves are added at the top", "r0 = add(r6.h,r6.l):sat:<<16|r1 = sub(r1.l,r2.h)",
         "r0=0x7fff0000 r1=0xffffeeef"},
        {"cround ties to even, round upward",
         "r0 = #10|r1 = cround(r0,#2)|r2 = round(r0,#2)|r0 = #14|r3 = cround(r0,#2)", "r1=2 r2=3 r3=4"},
        {"clip is not saturation", "r0 = clip(r0,#4)|r1 = clip(r7,#4)", "r0=15 r1=-16 usr=0"},
        {"USR and GP have bits that cannot be set", "r0 = #-1|usr = r0|gp = r0|r1 = usr|r2 = gp",
         "r1=0x3ecfff3f r2=0xffffffc0"},
        {"c21 counts the instructions so far", "{ nop; nop }|nop|.word 0x6a15c000 // r0 = c21", "r0=3"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(scalar, shifts_and_fields)
{
    static const struct snippet snippets[] = {
        {"a negative count shifts the other way", "r0 = #-4|r1 = asl(r7,r0)|r2 = lsl(r7,r0)|r3 = lsr(r7,r0)",
         "r1=0xf8888888 r2=0x08888888 r3=0x88888880"},
        {"a count has seven bits", "r0 = #0xa0|r1 = asr(r7,r0)|r0 = #64|r3:2 = lsr(r7:6,r0)", "r1=-1 r2=0 r3=0"},
        {"a shift saturates even when every bit is lost", "r0 = #63|r1 = #-2|r1 = asl(r1,r0):sat",
         "r1=0x80000000 usr=1"},
        {"an empty field is zero", "r0 = extract(r7,#0,#3)|r1 = extract(r7,#4,#0)|r2 = extractu(r7,#8,#28)",
         "r0=0 r1=-8 r2=8"},
        {"an insert at a negative offset clears all",
         "r3:2 = combine(#4,#-1)|r0 = insert(r1,r3:2)|r1 = insert(r7,#8,#4)", "r0=0 r1=0x22222882"},
        {"counts of nothing", "r0 = #0|r1 = cl0(r0)|r2 = ct0(r0)|r3 = normamt(r0)|r4 = clb(r7)",
         "r1=32 r2=32 r3=0 r4=1"},
        {"bits and bytes reversed", "r0 = ##0x12345678|r1 = brev(r0)|r2 = swiz(r0)", "r1=0x1e6a2c48 r2=0x78563412"},
        {"the high word is interleaved to odd bits", "r1:0 = combine(#3,#4)|r1:0 = interleave(r1:0)", "r0=0x1a r1=0"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(scalar, lanes)
{
    static const struct snippet snippets[] = {
        {"lanes wrap without carrying", "r1:0 = vaddub(r7:6,r7:6)", "r0=0xeeeeeeee r1=0x10101010 usr=0"},
        {"each saturates on its own side", "r1:0 = vaddh(r7:6,r7:6):sat", "r0=0x7fff7fff r1=0x80008000 usr=1"},
        {"averages round down, up or to even",
         "r1:0 = combine(#3,#1)|r3:2 = combine(#0,#0)|r5:4 = vavgw(r1:0,r3:2):crnd|r7:6 = vavgw(r1:0,r3:2):rnd|r1:0 = "
         "vavgw(r1:0,r3:2)",
         "r4=0 r5=2 r6=1 r7=2 r0=0 r1=1"},
        {"a lane sets a bit for each of its bytes", "p0 = vcmph.gt(r7:6,r1:0)|p1 = vcmph.gtu(r7:6,r1:0)",
         "p0=0x0f p1=0xff"},
        {"narrowing packs from the low lane", "r0 = vsathub(r7:6)|r1 = vsathb(r7:6)", "r0=0x0000ffff r1=0x80807f7f"},
        {"a search keeps the first of equals, with its address", "r1:0 = combine(#0,#0)|r1:0 = vrmaxh(r3:2,r16)",
         "r0=0x4444 r1=0x80004"},
        {"an align takes the top of the second operand first", "r1:0 = valignb(r3:2,r1:0,#5)",
         "r0=0x33222222 r1=0x44333333"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(scalar, multiplies)
{
    static const struct snippet snippets[] = {
        {"signed, unsigned and mixed high words", "r0 = #-1|r1 = mpy(r0,r0)|r2 = mpyu(r0,r0)|r3 = mpysu(r0,r0)",
         "r1=0 r2=0xfffffffe r3=-1"},
        {"-1 squared overflows Q31",
         "r0 = ##0x8000|r1 = mpy(r0.l,r0.l):<<1|r2 = mpy(r0.l,r0.l):<<1:sat|r5:4 = mpy(r0.l,r0.l):<<1",
         "r1=0x80000000 r2=0x7fffffff r4=0x80000000 r5=0"},
        {"only the sum saturates, not the product", "r0 = ##0x8000|r1 = #-1|r1 += mpy(r0.l,r0.l):<<1:sat",
         "r1=0x7fffffff usr=0"},
        {"(1 + 2i)(3 + 4i), and by the conjugate",
         "r0 = ##0x20001|r1 = ##0x40003|r3:2 = cmpy(r0,r1):sat|r5:4 = cmpy(r0,r1*):sat", "r2=-5 r3=10 r4=11 r5=2"},
        {"a complex product of words needs 65 bits", "r0 = ##0x80000000|r1 = r0|r2 = cmpyiw(r1:0,r1:0):<<1:sat",
         "r2=0x7fffffff usr=1"},
        {"a word by a half drops 16 bits",
         "r1:0 = combine(#-1,##0x30000)|r3:2 = combine(#1,#5)|r1:0 = vmpyweh(r1:0,r3:2):sat", "r0=15 r1=-1"},
        {"signed bytes by unsigned ones", "r1:0 = combine(#1,#-1)|r1:0 = vrmpybsu(r1:0,r1:0)", "r0=-1020 r1=1"},
        {"polynomials do not carry", "r0 = #3|r1:0 = pmpyw(r0,r0)", "r0=5 r1=0"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(scalar, floats)
{
    static const struct snippet snippets[] = {
        {"an exact sum raises nothing", "r0 = ##0x3f800000|r1 = sfadd(r0,r0)", "r1=0x40000000 usr=0"},
        {"a NaN result is all ones", "r0 = ##0x7f800000|r1 = sfsub(r0,r0)", "r1=0xffffffff usr=2"},
        {"a quiet NaN is not invalid", "r0 = ##0x7fc00001|r1 = sfmpy(r0,r0)|p0 = sfcmp.gt(r0,r0)",
         "r1=0xffffffff usr=0"},
        {"USR picks the rounding", "r0 = ##0xc00000|usr = r0|r0 = ##0x3f800000|r1 = #1|r1 = sfadd(r0,r1)",
         "r1=0x3f800001 usr=0xc00020"},
        {"overflow is also inexact", "r0 = ##0x7f000000|r1 = sfmpy(r0,r0)", "r1=0x7f800000 usr=0x28"},
        {"a library step stops short of infinity, in silence", "r0 = ##0x7f000000|r1 = #0|r1 += sfmpy(r0,r0):lib",
         "r1=0x7f7fffff usr=0"},
        {"a number beats a NaN, and -0 is the lesser zero",
         "r0 = #-1|r1 = sfmax(r0,r1)|r2 = #0|r3 = ##0x80000000|r2 = sfmin(r2,r3)", "r1=0x22222222 r2=0x80000000"},
        {"-0.25 is invalid as unsigned", "r0 = ##0xbe800000|r1 = convert_sf2uw(r0):chop", "r1=0 usr=2"},
        {"-0 is not", "r0 = ##0x80000000|r1 = convert_sf2uw(r0)", "r1=0 usr=0"},
        {"NaN converts to -1", "r0 = ##0x7fc00000|r1 = convert_sf2w(r0)", "r1=-1 usr=2"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}

Test(scalar, every_user_opcode_is_executed)
{
    for (uint32_t opcode = 0; opcode < HEX_OPCODE_COUNT; opcode++) {
        hexwave_opcode description;
        cr_assert(hexagon_describe_opcode(target_named("hexagonv81"), opcode, &description));
        cr_expect_neq(description.executed, description.out_of_scope, "%s", description.name);
    }
}
