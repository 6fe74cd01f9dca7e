/* A trace shows an instruction's destinations, even where they keep their value, and whatever else has changed. */
#include "emu/amdgpu/trace/trace.h"

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/amdgpu/trace/inspector.h"
#include "isa/amdgpu/opcodes.h"
#include "isa/amdgpu/print.h"

#include <ctype.h>

enum { SCALAR_ROWS = ROW_MODE + 1 };

struct snapshot {
    uint32_t scalars[SCALAR_ROWS];
    uint32_t vgpr_count;
    wave_mask exec;
    const vreg *vgprs[MAX_HALVES];
};

static void read_scalars(const struct wave *wave, uint32_t scalars[SCALAR_ROWS])
{
    for (unsigned row = 0; row < SCALAR_ROWS; row++)
        scalars[row] = wave_sgpr(wave, row);
}

static void take_snapshot(const struct wave *wave, struct snapshot *snapshot)
{
    read_scalars(wave, snapshot->scalars);
    snapshot->vgpr_count = gang_vgprs_in_use(wave->gang);
    snapshot->exec = wave_whole_exec(wave);
    for (unsigned half = 0; half < halves_of(wave->gang->features); half++)
        snapshot->vgprs[half] = memcpy(wave->gang->thread->inspector->old_vgprs[half], wave[half].vgprs,
                                       snapshot->vgpr_count * sizeof(vreg));
}

static bool covers(const struct amdgpu_operand *operand, enum amdgpu_operand_kind kind, unsigned number)
{
    return operand->kind == kind && number - operand->index < operand->count;
}

/* The operation that names the register as a destination, or NULL. */
static const struct amdgpu_operation *writer_of(const struct amdgpu_instruction *instruction,
                                                enum amdgpu_operand_kind kind, unsigned number)
{
    for (unsigned i = 0; i < instruction->count; i++) {
        const struct amdgpu_operation *operation = &instruction->operations[i];
        if (covers(&operation->dst, kind, number) || covers(&operation->sdst, kind, number))
            return operation;
    }
    return NULL;
}

/* Of the types in a mnemonic, the result's comes first: v_cvt_f32_i32, v_wmma_f32_16x16x16_f16. */
static bool makes_f32(const struct amdgpu_operation *operation)
{
    for (const char *word = amdgpu_opcodes[operation->opcode].name; (word = strchr(word, '_'));) {
        size_t letters = strspn(++word, "bfipu");
        if (letters > 0 && isdigit((unsigned char)word[letters]))
            return strncmp(word, "f32", strlen("f32")) == 0;
    }
    return false;
}

static void add_vgprs(struct tracer *tracer, const struct wave *wave, const struct amdgpu_instruction *instruction,
                      const struct snapshot *before)
{
    for (unsigned number = 0; number < before->vgpr_count; number++) {
        const struct amdgpu_operation *writer = writer_of(instruction, OPERAND_VGPR, number);
        wave_mask lanes = writer && writer->opcode != OP_V_WRITELANE_B32 ? before->exec : 0;
        uint32_t values[MAX_HALVES * WAVE_LANES];
        for (unsigned half = 0; half < halves_of(wave->gang->features); half++) {
            const uint32_t *now = memcpy(values + half * WAVE_LANES, &wave[half].vgprs[number], sizeof(vreg));
            lanes |= (wave_mask)changed_words(before->vgprs[half][number].u32, now, WAVE_LANES) << half * WAVE_LANES;
        }
        if (!lanes)
            continue;
        char name[16];
        struct text text = text_in(name, sizeof name);
        print_vgpr_name(&text, wave->gang->dispatch, number);
        tracer_add_words(tracer, (struct traced_words){name, values, lanes & tracer_lanes(tracer),
                                                       .are_floats = writer && makes_f32(writer)});
    }
}

static void add_scalar(struct tracer *tracer, const struct wave *wave, unsigned row)
{
    char name[32];
    struct text text = text_in(name, sizeof name);
    print_family_row_name(&text, wave->gang->features, row);
    tracer_add_register(tracer, name, wave_sgpr(wave, row));
}

/* A lane mask of wave64 is shown as one number, with lane 0 last. */
static void add_mask(struct tracer *tracer, const struct wave *wave, unsigned row)
{
    char name[32];
    struct text text = text_in(name, sizeof name);
    amdgpu_print_sgprs(wave->gang->features, row, MAX_HALVES, &text);
    tracer_add_pair(tracer, name, wave_sgpr_pair(wave, row));
}

static bool starts_mask(const struct amdgpu_instruction *instruction, unsigned row)
{
    const struct amdgpu_operand *mask = &instruction->operations[0].sdst;
    return rows_from(row, instruction->features) > 1 ||
           (mask->kind == OPERAND_SGPR && mask->count > 1 && mask->index == row && row < SGPR_GENERAL_COUNT);
}

static bool is_written(const struct wave *wave, const struct amdgpu_instruction *instruction,
                       const struct snapshot *before, unsigned row)
{
    return wave_sgpr(wave, row) != before->scalars[row] || writer_of(instruction, OPERAND_SGPR, row);
}

static void add_scalars(struct tracer *tracer, const struct wave *wave, const struct amdgpu_instruction *instruction,
                        const struct snapshot *before)
{
    uint32_t after[SCALAR_ROWS];
    read_scalars(wave, after);
    const struct amdgpu_operand *dst = &instruction->operations[0].dst;
    bool is_tuple = dst->kind == OPERAND_SGPR && dst->count > 1 && dst->index + dst->count <= SGPR_GENERAL_COUNT;
    if (is_tuple)
        tracer_add_words(tracer, (struct traced_words){"s", &after[dst->index], low_bits(dst->count), dst->index});
    for (unsigned row = 0; row < SCALAR_ROWS; row++) {
        if (starts_mask(instruction, row)) {
            if (is_written(wave, instruction, before, row) || is_written(wave, instruction, before, row + 1))
                add_mask(tracer, wave, row);
            row++;
        } else if (!(is_tuple && covers(dst, OPERAND_SGPR, row)) && is_written(wave, instruction, before, row)) {
            add_scalar(tracer, wave, row);
        }
    }
}

/* Whether it is vector work for other lanes than those that the trace is narrowed to. */
static bool is_for_other_lanes(const struct wave *wave, const struct amdgpu_operation *operation, wave_mask lanes)
{
    struct effects effects;
    effects_of(wave->gang->features, operation, &effects);
    return effects.mask.file != IR_NONE && low_bits(wave_lanes(wave)) & ~lanes && !(wave_whole_exec(wave) & lanes);
}

static bool execute_shown(struct wave *wave, const struct amdgpu_instruction *instruction, struct tracer *tracer)
{
    struct snapshot before;
    take_snapshot(wave, &before);
    struct amdgpu_instruction named = *instruction;
    if (named.operations->is_indexed && !displace_operands(wave, named.operations, wave->gang->dispatch->vgpr_count))
        named.operations->dst.kind = OPERAND_NONE;
    bool succeeded = wave_execute(wave, instruction);
    if (succeeded) {
        add_vgprs(tracer, wave, &named, &before);
        add_scalars(tracer, wave, instruction, &before);
    }
    tracer_end(tracer);
    return succeeded;
}

bool wave_execute_traced(struct wave *wave, const struct amdgpu_instruction *instruction, struct tracer *tracer)
{
    bool is_shown = !is_for_other_lanes(wave, instruction->operations, tracer_lanes(tracer)) &&
                    tracer_begin(tracer, wave_id_of(wave), wave->pc, NULL);
    return is_shown ? execute_shown(wave, instruction, tracer) : wave_execute(wave, instruction);
}
