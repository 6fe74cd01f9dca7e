/* What the fuzzer cannot see of the compiled tier: limits, reports, counts, and changes to code and memory. */
#include "emu/compiler/control.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/runtime/guest.h"
#include "tests/emu/hexagon/core/harness.h"

#include <criterion/criterion.h>

enum { OTHER_DATA = 0x90000 };

static const unsigned WRITABLE_CODE = ACCESS_READ | ACCESS_WRITE | ACCESS_EXECUTE;

struct bench {
    struct harness *harness;
    struct compiler *compiler;
    struct run run;
    atomic_bool is_interrupted;
    hexwave_error error;
};

static enum outcome finish(void *context, struct thread *t, const struct request *request, hexwave_error *error)
{
    (void)context, (void)t, (void)request, (void)error;
    return OUTCOME_FINISHED;
}

static void set_up(struct bench *bench, struct code code, unsigned code_access, enum compile_mode mode)
{
    if (host_best() == HOST_scalar)
        cr_skip_test("only the vector hosts compile");
    *bench = (struct bench){harness_create(code, code_access, host_best()), compiler_create(host_best())};
    cr_assert_not_null(bench->compiler);
    compiler_enable(bench->compiler, mode);
    bench->harness->t->machine.serve = finish;
}

static void tear_down(struct bench *bench)
{
    cr_expect_null(compiler_problem(bench->compiler), "%s", compiler_problem(bench->compiler));
    harness_destroy(bench->harness);
    compiler_destroy(bench->compiler);
}

/* From the start, to a trap. `wanted` has the limits and the counts. */
static bool launch(struct bench *bench, bool compiles, struct run wanted)
{
    bench->run = wanted;
    bench->run.limits.interrupted = &bench->is_interrupted;
    harness_reset(bench->harness, CODE);
    compiler_begin_run(bench->compiler, &bench->run, !compiles);
    const bool finished =
        hexagon_run_launch(bench->harness->t, &bench->run, (struct given_registers){0}, &bench->error);
    compiler_end_run(bench->compiler);
    return finished;
}

static void expect_mostly_compiled(const struct bench *bench)
{
    cr_expect_gt(bench->run.compiled_instructions, bench->run.limits.instructions / 2);
}

static void map(struct bench *bench, uint32_t base, uint8_t *data, size_t size, unsigned allowed)
{
    if (space_find(&bench->harness->space, base))
        space_remove(&bench->harness->space, base);
    cr_assert(space_add(&bench->harness->space, (struct region){base, size, data, allowed, "mapped"}, &bench->error));
}

/* Each trip has 7 instructions, so the 100,003rd is the second of the packet at 8 in trip 14,287. */
Test(compiled, a_limit_stops_every_tier_at_the_same_packet)
{
    struct bench bench;
    set_up(&bench,
           assemble("1: { r0 = add(r0,#1); r1 = mpyi(r1,r0) }|{ r2 = xor(r2,r1); r3 = mpyi(r3,r2) }|jump 2f|"
                    "2: r4 = add(r4,r3)|jump 1b"),
           ACCESS_EXECUTE, COMPILE_FORCED);
    for (int compiles = 0; compiles < 2; compiles++) {
        cr_expect_not(launch(&bench, compiles, (struct run){.limits.max_instructions = 7 * 14286 + 2}));
        cr_expect_eq(bench.error.status, HEXWAVE_STOPPED);
        cr_expect_eq(bench.run.limits.instructions, 7 * 14286 + 4);
        cr_expect_eq(bench.harness->t->pc, CODE + 16);
    }
    expect_mostly_compiled(&bench);

    cr_expect_not(launch(&bench, true, (struct run){.limits = {.timeout = 1e-9}}));
    cr_expect(strstr(bench.error.message, "time limit"), "%s", bench.error.message);
    bench.is_interrupted = true;
    cr_expect_not(launch(&bench, true, (struct run){0}));
    cr_expect(strstr(bench.error.message, "interrupted"), "%s", bench.error.message);
    expect_mostly_compiled(&bench);
    tear_down(&bench);
}

static void expect_fault(const char *code, const char *words, uint64_t instructions, const char *memory)
{
    struct bench bench;
    set_up(&bench, assemble(code), ACCESS_EXECUTE, COMPILE_FORCED);
    cr_expect_not(launch(&bench, false, (struct run){0}));
    const hexwave_error interpreted = bench.error;
    cr_expect_not(launch(&bench, true, (struct run){0}));
    cr_expect(strstr(bench.error.message, words), "%s", bench.error.message);
    cr_expect_str_eq(bench.error.message, interpreted.message);
    cr_expect_eq(bench.run.limits.instructions, instructions);
    harness_expect(bench.harness, memory, words);
    expect_mostly_compiled(&bench);
    tear_down(&bench);
}

