/* A decoded AMDGPU instruction, normalised for execution: operands stand by role, whatever the encoding. */
#pragma once

#include "isa/amdgpu/features.h"

#include <stdbool.h>
#include <stdint.h>

enum amdgpu_encoding {
    ENCODING_SOP1,
    ENCODING_SOP2,
    ENCODING_SOPC,
    ENCODING_SOPK,
    ENCODING_SOPP,
    ENCODING_SMEM,
    ENCODING_VOP1,
    ENCODING_VOP2,
    ENCODING_VOPC,
    ENCODING_VOP3,
    ENCODING_VOP3P,  /* packed, mixed-precision, dot and matrix operations */
    ENCODING_VOP3PX, /* scaled WMMA: a scale prefix and a VOP3P instruction, 16 bytes */
    ENCODING_VOPD,   /* one half of a 64-bit pair */
    ENCODING_VOPD3,  /* one half of a 96-bit pair */
    ENCODING_DS,
    ENCODING_FLAT,
    ENCODING_SCRATCH,
    ENCODING_GLOBAL,
    ENCODING_BUFFER, /* typed ones too */
    ENCODING_IMAGE,  /* sampling and ray tracing too */
    ENCODING_TENSOR,
    ENCODING_GRAPHICS, /* export, interpolation and LDS-direct: only the opcode and size are decoded */
};

/* The scalar registers, numbered as gfx11 and gfx12 encode them, whatever the family. */
enum {
    SGPR_FLAT_SCRATCH = 102, /* these two pairs take the place of s102 to s105 on gfx8 and gfx9 */
    SGPR_XNACK_MASK = 104,
    SGPR_GENERAL_COUNT = 106,
    SGPR_VCC_LO = 106,
    SGPR_VCC_HI = 107,
    SGPR_TTMP0 = 108,
    SGPR_TBA = 120,  /* gfx8 has this pair and tma after its twelve trap registers */
    SGPR_NULL = 124, /* reads as zero at any width, and drops writes: it has the kind OPERAND_NULL */
    SGPR_M0 = 125,
    SGPR_EXEC_LO = 126,
    SGPR_EXEC_HI = 127,
    SGPR_FILE_SIZE = 128,
};

enum amdgpu_special_source {
    SOURCE_FLAT_SCRATCH_BASE_LO = 230, /* as a 64-bit operand, the whole base */
    SOURCE_FLAT_SCRATCH_BASE_HI = 231,
    SOURCE_SHARED_BASE = 235,
    SOURCE_SHARED_LIMIT = 236,
    SOURCE_PRIVATE_BASE = 237,
    SOURCE_PRIVATE_LIMIT = 238,
    SOURCE_POPS_EXITING_WAVE_ID = 239,
    SOURCE_VCCZ = 251,
    SOURCE_EXECZ = 252,
    SOURCE_SCC = 253,
};

/* An AGPR is decoded as a VGPR from this number on. Fetching moves it to its place after the kernel's own VGPRs. */
enum { FIRST_AGPR = 256 };

enum amdgpu_operand_kind {
    OPERAND_NONE, /* absent, or `off` */
    OPERAND_VGPR, /* `index` is 0 to 255, before s_set_vgpr_msb; only on gfx1250 may a tuple run past v255 */
    OPERAND_SGPR, /* `index + count` is at most SGPR_FILE_SIZE */
    OPERAND_NULL,
    OPERAND_INLINE,    /* an inline constant: see `value` */
    OPERAND_LITERAL,   /* a 32-bit literal: see `value` */
    OPERAND_LITERAL64, /* gfx1250 */
    OPERAND_SPECIAL,   /* `index` is an amdgpu_special_source */
};

/* How an operand is read. This fixes what a constant means; signedness is the operation's business. A destination, and
 * a source that is only ever VGPRs in all its encodings, tell no more than their width: B16, B32 or B64. */
enum amdgpu_value_type {
    VALUE_B32, /* also whatever is wider than 64 bits, and the data of memory instructions */
    VALUE_F32,
    VALUE_B16,
    VALUE_F16,
    VALUE_BF16,
    VALUE_B64, /* a 32-bit literal is zero-extended */
    VALUE_I64, /* a 32-bit literal is sign-extended */
    VALUE_F64, /* a 32-bit literal is the high half */
    VALUE_PK_B16,
    VALUE_PK_F16,
    VALUE_PK_BF16,
    VALUE_PK_B32, /* a register pair */
    VALUE_PK_F32,
    VALUE_MASK, /* one bit for each lane, in one SGPR, or in wave64 a pair */
};

