/* The registers of a case. */
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/system/harness.h"
#include "emu/tools/fuzz/amdgpu/generator.h"

enum { RELATIVE_REACH = 4, LOOP_COUNTER_BOUND = 8 };

static uint32_t draw_mode(const struct generator *generator, struct fuzz_draw *draw)
{
    const struct amdgpu_features *features = generator->as.rules.features;
    uint32_t mode = amdgpu_draw_float_mode(features, draw);
    if (features->vgpr_msb && generator->purpose != FOR_EMITTING && !draw->omits_odd_modes && fuzz_one_in(draw, 8))
        mode |= fuzz_bits(draw) & low_bits(MODE_VGPR_MSB_BITS) << MODE_VGPR_MSB_SHIFT;
    /* An address step must read the register that it writes. */
    if (generator->as.count > 1 &&
        waves_could_race(generator, generator->instructions[generator->subject].operations[0].opcode))
        mode = (mode & ~(3u << msb_shift(MSB_SRC1))) | bit_field(mode, msb_shift(MSB_DST), 2) << msb_shift(MSB_SRC1);
    return mode;
}

static void plan_operand(struct generator *generator, uint32_t mode, const struct amdgpu_operation *operation,
                         struct amdgpu_operand *operand, unsigned beyond)
{
    if (operand->kind != OPERAND_VGPR && operand->kind != OPERAND_SGPR)
        return;
    bool is_vector = operand->kind == OPERAND_VGPR;
    if (is_vector && generator->as.rules.features->vgpr_msb)
        operand->index += amdgpu_high_register_bits(mode, operand->msb_field);
    unsigned limit = is_vector ? vgprs_of(generator->layout) : SGPR_GENERAL_COUNT;
    unsigned count = operand->count + (operand->index + operand->count + beyond <= limit ? beyond : 0);
    if (generator->fill_count < MAX_FILLS && (!is_vector || operand->index + count <= limit))
        generator->fills[generator->fill_count++] =
            (struct fill){(is_vector ? LOCATION_V0 : 0) + operand->index, operation->mnemonic, count, operand->type,
                          operand >= operation->src};
}

static void plan_operation(struct generator *generator, uint32_t mode, struct amdgpu_operation *operation,
                           struct fuzz_draw *draw)
{
    bool is_moved = generator->pool.opcodes[operation->mnemonic].class == OPCODE_RELATIVE ||
                    generator->pool.opcodes[generator->as.test->opcode].class == OPCODE_INDEXING;
    unsigned reach = is_moved ? RELATIVE_REACH : 0;
    /* The register after a result shows a write of zero that strays there. */
    plan_operand(generator, mode, operation, &operation->dst, reach + fuzz_one_in(draw, 4));
    plan_operand(generator, mode, operation, &operation->sdst, 1);
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
        plan_operand(generator, mode, operation, &operation->src[i], reach);
}

void amdgpu_plan_state(struct generator *generator, struct fuzz_draw *draw)
{
    uint32_t mode = generator->mode = draw_mode(generator, draw);
    generator->fill_count = 0;
    generator->states_drawn = 0;
    for (unsigned i = 0; i < generator->as.count; i++) {
        struct amdgpu_instruction *instruction = &generator->instructions[i];
        for (unsigned half = 0; half < instruction->count; half++)
            plan_operation(generator, mode, &instruction->operations[half], draw);
        change_mode(&mode, instruction);
    }
}

/* The tables know a float operand's type. For any other, the mnemonic hints at what it holds. */
static enum fuzz_kind draw_kind(const struct generator *generator, const struct fill *fill, struct fuzz_draw *draw)
{
    const struct pooled_opcode *pooled = &generator->pool.opcodes[fill->opcode];
    enum fuzz_kind kind = kind_of_type(fill->type);
    bool is_vague = kind == FUZZ_I16 || kind == FUZZ_I32 || kind == FUZZ_I64;
    unsigned choice = fuzz_below(draw, 8);
    if (!is_vague || pooled->named_kind_count == 0)
        return kind;
    if (pooled->class == OPCODE_MATRIX || fill->count > 2)
        return pooled->named_kinds[choice ? 0 : pooled->named_kind_count - 1];
    return choice < 2 ? kind : pooled->named_kinds[choice % pooled->named_kind_count];
}

