/* The fast forms against the reference, over the address patterns that they tell apart. Each program runs many times on
 * one machine, so that what it has learnt meets addresses that break it. */
#include "tests/emu/amdgpu/memory/machine.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdlib.h>

/* Waves keep to shares of memory of their own, as hosts may run them in different orders. */
enum { WAVES = 4, SHARE = GLOBAL_BYTES / WAVES, ROUNDS = 150, FIRST_DATA_VGPR = 8 };

static uint32_t draw(unsigned *seed, uint32_t limit) { return (uint32_t)rand_r(seed) % limit; }

struct layout {
    uint32_t row_lanes, lane_stride, row_stride, swizzle, jitter;
};

static struct layout draw_layout(unsigned *seed)
{
    static const uint32_t strides[] = {0, 0, 1, 2, 4, 4, 4, 8, 8, 12, 16, 16, 20, 64};
    return (struct layout){
        .row_lanes = 4u << draw(seed, 4),
        .lane_stride = strides[draw(seed, ARRAY_LEN(strides))],
        .row_stride = 8 * draw(seed, 2) * (1 + draw(seed, 40)),
        .swizzle = draw(seed, 4) ? 0 : draw(seed, WAVE_LANES),
        .jitter = draw(seed, 6) ? 1 : 200,
    };
}

/* v1 is an offset, v[2:3] a pointer, v[4:5] a flat address in any space, v6 an offset in scratch, and v7 an index. */
static void set_addresses(struct wave *wave, struct layout layout, uint32_t start, unsigned space, unsigned *seed)
{
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t place = wave_lane_number(wave, lane) ^ layout.swizzle;
        uint32_t offset = start + place % layout.row_lanes * layout.lane_stride +
                          place / layout.row_lanes * layout.row_stride + 8 * draw(seed, layout.jitter);
        uint64_t owner = wave->gang->features->globally_addressable_scratch ? (uint64_t)lane << 52 : 0;
        uint64_t flat[] = {GLOBAL_BASE + offset, SHARED_APERTURE + offset, PRIVATE_APERTURE + owner + offset % 200};
        uint64_t chosen = flat[space < ARRAY_LEN(flat) ? space : lane % ARRAY_LEN(flat)];
        uint32_t values[] = {wave_lane_number(wave, lane),
                             offset,
                             (uint32_t)flat[0],
                             flat[0] >> 32,
                             (uint32_t)chosen,
                             chosen >> 32,
                             offset % 200,
                             offset / 8};
        for (size_t i = 0; i < ARRAY_LEN(values); i++)
            wave->vgprs[i].u32[lane] = values[i];
    }
}

/* s[32:35] is a typed buffer and s[40:47] an image, both within the wave's share. */
static void set_typed_descriptors(struct wave *wave, unsigned *seed)
{
    uint64_t base = GLOBAL_BASE + wave->number * SHARE;
    uint32_t format = 1 + draw(seed, 63), swizzle = draw(seed, 2) ? 07654 : draw(seed, 010000);
    uint32_t check = draw(seed, 4), stride = 4 * draw(seed, 8), type = 8 + draw(seed, 6), is_flat = type < 10;
    const bool has_parts = wave->gang->features->buffer_layout < BUFFER_LAYOUT_GFX10;
    if (has_parts) { /* four bytes, or two or four halves, of any kind that they all have */
        format = draw(seed, 6) | (const uint32_t[]){5, 10, 12}[draw(seed, 3)] << 3;
        check = 0;
    }
    const uint32_t buffer[] = {(uint32_t)base, (uint32_t)(base >> 32) | stride << 16, draw(seed, 64),
                               swizzle | format << 12 | check << 28};
    const uint32_t image[] = {
        (uint32_t)(base >> 8),
        (uint32_t)(base >> 40) | format << (wave->gang->features->image_layout == IMAGE_LAYOUT_GFX11 ? 20 : 17) |
            3u << 30,
        draw(seed, 6) | draw(seed, 4) << 14, swizzle | type << 28, is_flat ? 0 : draw(seed, 3) | draw(seed, 2) << 16};
    for (unsigned i = 0; i < ARRAY_LEN(buffer); i++)
        wave_set_sgpr(wave, 32 + i, buffer[i]);
    for (unsigned i = 0; i < ARRAY_LEN(image); i++)
        wave_set_sgpr(wave, 40 + i, image[i]);
}

