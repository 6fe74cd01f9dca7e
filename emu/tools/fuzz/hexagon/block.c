/* A block is structured code: snippets within branches, calls and loops. Each block uses only some kinds of each, so
 * that those come thick, and so that some blocks run straight for longer than a superblock may. */
#include "emu/tools/fuzz/hexagon/block.h"

#include "emu/tools/fuzz/hexagon/snippets.h"
#include "isa/hexagon/encode.h"
#include "semantics/bits.h"

enum { MOST_NESTING = 2, MOST_TRIPS = 3, LONGEST = FUZZ_MAX_CODE_BYTES * 3 / 4 };

struct scope {
    struct block_builder *builder;
    uint32_t choices; /* a bit for each of `statements` */
    unsigned depth;
};

static void add_statements(struct scope scope, uint32_t bytes);

static struct fuzz_draw *draw_of(struct scope scope) { return scope.builder->packetizer.draw; }

static void add_body(struct scope scope)
{
    uint32_t most_bytes = fuzz_one_in(draw_of(scope), 8) ? 512 : 32;
    scope.depth++;
    add_statements(scope, fuzz_below(draw_of(scope), most_bytes));
}

/* Branches */

/* Gives the address after the packet. */
static uint32_t add_branch(struct block_builder *b, enum hex_opcode opcode)
{
    struct fuzz_draw *draw = b->packetizer.draw;
    struct hex_packet packet = {0};
    hexagon_add_to_packet(&b->packetizer, &packet, opcode);
    while (fuzz_one_in(draw, 3))
        hexagon_add_to_packet(&b->packetizer, &packet, hexagon_draw_common_scalar(draw));
    hexagon_append_drawn(b, &packet);
    return hexagon_next_address(b);
}

static enum hex_opcode draw_branch(const struct block_builder *b)
{
    static const uint16_t common[] = {HEX_J2_jump,  HEX_J2_jumpt,  HEX_J2_jumpf,
                                      HEX_J2_jumpr, HEX_J2_jumprt, HEX_J2_jumptnew};
    struct fuzz_draw *draw = b->packetizer.draw;
    return fuzz_one_in(draw, 2) ? DRAW_FROM(draw, common) : hexagon_draw_opcode(b->packetizer.pool, ROLE_BRANCH, draw);
}

static void add_forward_branch(struct scope scope)
{
    uint32_t start = hexagon_next_address(scope.builder), end = add_branch(scope.builder, draw_branch(scope.builder));
    add_body(scope);
    hexagon_resolve_branches(scope.builder, start, end, hexagon_place_label(scope.builder));
}

/* It leaves the case, which shows every register as it is here. */
static void add_side_exit(struct scope scope)
{
    uint32_t predicate = fuzz_below(draw_of(scope), PREDICATE_REGISTERS);
    APPEND(scope.builder, J2_jumpt, predicate, hexagon_next_address(scope.builder) + FUZZ_MAX_CODE_BYTES);
}

/* The function lies before its callers, and is jumped over. */
static void add_calls(struct scope scope)
{
    struct block_builder *b = scope.builder;
    uint32_t *reserved = &b->packetizer.reserved.files[HEX_FILE_R];
    if (*reserved >> HEX_LR & 1)
        return;
    uint32_t start = hexagon_next_address(b);
    APPEND(b, J2_jump, start);
    uint32_t function = hexagon_place_label(b);
    *reserved |= 1u << HEX_LR;
    add_body(scope);
    if (fuzz_one_in(draw_of(scope), 2)) { /* a branch just before the return */
        uint32_t branch = hexagon_next_address(b), end = add_branch(b, draw_branch(b));
        hexagon_resolve_branches(b, branch, end, hexagon_place_label(b));
    }
    *reserved &= ~(1u << HEX_LR);
    APPEND(b, J2_jumpr, HEX_LR);
    hexagon_resolve_branches(b, start, function, hexagon_place_label(b));
    for (unsigned calls = 1 + fuzz_below(draw_of(scope), 2); calls > 0; calls--) {
        hexagon_add_common_scalar(b);
        APPEND(b, J2_call, function);
        hexagon_place_label(b);
    }
}

/* Loops */

/* An access that moves on at each trip, as its inline TLB entry must follow. */
static void add_streaming_access(struct block_builder *b, unsigned cursor)
{
    static const uint16_t opcodes[] = {HEX_L2_loadri_pi, HEX_S2_storerd_pi, HEX_V6_vL32b_pi,
                                       HEX_V6_vL32Ub_pi, HEX_V6_vS32b_pi,   HEX_V6_vS32Ub_pi};
    struct fuzz_draw *draw = b->packetizer.draw;
    struct hex_packet packet = {.count = 1};
    packet.instructions[0] = hexagon_draw_instruction(&b->packetizer, DRAW_FROM(draw, opcodes));
    const struct addressing *addressing = &b->packetizer.pool->addressing[packet.instructions[0].opcode];
    uint32_t *operands = packet.instructions[0].operands;
    operands[addressing->base] = cursor;
    if (hex_written_registers(packet.instructions).files[HEX_FILE_R] & b->packetizer.reserved.files[HEX_FILE_R] &
        ~(1u << cursor))
        return;
    hexagon_append_packet(b, &packet);
}

