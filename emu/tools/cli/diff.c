/* Both builds run at full speed on one set of buffers. Only if their outputs differ does each run again, with watches
 * on the elements that are shown. */
#include "emu/support/error.h"
#include "emu/support/target_name.h"
#include "emu/tools/cli/arrays/compare.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/launch/launch.h"

#include <hexwave/inspect.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: hexwave diff [OPTIONS] A B --kernel NAME --arg SPEC...\n"
    "\n"
    "Runs two builds of a kernel on the same inputs, and shows the outputs that differ with the instruction that last\n"
    "wrote each. A is taken to be right. SPECs are as for run, but no file is written. A difference gives status 1.\n";

enum { BUILD_A, BUILD_B, BUILDS };

struct build {
    const char *name, *path;
    struct load_options options;
    bool is_hexagon;
    int exit_status;
    hexwave_watch *watches; /* one for each mismatch that is shown, of all outputs in turn */
};

/* A buffer that the guest may write. */
struct outcome {
    const struct arg *arg;
    uint8_t *before, *after[BUILDS];
    struct mismatches mismatches;
};

struct diff {
    struct launch_options options;
    struct load_options only_b;
    struct tolerance tolerance;
    struct cli_launch launch;
    struct build builds[BUILDS];
    struct outcome *outcomes;
    size_t outcome_count, watch_count;
};

static uint8_t *copy_of(const hexwave_buffer *buffer)
{
    uint8_t *copy = malloc(hexwave_buffer_size(buffer) + 1);
    return copy ? memcpy(copy, hexwave_buffer_data(buffer), hexwave_buffer_size(buffer)) : NULL;
}

static bool list_outputs(struct diff *diff, hexwave_error *error)
{
    const struct cli_launch *launch = &diff->launch;
    diff->outcomes = calloc(launch->arg_count + 1, sizeof *diff->outcomes);
    if (!diff->outcomes)
        return fail_no_memory(error);
    for (const struct arg *arg = launch->args; arg < launch->args + launch->arg_count; arg++) {
        if (!arg->spec.output)
            continue;
        struct outcome *outcome = &diff->outcomes[diff->outcome_count++];
        *outcome = (struct outcome){arg, copy_of(arg->buffer)};
        if (!outcome->before)
            return fail_no_memory(error);
    }
    return diff->outcome_count > 0 ||
           fail(error, HEXWAVE_BAD_INPUT, "there is nothing to compare: no --arg or --global is out: or inout:");
}

static bool is_hexagon(const hexwave_module *module) { return !is_gpu_target(hexwave_module_target(module)); }

/* Where only one of the two is Hexagon code, an HVX length is for that one. Only loading them tells. */
static void leave_hvx_length_to_hexagon(struct diff *diff)
{
    struct load_options without[BUILDS];
    bool is_gpu[BUILDS];
    for (unsigned i = 0; i < BUILDS; i++) {
        struct loaded loaded;
        without[i] = diff->builds[i].options;
        without[i].hvx_length = without[i].forced_hvx_length = 0;
        is_gpu[i] =
            loaded_open(&loaded, &without[i], diff->builds[i].path, &(hexwave_error){0}) && !is_hexagon(loaded.module);
        loaded_close(&loaded);
    }
    for (unsigned i = 0; i < BUILDS; i++)
        if (is_gpu[i] && is_gpu[BUILD_A] != is_gpu[BUILD_B])
            diff->builds[i].options = without[i];
}

