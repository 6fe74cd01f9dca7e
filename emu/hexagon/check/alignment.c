/* vmem drops the low bits of its address. Code may mean that: it then turns the data, or makes a mask, by the same
 * bits. That may come before or after the access, so the verdict waits until the run has ended. */
#include "emu/hexagon/check/state.h"
#include "emu/support/error.h"

/* NULL once the table is half full. */
static struct turn_site *site_at(struct thread_check *check, uint32_t address, bool is_access)
{
    struct turn_site *site = &check->turn_sites[address / sizeof(uint32_t) % TURN_SITES];
    while (site->address && (site->address != address || site->is_access != is_access))
        site = site + 1 == check->turn_sites + TURN_SITES ? check->turn_sites : site + 1;
    if (!site->address && check->turn_site_count == TURN_SITES / 2)
        return NULL;
    check->turn_site_count += !site->address;
    site->address = address;
    site->is_access = is_access;
    return site;
}

static bool has_amount(const struct turn_site *site, unsigned amount)
{
    return site->amounts[amount / 64] >> amount % 64 & 1;
}

static void note_amount(struct thread *t, uint32_t packet, bool is_access, uint32_t value)
{
    struct turn_site *site = site_at(t->check, packet, is_access);
    unsigned amount = value % t->machine.vector_bytes;
    if (site && !has_amount(site, amount)) {
        site->amounts[amount / 64] |= UINT64_C(1) << amount % 64;
        site->examples[amount] = value;
    }
}

void note_unaligned(struct thread *t, const struct checked_step *checked, uint32_t address)
{
    note_amount(t, checked->address, true, address);
}

void note_turn(struct thread *t, const struct checked_step *checked)
{
    note_amount(t, checked->address, false, *word_at(t, checked->step.in[checked->amount_input]));
}

/* A small number could be any shift, so it counts only within the access's own function. An address counts anywhere. */
static bool explains(const struct thread *t, const struct turn_site *turn, const struct turn_site *access,
                     unsigned amount)
{
    const struct symbols *symbols = &t->machine.module->symbols;
    if (turn->is_access || !has_amount(turn, amount))
        return false;
    bool is_address = turn->examples[amount] + GUEST_PAGE > 2 * GUEST_PAGE;
    return is_address || symbols_at(symbols, turn->address) == symbols_at(symbols, access->address);
}

static bool is_deliberate(const struct thread *t, const struct turn_site *const *sites, const struct turn_site *access,
                          unsigned amount)
{
    for (unsigned i = 0; i < t->check->turn_site_count; i++)
        if (explains(t, sites[i], access, amount) || explains(t, sites[i], access, t->machine.vector_bytes - amount))
            return true;
    return false;
}

void report_unaligned(struct thread *t)
{
    struct thread_check *check = t->check;
    const struct turn_site *sites[TURN_SITES / 2];
    for (unsigned i = 0, count = 0; count < check->turn_site_count; i++)
        if (check->turn_sites[i].address)
            sites[count++] = &check->turn_sites[i];
    for (unsigned i = 0; i < check->turn_site_count; i++)
        for (unsigned amount = 1; sites[i]->is_access && amount < t->machine.vector_bytes; amount++) {
            const struct turn_site *access = sites[i];
            if (!has_amount(access, amount) || is_deliberate(t, sites, access, amount))
                continue;
            uint32_t address = access->examples[amount];
            hexwave_error *finding = finding_begin(
                check->findings, FINDING_DROPPED_BITS, access->address, access->address,
                "unaligned vmem: it drops the low bits of 0x%x, and so reaches 0x%x", address, address - amount);
            if (finding) {
                error_add(finding, "\n  align the data to %u bytes, or use vmemu", t->machine.vector_bytes);
                finding_end(check->findings);
            }
            break;
        }
}
