/* The flags that clang gets, and the bundled headers that they bring in. */
#include "emu/api/source/build.h"
#include "emu/api/source/clang.h"
#include "emu/api/source/device_headers.h"
#include "isa/amdgpu/features.h"
#include "semantics/bits.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char libclc[] = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";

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

/* Where no register has the apertures, LLVM 22's functions look for them at a null pointer, from version 5 on. */
static bool needs_code_object_v4(const struct build *build)
{
    const struct amdgpu_features *features = features_of(build->target);
    return build->language <= HIP && features->sets_up_scratch && !features->memory_bases_register;
}

static void add_amdgpu_flags(struct string_list *command, const struct build *build)
{
    string_list_add(command, "-nogpulib");
    if (build->wave_size == 64)
        string_list_add(command, "-mwavefrontsize64");
    if (needs_code_object_v4(build))
        string_list_add(command, "-mcode-object-version=4");
    if (build->is_code_object_v4)
        string_list_add(command, "-DHEXWAVE_CODE_OBJECT_V4");
    if (build->language == HIP) {
        STRING_LIST_ADD(command, "-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-isystem",
                        build->temp.path, "-include");
        string_list_add(command, "%s/hip/keywords.h", build->temp.path);
        string_list_add(command, "--offload-arch=%s", build->target_id);
        return;
    }
    string_list_add(command, "--target=amdgcn-amd-amdhsa");
    string_list_add(command, "-mcpu=%s", build->target_id);
    if (build->language == OPENCL) {
        STRING_LIST_ADD(command, "-x", "cl", "-cl-std=CL2.0", "-cl-kernel-arg-info", "-include");
        string_list_add(command, "%s/prologue.h", build->temp.path);
        if (access(libclc, R_OK) == 0) /* without it, clang names each library function that the kernel lacks */
            STRING_LIST_ADD(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc);
    }
}

/* The user's flags come last, so that they win. One that clang has no use for is an error. */
struct string_list clang_command(const struct build *build)
{
    struct string_list command = {0};
    char rule[PATH_MAX];
    string_list_extend(&command, (const char *const *)build->clang.items);
    STRING_LIST_ADD(&command, "-Werror=unused-command-line-argument", "--start-no-unused-arguments", "-O2", "-g",
                    "-fno-crash-diagnostics", "-Wno-override-module");
    /* The driver drops -MD from a HIP device compile. */
    STRING_LIST_ADD(&command, "-Xclang", "-dependency-file", "-Xclang", temp_dir_path(&build->temp, "rule", rule),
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

/* For each macro that the flags define, writes the pragma, and with `undefines` an #undef. */
static void write_for_macros(FILE *file, const char *const *flags, const char *pragma, bool undefines)
{
    for (; flags && *flags; flags++) {
        const char *name = flag_value(*flags, "-D", flags[1]);
        int length = name ? (int)strcspn(name, "(=") : 0;
        if (length > 0)
            fprintf(file, "#pragma %s(\"%.*s\")\n", pragma, length, name);
        if (length > 0 && undefines)
            fprintf(file, "#undef %.*s\n", length, name);
    }
}

/* Every OpenCL source gets opencl.h unasked, so a flag such as -Dn=64 must not reach into it. */
static bool write_opencl_prologue(const struct build *build, hexwave_error *error)
{
    char path[PATH_MAX];
    FILE *file = fopen(temp_dir_path(&build->temp, "prologue.h", path), "we");
    if (file) {
        fputs("#pragma clang system_header\n", file);
        write_for_macros(file, build->options->compiler_flags, "push_macro", true);
        fputs("#include \"opencl.h\"\n", file);
        write_for_macros(file, build->options->compiler_flags, "pop_macro", false);
    }
    return (file && fclose(file) == 0) || fail_writing(error, path, errno);
}

bool write_bundled_headers(const struct build *build, hexwave_error *error)
{
    char path[PATH_MAX];
    mkdir(temp_dir_path(&build->temp, "hip", path), S_IRWXU);
    for (size_t i = 0; i < ARRAY_LEN(device_headers); i++)
        if (!temp_dir_write(&build->temp, device_headers[i].path, file_of_string(device_headers[i].text), path, error))
            return false;
    return write_opencl_prologue(build, error);
}
