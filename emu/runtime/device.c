#include "emu/runtime/device.h"

#include "emu/runtime/guest.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <sched.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 };

#define FIRST_ADDRESS (UINT64_C(2) << 44)
#define ADDRESS_END (UINT64_C(5) << 44)
#define WIDEST_GAP (UINT64_C(1) << 35) /* a signed 32-bit index of 16-byte elements cannot reach the next buffer */
#define NARROWEST_GAP (UINT64_C(1) << 12)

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

static unsigned core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : MAX_THREADS;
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
    unsigned threads = given.threads ? given.threads : core_count();
    hexwave_device *device = malloc(sizeof *device);
    struct pool *pool = device ? pool_create(threads) : NULL;
    if (!pool) {
        free(device);
        fail_no_memory(error);
        return NULL;
    }
    *device = (hexwave_device){.host = host,
                               .threads = threads,
                               .private_memory = given.private_memory,
                               .pool = pool,
                               .next_address = FIRST_ADDRESS,
                               .address_gap = WIDEST_GAP};
    return device;
}

void hexwave_device_destroy(hexwave_device *device)
{
    if (!device)
        return;
    if (device->raw_module)
        device->raw_module->guest->destroy(device->raw_module);
    pool_destroy(device->pool);
    space_free(&device->space);
    free(device);
}

const char *hexwave_device_host(const hexwave_device *device) { return host_name(device->host); }

unsigned hexwave_device_threads(const hexwave_device *device) { return device->threads; }

void hexwave_device_interrupt(hexwave_device *device) { atomic_store(&device->interrupted, true); }

void *hexwave_device_memory(const hexwave_device *device, uint64_t address, size_t size)
{
    return space_access(&device->space, address, size, ACCESS_READ);
}

bool hexwave_address_is_emulated(uint64_t address) { return address >= FIRST_ADDRESS && address < ADDRESS_END; }

uint64_t hexwave_device_base(const hexwave_device *device, uint64_t address)
{
    const struct region *region = space_find(&device->space, address);
    return region ? region->base : 0;
}

/* The first multiple of `gap` from `from` on that leaves that much free on each side. 0 if there is none. */
static uint64_t find_room(const struct space *space, uint64_t from, uint64_t size, uint64_t gap)
{
    uint64_t base = align_up(from + gap, gap);
    size_t after = space_index_after(space, from);
    for (size_t i = after > 0 ? after - 1 : 0; i < space->count && space->regions[i].base < base + size + gap; i++) {
        uint64_t clear = align_up(space->regions[i].base + space->regions[i].size + gap, gap);
        base = clear > base ? clear : base;
    }
    return base + size <= ADDRESS_END ? base : 0;
}

/* Addresses are used again only after all have had a turn, so that a stale pointer faults. */
uint64_t device_reserve(hexwave_device *device, uint64_t size)
{
    for (;; device->address_gap /= 4) {
        uint64_t base = find_room(&device->space, device->next_address, size, device->address_gap);
        if (!base)
            base = find_room(&device->space, FIRST_ADDRESS, size, device->address_gap);
        /* The narrowest gap fails only for a size that no host could allocate. */
        if (base || device->address_gap <= NARROWEST_GAP) {
            device->next_address = base ? base + size : FIRST_ADDRESS;
            return base;
        }
    }
}
