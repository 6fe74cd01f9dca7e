/* Launches from dispatch packets, prepared as a runtime would. */
#include "tests/emu/amdgpu/system/session.h"

#include <criterion/criterion.h>
#include <hexwave/aql.h>
#include <string.h>

TestSuite(packet, .init = session_start, .fini = session_end);

static const char source[] =
    "volatile global uint started = 5;\n"
    "constant uint table[3] = {1, 2, 3};\n"
    "__attribute__((constructor)) void start(void) { started = 6; }\n"
    "kernel __attribute__((amdgpu_flat_work_group_size(1, 64))) void describe(global uint *to) {\n"
    "    to[0] = __builtin_amdgcn_grid_size_x();\n"
    "    __atomic_fetch_add(to + 1, 1, __ATOMIC_RELAXED);\n"
    "}\n"
    "kernel void relay(global ulong *words) {\n"
    "    global uint *to;\n"
    "    while (!(to = (global uint *)__atomic_load_n(words, __ATOMIC_ACQUIRE))) {}\n"
    "    __atomic_fetch_add(to, 1, __ATOMIC_RELAXED);\n"
    "}\n"
    "kernel void post(global ulong *words) { __atomic_store_n(words, words[1], __ATOMIC_RELEASE); }\n";

static hexwave_export exports[32];
static size_t export_count;

static void keep_export(void *context, const hexwave_export *symbol)
{
    (void)context;
    cr_assert_lt(export_count, sizeof exports / sizeof *exports);
    exports[export_count++] = *symbol;
}

static const hexwave_export *named(const char *name)
{
    size_t i = 0;
    while (i < export_count && strcmp(exports[i].name, name) != 0)
        i++;
    cr_assert_lt(i, export_count, "%s is not exported", name);
    return &exports[i];
}

static void build(void)
{
    BUILD("gfx1100", "k.cl", source, "-cl-std=CL2.0", "-w");
    cr_assert(hexwave_module_exports(session.module, keep_export, NULL, &session.error));
}

struct prepared {
    hexwave_dispatch_packet packet;
    uint64_t arguments[64];
};

/* The one argument is the session's results. */
static hexwave_status run(const char *name, uint32_t items, uint16_t block, hexwave_packet_launch launch,
                          hexwave_launch settings, hexwave_result *result)
{
    struct prepared prepared = {{.block = {block, 1, 1}, .grid_items = {items, 1, 1}},
                                {hexwave_buffer_address(session.results)}};
    hexwave_buffer *buffer =
        hexwave_buffer_create(session.device, &(hexwave_buffer_options){sizeof prepared, &prepared}, &session.error);
    launch.kernel = launch.kernel ?: named(name)->kernel;
    launch.packet_address = launch.packet_address ?: hexwave_buffer_address(buffer);
    prepared.packet.kernel_object = named(name)->address;
    prepared.packet.scratch_bytes = named(name)->scratch_bytes;
    prepared.packet.kernarg_address = hexwave_buffer_address(buffer) + offsetof(struct prepared, arguments);
    const bool finished = hexwave_run_packet(session.module, &launch, &settings, result, &session.error);
    hexwave_buffer_destroy(buffer);
    return finished ? HEXWAVE_OK : session.error.status;
}

static hexwave_status run_plain(const char *name, uint32_t items, uint16_t block, hexwave_packet_launch launch)
{
    return run(name, items, block, launch, (hexwave_launch){0}, NULL);
}

Test(packet, exports_are_described_and_nothing_runs_unasked)
{
    build();
    cr_expect(named("table")->read_only && named("table")->size == 12 && !named("table")->kernel);
    cr_expect(!named("started")->read_only && named("post.kd")->kernarg_bytes >= 8);
    const uint32_t *started = hexwave_device_memory(session.device, named("started")->address, sizeof *started);
    expect_success(run_plain("post.kd", 1, 1, (hexwave_packet_launch){0}));
    cr_expect_eq(*started, 5);
    expect_success(run_plain("amdgcn.device.init.kd", 1, 1, (hexwave_packet_launch){0}));
    cr_expect_eq(*started, 6);
}

Test(packet, only_the_hardware_bounds_a_launch)
{
    build();
    expect_success(run_plain("describe.kd", 200, 128, (hexwave_packet_launch){0}));
    EXPECT_WORDS(200, 200);
    expect_failure(run_plain("describe.kd", 2000, 1025, (hexwave_packet_launch){0}), HEXWAVE_BAD_INPUT, "1024");
    expect_failure(run_plain("describe.kd", 0, 1, (hexwave_packet_launch){0}), HEXWAVE_BAD_INPUT, "size of 0 along x");
}

Test(packet, a_wrong_packet_or_kernel_is_refused)
{
    build();
    expect_failure(run_plain("post.kd", 1, 1, (hexwave_packet_launch){.packet_address = 64}), HEXWAVE_BAD_INPUT,
                   "no buffer holds a packet at 0x40");
    expect_failure(run_plain("post.kd", 1, 1, (hexwave_packet_launch){named("relay.kd")->kernel}), HEXWAVE_BAD_INPUT,
                   "is not that of relay");
    expect_failure(run_plain("post.kd", 1, 1, (hexwave_packet_launch){&(hexwave_kernel){0}}), HEXWAVE_BAD_INPUT,
                   "is not one of");
}

struct pauses {
    unsigned count;
    hexwave_launch settings;
    hexwave_buffer *late[100];
};

static bool always(void *context) { return context; }

/* The third makes so many buffers that the space's tables move, and launches the kernel that the waves wait for. */
static void use_device(void *context)
{
    struct pauses *pauses = context;
    if (++pauses->count != 3)
        return;
    for (size_t i = 0; i < 100; i++)
        pauses->late[i] = hexwave_buffer_create(session.device, &(hexwave_buffer_options){4}, &session.error);
    ((uint64_t *)session.words)[1] = hexwave_buffer_address(pauses->late[99]);
    expect_success(run("post.kd", 1, 1, (hexwave_packet_launch){0}, pauses->settings, NULL));
}

Test(packet, the_device_is_free_during_a_pause)
{
    static const hexwave_launch settings[] = {{.count_opcodes = true}, {.count_opcodes = true, .check = true}};
    build();
    for (size_t i = 0; i < 4; i++) {
        struct pauses pauses = {.settings = settings[i % 2]};
        hexwave_packet_launch launch = {.wants_pause = always, .pause = use_device, .context = &pauses};
        hexwave_result result;
        launch.max_resident_waves = i < 2 ? 0 : 3;
        memset(session.words, 0, sizeof(uint64_t));
        expect_success(run("relay.kd", 300 * 32, 32, launch, pauses.settings, &result));
        cr_expect_eq(*(uint32_t *)hexwave_buffer_data(pauses.late[99]), 300 * 32);
        uint64_t counted = 0;
        for (size_t opcode = 0; opcode < result.opcode_count; opcode++)
            counted += result.opcodes[opcode].count;
        cr_expect_eq(counted, result.instructions);
        for (size_t late = 0; late < 100; late++)
            hexwave_buffer_destroy(pauses.late[late]);
    }
}
