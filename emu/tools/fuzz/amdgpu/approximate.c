/* How far a peer's floats may differ: in the last bits of approximate results, and in NaNs. docs/fuzzing.md lists the
 * same. */
#include "emu/tools/fuzz/amdgpu/approximate.h"

#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/matrix_layout.h"
#include "emu/tools/fuzz/amdgpu/generator.h"
#include "emu/tools/fuzz/tolerance.h"
#include "isa/amdgpu/decode.h"

#include <fnmatch.h>
#include <math.h>

/* The first pattern that matches counts. An approximate opcode with none, or with no float result, is held exactly. */
static const struct {
    const char *pattern;
    struct tolerance tolerance;
} bounds[] = {
    {"v_*_f64", {(1 << 29) + 1}}, /* AMD's bound on rcp, rsq and sqrt, and hexwave's */
    {"v_sin_*", {2, 0x1p-20}},    /* near a zero, no device keeps a relative bound */
    {"v_cos_*", {2, 0x1p-20}},
    {"v_cvt_*", {1}},
    {"v_*mma[c_]*", {1}},
    {"v_dot2_*", {1}},
    {"v_*f16", {1}},
    {"v_*_f32", {2}},
};

/* The registers of one operand of one wave, as a row of elements for each lane. */
struct elements {
    uint32_t location;
    unsigned bits, count, lanes;
};

struct comparison {
    const struct amdgpu_operation *operation;
    const char *name;
    struct float_format format;
    struct tolerance tolerance;
    bool is_matrix;
    const struct fuzz_case *test, *wanted;
    struct fuzz_case *given;
    /* A variant of the case that shows what an answer does not, and the reference's answer to it. */
    struct fuzz_case probe, probed;
};

/* A mnemonic's first type is its result's. False if that is no float. */
static bool find_format(struct comparison *comparison)
{
    const struct {
        const char *name;
        struct float_format format;
    } types[] = {{"_f64", FORMAT_F64},  {"_f32", FORMAT_F32},
                 {"_f16", FORMAT_F16},  {"_bf16", FORMAT_BF16},
                 {"_bf8", FORMAT_E5M2}, {"_fp8", comparison->operation->clamp ? FORMAT_E5M3 : FORMAT_E4M3},
                 {"_fp6", FORMAT_E2M3}, {"_bf6", FORMAT_E3M2},
                 {"_fp4", FORMAT_E2M1}};
    for (const char *rest = comparison->name; *rest && fnmatch("_[biu][0-9]*", rest, 0) != 0; rest++) {
        for (size_t i = 0; i < ARRAY_LEN(types); i++) {
            if (strncmp(rest, types[i].name, strlen(types[i].name)) == 0) {
                comparison->format = types[i].format;
                return true;
            }
        }
    }
    return false;
}

static bool find_bound(struct comparison *comparison)
{
    for (size_t i = 0; i < ARRAY_LEN(bounds); i++) {
        if (fnmatch(bounds[i].pattern, comparison->name, 0) == 0) {
            comparison->tolerance = bounds[i].tolerance;
            return find_format(comparison);
        }
    }
    return false;
}

/* Has no lanes unless the operand lies in locations. */
static struct elements elements_of(const struct fuzz_case *test, unsigned wave, const struct amdgpu_operand *operand,
                                   unsigned bits)
{
    const struct fuzz_layout *layout = test->layout;
    unsigned index = operand->index, count = operand->count * 32 / bits;
    if (operand->kind == OPERAND_SGPR && index != SGPR_NULL)
        return (struct elements){wave_location(layout, wave, index), bits, count, 1};
    if (layout_features(layout)->vgpr_msb)
        index += amdgpu_high_register_bits(fuzz_dword(test, wave_location(layout, wave, LOCATION_MODE), 0),
                                           operand->msb_field);
    bool exists = operand->kind == OPERAND_VGPR && index + operand->count <= vgprs_of(layout);
    return (struct elements){wave_location(layout, wave, LOCATION_V0 + index), bits, count,
                             exists ? layout->wave_size : 0};
}

