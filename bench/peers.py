"""Times one workload under hexwave and under its peer, and checks that they agree."""

import ctypes
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scripts.tables.workloads import BLOCK, Workload

ROOT = Path(__file__).resolve().parents[1]
HEXWAVE = Path(os.environ.get("HEXWAVE", ROOT / "build/hexwave")).resolve()
CLANG = "clang-22"
REPEATS = 5
QEMU_REPEATS = 2

Words = NDArray[np.uint32]
Environment = dict[str, str]


@dataclass(frozen=True)
class Seconds:
    interpreted: float
    cold: float  # with default settings and an empty cache
    warm: float  # likewise, after a run with `--compile always`


@dataclass(frozen=True)
class Comparison:
    name: str
    peer: str
    seconds: Seconds
    peer_seconds: float

    def ratio(self, seconds: float) -> float:
        """How many times as fast as QEMU that is, or how many times as long as any other peer."""
        return self.peer_seconds / seconds if self.peer == "QEMU" else seconds / self.peer_seconds


def best_of(repeats: int, measure: Callable[[], float]) -> float:
    return min(measure() for _ in range(repeats))


def time_tiers(measure: Callable[[Environment], float], result: Path) -> Seconds:
    """Every run must leave the same `result`."""
    results = set()

    def once(mode: str, cache: str | None = None) -> float:
        folder = cache or tempfile.mkdtemp(dir=result.parent)
        seconds = measure(os.environ | {"HEXWAVE_COMPILE": mode, "HEXWAVE_CACHE_DIR": folder})
        results.add(result.read_bytes())
        return seconds

    filled = tempfile.mkdtemp(dir=result.parent)
    once("always", filled)
    rounds = [(once("never"), once("auto"), once("auto", filled)) for _ in range(REPEATS)]
    if len(results) > 1:
        raise SystemExit("hexwave's tiers give different results")
    return Seconds(*(min(times) for times in zip(*rounds, strict=True)))


