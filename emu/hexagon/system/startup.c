#include "emu/hexagon/system/startup.h"

#include "emu/hexagon/system/function.h"
#include "emu/hexagon/system/loader/relocation.h"
#include "emu/hexagon/system/placement.h"
#include "emu/hexagon/system/process.h"
#include "emu/hexagon/system/run.h"
#include "emu/support/error.h"
#include "semantics/reference/hexagon/status.h"

#include <elf.h>

static bool run_on(struct hexagon_module *module, struct run *run, hexwave_error *error)
{
    if (!hexagon_run(module->thread, &run->limits, error)) {
        hexagon_explain_fault(module, error);
        return false;
    }
    module->rounding = module->thread->c[CONTROL_USR] & USR_ROUNDING;
    return true;
}

/* Whatever the guest's rights. */
static void *bytes_at(const struct hexagon_module *module, uint32_t address, uint32_t size, hexwave_error *error)
{
    void *bytes = space_access(&module->arena.space, address, size, ACCESS_READ);
    if (!bytes)
        fail(error, HEXWAVE_BAD_INPUT, "truncated or corrupt ELF file: start-up needs the unmapped address %#x",
             address);
    return bytes;
}

static bool get(const struct hexagon_module *module, uint32_t address, void *to, uint32_t size, hexwave_error *error)
{
    const void *from = bytes_at(module, address, size, error);
    return from && memcpy(to, from, size);
}

static bool put_word(const struct hexagon_module *module, uint32_t address, uint32_t word, hexwave_error *error)
{
    void *to = bytes_at(module, address, sizeof word, error);
    return to && memcpy(to, &word, sizeof word);
}

/* An executable with a C library starts itself, as far as `main`. */

static enum outcome serve_until_main(void *context, struct thread *t, const struct request *request,
                                     hexwave_error *error)
{
    const struct hexagon_module *module = context;
    bool is_at_main = request->kind == REQUEST_TRAP0 && t->pc == module->executable.main + sizeof(uint32_t);
    return is_at_main ? OUTCOME_FINISHED : hexagon_serve_function(context, t, request, error);
}

static bool start_library(struct hexagon_module *module, struct run *run, hexwave_error *error)
{
    enum { TRAP0 = 0x5400c000 };
    struct thread *t = module->thread;
    uint32_t main = module->executable.main, first_word;
    if (!get(module, main, &first_word, sizeof first_word, error) || !hexagon_build_stack(module, run->launch, error))
        return false;
    module->heap_end = module->image_end;
    hexagon_enter_function(module, module->executable.entry);
    t->machine.serve = serve_until_main;
    put_word(module, main, TRAP0, error);
    bool started = run_on(module, run, error);
    put_word(module, main, first_word, error);
    hexagon_forget_code(t);

    module->thread_pointer = t->c[CONTROL_UGP];
    module->stack_top = t->r[REG_SP] & -GUEST_PAGE; /* the library keeps pointers into what lies above */
    return started && (module->stack_top - (STACK_TOP - STACK_SIZE / 4) <= STACK_SIZE / 4 ||
                       fail(error, HEXWAVE_BAD_INPUT,
                            "%s moves to a stack of its own, so its functions cannot be "
                            "called; give the object (clang -c)",
                            module->base.name));
}

/* For any other, hexwave does what a C library would. */

static bool refuse_relocations(const struct hexagon_module *module, hexwave_error *error)
{
    return fail(error, HEXWAVE_BAD_INPUT,
                "%s has dynamic relocations that are not supported; link it with -static -no-pie, or give the object",
                module->base.name);
}

static bool apply_rela(struct hexagon_module *module, const struct startup_table *table, hexwave_error *error)
{
    enum { R_HEX_GLOB_DAT = 33, R_HEX_JMP_SLOT, R_HEX_RELATIVE };
    uint32_t bias = module->base.load_bias;
    Elf32_Rela relocation;
    for (uint64_t at = 0; at + sizeof relocation <= table->size; at += sizeof relocation) {
        if (!get(module, table->address + at, &relocation, sizeof relocation, error))
            return false;
        uint32_t type = ELF32_R_TYPE(relocation.r_info), target = bias;
        if (type == R_HEX_32 || type == R_HEX_GLOB_DAT || type == R_HEX_JMP_SLOT) {
            Elf32_Sym symbol;
            if (!get(module, table->symbols + ELF32_R_SYM(relocation.r_info) * sizeof symbol, &symbol, sizeof symbol,
                     error))
                return false;
            if (symbol.st_shndx == SHN_UNDEF && ELF32_ST_BIND(symbol.st_info) != STB_WEAK)
                return refuse_relocations(module, error);
            target = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value + (symbol.st_shndx == SHN_ABS ? 0 : bias);
        } else if (type != R_HEX_RELATIVE && type != R_HEX_NONE) {
            return refuse_relocations(module, error);
        }
        if (type != R_HEX_NONE && !put_word(module, relocation.r_offset + bias, target + relocation.r_addend, error))
            return false;
    }
    return true;
}

