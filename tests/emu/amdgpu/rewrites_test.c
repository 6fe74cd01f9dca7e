/* Passes and rewrites span instructions. Each must happen on a plain example, and agree with the reference on seeded
 * programs that invite it. */
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"
#include "isa/text.h"
#include "tests/emu/amdgpu/snippet.h"
#include "tests/support/process.h"

TestSuite(rewrites, .init = enter_scratch_folder);

enum { PROGRAMS = 300, LINES = 24, LINE_BYTES = 128 };

/* Fills in a line's letters: A is its accumulator, F any factor, P and Q register pairs of those two kinds, R any
 * register, S an SGPR, B a bit, and T a byte. Accumulators and factors overlap a little. */
static void add_line(struct text *text, const char *pattern, uint64_t *random)
{
    unsigned sum = next_random(random) % 4;
    for (const char *c = pattern; *c; c++) {
        unsigned draw = next_random(random), factor = draw % 40 ? 4 + draw / 40 % 8 : 3;
        switch (*c) {
        case 'A': text_add(text, "v%u", sum); break;
        case 'F': text_add(text, "v%u", factor); break;
        case 'P': text_add(text, "v[%u:%u]", sum & ~1U, sum | 1); break;
        case 'Q': text_add(text, "v[%u:%u]", factor & ~1U, factor | 1); break;
        case 'R': text_add(text, "v%u", draw % 6); break;
        case 'S': text_add(text, "s%u", draw % 8); break;
        case 'B': text_add(text, "%u", draw % 2); break;
        case 'T': text_add(text, "%u", draw % 256); break;
        default: text_add(text, "%c", *c);
        }
    }
    text_add(text, " | ");
}

/* Three lines in four come from the first `frequent` patterns. A program's first half is a loop that runs twice. */
static void check_programs(const char *target, const char *const *patterns, unsigned count, unsigned frequent)
{
    static char texts[PROGRAMS][LINES * LINE_BYTES];
    static struct snippet snippets[PROGRAMS];
    uint64_t random = 1;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        struct text text = text_in(texts[i], sizeof texts[i]);
        text_add(&text, "s_mov_b32 s20, 1 | 1: ");
        for (unsigned line = 0; line < LINES; line++) {
            if (line == LINES / 2)
                text_add(&text, "s_sub_co_u32 s20, s20, 1 | s_cbranch_scc0 1b | ");
            unsigned choices = next_random(&random) % 4 ? frequent : count;
            add_line(&text, patterns[next_random(&random) % choices], &random);
        }
        snippets[i].code = texts[i];
    }
    check_hosts_agree(target, snippets, PROGRAMS);
}

Test(rewrites, fma_chains)
{
    static const char *const patterns[] = {
        "v_fmac_f32 A, F, F",
        "v_fmac_f32 A, S, F",
        "v_fma_f32 A, F, S, A",
        "v_fmamk_f32 A, F, 0x3f9d70a4, A",
        "v_pk_fma_f32 P, Q, Q, P op_sel:[B,B,0] op_sel_hi:[B,B,1]",
        "v_dual_fmac_f32 v0, v4, v9 :: v_dual_fmac_f32 v3, S, v6",
        "v_pk_fma_f32 P, Q, Q, P op_sel:[0,0,B] op_sel_hi:[1,1,B] neg_hi:[B,0,0]",
        "v_fma_f32 A, -F, F, A",
        "v_fma_f32 A, F, F, R",
        "v_fma_f32 A, F, F, A clamp",
        "v_dual_fmac_f32 v0, v4, v9 :: v_dual_mov_b32 v5, v2",
        "s_mov_b32 S, S",
        "s_xor_b32 exec_lo, exec_lo, S",
        "s_denorm_mode 1B",
    };
    check_programs("gfx1250", patterns, ARRAY_LEN(patterns), 6);
}

/* Sums in v0 to v7. Columns share a factor of each term, v8 or v9 and then v10 or v11; rows share the other. */
#define TILE_ROW(sum0, sum1, a, b, c) "v_fmac_f32 " sum0 ", " a ", " b " | v_fmac_f32 " sum1 ", " a ", " c " | "
#define TILE_TERM(a0, a1, a2, a3, b, c) \
    TILE_ROW("v0", "v1", a0, b, c)      \
    TILE_ROW("v2", "v3", a1, b, c) TILE_ROW("v4", "v5", a2, b, c) TILE_ROW("v6", "v7", a3, b, c)

