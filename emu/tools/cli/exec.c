/* Runs a HIP program on the stand-in runtime, and gives the verdict on what all its processes did. */
#include "emu/support/error.h"
#include "emu/support/exec_shm.h"
#include "emu/support/opcode_counts.h"
#include "emu/support/target_name.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/exec_process.h"
#include "emu/tools/cli/installation.h"
#include "emu/tools/cli/launch/file_uses.h"
#include "emu/tools/cli/launch/load.h"
#include "emu/tools/cli/launch/stats.h"
#include "semantics/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DESCRIPTOR_PATH_SIZE = 64 };

struct request {
    struct load_options load;
    hexwave_launch launch;
    const char *stats_path;
    bool print_folder;
    enum runtime_kind runtime;
    char folder[PATH_MAX];
    int shm_file;
    struct exec_shm *shm;
    struct output stats;
};

static const struct {
    const char *name, *soname;
} runtimes[] = {[RUNTIME_HIP] = {"hip", HIP_SONAME}, [RUNTIME_HSA] = {"hsa", HSA_SONAME}};

static bool find_runtime(struct request *request, const char *name, hexwave_error *error)
{
    for (request->runtime = 0; request->runtime < ARRAY_LEN(runtimes); request->runtime++)
        if (strcmp(name, runtimes[request->runtime].name) == 0)
            return find_installed(name, request->folder, error);
    return fail(error, HEXWAVE_BAD_INPUT, "--runtime is hip or hsa, not '%s'", name);
}

