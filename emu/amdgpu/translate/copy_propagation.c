/* Compilers copy values into VGPRs to suit operand rules and packed instructions, which an interpreter lacks. */
#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/translate/optimise.h"
#include "isa/amdgpu/opcodes.h"

enum {
    /* Looking past the end of a block means decoding more code, which must have something to gain. */
    WRITES_WORTH_A_SEARCH = 3,
    MAX_SEARCHED_INSTRUCTIONS = 768,
    MAX_SEARCHED_BRANCHES = 32,
};

/* One bit for each of the writes that are being followed. */
typedef uint64_t write_set;

/* A write of one VGPR that could be left out: a move, or the high word of a 64-bit multiply-add. */
struct spare_write {
    struct site *site;
    struct amdgpu_operand vgpr;
};

struct forwarding {
    struct spare_write writes[MAX_FOLLOWED_VGPRS];
    write_set copies;    /* moves whose source and destination still hold the same */
    write_set unread;    /* neither read nor overwritten yet */
    write_set same_exec; /* EXEC has not changed since */
    write_set used;      /* moves whose source has been read in their place */
};

static unsigned take_write(write_set *writes)
{
    unsigned index = (unsigned)__builtin_ctzll(*writes);
    *writes &= *writes - 1;
    return index;
}

static write_set writes_of(const struct forwarding *forwarding, write_set among, const struct amdgpu_operand *operand)
{
    write_set found = 0;
    while (among && operand->kind == OPERAND_VGPR) {
        unsigned index = take_write(&among);
        found |= (write_set)registers_overlap(operand, &forwarding->writes[index].vgpr) << index;
    }
    return found;
}

bool replaces_destination(const struct amdgpu_operation *operation, const struct binding *binding)
{
    const struct memory_opcode *memory = memory_of(operation->opcode);
    if (memory->action == ACTION_LOAD) /* a descriptor that is no buffer's makes a load do nothing */
        return memory->half == WHOLE_REGISTER && operation->encoding != ENCODING_BUFFER;
    if (binding->shape != SHAPE_VECTOR || is_16_bit(binding->result) || operation->dpp.kind != DPP_NONE)
        return false;
    return !memchr(binding->sources, LANE_OLD, binding->source_count);
}

static bool is_packed_f32(const struct amdgpu_operation *operation)
{
    return operation->meaning == OP_V_PK_ADD_F32 || operation->meaning == OP_V_PK_MUL_F32 ||
           operation->meaning == OP_V_PK_FMA_F32;
}

static write_set read_as_sources(const struct forwarding *forwarding, write_set among,
                                 const struct amdgpu_operation *operation)
{
    write_set read = 0;
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
        read |= writes_of(forwarding, among, &operation->src[i]);
    return read;
}

static write_set read_by(const struct forwarding *forwarding, write_set among,
                         const struct amdgpu_instruction *instruction)
{
    write_set read = 0;
    for (const struct amdgpu_operation *operation = instruction->operations;
         operation < instruction->operations + instruction->count; operation++) {
        if (operation->image_address_count || indexes_vgprs(operation->opcode))
            return among;
        if (is_packed_f32(operation)) { /* it may leave one register of a pair unread */
            const struct amdgpu_operation low = packed_element(operation, false),
                                          high = packed_element(operation, true);
            read |= read_as_sources(forwarding, among, &low) | read_as_sources(forwarding, among, &high);
        } else {
            read |= read_as_sources(forwarding, among, operation);
        }
        if (!replaces_destination(operation, binding_of_operation(operation)))
            read |= writes_of(forwarding, among, &operation->dst);
    }
    return read;
}

static write_set written_by(const struct forwarding *forwarding, write_set among,
                            const struct amdgpu_instruction *instruction)
{
    write_set written = 0;
    for (unsigned i = 0; i < instruction->count; i++)
        written |= writes_of(forwarding, among, &instruction->operations[i].dst);
    return written;
}

/* A way through the code that follows the block. */
struct path {
    uint64_t pc;
    uint32_t mode;
    write_set unread, same_exec;
};

struct search {
    const struct gang *gang;
    const struct forwarding *forwarding;
    struct path paths[MAX_SEARCHED_BRANCHES];
    unsigned path_count, instructions;
    write_set needed;
};

