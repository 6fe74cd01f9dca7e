/* Lanewise operations to micro-ops. Handlers know nothing of modifiers: each becomes a micro-op of its own. */
#include "emu/amdgpu/reference/lanewise.h"
#include "emu/amdgpu/interpreter/fixup.h"
#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/reference/lane_permutation.h"

#define SIGN_32 UINT32_C(0x80000000)
enum { SIGN_16 = 0x8000 };

/* Where a micro-op finds a source. */
struct place {
    int32_t offset;
    bool in_rows, high;
    bool neg, abs; /* left for the handler to apply */
};

static int32_t next_dword(struct place place)
{
    return place.offset + (place.in_rows ? row_offset(1) : vgpr_offset(1));
}

static struct place new_place(struct predecoder *predecoder, bool in_rows, unsigned dwords)
{
    return (struct place){
        in_rows ? predecoder_temporary_rows(predecoder, dwords) : predecoder_temporary(predecoder, dwords), in_rows};
}

static uop_handler *helper_for(const struct predecoder *predecoder, enum helper helper, bool in_rows)
{
    const struct host_interpreter *host = predecoder_host(predecoder);
    return in_rows ? host->on_rows[helper] : host->on_vgprs[helper];
}

/* Passes one dword through a helper into a temporary, which becomes its place. */
static struct uop *pass_through(struct predecoder *predecoder, enum helper helper, struct place *place)
{
    struct place result = new_place(predecoder, place->in_rows, 1);
    struct uop *uop =
        predecoder_emit_unary(predecoder, helper_for(predecoder, helper, place->in_rows), result.offset, place->offset);
    place->offset = result.offset;
    return uop;
}

static uint64_t sign_masks(uint32_t cleared, uint32_t flipped) { return (uint32_t)~cleared | (uint64_t)flipped << 32; }

static void apply_signs(struct predecoder *predecoder, const struct amdgpu_operand *operand, enum lane_type type,
                        struct place *place)
{
    if (!operand->abs && !operand->neg)
        return;
    uint32_t sign = is_16_bit(type) && !place->high ? SIGN_16 : SIGN_32;
    uint64_t masks = sign_masks(operand->abs ? sign : 0, operand->neg ? sign : 0);
    if (!is_64_bit(type)) {
        pass_through(predecoder, HELPER_SIGNS, place)->value = masks;
        return;
    }
    struct place result = new_place(predecoder, place->in_rows, 2);
    predecoder_emit_unary(predecoder, helper_for(predecoder, HELPER_COPY, place->in_rows), result.offset,
                          place->offset);
    predecoder_emit_unary(predecoder, helper_for(predecoder, HELPER_SIGNS, place->in_rows), next_dword(result),
                          next_dword(*place))
        ->value = masks;
    *place = result;
}

static void arrange_halves(struct predecoder *predecoder, bool low_from_high, bool high_from_high, uint64_t masks,
                           struct place *place)
{
    struct uop *uop = pass_through(predecoder, HELPER_HALVES, place);
    uop->immediate = half_bit(0, low_from_high) | half_bit(1, high_from_high);
    uop->value = masks;
}

static uop_handler *flusher_of(const struct predecoder *predecoder, enum lane_type type, bool in_rows)
{
    return helper_for(predecoder,
                      type == LANE_F16   ? HELPER_FLUSH_F16
                      : type == LANE_F32 ? HELPER_FLUSH_F32
                                         : HELPER_FLUSH_F64,
                      in_rows);
}

static void flush_source(struct predecoder *predecoder, enum lane_type type, const struct binding *binding,
                         struct place *place)
{
    if (!is_flushed(type, ALU_KEEP_DENORMAL_INPUTS, binding, predecoder_mode(predecoder)))
        return;
    int32_t flushed = new_place(predecoder, place->in_rows, is_64_bit(type) ? 2 : 1).offset;
    predecoder_emit_unary(predecoder, flusher_of(predecoder, type, place->in_rows), flushed, place->offset)->value =
        UINT32_MAX;
    place->offset = flushed;
}

