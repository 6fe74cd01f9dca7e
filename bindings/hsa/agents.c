/* What the CPU and the GPU say of themselves. */
#include "bindings/hsa/memory.h"

#include <stdio.h>
#include <string.h>

enum { NAME_BYTES = 64, EXTENSION_BYTES = 128, CACHE_LINE_BYTES = 64, L1_BYTES = 32 << 10 };

#define ISA_PREFIX "amdgcn-amd-amdhsa--"

static bool is_agent(const struct agent *agent) { return agent == &cpu_agent || agent == &gpu_agent; }

EXPORT hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(const struct agent *, void *), void *data)
{
    if (!is_initialised())
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    return visit ? visit(&cpu_agent, data) ?: visit(&gpu_agent, data) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

static hsa_status_t answer_name(void *value, const char *first, const char *second)
{
    char name[NAME_BYTES] = "";
    snprintf(name, sizeof name, "%s%s", first, second);
    return answer_bytes(value, name, sizeof name);
}

/* Before gfx11, but for gfx94x, a grid waits at the global wave sync unit, which hexwave does not have. */
static bool has_cooperative_launches(void)
{
    struct gpu_version version = version_of(&runtime.gpu);
    return version.major >= 11 || (version.major == 9 && version.minor >= 4);
}

/* HIP takes the alignment of pitched memory from the image extension, so it is there, but with no room for an image. */
static hsa_status_t get_gpu_info(unsigned attribute, void *value)
{
    static const char uuid[] = "GPU-6865787761766530";
    switch (attribute) {
    case HSA_AGENT_INFO_WAVEFRONT_SIZE: return ANSWER(value, uint32_t, runtime.gpu.wave_size);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM: return ANSWER(value, uint16_t[3], MAX_BLOCK, MAX_BLOCK, MAX_BLOCK);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return ANSWER(value, uint32_t, MAX_BLOCK);
    case HSA_AGENT_INFO_GRID_MAX_DIM: return ANSWER(value, hsa_dim3_t, UINT32_MAX, UINT32_MAX, UINT32_MAX);
    case HSA_AGENT_INFO_GRID_MAX_SIZE:
    case HSA_AGENT_INFO_QUEUES_MAX: return ANSWER(value, uint32_t, UINT32_MAX);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return ANSWER(value, uint32_t, MIN_QUEUE_PACKETS);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return ANSWER(value, uint32_t, MAX_QUEUE_PACKETS);
    case HSA_AGENT_INFO_QUEUE_TYPE: return ANSWER(value, uint32_t, HSA_QUEUE_TYPE_MULTI);
    case HSA_AGENT_INFO_CACHE_SIZE: return ANSWER(value, uint32_t[4], L1_BYTES, L2_BYTES);
    case HSA_AGENT_INFO_ISA: return ANSWER(value, const void *, &runtime.gpu);
    case HSA_AGENT_INFO_EXTENSIONS: return ANSWER(value, uint8_t[EXTENSION_BYTES], 1 << HSA_EXTENSION_IMAGES);
    case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS: return ANSWER(value, uint32_t[3], 0);
    case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS: return ANSWER(value, uint32_t[2], 0);
    case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS:
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION: return ANSWER(value, uint32_t, 0);
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return ANSWER(value, uint32_t, CACHE_LINE_BYTES);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT: return ANSWER(value, uint32_t, runtime.compute_units);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return ANSWER(value, uint32_t, CLOCK_MEGAHERTZ);
    case HSA_AMD_AGENT_INFO_BDFID: return ANSWER(value, uint32_t, PCI_BUS << 8);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return ANSWER(value, uint32_t, MEMORY_BUS_BITS);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return ANSWER(value, uint32_t, WAVES_PER_COMPUTE_UNIT);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
        return ANSWER(value, uint32_t, version_of(&runtime.gpu).major >= 10 ? 2 : 4);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH: return ANSWER(value, void *[2], NULL);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return ANSWER(value, bool, has_cooperative_launches());
    case HSA_AMD_AGENT_INFO_UUID: return answer_bytes(value, uuid, sizeof uuid);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return ANSWER(value, bool, false);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL: return ANSWER(value, uint64_t, free_device_bytes());
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY: return ANSWER(value, uint64_t, WALL_CLOCK_HERTZ);
    case HSA_AMD_AGENT_INFO_NUM_SDMA_ENG: return ANSWER(value, uint32_t, COPY_ENGINES);
    case HSA_AMD_AGENT_INFO_NUM_XCC: return ANSWER(value, uint32_t, 1);
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES: return ANSWER(value, uint64_t, 0);
    default: return unknown_attribute("hsa_agent_get_info", attribute);
    }
}

EXPORT hsa_status_t hsa_agent_get_info(const struct agent *agent, unsigned attribute, void *value)
{
    if (!is_initialised())
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (!is_agent(agent))
        return HSA_STATUS_ERROR_INVALID_AGENT;
    const bool is_gpu = agent->is_gpu;
    const char *name = is_gpu ? runtime.gpu.processor : "host";
    switch (attribute) {
    case HSA_AGENT_INFO_NAME: return answer_name(value, "", name);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME: return answer_name(value, "hexwave ", name);
    case HSA_AGENT_INFO_VENDOR_NAME: return answer_name(value, "", is_gpu ? "AMD" : "CPU");
    case HSA_AGENT_INFO_FEATURE: return ANSWER(value, uint32_t, is_gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0);
    case HSA_AGENT_INFO_MACHINE_MODEL: return ANSWER(value, uint32_t, HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_PROFILE: return ANSWER(value, uint32_t, is_gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_DEVICE: return ANSWER(value, uint32_t, is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return ANSWER(value, uint32_t, is_gpu);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR: return ANSWER(value, uint16_t, 1);
    default: return is_gpu ? get_gpu_info(attribute, value) : unknown_attribute(__func__, attribute);
    }
}

EXPORT hsa_status_t hsa_agent_iterate_isas(const struct agent *agent,
                                           hsa_status_t (*visit)(const hexwave_gpu *, void *), void *data)
{
    if (!is_agent(agent) || !visit)
        return visit ? HSA_STATUS_ERROR_INVALID_AGENT : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    return agent->is_gpu ? visit(&runtime.gpu, data) : HSA_STATUS_SUCCESS;
}

/* AMD's library counts the name's terminator. */
EXPORT hsa_status_t hsa_isa_get_info_alt(const hexwave_gpu *isa, unsigned attribute, void *value)
{
    if (isa != &runtime.gpu)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    char name[sizeof ISA_PREFIX + sizeof isa->complete_target];
    const uint32_t size = (uint32_t)snprintf(name, sizeof name, ISA_PREFIX "%s", isa->complete_target) + 1;
    session_note_offer(isa->processor, false);
    switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH: return ANSWER(value, uint32_t, size);
    case HSA_ISA_INFO_NAME: return answer_bytes(value, name, size);
    default: return unknown_attribute(__func__, attribute);
    }
}
