#include "emu/tools/bench/loop.h"
#include "emu/tools/fuzz/amdgpu/generator.h"
#include "isa/amdgpu/decode.h"

/* Each source has SOURCE_SPAN VGPRs from v0 on. The results follow, and stay below v128 unless they are wide. */
enum { SOURCE_SPAN = 16, FIRST_RESULT = SOURCE_SPAN * AMDGPU_MAX_SOURCES, NARROW_SPAN = 4 };
enum { NUMBER_SGPR = 0, MASK_SGPR = 4, FIRST_RESULT_SGPR = 8 };
enum { SMALL_NUMBER = 3, HALF_THE_LANES = 0x5a5a5a5a, NEUTRAL_SCALES = 0x7f7f7f7f, COUNTER_BITS = 32 };

static const struct amdgpu_format *format_of_row(unsigned row) { return &amdgpu_formats[amdgpu_rows[row].format]; }

/* The shortest encoding of an opcode; for a pair, of the given half, and of the given size unless that is 0. */
static const struct amdgpu_row *plain_row(const struct generator *generator, uint32_t opcode, bool is_second,
                                          unsigned size)
{
    const struct pooled_opcode *pooled = opcode_pool_find(&generator->pool, opcode);
    const struct amdgpu_row *best = NULL;
    for (unsigned i = 0; i < (pooled->plain_row_count ? pooled->plain_row_count : pooled->row_count); i++) {
        const struct amdgpu_format *format = format_of_row(pooled->rows[i]);
        if (format->is_second_half == is_second && (!size || format->size == size) &&
            (!best || format->size < amdgpu_formats[best->format].size))
            best = &amdgpu_rows[pooled->rows[i]];
    }
    return best;
}

static unsigned plain_operand(const struct amdgpu_operand_form *form, unsigned instance, unsigned half)
{
    bool is_vector = takes_vector_registers(form);
    if (form->member < MEMBER(src)) {
        unsigned span = form->count > NARROW_SPAN ? SOURCE_SPAN : NARROW_SPAN;
        if (form->count > SOURCE_SPAN) /* there is room for only half as many */
            instance &= ~1u;
        return is_vector ? CODE_VGPR + FIRST_RESULT + span * instance + half * NARROW_SPAN / 2
                         : FIRST_RESULT_SGPR + 2 * instance;
    }
    if (is_vector)
        return CODE_VGPR + SOURCE_SPAN * ((form->member - MEMBER(src)) / sizeof(struct amdgpu_operand));
    return form->type == VALUE_MASK ? MASK_SGPR : NUMBER_SGPR;
}

static void add_row(struct encoder *encoder, const struct amdgpu_row *row, unsigned instance, struct fuzz_draw *draw)
{
    const struct amdgpu_format *format = &amdgpu_formats[row->format];
    const struct amdgpu_form *form = &amdgpu_forms[row->form];
    encoder_use_row(encoder, row);
    for (unsigned i = 0; i < form->operand_count; i++) {
        const struct amdgpu_operand_form *operand = &amdgpu_operand_forms[form->first_operand + i];
        if (!operand->hidden)
            encoder_set_operand(encoder, operand->member, plain_operand(operand, instance, format->is_second_half));
        for (unsigned dword = 0; operand->origin == FROM_LITERAL && dword < operand->count; dword++)
            encoder->words[format->size / 4 + dword] = ordinary_dword(draw);
        if (operand->high_for_high_bit)
            encoder_set_bits(encoder, (struct amdgpu_bits){operand->high_for_high_bit, 1}, 1);
    }
}

static bool is_half_of_pair(const struct amdgpu_row *row)
{
    return amdgpu_formats[row->format].encoding == ENCODING_VOPD ||
           amdgpu_formats[row->format].encoding == ENCODING_VOPD3;
}

/* A half is paired with itself, or with a move where it can only stand on one side. */
static bool encode_instance(struct generator *generator, uint32_t opcode, unsigned instance, struct fuzz_draw *draw,
                            struct encoder *encoder)
{
    const struct amdgpu_row *halves[2] = {plain_row(generator, opcode, false, 0),
                                          plain_row(generator, opcode, true, 0)};
    if (halves[1] || (halves[0] && is_half_of_pair(halves[0]))) {
        unsigned size = amdgpu_formats[halves[halves[1] != NULL]->format].size;
        for (unsigned half = 0; half < 2; half++) {
            halves[half] = plain_row(generator, opcode, half, size);
            halves[half] = halves[half] ? halves[half] : plain_row(generator, OP_V_DUAL_MOV_B32, half, size);
        }
    }
    for (unsigned half = 0; half < 2 && halves[half]; half++)
        add_row(encoder, halves[half], instance, draw);
    if (generator->pool.opcodes[opcode].class == OPCODE_MEMORY)
        amdgpu_make_access_plain(generator, encoder, draw);
    return halves[0] != NULL;
}

static bool append(struct fuzz_case *test, const struct encoder *encoder, struct amdgpu_instruction *instruction)
{
    return amdgpu_decode(layout_features(test->layout), (const uint8_t *)encoder->words, sizeof encoder->words,
                         instruction) &&
           fuzz_case_add_code(test, encoder->words, instruction->size);
}

