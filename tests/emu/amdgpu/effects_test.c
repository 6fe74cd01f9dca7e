/* Holds opcodes/effects.h to the reference, on the fuzzer's instructions and states. */
#include "emu/amdgpu/opcodes/effects.h"
#include "emu/tools/fuzz/amdgpu/generator.h"
#include "emu/tools/fuzz/machine.h"
#include "isa/amdgpu/decode.h"
#include "isa/text.h"

#include <criterion/criterion.h>

enum {
    CASES_EACH = 8,
    MAX_ATTEMPTS = 256,
    VGPRS = 512 /* with the AGPRs; on gfx1250 a tuple or an index may run past v255 */
};
enum { LDS, GLOBAL, SCRATCH, MEMORIES };

struct state {
    uint32_t rows[ROW_MODE + 1];
    uint32_t vgprs[VGPRS][MAX_WAVE_LANES];
    uint32_t memories[MEMORIES][LANE_SCRATCH_BYTES * MAX_WAVE_LANES / 4];
};

/* A set of bits of a state. */
struct footprint {
    uint32_t rows[ROW_MODE + 1], vgprs[VGPRS];
    wave_mask lanes; /* of the VGPRs */
    bool memory;
};

static hexwave_error error;
static struct fuzz_layout layout;
static struct fuzz_machine machine;
static struct fuzz_case drawn, lone;
static struct fuzz_draw draw;
static struct state noise;
static unsigned vgpr_count;

static void move_location(uint32_t location, uint32_t *dwords, bool to_machine)
{
    if (to_machine)
        fuzz_machine_write(&machine, location, dwords);
    else
        fuzz_machine_read(&machine, location, dwords);
}

static uint32_t location_of_row(unsigned row)
{
    return row == ROW_SCC ? LOCATION_SCC : row == ROW_MODE ? LOCATION_MODE : row;
}

static void move_state(struct state *state, bool to_machine)
{
    const uint32_t memories[] = {
        [LDS] = lds_location(&layout, 0), [GLOBAL] = memory_location(&layout), [SCRATCH] = LOCATION_SCRATCH};
    for (unsigned row = 0; row <= ROW_MODE; row++)
        if (row != SGPR_NULL)
            move_location(location_of_row(row), &state->rows[row], to_machine);
    for (unsigned vgpr = 0; vgpr < vgpr_count; vgpr++)
        move_location(LOCATION_V0 + vgpr, state->vgprs[vgpr], to_machine);
    for (unsigned memory = 0; memory < MEMORIES; memory++)
        move_location(memories[memory], state->memories[memory], to_machine);
}

static hexwave_status run(struct state *before, struct state *after)
{
    move_state(before, true);
    hexwave_status status = fuzz_machine_run(&machine, &lone);
    move_state(after, false);
    return status;
}

static void add_uses(struct footprint *footprint, const struct register_use *uses, unsigned count)
{
    for (const struct register_use *use = uses; use < uses + count; use++)
        for (unsigned i = use->value.index; i < use->value.index + use->value.count; i++)
            (use->value.file == IR_VECTOR ? footprint->vgprs : footprint->rows)[i] |= bits_of_halves(use->halves);
}

static void add_file(struct footprint *footprint, const struct amdgpu_operand *dst)
{
    if (dst->kind == OPERAND_VGPR)
        memset(footprint->vgprs, UINT8_MAX, sizeof footprint->vgprs);
    else
        memset(footprint->rows, UINT8_MAX, SGPR_FILE_SIZE * sizeof *footprint->rows);
}

/* Returns the flags. */
static uint32_t find_footprints(const struct amdgpu_instruction *instruction, wave_mask exec, struct footprint *read,
                                struct footprint *written)
{
    uint32_t flags = 0;
    for (unsigned i = 0; i < instruction->count; i++) {
        struct effects effects;
        effects_of(instruction->features, &instruction->operations[i], &effects);
        add_uses(read, effects.reads, effects.read_count);
        add_uses(written, effects.writes, effects.write_count);
        if (effects.flags & IR_MERGES)
            add_uses(read, effects.writes, effects.write_count);
        if (effects.flags & (IR_READS_ANY | IR_WRITES_ANY))
            add_file(read, &instruction->operations[i].dst);
        if (effects.flags & IR_WRITES_ANY)
            add_file(written, &instruction->operations[i].dst);
        written->lanes |= effects.mask.file == IR_NONE ? WHOLE_MASK : exec;
        flags |= effects.flags;
    }
    read->lanes = flags & EFFECT_CROSS_LANE ? WHOLE_MASK : written->lanes;
    read->memory = flags & (IR_READS_MEMORY | IR_WRITES_MEMORY);
    written->memory = flags & IR_WRITES_MEMORY;
    return flags;
}

