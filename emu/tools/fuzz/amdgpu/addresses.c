/* The memory side of a case: fields, registers and descriptors that lead the subject to its wave's window. */
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/memory/scalar_address.h"
#include "emu/amdgpu/state/scratch.h"
#include "emu/amdgpu/system/launch/image_object.h"
#include "emu/tools/fuzz/amdgpu/generator.h"

/* Small offsets stay below SMALL_OFFSET, and a sequence's other accesses within MARGIN of its first. */
enum { SMALL_OFFSET = 64, MARGIN = 128, PAIR_REACH = 512, BLOCK_BYTES = 128, IMAGE_SIDE = 4 };

enum space_kind { IN_GLOBAL, IN_LDS, IN_SCRATCH, IN_ANY };

/* One wave's access, while its registers are being set. */
struct wave_access {
    const struct generator *generator;
    const struct amdgpu_operation *operation;
    const struct memory_opcode *opcode;
    struct fuzz_draw *draw;
    struct fuzz_case *test;
    struct wave_pattern pattern;
    bool is_plain; /* nothing is clipped or left to chance */
    unsigned wave, lanes;
    uint32_t bytes;               /* for each lane */
    uint32_t window, window_size; /* the first is its offset */
};

static bool is_copy(const struct memory_opcode *opcode)
{
    return opcode->action == ACTION_COPY_TO_LDS || opcode->action == ACTION_COPY_FROM_LDS;
}

static bool takes_any_offset(const struct memory_opcode *opcode, enum amdgpu_encoding encoding)
{
    bool is_simple = opcode->action == ACTION_LOAD || opcode->action == ACTION_STORE ||
                     opcode->action == ACTION_ATOMIC || opcode->action == ACTION_LOAD_SCALAR;
    return is_simple && !opcode->adds_lane && encoding != ENCODING_BUFFER && encoding != ENCODING_SCRATCH;
}

static void constrain_offsets(struct encoder *encoder, bool must_be_small, struct fuzz_draw *draw)
{
    const struct memory_opcode *opcode = memory_of(encoder->row->opcode);
    if (opcode->pair_stride) {
        unsigned bound = PAIR_REACH / (opcode->pair_stride * opcode_bytes(opcode)) + 1;
        encoder_set_modifier(encoder, MEMBER(memory.offset0), fuzz_below(draw, bound));
        encoder_set_modifier(encoder, MEMBER(memory.offset1), fuzz_below(draw, bound));
    } else if (must_be_small || encoder_reaches_lds(encoder) ||
               !takes_any_offset(opcode, amdgpu_formats[encoder->row->format].encoding) || !fuzz_one_in(draw, 4)) {
        encoder_set_modifier(encoder, MEMBER(memory.offset),
                             MAX_LANE_BYTES * fuzz_below(draw, SMALL_OFFSET / MAX_LANE_BYTES));
    }
}

static void constrain_image(const struct generator *generator, struct encoder *encoder, struct fuzz_draw *draw)
{
    /* 1D, 2D, 3D, and arrays of the first two. gfx12 names the second to fourth address registers in these bytes. */
    static const uint8_t dimensions[] = {0, 1, 2, 4, 5}, address_bytes[] = {9, 10, 11};
    const struct memory_opcode *opcode = memory_of(encoder->row->opcode);
    encoder_set_modifier(encoder, MEMBER(memory.dim), dimensions[fuzz_below(draw, sizeof dimensions)]);
    encoder_set_modifier(encoder, MEMBER(memory.r128), 0);
    encoder_set_modifier(encoder, MEMBER(memory.lwe), 0);
    if (opcode->action == ACTION_ATOMIC)
        encoder_set_modifier(encoder, MEMBER(memory.dmask),
                             strstr(amdgpu_opcodes[encoder->row->opcode].name, "cmpswap") ? 3 : 1);
    for (unsigned i = 0; i < sizeof address_bytes && generator->as.rules.features->vimage_encoding; i++)
        encoder_set_bits(encoder, (struct amdgpu_bits){8 * address_bytes[i], 8}, ADDRESS_VGPR + 1 + i);
}

