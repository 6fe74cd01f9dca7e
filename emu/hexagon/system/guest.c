/* Hexagon as the public API sees it. */
#include "emu/hexagon/opcodes/describe.h"
#include "emu/hexagon/system/builtins.h"
#include "emu/hexagon/system/call.h"
#include "emu/hexagon/system/process.h"
#include "emu/hexagon/system/run.h"
#include "emu/hexagon/system/startup.h"
#include "emu/hexagon/timing/timing.h"
#include "emu/hexagon/trace/inspection.h"
#include "emu/support/error.h"

#include <string.h>

/* A program and its functions' start-up both begin from the file's contents. */
static bool reload(struct hexagon_module *module, hexwave_error *error)
{
    if (module->executable.has_run && !hexagon_map_segments(module, error))
        return false;
    if (module->thread && module->base.construction != UNCONSTRUCTED)
        hexagon_forget_code(module->thread); /* start-up may have patched it */
    module->executable.has_run = true;
    module->base.construction = UNCONSTRUCTED;
    module->stack_top = STACK_TOP;
    module->rounding = 0;
    return true;
}

/* The globals that the launch fills are filled again. */
static bool prepare_program(struct hexagon_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    bool reloads = module->executable.has_run;
    if (launch->argument_count != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "--arg needs --kernel; a program's own arguments follow --");
    if (!reload(module, error))
        return false;
    for (size_t i = 0; reloads && i < launch->global_count; i++) {
        const struct region *source = &launch->globals[i].buffer->region;
        const struct symbol *symbol = symbols_named(&module->base.symbols, launch->globals[i].name);
        void *data = space_access(&module->arena.space, symbol->address, source->size, ACCESS_READ);
        if (data)
            memcpy(data, source->data, source->size);
    }
    return true;
}

static bool map_scratch(struct arena *arena, uint32_t base, uint32_t size, const char *name, hexwave_error *error)
{
    return arena_map(arena, base, size, ACCESS_READ | ACCESS_WRITE, name, error);
}

static bool prepare_thread(struct hexagon_module *module, hexwave_error *error)
{
    if (module->thread) {
        hexagon_thread_reset(module->thread);
        arena_clear(&module->arena, STACK_TOP - STACK_SIZE, STACK_SIZE - (STACK_TOP - module->stack_top));
    } else {
        struct machine machine = {
            .target = module->base.target,
            .host = module->base.device->host,
            .vector_bytes = module->vector_bytes,
            .space = &module->arena.space,
            .module = &module->base,
        };
        module->thread = hexagon_thread_create(&machine, error);
    }
    return module->thread && map_scratch(&module->arena, STACK_TOP - STACK_SIZE, STACK_SIZE, "the stack", error) &&
           map_scratch(&module->arena, VTCM_BASE, VTCM_SIZE, "VTCM", error);
}

static bool check_globals(const struct hexagon_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    for (size_t i = 0; i < launch->global_count; i++) {
        const char *name = launch->globals[i].name;
        bool is_known = symbols_named(&module->base.symbols, name);
        for (size_t j = 0; !is_known && j < module->import_count; j++)
            is_known = strcmp(module->imports[j].name, name) == 0;
        if (!is_known)
            return fail(error, HEXWAVE_BAD_INPUT, "the module has no global symbol '%s'", name);
    }
    return true;
}

static bool is_start_up(const struct hexagon_module *module, const struct run *run)
{
    return run->kernel == &module->kernels[module->base.kernel_count];
}

static bool prepare(struct hexagon_module *module, const struct run *run, hexwave_error *error)
{
    if (!hexagon_settle_hvx_length(module, error) || !check_globals(module, run->launch, error))
        return false;
    if (!run->kernel)
        return prepare_program(module, run->launch, error);
    return !module->base.is_program || !is_start_up(module, run) || reload(module, error);
}

static bool start(struct hexagon_module *module, struct run *run, hexwave_error *error)
{
    if (is_start_up(module, run))
        return hexagon_start_up(module, run, error);
    struct thread_inspection *inspection =
        run->inspection ? hexagon_inspection_start(module->thread, run, hexagon_builtin_at, error) : NULL;
    if (run->inspection && !inspection)
        return false;
    bool finished = run->kernel ? hexagon_call_function(module, run, error) : hexagon_run_program(module, run, error);
    return !inspection || hexagon_inspection_finish(inspection) ? finished : fail_no_memory(error);
}

static bool run_module(hexwave_module *base, struct run *run, hexwave_error *error)
{
    struct hexagon_module *module = (struct hexagon_module *)base;
    if (!prepare(module, run, error) || !prepare_thread(module, error))
        return false;
    if (module->thread->machine.allow_misaligned && !run->launch->allow_misaligned)
        hexagon_forget_code(module->thread); /* its accesses remember the alignments that passed */
    module->thread->machine.allow_misaligned = run->launch->allow_misaligned;
    if (!run->launch->cycles)
        return start(module, run, error);
    struct timing *timing = hexagon_timing_start(module->thread, error);
    return timing && hexagon_timing_finish(timing, start(module, run, error), run, error);
}

const struct guest_interface hexagon_guest = {
    .load = hexagon_module_load,
    .destroy = hexagon_module_destroy,
    .run = run_module,
    .decode = hexagon_decode,
    .opcode_count = hexagon_opcode_count,
    .describe_opcode = hexagon_describe_opcode,
};
