/* No test may touch the user's cache of compiled code. */
#include <stdlib.h>

/* No folder can be made there. A test that wants a cache names one in its scratch folder. */
__attribute__((constructor)) static void leave_the_users_cache(void)
{
    setenv("XDG_CACHE_HOME", "/dev/null", 1);
    unsetenv("HEXWAVE_CACHE_DIR");
}