/* The signed and flushing variants see to the float sources that are VGPRs. */
static struct place lower_source(struct predecoder *predecoder, const struct amdgpu_operand *operand,
                                 enum lane_type type, const struct binding *binding, enum variant variant)
{
    struct alu_mode mode = predecoder_mode(predecoder);
    if ((variant == VARIANT_SIGNED || variant == VARIANT_FLUSHING) && (type == LANE_F32 || type == LANE_F64) &&
        operand->kind == OPERAND_VGPR)
        return (struct place){.offset = operand_offset(operand), .neg = operand->neg, .abs = operand->abs};
    if (operand_is_constant(operand)) {
        uint64_t value = prepare_source(operand_constant(operand), operand, type, binding, mode);
        return (struct place){is_64_bit(type) ? predecoder_constant_pair(predecoder, value)
                                              : predecoder_constant(predecoder, (uint32_t)value),
                              true};
    }
    struct place place = {operand_offset(operand), operand->kind != OPERAND_VGPR};
    if (place.in_rows)
        place.offset = is_64_bit(type) ? predecoder_scalar_pair(predecoder, operand)
                                       : predecoder_scalar_source(predecoder, operand, 0);

    if (holds_two_halves(type, binding)) {
        uint64_t masks = sign_masks(operand->abs ? SIGN_16 | SIGN_32 : 0,
                                    (operand->neg ? SIGN_16 : 0) | (operand->neg_high ? SIGN_32 : 0));
        if (operand->high || !operand->high_for_high || masks != sign_masks(0, 0))
            arrange_halves(predecoder, operand->high, operand->high_for_high, masks, &place);
        flush_source(predecoder, type, binding, &place);
        return place;
    }
    bool widened = (binding->flags & BINDING_MIXED) && operand->high_for_high;
    if (widened && (binding->flags & BINDING_MIXED_BF16)) {
        arrange_halves(predecoder, false, operand->high, sign_masks(UINT16_MAX, 0), &place);
    } else if (widened) {
        flush_source(predecoder, LANE_F16, binding, &place);
        pass_through(predecoder, HELPER_WIDEN_F16, &place)->immediate = half_bit(0, operand->high);
    }
    place.high = is_16_bit(type) && operand->high;
    apply_signs(predecoder, operand, type, &place);
    if (!widened)
        flush_source(predecoder, type, binding, &place);
    return place;
}

static void splat(struct predecoder *predecoder, enum lane_type type, struct place *place)
{
    uop_handler *handler = predecoder_host(predecoder)->splat;
    struct place result = new_place(predecoder, false, is_64_bit(type) ? 2 : 1);
    predecoder_emit_unary(predecoder, handler, result.offset, place->offset);
    if (is_64_bit(type))
        predecoder_emit_unary(predecoder, handler, next_dword(result), next_dword(*place));
    result.high = place->high;
    *place = result;
}

/* Kernels round to nearest even. */
static bool mode_suits(enum lane_type type, struct alu_mode mode)
{
    switch (type) {
    case LANE_F32: return mode.rounding32 == ALU_NEAREST_EVEN;
    case LANE_BF16:
    case LANE_BF16X2: return mode.rounding32 == ALU_NEAREST_EVEN && mode.rounding16_64 == ALU_NEAREST_EVEN;
    case LANE_F16:
    case LANE_F16X2:
    case LANE_F64: return mode.rounding16_64 == ALU_NEAREST_EVEN;
    default: return true;
    }
}

static struct alu_mode mode_of(const struct predecoder *predecoder, const struct amdgpu_operation *operation,
                               const struct binding *binding)
{
    return operation_mode(operation, binding, predecoder_mode(predecoder));
}

static bool flushes_result(enum variant variant, const struct binding *binding)
{
    return variant == VARIANT_FLUSHING && binding->result == LANE_F32;
}

static bool kernel_applies(const struct binding *binding, struct alu_mode mode)
{
    if ((binding->flags & BINDING_USUAL_MODE) && !(mode.ieee && (mode.denormals16_64 & ALU_KEEP_DENORMAL_OUTPUTS)))
        return false;
    bool applies = mode_suits(binding->result, mode);
    for (unsigned i = 0; i < binding->source_count; i++)
        applies &= mode_suits(binding->sources[i], mode);
    return applies && (!(binding->flags & BINDING_MIXED) || mode_suits(LANE_F16, mode));
}

