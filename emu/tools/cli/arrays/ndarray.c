#include "emu/tools/cli/arrays/ndarray.h"

#include "emu/support/error.h"
#include "emu/tools/cli/arrays/npy_header.h"
#include "semantics/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

bool layout_of_shape(struct ndarray_layout *layout, hexwave_type type, const uint64_t *shape, size_t dimensions)
{
    *layout = (struct ndarray_layout){type, .dimensions = dimensions, .item_size = type.size, .size = type.size};
    snprintf(layout->descr, sizeof layout->descr, "'%c%c%u'", type.size == 1 ? '|' : '<', numpy_kind(type), type.size);
    for (size_t i = 0; i < dimensions; i++) {
        layout->shape[i] = shape[i];
        if (__builtin_mul_overflow(layout->size, shape[i], &layout->size))
            return false;
    }
    return true;
}

bool is_npy(const char *path) { return strcasecmp(path_suffix(path), ".npy") == 0; }

bool is_npz(const char *path) { return strcasecmp(path_suffix(path), ".npz") == 0; }

/* A zip file whose first member is an array. Any other zip file is as good an input as any bytes. */
static bool has_npz_header(struct file file)
{
    enum { NAME_LENGTH_OFFSET = 26, NAME_OFFSET = 30, SUFFIX = 4 };
    uint16_t length = 0;
    if (file.size >= NAME_OFFSET && memcmp(file.bytes, "PK\3\4", 4) == 0)
        memcpy(&length, file.bytes + NAME_LENGTH_OFFSET, sizeof length);
    return length >= SUFFIX && length <= file.size - NAME_OFFSET &&
           memcmp(file.bytes + NAME_OFFSET + length - SUFFIX, ".npy", SUFFIX) == 0;
}

static void copy_from_fortran_order(const struct ndarray_layout *layout, const uint8_t *from, uint8_t *to)
{
    size_t strides[MAX_DIMENSIONS], index[MAX_DIMENSIONS] = {0}, source = 0;
    for (size_t axis = 0; axis < layout->dimensions; axis++)
        strides[axis] = axis == 0 ? layout->item_size : strides[axis - 1] * layout->shape[axis - 1];
    for (size_t offset = 0; offset < layout->size; offset += layout->item_size) {
        memcpy(to + offset, from + source, layout->item_size);
        for (size_t axis = layout->dimensions; axis-- > 0;) {
            source += strides[axis];
            if (++index[axis] < layout->shape[axis])
                break;
            source -= strides[axis] * index[axis];
            index[axis] = 0;
        }
    }
}

static void swap_bytes(uint8_t *data, size_t size, size_t unit)
{
    for (uint8_t *item = data; item < data + size; item += unit)
        for (uint8_t *low = item, *high = item + unit - 1; low < high; low++, high--) {
            uint8_t kept = *low;
            *low = *high;
            *high = kept;
        }
}

bool ndarray_from_npy(struct file npy, struct ndarray *array, hexwave_error *error)
{
    struct npy_storage storage;
    const struct ndarray_layout *layout = &array->layout;
    if (!npy_parse_header(npy, &array->layout, &storage, error))
        return false;
    size_t stored = npy.size - storage.data_offset;
    if (stored != layout->size)
        return fail(error, HEXWAVE_BAD_INPUT, "%s: its shape needs %zu bytes of data, but there are %zu",
                    stored < layout->size ? "truncated" : "more than one array, or a wrong header", layout->size,
                    stored);
    array->data = npy.bytes + storage.data_offset;
    if (layout->size == 0 || (!storage.fortran_order && storage.swap_size <= 1))
        return true;

    array->converted = malloc(layout->size);
    if (!array->converted)
        return fail_no_memory(error);
    if (storage.fortran_order)
        copy_from_fortran_order(layout, array->data, array->converted);
    else
        memcpy(array->converted, array->data, layout->size);
    if (storage.swap_size > 1)
        swap_bytes(array->converted, layout->size, storage.swap_size);
    array->data = array->converted;
    return true;
}

bool ndarray_open(const char *path, struct ndarray *array, hexwave_error *error)
{
    *array = (struct ndarray){0};
    if (!file_open(path, &array->file, error))
        return false;
    if (has_npz_header(array->file) || (is_npz(path) && !has_npy_magic(array->file)))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s is a .npz archive, not one array; give a member, as in <(unzip -p FILE.npz NAME.npy)", path);
    if (is_npy(path) || has_npy_magic(array->file))
        return ndarray_from_npy(array->file, array, error) || fail_within(error, path);
    layout_of_shape(&array->layout, (hexwave_type){HEXWAVE_TYPE_UNSIGNED, 1}, &(uint64_t){array->file.size}, 1);
    array->layout.element = (hexwave_type){0};
    array->data = array->file.bytes;
    return true;
}

void ndarray_close(struct ndarray *array)
{
    file_close(&array->file);
    free(array->converted);
    array->converted = NULL;
    array->data = NULL;
}

const char *format_axes(char text[MAX_AXES_TEXT], const uint64_t *numbers, size_t dimensions, const char *separator)
{
    char *end = text;
    *end = '\0';
    for (size_t axis = 0; axis < dimensions; axis++)
        end += sprintf(end, "%s%" PRIu64, axis ? separator : "", numbers[axis]);
    return text;
}

size_t npy_header(const struct ndarray_layout *layout, char header[MAX_NPY_HEADER])
{
    enum { PREFIX = 10, ALIGNMENT = 64 };
    char shape[MAX_AXES_TEXT];
    size_t end = PREFIX + (size_t)snprintf(header + PREFIX, MAX_NPY_HEADER - PREFIX,
                                           "{'descr': %s, 'fortran_order': False, 'shape': (%s%s), }", layout->descr,
                                           format_axes(shape, layout->shape, layout->dimensions, ", "),
                                           layout->dimensions == 1 ? "," : "");
    size_t size = align_up(end + 1, ALIGNMENT), length = size - PREFIX;
    memset(header + end, ' ', size - end);
    header[size - 1] = '\n';
    const char prefix[PREFIX] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)length, (char)(length >> 8)};
    memcpy(header, prefix, PREFIX);
    return size;
}
