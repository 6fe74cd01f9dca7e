#include "emu/tools/cli/bench/kernels.h"

#include "emu/support/error.h"
#include "emu/support/target_name.h"
#include "semantics/bits.h"

#include <fnmatch.h>
#include <hexwave/compile.h>
#include <stdlib.h>

enum { HVX_LANES = 32, WORKLOAD_BUFFERS = 3 };

static const struct workload {
    const char *name, *target;
    size_t words;
    uint32_t groups, block; /* no groups: it is for Hexagon */
    uint64_t macs;
    bool floats;
    const char *source;
} workloads[] = {
#include "emu/tools/cli/bench/workload_rows.h"
};

struct lane_tally {
    const hexwave_result *result;
    uint64_t lanes, operations;
};

static void tally_lanes(void *context, const hexwave_opcode *opcode)
{
    struct lane_tally *tally = context;
    for (size_t i = 0; opcode->vector && i < tally->result->opcode_count; i++)
        if (strcmp(tally->result->opcodes[i].opcode, opcode->name) == 0)
            tally->operations += tally->lanes * tally->result->opcodes[i].count;
}

/* What the buffers held before the first run. */
struct snapshot {
    hexwave_buffer *const *buffers;
    size_t count;
    uint8_t *bytes;
};

static void exchange(const struct snapshot *snapshot, bool restore)
{
    uint8_t *saved = snapshot->bytes;
    for (size_t i = 0; i < snapshot->count; i++) {
        void *data = hexwave_buffer_data(snapshot->buffers[i]);
        size_t size = hexwave_buffer_size(snapshot->buffers[i]);
        memcpy(restore ? data : saved, restore ? saved : data, size);
        saved += size;
    }
}

/* The time of a program that gave up is not that of its work. */
static bool run_to_success(const struct loaded *loaded, const hexwave_launch *launch, hexwave_result *result,
                           hexwave_error *error)
{
    return hexwave_run(loaded->module, launch, result, error) &&
           (result->exit_status == 0 ||
            fail(error, HEXWAVE_BAD_INPUT, "the program exits with %d, so it is not timed", result->exit_status));
}

/* The run that warms up also counts the opcodes. */
static bool sample_runs(const struct loaded *loaded, hexwave_launch launch, const struct snapshot *snapshot,
                        size_t count, struct measurement *measurement, hexwave_error *error)
{
    hexwave_result result;
    const hexwave_kernel *kernel = hexwave_module_find_kernel(loaded->module, launch.kernel, error);
    struct lane_tally tally = {&result, kernel && kernel->wave_size ? kernel->wave_size : HVX_LANES};
    measurement->is_wave64 = tally.lanes == 64;
    launch.output = (hexwave_sink){0};
    launch.count_opcodes = true;
    if (!run_to_success(loaded, &launch, &result, error) ||
        !hexwave_target_opcodes(loaded->device, measurement->target, tally_lanes, &tally, error))
        return false;
    measurement->instructions = result.instructions;
    measurement->lane_operations = tally.operations;

    double samples[MAX_SAMPLES];
    launch.count_opcodes = false;
    for (size_t i = 0; i < count; i++) {
        exchange(snapshot, true);
        if (!run_to_success(loaded, &launch, &result, error))
            return false;
        samples[i] = result.seconds;
    }
    measurement->compiled_instructions = hexwave_device_compile_stats(loaded->device).instructions;
    measurement->seconds = timing_of(samples, count);
    return true;
}

static bool measure(const struct loaded *loaded, const hexwave_launch *launch, struct snapshot snapshot,
                    struct measurement measurement, size_t samples, struct measurements *list, hexwave_error *error)
{
    size_t size = 1;
    for (size_t i = 0; i < snapshot.count; i++)
        size += hexwave_buffer_size(snapshot.buffers[i]);
    snapshot.bytes = malloc(size);
    if (!snapshot.bytes)
        return fail_no_memory(error);
    exchange(&snapshot, false);
    measurement.target = hexwave_module_target(loaded->module);
    measurement.host = hexwave_device_host(loaded->device);
    measurement.threads = hexwave_device_threads(loaded->device);
    bool done = sample_runs(loaded, *launch, &snapshot, samples, &measurement, error) &&
                measurements_add(list, measurement, error);
    free(snapshot.bytes);
    return done;
}

