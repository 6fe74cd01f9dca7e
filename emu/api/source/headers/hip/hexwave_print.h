/* printf and assert, through the hostcall buffer. */
#pragma once

#include <assert.h>
#include <hexwave_grid.h>
#include <stdint.h>

namespace hexwave_hostcall
{

enum : uint64_t { PRINTF_SERVICE = 2, READY = 1, INTERRUPT = 1, TO_STDERR = 1, PART_WORDS = 7 };
/* Fields of the word that leads each part of a message. */
enum : uint64_t { BEGINS = 1, ENDS = 2, LENGTH_SHIFT = 5, LENGTH = 7 << LENGTH_SHIFT };

/* Atomics on a generic pointer would first test it against the private aperture. */
template <class T> using global = __attribute__((address_space(1))) T;

struct packet {
    uint64_t next, lanes;
    uint32_t service, control;
};

/* A link of either stack is a packet's index, under a tag that changes with each use. */
struct buffer {
    global<packet> *packets;
    global<uint64_t> (*payloads)[64][1 + PART_WORDS];
    uint64_t doorbell, free_stack, ready_stack, index_mask;
};

HEXWAVE_INLINE uint64_t pop(global<buffer> *shared, global<uint64_t> *stack)
{
    uint64_t top = __atomic_load_n(stack, __ATOMIC_ACQUIRE), below;
    do
        below = __atomic_load_n(&shared->packets[top & shared->index_mask].next, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(stack, &top, below, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE));
    return top;
}

HEXWAVE_INLINE void push(global<buffer> *shared, global<uint64_t> *stack, uint64_t link)
{
    uint64_t top = __atomic_load_n(stack, __ATOMIC_RELAXED);
    do
        __atomic_store_n(&shared->packets[link & shared->index_mask].next, top, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(stack, &top, link, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

/* Sends one part for each active lane, in a packet that the first of them handles. Returns the host's answer: the
 * leading word for the next part, or after the last, printf's result. */
static __device__ __attribute__((noinline, nodebug)) uint64_t send(uint64_t lead, const uint64_t *words, uint64_t count,
                                                                   bool is_last)
{
    auto *shared = (global<buffer> *)HEXWAVE_HOSTCALL_BUFFER;
    uint32_t lane = HEXWAVE_LANE;
    uint64_t lanes = HEXWAVE_BALLOT(true);
    bool is_first = lane == (uint32_t)__builtin_ctzll(lanes);
    uint64_t link = is_first ? pop(shared, &shared->free_stack) : 0;
    uint32_t index = __builtin_amdgcn_readfirstlane((uint32_t)(link & shared->index_mask));
    auto *header = &shared->packets[index];
    auto *payload = shared->payloads[index][lane];
    payload[0] = (lead & ~LENGTH) | count << LENGTH_SHIFT | (is_last ? ENDS : 0);
    for (uint64_t i = 0; i < count; i++)
        payload[1 + i] = words[i];
    __builtin_amdgcn_wave_barrier();
    if (is_first) {
        header->lanes = lanes;
        header->service = PRINTF_SERVICE;
        header->control = READY;
        push(shared, &shared->ready_stack, link);
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
        __builtin_amdgcn_s_sendmsg(INTERRUPT, 0);
        while (__atomic_load_n(&header->control, __ATOMIC_ACQUIRE) & READY)
            __builtin_amdgcn_s_sleep(1);
    }
    __builtin_amdgcn_wave_barrier();
    uint64_t answer = payload[0];
    __builtin_amdgcn_wave_barrier();
    if (is_first)
        push(shared, &shared->free_stack, link + shared->index_mask + 1);
    return answer;
}

HEXWAVE_INLINE uint64_t send_word(uint64_t lead, uint64_t word, bool is_last) { return send(lead, &word, 1, is_last); }

/* With its terminator, and padded to whole words. */
static __device__ __attribute__((noinline, nodebug)) uint64_t send_string(uint64_t lead, const char *text, bool is_last)
{
    for (bool ended = false; !ended;) {
        uint64_t words[PART_WORDS] = {}, size = 0;
        for (; !ended && size < sizeof words; size++) {
            ended = !text || !*text;
            words[size / 8] |= (uint64_t)(ended ? 0 : (uint8_t)*text++) << size % 8 * 8;
        }
        lead = send(lead, words, (size + 7) / 8, ended && is_last);
    }
    return lead;
}

} // namespace hexwave_hostcall

extern "C" {

/* clang turns printf into calls of the three functions that follow it. */
__device__ int printf(const char *format, ...);

__device__ __attribute__((nodebug)) uint64_t __ockl_printf_begin(uint64_t stream)
{
    return hexwave_hostcall::send_word(hexwave_hostcall::BEGINS, stream, false);
}

__device__ __attribute__((nodebug)) uint64_t __ockl_printf_append_args(uint64_t lead, uint32_t count, uint64_t w0,
                                                                       uint64_t w1, uint64_t w2, uint64_t w3,
                                                                       uint64_t w4, uint64_t w5, uint64_t w6,
                                                                       uint32_t is_last)
{
    const uint64_t words[] = {w0, w1, w2, w3, w4, w5, w6};
    return hexwave_hostcall::send(lead, words, count, is_last);
}

__device__ __attribute__((nodebug)) uint64_t __ockl_printf_append_string_n(uint64_t lead, const char *text, uint64_t,
                                                                           uint32_t is_last)
{
    return hexwave_hostcall::send_string(lead, text, is_last);
}

/* What the C library's assert calls. */
__device__ __forceinline__ __attribute__((nodebug, noreturn)) void
__assert_fail(const char *condition, const char *file, unsigned line, const char *function)
{
    using namespace hexwave_hostcall;
    uint64_t lead = send_word(BEGINS, TO_STDERR, false);
    lead = send_string(lead, "%s:%u: %s: Device-side assertion `%s' failed.\n", false);
    lead = send_word(send_string(lead, file, false), line, false);
    send_string(send_string(lead, function, false), condition, true);
    __builtin_trap();
}

__device__ __forceinline__ __attribute__((nodebug, noreturn)) void abort() { __builtin_trap(); }
}
