#include "emu/amdgpu/check/history.h"

/* For each kind of access, the kinds of earlier one that must be ordered before it. */
static const uint8_t conflicting_kinds[RECORD_KINDS] = {
    [RECORD_READ] = 1 << RECORD_WRITE | 1 << RECORD_ATOMIC | 1 << RECORD_TRANSFER_IN,
    [RECORD_WRITE] = (1 << RECORD_KINDS) - 1,
    [RECORD_ATOMIC] = 1 << RECORD_READ | 1 << RECORD_WRITE | 1 << RECORD_TRANSFER_IN | 1 << RECORD_TRANSFER_OUT,
    [RECORD_TRANSFER_IN] = 1 << RECORD_READ | 1 << RECORD_WRITE | 1 << RECORD_ATOMIC | 1 << RECORD_TRANSFER_OUT,
    [RECORD_TRANSFER_OUT] = 1 << RECORD_WRITE | 1 << RECORD_ATOMIC | 1 << RECORD_TRANSFER_IN,
};

/* A write need only come later. A read must also see: that takes a release by the writer, and an acquire. */
static bool precedes(const struct record *earlier, const struct visit *visit)
{
    const struct record *access = &visit->record;
    if (is_transfer(earlier->kind))
        return false;
    if (earlier->workgroup == access->workgroup)
        return earlier->wave == access->wave || earlier->phase < visit->waited ||
               earlier->tick <= visit->group->observed;
    if (access->kind != RECORD_READ)
        return earlier->tick <= visit->group->observed_globally;
    return earlier->tick <= visit->group->acquired &&
           (earlier->kind != RECORD_WRITE ||
            earlier->tick <= visit->launch->released[earlier->workgroup % RELEASE_BUCKETS]);
}

/* What a walk along a line's records has learnt. */
struct walk {
    uint64_t address, bytes;
    uint64_t seen_once, seen_twice;   /* by like accesses of other waves */
    uint64_t seen_in_other_workgroup; /* by those of other workgroups */
    struct record *same;              /* one that the access can join */
    bool has_conflicts, repeats;
};

/* Waves often store the same value to one place, and no order of those stores can change anything. */
static void note_conflict(const struct record *other, uint64_t bytes, struct walk *walk, struct visit *visit)
{
    if (visit->conflict.bytes)
        return;
    if (visit->changes && !is_transfer(other->kind))
        bytes &= visit->changes(visit->context, walk->address);
    walk->repeats |= !bytes && (other->kind == RECORD_WRITE || other->kind == RECORD_REPEAT);
    visit->conflict = *other;
    visit->conflict.bytes = bytes;
    visit->conflict_address = walk->address;
}

/* Takes from a record the bytes for which the access will stand in. */
static void meet(struct record *earlier, uint64_t shared, struct walk *walk, struct visit *visit)
{
    enum record_kind kind = visit->record.kind;
    bool conflicts = conflicting_kinds[kind] >> earlier->kind & 1;
    if (!conflicts && earlier->kind != kind)
        return;
    bool is_ordered = precedes(earlier, visit);
    walk->has_conflicts |= conflicts;
    if (conflicts && !is_ordered)
        note_conflict(earlier, shared, walk, visit);
    if (kind == RECORD_WRITE || kind == RECORD_TRANSFER_IN || (is_ordered && !conflicts)) {
        earlier->bytes &= ~shared;
    } else if (!conflicts) {
        walk->seen_twice |= walk->seen_once & shared;
        walk->seen_once |= shared;
        walk->seen_in_other_workgroup |= earlier->workgroup != visit->record.workgroup ? shared : 0;
    }
}

static bool is_same_access(const struct record *a, const struct record *b)
{
    return a->insn == b->insn && a->wave == b->wave && a->workgroup == b->workgroup && a->phase == b->phase &&
           a->tick == b->tick && a->kind == b->kind;
}

static void add_record(struct history *history, struct line *line, struct record record)
{
    if (history_is_full(history))
        return;
    uint32_t index = history->first_free;
    if (index)
        history->first_free = history->records[index].next;
    else
        index = ++history->used;
    record.next = line->first;
    history->records[index] = record;
    line->first = index;
}

static void settle(const struct history *history, struct line *line, const struct record *access,
                   const struct walk *walk)
{
    if (!is_settled_for(line, access))
        *line = (struct line){0,
                              access->workgroup,
                              access->phase,
                              line->first,
                              access->kind,
                              access->wave,
                              !history->is_local && access->kind != RECORD_WRITE};
    if (access->kind == RECORD_WRITE)
        line->settled |= walk->bytes;
    else if (access->kind == line->kind && !walk->has_conflicts && !is_transfer(access->kind))
        line->settled |= line->is_for_all ? walk->seen_in_other_workgroup : walk->seen_once;
}

/* Two unordered reads of a byte are enough to keep: whichever wave writes it next, one of them is another's. */
void history_visit_slowly(struct history *history, struct line *line, uint64_t address, uint64_t bytes,
                          struct visit *visit)
{
    struct walk walk = {.address = address, .bytes = bytes};
    uint32_t floor = history->is_local ? visit->group->floor : 0;
    for (uint32_t *link = &line->first; *link;) {
        uint32_t index = *link;
        struct record *earlier = &history->records[index];
        if (earlier->phase < floor && !is_transfer(earlier->kind))
            earlier->bytes = 0;
        if (earlier->bytes & bytes)
            meet(earlier, earlier->bytes & bytes, &walk, visit);
        if (earlier->bytes) {
            walk.same = is_same_access(earlier, &visit->record) ? earlier : walk.same;
            link = &earlier->next;
        } else {
            *link = earlier->next;
            earlier->next = history->first_free;
            history->first_free = index;
        }
    }

    struct record record = visit->record;
    record.bytes = is_transfer(record.kind) ? bytes : bytes & ~walk.seen_twice;
    record.kind = walk.repeats ? RECORD_REPEAT : record.kind;
    if (walk.same && !walk.repeats)
        walk.same->bytes |= record.bytes;
    else if (record.bytes)
        add_record(history, line, record);
    settle(history, line, &record, &walk);
}

void history_complete(const struct history *history, struct line *line, const struct record *done, uint32_t last)
{
    for (uint32_t index = line->first; index; index = history->records[index].next) {
        struct record *record = &history->records[index];
        if (is_transfer(record->kind) && record->wave == done->wave && record->counter == done->counter &&
            record->tick <= last) {
            record->kind = record->kind == RECORD_TRANSFER_IN ? RECORD_WRITE : RECORD_READ;
            record->phase = done->phase;
            record->tick = done->tick;
        }
    }
}
