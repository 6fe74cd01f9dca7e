#include "emu/support/error.h"
#include "emu/tools/cli/bench/baseline.h"
#include "emu/tools/cli/bench/kernels.h"
#include "emu/tools/cli/bench/opcodes.h"
#include "emu/tools/cli/commands.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: hexwave bench [OPTIONS]          times every vector opcode, and the built-in kernels\n"
    "       hexwave bench FILE [OPTIONS]     times your own kernel, with the options of run\n"
    "\nThe built-in kernels (gpu-*, hvx-*, scalar-*) need clang. Here --threads defaults to 1.\n";

struct request {
    struct launch_options options;
    const char *only, *baseline_path;
    uint64_t samples, macs;
    double threshold;
    bool json;
    struct cli_launch launch;
    struct measurements list;
};

/* A program's own output would spoil the table, so it is sent nowhere. */
static bool bench_file(struct request *request, char **operands, hexwave_error *error)
{
    if (!launch_open(&request->launch, &request->options, operands, error))
        return false;
    const char *slash = strrchr(operands[0], '/'), *kernel = request->launch.config.kernel;
    int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    bool done = bench_launch(&request->launch,
                             kernel  ? kernel
                             : slash ? slash + 1
                                     : operands[0],
                             request->macs, request->samples, &request->list, error);
    dup2(output, STDOUT_FILENO);
    close(output);
    close(nowhere);
    return done;
}

static bool bench_built_in(struct request *request, hexwave_error *error)
{
    const struct load_options *options = &request->options.load;
    return (!options->target || hexwave_check_target(options->target, error)) &&
           bench_workloads(options, request->only, request->samples, &request->list, error) &&
           bench_opcodes(options, request->only, request->samples, &request->list, error) &&
           (request->list.count > 0 ||
            fail(error, HEXWAVE_BAD_INPUT, "no opcode or kernel matches '%s'", request->only));
}

static bool bench(struct request *request, char **operands, hexwave_error *error)
{
    json_t *baseline = request->baseline_path ? baseline_open(request->baseline_path, error) : NULL;
    if (request->baseline_path && !baseline)
        return false;
    bool done = operands[0] ? bench_file(request, operands, error) : bench_built_in(request, error);
    if (done) {
        measurements_sort(&request->list);
        (request->json ? baseline_print : measurements_print_table)(&request->list);
    }
    done = done && (!baseline || baseline_compare(baseline, &request->list, request->threshold, error));
    json_decref(baseline);
    return done;
}

static bool check_options(const struct syntax *syntax, const struct request *request, const char *file,
                          hexwave_error *error)
{
    const char *const *of_a_file =
        OPTION_NAMES("kernel", "arg", "global", "grid", "global-size", "block", "cluster", "lds", "macs", "cflag",
                     "hvx-length", "force-hvx-length", "max-instructions", "timeout");
    return (file ? refuse_options(syntax, OPTION_NAMES("only"), "with a FILE; name a kernel with --kernel", error)
                 : refuse_options(syntax, of_a_file, "without a FILE", error)) &&
           (request->baseline_path || refuse_options(syntax, OPTION_NAMES("threshold"), "without --baseline", error));
}

bool bench_command(char **argv, int *exit_status, hexwave_error *error)
{
    (void)exit_status;
    struct request request = {.options.load.threads = 1, .only = "*", .samples = 7, .threshold = 10};
    struct syntax syntax = {
        usage,
        {
            {"only", "GLOB", "only the opcodes and built-in kernels whose names match", .text = &request.only},
            {"samples", "N", "timed runs after the warm-up; default 7", .number = &request.samples, .least = 1,
             .most = MAX_SAMPLES},
            {"macs", "N", "the multiply-accumulates in one run of FILE, to show their rate", .number = &request.macs},
            {"json", NULL, "prints JSON, which --baseline reads", .flag = &request.json},
            {"baseline", "OLD.json", "shows what has become slower, and then gives status 1",
             .text = &request.baseline_path},
            {"threshold", "PERCENT", "how much slower counts; default 10", .real = &request.threshold},
        },
    };
    launch_add_options(&syntax, &request.options);
    bool done = parse_options(&syntax, argv, error) && check_options(&syntax, &request, argv[0], error) &&
                bench(&request, argv, error);
    free(request.list.all);
    launch_close(&request.launch);
    launch_options_free(&request.options);
    return done;
}
