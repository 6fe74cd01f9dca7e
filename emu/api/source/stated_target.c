#include "emu/api/source/stated_target.h"

#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What follows the key's first occurrence, or NULL. */
static const char *past(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : NULL;
}

static unsigned number_at(const char *text) { return text ? (unsigned)strtoul(text, NULL, 10) : 0; }

static void copy_id(char id[MAX_TARGET_ID], const char *text)
{
    snprintf(id, MAX_TARGET_ID, "%.*s", (int)strcspn(text, ",\"' \t\r\n"), text);
}

bool same_processor(const char *a, const char *b)
{
    size_t length = strcspn(a, ":");
    return length == strcspn(b, ":") && strncmp(a, b, length) == 0;
}

/* Flags */

static const char *offload_list(const char *flag)
{
    const char *list = after_prefix(flag, "--offload-arch=");
    return list ? list : after_prefix(flag, "--cuda-gpu-arch=");
}

static bool is_hexagon_version_flag(const char *flag)
{
    return after_prefix(flag, "-mv") && isdigit((unsigned char)flag[3]);
}

bool is_processor_flag(const char *flag)
{
    return after_prefix(flag, "-mcpu=") || is_hexagon_version_flag(flag) || offload_list(flag);
}

bool is_front_end_flag(const char *flag)
{
    static const char *const prefixes[] = {
        "-D",      "-U",          "-include",      "-std=",         "-cl-",
        "-fgpu-",  "-ffast-math", "-ffinite-math", "-funsafe-math", "-fdenormal-fp-math",
        "-fwrapv", "-fsanitize"};
    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
        if (after_prefix(flag, prefixes[i]))
            return true;
    return false;
}

static void choose_offload_arch(char chosen[MAX_TARGET_ID], const char *list, const char *wanted)
{
    for (; list; list = past(list, ",")) {
        char id[MAX_TARGET_ID];
        copy_id(id, list);
        struct target_id device = target_id_named(wanted ? wanted : ""), built = target_id_named(id);
        bool is_wanted = device.target && device.target == built.target && target_id_runs(device, built);
        if (!*chosen || is_wanted || (!target_of_id(chosen) && built.target))
            copy_id(chosen, id);
    }
}

struct stated_target read_flags(const char *const *flags, const char *wanted)
{
    struct stated_target stated = {0};
    for (; flags && *flags; flags++) {
        const char *flag = *flags, *cpu = after_prefix(flag, "-mcpu=");
        if (cpu && *cpu != 'v')
            copy_id(stated.target_id, cpu);
        else if (cpu || is_hexagon_version_flag(flag))
            snprintf(stated.target_id, MAX_TARGET_ID, "hexagon%s", cpu ? cpu : after_prefix(flag, "-m"));
        else if (offload_list(flag))
            choose_offload_arch(stated.target_id, offload_list(flag), wanted);
        else if (strcasecmp(flag, "-mhvx-length=64b") == 0 || strcasecmp(flag, "-mhvx-length=128b") == 0)
            stated.hvx_length = number_at(past(flag, "="));
        else if (strncasecmp(flag, "-mhvx=v", strlen("-mhvx=v")) == 0)
            stated.hvx_version = number_at(flag + strlen("-mhvx=v"));
        else if (strcmp(flag, "-mno-hvx") == 0)
            stated.has_no_hvx = true;
        else if (strcmp(flag, "-mwavefrontsize64") == 0)
            stated.wave_size = 64;
        else if (strcmp(flag, "-mno-wavefrontsize64") == 0)
            stated.wave_size = 32;
    }
    return stated;
}

/* Files */

struct reading {
    struct stated_target *stated;
    const char *disagreement; /* what two lines state differently */
    bool has_audio;
};

static bool read_lines(const char *path, void (*read_line)(struct reading *, const char *), struct reading *reading,
                       hexwave_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_reading(error, path, errno);
    *reading->stated = (struct stated_target){0};
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0)
        for (char *rest = line, *part = strsep(&rest, "\r"); part; part = strsep(&rest, "\r"))
            read_line(reading, part + strspn(part, " \t"));
    free(line);
    fclose(file);
    return true;
}

static void state_target(struct reading *reading, const char *text)
{
    char id[MAX_TARGET_ID], *stated = reading->stated->target_id;
    copy_id(id, text);
    if (*stated && strcmp(stated, id) != 0)
        reading->disagreement = "processors";
    else
        copy_id(stated, id);
}

static void state_hvx_length(struct reading *reading, unsigned *stated, unsigned length)
{
    if (*stated && *stated != length)
        reading->disagreement = "HVX lengths";
    *stated = length;
}

static void read_features(struct reading *reading, const char *features)
{
    struct stated_target *stated = reading->stated;
    if (past(features, "+wavefrontsize"))
        stated->wave_size = number_at(past(features, "+wavefrontsize"));
    for (const char *at = past(features, "+hvx-length"); at; at = past(at, "+hvx-length"))
        state_hvx_length(reading, &stated->hvx_length, number_at(at));
    for (const char *at = past(features, "+hvxv"); at; at = past(at, "+hvxv"))
        if (number_at(at) > stated->hvx_version)
            stated->hvx_version = number_at(at);
}

