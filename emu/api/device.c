#include "emu/runtime/device.h"

#include "emu/compiler/control.h"
#include "emu/runtime/guest.h"
#include "emu/runtime/quotas.h"
#include "emu/support/error.h"

#include <stdlib.h>
#include <string.h>

const char *hexwave_version(void) { return HEXWAVE_VERSION; }

static bool choose_host(const char *name, enum host *chosen, hexwave_error *error)
{
    if (!name)
        name = getenv("HEXWAVE_HOST");
    *chosen = host_best();
    if (!name || !*name || strcmp(name, "auto") == 0)
        return true;
    for (enum host host = 0; host < HOST_COUNT; host++)
        if (strcmp(name, host_name(host)) == 0 && host_available(host)) {
            *chosen = host;
            return true;
        }
    fail(error, HEXWAVE_BAD_INPUT, "host '%s' is not available; this CPU and build have: auto", name);
    for (enum host host = 0; host < HOST_COUNT; host++)
        if (host_available(host))
            error_add(error, ", %s", host_name(host));
    return false;
}

hexwave_device *hexwave_device_create(const hexwave_device_options *options, hexwave_error *error)
{
    hexwave_device_options given = options ? *options : (hexwave_device_options){0};
    enum host host;
    if (!choose_host(given.host, &host, error))
        return NULL;
    if (given.threads > MAX_THREADS) {
        fail(error, HEXWAVE_BAD_INPUT, "%u threads are more than the limit of %d", given.threads, MAX_THREADS);
        return NULL;
    }
    unsigned threads = given.threads ? given.threads : usable_cores("");
    hexwave_device *device = malloc(sizeof *device);
    struct pool *pool = device ? pool_create() : NULL;
    if (!pool) {
        free(device);
        fail_no_memory(error);
        return NULL;
    }
    *device = (hexwave_device){.host = host, .threads = threads, .private_memory = given.private_memory, .pool = pool};
    device->compiler = compiler_create(host);
    if (device->compiler ? hexwave_device_set_compile(device, NULL, error) : fail_no_memory(error))
        return device;
    hexwave_device_destroy(device);
    return NULL;
}

void hexwave_device_destroy(hexwave_device *device)
{
    if (!device)
        return;
    if (device->raw_module)
        device->raw_module->guest->destroy(device->raw_module);
    compiler_destroy(device->compiler);
    pool_destroy(device->pool);
    space_free(&device->space);
    free(device);
}

bool hexwave_device_set_compile(hexwave_device *device, const char *mode, hexwave_error *error)
{
    const char *name = mode ?: getenv("HEXWAVE_COMPILE");
    if (!name || !*name || strcmp(name, "auto") == 0)
        compiler_enable(device->compiler, COMPILE_AUTO);
    else if (strcmp(name, "always") == 0)
        compiler_enable(device->compiler, COMPILE_ALWAYS);
    else if (strcmp(name, "forced") == 0) /* for testing hexwave itself */
        compiler_enable(device->compiler, COMPILE_FORCED);
    else if (strcmp(name, "never") == 0)
        compiler_disable(device->compiler);
    else
        return fail(error, HEXWAVE_BAD_INPUT, "%s must be auto, always or never, not '%s'",
                    mode ? "the compile mode" : "HEXWAVE_COMPILE", name);
    return true;
}

hexwave_compile_stats hexwave_device_compile_stats(const hexwave_device *device)
{
    return compiler_last_run(device->compiler);
}

const char *hexwave_device_host(const hexwave_device *device) { return host_name(device->host); }

unsigned hexwave_device_threads(const hexwave_device *device) { return device->threads; }

void hexwave_device_interrupt(hexwave_device *device) { atomic_store(&device->interrupted, true); }

void *hexwave_device_memory(const hexwave_device *device, uint64_t address, size_t size)
{
    return space_access(&device->space, address, size, ACCESS_READ);
}

uint64_t hexwave_device_base(const hexwave_device *device, uint64_t address)
{
    const struct region *region = space_find(&device->space, address);
    return region ? region->base : 0;
}