/* Gives the address at which it starts. */
static uint32_t add_loop_body(struct scope scope)
{
    uint32_t top = hexagon_place_label(scope.builder);
    if (fuzz_one_in(draw_of(scope), 2))
        add_streaming_access(scope.builder, BLOCK_CURSOR + scope.depth);
    add_body(scope);
    return top;
}

static void end_hardware_loop(struct block_builder *b, unsigned loop)
{
    struct hex_packet packet = {0};
    if (fuzz_one_in(b->packetizer.draw, 2))
        hexagon_add_to_packet(&b->packetizer, &packet, hexagon_draw_common_scalar(b->packetizer.draw));
    if (hexagon_end_loops(&b->packetizer, &packet, loop == 0, loop == 1) && hexagon_append_drawn(b, &packet))
        return;
    packet = (struct hex_packet){0};
    hexagon_end_loops(&b->packetizer, &packet, loop == 0, loop == 1);
    hexagon_append_packet(b, &packet);
}

static void add_hardware_loop(struct scope scope)
{
    static const uint16_t inner[] = {HEX_J2_loop0i, HEX_J2_loop0i, HEX_J2_ploop1si, HEX_J2_ploop3si};
    struct block_builder *b = scope.builder;
    struct fuzz_draw *draw = draw_of(scope);
    uint32_t *reserved = &b->packetizer.reserved.files[HEX_FILE_C];
    unsigned loop = fuzz_one_in(draw, 4);
    uint32_t controls = loop ? 1 << CONTROL_SA1 | 1 << CONTROL_LC1 : 1 << CONTROL_SA0 | 1 << CONTROL_LC0;
    if (*reserved & controls)
        return;
    APPEND(b, A2_tfr, BLOCK_CURSOR + scope.depth, BLOCK_ROOT + loop);
    uint32_t operands[HEX_MAX_OPERANDS] = {hexagon_next_address(b) + sizeof(uint32_t),
                                           fuzz_below(draw, MOST_TRIPS + 1)};
    hexagon_append_instruction(b, loop ? HEX_J2_loop1i : DRAW_FROM(draw, inner), operands);
    *reserved |= controls;
    add_loop_body(scope);
    end_hardware_loop(b, loop);
    *reserved &= ~controls;
}

/* It counts down at the top, so that anything can come before the jump back. */
static void add_counted_loop(struct scope scope)
{
    struct block_builder *b = scope.builder;
    if (scope.depth > 0)
        return;
    APPEND(b, A2_tfr, BLOCK_CURSOR, BLOCK_ROOT);
    APPEND(b, A2_tfrsi, BLOCK_COUNTER, 2 + fuzz_below(draw_of(scope), MOST_TRIPS - 1));
    uint32_t top = hexagon_place_label(b);
    APPEND(b, A2_addi, BLOCK_COUNTER, BLOCK_COUNTER, -1);
    uint32_t test = hexagon_next_address(b);
    APPEND(b, J2_jumprnz, BLOCK_COUNTER, test); /* despite its name, if the counter is zero */
    uint32_t body = add_loop_body(scope);
    APPEND(b, J2_jump, top);
    hexagon_resolve_branches(b, test, body, hexagon_place_label(b));
}

/* Blocks */

/* A block has one of the first few at least. */
enum { MAIN_STATEMENTS = 10 };

static const struct statement {
    void (*add_snippet)(struct block_builder *b);
    void (*add_nested)(struct scope scope);
    uint8_t weight;
    uint8_t percent; /* of the blocks that have it */
} statements[] = {
    {hexagon_add_common_scalar, NULL, 32, 50},
    {hexagon_add_common_packet, NULL, 8, 30},
    {hexagon_add_common_vectors, NULL, 16, 30},
    {hexagon_add_any_scalars, NULL, 4, 20},
    {hexagon_add_any_vectors, NULL, 4, 20},
    {hexagon_add_qfloats, NULL, 8, 15},
    {hexagon_add_conditionals, NULL, 4, 30},
    {hexagon_add_dual_access, NULL, 4, 30},
    {hexagon_add_dependency_chains, NULL, 8, 25},
    {hexagon_add_compounds, NULL, 2, 10},
    {hexagon_add_locked_update, NULL, 1, 10},
    {hexagon_add_copy_across_histogram, NULL, 1, 3},
    {hexagon_add_loads_amid_sums, NULL, 2, 10},
    {hexagon_add_aligning_loads, NULL, 4, 25},
    {hexagon_add_mixed_pair, NULL, 4, 20},
    {hexagon_add_address_arithmetic, NULL, 4, 50},
    {hexagon_add_to_checksum, NULL, 4, 50},
    {NULL, add_forward_branch, 6, 40},
    {NULL, add_side_exit, 1, 10},
    {NULL, add_calls, 1, 25},
    {NULL, add_hardware_loop, 2, 30},
    {NULL, add_counted_loop, 2, 25},
};

