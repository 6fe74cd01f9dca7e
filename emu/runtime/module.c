#include "emu/runtime/module.h"

#include "emu/runtime/debug/lines.h"
#include "emu/runtime/guest.h"
#include "emu/support/error.h"

#include <inttypes.h>
#include <string.h>

unsigned module_wave_size_at(const hexwave_module *module, uint64_t pc)
{
    const unsigned usual = module->kernel_count ? module->kernels->wave_size : 0;
    const struct symbol *symbol = symbols_at(&module->symbols, pc);
    for (size_t i = 1; symbol && i < module->kernel_count; i++)
        if (module->kernels[i].wave_size != usual && strcmp(module->kernels[i].name, symbol->name) == 0)
            return module->kernels[i].wave_size;
    return usual;
}

bool module_decode(const hexwave_module *module, uint64_t pc, struct decoded *decoded, struct text *text)
{
    const struct region *region = space_find(module->space, pc);
    if (!region || !(region->allowed & ACCESS_EXECUTE))
        return false;
    uint64_t offset = pc - region->base;
    return module->guest->decode(module->target, module_wave_size_at(module, pc), region->data + offset,
                                 region->size - offset, pc - module->load_bias, decoded, text);
}

void module_add_place(const hexwave_module *module, uint64_t pc, hexwave_error *error)
{
    const struct region *region = space_find(module->space, pc);
    if (!region || !(region->allowed & ACCESS_EXECUTE)) {
        error_add(error, "\n  pc 0x%" PRIx64, pc);
        return;
    }
    error_add(error, "\n  pc 0x%" PRIx64, pc - module->load_bias);
    const struct symbol *symbol = symbols_at(&module->symbols, pc);
    if (symbol)
        error_add(error, " (%.500s+0x%" PRIx64 ")", symbol->name, pc - symbol->address);

    char line[MAX_DISASSEMBLY];
    struct text text = text_in(line, sizeof line);
    struct decoded decoded;
    if (module_decode(module, pc, &decoded, &text)) {
        error_add(error, ": %s", line);
    } else {
        error_add(error, ": bytes");
        for (uint64_t i = 0; i < sizeof(uint32_t) && region_holds(region, pc + i, 1); i++)
            error_add(error, " %02x", region->data[pc + i - region->base]);
    }

    struct source_line source = module_source_line(module, pc);
    char buffer[MAX_SOURCE_LINE];
    if (source.at.line)
        error_add(error, "\n  at %s", format_source_line(&source, buffer));
}

void error_add_wave(hexwave_error *error, const uint32_t workgroup[3], uint32_t wave, int lane)
{
    error_add(error, "\n  workgroup (%u,%u,%u), wave %u", workgroup[0], workgroup[1], workgroup[2], wave);
    if (lane >= 0)
        error_add(error, ", lane %d", lane);
}
