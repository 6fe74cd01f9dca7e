/* Runs a HIP program with the stand-in runtime first on its library path. */
#include "emu/cli/commands.h"
#include "emu/cli/exec_report.h"
#include "emu/cli/source.h"
#include "emu/cli/stats.h"
#include "emu/core/error.h"
#include "semantics/bits.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OPCODES = 4096, SIGNAL_STATUS_BASE = 128 };

struct request {
    struct source_options source;
    hexwave_launch launch;
    const char *stats_path;
    bool print_folder;
    char folder[PATH_MAX];
    const char *host;
    int report;
    struct output stats;
};

/* It lies beside the command in a build folder, and one level up once installed. */
static bool find_runtime(char folder[PATH_MAX], hexwave_error *error)
{
    static const char *const places[] = {"lib/hexwave/hip", "../lib/hexwave/hip"};
    char command[PATH_MAX], candidate[2 * PATH_MAX];
    if (realpath("/proc/self/exe", command))
        for (size_t i = 0; i < ARRAY_LEN(places); i++) {
            snprintf(candidate, sizeof candidate, "%.*s/%s", (int)(strrchr(command, '/') - command), command,
                     places[i]);
            if (realpath(candidate, folder))
                return !strpbrk(folder, ":;") ||
                       fail(error, HEXWAVE_BAD_INPUT, "the loader cannot use %s: its name has a : or ;", folder);
        }
    return fail(error, HEXWAVE_BAD_INPUT, "the HIP runtime is missing from lib/hexwave/hip in hexwave's installation");
}

__attribute__((format(printf, 2, 3))) static bool set_variable(const char *name, const char *format, ...)
{
    char *value;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&value, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    bool done = setenv(name, value, 1) == 0;
    free(value);
    return done;
}

static bool pass_options(const struct request *request)
{
    const char *path = getenv("LD_LIBRARY_PATH");
    return set_variable("LD_LIBRARY_PATH", "%s%s%s", request->folder, path && *path ? ":" : "", path ? path : "") &&
           set_variable("HEXWAVE_HOST", "%s", request->host) &&
           set_variable(THREADS_VARIABLE, "%" PRIu64, request->source.threads) &&
           set_variable(TIMEOUT_VARIABLE, "%g", request->launch.timeout_seconds) &&
           set_variable(MAX_INSTRUCTIONS_VARIABLE, "%" PRIu64, request->launch.max_instructions) &&
           (!request->source.target || set_variable(TARGET_VARIABLE, "%s", request->source.target)) &&
           (!request->stats_path || set_variable(STATS_VARIABLE, "1")) &&
           (!request->launch.check || set_variable(CHECK_VARIABLE, "1")) &&
           ((!request->stats_path && !request->launch.check) ||
            set_variable(REPORT_VARIABLE, "/proc/%d/fd/%d", getpid(), request->report));
}

static bool prepare(struct request *request, char **words, hexwave_error *error)
{
    if (!words[0])
        return fail(error, HEXWAVE_BAD_INPUT, "no program to run; see --help");
    struct source source;
    bool usable = source_open(&source, &request->source, NULL, error) &&
                  (!request->source.target || hexwave_check_target(request->source.target, error));
    request->host = usable ? hexwave_device_host(source.device) : NULL;
    source_close(&source);
    if (!usable || (request->stats_path && !output_prepare(&request->stats, request->stats_path, error)))
        return false;
    request->report = memfd_create("report", MFD_CLOEXEC);
    return (request->report >= 0 && pass_options(request)) || fail_no_memory(error);
}

static bool run_program(char **words, int *exit_status, hexwave_error *error)
{
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child;
    int problem = posix_spawnp(&child, words[0], NULL, &attributes, words, environ), status = 0;
    posix_spawnattr_destroy(&attributes);
    if (problem != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot start %s: %s", words[0], strerror(problem));
    signal(SIGINT, SIG_IGN); /* the terminal sends it to the program too */
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    *exit_status = WEXITSTATUS(status);
    return WIFEXITED(status) || fail(error, SIGNAL_STATUS_BASE + WTERMSIG(status), "%s ended on the host: %s", words[0],
                                     strsignal(WTERMSIG(status)));
}

static void add_record(struct stats *stats, hexwave_opcode_count *opcodes, const struct record *record)
{
    hexwave_result *total = &stats->result;
    if (record->kind == RECORD_FINDINGS)
        return;
    if (record->kind == RECORD_LAUNCH) {
        stats->target = record->name;
        total->instructions += record->count;
        total->seconds += record->seconds;
        return;
    }
    size_t at = 0;
    while (at < total->opcode_count && strcmp(opcodes[at].opcode, record->name) != 0)
        at++;
    if (at == total->opcode_count && at < MAX_OPCODES)
        opcodes[total->opcode_count++] = (hexwave_opcode_count){record->name};
    if (at < total->opcode_count)
        opcodes[at].count += record->count;
}

static bool save_stats(struct request *request, hexwave_error *error)
{
    struct file report = {0};
    static hexwave_opcode_count opcodes[MAX_OPCODES];
    struct stats stats = {request->source.target ? request->source.target : "", request->host,
                          .result.opcodes = opcodes};
    bool saved = file_read(request->report, "the program's statistics", &report, error);
    for (size_t i = 0; i < report.size / sizeof(struct record); i++)
        add_record(&stats, opcodes, (const struct record *)report.bytes + i);
    saved = saved && stats_stage(&request->stats, &stats, error) && output_commit(&request->stats, error);
    file_close(&report);
    return saved;
}

/* The program has printed them already. */
static bool check_no_findings(const struct request *request, hexwave_error *error)
{
    struct record record;
    size_t count = 0;
    for (off_t at = 0; pread(request->report, &record, sizeof record, at) == sizeof record; at += sizeof record)
        count += record.kind == RECORD_FINDINGS;
    return count == 0 || fail(error, HEXWAVE_FINDING, "%zu launch%s had findings", count, count == 1 ? "" : "es");
}

bool exec_command(char **argv, int *exit_status, hexwave_error *error)
{
    struct request request = {0};
    struct syntax syntax = {
        "usage: hexwave exec [OPTIONS] PROGRAM [ARG...]\n\nRuns a dynamically linked HIP program. Limits apply to each "
        "launch.\n",
        {
            {"target", "NAME", "the GPU; default: the first that the program has code for",
             .text = &request.source.target},
            {"host", "NAME", "auto, scalar, avx2, avx512 or neon", .text = &request.source.host},
            {"stats", "FILE", "writes the totals of all launches as JSON", .text = &request.stats_path},
            {"check", NULL, "looks for races, missing waits and undefined values", .flag = &request.launch.check},
            {"library-dir", NULL, "prints the folder of libamdhip64, to link against", .flag = &request.print_folder},
        },
        .options_come_first = true,
    };
    add_launch_options(&syntax, &request.source, &request.launch);
    if (!parse_options(&syntax, argv, error) || !find_runtime(request.folder, error))
        return false;
    if (request.print_folder) {
        puts(request.folder);
        return true;
    }
    bool done = prepare(&request, argv, error) && run_program(argv, exit_status, error) &&
                (!request.stats_path || *exit_status != 0 || save_stats(&request, error)) &&
                (*exit_status != 0 || check_no_findings(&request, error));
    output_free(&request.stats);
    return done;
}
