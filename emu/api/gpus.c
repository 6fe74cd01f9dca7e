/* For runtimes: which GPU to present to a program, and what it is like. */
#include "emu/api/code_objects.h"
#include "emu/api/guests.h"
#include "emu/support/error.h"
#include "isa/amdgpu/features.h"

#include <stdio.h>
#include <string.h>

enum { MAX_CANDIDATES = 256 };

static void describe(struct target_id id, hexwave_gpu *gpu)
{
    const struct amdgpu_features *features = features_of(id.target);
    *gpu = (hexwave_gpu){id.target->name, .wave_size = wave_size(features), .lds_bytes = features->lds_bytes,
                         .vgprs = features->addressable_vgprs, .has_clusters = features->clusters};
    snprintf(gpu->target, sizeof gpu->target, "%s", target_id_name(id).text);
    snprintf(gpu->complete_target, sizeof gpu->complete_target, "%s", target_id_name(target_id_complete(id)).text);
}

bool hexwave_describe_gpu(const char *target, hexwave_gpu *gpu, hexwave_error *error)
{
    struct target_id id = find_target_id(target, error);
    if (!id.target)
        return false;
    if (id.target->guest != GUEST_AMDGPU)
        return fail(error, HEXWAVE_BAD_INPUT, "%s is not a GPU", target);
    describe(id, gpu);
    return true;
}

/* The targets that some image has code for, and how many of the images each runs. */
struct election {
    struct candidate {
        struct target_id id;
        size_t images;
        bool runs_this_image;
    } candidates[MAX_CANDIDATES];
    size_t count;
};

static void nominate(void *context, struct target_id built)
{
    struct election *election = context;
    for (size_t i = 0; i < election->count; i++)
        if (memcmp(&election->candidates[i].id, &built, sizeof built) == 0)
            return;
    if (election->count < MAX_CANDIDATES)
        election->candidates[election->count++] = (struct candidate){built};
}

static void vote(void *context, struct target_id built)
{
    struct election *election = context;
    for (size_t i = 0; i < election->count; i++)
        election->candidates[i].runs_this_image |= target_id_runs(election->candidates[i].id, built);
}

/* The table of targets runs from old to new. A generic one ranks just below its oldest member. */
static size_t recency(const struct target *target)
{
    size_t oldest = 0;
    while (!target_runs(&targets[oldest], target))
        oldest++;
    return 2 * oldest + (&targets[oldest] == target);
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
    if (a->images != b->images)
        return a->images > b->images;
    if (a->id.target != b->id.target)
        return recency(a->id.target) > recency(b->id.target);
    return target_id_runs(target_id_complete((struct target_id){a->id.target}), a->id);
}

bool hexwave_choose_gpu(const void *const *images, const size_t *sizes, size_t count, hexwave_gpu *gpu)
{
    struct election election = {0};
    for (size_t i = 0; i < count; i++)
        visit_gpu_targets(image_of(images[i], sizes ? sizes[i] : HEXWAVE_SIZE_FROM_HEADERS), nominate, &election);
    struct candidate *best = election.candidates, *end = best + election.count;
    for (size_t i = 0; election.count > 1 && i < count; i++) {
        visit_gpu_targets(image_of(images[i], sizes ? sizes[i] : HEXWAVE_SIZE_FROM_HEADERS), vote, &election);
        for (struct candidate *candidate = election.candidates; candidate < end; candidate++) {
            candidate->images += candidate->runs_this_image;
            candidate->runs_this_image = false;
        }
    }
    for (struct candidate *candidate = election.candidates; candidate < end; candidate++)
        best = is_better(candidate, best) ? candidate : best;
    if (election.count > 0)
        describe(best->id, gpu);
    return election.count > 0;
}
