#include "emu/amdgpu/reference/lanewise.h"

#include "emu/amdgpu/reference/lane_permutation.h"
#include "semantics/reference/amdgpu/modifiers.h"

static unsigned denormal_mode(enum lane_type type, struct alu_mode mode)
{
    return type == LANE_F32 ? mode.denormals32 : mode.denormals16_64;
}

unsigned effective_omod(const struct amdgpu_operation *operation, const struct binding *binding, struct alu_mode mode)
{
    bool is_gated =
        !(binding->flags & BINDING_OMOD_UNGATED) && (denormal_mode(binding->result, mode) & ALU_KEEP_DENORMAL_OUTPUTS);
    bool ignored = binding->result == LANE_F16X2 || (mode.gates_omod && (mode.ieee || is_gated));
    return ignored ? 0 : operation->omod;
}

struct alu_mode operation_mode(const struct amdgpu_operation *operation, const struct binding *binding,
                               struct alu_mode mode)
{
    if (mode.unflushed_min_max && (binding->flags & BINDING_SELECTS)) {
        mode.denormals32 |= ALU_KEEP_DENORMAL_INPUTS;
        mode.denormals16_64 |= ALU_KEEP_DENORMAL_INPUTS;
    }
    if (!operation->omod || !effective_omod(operation, binding, mode))
        return mode;
    if (binding->result == LANE_F32)
        mode.denormals32 &= ~ALU_KEEP_DENORMAL_OUTPUTS;
    else
        mode.denormals16_64 &= ~ALU_KEEP_DENORMAL_OUTPUTS;
    return mode;
}

bool is_flushed(enum lane_type type, unsigned keep, const struct binding *binding, struct alu_mode mode)
{
    uint32_t sparing = BINDING_UNFLUSHED | (keep == ALU_KEEP_DENORMAL_OUTPUTS ? BINDING_SELECTS : 0);
    return (type == LANE_F16 || type == LANE_F32 || type == LANE_F64) && !(denormal_mode(type, mode) & keep) &&
           !(binding->flags & sparing);
}

static void flush_lanes(struct lanes *values, enum lane_type type)
{
    struct float_format format = type == LANE_F16 ? FORMAT_F16 : type == LANE_F32 ? FORMAT_F32 : FORMAT_F64;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        values->of[lane] = alu_flush(format, values->of[lane]);
}

/* Where a value lies in an operand's bits, and what becomes of its sign. */
struct selection {
    unsigned width;
    bool high, abs, neg;
};

static void select_lanes(struct lanes *values, struct selection selection, enum lane_type type,
                         const struct binding *binding, struct alu_mode mode)
{
    unsigned shift = selection.high ? selection.width : 0;
    uint64_t sign = UINT64_C(1) << (selection.width - 1);
    uint64_t kept = low_bits(selection.width) & ~(selection.abs ? sign : 0), flipped = selection.neg ? sign : 0;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        values->of[lane] = (values->of[lane] >> shift & kept) ^ flipped;
    if (is_flushed(type, ALU_KEEP_DENORMAL_INPUTS, binding, mode))
        flush_lanes(values, type);
}

static void join_lanes(struct lanes *restrict low, const struct lanes *restrict high, unsigned width)
{
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        low->of[lane] |= high->of[lane] << width;
}

static void shift_lanes(struct lanes *restrict to, const struct lanes *restrict from, unsigned count)
{
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        to->of[lane] = from->of[lane] >> count;
}

__attribute__((flatten)) static void widen_lanes(struct lanes *halves, enum lane_type type)
{
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        halves->of[lane] = type == LANE_BF16
                               ? halves->of[lane] << 16
                               : soft_convert(FORMAT_F32, FORMAT_F16, halves->of[lane], &(struct soft_env){0});
}

