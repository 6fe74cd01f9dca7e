"""Many modules, kernels and allocations, and threads that share a core. No test depends on how long anything takes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import hexwave
import numpy as np
import pytest

HEXWAVE = os.environ["HEXWAVE"]
KERNELS = """
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define LOAD(at) __atomic_load_n(at, __ATOMIC_ACQUIRE)

kernel void number(global uint *to) { to[GROUP] = GROUP; }
kernel void chain(global uint *sums) {
    uint before = 0;
    if (__builtin_amdgcn_workitem_id_x()) return;
    while (GROUP && !(before = LOAD(sums + GROUP - 1))) {}
    __atomic_store_n(sums + GROUP, before + 1, __ATOMIC_RELEASE);
}
kernel void counting_chain(global uint *sums) {
    uint before = 0;
    if (__builtin_amdgcn_workitem_id_x()) return;
    for (uint tries = 0; GROUP && !(before = LOAD(sums + GROUP - 1));)
        if (++tries == 1u << 31) return;
    __atomic_store_n(sums + GROUP, before + 1, __ATOMIC_RELEASE);
}
kernel void tickets(global uint *sums) {
    if (__builtin_amdgcn_workitem_id_x()) return;
    uint ticket = __atomic_fetch_add(sums + 8000, 1, __ATOMIC_RELAXED);
    while (LOAD(sums + 8001) != ticket) {}
    sums[ticket] = ticket + 1;
    __atomic_store_n(sums + 8001, ticket + 1, __ATOMIC_RELEASE);
}
"""
PRELUDE = """
import gc, os, time, hexwave, numpy as np
def load(): return hexwave.load("k.hsaco", threads=4)
def launch(module):
    to = np.zeros(50000, np.uint32)
    module.run("number", to, grid=len(to), block=1)
    assert np.array_equal(to, np.arange(len(to)))
def tasks(): return len(os.listdir("/proc/self/task"))
"""


def build(source: str, path: Path, language: str = "cl") -> Path:
    command = ["clang-22", "-x", language, "-", "-O1", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx1201"]
    subprocess.run([*command, "-o", path], input=source.encode(), check=True)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build(KERNELS, tmp_path_factory.mktemp("scale") / "k.hsaco").parent


def run_python(folder: Path, script: str, *prefix: str) -> None:
    done = subprocess.run(
        [*prefix, sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr


def test_modules_share_threads_which_end_with_the_last(folder):
    script = """
before = tasks()
modules = [load() for _ in range(20)]
for module in modules: launch(module)
assert tasks() == before + 3
del modules
launch(module)
del module
gc.collect()
while tasks() > before: time.sleep(0.001)
launch(load())
"""
    run_python(folder, PRELUDE + script)


def test_launches_loads_and_forks_may_run_side_by_side(folder):
    script = """
from concurrent.futures import ThreadPoolExecutor
kept = load()
launch(kept)
with ThreadPoolExecutor(3) as others:
    launches = [others.submit(lambda: launch(load())) for _ in range(30)]
    for _ in range(5):
        if (child := os.fork()) == 0:
            launch(kept)
            os._exit(tasks() != 4)
        assert os.waitpid(child, 0)[1] == 0
    for each in launches: each.result()
"""
    run_python(folder, PRELUDE + script)


@pytest.mark.parametrize(("kernel", "grid"), [("chain", 8000), ("counting_chain", 400), ("tickets", 3000)])
def test_a_worker_that_waits_gives_up_its_core(folder, kernel, grid):
    """Spinning until the system takes the core away would run dozens of times the instructions. So would starting more
    workgroups meanwhile, which a long launch has more chances to do."""
    counts = []
    words = f"run k.hsaco --kernel {kernel} --grid {grid} --block 256 --arg out:sums.npy:u32:8002 --stats stats.json"
    for threads in 1, 2, 3:
        core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        subprocess.run([*core, HEXWAVE, *words.split(), "--threads", str(threads)], cwd=folder, check=True)
        assert np.array_equal(np.load(folder / "sums.npy")[:grid], np.arange(1, grid + 1))
        counts.append(json.loads((folder / "stats.json").read_text())["instructions"])
    assert max(counts) < 10 * counts[0]


def test_each_of_many_kernels_is_found_by_either_name(tmp_path):
    names = [f"k{'_' * (n % 20)}{n}" for n in range(100)]
    overloadable = "__attribute__((overloadable))"
    source = "".join(
        f"{overloadable * (n % 2)} kernel void {name}(global int *to) {{ *to = {n}; }}\n"
        for n, name in enumerate(names)
    )
    module, to = hexwave.load(build(source, tmp_path / "many.hsaco")), np.zeros(1, np.int32)
    for n, name in enumerate(names):
        module.run(name, to, block=1)
        assert to[0] == n
    with pytest.raises(hexwave.BadInput, match="has no kernel 'k1'"):
        module.run("k1", to, block=1)


def test_many_hip_allocations_keep_their_own_bytes(folder):
    script = """
import ctypes
from ctypes import byref, c_int, c_void_p
hip = ctypes.CDLL("libamdhip64.so.7")
places, word = [c_void_p() for _ in range(20000)], c_int()
for n, place in enumerate(places):
    assert hip.hipMalloc(byref(place), 4) == 0 and hip.hipMemcpyHtoD(place, byref(c_int(n)), 4) == 0
for place in places[::2]:
    assert hip.hipFree(place) == 0
for n, place in enumerate(places):
    assert (hip.hipMemcpyDtoH(byref(word), place, 4) == 0 and word.value == n) if n % 2 else hip.hipFree(place) != 0
"""
    run_python(folder, script, HEXWAVE, "exec")
