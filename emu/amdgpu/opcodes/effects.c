#include "emu/amdgpu/opcodes/effects.h"

#include "emu/amdgpu/opcodes/binding.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/opcodes/waits.h"

struct condition branch_condition(uint32_t opcode)
{
    switch (opcode) {
    case OP_S_CBRANCH_SCC0: return (struct condition){ROW_SCC, false};
    case OP_S_CBRANCH_SCC1: return (struct condition){ROW_SCC, true};
    case OP_S_CBRANCH_VCCZ: return (struct condition){SGPR_VCC_LO, false};
    case OP_S_CBRANCH_VCCNZ: return (struct condition){SGPR_VCC_LO, true};
    case OP_S_CBRANCH_EXECZ: return (struct condition){SGPR_EXEC_LO, false};
    case OP_S_CBRANCH_EXECNZ: return (struct condition){SGPR_EXEC_LO, true};
    default: return (struct condition){SGPR_NULL, false};
    }
}

struct relative_fields relative_fields_of(uint32_t opcode)
{
    switch (opcode) {
    case OP_S_MOVRELS_B32:
    case OP_S_MOVRELS_B64:
    case OP_V_MOVRELS_B32: return (struct relative_fields){.source_mask = UINT32_MAX};
    case OP_S_MOVRELD_B32:
    case OP_S_MOVRELD_B64:
    case OP_V_MOVRELD_B32: return (struct relative_fields){.dst_mask = UINT32_MAX};
    case OP_V_MOVRELSD_B32: return (struct relative_fields){.source_mask = UINT32_MAX, .dst_mask = UINT32_MAX};
    default: return (struct relative_fields){.source_mask = 0x3ff, .dst_mask = 0x3ff, .dst_shift = 16};
    }
}

bool indexes_vgprs(uint32_t opcode)
{
    return (binding_of(opcode)->flags & BINDING_INDEXED) && amdgpu_opcodes[opcode].vector;
}

bool is_access_by_halves(const struct amdgpu_operation *operation)
{
    const enum memory_action action = memory_of(operation->opcode)->action;
    return operation->encoding != ENCODING_SMEM && action != ACTION_NONE && action != ACTION_FENCE &&
           action != ACTION_NOTHING && action != ACTION_COUNT_LANES && action != ACTION_LOAD_TRANSPOSED;
}

bool may_poll(const struct amdgpu_operation *operation)
{
    enum { NON_TEMPORAL = 2 }; /* slc or nt by itself; from gfx12 on, another hint about reuse */
    if (!is_memory_operation(operation))
        return binding_of(operation->opcode)->effects & EFFECT_POLLS;
    if (operation->dst.kind == OPERAND_NONE)
        return false;
    if (operation->encoding == ENCODING_DS)
        return operation->data1.kind != OPERAND_NONE; /* a compare-and-swap */
    return operation->memory.cache_policy != 0 && operation->memory.cache_policy != NON_TEMPORAL;
}

bool is_coherent(const struct amdgpu_instruction *instruction)
{
    enum { GLC = 1, SC1 = 4, SCOPE = 3 << 3 };
    const struct amdgpu_operation *operation = instruction->operations;
    if (instruction->features->cache_scopes)
        return operation->memory.cache_policy & SCOPE;
    if (instruction->features->sc_cache_bits)
        return operation->memory.cache_policy & (GLC | SC1);
    return operation->dst.kind != OPERAND_NONE && operation->memory.cache_policy & GLC;
}

/* Listing registers */

static unsigned half_at(bool high) { return high ? HALF_HIGH : HALF_LOW; }

static void add_read(struct effects *effects, struct ir_value value, unsigned halves, enum use_role role)
{
    effects->reads[effects->read_count++] = (struct register_use){value, (uint8_t)halves, (uint8_t)role};
}

static void read_row(struct effects *effects, unsigned row, enum use_role role)
{
    add_read(effects, ir_scalar(row, rows_from(row, effects->features)), HALF_BOTH, role);
}

static void read_operand(struct effects *effects, const struct amdgpu_operand *operand, unsigned halves,
                         enum use_role role)
{
    if (operand->kind == OPERAND_VGPR || operand->kind == OPERAND_SGPR)
        add_read(effects, operand_registers(operand), halves, role);
    else if (operand->kind == OPERAND_SPECIAL && !operand_is_constant(operand))
        read_row(effects, special_source_row(operand), USE_VALUE);
}

