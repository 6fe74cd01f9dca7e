#include "emu/tools/bench/loop.h"
#include "emu/tools/fuzz/hexagon/locations.h"
#include "emu/tools/fuzz/hexagon/packets.h"
#include "isa/hexagon/encode.h"

#include <string.h>

/* Results start at v0 and r8, two registers apart. */
enum { SECOND_RESULT = 16, PASSED_VECTOR = 20, OFFSETS_VECTOR = 22, FIRST_SOURCE_VECTOR = 24 };
enum { BASE_REGISTER = 0, VALUE_REGISTER = 2, FIRST_RESULT_REGISTER = 8 };
enum { TRUE_PREDICATE, FALSE_PREDICATE };
enum { STEP_MODIFIER, REGION_MODIFIER };
enum { REGION_BYTES = 512, HALF_THE_BYTES = 0x0ff0f00f, MOST_ITERATIONS = 512 };

static uint32_t plain_operand(const struct hex_opcode_info *info, int index, const struct addressing *addressing,
                              unsigned instance)
{
    const struct hex_operand *operand = &info->operands[index];
    bool is_written = operand->access & HEX_WRITTEN;
    if (addressing->mode != ADDRESS_NONE && (index == addressing->base || info->operands[index].letter == 'x') &&
        operand->kind == HEX_CLASS_R)
        return BASE_REGISTER;
    switch (operand->kind) {
    case HEX_CLASS_R:
    case HEX_CLASS_RR: return is_written ? FIRST_RESULT_REGISTER + 2 * instance : VALUE_REGISTER;
    case HEX_CLASS_P: return info->flags & HEX_PREDICATE_FALSE ? FALSE_PREDICATE : TRUE_PREDICATE;
    case HEX_CLASS_M: return addressing->mode == ADDRESS_REGION ? REGION_MODIFIER : STEP_MODIFIER;
    case HEX_CLASS_Q: return is_written ? 2 + instance % 2 : (unsigned)index % 2;
    case HEX_CLASS_V:
    case HEX_CLASS_VV:
        if (is_written)
            return index == 0 ? 2 * instance : SECOND_RESULT;
        return addressing->mode == ADDRESS_REGION && index == addressing->index ? OFFSETS_VECTOR
                                                                                : FIRST_SOURCE_VECTOR + 2 * (index % 4);
    default: return 0;
    }
}

static struct hex_instruction *append_plain(struct hex_packet *packet, enum hex_opcode opcode, unsigned instance)
{
    struct hex_instruction *instruction = hex_append(packet, opcode);
    struct addressing addressing = hexagon_addressing(opcode);
    for (int i = 0; i < instruction->info->operand_count; i++)
        instruction->operands[i] = plain_operand(instruction->info, i, &addressing, instance);
    return instruction;
}

static void take_new_value(struct hex_instruction *store, uint32_t vector)
{
    store->operands[store->info->new_value] = vector;
    store->producer = 0;
}

/* A .new store, a gather and a histogram each need another instruction beside them, which is timed too. */
static void fill_packet(struct hex_packet *packet, enum hex_opcode opcode, unsigned instance)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    if (info->new_value != HEX_NO_OPERAND) {
        uint32_t copy = append_plain(packet, HEX_V6_vassign, instance)->operands[0];
        take_new_value(append_plain(packet, opcode, instance), copy);
        return;
    }
    append_plain(packet, opcode, instance);
    if (info->implicit_writes & HEX_USES_VTMP)
        take_new_value(append_plain(packet, HEX_V6_vS32b_new_ai, instance), HEX_VTMP);
    if (info->type == HEX_TYPE_CVI_HIST)
        append_plain(packet, HEX_V6_vL32b_tmp_ai, instance)->operands[0] = PASSED_VECTOR;
}

static bool append_packet(struct fuzz_case *test, struct hex_packet *packet)
{
    uint8_t code[HEX_MAX_PACKET_BYTES];
    return hexagon_settle_packet(packet, test->layout->target) &&
           fuzz_case_add_code(test, code, hex_encode(packet, code));
}