/* s8 is a small offset, s52 the same as a stack pointer holds it, and s53 an address in LDS. */
static void set_round(struct machine *machine, struct layout layout, unsigned seed)
{
    unsigned space = draw(&seed, 4);
    bool some_partial = draw(&seed, 3) == 0, at_the_end = draw(&seed, 8) == 0, clipping = draw(&seed, 3) == 0;
    uint32_t start = draw(&seed, 8) ? 8 * draw(&seed, 100) : draw(&seed, 800);
    for (unsigned i = 0; i < WAVES; i++) {
        struct wave *wave = harness_wave(machine->harness, i);
        uint32_t own_start = at_the_end && i == WAVES - 1 ? SHARE - 4 * draw(&seed, 200) : start;
        const struct layout own_layout = draw(&seed, 8) ? layout : draw_layout(&seed);
        for (struct wave *half = wave; half < wave + halves_of(wave->gang->features); half++) {
            set_addresses(half, own_layout, i * SHARE + own_start, space, &seed);
            for (unsigned reg = FIRST_DATA_VGPR; reg < VGPR_COUNT; reg++)
                for (unsigned lane = 0; lane < WAVE_LANES; lane++)
                    half->vgprs[reg].u32[lane] = (uint32_t)rand_r(&seed) * 7;
            const lane_set partial[] = {0, 1u << draw(&seed, 32), ALL_LANES << draw(&seed, 32), (lane_set)rand_r(&seed),
                                        ALL_LANES};
            wave_set_sgpr(wave, SGPR_EXEC_LO + half->half,
                          some_partial ? partial[draw(&seed, ARRAY_LEN(partial))] : ALL_LANES);
        }
        set_typed_descriptors(wave, &seed);
        uint32_t records = clipping ? i * SHARE + start + draw(&seed, 600) : GLOBAL_BYTES;
        bool is_gfx1250 = wave->gang->features->buffer_layout == BUFFER_LAYOUT_GFX1250;
        wave_set_sgpr(wave, 5, (uint32_t)(GLOBAL_BASE >> 32) | (is_gfx1250 ? records << 25 : 0));
        wave_set_sgpr(wave, 6, is_gfx1250 ? records >> 7 : records);
        wave_set_sgpr(wave, 8, 8 * (space % 2 ? 3 : draw(&seed, 4)));
        wave_set_sgpr(wave, 52, wave_sgpr(wave, 8) * wave_lanes(wave));
        wave_set_sgpr(wave, 53, i * SHARE + own_start);
    }
}

static unsigned slot_count(const struct machine *machine) { return WAVES * halves_of(machine->wave->gang->features); }

static bool same_state(const struct machine *a, const struct machine *b)
{
    bool same = memcmp(a->global, b->global, GLOBAL_BYTES) == 0 &&
                memcmp(a->wave->workgroup->lds, b->wave->workgroup->lds, LDS_BYTES) == 0;
    for (unsigned i = 0; i < slot_count(a); i++) {
        const struct wave *x = a->wave + i, *y = b->wave + i;
        same &= memcmp(x->vgprs, y->vgprs, VGPR_COUNT * sizeof(vreg)) == 0 &&
                memcmp(x->scratch, y->scratch, SCRATCH_BYTES * WAVE_LANES) == 0 && x->scratch_dirty == y->scratch_dirty;
        for (unsigned sgpr = 0; sgpr < SGPR_GENERAL_COUNT; sgpr++)
            same &= wave_sgpr(x, sgpr) == wave_sgpr(y, sgpr);
    }
    return same;
}

/* After a fault, waves have got to different places. */
static void copy_state(struct machine *to, const struct machine *from)
{
    memcpy(to->global, from->global, GLOBAL_BYTES);
    memcpy(to->wave->workgroup->lds, from->wave->workgroup->lds, LDS_BYTES);
    for (unsigned i = 0; i < slot_count(to); i++) {
        struct wave *x = to->wave + i, *y = from->wave + i;
        memcpy(x->scratch, y->scratch, SCRATCH_BYTES * WAVE_LANES);
        x->scratch_dirty = y->scratch_dirty;
        for (unsigned sgpr = 0; sgpr < SGPR_GENERAL_COUNT; sgpr++)
            wave_set_sgpr(x, sgpr, wave_sgpr(y, sgpr));
    }
}

