#include "emu/runtime/code_chunks.h"

#include <criterion/criterion.h>

Test(code_chunks, caches_share_a_budget_but_each_gets_one)
{
    struct code_chunks greedy = {0}, late = {0};
    code_chunks_set_budget((uint64_t)2 * CODE_CHUNK_BYTES);
    while (code_chunks_add(&greedy))
        cr_assert_leq(greedy.count, 3);
    cr_expect_eq(greedy.count, 3);

    char *chunk = code_chunks_add(&late);
    cr_assert_not_null(chunk);
    cr_expect_eq(chunk[0] | chunk[CODE_CHUNK_BYTES - 1], 0);
    cr_expect_eq(code_chunk_holding(chunk + CODE_CHUNK_BYTES - 1), chunk);
    cr_expect_null(code_chunks_add(&late));
    code_chunks_free(&greedy);
    cr_expect_not_null(code_chunks_add(&late));
    code_chunks_free(&late);
}