static bool is_wide(enum fuzz_kind kind) { return kind == FUZZ_I64 || kind == FUZZ_F64; }

static void fill_vgprs(struct fuzz_case *test, uint32_t location, unsigned count, enum fuzz_kind kind,
                       struct fuzz_draw *draw)
{
    unsigned done = 0;
    for (; is_wide(kind) && done + 2 <= count; done += 2) {
        uint32_t *low = fuzz_location(test, location + done); /* first, since the digest follows the order of listing */
        fuzz_fill_wide(draw, kind, low, fuzz_location(test, location + done + 1), test->layout->wave_size);
    }
    for (; done < count; done++)
        fuzz_fill(draw, kind, fuzz_location(test, location + done), test->layout->wave_size);
}

/* Operands that are equal, opposite or one step apart decide compares and cancel sums. */
static void fill_near(struct fuzz_case *test, uint32_t location, uint32_t model, unsigned count, struct fuzz_draw *draw)
{
    uint64_t changes = fuzz_bits(draw);
    for (unsigned i = 0; i < count; i++) {
        uint32_t *dwords = fuzz_location(test, location + i);
        const uint32_t *models = fuzz_location(test, model + i);
        const uint32_t steps[4] = {[1] = i == 0}, signs[4] = {[2] = i + 1 == count ? 1u << 31 : 0};
        for (unsigned lane = 0; lane < test->layout->wave_size; lane++) {
            unsigned change = bit_field(changes, 2 * (lane % WAVE_LANES), 2);
            dwords[lane] = (models[lane] + steps[change]) ^ signs[change];
        }
    }
}

/* Floats from 2 to 7 with two bits of fraction, whose products sum exactly, and now and then one that has more. */
static void shorten(struct fuzz_case *test, uint32_t location, unsigned count, enum fuzz_kind kind,
                    struct fuzz_draw *draw)
{
    static const struct {
        uint32_t kept, set;
    } masks[FUZZ_KIND_COUNT] = {[FUZZ_I8] = {0x84848484, 0x40404040},
                                [FUZZ_F16] = {0x87008700, 0x40004000},
                                [FUZZ_BF16] = {0x80e080e0, 0x40004000},
                                [FUZZ_F32] = {0x80e00000, 0x40000000}};
    const unsigned lanes = test->layout->wave_size, spared = fuzz_below(draw, 6 * count * lanes);
    for (unsigned i = 0; masks[kind].set && i < count * lanes; i++) {
        uint32_t *dword = &fuzz_location(test, location + i / lanes)[i % lanes];
        *dword = i == spared ? *dword : (*dword & masks[kind].kept) | masks[kind].set;
    }
}

/* Finite floats with exponents in one band, which may lie anywhere, and zeros among them: few, or nearly all. */
static void confine(struct fuzz_case *test, uint32_t location, unsigned count, enum fuzz_kind kind,
                    struct fuzz_draw *draw)
{
    static const uint8_t exponent_bits[FUZZ_KIND_COUNT] = {
        [FUZZ_I8] = 4, [FUZZ_F16] = 5, [FUZZ_BF16] = 8, [FUZZ_F32] = 8};
    if (!exponent_bits[kind])
        return;
    const unsigned lanes = test->layout->wave_size, width = kind == FUZZ_I8 ? 8 : kind == FUZZ_F32 ? 32 : 16;
    const unsigned shift = width - 1 - exponent_bits[kind], special = low_bits(exponent_bits[kind]);
    const unsigned band = 2u << fuzz_below(draw, 5), zeros = 1u << fuzz_below(draw, 6) >> 1;
    const unsigned lowest = fuzz_one_in(draw, 2) ? fuzz_below(draw, special) : special / 2 - fuzz_below(draw, 8);
    for (unsigned i = 0; i < count * lanes; i++) {
        uint32_t *dword = &fuzz_location(test, location + i / lanes)[i % lanes];
        const uint64_t bits = fuzz_bits(draw);
        for (unsigned at = 0; at < 32; at += width) {
            const uint32_t field = (lowest + bit_field(bits, at, 8) % band) % special;
            *dword = (*dword & ~(special << shift << at)) | field << shift << at;
            if (bit_field(bits, 32 + at, 8) % 18 < zeros)
                *dword &= ~(low_bits(width - 1) << at);
        }
    }
}

