/* Shares the cases out among targets, opcodes, settings and shards. */
#include "emu/api/guests.h"
#include "emu/support/environment.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/session.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { MAX_TARGETS = 48, JOB_CASES = 4096, BLOCK_JOB_CASES = 256, SHARE_UNITS = 16, FURTHER_THINNING = 4 };

/* Starting a job costs as much as tens of cases, so fewer than this are not shared out among the settings. */
enum { FEWEST_TO_SHARE = 64 };

/* For each opcode of full weight, when the caller gives no number. */
static const unsigned default_cases[] = {[FOR_HOSTS] = 512, [FOR_COMMAND] = 16, [FOR_PEER] = 64, [FOR_EMITTING] = 4};

/* With compilation, the default is one code for each, but no more cases than this in all. */
enum { MOST_COMPILED_CASES = 48000 };

struct chosen_target {
    const struct target *target;
    unsigned wave_size;
    unsigned thinning; /* divides the weight of its block cases, and of the opcodes that an earlier target has */
};

struct campaign {
    const hexwave_fuzz_options *options;
    hexwave_fuzz_summary *summary;
    enum fuzz_purpose purpose;
    struct chosen_target targets[MAX_TARGETS];
    size_t target_count;
    uint64_t cases, total_weight;
    double started;

    /* Where the run has got to. */
    uint64_t weight_passed, job_number;
    struct fuzz_session *sessions[FUZZ_MAX_SETTINGS];
    uint8_t *seen;
};

static bool add_target(struct campaign *campaign, const struct target *target, unsigned wave_size, unsigned thinning,
                       hexwave_error *error)
{
    struct fuzz_shape shape = {target, .wave_size = wave_size};
    if (!target || !fuzz_settle_wave_size(&shape, error))
        return false;
    for (size_t i = 0; i < campaign->target_count; i++)
        if (campaign->targets[i].target == target && campaign->targets[i].wave_size == shape.wave_size)
            return true;
    campaign->targets[campaign->target_count++] = (struct chosen_target){target, shape.wave_size, thinning};
    return true;
}

/* Those without waves of the size that is asked for are left out. A peer gets the further ones only if one is. */
static void add_default_targets(struct campaign *campaign, const struct fuzz_guest *guest)
{
    unsigned asked = campaign->options->wave_size;
    hexwave_error unread;
    for (const char *const *name = guest->default_targets; *name; name++)
        add_target(campaign, target_named(*name), asked, 1, &unread);
    if (campaign->purpose != FOR_HOSTS && !asked)
        return;
    for (const struct fuzz_further_target *further = guest->further_targets; further && further->name; further++)
        add_target(campaign, target_named(further->name), asked ? asked : further->wave_size,
                   FURTHER_THINNING * further->thinning, &unread);
}

static bool choose_targets(struct campaign *campaign, hexwave_error *error)
{
    const hexwave_fuzz_options *options = campaign->options;
    if (!is_wave_size(options->wave_size, error))
        return false;
    if (options->target)
        return add_target(campaign, find_target(options->target, error), options->wave_size, 1, error);
    for (enum guest guest = GUEST_AMDGPU; guest <= GUEST_HEXAGON; guest++)
        if (!fuzz_is_other_guests_peer(options, guest))
            add_default_targets(campaign, fuzz_guest_of(guest));
    return campaign->target_count > 0 || fail(error, HEXWAVE_BAD_INPUT, "%s runs no waves", options->against);
}

static uint32_t opcode_count(const struct target *target) { return interface_of(target->guest)->opcode_count(target); }

static unsigned full_weight_of(const struct campaign *campaign, const struct chosen_target *chosen, uint32_t opcode)
{
    const struct target *target = chosen->target;
    hexwave_opcode description = fuzz_describe_opcode(target, opcode);
    const char *only = campaign->options->only;
    if (campaign->options->blocks || !description.executed || (only && fnmatch(only, description.name, 0) != 0) ||
        fuzz_is_excluded(campaign->options, description.name))
        return 0;
    if (chosen->wave_size && !interface_of(target->guest)->is_in_wave_size(target, chosen->wave_size, opcode))
        return 0;
    return fuzz_guest_of(target->guest)->weight(target, opcode, campaign->purpose);
}

static unsigned thinned(unsigned weight, const struct chosen_target *chosen)
{
    return (weight + chosen->thinning - 1) / chosen->thinning;
}

