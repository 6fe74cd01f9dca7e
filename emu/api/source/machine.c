/* Settling what to compile for, from the options, the flags and the file, which must agree. */
#include "emu/api/guests.h"
#include "emu/api/source/build.h"
#include "emu/api/source/clang.h"
#include "emu/support/error.h"
#include "emu/support/target_name.h"
#include "emu/support/text.h"
#include "isa/amdgpu/features.h"

#include <string.h>

/* The target */

static const char *default_target(const struct build *build)
{
    if (build->language == PLAIN_C)
        return "hexagonv73";
    if (build->language <= HIP)
        return build->wave_size == 64 ? "gfx1201" : "gfx1250";
    return *build->file.triple_processor ? build->file.triple_processor : NULL;
}

static bool triple_is_for(const char *triple, enum guest guest)
{
    const char *prefix = guest == GUEST_HEXAGON ? "hexagon" : "amdg"; /* amdgcn, or amdgpu after LLVM 22 */
    return !*triple || has_prefix(triple, prefix);
}

/* Code for a generic processor stays as it is, and the loader judges whether it suits the target. */
static bool file_suits(const struct build *build, const char *asked)
{
    return strstr(build->file.target_id, "-generic") || same_processor(build->file.target_id, asked);
}

static bool refuse_other_target(const struct build *build, hexwave_error *error)
{
    return fail(error, HEXWAVE_BAD_INPUT, "%s is for %s, not %s: leave out the target, or generate the file again",
                build->path, *build->file.target_id ? build->file.target_id : build->file.triple, build->target_id);
}

static bool refuse_flagged_target(const struct build *build, const char *flagged, hexwave_error *error)
{
    return fail(error, HEXWAVE_BAD_INPUT, "the target is given as %s, but the compiler's flags say %s",
                build->options->target, flagged);
}

static bool choose_target(struct build *build, hexwave_error *error)
{
    const char *given = build->options->target, *flagged = build->flags.target_id, *stated = build->file.target_id;
    if (given && *flagged && !same_processor(flagged, given))
        return refuse_flagged_target(build, flagged, error);
    const char *asked = *flagged ? flagged : given;
    build->target_id = *stated && (!asked || file_suits(build, asked)) ? stated : asked ? asked : default_target(build);
    if (build->language == IR && asked && same_processor(asked, stated)) /* IR names no settings beside it */
        build->target_id = asked;
    if (!triple_is_for(build->file.triple, GUEST_AMDGPU) && !triple_is_for(build->file.triple, GUEST_HEXAGON))
        return fail(error, HEXWAVE_BAD_INPUT, "%s is for %s, not AMDGPU or Hexagon", build->path, build->file.triple);
    if (!build->target_id)
        return fail(error, HEXWAVE_BAD_INPUT, "%s does not state one target: give --target", build->path);
    build->target = target_of_id(build->target_id);
    if (!build->target)
        return hexwave_check_target(build->target_id, error);
    if (build->target->guest == GUEST_HEXAGON && build->language <= HIP)
        return fail(error, HEXWAVE_BAD_INPUT, "%s needs an AMDGPU target, not %s", build->path, build->target_id);
    if (given && build->target->guest == GUEST_HEXAGON && build->flags.hvx_version > build->target->version)
        return fail(error, HEXWAVE_BAD_INPUT, "the target is given as %s, but the compiler's flags say HVX v%u", given,
                    build->flags.hvx_version);
    return true;
}

/* A Hexagon runs the code of earlier versions. A flag, though, asks for the code to be compiled for its version. */
static bool is_for_earlier_hexagon(const struct build *build)
{
    const struct target *stated = target_of_id(build->file.target_id);
    return stated && stated->guest == GUEST_HEXAGON && build->target->guest == GUEST_HEXAGON &&
           stated->version < build->target->version && !*build->flags.target_id;
}

/* The attributes of IR's functions override clang's flags, so IR that has them cannot be retargeted. */
static bool check_ir_target(const struct build *build, hexwave_error *error)
{
    const struct stated_target *file = &build->file;
    if (!triple_is_for(file->triple, build->target->guest) ||
        (*file->target_id && !file_suits(build, build->target_id) && !is_for_earlier_hexagon(build)))
        return refuse_other_target(build, error);
    if (build->options->target && build->target->guest == GUEST_HEXAGON && file->hvx_version > build->target->version)
        return fail(error, HEXWAVE_BAD_INPUT, "%s is for HVX v%u, which %s lacks: leave out the target", build->path,
                    file->hvx_version, build->target_id);
    return true;
}

