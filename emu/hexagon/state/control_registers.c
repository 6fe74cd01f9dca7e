#include "emu/hexagon/state/control_registers.h"

/* A reserved register, a counter or a mirror of other state has none. */
static const uint32_t writable_bits[CONTROL_REGISTERS] = {
    [CONTROL_SA0] = UINT32_MAX,      [CONTROL_LC0] = UINT32_MAX, [CONTROL_SA1] = UINT32_MAX,
    [CONTROL_LC1] = UINT32_MAX,      [CONTROL_M0] = UINT32_MAX,  [CONTROL_M1] = UINT32_MAX,
    [CONTROL_USR] = 0x3ecfff3f,      [CONTROL_UGP] = UINT32_MAX, [CONTROL_GP] = 0xffffffc0,
    [CONTROL_CS0] = UINT32_MAX,      [CONTROL_CS1] = UINT32_MAX, [CONTROL_FRAMELIMIT] = UINT32_MAX,
    [CONTROL_FRAMEKEY] = UINT32_MAX,
};

bool control_is_view(unsigned number) { return writable_bits[number] != UINT32_MAX; }
uint32_t control_writable_bits(unsigned number) { return writable_bits[number]; }

/* Every counter reads as the instructions executed, so that runs repeat. */
uint32_t control_read(const struct thread *t, unsigned number)
{
    switch (number) {
    case CONTROL_P3_0: return t->p[0] | t->p[1] << 8 | t->p[2] << 16 | t->p[3] << 24;
    case CONTROL_PC: return t->pc;
    case CONTROL_UPCYCLE_LOW:
    case CONTROL_PKTCOUNT_LOW:
    case CONTROL_UTIMER_LOW:
    case CONTROL_INSTRUCTION_COUNT: return (uint32_t)instructions_executed(t);
    case CONTROL_UPCYCLE_HIGH:
    case CONTROL_PKTCOUNT_HIGH:
    case CONTROL_UTIMER_HIGH: return (uint32_t)(instructions_executed(t) >> 32);
    default: return t->c[number];
    }
}

void control_write(struct thread *t, unsigned number, uint32_t value)
{
    if (number == CONTROL_P3_0)
        for (int n = 0; n < PREDICATE_REGISTERS; n++)
            t->p[n] = bit_field(value, 8 * n, 8);
    t->c[number] = (t->c[number] & ~writable_bits[number]) | (value & writable_bits[number]);
}