static void compare_on(const char *target, enum host host, const struct program *program, const char *source)
{
    struct machine *reference = machine_create(target, HOST_scalar, WAVES), *fast = machine_create(target, host, WAVES);
    struct layout layout = {0};
    unsigned finished = 0;
    for (unsigned round = 0, seed = 1; round < ROUNDS; round++) {
        layout = round % 3 ? layout : draw_layout(&seed);
        set_round(reference, layout, round);
        set_round(fast, layout, round);
        hexwave_status wanted = machine_run(reference, program), status = machine_run(fast, program);
        if (status != wanted || (status == HEXWAVE_OK && !same_state(reference, fast)))
            cr_assert_fail("%s on %s, %s, round %u: status %d, wanted %d", source, target, host_name(host), round,
                           status, wanted);
        if (status != HEXWAVE_OK)
            copy_state(fast, reference);
        finished += status == HEXWAVE_OK;
    }
    cr_expect_gt(finished, ROUNDS / 5, "%s: nearly every round faulted: %s", source, reference->error.message);
    machine_destroy(reference);
    machine_destroy(fast);
}

static void compare(const char *target, const char *const *sources)
{
    for (; *sources; sources++) {
        struct program program = assemble(target, *sources);
        for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++)
            if (host_available(host))
                compare_on(target, host, &program, *sources);
    }
}

#define COMPARE(target, ...) compare(target, (const char *const[]){__VA_ARGS__, NULL})

/* Every width, with the given operands after the data of a load and around that of a store. */
#define LOADS(space, address)                                                                                     \
    space "_load_u8 v8, " address "|" space "_load_i16 v9, " address " offset:2|" space "_load_b32 v10, " address \
          "|" space "_load_b64 v[12:13], " address " offset:8|" space "_load_b96 v[14:16], " address "|" space    \
          "_load_b128 v[18:21], " address " offset:16"
#define STORES(space, before, after)                                                                               \
    space "_store_b128 " before "v[8:11]" after "|" space "_store_b96 " before "v[12:14]" after " offset:4|" space \
          "_store_b8 " before "v15" after " offset:1",                                                             \
        space "_store_b64 " before "v[8:9]" after,                                                                 \
        space "_store_b32 " before "v8" after " offset:4|" space "_store_b16 " before "v9" after

TestSuite(patterns, .init = enter_scratch_folder);

Test(patterns, global)
{
    COMPARE("gfx1100", LOADS("global", "v[2:3], off"), STORES("global", "v1, ", ", s[0:1]"),
            "global_load_d16_hi_i8 v8, v1, s[0:1]|global_load_d16_b16 v9, v1, s[0:1]|global_store_d16_hi_b16 v1, v10, "
            "s[0:1]",
            "global_load_b64 v[2:3], v[2:3], off",
            "global_load_b32 v8, v1, s[0:1]|v_add_nc_u32 v1, 64, v1|global_load_b32 v9, v1, s[0:1]|s_add_u32 s0, s0, "
            "8|global_load_b32 v10, v1, s[0:1]|s_sub_u32 s0, s0, 8");
    COMPARE("gfx1250", LOADS("global", "v1, s[0:1]"), STORES("global", "v[2:3], ", ", off"),
            "global_load_b64 v[8:9], v7, s[0:1] scale_offset|global_load_b32 v10, v7, s[0:1] offset:8 scale_offset");
}

Test(patterns, lds)
{
    COMPARE("gfx1201", LOADS("ds", "v1"), STORES("ds", "v1, ", ""),
            "ds_load_2addr_b32 v[8:9], v1 offset0:1 offset1:9|ds_load_2addr_stride64_b64 v[0:3], v1 offset1:1",
            "ds_store_2addr_b32 v1, v8, v12 offset0:3 offset1:1|ds_store_2addr_b64 v1, v[8:9], v[14:15] offset1:20");
}

