#include "emu/tools/cli/launch/load.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <hexwave/compile.h>
#include <signal.h>

void load_add_options(struct syntax *syntax, struct load_options *options)
{
    const struct option_row rows[] = {
        {"target", "NAME", "gfx803 to gfx1250, as in gfx942 or gfx90a:xnack-; hexagonv60 to hexagonv81",
         .text = &options->target},
        wave_size_option("lanes in a wave, where no binary states it", &options->wave_size),
        {"hvx-length", "64|128", "HVX register bytes, where the file does not show them",
         .number = &options->hvx_length, .least = 64, .most = 128},
        {"force-hvx-length", "64|128", "the same, whatever a binary shows", .number = &options->forced_hvx_length,
         .least = 64, .most = 128},
        {"cflag", "FLAG", "one more flag for clang, for a source file", .list = &options->compiler_flags},
        {"host", "NAME", "auto, scalar (the reference), avx2, avx512 or neon; also HEXWAVE_HOST",
         .text = &options->host},
    };
    syntax_add(syntax, rows, ARRAY_LEN(rows));
}

void limits_add_options(struct syntax *syntax, struct load_options *options, hexwave_launch *launch)
{
    const struct option_row rows[] = {
        {"threads", "N", "default: every usable core", .number = &options->threads, .least = 1, .most = UINT16_MAX},
        {"compile", "WHEN", "hot code to host code: auto, always or never; also HEXWAVE_COMPILE",
         .text = &options->compile},
        {"max-instructions", "N", "stops a runaway guest", .number = &launch->max_instructions, .least = 1},
        {"timeout", "SECONDS", "likewise", .real = &launch->timeout_seconds},
    };
    syntax_add(syntax, rows, ARRAY_LEN(rows));
}

bool loaded_open(struct loaded *loaded, const struct load_options *options, const char *path, hexwave_error *error)
{
    *loaded = (struct loaded){hexwave_device_create(
        &(hexwave_device_options){options->host, options->threads, .private_memory = true}, error)};
    return loaded->device &&
           (!options->compile || hexwave_device_set_compile(loaded->device, options->compile, error)) &&
           (!path || loaded_open_module(loaded, options, path, error));
}

bool loaded_open_module(struct loaded *loaded, const struct load_options *options, const char *path,
                        hexwave_error *error)
{
    if (options->hvx_length && options->forced_hvx_length)
        return fail(error, HEXWAVE_BAD_INPUT, "give --hvx-length or --force-hvx-length, not both");
    hexwave_module_options module = {.target = options->target,
                                     .kernel = options->kernel,
                                     .hvx_length = options->forced_hvx_length ?: options->hvx_length,
                                     .wave_size = options->wave_size,
                                     .forces_hvx_length = options->forced_hvx_length != 0,
                                     .compiler_flags = (const char *const *)options->compiler_flags.items};
    loaded->module = hexwave_module_open(loaded->device, path, &module, error);
    return loaded->module != NULL;
}

/* The first Ctrl-C stops the guest, which reports where it was; it also cannot strand a staged file. */
static hexwave_device *_Atomic running_device;

static void interrupt_guest(int signal_number)
{
    (void)signal_number;
    hexwave_device *device = running_device;
    if (device)
        hexwave_device_interrupt(device);
}

bool loaded_run(const struct loaded *loaded, const hexwave_launch *launch, hexwave_result *result, hexwave_error *error)
{
    running_device = loaded->device;
    struct sigaction action = {.sa_handler = interrupt_guest, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bool finished = hexwave_run(loaded->module, launch, result, error);
    running_device = NULL;
    return finished;
}

void loaded_close(struct loaded *loaded)
{
    hexwave_module_destroy(loaded->module);
    hexwave_device_destroy(loaded->device);
}
