/* Holds every vector kernel to the reference, with and without the host's optional instructions. */
#include "semantics/host/extensions.h"
#include "tests/emu/hexagon/hvx/harness.h"

#include <criterion/criterion.h>

enum { ROUNDS = 160 };

static uint32_t draw(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 32);
}

/* Often each byte, each half or the whole word is at the edge of its range. */
static uint32_t draw_word(uint64_t *seed)
{
    unsigned kind = draw(seed) % 4, bits = 8u << kind;
    uint32_t word = kind == 3 ? draw(seed) : 0;
    for (unsigned shift = 0; kind < 3 && shift < 32; shift += bits) {
        uint64_t edge = (uint64_t)(draw(seed) % 2) << (bits - 1);
        word |= (uint32_t)(((edge + draw(seed) % 4 - 2) & low_bits(bits)) << shift);
    }
    return word;
}

static void draw_inputs(struct thread *t, enum hex_opcode opcode, unsigned round, uint64_t *seed)
{
    for (unsigned i = 0; i < UOP_INPUTS; i++) {
        enum hex_class kind = harness_input_class(opcode, i);
        vreg *vector = &t->v[FIRST_INPUT + i];
        t->r[FIRST_INPUT + i] = kind == HEX_CLASS_IMM ? round % 8 : round % 2 ? draw_word(seed) : round / 2 * 61;
        for (unsigned lane = 0; kind != HEX_CLASS_IMM && lane < ARRAY_LEN(vector->u32); lane++)
            vector->u32[lane] = kind == HEX_CLASS_Q ? (draw(seed) & 0x01010101) * 0xff : draw_word(seed);
    }
}

static void compare_opcode(struct thread *reference, struct thread *fast, enum hex_opcode opcode)
{
    uint64_t seed = opcode;
    for (unsigned round = 0; round < ROUNDS; round++) {
        draw_inputs(reference, opcode, round, &seed);
        memcpy(fast->r, reference->r, sizeof fast->r);
        memcpy(fast->v, reference->v, sizeof fast->v);
        harness_run(reference, opcode, round % 3 == 0);
        harness_run(fast, opcode, round % 3 == 0);
        if (fast->r[0] != reference->r[0] || memcmp(fast->v, reference->v, sizeof fast->v) != 0) {
            cr_expect_fail("%s differs on %s with %u-byte vectors, in round %u", hex_opcode_name(opcode),
                           host_name(fast->machine.host), fast->machine.vector_bytes, round);
            return;
        }
    }
}

static bool is_integer_kernel(enum hex_opcode opcode)
{
    const char *syntax = hex_opcode_syntax(opcode);
    return hex_opcodes[opcode].extension == HEX_NEEDS_HVX && !strstr(syntax, ".hf") && !strstr(syntax, ".sf") &&
           hvx_rows[opcode].has_kernel;
}

static void compare_hosts(unsigned length)
{
    for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++) {
        if (!host_available(host))
            continue;
        struct thread *reference = harness_create(HOST_scalar, length), *fast = harness_create(host, length);
        unsigned compared = 0;
        for (enum hex_opcode opcode = 0; opcode < HEX_OPCODE_COUNT; opcode++)
            if (is_integer_kernel(opcode)) {
                compare_opcode(reference, fast, opcode);
                compared++;
            }
        cr_expect_geq(compared, 390);
        harness_destroy(reference);
        harness_destroy(fast);
    }
}

Test(hvx_kernels, match_the_reference_at_128_bytes) { compare_hosts(128); }
Test(hvx_kernels, match_the_reference_at_64_bytes) { compare_hosts(64); }

Test(hvx_kernels, match_the_reference_without_optional_instructions)
{
    host_extensions = (struct host_extensions){0};
    compare_hosts(128);
}
