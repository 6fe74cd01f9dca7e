/* A program without a C library. Its first argument picks what it does, and it prints each result as a word. */
static int call(int number, int a, int b, int c, int d, int e, int f)
{
    register int r0 __asm("r0") = a, r1 __asm("r1") = b, r2 __asm("r2") = c, r3 __asm("r3") = d;
    register int r4 __asm("r4") = e, r5 __asm("r5") = f, r6 __asm("r6") = number;
    __asm volatile("trap0(#1)" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5), "r"(r6) : "memory");
    return r0;
}

#define CALL(...) CALL_WITH(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define CALL_WITH(number, a, b, c, d, e, f, ...) \
    call(number, (int)(a), (int)(b), (int)(c), (int)(d), (int)(e), (int)(f))

enum {
    MKDIRAT = 34,
    UNLINKAT,
    RENAMEAT = 38,
    FTRUNCATE = 46,
    CHDIR = 49,
    OPENAT = 56,
    CLOSE,
    LLSEEK = 62,
    READ,
    WRITE
};
enum { READV = 65, PREAD = 67, FSTAT = 80, EXIT = 94, NANOSLEEP = 101, TKILL = 130, GETPID = 172, SOCKET = 198 };
enum { BRK = 214, MUNMAP, MREMAP, CLONE = 220, EXECVE, MMAP2, MPROTECT = 226 };
enum { HERE = -100, CREATE = 0102, REMOVE_DIRECTORY = 0x200, PAGE = 0x10000, READ_WRITE = 3, ANONYMOUS = 0x22 };

static void show(int word) { CALL(WRITE, 1, &word, sizeof word); }

static void use_files(void)
{
    static int status[26], words[2];
    static long long position;
    show(CALL(MKDIRAT, HERE, "folder", 0777)), show(CALL(CHDIR, "folder"));
    int file = CALL(OPENAT, HERE, "a", CREATE, 0600);
    show(CALL(WRITE, file, "0123456789", 10));
    show(CALL(LLSEEK, file, 0, 2, &position, 0)), show((int)position);
    const int pieces[] = {(int)&words[0], 4, (int)&words[1], 3};
    show(CALL(READV, file, pieces, 2)), show(words[0]), show(words[1]);
    show(CALL(PREAD, file, words, 4, 0, 6, 0)), show(words[0]);
    show(*(int *)CALL(MMAP2, 0, 10, 1, 2, file, 0));
    show(CALL(FTRUNCATE, file, 0, 5, 0)), show(CALL(FSTAT, file, status)), show(status[4]), show(status[12]);
    show(CALL(READ, file, 16, 4)), show(CALL(CLOSE, file)), show(CALL(CLOSE, file));
    show(CALL(RENAMEAT, HERE, "a", HERE, "b")), show(CALL(OPENAT, HERE, "a")), show(CALL(UNLINKAT, HERE, "b"));
    show(CALL(CHDIR, "..")), show(CALL(UNLINKAT, HERE, "folder", REMOVE_DIRECTORY));
}

static void use_memory(void)
{
    volatile char *heap = (char *)CALL(BRK, 0);
    show(CALL(BRK, heap + 3 * PAGE) - (int)heap), show(heap[2 * PAGE]);
    volatile char *pages = (char *)CALL(MMAP2, 0, 3 * PAGE, READ_WRITE, ANONYMOUS, -1);
    pages[0] = 1, pages[PAGE] = 2;
    show(CALL(MUNMAP, pages + PAGE, PAGE)), show(CALL(WRITE, 1, pages + PAGE, 4));
    show(CALL(MMAP2, pages + PAGE, PAGE, READ_WRITE, ANONYMOUS | 0x10, -1) - (int)pages), show(pages[PAGE]);
    pages = (char *)CALL(MREMAP, pages, PAGE, 8 * PAGE, 1);
    show(pages[0]), show(pages[7 * PAGE]), show(CALL(MUNMAP, pages + 1, PAGE));
}