bool bench_launch(struct cli_launch *launch, const char *name, uint64_t macs, size_t samples, struct measurements *list,
                  hexwave_error *error)
{
    hexwave_buffer **written = (hexwave_buffer **)calloc(launch->arg_count + 1, sizeof *written);
    if (!written)
        return fail_no_memory(error);
    struct snapshot snapshot = {written};
    for (size_t i = 0; i < launch->arg_count; i++)
        if (launch->args[i].spec.output)
            written[snapshot.count++] = launch->args[i].buffer;
    bool done = measure(&launch->loaded, &launch->config, snapshot, (struct measurement){.name = name, .macs = macs},
                        samples, list, error);
    free((void *)written);
    return done;
}

static void fill_at_random(hexwave_buffer *buffer, bool floats, unsigned short state[3])
{
    uint32_t *words = hexwave_buffer_data(buffer);
    for (size_t i = 0; i < hexwave_buffer_size(buffer) / sizeof *words; i++)
        words[i] = floats ? bits_of_f32((float)erand48(state)) : (uint32_t)jrand48(state);
}

static bool measure_workload(const struct loaded *loaded, const struct workload *workload, size_t samples,
                             struct measurements *list, hexwave_error *error)
{
    hexwave_argument arguments[WORKLOAD_BUFFERS];
    unsigned short state[3] = {0};
    bool made = true;
    for (int i = 0; i < WORKLOAD_BUFFERS; i++) {
        hexwave_buffer_options options = {.size = workload->words * sizeof(uint32_t), .read_only = i > 0};
        arguments[i] = (hexwave_argument){HEXWAVE_ARGUMENT_BUFFER,
                                          .buffer = hexwave_buffer_create(loaded->device, &options, error)};
        made &= arguments[i].buffer != NULL;
        if (made && i > 0)
            fill_at_random(arguments[i].buffer, workload->floats, state);
    }
    hexwave_launch launch = {"workload", .grid = {workload->groups}, .block = {workload->groups ? workload->block : 0},
                             .arguments = arguments, .argument_count = WORKLOAD_BUFFERS};
    bool done =
        made && measure(loaded, &launch, (struct snapshot){&arguments[0].buffer, 1},
                        (struct measurement){.name = workload->name, .macs = workload->macs}, samples, list, error);
    for (int i = 0; i < WORKLOAD_BUFFERS; i++)
        hexwave_buffer_destroy(arguments[i].buffer);
    return done;
}

/* NULL if the workload does not suit the target or the wave size that was asked for. */
static const char *target_for(const struct workload *workload, const struct load_options *options)
{
    const char *asked = options->target;
    const unsigned own_wave_size = strncmp(workload->target, "gfx9", 4) == 0 ? 64 : 32;
    if (*workload->target && workload->groups && options->wave_size && options->wave_size != own_wave_size)
        return NULL;
    if (*workload->target)
        return !asked || strcmp(asked, workload->target) == 0 ? workload->target : NULL;
    if (!asked)
        return !workload->groups ? "hexagonv73" : options->wave_size == 64 ? "gfx1201" : "gfx1250";
    return is_gpu_target(asked) == (workload->groups != 0) ? asked : NULL;
}

bool bench_workloads(const struct load_options *options, const char *only, size_t samples, struct measurements *list,
                     hexwave_error *error)
{
    struct loaded loaded;
    bool done = loaded_open(&loaded, options, NULL, error);
    for (const struct workload *workload = workloads; done && workload < workloads + ARRAY_LEN(workloads); workload++) {
        /* Full debug information changes how LLVM schedules Hexagon code. */
        hexwave_module_options module = {.name = workload->name,
                                         .target = target_for(workload, options),
                                         .wave_size = workload->groups ? options->wave_size : 0,
                                         .compiler_flags = (const char *[]){"-gline-tables-only", NULL}};
        if (!module.target || fnmatch(only, workload->name, 0) != 0)
            continue;
        loaded.module = hexwave_module_compile(loaded.device, workload->source, "c", &module, error);
        done = loaded.module && measure_workload(&loaded, workload, samples, list, error);
        hexwave_module_destroy(loaded.module);
        loaded.module = NULL;
    }
    loaded_close(&loaded);
    return done;
}