static void add_write(struct effects *effects, struct ir_value value, unsigned halves, enum use_role role)
{
    if (value.file == IR_NONE)
        return;
    effects->writes[effects->write_count++] = (struct register_use){value, (uint8_t)halves, (uint8_t)role};
    effects->flags |= halves == HALF_BOTH ? 0 : IR_MERGES;
}

static void obey_exec(struct effects *effects)
{
    effects->mask = exec_mask();
    read_row(effects, SGPR_EXEC_LO, USE_IMPLICIT);
}

static void add_implicit_registers(struct effects *effects, const struct binding *binding)
{
    static const uint8_t rows[IMPLICIT_COUNT] = {[IMPLICIT_SCC] = ROW_SCC,
                                                 [IMPLICIT_MODE] = ROW_MODE,
                                                 [IMPLICIT_M0] = SGPR_M0,
                                                 [IMPLICIT_EXEC] = SGPR_EXEC_LO,
                                                 [IMPLICIT_VCC] = SGPR_VCC_LO};
    for (uint32_t rest = binding->uses; rest;)
        read_row(effects, rows[take_lowest(&rest)], USE_IMPLICIT);
    for (uint32_t rest = binding->defs; rest;) {
        unsigned row = rows[take_lowest(&rest)];
        add_write(effects, ir_scalar(row, rows_from(row, effects->features)), HALF_BOTH,
                  row == ROW_SCC ? USE_VALUE : USE_IMPLICIT);
    }
}

/* Lanewise operations */

static void read_source(struct effects *effects, const struct amdgpu_operand *source, enum lane_type type,
                        const struct binding *binding)
{
    if (holds_two_halves(type, binding)) {
        read_operand(effects, source, half_at(source->high) | half_at(source->high_for_high), USE_VALUE);
    } else if (is_16_bit(type) || (binding->flags & BINDING_MIXED && source->high_for_high)) {
        read_operand(effects, source, half_at(source->high), USE_VALUE);
    } else if (binding->flags & BINDING_PACKED) {
        const struct amdgpu_operand low = packed_dword(effects->features, *source, false),
                                    high = packed_dword(effects->features, *source, true);
        read_operand(effects, low.kind == high.kind && low.index != high.index ? source : &low, HALF_BOTH, USE_VALUE);
    } else {
        read_operand(effects, source, HALF_BOTH, type == LANE_MASK ? USE_MASK : USE_VALUE);
    }
}

static void describe_lanewise(struct effects *effects, const struct amdgpu_operation *operation,
                              const struct binding *binding)
{
    struct amdgpu_operand sources[MAX_LANE_SOURCES];
    collect_sources(effects->features, operation, binding, sources);
    for (unsigned i = 0; i < binding->source_count; i++) {
        struct register_use *read = &effects->reads[effects->read_count];
        const struct subword part = source_subword(operation, binding, i);
        if (part.width < 32)
            read_operand(effects, &sources[i], half_at(part.offset >= 16), USE_VALUE);
        else
            read_source(effects, &sources[i], binding->sources[i], binding);
        read->source = (uint8_t)i;
    }

    const bool is_vector = binding->shape == SHAPE_VECTOR;
    const struct subword part = result_subword(effects->features, operation, binding);
    const bool merges = is_vector && part.rest == SDWA_PRESERVE;
    add_write(effects, operand_registers(&operation->dst), merges ? half_at(part.offset >= 16) : HALF_BOTH, USE_VALUE);
    if (is_vector && binding->has_flag)
        add_write(effects, operand_registers(&operation->sdst), HALF_BOTH, USE_MASK);
    else if (binding->has_flag || binding->flags & BINDING_NONZERO)
        add_write(effects, ir_scalar(ROW_SCC, 1), HALF_BOTH, USE_VALUE);
    if (operation->writes_exec)
        add_write(effects, ir_scalar(SGPR_EXEC_LO, halves_of(effects->features)), HALF_BOTH, USE_MASK);
    if (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC))
        add_write(effects, operand_registers(&sources[binding->flags & BINDING_REVERSED ? 0 : 1]), HALF_BOTH,
                  USE_VALUE);
    if (is_vector)
        obey_exec(effects);
}

/* Calls */

static void describe_indexed(struct effects *effects, const struct amdgpu_operation *operation)
{
    const struct relative_fields fields = relative_fields_of(operation->opcode);
    read_row(effects, SGPR_M0, USE_ADDRESS);
    effects->flags |= operation->sdwa.is_used ? IR_MERGES : 0;
    effects->flags |= (fields.source_mask ? IR_READS_ANY : 0) | (fields.dst_mask ? IR_WRITES_ANY | IR_MERGES : 0);
    read_operand(effects, &operation->src[0], HALF_BOTH, USE_VALUE);
    if (!fields.dst_mask)
        add_write(effects, operand_registers(&operation->dst), HALF_BOTH, USE_VALUE);
}

