#include "emu/amdgpu/system/loader/metadata.h"

#include "emu/amdgpu/state/dispatch.h"
#include "emu/amdgpu/system/loader/document_size.h"
#include "emu/amdgpu/system/loader/object.h"
#include "emu/runtime/debug/mangling.h"
#include "emu/support/array.h"
#include "emu/support/element_type.h"
#include "emu/support/error.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <ctype.h>
#include <msgpack.h>
#include <stdlib.h>

enum { NOTE_AMDGPU_METADATA = 32, MAX_LOCAL_ALIGNMENT = 1 << 16 };

/* A cluster that the launch is to size is given as this each way. */
enum { VARIABLE_CLUSTER = 1024 };

static const char *const hidden_names[HIDDEN_KIND_COUNT] = {
    [HIDDEN_BLOCK_COUNT_X] = "hidden_block_count_x",
    "hidden_block_count_y",
    "hidden_block_count_z",
    [HIDDEN_GROUP_SIZE_X] = "hidden_group_size_x",
    "hidden_group_size_y",
    "hidden_group_size_z",
    [HIDDEN_REMAINDER_X] = "hidden_remainder_x",
    "hidden_remainder_y",
    "hidden_remainder_z",
    [HIDDEN_GRID_DIMS] = "hidden_grid_dims",
    [HIDDEN_DYNAMIC_LDS_SIZE] = "hidden_dynamic_lds_size",
    [HIDDEN_PRIVATE_BASE] = "hidden_private_base",
    [HIDDEN_SHARED_BASE] = "hidden_shared_base",
    [HIDDEN_QUEUE_POINTER] = "hidden_queue_ptr",
    [HIDDEN_PRINTF_BUFFER] = "hidden_printf_buffer",
    [HIDDEN_HOSTCALL_BUFFER] = "hidden_hostcall_buffer",
};

/* These are zero: an offset that is not used, and pointers to services that fault when they are used. */
static const char *const zero_hidden_names[] = {
    "hidden_none",    "hidden_global_offset_x",    "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_heap_v1", "hidden_multigrid_sync_arg", "hidden_default_queue",   "hidden_completion_action",
};

static bool is_text(const msgpack_object *object, const char *text)
{
    return object && object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           memcmp(object->via.str.ptr, text, object->via.str.size) == 0;
}

