#include "emu/tools/fuzz/hexagon/constraints.h"

#include "emu/tools/fuzz/hexagon/locations.h"
#include "emu/tools/fuzz/hexagon/values.h"
#include "semantics/bits.h"
#include "semantics/reference/hexagon/addressing.h"

#include <string.h>

enum {
    WINDOW = CASE_MEMORY + 768, /* accesses start here, which leaves room for offsets and for loops to walk */
    WINDOW_BYTES = 256,
    NEAR_OFFSET = 256,
    LONGEST_REGION = 512,
};

static const struct addressing *addressing_of(const struct constraints *constraints,
                                              const struct hex_instruction *instruction)
{
    return &constraints->pool->addressing[instruction->opcode];
}

static uint32_t operand_or_zero(const struct hex_instruction *instruction, int operand)
{
    return operand == HEX_NO_OPERAND ? 0 : instruction->operands[operand];
}

/* Any aligned base in the window suits such an access, so several can share one. */
static bool is_near(const struct hex_instruction *instruction, const struct addressing *addressing)
{
    return addressing->mode == ADDRESS_BASED && addressing->index == HEX_NO_OPERAND &&
           addressing->offset != HEX_NO_OPERAND && !(instruction->info->flags & HEX_HVX) && !instruction->is_extended &&
           instruction->operands[addressing->offset] + NEAR_OFFSET <= 2 * NEAR_OFFSET;
}

/* Finding */

struct claims {
    struct hex_register_set taken, written;
    uint32_t near_bases;
    bool has_stored, is_broken;
};

static void claim(struct claims *claims, struct hex_span span)
{
    claims->is_broken |= (span.members & (claims->taken.files[span.file] | claims->written.files[span.file])) != 0;
    claims->taken.files[span.file] |= span.members;
}

static void claim_control(struct claims *claims, uint32_t members)
{
    claim(claims, (struct hex_span){HEX_FILE_C, members});
}

static void claim_address(struct claims *claims, const struct hex_instruction *instruction,
                          const struct addressing *addressing)
{
    enum address_mode mode = addressing->mode;
    if (mode == ADDRESS_GLOBAL && !instruction->is_extended)
        claim_control(claims, 1 << CONTROL_GP);
    if (mode == ADDRESS_GLOBAL || mode == ADDRESS_ABSOLUTE)
        return;
    if (addressing->index != HEX_NO_OPERAND)
        claim(claims, hex_operand_span(instruction, addressing->index));
    if (mode == ADDRESS_SCALED)
        return;
    uint32_t base = 1u << hexagon_base_register(instruction, addressing);
    if (is_near(instruction, addressing)) {
        claims->taken.files[HEX_FILE_R] &= ~(base & claims->near_bases);
        claims->near_bases |= base;
    }
    claim(claims, (struct hex_span){HEX_FILE_R, base});
    if (mode == ADDRESS_CIRCULAR || mode == ADDRESS_REGION || mode == ADDRESS_COPY)
        claim(claims, hex_operand_span(instruction, addressing->modifier));
    if (mode == ADDRESS_CIRCULAR)
        claim_control(claims, 1u << (CONTROL_CS0 + instruction->operands[addressing->modifier]));
}

static void claim_instruction(struct constraints *constraints, struct claims *claims,
                              const struct hex_instruction *instruction)
{
    const struct hex_opcode_info *info = instruction->info;
    const struct addressing *addressing = addressing_of(constraints, instruction);
    if (addressing->mode != ADDRESS_NONE) {
        constraints->accesses[constraints->access_count++] = instruction;
        claim_address(claims, instruction, addressing);
    }
    if (info->implicit_reads & HEX_USES_FRAMELIMIT)
        claim_control(claims, 1 << CONTROL_FRAMELIMIT);
    if (!(info->flags & HEX_BRANCH) || hex_find_operand(info, HEX_CLASS_TARGET, 'i') != HEX_NO_OPERAND)
        return;
    if (info->flags & HEX_LOAD) { /* a return, whose target lies in memory */
        claim_control(claims, 1 << CONTROL_FRAMEKEY);
        claims->is_broken |= claims->has_stored;
        return;
    }
    uint32_t holder = 1u << hexagon_target_register(instruction);
    claim(claims, (struct hex_span){HEX_FILE_R, holder});
    constraints->jump_registers |= holder;
}

/* A base that steps by an immediate stays in the memory for as long as a case's loops run. */
static uint32_t stepping_base(const struct hex_instruction *instruction, const struct addressing *addressing)
{
    bool steps = addressing->mode == ADDRESS_BASED && addressing->increment != HEX_NO_OPERAND;
    return steps || addressing->mode == ADDRESS_CIRCULAR ? 1u << instruction->operands[addressing->base] : 0;
}

static void note_writes(const struct constraints *constraints, struct claims *claims, const struct hex_packet *packet,
                        bool is_loop)
{
    for (int i = 0; i < packet->count; i++) {
        const struct hex_instruction *instruction = &packet->instructions[i];
        struct hex_register_set written = hex_written_registers(instruction);
        if (is_loop)
            written.files[HEX_FILE_R] &= ~stepping_base(instruction, addressing_of(constraints, instruction));
        for (enum hex_file file = 0; file < HEX_FILE_COUNT; file++)
            claims->written.files[file] |= written.files[file];
        claims->has_stored |= (instruction->info->flags & HEX_STORE) != 0;
    }
}

