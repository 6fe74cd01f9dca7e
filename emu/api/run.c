/* The part of a launch that both guests share. */
#include "emu/amdgpu/system/launch/packet.h"
#include "emu/api/arguments.h"
#include "emu/api/kernels.h"
#include "emu/api/overlap.h"
#include "emu/api/triton.h"
#include "emu/compiler/control.h"
#include "emu/runtime/check/findings.h"
#include "emu/runtime/guest.h"
#include "emu/runtime/trace/inspection.h"
#include "emu/support/environment.h"
#include "emu/support/error.h"
#include "emu/support/opcode_counts.h"

#include <stdlib.h>
#include <string.h>

static bool find_variable(const hexwave_module *module, const char *name, hexwave_symbol *found)
{
    const struct symbol *symbol = symbols_named(&module->symbols, name);
    void *data =
        symbol && !symbol->is_code ? space_access(module->space, symbol->address, symbol->size, ACCESS_READ) : NULL;
    if (data)
        *found = (hexwave_symbol){symbol->address, data, symbol->size};
    return data != NULL;
}

static bool fill_defined_globals(const hexwave_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    for (size_t i = 0; i < launch->global_count; i++) {
        const hexwave_global *global = &launch->globals[i];
        const struct region *buffer = &global->buffer->region;
        hexwave_symbol symbol;
        if (!find_variable(module, global->name, &symbol))
            continue;
        if (buffer->size > symbol.size)
            return fail(error, HEXWAVE_BAD_INPUT, "%s has %zu bytes, but the variable '%s' holds only %zu",
                        buffer->name, (size_t)buffer->size, global->name, symbol.size);
        memmove(symbol.data, buffer->data, buffer->size);
    }
    return true;
}

static void read_back_defined_globals(const hexwave_module *module, const hexwave_launch *launch)
{
    for (size_t i = 0; i < launch->global_count; i++) {
        const struct region *buffer = &launch->globals[i].buffer->region;
        hexwave_symbol symbol;
        if (buffer->allowed & ACCESS_WRITE && find_variable(module, launch->globals[i].name, &symbol))
            memmove(buffer->data, symbol.data, buffer->size);
    }
}

/* Another launch of the module may run while one is paused, so each counts into memory of its own. */
static bool start_counting(hexwave_module *module, struct run *run)
{
    size_t count = module->guest->opcode_count(module->target);
    if (!module->counted_opcodes)
        module->counted_opcodes = calloc(count, sizeof *module->counted_opcodes);
    run->opcode_counts = module->counted_opcodes ? calloc(count, sizeof *run->opcode_counts) : NULL;
    return run->opcode_counts;
}

static void report_counts(const hexwave_module *module, const uint64_t *counts, hexwave_result *result)
{
    for (uint32_t opcode = 0, count = module->guest->opcode_count(module->target); opcode < count; opcode++) {
        hexwave_opcode description;
        if (counts[opcode] > 0 && module->guest->describe_opcode(module->target, opcode, &description))
            module->counted_opcodes[result->opcode_count++] = (hexwave_opcode_count){description.name, counts[opcode]};
    }
    qsort(module->counted_opcodes, result->opcode_count, sizeof *module->counted_opcodes, most_frequent_first);
    result->opcodes = module->counted_opcodes;
}

static bool run_timed(hexwave_module *module, struct run *run, hexwave_error *error)
{
    const hexwave_launch *launch = run->launch;
    struct compiler *compiler = module->device->compiler;
    compiler_begin_run(compiler, run, launch->check || launch->inspection || launch->cycles);
    double start = seconds_now();
    run->limits.deadline = start + run->limits.timeout;
    run->limits.next_poll = start + POLL_SECONDS;
    bool finished = module->guest->run(module, run, error);
    double seconds = seconds_now() - start;
    run->result->seconds = seconds - run->paused_seconds - compiler_end_run(compiler);
    run->result->instructions = run->limits.instructions;
    return finished;
}

static bool run_whole(hexwave_module *module, struct run *run, hexwave_error *error)
{
    if (!fill_defined_globals(module, run->launch, error) ||
        !(run->launch->inspection ? run_inspected(module, run, run_timed, error) : run_timed(module, run, error)))
        return false;
    read_back_defined_globals(module, run->launch);
    if (run->launch->count_opcodes)
        report_counts(module, run->opcode_counts, run->result);
    return true;
}

