/* Accesses through a program's pointers, which many share, and which move between them. */
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/tools/fuzz/amdgpu/blocks/program.h"

enum { MAX_LOADS = 6, DUMPED_QUADS = 4 };

static const uint8_t encodings[ADDRESSINGS] = {
    [LDS_OFFSET] = ENCODING_DS,        [GLOBAL_OFFSET] = ENCODING_GLOBAL, [GLOBAL_ADDRESS] = ENCODING_GLOBAL,
    [BUFFER_OFFSET] = ENCODING_BUFFER, [FLAT_TO_GLOBAL] = ENCODING_FLAT,  [FLAT_TO_LDS] = ENCODING_FLAT,
};

void list_accesses(struct program *program)
{
    for (uint32_t number = 0; number < AMDGPU_OPCODE_COUNT; number++) {
        const struct pooled_opcode *pooled = &program->pool.opcodes[number];
        const struct memory_opcode *opcode = memory_of(number);
        bool is_load = opcode->action == ACTION_LOAD;
        bool is_store = opcode->action == ACTION_STORE || (opcode->action == ACTION_ATOMIC && opcode->bits == 32);
        if (pooled->class != OPCODE_MEMORY || !pooled->plain_row_count || !(is_load || is_store) || opcode->adds_lane ||
            opcode->pair_stride > 1)
            continue;
        for (enum addressing addressing = 0; addressing < ADDRESSINGS; addressing++)
            if (amdgpu_formats[amdgpu_rows[pooled->rows[0]].format].encoding == encodings[addressing])
                number_list_add(is_load ? &program->loads[addressing] : &program->stores[addressing], number);
    }
}

/* The first three give every program something to store to, and something to exchange. */
void draw_pointers(struct program *program)
{
    static const uint8_t addressings[] = {LDS_OFFSET,     LDS_OFFSET,    GLOBAL_OFFSET,  GLOBAL_OFFSET,
                                          GLOBAL_ADDRESS, BUFFER_OFFSET, FLAT_TO_GLOBAL, FLAT_TO_LDS};
    static const uint8_t pointees[] = {OWN_DATA, OWN_DATA, OWN_DATA, CONSTANT_DATA, NEIGHBOURS_DATA};
    for (unsigned i = 0; i < POINTERS; i++) {
        struct pointer *pointer = &program->pointers[i];
        bool is_dense = !one_in(program, 3); /* only such loads are folded */
        pointer->addressing = i == 0 || i == 2 ? LDS_OFFSET : DRAW_FROM(program->as.draw, addressings);
        if (program->loads[pointer->addressing].count == 0) /* there are no global instructions */
            pointer->addressing = pointer->addressing == GLOBAL_OFFSET ? BUFFER_OFFSET : FLAT_TO_GLOBAL;
        pointer->pointee = i < 2 ? OWN_DATA : i == 2 ? NEIGHBOURS_DATA : DRAW_FROM(program->as.draw, pointees);
        pointer->pattern.lanes = below(program, LANE_PATTERNS);
        pointer->pattern.upper = amdgpu_draw_upper_half(program->layout->wave_size, program->as.draw);
        if (is_dense && !one_in(program, 4))
            pointer->pattern.lanes = one_in(program, 2) ? CONTIGUOUS : UNIFORM;
        pointer->element_bytes = is_dense ? 4 : 4 << below(program, 3);
        pointer->vgpr = POINTER_VGPR + VGPRS_PER_POINTER * i;
        pointer->sgpr = POINTER_SGPR + SGPRS_PER_POINTER * i;
    }
    program->last_load = (struct pointer_use){program->pointers};
}

static const struct pointer *any_pointer(struct program *program, enum pointee pointee, enum pointee other)
{
    const struct pointer *pointer = NULL;
    do
        pointer = &program->pointers[below(program, POINTERS)];
    while (pointer->pointee != pointee && pointer->pointee != other);
    return pointer;
}