def thread_seconds(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return time.thread_time() - start


def process_seconds(command: list[str | Path], source: Path, result: Path, env: Environment | None = None) -> float:
    with source.open("rb") as stdin, result.open("wb") as stdout:
        _, status, usage = os.wait4(subprocess.Popen(command, stdin=stdin, stdout=stdout, env=env).pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def aligned_words(count: int) -> Words:
    raw = np.zeros(count + 32, np.uint32)
    return raw[-raw.ctypes.data % 128 // 4 :][:count]


def inputs_for(workload: Workload) -> Words:
    random, inputs = np.random.default_rng(0), aligned_words(2 * workload.words)
    if workload.floats:
        inputs[:] = random.random(inputs.size, np.float32).view(np.uint32)
    else:
        inputs[:] = random.integers(0, 1 << 32, inputs.size, np.uint32)
    return inputs.reshape(2, -1)


def require(agree: object, workload: Workload) -> None:
    if not agree:
        raise SystemExit(f"{workload.name}: hexwave and its peer give different results")


def run_on_gpu(workload: Workload, target: str, inputs: Words, work: Path) -> tuple[Words, Seconds]:
    flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-O2", "-ffp-contract=off"]
    flags += workload.flags
    subprocess.run([CLANG, *flags, workload.path, "-o", work / "kernel"], check=True)
    return run_kernel(workload, f"--grid {workload.items // BLOCK} --block {BLOCK} --threads 1", inputs, work)


def run_kernel(workload: Workload, options: str, inputs: Words, work: Path) -> tuple[Words, Seconds]:
    """The result, and the time of execution alone on one thread."""
    inputs[0].tofile(work / "a")
    inputs[1].tofile(work / "b")
    options += f" --stats stats.json --arg out:out:u32:{workload.words} --arg in:a --arg in:b"

    def once(env: Environment) -> float:
        subprocess.run([HEXWAVE, "run", "kernel", *options.split()], cwd=work, env=env, check=True)
        return float(json.loads((work / "stats.json").read_text())["seconds"])

    seconds = time_tiers(once, work / "out")
    return np.fromfile(work / "out", np.uint32), seconds


def run_natively(workload: Workload, contraction: str, inputs: Words, work: Path) -> tuple[Words, float]:
    out, built = aligned_words(workload.words), work / f"{workload.name}.so"
    flags = ["-O3", "-march=native", "-mprefer-vector-width=512", f"-ffp-contract={contraction}", "-shared", "-fPIC"]
    subprocess.run([CLANG, *flags, "-w", *workload.flags, workload.path, "-o", built], check=True)
    native = ctypes.CDLL(str(built)).workload
    arguments = [*(ctypes.c_void_p(array.ctypes.data) for array in (out, *inputs)), workload.items]
    native(*arguments)
    return out.copy(), best_of(REPEATS, lambda: thread_seconds(lambda: native(*arguments)))


def beside_native(workload: Workload, target: str, work: Path) -> Comparison:
    inputs = inputs_for(workload)
    out, native_seconds = run_natively(workload, "off", inputs, work)
    result, seconds = run_on_gpu(workload, target, inputs, work)
    require(np.array_equal(result, out), workload)
    return Comparison(workload.name, "native", seconds, native_seconds)


def beside_host_floats(workload: Workload, work: Path) -> Comparison:
    """qfloat, which QEMU's releases cannot run, beside the same arithmetic in the host's fused multiply-adds."""
    inputs = inputs_for(workload)
    out, native_seconds = run_natively(workload, "fast", inputs, work)
    flags = ["--target=hexagon", f"-mcpu={workload.target}", "-mhvx", "-mhvx-qfloat", "-O2", "-ffreestanding", "-c"]
    subprocess.run([CLANG, *flags, *workload.flags, workload.path, "-o", work / "kernel"], check=True)
    result, seconds = run_kernel(workload, "--kernel workload", inputs, work)
    require(np.allclose(result.view(np.float32), out.view(np.float32), rtol=1e-4), workload)
    return Comparison(workload.name, "host floats", seconds, native_seconds)


def beside_blas(workload: Workload, work: Path) -> Comparison:
    """An fp8 or f16 product beside NumPy's f32 product of the same matrices."""
    inputs, side = inputs_for(workload), round(workload.macs ** (1 / 3))
    if workload.name.endswith("fp8"):
        codes = inputs.view(np.uint8).astype(np.uint16) & 0xBF
        values = ((codes & 0x80) << 8 | (codes & 0x7F) << 7).view(np.float16) * np.float16(256)
    else:
        values = (inputs.view(np.uint16) & 0x9FFF | 0x2000).view(np.float16)
    a, b = values[:, : side * side].reshape(2, side, side).astype(np.float32)
    product = np.zeros_like(a)
    blas_seconds = best_of(REPEATS, lambda: thread_seconds(lambda: np.matmul(a, b.T, out=product)))
    result, seconds = run_on_gpu(workload, workload.target, inputs, work)
    require(np.allclose(result.view(np.float32), product.ravel(), atol=1e-2), workload)
    return Comparison(workload.name, "OpenBLAS", seconds, blas_seconds)


def beside_qemu(workload: Workload, work: Path) -> Comparison:
    """CPU time of the whole process, for both."""
    flags = ["--target=hexagon-unknown-linux-musl", "-mv67", "-mhvx", "-mhvx-length=128b", "-O2", "-fno-pic"]
    flags += ["-ffreestanding", "-nostdlib", "-static", "-fuse-ld=lld", f"-DWORDS={workload.words}", *workload.flags]
    program, source = work / "program", work / "inputs"
    subprocess.run([CLANG, *flags, ROOT / "bench/hexagon_main.c", workload.path, "-o", program], check=True)
    inputs_for(workload).tofile(source)
    qemu_seconds = best_of(QEMU_REPEATS, lambda: process_seconds(["qemu-hexagon", program], source, work / "theirs"))
    ours = work / "ours"
    seconds = time_tiers(lambda env: process_seconds([HEXWAVE, "run", program], source, ours, env), ours)
    require(ours.read_bytes() == (work / "theirs").read_bytes(), workload)
    return Comparison(workload.name, "QEMU", seconds, qemu_seconds)


def beside_intrinsics(workload: Workload, compiler: str, work: Path) -> Comparison:
    """The same source built for the host, with the flags that pkg-config gives. Execution alone, for both."""
    package = HEXWAVE.parent / "bindings/hvx/hexwave-hvx.pc"
    flags = subprocess.check_output(["pkg-config", "--cflags-only-other", package], text=True).split()
    flags += ["-isystem", str(HEXWAVE.parent / "include/hexwave/hvx"), "-O2", "-shared", "-fPIC"]
    built = work / f"{workload.name}-{compiler}.so"
    subprocess.run([compiler, *flags, workload.path, "-o", built], check=True)
    inputs, out, native = inputs_for(workload), aligned_words(workload.words), ctypes.CDLL(str(built)).workload
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in (out, *inputs)]
    native(*pointers)
    flags = ["--target=hexagon", f"-mcpu={workload.target or 'hexagonv67'}", "-mhvx", "-mhvx-length=128b"]
    flags += ["-O2", "-ffreestanding", "-c"]
    subprocess.run([CLANG, *flags, workload.path, "-o", work / "kernel"], check=True)
    result, seconds = run_kernel(workload, "--kernel workload", inputs, work)
    require(np.array_equal(result, out), workload)
    native_seconds = best_of(REPEATS, lambda: thread_seconds(lambda: native(*pointers)))
    return Comparison(workload.name, compiler, seconds, native_seconds)


def latencies(work: Path) -> dict[str, float]:
    """Of a kernel that does next to nothing."""
    (work / "trivial.cl").write_text("kernel void k(global int *out) { out[__builtin_amdgcn_workitem_id_x()] = 1; }")
    flags = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1250", "-nogpulib", "-O2"]
    subprocess.run([CLANG, *flags, "trivial.cl", "-o", "trivial"], cwd=work, check=True)
    library: list[str | Path] = [f"-I{ROOT}/emu/include", f"-L{HEXWAVE.parent}", f"-Wl,-rpath,{HEXWAVE.parent}"]
    subprocess.run([CLANG, "-O2", ROOT / "bench/launch_latency.c", *library, "-lhexwave"], cwd=work, check=True)

    def whole_process() -> float:
        start = time.perf_counter()
        subprocess.run([HEXWAVE, "run", "trivial", "--block", "64", "--arg", "out:out:i32:64"], cwd=work, check=True)
        return time.perf_counter() - start

    return {
        "hexwave run, as a whole process": best_of(50, whole_process),
        "a launch through the C API": float(subprocess.check_output([work / "a.out", "trivial"], cwd=work)),
    }
