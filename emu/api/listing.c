/* Disassembly, and which opcodes a target has or a module uses. */
#include "emu/api/guests.h"
#include "emu/support/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t hexwave_disassemble_wave(const char *target_name, unsigned wave_size, const void *code, size_t size,
                                uint64_t address, char *text, size_t capacity)
{
    const struct target *target = target_of_id(target_name);
    struct text line = text_in(text, capacity);
    struct decoded decoded;
    if (!target || !interface_of(target->guest)->decode(target, wave_size, code, size, address, &decoded, &line))
        return 0;
    return decoded.size;
}

size_t hexwave_disassemble(const char *target_name, const void *code, size_t size, uint64_t address, char *text,
                           size_t capacity)
{
    return hexwave_disassemble_wave(target_name, 0, code, size, address, text, capacity);
}

/* What does not decode is passed over one word at a time, with no opcodes. */
static struct decoded decode_at(const hexwave_module *module, const struct code_section *section, uint64_t offset,
                                unsigned wave_size, struct text *text)
{
    struct decoded decoded;
    if (module->guest->decode(module->target, wave_size, section->bytes + offset, section->size - offset,
                              section->address + offset - module->load_bias, &decoded, text))
        return decoded;
    return (struct decoded){.size = sizeof(uint32_t)};
}

static void put(hexwave_sink sink, const char *text) { sink.write(sink.context, 1, text, strlen(text)); }

static void list_section(const hexwave_module *module, const struct code_section *section, hexwave_sink sink)
{
    unsigned wave_size = module_wave_size_at(module, section->address);
    for (uint64_t offset = 0; offset < section->size;) {
        uint64_t address = section->address + offset;
        const struct symbol *symbol = symbols_at(&module->symbols, address);
        if (symbol && symbol->address == address) {
            wave_size = module_wave_size_at(module, address);
            put(sink, "\n");
            put(sink, symbol->name);
            put(sink, ":\n");
        }
        char instruction[MAX_DISASSEMBLY], line[MAX_DISASSEMBLY + 32];
        struct text text = text_in(instruction, sizeof instruction);
        struct decoded decoded = decode_at(module, section, offset, wave_size, &text);
        text = text_in(line, sizeof line);
        text_add(&text, "%8" PRIx64 ":  %s\n", address - module->load_bias,
                 decoded.opcode_count ? instruction : "<invalid>");
        put(sink, line);
        offset += decoded.size;
    }
}

void hexwave_module_disassemble(const hexwave_module *module, hexwave_sink sink)
{
    for (; module; module = module->next)
        for (size_t i = 0; i < module->section_count; i++)
            list_section(module, &module->sections[i], sink);
}

/* `wanted` is by opcode number; NULL for all. `wave_size` is 0 for any. */
static void visit_opcodes(const hexwave_device *device, const struct target *target, unsigned wave_size,
                          const bool *wanted, hexwave_opcode_visitor *visit, void *context)
{
    const struct guest_interface *guest = interface_of(target->guest);
    for (uint32_t opcode = 0, count = guest->opcode_count(target); opcode < count; opcode++) {
        hexwave_opcode description;
        if (wave_size && !guest->is_in_wave_size(target, wave_size, opcode))
            continue;
        if ((!wanted || wanted[opcode]) && guest->describe_opcode(target, opcode, &description)) {
            description.vectorised &= device->host != HOST_scalar;
            visit(context, &description);
        }
    }
}

bool hexwave_wave_opcodes(const hexwave_device *device, const char *target_name, unsigned wave_size,
                          hexwave_opcode_visitor *visit, void *context, hexwave_error *error)
{
    if (!hexwave_check_wave_size(target_name, wave_size, error))
        return false;
    visit_opcodes(device, target_of_id(target_name), wave_size, NULL, visit, context);
    return true;
}

bool hexwave_target_opcodes(const hexwave_device *device, const char *target_name, hexwave_opcode_visitor *visit,
                            void *context, hexwave_error *error)
{
    return hexwave_wave_opcodes(device, target_name, 0, visit, context, error);
}

static void mark_opcodes(const hexwave_module *module, bool *used)
{
    for (size_t i = 0; i < module->section_count; i++)
        for (uint64_t offset = 0; offset < module->sections[i].size;) {
            unsigned wave_size = module_wave_size_at(module, module->sections[i].address + offset);
            struct decoded decoded = decode_at(module, &module->sections[i], offset, wave_size, NULL);
            for (unsigned k = 0; k < decoded.opcode_count; k++)
                used[decoded.opcodes[k]] = true;
            offset += decoded.size;
        }
}

bool hexwave_module_opcodes(const hexwave_module *module, hexwave_opcode_visitor *visit, void *context,
                            hexwave_error *error)
{
    bool *used = calloc(module->guest->opcode_count(module->target), sizeof *used);
    if (!used)
        return fail_no_memory(error);
    for (const hexwave_module *part = module; part; part = part->next)
        mark_opcodes(part, used);
    visit_opcodes(module->device, module->target, 0, used, visit, context);
    free(used);
    return true;
}
