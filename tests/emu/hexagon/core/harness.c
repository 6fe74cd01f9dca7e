#include "tests/emu/hexagon/core/harness.h"

#include "isa/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { MAX_INSTRUCTIONS = 100000, MAX_SOURCE_BYTES = 1 << 16 };

struct harness *harness_create(struct code code, unsigned code_access, enum host host)
{
    struct harness *harness = calloc(1, sizeof *harness);
    cr_assert_not_null(harness);
    hexwave_error error;
    cr_assert(space_add(&harness->space, (struct region){CODE, code.size, code.bytes, code_access, "code"}, &error));
    cr_assert(space_add(&harness->space,
                        (struct region){DATA, DATA_BYTES, harness->data, ACCESS_READ | ACCESS_WRITE, "data"}, &error));
    harness->t =
        hexagon_thread_create(&(struct machine){target_named("hexagonv73"), host, VREG_BYTES, &harness->space}, &error);
    cr_assert_not_null(harness->t);
    harness_reset(harness, CODE);
    return harness;
}

void harness_destroy(struct harness *harness)
{
    hexagon_thread_destroy(harness->t);
    space_free(&harness->space);
    free(harness);
}

void harness_reset(struct harness *harness, uint32_t pc)
{
    hexagon_thread_reset(harness->t);
    for (uint32_t i = 0; i < 8; i++)
        harness->t->r[i] = 0x11111111 * (i + 1);
    for (size_t i = 0; i < DATA_BYTES; i++)
        harness->data[i] = (uint8_t)i;
    harness->t->r[16] = DATA;
    harness->t->r[REG_SP] = DATA + DATA_BYTES;
    harness->t->pc = pc;
}

static uint32_t value_named(const struct harness *harness, const char *name)
{
    unsigned long n = strtoul(name + 1, NULL, 10);
    uint32_t word;
    switch (name[0]) {
    case 'r': return harness->t->r[n];
    case 'p': return harness->t->p[n];
    case 'v': return harness->t->v[n].u32[0];
    case 'u': return harness->t->c[CONTROL_USR];
    default: memcpy(&word, &harness->data[n], sizeof word); return word;
    }
}

static void expect_words(const struct harness *harness, const char *wanted, const char *why, bool memory_only)
{
    for (const char *word = wanted; *word;) {
        char *end;
        const char *equals = strchr(word, '=');
        uint32_t want = (uint32_t)strtoll(equals + 1, &end, 0), got = value_named(harness, word);
        if (word[0] == 'm' || !memory_only)
            cr_expect_eq(got, want, "%s, on %s: %.*s is 0x%x, not 0x%x", why, host_name(harness->t->machine.host),
                         (int)(equals - word), word, got, want);
        word = end + strspn(end, " ");
    }
}

void harness_expect(const struct harness *harness, const char *wanted, const char *why)
{
    expect_words(harness, wanted, why, false);
}

enum host next_host(enum host host)
{
    do
        host++;
    while (host < HOST_COUNT && !host_available(host));
    return host;
}

void check_snippets(const struct snippet *snippets, size_t count)
{
    static char source[MAX_SOURCE_BYTES];
    struct text text = text_in(source, sizeof source);
    for (size_t i = 0; i < count; i++)
        text_add(&text, ".org %zu|%s|jumpr r27|", i * SNIPPET_BYTES, snippets[i].code);
    struct code code = assemble(source);

    for (enum host host = HOST_scalar; host < HOST_COUNT; host = next_host(host)) {
        struct harness *harness = harness_create(code, ACCESS_EXECUTE, host);
        /* The second round finds the code predecoded, linked, and with its TLB entries filled. */
        for (size_t i = 0; i < 2 * count; i++) {
            const struct snippet *snippet = &snippets[i % count];
            harness_reset(harness, CODE + i % count * SNIPPET_BYTES);
            hexwave_status status = hexagon_run_raw(harness->t, MAX_INSTRUCTIONS);
            cr_expect_eq(status, snippet->status, "%s, on %s: status %d", snippet->why, host_name(host), status);
            expect_words(harness, snippet->wanted, snippet->why, status != HEXWAVE_OK && host != HOST_scalar);
        }
        harness_destroy(harness);
    }
}
