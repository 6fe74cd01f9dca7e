#include "emu/hexagon/system/loader/relocation.h"

#include "emu/hexagon/system/builtins.h"
#include "emu/support/error.h"
#include "isa/hexagon/opcode.h"
#include "semantics/bits.h"

enum { PARSE_BITS = 0xc000, EXTENDED_BITS = 6, HALF_BITS = 16 };
enum { EXTENDER_FIELD = 0x0fff3fff, HALF_FIELD = 0x00c03fff, DUPLEX_FIELD = 0x03f00000 };

/* By the ABI's numbers; each comment names the R_HEX_ types of its line. */
static const struct relocation_kind kinds[] = {
    [1 ... 3] = {FIELD_IMMEDIATE, FROM_PLACE, TO_ROUTINE},              /* B22, B15, B7_PCREL */
    [4] = {FIELD_LOW_HALF},                                             /* LO16 */
    [5] = {FIELD_HIGH_HALF},                                            /* HI16 */
    [R_HEX_32] = {FIELD_WORD},                                          /* 32 */
    [7] = {FIELD_HALF},                                                 /* 16 */
    [8] = {FIELD_BYTE},                                                 /* 8 */
    [9 ... 12] = {FIELD_IMMEDIATE, FROM_GP},                            /* GPREL16_0 to 3 */
    [14 ... 15] = {FIELD_IMMEDIATE, FROM_PLACE, TO_ROUTINE},            /* B13, B9_PCREL */
    [16] = {FIELD_EXTENDER, FROM_PLACE},                                /* B32_PCREL_X */
    [17] = {FIELD_EXTENDER},                                            /* 32_6_X */
    [18 ... 22] = {FIELD_EXTENDED, FROM_PLACE},                         /* B22 to B7_PCREL_X */
    [23 ... 30] = {FIELD_EXTENDED},                                     /* 16_X to 6_X */
    [31] = {FIELD_WORD, FROM_PLACE},                                    /* 32_PCREL */
    [36] = {FIELD_IMMEDIATE, FROM_PLACE, TO_ROUTINE},                   /* PLT_B22_PCREL */
    [37] = {FIELD_LOW_HALF, FROM_OFFSET_TABLE},                         /* GOTREL_LO16 */
    [38] = {FIELD_HIGH_HALF, FROM_OFFSET_TABLE},                        /* GOTREL_HI16 */
    [39] = {FIELD_WORD, FROM_OFFSET_TABLE},                             /* GOTREL_32 */
    [40] = {FIELD_LOW_HALF, FROM_OFFSET_TABLE, TO_ENTRY},               /* GOT_LO16 */
    [41] = {FIELD_HIGH_HALF, FROM_OFFSET_TABLE, TO_ENTRY},              /* GOT_HI16 */
    [42] = {FIELD_WORD, FROM_OFFSET_TABLE, TO_ENTRY},                   /* GOT_32 */
    [43] = {FIELD_IMMEDIATE, FROM_OFFSET_TABLE, TO_ENTRY},              /* GOT_16 */
    [49] = {FIELD_IMMEDIATE, FROM_PLACE, TO_THREAD_LOOKUP},             /* GD_PLT_B22_PCREL */
    [50] = {FIELD_LOW_HALF, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},        /* GD_GOT_LO16 */
    [51] = {FIELD_HIGH_HALF, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},       /* GD_GOT_HI16 */
    [52] = {FIELD_WORD, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},            /* GD_GOT_32 */
    [53] = {FIELD_IMMEDIATE, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},       /* GD_GOT_16 */
    [54] = {FIELD_LOW_HALF, FROM_ZERO, TO_THREAD_ENTRY},                /* IE_LO16 */
    [55] = {FIELD_HIGH_HALF, FROM_ZERO, TO_THREAD_ENTRY},               /* IE_HI16 */
    [56] = {FIELD_WORD, FROM_ZERO, TO_THREAD_ENTRY},                    /* IE_32 */
    [57] = {FIELD_LOW_HALF, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},        /* IE_GOT_LO16 */
    [58] = {FIELD_HIGH_HALF, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},       /* IE_GOT_HI16 */
    [59] = {FIELD_WORD, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},            /* IE_GOT_32 */
    [60] = {FIELD_IMMEDIATE, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},       /* IE_GOT_16 */
    [61] = {FIELD_LOW_HALF, FROM_THREAD_POINTER},                       /* TPREL_LO16 */
    [62] = {FIELD_HIGH_HALF, FROM_THREAD_POINTER},                      /* TPREL_HI16 */
    [63] = {FIELD_WORD, FROM_THREAD_POINTER},                           /* TPREL_32 */
    [64] = {FIELD_IMMEDIATE, FROM_THREAD_POINTER},                      /* TPREL_16 */
    [65] = {FIELD_EXTENDED, FROM_PLACE},                                /* 6_PCREL_X */
    [66] = {FIELD_EXTENDER, FROM_OFFSET_TABLE},                         /* GOTREL_32_6_X */
    [67 ... 68] = {FIELD_EXTENDED, FROM_OFFSET_TABLE},                  /* GOTREL_16_X, 11_X */
    [69] = {FIELD_EXTENDER, FROM_OFFSET_TABLE, TO_ENTRY},               /* GOT_32_6_X */
    [70 ... 71] = {FIELD_EXTENDED, FROM_OFFSET_TABLE, TO_ENTRY},        /* GOT_16_X, 11_X */
    [75] = {FIELD_EXTENDER, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},        /* GD_GOT_32_6_X */
    [76 ... 77] = {FIELD_EXTENDED, FROM_OFFSET_TABLE, TO_THREAD_ENTRY}, /* GD_GOT_16_X, 11_X */
    [78] = {FIELD_EXTENDER, FROM_ZERO, TO_THREAD_ENTRY},                /* IE_32_6_X */
    [79] = {FIELD_EXTENDED, FROM_ZERO, TO_THREAD_ENTRY},                /* IE_16_X */
    [80] = {FIELD_EXTENDER, FROM_OFFSET_TABLE, TO_THREAD_ENTRY},        /* IE_GOT_32_6_X */
    [81 ... 82] = {FIELD_EXTENDED, FROM_OFFSET_TABLE, TO_THREAD_ENTRY}, /* IE_GOT_16_X, 11_X */
    [83] = {FIELD_EXTENDER, FROM_THREAD_POINTER},                       /* TPREL_32_6_X */
    [84 ... 85] = {FIELD_EXTENDED, FROM_THREAD_POINTER},                /* TPREL_16_X, 11_X */
    [95] = {FIELD_EXTENDED, FROM_PLACE, TO_THREAD_LOOKUP},              /* GD_PLT_B22_PCREL_X */
    [96] = {FIELD_EXTENDER, FROM_PLACE, TO_THREAD_LOOKUP},              /* GD_PLT_B32_PCREL_X */
};

