#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/launch/expect.h"
#include "emu/tools/cli/launch/file_uses.h"
#include "emu/tools/cli/launch/inspection_options.h"
#include "emu/tools/cli/launch/stats.h"

static const char usage[] =
    "usage: hexwave run [OPTIONS] FILE --kernel NAME --arg SPEC...   a kernel, or a function of a Hexagon object\n"
    "       hexwave run [OPTIONS] PROGRAM [-- ARG...]                a static Hexagon Linux executable\n"
    "\n"
    "FILE is a code object, a relocatable object, an offload bundle, or source (.cl .hip .c .ll .s). A SPEC is\n"
    "  i32:-5  f32:1.5           a value: " PLAIN_TYPE_NAMES "\n"
    "  in:FILE                   a read-only buffer; a .npy array, or raw bytes\n"
    "  out:FILE:TYPE:SHAPE       a zeroed buffer, saved after the run: out:y.npy:f32:64x128\n"
    "  inout:FILE:OUTFILE        a buffer that starts as FILE and is saved as OUTFILE\n"
    "  value:FILE                a struct or vector passed by value\n"
    "  local:BYTES               an OpenCL local pointer\n"
    "  arg:N[+BYTES]             the buffer of argument N again, counting from 1\n"
    "  image:FILE.npy            an image; inout-image:FILE.npy:OUTFILE for one that is written\n";

struct request {
    struct launch_options options;
    struct expectations expectations;
    struct inspection_options inspection;
    const char *stats_path;
    struct output stats;
    struct cli_launch launch;
};

static bool prepare_stats(struct request *request, hexwave_error *error)
{
    if (!request->stats_path)
        return true;
    request->launch.config.count_opcodes = true;
    return output_prepare(&request->stats, request->stats_path, error);
}

static bool check_files(const struct request *request, hexwave_error *error)
{
    const struct cli_launch *launch = &request->launch;
    const hexwave_module *module = launch->loaded.module;
    struct file_uses uses = {0};
    for (size_t i = 0; hexwave_module_file(module, i); i++)
        file_uses_add(&uses, (struct file_use){"part of its code", hexwave_module_file(module, i)});
    for (const char *const *word = launch->config.argv + 1; *word; word++)
        file_uses_add(&uses, (struct file_use){"an argument of the program", *word});
    if (hexwave_module_is_program(module) && !launch->config.kernel)
        file_uses_add(&uses, (struct file_use){"the program's standard input", "/dev/stdin"});
    for (const struct arg *arg = launch->args; arg < launch->args + launch->arg_count; arg++)
        file_uses_add(&uses, (struct file_use){arg->label, arg->spec.input, &arg->output, true});
    for (size_t i = 0; i < request->expectations.texts.count; i++)
        file_uses_add(&uses, (struct file_use){"the expected values", expectation_path(&request->expectations, i)});
    file_uses_add(&uses, (struct file_use){"--stats", .output = &request->stats});
    file_uses_add(&uses, (struct file_use){"--callgrind", .output = &request->inspection.callgrind});
    return file_uses_check(&uses, error);
}

/* Every file is staged before any is replaced, so that a full disk leaves them all as they were. */
static bool save_outputs(struct request *request, const hexwave_result *result, hexwave_error *error)
{
    struct cli_launch *launch = &request->launch;
    struct stats stats = {hexwave_module_target(launch->loaded.module), hexwave_device_host(launch->loaded.device),
                          launch->config.cycles, *result, hexwave_device_compile_stats(launch->loaded.device)};
    bool saved = (!request->stats_path || stats_stage(&request->stats, &stats, error)) &&
                 inspection_options_stage(&request->inspection, error);
    for (size_t i = 0; saved && i < launch->arg_count; i++)
        saved = arg_stage(&launch->args[i], error);
    for (size_t i = 0; saved && i < launch->arg_count; i++)
        saved = output_commit(&launch->args[i].output, error);
    return saved && output_commit(&request->stats, error) && output_commit(&request->inspection.callgrind, error);
}

static bool run_and_save(struct request *request, int *exit_status, hexwave_error *error)
{
    hexwave_result result;
    bool finished = loaded_run(&request->launch.loaded, &request->launch.config, &result, error);
    *exit_status = result.exit_status;
    return (finished || error->status == HEXWAVE_FINDING) && save_outputs(request, &result, error) && finished;
}

bool run_command(char **argv, int *exit_status, hexwave_error *error)
{
    struct request request = {0};
    struct syntax syntax = {
        usage,
        {
            {"stats", "FILE", "writes the instruction counts and the time as JSON", .text = &request.stats_path},
            {"check", NULL, "looks for races, missing waits and undefined values",
             .flag = &request.options.config.check},
            {"cycles", NULL, "Hexagon: estimates cycles and stalls", .flag = &request.options.config.cycles},
            {"allow-misaligned", NULL, "Hexagon: lets misaligned scalar accesses pass, as QEMU 7.2 does",
             .flag = &request.options.config.allow_misaligned},
        },
    };
    launch_add_options(&syntax, &request.options);
    expectations_add_options(&syntax, &request.expectations);
    inspection_add_options(&syntax, &request.inspection);

    bool done = parse_options(&syntax, argv, error) && launch_open(&request.launch, &request.options, argv, error) &&
                inspection_options_open(&request.inspection, &request.launch, error) &&
                prepare_stats(&request, error) && expectations_open(&request.expectations, &request.launch, error) &&
                check_files(&request, error) && run_and_save(&request, exit_status, error) &&
                expectations_check(&request.expectations, error);
    output_free(&request.stats);
    inspection_options_free(&request.inspection);
    expectations_free(&request.expectations);
    launch_close(&request.launch);
    launch_options_free(&request.options);
    return done;
}