static unsigned bits_of(struct float_format format)
{
    return !format.is_unsigned + format.exponent_bits + format.fraction_bits;
}

static struct elements results_of(const struct comparison *comparison, unsigned wave)
{
    return elements_of(comparison->test, wave, &comparison->operation->dst, bits_of(comparison->format));
}

static uint64_t read_element(const struct fuzz_case *test, struct elements elements, unsigned lane, unsigned index)
{
    unsigned first = index * elements.bits, location = elements.location + first / 32;
    uint64_t high = first % 32 + elements.bits > 32 ? fuzz_dword(test, location + 1, lane) : 0;
    return (high << 32 | fuzz_dword(test, location, lane)) >> first % 32 & low_bits(elements.bits);
}

static void write_element(struct fuzz_case *test, struct elements elements, unsigned lane, unsigned index,
                          uint64_t value)
{
    unsigned first = index * elements.bits, location = elements.location + first / 32;
    uint64_t change = (read_element(test, elements, lane, index) ^ value) << first % 32;
    fuzz_location(test, location)[lane] ^= (uint32_t)change;
    if (change >> 32)
        fuzz_location(test, location + 1)[lane] ^= change >> 32;
}

/* Each element becomes (element & kept) ^ flipped. */
static void alter_elements(struct fuzz_case *test, struct elements elements, uint64_t kept, uint64_t flipped)
{
    for (unsigned lane = 0; lane < elements.lanes; lane++)
        for (unsigned i = 0; i < elements.count; i++)
            write_element(test, elements, lane, i, (read_element(test, elements, lane, i) & kept) ^ flipped);
}

static struct matrix_form form_of(const struct comparison *comparison)
{
    return matrix_form_of(comparison->operation, layout_features(comparison->test->layout));
}

static void clear_signs(struct comparison *comparison, unsigned wave, unsigned source, unsigned bits)
{
    struct elements elements = elements_of(comparison->test, wave, &comparison->operation->src[source], bits);
    alter_elements(&comparison->probe, elements, low_bits(bits - 1), 0);
}

/* Makes the probe compute |C| + |A| |B|. C's neg_hi takes its magnitude, which also serves for a constant. */
static void probe_magnitudes(struct comparison *comparison, unsigned wave)
{
    const struct amdgpu_operation *operation = comparison->operation;
    const struct amdgpu_form *encoding = &amdgpu_forms[amdgpu_rows[operation->row].form];
    struct encoder encoder = {0};
    memcpy(encoder.words, comparison->probe.code, comparison->probe.code_size);
    for (unsigned i = 0; i < encoding->operand_count; i++) {
        const struct amdgpu_operand_form *operand = &amdgpu_operand_forms[encoding->first_operand + i];
        if (operand->neg_bit)
            encoder_set_bits(&encoder, (struct amdgpu_bits){operand->neg_bit, 1}, 0);
        if (operand->neg_high_bit)
            encoder_set_bits(&encoder, (struct amdgpu_bits){operand->neg_high_bit, 1},
                             operand->member == MEMBER(src[2]));
    }
    memcpy(comparison->probe.code, encoder.words, comparison->probe.code_size);

    struct matrix_form form = form_of(comparison);
    const enum dot_type types[] = {form.a, form.b, form.c};
    const uint8_t scale_types[] = {operation->matrix.a_scale_format, operation->matrix.b_scale_format};
    for (unsigned i = 0; i < ARRAY_LEN(types); i++)
        clear_signs(comparison, wave, i, dot_type_bits(types[i]));
    for (unsigned i = 0; i < ARRAY_LEN(scale_types); i++)
        if (form.arithmetic == MATRIX_SCALED && scale_types[i] == SCALE_E4M3)
            clear_signs(comparison, wave, ARRAY_LEN(types) + i, 8);
}

/* EXEC, DPP and the selects of halves and bytes all leave elements out. One that is left out keeps any old value. */
static void probe_writes(struct comparison *comparison, unsigned wave)
{
    struct elements results = results_of(comparison, wave);
    alter_elements(&comparison->probe, results, UINT64_MAX, low_bits(results.bits));
}

