#include "isa/amdgpu/waitcnt.h"

#include "isa/amdgpu/table.h"

struct amdgpu_waitcnt amdgpu_read_waitcnt(const struct amdgpu_features *features, uint32_t immediate)
{
    static const struct layout {
        struct amdgpu_bits vm, vm_top, export, lgkm;
    } layouts[] = {
        [WAITCNT_GFX8] = {{0, 4}, {0, 0}, {4, 3}, {8, 4}},
        [WAITCNT_GFX9] = {{0, 4}, {14, 2}, {4, 3}, {8, 4}},
        [WAITCNT_GFX10] = {{0, 4}, {14, 2}, {4, 3}, {8, 6}},
        [WAITCNT_GFX11] = {{10, 6}, {0, 0}, {0, 3}, {4, 6}},
    };
    const struct layout *layout = &layouts[features->waitcnt_layout];
    return (struct amdgpu_waitcnt){
        amdgpu_bits_of(&immediate, layout->vm) | amdgpu_bits_of(&immediate, layout->vm_top) << layout->vm.width,
        amdgpu_bits_of(&immediate, layout->export),
        amdgpu_bits_of(&immediate, layout->lgkm),
    };
}
