/* The float kernels need the host's default mode. A program may have set another, as linking with -ffast-math does. */
#pragma once

#include "semantics/vector/hvx/lane.h"

/* A compiler moves arithmetic past a change of mode, but not past a volatile asm that it depends on or feeds. */
#ifdef __aarch64__
enum { DEFAULT_HOST_MODE = 0, HOST_STATUS_BITS = 0 };
typedef uint64_t host_mode;

ALWAYS_INLINE host_mode read_host_mode(void)
{
    host_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
ALWAYS_INLINE void write_host_mode(host_mode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#define IN_VECTOR_REGISTER "+w"
#else
enum { DEFAULT_HOST_MODE = 0x1f80, HOST_STATUS_BITS = 0x3f };
typedef uint32_t host_mode;

ALWAYS_INLINE host_mode read_host_mode(void)
{
    host_mode mode;
    __asm__ volatile("vstmxcsr %0" : "=m"(mode));
    return mode;
}
ALWAYS_INLINE void write_host_mode(host_mode mode) { __asm__ volatile("vldmxcsr %0" : : "m"(mode)); }
#define IN_VECTOR_REGISTER "+v"
#endif

ALWAYS_INLINE bool is_default_mode(host_mode mode) { return LIKELY((mode & ~HOST_STATUS_BITS) == DEFAULT_HOST_MODE); }

/* Gives the mode as it was. */
ALWAYS_INLINE host_mode reset_host_mode(void)
{
    host_mode callers = HVX_ASSUME_DEFAULT_FLOAT_MODE ? (host_mode)DEFAULT_HOST_MODE : read_host_mode();
    if (!is_default_mode(callers))
        write_host_mode(DEFAULT_HOST_MODE);
    return callers;
}

ALWAYS_INLINE void restore_host_mode(host_mode callers)
{
    if (!is_default_mode(callers))
        write_host_mode(callers);
}

/* Keeps whatever makes or reads these vectors on its own side of a change of mode. */
ALWAYS_INLINE void pin_vectors(void *vectors, int size)
{
    UNROLLED
    for (int i = 0; i < size / VEC_BYTES; i++) {
        vec part = load_vec((const vec *)vectors + i);
        __asm__ volatile("" : IN_VECTOR_REGISTER(part));
        store_vec((vec *)vectors + i, part);
    }
}
