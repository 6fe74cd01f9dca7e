/* A kernel that needs more than the code cache's first arena and first chunk. */
#include "emu/runtime/code_chunks.h"
#include "tests/emu/amdgpu/system/session.h"

#include <criterion/criterion.h>

TestSuite(large_code, .init = session_start, .fini = session_end);

/* Twice through 30,000 loads, each in a block of its own with an address guard. */
static const char source[] =
    ".globl k\n.p2align 8\nk: s_load_b64 s[0:1], s[0:1], 0\ns_wait_kmcnt 0\n"
    "v_mov_b32 v2, 7\nglobal_store_b32 v0, v2, s[0:1] offset:4\ns_getpc_b64 s[4:5]\n"
    ".rept 30000\nglobal_load_b32 v2, v0, s[0:1] offset:4\nv_add_nc_u32 v1, v1, v2\ns_cbranch_execz 0\n.endr\n"
    "s_xor_b32 s6, s6, 1\ns_cbranch_scc0 1f\ns_setpc_b64 s[4:5]\n1: global_store_b32 v0, v1, s[0:1]\ns_endpgm\n"
    ".rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 3\n.amdhsa_next_free_sgpr 8\n"
    ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel\n";

Test(large_code, it_runs_whether_or_not_the_cache_may_grow)
{
    BUILD("gfx1201", "k.s", source, "-w");
    for (uint64_t chunks = 0; chunks <= 8; chunks += 8) {
        code_chunks_set_budget(chunks * CODE_CHUNK_BYTES);
        expect_success(launch_with((hexwave_launch){.block = {1}}, ARGUMENTS(RESULTS)));
        EXPECT_WORDS(2 * 30000 * 7);
    }
}