/* Memory gets varied floats. Clearing the loads' registers at the end lets them fold, but for `kept`. */
#define FOLDING(loads, between, kept)                                                                              \
    "ds_store_b128 v1, v[20:23]|global_store_b128 v1, v[24:27], s[0:1]|" loads "|v_fmac_f32 v16, v8, v10|" between \
    "|v_fmac_f32 v16, v11, v9|v_fma_f32 v17, s8, v8, v18|v_fmac_f32 v17, v9, v19|v_mov_b32 v30, " kept             \
    "|v_mov_b64 v[8:9], 0|v_mov_b64 v[10:11], 0"
#define PAIRS "ds_load_2addr_b32 v[8:9], v1 offset1:2|ds_load_2addr_b32 v[10:11], v1 offset0:3 offset1:1"

Test(patterns, folded_loads)
{
    COMPARE(
        "gfx1250", FOLDING(PAIRS, "", "0"), FOLDING("ds_load_b128 v[8:11], v1", "", "0"),
        FOLDING("ds_load_b64 v[8:9], v6|global_load_b32 v10, v[2:3], off|global_load_b32 v11, v[2:3], off offset:8", "",
                "0"),
        FOLDING("flat_load_b32 v8, v[4:5]|flat_load_b32 v9, v[4:5] offset:4|ds_load_2addr_b32 v[10:11], v1 offset1:1",
                "v_add_nc_u32 v1, 4, v1", "0"));
}

Test(patterns, loads_that_must_not_lend)
{
    COMPARE("gfx1250", FOLDING(PAIRS, "", "v9"), FOLDING(PAIRS, "ds_store_b128 v1, v[24:27]", "0"),
            FOLDING(PAIRS, "v_fma_f32 v18, -v11, v19, v18", "0"), FOLDING(PAIRS, "v_fma_f32 v18, v19, v19, v8", "0"),
            FOLDING(PAIRS, "s_and_b32 exec_lo, exec_lo, 0xffff", "0"), FOLDING(PAIRS, "ds_load_u16_d16_hi v9, v1", "0"),
            FOLDING(PAIRS, "s_denorm_mode 0", "0") "|s_denorm_mode 15",
            PAIRS "|v_fmac_f32 v16, v8, v10|v_fmac_f32 v16, v9, v11");
}

Test(patterns, rows_read_in_several_loads)
{
    COMPARE("gfx1201", "global_load_b128 v[8:11], v1, s[0:1]|global_load_b128 v[10:13], v1, s[0:1] "
                       "offset:16|global_load_b128 v[0:3], v1, s[0:1] offset:4");
}

#define SCALAR_LOADS                                                                                  \
    "s_load_b32 s12, s[10:11], 0|s_load_b64 s[14:15], s[10:11], 6|s_load_b96 s[28:30], s[10:11], s8|" \
    "s_load_b256 s[16:23], s[10:11], 8|s_load_u16 s13, s[10:11], 2|s_load_b128 s[8:11], s[10:11], 0"

/* On both sides of the 4 GiB boundary, and then all above it. */
Test(patterns, scalar_loads_from_each_waves_own_address)
{
    COMPARE("gfx1201", "v_readfirstlane_b32 s10, v2|v_readfirstlane_b32 s11, v3|" SCALAR_LOADS,
            "v_readfirstlane_b32 s10, v1|s_lshr_b32 s10, s10, 1|s_add_co_u32 s11, s1, 1|" SCALAR_LOADS);
}

Test(patterns, scratch_and_flat)
{
    COMPARE("gfx1100", LOADS("scratch", "v6, s8"), STORES("scratch", "v6, ", ", off"), LOADS("flat", "v[4:5]"));
    COMPARE("gfx1250", STORES("scratch", "off, ", ", s8"), STORES("flat", "v[4:5], ", ""),
            "scratch_store_d16_hi_b8 v6, v8, off|scratch_load_d16_hi_b16 v9, v6, off|scratch_load_i8 v10, off, s8 "
            "offset:3");
}

