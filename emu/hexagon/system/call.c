#include "emu/hexagon/system/call.h"

#include "emu/hexagon/system/function.h"
#include "emu/hexagon/system/placement.h"
#include "emu/hexagon/system/run.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

enum { ARGUMENT_VECTORS = 16, WORD_BYTES = 4, PAIR_BYTES = 8 };
enum { STACK_ALIGNMENT = 2 * VREG_BYTES, MAX_STACK_ARGUMENTS = STACK_SIZE / 2 };

struct call {
    struct hexagon_module *module;
    struct thread *thread;
    hexwave_error *error;
    struct placement placement;

    unsigned next_register;
    bool has_run_out;
    uint32_t vectors_taken; /* a bit each: a single vector fills the gap that a pair has left */
    uint32_t stack_pointer, stack_used;
};

/* The calling convention */

static void pass_on_stack(struct call *call, const void *bytes, size_t size, uint32_t alignment)
{
    uint32_t offset = align_up(call->stack_used, alignment);
    memcpy(call->module->arena.bytes + call->stack_pointer + offset, bytes, size);
    call->stack_used = offset + size;
}

static void pass_vectors(struct call *call, const uint8_t *bytes, unsigned count)
{
    unsigned length = call->module->vector_bytes;
    for (unsigned first = 0; first < ARGUMENT_VECTORS; first += count) {
        uint32_t wanted = low_bits(count) << first;
        if (call->vectors_taken & wanted)
            continue;
        call->vectors_taken |= wanted;
        for (unsigned i = 0; i < count; i++)
            memcpy(&call->thread->v[first + i], bytes + i * length, length);
        return;
    }
    pass_on_stack(call, bytes, count * length, length);
}

/* A small struct that is aligned to less than its size is loose. Once any argument has gone to the stack for want of
 * registers, it goes there too: at its own alignment, in the room of a pair, and using up no register. */
static void pass_scalar(struct call *call, uint64_t value, size_t size, uint32_t alignment)
{
    unsigned count = size > WORD_BYTES ? 2 : 1, first = align_up(call->next_register, count);
    bool fits = first + count <= ARGUMENT_REGISTERS;
    call->has_run_out |= !fits;
    if (call->has_run_out && alignment < size) {
        pass_on_stack(call, &value, PAIR_BYTES, alignment);
        return;
    }
    if (fits)
        memcpy(&call->thread->r[first], &value, count * WORD_BYTES);
    else
        pass_on_stack(call, &value, count * WORD_BYTES, count * WORD_BYTES);
    call->next_register = first + count;
}

/* Without DWARF, only the size tells a vector from a struct, and how that is aligned. */
static hexwave_parameter guess_parameter(const struct call *call, const hexwave_argument *argument)
{
    size_t size = argument->size, length = call->module->vector_bytes;
    bool is_vector = size == length || size == 2 * length;
    bool is_signed = argument->is_signed || argument->type.kind == HEXWAVE_TYPE_SIGNED;
    return (hexwave_parameter){.element = {is_signed ? HEXWAVE_TYPE_SIGNED : HEXWAVE_TYPE_NONE},
                               .alignment = is_vector ? 0 : 1U << __builtin_ctzll(size | PAIR_BYTES)};
}

/* The ABI has no place for two bytes or a few halves as a vector, and LLVM spreads them over several registers. */
static bool is_unplaced_vector(hexwave_parameter parameter)
{
    hexwave_type element = parameter.element;
    bool has_halves = element.kind == HEXWAVE_TYPE_FLOAT && element.size == 2;
    return parameter.kind == HEXWAVE_PARAMETER_VALUE && element.size != 0 && parameter.size > element.size &&
           (parameter.size < WORD_BYTES || has_halves);
}