struct relocation_kind hexagon_relocation_kind(uint32_t type) { return kinds[type < ARRAY_LEN(kinds) ? type : 0]; }

unsigned hexagon_relocation_size(struct relocation_kind kind)
{
    return kind.field == FIELD_BYTE ? 1 : kind.field == FIELD_HALF ? 2 : 4;
}

static uint32_t deposit(uint32_t word, uint32_t field, uint32_t value)
{
    word &= ~field;
    for (; field != 0; field &= field - 1, value >>= 1)
        word |= value & 1 ? field & -field : 0;
    return word;
}

/* The encodings say where an instruction keeps the immediate that a symbol can fill. */
static const struct hex_operand *symbolic_operand(uint32_t word)
{
    for (const struct hex_opcode_info *info = hex_opcodes; info < hex_opcodes + HEX_OPCODE_COUNT; info++) {
        if (info->flags & HEX_SUBINSTRUCTION || (word & info->mask) != info->match)
            continue;
        if (info->extendable != HEX_NO_OPERAND)
            return &info->operands[info->extendable];
        for (int i = 0; i < info->operand_count; i++)
            if (info->operands[i].kind == HEX_CLASS_IMM || info->operands[i].kind == HEX_CLASS_TARGET)
                return &info->operands[i];
    }
    return NULL;
}