static bool run_checked(hexwave_module *module, struct run *run, hexwave_error *error)
{
    struct findings findings = {.module = module};
    run->findings = &findings;
    bool finished = run_whole(module, run, error);
    run->findings = NULL;
    return findings_conclude(&findings, finished, error);
}

static struct run run_of(const hexwave_module *module, const hexwave_kernel *kernel, const hexwave_launch *launch,
                         hexwave_result *result)
{
    return (struct run){
        .launch = launch,
        .kernel = kernel,
        .limits = {.max_instructions = launch->max_instructions,
                   .timeout = launch->timeout_seconds,
                   .interrupted = &module->device->interrupted,
                   .poll = launch->poll,
                   .launcher = pthread_self()},
        .result = result,
    };
}

static bool run_kernel(hexwave_module *module, struct run run, hexwave_error *error)
{
    if (run.launch->count_opcodes && !start_counting(module, &run))
        return fail_no_memory(error);
    bool finished = run.launch->check ? run_checked(module, &run, error) : run_whole(module, &run, error);
    free(run.opcode_counts);
    return finished;
}

/* `index` counts the constructors and then the destructors. */
static bool run_hook(hexwave_module *module, size_t index, const hexwave_launch *settings, hexwave_result *result,
                     hexwave_error *error)
{
    hexwave_launch launch = {.block = {1},
                             .globals = settings->globals,
                             .global_count = settings->global_count,
                             .max_instructions = settings->max_instructions,
                             .timeout_seconds = settings->timeout_seconds,
                             .allow_misaligned = settings->allow_misaligned,
                             .output = settings->output,
                             .poll = settings->poll};
    struct run run = run_of(module, &module->kernels[module->kernel_count + index], &launch, result);
    return run_timed(module, &run, error);
}

/* Constructors have the limits, the output and the bound symbols of the launch that first needs them. */
static bool construct(hexwave_module *module, const hexwave_launch *first, hexwave_error *error)
{
    if (module->construction == HALF_CONSTRUCTED)
        return fail(error, HEXWAVE_BAD_INPUT, "the constructors of %s did not finish; load it again", module->name);
    for (size_t i = 0; module->construction == UNCONSTRUCTED && i < module->constructor_count; i++) {
        hexwave_result result = {0};
        if (run_hook(module, i, first, &result, error))
            continue;
        if (i > 0 || result.instructions > 0 || error->status != HEXWAVE_BAD_INPUT)
            module->construction = HALF_CONSTRUCTED;
        error_add(error, "\n  in a constructor of %s", module->name);
        return false;
    }
    module->construction = CONSTRUCTED;
    return true;
}

bool hexwave_module_construct(hexwave_module *module, const hexwave_launch *settings, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    atomic_store(&module->device->interrupted, false);
    while (module && construct(module, settings, error))
        module = module->next;
    return !module;
}

bool hexwave_module_destruct(hexwave_module *module, const hexwave_launch *settings, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    atomic_store(&module->device->interrupted, false);
    for (; module; module = module->next)
        for (size_t i = 0; module->construction == CONSTRUCTED && i < module->destructor_count; i++)
            if (!run_hook(module, module->constructor_count + i, settings, &(hexwave_result){0}, error)) {
                error_add(error, "\n  in a destructor of %s", module->name);
                return false;
            }
    return true;
}

bool hexwave_module_symbol(const hexwave_module *module, const char *name, hexwave_symbol *found)
{
    while (module && !find_variable(module, name, found))
        module = module->next;
    if (!module || module->construction == CONSTRUCTED || module->is_program) /* which may yet start itself */
        return module != NULL;
    USE_DEFAULT_ENVIRONMENT;
    hexwave_error ignored; /* a launch reports it */
    atomic_store(&module->device->interrupted, false);
    return construct((hexwave_module *)module, &(hexwave_launch){0}, &ignored);
}

static bool exceeds_one(const uint32_t sizes[3]) { return (sizes[0] | sizes[1] | sizes[2]) > 1; }