/* The wave size */

static bool choose_wave_size(struct build *build, hexwave_error *error)
{
    unsigned given = build->options->wave_size, flagged = build->flags.wave_size, stated = build->file.wave_size;
    if (given && flagged && given != flagged)
        return fail(error, HEXWAVE_BAD_INPUT, "the wave size is given as %u, but the compiler's flags say %u", given,
                    flagged);
    build->wave_size = given ? given : flagged ? flagged : stated;
    return !stated || stated == build->wave_size ||
           fail(error, HEXWAVE_BAD_INPUT, "%s is for wave%u, but %s wave%u", build->path, stated,
                given ? "the options say" : "the compiler's flags say", build->wave_size);
}

/* Builds for several GPUs give all of them -mno-wavefrontsize64, which means nothing to those without wave32. */
static bool check_wave_size(const struct build *build, hexwave_error *error)
{
    unsigned lanes = build->wave_size == 64 ? 64 : build->options->wave_size;
    return target_has_wave_size(build->target, lanes, error);
}

/* The HVX length */

static bool require_hvx_length(struct build *build, unsigned length, const char *witness, hexwave_error *error)
{
    if (!build->hvx_length)
        build->hvx_length = length;
    return !length || length == build->hvx_length ||
           fail(error, HEXWAVE_BAD_INPUT, "the HVX length is given as %u, but %s say %u", build->hvx_length, witness,
                length);
}

/* Runs the front end alone, and reads the IR that it gives. */
static bool read_c(const struct build *build, struct stated_target *stated, hexwave_error *error)
{
    char path[PATH_MAX];
    struct string_list command = clang_command(build);
    STRING_LIST_ADD(&command, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-g0", "-Qunused-arguments");
    bool done = run_clang(&command, build->path, temp_dir_path(&build->temp, "front.ll", path), false, error) &&
                read_ir(path, stated, error);
    string_list_free(&command);
    return done;
}

/* What does not compile for 128-byte vectors, and does for 64-byte ones, is written for those. */
static bool read_c_at_either_length(struct build *build, hexwave_error *error)
{
    struct stated_target stated;
    if (!read_c(build, &stated, error)) {
        if (build->hvx_length)
            return false;
        build->hvx_length = 64;
        if (!read_c(build, &stated, &(hexwave_error){0}))
            return false;
    }
    if (!build->hvx_length && stated.hvx_length == 128) /* hexwave's own flag, not the source's word */
        stated.hvx_length = 0;
    build->file = stated;
    return !build->options->target || !*stated.target_id || file_suits(build, build->target_id) ||
           refuse_flagged_target(build, stated.target_id, error); /* as a response file may give */
}

/* Assembly has no way to state a length, which leaves it to the loader. */
static bool choose_hvx_length(struct build *build, hexwave_error *error)
{
    if (!require_hvx_length(build, build->flags.hvx_length, "the compiler's flags", error))
        return false;
    if (!has_hvx(build) || build->language >= ASSEMBLY)
        return true;
    if ((build->language == PLAIN_C && !read_c_at_either_length(build, error)) ||
        !require_hvx_length(build, build->file.hvx_length, "the functions' target features", error) ||
        !require_hvx_length(build, build->file.intrinsic_length, "the intrinsics in the source", error))
        return false;
    if (!build->hvx_length)
        build->hvx_length = build->file.widest_vector == 64 ? 64 : 128;
    return true;
}

static bool read_source(struct build *build, hexwave_error *error)
{
    if (build->language == IR)
        return read_ir(build->path, &build->file, error);
    return build->language < ASSEMBLY || read_assembly(build->path, &build->file, error);
}

bool choose_machine(struct build *build, hexwave_error *error)
{
    return read_source(build, error) && choose_wave_size(build, error) && choose_target(build, error) &&
           check_wave_size(build, error) && (build->language != IR || check_ir_target(build, error)) &&
           choose_hvx_length(build, error);
}

void blame_other_target(const struct build *build, hexwave_error *error)
{
    bool involves_gpu = build->target->guest == GUEST_AMDGPU || is_gpu_target(build->file.target_id);
    if (involves_gpu && *build->file.target_id && !file_suits(build, build->target_id))
        refuse_other_target(build, error);
}
