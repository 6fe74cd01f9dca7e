/* Who has accessed each byte of memory, and whether two accesses are ordered.
 *
 * Barriers are followed exactly. Hand-offs through memory are followed by time alone: a checked launch runs on one
 * thread, and a wave that acquires is taken to have acquired all that was released before. So an order may be assumed
 * that the program does not ensure, but none that it does ensure is missed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LINE_BYTES = 64, RELEASE_BUCKETS = 1 << 16 };

enum record_kind {
    RECORD_READ,
    RECORD_WRITE,
    RECORD_ATOMIC,
    RECORD_REPEAT,      /* a write of what another wave has written too */
    RECORD_TRANSFER_IN, /* LDS that a transfer writes or reads, until its wave has waited for that */
    RECORD_TRANSFER_OUT,
    RECORD_KINDS,
};

struct record {
    uint64_t bytes; /* a bit for each of its line's */
    uint32_t next;  /* an index, or 0 */
    uint32_t insn, workgroup, phase;
    uint32_t tick; /* of a transfer, its number instead */
    uint8_t wave;
    uint8_t kind;    /* enum record_kind */
    uint8_t counter; /* of a transfer */
};

/* Start from zeros. */
struct line {
    /* Bytes of which one more access of this `kind` by `workgroup` in `phase` can neither race nor add anything worth
     * knowing. For a write that holds only for `wave`, and for its reads too. */
    uint64_t settled;
    uint32_t workgroup, phase;
    uint32_t first; /* record */
    uint8_t kind, wave;
    bool is_for_all; /* two workgroups have reached them, so it holds for any in any phase */
};

/* A pool of records. */
struct history {
    struct record *records; /* from 1 */
    uint32_t capacity, used, first_free;
    bool is_local; /* a record is of no more use once its workgroup has passed a barrier */
};

/* The ticks at which any wave of a workgroup last did each thing, or 0. */
struct workgroup_clocks {
    uint32_t observed, observed_globally; /* read what another wave may have signalled with */
    uint32_t acquired;                    /* then made sure of seeing what was written before that */
    uint32_t floor;                       /* not a tick: the barriers that all its running waves have waited for */
};

struct launch_clocks {
    uint32_t now;                       /* advanced by each event */
    uint32_t released[RELEASE_BUCKETS]; /* by workgroup */
};

static inline uint32_t take_tick(struct launch_clocks *clocks)
{
    uint32_t tick = clocks->now;
    clocks->now += tick < UINT32_MAX;
    return tick;
}

/* One wave's access, which may reach several lines. */
struct visit {
    struct record record; /* all but `bytes` and `next` */
    uint32_t waited;
    const struct workgroup_clocks *group;
    const struct launch_clocks *launch;
    /* For a write: which bytes of the line at `address` it will change. NULL stands for all. */
    uint64_t (*changes)(void *context, uint64_t address);
    void *context;

    struct record conflict; /* the first that it met, with only the bytes at issue; none if there are no bytes */
    uint64_t conflict_address;
};

static inline bool is_settled_for(const struct line *line, const struct record *access)
{
    return (line->is_for_all || (line->phase == access->phase && line->workgroup == access->workgroup)) &&
           (line->kind == RECORD_WRITE ? line->wave == access->wave && access->kind <= RECORD_WRITE
                                       : line->kind == access->kind);
}

void history_visit_slowly(struct history *history, struct line *line, uint64_t address, uint64_t bytes,
                          struct visit *visit);

/* Holds the access against those before it, and remembers it if there is room. `address` is the line's. */
static inline void history_visit(struct history *history, struct line *line, uint64_t address, uint64_t bytes,
                                 struct visit *visit)
{
    if (bytes & ~line->settled || !is_settled_for(line, &visit->record))
        history_visit_slowly(history, line, address, bytes, visit);
}

/* Makes plain accesses, by `done`'s wave and at its time, of its transfers in `done`'s counter up to `last`. */
void history_complete(const struct history *history, struct line *line, const struct record *done, uint32_t last);

static inline bool history_is_full(const struct history *history)
{
    return !history->first_free && history->used + 1 == history->capacity;
}

static inline bool is_transfer(enum record_kind kind) { return kind >= RECORD_TRANSFER_IN; }
