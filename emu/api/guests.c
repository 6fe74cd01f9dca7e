#include "emu/api/guests.h"

#include "emu/support/error.h"
#include "isa/amdgpu/features.h"

static void fail_settings(const char *name, const struct target *target, hexwave_error *error)
{
    bool sramecc = target_has_setting(target, SRAMECC), xnack = target_has_setting(target, XNACK);
    fail(error, HEXWAVE_BAD_INPUT, "unsupported target '%s': %s takes %s", name, target->name,
         sramecc ? ":sramecc+ or :sramecc-, and :xnack+ or :xnack-"
         : xnack ? ":xnack+ or :xnack-"
                 : "no suffix");
}

struct target_id find_target_id(const char *name, hexwave_error *error)
{
    struct target_id id = target_id_named(name);
    if (id.target)
        return id;
    if (target_of_id(name)) {
        fail_settings(name, target_of_id(name), error);
        return id;
    }
    fail(error, HEXWAVE_BAD_INPUT, "unsupported target '%s'; the targets are", name);
    for (size_t i = 0; i < target_count; i++)
        error_add(error, "%s%s", i == 0 || targets[i].guest != targets[i - 1].guest ? "\n  " : " ", targets[i].name);
    return id;
}

const struct target *find_target(const char *name, hexwave_error *error)
{
    struct target_id id = find_target_id(name, error);
    if (id.target && id.settings[SRAMECC] == SETTING_OFF) {
        fail(error, HEXWAVE_BAD_INPUT, "sramecc- applies only to a kernel's launch: give the target as %s",
             id.target->name);
        return NULL;
    }
    return id.target;
}

bool hexwave_check_target(const char *target, hexwave_error *error)
{
    return find_target_id(target, error).target != NULL;
}

bool is_wave_size(unsigned wave_size, hexwave_error *error)
{
    return wave_size == 0 || wave_size == 32 || wave_size == 64 ||
           fail(error, HEXWAVE_BAD_INPUT, "the wave size is 32 or 64, not %u", wave_size);
}

bool target_has_wave_size(const struct target *target, unsigned wave_size, hexwave_error *error)
{
    return !wave_size || (target->guest == GUEST_AMDGPU && features_with_lanes(target, wave_size)) ||
           fail(error, HEXWAVE_BAD_INPUT, "%s has no wave%u", target->name, wave_size);
}

bool hexwave_check_wave_size(const char *target_name, unsigned wave_size, hexwave_error *error)
{
    const struct target *target = find_target_id(target_name, error).target;
    return target && target_has_wave_size(target, wave_size, error);
}

const struct guest_interface *interface_of(enum guest guest)
{
    return guest == GUEST_AMDGPU ? &amdgpu_guest : &hexagon_guest;
}