void amdgpu_constrain_access(const struct generator *generator, struct encoder *encoder, bool in_sequence,
                             struct fuzz_draw *draw)
{
    const struct amdgpu_format *format = &amdgpu_formats[encoder->row->format];
    const struct memory_opcode *opcode = memory_of(encoder->row->opcode);
    bool is_flat_family = format->encoding >= ENCODING_FLAT && format->encoding <= ENCODING_GLOBAL;
    bool is_apart = in_sequence || generator->as.rules.is_portable || format->encoding == ENCODING_IMAGE ||
                    is_copy(opcode) || fuzz_one_in(draw, 2);
    constrain_offsets(encoder, in_sequence || generator->as.rules.is_portable, draw);
    encoder_set_modifier(encoder, MEMBER(memory.gds), 0);
    encoder_set_modifier(encoder, MEMBER(memory.format), amdgpu_draw_format(encoder->features, draw));
    encoder_set_modifier(encoder, MEMBER(memory.offen), !fuzz_one_in(draw, 4));
    if ((opcode->action != ACTION_LOAD && opcode->action != ACTION_LOAD_TEXEL) || encoder_reaches_lds(encoder))
        encoder_set_modifier(encoder, MEMBER(memory.tfe), 0);
    if (is_apart)
        encoder_set_operand(encoder, MEMBER(address), CODE_VGPR + ADDRESS_VGPR);
    if (is_copy(opcode) && waves_could_race(generator, encoder->row->opcode))
        encoder_set_operand(encoder, MEMBER(data), CODE_VGPR + LDS_ADDRESS_VGPR);

    bool has_base = !is_flat_family || opcode->adds_lane || fuzz_one_in(draw, 2);
    bool has_address = !format->address_enable_bit || !fuzz_one_in(draw, 3);
    /* A scalar load may overwrite its own base. */
    unsigned base = format->encoding == ENCODING_SMEM && !is_apart ? generator->as.rules.first_sgpr & ~3u : BASE_SGPR;
    encoder_set_operand(encoder, MEMBER(base), has_base ? base : SGPR_NULL);
    if (fuzz_one_in(draw, 2) || !encoder_set_operand(encoder, MEMBER(scalar_offset), SGPR_NULL))
        encoder_set_operand(encoder, MEMBER(scalar_offset), OFFSET_SGPR);
    if (format->address_enable_bit)
        encoder_set_bits(encoder, (struct amdgpu_bits){format->address_enable_bit, 1}, has_address);
    if (!generator->as.rules.features->scale_offset || !has_base || !has_address || in_sequence)
        encoder_set_modifier(encoder, MEMBER(memory.scale_offset), 0);
    if (format->encoding == ENCODING_IMAGE)
        constrain_image(generator, encoder, draw);
    for (unsigned group = 0; format->encoding == ENCODING_TENSOR && group < 4; group++)
        encoder_set_operand(encoder, MEMBER(src) + group * sizeof(struct amdgpu_operand),
                            group < 2 ? BASE_SGPR + 8 * group : SGPR_NULL);
}

void amdgpu_make_access_plain(struct generator *generator, struct encoder *encoder, struct fuzz_draw *draw)
{
    const struct amdgpu_format *format = &amdgpu_formats[encoder->row->format];
    generator->as.rules = (struct operand_rules){.features = layout_features(generator->layout), .is_portable = true};
    encoder_set_modifier(encoder, MEMBER(memory.dmask), 1);
    amdgpu_constrain_access(generator, encoder, true, draw);
    encoder_set_operand(encoder, MEMBER(base), format->encoding == ENCODING_FLAT ? SGPR_NULL : BASE_SGPR);
    encoder_set_operand(encoder, MEMBER(scalar_offset), SGPR_NULL);
    encoder_set_modifier(encoder, MEMBER(memory.offset), 0);
    encoder_set_modifier(encoder, MEMBER(memory.offset0), 0);
    encoder_set_modifier(encoder, MEMBER(memory.offset1), 1);
    encoder_set_modifier(encoder, MEMBER(memory.offen), 1);
    encoder_set_modifier(encoder, MEMBER(memory.dim), 1);
    encoder_set_modifier(encoder, MEMBER(memory.format), amdgpu_float_format(encoder->features));
    if (format->address_enable_bit)
        encoder_set_bits(encoder, (struct amdgpu_bits){format->address_enable_bit, 1}, 0);
}

static bool by_chance(const struct wave_access *access, unsigned odds)
{
    return !access->is_plain && fuzz_one_in(access->draw, odds);
}

static uint32_t *location_of(const struct wave_access *access, unsigned location)
{
    return fuzz_location(access->test, wave_location(access->generator->layout, access->wave, location));
}

