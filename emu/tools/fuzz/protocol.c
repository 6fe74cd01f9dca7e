#include "emu/tools/fuzz/protocol.h"

#include "emu/api/guests.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/guest.h"
#include "isa/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DWORD_DIGITS = 8 };

static char *write_hex(char *cursor, uint32_t value, unsigned digits)
{
    while (digits-- > 0)
        *cursor++ = "0123456789abcdef"[value >> 4 * digits & 15];
    return cursor;
}

/* A location whose dwords are all alike is written as one. */
static json_t *write_location(const struct fuzz_case *test, uint32_t location)
{
    const struct fuzz_location *facts = &test->layout->locations[location];
    const uint32_t *dwords = (const uint32_t *)(test->image + facts->offset);
    size_t count = memcmp(dwords, dwords + 1, facts->size - 4) == 0 ? 1 : facts->size / 4;
    char *digits = malloc(count * (DWORD_DIGITS + 1)), *cursor = digits;
    if (!digits)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        cursor = write_hex(cursor, dwords[i], DWORD_DIGITS);
        *cursor++ = ' ';
    }
    json_t *value = json_stringn_nocheck(digits, cursor - digits - 1);
    free(digits);
    return value;
}

static json_t *write_state(const struct fuzz_case *test)
{
    json_t *state = json_object();
    for (uint32_t i = 0; i < test->listed_count; i++) {
        uint32_t location = test->listed[i];
        if (json_object_set_new(state, test->layout->locations[location].name, write_location(test, location)) != 0) {
            json_decref(state);
            return NULL;
        }
    }
    return state;
}

json_t *fuzz_write_listing(const struct fuzz_case *test)
{
    char *listing = malloc(FUZZ_LISTING_SIZE);
    if (!listing)
        return NULL;
    struct text text = text_in(listing, FUZZ_LISTING_SIZE);
    fuzz_case_print_code(test, "\n", &text);
    json_t *string = json_string(listing);
    free(listing);
    return string;
}

static int version_of(const struct fuzz_case *test)
{
    bool is_block = test->code_size > FUZZ_SHORT_CODE_BYTES || test->layout->workgroups > 1;
    for (uint32_t i = 0; i < test->listed_count; i++)
        is_block |= test->layout->locations[test->listed[i]].is_for_blocks;
    return is_block || test->layout->wave_size == 64 ? FUZZ_SECOND_VERSION : FUZZ_FIRST_VERSION;
}

json_t *fuzz_write_request(const struct fuzz_case *test)
{
    const struct fuzz_layout *layout = test->layout;
    char code[2 * FUZZ_MAX_CODE_BYTES + 1] = "";
    for (uint32_t i = 0; i < test->code_size; i++)
        write_hex(code + 2 * i, test->code[i], 2);
    return json_pack("{s:i, s:s, s:i, s:o*, s:o*, s:s, s:o, s:o}", "version", version_of(test), "target",
                     layout->target->name, layout->guest->setting_name, layout->setting, "workgroups",
                     layout->workgroups > 1 ? json_integer(layout->workgroups) : NULL, "wave_size",
                     layout->wave_size == 64 ? json_integer(layout->wave_size) : NULL, "code", code, "text",
                     fuzz_write_listing(test), "state", write_state(test));
}

json_t *fuzz_write_answer(const struct fuzz_case *answer)
{
    if (answer->status != HEXWAVE_OK)
        return json_pack("{s:i}", "status", answer->status);
    return json_pack("{s:i, s:o}", "status", HEXWAVE_OK, "state", write_state(answer));
}

char *fuzz_write_line(json_t *object)
{
    char *text = object ? json_dumps(object, JSON_COMPACT) : NULL;
    json_decref(object);
    size_t length = text ? strlen(text) : 0;
    char *line = text ? realloc(text, length + 2) : NULL;
    if (line)
        memcpy(line + length, "\n", 2);
    else
        free(text);
    return line;
}

json_t *fuzz_read_object(const char *text, size_t size, hexwave_error *error)
{
    if (size > HEXWAVE_MAX_CASE_BYTES) {
        fail(error, HEXWAVE_BAD_INPUT, "a case may have at most %d MiB", HEXWAVE_MAX_CASE_BYTES >> 20);
        return NULL;
    }
    json_error_t problem;
    json_t *object = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    if (json_is_object(object))
        return object;
    fail(error, HEXWAVE_BAD_INPUT, "not a JSON object: %s", object ? "it is an array" : problem.text);
    json_decref(object);
    return NULL;
}

/* An absent member leaves `*value` alone. */
static bool read_small_number(const json_t *object, const char *name, unsigned *value, hexwave_error *error)
{
    const json_t *member = json_object_get(object, name);
    if (!member)
        return true;
    if (!json_is_integer(member) || json_integer_value(member) < 0 || json_integer_value(member) > UINT16_MAX)
        return fail(error, HEXWAVE_BAD_INPUT, "\"%s\" must be a small whole number", name);
    *value = json_integer_value(member);
    return true;
}