Test(rewrites, register_tiles)
{
    static const char *const tiles[] = {
        TILE_TERM("s0", "s1", "s2", "s3", "v8", "v9") TILE_TERM("s4", "s5", "s6", "2.0", "v10", "v11"),
        TILE_TERM("v12", "v13", "v14", "v15", "v8", "v9") TILE_TERM("v15", "v8", "v13", "v12", "v10", "v11"),
        TILE_TERM("s0", "s1", "s2", "s3", "v8", "v9") TILE_TERM("v12", "v13", "v14", "v15", "v10", "v11"),
        TILE_TERM("s0", "s1", "s2", "s3", "v8", "v9")
            TILE_TERM("s4", "s5", "s6", "s7", "v10", "v11") "v_fmac_f32 v3, s1, v8",
        TILE_TERM("v12", "v13", "v14", "v15", "v8", "v9")
            TILE_TERM("v15", "v8", "v13", "v12", "v10", "v11") "v_fmac_f32 v2, v9, v8",
        "v_fma_f32 v0, v12, v13, v7 | " TILE_TERM("v12", "v13", "v14", "v15", "v8", "v9")
            TILE_TERM("v15", "v8", "v13", "v12", "v10", "v11"),
    };
    enum { REPEATS = 16 };
    struct snippet snippets[REPEATS * ARRAY_LEN(tiles)];
    static char texts[ARRAY_LEN(snippets)][LINES * LINE_BYTES];
    for (size_t i = 0; i < ARRAY_LEN(snippets); i++) {
        struct text text = text_in(texts[i], sizeof texts[i]);
        text_add(&text, "%s%s", i / ARRAY_LEN(tiles) % 4 ? "s_mov_b32 exec_lo, -1 | " : "",
                 tiles[i % ARRAY_LEN(tiles)]);
        snippets[i] = (struct snippet){.code = texts[i]};
    }
    check_hosts_agree("gfx1250", snippets, ARRAY_LEN(snippets));
}

Test(rewrites, unused_high_words)
{
    static const char *const patterns[] = {
        "v_mad_co_u64_u32 P, null, R, R, Q",
        "v_add_nc_u32 R, R, S",
        "v_mov_b32 R, F",
        "v_mad_co_u64_u32 P, S, R, S, P",
        "v_add_f16 R.h, R.l, F.l",
        "v_mov_b32_dpp R, F row_shr:3",
        "v_cvt_pk_fp8_f32 R.l, F, F",
        "v_cvt_sr_fp8_f32 R, F, F",
        "v_readfirstlane_b32 S, R",
        "v_cmpx_lt_u32 F, F",
        "s_mov_b32 exec_lo, S",
        "v_writelane_b32 R, S, 3",
    };
    check_programs("gfx1201", patterns, ARRAY_LEN(patterns), 3);
}

Test(rewrites, copy_propagation)
{
    static const char *const patterns[] = {
        "v_mov_b32 A, S | v_add_f32 F, A, R",
        "v_mov_b32 R, R",
        "v_mov_b32 A, T | v_fma_f32 F, -A, R, A",
        "v_mov_b64 P, s[2:3] | v_pk_mul_f32 Q, P, Q op_sel:[B,B] neg_hi:[B,0]",
        "v_mov_b64 P, Q",
        "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, S",
        "v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2",
        "v_add_f16 R.h, R.h, R.l",
        "v_pk_add_u16 R, R, R op_sel:[B,0]",
        "v_add_nc_u64 Q, P, Q",
        "v_add_f32_dpp R, R, R row_shr:1",
        "v_add_co_u32 R, S, R, R",
        "v_swap_b32 R, R",
        "v_readlane_b32 S, R, 3",
        "s_mov_b32 m0, B | v_movrels_b32 F, R",
        "v_mov_b32 v14, 0 | ds_load_u16_d16 R, v14",
        "s_mov_b32 S, S",
        "s_xor_b32 exec_lo, exec_lo, S",
        "s_bitcmp0_b32 S, 3 | s_cbranch_scc0 2f | v_mov_b32 R, F | 2:",
    };
    check_programs("gfx1250", patterns, ARRAY_LEN(patterns), 6);
}