static bool pass_value(struct call *call, const hexwave_argument *argument, hexwave_parameter parameter)
{
    size_t size = argument->size, length = call->module->vector_bytes;
    if (parameter.alignment > STACK_ALIGNMENT || __builtin_popcount(parameter.alignment) > 1)
        return fail(call->error, HEXWAVE_BAD_INPUT, "a struct that is aligned to %u bytes cannot be passed by value",
                    parameter.alignment);
    if ((size > PAIR_BYTES || is_unplaced_vector(parameter)) && parameter.alignment == 0) {
        if (size != length && size != 2 * length)
            return fail(call->error, HEXWAVE_BAD_INPUT,
                        "a vector of %zu bytes is no HVX vector or pair, and cannot be passed by value; pass a pointer",
                        size);
        pass_vectors(call, argument->value, size / length);
    } else if (size > PAIR_BYTES) {
        pass_on_stack(call, argument->value, size, parameter.alignment);
    } else if (size != 0) {
        uint64_t value = 0;
        memcpy(&value, argument->value, size);
        pass_scalar(call,
                    parameter.element.kind == HEXWAVE_TYPE_SIGNED ? (uint64_t)sign_extend(value, 8 * size) : value,
                    size, parameter.alignment ? parameter.alignment : size);
    }
    return true;
}

static bool pass_arguments(struct call *call, const hexwave_launch *launch, const hexwave_parameter *parameters)
{
    uint64_t most = 0;
    for (size_t i = 0; i < launch->argument_count; i++) {
        const hexwave_argument *argument = &launch->arguments[i];
        if (argument->kind != HEXWAVE_ARGUMENT_VALUE && argument->kind != HEXWAVE_ARGUMENT_BUFFER)
            return fail(call->error, HEXWAVE_BAD_INPUT,
                        "argument %zu: a Hexagon function takes only values and buffers", i + 1);
        size_t size = argument->kind == HEXWAVE_ARGUMENT_VALUE ? argument->size : WORD_BYTES;
        most += (size < STACK_SIZE ? size : STACK_SIZE) + STACK_ALIGNMENT;
    }
    if (most > MAX_STACK_ARGUMENTS)
        return fail(call->error, HEXWAVE_BAD_INPUT, "the arguments are too large for the stack");
    call->thread->r[REG_SP] = call->stack_pointer = call->module->stack_top - align_up(most, STACK_ALIGNMENT);

    for (size_t i = 0; i < launch->argument_count; i++) {
        const hexwave_argument *argument = &launch->arguments[i];
        if (argument->kind == HEXWAVE_ARGUMENT_BUFFER)
            pass_scalar(call, (uint32_t)(placement_address(&call->placement, argument->buffer) + argument->offset),
                        WORD_BYTES, WORD_BYTES);
        else if (!pass_value(call, argument, parameters ? parameters[i] : guess_parameter(call, argument)))
            return false;
    }
    return true;
}

/* Running */

static bool run_function(struct call *call, struct run *run)
{
    struct hexagon_module *module = call->module;
    struct thread *t = call->thread;
    hexagon_enter_function(module, module->kernel_addresses[run->kernel - module->kernels]);

    unsigned arguments = call->next_register < ARGUMENT_REGISTERS ? call->next_register : ARGUMENT_REGISTERS;
    struct given_registers given = {((1U << arguments) - 1) | 1U << REG_LR, call->vectors_taken};
    if (!hexagon_run_launch(t, run, given, call->error)) {
        hexagon_explain_fault(module, call->error);
        return false;
    }
    run->result->return_value = t->r[0] | (uint64_t)t->r[1] << 32;
    return true;
}

bool hexagon_call_function(struct hexagon_module *module, struct run *run, hexwave_error *error)
{
    struct call call = {.module = module, .thread = module->thread, .error = error};
    bool returned = hexagon_place_buffers(module, run->launch, &call.placement, error) &&
                    pass_arguments(&call, run->launch, run->kernel->parameters) && run_function(&call, run);
    hexagon_remove_buffers(module, &call.placement);
    return returned;
}
