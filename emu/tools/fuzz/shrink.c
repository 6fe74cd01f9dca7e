#include "emu/tools/fuzz/shrink.h"

#include "emu/tools/fuzz/race.h"

#include <string.h>

/* A peer may start a process for each trial, and other code must be compiled anew. */
enum { HOST_TRIALS = 4000, PEER_TRIALS = 300, COMPILED_TRIALS = 120 };

struct shrinker {
    struct fuzz_comparator *comparator;
    struct fuzz_case *cases; /* they end in the best so far */
    size_t count;
    struct fuzz_case *best, candidate;
    unsigned trials_left;
    bool has_failed, has_race;
    hexwave_error *error;
};

static struct fuzz_case *start_candidate(struct shrinker *shrinker)
{
    fuzz_case_copy(&shrinker->candidate, shrinker->best);
    return &shrinker->candidate;
}

/* The hosts learn from one trial for the next, so they start afresh. A peer does only where earlier cases matter. */
static enum fuzz_verdict run_candidate(struct shrinker *shrinker)
{
    if ((!shrinker->comparator->peer || shrinker->count > 1) &&
        !fuzz_comparator_restart(shrinker->comparator, shrinker->error))
        return VERDICT_FAILED;
    struct fuzz_case best = *shrinker->best;
    *shrinker->best = shrinker->candidate;
    enum fuzz_verdict verdict =
        fuzz_comparator_run(shrinker->comparator, shrinker->cases, shrinker->count, shrinker->error);
    *shrinker->best = best;
    return verdict;
}

/* A simpler case must not differ for a reason of its own, as when cleared addresses make waves meet. */
static enum fuzz_verdict check_candidate(struct shrinker *shrinker)
{
    struct fuzz_comparator *comparator = shrinker->comparator;
    enum fuzz_verdict verdict = run_candidate(shrinker);
    bool races = false;
    if (verdict != VERDICT_DIFFERENT)
        return verdict;
    if (!shrinker->has_race && !fuzz_find_race(&comparator->machines[0], &shrinker->candidate, &races, shrinker->error))
        return VERDICT_FAILED;
    return races || fuzz_comparator_limitation(comparator) ? VERDICT_SAME : VERDICT_DIFFERENT;
}

/* Takes the candidate if it still shows a difference. */
static bool try_candidate(struct shrinker *shrinker)
{
    if (shrinker->trials_left == 0)
        return false;
    shrinker->trials_left--;
    enum fuzz_verdict verdict = check_candidate(shrinker);
    if (verdict == VERDICT_FAILED) {
        shrinker->has_failed = true;
        shrinker->trials_left = 0;
    }
    if (verdict == VERDICT_DIFFERENT)
        fuzz_case_copy(shrinker->best, &shrinker->candidate);
    return verdict == VERDICT_DIFFERENT;
}

static size_t size_at(const struct fuzz_case *test, size_t offset)
{
    struct decoded decoded;
    return fuzz_case_decode(test, offset, &decoded, NULL);
}

/* Tries each instruction alone, on the state that the reference has when it gets there. */
static bool isolate_instruction(struct shrinker *shrinker)
{
    struct fuzz_comparator *comparator = shrinker->comparator;
    const struct fuzz_case *best = shrinker->best;
    for (size_t offset = 0, size = 0; (size = size_at(best, offset)) && size < best->code_size; offset += size) {
        struct fuzz_case *candidate = start_candidate(shrinker);
        candidate->code_size = offset;
        if (offset > 0) {
            fuzz_machine_answer(&comparator->machines[0], candidate, &comparator->wanted);
            fuzz_case_copy(candidate, &comparator->wanted);
        }
        candidate->status = HEXWAVE_OK;
        candidate->code_size = 0;
        fuzz_case_add_code(candidate, best->code + offset, size);
        if (try_candidate(shrinker))
            return true;
    }
    return false;
}

/* The bytes of up to `count` instructions. */
static size_t span_at(const struct fuzz_case *test, size_t offset, size_t count)
{
    size_t end = offset;
    while (count-- > 0)
        end += size_at(test, end);
    return end - offset;
}

/* From the end, so that an instruction goes before those that only fed it. */
static bool drop_runs(struct shrinker *shrinker, size_t run)
{
    const struct fuzz_case *best = shrinker->best;
    size_t count = 0, size_before = best->code_size;
    for (size_t offset = 0, size = 0; (size = size_at(best, offset)); offset += size)
        count++;
    while (count > 0 && shrinker->trials_left > 0) {
        size_t taken = count < run ? count : run;
        count -= taken;
        size_t offset = span_at(best, 0, count), size = span_at(best, offset, taken);
        best->layout->guest->remove_code(start_candidate(shrinker), offset, size);
        if (shrinker->candidate.code_size > 0)
            try_candidate(shrinker);
    }
    return best->code_size < size_before;
}

