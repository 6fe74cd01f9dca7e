/* Buffers lie as far apart as 32 bits allow, so that a wild index faults rather than landing in a neighbour. */
#include "emu/hexagon/system/placement.h"

#include "emu/hexagon/system/run.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <stdlib.h>

enum { LEAST_ALIGNMENT = 256, MOST_ALIGNMENT = 1 << 20 };

static const hexwave_buffer *buffer_for(const hexwave_launch *launch, const char *name)
{
    for (size_t i = 0; i < launch->global_count; i++)
        if (strcmp(launch->globals[i].name, name) == 0)
            return launch->globals[i].buffer;
    return NULL;
}

static const struct placed_buffer *find(const struct placement *placement, const hexwave_buffer *buffer, bool is_small)
{
    for (const struct placed_buffer *each = placement->buffers; each < placement->buffers + placement->count; each++)
        if (each->buffer == buffer && each->is_small == is_small)
            return each;
    return NULL;
}

/* A buffer that is given twice has one address, unless it must also lie near GP. */
static void list_buffer(struct placement *placement, const hexwave_buffer *buffer, bool is_small)
{
    if (buffer && !find(placement, buffer, is_small))
        placement->buffers[placement->count++] = (struct placed_buffer){.buffer = buffer, .is_small = is_small};
}

struct room {
    uint64_t start, size;
};

/* The widest unmapped range below the stack. Below an object lie its built-in routines. */
static struct room widest_room(const struct space *space)
{
    struct room widest = {0};
    uint64_t start = OBJECT_BASE;
    for (const struct region *next = space_first(space); start < MAPPING_LIMIT;
         next = space_first_after(space, next->base)) {
        uint64_t end = next && next->base < MAPPING_LIMIT ? next->base : MAPPING_LIMIT;
        if (end > start + widest.size)
            widest = (struct room){start, end - start};
        if (!next)
            break;
        if (next->base + next->size > start)
            start = next->base + next->size;
    }
    return widest;
}

/* The distance that fits before, between and after the buffers. */
static bool find_gap(const struct placement *placement, struct room room, uint64_t *gap, hexwave_error *error)
{
    uint64_t left = room.size, gaps = 1;
    for (size_t i = 0; i < placement->count; i++) {
        const struct region *region = &placement->buffers[i].buffer->region;
        if (placement->buffers[i].is_small)
            continue;
        gaps++;
        if (region->size > left || left - region->size < gaps * GUEST_PAGE)
            return fail(error, HEXWAVE_BAD_INPUT, "%s is too large for what is left of a 32-bit address space",
                        region->name);
        left -= region->size;
    }
    *gap = left / gaps;
    return true;
}

static bool map_buffer(struct space *space, struct placed_buffer *placed, uint64_t address, hexwave_error *error)
{
    struct region region = placed->buffer->region;
    region.base = address;
    if (region.size != 0 && !space_add(space, region, error))
        return false;
    placed->address = (uint32_t)address;
    return true;
}

static bool map_buffers(struct hexagon_module *module, struct placement *placement, hexwave_error *error)
{
    struct space *space = &module->arena.space;
    struct room room = widest_room(space);
    uint64_t gap = 0, end = room.start, next_small = module->small_imports;
    if (!find_gap(placement, room, &gap, error))
        return false;
    uint64_t alignment = gap >= 2 * MOST_ALIGNMENT ? MOST_ALIGNMENT : LEAST_ALIGNMENT;

    for (struct placed_buffer *each = placement->buffers; each < placement->buffers + placement->count; each++) {
        uint64_t address = each->is_small ? next_small : (end + gap) & -alignment, size = each->buffer->region.size;
        if (!map_buffer(space, each, address, error))
            return false;
        if (each->is_small)
            next_small = align_up(address + size, SMALL_IMPORT_BYTES) + SMALL_IMPORT_BYTES;
        else
            end += gap + size;
    }
    return true;
}

static bool bind_imports(struct hexagon_module *module, const hexwave_launch *launch, const struct placement *placement,
                         hexwave_error *error)
{
    for (struct import *import = module->imports; import < module->imports + module->import_count; import++) {
        const struct placed_buffer *placed = find(placement, buffer_for(launch, import->name), import->is_small);
        uint32_t address = placed ? placed->address : import->unbound_address;
        module->needs_linking |= address != import->address;
        import->address = address;
    }
    if (module->needs_linking) {
        hexagon_forget_code(module->thread);
        module->needs_linking = !hexagon_link_imports(module, error);
    }
    return !module->needs_linking;
}

bool hexagon_place_buffers(struct hexagon_module *module, const hexwave_launch *launch, struct placement *placement,
                           hexwave_error *error)
{
    placement->buffers = calloc(launch->argument_count + module->import_count + 1, sizeof *placement->buffers);
    if (!placement->buffers)
        return fail_no_memory(error);
    for (size_t i = 0; i < module->import_count; i++)
        list_buffer(placement, buffer_for(launch, module->imports[i].name), module->imports[i].is_small);
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].kind == HEXWAVE_ARGUMENT_BUFFER)
            list_buffer(placement, launch->arguments[i].buffer, false);
    return map_buffers(module, placement, error) && bind_imports(module, launch, placement, error);
}

void hexagon_remove_buffers(struct hexagon_module *module, struct placement *placement)
{
    for (size_t i = 0; i < placement->count; i++)
        if (placement->buffers[i].address != 0 && placement->buffers[i].buffer->region.size != 0)
            space_remove(&module->arena.space, placement->buffers[i].address);
    free(placement->buffers);
}

uint32_t placement_address(const struct placement *placement, const hexwave_buffer *buffer)
{
    return find(placement, buffer, false)->address;
}