/* Such a vector is overwritten for the other instructions of its own packet. */
static void note_passed_vectors(struct claims *claims, const struct hex_packet *packet)
{
    for (int i = 0; i < packet->count; i++)
        if (packet->instructions[i].info->flags & (HEX_CURRENT | HEX_TEMPORARY))
            claims->written.files[HEX_FILE_V] |= hex_operand_span(&packet->instructions[i], 0).members;
}

bool hexagon_find_constraints(const struct opcode_pool *pool, const struct sequence *sequence,
                              struct constraints *constraints)
{
    const struct hex_packet *last = &sequence->packets[sequence->count - 1];
    bool is_loop = last->ends_loop0 || last->ends_loop1;
    constraints->pool = pool;
    constraints->sequence = sequence;
    constraints->access_count = 0;
    constraints->jump_registers = 0;
    constraints->sets_loop[0] = last->ends_loop0 && !sequence->starts_loop;
    constraints->sets_loop[1] = last->ends_loop1;

    struct claims claims = {0};
    for (int i = sequence->starts_loop; is_loop && i < sequence->count; i++)
        note_writes(constraints, &claims, &sequence->packets[i], true);
    if (is_loop)
        claim_control(&claims, 1 << CONTROL_SA0 | 1 << CONTROL_LC0 | 1 << CONTROL_SA1 | 1 << CONTROL_LC1);
    for (const struct hex_packet *packet = sequence->packets; packet <= last; packet++) {
        note_passed_vectors(&claims, packet);
        for (int i = 0; i < packet->count; i++)
            claim_instruction(constraints, &claims, &packet->instructions[i]);
        note_writes(constraints, &claims, packet, false);
    }
    return !claims.is_broken;
}

/* Drawing */

static uint32_t *general(struct fuzz_case *test, unsigned number) { return fuzz_location(test, LOCATION_R + number); }

static uint32_t *control(struct fuzz_case *test, unsigned number)
{
    return fuzz_location(test, hexagon_location_of(HEX_FILE_C, number));
}

/* Accesses often meet. Only the hosts are shown those that fault: unaligned, or over an end of the memory. */
static uint32_t draw_address(const struct constraints *constraints, struct fuzz_draw *draw, uint32_t alignment)
{
    if (constraints->pool->purpose == FOR_HOSTS && fuzz_one_in(draw, 32)) {
        uint32_t edge = fuzz_one_in(draw, 2) ? CASE_MEMORY : CASE_MEMORY + CASE_MEMORY_BYTES;
        uint32_t reach = fuzz_one_in(draw, 2) ? WIDEST_ACCESS : VREG_BYTES;
        return edge - reach + fuzz_below(draw, 2 * reach);
    }
    uint32_t range = fuzz_one_in(draw, 2) ? WIDEST_ACCESS : WINDOW_BYTES;
    return WINDOW + (fuzz_below(draw, range) & -alignment);
}

/* The modifier holds a length in its low 17 bits, and an increment of 11 bits in two parts. */
static void draw_circle(struct fuzz_draw *draw, struct fuzz_case *test, unsigned which, uint32_t address, uint32_t size)
{
    enum { INCREMENT_FIELDS = 0xf0fe0000, LOW_INCREMENT_SHIFT = 17, MOST_STEPS = 8 };
    uint32_t elements = MOST_STEPS + 1 + fuzz_below(draw, MOST_STEPS),
             increment = fuzz_below(draw, 2 * MOST_STEPS) - MOST_STEPS;
    *control(test, CONTROL_M0 + which) = (increment << LOW_INCREMENT_SHIFT & INCREMENT_FIELDS) | elements * size;
    *control(test, CONTROL_CS0 + which) = address - fuzz_below(draw, elements) * size;
}

static void draw_region(struct fuzz_draw *draw, struct fuzz_case *test, const struct hex_instruction *instruction,
                        const struct addressing *addressing)
{
    uint32_t size = instruction->info->access_size, length = size * (1 + fuzz_below(draw, LONGEST_REGION / size));
    uint32_t reach = fuzz_one_in(draw, 4) ? LONGEST_REGION : length;
    struct hex_span offsets = hex_operand_span(instruction, addressing->index);
    bool has_halves = hexagon_has_halfword_offsets(instruction->info, addressing->index);
    *control(test, CONTROL_M0 + instruction->operands[addressing->modifier]) = length - 1;
    for (; offsets.members; offsets.members &= offsets.members - 1) {
        uint32_t *lanes = fuzz_location(test, LOCATION_V + __builtin_ctz(offsets.members));
        for (unsigned i = 0; i < test->layout->setting / sizeof(uint32_t); i++) {
            lanes[i] = fuzz_below(draw, reach) & -size;
            lanes[i] |= has_halves ? (fuzz_below(draw, reach) & -size) << 16 : 0;
        }
    }
}