/* All ones are the most negative fp4, fp6 and bf6, whose products have the largest sum. */
static void set_every_bit(struct fuzz_case *test, uint32_t location, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        memset(fuzz_location(test, location + i), UINT8_MAX, test->layout->wave_size * sizeof(uint32_t));
}

/* As gfx11's WMMA asks, every 16 lanes are alike; but now and then for one bit. */
static void replicate(struct fuzz_case *test, uint32_t location, unsigned count, struct fuzz_draw *draw)
{
    enum { COPY_LANES = 16 };
    const unsigned lanes = test->layout->wave_size, spoilt = fuzz_below(draw, 3 * count * lanes);
    for (unsigned i = 0; i < count * lanes; i++) {
        uint32_t *dwords = fuzz_location(test, location + i / lanes);
        dwords[i % lanes] = dwords[i % COPY_LANES] ^ (uint32_t)(i == spoilt) << 31;
    }
}

static void fill_sgprs(struct fuzz_case *test, uint32_t location, unsigned count, enum fuzz_kind kind,
                       struct fuzz_draw *draw)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < count; i++) {
        value = is_wide(kind) && i % 2 ? value >> 32 : fuzz_value(draw, kind);
        *fuzz_location(test, location + i) = value;
    }
}

static void draw_mask(struct fuzz_case *test, uint32_t location, struct fuzz_draw *draw)
{
    set_lane_mask(test, location, amdgpu_draw_lane_mask(test->layout->wave_size, draw));
}

static void fill_operands(const struct generator *generator, unsigned wave, struct fuzz_draw *draw,
                          struct fuzz_case *test)
{
    uint32_t first = wave_location(generator->layout, wave, 0);
    const bool is_matrix = generator->pool.opcodes[test->opcode].class == OPCODE_MATRIX;
    const bool is_short = is_matrix && fuzz_one_in(draw, 5), is_confined = is_matrix && fuzz_one_in(draw, 2);
    const bool is_replicated = is_matrix && generator->as.rules.features->wmma_256_bit && fuzz_one_in(draw, 2);
    const bool is_extreme = is_confined && fuzz_one_in(draw, 3);
    for (const struct fill *fill = generator->fills; fill < generator->fills + generator->fill_count; fill++) {
        const struct fill *previous = fill > generator->fills ? fill - 1 : fill;
        if (!fill->is_source && generator->states_drawn > 0)
            continue;
        if (fill->type == VALUE_MASK) {
            fill_sgprs(test, first + fill->location, fill->count, FUZZ_I32, draw);
            draw_mask(test, first + fill->location, draw);
        } else if (fill->location < LOCATION_V0) {
            fill_sgprs(test, first + fill->location, fill->count, draw_kind(generator, fill, draw), draw);
        } else if (previous->is_source && previous->location >= LOCATION_V0 && previous->count == fill->count &&
                   previous != fill && fuzz_one_in(draw, 8)) {
            fill_near(test, first + fill->location, first + previous->location, fill->count, draw);
        } else {
            const enum fuzz_kind kind = draw_kind(generator, fill, draw);
            fill_vgprs(test, first + fill->location, fill->count, kind, draw);
            if (is_short)
                shorten(test, first + fill->location, fill->count, kind, draw);
            else if (is_extreme && kind == FUZZ_I8 && fill->count > 1)
                set_every_bit(test, first + fill->location, fill->count);
            else if (is_confined)
                confine(test, first + fill->location, fill->count, kind, draw);
            if (is_replicated)
                replicate(test, first + fill->location, fill->count, draw);
        }
    }
}

