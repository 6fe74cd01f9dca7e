#include "isa/amdgpu/widths.h"

#include "isa/amdgpu/opcodes.h"

static void set_count(struct amdgpu_operand *operand, unsigned count)
{
    if (count == 0) {
        *operand = (struct amdgpu_operand){0};
    } else if (operand->kind != OPERAND_NONE) {
        operand->count = count;
        operand->type = count == 2 ? VALUE_B64 : VALUE_B32;
    }
}

static void settle_flat(const uint32_t *words, const struct amdgpu_format *format, struct amdgpu_operation *operation)
{
    const bool has_base = operation->base.kind != OPERAND_NULL && operation->base.kind != OPERAND_NONE;
    if (format->encoding != ENCODING_SCRATCH)
        set_count(&operation->address, has_base ? 1 : 2);
    else if (format->address_enable_bit)
        set_count(&operation->address, amdgpu_optional_bit(words, format->address_enable_bit));
    else
        set_count(&operation->address, !has_base);
    /* On gfx10, exec_hi stands for neither a base nor a VGPR. */
    if (!has_base || (operation->base.index == SGPR_EXEC_HI && !format->address_enable_bit))
        set_count(&operation->base, 0);
}

static void settle_buffer(struct amdgpu_operation *operation)
{
    const struct amdgpu_memory_fields *memory = &operation->memory;
    set_count(&operation->address, memory->offen + memory->idxen);
    struct amdgpu_operand *data = operation->dst.kind != OPERAND_NONE ? &operation->dst : &operation->data;
    set_count(data, data->count + memory->tfe);
}

static unsigned dwords_for(unsigned components, bool are_halves)
{
    return are_halves ? (components + 1) / 2 : components;
}

static void settle_image_data(const struct amdgpu_features *features, struct amdgpu_operation *operation)
{
    const struct amdgpu_memory_fields *memory = &operation->memory;
    unsigned dwords =
        dwords_for(memory->dmask ? __builtin_popcount(memory->dmask) : 1, memory->d16 && !features->unpacked_d16);
    /* The row gives a compare-and-swap two registers of data for each one that it returns. */
    bool returns_half = operation->data.count == 2 && dwords > 1;
    set_count(&operation->dst, (returns_half ? dwords / 2 : dwords) + memory->tfe);
    set_count(&operation->data, dwords + memory->tfe);
}

static void settle_image_address(const uint32_t *words, const struct amdgpu_features *features, unsigned flags,
                                 struct amdgpu_operation *operation)
{
    /* 1D, 2D, 3D, cube, 1D array, 2D array, multisampled 2D and its array. */
    static const uint8_t coordinates[] = {1, 2, 3, 3, 2, 3, 3, 4};
    /* The byte that names each register after the first. */
    static const uint8_t bytes11[] = {8, 9, 10, 11}, bytes12[] = {9, 10, 11, 7};
    const struct amdgpu_bits address_words = amdgpu_formats[amdgpu_rows[operation->row].format].address_words;
    if (!features->vimage_encoding && !address_words.width) {
        operation->image_address_count = operation->image_component_count = 1;
        for (unsigned i = 0; i < sizeof bytes11; i++)
            operation->image_addresses[i] = operation->address.index + i;
        return;
    }
    unsigned components = (flags & ROW_COORDINATES ? coordinates[operation->memory.dim] : 0) + !!(flags & ROW_LEVEL);
    unsigned count = dwords_for(components, operation->memory.a16);
    bool scattered = features->vimage_encoding || amdgpu_bits_of(words, address_words);

    operation->image_address_count = count;
    operation->image_component_count = components;
    for (unsigned i = 0; i < count; i++) {
        if (scattered && i > 0) {
            unsigned byte = (features->vimage_encoding ? bytes12 : bytes11)[i - 1];
            operation->image_addresses[i] = amdgpu_bits_of(words, (struct amdgpu_bits){8 * byte, 8});
        } else {
            operation->image_addresses[i] = operation->address.index + i;
        }
    }
    set_count(&operation->address, scattered ? 1 : count);
}

static void settle_matrix(const struct amdgpu_features *features, struct amdgpu_operation *operation)
{
    /* 16 x 128 elements of 8, 6 or 4 bits over 32 lanes. */
    static const uint8_t registers[] = {16, 16, 12, 12, 8, 16, 16, 16};
    if (operation->matrix.a_format)
        operation->src[0].count = registers[operation->matrix.a_format] >> features->wave64;
    if (operation->matrix.b_format)
        operation->src[1].count = registers[operation->matrix.b_format] >> features->wave64;
}

/* A plain load with the `lds` bit does what CDNA 3 has opcodes for. */
static uint16_t meaning_into_lds(uint16_t opcode)
{
    static const uint16_t forms[][4] = {
        {OP_GLOBAL_LOAD_LDS_UBYTE, OP_BUFFER_LOAD_U8, OP_GLOBAL_LOAD_U8, OP_SCRATCH_LOAD_U8},
        {OP_GLOBAL_LOAD_LDS_SBYTE, OP_BUFFER_LOAD_I8, OP_GLOBAL_LOAD_I8, OP_SCRATCH_LOAD_I8},
        {OP_GLOBAL_LOAD_LDS_USHORT, OP_BUFFER_LOAD_U16, OP_GLOBAL_LOAD_U16, OP_SCRATCH_LOAD_U16},
        {OP_GLOBAL_LOAD_LDS_SSHORT, OP_BUFFER_LOAD_I16, OP_GLOBAL_LOAD_I16, OP_SCRATCH_LOAD_I16},
        {OP_GLOBAL_LOAD_LDS_DWORD, OP_BUFFER_LOAD_B32, OP_GLOBAL_LOAD_B32, OP_SCRATCH_LOAD_B32},
        {OP_GLOBAL_LOAD_LDS_DWORDX3, OP_BUFFER_LOAD_B96, OP_GLOBAL_LOAD_B96, OP_SCRATCH_LOAD_B96},
        {OP_GLOBAL_LOAD_LDS_DWORDX4, OP_BUFFER_LOAD_B128, OP_GLOBAL_LOAD_B128, OP_SCRATCH_LOAD_B128},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (opcode == forms[i][1] || opcode == forms[i][2] || opcode == forms[i][3])
            return forms[i][0];
    return opcode;
}

void amdgpu_settle_widths(const uint32_t *words, const struct amdgpu_features *features,
                          struct amdgpu_operation *operation)
{
    const struct amdgpu_row *row = &amdgpu_rows[operation->row];
    unsigned flags = amdgpu_forms[row->form].flags;
    if (operation->memory.lds || ((flags & ROW_ATOMIC) && !(operation->memory.cache_policy & CACHE_RETURNS)))
        set_count(&operation->dst, 0);
    if (operation->memory.lds)
        operation->opcode = meaning_into_lds(operation->opcode);

    switch (operation->encoding) {
    case ENCODING_VOP3P:
    case ENCODING_VOP3PX: settle_matrix(features, operation); break;
    case ENCODING_DS: operation->memory.offset = (uint16_t)words[0]; break;
    case ENCODING_FLAT:
    case ENCODING_SCRATCH:
    case ENCODING_GLOBAL: settle_flat(words, &amdgpu_formats[row->format], operation); break;
    case ENCODING_BUFFER: settle_buffer(operation); break;
    case ENCODING_IMAGE:
        settle_image_data(features, operation);
        settle_image_address(words, features, flags, operation);
        break;
    default: break;
    }
}
