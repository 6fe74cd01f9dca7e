#include "emu/tools/cli/hipcc/arguments.h"

#include "emu/support/file.h"
#include "emu/support/target_name.h"
#include "semantics/bits.h"

#define IS_ONE_OF(word, ...) is_listed(word, (const char *const[]){__VA_ARGS__, NULL})

static bool is_listed(const char *word, const char *const *list)
{
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list;
}

/* Of the options whose value is the next word, those where it could pass for a source file or another option. */
static bool takes_value(const char *option)
{
    return IS_ONE_OF(option, "-o", "-include", "-imacros", "-MF", "-MT", "-MQ", "-D", "-U", "-I", "-L", "-isystem",
                     "-target") ||
           has_prefix(option, "-X");
}

/* A machine with no GPU has no native one. */
static void add_targets(struct hipcc_arguments *arguments, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (has_prefix(list, "native"))
            STRING_LIST_ADD(&arguments->targets, ROCM_DEFAULT_TARGET);
        else if (length > 0)
            string_list_add(&arguments->targets, "%.*s", (int)length, list);
    }
}

/* hipcc takes C++ and CUDA files for HIP, where clang++ would take them, and C too, for C++. */
static void add_input(struct hipcc_arguments *arguments, const char *path, bool has_language)
{
    const char *suffix = path_suffix(path);
    const char *language = IS_ONE_OF(suffix, ".cpp", ".cxx", ".cc", ".cu") ? "hip"
                           : IS_ONE_OF(suffix, ".c")                       ? "c"
                                                                           : NULL;
    arguments->has_input = true;
    if (!has_language && (language || arguments->has_implied_language))
        STRING_LIST_ADD(&arguments->for_clang, "-x", language ?: "none");
    arguments->has_implied_language = language && !has_language;
    STRING_LIST_ADD(&arguments->for_clang, path);
}

/* What hexwave's headers cannot learn from clang's own macros. The last option wins. */
static void add_control(struct hipcc_arguments *arguments, const char *option)
{
    static const struct {
        const char *option, *macro;
        int value;
    } controls[] = {
        {"-mwavefrontsize64", "WAVE64", 1},
        {"-mno-wavefrontsize64", "WAVE64", 0},
        {"-ffast-math", "UNSAFE_MATH", 1},
        {"-fno-fast-math", "UNSAFE_MATH", 0},
        {"-funsafe-math-optimizations", "UNSAFE_MATH", 1},
        {"-fno-unsafe-math-optimizations", "UNSAFE_MATH", 0},
        {"-fhip-fp32-correctly-rounded-divide-sqrt", "EXACT_SQRT", 1},
        {"-fno-hip-fp32-correctly-rounded-divide-sqrt", "EXACT_SQRT", 0},
        {"-mcode-object-version=4", "ABI", 400},
        {"-mcode-object-version=5", "ABI", 500},
        {"-mcode-object-version=6", "ABI", 600},
    };
    for (size_t i = 0; i < ARRAY_LEN(controls); i++)
        if (strcmp(option, controls[i].option) == 0) {
            string_list_add(&arguments->controls, "-U__HEXWAVE_%s", controls[i].macro);
            string_list_add(&arguments->controls, "-D__HEXWAVE_%s=%d", controls[i].macro, controls[i].value);
        }
}

static void add_option(struct hipcc_arguments *arguments, const char *option)
{
    const char *targets = after_prefix(option, "--offload-arch=") ?: after_prefix(option, "--amdgpu-target=");
    add_control(arguments, option);
    if (targets)
        add_targets(arguments, targets);
    else if (has_prefix(option, "--rocm-path="))
        arguments->rocm_path = strchr(option, '=') + 1;
    else if (IS_ONE_OF(option, "--genco"))
        STRING_LIST_ADD(&arguments->for_clang, "--cuda-device-only");
    else if (IS_ONE_OF(option, "-fgpu-rdc")) /* clang would link such objects as the host's alone */
        STRING_LIST_ADD(&arguments->for_clang, option, "--start-no-unused-arguments", "--hip-link",
                        "--end-no-unused-arguments");
    else
        STRING_LIST_ADD(&arguments->for_clang, option);
}

struct hipcc_arguments read_hipcc_arguments(char *const *argv)
{
    struct hipcc_arguments arguments = {0};
    bool has_language = false;
    for (; *argv; argv++) {
        const char *language = after_prefix(*argv, "-x");
        if (language)
            has_language = strcmp(*language || !argv[1] ? language : argv[1], "none") != 0;
        const char *triple = IS_ONE_OF(*argv, "-target") ? argv[1] : after_prefix(*argv, "--target=");
        arguments.is_for_gpu_alone |= has_prefix(triple, "amdgcn");
        if (argv[1] && (takes_value(*argv) || (language && !*language))) {
            STRING_LIST_ADD(&arguments.for_clang, argv[0], argv[1]);
            argv++;
        } else if (**argv != '-' || IS_ONE_OF(*argv, "-")) {
            add_input(&arguments, *argv, has_language);
        } else {
            add_option(&arguments, *argv);
        }
    }
    if (arguments.targets.count == 0)
        STRING_LIST_ADD(&arguments.targets, ROCM_DEFAULT_TARGET);
    arguments.for_clang.out_of_memory |= arguments.targets.out_of_memory || arguments.controls.out_of_memory;
    return arguments;
}

void hipcc_arguments_free(struct hipcc_arguments *arguments)
{
    string_list_free(&arguments->for_clang);
    string_list_free(&arguments->targets);
    string_list_free(&arguments->controls);
}
