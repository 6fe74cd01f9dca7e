#include "emu/api/overlap.h"

#include "emu/support/error.h"

#include <stdlib.h>

enum { USUAL_USES = 16, MAX_JOINED_NAME = 200 };

/* A buffer as an argument or a global. Globals are numbered on from the arguments. */
struct use {
    hexwave_buffer *buffer;
    size_t number;
};

static uintptr_t start_of(const struct use *use) { return (uintptr_t)use->buffer->region.data; }
static uintptr_t end_of(const struct use *use) { return start_of(use) + use->buffer->region.size; }

static int by_start(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    if (start_of(a) != start_of(b))
        return start_of(a) < start_of(b) ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static size_t list_uses(const hexwave_launch *launch, struct use *uses)
{
    size_t count = 0;
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].kind == HEXWAVE_ARGUMENT_BUFFER || launch->arguments[i].kind == HEXWAVE_ARGUMENT_IMAGE)
            uses[count++] = (struct use){launch->arguments[i].buffer, i};
    for (size_t i = 0; i < launch->global_count; i++)
        uses[count++] = (struct use){launch->globals[i].buffer, launch->argument_count + i};
    return count;
}

static bool is_writable(const struct use *use) { return use->buffer->region.allowed & ACCESS_WRITE; }

/* A variable that the module defines is a copy of its buffer, at an address of its own. It would miss a write through
 * another use, and then undo it. The globals come last. */
static bool drop_defined_globals(const hexwave_module *module, const hexwave_launch *launch, struct use *uses,
                                 size_t *count, hexwave_error *error)
{
    for (size_t first = *count - launch->global_count, i = *count; i-- > first;) {
        const char *name = launch->globals[uses[i].number - launch->argument_count].name;
        if (!symbols_named(&module->symbols, name))
            continue;
        struct use global = uses[i];
        uses[i] = uses[--*count];
        for (const struct use *other = uses; other < uses + *count; other++)
            if (start_of(&global) < end_of(other) && start_of(other) < end_of(&global) &&
                (is_writable(&global) || is_writable(other)))
                return fail(error, HEXWAVE_BAD_INPUT,
                            "%s has a place of its own in the module, so it cannot share memory with %s; bind a copy",
                            name, other->buffer->name);
    }
    return true;
}

static bool copy_launch(struct overlaps *overlaps, hexwave_launch *launch, hexwave_error *error)
{
    overlaps->arguments = calloc(launch->argument_count + 1, sizeof *overlaps->arguments);
    overlaps->globals = calloc(launch->global_count + 1, sizeof *overlaps->globals);
    overlaps->joined =
        (hexwave_buffer **)calloc(launch->argument_count + launch->global_count, sizeof *overlaps->joined);
    if (!overlaps->arguments || !overlaps->globals || !overlaps->joined)
        return fail_no_memory(error);
    for (size_t i = 0; i < launch->argument_count; i++)
        overlaps->arguments[i] = launch->arguments[i];
    for (size_t i = 0; i < launch->global_count; i++)
        overlaps->globals[i] = launch->globals[i];
    launch->arguments = overlaps->arguments;
    launch->globals = overlaps->globals;
    return true;
}

static hexwave_buffer *make_joined(const struct use *group, size_t count, uintptr_t end, hexwave_error *error)
{
    char name[MAX_JOINED_NAME];
    struct text text = text_in(name, sizeof name);
    hexwave_buffer_options options = {end - start_of(group), group->buffer->region.data, name, .read_only = true};
    for (const struct use *use = group; use < group + count; use++) {
        text_add(&text, "%s%s", use == group ? "the memory shared by " : " and ", use->buffer->name);
        options.read_only &= !is_writable(use);
    }
    return hexwave_buffer_create(group->buffer->device, &options, error);
}

static bool join_group(struct overlaps *overlaps, hexwave_launch *launch, const struct use *group, size_t count,
                       uintptr_t end, hexwave_error *error)
{
    if (!overlaps->joined && !copy_launch(overlaps, launch, error))
        return false;
    hexwave_buffer *whole = make_joined(group, count, end, error);
    if (!whole)
        return false;
    overlaps->joined[overlaps->joined_count++] = whole;
    for (const struct use *use = group; use < group + count; use++) {
        size_t offset = start_of(use) - start_of(group);
        if (use->number < launch->argument_count) {
            overlaps->arguments[use->number].buffer = whole;
            overlaps->arguments[use->number].offset += offset;
            continue;
        }
        hexwave_global *global = &overlaps->globals[use->number - launch->argument_count];
        if (offset != 0)
            return fail(error, HEXWAVE_BAD_INPUT, "the global %s starts inside the memory of %s; bind a copy",
                        global->name, group->buffer->name);
        global->buffer = whole;
    }
    return true;
}

static bool join_all(struct overlaps *overlaps, hexwave_launch *launch, struct use *uses, size_t count,
                     hexwave_error *error)
{
    qsort(uses, count, sizeof *uses, by_start);
    for (size_t first = 0, next = 0; first < count; first = next) {
        uintptr_t end = end_of(&uses[first]);
        bool has_several = false;
        for (next = first + 1;
             next < count && (start_of(&uses[next]) < end || start_of(&uses[next]) == start_of(&uses[first])); next++) {
            has_several |= uses[next].buffer != uses[first].buffer;
            end = end_of(&uses[next]) > end ? end_of(&uses[next]) : end;
        }
        if (has_several && !join_group(overlaps, launch, &uses[first], next - first, end, error))
            return false;
    }
    return true;
}

bool overlaps_join(struct overlaps *overlaps, const hexwave_module *module, hexwave_launch *launch,
                   hexwave_error *error)
{
    size_t most = launch->argument_count + launch->global_count;
    struct use usual[USUAL_USES], *uses = most <= USUAL_USES ? usual : calloc(most, sizeof *uses);
    if (!uses)
        return fail_no_memory(error);
    size_t count = list_uses(launch, uses);
    bool joined =
        drop_defined_globals(module, launch, uses, &count, error) && join_all(overlaps, launch, uses, count, error);
    if (uses != usual)
        free(uses);
    return joined;
}

void overlaps_free(struct overlaps *overlaps)
{
    for (size_t i = 0; i < overlaps->joined_count; i++)
        hexwave_buffer_destroy(overlaps->joined[i]);
    free((void *)overlaps->joined);
    free(overlaps->arguments);
    free(overlaps->globals);
}
