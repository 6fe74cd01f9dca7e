/* What QEMU lacks or gets wrong. docs/qemu.md lists the same. */
#include "emu/tools/fuzz/hexagon/qemu.h"

#include "emu/hexagon/state/control_registers.h"
#include "emu/tools/fuzz/hexagon/addressing.h"
#include "emu/tools/fuzz/hexagon/harness.h"
#include "emu/tools/fuzz/hexagon/machine.h"
#include "emu/tools/fuzz/hexagon/undefined.h"
#include "semantics/bits.h"
#include "semantics/float_format.h"
#include "semantics/reference/hexagon/status.h"

enum { NEWEST_VERSION = 67, F32_SIGN = INT32_MIN, F32_INFINITY = 0x7f800000 };

bool qemu_executes(enum hex_opcode opcode)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    return info->since <= NEWEST_VERSION && info->extension != HEX_NEEDS_Z_BUFFER && opcode != HEX_Y4_trace &&
           opcode != HEX_L6_memcpy && info->type != HEX_TYPE_CVI_VS_VX &&
           strncmp(hex_opcode_name(opcode), "dep_", strlen("dep_")) != 0;
}

static uint32_t value_of(const struct dynamic_instruction *now, int operand)
{
    return now->t->r[now->instruction->operands[operand]];
}

/* Conditions */

static bool is_absent(const struct dynamic_instruction *now) { return !qemu_executes(now->opcode); }

static bool adds_gp(const struct dynamic_instruction *now)
{
    return now->info->implicit_reads & HEX_USES_GP && now->instruction->is_extended && now->t->c[CONTROL_GP] != 0;
}

static bool writes_reserved_bits(const struct dynamic_instruction *now)
{
    return hex_written_registers(now->instruction).files[HEX_FILE_C] & (1 << CONTROL_USR | 1 << CONTROL_GP);
}

static bool converts_negative_zero(const struct dynamic_instruction *now)
{
    const char *syntax = hex_opcode_syntax(now->opcode);
    if (strstr(syntax, "convert_sf2u"))
        return value_of(now, 1) == (uint32_t)F32_SIGN;
    return strstr(syntax, "convert_df2u") && value_of(now, 1) == 0 &&
           now->t->r[now->instruction->operands[1] + 1] == (uint32_t)F32_SIGN;
}

static bool passes_conditional_load(const struct dynamic_instruction *now)
{
    if (!(now->info->flags & (HEX_CURRENT | HEX_TEMPORARY)) || now->info->predicate == HEX_NO_OPERAND)
        return false;
    bool is_set = now->t->p[now->instruction->operands[now->info->predicate]] & 1;
    return is_set == ((now->info->flags & HEX_PREDICATE_FALSE) != 0);
}

static bool shares_packet_with(const struct dynamic_instruction *now, uint32_t flag)
{
    for (int i = 0; i < now->packet->count; i++)
        if (&now->packet->instructions[i] != now->instruction && now->packet->instructions[i].info->flags & flag)
            return true;
    return false;
}

static bool calls_beside_branch(const struct dynamic_instruction *now)
{
    return now->info->flags & HEX_CALL && shares_packet_with(now, HEX_BRANCH);
}

static bool writes_reversed_pair(const struct dynamic_instruction *now)
{
    const struct hex_operand *result = &now->info->operands[0];
    return result->kind == HEX_CLASS_VV && result->access & HEX_WRITTEN && now->instruction->operands[0] % 2 &&
           shares_packet_with(now, HEX_HVX);
}

static bool lacks_histogram_input(const struct dynamic_instruction *now)
{
    return now->info->type == HEX_TYPE_CVI_HIST && !shares_packet_with(now, HEX_TEMPORARY);
}

static bool has_displaced_histogram(const struct dynamic_instruction *now)
{
    if (now->info->type != HEX_TYPE_CVI_HIST)
        return false;
    uint32_t predicates = 0;
    for (int i = 0; i < now->packet->count; i++)
        predicates |= hex_written_registers(&now->packet->instructions[i]).files[HEX_FILE_P];
    return predicates || shares_packet_with(now, HEX_STORE | HEX_BRANCH);
}

static bool crowds_two_compounds(const struct dynamic_instruction *now)
{
    return now->info->type == HEX_TYPE_CJ && shares_packet_with(now, HEX_BRANCH) && now->packet->count == HEX_SLOTS;
}

static bool increments_in_release(const struct dynamic_instruction *now)
{
    return now->opcode == HEX_V6_vS32b_srls_pi || now->opcode == HEX_V6_vS32b_srls_ppu;
}