static bool open_diff(struct diff *diff, char **operands, hexwave_error *error)
{
    if (!operands[0] || !operands[1] || operands[2])
        return fail(error, HEXWAVE_BAD_INPUT, "diff takes two files, A and B; see hexwave diff --help");
    diff->builds[BUILD_A] = (struct build){"A", operands[0], diff->options.load};
    diff->builds[BUILD_B] = (struct build){"B", operands[1], diff->options.load};
    struct load_options *b = &diff->builds[BUILD_B].options;
    b->kernel = diff->only_b.kernel ? diff->only_b.kernel : b->kernel;
    b->target = diff->only_b.target ? diff->only_b.target : b->target;
    b->wave_size = diff->only_b.wave_size ? diff->only_b.wave_size : b->wave_size;
    b->compiler_flags = diff->only_b.compiler_flags.items ? diff->only_b.compiler_flags : b->compiler_flags;
    /* Where only one of the two is source, --cflag is for that one. */
    if (hexwave_is_source(operands[0]) && !hexwave_is_source(operands[1]) && !diff->only_b.compiler_flags.items)
        b->compiler_flags = (struct string_list){0};
    if (!hexwave_is_source(operands[0]) && hexwave_is_source(operands[1]) && !diff->only_b.compiler_flags.items)
        diff->builds[BUILD_A].options.compiler_flags = (struct string_list){0};
    if (b->hvx_length || b->forced_hvx_length)
        leave_hvx_length_to_hexagon(diff);
    struct launch_options options = diff->options;
    options.load = diff->builds[BUILD_A].options;
    if (!launch_open(&diff->launch, &options, (char *[]){operands[0], NULL}, error))
        return false;
    diff->launch.config.argv = NULL;
    return list_outputs(diff, error);
}

/* A module runs only once, so that its own variables start afresh too. */
static bool run_build(struct diff *diff, struct build *build, hexwave_launch launch, hexwave_error *error)
{
    struct loaded *loaded = &diff->launch.loaded;
    for (const struct outcome *outcome = diff->outcomes; outcome < diff->outcomes + diff->outcome_count; outcome++)
        memcpy(hexwave_buffer_data(outcome->arg->buffer), outcome->before, hexwave_buffer_size(outcome->arg->buffer));
    if (!loaded->module && !loaded_open_module(loaded, &build->options, build->path, error))
        return fail_within(error, build->name);
    build->is_hexagon = is_hexagon(loaded->module);
    if (build->is_hexagon) { /* the sizes may be for the other build */
        for (unsigned axis = 0; axis < 3; axis++)
            launch.grid[axis] = launch.global_size[axis] = launch.block[axis] = launch.cluster[axis] = 0;
        launch.lds_bytes = 0;
    }
    launch.kernel = build->options.kernel;
    launch.argv = (const char *[]){build->path, NULL};
    hexwave_result result;
    bool finished = loaded_run(loaded, &launch, &result, error);
    build->exit_status = result.exit_status;
    hexwave_module_destroy(loaded->module);
    loaded->module = NULL;
    return finished || fail_within(error, build->name);
}

static bool run_and_keep(struct diff *diff, unsigned build, hexwave_error *error)
{
    if (!run_build(diff, &diff->builds[build], diff->launch.config, error))
        return false;
    for (struct outcome *outcome = diff->outcomes; outcome < diff->outcomes + diff->outcome_count; outcome++) {
        outcome->after[build] = copy_of(outcome->arg->buffer);
        if (!outcome->after[build])
            return fail_no_memory(error);
    }
    return true;
}

static bool check_sizes_applied(const struct diff *diff, const struct syntax *syntax, hexwave_error *error)
{
    return !diff->builds[BUILD_A].is_hexagon || !diff->builds[BUILD_B].is_hexagon ||
           refuse_options(syntax, OPTION_NAMES("grid", "global-size", "block", "cluster", "lds"),
                          "on Hexagon code, which runs once", error);
}

static bool compare_exits(const struct diff *diff, hexwave_error *error)
{
    int a = diff->builds[BUILD_A].exit_status, b = diff->builds[BUILD_B].exit_status;
    if (a != b)
        return fail(error, HEXWAVE_FINDING, "A exits with %d, and B with %d", a, b);
    return a == 0 || fail(error, HEXWAVE_BAD_INPUT, "both programs exit with %d, so their outputs are not compared", a);
}

static bool compare_outputs(struct diff *diff, hexwave_error *error)
{
    for (struct outcome *outcome = diff->outcomes; outcome < diff->outcomes + diff->outcome_count; outcome++) {
        const struct ndarray_layout *layout = arg_layout(outcome->arg);
        const char *name = outcome->arg->spec.output;
        if (!find_mismatches((struct compared){name, layout, outcome->after[BUILD_B]},
                             (struct compared){name, layout, outcome->after[BUILD_A]}, diff->tolerance,
                             &outcome->mismatches, error))
            return false;
        diff->watch_count += outcome->mismatches.shown_count;
    }
    return true;
}

