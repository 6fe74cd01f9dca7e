/* The library computes in the default float mode, and reads and prints in the C locale, whatever its caller has set. */
#pragma once

#include <fenv.h>
#include <locale.h>

struct environment {
    fenv_t floats;
    locale_t locale;
};

/* Gives the thread's environment as it was. */
static inline struct environment environment_reset(void)
{
    struct environment callers = {.locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL))};
    fegetenv(&callers.floats);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void environment_restore(const struct environment *callers)
{
    fesetenv(&callers->floats);
    freelocale(uselocale(callers->locale));
}

/* Holds until the end of the block. It opens every entry point that may compute, read or print a float. */
#define USE_DEFAULT_ENVIRONMENT \
    __attribute__((cleanup(environment_restore), unused)) struct environment callers_environment = environment_reset()
