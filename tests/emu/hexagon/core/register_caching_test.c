/* A vector that is handed on in host registers must reach its user, whatever runs in between. The sanitizer build
 * zeroes those registers at every return, so that nothing passes there by luck. */
#include "tests/emu/hexagon/core/harness.h"

#include <criterion/criterion.h>

/* v3's first word is 0x03020100 + 0x83828180, and r3 is 0x07060504: 0x80 * 4 + 0x82 * 5 + 0x84 * 6 + 0x86 * 7 = 2892.
 */
#define SUM "v1 = vmem(r16+#0)|v2 = vmem(r16+#1)|v3.w = vadd(v1.w,v2.w)|"
#define DOT "|v4.uw = vrmpy(v3.ub,r3.ub)"

Test(register_caching, a_result_outlasts_scalar_work)
{
    static const struct snippet snippets[] = {
        {"loads that miss in the TLB", SUM "r2 = memw(r16+#0)|r3 = memw(r16+#4)" DOT, "v4=2892"},
        {"a load that has no variant", SUM "r2 = memub(r16+#1)|r3 = memw(r16+r2<<#2)" DOT, "v4=2892"},
        {"the host's floats", SUM "r2 = sfadd(r0,r1)|r2 = and(r2,#0)|r3 = memw(r16+#4)|r3 = add(r3,r2)" DOT, "v4=2892"},
        {"a skip", SUM "p0 = cmp.eq(r0,r0)|if (p0) r3 = memw(r16+#4)" DOT, "v4=2892"},
        {"an accumulator, past a store and a load",
         SUM "r3 = memw(r16+#4)" DOT "|vmem(r16+#2) = v3|v5 = vmem(r16+#2)|v4.uw += vrmpy(v5.ub,r3.ub)",
         "v4=5784 m256=0x86848280"},
    };
    check_snippets(snippets, ARRAY_LEN(snippets));
}
