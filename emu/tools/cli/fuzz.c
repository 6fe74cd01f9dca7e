#include "emu/support/array.h"
#include "emu/support/error.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/numbers.h"
#include "emu/tools/cli/options.h"
#include "emu/tools/cli/output.h"
#include "semantics/bits.h"

#include <hexwave/fuzz.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define PROGRESS_SECONDS 0.2
#define NOT_GIVEN (-1.0)

enum { OPCODES_NAMED = 4 };

/* Something that is no difference, and that many opcodes may have in common. */
struct note {
    char line[256], opcode[64];
};

struct listener {
    const char *folder; /* for saved cases; NULL saves none */
    bool shows_progress;
    double last_progress;
    struct note *notes;
    size_t note_count, note_capacity;
};

static void clear_progress(const struct listener *listener)
{
    if (listener->shows_progress)
        fputs("\r\033[K", stderr);
}

static void show_progress(void *context, const hexwave_fuzz_summary *so_far)
{
    struct listener *listener = context;
    if (!listener->shows_progress || so_far->seconds < listener->last_progress + PROGRESS_SECONDS)
        return;
    listener->last_progress = so_far->seconds;
    fflush(stdout);
    fprintf(stderr, "\r%" PRIu64 " of about %" PRIu64 " cases, %" PRIu64 " differences, %.0f s\033[K", so_far->cases,
            so_far->planned_cases, so_far->differences, so_far->seconds);
}

static void show_difference(void *context, const hexwave_fuzz_difference *difference)
{
    const struct listener *listener = context;
    clear_progress(listener);
    fputs(difference->report, stdout);
    if (listener->folder) {
        char path[PATH_MAX];
        hexwave_error error;
        size_t size = strlen(difference->saved);
        mkdir(listener->folder, 0777); /* the write says why, if there is still no folder */
        snprintf(path, sizeof path, "%s/fuzz-%s-%s-%08lx.json", listener->folder, difference->target,
                 difference->opcode, crc32_z(0, (const Bytef *)difference->saved, size));
        if (write_whole_file(path, difference->saved, size, &error))
            printf("  saved %s\n", path);
        else
            printf("  not saved (%s): %s", error.message, difference->saved);
    }
    fflush(stdout);
}

/* A note that there is no memory to keep is printed at once. */
static void keep_note(struct listener *listener, const char *heading, const char *reason, const char *opcode)
{
    struct note note;
    snprintf(note.line, sizeof note.line, "%s: %s", heading, reason);
    snprintf(note.opcode, sizeof note.opcode, "%s", opcode);
    if (!ARRAY_APPEND(listener->notes, listener->note_count, listener->note_capacity, note))
        printf("%s (%s)\n", note.line, note.opcode);
}

static void note_known(void *context, const char *target, const char *opcode, const char *reason)
{
    (void)target;
    keep_note(context, "known", reason, opcode);
}

static void note_unimplemented(void *context, const char *target, const char *opcode)
{
    keep_note(context, "not implemented", target, opcode);
}

static int compare_notes(const void *a, const void *b)
{
    const struct note *first = a, *second = b;
    int order = strcmp(first->line, second->line);
    return order ? order : strcmp(first->opcode, second->opcode);
}

/* One line for all the notes that say the same, with the first few of their opcodes. */
static void print_notes(struct note *notes, size_t count)
{
    if (count > 0)
        qsort(notes, count, sizeof *notes, compare_notes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t opcodes = 0;
        printf("%s (", notes[first].line);
        for (; end < count && strcmp(notes[end].line, notes[first].line) == 0; end++)
            if ((end == first || compare_notes(&notes[end - 1], &notes[end]) != 0) && opcodes++ < OPCODES_NAMED)
                printf("%s%s", end > first ? ", " : "", notes[end].opcode);
        if (opcodes > OPCODES_NAMED)
            printf(" and %zu more", opcodes - OPCODES_NAMED);
        puts(")");
    }
}

static void show_never_finished(void *context, const char *target, const char *opcode)
{
    clear_progress(context);
    printf("always stopped: %s %s\n", target, opcode);
}

