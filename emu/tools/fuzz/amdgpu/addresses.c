/* The memory side of a case: fields, registers and descriptors that lead the subject to its wave's window. */
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/memory/place.h"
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
    enum lane_pattern pattern;
    bool is_plain; /* nothing is clipped or left to chance */
    unsigned wave;
    uint32_t bytes, window; /* for each lane, and the offset of the wave's window */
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
    } else if (must_be_small || !takes_any_offset(opcode, amdgpu_formats[encoder->row->format].encoding) ||
               !fuzz_one_in(draw, 4)) {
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
    enum { FORMAT_COUNT = 64 };
    const struct amdgpu_format *format = &amdgpu_formats[encoder->row->format];
    const struct memory_opcode *opcode = memory_of(encoder->row->opcode);
    bool is_flat_family = format->encoding >= ENCODING_FLAT && format->encoding <= ENCODING_GLOBAL;
    bool is_apart = in_sequence || generator->as.rules.is_portable || format->encoding == ENCODING_IMAGE ||
                    is_copy(opcode) || fuzz_one_in(draw, 2);
    constrain_offsets(encoder, in_sequence || generator->as.rules.is_portable, draw);
    encoder_set_modifier(encoder, MEMBER(memory.gds), 0);
    encoder_set_modifier(encoder, MEMBER(memory.format), 1 + fuzz_below(draw, FORMAT_COUNT - 1));
    encoder_set_modifier(encoder, MEMBER(memory.offen), !fuzz_one_in(draw, 4));
    if (opcode->action != ACTION_LOAD && opcode->action != ACTION_LOAD_TEXEL)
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
    encoder_set_operand(encoder, MEMBER(scalar_offset), fuzz_one_in(draw, 2) ? OFFSET_SGPR : SGPR_NULL);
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
    generator->as.rules =
        (struct operand_rules){.features = features_of(generator->layout->target), .is_portable = true};
    encoder_set_modifier(encoder, MEMBER(memory.dmask), 1);
    amdgpu_constrain_access(generator, encoder, true, draw);
    encoder_set_operand(encoder, MEMBER(base), format->encoding == ENCODING_FLAT ? SGPR_NULL : BASE_SGPR);
    encoder_set_operand(encoder, MEMBER(scalar_offset), SGPR_NULL);
    encoder_set_modifier(encoder, MEMBER(memory.offset), 0);
    encoder_set_modifier(encoder, MEMBER(memory.offset0), 0);
    encoder_set_modifier(encoder, MEMBER(memory.offset1), 1);
    encoder_set_modifier(encoder, MEMBER(memory.offen), 1);
    encoder_set_modifier(encoder, MEMBER(memory.dim), 1);
    encoder_set_modifier(encoder, MEMBER(memory.format), FORMAT_32_FLOAT);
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
    unsigned last = vgprs_of(access->generator->layout->target) - 1;
    return location_of(access, LOCATION_V0 + (operand->index + index < last ? operand->index + index : last));
}

static void set_scalars(const struct wave_access *access, const struct amdgpu_operand *operand, const void *dwords)
{
    for (unsigned i = 0; operand->kind == OPERAND_SGPR && i < operand->count; i++)
        memcpy(location_of(access, operand->index + i), (const uint8_t *)dwords + 4 * i, 4);
}

