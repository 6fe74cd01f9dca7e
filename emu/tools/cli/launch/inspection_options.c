#include "emu/tools/cli/launch/inspection_options.h"

#include "emu/support/error.h"
#include "emu/support/sink.h"
#include "emu/tools/cli/numbers.h"
#include "semantics/bits.h"

#include <stdlib.h>

enum { MOST_WAVES = 32, MOST_LANES = 64 };

void inspection_add_options(struct syntax *syntax, struct inspection_options *options)
{
    hexwave_trace *trace = &options->inspection.trace;
    const struct option_row rows[] = {
        {"trace", NULL, "prints each instruction and what it wrote; the next six imply and narrow it",
         .flag = &options->traces},
        {"trace-workgroup", "X[,Y[,Z]]", "one workgroup, counting from 0", .text = &options->workgroup_text},
        {"trace-wave", "N[,N...]", "these waves of a workgroup", .text = &options->waves_text},
        {"trace-lane", "N[,N...]", "these lanes, or these words of HVX vectors", .text = &options->lanes_text},
        {"trace-symbol", "NAME", "one function's own code", .text = &trace->symbol},
        {"trace-skip", "N", "leaves out the first N instructions of those", .number = &trace->skip},
        {"trace-count", "N", "ends the trace, but not the run, after N", .number = &trace->count, .least = 1},
        {"profile", NULL, "prints disassembly with counts and source lines", .flag = &options->profiles},
        {"callgrind", "FILE", "writes the profile for KCachegrind", .text = &options->callgrind_path},
    };
    syntax_add(syntax, rows, ARRAY_LEN(rows));
}

/* A bit for each number, all of which must be below `limit`. */
static bool parse_set(const char *option, const char *text, unsigned limit, uint64_t *set, hexwave_error *error)
{
    if (!text)
        return true;
    uint64_t members[MOST_LANES];
    size_t count = parse_unsigned_list(text, ',', members, limit), taken = 0;
    for (; taken < count && members[taken] < limit; taken++)
        *set |= UINT64_C(1) << members[taken];
    return (count > 0 && taken == count) ||
           fail(error, HEXWAVE_BAD_INPUT, "--%s takes N[,N...], each from 0 to %u, not '%s'", option, limit - 1, text);
}

static bool parse_workgroup(struct inspection_options *options, hexwave_error *error)
{
    const char *text = options->workgroup_text;
    if (!text)
        return true;
    uint64_t id[3] = {0};
    if (parse_unsigned_list(text, ',', id, 3) == 0 || (id[0] | id[1] | id[2]) > UINT32_MAX)
        return fail(error, HEXWAVE_BAD_INPUT, "--trace-workgroup takes X[,Y[,Z]], counting from 0, not '%s'", text);
    for (int axis = 0; axis < 3; axis++)
        options->workgroup[axis] = (uint32_t)id[axis];
    options->inspection.trace.workgroup = options->workgroup;
    return true;
}

/* Once nothing reads the trace, as after `| head`, the run is stopped. */
static void write_trace(void *device, int stream, const char *text, size_t size)
{
    (void)stream;
    if (fwrite(text, 1, size, stderr) != size)
        hexwave_device_interrupt(device);
}

static void write_to_file(void *file, int stream, const char *text, size_t size)
{
    (void)stream;
    fwrite(text, 1, size, file);
}

static bool open_callgrind(struct inspection_options *options, hexwave_error *error)
{
    if (!options->callgrind_path)
        return true;
    if (!output_prepare(&options->callgrind, options->callgrind_path, error))
        return false;
    options->callgrind_stream = open_memstream(&options->callgrind_text, &options->callgrind_size);
    options->inspection.callgrind = (hexwave_sink){write_to_file, options->callgrind_stream};
    return options->callgrind_stream || fail_no_memory(error);
}

bool inspection_options_open(struct inspection_options *options, struct cli_launch *launch, hexwave_error *error)
{
    hexwave_inspection *inspection = &options->inspection;
    hexwave_trace *trace = &inspection->trace;
    uint64_t waves = 0;
    if (!parse_workgroup(options, error) || !parse_set("trace-wave", options->waves_text, MOST_WAVES, &waves, error) ||
        !parse_set("trace-lane", options->lanes_text, MOST_LANES, &trace->lanes, error) ||
        !open_callgrind(options, error))
        return false;
    trace->waves = (uint32_t)waves;
    if (options->traces || trace->workgroup || trace->waves || trace->lanes || trace->symbol || trace->skip ||
        trace->count)
        trace->sink = (hexwave_sink){write_trace, launch->loaded.device};
    if (options->profiles)
        inspection->profile = standard_streams;
    if (trace->sink.write || inspection->profile.write || inspection->callgrind.write)
        launch->config.inspection = inspection;
    return true;
}

bool inspection_options_stage(struct inspection_options *options, hexwave_error *error)
{
    if (!options->callgrind_stream)
        return true;
    if (fflush(options->callgrind_stream) != 0 || ferror(options->callgrind_stream))
        return fail_no_memory(error);
    struct file text = {(const uint8_t *)options->callgrind_text, options->callgrind_size};
    return output_stage(&options->callgrind, (struct file){0}, text, error);
}

void inspection_options_free(struct inspection_options *options)
{
    if (options->callgrind_stream)
        fclose(options->callgrind_stream);
    free(options->callgrind_text);
    output_free(&options->callgrind);
}