Test(patterns, buffers_and_scalars)
{
    COMPARE("gfx1201", LOADS("buffer", "v1, s[4:7], s8 offen"), STORES("buffer", "", ", v1, s[4:7], null offen"),
            "s_load_b512 s[16:31], s[0:1], s8|s_load_i8 s9, s[0:1], s8 offset:3|s_load_b96 s[12:14], s[0:1], 20");
    COMPARE("gfx1201", "v_readfirstlane_b32 s9, v1|s_buffer_load_b256 s[16:23], s[4:7], s9 offset:4|s_buffer_load_i16 "
                       "s10, s[4:7], s9|s_buffer_load_b64 s[12:13], s[32:35], s8");
    COMPARE("gfx1250", LOADS("buffer", "v1, s[4:7], s8 offen"), "buffer_load_b32 v8, off, s[4:7], s8",
            "buffer_atomic_add_u32 v8, v1, s[4:7], null offen th:TH_ATOMIC_RETURN");
}

Test(patterns, atomics)
{
    COMPARE("gfx1201",
            "ds_add_u32 v1, v8|ds_min_rtn_i32 v9, v1, v9|ds_add_rtn_f32 v10, v1, v10|ds_max_num_f32 v1, v11|ds_inc_u32 "
            "v1, v12",
            "ds_cmpstore_rtn_b32 v8, v1, v9, v10|ds_cmpstore_b32 v1, v11, v8|ds_pk_add_bf16 v1, v12|ds_pk_add_rtn_f16 "
            "v13, v1, v13|ds_xor_b32 v1, v9",
            "global_atomic_max_i64 v[8:9], v[2:3], v[8:9], off th:TH_ATOMIC_RETURN|global_atomic_sub_u64 v1, v[10:11], "
            "s[0:1]",
            "flat_atomic_add_u32 v8, v[4:5], v9 th:TH_ATOMIC_RETURN|flat_atomic_cmpswap_b32 v[4:5], v[7:8]");
}

/* v40 and v41 become small coordinates, and v12 to v15 floats around 0 to 1. */
#define TEXEL_INPUTS                                                                                                   \
    "v_and_b32 v40, 3, v40|v_and_b32 v41, 1, v41|v_cvt_f32_i32 v12, v12|v_mul_f32 v12, 0x30400000, v12|v_cvt_f16_f32 " \
    "v13, v12|"

