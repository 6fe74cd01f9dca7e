#include "emu/tools/fuzz/hexagon/qfloat_block.h"

#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "semantics/bits.h"

/* The first vectors start as qf32 accumulators, the next are singles that never change, and the rest start as singles.
 */
enum { ACCUMULATORS = 2, CONSTANTS = 2, FIRST_FREE = ACCUMULATORS + CONSTANTS, VECTORS = 16 };
enum { MOST_STEPS = 48, MOST_TRIPS = 7, SUBTRACTS_FROM_SINGLE_SINCE = 81 };

struct step {
    enum hex_opcode opcode;
    uint32_t operands[HEX_MAX_OPERANDS];
};

struct body {
    struct fuzz_draw *draw;
    unsigned version;
    uint32_t free, singles, unread; /* a bit for each vector; the last holds the qfloats that await a use */
    uint32_t written, read_first;
    struct step steps[MOST_STEPS + VECTORS];
    unsigned count;
};

static uint32_t take_single(struct body *body)
{
    uint32_t changing = body->singles & body->free;
    uint32_t number =
        hexagon_draw_member(body->draw, changing && !fuzz_one_in(body->draw, 4) ? changing : body->singles);
    body->read_first |= 1u << number & ~body->written;
    return number;
}

/* Now and then one that has been read before. */
static uint32_t take_qfloat(struct body *body)
{
    uint32_t any = low_bits(ACCUMULATORS) | (body->free & ~body->singles);
    uint32_t number = hexagon_draw_member(body->draw, body->unread && !fuzz_one_in(body->draw, 8) ? body->unread : any);
    body->unread &= ~(1u << number);
    return number;
}

static void add_step(struct body *body, enum hex_opcode opcode, bool gives_single, uint32_t to, uint32_t a, uint32_t b)
{
    uint32_t result = 1u << to & body->free;
    body->steps[body->count++] = (struct step){opcode, {to, a, b}};
    body->written |= result;
    body->singles = gives_single ? body->singles | result : body->singles & ~result;
    body->unread = gives_single ? body->unread & ~result : body->unread | result;
}

static uint32_t draw_result(const struct body *body, uint32_t input)
{
    uint32_t unused = body->free & ~body->unread;
    if (body->free >> input & 1 && fuzz_one_in(body->draw, 3))
        return input;
    return hexagon_draw_member(body->draw, unused ? unused : body->free);
}

static void add_sum(struct body *body)
{
    static const uint16_t opcodes[2][2][2] = {
        {{HEX_V6_vadd_sf, HEX_V6_vsub_sf}, {HEX_V6_vsub_sf_mix, HEX_V6_vsub_sf_mix}},
        {{HEX_V6_vadd_qf32_mix, HEX_V6_vsub_qf32_mix}, {HEX_V6_vadd_qf32, HEX_V6_vsub_qf32}},
    };
    bool first_is_qfloat = !fuzz_one_in(body->draw, 4);
    bool second_is_qfloat =
        fuzz_one_in(body->draw, 2) && (first_is_qfloat || body->version >= SUBTRACTS_FROM_SINGLE_SINCE);
    uint32_t a = first_is_qfloat ? take_qfloat(body) : take_single(body);
    uint32_t b = second_is_qfloat ? take_qfloat(body) : take_single(body);
    enum hex_opcode opcode = opcodes[first_is_qfloat][second_is_qfloat][fuzz_one_in(body->draw, 3)];
    add_step(body, opcode, false, draw_result(body, a), a, b);
}

/* Whatever else can see a register, or change it. */
static void add_distraction(struct body *body)
{
    uint32_t from = fuzz_one_in(body->draw, 2) ? take_qfloat(body) : take_single(body);
    uint32_t to = hexagon_draw_member(body->draw, body->free);
    switch (fuzz_below(body->draw, 4)) {
    case 0: body->steps[body->count++] = (struct step){HEX_V6_vS32b_ai, {BLOCK_ROOT, 0, from}}; break;
    case 1: body->steps[body->count++] = (struct step){HEX_V6_vcmov, {to, 0, from}}; break;
    case 2: add_step(body, HEX_V6_vmpy_qf32, false, to, from, from); break;
    default: add_step(body, HEX_V6_vassign, body->singles >> from & 1, to, from, 0);
    }
}

