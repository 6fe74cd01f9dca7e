#include "isa/target_id.h"

#include "isa/text.h"

#include <string.h>

static const struct {
    const char *name;
    unsigned elf_shift; /* of two bits: unsupported, any, off or on */
    enum target_setting usual;
    const char *processors[24];
} settings[TARGET_SETTINGS] = {
    [SRAMECC] = {"sramecc", 10, SETTING_ON, {"gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic"}},
    [XNACK] = {"xnack",
               8,
               SETTING_OFF,
               {"gfx801", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c", "gfx9-generic",
                "gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic", "gfx1010", "gfx1011", "gfx1012", "gfx1013",
                "gfx10-1-generic"}},
};

bool target_has_setting(const struct target *target, unsigned setting)
{
    for (const char *const *name = settings[setting].processors; *name; name++)
        if (strcmp(*name, target->name) == 0)
            return true;
    return false;
}

/* `text` starts with "xnack+" or the like, of that length. */
static bool take_setting(struct target_id *id, const char *text, size_t length)
{
    for (unsigned i = 0; i < TARGET_SETTINGS; i++) {
        size_t sign = strlen(settings[i].name);
        if (length != sign + 1 || strncmp(text, settings[i].name, sign) != 0 || !strchr("+-", text[sign]))
            continue;
        bool is_open = id->settings[i] == SETTING_ANY;
        id->settings[i] = text[sign] == '+' ? SETTING_ON : SETTING_OFF;
        return is_open && target_has_setting(id->target, i);
    }
    return false;
}

const struct target *target_of_id(const char *name)
{
    size_t length = strcspn(name, ":");
    for (size_t i = 0; i < target_count; i++)
        if (strncmp(targets[i].name, name, length) == 0 && !targets[i].name[length])
            return &targets[i];
    return NULL;
}

struct target_id target_id_named(const char *name)
{
    struct target_id id = {target_of_id(name)};
    size_t length = strcspn(name, ":");
    while (id.target && name[length]) {
        name += length + 1;
        length = strcspn(name, ":");
        if (!take_setting(&id, name, length))
            id.target = NULL;
    }
    return id;
}

struct target_id target_id_of_amdgpu_elf(uint32_t elf_flags)
{
    static const enum target_setting meanings[] = {SETTING_ANY, SETTING_ANY, SETTING_OFF, SETTING_ON};
    struct target_id id = {target_of_elf(GUEST_AMDGPU, elf_flags)};
    for (unsigned i = 0; id.target && i < TARGET_SETTINGS; i++)
        if (target_has_setting(id.target, i))
            id.settings[i] = meanings[elf_flags >> settings[i].elf_shift & 3];
    return id;
}

struct target_id_name target_id_name(struct target_id id)
{
    struct target_id_name name;
    struct text text = text_in(name.text, sizeof name.text);
    text_add(&text, "%s", id.target->name);
    for (unsigned i = 0; i < TARGET_SETTINGS; i++)
        if (id.settings[i] != SETTING_ANY)
            text_add(&text, ":%s%c", settings[i].name, id.settings[i] == SETTING_ON ? '+' : '-');
    return name;
}

bool target_id_runs(struct target_id device, struct target_id built)
{
    for (unsigned i = 0; i < TARGET_SETTINGS; i++)
        if (device.settings[i] != SETTING_ANY && built.settings[i] != SETTING_ANY &&
            device.settings[i] != built.settings[i])
            return false;
    return target_runs(device.target, built.target);
}

/* Generic code that knows nothing of a setting that the device has, as gfx9-generic of gfx906's sramecc, is compiled as
 * if it were off. */
struct target_id target_id_adopt(struct target_id device, struct target_id built)
{
    for (unsigned i = 0; i < TARGET_SETTINGS; i++)
        if (device.settings[i] == SETTING_ANY && target_has_setting(device.target, i))
            device.settings[i] = target_has_setting(built.target, i) ? built.settings[i] : SETTING_OFF;
    return device;
}

struct target_id target_id_complete(struct target_id device)
{
    for (unsigned i = 0; i < TARGET_SETTINGS; i++)
        if (device.settings[i] == SETTING_ANY && target_has_setting(device.target, i))
            device.settings[i] = settings[i].usual;
    return device;
}
