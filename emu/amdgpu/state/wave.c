#include "emu/amdgpu/state/wave.h"

#include "emu/amdgpu/state/host_thread.h"
#include "emu/support/error.h"
#include "isa/amdgpu/print.h"

void print_row_name(struct text *text, unsigned row)
{
    static const char *const names[ROW_MODE + 1] = {
        [SGPR_VCC_LO] = "vcc_lo",   [SGPR_VCC_HI] = "vcc_hi", [SGPR_M0] = "m0",    [SGPR_EXEC_LO] = "exec_lo",
        [SGPR_EXEC_HI] = "exec_hi", [ROW_SCC] = "scc",        [ROW_MODE] = "mode",
    };
    if (names[row])
        text_add(text, "%s", names[row]);
    else if (row >= SGPR_TTMP0)
        text_add(text, "ttmp%u", row - SGPR_TTMP0);
    else
        text_add(text, "s%u", row);
}

void print_family_row_name(struct text *text, const struct amdgpu_features *features, unsigned row)
{
    if (row < SGPR_FILE_SIZE)
        amdgpu_print_sgprs(features, row, 1, text);
    else
        print_row_name(text, row);
}

void print_vgpr_name(struct text *text, const struct dispatch *dispatch, unsigned number)
{
    const bool is_agpr = dispatch->agpr_offset && number >= dispatch->agpr_offset;
    text_add(text, "%c%u", is_agpr ? 'a' : 'v', is_agpr ? number - dispatch->agpr_offset : number);
}

bool operand_is_constant(const struct amdgpu_operand *operand)
{
    bool varies = operand->index == SOURCE_VCCZ || operand->index == SOURCE_EXECZ || operand->index == SOURCE_SCC;
    return operand->kind == OPERAND_SPECIAL ? !varies : operand->kind != OPERAND_VGPR && operand->kind != OPERAND_SGPR;
}

static uint64_t aperture_source(unsigned source)
{
    switch (source) {
    case SOURCE_FLAT_SCRATCH_BASE_LO:
    case SOURCE_PRIVATE_BASE: return PRIVATE_APERTURE;
    case SOURCE_FLAT_SCRATCH_BASE_HI: return PRIVATE_APERTURE >> 32;
    case SOURCE_PRIVATE_LIMIT: return PRIVATE_APERTURE | UINT32_MAX;
    case SOURCE_SHARED_BASE: return SHARED_APERTURE;
    case SOURCE_SHARED_LIMIT: return SHARED_APERTURE | UINT32_MAX;
    default: return 0;
    }
}

uint64_t operand_constant(const struct amdgpu_operand *operand)
{
    switch (operand->kind) {
    case OPERAND_SPECIAL: return aperture_source(operand->index) & low_bits(operand->count > 1 ? 64 : 32);
    case OPERAND_INLINE:
    case OPERAND_LITERAL:
    case OPERAND_LITERAL64: return operand->value;
    default: return 0;
    }
}

uint64_t wave_read_scalar(const struct wave *wave, const struct amdgpu_operand *operand)
{
    if (operand->kind == OPERAND_SGPR)
        return operand->count > 1 ? wave_sgpr_pair(wave, operand->index) : wave_sgpr(wave, operand->index);
    if (operand->kind != OPERAND_SPECIAL || operand_is_constant(operand))
        return operand_constant(operand);
    return wave_is_nonzero(wave, special_source_row(operand)) == (operand->index == SOURCE_SCC);
}

void wave_write_scalar(struct wave *wave, const struct amdgpu_operand *operand, uint64_t value)
{
    if (operand->kind != OPERAND_SGPR)
        return;
    wave_set_sgpr(wave, operand->index, (uint32_t)value);
    if (operand->count > 1)
        wave_set_sgpr(wave, operand->index + 1U, (uint32_t)(value >> 32));
}

uint32_t wave_read_lane(const struct wave *wave, const struct amdgpu_operand *operand, unsigned dword, unsigned lane)
{
    if (operand->kind == OPERAND_VGPR)
        return *wave_lane(wave, operand->index + dword, lane);
    if (operand->kind == OPERAND_SGPR)
        return dword < operand->count ? wave_sgpr(wave, operand->index + dword) : 0;
    return dword < 2 ? (uint32_t)(wave_read_scalar(wave, operand) >> 32 * dword) : 0;
}

void wave_write_lanes(struct wave *wave, unsigned vgpr, const vreg *value, lane_set lanes)
{
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        if (lanes >> lane & 1)
            wave->vgprs[vgpr].u32[lane] = value->u32[lane];
}

void wave_add_place(const struct wave *wave, uint64_t pc, int lane)
{
    hexwave_error *error = &wave->gang->thread->error;
    module_add_place(wave->gang->dispatch->module, pc, error);
    error_add_wave(error, wave->workgroup->id, wave->number,
                   lane == NO_LANE ? lane : (int)wave_lane_number(wave, (unsigned)lane));
}

bool wave_fail(struct wave *wave, hexwave_status status, int lane, const char *format, ...)
{
    hexwave_error *error = &wave->gang->thread->error;
    struct text text = text_in(error->message, sizeof error->message);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    error->status = status;
    wave_add_place(wave, wave->pc, lane);
    return false;
}

bool wave_fail_access(struct wave *wave, int lane, uint64_t address, uint64_t size, enum access access)
{
    hexwave_error *error = &wave->gang->thread->error;
    space_fail_access(wave->gang->space, address, size, access, error);
    wave_add_place(wave, wave->pc, lane);
    space_add_nearest(wave->gang->space, address, size, access, error);
    return false;
}

void gang_zero_stale_vgprs(struct gang *gang, slot_set slots)
{
    gang->stale_slots &= ~slots;
    while (slots) {
        const unsigned slot = take_lowest(&slots);
        for (unsigned first = 0; first < gang->dispatch->vgpr_count; first += VGPRS_PER_WORD)
            for (uint32_t *stale = &gang->stale_vgprs[first / VGPRS_PER_WORD][slot]; *stale;)
                gang->waves[slot].vgprs[first + take_lowest(stale)] = (vreg){0};
    }
}
