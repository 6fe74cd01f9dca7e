"""Fences and atomics between launches that run side by side on shared arrays."""

from concurrent.futures import ThreadPoolExecutor

import hexwave
import numpy as np
import pytest

KERNELS = """
#define LOAD(at) __scoped_atomic_load_n(at, __ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE)
#define STORE(at, value) __scoped_atomic_store_n(at, value, __ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE)

kernel void count(global uint *counts, global float *sums, uint self) {
    __builtin_amdgcn_global_atomic_fadd_f32(&sums[get_local_id(0)], 1.0f);
    atomic_inc(&counts[0]);
    atomic_inc(&counts[1 + get_local_id(0)]);
}
kernel void dekker(global uint *flags, global uint *seen, uint rounds, uint self) {
    for (uint round = 1; round < rounds; round++) {
        STORE(&flags[32 * self], round);
        seen[self * rounds + round] = LOAD(&flags[32 * !self]);
    }
}
kernel void halves(global ulong *word, global uint *torn, uint rounds, uint self) {
    for (uint round = 1; round < rounds; round++) {
        if (self) {
            STORE(word, round * 0x100000001ul);
        } else {
            ulong value = LOAD(word);
            *torn += (uint)value != value >> 32;
        }
    }
}
"""


def side_by_side(target, host, kernel, *arguments, **geometry):
    modules = [hexwave.load_source(KERNELS, "cl", target=target, host=host, threads=1) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda self: modules[self].run(kernel, *arguments, np.uint32(self), **geometry), range(2)))


def test_no_update_is_lost():
    counts, sums, groups = np.zeros(33, np.uint32), np.zeros(32, np.float32), 200_000
    side_by_side("gfx1201", "auto", "count", counts, sums, grid=groups, block=32)
    assert counts.tolist() == [2 * 32 * groups] + [2 * groups] * 32
    assert sums.tolist() == [2 * groups] * 32


@pytest.mark.parametrize(("target", "host"), [("gfx1100", "auto"), ("gfx1250", "auto"), ("gfx1201", "scalar")])
def test_two_launches_cannot_each_miss_the_other_s_store(target, host):
    rounds = 400_000 if host == "auto" else 40_000
    seen = np.zeros((2, rounds), np.uint32)
    side_by_side(target, host, "dekker", np.zeros(64, np.uint32), seen, np.uint32(rounds), block=1)
    own = np.arange(1, rounds)
    unseen = seen[0, own] + 1
    made = unseen < rounds
    assert np.all(seen[1, unseen[made]] >= own[made])


def test_a_64_bit_atomic_load_is_not_torn():
    torn = np.zeros(1, np.uint32)
    side_by_side("gfx1201", "auto", "halves", np.zeros(1, np.uint64), torn, np.uint32(1_000_000), block=1)
    assert torn[0] == 0
