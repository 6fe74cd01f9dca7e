/* Micro-ops for memory instructions: a survey of the address register where none is still good, then the access. */
#include "emu/amdgpu/interpreter/memory/access.h"
#include "emu/amdgpu/interpreter/memory/folded_loads.h"
#include "emu/amdgpu/reference/memory/float_atomics.h"
#include "emu/amdgpu/reference/memory/ordering.h"

enum { MAX_LOOKAHEAD = 256 };

/* What makes two instructions' addresses the same, but for their own offsets. */
struct address_key {
    uint16_t encoding, vgpr, vgpr_count, sgpr, sgpr_count, shift;
};

/* A survey that later sites of the block will use. */
struct shared_survey {
    struct survey survey;
    struct address_key key;
    size_t sites_left;
    struct shared_survey *next;
};

struct lender {
    const struct site *site;
    const struct access_site *access;
    struct lender *next;
};

/* What the block's sites so far leave for those to come. */
struct notes {
    struct shared_survey *open;
    struct lender *lenders;
    const struct uop *leader; /* the latest 16-byte load that follows no other */
};

static struct notes *notes_of(struct predecoder *predecoder)
{
    void **notes = predecoder_memory_notes(predecoder);
    if (!*notes)
        *notes = predecoder_allocate(predecoder, sizeof(struct notes));
    return *notes;
}

static const struct amdgpu_operation *operation_of(const struct site *site) { return &site->instruction.operations[0]; }

static bool is_float_atomic(const struct memory_opcode *opcode)
{
    return opcode->action == ACTION_ATOMIC && atomic_is_float(opcode->atomic);
}

/* The host's own float arithmetic does for atomics and texels only in the default mode. */
static bool is_default_mode(struct alu_mode mode)
{
    return mode.rounding32 == ALU_NEAREST_EVEN && mode.rounding16_64 == ALU_NEAREST_EVEN &&
           mode.denormals32 == ALU_KEEP_DENORMALS && mode.denormals16_64 == ALU_KEEP_DENORMALS;
}

static bool is_vector_access(const struct predecoder *predecoder, const struct amdgpu_operation *operation)
{
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    const struct amdgpu_memory_fields *fields = &operation->memory;
    if ((binding_of(operation->opcode)->flags & BINDING_SERIAL) || !opcode->bits ||
        operation->encoding == ENCODING_SMEM || fields->gds || fields->tfe ||
        (fields->scale_offset && opcode->bits == 96) ||
        (is_float_atomic(opcode) && !is_default_mode(predecoder_mode(predecoder))))
        return false;
    if (operation->encoding == ENCODING_BUFFER)
        return !fields->idxen && fields->offset >= 0 && operation->resource.kind == OPERAND_SGPR;
    return operation->encoding == ENCODING_SCRATCH ||
           (operation->address.kind == OPERAND_VGPR &&
            (operation->encoding == ENCODING_DS || operation->address.count == 2 ||
             operation->base.kind == OPERAND_SGPR));
}

static struct address_key key_of(const struct amdgpu_operation *operation)
{
    bool has_base = operation->base.kind == OPERAND_SGPR;
    bool is_scaled = operation->memory.scale_offset && operation->address.count == 1;
    return (struct address_key){
        .encoding = operation->encoding,
        .vgpr = operation->address.index,
        .vgpr_count = operation->address.count,
        .sgpr = has_base ? operation->base.index : 0,
        .sgpr_count = has_base ? operation->base.count : 0,
        .shift = is_scaled ? (uint16_t)__builtin_ctz(opcode_bytes(memory_of(operation->opcode))) : 0,
    };
}

static bool same_key(struct address_key a, struct address_key b) { return memcmp(&a, &b, sizeof a) == 0; }

static bool overlaps(const struct amdgpu_operand *operand, enum amdgpu_operand_kind kind, unsigned first,
                     unsigned count)
{
    return operand->kind == kind && operand->index < first + count && first < operand->index + operand->count;
}

static bool writes_address(const struct amdgpu_operand *destination, struct address_key key)
{
    return overlaps(destination, OPERAND_VGPR, key.vgpr, key.vgpr_count) ||
           overlaps(destination, OPERAND_SGPR, key.sgpr, key.sgpr_count) ||
           overlaps(destination, OPERAND_SGPR, SGPR_EXEC_LO, 1);
}

/* Whether it goes on to the next instruction and changes no register but the destinations that it names. */
static bool is_plain(const struct amdgpu_operation *operation)
{
    const char *name = amdgpu_opcodes[operation->opcode].name;
    switch (operation->encoding) {
    case ENCODING_SOPP:
    case ENCODING_GRAPHICS: return false;
    case ENCODING_SOP1: return operation->opcode == OP_S_MOV_B32 || operation->opcode == OP_S_MOV_B64;
    case ENCODING_SOPK: return operation->opcode == OP_S_MOVK_I32;
    case ENCODING_VOP1:
    case ENCODING_VOP3: return !strstr(name, "swap") && !strstr(name, "movrel");
    default: return true;
    }
}