static bool stores_gather_unaligned(const struct dynamic_instruction *now)
{
    return now->info->new_value != HEX_NO_OPERAND && now->instruction->operands[now->info->new_value] == HEX_VTMP &&
           value_of(now, hexagon_addressing(now->opcode).base) % VREG_BYTES != 0;
}

static bool stores_temporary(const struct dynamic_instruction *now)
{
    int producer = now->instruction->producer;
    return producer != HEX_NO_INSTRUCTION && now->packet->instructions[producer].info->flags & HEX_TEMPORARY;
}

static bool has_exponent(const struct dynamic_instruction *now, int operand, uint32_t exponent)
{
    return (value_of(now, operand) & F32_INFINITY) == exponent;
}

static bool fuses_special_values(const struct dynamic_instruction *now)
{
    if (now->opcode != HEX_F2_sffma_lib && now->opcode != HEX_F2_sffms_lib && now->opcode != HEX_F2_sffma_sc)
        return false;
    return has_exponent(now, 0, F32_INFINITY) || has_exponent(now, 1, F32_INFINITY) ||
           has_exponent(now, 2, F32_INFINITY);
}

static bool scales_denormal(const struct dynamic_instruction *now)
{
    return now->opcode == HEX_F2_sffma_sc && has_exponent(now, 0, 0) && value_of(now, 0) << 1 != 0;
}

/* Of a scatter or gather. */
static uint32_t last_of_region(const struct dynamic_instruction *now)
{
    return now->t->c[CONTROL_M0 + now->instruction->operands[hexagon_addressing(now->opcode).modifier]];
}

static uint32_t farthest_offset(const struct dynamic_instruction *now)
{
    int index = hexagon_addressing(now->opcode).index;
    unsigned size = now->info->operands[index].kind == HEX_CLASS_VV ? sizeof(uint32_t) : now->info->access_size;
    uint32_t farthest = 0;
    for (uint32_t rest = hex_operand_span(now->instruction, index).members; rest; rest &= rest - 1) {
        for (unsigned byte = 0; byte < VREG_BYTES; byte += size) {
            uint32_t offset = 0;
            memcpy(&offset, (const uint8_t *)&now->t->v[__builtin_ctz(rest)] + byte, size);
            farthest = offset > farthest ? offset : farthest;
        }
    }
    return farthest;
}

static bool leaves_region(const struct dynamic_instruction *now)
{
    return hexagon_addressing(now->opcode).mode == ADDRESS_REGION && farthest_offset(now) > last_of_region(now);
}

static bool adds_by_scatter(const struct dynamic_instruction *now)
{
    return hexagon_addressing(now->opcode).mode == ADDRESS_REGION && strstr(hex_opcode_syntax(now->opcode), "+=");
}

static bool subtracts_zeros(const struct dynamic_instruction *now)
{
    return now->opcode == HEX_F2_sffms && value_of(now, 0) << 1 == 0 &&
           (value_of(now, 1) << 1 == 0 || value_of(now, 2) << 1 == 0);
}

static bool subtracts_from_denormal(const struct dynamic_instruction *now)
{
    return now->opcode == HEX_F2_sffms_lib && has_exponent(now, 0, 0);
}

static bool loads_beside_store(const struct dynamic_instruction *now)
{
    struct byte_range loaded = bytes_accessed(now);
    int last = now->packet->count - 1;
    if (last == 0 || now->instruction != &now->packet->instructions[last] || !(now->info->flags & HEX_LOAD))
        return false;
    struct dynamic_instruction store = dynamic_instruction_at(now->t, now->packet, last - 1);
    struct byte_range stored = bytes_accessed(&store);
    return store.info->flags & HEX_STORE && stored.start < loaded.end && loaded.start < stored.end;
}

/* Effects */

static void may_stop(struct undefined *undefined, const struct dynamic_instruction *now)
{
    (void)now;
    undefined->ending = true;
}

static void goes_elsewhere(struct undefined *undefined, const struct dynamic_instruction *now)
{
    undefined->ending = true;
    undefine_results(undefined, now);
    if (now->info->flags & HEX_STORE)
        undefine_bytes(undefined, (struct byte_range){0, CASE_MEMORY_BYTES});
}

