#include "emu/tools/cli/bench/opcodes.h"

#include "semantics/bits.h"

#include <fnmatch.h>
#include <hexwave/bench.h>
#include <stdio.h>

enum { MAX_HOSTS = 4 };

static const double sample_seconds = 2e-4;

/* The reference comes first among the hosts. */
struct opcode_bench {
    const char *target, *only, *hosts[MAX_HOSTS];
    hexwave_opcode_timer *timers[MAX_HOSTS];
    unsigned wave_size; /* as asked for, or 0 */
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

static void bench_opcode(void *context, const hexwave_opcode *opcode)
{
    struct opcode_bench *bench = context;
    if (bench->failed || !opcode->vector || !opcode->executed || fnmatch(bench->only, opcode->name, 0) != 0)
        return;
    struct measurement measurement = {true, opcode->name, bench->target,
                                      .is_wave64 = hexwave_opcode_timer_wave_size(bench->timers[0]) == 64};
    for (size_t host = 0; host < bench->host_count && !bench->failed; host++) {
        hexwave_error reason;
        if (!time_opcode(bench->timers[host], opcode->name, bench->samples, &measurement.seconds, &reason)) {
            fprintf(stderr, "hexwave: %s is not timed: %.*s\n", opcode->name, (int)strcspn(reason.message, "\n"),
                    reason.message);
            return;
        }
        measurement.host = bench->hosts[host];
        if (host == 0)
            measurement.reference_seconds = measurement.seconds.median;
        if (host > 0 || bench->host_count == 1)
            bench->failed = !measurements_add(bench->list, measurement, bench->error);
    }
}

static bool bench_target(struct opcode_bench *bench, const hexwave_device *device)
{
    for (size_t host = 0; host < bench->host_count; host++) {
        bench->timers[host] = bench->failed ? NULL
                                            : hexwave_opcode_timer_create_with_wave_size(
                                                  bench->target, bench->wave_size, bench->hosts[host], bench->error);
        bench->failed |= !bench->timers[host];
    }
    bool done = !bench->failed &&
                hexwave_wave_opcodes(device, bench->target, bench->wave_size, bench_opcode, bench, bench->error) &&
                !bench->failed;
    for (size_t host = 0; host < bench->host_count; host++)
        if (bench->timers[host])
            hexwave_opcode_timer_destroy(bench->timers[host]);
    return done;
}

static void choose_hosts(struct opcode_bench *bench, const char *chosen)
{
    static const char *const vector_hosts[] = {"avx2", "avx512", "neon"};
    bench->hosts[bench->host_count++] = "scalar";
    for (size_t i = 0; i < ARRAY_LEN(vector_hosts); i++) {
        hexwave_device *device = hexwave_device_create(&(hexwave_device_options){vector_hosts[i]}, &(hexwave_error){0});
        if (device && (!chosen || strcmp(chosen, vector_hosts[i]) == 0))
            bench->hosts[bench->host_count++] = vector_hosts[i];
        hexwave_device_destroy(device);
    }
}

bool bench_opcodes(const struct load_options *options, const char *only, size_t samples, struct measurements *list,
                   hexwave_error *error)
{
    const char *const default_targets[] = {options->wave_size == 64 ? "gfx1201" : "gfx1250", "hexagonv81"};
    struct opcode_bench bench = {.only = only, .samples = samples, .list = list, .error = error};
    struct loaded loaded;
    bool done = loaded_open(&loaded, options, NULL, error);
    if (done)
        choose_hosts(&bench, options->host ? hexwave_device_host(loaded.device) : NULL);
    for (size_t i = 0; done && i < (options->target ? 1 : ARRAY_LEN(default_targets)); i++) {
        bench.target = options->target ? options->target : default_targets[i];
        bench.wave_size = i == 0 ? options->wave_size : 0;
        done = bench_target(&bench, loaded.device);
    }
    loaded_close(&loaded);
    return done;
}