/* Each lane's offset in a memory of `size` bytes. A lone wave's accesses may end on the last byte, or just past it. */
static void draw_offsets(const struct wave_access *access, uint32_t size, uint32_t offsets[WAVE_LANES])
{
    const struct generator *generator = access->generator;
    bool may_overrun = generator->layout->setting == 1 && generator->as.count == 1 && !generator->as.rules.is_portable;
    uint32_t margin = size == WINDOW_BYTES ? MARGIN : 0, reach = access->bytes, highest = 0;
    for (unsigned which = 0; which < 2 && access->opcode->pair_stride; which++) {
        uint32_t end = immediate_offset(access->operation, which) + access->bytes;
        reach = end > reach ? end : reach;
    }
    uint32_t elements = (size - 2 * margin - reach) / access->bytes + 1;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        offsets[lane] = amdgpu_lane_element(access->pattern, lane, elements, access->draw) * access->bytes;
        highest = offsets[lane] > highest ? offsets[lane] : highest;
    }
    uint32_t room = size - reach - highest,
             start = margin + (fuzz_below(access->draw, room - 2 * margin + 1) & -MAX_LANE_BYTES);
    start = access->is_plain ? 0 : start;
    switch (may_overrun ? fuzz_below(access->draw, 32) : UINT32_MAX) {
    case 0:
    case 1: start = room; break;
    case 2: start = 0; break;
    case 3: start = fuzz_one_in(access->draw, 2) ? room + 1 : UINT32_MAX; break;
    case 4:
    case 5: start = fuzz_below(access->draw, room + 1); break;
    default: break;
    }
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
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
                      const uint64_t values[WAVE_LANES])
{
    bool sets_all =
        access->generator->as.count > 1 || access->opcode->action == ACTION_LOAD_TRANSPOSED || !by_chance(access, 2);
    lane_set lanes = sets_all ? ALL_LANES : *location_of(access, SGPR_EXEC_LO);
    for (unsigned i = 0; operand->kind == OPERAND_VGPR && i < operand->count; i++) {
        uint32_t *dwords = lanes_of(access, operand, i);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            dwords[lane] = lanes >> lane & 1 ? values[lane] >> 32 * i : dwords[lane];
    }
}

static void address_lds(const struct wave_access *access, const struct amdgpu_operand *address)
{
    uint32_t offsets[WAVE_LANES];
    uint64_t addresses[WAVE_LANES];
    draw_offsets(access, WINDOW_BYTES, offsets);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        addresses[lane] =
            access->window + offsets[lane] - (access->opcode->pair_stride ? 0 : access->operation->memory.offset);
    set_lanes(access, address, addresses);
    *location_of(access, SGPR_M0) = access->window;
    list_space(access, IN_LDS);
}

/* Where each lane should end up, as a flat address or, for a scratch instruction, as an offset. */
static void draw_flat_addresses(const struct wave_access *access, enum space_kind space, uint64_t addresses[WAVE_LANES])
{
    uint32_t shared[WAVE_LANES], private[WAVE_LANES];
    draw_offsets(access, WINDOW_BYTES, shared);
    if (space >= IN_SCRATCH)
        draw_offsets(access, LANE_SCRATCH_BYTES - (access->generator->as.count > 1 ? SMALL_OFFSET : 0), private);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        enum space_kind own = space == IN_ANY ? fuzz_below(access->draw, IN_ANY) : space;
        uint64_t owner = access->generator->as.rules.features->globally_addressable_scratch
                             ? (uint64_t)lane << FLAT_SCRATCH_LANE_SHIFT
                             : 0;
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
    uint64_t addresses[WAVE_LANES], lowest = UINT64_MAX;
    draw_flat_addresses(access, space, addresses);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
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
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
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
    enum { FORMATS = 63 };
    struct buffer_extent buffer = {MEMORY_ADDRESS + access->window, .stride = stride};
    buffer.odd_bits = access->generator->layout->setting == 1 && by_chance(access, 8) ? fuzz_bits(access->draw) : 0;
    buffer.size = by_chance(access, 2) ? fuzz_below(access->draw, WINDOW_BYTES) : WINDOW_BYTES;
    buffer.format = access->is_plain ? FORMAT_32_FLOAT : 1 + fuzz_below(access->draw, FORMATS);
    uint64_t words[2];
    amdgpu_describe_buffer(access->generator->as.rules.features, buffer, words);
    set_scalars(access, &access->operation->resource, words);
    list_space(access, IN_GLOBAL);
}

static void address_buffer(const struct wave_access *access)
{
    const struct amdgpu_memory_fields *fields = &access->operation->memory;
    uint32_t offsets[WAVE_LANES], stride = fields->idxen ? 2 * SMALL_OFFSET : 0;
    uint64_t addresses[WAVE_LANES];
    draw_offsets(access, WINDOW_BYTES, offsets);
    draw_scalar_offset(access);
    set_buffer_resource(access, stride);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        addresses[lane] = stride ? offsets[lane] / stride | (uint64_t)(offsets[lane] % stride) << 32 : offsets[lane];
    /* As Triton masks a lane. */
    if (!stride && by_chance(access, 4))
        addresses[fuzz_below(access->draw, WAVE_LANES)] = UINT32_C(1) << 31;
    set_lanes(access, &access->operation->address, addresses);
}