/* Flips some of the bits outside a footprint. */
static void disturb(struct state *state, const struct footprint *spared)
{
    const uint32_t salt = (uint32_t)fuzz_bits(&draw);
    for (unsigned row = 0; row <= ROW_MODE; row++)
        state->rows[row] ^= (noise.rows[row] ^ salt) & ~spared->rows[row];
    state->rows[SGPR_NULL] = 0;
    state->rows[ROW_SCC] &= 1;
    /* These bits change the instruction itself, as it is fetched. */
    state->rows[ROW_MODE] &=
        ~(low_bits(MODE_VGPR_MSB_BITS) << MODE_VGPR_MSB_SHIFT | MODE_INDEXES_VGPRS | MODE_SKIPS_VECTORS);
    for (unsigned vgpr = 0; vgpr < vgpr_count; vgpr++)
        for (unsigned lane = 0; lane < layout.wave_size; lane++)
            state->vgprs[vgpr][lane] ^=
                (noise.vgprs[vgpr][lane] ^ salt) & ~(spared->vgprs[vgpr] & -(uint32_t)(spared->lanes >> lane & 1));
    for (unsigned memory = 0; memory < MEMORIES && !spared->memory; memory++)
        for (unsigned i = 0; i < window_bytes(&layout) / 4; i++)
            state->memories[memory][i] ^= noise.memories[memory][i];
}

/* Names a place, inside the footprint or else outside it, in which two states differ. NULL if there is none. */
static const char *difference(const struct state *a, const struct state *b, const struct footprint *footprint,
                              bool inside)
{
    const uint32_t flip = inside ? 0 : UINT32_MAX;
    for (unsigned row = 0; row <= ROW_MODE; row++)
        if ((a->rows[row] ^ b->rows[row]) & (footprint->rows[row] ^ flip))
            return layout.locations[location_of_row(row)].name;
    for (unsigned vgpr = 0; vgpr < vgpr_count; vgpr++) {
        if ((inside && !footprint->vgprs[vgpr]) || memcmp(a->vgprs[vgpr], b->vgprs[vgpr], sizeof *a->vgprs) == 0)
            continue;
        for (unsigned lane = 0; lane < layout.wave_size; lane++)
            if ((a->vgprs[vgpr][lane] ^ b->vgprs[vgpr][lane]) &
                ((footprint->vgprs[vgpr] & -(uint32_t)(footprint->lanes >> lane & 1)) ^ flip))
                return layout.locations[LOCATION_V0 + vgpr].name;
    }
    return footprint->memory == inside && memcmp(a->memories, b->memories, sizeof a->memories) != 0 ? "memory" : NULL;
}

/* The drawn state, with noise in the registers that it does not list, so that a stray write shows. */
static void draw_state(struct generator *generator, struct state *state)
{
    struct footprint listed = {.lanes = WHOLE_MASK, .memory = true};
    amdgpu_draw_state(generator, &draw, &drawn);
    fuzz_machine_load(&machine, &drawn);
    move_state(state, false);
    for (unsigned row = 0; row <= ROW_MODE; row++)
        listed.rows[row] = drawn.is_listed[location_of_row(row)] || layout.locations[location_of_row(row)].is_lane_mask
                               ? UINT32_MAX
                               : 0;
    for (unsigned vgpr = 0; vgpr < vgpr_count; vgpr++)
        listed.vgprs[vgpr] = drawn.is_listed[LOCATION_V0 + vgpr] ? UINT32_MAX : 0;
    disturb(state, &listed);
}

static void complain(const char *what, const char *place)
{
    char listing[FUZZ_LISTING_SIZE];
    struct text text = text_in(listing, sizeof listing);
    fuzz_case_print_code(&lone, "", &text);
    cr_expect_fail("%s: %s %s%s", layout.target->name, listing, what, place);
}

/* Whether the instruction ran to its end. */
static bool try_instruction(const struct amdgpu_instruction *instruction, struct state *before)
{
    static struct state after, disturbed_after;
    struct footprint read = {0}, written = {0};
    const uint32_t flags = find_footprints(
        instruction, (wave_mask)before->rows[SGPR_EXEC_HI] << WAVE_LANES | before->rows[SGPR_EXEC_LO], &read, &written);
    const hexwave_status status = run(before, &after);
    const char *place = status == HEXWAVE_OK ? difference(before, &after, &written, false) : NULL;
    if (place)
        complain("writes ", place);
    if (status != HEXWAVE_OK && !(flags & (IR_MAY_FAULT | IR_EXITS)))
        complain("faults", "");

    disturb(before, &read);
    const bool ends_alike = run(before, &disturbed_after) == status;
    if (!ends_alike)
        complain("ends differently when what it does not read changes", "");
    place = ends_alike && status == HEXWAVE_OK ? difference(&after, &disturbed_after, &written, true) : NULL;
    if (place)
        complain("reads more than is stated, or keeps some of ", place);
    return status == HEXWAVE_OK;
}

