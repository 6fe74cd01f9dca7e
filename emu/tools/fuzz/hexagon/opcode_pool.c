#include "emu/tools/fuzz/hexagon/opcode_pool.h"

#include "emu/hexagon/opcodes/describe.h"
#include "emu/tools/fuzz/hexagon/qemu.h"

#include <string.h>

/* These ask something of the thread's surroundings, and a case has none. */
static bool is_request(enum hex_opcode opcode)
{
    switch (opcode) {
    case HEX_J2_trap0:
    case HEX_Y6_dmlink:
    case HEX_Y6_dmpause:
    case HEX_Y6_dmpoll:
    case HEX_Y6_dmresume:
    case HEX_Y6_dmstart:
    case HEX_Y6_dmwait: return true;
    default: return false;
    }
}

/* On hardware these work only in VTCM, or on cores that have an option, or may lose data or a reservation. */
static bool depends_on_the_device(enum hex_opcode opcode)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    enum address_mode mode = hexagon_addressing(opcode).mode;
    return mode == ADDRESS_REGION || mode == ADDRESS_COPY || info->type == HEX_TYPE_CVI_SCATTER_NEW_RST ||
           info->extension == HEX_NEEDS_AUDIO || info->extension == HEX_NEEDS_CABAC || opcode == HEX_Y2_dcinva ||
           opcode == HEX_S2_storew_locked || opcode == HEX_S4_stored_locked || opcode == HEX_Y4_l2fetch ||
           opcode == HEX_Y5_l2fetch;
}

unsigned hexagon_fuzz_weight(const struct target *target, uint32_t opcode, enum fuzz_purpose purpose)
{
    (void)target;
    if (is_request(opcode) || (purpose == FOR_PEER && !qemu_executes(opcode)) ||
        (purpose == FOR_EMITTING && depends_on_the_device(opcode)))
        return 0;
    return hex_opcodes[opcode].type == HEX_TYPE_CVI_HIST ? FUZZ_FULL_WEIGHT / 4 : FUZZ_FULL_WEIGHT;
}

static void add_role(struct opcode_pool *pool, enum role role, enum hex_opcode opcode)
{
    pool->opcodes[role][pool->counts[role]++] = opcode;
}

static void add_roles(struct opcode_pool *pool, enum hex_opcode opcode)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    bool is_vector = info->flags & HEX_HVX, is_memory = pool->addressing[opcode].mode != ADDRESS_NONE;
    if (info->flags & HEX_SUBINSTRUCTION) {
        add_role(pool, ROLE_SUBINSTRUCTION, opcode);
        return;
    }
    if (info->flags & HEX_BRANCH)
        add_role(pool, ROLE_BRANCH, opcode);
    else if (is_vector)
        add_role(pool, is_memory ? ROLE_VECTOR_MEMORY : ROLE_VECTOR, opcode);
    else
        add_role(pool, is_memory ? ROLE_SCALAR_MEMORY : ROLE_SCALAR, opcode);

    if ((info->flags & (HEX_PREDICATED | HEX_BRANCH)) == HEX_PREDICATED)
        add_role(pool, ROLE_CONDITIONAL, opcode);
    if (strstr(hex_opcode_syntax(opcode), ".qf"))
        add_role(pool, ROLE_QFLOAT, opcode);

    enum hex_class result = info->operands[0].access & HEX_WRITTEN ? info->operands[0].kind : HEX_CLASS_IMM;
    if (info->flags & (HEX_PREDICATE_LATE | HEX_PREDICATE_NEW | HEX_BRANCH))
        return;
    if (result == HEX_CLASS_P)
        add_role(pool, ROLE_PREDICATE_PRODUCER, opcode);
    if (info->flags & HEX_NEW_VALUE_PRODUCER && result == HEX_CLASS_R)
        add_role(pool, ROLE_SCALAR_PRODUCER, opcode);
    if (info->flags & HEX_NEW_VALUE_PRODUCER && (result == HEX_CLASS_V || result == HEX_CLASS_VV))
        add_role(pool, ROLE_VECTOR_PRODUCER, opcode);
}

void hexagon_fill_pool(struct opcode_pool *pool, const struct fuzz_layout *layout, enum fuzz_purpose purpose)
{
    pool->layout = layout;
    pool->purpose = purpose;
    for (enum hex_opcode opcode = 0; opcode < HEX_OPCODE_COUNT; opcode++) {
        hexwave_opcode description = {0};
        pool->addressing[opcode] = hexagon_addressing(opcode);
        /* Another implementation may rightly differ on an approximate opcode, so it stands alone. */
        if (hexagon_describe_opcode(layout->target, opcode, &description) && description.executed &&
            (description.exact || purpose == FOR_HOSTS) && hexagon_fuzz_weight(layout->target, opcode, purpose))
            add_roles(pool, opcode);
    }
}

enum hex_opcode hexagon_draw_opcode(const struct opcode_pool *pool, enum role role, struct fuzz_draw *draw)
{
    return pool->counts[role] ? pool->opcodes[role][fuzz_below(draw, pool->counts[role])] : HEX_A2_nop;
}
