#include "emu/tools/cli/arrays/compare.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const hexwave_type byte_type = {HEXWAVE_TYPE_UNSIGNED, 1};

void tolerance_add_options(struct syntax *syntax, struct tolerance *tolerance)
{
    const struct option_row rows[] = {
        {"rtol", "R", "lets an element differ by atol + rtol * |wanted|", .real = &tolerance->rtol},
        {"atol", "A", "likewise", .real = &tolerance->atol},
        {"ulps", "N", "or by N representable steps", .number = &tolerance->ulps},
    };
    syntax_add(syntax, rows, ARRAY_LEN(rows));
}

/* A float's distance from zero, in representable steps. */
static int64_t steps_from_zero(hexwave_type type, uint64_t bits)
{
    unsigned sign = 8 * type.size - 1;
    int64_t steps = (int64_t)(bits & low_bits(sign));
    return bits >> sign ? -steps : steps;
}

static bool is_close(hexwave_type type, uint64_t bits, long double wanted, struct tolerance tolerance)
{
    long double got = element_value(type, bits), steps = fabsl(got - wanted);
    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted);
    bool exact = !is_tolerant(tolerance);
    if (!type_is_integer(type)) {
        uint64_t nearest = element_round(type, wanted); /* the wanted array may be of a wider type */
        if (exact || isinf(got) || isinf(wanted))
            return bits == nearest;
        steps = fabsl((long double)steps_from_zero(type, bits) - (long double)steps_from_zero(type, nearest));
    }
    return steps <= tolerance.ulps || fabsl(got - wanted) <= tolerance.atol + tolerance.rtol * fabsl(wanted);
}

static void format_index(struct mismatch *mismatch, const struct ndarray_layout *layout, size_t flat)
{
    uint64_t index[MAX_DIMENSIONS];
    for (size_t axis = layout->dimensions; axis-- > 0; flat /= layout->shape[axis])
        index[axis] = flat % layout->shape[axis];
    char axes[MAX_AXES_TEXT];
    snprintf(mismatch->index, sizeof mismatch->index, "[%.250s]", format_axes(axes, index, layout->dimensions, ", "));
}

static void format_element(char text[MAX_ELEMENT_TEXT], hexwave_type type, uint64_t bits)
{
    int digits = type_is_integer(type) ? 20 : type.size == 8 ? 17 : type.size == 4 ? 9 : 5;
    snprintf(text, MAX_ELEMENT_TEXT, "%.*Lg (0x%0*" PRIx64 ")", digits, element_value(type, bits), 2 * (int)type.size,
             bits);
}

static bool is_raw(const struct ndarray_layout *layout) { return layout->element.kind == HEXWAVE_TYPE_NONE; }
static bool is_complex(const struct ndarray_layout *layout) { return layout->element.kind == HEXWAVE_TYPE_COMPLEX; }

/* The numbers that an element consists of: one, or a complex number's two. Not plain if it is known only as bytes. */
static hexwave_type number_type(const struct ndarray_layout *layout)
{
    if (is_complex(layout) && layout->item_size >= 2 * sizeof(float))
        return (hexwave_type){HEXWAVE_TYPE_FLOAT, layout->element.size / 2};
    return layout->element.kind == HEXWAVE_TYPE_BOOL && layout->item_size == 1 ? byte_type : layout->element;
}

static bool has_values(const struct ndarray_layout *layout) { return type_is_plain(number_type(layout)); }

bool check_comparable(struct compared got, struct compared wanted, struct tolerance tolerance, hexwave_error *error)
{
    const struct ndarray_layout *ours = got.layout, *theirs = wanted.layout;
    bool have_values = has_values(ours) && has_values(theirs) && is_complex(ours) == is_complex(theirs);
    if (!have_values && !is_raw(ours) && !is_raw(theirs) && strcmp(ours->descr, theirs->descr) != 0)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s has the type %.200s and %s has %.200s, which cannot be compared; save both with one type",
                    got.name, ours->descr, wanted.name, theirs->descr);
    return !is_tolerant(tolerance) || has_values(ours) || has_values(theirs) ||
           fail(error, HEXWAVE_BAD_INPUT, "a tolerance needs a number type, which neither %s nor %s has", got.name,
                wanted.name);
}