Test(patterns, texels)
{
    static const char *const names[] = {"gfx1100", "gfx1201"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        COMPARE(names[i],
                TEXEL_INPUTS "buffer_store_format_xyzw v[12:15], v0, s[32:35], s8 idxen|buffer_load_format_xyzw "
                             "v[16:19], v6, s[32:35], null offen",
                TEXEL_INPUTS "buffer_store_d16_format_xyz v[13:14], v[40:41], s[32:35], null idxen offen offset:4|"
                             "buffer_load_d16_format_xyz v[16:17], v0, s[32:35], null "
                             "idxen|buffer_load_d16_hi_format_x v18, v0, s[32:35], null idxen",
                TEXEL_INPUTS "image_store v[11:13], [v0, v40, v41], s[40:47] dmask:11 dim:SQ_RSRC_IMG_3D|"
                             "image_load v[16:20], [v0, v40], s[40:47] dmask:15 dim:SQ_RSRC_IMG_2D tfe",
                TEXEL_INPUTS "image_store v[13:14], [v0, v41], s[40:47] dmask:15 dim:SQ_RSRC_IMG_1D_ARRAY d16|"
                             "image_load_mip v[16:17], [v0, v40, v41], s[40:47] dmask:13 dim:SQ_RSRC_IMG_2D d16|"
                             "image_load_pck_sgn v[18:19], v0, s[40:47] dmask:3 dim:SQ_RSRC_IMG_2D a16");
}

Test(patterns, tiles)
{
    COMPARE("gfx1250", "ds_load_tr16_b128 v[0:3], v1",
            "ds_load_tr8_b64 v[8:9], v1|global_load_tr8_b64 v[10:11], v[2:3], off",
            "global_load_async_to_lds_b128 v1, v[2:3], off offset:16|global_store_async_from_lds_b32 v1, v1, s[0:1]");
}

Test(patterns, wave64)
{
    COMPARE("gfx1201-w64", LOADS("global", "v[2:3], off"), STORES("global", "v1, ", ", s[0:1]"), LOADS("ds", "v1"),
            STORES("ds", "v1, ", ""), LOADS("flat", "v[4:5]"), STORES("scratch", "v6, ", ", off"),
            LOADS("buffer", "v1, s[4:7], s8 offen"), "ds_add_rtn_u32 v8, v1, v9|ds_add_f32 v1, v10",
            "global_load_tr_b128 v[2:3], v[2:3], off|global_load_tr_b64 v8, v1, s[0:1]");
}

Test(patterns, private_segment_buffers)
{
    static const char *const names[] = {"gfx803", "gfx90a", "gfx1030"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        COMPARE(names[i],
                "buffer_store_dword v8, off, s[48:51], s52 offset:8|buffer_load_dword v9, off, s[48:51], 0 offset:32|"
                "buffer_store_dwordx2 v[10:11], off, s[48:51], s52|buffer_load_sbyte v12, off, s[48:51], s52 offset:3",
                "buffer_store_dword v8, v6, s[48:51], 0 offen offset:4|buffer_store_short v9, v6, s[48:51], s52 offen|"
                "buffer_load_dwordx4 v[10:13], v6, s[48:51], 0 offen",
                "v_mov_b32 v7, s8|buffer_store_dword v8, v7, s[48:51], 0 offen|"
                "buffer_load_dword v7, v7, s[48:51], s52 offen",
                "buffer_load_dword v8, off, s[4:7], s8|buffer_load_dwordx2 v[10:11], v1, s[4:7], s8 offen");
}

Test(patterns, indexed_buffers)
{
    static const char *const names[] = {"gfx803", "gfx942", "gfx1030", "gfx1100-w64"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        COMPARE(
            names[i], "buffer_load_dwordx2 v[0:1], v0, s[32:35], s8 idxen offset:4",
            "v_and_b32 v40, 63, v40|v_and_b32 v41, 12, v41|buffer_store_dword v8, v[40:41], s[32:35], 0 idxen offen|"
            "buffer_atomic_add v9, v0, s[32:35], 0 idxen|buffer_load_ushort v10, v40, s[32:35], 0 idxen");
}

Test(patterns, lds_below_m0)
{
    COMPARE("gfx803", "s_mov_b32 m0, -1|ds_read_b32 v8, v1|s_add_u32 m0, s53, 100|ds_read_b32 v9, v1|"
                      "ds_write_b64 v1, v[10:11]|s_mov_b32 m0, -1|ds_write_b8 v1, v12");
}

Test(patterns, older_texels)
{
    static const char *const names[] = {"gfx810", "gfx900", "gfx906"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        COMPARE(names[i], TEXEL_INPUTS "buffer_store_format_xyzw v[12:15], v0, s[32:35], s8 idxen|"
                                       "buffer_load_format_d16_xyz v[16:17], v0, s[32:35], 0 idxen|"
                                       "buffer_load_format_d16_x v18, v6, s[32:35], s8 offen");
    COMPARE("gfx906", "buffer_load_format_d16_hi_x v18, v0, s[32:35], 0 idxen");
    COMPARE("gfx803", TEXEL_INPUTS "buffer_store_format_d16_xyz v[13:15], v0, s[32:35], 0 idxen|"
                                   "buffer_load_format_d16_xyzw v[16:19], v[40:41], s[32:35], s8 idxen offen");
}

Test(patterns, cdna_tiles)
{
    COMPARE("gfx950", "ds_read_b64_tr_b16 v[0:1], v1", "ds_read_b64_tr_b8 v[8:9], v1 offset:8",
            "ds_read_b64_tr_b4 v[8:9], v1|ds_read_b96_tr_b6 v[0:2], v1",
            "s_mov_b32 m0, s53|buffer_load_dword v1, s[4:7], s8 offen offset:8 lds",
            "s_mov_b32 m0, s53|buffer_load_dwordx4 v1, s[4:7], 0 offen lds|global_load_lds_dwordx3 v[2:3], off",
            "s_mov_b32 m0, s53|buffer_load_sbyte v1, s[4:7], 0 offen lds|global_load_lds_ushort v1, s[0:1] offset:256");
}
