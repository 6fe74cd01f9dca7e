"""What an AMDGPU file, and Triton's files beside it, say of how it is to run."""

import json
import subprocess
from pathlib import Path

import hexwave
import numpy as np
import pytest
from test_command import call
from test_command import hexwave as command

pytestmark = pytest.mark.usefixtures("scratch")

KEYWORDS = """
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
"""
HIP = ["clang-22", "-x", "hip", "-O1", "-nogpuinc", "-nogpulib", "-fhip-new-launch-api"]


def build_opencl(source, target, *flags):
    Path("source.cl").write_text(source)
    options = ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-O1", *flags]
    subprocess.run(["clang-22", *options, "source.cl", "-o", "k.hsaco"], check=True)
    return "k.hsaco"


def result_of(module, kernel=None, **options):
    out = np.zeros(1, np.int32)
    module.run(kernel, out, block=1, **options)
    return out[0]


@pytest.mark.parametrize(
    "flags",
    [["-Wl,--pack-dyn-relocs=relr"], ["-Wl,--pack-dyn-relocs=android"], ["-c", "-Wa,--crel,--allow-experimental-crel"]],
)
def test_packed_relocations_are_refused(flags):
    source = "global int datum, *global pointer = &datum; kernel void k(global int *out) { *out = pointer == &datum; }"
    plain = ["-cl-std=CL2.0", "-fvisibility=hidden"]
    assert result_of(hexwave.load(build_opencl(source, "gfx1201", *plain))) == 1
    with pytest.raises(hexwave.BadInput, match="packed relocations"):
        hexwave.load(build_opencl(source, "gfx1201", *plain, *flags))


@pytest.mark.parametrize("linked", [False, True])
def test_constructors_run_once_in_order_before_globals_are_filled(linked):
    Path("k.hip").write_text(
        KEYWORDS
        + """
        __device__ volatile int digits;
        __attribute__((constructor)) __device__ void last() { digits = 10 * digits + 3; }
        __attribute__((constructor(2000))) __device__ void second() { digits = 10 * digits + 2; }
        __attribute__((constructor(300))) __device__ void first() { digits = 10 * digits + 1; }
        __attribute__((destructor)) __device__ void never() { digits = 0; }
        extern "C" __global__ void k(int *out) { *out = digits; }"""
    )
    flags = ["--cuda-device-only", "--offload-arch=gfx1201", "-fgpu-allow-device-init"]
    subprocess.run([*HIP, *flags, "-S", "k.hip", "-o", "k.s"], check=True)
    assemble = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1201", "k.s", "-o", "k.o"]
    subprocess.run(assemble if linked else [*assemble, "-c"], check=True)
    module = hexwave.load("k.o")
    assert list(module.kernels) == ["k"]
    assert [result_of(module), result_of(module)] == [123, 123]
    assert result_of(hexwave.load("k.o"), globals={"digits": np.int32([9])}) == 9


@pytest.mark.parametrize(
    ("built", "good", "bad"),
    [
        ("gfx11-generic", ["gfx1103", "gfx1151"], "gfx1201"),
        ("gfx12-generic", ["gfx1200"], "gfx1250"),
        ("gfx1100", [], "gfx1101"),
    ],
)
def test_generic_code_runs_on_its_family(built, good, bad):
    path = build_opencl("kernel void k(global int *out) { *out = 5; }", built)
    for target in good:
        module = hexwave.load(path, target=target)
        assert (module.target, result_of(module)) == (target, 5)
    with pytest.raises(hexwave.BadInput, match=f"built for {built}"):
        hexwave.load(path, target=bad)


def host_library(*units):
    """Each unit is its source, then its targets."""
    for i, (source, *targets) in enumerate(units):
        Path(f"{i}.hip").write_text(KEYWORDS + source)
        subprocess.run([*HIP, *(f"--offload-arch={t}" for t in targets), "-fPIC", "-c", f"{i}.hip"], check=True)
    subprocess.run(["clang-22", "-shared", *(f"{i}.o" for i in range(len(units))), "-o", "host.so"], check=True)
    return "host.so"


