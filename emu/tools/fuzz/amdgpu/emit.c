/* Self-checking kernels: each case sets its registers, runs, and compares them with what the reference left. */
#include "emu/api/source/compile.h"
#include "emu/support/error.h"
#include "emu/support/file.h"
#include "emu/tools/fuzz/amdgpu/machine.h"
#include "isa/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The kernel's own registers, which no portable case uses:
 *   s[80:81] the next vector of the table    s[86:87] what differs in this case    s[90:91] the results
 *   s82 SCC after the code                   s[88:89] scratch                      s92, s93 failures, and the first
 *   s[84:85] EXEC after the code             v[250:253] and v254 scratch           v255 four times the lane
 * Its instructions have the names that the assembler takes for every family. */

static const char prologue[] = "\t.text\n"
                               "\t.globl check\n"
                               "\t.p2align 8\n"
                               "\t.type check,@function\n"
                               "check:\n"
                               "\ts_load_dwordx2 s[90:91], s[0:1], 0\n"
                               "\tv_lshlrev_b32 v255, 2, v0\n"
                               "\ts_getpc_b64 s[80:81]\n"
                               "\ts_add_u32 s80, s80, vectors@rel32@lo+4\n"
                               "\ts_addc_u32 s81, s81, vectors@rel32@hi+12\n"
                               "\ts_mov_b32 s92, 0\n"
                               "\ts_mov_b32 s93, -1\n";

static const char epilogue[] = "\tv_mov_b32 v1, s92\n"
                               "\tv_mov_b32 v2, s93\n"
                               "\tv_mov_b32 v4, s90\n"
                               "\tv_mov_b32 v5, s91\n"
                               "\tflat_store_dwordx3 v[4:5], v[0:2]\n"
                               "\ts_endpgm\n"
                               "\t.size check, .-check\n";

struct listing {
    FILE *file;
    const struct fuzz_layout *layout;
    const struct amdgpu_features *features;
};

static bool is_vgpr(uint32_t location) { return location >= LOCATION_V0; }
static bool is_agpr(uint32_t location)
{
    return location >= LOCATION_V0 + FIRST_AGPR;
} /* no case has high register bits */
static bool is_plain_sgpr(uint32_t location) { return location < SGPR_EXEC_LO && location != LOCATION_SCC; }

static void write_descriptor(const struct listing *listing)
{
    const struct amdgpu_features *features = listing->features;
    const unsigned lanes = wave_size(features);
    const bool is_unified = features->agpr_file == AGPRS_UNIFIED;
    const unsigned vgprs = is_unified ? features->addressable_vgprs : VGPR_FIELD_COUNT;
    fprintf(listing->file,
            "\t.rodata\n\t.p2align 6\n\t.amdhsa_kernel check\n\t.amdhsa_kernarg_size 8\n"
            "\t.amdhsa_user_sgpr_kernarg_segment_ptr 1\n\t.amdhsa_next_free_vgpr %u\n\t.amdhsa_next_free_sgpr 94\n",
            vgprs);
    if (is_unified)
        fprintf(listing->file, "\t.amdhsa_accum_offset %d\n", FIRST_AGPR);
    if (features_with_lanes(listing->layout->target, 32))
        fprintf(listing->file, "\t.amdhsa_wavefront_size32 %d\n", !features->wave64);
    fprintf(listing->file,
            "\t.end_amdhsa_kernel\n"
            "\t.amdgpu_metadata\n"
            "amdhsa.version: [1, 2]\n"
            "amdhsa.kernels:\n"
            "  - {.name: check, .symbol: check.kd, .wavefront_size: %u, .sgpr_count: 100,\n"
            "     .vgpr_count: %u, .kernarg_segment_size: 8, .kernarg_segment_align: 8,\n"
            "     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,\n"
            "     .max_flat_workgroup_size: %u, .reqd_workgroup_size: [%u, 1, 1],\n"
            "     .args: [{.size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global}]}\n"
            "\t.end_amdgpu_metadata\n",
            lanes, vgprs, lanes, lanes);
}

