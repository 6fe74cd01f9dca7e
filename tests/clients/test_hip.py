"""HIP programs, built with AMD's own headers and device library from Triton's wheel, under `hexwave exec`."""

import ctypes
import json
import subprocess
import sys

import pytest
from rocm import AMD, HEXWAVE, build

LIBRARIES = subprocess.check_output([HEXWAVE, "exec", "--library-dir"], text=True).strip()
TARGETS = ("gfx90a", "gfx1100", "gfx1201", "gfx1250")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hip")
    build(folder, "program.hip", "program", f"--offload-arch={','.join(TARGETS)}")
    (folder / "add.cl").write_text("kernel void add(global int *to, int value) { *to += value; }")
    return folder


def execute(folder, *options, fault=(), program="./program"):
    command = [HEXWAVE, "exec", *options, program, "add.cl", *fault]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("target", TARGETS)
def test_program(folder, target):
    done = execute(folder, "--target", target, "--stats", "stats.json")
    name, lanes = ("gfx90a:sramecc+:xnack-", 64) if target == "gfx90a" else (target, 32)
    assert done.stdout.splitlines() == [
        f"{name} {lanes} {lanes} 1024",
        f"{99 * 3 + 1} {4 * 3 + 1} {1000 + 2 * sum(range(100))} 7",
        "device says 7 and hello",
        "module 60 hipErrorNotFound",
        "hipErrorInvalidConfiguration hipSuccess hipErrorInvalidValue hipErrorNotSupported",
    ], done.stderr
    assert done.returncode == 0
    stats = json.loads((folder / "stats.json").read_text())
    assert (stats["target"], stats["opcodes"]["s_endpgm"]) == (target, 2 * 128 // lanes + 1 + 2)


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("overrun", 139, "allocation"),
        ("assert", 133, "value >= 0"),
        ("graph", 2, "hipGraphCreate"),
        ("graph", 2, "--runtime hsa"),
    ],
)
def test_a_fault_or_an_unsupported_call_fails_the_run(folder, fault, status, words):
    done = execute(folder, fault=[fault])
    assert done.returncode == status and words in done.stderr


@pytest.mark.parametrize("target", TARGETS)
def test_check_finds_nothing_in_a_right_program(folder, target):
    done = execute(folder, "--target", target, "--check")
    assert done.returncode == 0 and "device says 7 and hello" in done.stdout, done.stderr


def test_check_reports_a_race_and_lets_the_program_go_on(folder):
    done = execute(folder, "--check", fault=["race"])
    assert done.returncode == 1 and "data race" in done.stderr and done.stderr.endswith("1 launch had findings\n")
    assert "hipErrorNotSupported" in done.stdout


def test_the_default_is_the_newest_target(folder):
    assert execute(folder).stdout.startswith("gfx1250 ")


def test_a_target_that_the_program_lacks(folder):
    done = execute(folder, "--target", "gfx1151")
    assert done.returncode == 2 and "gfx1151" in done.stderr and "gfx1201" in done.stderr


def test_a_kernel_runs_straight_from_the_executable(folder):
    command = [HEXWAVE, "run", "program", "--target", "gfx1201", "--kernel", "speak", "--block", "1", "--arg", "i32:3"]
    assert subprocess.check_output(command, cwd=folder, text=True) == "device says 3 and hello\n"


@pytest.mark.parametrize(
    "flags",
    [
        ["--offload-arch=gfx942:xnack+"],
        ["--offload-arch=gfx1250"],
        ["--offload-arch=gfx1100", "-fgpu-default-stream=per-thread"],
        ["--offload-arch=gfx1201", "-fno-hip-new-launch-api"],
    ],
)
def test_the_calls_answer_as_amds_runtime_does(folder, flags):
    build(folder, "runtime.hip", "runtime", *flags)
    done = execute(folder, program="./runtime")
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr


LAUNCH_WITH_ONE_WORD = """
from ctypes import *
hip, module, function = CDLL("libamdhip64.so"), c_void_p(), c_void_p()
word, size = c_int(), c_size_t(4)
extra = (c_void_p * 5)(1, addressof(word), 2, addressof(size), 3)
hip.hipModuleLoad(byref(module), b"short.ll")
hip.hipModuleGetFunction(byref(function), module, b"two")
print(hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, None, extra))
"""