static void undefines_reserved_bits(struct undefined *undefined, const struct dynamic_instruction *now)
{
    uint32_t written = hex_written_registers(now->instruction).files[HEX_FILE_C];
    for (; written; written &= written - 1)
        undefine_registers(undefined, (struct hex_span){HEX_FILE_C, written & -written},
                           ~control_writable_bits(__builtin_ctz(written)));
}

static void undefines_invalid_flag(struct undefined *undefined, const struct dynamic_instruction *now)
{
    (void)now;
    undefine_registers(undefined, (struct hex_span){HEX_FILE_C, 1 << CONTROL_USR}, 1 << USR_FLOAT_FLAGS_SHIFT);
}

static void undefines_sign(struct undefined *undefined, const struct dynamic_instruction *now)
{
    undefine_registers(undefined, hex_operand_span(now->instruction, 0), F32_SIGN);
}

static void undefines_denormal(struct undefined *undefined, const struct dynamic_instruction *now)
{
    undefine_registers(undefined, hex_operand_span(now->instruction, 0), low_bits(FORMAT_F32.fraction_bits + 1));
}

static void undefines_loaded_vector(struct undefined *undefined, const struct dynamic_instruction *now)
{
    undefine_registers(undefined, hex_operand_span(now->instruction, 0), UINT32_MAX);
}

/* QEMU takes the pair for its odd register and the one after that, so it shares room with a write of the latter. */
static void undefines_pair(struct undefined *undefined, const struct dynamic_instruction *now)
{
    undefined->ending = true;
    for (int i = 0; i < now->packet->count; i++) {
        struct dynamic_instruction other = dynamic_instruction_at(now->t, now->packet, i);
        if (hex_written_registers(other.instruction).files[HEX_FILE_V] & 2u << now->instruction->operands[0]) {
            undefine_results(undefined, now);
            undefine_results(undefined, &other);
        }
    }
}

/* It has room for four new vectors, and takes one for the .new. */
static void stores_another_vector(struct undefined *undefined, const struct dynamic_instruction *now)
{
    enum { ROOM = 4 };
    uint32_t written = 0;
    for (int i = 0; i < now->packet->count; i++)
        written |= hex_written_registers(&now->packet->instructions[i]).files[HEX_FILE_V];
    undefined->ending |= __builtin_popcount(written) >= ROOM;
    undefine_results(undefined, now);
}

static void aligns_offsets(struct undefined *undefined, const struct dynamic_instruction *now)
{
    int index = hexagon_addressing(now->opcode).index;
    uint32_t bits = now->info->access_size - 1;
    bool has_halves = hexagon_has_halfword_offsets(now->info, index);
    undefine_registers(undefined, hex_operand_span(now->instruction, index), has_halves ? bits << 16 | bits : bits);
}

static void undefines_link(struct undefined *undefined, const struct dynamic_instruction *now)
{
    (void)now;
    undefine_registers(undefined, (struct hex_span){HEX_FILE_R, 1u << HEX_LR}, UINT32_MAX);
}

static void undefines_base(struct undefined *undefined, const struct dynamic_instruction *now)
{
    undefine_registers(undefined, hex_operand_span(now->instruction, hexagon_addressing(now->opcode).base), UINT32_MAX);
}

static void reaches_past_region(struct undefined *undefined, const struct dynamic_instruction *now)
{
    uint32_t start = (value_of(now, hexagon_addressing(now->opcode).base) & -now->info->access_size) - CASE_MEMORY;
    undefined->ending |= (uint64_t)start + farthest_offset(now) >= CASE_MEMORY_BYTES;
    if (now->info->implicit_writes & HEX_USES_VTMP)
        undefine_results(undefined, now);
    else
        undefine_bytes(undefined, (struct byte_range){start + last_of_region(now) + 1, CASE_MEMORY_BYTES});
}

