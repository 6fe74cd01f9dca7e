/* LLVM's target IDs: a processor and the settings that only some have, as in gfx90a:sramecc+:xnack-. */
#pragma once

#include "isa/target.h"

/* Code that leaves a setting open runs with either. */
enum target_setting { SETTING_ANY, SETTING_OFF, SETTING_ON };

/* In the order in which an ID names them. */
enum { SRAMECC, XNACK, TARGET_SETTINGS };

struct target_id {
    const struct target *target; /* NULL if the processor is not emulated, or the ID is malformed */
    enum target_setting settings[TARGET_SETTINGS];
};

struct target_id_name {
    char text[48];
};

/* The processor that an ID starts with, whatever settings follow. NULL if it is not emulated. */
const struct target *target_of_id(const char *name);
struct target_id target_id_named(const char *name);
struct target_id target_id_of_amdgpu_elf(uint32_t elf_flags);
struct target_id_name target_id_name(struct target_id id);

bool target_has_setting(const struct target *target, unsigned setting);

/* Whether the processor runs the code, and no setting is on in one and off in the other. */
bool target_id_runs(struct target_id device, struct target_id built);
/* The device, with the settings that it leaves open taken from the code that it runs. */
struct target_id target_id_adopt(struct target_id device, struct target_id built);
/* The device, with those as GPUs are usually set up: sramecc on, and xnack off. */
struct target_id target_id_complete(struct target_id device);