static void drop_instructions(struct shrinker *shrinker)
{
    enum { BYTES_FOR_A_RUN_OF_ONE = 32 };
    for (size_t run = shrinker->best->code_size / BYTES_FOR_A_RUN_OF_ONE; run > 1; run /= 2)
        drop_runs(shrinker, run);
    while (drop_runs(shrinker, 1))
        continue;
}

static void shrink_code(struct shrinker *shrinker)
{
    bool is_long = shrinker->best->code_size > FUZZ_SHORT_CODE_BYTES;
    if (is_long)
        drop_instructions(shrinker);
    if (!isolate_instruction(shrinker) && !is_long)
        drop_instructions(shrinker);
    bool (*simplify)(struct fuzz_case *, unsigned) = shrinker->comparator->layout.guest->simplify;
    for (unsigned attempt = 0; simplify && shrinker->trials_left && simplify(start_candidate(shrinker), attempt);)
        attempt = try_candidate(shrinker) ? 0 : attempt + 1;
}

/* A part is a bit of a lane mask, or a dword of any other location. False if they were all zero already. */
static bool clear_parts(struct fuzz_case *test, uint32_t location, uint32_t first, uint32_t count)
{
    const struct fuzz_location *facts = &test->layout->locations[location];
    uint32_t *dwords = fuzz_location(test, location), cleared = 0;
    for (uint32_t part = first; part < first + count; part++) {
        uint32_t *dword = &dwords[facts->is_lane_mask ? part / 32 : part];
        uint32_t bits = *dword & (facts->is_lane_mask ? 1u << part % 32 : UINT32_MAX);
        cleared |= bits;
        *dword ^= bits;
    }
    return cleared != 0;
}

static void clear_by_halves(struct shrinker *shrinker, uint32_t location, uint32_t first, uint32_t count)
{
    if (!clear_parts(start_candidate(shrinker), location, first, count) || try_candidate(shrinker) || count == 1 ||
        shrinker->trials_left == 0)
        return;
    clear_by_halves(shrinker, location, first, count / 2);
    clear_by_halves(shrinker, location, first + count / 2, count - count / 2);
}

static void clear_locations(struct shrinker *shrinker, bool lane_masks)
{
    for (uint32_t i = 0; i < shrinker->best->listed_count; i++) {
        uint32_t location = shrinker->best->listed[i];
        const struct fuzz_location *facts = &shrinker->comparator->layout.locations[location];
        if (facts->is_lane_mask == lane_masks && (lane_masks || facts->size > 4))
            clear_by_halves(shrinker, location, 0, lane_masks ? facts->size * 8 : facts->size / 4);
    }
}

/* A lane mask that starts full stays, since its lanes would all come back. */
static void unlist_by_halves(struct shrinker *shrinker, uint32_t first, uint32_t count)
{
    struct fuzz_case *candidate = start_candidate(shrinker);
    for (uint32_t i = first + count; i-- > first;) {
        const struct fuzz_location *facts = &candidate->layout->locations[candidate->listed[i]];
        if (!facts->is_lane_mask || !facts->initial)
            fuzz_case_unlist(candidate, i, 1);
    }
    if (candidate->listed_count == shrinker->best->listed_count || try_candidate(shrinker) || count == 1 ||
        shrinker->trials_left == 0)
        return;
    unlist_by_halves(shrinker, first + count / 2, count - count / 2);
    unlist_by_halves(shrinker, first, count / 2);
}

static void shrink_state(struct shrinker *shrinker)
{
    clear_locations(shrinker, true);
    unlist_by_halves(shrinker, 0, shrinker->best->listed_count);
    clear_locations(shrinker, false);
}

static bool shrink_with(void (*steps)(struct shrinker *), struct fuzz_comparator *comparator, struct fuzz_case *cases,
                        size_t count, hexwave_error *error)
{
    if (comparator->options->no_shrinking)
        return true;
    unsigned trials = comparator->peer                                        ? PEER_TRIALS
                      : comparator->options->compiles && steps == shrink_code ? COMPILED_TRIALS
                                                                              : HOST_TRIALS;
    struct shrinker shrinker = {comparator,    cases, count, &cases[count - 1], .trials_left = trials / count,
                                .error = error};
    shrinker.has_failed = !fuzz_case_init(&shrinker.candidate, &comparator->layout, error) ||
                          !fuzz_find_race(&comparator->machines[0], shrinker.best, &shrinker.has_race, error);
    if (!shrinker.has_failed)
        steps(&shrinker);
    fuzz_case_free(&shrinker.candidate);
    return !shrinker.has_failed;
}

bool fuzz_shrink_code(struct fuzz_comparator *comparator, struct fuzz_case *cases, size_t count, hexwave_error *error)
{
    return shrink_with(shrink_code, comparator, cases, count, error);
}

bool fuzz_shrink_state(struct fuzz_comparator *comparator, struct fuzz_case *cases, size_t count, hexwave_error *error)
{
    return shrink_with(shrink_state, comparator, cases, count, error);
}