static bool keeps_address(const struct site *site, struct address_key key)
{
    for (unsigned i = 0; i < site->instruction.count; i++) {
        const struct amdgpu_operation *operation = &site->instruction.operations[i];
        if (writes_address(&operation->dst, key) || writes_address(&operation->sdst, key) || !is_plain(operation))
            return false;
    }
    return true;
}

static void extend_survey(struct survey *survey, const struct amdgpu_operation *operation)
{
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    for (unsigned which = 0; which < opcode_addresses(opcode); which++) {
        int32_t start = immediate_offset(operation, which), end = start + (int32_t)opcode_bytes(opcode);
        survey->reach_start = start < survey->reach_start ? start : survey->reach_start;
        survey->reach_end = end > survey->reach_end ? end : survey->reach_end;
    }
    bool writes =
        opcode->action == ACTION_STORE || opcode->action == ACTION_ATOMIC || opcode->action == ACTION_COPY_FROM_LDS;
    survey->rights |= writes ? ACCESS_WRITE : ACCESS_READ;
    if (opcode->action == ACTION_ATOMIC)
        survey->alignment_mask |= opcode_bytes(opcode) - 1;
}

/* A descriptor may clip one access and not another, so those to buffers share nothing. */
static void gather_sharers(const struct predecoder *predecoder, struct shared_survey *shared, const struct site *sites,
                           size_t count)
{
    for (size_t i = 1; i < count && i < MAX_LOOKAHEAD && shared->key.encoding != ENCODING_BUFFER &&
                       keeps_address(&sites[i - 1], shared->key);
         i++) {
        const struct amdgpu_operation *operation = operation_of(&sites[i]);
        if (is_vector_access(predecoder, operation) && same_key(key_of(operation), shared->key)) {
            extend_survey(&shared->survey, operation);
            shared->sites_left++;
        }
    }
}

static uop_handler *start_survey(struct predecoder *predecoder, struct survey *survey, const struct site *site)
{
    const struct amdgpu_operation *operation = operation_of(site);
    struct address_key key = key_of(operation);
    const uint32_t sign_bit = UINT32_C(1) << 31;
    survey->address = vgpr_offset(key.vgpr);
    survey->base = row_offset(key.sgpr);
    survey->shift = key.shift;
    survey->is_flat = operation->encoding == ENCODING_FLAT;
    survey->reach_start = INT32_MAX;
    survey->reach_end = INT32_MIN;
    extend_survey(survey, operation);
    if (operation->encoding == ENCODING_DS) {
        survey->sign_bit = sign_bit;
        return HOST_NAME(survey_lds);
    }
    if (operation->encoding == ENCODING_BUFFER) {
        if (!operation->memory.offen)
            survey->address =
                predecoder_vector_source(predecoder, &(struct amdgpu_operand){.kind = OPERAND_INLINE, .count = 1}, 0);
        survey->scalar_offset = predecoder_scalar_source(predecoder, &operation->scalar_offset, 0);
        return HOST_NAME(survey_buffer);
    }
    if (key.vgpr_count == 2)
        return HOST_NAME(survey_pointers);
    survey->sign_bit = site->instruction.features->signed_gvs_offset ? sign_bit : 0;
    return HOST_NAME(survey_offsets);
}

static struct survey *find_survey(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    struct shared_survey **open = &notes_of(predecoder)->open, *shared;
    struct address_key key = key_of(operation_of(sites));
    for (struct shared_survey **link = open; (shared = *link) != NULL; link = &shared->next) {
        if (same_key(shared->key, key)) {
            if (--shared->sites_left == 0)
                *link = shared->next;
            return &shared->survey;
        }
    }
    shared = predecoder_allocate(predecoder, sizeof *shared);
    shared->key = key;
    uop_handler *handler = start_survey(predecoder, &shared->survey, sites);
    predecoder_emit(predecoder, handler)->data = &shared->survey;
    gather_sharers(predecoder, shared, sites, count);
    if (shared->sites_left) {
        shared->next = *open;
        *open = shared;
    }
    return &shared->survey;
}

static int32_t register_of(const struct amdgpu_operand *operand)
{
    return operand->kind == OPERAND_VGPR ? vgpr_offset(operand->index) : NO_REGISTER;
}

