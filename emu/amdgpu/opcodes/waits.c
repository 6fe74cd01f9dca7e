#include "emu/amdgpu/opcodes/waits.h"

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "isa/amdgpu/waitcnt.h"

#include <string.h>

static bool counts_stores_as_loads(const struct amdgpu_features *features)
{
    return features->waitcnt_layout < WAITCNT_GFX10;
}

unsigned counters_raised_by(const struct amdgpu_features *features, const struct amdgpu_operation *operation)
{
    const bool counts_all = counts_stores_as_loads(features) && operation->encoding != ENCODING_SMEM;
    switch (memory_of(operation->opcode)->action) {
    case ACTION_COPY_TO_LDS:
    case ACTION_COPY_FROM_LDS: return 1 << COUNTER_ASYNC;
    case ACTION_LOAD_TENSOR:
    case ACTION_STORE_TENSOR: return 1 << COUNTER_TENSOR;
    case ACTION_FENCE: return operation->opcode == OP_GLOBAL_INV || counts_all ? 1 << COUNTER_LOAD : 0;
    case ACTION_LOAD_TO_LDS: return 1 << COUNTER_LOAD;
    default: break;
    }
    const unsigned load =
        operation->dst.kind == OPERAND_VGPR || operation->memory.lds || counts_all ? 1 << COUNTER_LOAD : 0;
    switch (operation->encoding) {
    case ENCODING_SMEM: return operation->dst.kind == OPERAND_SGPR ? 1 << COUNTER_KM : 0;
    case ENCODING_DS: return 1 << COUNTER_DS;
    case ENCODING_FLAT: return load | 1 << COUNTER_DS;
    case ENCODING_SCRATCH:
    case ENCODING_GLOBAL:
    case ENCODING_BUFFER:
    case ENCODING_IMAGE: return load;
    default: break;
    }
    const bool is_query = operation->opcode == OP_S_SENDMSG_RTN_B32 || operation->opcode == OP_S_SENDMSG_RTN_B64 ||
                          operation->opcode == OP_S_GET_BARRIER_STATE;
    return is_query ? 1 << COUNTER_KM : 0;
}

/* lgkmcnt counts LDS and scalar operations together. Scalar ones return in any order, so they count for nothing towards
 * the return of others, and only a wait for zero covers them. */
bool wait_limits(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                 uint8_t limits[COUNTER_COUNT])
{
    enum { COUNT_BITS = 6, FIRST_OF_TWO_SHIFT = 8 };
    const uint8_t count = (uint8_t)bit_field(operation->immediate, 0, COUNT_BITS);
    const bool is_idle = operation->opcode == OP_S_WAITCNT && features->extended_wait_counts;
    memset(limits, NO_WAIT, COUNTER_COUNT);
    switch (is_idle ? OP_S_WAIT_IDLE : operation->opcode) {
    case OP_S_WAIT_IDLE: memset(limits, 0, COUNTER_COUNT); break;
    case OP_S_WAITCNT:
        limits[COUNTER_LOAD] = amdgpu_read_waitcnt(features, operation->immediate).vm;
        limits[COUNTER_DS] = limits[COUNTER_KM] = amdgpu_read_waitcnt(features, operation->immediate).lgkm;
        if (counts_stores_as_loads(features) && limits[COUNTER_LOAD] == 0)
            limits[COUNTER_STORE] = 0;
        break;
    case OP_S_WAITCNT_LGKMCNT: limits[COUNTER_DS] = limits[COUNTER_KM] = count; break;
    case OP_S_WAITCNT_VMCNT:
    case OP_S_WAIT_LOADCNT: limits[COUNTER_LOAD] = count; break;
    case OP_S_WAITCNT_VSCNT:
    case OP_S_WAIT_STORECNT: limits[COUNTER_STORE] = count; break;
    case OP_S_WAIT_DSCNT: limits[COUNTER_DS] = count; break;
    case OP_S_WAIT_KMCNT: limits[COUNTER_KM] = count; break;
    case OP_S_WAIT_ASYNCCNT: limits[COUNTER_ASYNC] = count; break;
    case OP_S_WAIT_TENSORCNT: limits[COUNTER_TENSOR] = count; break;
    case OP_S_WAIT_LOADCNT_DSCNT:
    case OP_S_WAIT_STORECNT_DSCNT:
        limits[operation->opcode == OP_S_WAIT_LOADCNT_DSCNT ? COUNTER_LOAD : COUNTER_STORE] =
            (uint8_t)bit_field(operation->immediate, FIRST_OF_TWO_SHIFT, COUNT_BITS);
        limits[COUNTER_DS] = count;
        break;
    default: return false;
    }
    return true;
}

enum ordering ordering_of(const struct amdgpu_features *features, const struct amdgpu_operation *operation)
{
    uint8_t limits[COUNTER_COUNT];
    const bool is_shared = counts_stores_as_loads(features);
    if (!wait_limits(features, operation, limits)) {
        if (memory_of(operation->opcode)->action != ACTION_FENCE)
            return ORDERING_NONE;
        return is_shared ? ORDERING_SEQUENTIAL : ORDERING_ACQUIRE_RELEASE;
    }
    if (!is_shared && (limits[COUNTER_STORE] & limits[COUNTER_ASYNC] & limits[COUNTER_TENSOR]) != NO_WAIT)
        return ORDERING_SEQUENTIAL;
    return (limits[COUNTER_LOAD] & limits[COUNTER_KM]) != NO_WAIT ? ORDERING_ACQUIRE_RELEASE : ORDERING_NONE;
}

bool follows_earlier_stores(const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    return counts_stores_as_loads(instruction->features) && is_memory_operation(operation) &&
           operation->dst.kind != OPERAND_NONE && is_coherent(instruction);
}
