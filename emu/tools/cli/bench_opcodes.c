#include "emu/tools/cli/bench_opcodes.h"

#include "semantics/bits.h"

#include <fnmatch.h>
#include <hexwave/bench.h>
#include <stdio.h>

enum { MAX_HOSTS = 4 };

static const double sample_seconds = 2e-4;

/* The reference comes first among the hosts. */
struct race {
    const char *target, *only, *hosts[MAX_HOSTS];
    hexwave_opcode_timer *timers[MAX_HOSTS];
    size_t host_count, samples;
    struct measurements *list;
    hexwave_error *error;
    bool failed;
};

/* The first sample warms up, and is dropped. */
static bool time_opcode(hexwave_opcode_timer *timer, const char *opcode, size_t count, struct timing *timing,
                        hexwave_error *error)
{
    double samples[1 + MAX_SAMPLES];
    bool timed = hexwave_opcode_timer_select(timer, opcode, error);
    for (size_t i = 0; timed && i <= count; i++)
        timed = hexwave_opcode_timer_sample(timer, sample_seconds, &samples[i], error);
    if (timed)
        *timing = timing_of(samples + 1, count);
    return timed;
}

static void race_opcode(void *context, const hexwave_opcode *opcode)
{
    struct race *race = context;
    if (race->failed || !opcode->vector || !opcode->executed || fnmatch(race->only, opcode->name, 0) != 0)
        return;
    struct measurement measurement = {true, opcode->name, race->target};
    for (size_t host = 0; host < race->host_count && !race->failed; host++) {
        hexwave_error reason;
        if (!time_opcode(race->timers[host], opcode->name, race->samples, &measurement.seconds, &reason)) {
            fprintf(stderr, "hexwave: %s is not timed: %.*s\n", opcode->name, (int)strcspn(reason.message, "\n"),
                    reason.message);
            return;
        }
        measurement.host = race->hosts[host];
        if (host == 0)
            measurement.reference_seconds = measurement.seconds.median;
        if (host > 0 || race->host_count == 1)
            race->failed = !measurements_add(race->list, measurement, race->error);
    }
}

static bool race_target(struct race *race, const hexwave_device *device)
{
    for (size_t host = 0; host < race->host_count; host++) {
        race->timers[host] =
            race->failed ? NULL : hexwave_opcode_timer_create(race->target, race->hosts[host], race->error);
        race->failed |= !race->timers[host];
    }
    bool done =
        !race->failed && hexwave_target_opcodes(device, race->target, race_opcode, race, race->error) && !race->failed;
    for (size_t host = 0; host < race->host_count; host++)
        if (race->timers[host])
            hexwave_opcode_timer_destroy(race->timers[host]);
    return done;
}

static void choose_hosts(struct race *race, const char *chosen)
{
    static const char *const vector_hosts[] = {"avx2", "avx512", "neon"};
    race->hosts[race->host_count++] = "scalar";
    for (size_t i = 0; i < ARRAY_LEN(vector_hosts); i++) {
        hexwave_device *device = hexwave_device_create(&(hexwave_device_options){vector_hosts[i]}, &(hexwave_error){0});
        if (device && (!chosen || strcmp(chosen, vector_hosts[i]) == 0))
            race->hosts[race->host_count++] = vector_hosts[i];
        hexwave_device_destroy(device);
    }
}

bool bench_opcodes(const struct source_options *options, const char *only, size_t samples, struct measurements *list,
                   hexwave_error *error)
{
    static const char *const default_targets[] = {"gfx1250", "hexagonv81"};
    struct race race = {.only = only, .samples = samples, .list = list, .error = error};
    struct source source;
    bool done = source_open(&source, options, NULL, error);
    if (done)
        choose_hosts(&race, options->host ? hexwave_device_host(source.device) : NULL);
    for (size_t i = 0; done && i < (options->target ? 1 : ARRAY_LEN(default_targets)); i++) {
        race.target = options->target ? options->target : default_targets[i];
        done = race_target(&race, source.device);
    }
    source_close(&source);
    return done;
}