/* The second descriptor's number is not the host's. */
static void change_a_mapped_file(void)
{
    enum { PWRITE = 68, MADVISE = 233, DUP3 = 24, SHARED = 1, PRIVATE, DONT_NEED = 4, OTHER = 77 };
    static int word;
    int file = CALL(OPENAT, HERE, "mapped", CREATE | 01000, 0600), reader = CALL(OPENAT, HERE, "mapped");
    CALL(WRITE, file, "abcd", 4), CALL(FTRUNCATE, file, 0, PAGE, 0);
    volatile int *shared = (int *)CALL(MMAP2, 0, PAGE, 1, SHARED, reader);
    volatile int *own = (int *)CALL(MMAP2, 0, PAGE, READ_WRITE, PRIVATE, file);
    volatile int *anonymous = (int *)CALL(MMAP2, 0, PAGE, READ_WRITE, 0x20 | SHARED, -1);
    *own = *anonymous = 5;
    CALL(PWRITE, file, "X", 1, 0, 1, 0), show(*shared), show(*own);
    CALL(WRITE, file, "efgh", 4), show(shared[1]);
    CALL(FTRUNCATE, file, 0, 3, 0), show(shared[0]), show(shared[1]);
    CALL(MADVISE, own, PAGE, DONT_NEED), CALL(MADVISE, anonymous, PAGE, DONT_NEED), show(*own), show(*anonymous);
    show(CALL(MPROTECT, shared, PAGE, READ_WRITE));
    CALL(DUP3, file, OTHER), CALL(READ, CALL(OPENAT, HERE, "/dev/fd/77"), &word, 4), show(word);
    CALL(PREAD, CALL(OPENAT, HERE, "/proc/self/exe"), &word, 2, 0, 18, 0), show(word);
}

static void read_back_signal_settings(void)
{
    enum { SIGACTION = 134, SIGPROCMASK, BLOCK = 0, UNBLOCK };
    static int old[4];
    CALL(SIGACTION, 10, ((const int[]){0x12340, 4, 0, 0}), 0, 8), CALL(SIGACTION, 10, 0, old, 8), show(old[0]);
    CALL(SIGPROCMASK, BLOCK, ((const int[]){0xa00, 0}), 0, 8),
        CALL(SIGPROCMASK, UNBLOCK, ((const int[]){0x200, 0}), 0, 8);
    CALL(SIGPROCMASK, BLOCK, 0, old, 8), show(old[0]);
}

static void write_after_protecting(void)
{
    volatile char *page = (char *)CALL(MMAP2, 0, PAGE, READ_WRITE, ANONYMOUS, -1);
    for (int protection = READ_WRITE; protection > 0; protection -= 2) {
        CALL(MPROTECT, page, PAGE, protection);
        *page = 1;
    }
}

static void ask_for_the_forbidden(void)
{
    show(CALL(CLONE, 17)), show(CALL(EXECVE, "absent")), show(CALL(SOCKET, 1, 1));
    show(CALL(OPENAT, HERE, "/proc/self/mem", 2));
}

static int semihost(int number, const void *parameter)
{
    register int r0 __asm("r0") = number, r1 __asm("r1") = (int)parameter;
    __asm volatile("trap0(#0)" : "+r"(r0), "+r"(r1) : : "memory");
    return r0;
}

static void use_semihosting(void)
{
    static char text[9];
    int file = semihost(0x01, (const int[]){(int)"note", 6, 4});
    semihost(0x05, (const int[]){file, (int)"hello", 5});
    semihost(0x0a, (const int[]){file, 1});
    int unread = semihost(0x06, (const int[]){file, (int)text, 8}), length = semihost(0x0c, &file);
    semihost(0x04, text);
    semihost(0x18, (const void *)(10 * unread + length));
}

__attribute__((used)) static void begin(char **stack)
{
    static int runs;
    switch (stack[2][0]) {
    case 'f': use_files(); break;
    case 'm': use_memory(); break;
    case 'v': change_a_mapped_file(); break;
    case 'b': read_back_signal_settings(); break;
    case 'e': __asm volatile("r1 = #0; jump 1f; 1: r2 = #7; r0 = #24; trap0(#0)" : : : "r0", "r1", "r2"); break;
    case 'p': write_after_protecting(); break;
    case 'x': ask_for_the_forbidden(); break;
    case 'h': use_semihosting(); break;
    case 'c': CALL(EXIT, ++runs + (CALL(BRK, CALL(BRK, 0) + PAGE) >> 16)); break;
    case 't': CALL(CLONE, 0x10000); break;
    case 'a': CALL(TKILL, CALL(GETPID), 6); break;
    case 's': CALL(NANOSLEEP, ((const int[]){1000, 0})); break;
    }
    CALL(EXIT, stack[0]);
}

__asm(".text\n.globl _start\n_start: r0 = r29\ncall begin");
