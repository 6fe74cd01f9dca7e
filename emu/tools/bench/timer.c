#include "emu/api/guests.h"
#include "emu/support/environment.h"
#include "emu/support/error.h"
#include "emu/tools/bench/loop.h"
#include "emu/tools/fuzz/machine.h"

#include <hexwave/bench.h>
#include <stdlib.h>
#include <string.h>

/* Long enough to hide a run's start, and short enough that most runs are not interrupted. */
#define WANTED_RUN_SECONDS 50e-6

struct hexwave_opcode_timer {
    const struct loop_maker *maker;
    struct fuzz_layout layout;
    struct fuzz_machine machine;
    void *generator;
    struct fuzz_draw draw;
    struct fuzz_case loop;
    unsigned iterations; /* 0 until an opcode is selected */
};

static bool set_up(hexwave_opcode_timer *timer, struct fuzz_shape shape, const char *host_name, hexwave_error *error)
{
    enum host host = HOST_scalar;
    if (!shape.target || !fuzz_settle_wave_size(&shape, error) || !fuzz_host_named(host_name, &host, error))
        return false;
    timer->maker = shape.target->guest == GUEST_AMDGPU ? &amdgpu_loop_maker : &hexagon_loop_maker;
    shape.setting = host == HOST_scalar ? timer->maker->reference_setting
                                        : timer->maker->fast_setting / (shape.wave_size == 64 ? 2 : 1);
    if (!fuzz_layout_init(&timer->layout, shape, error) ||
        !fuzz_machine_init(&timer->machine, &timer->layout, host, error) ||
        !fuzz_case_init(&timer->loop, &timer->layout, error))
        return false;
    timer->generator = timer->layout.guest->opcodes.create(&timer->layout, FOR_HOSTS, error);
    return timer->generator != NULL;
}

hexwave_opcode_timer *hexwave_opcode_timer_create(const char *target, const char *host, hexwave_error *error)
{
    return hexwave_opcode_timer_create_with_wave_size(target, 0, host, error);
}

hexwave_opcode_timer *hexwave_opcode_timer_create_with_wave_size(const char *target, unsigned wave_size,
                                                                 const char *host, hexwave_error *error)
{
    hexwave_opcode_timer *timer = calloc(1, sizeof *timer);
    if (timer ? set_up(timer, (struct fuzz_shape){find_target(target, error), .wave_size = wave_size}, host, error)
              : fail_no_memory(error))
        return timer;
    hexwave_opcode_timer_destroy(timer);
    return NULL;
}

void hexwave_opcode_timer_destroy(hexwave_opcode_timer *timer)
{
    if (!timer)
        return;
    if (timer->generator)
        timer->layout.guest->opcodes.destroy(timer->generator);
    fuzz_case_free(&timer->loop);
    fuzz_machine_free(&timer->machine);
    fuzz_layout_free(&timer->layout);
    free(timer);
}

unsigned hexwave_opcode_timer_wave_size(const hexwave_opcode_timer *timer) { return timer->layout.wave_size; }

/* Each run starts from the same values, so that accumulators do not drift to infinity. */
static bool time_run(hexwave_opcode_timer *timer, double *seconds, hexwave_error *error)
{
    fuzz_machine_load(&timer->machine, &timer->loop);
    double start = seconds_now();
    hexwave_status status =
        timer->layout.guest->run(timer->machine.inner, timer->loop.code, timer->loop.code_size, error);
    *seconds = seconds_now() - start;
    return status == HEXWAVE_OK;
}

/* Of at least two, since any one may have to predecode, or be interrupted. */
static bool time_fastest_run(hexwave_opcode_timer *timer, double seconds, double *fastest, hexwave_error *error)
{
    double end = seconds_now() + seconds;
    for (unsigned runs = 0; runs < 2 || seconds_now() < end; runs++) {
        double taken = 0;
        if (!time_run(timer, &taken, error))
            return false;
        *fastest = runs == 0 || taken < *fastest ? taken : *fastest;
    }
    return true;
}

static bool find_opcode(const struct target *target, const char *name, uint32_t *opcode, hexwave_error *error)
{
    for (*opcode = 0; *opcode < interface_of(target->guest)->opcode_count(target); ++*opcode) {
        hexwave_opcode description = fuzz_describe_opcode(target, *opcode);
        if (description.executed && description.vector && strcmp(description.name, name) == 0)
            return true;
    }
    return fail(error, HEXWAVE_BAD_INPUT, "%s executes no vector opcode named %s", target->name, name);
}

bool hexwave_opcode_timer_select(hexwave_opcode_timer *timer, const char *opcode, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    const struct loop_maker *maker = timer->maker;
    timer->iterations = 0;
    fuzz_machine_reset(&timer->machine);
    fuzz_case_clear(&timer->loop);
    fuzz_draw_seed(&timer->draw, 0);
    if (!find_opcode(timer->layout.target, opcode, &timer->loop.opcode, error))
        return false;
    if (!maker->make(timer->generator, &timer->draw, &timer->loop))
        return fail(error, HEXWAVE_BAD_INPUT, "%s has no plain form that can stand in a loop", opcode);

    for (unsigned iterations = 1;; iterations *= 2) {
        double seconds = 0;
        maker->set_iterations(&timer->loop, iterations);
        if (!time_fastest_run(timer, 0, &seconds, error))
            return fail_within(error, opcode);
        if (iterations >= maker->most_iterations || seconds >= WANTED_RUN_SECONDS) {
            timer->iterations = iterations;
            return true;
        }
    }
}

bool hexwave_opcode_timer_sample(hexwave_opcode_timer *timer, double seconds, double *seconds_each,
                                 hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    if (timer->iterations == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "no opcode is selected");
    if (!time_fastest_run(timer, seconds, seconds_each, error))
        return false;
    unsigned waves = timer->maker->setting_is_waves ? timer->layout.setting : 1;
    *seconds_each /= LOOP_INSTANCES * timer->iterations * waves;
    return true;
}