struct amdgpu_operand {
    /* A constant's bits as `type` reads them, before `neg`, `abs` and half selects: 1.0 is 0x3c00 as VALUE_F16 and
     * VALUE_PK_F16, and 0x3f800000 as VALUE_B16; corrections.txt has the exceptions. Only 64-bit types set the upper 32
     * bits. */
    uint64_t value;
    uint16_t index; /* the first register; for a constant, its source code */
    uint8_t kind;   /* amdgpu_operand_kind */
    uint8_t type;   /* amdgpu_value_type */
    uint8_t count;  /* 32-bit registers; 1 for a half */
    /* Which of s_set_vgpr_msb's four fields extends a VGPR's number: an amdgpu_msb_field. */
    uint8_t msb_field : 3;
    /* A 16-bit operand is its register's upper half, by op_sel or its number. In VOP3P, the low result reads the upper
     * element (op_sel). */
    bool high : 1;
    bool neg : 1; /* in VOP3P, neg_lo */
    bool abs : 1; /* applies before `neg` */
    /* VOP3P only: op_sel_hi and neg_hi. v_fma_mix* reads `neg` and `abs` instead of `neg_hi`. */
    bool high_for_high : 1;
    bool neg_high : 1;
};

enum amdgpu_msb_field { MSB_SRC0, MSB_SRC1, MSB_SRC2, MSB_DST, MSB_NONE /* WMMA's scales */ };

enum amdgpu_dpp_kind { DPP_NONE, DPP_16, DPP_8 };

/* The ranges of DPP16's control. */
enum {
    DPP_QUAD_PERM = 0x000,
    DPP_ROW_SHL = 0x100,
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL = 0x130,
    DPP_WAVE_ROL = 0x134,
    DPP_WAVE_SHR = 0x138,
    DPP_WAVE_ROR = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BCAST15 = 0x142,
    DPP_ROW_BCAST31 = 0x143,
    DPP_ROW_SHARE = 0x150,
    DPP_ROW_XMASK = 0x160,
};

struct amdgpu_dpp {
    uint32_t control; /* DPP16: dpp_ctrl. DPP8: eight 3-bit lane selects, lane 0's lowest */
    uint8_t kind;     /* amdgpu_dpp_kind */
    uint8_t row_mask, bank_mask;
    uint8_t source; /* the one that moves */
    bool bound_control, fetch_inactive;
};

enum sdwa_select { SDWA_BYTE_0, SDWA_BYTE_1, SDWA_BYTE_2, SDWA_BYTE_3, SDWA_WORD_0, SDWA_WORD_1, SDWA_DWORD };
enum sdwa_unused { SDWA_PAD, SDWA_SIGN_EXTEND, SDWA_PRESERVE };

/* The part of a register that each of the first two sources reads, and the part that the result goes to. */
struct amdgpu_sdwa {
    bool is_used;
    uint8_t source_selects[2], dst_select; /* sdwa_select */
    uint8_t dst_unused;                    /* sdwa_unused */
    bool sign_extends[2];
};

struct amdgpu_memory_fields {
    int32_t offset;           /* extended as the encoding says; for DS, all 16 bits */
    uint8_t offset0, offset1; /* the two-address DS instructions', not scaled */
    /* Up to gfx11: glc or sc0 1, slc or nt 2, and dlc, scc or sc1 4. Later: th in bits 0-2, scope in 3-4, nv in 5. */
    uint8_t cache_policy;
    /* Of a typed buffer instruction, as the family's descriptors number it. Up to gfx9 it is dfmt + 16 * nfmt. */
    uint8_t format;
    /* Images. Up to gfx9 there is no `dim`: the descriptor's type and `da` say how many address registers are read.
     * `image_address_count` is then 1, and `image_addresses` goes on with the registers that follow. */
    uint8_t dmask, dim;
    bool da;
    bool scale_offset, gds, offen, idxen, tfe, lwe, d16, a16, r128;
    bool lds; /* a load's values go to LDS, at M0, and it has no `dst` */
};

/* gfx1250's WMMA, and MFMA. */
struct amdgpu_matrix_fields {
    uint8_t a_format, b_format;             /* 0 fp8, 1 bf8, 2 fp6, 3 bf6, 4 fp4; an f8f6f4 MFMA's cbsz and blgp */
    uint8_t a_scale_row, b_scale_row;       /* 0 or 1; in a scaled MFMA, the byte of the scale, 0 to 3 */
    uint8_t a_scale_format, b_scale_format; /* 0 e8, 1 e5m3, 2 e4m3 */
    uint8_t index_key;                      /* SWMMAC, gfx12 too */
    uint8_t cbsz, abid, blgp;               /* MFMA and SMFMAC, as encoded; blgp is `neg` for f64 from gfx942 on */
};