static bool fits(uint32_t value, unsigned width, bool is_signed)
{
    return is_signed ? sign_extend(value, width) == (int32_t)value : value <= low_bits(width);
}

/* These give what is wrong, or NULL. */
static const char *fill_immediate(uint32_t *word, enum relocation_field field, uint32_t value)
{
    bool is_duplex = (*word & PARSE_BITS) == 0;
    const struct hex_operand *operand = is_duplex ? NULL : symbolic_operand(*word);
    if (field == FIELD_EXTENDED && (is_duplex || operand)) {
        *word = deposit(*word, is_duplex ? DUPLEX_FIELD : operand->bits, value & low_bits(EXTENDED_BITS));
        return NULL;
    }
    if (!operand)
        return "is not on an instruction with an immediate";
    if (value & ((1u << operand->scale) - 1))
        return "is misaligned";
    if (!fits(value, __builtin_popcount(operand->bits) + operand->scale, operand->is_signed))
        return "is out of range";
    *word = deposit(*word, operand->bits, value >> operand->scale);
    return NULL;
}

static const char *fill(uint32_t *word, struct relocation_kind kind, uint32_t value)
{
    unsigned width = 8 * hexagon_relocation_size(kind);
    switch (kind.field) {
    case FIELD_LOW_HALF: *word = deposit(*word, HALF_FIELD, value); return NULL;
    case FIELD_HIGH_HALF: *word = deposit(*word, HALF_FIELD, value >> HALF_BITS); return NULL;
    case FIELD_EXTENDER: *word = deposit(*word, EXTENDER_FIELD, value >> EXTENDED_BITS); return NULL;
    case FIELD_EXTENDED:
    case FIELD_IMMEDIATE: return fill_immediate(word, kind.field, value);
    default: *word = value; return fits(value, width, true) || fits(value, width, false) ? NULL : "is out of range";
    }
}

bool hexagon_relocate(struct hexagon_module *module, struct relocation_kind kind, uint32_t place, uint32_t target,
                      const char *name, hexwave_error *error)
{
    const uint32_t origins[] = {[FROM_PLACE] = place,
                                [FROM_GP] = module->global_pointer,
                                [FROM_OFFSET_TABLE] = module->offset_table,
                                [FROM_THREAD_POINTER] = module->thread_pointer};
    uint32_t word = 0;
    memcpy(&word, module->arena.bytes + place, hexagon_relocation_size(kind));
    const char *problem = fill(&word, kind, target - origins[kind.origin]);
    if (problem)
        return fail(error, HEXWAVE_BAD_INPUT, "the relocation at %#x against '%s' %s", place - OBJECT_BASE, name,
                    problem);
    memcpy(module->arena.bytes + place, &word, hexagon_relocation_size(kind));
    return true;
}

bool hexagon_link_imports(struct hexagon_module *module, hexwave_error *error)
{
    for (size_t i = 0; i < module->use_count; i++) {
        const struct import_use *use = &module->uses[i];
        const struct import *import = &module->imports[use->import];
        struct relocation_kind kind = hexagon_relocation_kind(use->type);
        /* A short branch cannot reach the import's own address, so it goes to a built-in that names it. */
        uint32_t address = kind.target == TO_ROUTINE
                               ? module->builtin_base + (hexagon_builtin_count() + use->import) * BUILTIN_BYTES
                               : import->address;
        if (!hexagon_relocate(module, kind, use->place, address + use->addend, import->name, error))
            return false;
    }
    return true;
}