static void aim_return(const struct constraints *constraints, struct fuzz_draw *draw, struct fuzz_case *test,
                       uint32_t frame)
{
    uint32_t link = (frame - CASE_MEMORY) / sizeof(uint32_t) + 1;
    if (link < CASE_MEMORY_BYTES / sizeof(uint32_t))
        fuzz_location(test, LOCATION_MEMORY)[link] =
            hexagon_draw_exit(constraints->sequence, draw) ^ *control(test, CONTROL_FRAMEKEY);
}

static void aim_based(const struct constraints *constraints, struct fuzz_draw *draw, struct fuzz_case *test,
                      const struct hex_instruction *instruction, uint32_t address)
{
    const struct hex_opcode_info *info = instruction->info;
    const struct addressing *addressing = addressing_of(constraints, instruction);
    uint32_t offset = operand_or_zero(instruction, addressing->offset);
    if (info->flags & HEX_VECTOR_ACCESS)
        offset *= test->layout->setting;
    if (addressing->index != HEX_NO_OPERAND)
        offset += *general(test, instruction->operands[addressing->index])
                  << operand_or_zero(instruction, addressing->shift);
    *general(test, hexagon_base_register(instruction, addressing)) =
        is_near(instruction, addressing) ? address & -WIDEST_ACCESS : address - offset;
    if (info->flags & HEX_BRANCH)
        aim_return(constraints, draw, test, address);
    if (info->implicit_reads & HEX_USES_FRAMELIMIT)
        *control(test, CONTROL_FRAMELIMIT) = constraints->pool->purpose == FOR_HOSTS && fuzz_one_in(draw, 4)
                                                 ? address - fuzz_below(draw, WINDOW_BYTES)
                                                 : 0;
}

static void aim_access(const struct constraints *constraints, struct fuzz_draw *draw, struct fuzz_case *test,
                       const struct hex_instruction *instruction)
{
    const struct addressing *addressing = addressing_of(constraints, instruction);
    uint32_t size = instruction->info->access_size, offset = operand_or_zero(instruction, addressing->offset);
    uint32_t alignment = size ? size : WIDEST_ACCESS;
    if (instruction->info->flags & HEX_VECTOR_ACCESS)
        alignment = fuzz_one_in(draw, 3) ? 1 : test->layout->setting;
    uint32_t address = draw_address(constraints, draw, alignment);
    unsigned base = operand_or_zero(instruction, addressing->base),
             index = operand_or_zero(instruction, addressing->index);
    unsigned modifier = operand_or_zero(instruction, addressing->modifier);
    switch (addressing->mode) {
    case ADDRESS_BASED: aim_based(constraints, draw, test, instruction, address); break;
    case ADDRESS_SCALED:
        *general(test, index) = ((address & -WIDEST_ACCESS) - offset) >> instruction->operands[addressing->shift];
        break;
    case ADDRESS_GLOBAL:
        *control(test, CONTROL_GP) =
            instruction->is_extended ? *control(test, CONTROL_GP) : (address - offset) & -GP_ALIGNMENT;
        break;
    case ADDRESS_REVERSED: *general(test, base) = scalar_reverse_address(address); break;
    case ADDRESS_CIRCULAR:
        *general(test, base) = address;
        draw_circle(draw, test, modifier, address, size);
        break;
    case ADDRESS_REGION:
        *general(test, base) = address;
        draw_region(draw, test, instruction, addressing);
        break;
    case ADDRESS_COPY:
        *general(test, base) = address;
        *general(test, index) = CASE_MEMORY;
        *control(test, CONTROL_M0 + modifier) = fuzz_below(draw, WINDOW_BYTES);
        break;
    default: break;
    }
}

static void draw_loop(const struct constraints *constraints, struct fuzz_draw *draw, struct fuzz_case *test,
                      unsigned loop)
{
    const struct sequence *sequence = constraints->sequence;
    int start = sequence->starts_loop + (int)fuzz_below(draw, sequence->count - sequence->starts_loop);
    bool is_outer = loop == 1 && sequence->packets[sequence->count - 1].ends_loop0;
    *control(test, loop ? CONTROL_SA1 : CONTROL_SA0) = sequence->packets[start].address;
    *control(test, loop ? CONTROL_LC1 : CONTROL_LC0) = fuzz_below(draw, (is_outer ? 2 : MAX_LOOP_COUNT) + 1);
}

void hexagon_draw_constraints(const struct constraints *constraints, struct fuzz_draw *draw, struct fuzz_case *test)
{
    if (constraints->access_count > 0)
        hexagon_draw_memory(draw, test);
    for (int i = 0; i < constraints->access_count; i++)
        aim_access(constraints, draw, test, constraints->accesses[i]);
    for (uint32_t rest = constraints->jump_registers; rest; rest &= rest - 1)
        *general(test, __builtin_ctz(rest)) = hexagon_draw_exit(constraints->sequence, draw);
    for (unsigned loop = 0; loop < ARRAY_LEN(constraints->sets_loop); loop++)
        if (constraints->sets_loop[loop])
            draw_loop(constraints, draw, test, loop);
}
