/* vmem drops the low bits of its address. Code may mean that: it then rotates the data, or makes a mask, by the same
 * bits. That may come before or after the access, so the verdict waits until the run has ended. */
#include "emu/hexagon/check/state.h"
#include "emu/support/error.h"

/* NULL once the table is half full. */
static struct misalignment *entry_for(struct checker *check, uint32_t address, bool is_access)
{
    struct misalignment *entry = &check->misalignments[address / sizeof(uint32_t) % MISALIGNMENTS];
    while (entry->address && (entry->address != address || entry->is_access != is_access))
        entry = entry + 1 == check->misalignments + MISALIGNMENTS ? check->misalignments : entry + 1;
    if (!entry->address && check->misalignment_count == MISALIGNMENTS / 2)
        return NULL;
    check->misalignment_count += !entry->address;
    entry->address = address;
    entry->is_access = is_access;
    return entry;
}

static bool has_amount(const struct misalignment *entry, unsigned amount)
{
    return entry->amounts[amount / 64] >> amount % 64 & 1;
}

void note_misalignment(struct checker *check, uint32_t packet, bool is_access, uint32_t number)
{
    struct misalignment *entry = entry_for(check, packet, is_access);
    unsigned amount = number % check->t->machine.vector_bytes;
    if (entry && !has_amount(entry, amount)) {
        entry->amounts[amount / 64] |= UINT64_C(1) << amount % 64;
        entry->examples[amount] = number;
    }
}

/* A small number could be any shift, so it counts only within the access's own function. An address counts anywhere. */
static bool explains(const struct checker *check, const struct misalignment *rotation,
                     const struct misalignment *access, unsigned amount)
{
    const struct symbols *symbols = &check->t->machine.module->symbols;
    if (rotation->is_access || !has_amount(rotation, amount))
        return false;
    bool is_address = rotation->examples[amount] + GUEST_PAGE > 2 * GUEST_PAGE;
    return is_address || symbols_at(symbols, rotation->address) == symbols_at(symbols, access->address);
}

static bool is_deliberate(const struct checker *check, const struct misalignment *const *entries,
                          const struct misalignment *access, unsigned amount)
{
    for (unsigned i = 0; i < check->misalignment_count; i++)
        if (explains(check, entries[i], access, amount) ||
            explains(check, entries[i], access, check->t->machine.vector_bytes - amount))
            return true;
    return false;
}

void report_unaligned(struct checker *check)
{
    const struct misalignment *entries[MISALIGNMENTS / 2];
    for (unsigned i = 0, count = 0; count < check->misalignment_count; i++)
        if (check->misalignments[i].address)
            entries[count++] = &check->misalignments[i];
    for (unsigned i = 0; i < check->misalignment_count; i++)
        for (unsigned amount = 1; entries[i]->is_access && amount < check->t->machine.vector_bytes; amount++) {
            const struct misalignment *access = entries[i];
            if (!has_amount(access, amount) || is_deliberate(check, entries, access, amount))
                continue;
            uint32_t address = access->examples[amount];
            hexwave_error *finding = finding_begin(
                check->findings, FINDING_DROPPED_BITS, access->address, access->address,
                "unaligned vmem: it drops the low bits of 0x%x, and so reaches 0x%x", address, address - amount);
            if (finding) {
                error_add(finding, "\n  align the data to %u bytes, or use vmemu", check->t->machine.vector_bytes);
                finding_end(check->findings);
            }
            break;
        }
}