static unsigned weight_of(const struct campaign *campaign, const struct chosen_target *chosen, uint32_t opcode)
{
    unsigned weight = full_weight_of(campaign, chosen, opcode);
    for (const struct chosen_target *earlier = campaign->targets; weight && chosen->thinning > 1 && earlier < chosen;
         earlier++)
        if (full_weight_of(campaign, earlier, opcode))
            return thinned(weight, chosen);
    return weight;
}

static bool narrows_amdgpu(const hexwave_fuzz_options *options)
{
    return options->no_dpp || options->no_modifiers || options->no_odd_modes;
}

/* Block cases hold whatever their shapes need, so nothing narrows them. */
static bool is_narrowed(const hexwave_fuzz_options *options)
{
    return options->only || options->exclude || narrows_amdgpu(options);
}

static unsigned block_weight_of(const struct campaign *campaign, const struct chosen_target *chosen)
{
    const struct target *target = chosen->target;
    const hexwave_fuzz_options *options = campaign->options;
    const struct fuzz_guest *guest = fuzz_guest_of(target->guest);
    bool is_wanted = options->blocks || (!is_narrowed(options) && campaign->purpose == FOR_HOSTS);
    return is_wanted && guest->block_weight ? thinned(guest->block_weight(target, campaign->purpose), chosen) : 0;
}

static bool matches_an_opcode(const struct campaign *campaign, const char *glob)
{
    for (size_t i = 0; i < campaign->target_count; i++)
        for (uint32_t opcode = 0; opcode < opcode_count(campaign->targets[i].target); opcode++)
            if (fnmatch(glob, fuzz_describe_opcode(campaign->targets[i].target, opcode).name, 0) == 0)
                return true;
    return false;
}

static bool plan(struct campaign *campaign, hexwave_error *error)
{
    const hexwave_fuzz_options *options = campaign->options;
    if (!fuzz_check_sides(options, error))
        return false;
    if (options->shard > 0 && options->shard >= options->shard_count)
        return fail(error, HEXWAVE_BAD_INPUT, "there is no shard %u of %u", options->shard, options->shard_count);

    if (options->blocks && is_narrowed(options))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "--blocks goes with neither --only, --exclude nor a switch that narrows cases");

    if (!choose_targets(campaign, error))
        return false;
    if (campaign->targets[0].target->guest != GUEST_AMDGPU && (narrows_amdgpu(options) || options->no_nan_payloads))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "the switches for DPP, modifiers, modes and NaNs have no effect on Hexagon");
    for (const char *const *glob = options->exclude; glob && *glob; glob++)
        if (!matches_an_opcode(campaign, *glob))
            return fail(error, HEXWAVE_BAD_INPUT,
                        "no opcode matches '%s', which is to be excluded; see hexwave coverage", *glob);
    for (size_t i = 0; i < campaign->target_count; i++) {
        campaign->total_weight += block_weight_of(campaign, &campaign->targets[i]);
        for (uint32_t opcode = 0; opcode < opcode_count(campaign->targets[i].target); opcode++)
            campaign->total_weight += weight_of(campaign, &campaign->targets[i], opcode);
    }
    if (campaign->total_weight == 0 && options->blocks)
        return fail(error, HEXWAVE_BAD_INPUT, "there are no block cases for this target and this peer or file");
    if (campaign->total_weight == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "no opcode that can be fuzzed matches '%s'%s; see hexwave coverage",
                    options->only ? options->only : "*", options->exclude ? " and is not excluded" : "");
    campaign->cases = options->cases;
    if (options->compiles && !options->cases)
        campaign->cases = MIN(howmany(campaign->total_weight, FUZZ_FULL_WEIGHT) * COMPILED_STATES, MOST_COMPILED_CASES);
    campaign->summary->planned_cases =
        (campaign->cases ? campaign->cases
                         : campaign->total_weight * default_cases[campaign->purpose] / FUZZ_FULL_WEIGHT) /
        (options->shard_count ? options->shard_count : 1);
    if (options->emit && mkdir(options->emit, 0777) != 0 && errno != EEXIST)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot create %s: %s", options->emit, strerror(errno));
    return true;
}

