/* What the interpreter keeps between packets must never show. */
#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/trace/count.h"
#include "emu/support/error.h"
#include "isa/hexagon/packet.h"
#include "tests/emu/hexagon/core/harness.h"

#include <criterion/criterion.h>

enum { PLENTY = 1 << 24 };

static const unsigned WRITABLE_CODE = ACCESS_READ | ACCESS_WRITE | ACCESS_EXECUTE;

static void run_to_end(struct harness *harness) { cr_assert_eq(hexagon_run_raw(harness->t, PLENTY), HEXWAVE_OK); }

static enum outcome finish_at_trap(void *context, struct thread *t, const struct request *request, hexwave_error *error)
{
    (void)context, (void)t;
    if (request->operands[0] == 0)
        return OUTCOME_FINISHED;
    fail(error, HEXWAVE_TRAPPED, "trap %u", request->operands[0]);
    return OUTCOME_FAILED;
}

static bool run_limited(struct harness *harness, struct limits *limits, hexwave_error *error)
{
    static atomic_bool never;
    limits->interrupted = &never;
    harness->t->machine.serve = finish_at_trap;
    return hexagon_run(harness->t, limits, error);
}

/* The one store first goes to data that lies beside the code, and then over code that has already run. */
Test(code_cache, overwritten_code_is_dropped)
{
    struct code code =
        assemble("r0 = #0|r1 = ##4f|r2 = memw(##3f)|loop0(1f,#4)|"
                 "1: call 2f|memw(r1+#0) = r2|p0 = cmp.eq(r0,#2)|if (p0) r1 = ##2f|{ nop }:endloop0|jumpr r27|"
                 "2: { r0 = add(r0,#1) }|jumpr r31|3: { r0 = add(r0,#100) }|4: .word 0");
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        uint8_t copy[SNIPPET_BYTES];
        memcpy(copy, code.bytes, code.size);
        struct harness *harness = harness_create((struct code){copy, code.size}, WRITABLE_CODE, host);
        run_to_end(harness);
        harness_expect(harness, "r0=103", "three calls before the change, and one after");
        harness_destroy(harness);
    }
}

Test(code_cache, changes_to_the_space_are_noticed)
{
    struct code code = assemble("r0 = memw(r16+#0)|trap0(#0)");
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        const uint32_t removed[] = {DATA, CODE};
        const enum fault_kind faults[] = {FAULT_ACCESS, FAULT_FETCH};
        hexwave_error error;
        cr_expect(run_limited(harness, &(struct limits){0}, &error));
        for (size_t i = 0; i < ARRAY_LEN(removed); i++) {
            space_remove(&harness->space, removed[i]);
            harness_reset(harness, CODE);
            cr_expect_not(run_limited(harness, &(struct limits){0}, &error));
            cr_expect_eq(harness->t->fault.kind, faults[i]);
            cr_expect_eq(error.status, HEXWAVE_BAD_ACCESS);
        }
        harness_destroy(harness);
    }
}

Test(code_cache, a_vector_may_span_two_regions)
{
    struct code code = assemble("r0 = add(r16,#1022)|loop0(1f,#2)|1: { v0 = vmemu(r0+#0) }:endloop0");
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        uint8_t more[VREG_BYTES] = {0xaa, 0xbb};
        hexwave_error error;
        cr_assert(space_add(&harness->space, (struct region){DATA + DATA_BYTES, sizeof more, more, ACCESS_READ, "more"},
                            &error));
        run_to_end(harness);
        harness_expect(harness, "v0=0xbbaafffe", "two bytes from each");
        harness_destroy(harness);
    }
}

/* Twice through 20,000 different constants, which is more than superblocks can share. After every hundred, a loop that
 * goes back to its own start uses another, and the reference runs a packet that has one. */
Test(code_cache, superblocks_keep_constants_of_their_own)
{
    struct code code = assemble("r0 = #0|r2 = #0|r1 = #2|1:|.set n, 1|.rept 200|"
                                ".rept 100|r0 = add(r0,##n)|.set n, n + 1|.endr|"
                                "loop0(2f,#4)|2: { r2 = add(r2,##n + 99999) }:endloop0|{ r3 = usr; r4 = ##-n }|.endr|"
                                "r1 = add(r1,#-1)|p0 = cmp.eq(r1,#0)|if (!p0) jump ##1b");
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        run_to_end(harness);
        harness_expect(harness, "r0=400020000 r2=176080000", "20,000 times 20,001; 8 times the sum of 100,000 + 100 k");
        harness_destroy(harness);
    }
}

