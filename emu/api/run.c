/* The part of a launch that both guests share. */
#include "emu/check/findings.h"
#include "emu/core/environment.h"
#include "emu/core/error.h"
#include "emu/core/guest.h"
#include "emu/inspect/inspection.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KERNELS_LISTED = 40 };

static const hexwave_kernel *find_kernel(const hexwave_module *module, const char *name, hexwave_error *error)
{
    const hexwave_kernel *match = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < module->kernel_count; i++) {
        const hexwave_kernel *kernel = &module->kernels[i];
        if (name && strcmp(kernel->name, name) == 0)
            return kernel;
        if (!name || is_mangled_form(kernel->name, name)) {
            match = kernel;
            matches++;
        }
    }
    if (matches == 1)
        return match;

    const char *kind = module->target->guest == GUEST_AMDGPU ? "kernel" : "function";
    if (module->kernel_count == 0)
        fail(error, HEXWAVE_BAD_INPUT, "%s has no %s", module->name, kind);
    else if (matches == 0)
        fail(error, HEXWAVE_BAD_INPUT, "%s has no %s '%s'; it has", module->name, kind, name);
    else
        fail(error, HEXWAVE_BAD_INPUT, "%s has several %ss; name one with --kernel:", module->name, kind);
    for (size_t i = 0; i < module->kernel_count && i < MAX_KERNELS_LISTED; i++)
        error_add(error, "\n  %s", module->kernels[i].name);
    if (module->kernel_count > MAX_KERNELS_LISTED)
        error_add(error, "\n  and %zu more", module->kernel_count - MAX_KERNELS_LISTED);
    return NULL;
}

static bool fill_defined_globals(const hexwave_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    for (size_t i = 0; i < launch->global_count; i++) {
        const hexwave_global *global = &launch->globals[i];
        const struct region *buffer = &global->buffer->region;
        hexwave_symbol symbol;
        if (!hexwave_module_symbol(module, global->name, &symbol))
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
        if (buffer->allowed & ACCESS_WRITE && hexwave_module_symbol(module, launch->globals[i].name, &symbol))
            memmove(buffer->data, symbol.data, buffer->size);
    }
}

static uint64_t *start_counting(hexwave_module *module)
{
    size_t count = module->guest->opcode_count(module->target);
    free(module->opcode_counts);
    free(module->counted_opcodes);
    module->opcode_counts = calloc(count, sizeof *module->opcode_counts);
    module->counted_opcodes = calloc(count, sizeof *module->counted_opcodes);
    return module->counted_opcodes ? module->opcode_counts : NULL;
}

static int most_frequent_first(const void *left, const void *right)
{
    const hexwave_opcode_count *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->opcode, b->opcode);
}

static void report_counts(const hexwave_module *module, hexwave_result *result)
{
    for (uint32_t opcode = 0, count = module->guest->opcode_count(module->target); opcode < count; opcode++) {
        hexwave_opcode description;
        if (module->opcode_counts[opcode] > 0 && module->guest->describe_opcode(module->target, opcode, &description))
            module->counted_opcodes[result->opcode_count++] =
                (hexwave_opcode_count){description.name, module->opcode_counts[opcode]};
    }
    qsort(module->counted_opcodes, result->opcode_count, sizeof *module->counted_opcodes, most_frequent_first);
    result->opcodes = module->counted_opcodes;
}

static bool run_timed(hexwave_module *module, struct run *run, hexwave_error *error)
{
    atomic_store(&module->device->interrupted, false);
    double start = seconds_now();
    run->limits.deadline = start + run->limits.timeout;
    bool finished = module->guest->run(module, run, error);
    run->result->seconds = seconds_now() - start;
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
        report_counts(module, run->result);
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

bool hexwave_run(hexwave_module *module, const hexwave_launch *given, hexwave_result *result, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_launch launch = *given;
    if (!launch.block[0] && !launch.block[1] && !launch.block[2])
        launch.block[0] = module->default_block;
    if (!launch.lds_bytes)
        launch.lds_bytes = module->default_lds_bytes;

    hexwave_result unwanted;
    struct run run = {
        .launch = &launch,
        .limits = {.max_instructions = launch.max_instructions,
                   .timeout = launch.timeout_seconds,
                   .interrupted = &module->device->interrupted},
        .result = result ? result : &unwanted,
    };
    *run.result = (hexwave_result){0};
    if (launch.kernel || !module->is_program) {
        run.kernel = find_kernel(module, launch.kernel, error);
        if (!run.kernel)
            return false;
    }
    if (launch.count_opcodes) {
        run.opcode_counts = start_counting(module);
        if (!run.opcode_counts)
            return fail_no_memory(error);
    }
    return launch.check ? run_checked(module, &run, error) : run_whole(module, &run, error);
}
