#include "emu/tools/fuzz/amdgpu/machine.h"

#include "emu/amdgpu/system/harness.h"
#include "emu/support/error.h"
#include "isa/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MAX_INSTRUCTIONS = 10000, MAX_BLOCK_INSTRUCTIONS = 100000, MAYBE_STALE_VGPRS = 128 };

struct machine {
    struct harness *harness;
    const struct fuzz_layout *layout;
    uint32_t **places;
    struct fuzz_tally *tally; /* may be NULL */
    uint32_t discards_registers;
    uint32_t memory[GANG_SLOTS * SLOT_WINDOW_BYTES / 4] __attribute__((aligned(16)));
    uint8_t zeros[GANG_SLOTS * SLOT_WINDOW_BYTES];
};

bool amdgpu_allows_waves(unsigned waves) { return waves >= 1 && waves <= GANG_SLOTS; }

static void name_location(const struct amdgpu_features *features, unsigned number, struct text *name)
{
    static const char *const names[LOCATION_V0] = {
        [SGPR_VCC_LO] = "vcc_lo", [SGPR_VCC_HI] = "vcc_hi",       [LOCATION_SCC] = "scc",
        [SGPR_M0] = "m0",         [SGPR_EXEC_LO] = "exec_lo",     [SGPR_EXEC_HI] = "exec_hi",
        [LOCATION_MODE] = "mode", [LOCATION_SCRATCH] = "scratch",
    };
    if (number >= LOCATION_V0 + FIRST_AGPR && has_agprs(features))
        text_add(name, "a%u", number - LOCATION_V0 - FIRST_AGPR);
    else if (number >= LOCATION_V0)
        text_add(name, "v%u", number - LOCATION_V0);
    else if (names[number])
        text_add(name, "%s", names[number]);
    else if (number >= SGPR_TTMP0)
        text_add(name, "ttmp%u", number - SGPR_TTMP0);
    else
        text_add(name, "s%u", number);
}

static void describe_wave_location(const struct fuzz_layout *layout, unsigned wave, unsigned number,
                                   struct fuzz_location *location)
{
    struct text name = text_in(location->name, sizeof location->name);
    if (wave > 0)
        text_add(&name, "w%u.", wave);
    const struct amdgpu_features *features = layout_features(layout);
    name_location(features, number, &name);
    location->size = number >= LOCATION_V0        ? 4 * layout->wave_size
                     : number == LOCATION_SCRATCH ? LANE_SCRATCH_BYTES * layout->wave_size
                                                  : 4;
    location->is_split = features->wave64 && number >= LOCATION_SCRATCH;
    location->is_lane_mask = number == SGPR_EXEC_LO || (number == SGPR_EXEC_HI && features->wave64);
    if (location->is_lane_mask)
        location->initial = ALL_LANES;
    else if (number == LOCATION_MODE)
        location->initial = USUAL_MODE | ieee_mode_bits(features);
}

uint32_t amdgpu_describe_locations(const struct fuzz_layout *layout, struct fuzz_location *locations)
{
    if (!locations)
        return discard_location(layout) + 1;
    for (unsigned wave = 0; wave < layout->setting; wave++)
        for (unsigned number = 0; number < LOCATION_V0 + vgprs_of(layout); number++)
            describe_wave_location(layout, wave, number, &locations[wave_location(layout, wave, number)]);
    locations[memory_location(layout)] = (struct fuzz_location){"memory", layout->setting * window_bytes(layout)};
    for (unsigned workgroup = 0; workgroup < layout->workgroups; workgroup++) {
        struct fuzz_location *lds = &locations[lds_location(layout, workgroup)];
        *lds = (struct fuzz_location){"lds", waves_per_workgroup(layout) * window_bytes(layout)};
        if (workgroup > 0)
            snprintf(lds->name, sizeof lds->name, "g%u.lds", workgroup);
    }
    locations[discard_location(layout)] =
        (struct fuzz_location){"discard_registers", sizeof(uint32_t), .is_for_blocks = true};
    return discard_location(layout) + 1;
}

static uint32_t mirror_of(const struct fuzz_layout *layout, uint32_t location)
{
    uint32_t each = wave_location(layout, 1, 0), workgroup = location - lds_location(layout, 0);
    if (location < memory_location(layout))
        return wave_location(layout, layout->setting - 1 - location / each, location % each);
    return workgroup < layout->workgroups ? lds_location(layout, layout->workgroups - 1 - workgroup) : location;
}

void amdgpu_reverse_waves(struct fuzz_case *to, const struct fuzz_case *from)
{
    fuzz_case_copy_code(to, from);
    for (uint32_t i = 0; i < from->listed_count; i++) {
        const struct fuzz_location *facts = &from->layout->locations[from->listed[i]];
        memcpy(fuzz_location(to, mirror_of(from->layout, from->listed[i])), from->image + facts->offset, facts->size);
    }
}

static void find_wave_places(struct wave *wave, uint32_t vgprs, uint32_t **places)
{
    for (unsigned number = 0; number < SGPR_FILE_SIZE; number++)
        places[number] = &wave->scalars[number * GANG_SLOTS];
    places[LOCATION_SCC] = &wave->scalars[ROW_SCC * GANG_SLOTS];
    places[LOCATION_MODE] = &wave->scalars[ROW_MODE * GANG_SLOTS];
    places[LOCATION_SCRATCH] = (uint32_t *)wave->scratch;
    for (unsigned number = 0; number < vgprs; number++)
        places[LOCATION_V0 + number] = wave->vgprs[number].u32;
}

