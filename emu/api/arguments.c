#include "emu/api/arguments.h"

#include "emu/amdgpu/reference/memory/image_resource.h"
#include "emu/api/triton.h"
#include "emu/runtime/debug/declarations.h"
#include "emu/support/element_type.h"
#include "emu/support/error.h"

/* Types */

hexwave_type hexwave_type_of_numpy(char kind, uint32_t size)
{
    switch (kind) {
    case 'i': return (hexwave_type){HEXWAVE_TYPE_SIGNED, size};
    case 'u': return (hexwave_type){HEXWAVE_TYPE_UNSIGNED, size};
    case 'b': return (hexwave_type){HEXWAVE_TYPE_BOOL, size};
    case 'f': return (hexwave_type){HEXWAVE_TYPE_FLOAT, size};
    case 'c': return (hexwave_type){HEXWAVE_TYPE_COMPLEX, size};
    case 'V':
        return (hexwave_type){size == 1   ? HEXWAVE_TYPE_FLOAT
                              : size == 2 ? HEXWAVE_TYPE_BFLOAT
                                          : HEXWAVE_TYPE_RECORD,
                              size};
    default: return (hexwave_type){HEXWAVE_TYPE_RECORD, size};
    }
}

/* NumPy has neither bf16 nor 8-bit floats, so their bits may come as integers. A complex number is two floats. */
static bool is_that_float(hexwave_type wanted, hexwave_type given)
{
    if (wanted.kind == HEXWAVE_TYPE_BFLOAT || wanted.size == 1)
        return types_equal(wanted, given) || (type_is_integer(given) && given.size == wanted.size);
    return types_equal(wanted, given) || types_equal((hexwave_type){HEXWAVE_TYPE_COMPLEX, 2 * wanted.size}, given);
}

/* The value's whole size is already known to be right. */
static bool value_takes(hexwave_type wanted, hexwave_type given)
{
    if (!type_is_number(wanted) || given.kind == HEXWAVE_TYPE_NONE)
        return true;
    return type_is_integer(wanted) ? type_is_integer(given) : is_that_float(wanted, given);
}

/* Integers are how kernels move bytes and look at bits, so a pointer to them takes whatever is no wider. */
static bool pointer_takes(hexwave_type wanted, hexwave_type given)
{
    if (!type_is_number(wanted) || given.kind == HEXWAVE_TYPE_NONE)
        return true;
    return type_is_integer(wanted) ? wanted.size == 1 || given.size <= wanted.size : is_that_float(wanted, given);
}

/* Messages */

static void add_type(hexwave_error *error, const char *before, hexwave_type type)
{
    if (type_name(type))
        error_add(error, "%s%s", before, type_name(type));
    else
        error_add(error, "%s%u-byte %s", before, type.size,
                  type.kind == HEXWAVE_TYPE_COMPLEX ? "complex numbers"
                  : type_is_number(type)            ? "numbers"
                                                    : "records");
}

static void add_parameter(hexwave_error *error, const hexwave_parameter *parameter)
{
    static const char *const kinds[] = {
        [HEXWAVE_PARAMETER_VALUE] = "a value",
        [HEXWAVE_PARAMETER_POINTER] = "a pointer",
        [HEXWAVE_PARAMETER_LOCAL] = "a local pointer",
        [HEXWAVE_PARAMETER_IMAGE] = "an image",
    };
    bool is_number = type_is_number(parameter->element), is_value = parameter->kind == HEXWAVE_PARAMETER_VALUE;
    bool is_scalar = is_value && is_number && parameter->size == parameter->element.size;
    error_add(error, "%s", kinds[parameter->kind]);
    if (is_value && !is_scalar)
        error_add(error, " of %u byte%s", parameter->size, plural(parameter->size));
    if (is_number)
        add_type(error, is_scalar ? " of type " : is_value ? " of " : " to ", parameter->element);
    if (parameter->type || parameter->name)
        error_add(error, " (%s%s%s)", parameter->type ? parameter->type : "",
                  parameter->type && parameter->name ? " " : "", parameter->name ? parameter->name : "");
}

static void add_argument(hexwave_error *error, const hexwave_argument *argument)
{
    if (argument->kind == HEXWAVE_ARGUMENT_VALUE)
        add_parameter(error, &(hexwave_parameter){.size = (uint32_t)argument->size, .element = argument->type});
    else if (argument->kind == HEXWAVE_ARGUMENT_BUFFER && argument->type.kind != HEXWAVE_TYPE_NONE)
        add_type(error, "an array of ", argument->type);
    else
        error_add(error, argument->kind == HEXWAVE_ARGUMENT_BUFFER  ? "a buffer"
                         : argument->kind == HEXWAVE_ARGUMENT_LOCAL ? "a local pointer"
                                                                    : "an image");
}

static void add_array_remedy(hexwave_error *error)
{
    error_add(error,
              "\n  convert the array (NumPy's astype); if its bytes are already right, give them that type (view)");
}

/* Checks */

