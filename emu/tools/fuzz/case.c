#include "emu/tools/fuzz/case.h"

#include "emu/api/guests.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/guest.h"
#include "isa/amdgpu/features.h"
#include "isa/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct fuzz_guest *fuzz_guest_of(enum guest guest)
{
    return guest == GUEST_AMDGPU ? &amdgpu_fuzz_guest : &hexagon_fuzz_guest;
}

bool fuzz_settle_wave_size(struct fuzz_shape *shape, hexwave_error *error)
{
    if (!target_has_wave_size(shape->target, shape->wave_size, error))
        return false;
    if (shape->target->guest == GUEST_AMDGPU && !shape->wave_size)
        shape->wave_size = wave_size(features_of(shape->target));
    return true;
}

bool fuzz_layout_init(struct fuzz_layout *layout, struct fuzz_shape shape, hexwave_error *error)
{
    const struct fuzz_guest *guest = fuzz_guest_of(shape.target->guest);
    *layout = (struct fuzz_layout){guest, shape.target, shape.setting, shape.workgroups ? shape.workgroups : 1};
    if (!fuzz_settle_wave_size(&shape, error))
        return false;
    layout->wave_size = shape.wave_size;
    if (!guest->allows_setting(shape.wave_size == 64 ? 2 * shape.setting : shape.setting))
        return fail(error, HEXWAVE_BAD_INPUT, "\"%s\" cannot be %u%s", guest->setting_name, shape.setting,
                    shape.wave_size == 64 ? " in wave64" : "");
    if (layout->workgroups > 1 && (!guest->reverse_waves || shape.setting % layout->workgroups != 0))
        return fail(error, HEXWAVE_BAD_INPUT, "\"workgroups\" must divide the number of \"waves\"");
    layout->location_count = guest->describe_locations(layout, NULL);
    layout->locations = calloc(layout->location_count, sizeof *layout->locations);
    if (!layout->locations)
        return fail_no_memory(error);
    guest->describe_locations(layout, layout->locations);
    for (uint32_t i = 0; i < layout->location_count; i++) {
        layout->locations[i].offset = layout->image_size;
        layout->image_size += layout->locations[i].size;
    }
    return true;
}

void fuzz_layout_free(struct fuzz_layout *layout)
{
    free(layout->locations);
    *layout = (struct fuzz_layout){0};
}

bool fuzz_case_init(struct fuzz_case *test, const struct fuzz_layout *layout, hexwave_error *error)
{
    *test = (struct fuzz_case){
        .layout = layout,
        .listed = malloc(layout->location_count * sizeof *test->listed),
        .is_listed = calloc(layout->location_count, sizeof *test->is_listed),
        .image = malloc(layout->image_size),
    };
    return (test->listed && test->is_listed && test->image) || fail_no_memory(error);
}

void fuzz_case_free(struct fuzz_case *test)
{
    free(test->listed);
    free(test->is_listed);
    free(test->image);
    *test = (struct fuzz_case){0};
}

void fuzz_case_clear(struct fuzz_case *test)
{
    fuzz_case_unlist(test, 0, test->listed_count);
    test->is_unimplemented = false;
    test->code_size = 0;
    test->status = HEXWAVE_OK;
}

void fuzz_case_copy_code(struct fuzz_case *to, const struct fuzz_case *from)
{
    fuzz_case_clear(to);
    fuzz_case_add_code(to, from->code, from->code_size);
    to->opcode = from->opcode;
    to->status = from->status;
    to->is_unimplemented = from->is_unimplemented;
}

void fuzz_case_copy(struct fuzz_case *to, const struct fuzz_case *from)
{
    fuzz_case_copy_code(to, from);
    for (uint32_t i = 0; i < from->listed_count; i++) {
        const struct fuzz_location *location = &from->layout->locations[from->listed[i]];
        memcpy(fuzz_location(to, from->listed[i]), from->image + location->offset, location->size);
    }
}

bool fuzz_case_add_code(struct fuzz_case *test, const void *code, size_t size)
{
    if (size > sizeof test->code - test->code_size)
        return false;
    memcpy(test->code + test->code_size, code, size);
    test->code_size += size;
    return true;
}

void fuzz_case_remove_code(struct fuzz_case *test, size_t offset, size_t size)
{
    test->code_size -= size;
    memmove(test->code + offset, test->code + offset + size, test->code_size - offset);
}

void fuzz_fill_dwords(uint32_t *dwords, uint32_t size, uint32_t value)
{
    if (value == 0)
        memset(dwords, 0, size);
    else
        for (uint32_t i = 0; i < size / 4; i++)
            dwords[i] = value;
}