/* To a variable that is a list with colons. */
static bool prepend(const char *name, const char *item)
{
    const char *rest = getenv(name);
    char *value;
    if (asprintf(&value, "%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        return false;
    bool done = setenv(name, value, 1) == 0;
    free(value);
    return done;
}

/* A path by which other processes can open it. */
static void name_descriptor(char path[DESCRIPTOR_PATH_SIZE], int descriptor)
{
    snprintf(path, DESCRIPTOR_PATH_SIZE, "/proc/%d/fd/%d", getpid(), descriptor);
}

/* LD_PRELOAD cannot hold a space, so such a folder goes by a descriptor's name. */
static bool preload(const char *folder, const char *soname)
{
    char alias[DESCRIPTOR_PATH_SIZE], libraries[3 * PATH_MAX];
    if (strchr(folder, ' ')) {
        name_descriptor(alias, open(folder, O_PATH | O_CLOEXEC));
        folder = alias;
    }
    snprintf(libraries, sizeof libraries, "%s/%s:%s/libhexwave_redirect.so", folder, soname, folder);
    return prepend("LD_PRELOAD", libraries);
}

/* A shared ASan runtime wants to be loaded first, which matters only beside a library that defines malloc or its kin.
 */
static bool set_environment(const struct request *request, hexwave_error *error)
{
    char shm[DESCRIPTOR_PATH_SIZE];
    name_descriptor(shm, request->shm_file);
    return (prepend("LD_LIBRARY_PATH", request->folder) &&
            preload(request->folder, runtimes[request->runtime].soname) &&
            prepend("ASAN_OPTIONS", "verify_asan_link_order=0") && setenv(SHM_VARIABLE, shm, 1) == 0) ||
           fail_no_memory(error);
}

/* It stays mapped until the command exits, when the kernel hands `command_lives` to whoever waits for it. */
static bool create_shm(struct request *request, const char *host, hexwave_error *error)
{
    struct exec_shm *shm = MAP_FAILED;
    request->shm_file = memfd_create(SHM_NAME, MFD_CLOEXEC);
    if (request->shm_file >= 0 && ftruncate(request->shm_file, sizeof *shm) == 0)
        shm = mmap(NULL, sizeof *shm, PROT_READ | PROT_WRITE, MAP_SHARED, request->shm_file, 0);
    if (shm == MAP_FAILED)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot make memory to share with the program: %s", strerror(errno));
    request->shm = shm;

    struct exec_settings *settings = &shm->settings;
    *settings = (struct exec_settings){.runtime = request->runtime,
                                       .threads = request->load.threads,
                                       .max_instructions = request->launch.max_instructions,
                                       .timeout_seconds = request->launch.timeout_seconds,
                                       .count_opcodes = request->stats_path != NULL,
                                       .check = request->launch.check};
    snprintf(settings->host, sizeof settings->host, "%s", host);
    snprintf(settings->target, sizeof settings->target, "%s", request->load.target ? request->load.target : "");
    snprintf(settings->compile, sizeof settings->compile, "%s", request->load.compile ?: getenv("HEXWAVE_COMPILE") ?: "");
    memcpy(shm->target, settings->target, sizeof shm->target);

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&shm->lock, &attributes);
    pthread_mutex_init(&shm->command_lives, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_lock(&shm->command_lives);
    return true;
}

static bool check_gpu(const char *target, hexwave_error *error)
{
    return hexwave_check_target(target, error) &&
           (is_gpu_target(target) ||
            fail(error, HEXWAVE_BAD_INPUT, "a HIP program runs on a GPU such as gfx1201, not on %s", target));
}

static bool prepare_stats(struct request *request, char **operands, hexwave_error *error)
{
    if (!output_prepare(&request->stats, request->stats_path, error))
        return false;
    struct file_uses uses = {0};
    for (char **word = operands; *word; word++)
        file_uses_add(&uses, (struct file_use){"part of the program's command line", *word});
    file_uses_add(&uses, (struct file_use){"the program's standard input", "/dev/stdin"});
    file_uses_add(&uses, (struct file_use){"--stats", .output = &request->stats});
    return file_uses_check(&uses, error);
}

static bool prepare(struct request *request, char **operands, hexwave_error *error)
{
    if (!operands[0])
        return fail(error, HEXWAVE_BAD_INPUT, "no program to run; see --help");
    struct loaded loaded;
    bool usable = loaded_open(&loaded, &request->load, NULL, error) &&
                  (!request->load.target || check_gpu(request->load.target, error));
    const char *host = usable ? hexwave_device_host(loaded.device) : NULL;
    loaded_close(&loaded);
    return usable && (!request->stats_path || prepare_stats(request, operands, error)) &&
           create_shm(request, host, error) && set_environment(request, error);
}

static bool save_stats(struct request *request, hexwave_error *error)
{
    const struct exec_shm *shm = request->shm;
    hexwave_opcode_count *opcodes = calloc(SHM_OPCODE_SLOTS, sizeof *opcodes);
    if (!opcodes)
        return fail_no_memory(error);
    struct stats stats = {
        shm->target,
        shm->settings.host,
        .result = {.instructions = shm->instructions, .seconds = shm->seconds, opcodes},
        {shm->compiled_instructions, shm->compile_seconds, *shm->compile_problem ? shm->compile_problem : NULL}};
    for (const struct shm_opcode *slot = shm->opcodes; slot < shm->opcodes + SHM_OPCODE_SLOTS; slot++)
        if (slot->count > 0)
            opcodes[stats.result.opcode_count++] = (hexwave_opcode_count){slot->name, slot->count};
    qsort(opcodes, stats.result.opcode_count, sizeof *opcodes, most_frequent_first);
    bool saved = stats_stage(&request->stats, &stats, error) && output_commit(&request->stats, error);
    free(opcodes);
    return saved;
}

/* AMD's runtime passes over a GPU that it does not know in silence, and the program then finds none. */
static void note_unused_gpu(struct exec_shm *shm)
{
    if (!*shm->offered_gpu || shm->has_used_gpu || shm->skipped > 0)
        return;
    fail(&shm->first_skipped, HEXWAVE_BAD_INPUT,
         "the ROCm runtime did not take the GPU, and so is probably too old for %s; choose another --target",
         shm->offered_gpu);
    shm->skipped++;
    fprintf(stderr, "hexwave: %s\n", shm->first_skipped.message);
}

/* For a program that exited with 0. Its processes have printed all skipped work and findings in full. */
static bool give_verdict(struct request *request, const char *program, hexwave_error *error)
{
    const struct exec_shm *shm = request->shm;
    const hexwave_error *first = &shm->first_skipped;
    if (shm->skipped > 0)
        return fail(error, first->status,
                    "%s exited with 0, but %" PRIu64 " of its HIP calls %s not carried out\n  %s%.*s", program,
                    shm->skipped, shm->skipped == 1 ? "was" : "were",
                    shm->skipped == 1 ? "" : "the first: ", (int)strcspn(first->message, "\n"), first->message);
    uint64_t count = shm->launches_with_findings;
    return (!request->stats_path || save_stats(request, error)) &&
           (count == 0 ||
            fail(error, HEXWAVE_FINDING, "%" PRIu64 " launch%s had findings", count, count == 1 ? "" : "es"));
}

bool exec_command(char **argv, int *exit_status, hexwave_error *error)
{
    struct request request = {0};
    const char *runtime = "hip";
    struct syntax syntax = {
        "usage: hexwave exec [OPTIONS] PROGRAM [ARG...]\n\nRuns a dynamically linked HIP program. Limits apply to each "
        "launch.\n",
        {
            {"target", "NAME", "the GPU; default: the newest that the program has code for",
             .text = &request.load.target},
            {"runtime", "hip|hsa", "what hexwave stands in for: all of HIP, or what lies under AMD's own HIP",
             .text = &runtime},
            {"host", "NAME", "auto, scalar, avx2, avx512 or neon", .text = &request.load.host},
            {"stats", "FILE", "writes the totals of all launches as JSON", .text = &request.stats_path},
            {"check", NULL, "looks for races, missing waits and undefined values", .flag = &request.launch.check},
            {"library-dir", NULL, "prints the stand-in's folder, to link against", .flag = &request.print_folder},
        },
        .options_come_first = true,
    };
    limits_add_options(&syntax, &request.load, &request.launch);
    if (!parse_options(&syntax, argv, error) || !find_runtime(&request, runtime, error))
        return false;
    if (request.print_folder) {
        puts(request.folder);
        return true;
    }
    bool done = prepare(&request, argv, error) && run_program(argv, request.shm_file, exit_status, error);
    if (request.shm)
        note_unused_gpu(request.shm);
    done = done && (*exit_status != 0 || give_verdict(&request, argv[0], error));
    output_free(&request.stats);
    return done;
}