static bool append_scalar(const struct generator *generator, struct fuzz_case *test, uint32_t opcode, unsigned dst,
                          unsigned source)
{
    struct encoder encoder = {layout_features(test->layout)};
    struct amdgpu_instruction instruction;
    encoder_use_row(&encoder, plain_row(generator, opcode, false, 0));
    encoder_set_operand(&encoder, MEMBER(dst), dst);
    encoder_set_operand(&encoder, MEMBER(src[0]), source);
    encoder_set_operand(&encoder, MEMBER(src[1]), CODE_INLINE_ZERO + 1);
    encoder_set_modifier(&encoder, MEMBER(immediate), -(test->code_size / 4 + 1)); /* a branch goes back to the start */
    return append(test, &encoder, &instruction);
}

/* Exponents and scales have ordinary values of their own. 0 for any other source. */
static uint32_t special_value(const struct amdgpu_operation *operation, unsigned source)
{
    const char *name = amdgpu_opcodes[operation->opcode].name;
    if (source == 1 && (strstr(name, "ldexp") || strstr(name, "trig_preop")))
        return SMALL_NUMBER;
    bool is_scale = (source == 1 && strstr(name, "cvt_scale_")) || (source > 2 && strstr(name, "wmma_scale"));
    return is_scale ? NEUTRAL_SCALES : 0;
}

static void fill_operand(struct fuzz_case *test, const struct amdgpu_operand *operand, uint32_t value,
                         struct fuzz_draw *draw)
{
    for (unsigned wave = 0; operand->kind == OPERAND_VGPR && wave < test->layout->setting; wave++) {
        for (unsigned i = 0; i < operand->count; i++) {
            uint32_t location = wave_location(test->layout, wave, LOCATION_V0 + operand->index + i);
            if (!test->is_listed[location])
                fill_ordinary(draw, test, location);
            for (unsigned lane = 0; value && lane < test->layout->wave_size; lane++)
                fuzz_location(test, location)[lane] = value;
        }
    }
}

static void fill_operands(struct fuzz_case *test, const struct amdgpu_instruction *instruction, struct fuzz_draw *draw)
{
    for (unsigned half = 0; half < instruction->count; half++) {
        const struct amdgpu_operation *operation = &instruction->operations[half];
        fill_operand(test, &operation->dst, 0, draw);
        for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
            fill_operand(test, &operation->src[i], special_value(operation, i), draw);
    }
}

static void set_in_every_wave(struct fuzz_case *test, unsigned location, uint32_t value)
{
    for (unsigned wave = 0; wave < test->layout->setting; wave++)
        *fuzz_location(test, wave_location(test->layout, wave, location)) = value;
}

static bool make_loop(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct generator *generator = opaque;
    struct amdgpu_instruction *instruction = generator->instructions;
    for (unsigned instance = 0; instance < LOOP_INSTANCES; instance++) {
        struct encoder encoder = {layout_features(test->layout)};
        if (!encode_instance(generator, test->opcode, instance, draw, &encoder) || !append(test, &encoder, instruction))
            return false;
        fill_operands(test, instruction, draw);
        /* v_cmpx would soon leave no lane on, so its time includes turning them on again. */
        const struct amdgpu_operand *mask = &instruction->operations[0].sdst;
        if (((mask->kind == OPERAND_SGPR && mask->index == SGPR_EXEC_LO) || instruction->operations[0].writes_exec) &&
            !append_scalar(generator, test, test->layout->wave_size == 64 ? OP_S_MOV_B64 : OP_S_MOV_B32, SGPR_EXEC_LO,
                           CODE_INLINE_MINUS_ONE))
            return false;
    }
    set_in_every_wave(test, NUMBER_SGPR, SMALL_NUMBER);
    for (unsigned half = 0; half < layout_halves(test->layout); half++) {
        set_in_every_wave(test, MASK_SGPR + half, HALF_THE_LANES);
        set_in_every_wave(test, SGPR_VCC_LO + half, HALF_THE_LANES);
    }
    if (generator->pool.opcodes[test->opcode].class == OPCODE_MEMORY) {
        fill_ordinary(draw, test,
                      instruction->operations[0].encoding == ENCODING_DS ? lds_location(test->layout, 0)
                                                                         : memory_location(test->layout));
        amdgpu_set_plain_addresses(generator, draw, test);
    }
    return append_scalar(generator, test, OP_S_LSHR_B32, LOOP_SGPR, LOOP_SGPR) &&
           append_scalar(generator, test, OP_S_CBRANCH_SCC1, 0, 0);
}

static void set_iterations(struct fuzz_case *test, unsigned iterations)
{
    set_in_every_wave(test, LOOP_SGPR, 1u << (iterations - 1));
}

/* The reference takes each wave by itself, so that one is enough. */
const struct loop_maker amdgpu_loop_maker = {GANG_SLOTS, 1, COUNTER_BITS, true, make_loop, set_iterations};
