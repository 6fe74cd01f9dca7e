"""Workgroups on several threads, through the command, so that a TSan build can run these too."""

import os
import subprocess

import numpy as np
import pytest

KERNELS = """
kernel void tally(global uint *bins, global float *roots) {
    local uint counts[64];
    uint self = get_local_id(0), value = get_global_id(0) * 2654435761u;
    counts[self] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[value >> 26]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[self], counts[self]);
    roots[get_global_id(0)] = floor(sqrt((float)get_global_id(0) + 0.5f));
    if (self == 0 && get_group_id(0) % 1024 == 0) printf("group\\n");
}
kernel void stray(global uint *bins, global float *roots) {
    if (get_group_id(0) > 2000) roots[get_global_id(0) + get_global_size(0)] = 1;
}
kernel void endless(volatile global uint *bins, global float *roots) { while (!bins[0]) {} }
"""
GROUPS = 4096


def launch(folder, kernel, threads, *options):
    (folder / "k.cl").write_text(KERNELS)
    words = f"run k.cl --kernel {kernel} --grid {GROUPS} --block 64 --threads {threads} --stats stats.json"
    words += f" --arg out:bins.npy:u32:64 --arg out:roots.npy:f32:{64 * GROUPS}"
    return subprocess.run([os.environ["HEXWAVE"], *words.split(), *options], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(("threads", "mode"), [(1, "never"), (2, "auto"), (7, "never"), (7, "always")])
def test_any_number_of_threads_gives_the_same_result(tmp_path, threads, mode):
    done = launch(tmp_path, "tally", threads, "--compile", mode)
    assert (done.returncode, done.stdout) == (0, "group\n" * 4), done.stderr
    items = np.arange(64 * GROUPS, dtype=np.uint32)
    assert np.array_equal(np.load(tmp_path / "bins.npy"), np.bincount(items * np.uint32(2654435761) >> 26))
    assert np.array_equal(np.load(tmp_path / "roots.npy"), np.floor(np.sqrt(items + 0.5)))


def test_a_fault_or_a_limit_stops_every_thread(tmp_path):
    assert launch(tmp_path, "stray", 4).returncode == 139
    assert launch(tmp_path, "endless", 4, "--max-instructions", "3000000").returncode == 124
