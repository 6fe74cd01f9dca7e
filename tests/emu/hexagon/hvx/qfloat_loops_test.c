/* A peeled loop keeps registers in forms of its own. These loops outlast many slices of a run, which the fuzzer's do
 * not, and must leave every register and the instruction count as the reference does. */
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

enum { INPUT_VECTORS = 64, LANES = 32 };

/* The product is added a trip after it is made, and the sum is read by the next trip. */
static const char trip[] = "r2 = add(r2,#128)\n r2 = and(r2,##8064)\n r3 = add(r0,r2)\n"
                           "v1.qf32 = vadd(v1.qf32,v2.qf32)\n v3 = vmem(r3+#0)\n v2.qf32 = vmpy(v3.sf,v4.sf)\n"
                           "v5.sf = v6.qf32\n v6.qf32 = vsub(v5.sf,v3.sf)\n";

static void write_function(const char *before, const char *after)
{
    FILE *source = fopen("f.s", "w");
    cr_assert_not_null(source);
    fprintf(source, ".globl f\n.type f,@function\nf:\n r2 = #0\n r4 = ##30011\n v4 = vmem(r0+#1)\n");
    fprintf(source, "v1.qf32 = vmpy(v4.sf,v4.sf)\n v2 = v1\n v6 = v1\n %s\n1:\n %s %s\n", before, trip, after);
    for (int v = 1; v <= 6; v++)
        fprintf(source, "vmem(r1++#1) = v%d\n v0.sf = v%d.qf32\n vmem(r1++#1) = v0\n", v, v);
    fprintf(source, ".word 0x6a15c002\n"); /* r2 = c21, the instruction count, which LLVM cannot assemble */
    fprintf(source, "memw(r1+#0) = r2\n jumpr r31\n");
    cr_assert_eq(fclose(source), 0);
}

static void check_against_reference(const char *before, const char *after)
{
    float values[INPUT_VECTORS * LANES];
    for (unsigned seed = 1, i = 0; i < INPUT_VECTORS * LANES; i++)
        values[i] = (float)(rand_r(&seed) % 2001 - 1000) / 777;
    values[5 * LANES] = 1e-30f; /* one trip in 64 is out of the chains' range */
    write_file("in.bin", values, sizeof values);
    write_function(before, after);
    for (int extended = 0; extended < 2; extended++) {
        must_succeed(RUN("llvm-mc-22", "-triple=hexagon", extended ? "-mcpu=hexagonv79" : "-mcpu=hexagonv73", "-mhvx",
                         "-mattr=+hvx-qfloat", "-filetype=obj", "f.s", "-o", "f.o"));
        must_succeed(HEXWAVE("run", "f.o", "--kernel", "f", "--hvx-length", "128", "--host", "scalar", "--arg",
                             "in:in.bin", "--arg", "out:want.bin:u8:1540"));
        must_succeed(HEXWAVE("run", "f.o", "--kernel", "f", "--hvx-length", "128", "--arg", "in:in.bin", "--arg",
                             "out:got.bin:u8:1540", "--expect", "got.bin=want.bin"));
    }
}

TestSuite(qfloat_loops, .init = enter_scratch_folder);

Test(qfloat_loops, closed_by_the_hardware) { check_against_reference("loop0(1f,r4)", "{ nop }:endloop0"); }

Test(qfloat_loops, closed_by_a_jump)
{
    check_against_reference("", "r4 = add(r4,#-1)\n { p0 = cmp.eq(r4,#0); if (!p0.new) jump:t 1b }");
}
