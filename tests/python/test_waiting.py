"""Workgroups that wait for one another."""

import os
import subprocess
import threading

import hexwave
import numpy as np
import pytest

KERNELS = """
#define ARRIVE(count) __atomic_add_fetch(count, 1, __ATOMIC_ACQ_REL)
#define LOAD(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)

kernel void meet(global uint *count) {
    if (get_local_id(0) == 0)
        for (uint seen = ARRIVE(count); seen < get_num_groups(0);) seen = LOAD(count);
    barrier(CLK_GLOBAL_MEM_FENCE);
}
kernel void meet_together(global uint *count) {
    local uint seen;
    if (get_local_id(0) == 0) ARRIVE(count);
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) seen = atomic_add(count, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (seen < get_num_groups(0));
}
kernel void meet_by_plain_loads(global uint *count) {
    if (get_local_id(0) == 0) ARRIVE(count);
    while (*count < get_num_groups(0)) __asm volatile("" ::: "memory");
}
kernel void count_up(global uint *count) {
    if (get_group_id(0) == 0)
        while (LOAD(count) >> 20 == 0) {}
    else
        while (LOAD(count) >> 20 == 0) atomic_inc(count);
}
kernel void await_flag(global uint *flag) { while (!LOAD(flag)) {} }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("waiting")
    (folder / "k.cl").write_text(KERNELS)
    return folder


def launch(folder, kernel, options):
    words = f"run k.cl --target gfx1201 --kernel {kernel} --arg out:count.npy:u32:1 {options}".split()
    return subprocess.run([os.environ["HEXWAVE"], *words], cwd=folder, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("kernel", "grid", "options"),
    [
        ("meet", 2048, "--threads 1"),
        ("meet", 2048, "--threads 3"),
        ("meet", 400, "--check"),
        ("meet", 400, "--trace-count 1"),
        ("meet_together", 400, "--threads 1"),
        ("meet_by_plain_loads", 400, "--threads 2"),
    ],
)
def test_a_grid_that_a_device_holds_can_meet(folder, kernel, grid, options):
    done = launch(folder, kernel, f"--grid {grid} --block 256 {options}")
    assert done.returncode == 0, done.stderr
    assert np.load(folder / "count.npy")[0] == grid


@pytest.mark.parametrize(("kernel", "threads"), [("meet", 3), ("meet_together", 1)])
def test_a_larger_one_stops_with_the_cause(folder, kernel, threads):
    done = launch(folder, kernel, f"--grid 100000 --block 256 --threads {threads}")
    assert done.returncode == 133
    assert "workgroups cannot start" in done.stderr and kernel in done.stderr


def test_a_spin_is_no_deadlock_while_memory_changes(folder):
    done = launch(folder, "count_up", "--grid 2 --block 1 --threads 2")
    assert done.returncode == 0, done.stderr


def test_a_spin_waits_for_the_host_but_not_for_ever():
    module, flag = hexwave.load_source(KERNELS, "cl"), np.zeros(1, np.uint32)
    with pytest.raises(hexwave.Trapped, match="give a timeout"):
        module.run("await_flag", flag, grid=3, block=64)
    threading.Timer(0.3, flag.fill, [1]).start()
    module.run("await_flag", flag, grid=3, block=64, timeout=300)