static void add_any_step(struct body *body, bool distracts)
{
    unsigned choice = fuzz_below(body->draw, 10 + distracts);
    if (choice < 3 || (choice < 10 && !body->unread && fuzz_one_in(body->draw, 2))) {
        uint32_t a = take_single(body), b = take_single(body);
        add_step(body, HEX_V6_vmpy_qf32_sf, false, draw_result(body, a), a, b);
    } else if (choice == 5 && fuzz_one_in(body->draw, 2)) {
        uint32_t a = take_qfloat(body), b = take_qfloat(body);
        add_step(body, HEX_V6_vmpy_qf32, false, draw_result(body, a), a, b);
    } else if (choice < 6) {
        add_sum(body);
    } else if (choice < 9) {
        uint32_t from = take_qfloat(body);
        add_step(body, HEX_V6_vconv_sf_qf32, true, draw_result(body, from), from, 0);
    } else if (choice < 10) {
        uint32_t total = fuzz_below(body->draw, ACCUMULATORS);
        add_step(body, HEX_V6_vadd_qf32, false, total, total, take_qfloat(body));
    } else {
        add_distraction(body);
    }
}

static void append_steps(struct block_builder *b, const struct body *body, unsigned first, unsigned end)
{
    for (unsigned i = first; i < end; i++)
        hexagon_append_instruction(b, body->steps[i].opcode, body->steps[i].operands);
}

static void append_trip(struct block_builder *b, const struct body *body, unsigned start)
{
    append_steps(b, body, start, body->count);
    append_steps(b, body, 0, start);
}

static void append_hardware_loop(struct block_builder *b, const struct body *body, unsigned start, unsigned trips)
{
    static const uint16_t set_ups[] = {HEX_J2_loop0i, HEX_J2_loop0i, HEX_J2_loop0i, HEX_J2_ploop3si};
    uint32_t operands[HEX_MAX_OPERANDS] = {hexagon_next_address(b) + sizeof(uint32_t), trips};
    hexagon_append_instruction(b, DRAW_FROM(body->draw, set_ups), operands);
    append_trip(b, body, start);
    struct hex_packet end = {0};
    hexagon_end_loops(&b->packetizer, &end, true, false);
    hexagon_append_packet(b, &end);
}

/* A cursor moves by a sum or by a load, or passes through memory, where no forecast can follow it. */
static void append_jump_loop(struct block_builder *b, const struct body *body, unsigned start, unsigned trips)
{
    enum { STEP = sizeof(uint32_t), PREDICATE = 1 };
    const bool is_negated = fuzz_one_in(body->draw, 2);
    APPEND(b, A2_tfr, BLOCK_CURSOR, BLOCK_ROOT);
    APPEND(b, A2_addi, BLOCK_COUNTER, BLOCK_ROOT, trips * STEP);
    const uint32_t top = hexagon_place_label(b);
    if (fuzz_one_in(body->draw, 2))
        APPEND(b, L2_loadri_pi, BLOCK_SCRATCH, BLOCK_CURSOR, STEP);
    else
        APPEND(b, A2_addi, BLOCK_CURSOR, BLOCK_CURSOR, STEP);
    if (fuzz_one_in(body->draw, 8)) {
        APPEND(b, S2_storeri_io, BLOCK_ROOT, 0, BLOCK_CURSOR);
        APPEND(b, L2_loadri_io, BLOCK_CURSOR, BLOCK_ROOT, 0);
    }
    append_trip(b, body, start);
    hexagon_append_instruction(b, is_negated ? HEX_C2_cmpeq : HEX_C2_cmpgtu,
                               (uint32_t[HEX_MAX_OPERANDS]){PREDICATE, BLOCK_COUNTER, BLOCK_CURSOR});
    hexagon_append_instruction(b, is_negated ? HEX_J2_jumpf : HEX_J2_jumpt,
                               (uint32_t[HEX_MAX_OPERANDS]){PREDICATE, top});
}

