#include "emu/amdgpu/reference/fetch.h"

#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/state/host_thread.h"
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"

/* Where the two files are separate, a VGPR past its own must not reach the other, and so counts as past both. */
static void place_agprs(struct amdgpu_operation *operation, const struct dispatch *dispatch, uint32_t *end)
{
    for (unsigned i = 0; i <= AMDGPU_MAX_SOURCES; i++) {
        struct amdgpu_operand *operand = i < AMDGPU_MAX_SOURCES ? &operation->src[i] : &operation->dst;
        if (operand->kind != OPERAND_VGPR)
            continue;
        if (operand->index >= FIRST_AGPR)
            operand->index += dispatch->agpr_offset - FIRST_AGPR;
        else if (dispatch->features->agpr_file == AGPRS_SEPARATE &&
                 operand->index + operand->count > dispatch->agpr_offset)
            *end = UINT32_MAX;
    }
}

/* Each of these two raises `*end` past the VGPRs that it meets. */
static void place_operand(struct amdgpu_operand *operand, uint32_t mode, uint32_t *end)
{
    if (operand->kind != OPERAND_VGPR)
        return;
    unsigned field = (operand->msb_field + 1U) % 4; /* MODE has the destination's bits first */
    if (operand->msb_field != MSB_NONE)
        operand->index += (mode >> (MODE_VGPR_MSB_SHIFT + 2 * field) & 3) << 8;
    if (*end < operand->index + operand->count)
        *end = operand->index + operand->count;
}

static void place_operation(struct amdgpu_operation *operation, uint32_t mode, uint32_t *end)
{
    place_operand(&operation->dst, mode, end);
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
        place_operand(&operation->src[i], mode, end);
    for (unsigned i = 0; i < operation->image_address_count; i++)
        if (*end <= operation->image_addresses[i])
            *end = operation->image_addresses[i] + 1U;
}

enum { SETREG_IMM32_SIZE = 8 };

static void absorb_dropped_setting(const uint8_t *code, size_t size, struct amdgpu_instruction *setreg)
{
    struct amdgpu_instruction next;
    if (amdgpu_decode(setreg->features, code + setreg->size, size - setreg->size, &next) &&
        next.operations[0].opcode == OP_S_SET_VGPR_MSB)
        setreg->size += next.size;
}

bool drops_vgpr_msb_setting(const struct amdgpu_instruction *instruction)
{
    return shadows_vgpr_msb_setting(instruction) && instruction->size > SETREG_IMM32_SIZE;
}

static bool decode(const struct dispatch *dispatch, const uint8_t *code, size_t size, uint32_t mode,
                   struct amdgpu_instruction *instruction, uint32_t *end)
{
    if (!amdgpu_decode(dispatch->features, code, size, instruction))
        return false;
    *end = 0;
    if (dispatch->agpr_offset)
        place_agprs(instruction->operations, dispatch, end);
    if (shadows_vgpr_msb_setting(instruction))
        absorb_dropped_setting(code, size, instruction);
    for (unsigned i = 0; i < instruction->count; i++)
        place_operation(&instruction->operations[i], mode, end);
    return true;
}

static bool recall_or_decode(const struct gang *gang, uint64_t pc, const uint8_t *code, size_t size, uint32_t mode,
                             struct amdgpu_instruction *instruction, uint32_t *end)
{
    struct decode_cache *cache = gang->thread->decoded;
    if (!cache || size < AMDGPU_MAX_INSTRUCTION_SIZE)
        return decode(gang->dispatch, code, size, mode, instruction, end);
    struct decoded_bytes *known = &cache->entries[pc / sizeof(uint32_t) % DECODE_CACHE_ENTRIES];
    if (!known->is_valid || known->mode != mode || known->agpr_offset != gang->dispatch->agpr_offset ||
        known->instruction.features != gang->features || memcmp(known->bytes, code, sizeof known->bytes) != 0) {
        memcpy(known->bytes, code, sizeof known->bytes);
        known->mode = mode;
        known->agpr_offset = gang->dispatch->agpr_offset;
        known->is_valid =
            decode(gang->dispatch, known->bytes, sizeof known->bytes, mode, &known->instruction, &known->vgpr_end);
    }
    /* Most instructions have one operation, and the room for the other is nearly half of the structure. */
    memcpy(instruction, &known->instruction, offsetof(struct amdgpu_instruction, operations[1]));
    if (known->instruction.count == 2)
        instruction->operations[1] = known->instruction.operations[1];
    *end = known->vgpr_end;
    return known->is_valid;
}

/* What is skipped keeps its mnemonic, and does nothing. */
static void apply_vector_modes(struct amdgpu_operation *operation, uint32_t mode)
{
    const bool is_alu = operation->encoding >= ENCODING_VOP1 && operation->encoding <= ENCODING_VOP3PX;
    if ((mode & MODE_SKIPS_VECTORS) && operation->encoding >= ENCODING_VOP1) {
        operation->opcode = OP_V_NOP;
        operation->encoding = ENCODING_VOP1;
    } else {
        operation->is_indexed = is_alu && (mode & MODE_INDEXES_VGPRS);
    }
}

enum fetch_result gang_fetch(const struct gang *gang, uint64_t pc, uint32_t mode,
                             struct amdgpu_instruction *instruction)
{
    const struct region *region = space_find(gang->space, pc);
    if (!region || !(region->allowed & ACCESS_EXECUTE))
        return FETCH_NO_CODE;
    if (pc % sizeof(uint32_t))
        return FETCH_MISALIGNED;
    uint64_t offset = pc - region->base;
    uint32_t end = 0, vgpr_mode = gang->features->vgpr_msb ? mode : 0;
    if (!recall_or_decode(gang, pc, region->data + offset, region->size - offset, vgpr_mode, instruction, &end))
        return FETCH_INVALID;
    if (end > gang->dispatch->vgpr_count)
        return FETCH_UNALLOCATED_VGPR;
    if (gang->features->vgpr_index_mode && (mode & (MODE_INDEXES_VGPRS | MODE_SKIPS_VECTORS)))
        apply_vector_modes(instruction->operations, mode);
    if (instruction->operations[0].is_indexed || indexes_vgprs(instruction->operations[0].opcode))
        end = gang->dispatch->vgpr_count;
    if (gang->thread->vgprs_touched < end)
        gang->thread->vgprs_touched = end;
    return FETCH_OK;
}

bool wave_fail_fetch(struct wave *wave, enum fetch_result result)
{
    switch (result) {
    case FETCH_NO_CODE: return wave_fail_access(wave, NO_LANE, wave->pc, sizeof(uint32_t), ACCESS_EXECUTE);
    case FETCH_MISALIGNED:
        return wave_fail(wave, HEXWAVE_BAD_ACCESS, NO_LANE, "jump to an address that is not a multiple of 4");
    case FETCH_UNALLOCATED_VGPR:
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE,
                         "invalid instruction: it uses a VGPR beyond the %u that the kernel descriptor allocates",
                         wave->gang->dispatch->vgpr_count);
    default:
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "invalid instruction for %s",
                         wave->gang->dispatch->module->target->name);
    }
}