static bool is_written(const struct comparison *comparison, struct elements results, unsigned lane, unsigned index)
{
    return read_element(comparison->wanted, results, lane, index) !=
               read_element(comparison->test, results, lane, index) ||
           read_element(&comparison->probed, results, lane, index) !=
               read_element(&comparison->probe, results, lane, index);
}

static void forgive(struct comparison *comparison, struct elements results, unsigned lane, unsigned index,
                    struct tolerance tolerance)
{
    uint64_t wanted = read_element(comparison->wanted, results, lane, index);
    if (fuzz_is_near(comparison->format, wanted, read_element(comparison->given, results, lane, index), tolerance))
        write_element(comparison->given, results, lane, index, wanted);
}

/* A lone result narrower than its register is the lowest element that is written: any other is a fill of zeros. */
static void forgive_lanes(struct comparison *comparison, unsigned wave)
{
    struct elements results = results_of(comparison, wave);
    unsigned most = strstr(comparison->name, "pk") ? results.count : 1;
    for (unsigned lane = 0; lane < results.lanes; lane++) {
        for (unsigned i = 0, found = 0; i < results.count && found < most; i++) {
            if (is_written(comparison, results, lane, i)) {
                forgive(comparison, results, lane, i, comparison->tolerance);
                found++;
            }
        }
    }
}

/* Each of two sums in f32 may be off by 2^-24 of the magnitudes for each product, or by an underflow. */
static void forgive_sums(struct comparison *comparison, unsigned wave)
{
    struct matrix_form form = form_of(comparison);
    struct elements results = results_of(comparison, wave);
    struct tolerance tolerance = comparison->tolerance;
    for (unsigned lane = 0; lane < results.lanes; lane++) {
        for (unsigned i = 0; i < form.blocks * form.rows * form.columns / form.lanes; i++) {
            double magnitudes = fuzz_magnitude(comparison->format, read_element(&comparison->probed, results, lane, i));
            tolerance.absolute = form.products * (0x1p-23 * magnitudes + 0x1p-149);
            forgive(comparison, results, lane, i, tolerance);
        }
    }
}

/* The largest magnitude that a lane may read as one element of a source. DPP may bring any lane's. */
static double magnitude_of(const struct comparison *comparison, unsigned wave, unsigned lane, unsigned source,
                           struct float_format format, unsigned index)
{
    const struct amdgpu_operand *operand = &comparison->operation->src[source];
    const struct elements elements = elements_of(comparison->test, wave, operand, bits_of(format));
    if (elements.lanes == 0)
        return fuzz_magnitude(format, operand->value >> index * elements.bits & low_bits(elements.bits));
    const bool is_any = elements.lanes == 1 || (source == 0 && comparison->operation->dpp.kind != DPP_NONE);
    double largest = 0;
    for (unsigned other = is_any ? 0 : lane; other < (is_any ? elements.lanes : lane + 1); other++)
        largest = fmax(largest, fuzz_magnitude(format, read_element(comparison->test, elements, other, index)));
    return largest;
}

/* Terms may cancel, so the bound follows their magnitudes. */
static void forgive_dot_products(struct comparison *comparison, unsigned wave)
{
    const struct amdgpu_operand *sources = comparison->operation->src;
    const struct float_format factor = strstr(comparison->name, "_bf16") ? FORMAT_BF16 : FORMAT_F16;
    const struct elements results = results_of(comparison, wave);
    struct tolerance tolerance = comparison->tolerance;
    for (unsigned lane = 0; lane < results.lanes; lane++) {
        const double low = magnitude_of(comparison, wave, lane, 0, factor, sources[0].high) *
                           magnitude_of(comparison, wave, lane, 1, factor, sources[1].high),
                     high = magnitude_of(comparison, wave, lane, 0, factor, sources[0].high_for_high) *
                            magnitude_of(comparison, wave, lane, 1, factor, sources[1].high_for_high);
        tolerance.absolute = 0x1p-20 * (low + high + magnitude_of(comparison, wave, lane, 2, FORMAT_F32, 0));
        if (is_written(comparison, results, lane, 0))
            forgive(comparison, results, lane, 0, tolerance);
    }
}