static struct uop *emit_kernel(struct predecoder *predecoder, uop_handler *handler,
                               const struct amdgpu_operation *operation, const struct binding *binding,
                               const struct place places[])
{
    struct uop *uop = predecoder_emit(predecoder, handler);
    uop->mode = mode_of(predecoder, operation, binding);
    unsigned signedness = binding->flags & BINDING_SIGNEDNESS ? signedness_of(operation) : 0;
    uop->immediate = signedness << FIELD_SIGNEDNESS | (uint32_t)operation->truth_table << FIELD_TRUTH_TABLE |
                     (uint32_t)operation->byte_select << FIELD_BYTE_SELECT |
                     (uint32_t)operation->op_sel << FIELD_OP_SEL;
    for (unsigned i = 0; i < binding->source_count; i++) {
        uop->src[i] = places[i].offset;
        uop->immediate |= half_bit(i, places[i].high) | (uint32_t)places[i].neg << (FIELD_NEG + i) |
                          (uint32_t)places[i].abs << (FIELD_ABS + i) |
                          (uint32_t)places[i].in_rows << (FIELD_CONSTANTS + i);
    }
    return uop;
}

static void emit_in_place(struct predecoder *predecoder, enum helper helper, const struct uop *kernel,
                          uint32_t immediate)
{
    struct uop *uop =
        predecoder_emit_unary(predecoder, helper_for(predecoder, helper, false), kernel->dst, kernel->dst);
    uop->exec = kernel->exec;
    uop->mode = kernel->mode;
    uop->immediate = immediate;
}

static void flush_result(struct predecoder *predecoder, const struct binding *binding, const struct uop *kernel)
{
    enum lane_type type = binding->result;
    if (!is_flushed(type, ALU_KEEP_DENORMAL_OUTPUTS, binding, kernel->mode))
        return;
    struct uop *uop = predecoder_emit_unary(predecoder, flusher_of(predecoder, type, binding->shape == SHAPE_SCALAR),
                                            kernel->dst, kernel->dst);
    uop->exec = kernel->exec;
    uop->value =
        holds_two_halves(type, binding) ? UINT32_MAX : (uint32_t)UINT16_MAX << 16 * (kernel->immediate >> DST_HALF & 1);
}

static void finish_result(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                          const struct binding *binding, const struct uop *kernel, bool has_flushed)
{
    enum lane_type type = binding->result;
    unsigned omod = effective_omod(operation, binding, kernel->mode);
    uint32_t fields = omod << FIELD_OMOD | (uint32_t)operation->clamp << FIELD_CLAMP;
    if (fields && is_narrow_float(type)) {
        enum helper helper = type == LANE_F16 || type == LANE_F16X2 ? HELPER_FINISH_F16 : HELPER_FINISH_BF16;
        for (unsigned high = 0; high < 2; high++)
            if (holds_two_halves(type, binding) || high == (kernel->immediate >> DST_HALF & 1))
                emit_in_place(predecoder, helper, kernel, fields | half_bit(0, high) | half_bit(DST_HALF, high));
    } else if (fields && (type == LANE_F32 || type == LANE_F64)) {
        emit_in_place(predecoder, type == LANE_F32 ? HELPER_FINISH_F32 : HELPER_FINISH_F64, kernel, fields);
    }
    if (!omod && !has_flushed) /* an omod leaves no denormal */
        flush_result(predecoder, binding, kernel);
}

static uint16_t temporary_number(int32_t offset) { return (uint16_t)(offset / vgpr_offset(1)); }

/* Moves a source into a temporary, and returns the row of the lanes that the operation is to write. */
static int32_t lower_dpp(struct predecoder *predecoder, struct amdgpu_operation *operation)
{
    struct route *route = predecoder_allocate(predecoder, sizeof *route);
    *route = route_of_dpp(&operation->dpp);
    struct amdgpu_operand *source = &operation->src[operation->dpp.source];
    if (source->kind != OPERAND_VGPR) {
        predecoder_give_up(predecoder);
        return row_offset(SGPR_EXEC_LO);
    }
    int32_t moved = predecoder_temporary(predecoder, source->count), written = predecoder_temporary_rows(predecoder, 1);
    for (int dword = 0; dword < source->count; dword++) {
        struct uop *uop =
            predecoder_emit_unary(predecoder, predecoder_host(predecoder)->permute, moved + vgpr_offset(dword),
                                  operand_offset(source) + vgpr_offset(dword));
        uop->mask_dst = written;
        uop->data = route;
    }
    source->index = temporary_number(moved);
    return route->zero_fill && route->enabled == ALL_LANES ? row_offset(SGPR_EXEC_LO) : written;
}