static void add_path(struct search *search, struct path path)
{
    for (const struct path *known = search->paths; known < search->paths + search->path_count; known++)
        if (known->pc == path.pc && known->mode == path.mode)
            path.unread &= ~known->unread | (known->same_exec & ~path.same_exec);
    if (search->path_count == MAX_SEARCHED_BRANCHES)
        search->needed |= path.unread;
    else if (path.unread)
        search->paths[search->path_count++] = path;
}

/* Takes a path over an instruction that ends at `path->pc`. False if it does not go on from there. */
static bool pass_control(struct search *search, struct path *path, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct binding *binding = binding_of_operation(operation);
    if (change_mode(&path->mode, instruction) || !(binding->flags & BINDING_CONTROL))
        return true;
    if (operation->opcode == OP_S_BARRIER || operation->opcode == OP_S_BARRIER_WAIT)
        return true;
    if (binding->step == step_branch) {
        struct path taken = *path;
        taken.pc = branch_target(path->pc - instruction->size, instruction);
        add_path(search, taken);
        return operation->opcode != OP_S_BRANCH;
    }
    if (binding->step != step_end || search->gang->dispatch->keeps_registers)
        search->needed |= path->unread;
    return false;
}

static void follow_path(struct search *search, struct path path)
{
    struct amdgpu_instruction instruction;
    do {
        path.unread &= ~search->needed;
        if (!path.unread)
            return;
        if (++search->instructions > MAX_SEARCHED_INSTRUCTIONS ||
            gang_fetch(search->gang, path.pc, path.mode, &instruction) != FETCH_OK) {
            search->needed |= path.unread;
            return;
        }
        search->needed |= read_by(search->forwarding, path.unread, &instruction);
        path.unread &= ~written_by(search->forwarding, path.unread & path.same_exec, &instruction);
        if (writes_exec(&instruction))
            path.same_exec = 0;
        path.pc += instruction.size;
    } while (pass_control(search, &path, &instruction));
}

/* Which of the unread writes may be read after the block, whose last site is `last`. */
static write_set needed_later(const struct gang *gang, const struct forwarding *forwarding, const struct site *last,
                              uint64_t end_pc, uint32_t mode)
{
    struct search search = {.gang = gang, .forwarding = forwarding};
    struct path path = {end_pc, mode, forwarding->unread, forwarding->same_exec};
    if (pass_control(&search, &path, &last->instruction))
        add_path(&search, path);
    for (unsigned i = 0; i < search.path_count; i++)
        follow_path(&search, search.paths[i]);
    return search.needed;
}

uint64_t vgprs_needed_later(const struct gang *gang, const uint16_t *vgprs, unsigned count, const struct site *last,
                            uint64_t end_pc, uint32_t mode)
{
    struct forwarding forwarding;
    forwarding.unread = forwarding.same_exec = count ? low_bits(count) : 0;
    for (unsigned i = 0; i < count; i++)
        forwarding.writes[i].vgpr = (struct amdgpu_operand){.kind = OPERAND_VGPR, .index = vgprs[i], .count = 1};
    return needed_later(gang, &forwarding, last, end_pc, mode);
}

static bool is_wide_multiply_add(const struct amdgpu_operation *operation)
{
    return (operation->meaning == OP_V_MAD_U64_U32 || operation->meaning == OP_V_MAD_CO_U64_U32) && !operation->clamp &&
           operation->sdst.kind != OPERAND_SGPR;
}

static bool is_plain_move(const struct amdgpu_operation *operation)
{
    const struct amdgpu_operand *source = &operation->src[0];
    return operation->meaning == OP_V_MOV_B32 && operation->dpp.kind == DPP_NONE && !source->neg && !source->abs &&
           (source->kind != OPERAND_SPECIAL || operand_is_constant(source));
}

/* A dropped site is left with no operations. */
static void leave_out(struct forwarding *forwarding, write_set writes)
{
    while (writes) {
        struct amdgpu_instruction *instruction = &forwarding->writes[take_write(&writes)].site->instruction;
        struct amdgpu_operation *operation = instruction->operations;
        if (operation->meaning == OP_V_MOV_B32) {
            instruction->count = 0;
        } else { /* before gfx1250, the compiler has nothing narrower for a 32-bit multiply-add */
            operation->meaning = OP_V_MAD_U32;
            operation->dst.count = operation->src[2].count = 1;
        }
    }
}