static void prepare_lanes(struct lanes *bits, const struct amdgpu_operand *operand, enum lane_type type,
                          const struct binding *binding, struct alu_mode mode)
{
    struct selection half = {16, operand->high, operand->abs, operand->neg};
    if (holds_two_halves(type, binding)) {
        struct lanes upper = *bits;
        select_lanes(bits, half, type, binding, mode);
        select_lanes(&upper, (struct selection){16, operand->high_for_high, operand->abs, operand->neg_high}, type,
                     binding, mode);
        join_lanes(bits, &upper, 16);
    } else if (is_16_bit(type)) {
        select_lanes(bits, half, type, binding, mode);
    } else if ((binding->flags & BINDING_MIXED) && operand->high_for_high) {
        enum lane_type narrow = binding->flags & BINDING_MIXED_BF16 ? LANE_BF16 : LANE_F16;
        select_lanes(bits, half, narrow, binding, mode);
        widen_lanes(bits, narrow);
    } else {
        select_lanes(bits, (struct selection){is_64_bit(type) ? 64 : 32, false, operand->abs, operand->neg}, type,
                     binding, mode);
    }
}

static void fill_lanes(struct lanes *lanes, uint64_t value)
{
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        lanes->of[lane] = value;
}

static void extract_lanes(struct lanes *bits, struct subword part)
{
    for (unsigned lane = 0; part.width < 32 && lane < WAVE_LANES; lane++)
        bits->of[lane] =
            ref_extract_subword((uint32_t)bits->of[lane], part.offset, part.width, part.rest == SDWA_SIGN_EXTEND);
}

uint64_t prepare_source(uint64_t bits, const struct amdgpu_operand *operand, struct subword part, enum lane_type type,
                        const struct binding *binding, struct alu_mode mode)
{
    struct lanes lanes;
    fill_lanes(&lanes, bits);
    extract_lanes(&lanes, part);
    prepare_lanes(&lanes, operand, type, binding, mode);
    return lanes.of[0];
}

static uint64_t finish(uint64_t value, enum lane_type type, unsigned omod, bool clamp, struct alu_mode mode)
{
    switch (type) {
    case LANE_F16: return ref_finish_f16((uint16_t)value, omod, clamp, mode);
    case LANE_BF16: return ref_finish_bf16((uint16_t)value, omod, clamp, mode);
    case LANE_F32: return ref_finish_f32((uint32_t)value, omod, clamp, mode);
    case LANE_F64: return ref_finish_f64(value, omod, clamp, mode);
    case LANE_F16X2:
        return ref_finish_f16((uint16_t)value, omod, clamp, mode) |
               (uint32_t)ref_finish_f16((uint16_t)(value >> 16), omod, clamp, mode) << 16;
    case LANE_BF16X2:
        return ref_finish_bf16((uint16_t)value, omod, clamp, mode) |
               (uint32_t)ref_finish_bf16((uint16_t)(value >> 16), omod, clamp, mode) << 16;
    default: return value;
    }
}

/* From prepared sources to finished results. */
__attribute__((flatten)) static void call_semantic(struct lane_call *call, const struct binding *binding)
{
    enum lane_type type = binding->result;
    static const struct lanes zeros;
    call->results = zeros; /* what follows reads the unwanted lanes too */
    binding->semantic(call);

    unsigned omod = effective_omod(call->operation, binding, call->mode);
    bool clamp = call->operation->clamp;
    for (lane_set rest = omod || clamp ? call->wanted : 0; rest;) {
        uint64_t *result = &call->results.of[take_lowest(&rest)];
        *result =
            finish(*result, type, omod, clamp,
                   binding->flags & BINDING_OMOD_NEAREST ? alu_rounding_by(ALU_NEAREST_EVEN, call->mode) : call->mode);
    }
    if (is_flushed(type, ALU_KEEP_DENORMAL_OUTPUTS, binding, call->mode))
        flush_lanes(&call->results, type);
}

/* A semantic takes only the bits of its type, so most sources need nothing done to them. */
static bool needs_preparing(const struct amdgpu_operand *operand, enum lane_type type, const struct binding *binding,
                            struct alu_mode mode)
{
    return operand->abs || operand->neg || operand->high || holds_two_halves(type, binding) ||
           (binding->flags & BINDING_MIXED) || is_flushed(type, ALU_KEEP_DENORMAL_INPUTS, binding, mode);
}