/* An address with the wrong upper half reads a decoy. If it faulted, the fast interpreter would ask the reference, and
 * its mistake would not show. */
static bool add_memory(struct machine *machine, uint32_t bytes, hexwave_error *error)
{
    const uint64_t distance = UINT64_C(1) << 32;
    const struct region regions[] = {
        {MEMORY_ADDRESS, bytes, (uint8_t *)machine->memory, ACCESS_READ | ACCESS_WRITE, "memory"},
        {MEMORY_ADDRESS - distance, bytes, machine->zeros, ACCESS_READ, "a decoy"},
        {MEMORY_ADDRESS + distance, bytes, machine->zeros, ACCESS_READ, "a decoy"},
    };
    for (size_t i = 0; i < ARRAY_LEN(regions); i++)
        if (!space_add(harness_space(machine->harness), regions[i], error))
            return false;
    return true;
}

void *amdgpu_create_machine(const struct fuzz_layout *layout, enum host host, uint32_t **places, hexwave_error *error)
{
    struct machine *machine = calloc(1, sizeof *machine);
    if (!machine) {
        fail_no_memory(error);
        return NULL;
    }
    uint32_t vgprs = vgprs_of(layout), waves = waves_per_workgroup(layout);
    machine->layout = layout;
    machine->places = places;
    machine->harness =
        harness_create(&(struct harness_options){layout->target, host, waves, vgprs, waves * window_bytes(layout),
                                                 LANE_SCRATCH_BYTES, layout->workgroups, layout->wave_size == 64},
                       error);
    if (!machine->harness || !add_memory(machine, layout->setting * window_bytes(layout), error)) {
        amdgpu_destroy_machine(machine);
        return NULL;
    }
    for (unsigned wave = 0; wave < layout->setting; wave++) {
        for (unsigned half = 0; half < layout_halves(layout); half++)
            find_wave_places(harness_wave(machine->harness, wave) + half, vgprs,
                             places + (size_t)half * layout->location_count + wave_location(layout, wave, 0));
        places[lds_location(layout, wave / waves)] = (uint32_t *)harness_wave(machine->harness, wave)->workgroup->lds;
    }
    places[memory_location(layout)] = machine->memory;
    places[discard_location(layout)] = &machine->discards_registers;
    return machine;
}

void amdgpu_destroy_machine(void *opaque)
{
    struct machine *machine = opaque;
    harness_destroy(machine->harness);
    free(machine);
}

void amdgpu_use_compiler(void *opaque, struct compiler *compiler, struct fuzz_tally *tally)
{
    struct machine *machine = opaque;
    if (harness_use_compiler(machine->harness, compiler))
        machine->tally = tally;
}

static void reset_registers(const struct machine *machine, unsigned wave)
{
    uint32_t first = wave_location(machine->layout, wave, 0);
    for (uint32_t location = first; location <= first + LOCATION_MODE; location++)
        *machine->places[location] = machine->layout->locations[location].initial;
    for (unsigned half = 0; half < layout_halves(machine->layout); half++)
        memset(harness_wave(machine->harness, wave)[half].vgprs, 0, vgprs_of(machine->layout) * sizeof(vreg));
}

/* A scalar location is the lower half's register. */
static void prepare_scalars(struct wave *wave)
{
    wave_set_sgpr(wave, ROW_SCC, wave_sgpr(wave, ROW_SCC) != 0);
    for (unsigned row = 0; wave->to_twin && row <= ROW_MODE; row++)
        wave_set_sgpr(wave, row, wave_sgpr(wave, row));
}

static bool check_halves(const struct wave *wave, hexwave_error *error)
{
    for (unsigned row = 0; wave->to_twin && row <= ROW_MODE; row++) {
        if (wave_sgpr(wave, row) == wave_sgpr(wave + 1, row))
            continue;
        char name[FUZZ_LOCATION_NAME_SIZE];
        struct text text = text_in(name, sizeof name);
        print_row_name(&text, row);
        return fail(error, HEXWAVE_FINDING, "%s is %08x in the lower half of wave %u, and %08x in the upper", name,
                    wave_sgpr(wave, row), wave->slot / MAX_HALVES, wave_sgpr(wave + 1, row));
    }
    return true;
}

hexwave_status amdgpu_run_machine(void *opaque, const uint8_t *code, size_t size, hexwave_error *error)
{
    struct machine *machine = opaque;
    for (unsigned wave = 0; wave < machine->layout->setting; wave++)
        prepare_scalars(harness_wave(machine->harness, wave));
    harness_keep_registers(machine->harness, !machine->discards_registers);
    if (size > FUZZ_SHORT_CODE_BYTES)
        harness_make_zeros_stale(machine->harness, MIN(vgprs_of(machine->layout), MAYBE_STALE_VGPRS));
    bool ran = harness_run(machine->harness, code, size,
                           size > FUZZ_SHORT_CODE_BYTES ? MAX_BLOCK_INSTRUCTIONS : MAX_INSTRUCTIONS, error);
    if (machine->tally) {
        machine->tally->instructions += harness_instructions(machine->harness);
        machine->tally->compiled_instructions += harness_compiled_instructions(machine->harness);
    }
    for (unsigned wave = 0; wave < machine->layout->setting; wave++) {
        if (machine->discards_registers)
            reset_registers(machine, wave);
        else
            ran = ran && check_halves(harness_wave(machine->harness, wave), error);
    }
    return ran ? HEXWAVE_OK : error->status;
}