@pytest.mark.parametrize(("name", "error", "status"), [("pad", 0, 0), ("count", 1, 2)])
def test_only_padding_may_be_left_out_of_a_buffer_of_arguments(tmp_path, name, error, status):
    (tmp_path / "short.ll").write_text(f"define amdgpu_kernel void @two(i32 %first, i32 %{name}) {{ ret void }}")
    command = [HEXWAVE, "exec", "--target", "gfx950", sys.executable, "-c", LAUNCH_WITH_ONE_WORD]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (status, f"{error}\n"), done.stderr
    assert ("argument 2 of two" in done.stderr) == bool(error)


def test_every_call_of_the_headers_is_exported():
    command = ["clang-22", "-xc", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-D__HIP_PLATFORM_AMD__"]
    tree = json.loads(subprocess.check_output([*command, f"-I{AMD}/include", AMD / "include/hip/hip_runtime_api.h"]))
    functions = [each for each in tree["inner"] if each["kind"] == "FunctionDecl" and "storageClass" not in each]
    names = {each["name"] for each in functions if "hip" in each["name"]}
    names |= {"hipChooseDevice", "hipGetDeviceProperties"}  # macros give these a suffix, but older programs call them
    library = ctypes.CDLL(f"{LIBRARIES}/libamdhip64.so.7")
    assert len(names) > 400 and [name for name in names if not hasattr(library, name)] == []


def test_half_precision_helpers():
    library = ctypes.CDLL(f"{LIBRARIES}/libamdhip64.so.7")
    widen, narrow = library["__gnu_h2f_ieee"], library["__gnu_f2h_ieee"]
    widen.restype, narrow.restype = ctypes.c_float, ctypes.c_uint16
    assert (widen(0xC100), narrow(ctypes.c_float(1 + 3 / 2048))) == (-2.5, 0x3C02)


@pytest.mark.parametrize(("other", "library_first"), [("gfx700", False), ("gfx90a", True), ("gfx1201,gfx1250", True)])
def test_code_for_other_gpus_does_no_harm_until_it_is_launched(folder, other, library_first):
    (folder / "other.hip").write_text("#include <hip/hip_runtime.h>\n__global__ void unused() {}")
    build(folder, folder / "other.hip", "other.o", "-c", f"--offload-arch={other}", "-nogpulib")
    build(folder, "program.hip", "program.o", "-c", "--offload-arch=gfx1201")
    objects = sorted(["other.o", "program.o"], reverse=library_first)
    subprocess.run(["clang++-22", *objects, f"-L{LIBRARIES}", "-lamdhip64", "-o", "mixed"], cwd=folder, check=True)
    done = execute(folder, program="./mixed")
    assert done.returncode == 0 and done.stdout.startswith("gfx1201"), done.stderr


@pytest.mark.parametrize(("built", "line"), [("gfx1250", "gfx1250 11 23"), ("gfx11-generic", "gfx1100 11 20")])
def test_constructors_destructors_and_clusters(folder, built, line):
    build(folder, "lifetime.hip", "lifetime", f"--offload-arch={built}", "-fgpu-allow-device-init")
    done = execute(folder, program="./lifetime")
    assert (done.returncode, done.stdout.splitlines()) == (0, ["constructed", line, "destructed with 20"]), done.stderr


def test_a_kernel_that_waits_for_the_host_is_stopped_with_the_reason(folder):
    build(folder, "host_flag.hip", "host_flag")
    runs = [[*options, "./host_flag", loop] for loop in ("plain", "counting") for options in ([], ["--check"])]
    children = [
        subprocess.Popen([HEXWAVE, "exec", *run], cwd=folder, stderr=subprocess.PIPE, text=True) for run in runs
    ]
    for child in children:
        errors = child.communicate(timeout=120)[1]
        assert child.returncode == 133 and "wait_for" in errors and "--runtime hsa" in errors, errors
