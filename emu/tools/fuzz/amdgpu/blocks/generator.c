/* A program's overall choices, and the states that give its registers their roles. */
#include "emu/tools/fuzz/amdgpu/blocks/generator.h"

#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/state/scratch.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

#include <stdlib.h>

enum { SHORTEST = 30, USUAL_SPREAD = 120, STRAIGHT_LENGTH = 270 };

_Static_assert(POINTER_VGPR % 2 == 0 && MASK_SGPR % 2 == 0 && FULL_EXEC_SGPR % 2 == 0 &&
                   SAVED_SGPR + 2 * MAX_DEPTH <= POINTER_SGPR,
               "pairs are aligned, and roles do not overlap");
_Static_assert(MAX_START + SLOT_SPAN + 3 * MAX_STEP + MAX_OFFSET <= SLOT_WINDOW_BYTES / 2, "no access leaves its half");

void *amdgpu_create_block_generator(const struct fuzz_layout *layout, enum fuzz_purpose purpose, hexwave_error *error)
{
    (void)purpose;
    struct program *program = calloc(1, sizeof *program);
    if (!program) {
        fail_no_memory(error);
        return NULL;
    }
    program->layout = layout;
    opcode_pool_fill(&program->pool, layout->target, layout->wave_size);
    list_accesses(program);
    return program;
}

bool amdgpu_draw_block_code(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct program *program = opaque;
    const struct amdgpu_features *features = layout_features(program->layout);
    program->as = (struct assembler){
        &program->pool, draw, test, program->instructions, .capacity = MAX_PROGRAM_INSTRUCTIONS, .rules = {features}};
    draw->distribution = VALUES_TAME;
    program->mode = one_in(program, 6) ? amdgpu_draw_float_mode(features, draw) : USUAL_MODE | ieee_mode_bits(features);
    program->is_straight = one_in(program, 8);
    program->rounds_products = opcode_pool_has(&program->pool, OP_V_MAC_F32) && one_in(program, 3);
    program->discards_registers = one_in(program, 2);
    program->length = program->is_straight ? STRAIGHT_LENGTH : SHORTEST + below(program, USUAL_SPREAD);
    if (draw->is_for_compiler && !one_in(program, 8)) /* whose time goes by the length */
        program->length = 1 + below(program, SHORTEST);
    program->states_drawn = 0;
    draw_pointers(program);
    write_program(program);
    return !program->as.has_failed;
}

/* One wave's part of a state. */
struct wave_state {
    const struct program *program;
    struct fuzz_draw *draw;
    struct fuzz_case *test;
    unsigned wave, lanes;
};

static uint32_t *dwords_of(struct wave_state state, unsigned location)
{
    return fuzz_location(state.test, wave_location(state.program->layout, state.wave, location));
}

static void set_mask(struct wave_state state, unsigned sgpr, wave_mask mask)
{
    set_lane_mask(state.test, wave_location(state.program->layout, state.wave, sgpr), mask);
}

static void fill_vgprs(struct wave_state state, unsigned first, unsigned count)
{
    for (unsigned vgpr = first; vgpr < first + count; vgpr++)
        fuzz_fill(state.draw, FUZZ_F32, dwords_of(state, LOCATION_V0 + vgpr), state.lanes);
}

static void fill_if_unlisted(struct wave_state state, uint32_t mode, const struct amdgpu_operand *operand)
{
    unsigned first = operand->index + amdgpu_high_register_bits(mode, operand->msb_field);
    for (unsigned vgpr = first; operand->kind == OPERAND_VGPR && vgpr < first + operand->count; vgpr++)
        if (!state.test->is_listed[wave_location(state.program->layout, state.wave, LOCATION_V0 + vgpr)])
            fill_vgprs(state, vgpr, 1);
}

/* Random instructions also reach past the work registers, and into the high banks. */
static void fill_named_vgprs(struct wave_state state)
{
    const struct assembler *as = &state.program->as;
    uint32_t mode = 0;
    for (unsigned i = 0; i < as->count; i++) {
        for (unsigned half = 0; half < as->instructions[i].count; half++) {
            const struct amdgpu_operation *operation = &as->instructions[i].operations[half];
            fill_if_unlisted(state, mode, &operation->dst);
            for (unsigned source = 0; source < AMDGPU_MAX_SOURCES; source++)
                fill_if_unlisted(state, mode, &operation->src[source]);
        }
        change_mode(&mode, &as->instructions[i]);
    }
}