const struct pointer *any_readable_pointer(struct program *program)
{
    if (program->is_exchanging && !one_in(program, 4))
        return any_pointer(program, NEIGHBOURS_DATA, NEIGHBOURS_DATA);
    return any_pointer(program, OWN_DATA, CONSTANT_DATA);
}

static bool has_base(const struct pointer *pointer)
{
    return pointer->addressing == GLOBAL_OFFSET || pointer->addressing == BUFFER_OFFSET;
}

/* `code` is the first register to load or store. */
static void write_access(struct program *program, uint32_t number, struct pointer_use access, unsigned code)
{
    const struct memory_opcode *opcode = memory_of(number);
    struct encoder encoder = encode_blank(&program->as, number);
    encoder_set_operand(&encoder, MEMBER(address), vgpr_code(access.pointer->vgpr));
    bool is_displaced = one_in(program, 8); /* it has the address register of the others, but not their address */
    unsigned base = access.pointer->sgpr + (is_displaced && access.pointer->addressing == GLOBAL_OFFSET ? 2 : 0);
    encoder_set_operand(&encoder, MEMBER(base), has_base(access.pointer) ? base : SGPR_NULL);
    encoder_set_operand(&encoder, MEMBER(scalar_offset), is_displaced ? STEP_SGPR : SGPR_NULL);
    encoder_set_modifier(&encoder, MEMBER(memory.scale_offset), access.is_scaled);
    encoder_set_operand(&encoder, MEMBER(dst), opcode->action == ACTION_LOAD ? code : work_range(program, 4));
    encoder_set_operand(&encoder, MEMBER(data), code);
    if (encodings[access.pointer->addressing] == ENCODING_DS)
        encoder_set_operand(&encoder, MEMBER(data1), any_input(program) & ~3u);
    encoder_set_modifier(&encoder, MEMBER(memory.offen), 1);
    encoder_set_modifier(&encoder, MEMBER(memory.offset), access.offset);
    if (opcode->pair_stride) {
        encoder_set_modifier(&encoder, MEMBER(memory.offset0), access.offset / opcode_bytes(opcode));
        encoder_set_modifier(&encoder, MEMBER(memory.offset1), below(program, MAX_OFFSET / opcode_bytes(opcode)));
    }
    assemble(&program->as, encoder);
    if (opcode->action == ACTION_LOAD)
        program->last_load = access;
}

static unsigned any_offset(struct program *program) { return 4 * below(program, MAX_OFFSET / 4); }

static unsigned registers_of(const struct memory_opcode *opcode)
{
    return opcode_dwords(opcode) * opcode_addresses(opcode);
}

void load_vgprs(struct program *program, const struct pointer *pointer, unsigned first_code, unsigned count)
{
    unsigned least_width = 1u << below(program, 3);
    for (unsigned code = first_code, end = first_code + count; code < end;) {
        uint32_t number = number_list_draw(&program->loads[pointer->addressing], program->as.draw);
        unsigned registers = registers_of(memory_of(number));
        bool could_be_wider = registers < least_width && code % 2 == 0 && code + least_width <= end;
        if (memory_of(number)->bits < 32 || could_be_wider || code + registers > end || (registers > 1 && code % 2))
            continue;
        write_access(program, number, (struct pointer_use){pointer, any_offset(program)}, code);
        code += registers;
    }
}

void load_half(struct program *program, unsigned code)
{
    const struct pointer *pointer = any_readable_pointer(program);
    const struct number_list *loads = &program->loads[pointer->addressing];
    for (unsigned i = below(program, loads->count), end = i + loads->count; i < end; i++) {
        uint32_t number = loads->numbers[i % loads->count];
        if (memory_of(number)->half != WHOLE_REGISTER) {
            write_access(program, number, (struct pointer_use){pointer, any_offset(program)}, code);
            return;
        }
    }
}

