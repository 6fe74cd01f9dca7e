/* Where each byte goes, at both vector lengths and on every host. */
#include "tests/emu/hexagon/hvx/harness.h"

#include <criterion/criterion.h>

/* Byte `i` of the results, low register first. The first vector input counts up from `n`, the length, and the second
 * from 0; so the pair Vu:Vv numbers its own bytes. */
typedef unsigned expectation(unsigned i, unsigned n);

static void check_bytes(enum hex_opcode opcode, uint32_t scalar, unsigned registers, expectation *expected)
{
    for (enum host host = 0; host < HOST_COUNT; host++)
        for (unsigned n = 64; host_available(host) && n <= VREG_BYTES; n *= 2) {
            struct thread *t = harness_create(host, n);
            for (unsigned i = 0; i < n; i++) {
                t->v[FIRST_INPUT].u8[i] = n + i;
                t->v[FIRST_INPUT + 1].u8[i] = i;
            }
            for (unsigned i = 0; i < UOP_INPUTS; i++)
                t->r[FIRST_INPUT + i] = scalar;
            harness_run(t, opcode, false);
            for (unsigned i = 0; i < registers * n; i++)
                cr_assert_eq(t->v[i / n].u8[i % n], expected(i, n) & 0xff, "%s on %s: byte %u of %u is %u",
                             hex_opcode_name(opcode), host_name(host), i, n, t->v[i / n].u8[i % n]);
            harness_destroy(t);
        }
}

#define MOVES(name, opcode, scalar, registers, byte)                                             \
    static unsigned name##_byte(unsigned i, __attribute__((unused)) unsigned n) { return byte; } \
    Test(hvx_permutes, name) { check_bytes(HEX_##opcode, scalar, registers, name##_byte); }

MOVES(align_wraps_its_count, V6_valignb, 128 + 37, 1, i + 37)
MOVES(align_left_starts_in_the_low_source, V6_vlalignb, 3, 1, n + i - 3)
MOVES(align_left_by_nothing_gives_the_high_source, V6_vlalignb, 128, 1, n + i)
MOVES(rotation_wraps_at_the_length, V6_vror, 100, 1, n + (i + 100) % n)
MOVES(unpack_keeps_the_order, V6_vunpackub, 0, 2, i % 2 ? 0 : n + i / 2)
MOVES(pack_puts_all_of_vv_first, V6_vpackeb, 0, 1, 2 * i)
MOVES(pack_takes_odd_halves, V6_vpackoh, 0, 1, i / 2 * 4 + 2 + i % 2)
MOVES(deal_puts_even_bytes_first, V6_vdealb, 0, 1, n + 2 * i % n + 2 * i / n)
MOVES(shuffle_interleaves_the_halves, V6_vshuffb, 0, 1, n + i / 2 + i % 2 * n / 2)
MOVES(shuffle_by_minus_one_interleaves_bytes, V6_vshuffvdd, -1, 2, i / 2 + i % 2 * n)
MOVES(shuffle_by_minus_four_interleaves_words, V6_vshuffvdd, -4, 2, i / 8 * 4 + i % 4 + i / 4 % 2 * n)
MOVES(deal_by_minus_one_separates_bytes, V6_vdealvdd, -1, 2, i % n * 2 + i / n)
MOVES(in_place_shuffle_writes_vy_first, V6_vshuff, 0, 2, (i + n) % (2 * n))
MOVES(delta_with_own_numbers_spreads_byte_zero, V6_vdelta, 0, 1, n + 0 * i)
MOVES(first_bytes_wrap_at_the_length, V6_pred_scalar2, 70, 1, i < 70 % n ? 0xff : 0)
MOVES(first_bytes_may_be_all, V6_pred_scalar2v2, 128, 1, 0xff + 0 * i)

/* The indices count up from the length, so segment 4 matches at 128 bytes and segment 2 at 64. Each is row 0. */
MOVES(look_up_misses_give_zero, V6_vlutvvb, 4, 1, n == 128 && i < 32 ? 2 * i : 0)
MOVES(look_up_finds_its_segment, V6_vlutvvb, 2, 1, n == 64 && i < 32 ? 2 * i : 0)
MOVES(segment_one_is_the_odd_row_only_at_64_bytes, V6_vlutvvb_nm, 1, 1, i % 32 * 2 + (n == 64 ? 1 : 64))
