#include "emu/api/source/compile.h"

#include "emu/api/source/build.h"
#include "emu/api/source/clang.h"
#include "emu/api/source/dependencies.h"
#include "emu/support/elf_file.h"
#include "emu/support/error.h"
#include "emu/support/newest_clang.h"
#include "emu/support/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* To clang, .C and .S are other languages than .c and .s. */
static enum language language_of(const char *path)
{
    static const char *const suffixes[] = {".cl", ".hip", ".c", ".ll", ".s", ".S"};
    enum language language = OPENCL;
    while (language != NOT_SOURCE &&
           (language <= HIP ? strcasecmp : strcmp)(path_suffix(path), suffixes[language]) != 0)
        language++;
    return language;
}

bool hexwave_is_source(const char *path) { return language_of(path) != NOT_SOURCE; }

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

static bool check_flags(const struct build *build, bool *asks_for_warnings, hexwave_error *error)
{
    for (const char *const *flags = build->options->compiler_flags; flags && *flags; flags++) {
        if (build->language == IR && is_front_end_flag(*flags))
            return fail(error, HEXWAVE_BAD_INPUT, "%s does nothing to IR: give it when the IR is generated", *flags);
        if (strcmp(*flags, "-o") == 0)
            return fail(error, HEXWAVE_BAD_INPUT, "the object is not kept, so leave out the compiler flag -o");
        *asks_for_warnings |= (has_prefix(*flags, "-W") && !has_prefix(*flags, "-Wno-")) || has_prefix(*flags, "-R") ||
                              strcmp(*flags, "-pedantic") == 0 || strcmp(*flags, "-v") == 0;
    }
    return true;
}

static bool make_object(const struct build *build, bool shows_warnings, struct file *object, hexwave_error *error)
{
    char path[PATH_MAX];
    struct string_list command = clang_command(build);
    bool done = run_clang(&command, build->path, temp_dir_path(&build->temp, "object", path), shows_warnings, error) &&
                file_open(path, object, error);
    string_list_free(&command);
    unlink(path);
    if (!done)
        blame_other_target(build, error);
    if (!done && build->language == HIP && strstr(error->message, "symbol: __oc"))
        error_add(error, "\n  that is in AMD's device library: compile with ROCm's headers, and run the result");
    return done;
}

/* No macro gives the code object version, and the bundled headers read hidden arguments, whose layout follows it. */
static bool remake_if_code_object_v4(struct build *build, struct file *object, hexwave_error *error)
{
    build->is_code_object_v4 = build->language <= HIP && object->size > EI_ABIVERSION &&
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
    if ((build->language == IR || build->language == ASSEMBLY) && file_as_text(whole).size != whole.size) {
        done = temp_dir_write(&build->temp, basename(build->path), file_as_text(whole), copy, error);
        build->path = copy;
    }
    file_close(&whole);
    return done;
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
        !choose_machine(build, error) || (build->language <= HIP && !write_bundled_headers(build, error)) ||
        !make_object(build, shows_warnings, &compilation->object, error) ||
        !remake_if_code_object_v4(build, &compilation->object, error))
        return false;

    add_prerequisites(&compilation->inputs, temp_dir_path(&build->temp, "rule", rule));
    add_assembler_includes(&compilation->inputs, flags);
    if (!build->hvx_length && build->language == ASSEMBLY_WITH_CPP && mentions_hvx_length(&compilation->inputs))
        build->hvx_length = 128;
    add_named_files(&compilation->inputs, flags);

    compilation->options = *build->options;
    compilation->options.compiler_flags = NULL;
    compilation->options.hvx_length = build->hvx_length;
    /* Or the file's .attribute would outrank the flag. */
    if (build->language >= ASSEMBLY && *build->flags.target_id && !compilation->options.target)
        compilation->options.target = build->target->name;
    return !compilation->inputs.out_of_memory || fail_no_memory(error);
}

/* With `text`, the path is only the name to give it. */
static bool compile_source(const char *path, const char *text, const hexwave_module_options *options,
                           struct compilation *compilation, hexwave_error *error)
{
    struct build build = {.language = language_of(path), .options = options, .hvx_length = options->hvx_length};
    if (!temp_dir_create(&build.temp, error))
        return false;
    char written[PATH_MAX];
    build.path = text ? written : path;
    *compilation = (struct compilation){0};
    bool done = (!text || temp_dir_write(&build.temp, path, file_of_string(text), written, error)) &&
                run_build(&build, compilation, error);
    if (!done)
        compilation_free(compilation);
    string_list_free(&build.clang);
    remove_tree(build.temp.path);
    return done;
}

bool compile(const char *path, const hexwave_module_options *options, struct compilation *compilation,
             hexwave_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_reading(error, path, errno);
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
