/* The program's device variables, which it names by their shadows on the host. */
#include "bindings/hip/memory.h"
#include "bindings/hip/modules.h"
#include "bindings/hip/streams.h"

static hipError_t resolve_symbol(struct runtime *runtime, const void *shadow, hexwave_symbol *symbol)
{
    const struct variable *variable = tree_find(&runtime->variables, shadow);
    if (!variable)
        return hipErrorInvalidSymbol;
    if (variable->managed) {
        *symbol = (hexwave_symbol){(uintptr_t)variable->managed, variable->managed, variable->managed_size};
        return hipSuccess;
    }
    load_fat_binary(runtime, variable->code);
    if (hexwave_module_symbol(variable->code->module, variable->name, symbol))
        return hipSuccess;
    return refuse(hipErrorInvalidSymbol, "the program's code for %s lacks the variable %s; choose another --target",
                  runtime->target, variable->name);
}

static hipError_t look_up(const void *shadow, size_t offset, size_t size, hexwave_symbol *symbol)
{
    return runtime_leave(resolve_symbol(runtime_enter(), shadow, symbol))
               ?: check_value(offset <= symbol->size && size <= symbol->size - offset);
}

EXPORT hipError_t hipGetSymbolAddress(void **address, const void *shadow)
{
    hexwave_symbol symbol = {0};
    hipError_t result = check_value(address) ?: look_up(shadow, 0, 0, &symbol);
    if (result == hipSuccess)
        *address = (void *)symbol.address;
    return result;
}

EXPORT hipError_t hipGetSymbolSize(size_t *size, const void *shadow)
{
    hexwave_symbol symbol = {0};
    hipError_t result = check_value(size) ?: look_up(shadow, 0, 0, &symbol);
    if (result == hipSuccess)
        *size = symbol.size;
    return result;
}

static hipError_t check_direction(unsigned kind, unsigned opposite)
{
    return require(kind != hipMemcpyHostToHost && kind != opposite, hipErrorInvalidMemcpyDirection);
}

EXPORT hipError_t hipMemcpyToSymbol(const void *shadow, const void *from, size_t size, size_t offset, unsigned kind)
{
    hexwave_symbol symbol = {0};
    return check_direction(kind, hipMemcpyDeviceToHost)
               ?: look_up(shadow, offset, size, &symbol) ?: hipMemcpy((void *)(symbol.address + offset), from, size, kind);
}
SAME_AS(hipMemcpyToSymbol, hipMemcpyToSymbol_spt);

EXPORT hipError_t hipMemcpyFromSymbol(void *to, const void *shadow, size_t size, size_t offset, unsigned kind)
{
    hexwave_symbol symbol = {0};
    return check_direction(kind, hipMemcpyHostToDevice)
               ?: look_up(shadow, offset, size, &symbol) ?: hipMemcpy(to, (void *)(symbol.address + offset), size, kind);
}
SAME_AS(hipMemcpyFromSymbol, hipMemcpyFromSymbol_spt);

EXPORT hipError_t hipMemcpyToSymbolAsync(const void *shadow, const void *from, size_t size, size_t offset,
                                         unsigned kind, hipStream_t stream)
{
    return check_stream(stream) ?: hipMemcpyToSymbol(shadow, from, size, offset, kind);
}
SAME_AS(hipMemcpyToSymbolAsync, hipMemcpyToSymbolAsync_spt);

EXPORT hipError_t hipMemcpyFromSymbolAsync(void *to, const void *shadow, size_t size, size_t offset, unsigned kind,
                                           hipStream_t stream)
{
    return check_stream(stream) ?: hipMemcpyFromSymbol(to, shadow, size, offset, kind);
}
SAME_AS(hipMemcpyFromSymbolAsync, hipMemcpyFromSymbolAsync_spt);