/* Whoever sets an option believes that it has an effect. */
static bool check_options(const hexwave_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    if (!(launch->timeout_seconds >= 0))
        return fail(error, HEXWAVE_BAD_INPUT, "the timeout is %g; it must not be negative", launch->timeout_seconds);
    if (launch->argv && launch->argv[0] && launch->argv[1] && (launch->kernel || !module->is_program))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "unexpected '%s': only a program has a command line, and a kernel's "
                    "arguments each follow --arg",
                    launch->argv[1]);
    if (module->target->guest == GUEST_AMDGPU)
        return !(launch->cycles || launch->allow_misaligned) ||
               fail(error, HEXWAVE_BAD_INPUT, "%s is only for Hexagon code, and %s is for %s",
                    launch->cycles ? "--cycles" : "--allow-misaligned", module->name, module->target->name);
    const char *option = exceeds_one(launch->grid)          ? "--grid"
                         : exceeds_one(launch->global_size) ? "--global-size"
                         : exceeds_one(launch->block)       ? "--block"
                         : exceeds_one(launch->cluster)     ? "--cluster"
                         : launch->lds_bytes                ? "--lds"
                                                            : NULL;
    return !option || fail(error, HEXWAVE_BAD_INPUT, "%s is only for GPU kernels: %s is Hexagon code, which runs once",
                           option, module->name);
}

bool hexwave_run(hexwave_module *module, const hexwave_launch *given, hexwave_result *result, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_result unwanted;
    result = result ? result : &unwanted;
    *result = (hexwave_result){0};
    atomic_store(&module->device->interrupted, false);

    hexwave_launch launch = *given;
    const hexwave_kernel *kernel = NULL;
    if (launch.kernel || !module->is_program) {
        kernel = find_kernel(&module, launch.kernel, error);
        if (!kernel || !check_arguments(module, kernel, &launch, error))
            return false;
    }
    struct overlaps overlaps = {0};
    struct triton_launch triton = {0};
    bool finished =
        check_options(module, &launch, error) && check_globals(module, &launch, error) &&
        (!kernel || (overlaps_join(&overlaps, module, &launch, error) &&
                     triton_prepare(&triton, module, kernel, &launch, error) && construct(module, &launch, error))) &&
        run_kernel(module, run_of(module, kernel, &launch, result), error);
    triton_launch_free(&triton);
    overlaps_free(&overlaps);
    return finished;
}

static bool check_code_object(const hexwave_module *module, hexwave_error *error)
{
    return (module->target->guest == GUEST_AMDGPU && !module->next) ||
           fail(error, HEXWAVE_BAD_INPUT, "%s is not a single AMDGPU code object", module->name);
}

bool hexwave_module_exports(const hexwave_module *module, export_visitor *visit, void *context, hexwave_error *error)
{
    if (!check_code_object(module, error))
        return false;
    visit_exports((const struct amdgpu_module *)module, visit, context);
    return true;
}

bool hexwave_run_packet(hexwave_module *module, const hexwave_packet_launch *packet, const hexwave_launch *settings,
                        hexwave_result *result, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_result unwanted;
    result = result ? result : &unwanted;
    *result = (hexwave_result){0};
    atomic_store(&module->device->interrupted, false);

    const hexwave_launch launch = {.max_instructions = settings->max_instructions,
                                   .timeout_seconds = settings->timeout_seconds,
                                   .count_opcodes = settings->count_opcodes,
                                   .check = settings->check,
                                   .poll = settings->poll};
    if (!check_code_object(module, error) || !check_options(module, &launch, error))
        return false;
    const size_t kernels = module->kernel_count + module->constructor_count + module->destructor_count;
    if ((uintptr_t)packet->kernel - (uintptr_t)module->kernels >= kernels * sizeof *module->kernels)
        return fail(error, HEXWAVE_BAD_INPUT, "the packet's kernel is not one of %s", module->name);
    struct run run = run_of(module, packet->kernel, &launch, result);
    run.packet = packet;
    if (packet->pause)
        run.limits.wants_pause = (hexwave_poll){packet->wants_pause, packet->context};
    return run_kernel(module, run, error);
}