static uop_handler *const *handlers_of(const struct predecoder *predecoder, const struct binding *binding)
{
    return predecoder_host(predecoder)->kernels[binding->table][binding->index].handlers;
}

static bool holds_constant(struct place place)
{
    return place.offset >= row_offset(ROW_FIRST_CONSTANT) || place.offset == row_offset(SGPR_NULL);
}

/* Scalar sources that no handler takes as they are become vectors. */
static uop_handler *choose_handler(struct predecoder *predecoder, const struct binding *binding, enum variant variant,
                                   struct place places[])
{
    bool hot = binding->flags & BINDING_HOT;
    uop_handler *const *handlers = handlers_of(predecoder, binding) + (variant << binding->source_count);
    unsigned scalars = 0;
    for (unsigned i = 0; i < binding->source_count; i++)
        scalars |=
            (unsigned)(places[i].in_rows && binding->sources[i] != LANE_MASK && (hot || !holds_constant(places[i])))
            << i;
    while (scalars && !(hot && handlers[scalars])) {
        unsigned source = (unsigned)__builtin_ctz(scalars);
        splat(predecoder, binding->sources[source], &places[source]);
        scalars &= scalars - 1;
    }
    return handlers[scalars];
}

static enum variant choose_variant(const struct predecoder *predecoder, const struct amdgpu_operation *operation,
                                   const struct binding *binding)
{
    if (!(binding->flags & BINDING_HOT))
        return VARIANT_PLAIN;
    bool has_signs = false;
    for (unsigned i = 0; i < binding->source_count; i++)
        has_signs |= operation->src[i].kind == OPERAND_VGPR && (operation->src[i].neg || operation->src[i].abs);
    struct alu_mode mode = mode_of(predecoder, operation, binding);
    unsigned denormals = binding->sources[0] == LANE_F64 ? mode.denormals16_64 : mode.denormals32;
    enum variant wanted = VARIANT_PLAIN;
    if (binding->has_flag && binding->result != LANE_NONE)
        wanted = operation->sdst.kind == OPERAND_SGPR ? VARIANT_PLAIN : VARIANT_UNFLAGGED;
    else if (denormals == 0 && binding->sources[0] == LANE_F32)
        wanted = VARIANT_FLUSHING;
    else if (has_signs && denormals == ALU_KEEP_DENORMALS)
        wanted = VARIANT_SIGNED;
    bool serves = handlers_of(predecoder, binding)[wanted << binding->source_count] &&
                  !needs_mending(binding, mode, flushes_result(wanted, binding));
    return serves ? wanted : VARIANT_PLAIN;
}

/* Copies the sources that the result would overwrite. */
static void keep_sources(struct predecoder *predecoder, const struct binding *binding, struct place result,
                         struct place places[])
{
    for (struct place *place = places; place < places + binding->source_count; place++)
        if (place->in_rows == result.in_rows && place->offset == result.offset)
            pass_through(predecoder, HELPER_COPY, place);
}

static void lower_sources(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                          const struct binding *binding, enum variant variant, struct place places[MAX_LANE_SOURCES])
{
    if (!kernel_applies(binding, mode_of(predecoder, operation, binding)))
        predecoder_give_up(predecoder);
    struct amdgpu_operand sources[MAX_LANE_SOURCES];
    collect_sources(operation, binding, sources);
    for (unsigned i = 0; i < binding->source_count; i++)
        places[i] = lower_source(predecoder, &sources[i], binding->sources[i], binding, variant);
}

static void lower_one_result(struct predecoder *predecoder, const struct amdgpu_operation *original,
                             const struct binding *binding)
{
    struct amdgpu_operation operation = *original;
    int32_t exec = operation.dpp.kind == DPP_NONE ? row_offset(SGPR_EXEC_LO) : lower_dpp(predecoder, &operation);
    enum variant variant = choose_variant(predecoder, &operation, binding);
    struct place places[MAX_LANE_SOURCES];
    lower_sources(predecoder, &operation, binding, variant, places);
    bool is_mended = needs_mending(binding, mode_of(predecoder, &operation, binding), flushes_result(variant, binding));
    if (is_mended)
        keep_sources(predecoder, binding, (struct place){operand_offset(&operation.dst)}, places);
    uop_handler *handler = choose_handler(predecoder, binding, variant, places);
    struct uop *uop = emit_kernel(predecoder, handler, &operation, binding, places);
    uop->dst = operand_offset(&operation.dst);
    uop->mask_dst = scalar_destination(&operation.sdst);
    uop->exec = exec;
    uop->immediate |= half_bit(DST_HALF, operation.dst.high || (binding->flags & BINDING_HIGH));
    if (is_mended)
        emit_mending(predecoder, &operation, binding, uop);
    finish_result(predecoder, &operation, binding, uop, flushes_result(variant, binding));
    /* The result is finished after the flag is written, and must not see that in EXEC. */
    if (binding->result != LANE_NONE && uop->mask_dst == exec)
        predecoder_give_up(predecoder);
}

