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

bool symbols_finish(struct symbols *symbols, hexwave_error *error)
{
    if (symbols->count > 0)
        qsort(symbols->all, symbols->count, sizeof *symbols->all, by_address);
    if (!name_index_create(&symbols->by_name, symbols->count))
        return fail_no_memory(error);
    for (size_t i = symbols->count; i-- > 0;)
        name_index_add(&symbols->by_name, i, symbols->all[i].name, strlen(symbols->all[i].name));
    return true;
}

void symbols_free(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        free(symbols->all[i].name);
    free(symbols->all);
    name_index_free(&symbols->by_name);
    *symbols = (struct symbols){0};
}

const struct symbol *symbols_named(const struct symbols *symbols, const char *name)
{
    const struct name_index *index = &symbols->by_name;
    for (size_t i = name_index_first(index, name); i != NO_ITEM; i = name_index_next(index, i))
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

const char *plain_name_in(const char *symbol, size_t *length)
{
    if (!has_prefix(symbol, "_Z"))
        return NULL;
    char *rest;
    *length = strtoul(symbol + (symbol[2] == 'L' ? 3 : 2), &rest, 10);
    return *length > 0 && strnlen(rest, *length) == *length ? rest : NULL;
}

bool is_mangled_form(const char *symbol, const char *name)
{
    size_t length;
    const char *plain = plain_name_in(symbol, &length);
    return plain && length == strlen(name) && strncmp(plain, name, length) == 0;
}