/* The dwords of an operand's register number `index`; a register past the last one gives the last. */
static uint32_t *lanes_of(const struct wave_access *access, const struct amdgpu_operand *operand, unsigned index)
{
    unsigned last = vgprs_of(access->generator->layout) - 1;
    return location_of(access, LOCATION_V0 + (operand->index + index < last ? operand->index + index : last));
}

static void set_scalars(const struct wave_access *access, const struct amdgpu_operand *operand, const void *dwords)
{
    for (unsigned i = 0; operand->kind == OPERAND_SGPR && i < operand->count; i++)
        memcpy(location_of(access, operand->index + i), (const uint8_t *)dwords + 4 * i, 4);
}

static bool may_overrun(const struct generator *generator)
{
    return generator->layout->setting == 1 && generator->as.count == 1 && !generator->as.rules.is_portable;
}

/* Loads to a quarter of the registers have every other four lanes a byte or two out of line, as in quantised blocks. */
static uint32_t skew_of(const struct wave_access *access, unsigned lane)
{
    static const uint8_t skews[8] = {1, 2};
    const bool may_skew =
        access->opcode->action == ACTION_LOAD && !access->is_plain && !access->generator->as.rules.is_portable;
    return may_skew ? lane / 4 % 2 * skews[access->operation->dst.index % ARRAY_LEN(skews)] : 0;
}

/* Each lane's offset in a memory of `size` bytes. A lone wave's accesses may end on the last byte, or just past it. */
static void draw_offsets(const struct wave_access *access, uint32_t size, uint32_t offsets[MAX_WAVE_LANES])
{
    uint32_t margin = size == access->window_size ? MARGIN : 0, reach = access->bytes, highest = 0;
    for (unsigned which = 0; which < 2 && access->opcode->pair_stride; which++) {
        uint32_t end = immediate_offset(access->operation, which) + access->bytes;
        reach = end > reach ? end : reach;
    }
    if (access->opcode->action == ACTION_COMBINE_IN_LDS) /* its offset counts the dwords to a second operand */
        reach += 4 * 2 * SMALL_OFFSET;
    uint32_t elements = (size - 2 * margin - reach) / access->bytes + 1;
    amdgpu_lane_elements(access->pattern, access->lanes, elements, offsets, access->draw);
    for (unsigned lane = 0; lane < access->lanes; lane++) {
        offsets[lane] = offsets[lane] ? offsets[lane] * access->bytes - skew_of(access, lane) % access->bytes : 0;
        highest = offsets[lane] > highest ? offsets[lane] : highest;
    }
    uint32_t room = size - reach - highest,
             start = margin + (fuzz_below(access->draw, room - 2 * margin + 1) & -MAX_LANE_BYTES);
    start = access->is_plain ? 0 : start;
    switch (may_overrun(access->generator) ? fuzz_below(access->draw, 32) : UINT32_MAX) {
    case 0:
    case 1: start = room; break;
    case 2: start = 0; break;
    case 3: start = fuzz_one_in(access->draw, 2) ? room + 1 : UINT32_MAX; break;
    case 4:
    case 5: start = fuzz_below(access->draw, room + 1); break;
    default: break;
    }
    for (unsigned lane = 0; lane < access->lanes; lane++)
        offsets[lane] += start;
}

static void list_space(const struct wave_access *access, enum space_kind space)
{
    const struct fuzz_layout *layout = access->generator->layout;
    const struct pooled_opcode *pooled = &access->generator->pool.opcodes[access->operation->mnemonic];
    uint32_t location = space == IN_GLOBAL ? memory_location(layout)
                        : space == IN_LDS  ? lds_location(layout, 0)
                                           : wave_location(layout, access->wave, LOCATION_SCRATCH);
    if (access->test->is_listed[location])
        return;
    /* Only an atomic cares what the values are; for the others they should all differ. */
    enum fuzz_distribution distribution = access->draw->distribution;
    bool computes = access->opcode->action == ACTION_ATOMIC && pooled->named_kind_count;
    access->draw->distribution = computes ? distribution : VALUES_RANDOM;
    fuzz_fill(access->draw, computes ? pooled->named_kinds[0] : FUZZ_I32, fuzz_location(access->test, location),
              layout->locations[location].size / 4);
    access->draw->distribution = distribution;
}

