/* What the compiler's start-up code calls. */
#include "bindings/hip/memory.h"
#include "bindings/hip/modules.h"

#include <stdlib.h>
#include <string.h>

struct fat_binary {
    uint32_t magic, version;
    const void *bundle;
};

/* These calls cannot fail. */
static void *required(const struct runtime *runtime, void *memory)
{
    if (!memory)
        exit_with(runtime,
                  &(hexwave_error){HEXWAVE_BAD_INPUT, "out of memory while registering the program's kernels"});
    return memory;
}

HIP_API struct code *__hipRegisterFatBinary(const struct fat_binary *binary)
{
    struct runtime *runtime = runtime_enter();
    struct code *code = required(runtime, create_code(runtime));
    code->bundle = binary->bundle;
    code->next = runtime->fat_binaries;
    runtime->fat_binaries = code;
    runtime_leave(hipSuccess);
    return code;
}

HIP_API void __hipUnregisterFatBinary(struct code *code)
{
    struct runtime *runtime = runtime_enter();
    for (struct code **link = &runtime->fat_binaries; *link; link = &(*link)->next)
        if (*link == code) {
            *link = code->next;
            unload(runtime, code);
            break;
        }
    runtime_leave(hipSuccess);
}

/* Files that instantiate the same template share a stub, and the first to register keeps it. */
HIP_API void __hipRegisterFunction(struct code *code, const void *address, const char *name)
{
    struct runtime *runtime = runtime_enter();
    if (!tree_find(&runtime->functions, address)) {
        struct stub *stub = required(runtime, malloc(sizeof *stub));
        *stub = (struct stub){address, required(runtime, add_function(runtime, code, address, name))};
        required(runtime, tree_add(&runtime->functions, stub));
    }
    runtime_leave(hipSuccess);
}

static void add_variable(struct runtime *runtime, struct code *code, struct variable variable)
{
    struct variable *added = required(runtime, malloc(sizeof *added));
    *added = variable;
    added->code = code;
    added->next = code->variables;
    code->variables = added;
    required(runtime, tree_add(&runtime->variables, added));
}

/* A texture or a surface does no harm until it is bound, which is unsupported. */
HIP_API void __hipRegisterVar(struct code *code, const void *shadow, const char *name)
{
    add_variable(runtime_enter(), code, (struct variable){shadow, name});
    runtime_leave(hipSuccess);
}
SAME_AS(__hipRegisterVar, __hipRegisterTexture);
SAME_AS(__hipRegisterVar, __hipRegisterSurface);

HIP_API void __hipRegisterManagedVar(struct code *code, void **pointer, const void *initial, const char *name,
                                     size_t size)
{
    struct runtime *runtime = runtime_enter();
    allocate(runtime, (struct allocation){.size = size, hipMemoryTypeManaged, .is_variable = true}, pointer);
    memcpy(required(runtime, *pointer), initial, size);
    add_variable(runtime, code, (struct variable){*pointer, name, .managed = *pointer, .managed_size = size});
    runtime_leave(hipSuccess);
}
