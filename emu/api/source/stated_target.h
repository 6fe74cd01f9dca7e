/* What compiler flags, LLVM IR and assembly state about the machine that they are for. */
#pragma once

#include "isa/target_id.h"

#include <hexwave/hexwave.h>

enum { MAX_TARGET_ID = 64 };

/* What is not stated is empty, 0 or false. */
struct stated_target {
    char triple[MAX_TARGET_ID];
    char triple_processor[MAX_TARGET_ID]; /* gfx1151, if the triple starts with amdgpu11.51 */
    char target_id[MAX_TARGET_ID];        /* a processor and any features, as in gfx90a:xnack- */
    unsigned wave_size;
    unsigned hvx_version, hvx_length;
    bool has_no_hvx, has_hvx_ieee_fp;
    unsigned intrinsic_length; /* of the HVX intrinsics that IR calls */
    unsigned widest_vector;    /* the bytes of IR's widest vector type */
};

/* Whether the flag names a processor, as -mcpu, -mv68 and --offload-arch do. */
bool is_processor_flag(const char *flag);
/* Whether it is one of the usual flags that act only on the way to IR. clang takes them for IR too, in silence. */
bool is_front_end_flag(const char *flag);
/* Of several --offload-arch, takes `wanted` if it is among them, else the first that is emulated. */
struct stated_target read_flags(const char *const *flags, const char *wanted);

/* Fails if the file's functions disagree. */
bool read_ir(const char *path, struct stated_target *stated, hexwave_error *error);
/* Conditional assembly may name several targets, which counts as none. */
bool read_assembly(const char *path, struct stated_target *stated, hexwave_error *error);

/* Of two target IDs, whatever their settings. */
bool same_processor(const char *a, const char *b);
