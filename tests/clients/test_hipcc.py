"""`hexwave hipcc`. The other tests of HIP build their programs with it too."""

import shutil
import subprocess

import pytest
from rocm import AMD, HEXWAVE, hipcc_environment

CONTROLS = """
#include <hip/hip_runtime.h>
#include <cstdio>
extern "C" __device__ unsigned __ockl_lane_u32();
extern "C" __constant__ const int __oclc_ISA_version;
extern "C" __constant__ const bool __oclc_unsafe_math_opt;
__global__ void report(int *to) {
    to[0] = __oclc_ISA_version, to[1] = __oclc_unsafe_math_opt;
    atomicMax(&to[2], __ockl_lane_u32() + 1);
}
int main() {
    int *to;
    if (hipMallocManaged(&to, 12)) return 1;
    report<<<1, 64>>>(to);
    printf("%d %d %d", to[0], to[1], to[2]);
}
"""


def hipcc(folder, *words, status=0, **variables):
    environment = hipcc_environment(folder) | variables
    done = subprocess.run([HEXWAVE, "hipcc", *words], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done


def output_of(folder, *command):
    return subprocess.check_output(command, cwd=folder, text=True)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--offload-arch=native -Wall -Wextra -pedantic -Werror -std=c++11", "11000 0 32"),
        ("--amdgpu-target=gfx90a:xnack- -ffast-math", "9010 1 64"),
        ("--offload-arch=gfx10-3-generic -mwavefrontsize64 -O0", "10300 0 64"),
        ("--offload-arch=gfx1250 -ffast-math -fno-fast-math", "12500 0 32"),
    ],
)
def test_the_device_library_is_set_up_for_the_target_and_the_options(tmp_path, flags, expected):
    """The program also runs without `hexwave exec`."""
    (tmp_path / "a b.cpp").write_text(CONTROLS)
    hipcc(tmp_path, "a b.cpp", *flags.split())
    assert output_of(tmp_path, "./a.out") == expected


def test_separate_compilation_of_c_and_of_relocatable_device_code(tmp_path):
    (tmp_path / "seven.c").write_text("int seven(void) { int class = 7; return class; }")
    (tmp_path / "twice.cu").write_text("#include <hip/hip_runtime.h>\n__device__ int twice(int x) { return 2 * x; }")
    (tmp_path / "main.hip").write_text(
        """#include <hip/hip_runtime.h>
        extern "C" int seven();
        __device__ int twice(int);
        __global__ void speak(int x) { printf("%d", twice(x)); }
        int main() { speak<<<1, 1>>>(seven()); return hipDeviceSynchronize(); }"""
    )
    assert hipcc(tmp_path, "-fgpu-rdc", "-c", "twice.cu", "main.hip", "seven.c").stderr == ""
    assert hipcc(tmp_path, "-fgpu-rdc", "twice.o", "main.o", "seven.o", "-o", "out.cpp").stderr == ""
    assert output_of(tmp_path, HEXWAVE, "exec", "./out.cpp") == "14"


def test_with_the_gpus_triple_it_is_plain_clang(tmp_path):
    (tmp_path / "k.ll").write_text("define amdgpu_kernel void @k() { ret void }")
    hipcc(tmp_path, "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "k.ll", "-o", "k.co")
    assert "s_endpgm" in output_of(tmp_path, HEXWAVE, "disasm", "k.co")


def test_rocms_parts_come_before_tritons_where_they_suit(tmp_path):
    shutil.copytree(AMD / "include/hip", tmp_path / "include/hip")
    (bitcode := tmp_path / "amdgcn/bitcode").mkdir(parents=True)
    (bitcode / "oclc_isa_version_942.bc").touch()
    (tmp_path / "a.hip").touch()
    assert hipcc(tmp_path, "--print-include-dir").stdout == f"{tmp_path}/include\n"
    assert f"{AMD}/lib/ocml.bc" in hipcc(tmp_path, "a.hip", "-###", "--offload-arch=gfx942,gfx1250").stderr
    for name in "ocml ockl oclc_abi_version_600 oclc_wavefrontsize64_on".split():
        (bitcode / f"{name}.bc").touch()
    for name in "daz_opt", "unsafe_math", "finite_only", "correctly_rounded_sqrt", "wavefrontsize64":
        (bitcode / f"oclc_{name}_on.bc").touch(), (bitcode / f"oclc_{name}_off.bc").touch()
    (bitcode / "opencl.bc").touch()
    assert f"{bitcode}/ocml.bc" in hipcc(tmp_path, "a.hip", "-###", "--offload-arch=gfx942:xnack-").stderr

    (tmp_path / "include/hip/hip_version.h").write_text("#define HIP_VERSION_MAJOR 6")
    (tmp_path / "a.hip").write_text("lanes __AMDGCN_WAVEFRONT_SIZE")  # which that version's headers use
    for flags, lanes in ("gfx942", 64), ("gfx1100", 32), ("gfx1100 -mwavefrontsize64", 64):
        assert f"lanes {lanes}" in hipcc(tmp_path, "a.hip", "-E", "--genco", *f"--offload-arch={flags}".split()).stdout

    (tmp_path / "include/hip/hip_version.h").write_text("#define HIP_VERSION_MAJOR 5")
    assert hipcc(tmp_path, "--print-include-dir").stdout == f"{AMD}/include\n"


def test_what_is_missing_is_named_with_what_to_install(tmp_path):
    (tmp_path / "half.hip").write_text("#include <hip/hip_fp16.h>")
    assert "hip-dev" in hipcc(tmp_path, "-c", "half.hip", status=1).stderr
    assert "does not exist" in hipcc(tmp_path, "half.hip", ROCM_PATH="/absent", status=2).stderr

    (tools := tmp_path / "tools").mkdir()
    (tools / "python3").symlink_to(shutil.which("python3", path=hipcc_environment(tmp_path)["PATH"]))
    assert "apt install clang-22" in hipcc(tmp_path, "half.hip", PATH=tools, PYTHONPATH=AMD.parents[2], status=2).stderr

    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['triton'] = None")
    errors = hipcc(tmp_path, "half.hip", "--offload-arch=gfx942", PYTHONPATH=tmp_path, status=2).stderr
    assert "pip install triton" in errors and "headers" in errors and "device library for gfx942" in errors