static bool find_writers(struct diff *diff, struct build *build, hexwave_error *error)
{
    hexwave_watch *watch = build->watches = calloc(diff->watch_count, sizeof *build->watches);
    if (!watch)
        return fail_no_memory(error);
    for (const struct outcome *outcome = diff->outcomes; outcome < diff->outcomes + diff->outcome_count; outcome++) {
        const struct mismatches *mismatches = &outcome->mismatches;
        for (const struct mismatch *shown = mismatches->shown; shown < mismatches->shown + mismatches->shown_count;
             shown++)
            *watch++ = (hexwave_watch){outcome->arg->buffer, shown->offset, shown->size};
    }
    hexwave_launch launch = diff->launch.config;
    launch.inspection = &(hexwave_inspection){.watches = build->watches, .watch_count = diff->watch_count};
    launch.output = (hexwave_sink){0};
    return run_build(diff, build, launch, error);
}

static void print_side(const struct build *build, const char *value, size_t watch_index)
{
    const hexwave_watch *watch = &build->watches[watch_index];
    printf("    %s: %s, %s", build->name, value, watch->written ? "last written by" : "never written");
    for (const char *place = watch->place; *place; place++)
        if (*place == '\n')
            fputs("\n    ", stdout);
        else
            putchar(*place);
    putchar('\n');
}

static size_t print_differences(const struct diff *diff)
{
    size_t watch_index = 0, differing = 0;
    for (const struct outcome *outcome = diff->outcomes; outcome < diff->outcomes + diff->outcome_count; outcome++) {
        const struct mismatches *mismatches = &outcome->mismatches;
        if (mismatches->count == 0)
            continue;
        differing++;
        printf("%s differs in %zu of %zu elements\n", outcome->arg->spec.output, mismatches->count,
               mismatches->element_count);
        for (size_t i = 0; i < mismatches->shown_count; i++, watch_index++) {
            printf("  %s\n", mismatches->shown[i].index);
            print_side(&diff->builds[BUILD_A], mismatches->shown[i].wanted, watch_index);
            print_side(&diff->builds[BUILD_B], mismatches->shown[i].got, watch_index);
        }
    }
    return differing;
}

static bool explain(struct diff *diff, hexwave_error *error)
{
    return find_writers(diff, &diff->builds[BUILD_A], error) && find_writers(diff, &diff->builds[BUILD_B], error) &&
           fail(error, HEXWAVE_FINDING, "A and B differ in %zu of %zu outputs", print_differences(diff),
                diff->outcome_count);
}

static void free_diff(struct diff *diff)
{
    for (size_t i = 0; i < diff->outcome_count; i++) {
        free(diff->outcomes[i].before);
        free(diff->outcomes[i].after[BUILD_A]);
        free(diff->outcomes[i].after[BUILD_B]);
    }
    free(diff->outcomes);
    free(diff->builds[BUILD_A].watches);
    free(diff->builds[BUILD_B].watches);
    launch_close(&diff->launch);
    launch_options_free(&diff->options);
    string_list_free(&diff->only_b.compiler_flags);
}

bool diff_command(char **argv, int *exit_status, hexwave_error *error)
{
    (void)exit_status;
    struct diff diff = {0};
    struct syntax syntax = {
        usage,
        {
            {"b-kernel", "NAME", "for B, in place of --kernel", .text = &diff.only_b.kernel},
            {"b-target", "NAME", "for B, in place of --target", .text = &diff.only_b.target},
            {"b-wave-size", "32|64", "for B, in place of --wave-size", .number = &diff.only_b.wave_size, .least = 32,
             .most = 64},
            {"b-cflag", "FLAG", "for B, in place of every --cflag", .list = &diff.only_b.compiler_flags},
        },
    };
    tolerance_add_options(&syntax, &diff.tolerance);
    launch_add_options(&syntax, &diff.options);

    bool agree = parse_options(&syntax, argv, error) && open_diff(&diff, argv, error) &&
                 run_and_keep(&diff, BUILD_A, error) && run_and_keep(&diff, BUILD_B, error) &&
                 check_sizes_applied(&diff, &syntax, error) && compare_exits(&diff, error) &&
                 compare_outputs(&diff, error) && (diff.watch_count == 0 || explain(&diff, error));
    free_diff(&diff);
    return agree;
}
