/* Self-checking kernels: each case sets its registers, runs, and compares them with what the reference left. */
#include "emu/api/source/compile.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/amdgpu/machine.h"
#include "isa/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* The kernel's own registers, which no portable case uses:
 *   s[94:95] the next vector of the table    s98 what differs in this case    s[100:101] the results
 *   s96, s97 SCC and EXEC after the code      s99 scratch                      s102, s103 failures, and the first
 *   v254 scratch                              v255 four times the lane */

static const char prologue[] = "\t.text\n"
                               "\t.globl check\n"
                               "\t.p2align 8\n"
                               "\t.type check,@function\n"
                               "check:\n"
                               "\ts_load_b64 s[100:101], s[0:1], 0\n"
                               "\tv_lshlrev_b32 v255, 2, v0\n"
                               "\ts_getpc_b64 s[94:95]\n"
                               "\ts_add_u32 s94, s94, vectors@rel32@lo+4\n"
                               "\ts_addc_u32 s95, s95, vectors@rel32@hi+12\n"
                               "\ts_mov_b32 s102, 0\n"
                               "\ts_mov_b32 s103, -1\n";

static const char epilogue[] =
    "\tv_mov_b32 v1, s102\n"
    "\tv_mov_b32 v2, s103\n"
    "\tv_mov_b32 v3, 0\n"
    "\tglobal_store_b96 v3, v[0:2], s[100:101]\n"
    "\ts_endpgm\n"
    "\t.size check, .-check\n"
    "\t.rodata\n"
    "\t.p2align 6\n"
    "\t.amdhsa_kernel check\n"
    "\t.amdhsa_kernarg_size 8\n"
    "\t.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
    "\t.amdhsa_wavefront_size32 1\n"
    "\t.amdhsa_next_free_vgpr 256\n"
    "\t.amdhsa_next_free_sgpr 104\n"
    "\t.end_amdhsa_kernel\n"
    "\t.amdgpu_metadata\n"
    "amdhsa.version: [1, 2]\n"
    "amdhsa.kernels:\n"
    "  - {.name: check, .symbol: check.kd, .wavefront_size: 32, .sgpr_count: 106,\n"
    "     .vgpr_count: 256, .kernarg_segment_size: 8, .kernarg_segment_align: 8,\n"
    "     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,\n"
    "     .max_flat_workgroup_size: 32, .reqd_workgroup_size: [32, 1, 1],\n"
    "     .args: [{.size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global}]}\n"
    "\t.end_amdgpu_metadata\n";

struct listing {
    FILE *file;
    const struct target *target;
};

static bool is_vgpr(uint32_t location) { return location >= LOCATION_V0; }
static bool is_plain_sgpr(uint32_t location) { return location < SGPR_EXEC_LO && location != LOCATION_SCC; }

/* Waits for every load, and outlasts the hazards that a compiler would have guarded against. */
static void write_wait(const struct listing *listing)
{
    if (!features_of(listing->target)->extended_wait_counts)
        fputs("\ts_waitcnt 0\n\ts_waitcnt_depctr 0\n", listing->file);
    else
        fputs("\ts_wait_loadcnt_dscnt 0\n\ts_wait_kmcnt 0\n\ts_wait_alu 0\n", listing->file);
}

static void write_vector_load(const struct listing *listing, const char *name)
{
    fprintf(listing->file, "\tglobal_load_b32 %s, v255, s[94:95]\n", name);
    write_wait(listing);
    fprintf(listing->file, "\ts_add_u32 s94, s94, %zu\n\ts_addc_u32 s95, s95, 0\n", sizeof(vreg));
}

static void write_setup(const struct listing *listing, const struct fuzz_case *test, const struct fuzz_case *answer)
{
    enum { FLOAT_MODE_BITS = 10, SATURATE_BIT = 23 };
    for (uint32_t i = 0; i < answer->listed_count; i++) {
        uint32_t location = answer->listed[i];
        const char *name = test->layout->locations[location].name;
        if (is_vgpr(location))
            write_vector_load(listing, name);
        else if (is_plain_sgpr(location))
            fprintf(listing->file, "\ts_mov_b32 %s, 0x%x\n", name, fuzz_dword(test, location, 0));
    }
    uint32_t mode = fuzz_dword(test, LOCATION_MODE, 0);
    fprintf(listing->file, "\ts_mov_b32 s99, 0x%x\n\ts_setreg_b32 hwreg(1, 0, %d), s99\n", mode,
            features_of(listing->target)->ieee_mode ? FLOAT_MODE_BITS : FLOAT_MODE_BITS - 2);
    fprintf(listing->file, "\ts_mov_b32 s99, %d\n\ts_setreg_b32 hwreg(1, %d, 1), s99\n", !!(mode & MODE_SATURATE_F16),
            SATURATE_BIT);
    fprintf(listing->file, "\ts_cmp_lg_u32 %u, 0\n\ts_mov_b32 exec_lo, 0x%x\n\ts_mov_b32 exec_hi, 0x%x\n",
            fuzz_dword(test, LOCATION_SCC, 0), fuzz_dword(test, SGPR_EXEC_LO, 0), fuzz_dword(test, SGPR_EXEC_HI, 0));
    write_wait(listing);
}

