#include "bindings/hip/runtime.h"

#include "semantics/bits.h"

static _Thread_local hipError_t last_error;

hipError_t note(hipError_t result)
{
    if (result != hipSuccess)
        last_error = result;
    return result;
}

hipError_t require(bool condition, hipError_t otherwise) { return condition ? hipSuccess : note(otherwise); }
hipError_t check_value(bool condition) { return require(condition, hipErrorInvalidValue); }
hipError_t check_device(int device) { return require(device == 0, hipErrorInvalidDevice); }

hipError_t answer(int *place, int value)
{
    if (place)
        *place = value;
    return check_value(place);
}

EXPORT hipError_t hipPeekAtLastError(void) { return last_error; }

EXPORT hipError_t hipGetLastError(void)
{
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}
SAME_AS(hipGetLastError, hipExtGetLastError);

static const struct description {
    hipError_t code;
    const char *name, *text;
} *describe(hipError_t code)
{
#define DESCRIPTION(name, code, text) {name, #name, text},
    static const struct description known[] = {HIP_ERRORS(DESCRIPTION)};
    for (size_t i = 0; i < ARRAY_LEN(known); i++)
        if (known[i].code == code)
            return &known[i];
    return describe(hipErrorUnknown);
}

EXPORT const char *hipGetErrorName(hipError_t code) { return describe(code)->name; }
EXPORT const char *hipGetErrorString(hipError_t code) { return describe(code)->text; }

static hipError_t give_text(hipError_t code, const char **place, const char *text)
{
    if (place)
        *place = text;
    return place && describe(code)->code == code ? hipSuccess : hipErrorInvalidValue;
}

EXPORT hipError_t hipDrvGetErrorName(hipError_t code, const char **name)
{
    return give_text(code, name, describe(code)->name);
}

EXPORT hipError_t hipDrvGetErrorString(hipError_t code, const char **text)
{
    return give_text(code, text, describe(code)->text);
}
