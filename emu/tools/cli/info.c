#include "emu/support/error.h"
#include "emu/support/target_name.h"
#include "emu/tools/cli/arrays/element.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/launch/load.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { SAMPLE_BLOCK = 64, SAMPLE_ELEMENTS = 1024 };

/* Quoted where a shell would otherwise read more into it. */
static void print_word(const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-./:=,+", *c);
    fputs(plain ? " " : " '", stdout);
    for (const char *c = word; *c; c++)
        if (*c == '\'')
            fputs("'\\''", stdout);
        else
            putchar(*c);
    fputs(plain ? "" : "'", stdout);
}

/* NULL where the command has no name for it. */
static const char *number_type(hexwave_type type)
{
    return type.size == 1 && type.kind != HEXWAVE_TYPE_SIGNED ? "u8" : type_is_plain(type) ? type_name(type) : NULL;
}

static void print_sample_argument(const hexwave_parameter *parameter, size_t number)
{
    const char *type = number_type(parameter->element);
    printf(" --arg ");
    if (parameter->kind == HEXWAVE_PARAMETER_LOCAL)
        printf("local:%d", SAMPLE_ELEMENTS);
    else if (parameter->kind == HEXWAVE_PARAMETER_IMAGE)
        printf("image:arg%zu.npy", number);
    else if (parameter->kind == HEXWAVE_PARAMETER_POINTER && parameter->read_only)
        printf("in:arg%zu.npy", number);
    else if (parameter->kind == HEXWAVE_PARAMETER_POINTER)
        printf("out:arg%zu.npy:%s:%d", number, type ? type : "u32", SAMPLE_ELEMENTS);
    else if (type_is_number(parameter->element) && parameter->size != parameter->element.size)
        printf("value:arg%zu.npy", number);
    else if (type)
        printf("%s:0", type);
    else if (parameter->size <= sizeof(uint64_t) && __builtin_popcount(parameter->size) == 1)
        printf("u%" PRIu32 ":0", 8 * parameter->size);
    else
        printf("value:arg%zu.bin", number);
}

static void print_invocation(const char *path, const struct load_options *options, const char *kernel)
{
    printf("  hexwave run");
    print_word(path);
    if (options->target)
        printf(" --target %s", options->target);
    if (options->wave_size)
        printf(" --wave-size %" PRIu64, options->wave_size);
    if (kernel) {
        printf(" --kernel");
        print_word(kernel);
    }
}

static void print_parameters(const hexwave_kernel *kernel, const char *indent)
{
    static const char *const kinds[] = {"value", "pointer", "local pointer", "image"};
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const hexwave_parameter *parameter = &kernel->parameters[i];
        printf("%sargument %zu: %s%s, %" PRIu32 " bytes", indent, i + 1, parameter->read_only ? "read-only " : "",
               kinds[parameter->kind], parameter->size);
        if (parameter->type || parameter->name)
            printf(" (%s%s%s)", parameter->type ? parameter->type : "", parameter->type && parameter->name ? " " : "",
                   parameter->name ? parameter->name : "");
        putchar('\n');
    }
}

static void print_sample_arguments(const hexwave_kernel *kernel)
{
    for (size_t i = 0; kernel && i < kernel->parameter_count; i++)
        print_sample_argument(&kernel->parameters[i], i + 1);
    putchar('\n');
}

static void print_kernel(const char *path, const struct load_options *options, const hexwave_kernel *kernel)
{
    printf("\n%s\n  wave%" PRIu32 ", %" PRIu32 " VGPRs, ", kernel->name, kernel->wave_size, kernel->vgprs);
    if (kernel->agprs)
        printf("%" PRIu32 " AGPRs, ", kernel->agprs);
    printf("%" PRIu32 " SGPRs, %" PRIu32 " bytes of LDS, %" PRIu32 " bytes of scratch a work-item, up to %" PRIu32
           " work-items\n",
           kernel->sgprs, kernel->lds_bytes, kernel->scratch_bytes, kernel->max_block);
    print_parameters(kernel, "  ");
    print_invocation(path, options, kernel->name);
    const uint32_t *cluster = kernel->required_cluster;
    if (cluster[0])
        printf(" --grid %u,%u,%u --cluster %u,%u,%u", cluster[0], cluster[1], cluster[2], cluster[0], cluster[1],
               cluster[2]);
    else
        printf(" --grid 1");
    if (!kernel->required_block[0])
        printf(" --block %" PRIu32,
               kernel->max_block && kernel->max_block < SAMPLE_BLOCK ? kernel->max_block : SAMPLE_BLOCK);
    print_sample_arguments(kernel);
}

static void print_functions(const char *path, const struct load_options *options, const hexwave_module *module)
{
    const hexwave_kernel *first = hexwave_module_is_program(module) ? NULL : hexwave_module_kernel(module, 0);
    puts("\nfunctions");
    for (size_t i = 0; hexwave_module_kernel(module, i); i++) {
        printf("  %s\n", hexwave_module_kernel(module, i)->name);
        print_parameters(hexwave_module_kernel(module, i), "    ");
    }
    putchar('\n');
    print_invocation(path, options, first ? first->name : NULL);
    print_sample_arguments(first);
}

static void print_module(const char *path, const struct load_options *options, const hexwave_module *module)
{
    printf("%s: %s\n", path, hexwave_module_target_id(module));
    if (!is_gpu_target(hexwave_module_target(module)))
        print_functions(path, options, module);
    else
        for (size_t i = 0; hexwave_module_kernel(module, i); i++)
            print_kernel(path, options, hexwave_module_kernel(module, i));
}

bool info_command(char **argv, int *exit_status, hexwave_error *error)
{
    (void)exit_status;
    struct load_options options = {0};
    struct loaded loaded = {0};
    struct syntax syntax = {"usage: hexwave info FILE\n"};
    load_add_options(&syntax, &options);
    bool done = parse_options(&syntax, argv, error) && at_most_one_operand(argv, error) &&
                (argv[0] || fail(error, HEXWAVE_BAD_INPUT, "give a FILE; see --help")) &&
                loaded_open(&loaded, &options, argv[0], error);
    if (done)
        print_module(argv[0], &options, loaded.module);
    loaded_close(&loaded);
    string_list_free(&options.compiler_flags);
    return done;
}