/* Of a type such as <16 x i32>, from after its bracket; 0 for any other text. */
static unsigned vector_bytes(const char *text)
{
    static const struct {
        const char *name;
        unsigned bytes;
    } elements[] = {{"i8>", 1},   {"i16>", 2},    {"i32>", 4},   {"i64>", 8},
                    {"half>", 2}, {"bfloat>", 2}, {"float>", 4}, {"double>", 8}};
    const char *element = after_prefix(text + strspn(text, "0123456789"), " x ");
    for (size_t i = 0; element && i < ARRAY_LEN(elements); i++)
        if (after_prefix(element, elements[i].name))
            return number_at(text) * elements[i].bytes;
    return 0;
}

static void read_triple(struct stated_target *stated, const char *triple)
{
    char major[3], minor[3];
    copy_id(stated->triple, triple);
    if (sscanf(triple, "amdgpu%2[0-9].%2[0-9a-f]", major, minor) == 2)
        snprintf(stated->triple_processor, MAX_TARGET_ID, "gfx%s%s", major, minor);
}

static void read_ir_line(struct reading *reading, const char *line)
{
    struct stated_target *stated = reading->stated;
    if (*line == ';')
        return;
    if (after_prefix(line, "target triple") && past(line, "\""))
        read_triple(stated, past(line, "\""));
    const char *cpu = past(line, "\"target-cpu\"=\""), *features = past(line, "\"target-features\"=\"");
    if (cpu && *cpu != '"')
        state_target(reading, cpu);
    if (features)
        read_features(reading, features);
    const char *intrinsic = past(line, "@llvm.hexagon.V6.");
    if (intrinsic)
        state_hvx_length(reading, &stated->intrinsic_length, strstr(intrinsic, ".128B") ? 128 : 64);
    for (const char *at = past(line, "<"); at; at = past(at, "<"))
        if (vector_bytes(at) > stated->widest_vector)
            stated->widest_vector = vector_bytes(at);
}

bool read_ir(const char *path, struct stated_target *stated, hexwave_error *error)
{
    struct reading reading = {stated};
    return read_lines(path, read_ir_line, &reading, error) &&
           (!reading.disagreement ||
            fail(error, HEXWAVE_BAD_INPUT, "the source has code for different %s: keep one", reading.disagreement));
}

/* A tag of .hexagon.attributes goes by its number or its name. */
static void read_attribute(struct reading *reading, const char *text)
{
    enum { ARCH = 4, HVX_ARCH, HVX_IEEE_FP, AUDIO = 9 };
    static const char *const names[] = {
        [ARCH] = "arch", [HVX_ARCH] = "hvx_arch", [HVX_IEEE_FP] = "hvx_ieeefp", [AUDIO] = "audio"};
    text += strspn(text, " \t");
    unsigned tag = number_at(text), value = number_at(past(text, ","));
    for (unsigned i = 0; i < ARRAY_LEN(names); i++)
        if (names[i] && after_prefix(after_prefix(text, "Tag_") ?: text, names[i]))
            tag = i;
    char processor[MAX_TARGET_ID];
    snprintf(processor, sizeof processor, "hexagonv%u", value);
    if (tag == ARCH)
        state_target(reading, processor);
    else if (tag == HVX_ARCH)
        reading->stated->hvx_version = value;
    else if (tag == HVX_IEEE_FP)
        reading->stated->has_hvx_ieee_fp = value;
    else if (tag == AUDIO)
        reading->has_audio = value;
}

/* The directive may also take an expression, which states nothing here. */
static void state_wave_size(struct reading *reading, const char *is_wave32)
{
    is_wave32 += strspn(is_wave32, " \t");
    if (isdigit((unsigned char)*is_wave32))
        reading->stated->wave_size = number_at(is_wave32) ? 32 : 64;
}

static void read_assembly_line(struct reading *reading, const char *line)
{
    if ((after_prefix(line, ".amdgcn_target") || after_prefix(line, "amdhsa.target:")) && strstr(line, "-gfx"))
        state_target(reading, strstr(line, "-gfx") + 1);
    else if (after_prefix(line, ".amdhsa_wavefront_size32"))
        state_wave_size(reading, after_prefix(line, ".amdhsa_wavefront_size32"));
    else if (after_prefix(line, ".attribute"))
        read_attribute(reading, after_prefix(line, ".attribute"));
}

bool read_assembly(const char *path, struct stated_target *stated, hexwave_error *error)
{
    struct reading reading = {stated};
    if (!read_lines(path, read_assembly_line, &reading, error))
        return false;
    if (reading.disagreement)
        *stated = (struct stated_target){0};
    /* Only the audio instructions tell a tiny core. */
    char tiny[MAX_TARGET_ID + 1];
    snprintf(tiny, sizeof tiny, "%st", stated->target_id);
    if (reading.has_audio && !stated->hvx_version && target_named(tiny))
        copy_id(stated->target_id, tiny);
    return true;
}
