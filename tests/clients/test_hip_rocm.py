"""HIP programs on AMD's own runtime, over the stand-in for libhsa-runtime64."""

import json
import os
import subprocess
import sys

import pytest
from rocm import HEXWAVE, ROCM, build

TARGETS = ("gfx90a", "gfx942", "gfx1100", "gfx1201")
# Worked out from the source of rocm_features.hip.
FEATURES = {
    "graph": "0 10 110 1110",
    "pool": "42 4096",
    "pitched": "512 0 512 0 512 0 512 0",
    "large_copies": "1 16",
    "heap": f"{32 * sum(range(10))} {32 * sum(range(10000))}",
    "waits_for_host": "hipErrorNotReady 5 42",
    "waits_for_stream": "10",
    "ordered_streams": "hipErrorNotReady 42 1",
    "cooperative": "1",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    assert (ROCM / "lib/libamdhip64.so").exists(), "run `scripts/install-packages clients`"
    folder = tmp_path_factory.mktemp("rocm")
    build(folder, "rocm_features.hip", "features", f"--offload-arch={','.join(TARGETS)}", "-lhiprtc", rocm=ROCM)
    build(folder, "program.hip", "program", "--offload-arch=gfx1100,gfx1250", rocm=ROCM)
    source = "kernel void add(global int *to, int value) { *to += value; }"
    command = ["clang-22", "-xcl", "-", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-O2", "-oadd.co"]
    subprocess.run(command, cwd=folder, input=source, text=True, check=True)
    return folder


def execute(folder, *words, runtime="hsa"):
    command = [HEXWAVE, "exec", "--runtime", runtime, *words]
    environment = os.environ | {"GPU_MAX_HW_QUEUES": "32"}  # streams that share a queue cannot wait for one another
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)


def run_program(folder, *options, fault=(), runtime="hsa"):
    return execute(folder, "--target", "gfx1100", *options, "./program", "add.co", *fault, runtime=runtime)


@pytest.mark.parametrize(
    "options",
    [f"--target {target}" for target in TARGETS]
    + ["--threads 1", "--threads 5", "--host scalar", "--compile always", "--check", "--check --target gfx942"],
)
def test_features(folder, options):
    done = execute(folder, *options.split(), "./features", *FEATURES)
    lines, expected = [line.strip() for line in done.stdout.splitlines()], list(FEATURES.values())
    if "gfx90a" in options:  # its grid barrier is a unit that hexwave lacks, so the agent offers no such launches
        assert "hipErrorLaunchFailure" in lines[-1] and lines[:-1] == expected[:-1], done.stderr
    else:
        assert (done.returncode, lines) == (0, expected), done.stderr


def test_hiprtc_and_occupancy(folder):
    """A compute unit of gfx942 holds 32 waves of 64 lanes, and has 64 KiB of LDS."""
    done = execute(folder, "--target", "gfx942", "./features", "compiled", "occupancy")
    assert done.stdout.splitlines() == [str(sum(range(100))), f"{32 * 64 // 256} {65536 // 20000}"], done.stderr


@pytest.mark.parametrize("threads", ["1", "3"])
def test_no_line_is_lost_when_waves_outnumber_the_hostcall_packets(folder, threads):
    done = execute(folder, "--threads", threads, "./features", "chatter")
    assert sorted(map(int, done.stdout.split())) == list(range(2000)), done.stderr


def test_both_runtimes_give_the_same_output_and_statistics(folder):
    runs = []
    for runtime in "hip", "hsa":
        done = run_program(folder, "--stats", "stats.json", runtime=runtime)
        assert done.returncode == 0, done.stderr
        stats = json.loads((folder / "stats.json").read_text())
        # The last line has the error for too wide a block, which HIP 6.3 gives another name.
        runs.append((done.stdout.splitlines()[:-1], stats["target"], stats["instructions"], stats["opcodes"]))
    assert runs[0] == runs[1] and "device says 7 and hello" in runs[0][0]


def test_amds_runtime_answers_as_the_stand_in_for_it_does(folder):
    """test_hip.py holds the stand-in to the same program."""
    build(folder, "runtime.hip", "runtime", "-DON_HIP_6_3", rocm=ROCM)
    done = execute(folder, "./runtime", "add.co")
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr


@pytest.mark.parametrize(
    ("options", "fault", "status", "words"),
    [
        ([], "overrun", 139, ["weigh", "(device memory), 400 bytes", "just past its end"]),
        ([], "assert", 133, ["value >= 0", "speak"]),
        (["--check"], "race", 1, ["data race", "1 launch had findings"]),
        (["--max-instructions", "10"], "", 124, ["limit of 10 instructions"]),
    ],
)
def test_faults_findings_and_limits(folder, options, fault, status, words):
    done = run_program(folder, *options, fault=[fault])
    assert done.returncode == status and all(word in done.stderr for word in words), done.stderr


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("./features heap_overrun", 139, "4194304 bytes"),
        ("--timeout 0.2 ./features endless", 124, "rally"),
        ("./features shared_with_another_process", 2, "hsa_amd_ipc_memory_create is not supported"),
        ("--target gfx1030 ./features graph", 2, "--offload-arch=gfx1030"),
        ("./program add.co", 134, "too old for gfx1250"),
    ],
)
def test_what_cannot_finish_says_why(folder, command, status, words):
    done = execute(folder, *command.split())
    assert done.returncode == status and words in done.stderr, done.stderr


def test_a_constructor_runs_once(folder):
    (folder / "once.hip").write_text(
        """#include <hip/hip_runtime.h>
        __attribute__((constructor)) __device__ void greet() { printf("constructed\\n"); }
        __global__ void speak() { printf("launched\\n"); }
        int main() { speak<<<1, 1>>>(); return hipDeviceSynchronize(); }"""
    )
    build(folder, folder / "once.hip", "once", "-fgpu-allow-device-init", rocm=ROCM)
    assert execute(folder, "./once").stdout == "constructed\nlaunched\n"


def test_a_program_that_has_the_other_stand_in_is_refused(folder):
    build(folder, "host_flag.hip", "unlinked")
    done = execute(folder, "./unlinked", "plain")
    assert done.returncode == 2 and "needs AMD's libamdhip64" in done.stderr


LOAD_AND_UNLOAD = f"""
import ctypes, _ctypes
hip, memory = ctypes.CDLL("{ROCM}/lib/libamdhip64.so"), ctypes.c_void_p()
hsa = ctypes.CDLL("{ROCM}/lib/libhsa-runtime64.so")
assert hsa._handle == ctypes.CDLL("libhsa-runtime64.so.1")._handle
print(hip.hipMalloc(ctypes.byref(memory), 64), hip.hipMemsetAsync(memory, 1, 64, None))
_ctypes.dlclose(hip._handle)
print("libamdhip64" in open("/proc/self/maps").read())
"""


def test_a_program_that_opens_and_closes_the_libraries_itself(folder):
    done = execute(folder, sys.executable, "-c", LOAD_AND_UNLOAD)
    assert (done.returncode, done.stdout) == (0, "0 0\nTrue\n"), done.stderr
