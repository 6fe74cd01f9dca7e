/* A million instructions in a straight line, as a fully unrolled kernel has. TENTH makes it a tenth as long. The
 * assembler unrolls it, since the compiler would take minutes; the host's build stays a loop. */
#ifdef TENTH
#define STEPS 25000
#else
#define STEPS 250000
#endif

WORKLOAD(unsigned)
{
    u32 x = AT(u32, a + FIRST), y = AT(u32, b + FIRST);
#ifdef __AMDGCN__
    __asm(".set step, 0\n"
          ".rept %2\n"
          "v_xor_b32 %0, step * 4099, %0\n"
          "v_lshl_add_u32 %1, %0, 3, %1\n"
          "v_alignbit_b32 %0, %0, %1, 7\n"
          "v_mad_u32_u24 %1, %0, 45, %1\n"
          ".set step, step + 1\n"
          ".endr"
          : "+v"(x), "+v"(y)
          : "i"(STEPS));
#else
    for (unsigned step = 0; step < STEPS; step++) {
        x ^= step * 4099;
        y += x << 3;
        x = x << 25 | y >> 7;
        y += (x & 0xffffff) * 45;
    }
#endif
    AT(u32, out + FIRST) = x ^ y;
}