/* The cases of the next opcode. A given total is met exactly, by rounding its running share. */
static uint64_t take_cases(struct campaign *campaign, unsigned weight)
{
    if (campaign->cases == 0)
        return (weight * default_cases[campaign->purpose] + FUZZ_FULL_WEIGHT - 1) / FUZZ_FULL_WEIGHT;
    /* Few compiled cases reach only some of the opcodes, and the seed says which. */
    const bool compiles = campaign->options->compiles;
    const uint64_t lot = compiles ? COMPILED_STATES : 1, total = campaign->total_weight;
    const unsigned __int128 lots = campaign->cases / lot + (campaign->cases % lot > 0);
    const uint64_t phase = compiles ? fuzz_mix(campaign->options->seed) % total : 0;
    const uint64_t before = (lots * campaign->weight_passed + phase) / total;
    campaign->weight_passed += weight;
    return ((lots * campaign->weight_passed + phase) / total - before) * lot;
}

static uint64_t mix_in_name(uint64_t seed, const char *name)
{
    for (; *name; name++)
        seed = fuzz_mix(seed + (unsigned char)*name);
    return seed;
}

static bool is_own_job(struct campaign *campaign)
{
    const hexwave_fuzz_options *options = campaign->options;
    /* Mixed, so that no shard falls in step with the settings. */
    return options->shard_count == 0 || fuzz_mix(campaign->job_number++) % options->shard_count == options->shard;
}

static const struct fuzz_setting *settings_of(const struct chosen_target *chosen)
{
    const struct fuzz_guest *guest = fuzz_guest_of(chosen->target->guest);
    return chosen->wave_size == 64 ? guest->wave64_settings : guest->settings;
}

static bool run_setting(struct campaign *campaign, const struct chosen_target *chosen, uint32_t opcode, unsigned which,
                        uint64_t cases, hexwave_error *error)
{
    const hexwave_fuzz_options *options = campaign->options;
    hexwave_fuzz_summary *summary = campaign->summary;
    struct fuzz_session **session = &campaign->sessions[which];
    const struct target *target = chosen->target;
    const struct fuzz_setting *setting = &settings_of(chosen)[which];
    struct fuzz_shape shape = {target, setting->value, setting->workgroups, chosen->wave_size};
    uint64_t job_cases = options->compiles ? COMPILED_JOB_CASES : opcode == FUZZ_BLOCK ? BLOCK_JOB_CASES : JOB_CASES;
    /* By names, so that an opcode's cases are the same whatever else is run. */
    uint64_t seed = mix_in_name(fuzz_mix(options->seed) + shape.setting, target->name);
    seed = mix_in_name(seed, fuzz_describe_opcode(target, opcode).name);

    for (uint64_t left = cases, size = 0; left > 0 && !fuzz_has_enough(options, summary); left -= size) {
        size = left < job_cases ? left : job_cases;
        if (!is_own_job(campaign))
            continue;
        if (!*session)
            *session = fuzz_session_create(shape, options, summary, campaign->seen, error);
        if (!*session ||
            !fuzz_session_run(*session, (struct fuzz_job){opcode, size, fuzz_mix(seed + (cases - left))}, error))
            return false;
        summary->seconds = seconds_now() - campaign->started;
        if (options->on_progress)
            options->on_progress(options->context, summary);
    }
    return true;
}

/* One of the settings, as likely as its share. */
static unsigned choose_setting(const struct campaign *campaign, const struct chosen_target *chosen, uint32_t opcode)
{
    const struct fuzz_setting *settings = settings_of(chosen);
    uint64_t seed = mix_in_name(fuzz_mix(campaign->options->seed), chosen->target->name);
    unsigned unit = mix_in_name(seed, fuzz_describe_opcode(chosen->target, opcode).name) % SHARE_UNITS;
    for (unsigned i = 1, end = 0; i < FUZZ_MAX_SETTINGS; i++) {
        end += settings[i].workgroups ? 0 : settings[i].share;
        if (unit < end)
            return i;
    }
    return 0;
}