/* Inactive lanes sometimes keep whatever they held, which must not be taken for an address. */
static void set_lanes(const struct wave_access *access, const struct amdgpu_operand *operand,
                      const uint64_t values[MAX_WAVE_LANES])
{
    bool sets_all =
        access->generator->as.count > 1 || access->opcode->action == ACTION_LOAD_TRANSPOSED || !by_chance(access, 2);
    wave_mask lanes =
        sets_all ? WHOLE_MASK
                 : lane_mask_at(access->test, wave_location(access->generator->layout, access->wave, SGPR_EXEC_LO));
    for (unsigned i = 0; operand->kind == OPERAND_VGPR && i < operand->count; i++) {
        uint32_t *dwords = lanes_of(access, operand, i);
        for (unsigned lane = 0; lane < access->lanes; lane++)
            dwords[lane] = lanes >> lane & 1 ? values[lane] >> 32 * i : dwords[lane];
    }
}

static void address_lds(const struct wave_access *access, const struct amdgpu_operand *address)
{
    uint32_t offsets[MAX_WAVE_LANES];
    uint64_t addresses[MAX_WAVE_LANES];
    draw_offsets(access, access->window_size, offsets);
    for (unsigned lane = 0; lane < access->lanes; lane++)
        addresses[lane] = access->window + offsets[lane] -
                          (access->opcode->pair_stride || access->opcode->action == ACTION_COMBINE_IN_LDS
                               ? 0
                               : access->operation->memory.offset);
    set_lanes(access, address, addresses);
    uint32_t *m0 = location_of(access, SGPR_M0);
    *m0 = access->window;
    if (access->generator->as.rules.features->m0_limits_lds && access->operation->address.kind == OPERAND_VGPR)
        *m0 = by_chance(access, 4) ? access->window + fuzz_below(access->draw, access->window_size) : UINT32_MAX;
    list_space(access, IN_LDS);
}

/* The lanes of a transfer follow one another in LDS, from M0 on. A lone wave's may run past the end. */
static void address_transfer(const struct wave_access *access)
{
    uint32_t *m0 = location_of(access, SGPR_M0);
    *m0 = access->window + (access->is_plain ? 0 : 4 * fuzz_below(access->draw, MARGIN));
    if (may_overrun(access->generator) && by_chance(access, 8))
        *m0 = by_chance(access, 4)
                  ? fuzz_value(access->draw, FUZZ_I32)
                  : access->window_size - access->lanes * lds_lane_stride(access->opcode) - *m0 % SMALL_OFFSET;
    list_space(access, IN_LDS);
}

static void draw_scratch_offsets(const struct wave_access *access, uint32_t offsets[MAX_WAVE_LANES])
{
    draw_offsets(access, LANE_SCRATCH_BYTES - (access->generator->as.count > 1 ? SMALL_OFFSET : 0), offsets);
}

/* Where each lane should end up, as a flat address or, for a scratch instruction, as an offset. */
static void draw_flat_addresses(const struct wave_access *access, enum space_kind space,
                                uint64_t addresses[MAX_WAVE_LANES])
{
    const uint32_t offset = access->operation->memory.offset;
    uint32_t shared[MAX_WAVE_LANES], private[MAX_WAVE_LANES];
    draw_offsets(access, access->window_size, shared);
    if (space >= IN_SCRATCH)
        draw_scratch_offsets(access, private);
    for (unsigned lane = 0; lane < access->lanes; lane++) {
        enum space_kind own = space == IN_ANY ? fuzz_below(access->draw, IN_ANY) : space;
        uint64_t owner = access->generator->as.rules.features->globally_addressable_scratch
                             ? (uint64_t)lane << FLAT_SCRATCH_LANE_SHIFT
                             : 0;
        /* A flat address must lie in the aperture before its offset is added. */
        if (own == IN_SCRATCH && access->operation->encoding == ENCODING_FLAT && offset < SMALL_OFFSET &&
            private[lane] < offset)
            private[lane] = offset;
        if (own == IN_SCRATCH)
            addresses[lane] =
                private[lane] + (access->operation->encoding == ENCODING_FLAT ? PRIVATE_APERTURE + owner : 0);
        else
            addresses[lane] =
                (own == IN_LDS ? SHARED_APERTURE : MEMORY_ADDRESS) + access->window + (int32_t)shared[lane];
        list_space(access, own);
    }
}

