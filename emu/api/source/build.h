/* One compile in progress, which the files of this folder share. */
#pragma once

#include "emu/api/source/stated_target.h"
#include "emu/api/source/temp_dir.h"
#include "emu/support/string_list.h"

#include <string.h>

enum language { OPENCL, HIP, PLAIN_C, IR, ASSEMBLY, ASSEMBLY_WITH_CPP, NOT_SOURCE };

struct build {
    struct temp_dir temp;
    const char *path;
    enum language language;
    const hexwave_module_options *options;
    struct string_list clang;
    struct stated_target flags, file;

    const char *target_id;
    const struct target *target;
    unsigned hvx_length, wave_size; /* each 0 while nothing states it */
    bool is_code_object_v4;
};

static inline bool has_hvx(const struct build *build)
{
    const char *name = build->target->name;
    bool is_tiny_core = name[strlen(name) - 1] == 't';
    return build->target->guest == GUEST_HEXAGON && !is_tiny_core && !build->flags.has_no_hvx;
}

/* Reads what the file states, and settles the target, the wave size and the HVX length. */
bool choose_machine(struct build *build, hexwave_error *error);
/* If clang failed because the file is for another GPU, says that in place of an error for each directive. */
void blame_other_target(const struct build *build, hexwave_error *error);

/* All but the source and the output. */
struct string_list clang_command(const struct build *build);
/* Writes the headers that the command names. */
bool write_bundled_headers(const struct build *build, hexwave_error *error);
