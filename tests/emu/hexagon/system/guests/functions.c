/* Functions that show how they were called and linked. */
typedef unsigned char byte;
typedef int vector __attribute__((vector_size(__HVX_LENGTH__)));
typedef int pair __attribute__((vector_size(2 * __HVX_LENGTH__)));

struct small {
    byte a[3];
};
struct large {
    int a[5];
};

void scalars(long long *out, long long a, signed char b, struct small c, short d, long long e, struct large f, float g)
{
    const long long values[] = {a, b, c.a[2], d, e, f.a[4], (long long)g};
    for (int i = 0; i < 7; i++)
        out[i] = values[i];
}

/* `c` fills the gap that `b` leaves, and `j` and `k` go on the stack. */
void vectors(int *out, vector a, pair b, vector c, pair d, pair e, pair f, pair g, pair h, pair i, vector j, pair k)
{
    enum { LAST = __HVX_LENGTH__ / 4 - 1 };
    out[0] = a[LAST], out[1] = b[2 * LAST + 1], out[2] = c[0], out[3] = i[LAST + 1], out[4] = j[1];
    out[5] = k[2 * LAST + 1] + d[0] - e[0] + f[0] - g[0] + (h[0] & 0);
}

extern int outside, outside_table[];
extern int absent __attribute__((weak));
int common, defined = 5;
__thread int own = 7, own_table[4];
static const char *const names[] = {"zero", "one"};

static __attribute__((noinline)) int twice(int x) { return 2 * x; }
int (*volatile indirect)(int) = twice;

void linking(int *out, int one)
{
    common += 3, own_table[one] += 11, outside_table[one] += 100;
    const int values[] = {outside, common, defined++, own++, own_table[1], names[one][2], indirect(4), &absent == 0};
    for (int i = 0; i < 8; i++)
        out[i] = values[i];
}

int read_outside(void) { return outside; }

void addresses(unsigned *out, void *a, void *b) { out[0] = (unsigned)out, out[1] = (unsigned)a, out[2] = (unsigned)b; }

int missing(void);
int calls_missing(void) { return missing() + 1; }

void support(long long *out, int a, int b, long long c, double d)
{
    out[0] = a / b, out[1] = a % b, out[2] = (unsigned)a / b, out[3] = c / b, out[4] = c % b;
    out[5] = (long long)(d / b * 1024), out[6] = (long long)((float)d / b * 16);
    __builtin_memset(&out[7], b, b + 1);
    __builtin_memcpy(&out[8], &out[7], b);
}

void writes(void) { __asm volatile("r0 = #1; r6 = #64; trap0(#1)" : : : "r0", "r6"); }

static int transfer(unsigned *descriptor)
{
    int status;
    __asm volatile("dmstart(%1)\n%0 = dmwait" : "=r"(status) : "r"(descriptor) : "memory");
    return status;
}

/* Two bytes of each of three rows go to VTCM, and from there to `out`. */
void dma(byte *out, const byte *in, int wide)
{
    const unsigned vtcm = 0xd9000000, rectangle = 1 << 24;
    unsigned line[4] __attribute__((aligned(32))) = {0, 6, vtcm, (unsigned)out};
    unsigned rows[8]
        __attribute__((aligned(32))) = {(unsigned)line, rectangle, (unsigned)in, vtcm, 0, 3 << 16 | 2, 2 << 16 | 4};
    if (wide)
        rows[1] = rectangle | 2, rows[4] = 9, rows[5] = 3 << 24 | 2, rows[6] = 4 << 8;
    out[6] = transfer(rows);
    out[7] = (line[1] & rows[1]) >> 31;
}

void endless_dma(void)
{
    unsigned line[4] __attribute__((aligned(32))) = {(unsigned)line};
    transfer(line);
}