static void address_scalar_load(const struct wave_access *access)
{
    const struct amdgpu_operation *operation = access->operation;
    uint32_t offsets[WAVE_LANES];
    uint64_t offset = (uint64_t)draw_scalar_offset(access) * (operation->memory.scale_offset ? access->bytes : 1);
    if (operation->base.count > 2) {
        set_buffer_resource(access, 0);
        return;
    }
    draw_offsets(access, WINDOW_BYTES, offsets);
    uint64_t base = MEMORY_ADDRESS + access->window + (int32_t)offsets[0] - offset - (int64_t)operation->memory.offset;
    set_scalars(access, &operation->base, &base);
    list_space(access, IN_GLOBAL);
}

static void address_image(const struct wave_access *access)
{
    static const hexwave_image texels[] = {{.channels = 1, 4, 'u'}, {.channels = 1, 4, 'f'}, {.channels = 4, 4, 'f'},
                                           {.channels = 4, 2, 'f'}, {.channels = 2, 2, 'i'}, {.channels = 4, 1, 'u'}};
    const struct amdgpu_operation *operation = access->operation;
    unsigned dim = operation->memory.dim, axes = dim % 4 + 1 + dim / 4;
    hexwave_image image = texels[fuzz_below(
        access->draw, access->is_plain || access->opcode->action == ACTION_ATOMIC ? 1 : ARRAY_LEN(texels))];
    image.width = IMAGE_SIDE;
    image.height = axes > 1 ? IMAGE_SIDE : 0;
    image.depth = axes > 2 ? IMAGE_SIDE : 0;
    uint32_t words[IMAGE_OBJECT_WORDS] = {0};
    hexwave_error unused;
    image_object_build(words, access->generator->as.rules.features, &image, dim / 4, MEMORY_ADDRESS + access->window,
                       WINDOW_BYTES, &unused);
    set_scalars(access, &operation->resource, words);
    for (unsigned i = 0; i < operation->image_address_count; i++) {
        uint32_t *coordinates = location_of(access, LOCATION_V0 + operation->image_addresses[i]);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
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
    case ENCODING_SMEM: address_scalar_load(access); break;
    case ENCODING_DS: address_lds(access, &operation->address); break;
    case ENCODING_FLAT: address_flat(access, operation->base.kind == OPERAND_SGPR ? IN_GLOBAL : flat_space); break;
    case ENCODING_GLOBAL: address_flat(access, IN_GLOBAL); break;
    case ENCODING_SCRATCH: address_flat(access, IN_SCRATCH); break;
    case ENCODING_BUFFER: address_buffer(access); break;
    case ENCODING_IMAGE: address_image(access); break;
    default: address_tensor(access); break;
    }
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
        generator, generator->instructions[generator->subject].operations,
        opcode,    draw,
        test,      .bytes = is_block ? BLOCK_BYTES : opcode->bits >= 8 ? opcode_bytes(opcode) : MAX_LANE_BYTES};
}

void amdgpu_set_plain_addresses(struct generator *generator, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct wave_access access = first_access(generator, draw, test);
    access.pattern = CONTIGUOUS;
    access.is_plain = true;
    for (; access.wave < generator->layout->setting; access.wave++, access.window += WINDOW_BYTES)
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
    if (generator->states_drawn == 0 || fuzz_one_in(draw, 4))
        generator->lane_pattern =
            patterns[fuzz_below(draw, generator->as.rules.is_portable ? DISTINCT_PATTERNS : sizeof patterns)];
    access.pattern = generator->lane_pattern;
    enum space_kind flat_space = generator->as.rules.is_portable ? IN_GLOBAL : fuzz_below(draw, IN_ANY + 1);
    /* Waves that only read may share a window, and then also their addresses. */
    bool shares = generator->as.count == 1 && fuzz_one_in(draw, 3) &&
                  (access.opcode->action == ACTION_LOAD || access.opcode->action == ACTION_LOAD_SCALAR);
    uint64_t shared_draws = draw->state;
    for (access.wave = 0; access.wave < generator->layout->setting; access.wave++) {
        access.window = shares ? 0 : access.wave * WINDOW_BYTES;
        draw->state = shares ? shared_draws : draw->state;
        address_wave(&access, flat_space);
    }
}
