/* s_getreg, s_setreg, and the instructions that set fields of MODE. */
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/state/scratch.h"
#include "isa/amdgpu/opcodes.h"

enum hardware_register {
    REGISTER_MODE = 1,
    REGISTER_STATUS = 2,
    REGISTER_HW_ID = 4,
    REGISTER_IB_STS = 7,
    REGISTER_MEMORY_BASES = 15,
    REGISTER_FLAT_SCRATCH_LO = 20,
    REGISTER_FLAT_SCRATCH_HI = 21,
    REGISTER_XCC_ID = 20,
    REGISTER_HW_ID1 = 23,
    REGISTER_HW_ID2 = 24,
    REGISTER_SCHEDULING_MODE = 26,
    REGISTER_IB_STS2 = 28,
    REGISTER_CYCLES_LO = 29,
    REGISTER_CYCLES_HI = 30,
};

enum { STATUS_EXECZ_SHIFT = 9, STATUS_VCCZ_SHIFT = 10, STATUS_VALID = 1 << 16 };
enum { IB_STS2_CLUSTER_SHIFT = 6, IB_STS2_RANK_SHIFT = 21, SHORT_CYCLE_BITS = 20, APERTURE_SHIFT = 48 };

struct field {
    unsigned id, offset, width;
};

static struct field field_of(const struct amdgpu_operation *operation)
{
    uint32_t code = operation->immediate;
    return (struct field){bit_field(code, 0, 6), bit_field(code, 6, 5), bit_field(code, 11, 5) + 1};
}

static uint32_t with_field(uint32_t whole, unsigned offset, unsigned width, uint64_t value)
{
    uint64_t mask = low_bits(width) << offset;
    return (uint32_t)((whole & ~mask) | (value << offset & mask));
}

/* gfx1250 also takes the VGPR high bits from the value as it stands, whatever the field (LLVM pull request 174681). */
static uint32_t written_mode(uint32_t mode, const struct amdgpu_instruction *instruction, uint64_t value)
{
    struct field field = field_of(instruction->operations);
    mode = with_field(mode, field.offset, field.width, value);
    if (instruction->features->vgpr_msb)
        mode = with_field(mode, MODE_VGPR_MSB_SHIFT, MODE_VGPR_MSB_BITS, value >> MODE_VGPR_MSB_SHIFT);
    return mode;
}

static bool writes_vgpr_msb_by_setreg(const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    return (operation->opcode == OP_S_SETREG_B32 || operation->opcode == OP_S_SETREG_IMM32_B32) &&
           instruction->features->vgpr_msb && field_of(operation).id == REGISTER_MODE;
}

bool strays_into_vgpr_msb(const struct amdgpu_instruction *instruction)
{
    struct field field = field_of(instruction->operations);
    return writes_vgpr_msb_by_setreg(instruction) &&
           (field.offset != 0 || field.width < MODE_VGPR_MSB_SHIFT + MODE_VGPR_MSB_BITS);
}

/* LLVM pull request 184904. */
bool shadows_vgpr_msb_setting(const struct amdgpu_instruction *instruction)
{
    return instruction->operations[0].opcode == OP_S_SETREG_IMM32_B32 && writes_vgpr_msb_by_setreg(instruction);
}

unsigned vgpr_msb_immediate(uint32_t mode)
{
    return (unsigned)(bit_field(mode, MODE_VGPR_MSB_SHIFT + 2, 6) | bit_field(mode, MODE_VGPR_MSB_SHIFT, 2) << 6);
}

bool change_mode(uint32_t *mode, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    uint32_t value = operation->immediate;
    struct field field = field_of(operation);
    switch (operation->opcode) {
    case OP_S_ROUND_MODE: *mode = with_field(*mode, MODE_ROUNDING32_SHIFT, 4, value); return true;
    case OP_S_DENORM_MODE: *mode = with_field(*mode, MODE_DENORMALS32_SHIFT, 4, value); return true;
    case OP_S_SET_GPR_IDX_ON: *mode |= MODE_INDEXES_VGPRS; return true;
    case OP_S_SET_GPR_IDX_OFF: *mode &= ~MODE_INDEXES_VGPRS; return true;
    case OP_S_SET_VGPR_MSB:
        /* The instruction has the destination's two bits last, and MODE has them first. */
        *mode = with_field(*mode, MODE_VGPR_MSB_SHIFT, MODE_VGPR_MSB_BITS, value << 2 | bit_field(value, 6, 2));
        return true;
    case OP_S_SETREG_IMM32_B32:
        if (field.id == REGISTER_MODE)
            *mode = written_mode(*mode, instruction, operation->src[0].value);
        return field.id == REGISTER_MODE;
    default: return false;
    }
}

bool reads_cluster_id(const struct amdgpu_operation *operation)
{
    struct field field = field_of(operation);
    return field.id == REGISTER_IB_STS2 && field.offset == IB_STS2_CLUSTER_SHIFT && field.width == 4;
}

bool execute_set_mode(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    uint32_t mode = wave_sgpr(wave, ROW_MODE);
    change_mode(&mode, instruction);
    wave_set_sgpr(wave, ROW_MODE, mode);
    return true;
}