bool fuzz_dwords_are(const uint32_t *dwords, uint32_t size, uint32_t value)
{
    /* All are equal if they are equal to themselves moved by one. */
    return dwords[0] == value && (size == 4 || memcmp(dwords, dwords + 1, size - 4) == 0);
}

static bool agrees_on_locations_of(const struct fuzz_case *own, const struct fuzz_case *other,
                                   bool on_internal_locations)
{
    for (uint32_t i = 0; i < own->listed_count; i++) {
        uint32_t location = own->listed[i];
        const struct fuzz_location *facts = &own->layout->locations[location];
        const uint8_t *bytes = own->image + facts->offset;
        bool same = other->is_listed[location] ? memcmp(bytes, other->image + facts->offset, facts->size) == 0
                                               : fuzz_location_is_initial(facts, (const uint32_t *)bytes);
        if (!same && fuzz_location_is_defined(facts, own->status) &&
            (on_internal_locations || (!facts->is_internal && own->status == HEXWAVE_OK)))
            return false;
    }
    return true;
}

bool fuzz_answers_agree(const struct fuzz_case *a, const struct fuzz_case *b, bool on_internal_locations)
{
    return a->status == b->status && agrees_on_locations_of(a, b, on_internal_locations) &&
           agrees_on_locations_of(b, a, on_internal_locations);
}

void fuzz_case_list(struct fuzz_case *test, uint32_t location)
{
    const struct fuzz_location *facts = &test->layout->locations[location];
    test->is_listed[location] = true;
    test->listed[test->listed_count++] = location;
    fuzz_location_reset(facts, (uint32_t *)(test->image + facts->offset));
}

void fuzz_case_unlist(struct fuzz_case *test, uint32_t first, uint32_t count)
{
    for (uint32_t i = first; i < first + count; i++)
        test->is_listed[test->listed[i]] = false;
    test->listed_count -= count;
    memmove(test->listed + first, test->listed + first + count, (test->listed_count - first) * sizeof *test->listed);
}

size_t fuzz_case_decode(const struct fuzz_case *test, size_t offset, struct decoded *decoded, struct text *text)
{
    const struct target *target = test->layout->target;
    if (offset >= test->code_size || !interface_of(target->guest)
                                          ->decode(target, test->layout->wave_size, test->code + offset,
                                                   test->code_size - offset, offset, decoded, text))
        return 0;
    return decoded->size;
}

size_t fuzz_case_opcodes(const struct fuzz_case *test, uint32_t opcodes[FUZZ_MAX_OPCODES])
{
    struct decoded decoded;
    size_t count = 0;
    for (size_t offset = 0; fuzz_case_decode(test, offset, &decoded, NULL); offset += decoded.size)
        for (unsigned i = 0; i < decoded.opcode_count && count < FUZZ_MAX_OPCODES; i++)
            opcodes[count++] = decoded.opcodes[i];
    return count;
}

hexwave_opcode fuzz_describe_opcode(const struct target *target, uint32_t opcode)
{
    hexwave_opcode description = {0};
    if (opcode == FUZZ_BLOCK)
        return (hexwave_opcode){.name = "block"};
    if (!interface_of(target->guest)->describe_opcode(target, opcode, &description))
        return (hexwave_opcode){.name = "unknown"};
    return description;
}

bool fuzz_case_is_approximate(const struct fuzz_case *test)
{
    struct decoded decoded;
    if (fuzz_case_decode(test, 0, &decoded, NULL) != test->code_size || decoded.opcode_count != 1)
        return false;
    hexwave_opcode description = fuzz_describe_opcode(test->layout->target, decoded.opcodes[0]);
    return description.executed && !description.exact;
}

void fuzz_case_print_code(const struct fuzz_case *test, const char *separator, struct text *text)
{
    struct decoded decoded;
    for (size_t offset = 0; offset < test->code_size; offset += decoded.size) {
        text_add(text, "%s", offset ? separator : "");
        if (!fuzz_case_decode(test, offset, &decoded, text)) {
            text_add(text, "<invalid>");
            return;
        }
    }
}

bool fuzz_write_file(const char *stem, const char *suffix, const void *bytes, size_t size, bool is_program,
                     hexwave_error *error)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s", stem, suffix) >= (int)sizeof path)
        return fail(error, HEXWAVE_BAD_INPUT, "the name %s is too long", stem);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, is_program ? 0755 : 0644);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    if (file)
        written &= fclose(file) == 0;
    else if (descriptor >= 0)
        close(descriptor);
    return written || fail(error, HEXWAVE_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}
