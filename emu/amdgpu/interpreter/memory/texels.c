/* Loads and stores with format conversion. */
#include "emu/amdgpu/interpreter/memory/access.h"
#include "emu/amdgpu/interpreter/select.h"
#include "emu/amdgpu/reference/memory/texel_view.h"
#include "emu/amdgpu/reference/memory/words.h"
#include "semantics/vector/amdgpu/texel.h"

/* Offsets, and each term of them, stay below this, so that their sums do not wrap. */
enum { OFFSET_LIMIT = 1 << 29, SELECTOR_BITS = SWIZZLE_BITS / TEXEL_CHANNELS };

struct texel_access {
    struct amdgpu_operation operation;
    uint64_t pc;
    struct known_region region;

    /* What the last wave's descriptor said. All zeros, as at first, give no usable view. */
    uint32_t descriptor[IMAGE_RESOURCE_WORDS];
    struct texel_view view;
    bool is_usable;
};

/* Where one wave's texels lie. Lanes that make no access have offset zero. */
struct texel_places {
    vreg offsets;
    uint64_t base;
    lane_set lanes;
};

static bool update_view(const struct wave *wave, struct texel_access *access)
{
    uint32_t descriptor[IMAGE_RESOURCE_WORDS];
    read_words(wave, &access->operation.resource, descriptor, IMAGE_RESOURCE_WORDS);
    if (memcmp(descriptor, access->descriptor, sizeof descriptor) != 0) {
        memcpy(access->descriptor, descriptor, sizeof descriptor);
        access->is_usable = !find_texel_view(wave, &access->operation, &access->view) && access->view.is_bound &&
                            vec_converts_texel(access->view.format, access->view.halves);
    }
    return access->is_usable;
}

ALWAYS_INLINE void set_part(struct texel_places *places, int part, mask32 inside, vec offsets)
{
    store_part(&places->offsets, part, select_i32(inside, offsets, (vec){0}));
    places->lanes |= (lane_set)bits_of_mask32(inside) << part * VEC_LANES;
}

ALWAYS_INLINE vec coordinates(const struct wave *wave, const struct amdgpu_operation *operation, unsigned n, int part)
{
    unsigned dword = operation->memory.a16 ? n / 2 : n;
    vec value = dword < image_address_registers(wave, operation)
                    ? load_part(&wave->vgprs[operation->image_addresses[dword]], part)
                    : (vec){0};
    return operation->memory.a16 ? even_u16(value >> n % 2 * 16) : value;
}

static bool place_in_image(const struct wave *wave, const struct texel_access *access, struct texel_places *places)
{
    const struct amdgpu_operation *operation = &access->operation;
    const struct image_resource *image = &access->view.image;
    const uint32_t bytes = texel_bytes(access->view.format);
    const uint64_t row_bytes = image_row_bytes(image, bytes, wave->gang->features),
                   slice_bytes = row_bytes * image->height;
    if (slice_bytes * image->depth >= OFFSET_LIMIT || image->first_layer >= image->depth)
        return false;
    places->base = image->base + image->first_layer * slice_bytes;
    for (int part = 0; part < VREG_PARTS; part++) {
        unsigned next = 0;
        vec x = coordinates(wave, operation, next++, part);
        vec y = dim_has_y(access->view.dim) ? coordinates(wave, operation, next++, part) : (vec){0};
        vec slice = dim_has_slice(access->view.dim) ? coordinates(wave, operation, next++, part) : (vec){0};
        vec level = memory_of(operation->opcode)->has_level ? coordinates(wave, operation, next, part) : (vec){0};
        mask32 inside = lanes_of_part(wave_exec(wave), part) & gt_u32(splat_i32(image->width), x) &
                        gt_u32(splat_i32(image->height), y) &
                        gt_u32(splat_i32(image->depth - image->first_layer), slice) & eq_i32(level, (vec){0});
        set_part(places, part, inside, x * bytes + y * (uint32_t)row_bytes + slice * (uint32_t)slice_bytes);
    }
    return true;
}