static void address_flat(const struct wave_access *access, enum space_kind space)
{
    const struct amdgpu_operation *operation = access->operation;
    uint64_t addresses[MAX_WAVE_LANES], lowest = UINT64_MAX;
    draw_flat_addresses(access, space, addresses);
    for (unsigned lane = 0; lane < access->lanes; lane++) {
        lowest = addresses[lane] < lowest ? addresses[lane] : lowest;
        addresses[lane] -= (int64_t)operation->memory.offset;
    }
    if (operation->base.kind == OPERAND_SGPR) {
        /* Some of the way goes in the VGPRs, which on gfx1250 may point backwards. */
        int64_t scale = operation->memory.scale_offset ? access->bytes : 1;
        int64_t share = operation->address.kind == OPERAND_VGPR ? fuzz_below(access->draw, SMALL_OFFSET) * 4 : 0;
        share -= share && access->generator->as.rules.features->signed_gvs_offset ? SMALL_OFFSET : 0;
        uint64_t base = lowest - (int64_t)operation->memory.offset - share * scale;
        set_scalars(access, &operation->base, &base);
        for (unsigned lane = 0; lane < access->lanes; lane++)
            addresses[lane] = (int64_t)(addresses[lane] - base) / scale;
    }
    set_lanes(access, &operation->address, addresses);
}

static uint32_t draw_scalar_offset(const struct wave_access *access)
{
    uint32_t offset = MAX_LANE_BYTES * fuzz_below(access->draw, SMALL_OFFSET / MAX_LANE_BYTES);
    set_scalars(access, &access->operation->scalar_offset, &offset);
    return access->operation->scalar_offset.kind == OPERAND_SGPR ? offset : 0;
}

/* A buffer over the window, or over its start, so that some lanes are clipped. */
static void set_buffer_resource(const struct wave_access *access, uint64_t stride)
{
    const struct amdgpu_features *features = access->generator->as.rules.features;
    struct buffer_extent buffer = {MEMORY_ADDRESS + access->window, .stride = stride};
    buffer.odd_bits = access->generator->layout->setting == 1 && by_chance(access, 8) ? fuzz_bits(access->draw) : 0;
    buffer.size = by_chance(access, 2) ? fuzz_below(access->draw, access->window_size) : access->window_size;
    buffer.format = access->is_plain ? amdgpu_float_format(features) : amdgpu_draw_format(features, access->draw);
    uint64_t words[2];
    amdgpu_describe_buffer(features, buffer, words);
    set_scalars(access, &access->operation->resource, words);
    list_space(access, IN_GLOBAL);
}

/* Scratch, as a kernel reaches it through the descriptor that it is given. */
static void address_private_buffer(const struct wave_access *access)
{
    const struct amdgpu_operation *operation = access->operation;
    uint32_t offsets[MAX_WAVE_LANES], words[4];
    uint64_t addresses[MAX_WAVE_LANES];
    const uint32_t skipped = operation->scalar_offset.kind == OPERAND_SGPR ? 4 * fuzz_below(access->draw, 4) : 0;
    private_segment_buffer(words, access->generator->as.rules.features);
    set_scalars(access, &operation->resource, words);
    set_scalars(access, &operation->scalar_offset, &(uint32_t){skipped * access->lanes});
    draw_scratch_offsets(access, offsets);
    for (unsigned lane = 0; lane < access->lanes; lane++)
        addresses[lane] = offsets[lane] - skipped - operation->memory.offset;
    set_lanes(access, &operation->address, addresses);
    list_space(access, IN_SCRATCH);
}

/* A sequence may move the base, and then fault. Waves must not race to faults of two kinds. */
static bool may_reach_scratch(const struct wave_access *access)
{
    if (access->generator->layout->setting > 1 && access->generator->as.count > 1 &&
        access->opcode->action != ACTION_LOAD && access->opcode->action != ACTION_STORE)
        return false;
    const struct operand_rules *rules = &access->generator->as.rules;
    return !rules->is_portable && rules->features->buffer_layout != BUFFER_LAYOUT_GFX1250;
}