static void fill_scalars(struct wave_state state)
{
    for (unsigned location = 0; location < LOCATION_V0; location++)
        dwords_of(state, location);
    fuzz_fill(state.draw, FUZZ_F32, dwords_of(state, LOCATION_SCRATCH), WAVE_LANES);
    for (unsigned sgpr = 0; sgpr < MASK_SGPR; sgpr++)
        *dwords_of(state, sgpr) = fuzz_value(state.draw, FUZZ_F32);
    for (unsigned sgpr = MASK_SGPR; sgpr < MASK_SGPR + MASK_SGPRS; sgpr += state.lanes / WAVE_LANES)
        set_mask(state, sgpr,
                 fuzz_one_in(state.draw, state.lanes == 64 ? 2 : 4) ? amdgpu_draw_lane_mask(state.lanes, state.draw)
                                                                    : fuzz_bits(state.draw));
    set_mask(state, SGPR_VCC_LO, amdgpu_draw_lane_mask(state.lanes, state.draw));
    *dwords_of(state, LOCATION_SCC) = fuzz_below(state.draw, 2);
    *dwords_of(state, LOCATION_MODE) = fuzz_one_in(state.draw, 64)
                                           ? amdgpu_draw_float_mode(state.program->as.rules.features, state.draw)
                                           : state.program->mode;
    *dwords_of(state, STEP_SGPR) = fuzz_below(state.draw, MAX_STEP) & -MAX_LANE_BYTES;
    *dwords_of(state, WAVE_TRIPS_SGPR) = fuzz_below(state.draw, 1 << MAX_TRIPS);
    uint32_t descriptor[SGPRS_PER_POINTER];
    private_segment_buffer(descriptor, state.program->as.rules.features);
    for (unsigned i = 0; i < ARRAY_LEN(descriptor); i++)
        *dwords_of(state, PRIVATE_SGPR + i) = descriptor[i];
}

static void fill_vectors(struct wave_state state)
{
    fill_vgprs(state, 0, WORK_VGPRS + INPUT_VGPRS);
    fill_named_vgprs(state);
    uint32_t *steps = dwords_of(state, LOCATION_V0 + LANE_STEP_VGPR),
             *trips = dwords_of(state, LOCATION_V0 + LANE_TRIPS_VGPR);
    /* One half of a wave64 may be out of a loop long before the other. */
    unsigned idle_half = state.lanes == 64 ? fuzz_below(state.draw, 3 * MAX_HALVES) : MAX_HALVES;
    for (unsigned lane = 0; lane < state.lanes; lane++) {
        uint64_t bits = fuzz_bits(state.draw);
        steps[lane] = bits % (2 * MAX_STEP) & -MAX_LANE_BYTES;
        trips[lane] = lane / WAVE_LANES == idle_half ? 0 : (bits >> 32) % (1 << MAX_TRIPS);
    }
    /* Now and then some hold zero, as in a new wave, and the machine leaves those stale. */
    for (unsigned vgpr = 0; trips[1] == 1 && vgpr < WORK_VGPRS; vgpr++)
        if (steps[vgpr % state.lanes] >= MAX_STEP / 2)
            memset(dwords_of(state, LOCATION_V0 + vgpr), 0, state.lanes * sizeof(uint32_t));
}

/* The number of the window that a pointer leads to, among those of LDS or of global memory. */
static unsigned window_of(struct wave_state state, const struct pointer *pointer, bool is_shared)
{
    unsigned waves = waves_per_workgroup(state.program->layout), number = state.wave % waves;
    unsigned first = pointer->addressing == LDS_OFFSET || pointer->addressing == FLAT_TO_LDS ? 0 : state.wave - number;
    if (pointer->pointee == CONSTANT_DATA && is_shared)
        return 0;
    return first + (number + (pointer->pointee == NEIGHBOURS_DATA)) % waves;
}

/* What all the waves of one state have in common about a pointer. */
struct pointer_state {
    struct wave_pattern patterns[2];
    unsigned stray_lane; /* if a wave has that lane, it breaks the pattern */
    bool is_shared;      /* waves have the same base, and read the same constant data */
    bool is_clipped;     /* by its descriptor */
};

