/* The state of waves, and what the reference works with.
 *
 * Waves live in gangs. The fast interpreter runs those waves of a gang that stand at one pc together, so a gang keeps
 * each scalar register as a row with one slot for each wave: a scalar instruction is then one host vector operation.
 *
 * A wave64 takes two slots, an even one and the next, whose scalar registers are kept equal. A `struct wave` is one
 * slot, and the lower half stands for the whole wave. */
#pragma once

#include "emu/amdgpu/state/dispatch.h"
#include "emu/amdgpu/state/mode.h"
#include "isa/amdgpu/instruction.h"
#include "isa/text.h"
#include "semantics/bits.h"
#include "semantics/vreg.h"

enum { GANG_SLOTS = 16, NARROWEST_GANG = 2 };

/* One bit for each lane of a slot, for each lane of a whole wave, and for each slot of a gang. */
typedef uint32_t lane_set;
typedef uint64_t wave_mask;
typedef uint32_t slot_set;
#define ALL_LANES UINT32_MAX
#define WHOLE_MASK UINT64_MAX

static inline lane_set half_of_mask(wave_mask mask, unsigned half) { return (lane_set)(mask >> half * WAVE_LANES); }

/* The rows of a gang: the scalar registers under their own numbers, then these. Row SGPR_NULL is always zero. */
enum {
    ROW_SCC = SGPR_FILE_SIZE, /* 0 or 1 */
    ROW_MODE,
    ROW_SLOT_EXEC, /* for the interpreter, which keeps it up to date: the half of EXEC that is the slot's own */
    ROW_DISCARD,   /* two rows that take the writes to `null` */
    ROW_FIRST_TEMPORARY = ROW_DISCARD + 2,         /* for use within one instruction */
    ROW_FIRST_CONSTANT = ROW_FIRST_TEMPORARY + 28, /* the pool of constants, alike in every slot */
    GANG_ROWS = ROW_FIRST_CONSTANT + 512,
};

/* Each wave has this many vector temporaries, at the register numbers below zero. */
enum { VECTOR_TEMPORARIES = 24 };

enum { VGPRS_PER_WORD = 32, VGPR_WORDS = MAX_VGPRS / VGPRS_PER_WORD };

enum barrier_kind { BARRIER_NAMED, BARRIER_WORKGROUP, BARRIER_CLUSTER, BARRIER_KINDS };
enum { NAMED_BARRIERS = 16 };

/* It completes when it has had as many signals as it has members. */
struct barrier {
    uint8_t members, signals;
};

struct workgroup {
    uint8_t *lds; /* 64-byte aligned and zeroed, with at least LDS_SLACK readable bytes after its end */
    uint32_t lds_bytes;
    uint32_t id[3];
    uint32_t wave_count;
    uint32_t rank;         /* its place in its cluster, x fastest; `this - rank` is the cluster's first workgroup */
    uint32_t cluster_size; /* 1 in a launch without clusters */

    /* Its waves fill consecutive slots of one or more consecutive gangs. */
    struct gang *first_gang;
    uint32_t gang_count;
    slot_set slots[MAX_WORKGROUP_ITEMS / WAVE_LANES / NARROWEST_GANG + 1];

    struct barrier barrier;         /* its members are the waves that have not ended */
    struct barrier cluster_barrier; /* kept in a cluster's first workgroup; its members are workgroups */
    struct barrier named_barriers[NAMED_BARRIERS + 1]; /* from 1 */
};

enum { LDS_SLACK = 256 };

struct wave {
    vreg *vgprs;
    uint32_t *scalars; /* its slot of the gang's row 0: use wave_sgpr */
    struct gang *gang;
    struct workgroup *workgroup;
    uint8_t *scratch; /* 64-byte aligned and zeroed: dispatch->scratch_bytes for each lane */
    uint64_t
        scratch_dirty; /* stores must raise this past the last byte they write; so much is zeroed for the next wave */
    uint64_t pc;       /* while an instruction executes, its own */
    uint64_t next_pc;  /* a reference handler changes this to jump */
    uint32_t number;   /* within its workgroup */
    uint32_t slot;     /* within its gang */
    uint16_t half;     /* 1 for the upper half of a wave64, else 0 */
    int16_t to_twin;   /* from its slot to the other half's; 0 in wave32 */
    slot_set peers;    /* the slots of its gang that its workgroup has */
    uint32_t joined_barrier; /* a named barrier, or 0 */
    uint64_t clock;          /* the last time that it read */
};

