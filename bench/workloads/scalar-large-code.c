/* Calls 12,000 small functions in turn, which are 770 KB of hot code. TENTH spreads the same calls over a tenth as
 * many. The assembler makes them, since the compiler would take minutes. */
#ifdef TENTH
#define FUNCTIONS 1200
#else
#define FUNCTIONS 12000
#endif

enum { CALLS = 2400000, FUNCTION_BYTES = 64, TABLE_WORDS = 256 };

/* Each has a short loop with a load and a conditional store, and constants of its own. */
unsigned first_function(unsigned *table, unsigned state);

__attribute__((used, naked)) static void make_functions(void)
{
    __asm(".set number, 0\n"
          ".balign %1\n"
          "first_function:\n"
          ".rept %0\n"
          "{ r2 = and(r1, #3); r5 = ##1664525 + 8 * number }\n"
          "r2 = add(r2, #3)\n"
          "loop0(1f, r2)\n"
          "1: r3 = extractu(r1, #8, #7)\n"
          "r4 = memw(r0 + r3 << #2)\n"
          "{ p0 = tstbit(r4, #0); r6 = add(r4, mpyi(r1, #45)) }\n"
          "{ if (p0) memw(r0 + r3 << #2) = r6; r1 = add(r6, #number %% 1000) }:endloop0\n"
          "r1 ^= lsr(r1, #13)\n"
          "{ r0 = xor(r1, r5); jumpr r31 }\n"
          ".balign %1\n"
          ".set number, number + 1\n"
          ".endr"
          :
          : "i"(FUNCTIONS), "i"(FUNCTION_BYTES));
}

void workload(unsigned *out, const unsigned *a, const unsigned *b)
{
    unsigned state = *b;
    for (int round = 0; round < CALLS / FUNCTIONS; round++) {
        for (int i = 0; i < TABLE_WORDS; i++)
            out[i] += a[i];
        for (int n = 0; n < FUNCTIONS; n++)
            state = ((__typeof(first_function) *)((char *)first_function + n * FUNCTION_BYTES))(out, state);
    }
    out[0] = state;
}
