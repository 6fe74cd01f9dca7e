/* The hosts: the scalar reference, and each build of the vector kernels. */
#pragma once

#include <stdbool.h>

enum host { HOST_scalar, HOST_avx2, HOST_avx512, HOST_neon, HOST_COUNT };

const char *host_name(enum host host);
/* Whether it was built, and this CPU can run it. */
bool host_available(enum host host);
enum host host_best(void);

/* Code that is compiled for each host exports HOST_NAME(table), which becomes table_avx2 and so on. Portable code
 * reaches each build through BUILT_HOSTS(X) of semantics/host/built.h, which expands to X(avx2) X(avx512), or X(neon).
 */
#if defined(__AVX512F__)
#define HOST_NAME(name) name##_avx512
#define THIS_HOST HOST_avx512
#elif defined(__AVX2__)
#define HOST_NAME(name) name##_avx2
#define THIS_HOST HOST_avx2
#elif defined(__aarch64__)
#define HOST_NAME(name) name##_neon
#define THIS_HOST HOST_neon
#endif