static void write_scalar_check(const struct listing *listing, const char *name, uint32_t wanted)
{
    fprintf(listing->file, "\ts_xor_b32 s99, %s, 0x%x\n\ts_or_b32 s98, s98, s99\n", name, wanted);
}

static void write_checks(const struct listing *listing, const struct fuzz_case *answer, size_t number)
{
    fputs("\ts_cselect_b32 s96, 1, 0\n\ts_mov_b32 s97, exec_lo\n\ts_mov_b32 exec_lo, -1\n\ts_mov_b32 s98, 0\n",
          listing->file);
    write_scalar_check(listing, "s96", fuzz_dword(answer, LOCATION_SCC, 0));
    write_scalar_check(listing, "s97", fuzz_dword(answer, SGPR_EXEC_LO, 0));
    for (uint32_t i = 0; i < answer->listed_count; i++) {
        uint32_t location = answer->listed[i];
        const char *name = answer->layout->locations[location].name;
        if (is_plain_sgpr(location)) {
            write_scalar_check(listing, name, fuzz_dword(answer, location, 0));
        } else if (is_vgpr(location)) {
            write_vector_load(listing, "v254");
            fprintf(listing->file, "\tv_cmp_ne_u32 s99, %s, v254\n", name);
            write_wait(listing);
            fputs("\ts_or_b32 s98, s98, s99\n", listing->file);
        }
    }
    fprintf(listing->file,
            "\ts_cmp_lg_u32 s98, 0\n\ts_cselect_b32 s99, %zu, -1\n\ts_addc_u32 s102, s102, 0\n\ts_min_u32 s103, s103, "
            "s99\n",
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
        for (unsigned lane = 0; is_vgpr(answer->listed[i]) && lane < WAVE_LANES; lane++)
            fprintf(listing->file, "%s0x%x%s", lane ? "," : "\t.long ", fuzz_dword(state, answer->listed[i], lane),
                    lane + 1 < WAVE_LANES ? "" : "\n");
}

static void write_kernel(const struct listing *listing, const struct fuzz_case *cases, const struct fuzz_case *answers,
                         size_t count)
{
    fprintf(
        listing->file,
        "; Launch `check` as one workgroup of 32, on a buffer of three dwords. They receive the number of cases, how\n"
        "; many failed, and the number of the first that did.\n"
        "\t.amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n%s",
        listing->target->name, prologue);
    for (size_t i = 0; i < count; i++)
        write_case(listing, &cases[i], &answers[i], i);
    fprintf(listing->file, "\tv_mov_b32 v0, %zu\n%s\t.p2align 7\nvectors:\n", count, epilogue);
    for (size_t i = 0; i < count; i++) {
        write_vectors(listing, &cases[i], &answers[i]);
        write_vectors(listing, &answers[i], &answers[i]);
    }
}

static bool assemble(const char *stem, const struct target *target, hexwave_error *error)
{
    char path[PATH_MAX];
    struct compilation built = {0};
    snprintf(path, sizeof path, "%s.s", stem);
    bool done = compile(path, &(hexwave_module_options){.target = target->name}, &built, error) &&
                fuzz_write_file(stem, ".hsaco", built.object.bytes, built.object.size, false, error);
    compilation_free(&built);
    return done;
}

bool amdgpu_emit(const char *stem, const struct fuzz_case *cases, const struct fuzz_case *answers, size_t count,
                 hexwave_error *error)
{
    char *source = NULL;
    size_t size = 0;
    struct listing listing = {open_memstream(&source, &size), cases->layout->target};
    if (!listing.file)
        return fail_no_memory(error);
    write_kernel(&listing, cases, answers, count);
    bool is_whole = !ferror(listing.file);
    bool done = ((fclose(listing.file) == 0 && is_whole) || fail_no_memory(error)) &&
                fuzz_write_file(stem, ".s", source, size, false, error) && assemble(stem, listing.target, error);
    free(source);
    return done;
}