static bool reads_result(const struct amdgpu_operation *reader, const struct amdgpu_operation *writer)
{
    bool reads = false;
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
        reads |= registers_overlap(&reader->src[i], &writer->dst);
    return reads;
}

bool sequence_pair(struct amdgpu_operation pair[2])
{
    if (registers_overlap(&pair[0].dst, &pair[1].dst))
        return false;
    if (!reads_result(&pair[1], &pair[0]))
        return true;
    if (reads_result(&pair[0], &pair[1]))
        return false;
    struct amdgpu_operation first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
    return true;
}

void order_pair(struct predecoder *predecoder, struct amdgpu_operation pair[2])
{
    if (sequence_pair(pair))
        return;
    if (registers_overlap(&pair[0].dst, &pair[1].dst))
        predecoder_give_up(predecoder);
    for (struct amdgpu_operand *source = pair[1].src; source < pair[1].src + AMDGPU_MAX_SOURCES; source++) {
        if (!registers_overlap(source, &pair[0].dst))
            continue;
        int32_t copy = predecoder_temporary(predecoder, source->count);
        for (int dword = 0; dword < source->count; dword++)
            predecoder_emit_unary(predecoder, helper_for(predecoder, HELPER_COPY, false), copy + vgpr_offset(dword),
                                  operand_offset(source) + vgpr_offset(dword));
        source->index = temporary_number(copy);
    }
}

struct amdgpu_operation packed_element(const struct amdgpu_operation *packed, bool upper)
{
    struct amdgpu_operation element = *packed;
    element.dst.index += upper;
    element.dst.count = 1;
    for (struct amdgpu_operand *source = element.src; source < element.src + element.source_count; source++) {
        source->index += source->kind == OPERAND_VGPR && (upper ? source->high_for_high : source->high);
        source->neg = upper ? source->neg_high : source->neg;
        source->count = 1;
        source->high = source->high_for_high = source->neg_high = false;
    }
    return element;
}

void lower_vector(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                  const struct binding *binding)
{
    if (!(binding->flags & BINDING_PACKED) || is_16_bit(binding->result)) {
        lower_one_result(predecoder, operation, binding);
        return;
    }
    struct amdgpu_operation pair[2] = {packed_element(operation, false), packed_element(operation, true)};
    order_pair(predecoder, pair);
    lower_one_result(predecoder, &pair[0], binding);
    lower_one_result(predecoder, &pair[1], binding);
}

void lower_scalar(struct predecoder *predecoder, const struct amdgpu_operation *operation,
                  const struct binding *binding)
{
    if (operation->clamp || operation->omod)
        predecoder_give_up(predecoder);
    struct place places[MAX_LANE_SOURCES];
    lower_sources(predecoder, operation, binding, VARIANT_PLAIN, places);

    unsigned dwords = is_64_bit(binding->result) ? 2 : 1;
    int32_t dst = scalar_destination(&operation->dst), exec = row_offset(SGPR_EXEC_LO), kept = exec;
    if (binding->flags & BINDING_SAVEEXEC) {
        kept = predecoder_temporary_rows(predecoder, dwords);
        predecoder_copy_rows(predecoder, kept, exec, dwords);
    }
    bool is_mended = needs_mending(binding, predecoder_mode(predecoder), false);
    if (is_mended)
        keep_sources(predecoder, binding, (struct place){dst, true}, places);
    struct uop *uop = emit_kernel(predecoder, handlers_of(predecoder, binding)[0], operation, binding, places);
    uop->dst = binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC) ? exec : dst;
    uop->mask_dst = row_offset(ROW_SCC);
    if (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC))
        predecoder_copy_rows(predecoder, dst, kept, dwords);
    if (is_mended)
        emit_mending(predecoder, operation, binding, uop);
    flush_result(predecoder, binding, uop);
}