static void describe_swap(struct effects *effects, const struct amdgpu_operation *operation)
{
    const struct amdgpu_operand *both[] = {&operation->dst, &operation->src[0]};
    for (size_t i = 0; i < ARRAY_LEN(both); i++) {
        unsigned halves = both[i]->type == VALUE_B16 ? half_at(both[i]->high) : HALF_BOTH;
        read_operand(effects, both[i], halves, USE_VALUE);
        add_write(effects, operand_registers(both[i]), halves, USE_VALUE);
    }
}

static void describe_call(struct effects *effects, const struct amdgpu_operation *operation,
                          const struct binding *binding)
{
    const bool is_control = binding->flags & BINDING_CONTROL;
    if (binding->flags & BINDING_INDEXED) {
        describe_indexed(effects, operation);
    } else if (binding->flags & BINDING_SWAPS) {
        describe_swap(effects, operation);
    } else {
        for (const struct amdgpu_operand *source = operation->src; source < operation->src + AMDGPU_MAX_SOURCES;
             source++)
            read_operand(effects, source, HALF_BOTH, is_control && source->count == 2 ? USE_ADDRESS : USE_VALUE);
        add_write(effects, operand_registers(&operation->dst), HALF_BOTH, USE_VALUE);
    }
    if (is_control) {
        effects->flags |= IR_EXITS;
        if (branch_condition(operation->opcode).row != SGPR_NULL)
            read_row(effects, branch_condition(operation->opcode).row, USE_CONDITION);
    }
    if (amdgpu_opcodes[operation->opcode].vector && !(binding->flags & BINDING_ALL_LANES))
        obey_exec(effects);
}

/* Memory */

static uint32_t action_flags(enum memory_action action)
{
    switch (action) {
    case ACTION_LOAD:
    case ACTION_LOAD_SCALAR:
    case ACTION_LOAD_SCALAR_BUFFER:
    case ACTION_LOAD_TEXEL: return IR_READS_MEMORY;
    case ACTION_LOAD_BLOCK: return IR_READS_MEMORY | IR_MERGES;
    case ACTION_LOAD_TRANSPOSED: return IR_READS_MEMORY | IR_MERGES | EFFECT_CROSS_LANE;
    case ACTION_STORE:
    case ACTION_STORE_BLOCK:
    case ACTION_STORE_SCALAR:
    case ACTION_STORE_TEXEL: return IR_WRITES_MEMORY;
    case ACTION_NONE:
    case ACTION_FENCE:
    case ACTION_NOTHING:
    case ACTION_DESCRIBE_IMAGE: return 0;
    default: return IR_READS_MEMORY | IR_WRITES_MEMORY;
    }
}

bool may_write_global_memory(const struct amdgpu_operation *operation)
{
    const enum memory_action action = memory_of(operation->opcode)->action;
    return (action_flags(action) & IR_WRITES_MEMORY) && action != ACTION_COPY_TO_LDS && action != ACTION_LOAD_TENSOR &&
           action != ACTION_LOAD_TO_LDS && operation->encoding != ENCODING_DS &&
           operation->encoding != ENCODING_SCRATCH;
}

static void read_address(struct effects *effects, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    enum { MAX_COORDINATES = 4 };
    const unsigned components = operation->image_component_count;
    for (unsigned i = 0; i < operation->image_address_count; i++)
        add_read(effects, ir_vector(operation->image_addresses[i], 1),
                 operation->memory.a16 && 2 * i + 1 == components ? HALF_LOW : HALF_BOTH, USE_ADDRESS);
    if (operation->encoding != ENCODING_IMAGE)
        read_operand(effects, &operation->address, HALF_BOTH, USE_ADDRESS);
    else if (effects->features->image_layout < IMAGE_LAYOUT_GFX10) /* the descriptor may ask for any of these */
        add_read(effects, ir_vector(operation->image_addresses[0], MAX_COORDINATES), HALF_BOTH, USE_IMPLICIT);
    read_operand(effects, &operation->base, HALF_BOTH, USE_ADDRESS);
    read_operand(effects, &operation->scalar_offset, HALF_BOTH, USE_ADDRESS);
    if (operation->encoding == ENCODING_DS && (opcode->adds_lane || opcode->action == ACTION_COUNT_LANES))
        add_read(effects, ir_scalar(SGPR_M0, 1), effects->features->m0_lds_address_bits > 16 ? HALF_BOTH : HALF_LOW,
                 USE_ADDRESS);
    else if (opcode->action == ACTION_LOAD_TO_LDS || opcode->action == ACTION_STORE_FROM_LDS || operation->memory.lds ||
             (operation->encoding == ENCODING_DS && effects->features->m0_limits_lds))
        read_row(effects, SGPR_M0, USE_ADDRESS);
}