static void set_pointer(struct wave_state state, const struct pointer *pointer, struct pointer_state common)
{
    const uint32_t half_size = half_window(state.program);
    uint32_t window = window_of(state, pointer, common.is_shared) * 2 * half_size,
             in_base = common.is_shared ? 0 : window;
    const uint64_t origins[ADDRESSINGS] = {[GLOBAL_OFFSET] = -(uint64_t)in_base,
                                           [GLOBAL_ADDRESS] = MEMORY_ADDRESS,
                                           [BUFFER_OFFSET] = -(uint64_t)in_base,
                                           [FLAT_TO_GLOBAL] = MEMORY_ADDRESS,
                                           [FLAT_TO_LDS] = SHARED_APERTURE};
    uint64_t half = origins[pointer->addressing] + window + (pointer->pointee == CONSTANT_DATA ? half_size : 0);
    /* Steps change only the low dword of an address, so the lanes must stay below a multiple of 4 GiB. */
    const uint32_t span = (half ^ (half + half_size - 1)) >> 32 ? SLOT_SPAN : SLOT_SPAN * state.lanes / WAVE_LANES;
    for (unsigned set = 0; set < ARRAY_LEN(common.patterns); set++) {
        uint32_t *low = dwords_of(state, LOCATION_V0 + pointer->vgpr + 2 * set);
        uint32_t *high = dwords_of(state, LOCATION_V0 + pointer->vgpr + 2 * set + 1);
        uint64_t start = half + (fuzz_below(state.draw, MAX_START) & -MAX_LANE_BYTES);
        struct wave_pattern pattern = common.patterns[set];
        pattern.lanes = fuzz_one_in(state.draw, 32) ? SCATTERED : pattern.lanes;
        amdgpu_lane_elements(pattern, state.lanes, span / pointer->element_bytes, low, state.draw);
        for (unsigned lane = 0; lane < state.lanes; lane++) {
            low[lane] = start + pointer->element_bytes * low[lane];
            high[lane] = start >> 32;
        }
        if (common.stray_lane < state.lanes)
            low[common.stray_lane] = start + span - pointer->element_bytes;
    }
    uint64_t words[2] = {MEMORY_ADDRESS + in_base, MEMORY_ADDRESS + in_base + MAX_STEP};
    if (pointer->addressing == BUFFER_OFFSET) {
        uint32_t size =
            common.is_clipped ? (uint32_t)half + fuzz_below(state.draw, half_size) : GANG_SLOTS * SLOT_WINDOW_BYTES;
        amdgpu_describe_buffer(
            state.program->as.rules.features,
            (struct buffer_extent){words[0], size, .format = amdgpu_float_format(state.program->as.rules.features)},
            words);
    }
    for (unsigned i = 0; i < SGPRS_PER_POINTER; i++)
        *dwords_of(state, pointer->sgpr + i) = words[i / 2] >> 32 * (i % 2);
}

static void set_pointers(struct wave_state state)
{
    for (const struct pointer *pointer = state.program->pointers; pointer < state.program->pointers + POINTERS;
         pointer++) {
        struct pointer_state common = {{pointer->pattern, pointer->pattern}};
        for (unsigned set = 0; set < ARRAY_LEN(common.patterns); set++)
            if (fuzz_one_in(state.draw, set ? 3 : 8))
                common.patterns[set].lanes = fuzz_below(state.draw, LANE_PATTERNS);
        common.stray_lane = fuzz_below(state.draw, 12 * state.lanes);
        common.is_shared = !fuzz_one_in(state.draw, 3);
        common.is_clipped = fuzz_one_in(state.draw, 3);
        for (state.wave = 0; state.wave < state.program->layout->setting; state.wave++)
            set_pointer(state, pointer, common);
    }
}

static void set_index(struct wave_state state)
{
    uint32_t scalars[2];
    fill_index(dwords_of(state, LOCATION_V0 + INDEX_VGPR), state.lanes, scalars, !state.program->states_drawn,
               state.draw);
    for (unsigned i = 0; i < ARRAY_LEN(scalars); i++)
        *dwords_of(state, INDEX_SGPR + i) = scalars[i];
}

void amdgpu_draw_block_state(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct program *program = opaque;
    const struct fuzz_layout *layout = program->layout;
    struct wave_state state = {program, draw, test, .lanes = layout->wave_size};
    fuzz_case_unlist(test, 0, test->listed_count);
    if (!fuzz_one_in(draw, 4)) /* a NaN hides every other term of its sum */
        draw->distribution = VALUES_TAME;
    bool has_partial_waves = fuzz_one_in(draw, 6);
    for (state.wave = 0; state.wave < layout->setting; state.wave++) {
        fill_scalars(state);
        fill_vectors(state);
        if (draw->is_for_compiler)
            set_index(state);
        if (has_partial_waves && (state.wave + 1) % waves_per_workgroup(layout) == 0)
            set_mask(state, SGPR_EXEC_LO, low_bits(state.lanes) >> fuzz_below(draw, state.lanes));
    }
    set_pointers(state);
    program->states_drawn++;
    for (uint32_t location = memory_location(layout); location < discard_location(layout); location++)
        fuzz_fill(draw, FUZZ_F32, fuzz_location(test, location), layout->locations[location].size / 4);
    if (program->discards_registers)
        *fuzz_location(test, discard_location(layout)) = true;
}
