#include "emu/hexagon/system/function.h"

#include "emu/hexagon/system/builtins.h"
#include "emu/hexagon/system/dma.h"
#include "emu/hexagon/system/linux.h"
#include "emu/support/error.h"

static const struct import *unbound_import_at(const struct hexagon_module *module, uint32_t address)
{
    const struct import *nearest = NULL;
    for (const struct import *import = module->imports; import < module->imports + module->import_count; import++) {
        uint32_t reach = import->is_small ? SMALL_IMPORT_BYTES : UNBOUND_SIZE / module->import_count;
        if (import->unbound_address != 0 && address - import->unbound_address < reach)
            nearest = import;
    }
    return nearest && nearest->address == nearest->unbound_address ? nearest : NULL;
}

/* An undefined symbol is an error only once it is used, since an object's other functions may be all that need it. */
void hexagon_explain_fault(const struct hexagon_module *module, hexwave_error *error)
{
    const struct thread *t = module->thread;
    if (t->fault.kind != FAULT_ACCESS && t->fault.kind != FAULT_FETCH)
        return;
    unsigned builtin = (t->pc - module->builtin_base) / BUILTIN_BYTES;
    if (builtin < hexagon_builtin_count())
        error_add(error, "\n  the pc is that of the built-in %s", hexagon_builtin_at(t));
    const struct import *import = unbound_import_at(module, t->fault.address);
    if (!import)
        return;
    fail(error, HEXWAVE_BAD_INPUT, "undefined symbol '%s'", import->name);
    if (t->fault.kind == FAULT_ACCESS)
        error_add(error, "; bind it with --global %s=SPEC", import->name);
    module_add_place(&module->base, t->fault.kind == FAULT_ACCESS ? t->pc : t->r[REG_LR], error);
}

/* A C library needs these to start, and for malloc. The process has no files, so it can map none. */
static enum outcome serve_library(struct hexagon_module *module, hexwave_error *error)
{
    struct process process = {.module = module, .thread = module->thread, .error = error, .heap_end = module->heap_end};
    for (int i = 0; i < MAX_FILES; i++)
        process.files[i] = NO_FILE;
    hexagon_serve_linux(&process);
    module->heap_end = process.heap_end;
    return process.outcome;
}

static enum outcome serve_trap(struct hexagon_module *module, uint32_t trap, hexwave_error *error)
{
    uint32_t number = module->thread->r[LINUX_CALL_REGISTER];
    if (module->executable.main && trap == TRAP_LINUX && linux_call_is_self_contained(number))
        return serve_library(module, error);
    fail(error, HEXWAVE_TRAPPED, "the guest trapped with trap0(#%u)", trap);
    if (trap == TRAP_LINUX)
        error_add(error, ", for Linux's call %u", number);
    error_add(error, "; a called function has no system calls that reach the host, so run it in a program");
    return OUTCOME_FAILED;
}

enum outcome hexagon_serve_function(void *context, struct thread *t, const struct request *request,
                                    hexwave_error *error)
{
    struct hexagon_module *module = context;
    if (request->kind == REQUEST_DMA)
        return hexagon_serve_dma(t, request, error);
    if (request->kind == REQUEST_TRAP0)
        return serve_trap(module, request->operands[0], error);

    unsigned index = (t->pc - module->builtin_base) / BUILTIN_BYTES;
    if (index < hexagon_builtin_count())
        return hexagon_call_builtin(t, index, error);
    fail(error, HEXWAVE_BAD_INPUT, "call of the undefined symbol '%s'; define it, or link a static executable",
         module->imports[index - hexagon_builtin_count()].name);
    return OUTCOME_FAILED;
}

void hexagon_enter_function(struct hexagon_module *module, uint32_t address)
{
    struct thread *t = module->thread;
    t->machine.serve = hexagon_serve_function;
    t->machine.context = module;
    t->machine.builtin_base = module->builtin_base;
    t->machine.builtin_size = module->builtin_size;
    t->pc = address;
    t->r[REG_LR] = module->builtin_base + BUILTIN_RETURN * BUILTIN_BYTES;
    t->c[CONTROL_GP] = module->global_pointer;
    t->c[CONTROL_UGP] = module->thread_pointer;
    t->c[CONTROL_USR] = module->rounding;
}