static void describe_data(struct effects *effects, const struct amdgpu_operation *operation,
                          const struct memory_opcode *opcode)
{
    const bool is_half = opcode->half != WHOLE_REGISTER && opcode->channels <= 1;
    const bool is_narrow = is_half || (opcode->bits && opcode->bits <= 16);
    const bool keeps_rest =
        is_half && !effects->features->sram_ecc && !effects->features->unpacked_d16 && !operation->memory.tfe;
    const unsigned half = half_at(opcode->half == HIGH_HALF);
    if (opcode->action == ACTION_COPY_TO_LDS || opcode->action == ACTION_COPY_FROM_LDS)
        read_operand(effects, &operation->data, HALF_BOTH, USE_ADDRESS);
    else
        read_operand(effects, &operation->data, is_narrow ? half : HALF_BOTH, USE_VALUE);
    if (operation->encoding == ENCODING_DS)
        read_operand(effects, &operation->data1, HALF_BOTH, USE_VALUE);
    add_write(effects, operand_registers(&operation->dst), keeps_rest ? half : HALF_BOTH, USE_VALUE);
    /* A descriptor of another kind makes a buffer instruction do nothing, and an image's d16 may leave a half. */
    if (operation->dst.kind == OPERAND_VGPR &&
        (operation->encoding == ENCODING_BUFFER || operation->encoding == ENCODING_IMAGE))
        effects->flags |= IR_MERGES;
}

static void describe_memory(struct effects *effects, const struct amdgpu_operation *operation,
                            const struct memory_opcode *opcode)
{
    const enum memory_action action = opcode->action;
    if (action == ACTION_FENCE || action == ACTION_NOTHING) {
        effects->flags |= (action == ACTION_FENCE ? EFFECT_FENCE : 0) | (operation->memory.gds ? IR_MAY_FAULT : 0);
        return;
    }
    effects->flags |= action_flags(action) | IR_MAY_FAULT | (may_poll(operation) ? EFFECT_POLLS : 0);
    if (operation->encoding == ENCODING_TENSOR) {
        for (unsigned i = 0; i < operation->source_count; i++) /* the later groups have fields that may go unused */
            read_operand(effects, &operation->src[i], HALF_BOTH, i == 0 ? USE_ADDRESS : USE_VALUE);
        return;
    }
    read_address(effects, operation, opcode);
    describe_data(effects, operation, opcode);
    effects->flags |= operation->memory.lds ? IR_WRITES_MEMORY : 0;
    if (action == ACTION_ATOMIC || action == ACTION_COMBINE_IN_LDS)
        read_row(effects, ROW_MODE, USE_IMPLICIT);
    else if (action == ACTION_LOAD_BLOCK || action == ACTION_STORE_BLOCK)
        read_row(effects, SGPR_M0, USE_IMPLICIT);
    if (action == ACTION_LOAD_TRANSPOSED) /* any active lane makes them all take part */
        read_row(effects, SGPR_EXEC_LO, USE_IMPLICIT);
    else if (operation->encoding != ENCODING_SMEM)
        obey_exec(effects);
}

void effects_of(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                struct effects *effects)
{
    const struct binding *binding = binding_of_operation(operation);
    effects->flags = binding->effects | (operation->dpp.kind == DPP_NONE ? 0 : EFFECT_CROSS_LANE | IR_MERGES);
    effects->features = features;
    effects->mask = (struct ir_value){0};
    effects->read_count = effects->write_count = 0;
    switch (binding->shape) {
    case SHAPE_UNSUPPORTED: effects->flags = IR_MAY_FAULT | IR_EXITS; break;
    case SHAPE_NOTHING: effects->flags |= ordering_of(features, operation) == ORDERING_NONE ? 0 : EFFECT_FENCE; break;
    case SHAPE_CALL: describe_call(effects, operation, binding); break;
    case SHAPE_MEMORY: describe_memory(effects, operation, &binding->memory); break;
    default: describe_lanewise(effects, operation, binding); break;
    }
    add_implicit_registers(effects, binding);
    if (operation->is_indexed) {
        effects->flags |= IR_READS_ANY | IR_WRITES_ANY | IR_MERGES;
        read_row(effects, SGPR_M0, USE_ADDRESS);
    }
}
