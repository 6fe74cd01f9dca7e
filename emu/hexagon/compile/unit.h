/* What a unit's code and hexwave know of each other. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

/* Why compiled code has returned. It has stored the registers, `pc` and `budget`. */
enum departure {
    MOVED_ON,
    DECLINED, /* the interpreter must run the packet at `pc`, even if that is an entry */
};

struct unit_data;

/* A region. `pc` is one of its entries. */
typedef enum departure region_code(struct thread *restrict t, struct unit_data *restrict u, int64_t budget,
                                   uint32_t pc);

/* The entries of all of a thread's units are in one hash table. Emitted code looks only in an address's first slot. */
enum { ENTRY_SLOTS = 1 << 15 };

struct entry_slot {
    uint64_t tag; /* 0 if it is free */
    region_code *code;
    struct unit_data *data;
};

ALWAYS_INLINE uint64_t entry_tag(uint32_t address) { return (uint64_t)address + 1; }
ALWAYS_INLINE unsigned first_entry_slot(uint32_t address) { return address / sizeof(uint32_t) % ENTRY_SLOTS; }

/* A window is the TLB entry for a group of accesses at fixed distances from the first. It counts the addresses that
 * the first may have, in steps of its alignment, and its `host` is where guest address 0 would be. */
struct window_shape {
    uint32_t cell;
    uint32_t pc;        /* where a miss leaves the guest */
    int32_t start, end; /* of the bytes that the group reaches, from the first's address */
    uint8_t alignment_log2, access;
};

/* Where a window has been since it was last empty, by the index of the region. */
struct window_history {
    struct tlb_entry places[8];
};

ALWAYS_INLINE struct tlb_entry *place_at(struct window_history *history, unsigned region)
{
    return &history->places[region % ARRAY_LEN(history->places)];
}

/* A chain that is left for the interpreter's handlers to finish, as compiled code stores its registers. A term is two
 * vectors: its factors, a qfloat and its hidden bits, or an unpacked one's values and tags. */
struct parked_chain {
    vreg terms[2][2];
    uint64_t chain; /* union chain */
    unsigned result;
};

/* What a unit changes as it runs. Threads share the code, and each has its own of these. */
struct unit_data {
    const struct entry_slot *slots;
    const struct unit_exports *exports;
    struct parked_chain *parked;      /* room for one to each register */
    struct window_history *histories; /* one for each window */
    union cell {
        struct tlb_entry window;
        uint64_t runs;
    } cells[];
};

struct unit_entry {
    uint32_t address;
    region_code *code;
};

struct unit_span {
    uint32_t address, size;
};

/* The opcode has run once for each of the cell's runs. */
struct counted_opcode {
    uint32_t cell, opcode;
};

enum hidden_bits_rule { NO_VECTORS, ASSUMES_NO_HIDDEN_BITS, KEEPS_HIDDEN_BITS };

struct unit_exports {
    const struct unit_entry *entries;
    const struct window_shape *windows;
    const struct counted_opcode *opcodes;
    const struct unit_span *spans; /* the guest code that it was made from */
    const uint32_t *words;         /* what the spans held, one after another */
    uint32_t entry_count, window_count, opcode_count, span_count, cell_count;
    enum hidden_bits_rule hidden_bits;
    bool allows_writable_code; /* otherwise it leaves out what the code after it would overwrite */
};

/* Leaves the guest at the window's `pc`, and moves the window to hold `address` if it can. */
enum departure hexagon_miss_window(struct thread *t, struct unit_data *u, int64_t budget, uint32_t address,
                                   unsigned window);
/* Runs a union chain whose inputs are the first of the vector temporaries. */
void hexagon_finish_chain(struct thread *t, uint64_t immediate, unsigned result);