Test(compiled, a_packet_that_faults_has_stored_nothing)
{
    expect_fault("r0 = r16|r1 = #0|1: r1 = add(r1,#1)|r2 = add(r0,#4)|{ memw(r16+#0) = r1; memw(r2+#0) = r1 }|"
                 "r0 = r2|jump 1b",
                 "write of 4 bytes at address 0x80400", 2 + 6 * 255 + 2, "m0=255 m1020=255");
}

Test(compiled, alignment_is_checked)
{
    expect_fault("r1 = #0|1: r1 = add(r1,#1)|r2 = lsr(r1,#8)|r3 = memh(r16+r2<<#0)|jump 1b", "misaligned read",
                 1 + 4 * 255 + 2, "");
}

/* The 127th frame would reach from 16 down to 8. */
Test(compiled, the_frame_limit_is_checked)
{
    expect_fault("r0 = add(r16,#16)|framelimit = r0|1: allocframe(#0)|jump 1b", "stack overflow", 2 + 2 * 126, "");
}

/* The pointer changes its region at every eighth trip, in the middle of a block, and a function is called through a
 * register. */
Test(compiled, counts_are_exact_across_missed_guards)
{
    struct bench bench;
    uint8_t other[8] = {0};
    set_up(&bench,
           assemble("r0 = #0|r5 = ##2f|loop0(1f,#1000)|1: r0 = add(r0,#1)|r1 = and(r0,#8)|r1 = asl(r1,#13)|"
                    "r1 = add(r1,r16)|memw(r1+#4) += #1|callr r5|{ nop }:endloop0|trap0(#0)|2: jumpr r31"),
           ACCESS_EXECUTE, COMPILE_FORCED);
    map(&bench, OTHER_DATA, other, sizeof other, ACCESS_READ | ACCESS_WRITE);
    static uint64_t counts[2][HEX_OPCODE_COUNT];
    for (int compiles = 0; compiles < 2; compiles++) {
        cr_expect(launch(&bench, compiles, (struct run){.opcode_counts = counts[compiles]}));
        harness_expect(bench.harness, "m4=0x070606fb", "503 of 1 to 1000 have bit 3 clear");
    }
    cr_expect_eq(counts[1][HEX_L4_iadd_memopw_io], 1000);
    cr_expect_eq(counts[1][HEX_A2_andir], 1000);
    cr_expect_arr_eq(counts[0], counts[1], sizeof *counts);
    expect_mostly_compiled(&bench);
    tear_down(&bench);
}

/* The pointer changes its region at every trip, and its window remembers both. It must not remember too well. */
Test(compiled, an_access_that_roams_stays_compiled_and_checked)
{
    struct bench bench;
    uint32_t first[2] = {0}, second[2] = {0};
    set_up(&bench,
           assemble("r0 = #0|r1 = ##1000000|loop0(1f,r1)|1: r0 = add(r0,#1)|r1 = and(r0,#1)|r1 = asl(r1,#16)|"
                    "r1 = add(r1,r16)|memw(r1+#4) += #1|r2 = add(r2,r0)|{ nop }:endloop0|trap0(#0)"),
           ACCESS_EXECUTE, COMPILE_ALWAYS);
    map(&bench, OTHER_DATA, (uint8_t *)first, sizeof first, ACCESS_READ | ACCESS_WRITE);
    cr_expect(launch(&bench, true, (struct run){0}));
    map(&bench, OTHER_DATA, (uint8_t *)second, sizeof second, ACCESS_READ | ACCESS_WRITE);
    cr_expect(launch(&bench, true, (struct run){0}));
    cr_expect(first[1] == 500000 && second[1] == 500000, "%u and %u", first[1], second[1]);
    cr_expect_leq(bench.run.limits.instructions - bench.run.compiled_instructions, 100, "a miss would end its trip");

    map(&bench, OTHER_DATA, (uint8_t *)second, sizeof second - 1, ACCESS_READ | ACCESS_WRITE);
    cr_expect_not(launch(&bench, true, (struct run){0}), "a byte short");
    map(&bench, OTHER_DATA, (uint8_t *)second, sizeof second, ACCESS_READ);
    cr_expect_not(launch(&bench, true, (struct run){0}), "no longer writable");
    tear_down(&bench);
}