/* Twice through 500,000 of r0 = add(r0,#1), which need a second chunk, and then a fault. */
Test(code_cache, it_grows_within_its_budget_and_else_starts_again)
{
    struct code code = assemble("1: .fill 500000, 4, 0xb000c020|p0 = cmp.eq(r1,#0)|r1 = #0|"
                                "if (!p0) jump ##1b|r0 = memh(r16+##1)");
    for (enum host host = next_host(HOST_scalar); host < HOST_COUNT; host = next_host(host))
        for (uint64_t spare_chunks = 0; spare_chunks < 2; spare_chunks++) {
            code_chunks_set_budget(spare_chunks * CODE_CHUNK_BYTES);
            struct harness *harness = harness_create((struct code){code.bytes, 0}, ACCESS_EXECUTE, host);
            space_remove(&harness->space, CODE);
            space_remove(&harness->space, DATA); /* which lies within this much code */
            cr_assert(space_add(&harness->space, (struct region){CODE, code.size, code.bytes, ACCESS_EXECUTE, "code"},
                                &(hexwave_error){0}));
            cr_expect_eq(hexagon_run_raw(harness->t, PLENTY), HEXWAVE_MISALIGNED);
            cr_expect_eq(harness->t->r[0], 0x11111111 + 1000000);
            cr_expect_eq(harness->t->pc, CODE + code.size - 2 * sizeof(uint32_t));
            cr_expect_leq(harness->t->code->chunks.count, 1 + spare_chunks);
            cr_expect_eq(harness->t->code->uop_count > 500000, spare_chunks > 0, "whether all of it is still there");
            harness_destroy(harness);
        }
}

static const char counted_loop[] = "loop0(1f,#1000)|1: { r0 = xor(r0,r1); p0 = tstbit(r0,#1); if (p0.new) jump:t 2f }|"
                                   "r2 = mpyi(r2,r3)|2: { nop; nop }:endloop0|trap0(#0)";
/* Bit 1 of r0 alternates, so half of the iterations multiply. */
enum { COUNTED_INSTRUCTIONS = 1 + 1000 * 5 + 500 + 1 };

Test(code_cache, counts_are_exact)
{
    struct code code = assemble(counted_loop);
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        hexwave_error error;
        struct limits plain = {0};
        cr_expect(run_limited(harness, &plain, &error));
        cr_expect_eq(plain.instructions, COUNTED_INSTRUCTIONS);

        uint64_t counts[HEX_OPCODE_COUNT] = {0};
        struct opcode_counter counter;
        hexagon_count_opcodes(&counter, harness->t, counts);
        harness_reset(harness, CODE);
        cr_expect(run_limited(harness, &(struct limits){0}, &error));
        hexagon_detach_hooks(harness->t, &counter.hooks);
        cr_expect_eq(counts[HEX_A2_xor], 1000);
        cr_expect_eq(counts[HEX_M2_mpyi], 500);
        cr_expect_eq(counts[HEX_J2_trap0], 1);
        harness_destroy(harness);
    }
}

Test(code_cache, the_limit_is_exact)
{
    struct code code = assemble(counted_loop);
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        hexwave_error error;
        cr_expect(run_limited(harness, &(struct limits){.max_instructions = COUNTED_INSTRUCTIONS}, &error));
        harness_reset(harness, CODE);
        cr_expect_not(run_limited(harness, &(struct limits){.max_instructions = COUNTED_INSTRUCTIONS - 1}, &error));
        cr_expect_eq(error.status, HEXWAVE_STOPPED);
        harness_destroy(harness);
    }
}

Test(code_cache, a_fault_is_placed_at_its_packet)
{
    struct code code = assemble("nop|call 1f|nop|1: nop|r0 = memh(r16+##1)");
    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        hexwave_error error;
        struct limits limits = {0};
        cr_expect_not(run_limited(harness, &limits, &error));
        cr_expect_str_eq(error.message, "misaligned read of 2 bytes at address 0x80001\n  pc 0x10010");
        cr_expect_eq(limits.instructions, 3);
        harness_destroy(harness);
    }
}