static void compute_both_halves(struct lane_call *call, const struct amdgpu_operand sources[],
                                const struct binding *binding)
{
    struct lanes pairs[MAX_LANE_SOURCES], upper;
    for (unsigned i = 0; i < binding->source_count; i++) {
        pairs[i] = call->src[i];
        prepare_lanes(&pairs[i], &sources[i], binding->sources[i], binding, call->mode);
    }
    for (int element = 1; element >= 0; element--) {
        for (unsigned i = 0; i < binding->source_count; i++)
            shift_lanes(&call->src[i], &pairs[i], 16 * element);
        call_semantic(call, binding);
        if (element == 1)
            upper = call->results;
    }
    join_lanes(&call->results, &upper, 16);
}

/* From the bits of the sources to the bits of the results, and the flags. */
static void compute(struct lane_call *call, const struct amdgpu_operand sources[], const struct binding *binding)
{
    if ((binding->flags & BINDING_PACKED) && is_16_bit(binding->result)) {
        compute_both_halves(call, sources, binding);
        return;
    }
    for (unsigned i = 0; i < binding->source_count; i++)
        if (needs_preparing(&sources[i], binding->sources[i], binding, call->mode))
            prepare_lanes(&call->src[i], &sources[i], binding->sources[i], binding, call->mode);
    call_semantic(call, binding);
}

static void read_lanes(const struct wave *wave, const struct amdgpu_operand *operand, enum lane_type type,
                       struct lanes *restrict bits)
{
    if (operand->kind != OPERAND_VGPR) {
        uint64_t scalar = wave_read_scalar(wave, operand);
        fill_lanes(bits, scalar);
        for (unsigned lane = 0; type == LANE_MASK && lane < WAVE_LANES; lane++)
            bits->of[lane] = scalar >> wave_lane_number(wave, lane) & 1;
        return;
    }
    const vreg low = wave->vgprs[operand->index]; /* a copy cannot overlap `bits`, so the loop is vectorised */
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        bits->of[lane] = low.u32[lane];
    if (operand->count > 1) {
        const vreg high = wave->vgprs[operand->index + 1];
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            bits->of[lane] |= (uint64_t)high.u32[lane] << 32;
    }
}

static void compute_both_dwords(const struct wave *wave, struct lane_call *call, const struct amdgpu_operand pairs[],
                                const struct binding *binding)
{
    struct lanes upper;
    for (int element = 1; element >= 0; element--) {
        struct amdgpu_operand sources[MAX_LANE_SOURCES];
        for (unsigned i = 0; i < binding->source_count; i++) {
            sources[i] = packed_dword(wave->gang->features, pairs[i], element);
            read_lanes(wave, &sources[i], binding->sources[i], &call->src[i]);
        }
        compute(call, sources, binding);
        if (element == 1)
            upper = call->results;
    }
    join_lanes(&call->results, &upper, 32);
}

/* Moves a source between lanes, and leaves wanted those that are still written. */
static void apply_dpp(const struct wave *wave, const struct amdgpu_dpp *dpp, struct lane_call halves[], unsigned source)
{
    const struct lane_permutation permutation = dpp_permutation(dpp);
    const unsigned count = halves_of(wave->gang->features);
    const wave_mask exec = wave_whole_exec(wave), readable = readable_lanes(&permutation, exec);
    uint64_t before[MAX_HALVES * WAVE_LANES];
    for (unsigned half = 0; half < count; half++) {
        memcpy(&before[half * WAVE_LANES], &halves[half].src[source], sizeof(struct lanes));
        halves[half].wanted = half_of_mask(written_lanes(&permutation, exec, readable), half);
    }
    for (unsigned lane = 0; lane < count * WAVE_LANES; lane++)
        halves[lane / WAVE_LANES].src[source].of[lane % WAVE_LANES] =
            readable >> lane & 1 ? before[permutation.sources[lane]] : 0;
}

/* Writes one dword of each result. */
static void write_dwords(vreg *restrict to, lane_set written, const struct lanes *restrict results, unsigned shift)
{
    enum { GROUP = 4 };
    static const uint32_t bits[GROUP] = {1, 2, 4, 8};
    /* Blending small groups vectorises, and takes no branch on EXEC. */
#pragma GCC unroll 8
    for (size_t first = 0; first < WAVE_LANES; first += GROUP, written >>= GROUP) {
        uint32_t dwords[GROUP];
        for (size_t i = 0; i < GROUP; i++) {
            uint32_t mask = -(uint32_t)((written & bits[i]) != 0);
            dwords[i] = ((uint32_t)(results->of[first + i] >> shift) & mask) | (to->u32[first + i] & ~mask);
        }
        memcpy(&to->u32[first], dwords, sizeof dwords);
    }
}