/* An even entry is an address. An odd one has a bit for each of the 31 words that follow. */
static bool apply_relr(struct hexagon_module *module, const struct startup_table *table, hexwave_error *error)
{
    uint32_t bias = module->base.load_bias, next = 0, entry, word;
    for (uint64_t at = 0; at + sizeof entry <= table->size; at += sizeof entry) {
        if (!get(module, table->address + at, &entry, sizeof entry, error))
            return false;
        uint32_t place = entry & 1 ? next : entry + bias;
        next = place + (entry & 1 ? 31 : 1) * sizeof word;
        for (uint32_t bits = entry & 1 ? entry >> 1 : 1; bits != 0; bits >>= 1, place += sizeof word)
            if (bits & 1 &&
                !(get(module, place, &word, sizeof word, error) && put_word(module, place, word + bias, error)))
                return false;
    }
    return true;
}

/* The block ends at the thread pointer, less what keeps that aligned. */
static bool map_thread_data(struct hexagon_module *module, hexwave_error *error)
{
    const struct segment *data = &module->executable.thread_data;
    uint32_t alignment = module->executable.thread_alignment ?: 1, start = module->image_end + GUEST_PAGE;
    uint64_t distance = (uint64_t)data->size + (-(data->address + data->size) & (alignment - 1));
    uint64_t end = align_up(start + distance, alignment > VREG_BYTES ? alignment : VREG_BYTES);
    if (data->size == 0)
        return true;
    if (end > MAPPING_LIMIT || data->file_size > data->size || alignment & (alignment - 1))
        return fail(error, HEXWAVE_BAD_INPUT, "truncated or corrupt ELF file: bad thread-local segment");
    module->thread_pointer = (uint32_t)end;
    return arena_map(&module->arena, start, end - start, ACCESS_READ | ACCESS_WRITE, "the program's thread-local data",
                     error) &&
           (data->file_size == 0 ||
            get(module, data->address, module->arena.bytes + end - distance, data->file_size, error));
}

/* The entries 0 and -1 mark the ends of a .ctors list. */
static bool construct(struct hexagon_module *module, const struct startup_table *table, struct run *run,
                      hexwave_error *error)
{
    uint32_t address, count = table->size / sizeof address;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = table->kind == TABLE_CONSTRUCTORS ? i : count - 1 - i;
        if (!get(module, table->address + index * sizeof address, &address, sizeof address, error))
            return false;
        if (address == 0 || address == UINT32_MAX)
            continue;
        hexagon_thread_reset(module->thread);
        hexagon_enter_function(module, address);
        module->thread->r[REG_SP] = module->stack_top;
        if (!run_on(module, run, error))
            return false;
    }
    return true;
}

static bool relocate(struct hexagon_module *module, const struct startup_table *table, hexwave_error *error)
{
    switch (table->kind) {
    case TABLE_RELA: return apply_rela(module, table, error);
    case TABLE_RELR: return apply_relr(module, table, error);
    default: return refuse_relocations(module, error);
    }
}

bool hexagon_start_up(struct hexagon_module *module, struct run *run, hexwave_error *error)
{
    hexagon_forget_code(module->thread); /* start-up may patch it */
    if (module->executable.main)
        return start_library(module, run, error);
    const struct startup_table *table = module->tables, *end = table + module->table_count;
    for (; table < end && table->kind < TABLE_CONSTRUCTORS; table++)
        if (!relocate(module, table, error))
            return false;
    struct placement placement = {0};
    bool started = map_thread_data(module, error) && hexagon_place_buffers(module, run->launch, &placement, error);
    for (; started && table < end; table++)
        started = construct(module, table, run, error);
    hexagon_remove_buffers(module, &placement);
    return started;
}