/* The one store first goes to data that lies beside the code, and then over code that has been compiled. */
Test(compiled, a_store_to_code_takes_effect)
{
    struct bench bench;
    set_up(&bench,
           assemble("r0 = #0|r1 = ##4f|r2 = memw(##3f)|loop0(1f,#1000)|"
                    "1: call 2f|memw(r1+#0) = r2|p0 = cmp.eq(r0,#500)|if (p0) r1 = ##2f|{ nop }:endloop0|trap0(#0)|"
                    "2: { r0 = add(r0,#1) }|jumpr r31|3: { r0 = add(r0,#100) }|4: .word 0"),
           WRITABLE_CODE, COMPILE_FORCED);
    cr_expect(launch(&bench, true, (struct run){0}));
    harness_expect(bench.harness, "r0=50401", "501 calls before the change, and 499 after");
    cr_expect_gt(bench.run.compiled_instructions, 3000);
    tear_down(&bench);
}

static const char summing[] = "r0 = #0|r1 = ##1000000|loop0(1f,r1)|1: { r2 = memw(r16+#0) }|2: { r0 = add(r0,r2) }|"
                              "{ memw(r16+#4) = r0 }:endloop0|trap0(#0)|{ r0 = sub(r0,r2) }";

Test(compiled, a_unit_follows_its_data_from_launch_to_launch)
{
    struct bench bench;
    uint8_t ones[8] = {1};
    set_up(&bench, assemble(summing), ACCESS_EXECUTE, COMPILE_ALWAYS);
    cr_expect(launch(&bench, true, (struct run){0}));
    expect_mostly_compiled(&bench);

    map(&bench, DATA, ones, sizeof ones, ACCESS_READ | ACCESS_WRITE);
    cr_expect(launch(&bench, true, (struct run){0}));
    harness_expect(bench.harness, "r0=1000000", "other memory");
    cr_expect_leq(bench.run.limits.instructions - bench.run.compiled_instructions, 10, "compiled from the start");

    map(&bench, DATA, ones, sizeof ones, ACCESS_READ);
    cr_expect_not(launch(&bench, true, (struct run){0}), "no longer writable");
    map(&bench, DATA, ones, sizeof ones - 1, ACCESS_READ | ACCESS_WRITE);
    cr_expect_not(launch(&bench, true, (struct run){0}), "a byte short");
    tear_down(&bench);
}

Test(compiled, a_unit_is_used_only_for_the_code_that_it_came_from)
{
    enum { SUM = 5 * sizeof(uint32_t) };
    struct bench bench;
    uint8_t ones[8] = {1}, changed[SNIPPET_BYTES];
    const struct code code = assemble(summing);
    set_up(&bench, code, ACCESS_EXECUTE, COMPILE_ALWAYS);
    map(&bench, DATA, ones, sizeof ones, ACCESS_READ | ACCESS_WRITE);
    cr_expect(launch(&bench, true, (struct run){0}));

    memcpy(changed, code.bytes, code.size);
    memcpy(changed + SUM, code.bytes + code.size - sizeof(uint32_t), sizeof(uint32_t));
    map(&bench, CODE, changed, code.size, ACCESS_EXECUTE);
    cr_expect(launch(&bench, true, (struct run){0}));
    harness_expect(bench.harness, "r0=-1000000", "the sum is now a difference");
    expect_mostly_compiled(&bench);

    map(&bench, CODE, code.bytes, code.size, ACCESS_READ);
    cr_expect_not(launch(&bench, true, (struct run){0}));
    cr_expect_eq(bench.harness->t->fault.kind, FAULT_FETCH);
    tear_down(&bench);
}

/* A factor of 2^-100 fails the range test in each of the first 1,000 trips, and in none of the rest. */
Test(compiled, failed_guards_are_no_lasting_cliff)
{
    struct bench bench;
    set_up(&bench,
           assemble("r0 = ##0x0d800000|r1 = #1000|r2 = #2|1: v0 = vsplat(r0)|loop0(2f,r1)|"
                    "2: v1.qf32 = vmpy(v0.sf,v0.sf)|v2.sf = v1.qf32|{ vmem(r16+#0) = v2 }:endloop0|"
                    "r0 = ##0x40400000|r1 = ##100000|r2 = add(r2,#-1)|p0 = cmp.eq(r2,#0)|if (!p0) jump 1b|trap0(#0)"),
           ACCESS_EXECUTE, COMPILE_FORCED);
    cr_expect(launch(&bench, true, (struct run){0}));
    harness_expect(bench.harness, "m0=0x41100001", "3 times 3, made odd");
    cr_expect_geq(bench.run.limits.instructions - bench.run.compiled_instructions, 3 * 1000);
    cr_expect_gt(bench.run.compiled_instructions, bench.run.limits.instructions / 100 * 95);
    tear_down(&bench);
}
