#include "emu/api/compiler.h"

#include "emu/api/clang.h"
#include "emu/api/guests.h"
#include "emu/api/scratch.h"
#include "emu/api/source_inputs.h"
#include "emu/api/source_target.h"
#include "emu/support/elf_file.h"
#include "emu/support/error.h"
#include "emu/support/target_name.h"
#include "isa/target.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const char libclc[] = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";

enum dialect { OPENCL, HIP, PLAIN_C, IR, ASSEMBLY, ASSEMBLY_WITH_CPP, NOT_SOURCE };

/* To clang, .C and .S are other languages than .c and .s. */
static enum dialect dialect_of(const char *path)
{
    static const char *const suffixes[] = {".cl", ".hip", ".c", ".ll", ".s", ".S"};
    enum dialect dialect = OPENCL;
    while (dialect != NOT_SOURCE && (dialect <= HIP ? strcasecmp : strcmp)(path_suffix(path), suffixes[dialect]) != 0)
        dialect++;
    return dialect;
}

bool hexwave_is_source(const char *path) { return dialect_of(path) != NOT_SOURCE; }

struct build {
    struct scratch scratch;
    const char *path;
    enum dialect dialect;
    const hexwave_module_options *options;
    struct string_list clang;
    struct statement flags, file;

    const char *target_id;
    const struct target *target;
    unsigned hvx_length; /* 0 while nothing states it */
    bool is_code_object_v4;
};

/* The command line */

static bool has_hvx(const struct build *build)
{
    const char *name = build->target->name;
    bool is_tiny_core = name[strlen(name) - 1] == 't';
    return build->target->guest == GUEST_HEXAGON && !is_tiny_core && !build->flags.has_no_hvx;
}

static void add_hexagon_flags(struct string_list *command, const struct build *build)
{
    STRING_LIST_ADD(command, "--target=hexagon", "-c", "-ffreestanding", "-fbuiltin");
    string_list_add(command, "-mcpu=%s", build->target_id);
    if (!has_hvx(build))
        return;
    bool is_as_stated = strcmp(build->target_id, build->file.target_id) == 0;
    if (is_as_stated && build->file.hvx_version)
        string_list_add(command, "-mhvx=v%u", build->file.hvx_version);
    else
        string_list_add(command, "-mhvx");
    string_list_add(command, "-mhvx-length=%ub", build->hvx_length ? build->hvx_length : 128);
    if (build->file.has_hvx_ieee_fp)
        string_list_add(command, "-mhvx-ieee-fp");
}

static void add_amdgpu_flags(struct string_list *command, const struct build *build)
{
    string_list_add(command, "-nogpulib");
    if (build->is_code_object_v4)
        string_list_add(command, "-DHEXWAVE_CODE_OBJECT_V4");
    if (build->dialect == HIP) {
        STRING_LIST_ADD(command, "-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-isystem",
                        build->scratch.folder, "-include");
        string_list_add(command, "%s/hip/keywords.h", build->scratch.folder);
        string_list_add(command, "--offload-arch=%s", build->target_id);
        return;
    }
    string_list_add(command, "--target=amdgcn-amd-amdhsa");
    string_list_add(command, "-mcpu=%s", build->target_id);
    if (build->dialect == OPENCL) {
        STRING_LIST_ADD(command, "-x", "cl", "-cl-std=CL2.0", "-cl-kernel-arg-info", "-include");
        string_list_add(command, "%s/prologue.h", build->scratch.folder);
        if (access(libclc, R_OK) == 0) /* without it, clang names each library function that the kernel lacks */
            STRING_LIST_ADD(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc);
    }
}