static void check_opcode(struct generator *generator, uint32_t opcode)
{
    static struct state state;
    unsigned tried = 0, completed = 0;
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS && completed < CASES_EACH; attempt++) {
        fuzz_case_clear(&drawn);
        drawn.opcode = opcode;
        if (!amdgpu_draw_code(generator, &draw, &drawn))
            continue;
        const struct amdgpu_instruction *subject = &generator->instructions[generator->subject];
        struct amdgpu_instruction instruction; /* the generator's own has the high bits of its VGPRs */
        cr_assert(amdgpu_decode(subject->features, (const uint8_t *)subject->words, subject->size, &instruction));
        fuzz_case_clear(&lone);
        fuzz_case_add_code(&lone, instruction.words, instruction.size);
        draw_state(generator, &state);
        completed += try_instruction(&instruction, &state);
        tried++;
    }
    const bool may_never_complete = generator->pool.opcodes[opcode].class == OPCODE_CONTROL ||
                                    generator->pool.opcodes[opcode].class == OPCODE_BARRIER ||
                                    generator->pool.opcodes[opcode].class == OPCODE_JUMP ||
                                    (layout.wave_size == 32 && strstr(amdgpu_opcodes[opcode].name, "_subvector_")) ||
                                    generator->pool.opcodes[opcode].class == OPCODE_FORK ||
                                    strstr(amdgpu_opcodes[opcode].name, "_ld_scale");
    cr_expect(may_never_complete ? tried : completed, "%s: %s was not tested", layout.target->name,
              amdgpu_opcodes[opcode].name);
}

static void check_target(const char *name, unsigned wave_size)
{
    cr_assert(fuzz_layout_init(&layout, (struct fuzz_shape){target_named(name), 1, .wave_size = wave_size}, &error) &&
              fuzz_machine_init(&machine, &layout, HOST_scalar, &error) && fuzz_case_init(&drawn, &layout, &error) &&
              fuzz_case_init(&lone, &layout, &error));
    vgpr_count = layout_features(&layout)->vgpr_msb ? VGPR_FIELD_COUNT + 32 : vgprs_of(&layout);
    struct generator *generator = amdgpu_fuzz_guest.opcodes.create(&layout, FOR_HOSTS, &error);
    cr_assert_not_null(generator);
    fuzz_draw_seed(&draw, 1);
    for (size_t i = 0; i < sizeof noise; i++)
        ((uint8_t *)&noise)[i] = (uint8_t)fuzz_bits(&draw);
    for (uint32_t opcode = 0; opcode < AMDGPU_OPCODE_COUNT; opcode++)
        if (generator->pool.opcodes[opcode].class != OPCODE_ABSENT)
            check_opcode(generator, opcode);
    amdgpu_fuzz_guest.opcodes.destroy(generator);
    fuzz_case_free(&lone);
    fuzz_case_free(&drawn);
    fuzz_machine_free(&machine);
    fuzz_layout_free(&layout);
}

Test(effects, are_as_stated_on_gfx803) { check_target("gfx803", 64); }
Test(effects, are_as_stated_on_gfx906) { check_target("gfx906", 64); }
Test(effects, are_as_stated_on_gfx90a) { check_target("gfx90a", 64); }
Test(effects, are_as_stated_on_gfx950) { check_target("gfx950", 64); }
Test(effects, are_as_stated_on_gfx1010_in_wave64) { check_target("gfx1010", 64); }
Test(effects, are_as_stated_on_gfx1030) { check_target("gfx1030", 32); }
Test(effects, are_as_stated_on_gfx1100_in_wave64) { check_target("gfx1100", 64); }
Test(effects, are_as_stated_on_gfx1151) { check_target("gfx1151", 32); }
Test(effects, are_as_stated_on_gfx1201) { check_target("gfx1201", 32); }
Test(effects, are_as_stated_on_gfx1201_in_wave64) { check_target("gfx1201", 64); }
Test(effects, are_as_stated_on_gfx1250) { check_target("gfx1250", 32); }