/* Software pipelining starts the loop in the middle of its body. */
static void append_loop(struct block_builder *b, const struct body *body)
{
    const unsigned start = fuzz_below(body->draw, body->count), trips = 1 + fuzz_below(body->draw, MOST_TRIPS);
    append_steps(b, body, 0, start);
    (fuzz_one_in(body->draw, 2) ? append_hardware_loop : append_jump_loop)(b, body, start, trips);
}

bool hexagon_draw_qfloat_block(struct block_builder *b)
{
    struct fuzz_draw *draw = b->packetizer.draw;
    const struct opcode_pool *pool = b->packetizer.pool;
    if (!pool->counts[ROLE_QFLOAT])
        return false;
    struct body body = {draw, pool->layout->target->version};
    body.free = low_bits(1 + fuzz_below(draw, VECTORS - FIRST_FREE)) << FIRST_FREE;
    body.singles = body.free | low_bits(CONSTANTS) << ACCUMULATORS;
    const bool distracts = fuzz_one_in(draw, 2);
    for (unsigned steps = 1 + fuzz_below(draw, fuzz_one_in(draw, 4) ? MOST_STEPS : MOST_STEPS / 4); steps > 0; steps--)
        add_any_step(&body, distracts);
    for (uint32_t owed = body.read_first & ~body.singles; owed; owed &= owed - 1)
        add_step(&body, HEX_V6_vconv_sf_qf32, true, __builtin_ctz(owed), __builtin_ctz(owed), 0);
    append_loop(b, &body);
    if (fuzz_one_in(draw, 2))
        APPEND(b, A2_tfrcrr, BLOCK_SCRATCH, CONTROL_INSTRUCTION_COUNT);
    return !b->has_failed;
}

/* States */

/* Ties and exact cancellations need few bits. */
static uint32_t draw_fraction(struct fuzz_draw *draw)
{
    uint32_t bits = (uint32_t)fuzz_bits(draw), shift = fuzz_below(draw, 24);
    const uint32_t fractions[] = {0, bits % 8, ~(bits % 8), bits << shift, 1u << shift | bits % 4, bits, bits};
    return DRAW_FROM(draw, fractions) & low_bits(23);
}

static uint32_t draw_lane(struct fuzz_draw *draw, bool is_qfloat, unsigned spread)
{
    uint32_t sign = fuzz_one_in(draw, 2) ? UINT32_MAX : 0, exponent = 126 + spread / 2 - fuzz_below(draw, spread + 1);
    if (fuzz_one_in(draw, 16))
        return is_qfloat ? 0 : sign << 31;
    if (!is_qfloat)
        return sign << 31 | exponent << 23 | draw_fraction(draw);
    uint32_t significand = (1u << 23 | draw_fraction(draw)) << 7;
    return ((significand >> (fuzz_one_in(draw, 4) ? fuzz_below(draw, 24) : 0) ^ sign) & ~0xffu) | exponent;
}

void hexagon_draw_qfloat_state(struct fuzz_draw *draw, struct fuzz_case *test)
{
    static const uint8_t spreads[] = {0, 1, 3, 8, 30, 110};
    const unsigned lanes = test->layout->setting / sizeof(uint32_t), spread = DRAW_FROM(draw, spreads);
    const bool has_outliers = draw->distribution == VALUES_EDGES;
    for (unsigned number = 0; number < VECTORS; number++) {
        if (!test->is_listed[LOCATION_V + number])
            continue;
        uint32_t *vector = fuzz_location(test, LOCATION_V + number);
        for (unsigned i = 0; i < lanes; i++)
            vector[i] = draw_lane(draw, number < ACCUMULATORS, spread);
        if (has_outliers && fuzz_one_in(draw, 4)) {
            unsigned lane = fuzz_below(draw, lanes);
            vector[lane] = (uint32_t)fuzz_value(draw, FUZZ_F32);
        }
        if (test->layout->location_count > LOCATION_HIDDEN)
            for (unsigned i = 0; i < lanes / sizeof(uint32_t); i++)
                fuzz_location(test, LOCATION_HIDDEN + number)[i] &= ~(HIDDEN_EXPONENT * 0x01010101u);
    }
    if (fuzz_one_in(draw, 8))
        *fuzz_location(test, hexagon_location_of(HEX_FILE_C, CONTROL_USR)) |= USR_SUBNORMALS_ARE_ZERO;
}