/* gfx1250, with its other rules, has none of these instructions. */
static bool place_in_buffer(const struct wave *wave, const struct texel_access *access, struct texel_places *places)
{
    const struct amdgpu_operation *operation = &access->operation;
    const struct buffer_resource *buffer = &access->view.buffer;
    const vreg none = {0}, *address = &wave->vgprs[operation->address.index];
    const vreg *indices = operation->memory.idxen ? address : &none,
               *offsets = operation->memory.offen ? address + operation->memory.idxen : &none;
    const uint32_t skipped =
        operation->scalar_offset.kind == OPERAND_NONE ? 0 : (uint32_t)wave_read_scalar(wave, &operation->scalar_offset);
    if (!buffer->is_buffer || !buffer->is_bound || buffer->swizzle_bytes || buffer->adds_lane ||
        operation->memory.offset < 0 ||
        (lanes_outside(indices, 0, OFFSET_LIMIT / (buffer->stride + 1)) | lanes_outside(offsets, 0, OFFSET_LIMIT)) &
            wave_exec(wave))
        return false;

    const uint32_t records = (uint32_t)buffer->records, bytes_left = records > skipped ? records - skipped : 0;
    const bool checks_position = buffer->check == CHECK_POSITION;
    const uint32_t index_end = buffer->check <= CHECK_INDEX                   ? records
                               : buffer->check == CHECK_NOT_EMPTY && !records ? 0
                                                                              : UINT32_MAX;
    const uint32_t offset_end = buffer->check == CHECK_INDEX_AND_OFFSET           ? buffer->stride
                                : buffer->check == CHECK_BYTES || checks_position ? bytes_left
                                                                                  : UINT32_MAX;
    places->base = buffer->base + skipped;
    for (int part = 0; part < VREG_PARTS; part++) {
        vec index = load_part(indices, part), offset = load_part(offsets, part) + (uint32_t)operation->memory.offset;
        vec position = index * buffer->stride + offset;
        vec end = (checks_position ? position : offset) + texel_bytes(access->view.format);
        mask32 inside = lanes_of_part(wave_exec(wave), part) & gt_u32(splat_i32(index_end), index) &
                        ~gt_u32(end, splat_i32(offset_end));
        set_part(places, part, inside, position);
    }
    return true;
}

/* The host address of the base, or NULL unless it and every texel lie in one region. */
static uint8_t *find_origin(const struct gang *gang, struct texel_access *access, const struct texel_places *places,
                            enum access rights)
{
    const unsigned bytes = texel_bytes(access->view.format);
    update_region(&access->region, gang->space, places->base, rights);
    const uint64_t within = places->base - access->region.base, room = access->region.size - within;
    if (!access->region.size || room < bytes ||
        (room - bytes < UINT32_MAX && lanes_outside(&places->offsets, 0, (uint32_t)(room - bytes))))
        return NULL;
    return access->region.data + within;
}

ALWAYS_INLINE vec texel_one(const struct texel_view *view)
{
    bool is_integer = view->format.number == TEXEL_UINT || view->format.number == TEXEL_SINT;
    return is_integer ? splat_i32(1) : view->halves ? f16_from_f32(splat_f32(1)) : splat_f32(1);
}

ALWAYS_INLINE unsigned selector_of(const struct texel_view *view, unsigned channel)
{
    return (unsigned)bit_field(view->selectors, SELECTOR_BITS * channel, SELECTOR_BITS);
}

ALWAYS_INLINE vec selected_channel(const struct texel_view *view, unsigned selector, const vreg *words, int part,
                                   mask32 inside)
{
    if (selector < SELECT_X)
        return selector == SELECT_ONE ? texel_one(view) : (vec){0};
    unsigned stored = selector - SELECT_X, bit = 0, width = view->format.widths[stored];
    for (unsigned earlier = 0; earlier < stored; earlier++)
        bit += view->format.widths[earlier];
    vec value = stored == TEXEL_CHANNELS - 1 ? texel_one(view) : (vec){0};
    if (width)
        value = vec_decode_channel(load_part(&words[bit / 32], part) << (32 - width - bit % 32), view->format.number,
                                   (int)width, view->halves);
    return select_i32(inside, value, (vec){0});
}

