/* What is known of a Hexagon opcode before any bits are decoded: one row of encodings.txt. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "isa/hexagon/opcode_names.h" /* generated: enum hex_opcode { HEX_A2_abs, ... } and enum hex_type */

enum {
    HEX_MAX_OPERANDS = 5,
    HEX_VTMP = 32, /* the value of an Os.new operand whose producer is a gather */
};

/* What an operand's decoded value is. */
enum hex_class {
    HEX_CLASS_IMM,    /* sign-extended, scaled, and joined with its extender */
    HEX_CLASS_TARGET, /* the absolute address that a pc-relative immediate names */
    HEX_CLASS_R,      /* r0 to r31 */
    HEX_CLASS_RR,     /* the even, low register of a pair */
    HEX_CLASS_P,      /* p0 to p3 */
    HEX_CLASS_M,      /* m0 or m1, as 0 or 1 */
    HEX_CLASS_C,      /* c0 to c31 */
    HEX_CLASS_CC,     /* the even, low register of a pair */
    HEX_CLASS_V,      /* v0 to v31 */
    HEX_CLASS_VV,     /* the pair's low half; the high half is `value ^ 1`, since v0:1 is a reversed pair */
    HEX_CLASS_VVVV,   /* the first of four */
    HEX_CLASS_Q,      /* q0 to q3 */
    HEX_CLASS_G,      /* guest-mode registers and pairs */
    HEX_CLASS_GG,
    HEX_CLASS_S, /* supervisor registers and pairs */
    HEX_CLASS_SS,
};

enum hex_access { HEX_READ = 1, HEX_WRITTEN = 2 };

struct hex_operand {
    uint32_t bits;  /* where the field lies in the word, or in a duplex's half */
    uint8_t kind;   /* enum hex_class */
    uint8_t access; /* enum hex_access; 0 for an immediate */
    char letter;    /* the d of Rd and the u of Vuu; an immediate is i, and a second one I */
    uint8_t scale;  /* an immediate that is not extended is shifted left by this */
    bool is_signed;
};

enum hex_flag {
    HEX_PREDICATED = 1 << 0,      /* by a P register or, in a new-value jump, by its own comparison */
    HEX_PREDICATE_FALSE = 1 << 1, /* if (!...) */
    HEX_PREDICATE_NEW = 1 << 2,   /* if (p.new) */
    HEX_PREDICATE_LATE = 1 << 3,  /* writes its predicate too late for a .new reader */
    HEX_LOAD = 1 << 4,
    HEX_STORE = 1 << 5,
    HEX_BRANCH = 1 << 6, /* jumps, calls and returns */
    HEX_CALL = 1 << 7,
    HEX_HVX = 1 << 8,
    HEX_CURRENT = 1 << 9,    /* a .cur load: the packet's other instructions read what it loads */
    HEX_TEMPORARY = 1 << 10, /* a .tmp load or assignment: likewise, and the register keeps its old value */
    HEX_SUBINSTRUCTION = 1 << 11,
    HEX_ACCUMULATOR = 1 << 12,
    HEX_FLOAT = 1 << 13,
    HEX_SOLO = 1 << 14,           /* must be alone in its packet */
    HEX_SOLO_BUT_ALU = 1 << 15,   /* may share a packet only with ALU32 and non-float XTYPE instructions */
    HEX_SLOT1_ALU_ONLY = 1 << 16, /* lets only an ALU32 instruction into slot 1 */
    HEX_SLOT1_NO_STORE = 1 << 17, /* lets no store into slot 1 */
    HEX_ONLY_BRANCH = 1 << 18,    /* shares a packet with no other branch, unless one of the next two allows it */
    HEX_MAY_BRANCH_FIRST = 1 << 19,
    HEX_MAY_BRANCH_SECOND = 1 << 20,
    HEX_VECTOR_ACCESS = 1 << 21, /* accesses a whole vector, whatever its length */
    HEX_NEW_VALUE_PRODUCER = 1 << 22,
    HEX_ALWAYS_EXTENDED = 1 << 23,
    HEX_UNKNOWN_TO_LLVM = 1 << 24,
};

/* Registers that an instruction uses without a field for them. */
enum hex_implicit {
    HEX_USES_SP = 1 << 0,
    HEX_USES_FP = 1 << 1,
    HEX_USES_LR = 1 << 2,
    HEX_USES_P0 = 1 << 3,
    HEX_USES_P1 = 1 << 4,
    HEX_USES_P3 = 1 << 5,
    HEX_USES_SA0 = 1 << 6,
    HEX_USES_LC0 = 1 << 7,
    HEX_USES_SA1 = 1 << 8,
    HEX_USES_LC1 = 1 << 9,
    HEX_USES_USR = 1 << 10,
    HEX_USES_OVERFLOW = 1 << 11,
    HEX_USES_PC = 1 << 12,
    HEX_USES_GP = 1 << 13,
    HEX_USES_CS = 1 << 14,
    HEX_USES_FRAMEKEY = 1 << 15,
    HEX_USES_FRAMELIMIT = 1 << 16,
    HEX_USES_VTMP = 1 << 17,
};

/* What an opcode needs beyond a core of its version. */
enum hex_extension {
    HEX_NEEDS_NOTHING,
    HEX_NEEDS_HVX,
    HEX_NEEDS_HVX_QFLOAT,
    HEX_NEEDS_HVX_IEEE,
    HEX_NEEDS_AUDIO,
    HEX_NEEDS_CABAC,
    HEX_NEEDS_Z_BUFFER,
    HEX_NEEDS_GUEST_MODE,
    HEX_NEEDS_SUPERVISOR,
};

/* An index into `operands` that names none. */
enum { HEX_NO_OPERAND = -1 };

/* Operands are in LLVM's order: those that are written, then the others from left to right. One that is both read and
 * written (Rx) stands once. Constants of the syntax, such as #-1, p0 and r29, are not operands. */
struct hex_opcode_info {
    uint32_t mask, match;                     /* of the word without its parse bits, or of a duplex's half */
    uint32_t flags;                           /* enum hex_flag */
    uint32_t implicit_reads, implicit_writes; /* enum hex_implicit */
    uint8_t operand_count;
    int8_t predicate;    /* the P operand of `if (...)`; none where the syntax fixes it, as in `if (p0.new)` */
    int8_t new_value;    /* the Ns.new, Nt.new or Os.new operand */
    int8_t extendable;   /* the immediate that an extender widens */
    uint8_t access_size; /* bytes of memory; 0 for none and for HEX_VECTOR_ACCESS */
    uint8_t since;       /* the first version that has it, and no less than 60 */
    uint8_t extension;   /* enum hex_extension */
    uint8_t type;        /* enum hex_type */
    uint8_t group;       /* enum hex_group, of encoding.h */
    uint8_t slots;       /* bit N: it may issue in slot N on the newest core */
    uint16_t itinerary;  /* see itinerary.h */
    struct hex_operand operands[HEX_MAX_OPERANDS];
};

extern const struct hex_opcode_info hex_opcodes[HEX_OPCODE_COUNT];

const char *hex_opcode_name(enum hex_opcode opcode);
/* The syntax, with `%N` in the place of operand N. */
const char *hex_opcode_syntax(enum hex_opcode opcode);
