"""128 KiB is a thread's stack under musl, and usual in thread pools."""

import os
import resource
import subprocess
import sys

import pytest

STACK = 128 << 10
SOURCES = {
    "gpu.cl": """
typedef float float8 __attribute__((ext_vector_type(8)));
typedef short short8 __attribute__((ext_vector_type(8)));
kernel void k(global float8 *x) {
    int self = __builtin_amdgcn_workitem_id_x();
    float8 sum = x[self];
    for (int i = 1; i < 8; i++) sum.x += sum[i] * sum[8 - i];
    volatile int unset;
    sum.y = unset & 0xff & self >> 8;
    short8 bits = __builtin_convertvector(sum, short8);
    x[self] = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(bits, bits, sum);
}
""",
    "dsp.c": """
typedef int vector __attribute__((vector_size(128)));
void k(vector *x) { for (int i = 0; i < 7; i++) x[i + 1] += x[i] + (x[i] >> 3); }
""",
}
FLAGS = {
    "gpu.cl": "--target=amdgcn-amd-amdhsa -mcpu=gfx1201 -nogpulib",
    "dsp.c": "--target=hexagon -mv68 -mhvx",
}


@pytest.fixture(scope="module", params=SOURCES)
def binary(request, tmp_path_factory):
    source = tmp_path_factory.mktemp("code") / request.param
    source.write_text(SOURCES[request.param])
    built = source.with_suffix(".o")
    subprocess.run(["clang-22", *FLAGS[request.param].split(), "-O2", "-g", "-c", source, "-o", built], check=True)
    return built


def run_on_small_stack(folder, *words):
    done = subprocess.run(
        [os.environ["HEXWAVE"], *words],
        cwd=folder,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (STACK, STACK)),
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("options", ["", "--host scalar", "--check", "--trace", "--profile --callgrind calls"])
def test_the_command_runs(binary, tmp_path, options):
    block = ["--block", "32"] if binary.stem == "gpu" else []
    run_on_small_stack(tmp_path, "run", binary, *block, "--arg", "out:x.bin:u8:1024", *options.split())


@pytest.mark.parametrize("target", ["gfx1250", "hexagonv79"])
def test_the_fuzzer_runs(tmp_path, target):
    run_on_small_stack(tmp_path, "fuzz", "--target", target, "--cases", "3000")


THREAD = """
import sys, threading, hexwave, numpy as np
from concurrent.futures import ThreadPoolExecutor
def work():
    for check in False, True:
        geometry = {"block": 32} if sys.argv[1].endswith("gpu.o") else {}
        hexwave.load(sys.argv[1]).run("k", np.zeros(256, np.float32), check=check, **geometry)
threading.stack_size(int(sys.argv[2]))
ThreadPoolExecutor().submit(work).result()
"""


def test_python_runs_in_a_small_thread(binary):
    assert subprocess.run([sys.executable, "-c", THREAD, binary, str(STACK)]).returncode == 0
