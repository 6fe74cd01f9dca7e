"""Compiled GPU code takes its chances on what the profile showed. These launches then do otherwise."""

import zlib

import hexwave
import numpy as np
import pytest

KERNELS = r"""
kernel void collatz(global uint *steps, uint limit) {
    uint value = get_global_id(0) + 2, count = 0;
    do value = value & 1 ? 3 * value + 1 : value >> 1;
    while ((++count < limit) & (value != 1));
    steps[get_global_id(0)] = count;
}
/* A wave's scalar counter stops with its last lane. */
kernel void longest(global uint *trips) {
    uint own = trips[get_global_id(0)], count = 0;
#ifdef __gfx942__
    ulong saved;
    __asm volatile("s_mov_b64 %1, exec\n1: s_add_u32 %0, %0, 1\nv_cmp_lt_u32 vcc, %0, %2\ns_and_b64 exec, exec, vcc\n"
                   "s_cbranch_execnz 1b\ns_mov_b64 exec, %1" : "+s"(count), "=&s"(saved) : "v"(own) : "vcc", "scc");
#else
    uint saved;
    __asm volatile("s_mov_b32 %1, exec_lo\n1: s_add_co_u32 %0, %0, 1\nv_cmpx_lt_u32 %0, %2\n"
                   "s_cbranch_execnz 1b\ns_mov_b32 exec_lo, %1" : "+s"(count), "=&s"(saved) : "v"(own) : "scc");
#endif
    trips[get_global_id(0)] = count;
}
kernel void pick(global uint *out, global const uint *flags, global const uint *values) {
    size_t i = get_global_id(0);
    uint result = i * 3;
    if (flags[i]) result = values[i] * 5 + 1;
    out[i] = result;
}
kernel void move(global uint *to, global const uint *from) {
    size_t i = get_group_id(0) * 256 + get_local_id(0);
    to[i + 64] = from[i] + 1;
}
/* The inner loop leaves its address register alone, and the outer one does not. */
kernel void rows(global uint *out, global const uint *table, uint rounds, uint trips, uint odd_round) {
    uint place = get_local_id(0), sum = 0;
    for (uint round = 0; round < rounds; round++) {
        #pragma nounroll
        for (uint trip = 0; trip < trips; trip++) sum = sum * 3 + (table + trip * 64)[place & 1023];
        place = round == odd_round ? place * 7 : place + 64;
    }
    out[get_global_id(0)] = sum;
}
kernel void tally(global uint *out, global const uint *bins, global const uint *amounts) {
    local uint counts[256];
    size_t i = get_global_id(0);
    counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (bins[i] < 256) atomic_add(&counts[bins[i]], amounts[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = counts[get_local_id(0)];
}
__attribute__((amdgpu_flat_work_group_size(1, 1024)))
kernel void relay(global float *values, uint rounds) {
    local float ring[1024];
    uint self = get_local_id(0);
    float value = values[get_global_id(0)];
    for (uint round = 0; round < rounds; round++) {
        ring[self] = fma(value, value, -value);
        barrier(CLK_LOCAL_MEM_FENCE);
        value = ring[get_local_size(0) - 1 - self];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    values[get_global_id(0)] = value;
}
"""
ITEMS = 1 << 19
IDS = np.arange(ITEMS, dtype=np.uint32)