static bool run_opcode(struct campaign *campaign, const struct chosen_target *chosen, uint32_t opcode, unsigned weight,
                       hexwave_error *error)
{
    const struct fuzz_setting *settings = settings_of(chosen);
    uint64_t cases = take_cases(campaign, weight), left = cases;
    if (cases > 0 && cases < FEWEST_TO_SHARE && (chosen->thinning > 1 || campaign->options->compiles) &&
        opcode != FUZZ_BLOCK && campaign->purpose == FOR_HOSTS)
        return run_setting(campaign, chosen, opcode, choose_setting(campaign, chosen, opcode), cases, error);
    uint64_t shares[FUZZ_MAX_SETTINGS] = {0};
    for (unsigned i = 1; i < FUZZ_MAX_SETTINGS && campaign->purpose == FOR_HOSTS; i++) {
        if (settings[i].workgroups && opcode != FUZZ_BLOCK)
            continue;
        uint64_t usual = opcode == FUZZ_BLOCK || cases < default_cases[FOR_HOSTS] ? cases : default_cases[FOR_HOSTS];
        uint64_t counted = usual + (cases - usual) / (settings[i].cost ? settings[i].cost : 1);
        shares[i] = (unsigned __int128)counted * settings[i].share / SHARE_UNITS;
        shares[i] -= campaign->options->compiles ? shares[i] % COMPILED_BLOCK_STATES : 0;
        left -= shares[i];
    }
    shares[0] = left;
    for (unsigned i = 0; i < FUZZ_MAX_SETTINGS; i++)
        if (shares[i] && !run_setting(campaign, chosen, opcode, i, shares[i], error))
            return false;
    return true;
}

static void count_opcodes(struct campaign *campaign, const struct target *target)
{
    const hexwave_fuzz_options *options = campaign->options;
    for (uint32_t opcode = 0; opcode < opcode_count(target); opcode++) {
        uint8_t seen = campaign->seen[opcode];
        campaign->summary->opcodes += (seen & SEEN_RUN) != 0;
        if ((seen & (SEEN_RUN | SEEN_FINISHED | SEEN_DIFFERENT)) == SEEN_RUN && options->on_never_finished)
            options->on_never_finished(options->context, target->name, fuzz_describe_opcode(target, opcode).name);
    }
}

static bool run_target(struct campaign *campaign, const struct chosen_target *chosen, hexwave_error *error)
{
    const struct target *target = chosen->target;
    campaign->seen = calloc(FUZZ_BLOCK + 1, 1);
    if (!campaign->seen)
        return fail_no_memory(error);
    bool going = true;
    for (uint32_t opcode = 0; going && opcode < opcode_count(target); opcode++)
        going = run_opcode(campaign, chosen, opcode, weight_of(campaign, chosen, opcode), error);
    going = going && run_opcode(campaign, chosen, FUZZ_BLOCK, block_weight_of(campaign, chosen), error);
    for (unsigned i = 0; i < FUZZ_MAX_SETTINGS; i++) {
        going = going && (!campaign->sessions[i] || fuzz_session_flush(campaign->sessions[i], error));
        fuzz_session_destroy(campaign->sessions[i]);
        campaign->sessions[i] = NULL;
    }
    count_opcodes(campaign, target);
    free(campaign->seen);
    return going;
}

/* A run that compared or wrote nothing must not pass for a clean one. */
static bool check_work_done(const struct campaign *campaign, hexwave_error *error)
{
    const hexwave_fuzz_summary *summary = campaign->summary;
    if (summary->cases == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "this shard has no case; ask for more cases, or for fewer shards");
    if (summary->unimplemented_cases == summary->cases)
        return fail(error, HEXWAVE_BAD_INPUT, "the peer implements none of the cases, so nothing was compared");
    if (campaign->options->compiles && summary->compiled_instructions == 0 && summary->differences == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "none of these cases ran compiled, so the compiled tier was not tested");
    if (campaign->purpose == FOR_EMITTING && summary->stopped_cases == summary->cases)
        return fail(error, HEXWAVE_BAD_INPUT, "every case ends in a fault or trap, so there is no program to write");
    return true;
}

bool hexwave_fuzz(const hexwave_fuzz_options *options, hexwave_fuzz_summary *summary, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    *summary = (hexwave_fuzz_summary){0};
    struct campaign campaign = {options, summary, fuzz_purpose_of(options), .started = seconds_now()};
    bool going = plan(&campaign, error);
    for (size_t i = 0; going && i < campaign.target_count; i++)
        going = run_target(&campaign, &campaign.targets[i], error);
    summary->seconds = seconds_now() - campaign.started;
    return going && check_work_done(&campaign, error);
}
