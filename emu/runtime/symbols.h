/* A loaded module's symbols, by guest address. */
#pragma once

#include "emu/support/name_index.h"

#include <hexwave/hexwave.h>

struct symbol {
    char *name;
    uint64_t address, size;
    bool is_code;
};

/* Start from {0}, add, then finish once before any look-up. */
struct symbols {
    struct symbol *all; /* sorted by address, once finished */
    size_t count, capacity;
    struct name_index by_name;
};

bool symbols_add(struct symbols *symbols, const char *name, uint64_t address, uint64_t size, bool is_code,
                 hexwave_error *error);
bool symbols_finish(struct symbols *symbols, hexwave_error *error);
void symbols_free(struct symbols *symbols);

const struct symbol *symbols_named(const struct symbols *symbols, const char *name);
/* The code symbol that holds `address`, or else the last one before it that has no size. NULL if there is none. */
const struct symbol *symbols_at(const struct symbols *symbols, uint64_t address);

/* The plain function's name within a C++ symbol, which has `*length` bytes. NULL if the symbol has none. */
const char *plain_name_in(const char *symbol, size_t *length);
/* Whether `symbol` is the C++ spelling of the plain function `name`, as in _Z5saxpyPf. */
bool is_mangled_form(const char *symbol, const char *name);