enum { AMDGPU_MAX_SOURCES = 5, AMDGPU_MAX_IMAGE_ADDRESSES = 13 };

/* One operation: a whole instruction, or half of a VOPD pair.
 *
 * Implicit operands are made explicit:
 * - VOPC and the carry operations have `sdst` (vcc_lo in the short forms); from gfx10, v_cmpx has exec_lo there.
 * - The mask of v_cndmask and a carry in are src[2]. v_div_fmas has vcc_lo in src[3].
 * - An accumulator (v_fmac, v_mac, v_dot2acc, s_fmac, a sparse matrix product's D) is repeated in src[2], and a
 *   sparse product's index is src[3].
 * - A scalar memory instruction with no register offset has null there.
 * - fmaak and fmamk have their constant in src[2] and src[1], so that both are src[0] * src[1] + src[2].
 * - v_dual_bitop2_b32 has an inline 0 in src[2].
 * - Scaled WMMA and MFMA have their scales in src[3] and src[4].
 * - SOPK reads its register as src[0] (s_cmpk, s_addk, s_mulk, s_setreg) and writes it as `dst`. Where simm16 is a
 *   number (s_movk, s_cmovk, s_cmpk, s_addk, s_mulk) it is also the next source, as an extended literal.
 * SCC, M0 and the EXEC of the saveexec family stay implicit. */
struct amdgpu_operation {
    /* Both are amdgpu_opcodes (isa/amdgpu/opcodes.h). The mnemonic is what is printed and counted, less _e32, _e64 and
     * _dpp. The opcode is what runs: the same, or today's name for it (meanings.txt), or for a VOPD half the plain
     * one that does its work. */
    uint16_t mnemonic, opcode;
    uint8_t encoding; /* amdgpu_encoding */
    uint8_t source_count;

    bool clamp;
    bool writes_exec; /* up to gfx9, v_cmpx writes EXEC as well as `sdst` */
    bool is_indexed;  /* set by fetching in VGPR indexing mode: M0 moves its VGPRs */
    uint8_t omod;     /* 0 none, 1 times 2, 2 times 4, 3 halved */
    /* VOP3's four bits as encoded (VOP3P's three), for the operations that give them a meaning of their own:
     * v_permlane16's fi and bound_ctrl, the fp8 conversions' word select, gfx11 WMMA's half. */
    uint8_t op_sel;
    uint8_t byte_select; /* byte_sel of the fp8 conversions, or scale_sel of the scaled ones */
    uint8_t truth_table; /* bitop3 */
    /* simm16 of SOPP and SOPK as encoded, zero-extended; the message of s_sendmsg_rtn. */
    uint32_t immediate;

    /* A VGPR, or the SGPR of a scalar instruction, v_readlane or v_s_*. A memory instruction has it only if it writes
     * registers: an atomic that returns nothing has none. */
    struct amdgpu_operand dst;
    struct amdgpu_operand sdst; /* a lane mask: the result of a compare, a carry out, v_div_scale's flag */
    union {
        struct amdgpu_operand src[AMDGPU_MAX_SOURCES]; /* a tensor instruction's descriptor groups, too */
        struct {
            struct amdgpu_operand address; /* VGPRs. A buffer's index comes before its offset */
            struct amdgpu_operand data;    /* what is stored; for an asynchronous LDS copy, the LDS address */
            struct amdgpu_operand data1;   /* DS */
            union {
                struct amdgpu_operand base;     /* SGPRs: SMEM's base or descriptor, global's and scratch's saddr */
                struct amdgpu_operand resource; /* a buffer's or image's descriptor */
            };
            struct amdgpu_operand scalar_offset; /* soffset of SMEM and buffers */
        };
    };

    struct amdgpu_dpp dpp;
    struct amdgpu_sdwa sdwa;
    struct amdgpu_memory_fields memory;
    struct amdgpu_matrix_fields matrix;
    /* An image instruction's address dwords, one VGPR each, whether the encoding lists them or not. */
    uint8_t image_address_count;
    uint8_t image_component_count; /* with a16, two share a dword */
    uint8_t image_addresses[AMDGPU_MAX_IMAGE_ADDRESSES];

    uint16_t row; /* its row in the encoding tables (isa/amdgpu/table.h) */
};

enum { AMDGPU_MAX_INSTRUCTION_SIZE = 20 };

struct amdgpu_instruction {
    const struct amdgpu_features *features;
    uint8_t size;  /* bytes, with any literal */
    uint8_t count; /* 2 for a VOPD pair: X, then Y. Otherwise 1, and operations[1] is not written */
    uint32_t words[AMDGPU_MAX_INSTRUCTION_SIZE / 4]; /* as encoded, and then zeros */
    struct amdgpu_operation operations[2];
};
