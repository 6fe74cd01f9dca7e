#include "emu/runtime/trace/tracer.h"

#include "emu/runtime/debug/lines.h"
#include "emu/support/error.h"
#include "emu/support/sink.h"
#include "semantics/bits.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROW_WORDS = 8, ROW_BYTES = 4 * ROW_WORDS, MAX_STORE_ROWS = 128, REMEMBERED_LINES = 1024 };

#define VALUE_INDENT "              "

/* Stores to adjoining bytes, gathered for one line. */
struct store_row {
    struct store first;
    int last_lane;
    unsigned size, element_size;
    uint8_t bytes[ROW_BYTES];
};

struct tracer {
    const hexwave_module *module;
    hexwave_trace options;
    const struct symbol *only_symbol;
    uint64_t to_skip, to_show;

    /* What the last headings said. */
    uint32_t workgroup[3], wave;
    const struct symbol *symbol;
    struct source_line line;

    bool is_showing;
    struct store_row row;
    uint64_t row_count, bytes_left_out;

    struct remembered_line {
        uint64_t pc;
        struct source_line line;
    } lines[REMEMBERED_LINES];
    struct buffered_sink out;
};

static const struct symbol *find_function(const struct symbols *symbols, const char *name)
{
    const struct symbol *found = symbols_named(symbols, name);
    for (size_t i = 0; !found && i < symbols->count; i++)
        if (symbols->all[i].is_code && is_mangled_form(symbols->all[i].name, name))
            found = &symbols->all[i];
    return found && found->is_code ? symbols_at(symbols, found->address) : NULL;
}

struct tracer *tracer_create(const hexwave_module *module, const hexwave_trace *options, hexwave_error *error)
{
    const struct symbol *symbol = options->symbol ? find_function(&module->symbols, options->symbol) : NULL;
    if (options->symbol && !symbol) {
        fail(error, HEXWAVE_BAD_INPUT, "%s has no function '%s' to trace", module->name, options->symbol);
        return NULL;
    }
    struct tracer *tracer = calloc(1, sizeof *tracer);
    if (!tracer) {
        fail_no_memory(error);
        return NULL;
    }
    tracer->module = module;
    tracer->options = *options;
    tracer->only_symbol = symbol;
    tracer->to_skip = options->skip;
    tracer->to_show = options->count ? options->count : UINT64_MAX;
    tracer->wave = UINT32_MAX;
    tracer->out.sink = options->sink;
    return tracer;
}

/* Narrowing */

bool tracer_follows(const struct tracer *tracer, struct wave_id who)
{
    const hexwave_trace *only = &tracer->options;
    return tracer->to_show > 0 && (!only->waves || only->waves >> who.wave & 1) &&
           (!only->workgroup || memcmp(only->workgroup, who.workgroup, sizeof tracer->workgroup) == 0);
}

bool tracer_covers(const struct tracer *tracer, uint64_t pc)
{
    return tracer->to_show > 0 &&
           (!tracer->only_symbol || symbols_at(&tracer->module->symbols, pc) == tracer->only_symbol);
}

uint64_t tracer_lanes(const struct tracer *tracer)
{
    return tracer->options.lanes ? tracer->options.lanes : UINT64_MAX;
}

/* Instructions */

static struct source_line line_at(struct tracer *tracer, uint64_t pc)
{
    struct remembered_line *remembered = &tracer->lines[pc / sizeof(uint32_t) % REMEMBERED_LINES];
    if (remembered->pc != pc)
        *remembered = (struct remembered_line){pc, module_source_line(tracer->module, pc)};
    return remembered->line;
}

static void add_headings(struct tracer *tracer, struct wave_id who, uint64_t pc)
{
    const uint32_t *id = who.workgroup;
    if (id && (who.wave != tracer->wave || memcmp(id, tracer->workgroup, sizeof tracer->workgroup) != 0)) {
        sink_printf(&tracer->out, "workgroup (%u,%u,%u), wave %u\n", id[0], id[1], id[2], who.wave);
        memcpy(tracer->workgroup, id, sizeof tracer->workgroup);
        tracer->wave = who.wave;
        tracer->symbol = NULL;
    }
    const struct symbol *symbol = symbols_at(&tracer->module->symbols, pc);
    if (symbol && symbol != tracer->symbol) {
        sink_printf(&tracer->out, "%.500s:\n", symbol->name);
        tracer->line = (struct source_line){0};
    }
    tracer->symbol = symbol;

    struct source_line line = line_at(tracer, pc);
    if (line.at.line && !source_lines_equal(&line, &tracer->line)) {
        char buffer[MAX_SOURCE_LINE];
        sink_printf(&tracer->out, "           ; %s\n", format_source_line(&line, buffer));
        tracer->line = line;
    }
}

bool tracer_begin(struct tracer *tracer, struct wave_id who, uint64_t pc, const char *routine)
{
    if (!tracer_follows(tracer, who) || !tracer_covers(tracer, pc))
        return false;
    if (tracer->to_skip > 0) {
        tracer->to_skip--;
        return false;
    }
    tracer->to_show--;
    tracer->is_showing = true;
    if (routine) {
        sink_printf(&tracer->out, "built-in: %s\n", routine);
        tracer->symbol = NULL;
        return true;
    }
    add_headings(tracer, who, pc);
    char instruction[MAX_DISASSEMBLY];
    struct text text = text_in(instruction, sizeof instruction);
    struct decoded decoded;
    sink_printf(&tracer->out, "%8" PRIx64 ":  %s\n", pc - tracer->module->load_bias,
                module_decode(tracer->module, pc, &decoded, &text) ? instruction : "<invalid>");
    return true;
}