static void address_buffer(const struct wave_access *access)
{
    const struct amdgpu_memory_fields *fields = &access->operation->memory;
    if (!fields->idxen && may_reach_scratch(access) && by_chance(access, 4)) {
        address_private_buffer(access);
        return;
    }
    uint32_t offsets[MAX_WAVE_LANES], stride = fields->idxen ? 2 * SMALL_OFFSET : 0;
    uint64_t addresses[MAX_WAVE_LANES];
    draw_offsets(access, access->window_size, offsets);
    draw_scalar_offset(access);
    set_buffer_resource(access, stride);
    for (unsigned lane = 0; lane < access->lanes; lane++)
        addresses[lane] = stride ? offsets[lane] / stride | (uint64_t)(offsets[lane] % stride) << 32 : offsets[lane];
    /* As Triton masks a lane. */
    if (!stride && by_chance(access, 4))
        addresses[fuzz_below(access->draw, access->lanes)] = UINT32_C(1) << 31;
    set_lanes(access, &access->operation->address, addresses);
}

static void address_scalar(const struct wave_access *access)
{
    const struct amdgpu_operation *operation = access->operation;
    uint32_t offsets[MAX_WAVE_LANES];
    uint64_t offset = (uint64_t)draw_scalar_offset(access) *
                      scalar_addressing_of(operation, access->generator->as.rules.features).scale;
    if (has_scalar_descriptor(operation)) {
        set_buffer_resource(access, 0);
        return;
    }
    draw_offsets(access, access->window_size, offsets);
    uint64_t base = MEMORY_ADDRESS + access->window + (int32_t)offsets[0] - offset - (int64_t)operation->memory.offset;
    bool is_private = access->opcode->is_private && may_reach_scratch(access) && by_chance(access, 2);
    base += is_private ? SCRATCH_BACKING - MEMORY_ADDRESS - access->window : 0;
    set_scalars(access, &operation->base, &base);
    list_space(access, is_private ? IN_SCRATCH : IN_GLOBAL);
}

static void address_image(const struct wave_access *access)
{
    static const hexwave_image texels[] = {{.channels = 1, 4, 'u'}, {.channels = 1, 4, 'f'}, {.channels = 4, 4, 'f'},
                                           {.channels = 4, 2, 'f'}, {.channels = 2, 2, 'i'}, {.channels = 4, 1, 'u'}};
    const struct amdgpu_operation *operation = access->operation;
    /* Where the instruction has no dimension, the descriptor says how many of the registers count. */
    const bool has_dim = access->generator->as.rules.features->image_layout >= IMAGE_LAYOUT_GFX10;
    const unsigned dim = has_dim                ? operation->memory.dim
                         : operation->memory.da ? 4 + fuzz_below(access->draw, 2)
                                                : fuzz_below(access->draw, 3);
    const unsigned axes = dim % 4 + 1 + dim / 4, registers = has_dim ? operation->image_address_count : axes + 1;
    hexwave_image image = texels[fuzz_below(
        access->draw, access->is_plain || access->opcode->action == ACTION_ATOMIC ? 1 : ARRAY_LEN(texels))];
    image.width = IMAGE_SIDE;
    image.height = axes > 1 ? IMAGE_SIDE : 0;
    image.depth = axes > 2 ? IMAGE_SIDE : 0;
    uint32_t words[IMAGE_OBJECT_WORDS] = {0};
    hexwave_error unused;
    image_object_build(words, access->generator->as.rules.features, &image, dim / 4, MEMORY_ADDRESS + access->window,
                       access->window_size, &unused);
    set_scalars(access, &operation->resource, words);
    for (unsigned i = 0; i < registers; i++) {
        uint32_t *coordinates = location_of(access, LOCATION_V0 + operation->image_addresses[i]);
        for (unsigned lane = 0; lane < access->lanes; lane++)
            coordinates[lane] = i < axes ? fuzz_below(access->draw, IMAGE_SIDE + !access->is_plain) *
                                               (operation->memory.a16 ? 0x10001 : 1)
                                         : 0;
    }
    list_space(access, IN_GLOBAL);
}

/* A tile of up to 8 by 8 elements, which may reach outside its tensor. */
static void address_tensor(const struct wave_access *access)
{
    enum { SIDE = 8, ENABLED = 1, TENSOR_TYPE = 2 };
    uint32_t bits = access->is_plain ? 1 : fuzz_bits(access->draw), size[4];
    for (unsigned i = 0; i < ARRAY_LEN(size); i++)
        size[i] = access->is_plain ? SIDE : 1 + fuzz_below(access->draw, SIDE);
    uint64_t address = (MEMORY_ADDRESS + access->window) | (uint64_t)TENSOR_TYPE << 62;
    uint32_t place[4] = {ENABLED, access->window, address, address >> 32};
    uint32_t shape[8] = {bits % 4 << 16, size[0] << 16, size[1] << 16, size[2] << 16, size[3], SIDE};
    set_scalars(access, &access->operation->src[0], place);
    set_scalars(access, &access->operation->src[1], shape);
    list_space(access, IN_GLOBAL);
    list_space(access, IN_LDS);
}