static void print_compiled_share(const hexwave_fuzz_summary *summary)
{
    printf("%.1f%% of %" PRIu64 " instructions ran compiled\n",
           100.0 * (double)summary->compiled_instructions / (double)(summary->instructions ?: 1),
           summary->instructions);
}

static void print_summary(const hexwave_fuzz_options *options, const hexwave_fuzz_summary *summary)
{
    if (options->blocks)
        printf("%" PRIu64 " block cases", summary->cases);
    else
        printf("%" PRIu64 " cases of %" PRIu64 " opcodes", summary->cases, summary->opcodes);
    printf(" in %.2f s (%.0f a second); %" PRIu64 " ended in a fault or trap\n", summary->seconds,
           (double)summary->cases / summary->seconds, summary->stopped_cases);
    if (!options->blocks && summary->block_cases)
        printf("%" PRIu64 " of the cases were block cases\n", summary->block_cases);
    if (options->compiles)
        print_compiled_share(summary);
    if (options->emit) {
        printf("the others are in %s\n", options->emit);
    } else if (options->against) {
        if (summary->unimplemented_cases)
            printf("%" PRIu64 " cases were not compared, since the peer does not implement them\n",
                   summary->unimplemented_cases);
        printf("%" PRIu64 " differences from %s, and %" PRIu64 " known ones\n", summary->differences, summary->compared,
               summary->known_differences);
    } else {
        printf("%" PRIu64 " differences between the reference and %s\n", summary->differences, summary->compared);
        printf("digest %016" PRIx64 "\n", summary->digest);
    }
}

static bool parse_shard(const char *text, hexwave_fuzz_options *options, hexwave_error *error)
{
    uint64_t numbers[2];
    if (!text)
        return true;
    if (parse_unsigned_list(text, '/', numbers, 2) != 2 || numbers[1] == 0 || numbers[1] > UINT32_MAX ||
        numbers[0] > numbers[1])
        return fail(error, HEXWAVE_BAD_INPUT, "--shard takes I/N with I from 1 to N, not '%s'", text);
    /* N/N is 0/N, so that counting from 0 covers everything too. */
    options->shard = numbers[0] % numbers[1];
    options->shard_count = numbers[1];
    return true;
}

static bool replay(const char *path, const hexwave_fuzz_options *options, hexwave_fuzz_summary *summary,
                   hexwave_error *error)
{
    struct file file = {0};
    if (!file_open(path, &file, error))
        return false;
    struct file text = file_as_text(file);
    bool done = hexwave_fuzz_replay((const char *)text.bytes, text.size, options, summary, error);
    file_close(&file);
    if (done && summary->instructions > 0)
        print_compiled_share(summary);
    if (done && summary->differences + summary->known_differences == 0)
        printf("no difference between the reference and %s\n", summary->compared);
    return done || fail_within(error, path);
}

static bool refuse_idle_options(const struct syntax *syntax, bool replays, bool emits, hexwave_error *error)
{
    const char *const *of_campaigns =
        OPTION_NAMES("target", "wave-size", "only", "exclude", "blocks", "no-dpp", "no-modifiers", "no-odd-modes",
                     "seed", "cases", "shard", "emit", "save", "max-differences", "no-shrink");
    return (!replays || refuse_options(syntax, of_campaigns, "with --replay; leave it out", error)) &&
           (!emits || refuse_options(syntax, OPTION_NAMES("save", "max-differences", "no-shrink"),
                                     "with --emit; leave it out", error));
}

