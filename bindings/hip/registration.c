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
static void *required(void *memory)
{
    if (!memory)
        exit_with(&(hexwave_error){HEXWAVE_BAD_INPUT, "out of memory while registering the program's kernels"});
    return memory;
}

EXPORT struct code *__hipRegisterFatBinary(const struct fat_binary *binary)
{
    struct runtime *runtime = runtime_enter();
    struct code *code = required(create_code(runtime));
    code->bundle = binary->bundle;
    code->next = runtime->fat_binaries;
    runtime->fat_binaries = code;
    runtime_leave(hipSuccess);
    return code;
}

EXPORT void __hipUnregisterFatBinary(struct code *code)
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
EXPORT void __hipRegisterFunction(struct code *code, const void *address, const char *name)
{
    struct runtime *runtime = runtime_enter();
    if (!tree_find(&runtime->functions, address)) {
        struct stub *stub = required(malloc(sizeof *stub));
        *stub = (struct stub){address, required(add_function(runtime, code, address, name))};
        required(tree_add(&runtime->functions, stub));
    }
    runtime_leave(hipSuccess);
}

static void add_variable(struct runtime *runtime, struct code *code, struct variable variable)
{
    struct variable *added = required(malloc(sizeof *added));
    *added = variable;
    added->code = code;
    added->next = code->variables;
    code->variables = added;
    required(tree_add(&runtime->variables, added));
}

/* A texture or a surface does no harm until it is bound, which is unsupported. */
EXPORT void __hipRegisterVar(struct code *code, const void *shadow, const char *name)
{
    add_variable(runtime_enter(), code, (struct variable){shadow, name});
    runtime_leave(hipSuccess);
}
SAME_AS(__hipRegisterVar, __hipRegisterTexture);
SAME_AS(__hipRegisterVar, __hipRegisterSurface);

EXPORT void __hipRegisterManagedVar(struct code *code, void **pointer, const void *initial, const char *name,
                                    size_t size)
{
    struct runtime *runtime = runtime_enter();
    allocate(runtime, (struct allocation){.size = size, hipMemoryTypeManaged, .is_variable = true}, pointer);
    memcpy(required(*pointer), initial, size);
    add_variable(runtime, code, (struct variable){*pointer, name, .managed = *pointer, .managed_size = size});
    runtime_leave(hipSuccess);
}