static void write_lanes(struct wave *wave, const struct amdgpu_operand *dst, struct subword part, lane_set written,
                        const struct lanes *results)
{
    vreg *registers = &wave->vgprs[dst->index];
    if (part.width == 32) {
        write_dwords(&registers[0], written, results, 0);
        if (dst->count > 1)
            write_dwords(&registers[1], written, results, 32);
        return;
    }
    const uint32_t kept = part.rest == SDWA_PRESERVE ? ~(uint32_t)(low_bits(part.width) << part.offset) : 0;
    while (written) {
        const unsigned lane = take_lowest(&written);
        const uint32_t value =
            ref_extract_subword((uint32_t)results->of[lane], 0, part.width, part.rest == SDWA_SIGN_EXTEND);
        registers->u32[lane] = (registers->u32[lane] & kept) | value << part.offset;
    }
}

void execute_vector(struct wave *wave, const struct amdgpu_operation *operation, const struct binding *binding)
{
    const unsigned count = halves_of(wave->gang->features);
    const struct alu_mode mode = operation_mode(operation, binding, wave_alu_mode(wave));
    struct amdgpu_operand sources[MAX_LANE_SOURCES];
    struct lane_call halves[MAX_HALVES];
    collect_sources(wave->gang->features, operation, binding, sources);
    for (unsigned half = 0; half < count; half++) {
        start_lane_call(&halves[half], operation, mode, wave_exec(wave + half));
        halves[half].first_lane = half * WAVE_LANES;
        for (unsigned i = 0; i < binding->source_count && !has_two_dwords(binding); i++) {
            read_lanes(wave + half, &sources[i], binding->sources[i], &halves[half].src[i]);
            if (operation->sdwa.is_used)
                extract_lanes(&halves[half].src[i], source_subword(operation, binding, i));
        }
    }
    if (operation->dpp.kind != DPP_NONE)
        apply_dpp(wave, &operation->dpp, halves, operation->dpp.source ^ !!(binding->flags & BINDING_REVERSED));

    wave_mask flags = 0;
    for (unsigned half = 0; half < count; half++) {
        if (has_two_dwords(binding))
            compute_both_dwords(wave + half, &halves[half], sources, binding);
        else
            compute(&halves[half], sources, binding);
        if (binding->result != LANE_NONE)
            write_lanes(wave + half, &operation->dst, result_subword(wave->gang->features, operation, binding),
                        halves[half].wanted, &halves[half].results);
        flags |= (wave_mask)halves[half].flags << half * WAVE_LANES;
    }
    if (binding->has_flag)
        wave_write_scalar(wave, &operation->sdst, flags);
    for (unsigned half = 0; operation->writes_exec && half < count; half++)
        wave_set_sgpr(wave, SGPR_EXEC_LO + half, half_of_mask(flags, half));
}

void execute_scalar(struct wave *wave, const struct amdgpu_operation *operation, const struct binding *binding)
{
    struct amdgpu_operand sources[MAX_LANE_SOURCES];
    struct lane_call call;
    start_lane_call(&call, operation, operation_mode(operation, binding, wave_alu_mode(wave)), 1);
    collect_sources(wave->gang->features, operation, binding, sources);
    for (unsigned i = 0; i < binding->source_count; i++)
        fill_lanes(&call.src[i], wave_read_scalar(wave, &sources[i]));

    compute(&call, sources, binding);
    uint64_t result = call.results.of[0];
    if (binding->has_flag || (binding->flags & BINDING_NONZERO))
        wave_set_sgpr(wave, ROW_SCC, binding->has_flag ? call.flags : result != 0);
    if (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC)) {
        const struct amdgpu_operand *exec = &sources[binding->flags & BINDING_REVERSED ? 0 : 1];
        uint64_t saved = wave_read_scalar(wave, exec);
        wave_write_scalar(wave, exec, result);
        if (binding->flags & BINDING_SAVEEXEC)
            result = saved;
    }
    wave_write_scalar(wave, &operation->dst, result);
}
