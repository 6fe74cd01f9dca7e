/* Loads and stores with format conversion, from typed buffers and linear images; image atomics and queries. */
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/texel_view.h"

static bool open_view(struct wave *wave, const struct amdgpu_operation *operation, struct texel_view *view)
{
    const char *unsupported = find_texel_view(wave, operation, view);
    return !unsupported || wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported access to %s", unsupported);
}

static uint32_t coordinate(const struct wave *wave, const struct amdgpu_operation *operation, unsigned n, int lane)
{
    unsigned dword = operation->memory.a16 ? n / 2 : n;
    uint32_t value =
        dword < image_address_registers(wave, operation) ? wave->vgprs[operation->image_addresses[dword]].u32[lane] : 0;
    return operation->memory.a16 ? (uint16_t)(value >> n % 2 * 16) : value;
}

static struct place locate_in_image(const struct wave *wave, const struct amdgpu_operation *operation,
                                    const struct texel_view *view, int lane)
{
    const struct image_resource *image = &view->image;
    unsigned dim = view->dim, size = texel_bytes(view->format), next = 0;
    uint64_t x = coordinate(wave, operation, next++, lane);
    uint64_t y = dim_has_y(dim) ? coordinate(wave, operation, next++, lane) : 0;
    uint64_t slice =
        image->first_layer + (uint64_t)(dim_has_slice(dim) ? coordinate(wave, operation, next++, lane) : 0);
    uint32_t level = memory_of(operation->opcode)->has_level ? coordinate(wave, operation, next, lane) : 0;
    if (x >= image->width || y >= image->height || slice >= image->depth || level > 0)
        return (struct place){PLACE_CLIPPED, 0, lane};
    uint64_t row = slice * image->height + y;
    return (struct place){PLACE_GLOBAL,
                          image->base + row * image_row_bytes(image, size, wave->gang->features) + x * size, lane};
}

static struct place locate_texel(const struct wave *wave, const struct amdgpu_operation *operation,
                                 const struct texel_view *view, int lane)
{
    if (!view->is_bound)
        return (struct place){PLACE_CLIPPED, 0, lane};
    if (operation->encoding == ENCODING_IMAGE)
        return locate_in_image(wave, operation, view, lane);
    return locate_in_buffer(wave, operation, lane, 0, texel_bytes(view->format));
}

static void write_channels(struct wave *wave, const struct amdgpu_operation *operation, const struct texel_view *view,
                           int lane, const uint32_t values[TEXEL_CHANNELS])
{
    unsigned n = memory_of(operation->opcode)->half == HIGH_HALF;
    if (n && wave->gang->features->sram_ecc)
        *lane_register(wave, &operation->dst, 0, lane) = 0;
    for (uint32_t channels = view->channels; channels; n++) {
        uint32_t value = values[take_lowest(&channels)];
        write_half(lane_register(wave, &operation->dst, n >> view->is_packed, lane),
                   half_of_channel(view, n, wave->gang->features), view->halves ? (uint16_t)value : value);
    }
}

static void read_channels(const struct wave *wave, const struct amdgpu_operation *operation,
                          const struct texel_view *view, int lane, uint32_t values[TEXEL_CHANNELS])
{
    unsigned first = memory_of(operation->opcode)->half == HIGH_HALF, next = first;
    for (unsigned channel = 0; channel < TEXEL_CHANNELS; channel++) {
        bool given = view->channels >> channel & 1;
        unsigned n = given ? next++ : first;
        uint32_t reg = *lane_register(wave, &operation->data, n >> view->is_packed, lane);
        values[channel] = !given && !wave->gang->features->stores_repeat_first_channel ? 0
                          : view->halves ? (uint16_t)(reg >> (n & view->is_packed) * 16)
                                         : reg;
    }
}

bool execute_load_texel(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    (void)opcode;
    struct texel_view view;
    if (!open_view(wave, operation, &view))
        return false;
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        struct place place = locate_texel(wave, operation, &view, lane);
        uint8_t bytes[MAX_TEXEL_BYTES] = {0};
        uint32_t values[TEXEL_CHANNELS] = {0};
        if (!place_read(wave, place, bytes, texel_bytes(view.format)))
            return false;
        if (view.is_bound)
            ref_read_texel(view.format, view.selectors, view.halves, place.kind == PLACE_CLIPPED ? NULL : bytes,
                           values);
        if (operation->memory.lds) {
            if (!place_write(wave, locate_transfer(wave, operation, lane), values, sizeof *values))
                return false;
            continue;
        }
        write_channels(wave, operation, &view, lane, values);
        clear_status(wave, operation, lane);
    }
    return true;
}

bool execute_store_texel(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    (void)opcode;
    struct texel_view view;
    if (!open_view(wave, operation, &view))
        return false;
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        uint8_t bytes[MAX_TEXEL_BYTES];
        uint32_t values[TEXEL_CHANNELS];
        read_channels(wave, operation, &view, lane, values);
        ref_write_texel(view.format, view.selectors, view.halves, values, bytes);
        if (!place_write(wave, locate_texel(wave, operation, &view, lane), bytes, texel_bytes(view.format)))
            return false;
    }
    return true;
}

bool execute_image_atomic(struct wave *wave, const struct amdgpu_operation *operation,
                          const struct memory_opcode *opcode)
{
    struct texel_view view;
    if (!open_view(wave, operation, &view))
        return false;
    int dwords = __builtin_popcount(view.channels), operands = atomic_has_second_operand(opcode->atomic) ? 2 : 1;
    struct atomic_rule rule = {opcode->atomic, dwords == operands ? 32 : 64};
    if ((dwords != operands && dwords != 2 * operands) || operation->data.count < dwords ||
        (view.is_bound && 8 * texel_bytes(view.format) != rule.bits))
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "invalid image atomic: dmask does not fit the texel");
    for (lane_set lanes = wave_exec(wave); lanes;)
        if (!update_lane(wave, operation, rule, locate_texel(wave, operation, &view, take_lowest(&lanes))))
            return false;
    return true;
}

static uint32_t size_at_level(uint32_t size, uint32_t level) { return size >> level ? size >> level : 1; }

/* Width, height, depth or layers, and the number of levels. */
static void describe(const struct image_resource *image, uint32_t level, uint32_t values[TEXEL_CHANNELS])
{
    if (image->type < IMAGE_1D || image->last_level < image->first_level)
        return;
    bool multisampled = image->type >= IMAGE_2D_MSAA;
    values[3] = multisampled ? 1 : image->last_level - image->first_level + 1;
    if (level >= values[3])
        return;
    level += multisampled ? 0 : image->first_level;
    uint32_t layers = image->depth > image->first_layer ? image->depth - image->first_layer : 0;
    values[0] = size_at_level(image->width, level);
    if (image->type != IMAGE_1D)
        values[1] = image->type == IMAGE_1D_ARRAY ? layers : size_at_level(image->height, level);
    if (image->type >= IMAGE_3D && image->type != IMAGE_1D_ARRAY && image->type != IMAGE_2D_MSAA)
        values[2] = image->type == IMAGE_3D ? size_at_level(image->depth, level) : layers;
}

bool execute_describe_image(struct wave *wave, const struct amdgpu_operation *operation,
                            const struct memory_opcode *opcode)
{
    (void)opcode;
    struct texel_view view = {.channels = operation->memory.dmask ? operation->memory.dmask : 1,
                              .image = read_image_resource(wave, operation)};
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        uint32_t values[TEXEL_CHANNELS] = {0};
        describe(&view.image, coordinate(wave, operation, 0, lane), values);
        write_channels(wave, operation, &view, lane, values);
    }
    return true;
}