static const struct fault_of_qemu {
    bool (*applies)(const struct dynamic_instruction *now);
    void (*effect)(struct undefined *undefined, const struct dynamic_instruction *now);
    const char *reason;
} faults[] = {
    {is_absent, may_stop, "QEMU 7.2 lacks the instruction"},
    {adds_gp, goes_elsewhere, "QEMU 7.2 adds GP to an absolute address"},
    {writes_reserved_bits, undefines_reserved_bits, "QEMU 7.2 lets a transfer set the reserved bits of USR and GP"},
    {converts_negative_zero, undefines_invalid_flag,
     "QEMU 7.2 raises the invalid flag when it converts -0.0 to an unsigned integer"},
    {passes_conditional_load, undefines_loaded_vector,
     "QEMU 7.2 gives the packet a stale value for a .cur or .tmp load that is not taken"},
    {calls_beside_branch, undefines_link,
     "QEMU 7.2 takes the target of a packet's first branch for the return address of its second"},
    {writes_reversed_pair, undefines_pair,
     "QEMU 7.2 crashes on a reversed pair that is written beside another vector, or mixes the two"},
    {lacks_histogram_input, may_stop, "QEMU crashes on a histogram that has no .tmp load"},
    {increments_in_release, undefines_base, "QEMU 7.2 drops the increment of a scatter_release"},
    {stores_gather_unaligned, undefine_results, "QEMU 7.2 keeps the low address bits of the store that takes a gather"},
    {stores_temporary, stores_another_vector,
     "QEMU 7.2 stores another vector in the place of a .new that comes from a .tmp"},
    {fuses_special_values, undefine_results,
     "QEMU 7.2 mishandles infinite operands of sffma_lib, sffms_lib and sffma_sc"},
    {scales_denormal, undefine_results, "QEMU 7.2 drops a denormal accumulator of sffma_sc, which 10.1 keeps"},
    {subtracts_zeros, undefines_sign, "QEMU 7.2 gives sffms the wrong sign of zero"},
    {subtracts_from_denormal, undefines_denormal, "QEMU 10.1 rounds some denormal ties of sffms_lib to odd"},
    {has_displaced_histogram, undefine_results, "QEMU 7.2 skips a histogram beside a store, a comparison or a branch"},
    {crowds_two_compounds, may_stop, "QEMU 7.2 crashes on two compare-and-jumps in a full packet"},
    {adds_by_scatter, aligns_offsets, "QEMU 7.2 clears the low bits of an adding scatter's offsets in their register"},
    {leaves_region, reaches_past_region,
     "QEMU keeps the lanes of a scatter or gather that lie past the end of the region"},
};

struct search {
    const struct fuzz_case *wanted, *given;
    struct undefined undefined;
    const char *reason;
    bool may_have_cancelled;
};

/* Names the last fault that was needed. */
static void apply(struct search *search, const struct fault_of_qemu *fault, const struct dynamic_instruction *now)
{
    if (!undefined_covers(&search->undefined, search->wanted, search->given))
        search->reason = fault->reason;
    fault->effect(&search->undefined, now);
}

/* QEMU forgets which slots it cancelled only at a packet that could cancel one. */
static const struct fault_of_qemu stale_cancellation = {
    loads_beside_store, undefine_results,
    "QEMU 7.2 hides a store from the load beside it, if an earlier packet cancelled its own slot 1"};

static void look_for_faults(void *context, const struct thread *t, const struct hex_packet *packet)
{
    struct search *search = context;
    const struct undefined before = search->undefined;
    bool may_cancel = false;
    for (int i = 0; i < packet->count; i++)
        may_cancel |= (packet->instructions[i].info->flags & (HEX_PREDICATED | HEX_BRANCH)) == HEX_PREDICATED;
    for (int i = 0; i < packet->count; i++) {
        struct dynamic_instruction now = dynamic_instruction_at(t, packet, i);
        for (const struct fault_of_qemu *fault = faults; fault < faults + ARRAY_LEN(faults); fault++)
            if (fault->applies(&now))
                apply(search, fault, &now);
        if (search->may_have_cancelled && !may_cancel && stale_cancellation.applies(&now))
            apply(search, &stale_cancellation, &now);
    }
    search->may_have_cancelled |= may_cancel;
    undefined_propagate(&search->undefined, &before, t, packet);
}

const char *qemu_known_fault(const struct fuzz_case *test, const struct fuzz_case *wanted,
                             const struct fuzz_case *given)
{
    struct search search = {wanted, given};
    uint32_t exit = 0;
    if (qemu_limitation(wanted) || hexagon_trace_case(test, look_for_faults, &search, &exit) != HEXWAVE_OK)
        return NULL;
    return undefined_covers(&search.undefined, wanted, given) ? search.reason : NULL;
}

const char *qemu_limitation(const struct fuzz_case *wanted)
{
    uint32_t exit = fuzz_dword(wanted, LOCATION_EXIT, 0);
    if (wanted->status != HEXWAVE_OK)
        return "QEMU checks accesses by the page, and 7.2 checks neither alignment, FRAMELIMIT nor a packet's rules";
    if (exit >= HARNESS_EXITS * sizeof(uint32_t) || exit % sizeof(uint32_t) != 0)
        return "the code jumps to where the program for QEMU cannot follow";
    return NULL;
}