static bool check_count(const hexwave_module *module, const hexwave_kernel *kernel, size_t given, hexwave_error *error)
{
    if (given == kernel->parameter_count || triton_pointers_are_omitted(module, kernel, given))
        return true;
    if (given > kernel->parameter_count && kernel_signature(module, kernel).is_variadic)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s is variadic, and only its named parameters can be given; call it from a function of your own",
                    kernel->name);
    fail(error, HEXWAVE_BAD_INPUT, "%s takes %zu argument%s, not %zu", kernel->name, kernel->parameter_count,
         plural(kernel->parameter_count), given);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        error_add(error, "\n  argument %zu: ", i + 1);
        add_parameter(error, &kernel->parameters[i]);
    }
    if (kernel->parameter_count == 0 && module->target->guest == GUEST_HEXAGON)
        error_add(error, "\n  DWARF leaves out the parameters of a naked function: compile that with -g0");
    return false;
}

/* Languages differ in what they declare. An integer may stand for a pointer; a buffer for a value of unknown type, or
 * if it has no type itself, for the `ulong` that OpenCL has in place of uintptr_t. */
static bool fits(const hexwave_argument *argument, const hexwave_parameter *parameter, enum guest guest)
{
    hexwave_type address = {HEXWAVE_TYPE_UNSIGNED, guest == GUEST_HEXAGON ? sizeof(uint32_t) : sizeof(uint64_t)};
    bool is_value = parameter->kind == HEXWAVE_PARAMETER_VALUE, is_local = parameter->kind == HEXWAVE_PARAMETER_LOCAL;
    bool is_ulong = parameter->element.kind == HEXWAVE_TYPE_UNSIGNED && parameter->element.size == sizeof(uint64_t);
    bool wants_number =
        is_value && type_is_number(parameter->element) && !(is_ulong && argument->type.kind == HEXWAVE_TYPE_NONE);
    bool holds_address = parameter->size == address.size && !is_local && !wants_number;
    switch (argument->kind) {
    case HEXWAVE_ARGUMENT_VALUE:
        return argument->size == parameter->size && !is_local &&
               value_takes(is_value ? parameter->element : address, argument->type);
    case HEXWAVE_ARGUMENT_BUFFER: return holds_address && pointer_takes(parameter->element, argument->type);
    case HEXWAVE_ARGUMENT_LOCAL: return is_local && parameter->size <= address.size;
    case HEXWAVE_ARGUMENT_IMAGE: return holds_address || parameter->size == IMAGE_RESOURCE_BYTES;
    }
    return false;
}

static bool fail_mismatch(const hexwave_kernel *kernel, size_t index, const hexwave_argument *argument,
                          hexwave_error *error)
{
    const hexwave_parameter *parameter = &kernel->parameters[index];
    fail(error, HEXWAVE_BAD_INPUT, "argument %zu of %s: it takes ", index + 1, kernel->name);
    add_parameter(error, parameter);
    error_add(error, ", not ");
    add_argument(error, argument);
    if (argument->kind == HEXWAVE_ARGUMENT_BUFFER && parameter->kind == HEXWAVE_PARAMETER_POINTER)
        add_array_remedy(error);
    else if (argument->kind == HEXWAVE_ARGUMENT_BUFFER && type_is_integer(parameter->element))
        error_add(error, "\n  give a number. An address goes in a pointer or a uintptr_t, or from raw bytes in a u64");
    return false;
}

static bool check_buffer(const hexwave_module *module, size_t index, const hexwave_argument *argument,
                         hexwave_error *error)
{
    if (argument->kind != HEXWAVE_ARGUMENT_BUFFER && argument->kind != HEXWAVE_ARGUMENT_IMAGE)
        return true;
    if (!argument->buffer || argument->buffer->device != module->device)
        return fail(error, HEXWAVE_BAD_INPUT, "argument %zu has no buffer, or one of another device", index + 1);
    return argument->offset <= argument->buffer->region.size ||
           fail(error, HEXWAVE_BAD_INPUT, "argument %zu: offset %zu lies outside a buffer of %zu bytes", index + 1,
                argument->offset, (size_t)argument->buffer->region.size);
}

bool check_arguments(const hexwave_module *module, const hexwave_kernel *kernel, const hexwave_launch *launch,
                     hexwave_error *error)
{
    if (kernel_signature(module, kernel).is_uncallable)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "the compiler has changed how %s takes its arguments or gives its result; do not make it static",
                    kernel->name);
    if (kernel->parameters && !check_count(module, kernel, launch->argument_count, error))
        return false;
    for (size_t i = 0; i < launch->argument_count; i++) {
        const hexwave_argument *argument = &launch->arguments[i];
        if (kernel->parameters && !fits(argument, &kernel->parameters[i], module->target->guest))
            return fail_mismatch(kernel, i, argument, error);
        if (!check_buffer(module, i, argument, error))
            return false;
    }
    return true;
}

bool check_globals(const hexwave_module *module, const hexwave_launch *launch, hexwave_error *error)
{
    for (size_t i = 0; i < launch->global_count; i++) {
        const hexwave_global *global = &launch->globals[i];
        if (!global->buffer || global->buffer->device != module->device)
            return fail(error, HEXWAVE_BAD_INPUT, "the global %s has no buffer, or one of another device",
                        global->name);
        const struct symbol *symbol = symbols_named(&module->symbols, global->name);
        if (symbol && symbol->is_code)
            return fail(error, HEXWAVE_BAD_INPUT, "%s is a function; only a variable can be bound", global->name);
        hexwave_type element = variable_element(module, global->name);
        if (pointer_takes(element, global->type))
            continue;
        fail(error, HEXWAVE_BAD_INPUT, "the variable %s", global->name);
        add_type(error, " holds ", element);
        add_type(error, ", not ", global->type);
        add_array_remedy(error);
        return false;
    }
    return true;
}