/* Waits for every load, and outlasts the hazards that a compiler would have guarded against. */
static void write_wait(const struct listing *listing)
{
    if (listing->features->extended_wait_counts)
        fputs("\ts_wait_loadcnt_dscnt 0\n\ts_wait_kmcnt 0\n\ts_wait_alu 0\n", listing->file);
    else if (listing->features->register_codes >= REGISTER_CODES_GFX10)
        fputs("\ts_waitcnt 0\n\ts_waitcnt_depctr 0\n", listing->file);
    else
        fputs("\ts_waitcnt 0\n\ts_nop 7\n\ts_nop 7\n\ts_nop 7\n", listing->file);
}

/* The table is aligned, so that a lane's address needs no carry. */
static void write_vector_load(const struct listing *listing, const char *name)
{
    fprintf(listing->file, "\tv_or_b32 v252, s80, v255\n\tv_mov_b32 v253, s81\n\tflat_load_dword %s, v[252:253]\n",
            name);
    write_wait(listing);
    fprintf(listing->file, "\ts_add_u32 s80, s80, %u\n\ts_addc_u32 s81, s81, 0\n", 4 * listing->layout->wave_size);
}

static void write_setup(const struct listing *listing, const struct fuzz_case *test, const struct fuzz_case *answer)
{
    enum { FLOAT_MODE_BITS = 10, SATURATE_BIT = 23 };
    for (uint32_t i = 0; i < answer->listed_count; i++) {
        uint32_t location = answer->listed[i];
        const char *name = test->layout->locations[location].name;
        if (is_vgpr(location))
            write_vector_load(listing, is_agpr(location) ? "v254" : name);
        if (is_agpr(location))
            fprintf(listing->file, "\tv_accvgpr_write_b32 %s, v254\n", name);
        if (is_plain_sgpr(location))
            fprintf(listing->file, "\ts_mov_b32 %s, 0x%x\n", name, fuzz_dword(test, location, 0));
    }
    uint32_t mode = fuzz_dword(test, LOCATION_MODE, 0);
    fprintf(listing->file, "\ts_mov_b32 s88, 0x%x\n\ts_setreg_b32 hwreg(1, 0, %d), s88\n", mode,
            listing->features->ieee_mode ? FLOAT_MODE_BITS : FLOAT_MODE_BITS - 2);
    write_wait(listing);
    fprintf(listing->file, "\ts_mov_b32 s88, %d\n\ts_setreg_b32 hwreg(1, %d, 1), s88\n", !!(mode & MODE_SATURATE_F16),
            SATURATE_BIT);
    fprintf(listing->file, "\ts_cmp_lg_u32 %u, 0\n\ts_mov_b32 exec_lo, 0x%x\n\ts_mov_b32 exec_hi, 0x%x\n",
            fuzz_dword(test, LOCATION_SCC, 0), fuzz_dword(test, SGPR_EXEC_LO, 0), fuzz_dword(test, SGPR_EXEC_HI, 0));
    write_wait(listing);
}

static void write_scalar_check(const struct listing *listing, const char *name, uint32_t wanted)
{
    fprintf(listing->file, "\ts_xor_b32 s88, %s, 0x%x\n\ts_or_b32 s86, s86, s88\n", name, wanted);
}

static void write_checks(const struct listing *listing, const struct fuzz_case *answer, size_t number)
{
    const bool is_wave64 = listing->features->wave64;
    fputs("\ts_cselect_b32 s82, 1, 0\n\ts_mov_b64 s[84:85], exec\n\ts_mov_b64 exec, -1\n\ts_mov_b64 s[86:87], 0\n",
          listing->file);
    write_wait(listing);
    write_scalar_check(listing, "s82", fuzz_dword(answer, LOCATION_SCC, 0));
    write_scalar_check(listing, "s84", fuzz_dword(answer, SGPR_EXEC_LO, 0));
    if (is_wave64)
        write_scalar_check(listing, "s85", fuzz_dword(answer, SGPR_EXEC_HI, 0));
    for (uint32_t i = 0; i < answer->listed_count; i++) {
        uint32_t location = answer->listed[i];
        const char *name = answer->layout->locations[location].name;
        if (is_plain_sgpr(location)) {
            write_scalar_check(listing, name, fuzz_dword(answer, location, 0));
        } else if (is_vgpr(location)) {
            if (is_agpr(location))
                fprintf(listing->file, "\tv_accvgpr_read_b32 v250, %s\n", name);
            write_vector_load(listing, "v254");
            fprintf(listing->file, "\tv_cmp_ne_u32 %s, %s, v254\n", is_wave64 ? "s[88:89]" : "s88",
                    is_agpr(location) ? "v250" : name);
            write_wait(listing);
            fputs(is_wave64 ? "\ts_or_b64 s[86:87], s[86:87], s[88:89]\n" : "\ts_or_b32 s86, s86, s88\n",
                  listing->file);
        }
    }
    fprintf(listing->file,
            "\ts_cmp_lg_u64 s[86:87], 0\n\ts_cselect_b32 s88, %zu, -1\n\ts_addc_u32 s92, s92, 0\n\ts_min_u32 s93, s93, "
            "s88\n",
            number);
}

