/* Dense kernels load values only to multiply them once. Such a load may lend its place in memory to the sums of
 * products, and leave its registers unwritten. This pass finds the loads for which nothing could tell. */
#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/translate/optimise.h"

enum {
    MAX_READS_OF_A_DWORD = 2, /* beyond that, a register is the cheaper place */
    READS_WORTH_A_SEARCH = 4,
};

struct lending {
    struct site *sites;
    size_t first_intact;            /* memory still holds what the loads from this site on have read */
    uint16_t holders[MAX_VGPRS];    /* one more than the index of the load whose value each VGPR holds, or 0 */
    bool is_refused[UINT8_MAX + 1]; /* by the index of a load */
    unsigned lowest, end;           /* of the VGPRs that have had holders */
};

static bool is_load(const struct amdgpu_operation *operation)
{
    enum memory_action action = memory_of(operation->opcode)->action;
    return action == ACTION_LOAD || action == ACTION_LOAD_SCALAR;
}

static bool may_lend(const struct amdgpu_operation *operation)
{
    return is_load(operation) && operation->dst.kind == OPERAND_VGPR && memory_of(operation->opcode)->bits >= 32 &&
           !may_poll(operation);
}

static void refuse(struct lending *lending, unsigned first, unsigned end)
{
    for (unsigned vgpr = first; vgpr < end; vgpr++)
        if (lending->holders[vgpr])
            lending->is_refused[lending->holders[vgpr] - 1] = true;
}

static void refuse_operand(struct lending *lending, const struct amdgpu_operand *operand)
{
    if (operand->kind == OPERAND_VGPR)
        refuse(lending, operand->index, operand->index + operand->count);
}

static void note_reads(struct lending *lending, size_t index, const struct amdgpu_operation *operation)
{
    struct site *site = &lending->sites[index];
    const bool has_factors = site->instruction.count == 1 && is_fma_f32(operation->meaning);
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++) {
        const struct amdgpu_operand *source = &operation->src[i];
        size_t holder = has_factors && i < 2 && source->kind == OPERAND_VGPR ? lending->holders[source->index] : 0;
        if (holder > lending->first_intact) {
            site->loan.lenders[i] = (uint8_t)(index - (holder - 1));
            lending->sites[holder - 1].loan.reads++;
        } else {
            refuse_operand(lending, source);
        }
    }
    if (!replaces_destination(operation, binding_of_operation(operation)))
        refuse_operand(lending, &operation->dst);
}

static void note_write(struct lending *lending, size_t index, const struct amdgpu_operation *operation)
{
    const struct amdgpu_operand *dst = &operation->dst;
    if (dst->kind != OPERAND_VGPR)
        return;
    const uint16_t holder = may_lend(operation) ? (uint16_t)(index + 1) : 0;
    const unsigned end = dst->index + dst->count;
    for (unsigned vgpr = dst->index; vgpr < end; vgpr++)
        lending->holders[vgpr] = holder;
    if (holder) {
        lending->lowest = dst->index < lending->lowest ? dst->index : lending->lowest;
        lending->end = end > lending->end ? end : lending->end;
    }
}

static void pass_site(struct lending *lending, size_t index)
{
    const struct amdgpu_instruction *instruction = &lending->sites[index].instruction;
    const struct amdgpu_operation *operation = instruction->operations;
    const struct binding *binding = binding_of_operation(operation);
    if (operation->image_address_count || indexes_vgprs(operation->opcode))
        refuse(lending, lending->lowest, lending->end);
    for (unsigned i = 0; i < instruction->count; i++)
        note_reads(lending, index, &operation[i]);
    for (unsigned i = 0; i < instruction->count; i++)
        note_write(lending, index, &operation[i]);
    if (writes_exec(instruction)) /* a later write would leave some lanes as they were loaded */
        refuse(lending, lending->lowest, lending->end);
    if (!is_lanewise(binding) && binding->shape != SHAPE_NOTHING && !is_load(operation))
        lending->first_intact = index + 1;
}

/* Refuses the loads whose values outlive the block. */
static void look_beyond(struct lending *lending, const struct gang *gang, size_t count, uint64_t end_pc, uint32_t mode)
{
    uint16_t vgprs[MAX_FOLLOWED_VGPRS];
    unsigned followed = 0;
    for (unsigned vgpr = lending->lowest; vgpr < lending->end; vgpr++) {
        unsigned holder = lending->holders[vgpr];
        if (!holder || lending->is_refused[holder - 1])
            continue;
        if (followed < MAX_FOLLOWED_VGPRS)
            vgprs[followed++] = (uint16_t)vgpr;
        else
            refuse(lending, vgpr, vgpr + 1);
    }
    uint64_t needed = vgprs_needed_later(gang, vgprs, followed, &lending->sites[count - 1], end_pc, mode);
    for (unsigned i = 0; i < followed; i++)
        if (needed >> i & 1)
            refuse(lending, vgprs[i], vgprs[i] + 1u);
}

void find_loans(const struct gang *gang, struct site *sites, size_t count, uint64_t end_pc, uint32_t mode)
{
    size_t products = 0, reads = 0;
    for (size_t i = 0; i < count; i++)
        products += is_fma_f32(sites[i].instruction.operations->meaning);
    if (2 * products < READS_WORTH_A_SEARCH)
        return;

    struct lending lending = {.sites = sites, .lowest = MAX_VGPRS};
    for (size_t i = 0; i < count; i++) {
        change_mode(&mode, &sites[i].instruction);
        pass_site(&lending, i);
    }
    for (size_t i = 0; i < count; i++) {
        unsigned own_reads = sites[i].loan.reads;
        lending.is_refused[i] |=
            !own_reads || own_reads > MAX_READS_OF_A_DWORD * (unsigned)sites[i].instruction.operations->dst.count;
        reads += lending.is_refused[i] ? 0 : own_reads;
    }
    if (reads >= READS_WORTH_A_SEARCH)
        look_beyond(&lending, gang, count, end_pc, mode);
    for (size_t i = 0; i < count; i++)
        if (lending.is_refused[i] || reads < READS_WORTH_A_SEARCH)
            sites[i].loan.reads = 0;
}
