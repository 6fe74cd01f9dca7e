#include "emu/amdgpu/system/launch/geometry.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

/* From gfx12 on, y and z share one register. */
enum { MAX_WORKGROUPS_Y_Z = 65535 };

/* For each lane. */
enum { DYNAMIC_STACK_BYTES = 64 * 1024, MAX_SCRATCH_BYTES = 1 << 20 };

static bool is_given(const uint32_t size[3]) { return size[0] || size[1] || size[2]; }
static uint32_t at_least_one(uint32_t size) { return size ? size : 1; }

static uint64_t saturated_volume(const uint32_t size[3])
{
    uint64_t product;
    return __builtin_mul_overflow((uint64_t)size[0] * size[1], size[2], &product) ? UINT64_MAX : product;
}

/* The launch's size, or else the kernel's. Where both have one they must agree. */
static bool settle_size(uint32_t size[3], const uint32_t given[3], const uint32_t required[3], const char *kernel,
                        const char *what, hexwave_error *error)
{
    for (unsigned axis = 0; axis < 3; axis++)
        size[axis] = at_least_one(is_given(given) ? given[axis] : required[axis]);
    return !is_given(required) || memcmp(size, required, 3 * sizeof *size) == 0 ||
           fail(error, HEXWAVE_BAD_INPUT, "%s was compiled for a %s of %u,%u,%u, not %u,%u,%u", kernel, what,
                required[0], required[1], required[2], size[0], size[1], size[2]);
}

static bool set_block(uint32_t block[3], const hexwave_launch *launch, const hexwave_kernel *kernel,
                      hexwave_error *error)
{
    const uint32_t *required = kernel->required_block;
    if (!is_given(launch->block) && !is_given(required))
        return fail(error, HEXWAVE_BAD_INPUT, "%s does not fix its workgroup size: give a block", kernel->name);
    if (!settle_size(block, launch->block, required, kernel->name, "block", error))
        return false;
    if (saturated_volume(block) > kernel->max_block)
        return fail(error, HEXWAVE_BAD_INPUT, "a block of %u,%u,%u is too large: %s takes at most %u work-items",
                    block[0], block[1], block[2], kernel->name, kernel->max_block);
    return true;
}

static bool set_grid(struct dispatch *dispatch, const hexwave_launch *launch, hexwave_error *error)
{
    if (is_given(launch->grid) && is_given(launch->global_size))
        return fail(error, HEXWAVE_BAD_INPUT, "give a grid or a global size, not both");
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t block = dispatch->block[axis];
        uint64_t items = is_given(launch->global_size) ? at_least_one(launch->global_size[axis])
                                                       : at_least_one(launch->grid[axis]) * block;
        if (items > UINT32_MAX)
            return fail(error, HEXWAVE_BAD_INPUT, "the grid is too large: along %c it has 2^32 work-items or more",
                        'x' + axis);
        dispatch->grid[axis] = (uint32_t)((items + block - 1) / block);
        dispatch->last_block[axis] = (uint32_t)(items % block);
        if (axis > 0 && dispatch->grid[axis] > MAX_WORKGROUPS_Y_Z)
            return fail(error, HEXWAVE_BAD_INPUT, "the grid is too large: along %c it has more than %u workgroups",
                        'x' + axis, MAX_WORKGROUPS_Y_Z);
    }
    return true;
}

static bool set_cluster(struct dispatch *dispatch, const hexwave_launch *launch, const hexwave_kernel *kernel,
                        hexwave_error *error)
{
    const uint32_t *required = kernel->required_cluster;
    if (!is_given(launch->cluster) && !is_given(required))
        return true;
    uint32_t cluster[3];
    if (!settle_size(cluster, launch->cluster, required, kernel->name, "cluster", error))
        return false;
    if (!dispatch->features->clusters)
        return saturated_volume(cluster) == 1 ||
               fail(error, HEXWAVE_BAD_INPUT, "%s has no clusters", dispatch->module->target->name);
    if (saturated_volume(cluster) > MAX_CLUSTER_WORKGROUPS)
        return fail(error, HEXWAVE_BAD_INPUT, "a cluster holds at most %u workgroups", MAX_CLUSTER_WORKGROUPS);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (dispatch->grid[axis] % cluster[axis] || dispatch->last_block[axis])
            return fail(error, HEXWAVE_BAD_INPUT, "the grid must consist of whole clusters of %u,%u,%u workgroups",
                        cluster[0], cluster[1], cluster[2]);
        dispatch->cluster[axis] = cluster[axis];
    }
    return true;
}

bool set_geometry(struct dispatch *dispatch, const hexwave_launch *launch, const hexwave_kernel *kernel,
                  const struct kernel_details *details, hexwave_error *error)
{
    if (!set_block(dispatch->block, launch, kernel, error) || !set_grid(dispatch, launch, error))
        return false;
    if (details->uniform_workgroups && is_given(dispatch->last_block))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s was compiled for whole workgroups, but the block does not divide the global size\n"
                    "  OpenCL allows a partial workgroup with -cl-std=CL2.0",
                    kernel->name);
    for (unsigned axis = 0; axis < 3; axis++)
        if (details->max_grid[axis] && dispatch->grid[axis] > details->max_grid[axis])
            return fail(error, HEXWAVE_BAD_INPUT, "%s was compiled for at most %u workgroups along %c, not %u",
                        kernel->name, details->max_grid[axis], 'x' + axis, dispatch->grid[axis]);
    return set_cluster(dispatch, launch, kernel, error);
}

bool set_scratch(struct dispatch *dispatch, uint32_t fixed_bytes, bool has_dynamic_stack, hexwave_error *error)
{
    if (fixed_bytes > MAX_SCRATCH_BYTES)
        return fail(error, HEXWAVE_BAD_INPUT, "the kernel asks for %u bytes of scratch a lane; the limit is %u",
                    fixed_bytes, MAX_SCRATCH_BYTES);
    dispatch->scratch_bytes =
        (uint32_t)align_up(fixed_bytes, sizeof(uint32_t)) + (has_dynamic_stack ? DYNAMIC_STACK_BYTES : 0);
    return true;
}
