#include "emu/amdgpu/translate/fences.h"
#include "isa/amdgpu/opcodes.h"
#include "semantics/bits.h"

#include <criterion/criterion.h>

struct step {
    uint16_t opcode;
    uint8_t encoding;
    bool is_fenced;
};

/* Returns whether a fence is still owed. */
static bool check_fences(const struct step *steps, size_t count, enum ordering host)
{
    bool is_owed = false;
    for (size_t i = 0; i < count; i++) {
        const struct amdgpu_instruction instruction = {
            .features = features_of(target_named("gfx1100")),
            .operations = {{.opcode = steps[i].opcode, .encoding = steps[i].encoding}}};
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
    cr_expect_not(check_fences(steps, ARRAY_LEN(steps), ORDERING_NONE));
}

Test(ordering, an_acquire_fences_later_loads_and_the_end_of_the_block)
{
    static const struct step steps[] = {
        {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, false}, {OP_GLOBAL_INV, ENCODING_GLOBAL, false},
        {OP_S_LOAD_B32, ENCODING_SMEM, true},         {OP_S_WAITCNT, ENCODING_SOPP, false},
        {OP_V_MOV_B32, ENCODING_VOP1, false},
    };
    cr_expect(check_fences(steps, ARRAY_LEN(steps), ORDERING_NONE));
}

Test(ordering, x86_fences_only_after_a_wait_for_stores)
{
    static const struct step steps[] = {
        {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, false}, {OP_S_WAIT_LOADCNT, ENCODING_SOPP, false},
        {OP_GLOBAL_INV, ENCODING_GLOBAL, false},      {OP_GLOBAL_STORE_B32, ENCODING_GLOBAL, false},
        {OP_S_WAIT_STORECNT, ENCODING_SOPP, false},   {OP_GLOBAL_INV, ENCODING_GLOBAL, false},
        {OP_GLOBAL_LOAD_B32, ENCODING_GLOBAL, true},  {OP_S_WAIT_LOADCNT, ENCODING_SOPP, false},
    };
    cr_expect_not(check_fences(steps, ARRAY_LEN(steps), ORDERING_ACQUIRE_RELEASE));
}
