#include "emu/amdgpu/compile/functions.h"

#include "emu/support/array.h"
#include "isa/amdgpu/decode.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MAX_FUNCTIONS = 1 << 12, MAX_FUNCTION_BYTES = 4 << 20 };

void functions_free(struct functions *all)
{
    for (size_t i = 0; i < all->count; i++) {
        for (unsigned number = 0; number < all->items[i]->unit_count; number++)
            unit_release(all->items[i]->units[number]);
        free(all->items[i]->key);
        free(all->items[i]);
    }
    free((void *)all->items);
}

void functions_forget_code(struct functions *all)
{
    for (size_t i = 0; i < all->count; i++)
        all->items[i]->start = 0;
}

struct unit_key next_unit_key(struct function *function)
{
    function->key->unit_number = (uint16_t)function->unit_count;
    return (struct unit_key){function->key, function->key_size};
}

bool last_unit_is(const struct function *function, enum unit_state state)
{
    return function->unit_count && unit_state(function->units[function->unit_count - 1]) == state;
}

static void find_units(const struct functions *all, struct function *function)
{
    while (function->unit_count < MAX_UNITS && (!function->unit_count || last_unit_is(function, UNIT_READY))) {
        struct unit *unit = compiler_find(all->compiler, all->prelude, next_unit_key(function));
        if (!unit)
            return;
        function->units[function->unit_count++] = unit;
    }
}

/* The symbol that holds `pc`, or without one all the code there. It has no key if that cannot be compiled. */
static struct function describe_function(const struct gang *gang, uint64_t pc)
{
    const struct region *region = space_find(gang->space, pc);
    const struct symbol *symbol = symbols_at(&gang->dispatch->module->symbols, pc);
    if (!region || !(region->allowed & ACCESS_EXECUTE))
        return (struct function){0};
    const bool has_extent = symbol && symbol->size && region_holds(region, symbol->address, symbol->size);
    const uint64_t start = has_extent ? symbol->address : region->base, size = has_extent ? symbol->size : region->size;
    /* What follows an instruction can decide what it is. */
    const uint64_t read = MIN(size + AMDGPU_MAX_INSTRUCTION_SIZE, region->base + region->size - start);
    struct key_head *key =
        size <= MAX_FUNCTION_BYTES && start % sizeof(uint32_t) == 0 ? calloc(1, sizeof *key + read) : NULL;
    if (!key)
        return (struct function){0};
    memcpy(&key->features, gang->features, sizeof key->features);
    key->code_key = dispatch_code_key(gang->dispatch);
    key->size = (uint32_t)size;
    key->keeps_registers = gang->dispatch->keeps_registers;
    memcpy(key + 1, region->data + (start - region->base), read);
    return (struct function){.start = start, .key = key, .key_size = sizeof *key + read};
}

/* One whose code was forgotten, and is here again. */
static struct function *find_forgotten(const struct functions *all, struct function *wanted)
{
    for (size_t i = 0; i < all->count; i++) {
        struct function *function = all->items[i];
        wanted->key->unit_number = function->key->unit_number;
        if (!function->start && function->key_size == wanted->key_size &&
            memcmp(function->key, wanted->key, wanted->key_size) == 0)
            return function;
    }
    return NULL;
}

struct function *function_at(struct functions *all, const struct gang *gang, uint64_t pc)
{
    for (size_t i = all->count; i--;) {
        struct function *function = all->items[i];
        if (function->start && pc - function->start < function->key->size &&
            function->key->code_key == dispatch_code_key(gang->dispatch))
            return function;
    }
    struct function wanted = describe_function(gang, pc);
    if (!wanted.key)
        return &all->unknown;
    struct function *function = find_forgotten(all, &wanted);
    if (function) {
        function->start = wanted.start;
        free(wanted.key);
        return function;
    }
    function = all->count < MAX_FUNCTIONS ? malloc(sizeof *function) : NULL;
    if (!function || !ARRAY_APPEND(all->items, all->count, all->capacity, function)) {
        free(function);
        free(wanted.key);
        return &all->unknown;
    }
    *function = wanted;
    function->number = all->count - 1;
    find_units(all, function);
    return function;
}