bool fuzz_read_shape(const json_t *request, struct fuzz_shape *shape, hexwave_error *error)
{
    unsigned version = FUZZ_FIRST_VERSION;
    if (!read_small_number(request, "version", &version, error))
        return false;
    if (version != FUZZ_FIRST_VERSION && version != FUZZ_SECOND_VERSION)
        return fail(error, HEXWAVE_BAD_INPUT, "the case is of version %u, and this hexwave reads versions %d and %d",
                    version, FUZZ_FIRST_VERSION, FUZZ_SECOND_VERSION);
    const json_t *name = json_object_get(request, "target");
    if (name ? !json_is_string(name) : !shape->target)
        return fail(error, HEXWAVE_BAD_INPUT, "the case needs a \"target\", such as \"gfx1250\"");
    if (name)
        shape->target = find_target(json_string_value(name), error);
    if (!shape->target)
        return false;
    const struct fuzz_guest *guest = fuzz_guest_of(shape->target->guest);
    const struct fuzz_guest *other = fuzz_guest_of(shape->target->guest == GUEST_AMDGPU ? GUEST_HEXAGON : GUEST_AMDGPU);
    unsigned foreign = other->settings[0].value;
    if (!read_small_number(request, other->setting_name, &foreign, error))
        return false;
    if (foreign != other->settings[0].value)
        return fail(error, HEXWAVE_BAD_INPUT, "%s has no use for \"%s\"; leave it out", shape->target->name,
                    other->setting_name);
    shape->setting = guest->settings[0].value;
    shape->workgroups = 1;
    shape->wave_size = shape->target->guest == GUEST_AMDGPU ? shape->wave_size : 0;
    bool states_first_version = version == FUZZ_FIRST_VERSION && json_object_get(request, "version");
    return read_small_number(request, guest->setting_name, &shape->setting, error) &&
           (states_first_version || read_small_number(request, "wave_size", &shape->wave_size, error)) &&
           fuzz_settle_wave_size(shape, error) &&
           (version == FUZZ_FIRST_VERSION || read_small_number(request, "workgroups", &shape->workgroups, error));
}

/* Moves past separators and a `0x`, so that llvm-mc's [0x01,0x02] reads as well as 0102. False at the end. */
static bool reach_digits(const char **cursor)
{
    *cursor += strspn(*cursor, " \t\n,[]");
    if (**cursor == '\0')
        return false;
    if (strncmp(*cursor, "0x", 2) == 0)
        *cursor += 2;
    return true;
}

/* Reads up to `most` digits, and gives their count. */
static unsigned read_hex(const char **cursor, unsigned most, uint32_t *value)
{
    unsigned count = 0;
    for (*value = 0; count < most && isxdigit((unsigned char)**cursor); count++) {
        int digit = tolower((unsigned char)*(*cursor)++);
        *value = *value << 4 | (uint32_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    }
    return count;
}

static bool read_code(const char *cursor, struct fuzz_case *test, hexwave_error *error)
{
    while (cursor && reach_digits(&cursor)) {
        uint32_t byte = 0;
        if (read_hex(&cursor, 2, &byte) != 2)
            return fail(error, HEXWAVE_BAD_INPUT, "\"code\" must be pairs of hex digits");
        if (!fuzz_case_add_code(test, &(uint8_t){byte}, 1))
            return fail(error, HEXWAVE_BAD_INPUT, "\"code\" may have at most %d bytes", FUZZ_MAX_CODE_BYTES);
    }
    if (test->code_size == 0 || test->code_size % 4 != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "the case needs \"code\": a string of whole dwords, in hex");
    return true;
}

/* Dwords that do not fill the location are repeated. */
static bool read_location(const char *cursor, const struct fuzz_location *facts, uint32_t *dwords, hexwave_error *error)
{
    uint32_t count = 0, room = facts->size / 4;
    while (cursor && reach_digits(&cursor)) {
        if (count == room)
            return fail(error, HEXWAVE_BAD_INPUT, "\"%s\" holds only %u dwords", facts->name, room);
        if (read_hex(&cursor, DWORD_DIGITS, &dwords[count++]) == 0 || isxdigit((unsigned char)*cursor))
            cursor = NULL;
    }
    if (!cursor || count == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "\"%s\" must be a string of dwords in hex, such as \"3f800000 0\"",
                    facts->name);
    for (uint32_t i = count; i < room; i++)
        dwords[i] = dwords[i - count];
    return true;
}

static bool read_state(json_t *state, struct fuzz_case *test, hexwave_error *error)
{
    const struct fuzz_layout *layout = test->layout;
    if (state && !json_is_object(state))
        return fail(error, HEXWAVE_BAD_INPUT, "\"state\" must be an object");
    for (void *entry = json_object_iter(state); entry; entry = json_object_iter_next(state, entry)) {
        const char *name = json_object_iter_key(entry);
        uint32_t location = 0;
        while (location < layout->location_count && strcmp(layout->locations[location].name, name) != 0)
            location++;
        if (location == layout->location_count)
            return fail(error, HEXWAVE_BAD_INPUT, "%s has no \"%.40s\"", layout->target->name, name);
        const char *value = json_string_value(json_object_iter_value(entry));
        if (!read_location(value, &layout->locations[location], fuzz_location(test, location), error))
            return false;
    }
    return true;
}

bool fuzz_read_request(const json_t *request, struct fuzz_case *test, hexwave_error *error)
{
    fuzz_case_clear(test);
    return read_code(json_string_value(json_object_get(request, "code")), test, error) &&
           read_state(json_object_get(request, "state"), test, error);
}

bool fuzz_read_answer(const json_t *object, struct fuzz_case *answer, hexwave_error *error)
{
    unsigned status = HEXWAVE_OK;
    json_t *state = json_object_get(object, "state");
    answer->is_unimplemented = json_is_false(json_object_get(object, "implemented"));
    if (answer->is_unimplemented)
        return true;
    if (!read_small_number(object, "status", &status, error))
        return false;
    if (status == HEXWAVE_OK && !state)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "an answer needs a \"state\", a \"status\" that is not 0, or \"implemented\": false");
    answer->status = status;
    return read_state(state, answer, error);
}
