#include "emu/api/guests.h"

#include "emu/support/error.h"

const struct target *find_target(const char *name, hexwave_error *error)
{
    const struct target *target = target_named(name);
    if (!target) {
        fail(error, HEXWAVE_BAD_INPUT, "unsupported target '%s'; the targets are", name);
        for (size_t i = 0; i < target_count; i++)
            error_add(error, "%s%s", i == 0 || targets[i].guest != targets[i - 1].guest ? "\n  " : " ",
                      targets[i].name);
    }
    return target;
}

bool hexwave_check_target(const char *target, hexwave_error *error) { return find_target(target, error) != NULL; }

const struct guest_interface *interface_of(enum guest guest)
{
    return guest == GUEST_AMDGPU ? &amdgpu_guest : &hexagon_guest;
}