/* The user's flags come last, so that they win. One that clang has no use for is an error. */
static struct string_list command_for(const struct build *build)
{
    struct string_list command = {0};
    char rule[PATH_MAX];
    string_list_extend(&command, (const char *const *)build->clang.items);
    STRING_LIST_ADD(&command, "-Werror=unused-command-line-argument", "--start-no-unused-arguments", "-O2", "-g",
                    "-fno-crash-diagnostics", "-Wno-override-module");
    /* The driver drops -MD from a HIP device compile. */
    STRING_LIST_ADD(&command, "-Xclang", "-dependency-file", "-Xclang", scratch_path(&build->scratch, "rule", rule),
                    "-Xclang", "-MT", "-Xclang", "object", "-Xclang", "-sys-header-deps");
    if (build->target->guest == GUEST_HEXAGON)
        add_hexagon_flags(&command, build);
    else
        add_amdgpu_flags(&command, build);
    string_list_add(&command, "--end-no-unused-arguments");
    for (const char *const *flag = build->options->compiler_flags; flag && *flag; flag++)
        if (!is_processor_flag(*flag))
            string_list_add(&command, "%s", *flag);
    return command;
}

/* The target */

static const char *default_target(const struct build *build)
{
    if (build->dialect <= PLAIN_C)
        return build->dialect == PLAIN_C ? "hexagonv73" : "gfx1250";
    return *build->file.triple_processor ? build->file.triple_processor : NULL;
}

static bool triple_is_for(const char *triple, enum guest guest)
{
    const char *prefix = guest == GUEST_HEXAGON ? "hexagon" : "amdg"; /* amdgcn, or amdgpu after LLVM 22 */
    return !*triple || strncmp(triple, prefix, strlen(prefix)) == 0;
}