static void address_wave(const struct wave_access *access, enum space_kind flat_space)
{
    const struct amdgpu_operation *operation = access->operation;
    enum memory_action action = access->opcode->action;
    switch (operation->encoding) {
    case ENCODING_SMEM: address_scalar(access); break;
    case ENCODING_DS: address_lds(access, &operation->address); break;
    case ENCODING_FLAT: address_flat(access, operation->base.kind == OPERAND_SGPR ? IN_GLOBAL : flat_space); break;
    case ENCODING_GLOBAL: address_flat(access, IN_GLOBAL); break;
    case ENCODING_SCRATCH: address_flat(access, IN_SCRATCH); break;
    case ENCODING_BUFFER: address_buffer(access); break;
    case ENCODING_IMAGE: address_image(access); break;
    default: address_tensor(access); break;
    }
    if (operation->memory.lds)
        address_transfer(access);
    if (is_copy(access->opcode))
        address_lds(access, &operation->data);
    if (action == ACTION_LOAD_BLOCK || action == ACTION_STORE_BLOCK)
        *location_of(access, SGPR_M0) = access->is_plain ? UINT32_MAX : fuzz_bits(access->draw);
}

static struct wave_access first_access(const struct generator *generator, struct fuzz_draw *draw,
                                       struct fuzz_case *test)
{
    const struct memory_opcode *opcode = memory_of(test->opcode);
    bool is_block = opcode->action == ACTION_LOAD_BLOCK || opcode->action == ACTION_STORE_BLOCK;
    return (struct wave_access){
        generator,
        generator->instructions[generator->subject].operations,
        opcode,
        draw,
        test,
        .lanes = test->layout->wave_size,
        .bytes = is_block            ? BLOCK_BYTES
                 : opcode->bits >= 8 ? opcode_bytes(opcode)
                                     : MAX_LANE_BYTES,
        .window_size = window_bytes(test->layout),
    };
}

void amdgpu_set_plain_addresses(struct generator *generator, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct wave_access access = first_access(generator, draw, test);
    access.pattern = (struct wave_pattern){CONTIGUOUS, CONTINUING};
    access.is_plain = true;
    for (; access.wave < generator->layout->setting; access.wave++, access.window += access.window_size)
        address_wave(&access, IN_GLOBAL);
}

void amdgpu_draw_addresses(struct generator *generator, struct fuzz_draw *draw, struct fuzz_case *test)
{
    static const uint8_t patterns[] = {CONTIGUOUS, CONTIGUOUS, STRIDED, REVERSED, SHORT_ROWS, UNIFORM,
                                       UNIFORM,    SCATTERED,  QUADS,   FEW,      HALVES};
    enum { DISTINCT_PATTERNS = 5 };
    struct wave_access access = first_access(generator, draw, test);
    /* A pattern that comes again is one that an interpreter may have learnt. Hardware does not say in what order
     * colliding lanes go. */
    if (generator->states_drawn == 0 || fuzz_one_in(draw, 4)) {
        bool is_portable = generator->as.rules.is_portable;
        generator->pattern.lanes = patterns[fuzz_below(draw, is_portable ? DISTINCT_PATTERNS : sizeof patterns)];
        generator->pattern.upper = is_portable ? CONTINUING : amdgpu_draw_upper_half(access.lanes, draw);
    }
    access.pattern = generator->pattern;
    enum space_kind flat_space = generator->as.rules.is_portable ? IN_GLOBAL : fuzz_below(draw, IN_ANY + 1);
    /* Waves that only read may share a window, and then also their addresses. */
    bool shares = generator->as.count == 1 && !access.operation->memory.lds && fuzz_one_in(draw, 3) &&
                  (access.opcode->action == ACTION_LOAD || access.opcode->action == ACTION_LOAD_SCALAR);
    uint64_t shared_draws = draw->state;
    for (access.wave = 0; access.wave < generator->layout->setting; access.wave++) {
        access.window = shares ? 0 : access.wave * access.window_size;
        draw->state = shares ? shared_draws : draw->state;
        address_wave(&access, flat_space);
    }
}