static const struct statement *draw_statement(struct scope scope)
{
    enum { HEAVIEST = 32 };
    for (;;) {
        const struct statement *statement = &statements[hexagon_draw_member(draw_of(scope), scope.choices)];
        if (fuzz_below(draw_of(scope), HEAVIEST) < statement->weight)
            return statement;
    }
}

static void add_statements(struct scope scope, uint32_t bytes)
{
    const struct fuzz_case *test = scope.builder->test;
    uint32_t end = test->code_size + bytes < LONGEST ? test->code_size + bytes : LONGEST;
    for (uint32_t tries = 0; tries < bytes && test->code_size < end; tries++) {
        const struct statement *statement = draw_statement(scope);
        if (statement->add_snippet)
            statement->add_snippet(scope.builder);
        else if (scope.depth < MOST_NESTING)
            statement->add_nested(scope);
    }
}

static uint32_t draw_choices(struct fuzz_draw *draw)
{
    uint32_t choices = 0;
    for (size_t i = 0; i < ARRAY_LEN(statements); i++)
        choices |= (uint32_t)(fuzz_below(draw, 100) < statements[i].percent) << i;
    return choices;
}

bool hexagon_draw_block(struct block_builder *b)
{
    static const uint16_t lengths[] = {32, 64, 128, 256, 512, 1024, LONGEST};
    struct fuzz_draw *draw = b->packetizer.draw;
    struct scope scope = {b, draw_choices(draw)};
    if (!(scope.choices & low_bits(MAIN_STATEMENTS)))
        return false;
    /* The limits of a superblock are reached only by full packets with nothing else between them. */
    b->fills_packets = fuzz_one_in(draw, 32);
    if (b->fills_packets)
        scope.choices = 1u << hexagon_draw_member(draw, scope.choices & low_bits(MAIN_STATEMENTS));
    add_statements(scope, b->fills_packets ? LONGEST : DRAW_FROM(draw, lengths));
    if (fuzz_one_in(draw, 2))
        APPEND(b, A2_tfrcrr, BLOCK_SCRATCH, CONTROL_INSTRUCTION_COUNT);
    /* Only the compiled tier fuses these, and a short block is likely to run to its end. */
    const bool adds_products = draw->is_for_compiler && b->test->code_size < lengths[1];
    for (int i = 0; adds_products && i < 16; i++)
        hexagon_add_fusible_products(b);
    return !b->has_failed && b->test->code_size > 0;
}

/* A root near an end of the memory, or out of alignment, makes some access fault. */
static uint32_t draw_root(struct fuzz_draw *draw)
{
    uint32_t root = hexagon_draw_near_address(draw);
    if (!fuzz_one_in(draw, 12))
        return fuzz_one_in(draw, 2) ? root & -VREG_BYTES : root;
    uint32_t most = fuzz_one_in(draw, 2) ? 8 * WIDEST_ACCESS : BLOCK_FARTHEST;
    uint32_t inset = fuzz_below(draw, most) & -WIDEST_ACCESS;
    switch (fuzz_below(draw, 4)) {
    case 0: return root + fuzz_below(draw, WIDEST_ACCESS);
    case 1: return CASE_MEMORY + inset;
    default: return CASE_MEMORY + CASE_MEMORY_BYTES - inset;
    }
}

void hexagon_draw_block_state(const struct sources *sources, struct fuzz_draw *draw, struct fuzz_case *test)
{
    hexagon_draw_sources(sources, FOR_HOSTS, draw, test);
    hexagon_draw_memory(draw, test);
    *fuzz_location(test, LOCATION_R + BLOCK_ROOT) = draw_root(draw);
    *fuzz_location(test, LOCATION_R + BLOCK_ROOT + 1) = draw_root(draw);
    *fuzz_location(test, LOCATION_R + BLOCK_INDEX) = hexagon_draw_index(draw);
    *fuzz_location(test, hexagon_location_of(HEX_FILE_C, CONTROL_GP)) = hexagon_draw_near_address(draw) & -GP_ALIGNMENT;
    *fuzz_location(test, hexagon_location_of(HEX_FILE_C, CONTROL_FRAMELIMIT)) = 0;
    /* The interpreter keeps no hidden bits until it meets some. */
    if (fuzz_one_in(draw, 2))
        for (uint32_t hidden = LOCATION_HIDDEN; hidden < test->layout->location_count; hidden++)
            fuzz_location_reset(&test->layout->locations[hidden], fuzz_location(test, hidden));
}