/* Steps through waves that are evenly spaced, as all of a gang's are, or the first of each workgroup. */
struct spacing {
    uint8_t *first_wave, *end; /* the v0 of the first, and where that of one more would be */
    uint8_t *first_sgprs;
    size_t wave_step, sgpr_step;
};

struct gang {
    uint32_t rows[GANG_ROWS][GANG_SLOTS] __attribute__((aligned(64)));

    /* A wave starts with zero in its VGPRs, but most are overwritten first, or never used. So they are left stale, with
     * what an earlier wave put there, until a block or a step needs the zeros. Each has a bit here. */
    uint32_t stale_vgprs[VGPR_WORDS][GANG_SLOTS];
    slot_set stale_slots; /* the others have none */
    uint32_t dirty_sgprs; /* no code has written those from this number up to `null`, VCC aside */

    /* Set for the micro-ops of the fast interpreter. */
    slot_set active;     /* the waves that are running; never empty */
    slot_set full_slots; /* those of them that have all lanes on */
    bool full_exec;      /* which is all of them */
    bool is_even;        /* `spacing` holds for them */
    bool is_plain;       /* both */
    struct spacing spacing;

    bool has_whole_workgroups;  /* none has waves in another gang */
    slot_set upper_slots;       /* those of upper halves: the odd ones, or none */
    uint8_t *vgprs[GANG_SLOTS]; /* each slot's v0 */
    size_t wave_stride;         /* bytes from one of those to the next */
    uint8_t *lds[GANG_SLOTS];   /* that of each slot's workgroup */
    const struct dispatch *dispatch;
    const struct space *space;
    const struct amdgpu_features *features;
    bool shares_memory; /* with another thread or process */
    struct host_thread *thread;
    struct gang_shadow *shadow; /* in a checked launch */

    slot_set live;                     /* started and not ended */
    slot_set waiting[BARRIER_KINDS];   /* stopped until a barrier completes */
    slot_set completed[BARRIER_KINDS]; /* a barrier has completed, and they have yet to wait for it */
    slot_set signalled;                /* counted among the signals of their workgroup's barrier */
    slot_set yielded;                  /* have had a turn that others still wait for */
    uint32_t constant_count;           /* how many constant rows are filled */
    uint64_t constant_epoch;           /* and from which filling of the code cache */
    struct wave waves[GANG_SLOTS];
};

static inline slot_set gang_runnable(const struct gang *gang)
{
    return gang->live &
           ~(gang->waiting[BARRIER_NAMED] | gang->waiting[BARRIER_WORKGROUP] | gang->waiting[BARRIER_CLUSTER]);
}

/* One slot for each wave. */
static inline slot_set lower_slots(const struct gang *gang, slot_set slots) { return slots & ~gang->upper_slots; }
static inline unsigned count_waves(const struct gang *gang, slot_set slots)
{
    return (unsigned)__builtin_popcount(lower_slots(gang, slots));
}
/* Leaves out the halves whose twins are not in the set. */
static inline slot_set whole_waves(const struct gang *gang, slot_set slots)
{
    const slot_set lone = (slots ^ slots << 1) & gang->upper_slots;
    return slots & ~(lone | lone >> 1);
}
static inline slot_set wave_slots(const struct wave *wave)
{
    return 1U << wave->slot | 1U << (wave->slot + (unsigned)wave->to_twin);
}

static inline void gang_fill_row(struct gang *gang, unsigned row, uint32_t value)
{
    for (unsigned slot = 0; slot < GANG_SLOTS; slot++)
        gang->rows[row][slot] = value;
}

/* Removes the lowest slot or lane from a set that is not empty: `for (slot_set rest = gang->active; rest;)`. */
static inline unsigned take_lowest(uint32_t *set)
{
    unsigned lowest = (unsigned)__builtin_ctz(*set);
    *set &= *set - 1;
    return lowest;
}

/* `row` is an SGPR's number or a ROW_ constant. */
static inline uint32_t wave_sgpr(const struct wave *wave, unsigned row) { return wave->scalars[row * GANG_SLOTS]; }
static inline uint64_t wave_sgpr_pair(const struct wave *wave, unsigned row)
{
    return wave_sgpr(wave, row) | (uint64_t)wave_sgpr(wave, row + 1) << 32;
}
static inline void wave_set_sgpr(struct wave *wave, unsigned row, uint32_t value)
{
    if (row != SGPR_NULL)
        wave->scalars[row * GANG_SLOTS] = wave->scalars[(int)row * GANG_SLOTS + wave->to_twin] = value;
}