static void describe_site(struct access_site *access, const struct site *site, struct alu_mode mode)
{
    const struct amdgpu_operation *operation = operation_of(site);
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    bool is_load = opcode->action == ACTION_LOAD || opcode->action == ACTION_LOAD_TRANSPOSED;
    int32_t first = register_of(is_load ? &operation->dst : &operation->data), second = first;
    if (is_load || atomic_has_second_operand(opcode->atomic))
        second += vgpr_offset((int)opcode_dwords(opcode));
    if (operation->data1.kind == OPERAND_VGPR)
        second = register_of(&operation->data1);
    *access = (struct access_site){
        .pc = site->pc,
        .registers = {first, second},
        .offsets = {immediate_offset(operation, 0), immediate_offset(operation, 1)},
        .result = register_of(&operation->dst),
        .address = operation->encoding == ENCODING_SCRATCH || operation->address.count == 2
                       ? register_of(&operation->address)
                       : NO_REGISTER,
        .address_count = (uint8_t)opcode_addresses(opcode),
        .bytes = (uint8_t)opcode_bytes(opcode),
        .shift = (uint8_t)key_of(operation).shift,
        .is_lds = operation->encoding == ENCODING_DS,
        .is_flat = operation->encoding == ENCODING_FLAT,
        .is_coherent = is_coherent(&site->instruction),
        .opcode = *opcode,
    };
    if (!site->instruction.features->sram_ecc)
        access->kept_bits = opcode->half == HIGH_HALF ? UINT16_MAX : ~(uint32_t)UINT16_MAX;
    for (unsigned in_lds = 0; in_lds < 2; in_lds++)
        access->rules[in_lds] = with_float_rules((struct atomic_rule){opcode->atomic, (uint8_t)opcode->bits}, operation,
                                                 in_lds, mode, site->instruction.features);
}

static uop_handler *handler_for(const struct access_site *access)
{
    switch (access->opcode.action) {
    case ACTION_LOAD: return HOST_NAME(load_handler)(access);
    case ACTION_STORE: return HOST_NAME(store_handler)(access);
    case ACTION_ATOMIC: return HOST_NAME(atomic_handler)(access);
    case ACTION_LOAD_TRANSPOSED: return HOST_NAME(load_transposed);
    default: return HOST_NAME(copy_with_lds);
    }
}

static void offer_loan(struct predecoder *predecoder, const struct site *site, const struct access_site *access)
{
    struct notes *notes = notes_of(predecoder);
    struct lender *lender = predecoder_allocate(predecoder, sizeof *lender);
    *lender = (struct lender){site, access, notes->lenders};
    notes->lenders = lender;
    access->survey->unclaimed_reads += site->loan.reads;
}

struct borrowed HOST_NAME(find_loan)(struct predecoder *predecoder, const struct site *site, unsigned factor)
{
    const struct site *load = site - site->loan.lenders[factor];
    const struct lender *lender = load->loan.reads ? notes_of(predecoder)->lenders : NULL;
    while (lender && lender->site != load)
        lender = lender->next;
    if (!lender)
        return (struct borrowed){0};
    const struct access_site *access = lender->access;
    int byte = (operation_of(site)->src[factor].index - operation_of(load)->dst.index) * (int)sizeof(uint32_t);
    return (struct borrowed){access->survey, access->offsets[byte / access->bytes] + byte % access->bytes};
}

static void follow_or_lead(struct notes *notes, const struct uop *load)
{
    const struct access_site *access = load->data;
    struct access_site *leading = notes->leader ? notes->leader->data : NULL;
    if (leading && leading->survey == access->survey && notes->leader + leading->followers + 1 == load)
        leading->followers++;
    else
        notes->leader = load;
}

static void emit_surveyed(struct predecoder *predecoder, const struct site *site, struct access_site *access)
{
    struct uop *uop = predecoder_emit(predecoder, site->loan.reads ? HOST_NAME(load_or_lend) : handler_for(access));
    uop->data = access;
    if (site->loan.reads)
        offer_loan(predecoder, site, access);
    else if (access->opcode.action == ACTION_LOAD && access->bytes == MAX_LANE_BYTES)
        follow_or_lead(notes_of(predecoder), uop);
}

size_t HOST_NAME(memory_predecode)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    const struct amdgpu_operation *operation = operation_of(sites);
    enum memory_action action = memory_of(operation->opcode)->action;
    if (action == ACTION_LOAD_SCALAR || action == ACTION_LOAD_SCALAR_BUFFER)
        return HOST_NAME(predecode_scalar_load)(predecoder, sites, count);
    if (action == ACTION_LOAD_TEXEL || action == ACTION_STORE_TEXEL)
        return is_default_mode(predecoder_mode(predecoder)) ? HOST_NAME(predecode_texels)(predecoder, sites, count) : 0;
    if (action == ACTION_FENCE || action == ACTION_NOTHING) /* the predecoder places the fences */
        return 1;
    if (!is_vector_access(predecoder, operation))
        return 0;

    struct access_site *access = predecoder_allocate(predecoder, sizeof *access);
    describe_site(access, sites, predecoder_mode(predecoder));
    if (operation->encoding == ENCODING_SCRATCH) {
        access->base = predecoder_scalar_source(predecoder, &operation->base, 0);
        predecoder_emit(predecoder, HOST_NAME(scratch_handler)(access))->data = access;
    } else {
        access->survey = find_survey(predecoder, sites, count);
        emit_surveyed(predecoder, sites, access);
    }
    return 1;
}

_Static_assert(sizeof(struct shared_survey) + sizeof(struct access_site) + sizeof(struct lender) +
                       sizeof(struct notes) <=
                   4096,
               "the predecoder's limit for a site");