/* Stores */

static void finish_row(struct tracer *tracer)
{
    struct store_row *row = &tracer->row;
    struct buffered_sink *out = &tracer->out;
    if (row->size == 0)
        return;
    sink_printf(out, VALUE_INDENT "%s 0x%" PRIx64, row->first.memory, row->first.address);
    if (row->last_lane != row->first.lane)
        sink_printf(out, " (lanes %d-%d)", row->first.lane, row->last_lane);
    else if (row->first.lane != WHOLE_WAVE)
        sink_printf(out, " (lane %d)", row->first.lane);
    sink_printf(out, " =");
    for (unsigned at = 0; at < row->size; at += row->element_size) {
        uint32_t element = 0;
        memcpy(&element, row->bytes + at, row->element_size);
        sink_printf(out, " %0*x", 2 * (int)row->element_size, element);
    }
    sink_printf(out, "\n");
    row->size = 0;
    tracer->row_count++;
}

static bool continues_row(const struct store_row *row, const struct store *store, unsigned element_size)
{
    return row->size < ROW_BYTES && store->memory == row->first.memory && element_size == row->element_size &&
           store->address == row->first.address + row->size && (unsigned)(store->lane - row->last_lane) <= 1;
}

void tracer_add_store(struct tracer *tracer, struct store store)
{
    if (!tracer->is_showing || (store.lane != WHOLE_WAVE && !(tracer_lanes(tracer) >> store.lane & 1)))
        return;
    struct store_row *row = &tracer->row;
    unsigned element_size = 1U << __builtin_ctzll(store.size | sizeof(uint32_t));
    for (; store.size > 0; store.size -= element_size, store.address += element_size, store.bytes += element_size) {
        if (!continues_row(row, &store, element_size))
            finish_row(tracer);
        if (tracer->row_count >= MAX_STORE_ROWS)
            break;
        if (row->size == 0)
            *row = (struct store_row){.first = store, .element_size = element_size};
        memcpy(row->bytes + row->size, store.bytes, element_size);
        row->size += element_size;
        row->last_lane = store.lane;
    }
    tracer->bytes_left_out += store.size;
}

static void finish_stores(struct tracer *tracer)
{
    finish_row(tracer);
    if (tracer->bytes_left_out > 0)
        sink_printf(&tracer->out, VALUE_INDENT "and %" PRIu64 " more bytes\n", tracer->bytes_left_out);
    tracer->row_count = tracer->bytes_left_out = 0;
}

void tracer_end(struct tracer *tracer)
{
    finish_stores(tracer);
    sink_flush(&tracer->out);
    tracer->is_showing = false;
}

/* Registers */

void tracer_add_register(struct tracer *tracer, const char *name, uint32_t value)
{
    finish_stores(tracer);
    sink_printf(&tracer->out, VALUE_INDENT "%s = %08x\n", name, value);
}

void tracer_add_pair(struct tracer *tracer, const char *name, uint64_t value)
{
    finish_stores(tracer);
    sink_printf(&tracer->out, VALUE_INDENT "%s = %016" PRIx64 "\n", name, value);
}

/* With the fewest digits that give the same bits back, and never so that it could be taken for hexadecimal. */
static void add_float(struct buffered_sink *out, uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    if (isnan(value)) {
        sink_printf(out, " nan(%08x)", bits);
        return;
    }
    char digits[32];
    for (int precision = FLT_DIG; precision <= FLT_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, (double)value);
        if (strtof(digits, NULL) == value)
            break;
    }
    sink_printf(out, " %s%s", digits, digits[strspn(digits, "-0123456789")] ? "" : ".0");
}

/* Words from `first` up to `end`, of which `printed` are spelt out. */
static void add_row(struct buffered_sink *out, const struct traced_words *words, unsigned first, unsigned end,
                    unsigned printed)
{
    sink_printf(out, VALUE_INDENT "%s[%u", words->name, words->first_index + first);
    if (end - first > 1)
        sink_printf(out, "-%u", words->first_index + end - 1);
    sink_printf(out, printed < end - first ? "] = all" : "] =");
    for (unsigned i = first; i < first + printed; i++)
        if (words->are_floats)
            add_float(out, words->values[i]);
        else
            sink_printf(out, " %08x", words->values[i]);
    sink_printf(out, "\n");
}

void tracer_add_words(struct tracer *tracer, struct traced_words words)
{
    finish_stores(tracer);
    for (uint64_t rest = words.shown; rest;) {
        unsigned first = (unsigned)__builtin_ctzll(rest);
        unsigned length = rest == UINT64_MAX ? 64 : (unsigned)__builtin_ctzll(~(rest >> first));
        unsigned alike = 1;
        while (alike < length && words.values[first + alike] == words.values[first])
            alike++;
        unsigned listed = length < ROW_WORDS ? length : ROW_WORDS;
        unsigned end = first + (alike >= ROW_WORDS ? alike : listed);
        add_row(&tracer->out, &words, first, end, alike >= ROW_WORDS ? 1 : listed);
        rest &= ~low_bits(end);
    }
}

uint32_t changed_words(const uint32_t *before, const uint32_t *after, unsigned count)
{
    uint32_t changed = 0;
    for (unsigned i = 0; i < count; i++)
        changed |= (uint32_t)(before[i] != after[i]) << i;
    return changed;
}
