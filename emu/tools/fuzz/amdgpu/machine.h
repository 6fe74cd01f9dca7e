/* The state of an AMDGPU case: one gang, whose number of waves is the layout's setting. */
#pragma once

#include "emu/amdgpu/state/wave.h"
#include "emu/tools/fuzz/guest.h"
#include "isa/amdgpu/table.h"

/* Each wave has these locations, after the scalar registers under their own numbers. */
enum { LOCATION_SCC = SGPR_NULL, LOCATION_MODE = SGPR_FILE_SIZE, LOCATION_SCRATCH, LOCATION_V0 };

enum { SLOT_WINDOW_BYTES = 2048, LANE_SCRATCH_BYTES = 192, MAX_WAVE_LANES = MAX_HALVES * WAVE_LANES };

/* The first window straddles a multiple of 4 GiB. */
#define MEMORY_ADDRESS UINT64_C(0x2000fffffc00)

enum { USUAL_MODE = ALU_KEEP_DENORMALS << MODE_DENORMALS32_SHIFT | ALU_KEEP_DENORMALS << MODE_DENORMALS16_64_SHIFT };

static inline const struct amdgpu_features *layout_features(const struct fuzz_layout *layout)
{
    return features_with_lanes(layout->target, layout->wave_size);
}

static inline unsigned layout_halves(const struct fuzz_layout *layout) { return layout->wave_size / WAVE_LANES; }

/* LDS and global memory each have a window for every wave, so that waves can write without racing. */
static inline uint32_t window_bytes(const struct fuzz_layout *layout)
{
    return SLOT_WINDOW_BYTES * layout_halves(layout);
}

static inline bool has_agprs(const struct amdgpu_features *features) { return features->agpr_file != NO_AGPRS; }

/* With the AGPRs, which follow as the decoder numbers them. */
static inline uint32_t vgprs_of(const struct fuzz_layout *layout)
{
    const struct amdgpu_features *features = layout_features(layout);
    return has_agprs(features) ? FIRST_AGPR + VGPR_FIELD_COUNT : features->addressable_vgprs;
}

static inline uint32_t wave_location(const struct fuzz_layout *layout, unsigned wave, unsigned location)
{
    return wave * (LOCATION_V0 + vgprs_of(layout)) + location;
}
static inline uint32_t memory_location(const struct fuzz_layout *layout)
{
    return wave_location(layout, layout->setting, 0);
}
static inline uint32_t lds_location(const struct fuzz_layout *layout, unsigned workgroup)
{
    return memory_location(layout) + 1 + workgroup;
}
/* Unless this holds 0, the registers are dead at the end, as in a launch, and come back with their initial values. */
static inline uint32_t discard_location(const struct fuzz_layout *layout)
{
    return lds_location(layout, layout->workgroups);
}

static inline unsigned waves_per_workgroup(const struct fuzz_layout *layout)
{
    return layout->setting / layout->workgroups;
}

/* A lane mask takes a location for each half of the wave. */
static inline void set_lane_mask(struct fuzz_case *test, uint32_t location, wave_mask mask)
{
    for (unsigned half = 0; half < layout_halves(test->layout); half++)
        *fuzz_location(test, location + half) = half_of_mask(mask, half);
}
static inline wave_mask lane_mask_at(const struct fuzz_case *test, uint32_t location)
{
    wave_mask upper = test->layout->wave_size == 64 ? fuzz_dword(test, location + 1, 0) : 0;
    return upper << WAVE_LANES | fuzz_dword(test, location, 0);
}

/* Where MODE keeps the high bits of a field's VGPR numbers, and what they add to those. */
static inline unsigned msb_shift(enum amdgpu_msb_field field)
{
    return MODE_VGPR_MSB_SHIFT + 2 * ((field + 1) % MSB_NONE);
}
static inline unsigned amdgpu_high_register_bits(uint32_t mode, enum amdgpu_msb_field field)
{
    return field == MSB_NONE ? 0 : bit_field(mode, msb_shift(field), 2) * VGPR_FIELD_COUNT;
}

/* For struct fuzz_guest. */
bool amdgpu_allows_waves(unsigned waves);
uint32_t amdgpu_describe_locations(const struct fuzz_layout *layout, struct fuzz_location *locations);
void *amdgpu_create_machine(const struct fuzz_layout *layout, enum host host, uint32_t **places, hexwave_error *error);
void amdgpu_destroy_machine(void *opaque);
void amdgpu_use_compiler(void *opaque, struct compiler *compiler, struct fuzz_tally *tally);
hexwave_status amdgpu_run_machine(void *opaque, const uint8_t *code, size_t size, hexwave_error *error);
void amdgpu_reverse_waves(struct fuzz_case *to, const struct fuzz_case *from);
bool amdgpu_emit(const char *stem, const struct fuzz_case *cases, const struct fuzz_case *answers, size_t count,
                 hexwave_error *error);