/* From constant data, if any pointer has a base to reach it by. */
void load_sgprs(struct program *program, unsigned first, unsigned count)
{
    static const uint16_t opcodes[] = {OP_S_LOAD_B32, OP_S_LOAD_B64, OP_S_LOAD_B128, OP_S_LOAD_B256, OP_S_LOAD_B512};
    const struct pointer *pointer = program->pointers, *end = pointer + POINTERS;
    while (pointer < end && pointer->addressing != GLOBAL_OFFSET && pointer->addressing != FLAT_TO_GLOBAL)
        pointer++;
    for (unsigned sgpr = first; sgpr < first + count;) {
        unsigned power = below(program, ARRAY_LEN(opcodes)), registers = 1u << power;
        if (sgpr % registers || sgpr + registers > first + count)
            continue;
        if (pointer == end) {
            EMIT(&program->as, OP_S_MOV_B32, sgpr++, one_in(program, 2) ? CODE_LITERAL : any_scalar_input(program));
            continue;
        }
        struct encoder encoder = encode(&program->as, opcodes[power], OPERANDS(sgpr, pointer->sgpr, SGPR_NULL));
        encoder_set_modifier(&encoder, MEMBER(memory.offset), half_window(program) + any_offset(program));
        assemble(&program->as, encoder);
        sgpr += registers;
    }
}

/* Hardware does not say how the stores of lanes overlap in part, so none is wider than an element. Most are plain. */
static void write_store(struct program *program, struct pointer_use access, unsigned code)
{
    if (program->is_exchanging || access.pointer->pointee != OWN_DATA)
        return;
    bool may_be_atomic = one_in(program, 4);
    for (;;) {
        uint32_t number = number_list_draw(&program->stores[access.pointer->addressing], program->as.draw);
        const struct memory_opcode *opcode = memory_of(number);
        if (opcode_bytes(opcode) <= access.pointer->element_bytes &&
            (may_be_atomic || opcode->action == ACTION_STORE)) {
            write_access(program, number, access,
                         opcode->bits == 32 && opcode->action == ACTION_STORE ? code : code & ~1u);
            return;
        }
    }
}

void store_vgpr(struct program *program, unsigned code)
{
    const struct pointer *pointer = any_pointer(program, OWN_DATA, OWN_DATA);
    write_store(program, (struct pointer_use){pointer, any_offset(program)}, code);
}

void fill_window(struct program *program)
{
    for (unsigned offset = 0; offset < MAX_OFFSET; offset += MAX_OFFSET / 2)
        write_access(program, OP_DS_STORE_B32, (struct pointer_use){program->pointers, offset}, any_input(program));
}

/* Sometimes through another pointer, which may have another form and still reach the same bytes. */
void overwrite_loaded(struct program *program)
{
    struct pointer_use access = program->last_load;
    access.pointer = one_in(program, 3) ? any_pointer(program, OWN_DATA, OWN_DATA) : access.pointer;
    write_store(program, access, vgpr_code(INPUT_VGPR + below(program, INPUT_VGPRS - 4)));
}

void move_pointer(struct program *program, const struct pointer *pointer)
{
    struct assembler *as = &program->as;
    unsigned address = vgpr_code(pointer->vgpr), second = address + VGPRS_PER_POINTER / 2;
    unsigned step = constant_code(MAX_STEP >> below(program, 3));
    switch (below(program, has_base(pointer) ? 8 : 6)) {
    case 0: EMIT(as, OP_V_XOR_B32, address, vgpr_code(LANE_STEP_VGPR), address); break;
    case 1: EMIT(as, OP_V_MOV_B32, address, second); break;
    case 2: swap_vgprs(program, second, address); break;
    case 3: move_relative(program, address - 1, second, 1, false); break;
    case 4:
    case 5: EMIT(as, OP_V_XOR_B32, address, step, address); break;
    default: EMIT(as, OP_S_XOR_B32, pointer->sgpr, step, pointer->sgpr); break;
    }
}

static uint32_t any_load(struct program *program, const struct pointer *pointer, bool is_widest)
{
    uint32_t number = 0;
    do
        number = number_list_draw(&program->loads[pointer->addressing], program->as.draw);
    while (is_widest && opcode_bytes(memory_of(number)) != MAX_LANE_BYTES);
    return number;
}