/* Only a hot operation takes an SGPR as cheaply as a VGPR. */
static void read_originals(struct forwarding *forwarding, struct amdgpu_operation *operation,
                           const struct binding *binding)
{
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++) {
        struct amdgpu_operand *operand = &operation->src[i];
        write_set copy = operand->count == 1 ? writes_of(forwarding, forwarding->copies, operand) : 0;
        if (!copy || (operation->dpp.kind != DPP_NONE && i == operation->dpp.source))
            continue;
        const struct amdgpu_operand *original =
            &forwarding->writes[__builtin_ctzll(copy)].site->instruction.operations->src[0];
        if (original->kind == OPERAND_SGPR && !(binding->flags & BINDING_HOT))
            continue;
        forwarding->used |= copy;
        operand->kind = operand_is_constant(original) ? OPERAND_LITERAL : original->kind;
        operand->index = original->index;
        operand->value = operand_constant(original);
    }
}

static void forget_changed_copies(struct forwarding *forwarding, const struct amdgpu_instruction *instruction)
{
    forwarding->copies &= ~written_by(forwarding, forwarding->copies, instruction);
    for (write_set rest = forwarding->copies; rest;) {
        unsigned index = take_write(&rest);
        const struct amdgpu_operand *source = &forwarding->writes[index].site->instruction.operations->src[0];
        for (const struct amdgpu_operation *operation = instruction->operations;
             operation < instruction->operations + instruction->count; operation++)
            if (registers_overlap(source, &operation->dst) || registers_overlap(source, &operation->sdst))
                forwarding->copies &= ~((write_set)1 << index);
    }
}

static void note_spare_write(struct forwarding *forwarding, struct site *site)
{
    const struct amdgpu_operation *operation = site->instruction.operations;
    write_set vacant = ~(forwarding->copies | forwarding->unread), bit = vacant & -vacant;
    bool is_move = is_plain_move(operation);
    if (!vacant || site->instruction.count != 1 || !(is_move || is_wide_multiply_add(operation)))
        return;
    forwarding->writes[__builtin_ctzll(bit)] =
        (struct spare_write){site, {.kind = OPERAND_VGPR, .index = operation->dst.index + !is_move, .count = 1}};
    forwarding->copies |= is_move ? bit : 0;
    forwarding->used &= ~bit;
    forwarding->unread |= bit;
    forwarding->same_exec |= bit;
}

static void pass_site(struct forwarding *forwarding, struct site *site)
{
    struct amdgpu_instruction *instruction = &site->instruction;
    const struct binding *binding = binding_of_operation(instruction->operations);
    if (instruction->count == 1 && binding->shape == SHAPE_VECTOR)
        read_originals(forwarding, instruction->operations, binding);
    forwarding->unread &= ~read_by(forwarding, forwarding->unread, instruction);
    write_set overwritten = written_by(forwarding, forwarding->unread & forwarding->same_exec, instruction);
    leave_out(forwarding, overwritten);
    forwarding->unread &= ~overwritten;

    forget_changed_copies(forwarding, instruction);
    if (binding->shape == SHAPE_CALL) /* some write more than their destination */
        forwarding->copies = 0;
    if (writes_exec(instruction))
        forwarding->copies = forwarding->same_exec = 0;
    note_spare_write(forwarding, site);
}

size_t forward_moves(const struct gang *gang, struct site *sites, size_t count, uint64_t end_pc, uint32_t mode)
{
    struct forwarding forwarding;
    forwarding.copies = forwarding.unread = forwarding.same_exec = forwarding.used = 0;
    for (struct site *site = sites; site < sites + count; site++) {
        change_mode(&mode, &site->instruction);
        pass_site(&forwarding, site);
    }
    if (__builtin_popcountll(forwarding.unread & forwarding.used) >= WRITES_WORTH_A_SEARCH)
        leave_out(&forwarding, forwarding.unread & ~needed_later(gang, &forwarding, &sites[count - 1], end_pc, mode));

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept != i)
            sites[kept] = sites[i];
        kept += sites[i].instruction.count != 0;
    }
    return kept;
}
