/* How much of the machine this process may use. Its control groups may be of version 1 or 2, and every level counts.
 * `root` is put before each path, and is "" outside tests. */
#pragma once

#include <stdint.h>

/* The cores' worth of time that its groups allow, rounded up. UINT32_MAX if they set no limit. */
uint32_t cpu_quota(const char *root);
/* That, or the number of cores that the calling thread may run on if it is lower. At most 1,024. */
uint32_t usable_cores(const char *root);
/* In bytes: the machine's memory, or its groups' limit if that is lower. */
uint64_t usable_memory(const char *root);