@pytest.fixture(scope="module", params=["gfx1201", "gfx942"])
def run(request):
    """Launches until it is compiled, requires the interpreter's results each time, and gives the first buffer."""
    interpreted, compiled = (
        hexwave.load_source(KERNELS, "cl", target=request.param, compile=mode, threads=1)
        for mode in ("never", "always")
    )

    def launch(kernel, first, *rest, block=256, items=ITEMS, is_usual=False):
        results = []
        for module in [interpreted] + 6 * [compiled]:
            out = first.copy()
            arguments = [out if argument is first else argument for argument in rest]
            stats = module.run(kernel, out, *arguments, grid=items // block, block=block, count_opcodes=True)
            results.append((zlib.crc32(out), stats.instructions, stats.opcodes))
            assert results[-1] == results[0]
        assert not is_usual or stats.compiled_instructions > stats.instructions / 2
        return out

    return launch


@pytest.mark.parametrize("limit", [61, 3])
def test_lanes_leave_a_loop_on_any_trip(run, limit):
    values, expected, running = IDS + 2, np.zeros_like(IDS), np.ones(ITEMS, bool)
    for _ in range(limit):
        values = np.where(values & 1, 3 * values + 1, values >> 1)
        expected += running
        running &= values != 1
    assert np.array_equal(run("collatz", np.zeros_like(IDS), limit, is_usual=True), expected)


def test_a_wave_keeps_the_scalars_of_its_last_trip(run):
    most = np.random.default_rng(0).integers(30, 60, ITEMS // 64, np.uint32).repeat(64)
    assert np.array_equal(run("longest", most - IDS % 16, is_usual=True), most)


def test_lanes_go_off_where_all_were_on(run):
    for share in 1, 0.999, 0.5:
        flags = (np.random.default_rng(0).random(ITEMS) < share).astype(np.uint32)
        out = run("pick", np.zeros_like(IDS), flags, IDS, is_usual=share == 1)
        assert np.array_equal(out, np.where(flags, IDS * 5 + 1, IDS * 3))


def test_a_gang_loads_before_it_stores_once_its_buffers_are_one(run):
    values = np.arange(2 * ITEMS, dtype=np.uint32)
    expected = values.reshape(-1, 256).copy()
    expected[:, 64:192] = expected[:, :128] + 1
    for source in values.copy(), values:
        out = run("move", values, source, block=128, is_usual=source is not values)
        assert np.array_equal(out, expected.ravel())


@pytest.mark.parametrize("odd_round", [99, 2])
def test_an_address_register_changes_between_loops(run, odd_round):
    rounds, trips, items = 5, 9, 1 << 16
    table = np.random.default_rng(0).integers(0, 1 << 32, 2048, np.uint32)
    places, expected = IDS[:items] % 256, np.zeros(items, np.uint32)
    for round_ in range(rounds):
        for trip in range(trips):
            expected = expected * 3 + table[trip * 64 + (places & 1023)]
        places = places * 7 if round_ == odd_round else places + 64
    out = run("rows", np.zeros_like(expected), table, rounds, trips, odd_round, items=items, is_usual=odd_round == 99)
    assert np.array_equal(out, expected)


@pytest.mark.parametrize(("bin_count", "odd_amounts"), [(256, 0), (256, 50), (257, 0)])
def test_counts_in_lds_add_each_lanes_own_amount(run, bin_count, odd_amounts):
    random = np.random.default_rng(0)
    bins, amounts = random.integers(0, bin_count, ITEMS, np.uint32), np.full(ITEMS, 3, np.uint32)
    amounts[random.integers(0, ITEMS, odd_amounts)] = 1000
    expected = np.zeros((ITEMS // 256, 257), np.uint32)
    np.add.at(expected, (IDS // 256, bins), amounts)
    out = run("tally", np.zeros_like(IDS), bins, amounts, is_usual=bin_count == 256)
    assert np.array_equal(out, expected[:, :256].ravel())


@pytest.mark.parametrize("block", [256, 1024, 320])
def test_a_barrier_waits_for_the_waves_that_miss(run, block):
    items, rounds = 5120 * 40, 5
    values = np.random.default_rng(0).integers(-1, 3, items).astype(np.float32)
    values[::9973] = np.nan
    expected = values.reshape(-1, block)
    for _ in range(rounds):
        expected = (expected * expected - expected)[:, ::-1]
    out = run("relay", values, rounds, block=block, items=items, is_usual=block == 256)
    assert np.array_equal(out, expected.ravel(), equal_nan=True)