/* A qfloat keeps its exponent in its low bits. */
static void centre_qfloat_exponents(const struct hex_instruction *instruction, struct fuzz_case *test)
{
    static const struct {
        const char *suffix;
        uint32_t fields, biases;
    } types[] = {{".qf32", 0xff, 127}, {".qf16", 0x001f001f, 0x000f000f}};
    for (const char *mark = hex_opcode_syntax(instruction->opcode); (mark = strchr(mark, '%')); mark++) {
        struct hex_span span = hex_operand_span(instruction, mark[1] - '0');
        for (size_t type = 0; type < sizeof types / sizeof *types; type++) {
            if (strncmp(mark + 2, types[type].suffix, strlen(types[type].suffix)) != 0)
                continue;
            for (uint32_t rest = span.members; rest; rest &= rest - 1) {
                uint32_t *lanes = fuzz_location(test, LOCATION_V + __builtin_ctz(rest));
                for (unsigned i = 0; i < VREG_BYTES / sizeof *lanes; i++)
                    lanes[i] = (lanes[i] & ~types[type].fields) | types[type].biases;
            }
        }
    }
}

/* Consecutive elements, with offsets of 16 or 32 bits. */
static void fill_region_offsets(const struct hex_instruction *instruction, struct fuzz_case *test)
{
    struct addressing addressing = hexagon_addressing(instruction->opcode);
    if (addressing.mode != ADDRESS_REGION)
        return;
    bool has_halves = instruction->info->access_size == sizeof(uint16_t) &&
                      instruction->info->operands[addressing.index].kind == HEX_CLASS_V;
    for (unsigned i = 0; i < VREG_BYTES / sizeof(uint32_t); i++) {
        fuzz_location(test, LOCATION_V + OFFSETS_VECTOR)[i] = 4 * i | (has_halves ? (4 * i + 2) << 16 : 0);
        fuzz_location(test, LOCATION_V + OFFSETS_VECTOR + 1)[i] = 4 * i + 2;
    }
}

static void fill_state(const struct hex_instruction *instruction, struct fuzz_draw *draw, struct fuzz_case *test)
{
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        fill_ordinary(draw, test, LOCATION_V + i);
    for (unsigned i = 0; i < VECTOR_PREDICATES * VREG_BYTES / 32; i++)
        fuzz_location(test, LOCATION_Q + i % VECTOR_PREDICATES)[i / VECTOR_PREDICATES] = HALF_THE_BYTES;
    fill_ordinary(draw, test, LOCATION_MEMORY);
    fill_ordinary(draw, test, LOCATION_R + VALUE_REGISTER);
    fill_ordinary(draw, test, LOCATION_R + VALUE_REGISTER + 1);
    *fuzz_location(test, LOCATION_R + BASE_REGISTER) = CASE_MEMORY;
    *fuzz_location(test, LOCATION_P + TRUE_PREDICATE) = UINT8_MAX;
    *fuzz_location(test, hexagon_location_of(HEX_FILE_C, CONTROL_M0 + REGION_MODIFIER)) = REGION_BYTES - 1;
    *fuzz_location(test, hexagon_location_of(HEX_FILE_C, CONTROL_SA0)) = CASE_CODE;
    centre_qfloat_exponents(instruction, test);
    fill_region_offsets(instruction, test);
}

static bool make_loop(void *generator, struct fuzz_draw *draw, struct fuzz_case *test)
{
    (void)generator;
    for (unsigned instance = 0; instance < LOOP_INSTANCES; instance++) {
        struct hex_packet packet = {0};
        fill_packet(&packet, test->opcode, instance);
        if (instance == 0)
            fill_state(packet.instructions, draw, test);
        if (!append_packet(test, &packet))
            return false;
    }
    struct hex_packet end = {.ends_loop0 = true};
    hex_append(&end, HEX_A2_nop);
    hex_append(&end, HEX_A2_nop);
    return append_packet(test, &end);
}

static void set_iterations(struct fuzz_case *test, unsigned iterations)
{
    *fuzz_location(test, hexagon_location_of(HEX_FILE_C, CONTROL_LC0)) = iterations;
}

const struct loop_maker hexagon_loop_maker = {VREG_BYTES, VREG_BYTES, MOST_ITERATIONS,
                                              false,      make_loop,  set_iterations};