/* A run of accesses that can share address guards, but for what comes between them. */
void write_accesses(struct program *program)
{
    const struct pointer *pointers[2] = {any_readable_pointer(program)};
    pointers[1] = one_in(program, 2) ? pointers[0] : any_readable_pointer(program);
    unsigned count = 2 + below(program, MAX_LOADS - 1), first = work_range(program, 4 * count), loaded[MAX_LOADS];
    bool is_widest = one_in(program, 4);
    for (unsigned i = 0; i < count; i++) {
        const struct pointer *pointer = pointers[i % 2];
        switch (i ? below(program, 8) : UINT32_MAX) {
        case 0:
        case 1: move_pointer(program, pointer); break;
        case 2: toggle_lanes(program); break;
        case 3: write_store(program, (struct pointer_use){pointer, any_offset(program)}, first); break;
        default: break;
        }
        uint32_t load = any_load(program, pointer, is_widest);
        write_access(program, load, (struct pointer_use){pointer, any_offset(program)}, first + 4 * i);
        loaded[i] = registers_of(memory_of(load));
    }
    if (program->is_narrowed)
        toggle_lanes(program);
    for (unsigned i = 0; i < 4 * count; i++)
        if (i % 4 == 0 || (i % 4 < loaded[i / 4] && one_in(program, 2)))
            observe(program, first + i);
    store_vgpr(program, vgpr_code(INPUT_VGPR + below(program, INPUT_VGPRS - 4)));
}

/* A load within the only window, and one through the same address register that may lie beyond it. */
void write_overrun(struct program *program)
{
    const struct pointer *pointer = any_readable_pointer(program);
    uint32_t load = any_load(program, pointer, false);
    unsigned first = work_range(program, 8);
    write_access(program, load, (struct pointer_use){pointer}, first);
    bool is_scaled = program->as.rules.features->scale_offset && pointer->addressing == GLOBAL_OFFSET;
    write_access(
        program, load,
        (struct pointer_use){pointer, is_scaled ? 0 : window_bytes(program->layout) - any_offset(program), is_scaled},
        first + 4);
    observe(program, first + 4);
}

/* One dword or four, through the descriptor where a compiler would. */
static void store_to_scratch(struct program *program, bool is_quad, unsigned code, unsigned offset)
{
    struct assembler *as = &program->as;
    const uint32_t direct = is_quad ? OP_SCRATCH_STORE_B128 : OP_SCRATCH_STORE_B32;
    const bool uses_descriptor = !opcode_pool_has(as->pool, direct) ||
                                 (as->rules.features->buffer_layout < BUFFER_LAYOUT_GFX11 && one_in(program, 2));
    struct encoder encoder = encode_blank(as, !uses_descriptor ? direct
                                              : is_quad        ? OP_BUFFER_STORE_B128
                                                               : OP_BUFFER_STORE_B32);
    const unsigned enable_bit = amdgpu_formats[encoder.row->format].address_enable_bit;
    encoder_set_operand(&encoder, MEMBER(data), code);
    encoder_set_operand(&encoder, MEMBER(base), uses_descriptor ? PRIVATE_SGPR : enable_bit ? SGPR_NULL : ZERO_SGPR);
    encoder_set_operand(&encoder, MEMBER(scalar_offset), ZERO_SGPR);
    if (enable_bit)
        encoder_set_bits(&encoder, (struct amdgpu_bits){enable_bit, 1}, 0);
    encoder_set_modifier(&encoder, MEMBER(memory.offset), offset);
    assemble(as, encoder);
}

/* Where registers are discarded, the checksum and a few others go to scratch. */
void write_results(struct program *program)
{
    if (!program->discards_registers)
        return;
    if (one_in(program, 2))
        move_mask(program, SGPR_EXEC_LO, CODE_INLINE_MINUS_ONE);
    store_to_scratch(program, false, vgpr_code(CHECKSUM_VGPR), 0);
    for (unsigned i = 1; i <= DUMPED_QUADS; i++)
        store_to_scratch(program, true, work_range(program, 4), MAX_LANE_BYTES * i);
}
