/* Linked into a copy of the command for scripts/unreached-handlers. It sets a breakpoint at each address in the file
 * $HEXWAVE_BREAKPOINTS, and marks there those that are hit. Each is removed at its first hit, so the code under test is
 * the ordinary build's, at its ordinary speed. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* An illegal instruction, since SIGILL gives its address and returns to it. */
#if defined(__x86_64__)
static const uint8_t trap[] = {0x06};
#elif defined(__aarch64__)
static const uint8_t trap[] = {0, 0, 0, 0};
#endif

/* The file holds these, sorted by address. */
struct breakpoint {
    char *address;
    uint32_t is_hit;
    uint8_t replaced[4];
};

static struct breakpoint *breakpoints;
static size_t count;

static void patch(char *address, const uint8_t *instruction)
{
    memcpy(address, instruction, sizeof trap);
    __builtin___clear_cache(address, address + sizeof trap);
}

static int compare_address(const void *address, const void *breakpoint)
{
    uintptr_t a = (uintptr_t)address, b = (uintptr_t)((const struct breakpoint *)breakpoint)->address;
    return (a > b) - (a < b);
}

static void note_hit(int number, siginfo_t *facts, void *context)
{
    (void)context;
    struct breakpoint *hit = bsearch(facts->si_addr, breakpoints, count, sizeof *hit, compare_address);
    if (!hit || hit->is_hit) {
        signal(number, SIG_DFL);
        return;
    }
    hit->is_hit = 1;
    patch(hit->address, hit->replaced);
}

__attribute__((constructor)) static void set_breakpoints(void)
{
    const char *path = getenv("HEXWAVE_BREAKPOINTS");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    struct stat facts;
    if (file < 0 || fstat(file, &facts) != 0)
        err(2, "cannot open $HEXWAVE_BREAKPOINTS");
    breakpoints = mmap(NULL, facts.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (breakpoints == MAP_FAILED)
        err(2, "cannot map $HEXWAVE_BREAKPOINTS");
    close(file);
    count = facts.st_size / sizeof *breakpoints;

    char *start = breakpoints[0].address - (uintptr_t)breakpoints[0].address % getpagesize();
    if (mprotect(start, breakpoints[count - 1].address + sizeof trap - start, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        err(2, "cannot make the code writable");
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = note_hit, .sa_flags = SA_SIGINFO}, NULL);
    for (struct breakpoint *each = breakpoints; each < breakpoints + count; each++) {
        memcpy(each->replaced, each->address, sizeof trap);
        patch(each->address, trap);
    }
}
