#include "emu/hexagon/state/memory.h"

#include "emu/hexagon/state/hooks.h"

static bool fail_access(struct thread *t, enum fault_kind kind, uint32_t address, uint32_t size, enum access access)
{
    t->fault = (struct fault){.kind = kind, .access = access, .address = address, .size = size};
    return false;
}

void *hexagon_access(struct thread *t, uint32_t address, uint32_t size, enum access access)
{
    const struct region *region = hexagon_find_region(t, address);
    if (!region || !region_holds(region, address, size) || (region->allowed & access) != access) {
        fail_access(t, FAULT_ACCESS, address, size, access);
        return NULL;
    }
    if (access & ACCESS_WRITE && region->allowed & ACCESS_EXECUTE)
        t->before_code_write(t, address, size);
    uint8_t *host = region->data + (address - region->base);
    CALL_HOOKS(t, before_access, address, size, access, host);
    return host;
}

void *hexagon_access_aligned(struct thread *t, uint32_t address, uint32_t size, enum access access)
{
    if (is_aligned_enough(t, address, size))
        return hexagon_access(t, address, size, access);
    fail_access(t, FAULT_MISALIGNED, address, size, access);
    return NULL;
}

bool hexagon_move(struct thread *t, uint32_t to, uint32_t from, uint32_t size)
{
    const void *source = hexagon_access(t, from, size, ACCESS_READ);
    void *destination = source ? hexagon_access(t, to, size, ACCESS_WRITE) : NULL;
    return destination && memmove(destination, source, size);
}

bool hexagon_fill(struct thread *t, uint32_t to, uint8_t value, uint32_t size)
{
    void *destination = hexagon_access(t, to, size, ACCESS_WRITE);
    return destination && memset(destination, value, size);
}

/* How many of the bytes lie in the region of the first; 0 if that does not allow the access. */
static uint32_t bytes_in_region(struct thread *t, uint64_t address, uint32_t size, enum access access)
{
    const struct region *region = hexagon_find_region(t, address);
    if (!region || !(region->allowed & access))
        return 0;
    uint64_t left = region->base + region->size - address;
    return left < size ? (uint32_t)left : size;
}

uint32_t hexagon_owned_bytes(struct thread *t, uint32_t address, uint32_t size)
{
    if (size < sizeof(uint32_t) || address % size != 0)
        return size;
    uint32_t owned = bytes_in_region(t, address, size, ACCESS_READ);
    return owned == 0 || owned == size || hexagon_find_region(t, address + owned) ? size : owned;
}

static bool check_regions(struct thread *t, uint32_t address, uint32_t size, enum access access)
{
    for (uint32_t done = 0, part; done < size; done += part) {
        part = bytes_in_region(t, (uint64_t)address + done, size - done, access);
        if (part == 0)
            return fail_access(t, FAULT_ACCESS, address, size, access);
    }
    return true;
}

bool hexagon_read(struct thread *t, uint32_t address, void *bytes, uint32_t size)
{
    if (!check_regions(t, address, size, ACCESS_READ))
        return false;
    for (uint32_t done = 0, part; done < size; done += part) {
        part = bytes_in_region(t, address + done, size - done, ACCESS_READ);
        memcpy((uint8_t *)bytes + done, hexagon_access(t, address + done, part, ACCESS_READ), part);
    }
    return true;
}

bool hexagon_write(struct thread *t, uint32_t address, const void *bytes, uint32_t size)
{
    if (!check_regions(t, address, size, ACCESS_WRITE))
        return false;
    for (uint32_t done = 0, part; done < size; done += part) {
        part = bytes_in_region(t, address + done, size - done, ACCESS_WRITE);
        memcpy(hexagon_access(t, address + done, part, ACCESS_WRITE), (const uint8_t *)bytes + done, part);
    }
    return true;
}

/* The end of the run of equal mask bytes that begins at `start`. */
static unsigned end_of_run(const vreg *mask, unsigned start, unsigned size)
{
    unsigned end = start + 1;
    while (end < size && mask->u8[end] == mask->u8[start])
        end++;
    return end;
}

bool hexagon_write_masked(struct thread *t, uint32_t address, const vreg *data, const vreg *mask, uint8_t skipped)
{
    unsigned size = t->machine.vector_bytes;
    bool is_all_writable = bytes_in_region(t, address, size, ACCESS_WRITE) == size;
    for (unsigned start = 0, end; !is_all_writable && start < size; start = end) {
        end = end_of_run(mask, start, size);
        if (mask->u8[start] != skipped && !check_regions(t, address + start, end - start, ACCESS_WRITE))
            return false;
    }
    for (unsigned start = 0, end; start < size; start = end) {
        end = end_of_run(mask, start, size);
        if (mask->u8[start] != skipped)
            hexagon_write(t, address + start, &data->u8[start], end - start);
    }
    return true;
}