Test(rewrites, truth_tables_and_high_register_bits)
{
    static const char *const patterns[] = {
        "s_set_vgpr_msb T",
        "v_bitop3_b32 R, R, F, 0 bitop3:T",
        "v_bitop3_b32 R, R, S, F bitop3:T",
        "v_mov_b32 R, S",
        "v_readlane_b32 S, R, 5",
        "s_getreg_b32 S, hwreg(1)",
        "s_set_vgpr_msb 0",
        "s_cbranch_scc0 0",
    };
    check_programs("gfx1250", patterns, ARRAY_LEN(patterns), 4);
}

Test(rewrites, more_constants_than_rows)
{
    CHECK_SNIPPETS("gfx1250", {"the sums of 1000 to 1199 and, in 64 bits, of as many times 2^32 + 1",
                               ".set k, 1000 | .rept 200 | v_add_nc_u32 v1, k, v1 | v_add_nc_u64 v[2:3], k * "
                               "0x100000001, v[2:3] | .set k, k + 1 | .endr",
                               {V(1, 0, 219900), V(2, 0, 219900), V(3, 0, 219900)}});
}

/* The sum is dead, but its modifiers stay, since a relative move might read any register. */
Test(rewrites, modifiers_of_a_dead_operation)
{
    CHECK_SNIPPETS("gfx1201", {"4 times 3, where inputs alone are flushed",
                               "s_denorm_mode 2 | v_cvt_f32_u32 v1, 2 | v_cvt_f32_u32 v2, 3 | v_add_f32 v3, -v1, v1 | "
                               "v_mul_f32 v3, 4.0, v2 | v_mov_b32 v4, v3 | v_not_b32 v5, v4 | v_movrels_b32 v6, v1",
                               {V(3, 0, 0x41400000)}});
}

#define CHECK_REWRITTEN(text, ...) check_rewritten("gfx1201", text, (const uint16_t[]){__VA_ARGS__, IR_NOTHING})
#define LANEWISE(name) (IR_LANEWISE + OP_##name)

Test(rewrites, each_happens)
{
    /* The copies are read in place, and then nothing reads them. */
    CHECK_REWRITTEN("v_mov_b32 v1, s0 | v_mov_b32 v2, 7 | v_mov_b32 v3, v0 | v_add3_u32 v4, v1, v2, v3",
                    LANEWISE(V_ADD3_U32));
    /* Y goes first, so that the pair needs no copy. */
    CHECK_REWRITTEN("v_dual_add_f32 v0, v1, v2 :: v_dual_mul_f32 v3, v0, v5", LANEWISE(V_MUL_F32), LANEWISE(V_ADD_F32));
    CHECK_REWRITTEN("v_mad_co_u64_u32 v[2:3], null, v0, v0, 0 | v_not_b32 v3, v2", LANEWISE(V_MAD_U32),
                    LANEWISE(V_NOT_B32));
    check_rewritten("gfx1250", "v_bitop3_b32 v1, v2, v3, v4 bitop3:0xc0",
                    (uint16_t[]){LANEWISE(V_AND_B32), IR_NOTHING});
    CHECK_REWRITTEN("v_mul_f32 v1, -v2, abs(v3) clamp", LANEWISE(V_MUL_F32), IR_FINISH);
    CHECK_REWRITTEN("s_denorm_mode 0 | v_mul_f32 v1, -v2, v1", LANEWISE(V_MUL_F32), IR_SET);
    /* The second address is another value of the same register. */
    CHECK_REWRITTEN("ds_load_b32 v2, v1 | ds_load_b32 v1, v1 offset:4 | ds_load_b32 v3, v1", IR_GUARD, IR_ACCESS,
                    IR_ACCESS, IR_GUARD, IR_ACCESS);
    CHECK_REWRITTEN("ds_load_b128 v[4:7], v1 | ds_load_b128 v[8:11], v1 offset:16", IR_GUARD, IR_ROW_LOADS, IR_MEMBER);
    CHECK_REWRITTEN("ds_load_b128 v[4:7], v1 | v_fmac_f32 v2, v4, v5 | v_fmac_f32 v2, v6, v7", IR_GUARD, IR_FOLDED_LOAD,
                    IR_FMA_CHAIN, IR_MEMBER);
    CHECK_REWRITTEN(".irp f, v8, v9 | v_fmac_f32 v0, s0, \\f | v_fmac_f32 v1, s1, \\f | v_fmac_f32 v2, s2, \\f | "
                    "v_fmac_f32 v3, s3, \\f | .endr",
                    IR_FMA_TILE, IR_MEMBER, IR_MEMBER, IR_MEMBER, IR_MEMBER, IR_MEMBER, IR_MEMBER, IR_MEMBER);
}
