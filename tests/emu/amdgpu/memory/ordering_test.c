#include "emu/amdgpu/translate/fences.h"
#include "isa/amdgpu/opcodes.h"
#include "semantics/bits.h"

#include <criterion/criterion.h>

struct step {
    uint16_t opcode;
    uint8_t encoding;
    bool is_fenced;
    bool bypasses_cache; /* a load with glc */
};

/* Returns whether a fence is still owed. */
static bool check_fences(const char *target, const struct step *steps, size_t count, enum ordering host)
{
    bool is_owed = false;
    for (size_t i = 0; i < count; i++) {
        const struct amdgpu_instruction instruction = {
            .features = features_of(target_named(target)),
            .operations = {{.opcode = steps[i].opcode,
                            .encoding = steps[i].encoding,
                            .dst.kind = steps[i].bypasses_cache ? OPERAND_VGPR : OPERAND_NONE,
                            .memory.cache_policy = steps[i].bypasses_cache}}};
        cr_expect_eq(is_fence_due(&is_owed, &instruction, host), steps[i].is_fenced, "step %zu", i);
    }
    return is_owed;
}

Test(ordering, a_release_is_fenced_once_before_its_flag)
{
    static const struct step steps[] = {
        {OP_GLOBAL_STORE_B32, ENCODING_GLOBAL, false}, {OP_S_WAIT_STORECNT, ENCODING_SOPP, false},
        {OP_S_WAIT_LOADCNT, ENCODING_SOPP, false},     {OP_DS_STORE_B32, ENCODING_DS, false},
        {OP_GLOBAL_STORE_B32, ENCODING_GLOBAL, true},  {OP_S_WAIT_DSCNT, ENCODING_SOPP, false},
        {OP_GLOBAL_STORE_B32, ENCODING_GLOBAL, false},
    };
    cr_expect_not(check_fences("gfx1100", steps, ARRAY_LEN(steps), ORDERING_NONE));
}

Test(ordering, an_acquire_fences_later_loads_and_the_end_of_the_block)
{
    static const struct step steps[] = {
        {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, false}, {OP_GLOBAL_INV, ENCODING_GLOBAL, false},
        {OP_S_LOAD_B32, ENCODING_SMEM, true},         {OP_S_WAITCNT, ENCODING_SOPP, false},
        {OP_V_MOV_B32, ENCODING_VOP1, false},
    };
    cr_expect(check_fences("gfx1100", steps, ARRAY_LEN(steps), ORDERING_NONE));
}

Test(ordering, x86_fences_only_after_a_wait_for_stores)
{
    static const struct step steps[] = {
        {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, false}, {OP_S_WAIT_LOADCNT, ENCODING_SOPP, false},
        {OP_GLOBAL_INV, ENCODING_GLOBAL, false},      {OP_GLOBAL_STORE_B32, ENCODING_GLOBAL, false},
        {OP_S_WAIT_STORECNT, ENCODING_SOPP, false},   {OP_GLOBAL_INV, ENCODING_GLOBAL, false},
        {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, true},  {OP_S_WAIT_LOADCNT, ENCODING_SOPP, false},
    };
    cr_expect_not(check_fences("gfx1100", steps, ARRAY_LEN(steps), ORDERING_ACQUIRE_RELEASE));
}

Test(ordering, with_one_counter_x86_fences_only_where_a_load_misses_the_cache)
{
    static const struct step steps[] = {
        {OP_GLOBAL_STORE_B32, ENCODING_GLOBAL, false}, {OP_S_WAITCNT, ENCODING_SOPP, false},
        {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, false},  {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, true, true},
        {OP_BUFFER_GL1_INV, ENCODING_BUFFER, false},   {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, true},
    };
    cr_expect_not(check_fences("gfx90a", steps, ARRAY_LEN(steps), ORDERING_ACQUIRE_RELEASE));
}

/* The immediates are llvm-mc's. */
Test(ordering, each_generation_has_its_own_fields_in_s_waitcnt)
{
    static const struct {
        const char *target;
        uint16_t immediate;
        uint8_t vm, lgkm;
    } cases[] = {
        {"gfx803", 0x0379, 9, 3}, {"gfx942", 0x8379, 41, 3}, {"gfx1030", 0xa379, 41, 35}, {"gfx1100", 0xa637, 41, 35}};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        uint8_t limits[COUNTER_COUNT];
        const struct amdgpu_operation wait = {.opcode = OP_S_WAITCNT, .immediate = cases[i].immediate};
        cr_assert(wait_limits(features_of(target_named(cases[i].target)), &wait, limits));
        cr_expect(limits[COUNTER_LOAD] == cases[i].vm && limits[COUNTER_DS] == cases[i].lgkm, "%s", cases[i].target);
    }
}
