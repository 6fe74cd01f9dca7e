#include "emu/support/error.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/expect.h"
#include "emu/tools/cli/file_uses.h"
#include "emu/tools/cli/inspecting.h"
#include "emu/tools/cli/stats.h"

static const char usage[] =
    "usage: hexwave run [OPTIONS] FILE --kernel NAME --arg SPEC...   a kernel, or a function of a Hexagon object\n"
    "       hexwave run [OPTIONS] PROGRAM [-- ARG...]                a static Hexagon Linux executable\n"
    "\n"
    "FILE is a code object, a relocatable object, an offload bundle, or source (.cl .hip .c .ll .s). A SPEC is\n"
    "  i32:-5  f32:1.5           a value: " ELEMENT_TYPE_NAMES "\n"
    "  in:FILE                   a read-only buffer; a .npy array, or raw bytes\n"
    "  out:FILE:TYPE:SHAPE       a zeroed buffer, saved after the run: out:y.npy:f32:64x128\n"
    "  inout:FILE:OUTFILE        a buffer that starts as FILE and is saved as OUTFILE\n"
    "  value:FILE                a struct or vector passed by value\n"
    "  local:BYTES               an OpenCL local pointer\n"
    "  arg:N[+BYTES]             the buffer of argument N again, counting from 1\n"
    "  image:FILE.npy            an image; inout-image:FILE.npy:OUTFILE for one that is written\n";

struct request {
    struct job_options options;
    struct expectations expectations;
    struct inspecting inspecting;
    const char *stats_path;
    struct output stats;
    struct job job;
};

static bool prepare_stats(struct request *request, hexwave_error *error)
{
    if (!request->stats_path)
        return true;
    request->job.launch.count_opcodes = true;
    return output_prepare(&request->stats, request->stats_path, error);
}

static bool check_files(const struct request *request, hexwave_error *error)
{
    const struct job *job = &request->job;
    const hexwave_module *module = job->source.module;
    struct file_uses uses = {0};
    for (size_t i = 0; hexwave_module_file(module, i); i++)
        file_uses_add(&uses, (struct file_use){"part of its code", hexwave_module_file(module, i)});
    for (const char *const *word = job->launch.argv + 1; *word; word++)
        file_uses_add(&uses, (struct file_use){"an argument of the program", *word});
    if (hexwave_module_is_program(module) && !job->launch.kernel)
        file_uses_add(&uses, (struct file_use){"the program's standard input", "/dev/stdin"});
    for (const struct binding *binding = job->bindings; binding < job->bindings + job->binding_count; binding++)
        file_uses_add(&uses, (struct file_use){binding->label, binding->spec.input, &binding->output, true});
    for (size_t i = 0; i < request->expectations.texts.count; i++)
        file_uses_add(&uses, (struct file_use){"the expected values", expectation_path(&request->expectations, i)});
    file_uses_add(&uses, (struct file_use){"--stats", .output = &request->stats});
    file_uses_add(&uses, (struct file_use){"--callgrind", .output = &request->inspecting.callgrind});
    return file_uses_check(&uses, error);
}

/* Every file is staged before any is replaced, so that a full disk leaves them all as they were. */
static bool save_outputs(struct request *request, const hexwave_result *result, hexwave_error *error)
{
    struct job *job = &request->job;
    struct stats stats = {hexwave_module_target(job->source.module), hexwave_device_host(job->source.device),
                          job->launch.cycles, *result};
    bool saved = (!request->stats_path || stats_stage(&request->stats, &stats, error)) &&
                 inspecting_stage(&request->inspecting, error);
    for (size_t i = 0; saved && i < job->binding_count; i++)
        saved = binding_stage(&job->bindings[i], error);
    for (size_t i = 0; saved && i < job->binding_count; i++)
        saved = output_commit(&job->bindings[i].output, error);
    return saved && output_commit(&request->stats, error) && output_commit(&request->inspecting.callgrind, error);
}

static bool run_and_save(struct request *request, int *exit_status, hexwave_error *error)
{
    hexwave_result result;
    bool finished = source_run(&request->job.source, &request->job.launch, &result, error);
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
             .flag = &request.options.launch.check},
            {"cycles", NULL, "Hexagon: estimates cycles and stalls", .flag = &request.options.launch.cycles},
            {"allow-misaligned", NULL, "Hexagon: lets misaligned scalar accesses pass, as QEMU 7.2 does",
             .flag = &request.options.launch.allow_misaligned},
        },
    };
    job_add_options(&syntax, &request.options);
    expectations_add_options(&syntax, &request.expectations);
    inspecting_add_options(&syntax, &request.inspecting);

    bool done = parse_options(&syntax, argv, error) && job_open(&request.job, &request.options, argv, error) &&
                inspecting_open(&request.inspecting, &request.job, error) && prepare_stats(&request, error) &&
                expectations_open(&request.expectations, &request.job, error) && check_files(&request, error) &&
                run_and_save(&request, exit_status, error) && expectations_check(&request.expectations, error);
    output_free(&request.stats);
    inspecting_free(&request.inspecting);
    expectations_free(&request.expectations);
    job_close(&request.job);
    job_options_free(&request.options);
    return done;
}