/* Code for a generic processor stays as it is, and the loader judges whether it suits the target. */
static bool file_suits(const struct build *build, const char *asked)
{
    const struct target *target = target_of_id(asked);
    return strstr(build->file.target_id, "-generic") ||
           (target && target_id_names(build->file.target_id, target->name));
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
    if (given && *flagged && !target_id_names(flagged, given))
        return refuse_flagged_target(build, flagged, error);
    const char *asked = *flagged ? flagged : given;
    build->target_id = *stated && (!asked || file_suits(build, asked)) ? stated : asked ? asked : default_target(build);
    if (!triple_is_for(build->file.triple, GUEST_AMDGPU) && !triple_is_for(build->file.triple, GUEST_HEXAGON))
        return fail(error, HEXWAVE_BAD_INPUT, "%s is for %s, not AMDGPU or Hexagon", build->path, build->file.triple);
    if (!build->target_id)
        return fail(error, HEXWAVE_BAD_INPUT, "%s does not state one target: give --target", build->path);
    build->target = target_of_id(build->target_id);
    if (!build->target)
        return find_target(build->target_id, error) != NULL;
    if (build->target->guest == GUEST_HEXAGON && build->dialect <= HIP)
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
    const struct statement *file = &build->file, *flags = &build->flags;
    if (!triple_is_for(file->triple, build->target->guest) ||
        (*file->target_id && !file_suits(build, build->target_id) && !is_for_earlier_hexagon(build)))
        return refuse_other_target(build, error);
    if (build->options->target && build->target->guest == GUEST_HEXAGON && file->hvx_version > build->target->version)
        return fail(error, HEXWAVE_BAD_INPUT, "%s is for HVX v%u, which %s lacks: leave out the target", build->path,
                    file->hvx_version, build->target_id);
    if (file->wave_size && flags->wave_size && file->wave_size != flags->wave_size)
        return fail(error, HEXWAVE_BAD_INPUT, "%s is for wave%u, but the compiler's flags say wave%u", build->path,
                    file->wave_size, flags->wave_size);
    return true;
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
static bool read_c(const struct build *build, struct statement *stated, hexwave_error *error)
{
    char path[PATH_MAX];
    struct string_list command = command_for(build);
    STRING_LIST_ADD(&command, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-g0", "-Qunused-arguments");
    bool done = run_clang(&command, build->path, scratch_path(&build->scratch, "front.ll", path), false, error) &&
                read_ir(path, stated, error);
    string_list_free(&command);
    return done;
}

/* What does not compile for 128-byte vectors, and does for 64-byte ones, is written for those. */
static bool read_c_at_either_length(struct build *build, hexwave_error *error)
{
    struct statement stated;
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

static bool mentions_hvx_length(const struct string_list *paths)
{
    static const char macro[] = "__HVX_LENGTH__";
    bool found = false;
    for (size_t i = 0; !found && i < paths->count; i++) {
        struct file file = {0};
        found = file_open(paths->items[i], &file, &(hexwave_error){0}) &&
                memmem(file.bytes, file.size, macro, strlen(macro));
        file_close(&file);
    }
    return found;
}

/* Assembly has no way to state a length, which leaves it to the loader. */
static bool choose_hvx_length(struct build *build, hexwave_error *error)
{
    if (!require_hvx_length(build, build->flags.hvx_length, "the compiler's flags", error))
        return false;
    if (!has_hvx(build) || build->dialect >= ASSEMBLY)
        return true;
    if ((build->dialect == PLAIN_C && !read_c_at_either_length(build, error)) ||
        !require_hvx_length(build, build->file.hvx_length, "the functions' target features", error) ||
        !require_hvx_length(build, build->file.intrinsic_length, "the intrinsics in the source", error))
        return false;
    if (!build->hvx_length)
        build->hvx_length = build->file.widest_vector == 64 ? 64 : 128;
    return true;
}

/* Compiling */

static bool check_flags(const struct build *build, bool *asks_for_warnings, hexwave_error *error)
{
    for (const char *const *flags = build->options->compiler_flags; flags && *flags; flags++) {
        if (build->dialect == IR && is_front_end_flag(*flags))
            return fail(error, HEXWAVE_BAD_INPUT, "%s does nothing to IR: give it when the IR is generated", *flags);
        if (strcmp(*flags, "-o") == 0)
            return fail(error, HEXWAVE_BAD_INPUT, "the object is not kept, so leave out the compiler flag -o");
        *asks_for_warnings |= (strncmp(*flags, "-W", 2) == 0 && strncmp(*flags, "-Wno-", 5) != 0) ||
                              strncmp(*flags, "-R", 2) == 0 || strcmp(*flags, "-pedantic") == 0 ||
                              strcmp(*flags, "-v") == 0;
    }
    return true;
}

static bool make_object(const struct build *build, bool shows_warnings, struct file *object, hexwave_error *error)
{
    char path[PATH_MAX];
    struct string_list command = command_for(build);
    bool done =
        run_clang(&command, build->path, scratch_path(&build->scratch, "object", path), shows_warnings, error) &&
        file_open(path, object, error);
    string_list_free(&command);
    unlink(path);
    bool involves_gpu = build->target->guest == GUEST_AMDGPU || is_gpu_target(build->file.target_id);
    if (!done && involves_gpu && *build->file.target_id && !file_suits(build, build->target_id))
        refuse_other_target(build, error); /* in place of an error for each directive */
    if (!done && build->dialect == HIP && strstr(error->message, "symbol: __oc"))
        error_add(error, "\n  that is in AMD's device library: compile with ROCm's headers, and run the result");
    return done;
}

/* No macro gives the code object version, and the bundled headers read hidden arguments, whose layout follows it. */
static bool remake_if_code_object_v4(struct build *build, struct file *object, hexwave_error *error)
{
    build->is_code_object_v4 = build->dialect <= HIP && object->size > EI_ABIVERSION &&
                               object->bytes[EI_ABIVERSION] == ELFABIVERSION_AMDGPU_HSA_V4;
    if (!build->is_code_object_v4)
        return true;
    file_close(object);
    return make_object(build, false, object, error);
}

/* Only clang's preprocessor skips a byte order mark, so IR and plain assembly go through a copy that has none. */
static bool drop_byte_order_mark(struct build *build, char copy[PATH_MAX], hexwave_error *error)
{
    struct file whole;
    if (!file_open(build->path, &whole, error))
        return false;
    bool done = true;
    if ((build->dialect == IR || build->dialect == ASSEMBLY) && file_as_text(whole).size != whole.size) {
        done = scratch_write(&build->scratch, basename(build->path), file_as_text(whole), copy, error);
        build->path = copy;
    }
    file_close(&whole);
    return done;
}

static bool read_source(struct build *build, hexwave_error *error)
{
    if (build->dialect == IR)
        return read_ir(build->path, &build->file, error);
    return build->dialect < ASSEMBLY || read_assembly(build->path, &build->file, error);
}

static bool run_build(struct build *build, struct compilation *compilation, hexwave_error *error)
{
    const char *const *flags = build->options->compiler_flags;
    char copy[PATH_MAX], rule[PATH_MAX];
    bool shows_warnings = false;
    string_list_add(&compilation->inputs, "%s", build->path);
    build->flags = read_flags(flags, build->options->target);
    add_newest_clang(&build->clang);
    if (!check_flags(build, &shows_warnings, error) || !drop_byte_order_mark(build, copy, error) ||
        !read_source(build, error) || !choose_target(build, error) ||
        (build->dialect == IR && !check_ir_target(build, error)) || !choose_hvx_length(build, error) ||
        (build->dialect <= HIP && !scratch_write_headers(&build->scratch, flags, error)) ||
        !make_object(build, shows_warnings, &compilation->object, error) ||
        !remake_if_code_object_v4(build, &compilation->object, error))
        return false;

    add_prerequisites(&compilation->inputs, scratch_path(&build->scratch, "rule", rule));
    add_assembler_includes(&compilation->inputs, flags);
    if (!build->hvx_length && build->dialect == ASSEMBLY_WITH_CPP && mentions_hvx_length(&compilation->inputs))
        build->hvx_length = 128;
    add_named_files(&compilation->inputs, flags);

    compilation->options = *build->options;
    compilation->options.compiler_flags = NULL;
    compilation->options.hvx_length = build->hvx_length;
    if (build->dialect >= ASSEMBLY && *build->flags.target_id) /* or the file's .attribute would outrank the flag */
        compilation->options.target = build->target->name;
    return !compilation->inputs.out_of_memory || fail_no_memory(error);
}

/* With `text`, the path is only the name to give it. */
static bool compile_source(const char *path, const char *text, const hexwave_module_options *options,
                           struct compilation *compilation, hexwave_error *error)
{
    struct build build = {.dialect = dialect_of(path), .options = options, .hvx_length = options->hvx_length};
    if (!scratch_create(&build.scratch, error))
        return false;
    char written[PATH_MAX];
    build.path = text ? written : path;
    *compilation = (struct compilation){0};
    bool done = (!text || scratch_write(&build.scratch, path, (struct file){(const uint8_t *)text, strlen(text)},
                                        written, error)) &&
                run_build(&build, compilation, error);
    if (!done)
        compilation_free(compilation);
    string_list_free(&build.clang);
    scratch_remove(&build.scratch);
    return done;
}

bool compile(const char *path, const hexwave_module_options *options, struct compilation *compilation,
             hexwave_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, HEXWAVE_BAD_INPUT, "cannot read %s: source must be a regular file", path);
    return compile_source(path, NULL, options, compilation, error);
}

bool compile_text(const char *text, const char *language, const hexwave_module_options *options,
                  struct compilation *compilation, hexwave_error *error)
{
    char name[16];
    snprintf(name, sizeof name, "source.%s", language);
    if (strpbrk(language, "./") || !hexwave_is_source(name))
        return fail(error, HEXWAVE_BAD_INPUT, "the language is cl, hip, c, ll or s, not '%s'", language);
    return compile_source(name, text, options, compilation, error);
}

void compilation_free(struct compilation *compilation)
{
    file_close(&compilation->object);
    string_list_free(&compilation->inputs);
}