def test_every_code_object_of_a_host_binary_counts():
    local = "static __global__ void own(int *p) { *p = %d; } void *keep%d = (void *)own;"
    second = """
        #ifdef __gfx1201__
        __global__ void second(int *p) { *p = *(double *)p + 2; }
        #else
        __global__ void second(int *p) { *p = *(double *)p + 3; }
        #endif
    """
    path = host_library(
        ("__global__ void first(int *p) { *p = 1; }" + local % (1, 1), "gfx1201", "gfx1200"),
        (second + local % (2, 2), "gfx12-generic", "gfx1201"),
    )
    assert "_Z6secondPi" in command("info", path) and "_Z6secondPi:" in command("disasm", path)
    assert "v_cvt_i32_f64" in command("coverage", path)
    out = np.zeros(2, np.int32)
    for options, value in (
        ({"target": "gfx1201"}, 2),
        ({"target": "gfx1200"}, 3),
        ({"target": "gfx1201", "kernel": "second"}, 2),
    ):
        out[0] = 0
        hexwave.load(path, **options).run("second", out, block=1)
        assert out[0] == value
    with pytest.raises(hexwave.BadInput, match="several kernels"):
        result_of(hexwave.load(path))
    with pytest.raises(hexwave.BadInput, match="several kernels"):
        result_of(hexwave.load(path), "own")


def test_bundles_for_different_targets_are_not_passed_over_in_silence():
    path = host_library(
        ("__global__ void first(int *p) { *p = 1; }", "gfx1100"),
        ("__global__ void second(int *p) { *p = 2; }", "gfx1201"),
    )
    assert "gfx1201" in command("info", path, status=2)
    assert list(hexwave.load(path, target="gfx1201").kernels) == ["_Z6secondPi"]
    assert result_of(hexwave.load(path, kernel="second"), "second") == 2


def test_a_grid_past_what_the_kernel_assumes_is_refused():
    source = "__attribute__((amdgpu_max_num_work_groups(4))) kernel void k(global int *out) { *out = 1; }"
    module = hexwave.load(build_opencl(source, "gfx1201"))
    assert result_of(module, grid=4) == 1
    with pytest.raises(hexwave.BadInput, match="at most 4 workgroups along x"):
        result_of(module, grid=5)


CLUSTER_SIZE = "kernel void k(global int *out) { *out = __builtin_amdgcn_cluster_workgroup_max_id_x() + 1; }"


def test_a_launch_takes_a_cluster():
    module = hexwave.load(build_opencl(CLUSTER_SIZE, "gfx1250"))
    assert result_of(module, grid=8, cluster=4) == 4
    with pytest.raises(hexwave.BadInput, match="whole clusters"):
        result_of(module, grid=6, cluster=4)


def triton_json(**fields):
    Path("k.json").write_text(json.dumps({"name": "k", "num_warps": 1, "shared": 0} | fields))


def test_tritons_json_fixes_the_launch():
    path, out = build_opencl(CLUSTER_SIZE, "gfx1250"), "out:out.npy:i32:1"
    triton_json(num_warps=2, num_ctas=2, shared=64, arch="gfx1250")
    assert "give --cluster 2" in call(path, "k", out, options=["--grid", 2], status=2)
    clustered = ["--grid", 4, "--cluster", 2]
    call(path, "k", out, options=clustered)
    assert np.load("out.npy")[0] == 2
    for change, complaint in [
        (["--block", 32], "block of 64"),
        (["--cluster", 4], "cluster of 2"),
        (["--lds", 32], "64 bytes"),
        (["--stats", "k.json"], "would overwrite"),
    ]:
        assert complaint in call(path, "k", out, options=clustered + change, status=2)
    for stale, complaint in ({"arch": "gfx1100"}, "gfx1100"), ({"name": "j"}, "'j'"), ({"warp_size": 64}, "warp_size"):
        triton_json(**stale)
        assert complaint in call(path, "k", out, status=2)


def test_tritons_ir_gives_types_and_its_json_scratch():
    source = """kernel void k(global void *out, int n, global int *scratch, global int *profile) {
                    *(global float *)out = scratch[__builtin_amdgcn_workgroup_id_x() * 4 + 3] + n;
                }"""
    path = build_opencl(source, "gfx1201")
    triton_json(global_scratch_size=16)
    Path("k.ttgir").write_text(
        'tt.func public @k(%out: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc("a,)"(#loc)),'
        " %n: i32 {tt.divisibility = 16 : i32}) attributes {noinline = false} {"
    )
    call(path, "k", "out:out.npy:f32:1", "i32:32", options=["--grid", 3])
    assert np.load("out.npy")[0] == 32
    assert "pointer to f32" in call(path, "k", "out:out.npy:f64:1", "i32:32", status=2)
    assert "multiple of 16" in call(path, "k", "out:out.npy:f32:1", "i32:33", status=2)
