/* The state of one Hexagon thread. */
#pragma once

#include "emu/runtime/space.h"
#include "isa/hexagon/encode.h"
#include "isa/target.h"
#include "semantics/bits.h"
#include "semantics/host/kind.h"
#include "semantics/vreg.h"

enum { GENERAL_REGISTERS = 32, PREDICATE_REGISTERS = 4, CONTROL_REGISTERS = 32 };
enum { VECTOR_REGISTERS = 32, VECTOR_PREDICATES = 4 };
enum { SCALAR_TEMPORARIES = 64, VECTOR_TEMPORARIES = 16, SPARE_VECTORS = 10, MAX_CONSTANTS = 12 * 1024 };

enum { REG_SP = 29, REG_FP = 30, REG_LR = 31, ARGUMENT_REGISTERS = 6 };

enum control_register {
    CONTROL_SA0 = 0,
    CONTROL_LC0 = 1,
    CONTROL_SA1 = 2,
    CONTROL_LC1 = 3,
    CONTROL_P3_0 = 4, /* a view of `p` */
    CONTROL_M0 = 6,
    CONTROL_M1 = 7,
    CONTROL_USR = 8,
    CONTROL_PC = 9, /* a view of `pc` */
    CONTROL_UGP = 10,
    CONTROL_GP = 11,
    CONTROL_CS0 = 12,
    CONTROL_CS1 = 13,
    CONTROL_UPCYCLE_LOW = 14,
    CONTROL_UPCYCLE_HIGH = 15,
    CONTROL_FRAMELIMIT = 16,
    CONTROL_FRAMEKEY = 17,
    CONTROL_PKTCOUNT_LOW = 18,
    CONTROL_PKTCOUNT_HIGH = 19,
    CONTROL_INSTRUCTION_COUNT = 21, /* reserved on hardware; QEMU's programs read their instruction count here */
    CONTROL_UTIMER_LOW = 30,
    CONTROL_UTIMER_HIGH = 31,
};

/* What a vector register holds beyond its bytes from v79 on: a byte for each 32-bit lane, which qfloat instructions
 * define. Any other write leaves zeros. */
struct hidden_bits {
    uint8_t lanes[VREG_BYTES / 4];
};

enum fault_kind {
    FAULT_NONE,
    FAULT_ACCESS,
    FAULT_MISALIGNED,
    FAULT_FETCH,
    FAULT_BAD_PACKET,  /* it does not decode, or cannot issue */
    FAULT_UNSUPPORTED, /* `opcode` has no semantics */
    FAULT_FRAME_LIMIT,
    FAULT_REPORTED, /* a hook has filled in the error */
};

struct fault {
    enum fault_kind kind;
    unsigned access; /* enum access, where the kind has one */
    uint32_t address, size;
    unsigned opcode;
};

/* What a scalar store overwrote, in case its packet goes on to fault. */
struct undo {
    void *host;
    uint64_t bytes;
    uint32_t size; /* 0 for nothing */
};

struct thread;

/* The immediates of trap0, and the register that numbers a Linux call. */
enum { TRAP_SEMIHOSTING = 0, TRAP_LINUX = 1, LINUX_CALL_REGISTER = 6 };

enum request_kind {
    REQUEST_TRAP0, /* operands[0] is the immediate */
    REQUEST_DMA,   /* see `opcode`; `operands` are the values of Rs and Rt */
    REQUEST_CALL,  /* `pc` has reached the range of built-in routines; the hook moves it on, as to LR */
};

/* What a thread asks of its surroundings. A trap's or DMA instruction's packet has been committed, and `pc` is past it.
 */
struct request {
    enum request_kind kind;
    unsigned opcode;
    uint32_t operands[2];
    uint32_t *result; /* Rd, or NULL */
};

enum outcome { OUTCOME_CONTINUE, OUTCOME_FINISHED, OUTCOME_FAILED };

/* To fail, a hook either gives the cause in `error`, or leaves the fault that hexagon_access recorded. It may change
 * any register, and the address space. */
typedef enum outcome request_hook(void *context, struct thread *t, const struct request *request, hexwave_error *error);

/* What a thread runs on. `target`, `host` and `vector_bytes` are fixed for its life; the rest may change between runs.
 */
struct machine {
    const struct target *target;
    enum host host;
    unsigned vector_bytes; /* 64 or 128 */
    const struct space *space;
    const hexwave_module *module; /* names places in fault reports; may be NULL */

    request_hook *serve; /* without one, requests are unsupported instructions */
    void *context;
    uint32_t builtin_base, builtin_size; /* unmapped addresses that stand for built-in routines */

    bool allow_misaligned; /* scalar accesses; forget the code after clearing it */
};

/* A packet that was found legal. It is used again only while memory holds the same bytes. */
struct fetched {
    struct hex_packet packet;
    uint8_t bytes[HEX_MAX_PACKET_BYTES];
};

enum { CONSTANT_BUCKETS = 1 << 11, REGION_BUCKETS = 1 << 8, FETCHED_PACKETS = 64 };

struct thread {
    /* Architectural state. In 64-byte mode only the low half of a vector counts. */
    uint32_t r[GENERAL_REGISTERS];
    uint32_t p[PREDICATE_REGISTERS]; /* eight bits each */
    uint32_t c[CONTROL_REGISTERS];
    uint32_t pc;
    uint32_t reservation; /* the address of the last locked load with bit 0 set, or 0 */
    uint32_t reserved[2]; /* what it loaded */

    /* Instructions executed since the last reset are `granted - budget`: the interpreters count down alone. */
    int64_t budget;
    uint64_t granted;
    struct undo undo;
    uint32_t scalar_temporaries[SCALAR_TEMPORARIES];

    vreg v[VECTOR_REGISTERS];
    vreg q[VECTOR_PREDICATES]; /* 0xff or 0 in each byte */
    vreg gathered;             /* vtmp */
    vreg vector_temporaries[VECTOR_TEMPORARIES];
    vreg spare_vectors[SPARE_VECTORS]; /* left to back ends */
    /* For each vector from v[0] to the last spare one. */
    struct hidden_bits hidden[VECTOR_REGISTERS + VECTOR_PREDICATES + 1 + VECTOR_TEMPORARIES + SPARE_VECTORS];

    struct machine machine;
    struct fault fault;
    struct code_cache *code;
    /* Before each write to executable memory that goes through state/memory.h. */
    void (*before_code_write)(struct thread *t, uint32_t address, uint32_t size);
    struct hooks *hooks;  /* NULL in a plain run */
    hexwave_error *error; /* of the run in progress */
    bool has_finished;
    unsigned constant_count;

    /* Immediates lie here, so that one handler serves an instruction's register and immediate forms. */
    uint32_t constants[MAX_CONSTANTS];

    /* For each vector, the values of a qf32 that a back end keeps unpacked. */
    vreg unpacked[VECTOR_REGISTERS + VECTOR_PREDICATES + 1 + VECTOR_TEMPORARIES];

    /* Hints, which are checked before they are used. */
    uint16_t constant_indexes[CONSTANT_BUCKETS], region_indexes[REGION_BUCKETS];
    struct fetched fetched[FETCHED_PACKETS];
};

ALWAYS_INLINE unsigned region_bucket(uint32_t address) { return (address >> 16 ^ address >> 24) % REGION_BUCKETS; }

static inline bool thread_is_running(const struct thread *t) { return t->fault.kind == FAULT_NONE && !t->has_finished; }