static void write_case(const struct listing *listing, const struct fuzz_case *test, const struct fuzz_case *answer,
                       size_t number)
{
    char buffer[FUZZ_SHORT_LISTING_SIZE];
    struct text text = text_in(buffer, sizeof buffer);
    fuzz_case_print_code(test, "; ", &text);
    fprintf(listing->file, "; case %zu: %s\n", number, buffer);
    write_setup(listing, test, answer);
    for (uint32_t i = 0; i < test->code_size; i++)
        fprintf(listing->file, i ? ",0x%02x" : "\t.byte 0x%02x", test->code[i]);
    fputs("\n", listing->file);
    write_wait(listing);
    write_checks(listing, answer, number);
}

/* The vectors of `state`, in the order in which `answer` lists them. */
static void write_vectors(const struct listing *listing, const struct fuzz_case *state, const struct fuzz_case *answer)
{
    for (uint32_t i = 0; i < answer->listed_count; i++)
        for (unsigned lane = 0; is_vgpr(answer->listed[i]) && lane < listing->layout->wave_size; lane++)
            fprintf(listing->file, "%s0x%x%s", lane ? "," : "\t.long ", fuzz_dword(state, answer->listed[i], lane),
                    lane + 1 < listing->layout->wave_size ? "" : "\n");
}

static void write_kernel(const struct listing *listing, const struct fuzz_case *cases, const struct fuzz_case *answers,
                         size_t count)
{
    fprintf(
        listing->file,
        "; Launch `check` as one workgroup of %u, on a buffer of three dwords. They receive the number of cases, how\n"
        "; many failed, and the number of the first that did.\n"
        "\t.amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n%s",
        listing->layout->wave_size, listing->layout->target->name, prologue);
    for (size_t i = 0; i < count; i++)
        write_case(listing, &cases[i], &answers[i], i);
    fprintf(listing->file, "\tv_mov_b32 v0, %zu\n%s", count, epilogue);
    write_descriptor(listing);
    fputs("\t.p2align 8\nvectors:\n", listing->file);
    for (size_t i = 0; i < count; i++) {
        write_vectors(listing, &cases[i], &answers[i]);
        write_vectors(listing, &answers[i], &answers[i]);
    }
}

static bool assemble(const char *stem, const struct fuzz_layout *layout, hexwave_error *error)
{
    char path[PATH_MAX];
    struct compilation built = {0};
    snprintf(path, sizeof path, "%s.s", stem);
    bool done = compile(path, &(hexwave_module_options){.target = layout->target->name, .wave_size = layout->wave_size},
                        &built, error) &&
                fuzz_write_file(stem, ".hsaco", built.object.bytes, built.object.size, false, error);
    compilation_free(&built);
    return done;
}

bool amdgpu_emit(const char *stem, const struct fuzz_case *cases, const struct fuzz_case *answers, size_t count,
                 hexwave_error *error)
{
    char *source = NULL;
    size_t size = 0;
    struct listing listing = {open_memstream(&source, &size), cases->layout, layout_features(cases->layout)};
    if (!listing.file)
        return fail_no_memory(error);
    write_kernel(&listing, cases, answers, count);
    bool done = (close_stream(listing.file) || fail_no_memory(error)) &&
                fuzz_write_file(stem, ".s", source, size, false, error) && assemble(stem, listing.layout, error);
    free(source);
    return done;
}
