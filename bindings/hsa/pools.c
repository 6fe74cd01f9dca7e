/* The kinds of memory that each agent has. Coherence and caching change nothing here. */
#include "bindings/hsa/memory.h"
#include "semantics/bits.h"

enum { GRANULE_BYTES = 4096, NUMA_DISTANCE = 20 };

enum {
    FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
    COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    EXTENDED = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED,
};

static const struct pool pools[] = {
    {&cpu_agent, HSA_AMD_SEGMENT_GLOBAL, FINE},
    {&cpu_agent, HSA_AMD_SEGMENT_GLOBAL, FINE | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT},
    {&cpu_agent, HSA_AMD_SEGMENT_GLOBAL, COARSE},
    {&cpu_agent, HSA_AMD_SEGMENT_GLOBAL, EXTENDED},
    {&gpu_agent, HSA_AMD_SEGMENT_GLOBAL, COARSE},
    {&gpu_agent, HSA_AMD_SEGMENT_GLOBAL, FINE},
    {&gpu_agent, HSA_AMD_SEGMENT_GLOBAL, EXTENDED},
    {&gpu_agent, HSA_AMD_SEGMENT_GROUP},
};

bool is_pool(const struct pool *pool) { return (uintptr_t)pool - (uintptr_t)pools < sizeof pools; }

EXPORT hsa_status_t hsa_amd_agent_iterate_memory_pools(const struct agent *agent,
                                                       hsa_status_t (*visit)(const struct pool *, void *), void *data)
{
    hsa_status_t status = visit ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (agent == &gpu_agent)
        session_note_offer(runtime.gpu.processor, true);
    for (size_t i = 0; i < ARRAY_LEN(pools) && status == HSA_STATUS_SUCCESS; i++)
        if (pools[i].owner == agent)
            status = visit(&pools[i], data);
    return status;
}

EXPORT hsa_status_t hsa_amd_memory_pool_get_info(const struct pool *pool, unsigned attribute, void *value)
{
    if (!is_pool(pool))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    const bool is_global = pool->segment == HSA_AMD_SEGMENT_GLOBAL;
    switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return ANSWER(value, uint32_t, pool->segment);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return ANSWER(value, uint32_t, pool->flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return ANSWER(value, size_t, is_global ? total_memory() : runtime.gpu.lds_bytes);
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE: return ANSWER(value, size_t, is_global ? total_memory() : 0);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: return ANSWER(value, bool, is_global);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT: return ANSWER(value, size_t, is_global ? GRANULE_BYTES : 0);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL: return ANSWER(value, bool, !pool->owner->is_gpu);
    case HSA_AMD_MEMORY_POOL_INFO_LOCATION:
        return ANSWER(value, uint32_t,
                      pool->owner->is_gpu ? HSA_AMD_MEMORY_POOL_LOCATION_GPU : HSA_AMD_MEMORY_POOL_LOCATION_CPU);
    default: return unknown_attribute(__func__, attribute);
    }
}

/* Hostcalls, and so printf and assert, need a link that has atomics. */
EXPORT hsa_status_t hsa_amd_agent_memory_pool_get_info(const struct agent *agent, const struct pool *pool,
                                                       unsigned attribute, void *value)
{
    if (!is_pool(pool))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
        return ANSWER(value, uint32_t,
                      agent == &gpu_agent || agent == pool->owner ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
                                                                  : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS: return ANSWER(value, uint32_t, agent != pool->owner);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        return ANSWER(value, hsa_amd_memory_pool_link_info_t, .atomic_support_32bit = true,
                      .atomic_support_64bit = true, .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                      .numa_distance = NUMA_DISTANCE);
    default: return unknown_attribute(__func__, attribute);
    }
}
