#include "emu/amdgpu/reference/memory/buffer_resource.h"

/* One lane's coordinates within a buffer. */
struct buffer_access {
    uint64_t index, offset, scalar_offset, size;
    uint64_t rest; /* of a raw access of several dwords: its bytes from here on; else 0 */
};

struct buffer_resource read_buffer_resource(const struct wave *wave, const struct amdgpu_operation *operation)
{
    enum { STRIDE_BITS = 14 };
    const struct amdgpu_features *features = wave->gang->features;
    const bool in_registers = operation->resource.kind == OPERAND_SGPR;
    struct buffer_resource buffer =
        buffer_resource_of(in_registers ? wave_sgpr_pair(wave, operation->resource.index) : 0,
                           in_registers ? wave_sgpr_pair(wave, operation->resource.index + 2) : 0, features);
    if (features->buffer_layout >= BUFFER_LAYOUT_GFX10)
        return buffer;
    if (operation->memory.idxen)
        buffer.check = check_with_index(&buffer, features);
    if (buffer.adds_lane && !memory_of(operation->opcode)->channels) /* the format's bits then extend the stride */
        buffer.stride |= (uint32_t)bit_field(buffer.format, 0, TEXEL_LAYOUT_BITS) << STRIDE_BITS;
    return buffer;
}

static uint64_t interleaved(const struct buffer_resource *buffer, uint64_t index, uint64_t offset)
{
    uint64_t records = buffer->swizzle_records, bytes = buffer->swizzle_bytes;
    return (index / records * buffer->stride + offset / bytes * bytes) * records + index % records * bytes +
           offset % bytes;
}

static bool find_in_records(const struct buffer_resource *buffer, struct buffer_access access, bool has_index,
                            uint64_t *position)
{
    bool swizzled = buffer->swizzle_bytes && has_index;
    uint64_t end = access.offset + access.size;
    *position = access.scalar_offset + (swizzled ? interleaved(buffer, access.index, access.offset)
                                                 : access.index * buffer->stride + access.offset);
    switch (buffer->check) {
    case CHECK_INDEX_AND_OFFSET: return access.index < buffer->records && end <= buffer->stride;
    case CHECK_INDEX: return access.index < buffer->records;
    case CHECK_NOT_EMPTY: return buffer->records != 0;
    case CHECK_POSITION: return *position + access.size <= buffer->records;
    case CHECK_NOTHING: return true;
    default:
        if (swizzled && buffer->stride)
            return access.index + access.scalar_offset < buffer->records && end <= buffer->stride;
        return access.scalar_offset + end <= buffer->records;
    }
}

/* A swizzled buffer is not checked. A raw access of several dwords that straddles the end of the records loses the last
 * dword that would fit. */
static bool find_on_gfx1250(const struct buffer_resource *buffer, struct buffer_access access, uint64_t *position)
{
    uint64_t offset = access.offset + access.scalar_offset;
    if (buffer->swizzle_bytes) {
        *position = interleaved(buffer, access.index, offset);
        return true;
    }
    *position = access.index * buffer->stride + offset;
    uint64_t margin = access.rest && *position + access.rest > buffer->records ? sizeof(uint32_t) : 0;
    return *position + access.size + margin <= buffer->records &&
           (buffer->check == CHECK_BYTES || offset + access.size <= buffer->stride);
}

struct place locate_in_buffer(const struct wave *wave, const struct amdgpu_operation *operation, int lane,
                              uint32_t skip, uint32_t size)
{
    const struct amdgpu_memory_fields *fields = &operation->memory;
    const struct amdgpu_features *features = wave->gang->features;
    struct buffer_resource buffer = read_buffer_resource(wave, operation);
    struct buffer_access access = {.size = size,
                                   .index = buffer.adds_lane ? wave_lane_number(wave, (unsigned)lane) : 0};
    if (fields->idxen) /* from gfx11 on, in place of the lane's number */
        access.index = *lane_register(wave, &operation->address, 0, lane) +
                       (features->buffer_layout < BUFFER_LAYOUT_GFX11 ? access.index : 0);
    if (fields->offen)
        access.offset = *lane_register(wave, &operation->address, fields->idxen, lane);
    if (operation->scalar_offset.kind != OPERAND_NONE)
        access.scalar_offset = (uint32_t)wave_read_scalar(wave, &operation->scalar_offset);

    uint32_t start;
    if (!fields->idxen && is_private_buffer(&buffer, (uint32_t)access.scalar_offset, features, &start))
        return (struct place){PLACE_SCRATCH, start + (uint32_t)access.offset + (uint32_t)fields->offset + skip, lane,
                              (unsigned)lane};

    uint64_t position;
    bool inside;
    if (features->buffer_layout == BUFFER_LAYOUT_GFX1250) {
        const struct memory_opcode *opcode = memory_of(operation->opcode);
        access.offset += (uint32_t)fields->offset + (uint64_t)skip;
        if (!fields->idxen && opcode->bits > 32 && opcode->action != ACTION_ATOMIC)
            access.rest = opcode_bytes(opcode) - skip;
        inside = find_on_gfx1250(&buffer, access, &position) && fields->offset >= 0;
    } else {
        access.offset = (uint32_t)(access.offset + (uint32_t)fields->offset) + (uint64_t)skip;
        inside = find_in_records(&buffer, access, fields->idxen || buffer.adds_lane, &position);
    }
    return (struct place){inside && buffer.is_bound ? PLACE_GLOBAL : PLACE_CLIPPED, buffer.base + position, lane};
}
