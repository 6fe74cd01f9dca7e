"""What the fuzzer cannot see of compiled GPU code: whole launches, their limits, and code that outlives its hints."""

import re

import hexwave
import numpy as np
import pytest

KERNELS = """
kernel void product(global float *c, global const float *a, global const float *b, uint n) {
    local float left[16][16], right[16][16];
    uint x = get_local_id(0), y = get_local_id(1);
    size_t row = get_global_id(1), column = get_global_id(0);
    float sum = 0;
    for (uint k = 0; k < n; k += 16) {
        left[y][x] = a[row * n + k + x];
        right[y][x] = b[(k + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 16; i++) sum = fma(left[y][i], right[i][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
kernel void scale(global float *y, global const float *x, float a, uint stride) {
    size_t i = get_global_id(0);
    y[i] = fma(a, x[i * stride], y[i]);
}
kernel void endless(global uint *out) {
    uint state = get_global_id(0) | 1;
    while (state) state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    out[0] = state;
}
/* It lacks a barrier between its load and its store. */
kernel void shift(global uint *out) {
    local uint values[129];
    uint self = get_local_id(0);
    values[self] = self;
    barrier(CLK_LOCAL_MEM_FENCE);
    values[self + 1] = values[self] * 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = values[self + 1];
}
"""
ITEMS = 1 << 20


def load(compile, target="gfx1201"):
    return hexwave.load_source(KERNELS, "cl", target=target, compile=compile, threads=1)


@pytest.fixture(scope="module")
def tiers():
    return load("never"), load("always")


def scale(module, x, y, a=2, stride=1):
    return module.run("scale", y, x, a, stride, grid=ITEMS // 256, block=256)


@pytest.mark.parametrize("target", ["gfx1201", "gfx942"])
def test_both_tiers_give_one_product_and_the_same_counts(target):
    a, b = np.random.default_rng(0).integers(-8, 8, (2, 256, 256)).astype(np.float32)
    stats = []
    for module in load("never", target), load("always", target):
        c = np.zeros_like(a)
        stats.append(module.run("product", c, a, b, 256, grid=(16, 16), block=(16, 16), count_opcodes=True))
        assert np.array_equal(c, a @ b)
    interpreted, compiled = stats
    assert (compiled.instructions, compiled.opcodes) == (interpreted.instructions, interpreted.opcodes)
    assert interpreted.compiled_instructions == 0
    assert compiled.compiled_instructions > compiled.instructions / 2


def test_code_is_compiled_again_for_other_strides_and_for_nans(tiers):
    x = np.arange(3 * ITEMS, dtype=np.float32)
    for stride in 1, 3, 3:
        y = np.ones(ITEMS, np.float32)
        stats = scale(tiers[1], x, y, stride=stride)
        assert np.array_equal(y, 2 * x[::stride][:ITEMS] + 1)
    assert stats.compiled_instructions > 0.9 * stats.instructions
    for _ in range(2):
        y = np.full(ITEMS, 0x7FC00123, np.uint32).view(np.float32)
        stats = scale(tiers[1], np.zeros(ITEMS, np.float32), y, a=np.inf)
        assert (y.view(np.uint32) == 0xFFC00000).all()  # the invalid product's, and not the addend's
    assert stats.compiled_instructions > 0.9 * stats.instructions


def test_an_overrun_is_reported_alike(tiers):
    reports = []
    for module in tiers:
        with pytest.raises(hexwave.Error) as caught:
            scale(module, np.zeros(ITEMS - 77, np.float32), np.zeros(ITEMS, np.float32))
        reports.append(re.sub(r"0x[0-9a-f]{9,}|hexwave-\w+/", "", str(caught.value)))
    assert reports[0] == reports[1]
    assert "workgroup (4095,0,0), wave 5, lane 19" in reports[0]


@pytest.mark.parametrize("limit", [{"max_instructions": 30_000_000}, {"timeout": 1}])
def test_a_limit_stops_a_compiled_loop(tiers, limit):
    with pytest.raises(hexwave.Error) as caught:
        tiers[1].run("endless", np.zeros(1, np.uint32), block=256, **limit)
    assert caught.value.status == 124


def test_a_gang_loads_before_it_stores_in_both_tiers(tiers):
    for module in tiers:
        out = np.zeros(ITEMS, np.uint32)
        module.run("shift", out, grid=ITEMS // 128, block=128)
        stats = module.run("shift", out, grid=ITEMS // 128, block=128)
        assert np.array_equal(out, np.arange(ITEMS) % 128 * 3)
    assert stats.compiled_instructions > stats.instructions / 2


def test_the_default_uses_what_is_cached_and_compiles_nothing_small(tiers):
    x = np.ones(ITEMS, np.float32)
    scale(tiers[1], x, np.zeros_like(x))
    warm = scale(load("auto"), x, np.zeros_like(x))
    assert warm.compiled_instructions > warm.instructions / 2
    cold = scale(load("auto", "gfx1100"), x, np.zeros_like(x))
    assert (warm.compile_seconds, cold.compile_seconds, cold.compiled_instructions) == (0, 0, 0)