struct index_setting index_setting_of(const struct amdgpu_operation *operation)
{
    static const struct amdgpu_operand zero = {.kind = OPERAND_NULL, .count = 1};
    const uint32_t index = operation->opcode == OP_S_SET_GPR_IDX_MODE ? 0 : M0_INDEX,
                   operands = operation->opcode == OP_S_SET_GPR_IDX_IDX ? 0 : 0xf << M0_INDEXED_SHIFT;
    return (struct index_setting){~(index | operands), operation->immediate << M0_INDEXED_SHIFT & operands,
                                  index ? &operation->src[0] : &zero};
}

bool execute_set_index(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct index_setting setting = index_setting_of(instruction->operations);
    wave_set_sgpr(wave, SGPR_M0,
                  (wave_sgpr(wave, SGPR_M0) & setting.kept) | setting.set |
                      (wave_read_scalar(wave, setting.source) & M0_INDEX));
    return execute_set_mode(wave, instruction);
}

bool execute_set_skipping(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operand *sources = instruction->operations->src;
    const bool skips = wave_read_scalar(wave, &sources[0]) >> wave_read_scalar(wave, &sources[1]) % 32 & 1;
    wave_set_sgpr(wave, ROW_MODE, (wave_sgpr(wave, ROW_MODE) & ~MODE_SKIPS_VECTORS) | (skips ? MODE_SKIPS_VECTORS : 0));
    return true;
}

static uint32_t read_status(const struct wave *wave)
{
    uint32_t scc = wave->gang->features->status_has_scc ? wave_sgpr(wave, ROW_SCC) : 0;
    return scc | (uint32_t)!wave_is_nonzero(wave, SGPR_EXEC_LO) << STATUS_EXECZ_SHIFT |
           (uint32_t)!wave_is_nonzero(wave, SGPR_VCC_LO) << STATUS_VCCZ_SHIFT | STATUS_VALID;
}

/* No counter is ever outstanding, and every wave claims the first place on the first compute unit. */
static bool read_register(struct wave *wave, unsigned id, uint32_t *value)
{
    const struct amdgpu_features *features = wave->gang->features;
    bool in_cluster = wave->gang->dispatch->cluster[0];
    if (features->single_hw_id && id > REGISTER_MEMORY_BASES) {
        *value = 0;
        return id == REGISTER_XCC_ID && features->xcc_id_register;
    }
    switch (id) {
    case REGISTER_HW_ID: *value = 0; return features->single_hw_id;
    case REGISTER_MODE: *value = wave_sgpr(wave, ROW_MODE); return true;
    case REGISTER_STATUS: *value = read_status(wave); return true;
    case REGISTER_IB_STS:
    case REGISTER_HW_ID1:
    case REGISTER_HW_ID2: *value = 0; return true;
    case REGISTER_MEMORY_BASES:
        *value = (uint32_t)(SHARED_APERTURE >> APERTURE_SHIFT << 16 | PRIVATE_APERTURE >> APERTURE_SHIFT);
        return features->memory_bases_register;
    case REGISTER_FLAT_SCRATCH_LO:
    case REGISTER_FLAT_SCRATCH_HI:
        *value = (uint32_t)(SCRATCH_BACKING >> (id == REGISTER_FLAT_SCRATCH_HI ? 32 : 0));
        return features->register_codes == REGISTER_CODES_GFX10;
    case REGISTER_IB_STS2:
        *value = (uint32_t)in_cluster << IB_STS2_CLUSTER_SHIFT | wave->workgroup->rank << IB_STS2_RANK_SHIFT;
        return true;
    case REGISTER_CYCLES_LO:
        *value = (uint32_t)bit_field(wave_read_clock(wave), 0, features->shader_cycles_hi_lo ? 32 : SHORT_CYCLE_BITS);
        return true;
    case REGISTER_CYCLES_HI: *value = (uint32_t)(wave->clock >> 32); return features->shader_cycles_hi_lo;
    default: return false;
    }
}

bool execute_get_register(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct field field = field_of(instruction->operations);
    uint32_t value;
    if (!read_register(wave, field.id, &value))
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported read of hardware register %u", field.id);
    wave_write_scalar(wave, &instruction->operations[0].dst, bit_field(value, field.offset, field.width));
    return true;
}

/* gfx10's prologue points FLAT_SCRATCH at the wave's scratch, which is the one place that it can have here. */
static bool confirms_flat_scratch(struct wave *wave, struct field field, uint64_t value)
{
    uint32_t old;
    return (field.id == REGISTER_FLAT_SCRATCH_LO || field.id == REGISTER_FLAT_SCRATCH_HI) &&
           wave->gang->features->register_codes == REGISTER_CODES_GFX10 && read_register(wave, field.id, &old) &&
           with_field(old, field.offset, field.width, value) == old;
}

bool execute_set_register(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct field field = field_of(instruction->operations);
    uint64_t value = wave_read_scalar(wave, &instruction->operations[0].src[0]);
    if (field.id == REGISTER_MODE)
        wave_set_sgpr(wave, ROW_MODE, written_mode(wave_sgpr(wave, ROW_MODE), instruction, value));
    else if (field.id != REGISTER_SCHEDULING_MODE && !confirms_flat_scratch(wave, field, value))
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported write of hardware register %u", field.id);
    return true;
}