static void load_texels(struct wave *wave, const struct texel_access *access, const uint8_t *origin,
                        const struct texel_places *places)
{
    const struct amdgpu_operation *operation = &access->operation;
    const struct texel_view *view = &access->view;
    const lane_set exec = wave_exec(wave);
    vreg words[MAX_TEXEL_BYTES / 4], *destination = &wave->vgprs[operation->dst.index];
    HOST_NAME(gather_lanes)(words, origin, &places->offsets, texel_bytes(view->format));

    const struct amdgpu_features *features = wave->gang->features;
    const bool is_high = memory_of(operation->opcode)->half == HIGH_HALF;
    unsigned n = is_high;
    for (uint32_t channels = view->channels; channels; n++) {
        const unsigned selector = selector_of(view, take_lowest(&channels));
        vreg *reg = destination + (n >> view->is_packed);
        const bool keeps_rest =
            half_of_channel(view, n, features) != WHOLE_REGISTER && !(is_high && features->sram_ecc);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            vec value = selected_channel(view, selector, words, part, lanes_of_part(places->lanes, part)),
                old = keeps_rest ? load_part(reg, part) : (vec){0};
            if (view->halves)
                value = view->is_packed && n % 2 ? join_i16(old, value) : join_i16(value, old >> 16);
            write_lanes(reg, part, exec, value);
        }
    }
    for (int part = 0; (operation->memory.tfe || operation->memory.lwe) && part < VREG_PARTS; part++)
        write_lanes(destination + operation->dst.count - 1, part, exec, (vec){0});
}

/* What the registers give for one stored channel. */
ALWAYS_INLINE vec channel_to_store(const struct wave *wave, const struct texel_access *access, unsigned stored,
                                   int part)
{
    const struct texel_view *view = &access->view;
    unsigned channel = 0, n = memory_of(access->operation.opcode)->half == HIGH_HALF;
    while (channel < TEXEL_CHANNELS && selector_of(view, channel) != SELECT_X + stored)
        channel++;
    if (channel == TEXEL_CHANNELS)
        return selector_of(view, stored) == SELECT_ONE ? texel_one(view) : (vec){0};
    if (view->channels >> channel & 1)
        n += (unsigned)__builtin_popcount(view->channels & ((1u << channel) - 1));
    else if (!wave->gang->features->stores_repeat_first_channel)
        return (vec){0};
    const vreg *data = &wave->vgprs[access->operation.data.index];
    return view->is_packed ? load_part(data + n / 2, part) >> n % 2 * 16 : load_part(data + n, part);
}

static void store_texels(const struct wave *wave, const struct texel_access *access, uint8_t *origin,
                         const struct texel_places *places)
{
    const struct texel_format format = access->view.format;
    vreg words[MAX_TEXEL_BYTES / 4];
    for (unsigned stored = 0, bit = 0; stored < TEXEL_CHANNELS && format.widths[stored];
         bit += format.widths[stored++]) {
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            vec bits = vec_encode_channel(channel_to_store(wave, access, stored, part), format.number,
                                          format.widths[stored], access->view.halves);
            bits = (bits & (uint32_t)low_bits(format.widths[stored])) << bit % 32;
            store_part(&words[bit / 32], part, bit % 32 ? bits | load_part(&words[bit / 32], part) : bits);
        }
    }
    HOST_NAME(scatter_registers)(origin, &places->offsets, places->lanes, words, texel_bytes(format));
}

/* False, with nothing done, if the wave is one for the reference. */
OUT_OF_LINE bool move_texels(struct wave *wave, struct texel_access *access)
{
    const bool is_load = memory_of(access->operation.opcode)->action == ACTION_LOAD_TEXEL;
    struct texel_places places;
    places.lanes = 0;
    if (!update_view(wave, access) ||
        !(access->operation.encoding == ENCODING_IMAGE ? place_in_image : place_in_buffer)(wave, access, &places))
        return false;
    uint8_t *origin = find_origin(wave->gang, access, &places, is_load ? ACCESS_READ : ACCESS_WRITE);
    if (origin && is_load)
        load_texels(wave, access, origin, &places);
    else if (origin)
        store_texels(wave, access, origin, &places);
    return origin != NULL;
}

static const struct uop *access_texels(struct gang *gang, const struct uop *uop)
{
    struct texel_access *access = uop->data;
    for (slot_set slots = gang->active; slots;) {
        unsigned slot = take_lowest(&slots);
        if (!move_texels(&gang->waves[slot], access) && !gang_execute_by_reference(gang, 1u << slot, access->pc))
            return NULL;
    }
    NEXT(gang, uop);
}

void HOST_NAME(select_texels)(struct selector *selector, const struct ir_op *op)
{
    struct texel_access *access = code_cache_allocate(selector->cache, sizeof *access);
    access->operation = *operation_of(op);
    access->pc = op->pc;
    code_cache_emit(selector->cache, access_texels)->data = access;
}
