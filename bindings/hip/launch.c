/* What AMD's runtime rejects is only an error for the program. Whatever hexwave refuses beyond that is skipped work. */
#include "bindings/hip/launch.h"

#include "bindings/hip/modules.h"
#include "bindings/hip/properties.h"
#include "bindings/hip/streams.h"
#include "emu/support/error.h"
#include "emu/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_GFX12_GRID_Y_Z = 65536 };

static void spread(uint32_t axes[3], dim3 size) { memcpy(axes, &size, sizeof size); }

static hipError_t reject(hipError_t result, const hexwave_kernel *kernel, const char *cause)
{
    return explain(result, "%s was not launched, nor would it be on a GPU: %s", kernel->name, cause);
}

static hipError_t check_geometry(const hexwave_launch *launch, const hexwave_kernel *kernel, struct gpu gpu)
{
    uint64_t items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t grid = launch->grid[axis], block = launch->block[axis];
        if (block == 0 || (grid == 0 && launch->global_size[axis] == 0))
            return reject(hipErrorInvalidConfiguration, kernel, "its grid or its block is empty");
        if (grid * block > UINT32_MAX || (gpu.major >= 12 && axis > 0 && grid > MAX_GFX12_GRID_Y_Z))
            return reject(hipErrorInvalidConfiguration, kernel, "its grid is too large");
        if (launch->cluster[axis] && grid % launch->cluster[axis])
            return reject(hipErrorInvalidConfiguration, kernel, "its cluster does not divide its grid");
        items *= block;
        if (items > MAX_BLOCK)
            return reject(hipErrorInvalidConfiguration, kernel, "its block has more than 1024 work-items");
    }
    if (items > kernel->max_block)
        return reject(hipErrorLaunchFailure, kernel, "its block is larger than its launch bounds");
    return hipSuccess;
}

static hipError_t set_geometry(struct runtime *runtime, hexwave_launch *launch, const hexwave_kernel *kernel,
                               const struct configuration *configuration)
{
    struct gpu gpu = gpu_of(runtime);
    if (configuration->lds_bytes > gpu.lds_bytes || configuration->lds_bytes + kernel->lds_bytes > gpu.lds_bytes)
        return reject(hipErrorInvalidValue, kernel, "it asks for more shared memory than a workgroup can have");
    launch->lds_bytes = configuration->lds_bytes;
    spread(configuration->grid_counts_items ? launch->global_size : launch->grid, configuration->grid);
    spread(launch->block, configuration->block);
    spread(launch->cluster, configuration->cluster);
    hipError_t result = check_geometry(launch, kernel, gpu);
    for (unsigned axis = 0; axis < 3 && configuration->grid_counts_items; axis++)
        if (launch->block[axis] > launch->global_size[axis])
            launch->block[axis] = launch->global_size[axis];
    return result;
}

static hipError_t point_at_values(hexwave_argument *arguments, const hexwave_kernel *kernel, void **values)
{
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        if (!values || !values[i])
            return reject(hipErrorInvalidValue, kernel, "an argument is missing");
        arguments[i] = (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, values[i], kernel->parameters[i].size};
    }
    return hipSuccess;
}

static const char zero_padding[16];

/* Hand-written kernels, such as aiter's, list their padding as parameters, and launchers leave the last of it out. */
static bool is_padding(const hexwave_parameter *parameter)
{
    return parameter->name && strcmp(parameter->name, "pad") == 0 && parameter->size <= sizeof zero_padding;
}

static hipError_t point_into_buffer(hexwave_argument *arguments, size_t *count, const hexwave_kernel *kernel,
                                    void **extra)
{
    if ((uintptr_t)extra[0] != LAUNCH_PARAM_BUFFER_POINTER || (uintptr_t)extra[2] != LAUNCH_PARAM_BUFFER_SIZE ||
        (uintptr_t)extra[4] != LAUNCH_PARAM_END || !extra[3])
        return reject(hipErrorInvalidValue, kernel,
                      "`extra` must hold the buffer, its size and the end, in that order");
    const char *buffer = extra[1];
    size_t size = buffer ? *(const size_t *)extra[3] : 0;
    if (!kernel->parameters && size > 0) /* without metadata, the buffer is all that is known */
        arguments[(*count)++] = (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, buffer, size};
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const hexwave_parameter *parameter = &kernel->parameters[i];
        bool is_given = (size_t)parameter->offset + parameter->size <= size;
        if (!is_given && !(parameter->offset >= size && is_padding(parameter)))
            return refuse(hipErrorInvalidValue,
                          "argument %zu of %s ends at byte %u, but the buffer in `extra` has %zu; pass them all", i + 1,
                          kernel->name, parameter->offset + parameter->size, size);
        const char *value = is_given ? buffer + parameter->offset : zero_padding;
        arguments[i] = (hexwave_argument){HEXWAVE_ARGUMENT_VALUE, value, parameter->size};
    }
    return hipSuccess;
}

static bool may_wait_for_host(const hexwave_error *error)
{
    return has_prefix(error->message, "deadlock: every running wave");
}

static hipError_t run(hexwave_module *module, const hexwave_launch *launch)
{
    hexwave_result result;
    hexwave_error error;
    bool finished = hexwave_run(module, launch, &result, &error);
    if (!finished && error.status == HEXWAVE_BAD_INPUT)
        return refuse(hipErrorInvalidConfiguration, "%s", error.message);
    if (!finished && may_wait_for_host(&error))
        error_add(&error,
                  "\n  a launch here ends before its call returns, so a kernel cannot wait for what the program "
                  "does next\n  " TRY_HSA);
    conclude_launch(module, &result, finished ? NULL : &error);
    return hipSuccess;
}

static hipError_t launch_function(struct runtime *runtime, const struct function *function,
                                  const struct configuration *configuration, struct arguments given)
{
    const hexwave_kernel *kernel = function->kernel;
    if (given.values && given.extra)
        return reject(hipErrorInvalidValue, kernel, "its arguments are given both as pointers and in `extra`");
    hexwave_argument *arguments = calloc(kernel->parameter_count + 1, sizeof *arguments);
    if (!arguments)
        return refuse(hipErrorOutOfMemory, "no memory for the arguments of %s", kernel->name);
    hexwave_launch launch = *session_settings();
    launch.kernel = kernel->name;
    launch.arguments = arguments;
    launch.argument_count = kernel->parameter_count;
    hipError_t result = set_geometry(runtime, &launch, kernel, configuration)
                            ?: given.extra ? point_into_buffer(arguments, &launch.argument_count, kernel, given.extra)
                                           : point_at_values(arguments, kernel, given.values);
    if (result == hipSuccess)
        result = run(function->code->module, &launch);
    free(arguments);
    return result;
}

hipError_t launch(const void *key, hipError_t unknown, struct configuration configuration, struct arguments arguments)
{
    hipError_t result = check_stream(configuration.stream);
    if (result != hipSuccess)
        return explain(result, "a launch names a stream that does not exist, or was destroyed");
    struct runtime *runtime = runtime_enter();
    struct function *function = find_function(runtime, key);
    if (!function)
        return runtime_leave(explain(unknown, "a launch names a function that does not exist, or was unloaded"));
    return runtime_leave(resolve_function(runtime, function)
                             ?: launch_function(runtime, function, &configuration, arguments));
}
