#include "emu/runtime/symbols.h"

#include "emu/support/array.h"
#include "emu/support/error.h"
#include "emu/support/text.h"

#include <stdlib.h>
#include <string.h>

bool symbols_add(struct symbols *symbols, const char *name, uint64_t address, uint64_t size, bool is_code,
                 hexwave_error *error)
{
    char *copy = ARRAY_RESERVE(symbols->all, symbols->capacity, symbols->count + 1) ? strdup(name) : NULL;
    if (!copy)
        return fail_no_memory(error);
    symbols->all[symbols->count++] = (struct symbol){copy, address, size, is_code};
    return true;
}

/* Of several at one address the largest comes last, where symbols_at meets it first. */
static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return strcmp(b->name, a->name);
}

void symbols_sort(struct symbols *symbols)
{
    if (symbols->count > 0)
        qsort(symbols->all, symbols->count, sizeof *symbols->all, by_address);
}

void symbols_free(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        free(symbols->all[i].name);
    free(symbols->all);
    *symbols = (struct symbols){0};
}

const struct symbol *symbols_named(const struct symbols *symbols, const char *name)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (strcmp(symbols->all[i].name, name) == 0)
            return &symbols->all[i];
    return NULL;
}

const struct symbol *symbols_at(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (symbols->all[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct symbol *label = NULL;
    while (low-- > 0) {
        const struct symbol *symbol = &symbols->all[low];
        if (symbol->is_code && symbol->size > 0)
            return address - symbol->address < symbol->size ? symbol : label;
        if (symbol->is_code && !label)
            label = symbol;
    }
    return label;
}

bool is_mangled_form(const char *symbol, const char *name)
{
    if (!has_prefix(symbol, "_Z"))
        return false;
    char *rest;
    size_t length = strtoul(symbol + (symbol[2] == 'L' ? 3 : 2), &rest, 10);
    return length == strlen(name) && strncmp(rest, name, length) == 0;
}