bool fuzz_command(char **argv, int *exit_status, hexwave_error *error)
{
    struct listener listener = {.shows_progress = isatty(STDERR_FILENO)};
    hexwave_fuzz_options options = {.timeout_seconds = NOT_GIVEN,
                                    .on_difference = show_difference,
                                    .on_known = note_known,
                                    .on_unimplemented = note_unimplemented,
                                    .on_never_finished = show_never_finished,
                                    .on_progress = show_progress,
                                    .context = &listener};
    const char *seed = NULL, *shard = NULL, *saved = NULL, *compile = "never";
    uint64_t max_differences = 0, wave_size = 0;
    __attribute__((cleanup(string_list_free))) struct string_list excluded = {0};
    struct syntax syntax = {
        "usage: hexwave fuzz [OPTIONS]   compares the reference with every vector host, or with another "
        "implementation\n",
        {
            {"target", "NAME", "default: one target of each family", .text = &options.target},
            wave_size_option("lanes in a wave; default: 32 where the target has both", &wave_size),
            {"only", "GLOB", "only the opcodes whose names match", .text = &options.only},
            {"exclude", "GLOB", "no case holds an opcode that matches; may be repeated", .list = &excluded},
            {"blocks", NULL, "only block cases: programs that test the optimisers", .flag = &options.blocks},
            {"seed", "N", "default: 0", .text = &seed},
            {"cases", "N", "in all, spread over the opcodes; default: 512 for each", .number = &options.cases,
             .least = 1},
            {"shard", "I/N", "runs one of N shares that do not overlap", .text = &shard},
            {"host", "NAME", "compares with this host alone", .text = &options.host},
            {"compile", "WHEN", "always: the hosts compile every case; default: never", .text = &compile},
            {"against", "COMMAND", "qemu-hexagon, or a command that answers as hexwave step does",
             .text = &options.against},
            {"timeout", "SECONDS", "for each answer of --against; default: 60, and 5 for QEMU",
             .real = &options.timeout_seconds},
            {"no-dpp", NULL, "no AMDGPU case has DPP", .flag = &options.no_dpp},
            {"no-modifiers", NULL, "no AMDGPU case has neg, abs, clamp, omod or op_sel", .flag = &options.no_modifiers},
            {"no-odd-modes", NULL, "every AMDGPU case starts with the usual MODE", .flag = &options.no_odd_modes},
            {"no-nan-payloads", NULL, "with --against, any NaN result matches any other",
             .flag = &options.no_nan_payloads},
            {"emit", "DIR", "writes self-checking programs for real hardware instead", .text = &options.emit},
            {"save", "DIR", "where differences are saved; default: here", .text = &listener.folder},
            {"max-differences", "N", "stops after so many; default: 20", .number = &max_differences, .least = 1,
             .most = UINT32_MAX},
            {"no-shrink", NULL, "reports a case as it was found", .flag = &options.no_shrinking},
            {"replay", "FILE", "runs a saved difference again", .text = &saved},
        },
    };
    if (!parse_options(&syntax, argv, error) || !parse_shard(shard, &options, error))
        return false;
    if (argv[0])
        return fail(error, HEXWAVE_BAD_INPUT, "unexpected '%s'; see hexwave fuzz --help", argv[0]);
    options.compiles = strcmp(compile, "always") == 0;
    if (!options.compiles && strcmp(compile, "never") != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "here --compile takes always or never, not '%s'", compile);
    options.max_differences = max_differences;
    options.wave_size = wave_size;
    options.exclude = (const char *const *)excluded.items;
    if (seed && !parse_unsigned(seed, &options.seed))
        return fail(error, HEXWAVE_BAD_INPUT, "--seed takes a whole number, not '%s'", seed);
    if (options.timeout_seconds == 0)
        return fail(error, HEXWAVE_BAD_INPUT, "--timeout takes a number above 0");
    options.timeout_seconds = options.timeout_seconds == NOT_GIVEN ? 0 : options.timeout_seconds;
    if (!refuse_idle_options(&syntax, saved, options.emit, error))
        return false;
    listener.folder = listener.folder || saved ? listener.folder : ".";

    hexwave_fuzz_summary summary = {0};
    bool done = saved ? replay(saved, &options, &summary, error) : hexwave_fuzz(&options, &summary, error);
    clear_progress(&listener);
    print_notes(listener.notes, listener.note_count);
    free(listener.notes);
    if (done && !saved)
        print_summary(&options, &summary);
    *exit_status = summary.differences ? HEXWAVE_FINDING : HEXWAVE_OK;
    return done;
}