/* Either half may be given to these two. */
static inline lane_set wave_exec(const struct wave *wave) { return wave_sgpr(wave, SGPR_EXEC_LO + wave->half); }
static inline unsigned wave_lane_number(const struct wave *wave, unsigned lane)
{
    return wave->half * WAVE_LANES + lane;
}

/* These see all the lanes of a wave, from its lower half. */
static inline unsigned wave_lanes(const struct wave *wave) { return wave_size(wave->gang->features); }
static inline wave_mask wave_read_mask(const struct wave *wave, unsigned row)
{
    return wave_sgpr_pair(wave, row) & low_bits(wave_lanes(wave));
}
static inline wave_mask wave_whole_exec(const struct wave *wave) { return wave_read_mask(wave, SGPR_EXEC_LO); }
static inline uint32_t *wave_lane(const struct wave *wave, unsigned vgpr, unsigned lane)
{
    return &wave[lane / WAVE_LANES].vgprs[vgpr].u32[lane % WAVE_LANES];
}

/* How many rows a register has from `row` on: VCC and EXEC have one for each half. */
static inline unsigned rows_from(unsigned row, const struct amdgpu_features *features)
{
    return row == SGPR_VCC_LO || row == SGPR_EXEC_LO ? halves_of(features) : 1;
}
static inline bool wave_is_nonzero(const struct wave *wave, unsigned row)
{
    return wave_sgpr(wave, row) | wave_sgpr(wave, row + rows_from(row, wave->gang->features) - 1);
}

static inline struct alu_mode wave_alu_mode(const struct wave *wave)
{
    return alu_mode_of(wave_sgpr(wave, ROW_MODE), wave->gang->features);
}

/* As assembly names a row up to ROW_MODE: s3, ttmp0, vcc_lo, scc. */
void print_row_name(struct text *text, unsigned row);
/* The same on one family, where s102 may be flat_scratch_lo. */
void print_family_row_name(struct text *text, const struct amdgpu_features *features, unsigned row);
/* The same for a fetched instruction's VGPR: v3, or a0. */
void print_vgpr_name(struct text *text, const struct dispatch *dispatch, unsigned number);

/* Whether an operand is the same for every wave, as null and the apertures are too; and if so, its bits. */
bool operand_is_constant(const struct amdgpu_operand *operand);
uint64_t operand_constant(const struct amdgpu_operand *operand);

/* The row behind a special source that is no constant. */
static inline unsigned special_source_row(const struct amdgpu_operand *operand)
{
    return operand->index == SOURCE_SCC ? ROW_SCC : operand->index == SOURCE_VCCZ ? SGPR_VCC_LO : SGPR_EXEC_LO;
}

/* The bits of any operand but a VGPR, with no modifier applied: 64 of them if its count is 2 or more, else 32. */
uint64_t wave_read_scalar(const struct wave *wave, const struct amdgpu_operand *operand);
/* Writes one or two SGPRs, as the operand's count says; nothing if it is null or absent. */
void wave_write_scalar(struct wave *wave, const struct amdgpu_operand *operand, uint64_t value);
/* One dword of any operand in one lane, with no modifier or half select applied. */
uint32_t wave_read_lane(const struct wave *wave, const struct amdgpu_operand *operand, unsigned dword, unsigned lane);
/* Writes the given lanes of a VGPR, in one half. */
void wave_write_lanes(struct wave *wave, unsigned vgpr, const vreg *value, lane_set lanes);

void gang_zero_stale_vgprs(struct gang *gang, slot_set slots);

/* Executes one instruction on one whole wave. The VGPR numbers in `instruction` already include s_set_vgpr_msb's bits
 * and are known to be allocated. It returns true, or else what one of the functions below returns. */
typedef bool reference_handler(struct wave *wave, const struct amdgpu_instruction *instruction);

enum { NO_LANE = -1 };

/* Both end the launch and return false. They add the pc, instruction, workgroup, wave and lane to the cause. */
bool wave_fail(struct wave *wave, hexwave_status status, int lane, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Adds those to an error that the thread has already. */
void wave_add_place(const struct wave *wave, uint64_t pc, int lane);
/* For an address that the address space refuses; names the nearest buffer too. */
bool wave_fail_access(struct wave *wave, int lane, uint64_t address, uint64_t size, enum access access);