static void fill_control(const struct generator *generator, unsigned wave, struct fuzz_draw *draw,
                         struct fuzz_case *test)
{
    uint32_t first = wave_location(generator->layout, wave, 0), bits = fuzz_bits(draw);
    const struct amdgpu_instruction *subject = &generator->instructions[generator->subject];
    enum opcode_class class = generator->pool.opcodes[test->opcode].class;
    if (generator->as.count > 1)
        *fuzz_location(test, first + LOOP_SGPR) = bits % LOOP_COUNTER_BOUND;
    if (class == OPCODE_RELATIVE || class == OPCODE_CONTROL || class == OPCODE_BARRIER || class == OPCODE_INDEXING)
        *fuzz_location(test, first + SGPR_M0) = bits & (RELATIVE_REACH - 1) * 0x10001;
    if (class == OPCODE_INDEXING)
        *fuzz_location(test, first + OFFSET_SGPR) = fuzz_below(draw, RELATIVE_REACH);
    if (class == OPCODE_FORK) {
        for (unsigned sgpr = 0; sgpr < FORK_STACK_SGPRS; sgpr++)
            fuzz_location(test, first + sgpr);
        *fuzz_location(test, first + OFFSET_SGPR) = 0;
        *fuzz_location(test, first + JUMP_SGPR) = HARNESS_CODE_ADDRESS + generator->fork_target;
        *fuzz_location(test, first + JUMP_SGPR + 1) = 0;
    }
    if (class == OPCODE_JUMP) {
        uint32_t offset = bits >> 31 ? subject->size : test->code_size;
        *fuzz_location(test, first + JUMP_SGPR) =
            test->opcode == OP_S_ADD_PC_I64 ? offset - subject->size : HARNESS_CODE_ADDRESS + offset;
        *fuzz_location(test, first + JUMP_SGPR + 1) = 0;
    }
    if (class == OPCODE_MATRIX && (generator->as.rules.is_portable || bits >> 29))
        set_lane_mask(test, first + SGPR_EXEC_LO, WHOLE_MASK);
    /* What has no operand of its own still needs listing, if some instruction may change it. */
    if (generator->as.count > 1 || subject->operations[0].encoding == ENCODING_SOP1)
        fuzz_location(test, first + SGPR_EXEC_HI);
}

/* A gang takes shorter paths when its waves agree, so sometimes they all have the first one's scalars. */
static void share_scalars(const struct generator *generator, struct fuzz_case *test)
{
    for (uint32_t i = 0, count = test->listed_count; i < count; i++) {
        uint32_t location = test->listed[i];
        for (unsigned wave = 1; location < SGPR_FILE_SIZE && wave < generator->layout->setting; wave++)
            *fuzz_location(test, wave_location(generator->layout, wave, location)) = fuzz_dword(test, location, 0);
    }
}

void amdgpu_draw_state(void *opaque, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct generator *generator = opaque;
    const struct fuzz_layout *layout = generator->layout;
    for (unsigned wave = 0; wave < layout->setting; wave++) {
        uint32_t first = wave_location(layout, wave, 0), bits = fuzz_bits(draw);
        bool has_own_mode = wave > 0 && fuzz_one_in(draw, 32);
        *fuzz_location(test, first + LOCATION_MODE) = generator->mode ^ (has_own_mode ? (uint8_t)bits : 0);
        *fuzz_location(test, first + LOCATION_SCC) = bits >> 31;
        draw_mask(test, first + SGPR_VCC_LO, draw);
        draw_mask(test, first + SGPR_EXEC_LO, draw);
        fill_operands(generator, wave, draw, test);
        fill_control(generator, wave, draw, test);
    }
    if (layout->setting > 1 && fuzz_one_in(draw, 2))
        share_scalars(generator, test);
    if (generator->pool.opcodes[test->opcode].class == OPCODE_MEMORY)
        amdgpu_draw_addresses(generator, draw, test);
    generator->states_drawn++;
}
