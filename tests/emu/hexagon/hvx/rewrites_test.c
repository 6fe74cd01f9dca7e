/* The interpreter reorders, forwards and drops vector instructions. Long random runs over a few registers make
 * every kind of dependency frequent, and must end as they do in the reference. */
#include "semantics/bits.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROGRAMS = 60, PACKETS = 150, VECTORS = 8, BUFFER_BYTES = 8192 };

/* V is any vector, W a pair, R a scalar from r2 to r4, A an address in r5 or r6, Q a predicate and N a digit below 4. X
 * is one vector throughout its packet. */
static const char *const packets[] = {
    "V = V",
    "V = V",
    "W = vcombine(V,V)",
    "V.w = vadd(V.w,V.w)",
    "V.h = vsub(V.h,V.h)",
    "W.h = vsub(W.h,W.h)",
    "V.w += vrmpy(V.ub,R.b)",
    "V.uw += vrmpy(V.ub,V.ub)",
    "W.h += vmpy(V.ub,R.b)",
    "W.h += vmpa(W.ub,R.b)",
    "W.w = vmpy(V.h,V.h)",
    "V = valign(V,V,R)",
    "V = vlalign(V,V,#N)",
    "V.b = vpacke(V.h,V.h)",
    "W = vshuff(V,V,R)",
    "vshuff(v1,v2,R)",
    "V.w = vadd(V.w,V.w,Q):carry",
    "Q = vcmp.gt(V.b,V.b)",
    "V = vmux(Q,V,V)",
    "V.qf32 = vadd(V.qf32,V.sf)",
    "R = vextract(V,R)",
    "R = #N3",
    "R = R",
    "r3:2 = combine(#N,#N1)",
    "R = add(R,#N)",
    "R = xor(R,R)",
    "R = memw(A+#N00)",
    "r3:2 = memd(r0+#8)",
    "A = add(r0,#N00)",
    "A = add(r1,#-N20)",
    "V = vmem(A+#N)",
    "V = vmem(A+#N)",
    "V = vmemu(A+#N)",
    "V = vmem(r6++#1)\n r6 = r0",
    "vmem(A+#N) = V",
    "vmemu(A+#N) = V",
    "if (Q) vmem(A+#N) = V",
    "{ X.cur = vmem(A+#N); v7.w = vadd(X.w,V.w) }",
    "{ X.tmp = vmem(A+#N); v7.w += vrmpy(X.ub,R.b) }",
    "{ X.h = vadd(V.h,V.h); vmem(A+#N) = X.new }",
    "{ v0 = v1; v1 = v0 }",
    "p0 = tstbit(R,#N)\n if (p0) V = vmem(A+#N)",
};

static void write_packet(FILE *source, unsigned *seed)
{
    int shared = rand_r(seed) % (VECTORS - 1);
    for (const char *next = packets[rand_r(seed) % ARRAY_LEN(packets)]; *next; next++) {
        int drawn = rand_r(seed) % 840;
        switch (*next) {
        case 'V': fprintf(source, "v%d", drawn % VECTORS); break;
        case 'X': fprintf(source, "v%d", shared); break;
        case 'W': fprintf(source, "v%d:%d", drawn % VECTORS | 1, drawn % VECTORS & ~1); break;
        case 'R': fprintf(source, "r%d", 2 + drawn % 3); break;
        case 'A': fprintf(source, "r%d", 5 + drawn % 2); break;
        case 'Q': fprintf(source, "q%d", drawn % 2); break;
        case 'N': fprintf(source, "%d", 1 + drawn % 3); break;
        default: fputc(*next, source);
        }
    }
    fputc('\n', source);
}

/* Each program starts from fresh vectors, runs twice so that its TLB entries are filled, and stores what it leaves. */
static void write_programs(const char *path)
{
    FILE *source = fopen(path, "w");
    cr_assert_not_null(source);
    fprintf(source, ".globl f\n.type f,@function\nf:\n r7 = r1\n r1 = add(r0,#1024)\n r5 = r0\n r6 = r0\n");
    fprintf(source, "r8 = add(r0,#%d)\n", BUFFER_BYTES / 2);
    for (unsigned seed = 1, program = 0; program < PROGRAMS; program++) {
        for (int v = 0; v < VECTORS; v++)
            fprintf(source, "v%d = vmem(r8+#%d)\n", v, v);
        fprintf(source, "loop0(1f,#2)\n1:\n");
        for (int i = 0; i < PACKETS; i++)
            write_packet(source, &seed);
        fprintf(source, "{ nop }:endloop0\n");
        for (int v = 0; v < VECTORS; v++)
            fprintf(source, "vmem(r7++#1) = v%d\n", v);
        for (int r = 2; r <= 4; r++)
            fprintf(source, "v0 = vsplat(r%d)\n vmem(r7++#1) = v0\n", r);
    }
    fprintf(source, "jumpr r31\n");
    cr_assert_eq(fclose(source), 0);
}

static void check_against_reference(const char *cpu, const char *length)
{
    unsigned char bytes[BUFFER_BYTES];
    for (unsigned seed = 1, i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(rand_r(&seed) >> 8);
    write_file("in.bin", bytes, sizeof bytes);
    write_programs("f.s");
    must_succeed(
        RUN("llvm-mc-22", "-triple=hexagon", cpu, "-mhvx", "-mattr=+hvx-qfloat", "-filetype=obj", "f.s", "-o", "f.o"));
    must_succeed(HEXWAVE("run", "f.o", "--kernel", "f", "--hvx-length", length, "--host", "scalar", "--arg",
                         "inout:in.bin:want-memory.bin", "--arg", "out:want.bin:u8:90000"));
    must_succeed(HEXWAVE("run", "f.o", "--kernel", "f", "--hvx-length", length, "--arg", "inout:in.bin:memory.bin",
                         "--arg", "out:got.bin:u8:90000", "--expect", "memory.bin=want-memory.bin", "--expect",
                         "got.bin=want.bin"));
}

TestSuite(hvx_rewrites, .init = enter_scratch_folder);

Test(hvx_rewrites, match_the_reference) { check_against_reference("-mcpu=hexagonv73", "128"); }
Test(hvx_rewrites, match_the_reference_at_64_bytes) { check_against_reference("-mcpu=hexagonv73", "64"); }
Test(hvx_rewrites, match_the_reference_with_hidden_bits) { check_against_reference("-mcpu=hexagonv79", "128"); }