static const msgpack_object *member(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (is_text(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

/* Zero if it is missing or no number; large values saturate. */
static uint32_t number(const msgpack_object *object)
{
    if (!object || object->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return 0;
    return object->via.u64 > UINT32_MAX ? UINT32_MAX : (uint32_t)object->via.u64;
}

static bool is_true(const msgpack_object *object)
{
    return object && object->type == MSGPACK_OBJECT_BOOLEAN ? object->via.boolean : number(object) != 0;
}

static msgpack_object_array elements(const msgpack_object *object)
{
    return object && object->type == MSGPACK_OBJECT_ARRAY ? object->via.array : (msgpack_object_array){0};
}

static void read_triple(const msgpack_object *object, uint32_t triple[3])
{
    msgpack_object_array array = elements(object);
    for (uint32_t axis = 0; axis < 3 && array.size == 3; axis++)
        triple[axis] = number(&array.ptr[axis]);
}

static void *allocate(struct metadata *metadata, size_t size)
{
    void *memory = msgpack_zone_malloc(metadata->storage, size + 1);
    return memory ? memset(memory, 0, size + 1) : NULL;
}

static const char *copy_bytes(struct metadata *metadata, const char *text, size_t length)
{
    char *copy = allocate(metadata, length);
    return copy ? memcpy(copy, text, length) : NULL;
}

/* NULL if it is missing or no string. */
static const char *copy_text(struct metadata *metadata, const msgpack_object *object)
{
    if (!object || object->type != MSGPACK_OBJECT_STR)
        return NULL;
    return copy_bytes(metadata, object->via.str.size ? object->via.str.ptr : "", object->via.str.size);
}

static hexwave_parameter_kind parameter_kind(const msgpack_object *kind)
{
    if (is_text(kind, "global_buffer"))
        return HEXWAVE_PARAMETER_POINTER;
    if (is_text(kind, "dynamic_shared_pointer"))
        return HEXWAVE_PARAMETER_LOCAL;
    return is_text(kind, "image") ? HEXWAVE_PARAMETER_IMAGE : HEXWAVE_PARAMETER_VALUE;
}

static void note_hidden(struct kernel_details *details, const char *kind, struct hidden_argument argument)
{
    for (size_t i = 0; i < ARRAY_LEN(zero_hidden_names); i++)
        if (strcmp(kind, zero_hidden_names[i]) == 0)
            return;
    for (unsigned hidden = 0; hidden < HIDDEN_KIND_COUNT; hidden++)
        if (strcmp(kind, hidden_names[hidden]) == 0 && argument.size <= sizeof(uint64_t)) {
            details->hidden[hidden] = argument;
            return;
        }
    details->unknown_hidden = kind;
}

static bool read_arguments(struct metadata *metadata, msgpack_object_array arguments, hexwave_kernel *kernel,
                           struct kernel_details *details, hexwave_error *error)
{
    hexwave_parameter *parameters = allocate(metadata, arguments.size * sizeof *parameters);
    uint32_t *alignments = allocate(metadata, arguments.size * sizeof *alignments);
    if (!parameters || !alignments)
        return fail_no_memory(error);
    kernel->parameters = parameters;
    details->local_alignments = alignments;

    for (uint32_t i = 0; i < arguments.size; i++) {
        const msgpack_object *argument = &arguments.ptr[i];
        const char *kind = copy_text(metadata, member(argument, ".value_kind"));
        uint32_t offset = number(member(argument, ".offset")), size = number(member(argument, ".size"));
        uint32_t alignment = number(member(argument, ".pointee_align"));
        if (!kind || offset > MAX_KERNARG_BYTES || size > MAX_KERNARG_BYTES - offset ||
            alignment > MAX_LOCAL_ALIGNMENT || alignment & (alignment - 1))
            return fail_corrupt(error, "the metadata describes an impossible argument");
        if (offset + size > details->kernarg_bytes)
            details->kernarg_bytes = offset + size;

        if (has_prefix(kind, "hidden_")) {
            note_hidden(details, kind, (struct hidden_argument){offset, size});
            continue;
        }
        const char *type = copy_text(metadata, member(argument, ".type_name"));
        alignments[kernel->parameter_count] = alignment;
        parameters[kernel->parameter_count++] = (hexwave_parameter){
            .kind = parameter_kind(member(argument, ".value_kind")),
            .name = copy_text(metadata, member(argument, ".name")),
            .type = type,
            .offset = offset,
            .size = size,
            .read_only = is_true(member(argument, ".is_const")) ||
                         is_text(member(argument, ".actual_access"), "read_only") ||
                         is_text(member(argument, ".access"), "read_only"),
            .element = type_named(type ? type : ""),
        };
    }
    take_mangled_types(kernel->name, parameters, kernel->parameter_count);
    return true;
}

static bool read_kernel(struct metadata *metadata, const msgpack_object *map, hexwave_error *error)
{
    hexwave_kernel *kernel = &metadata->kernels[metadata->kernel_count];
    struct kernel_details *details = &metadata->details[metadata->kernel_count++];
    *kernel = (hexwave_kernel){
        .name = copy_text(metadata, member(map, ".name")),
        .max_block = number(member(map, ".max_flat_workgroup_size")),
        .vgprs = number(member(map, ".vgpr_count")),
        .agprs = number(member(map, ".agpr_count")),
        .wave_size = number(member(map, ".wavefront_size")),
        .sgprs = number(member(map, ".sgpr_count")),
        .lds_bytes = number(member(map, ".group_segment_fixed_size")),
        .scratch_bytes = number(member(map, ".private_segment_fixed_size")),
    };
    *details = (struct kernel_details){
        .role = is_text(member(map, ".kind"), "init")   ? KERNEL_CONSTRUCTOR
                : is_text(member(map, ".kind"), "fini") ? KERNEL_DESTRUCTOR
                                                        : KERNEL_NORMAL,
        .descriptor_symbol = copy_text(metadata, member(map, ".symbol")),
        .has_metadata = true,
        .uniform_workgroups = is_true(member(map, ".uniform_work_group_size")),
        .max_grid = {number(member(map, ".max_num_workgroups_x")), number(member(map, ".max_num_workgroups_y")),
                     number(member(map, ".max_num_workgroups_z"))},
        .kernarg_bytes = number(member(map, ".kernarg_segment_size")),
    };
    if (!kernel->name || !details->descriptor_symbol)
        return fail_corrupt(error, "a kernel in the metadata has no name");
    if (details->kernarg_bytes > MAX_KERNARG_BYTES)
        return fail_corrupt(error, "a kernel's arguments take more than 1 MiB");
    if (kernel->max_block == 0 || kernel->max_block > MAX_WORKGROUP_ITEMS)
        kernel->max_block = MAX_WORKGROUP_ITEMS;
    read_triple(member(map, ".reqd_workgroup_size"), kernel->required_block);
    read_triple(member(map, ".cluster_dims"), kernel->required_cluster);
    if (kernel->required_cluster[0] == VARIABLE_CLUSTER)
        memset(kernel->required_cluster, 0, sizeof kernel->required_cluster);
    return read_arguments(metadata, elements(member(map, ".args")), kernel, details, error);
}

/* Makes room for that many more of each. */
static bool grow(struct metadata *metadata, size_t kernels, size_t formats, hexwave_error *error)
{
    size_t room = metadata->kernel_count + kernels + 1;
    return (ARRAY_RESERVE(metadata->kernels, metadata->kernel_capacity, room) &&
            ARRAY_RESERVE(metadata->details, metadata->details_capacity, room) &&
            ARRAY_RESERVE(metadata->printf_formats, metadata->printf_capacity, metadata->printf_count + formats)) ||
           fail_no_memory(error);
}

typedef bool document_reader(void *context, const msgpack_object *document, hexwave_error *error);

static bool read_document(void *context, const msgpack_object *document, hexwave_error *error)
{
    struct metadata *metadata = context;
    const msgpack_object *kernel_list = member(document, "amdhsa.kernels");
    if (!kernel_list)
        return fail_corrupt(error, "the metadata has no list of kernels");
    msgpack_object_array kernels = elements(kernel_list), formats = elements(member(document, "amdhsa.printf"));
    if (!grow(metadata, kernels.size, formats.size, error))
        return false;
    for (uint32_t i = 0; i < kernels.size; i++)
        if (!read_kernel(metadata, &kernels.ptr[i], error))
            return false;
    for (uint32_t i = 0; i < formats.size; i++) {
        const char *format = copy_text(metadata, &formats.ptr[i]);
        if (format)
            metadata->printf_formats[metadata->printf_count++] = format;
    }
    return true;
}

static bool read_note(const char *bytes, size_t size, document_reader *reader, void *context, hexwave_error *error)
{
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    bool read = document_fits((const uint8_t *)bytes, size) &&
                        msgpack_unpack_next(&unpacked, bytes, size, NULL) == MSGPACK_UNPACK_SUCCESS
                    ? reader(context, &unpacked.data, error)
                    : fail_corrupt(error, "the metadata is not MessagePack");
    msgpack_unpacked_destroy(&unpacked);
    return read;
}

/* A linker keeps one note for each object that it joins. */
static bool read_notes(const struct elf_file *file, document_reader *reader, void *context, hexwave_error *error)
{
    static const char owner[] = "AMDGPU";
    for (size_t i = 1; i < file->section_count; i++) {
        Elf_Data *notes =
            file->sections[i].header.sh_type == SHT_NOTE ? elf_getdata(elf_getscn(file->elf, i), NULL) : NULL;
        GElf_Nhdr note;
        for (size_t next = 0, name, contents; notes && (next = gelf_getnote(notes, next, &note, &name, &contents));) {
            const char *bytes = notes->d_buf;
            if (note.n_type == NOTE_AMDGPU_METADATA && note.n_namesz == sizeof owner &&
                memcmp(bytes + name, owner, sizeof owner) == 0 &&
                !read_note(bytes + contents, note.n_descsz, reader, context, error))
                return false;
        }
    }
    return true;
}

/* "amdgcn-amd-amdhsa--gfx705" gives "gfx705". */
static bool read_processor(void *context, const msgpack_object *document, hexwave_error *error)
{
    (void)error;
    struct text *name = context;
    const msgpack_object *target = member(document, "amdhsa.target");
    if (name->length || !target || target->type != MSGPACK_OBJECT_STR || !target->via.str.size)
        return true;
    const char *end = target->via.str.ptr + target->via.str.size;
    const char *letter = memmem(target->via.str.ptr, target->via.str.size, "gfx", strlen("gfx"));
    for (; letter && letter < end && (isalnum((unsigned char)*letter) || *letter == '-'); letter++)
        text_add(name, "%c", *letter);
    return true;
}

bool metadata_processor(const struct elf_file *file, char *name, size_t capacity)
{
    hexwave_error ignored;
    struct text text = text_in(name, capacity);
    return read_notes(file, read_processor, &text, &ignored) && text.length > 0;
}

static bool list_descriptors(struct metadata *metadata, const struct symbols *symbols, hexwave_error *error)
{
    static const char suffix[] = ".kd";
    if (!grow(metadata, symbols->count, 0, error))
        return false;
    for (size_t i = 0; i < symbols->count; i++) {
        const char *symbol = symbols->all[i].name, *dot = strrchr(symbol, '.');
        if (!dot || strcmp(dot, suffix) != 0)
            continue;
        const char *name = copy_bytes(metadata, symbol, (size_t)(dot - symbol));
        if (!name)
            return fail_no_memory(error);
        metadata->kernels[metadata->kernel_count] = (hexwave_kernel){.name = name, .max_block = MAX_WORKGROUP_ITEMS};
        metadata->details[metadata->kernel_count++] = (struct kernel_details){.descriptor_symbol = symbol};
    }
    return true;
}

static bool is_among(const hexwave_kernel *kernels, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(kernels[i].name, name) == 0)
            return true;
    return false;
}

/* Each object that a linker joined names the same constructor and destructor, which are to run once. */
static bool sort_by_role(struct metadata *metadata, hexwave_error *error)
{
    size_t all = metadata->kernel_count, kept = 0, counts[KERNEL_DESTRUCTOR + 1] = {0};
    if (!grow(metadata, all, 0, error))
        return false;
    hexwave_kernel *kernels = metadata->kernels;
    struct kernel_details *details = metadata->details;
    for (unsigned role = KERNEL_NORMAL; role <= KERNEL_DESTRUCTOR; role++)
        for (size_t i = 0; i < all; i++) {
            if (details[i].role != role ||
                (role != KERNEL_NORMAL && is_among(kernels + all + kept - counts[role], counts[role], kernels[i].name)))
                continue;
            kernels[all + kept] = kernels[i];
            details[all + kept++] = details[i];
            counts[role]++;
        }
    memmove(kernels, kernels + all, kept * sizeof *kernels);
    memmove(details, details + all, kept * sizeof *details);
    metadata->kernel_count = counts[KERNEL_NORMAL];
    metadata->constructor_count = counts[KERNEL_CONSTRUCTOR];
    metadata->destructor_count = counts[KERNEL_DESTRUCTOR];
    return true;
}

bool metadata_read(struct metadata *metadata, const struct elf_file *file, const struct symbols *symbols,
                   hexwave_error *error)
{
    metadata->storage = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    if (!metadata->storage)
        return fail_no_memory(error);
    return read_notes(file, read_document, metadata, error) &&
           (metadata->kernel_count > 0 ? sort_by_role(metadata, error) : list_descriptors(metadata, symbols, error));
}

void metadata_free(struct metadata *metadata)
{
    msgpack_zone_free(metadata->storage);
    free(metadata->kernels);
    free(metadata->details);
    free(metadata->printf_formats);
}