static void compare(struct comparison *comparison, struct fuzz_machine *reference)
{
    unsigned waves = comparison->test->layout->setting;
    fuzz_case_copy(&comparison->probe, comparison->test);
    for (unsigned wave = 0; wave < waves; wave++)
        (comparison->is_matrix ? probe_magnitudes : probe_writes)(comparison, wave);
    fuzz_machine_answer(reference, &comparison->probe, &comparison->probed);
    for (unsigned wave = 0; wave < waves && comparison->probed.status == HEXWAVE_OK; wave++)
        (comparison->is_matrix                ? forgive_sums
         : strstr(comparison->name, "_dot2_") ? forgive_dot_products
                                              : forgive_lanes)(comparison, wave);
}

void amdgpu_forgive_last_bits(struct fuzz_machine *reference, const struct fuzz_case *test,
                              const struct fuzz_case *wanted, struct fuzz_case *given)
{
    const struct fuzz_layout *layout = test->layout;
    struct amdgpu_instruction instruction;
    if (!amdgpu_decode(layout_features(layout), test->code, test->code_size, &instruction))
        return;
    unsigned opcode = instruction.operations[0].opcode;
    struct comparison comparison = {
        .operation = instruction.operations,
        .name = amdgpu_opcodes[opcode].name,
        .is_matrix = amdgpu_opcode_class(layout->target, instruction.operations[0].mnemonic) == OPCODE_MATRIX,
        .test = test,
        .wanted = wanted,
        .given = given};
    hexwave_error unread;
    if (find_bound(&comparison) && fuzz_case_init(&comparison.probe, test->layout, &unread) &&
        fuzz_case_init(&comparison.probed, test->layout, &unread))
        compare(&comparison, reference);
    fuzz_case_free(&comparison.probe);
    fuzz_case_free(&comparison.probed);
}

/* With no tolerance, a NaN is all that is near another value. */
static void forgive_nans(struct comparison *comparison, struct elements elements)
{
    for (unsigned lane = 0; lane < elements.lanes; lane++)
        for (unsigned i = 0; i < elements.count; i++)
            forgive(comparison, elements, lane, i, (struct tolerance){0});
}

static void forgive_nans_in_memory(struct comparison *comparison, uint32_t location)
{
    unsigned bits = bits_of(comparison->format);
    uint32_t *given = fuzz_location(comparison->given, location);
    for (size_t first = 0; first < 8 * (size_t)comparison->test->layout->locations[location].size; first += bits) {
        uint32_t dword = first / 32;
        uint64_t wanted = fuzz_dword(comparison->wanted, location, dword), other = 0;
        wanted = bits > 32 ? wanted | (uint64_t)fuzz_dword(comparison->wanted, location, dword + 1) << 32
                           : wanted >> first % 32 & low_bits(bits);
        memcpy(&other, (uint8_t *)given + first / 8, bits / 8);
        if (fuzz_is_near(comparison->format, wanted, other, (struct tolerance){0}))
            memcpy((uint8_t *)given + first / 8, &wanted, bits / 8);
    }
}

void amdgpu_forgive_nan_payloads(const struct fuzz_case *test, const struct fuzz_case *wanted, struct fuzz_case *given)
{
    const struct fuzz_layout *layout = test->layout;
    struct amdgpu_instruction instruction;
    if (!amdgpu_decode(layout_features(layout), test->code, test->code_size, &instruction) ||
        instruction.size != test->code_size)
        return;
    for (const struct amdgpu_operation *operation = instruction.operations;
         operation < instruction.operations + instruction.count; operation++) {
        struct comparison comparison = {operation, amdgpu_opcodes[operation->opcode].name, .test = test,
                                        .wanted = wanted, .given = given};
        if (!find_format(&comparison))
            continue;
        for (unsigned wave = 0; wave < layout->setting; wave++)
            forgive_nans(&comparison, results_of(&comparison, wave));
        for (uint32_t location = memory_location(layout);
             memory_of(operation->opcode)->action == ACTION_ATOMIC && location < discard_location(layout); location++)
            forgive_nans_in_memory(&comparison, location);
    }
}
