/* Code objects, and the kernels and variables in them. */
#pragma once

#include "bindings/hip/handles.h"
#include "emu/support/name_index.h"

/* A fat binary of the program, which is loaded when first needed, or a module that the program loaded itself. */
struct code {
    struct handle handle;
    const void *bundle; /* a fat binary's */
    hexwave_module *module;
    struct code_kernel *kernels; /* the module's, in its order */
    size_t kernel_count;
    struct name_index kernels_by_name;
    struct function *functions;
    struct variable *variables;
    struct code *next; /* among the fat binaries */
};

struct code_kernel {
    const hexwave_kernel *kernel;
    struct function *function; /* once hipModuleGetFunction has been asked for it */
};

struct function {
    struct handle handle;
    const void *stub; /* the host function that stands for it; NULL in a loaded module */
    const char *name;
    struct code *code;
    const hexwave_kernel *kernel;      /* once resolved */
    int max_dynamic_lds, lds_carveout; /* reported, but like AMD's runtime no launch looks at them */
    struct function *next;
};

struct variable {
    const void *shadow; /* the host variable that stands for it */
    const char *name;
    struct code *code;
    void *managed; /* a __managed__ variable's memory, to which the device's symbol must point */
    size_t managed_size;
    struct variable *next;
};

/* An entry of the runtime's tree of functions. */
struct stub {
    const void *address;
    struct function *function;
};

/* Ends the process if it cannot: the program would otherwise run on with no kernel doing anything. */
void load_fat_binary(struct runtime *runtime, struct code *code);
/* The GPU that the program sees: the one asked for, else the newest that it has code for. */
const hexwave_gpu *settle_target(struct runtime *runtime);
/* These two give NULL without memory. */
struct code *create_code(struct runtime *runtime);
struct function *add_function(struct runtime *runtime, struct code *code, const void *stub, const char *name);
void unload(struct runtime *runtime, struct code *code);

/* By its stub or its handle; NULL if there is none. */
struct function *find_function(const struct runtime *runtime, const void *key);
/* Loads the function's code and finds its kernel. Accepts NULL, and fails for it. */
hipError_t resolve_function(struct runtime *runtime, struct function *function);