/* As an array of numbers, with a last axis for the parts of an element. Raw bytes borrow the other side's type. */
static struct ndarray_layout typed_layout(const struct ndarray_layout *layout, const struct ndarray_layout *other)
{
    struct ndarray_layout typed;
    hexwave_type type = number_type(is_raw(layout) ? other : layout);
    if (!type_is_plain(type) || layout->size % type.size != 0)
        type = byte_type;
    if (is_raw(layout) || layout->dimensions == MAX_DIMENSIONS) {
        layout_of_shape(&typed, type, &(uint64_t){layout->size / type.size}, 1);
        return typed;
    }
    uint64_t shape[MAX_DIMENSIONS];
    memcpy(shape, layout->shape, sizeof shape);
    shape[layout->dimensions] = layout->item_size / type.size;
    layout_of_shape(&typed, type, shape, layout->dimensions + (layout->item_size != type.size));
    return typed;
}

static bool shapes_agree(const struct ndarray_layout *a, const struct ndarray_layout *b)
{
    if (a->size / a->item_size != b->size / b->item_size)
        return false;
    return a->dimensions != b->dimensions || memcmp(a->shape, b->shape, a->dimensions * sizeof *a->shape) == 0;
}

static void add_shape(hexwave_error *error, const char *name, const struct ndarray_layout *layout)
{
    char shape[MAX_AXES_TEXT];
    error_add(error, "\n  %s is %s:%s", name, type_name(layout->element),
              format_axes(shape, layout->shape, layout->dimensions, "x"));
}

bool find_mismatches(struct compared got, struct compared wanted, struct tolerance tolerance,
                     struct mismatches *mismatches, hexwave_error *error)
{
    struct ndarray_layout ours = typed_layout(got.layout, wanted.layout),
                          theirs = typed_layout(wanted.layout, got.layout);
    if (!check_comparable(got, wanted, tolerance, error))
        return false;
    if (!shapes_agree(&ours, &theirs)) {
        fail(error, HEXWAVE_FINDING, "%s differs from %s in size or shape", got.name, wanted.name);
        add_shape(error, got.name, &ours);
        add_shape(error, wanted.name, &theirs);
        return false;
    }
    *mismatches = (struct mismatches){.element_count = ours.size / ours.item_size};
    bool is_same_type = types_equal(ours.element, theirs.element);
    if (is_same_type && memcmp(got.data, wanted.data, ours.size) == 0)
        return true;

    for (size_t i = 0; i < mismatches->element_count; i++) {
        uint64_t our_bits = element_at(ours.element, got.data, i),
                 their_bits = element_at(theirs.element, wanted.data, i);
        if ((is_same_type && our_bits == their_bits) ||
            is_close(ours.element, our_bits, element_value(theirs.element, their_bits), tolerance) ||
            mismatches->count++ >= MISMATCHES_SHOWN)
            continue;
        struct mismatch *shown = &mismatches->shown[mismatches->shown_count++];
        *shown = (struct mismatch){i * ours.item_size, ours.item_size};
        format_index(shown, ours.dimensions >= theirs.dimensions ? &ours : &theirs, i);
        format_element(shown->got, ours.element, our_bits);
        format_element(shown->wanted, theirs.element, their_bits);
    }
    return true;
}

bool compare_arrays(struct compared got, struct compared wanted, struct tolerance tolerance, hexwave_error *error)
{
    struct mismatches mismatches = {0};
    if (!find_mismatches(got, wanted, tolerance, &mismatches, error))
        return false;
    if (mismatches.count == 0)
        return true;
    fail(error, HEXWAVE_FINDING, "%s differs from %s in %zu of %zu elements", got.name, wanted.name, mismatches.count,
         mismatches.element_count);
    for (const struct mismatch *shown = mismatches.shown; shown < mismatches.shown + mismatches.shown_count; shown++)
        error_add(error, "\n  %s got %s, want %s", shown->index, shown->got, shown->wanted);
    return false;
}
