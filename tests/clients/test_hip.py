"""A HIP program, built with AMD's own headers and device library from Triton's wheel, under `hexwave exec`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from rocm import rocm_flags

HEXWAVE = Path(sys.executable).with_name("hexwave")
TARGETS = ("gfx1100", "gfx1201", "gfx1250")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hip")
    libraries = subprocess.check_output([HEXWAVE, "exec", "--library-dir"], text=True).strip()
    flags = [*rocm_flags(folder), "-O2", "-w"]
    flags += [f"--offload-arch={','.join(TARGETS)}", "-no-hip-rt", f"-L{libraries}", "-lamdhip64"]
    subprocess.run(
        ["clang++-22", Path(__file__).with_name("program.hip"), *flags, "-o", folder / "program"], check=True
    )
    (folder / "add.cl").write_text("kernel void add(global int *to, int value) { *to += value; }")
    return folder


def execute(folder, *options, fault=()):
    command = [HEXWAVE, "exec", *options, "./program", "add.cl", *fault]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("target", TARGETS)
def test_program(folder, target):
    done = execute(folder, "--target", target, "--stats", "stats.json")
    assert done.stdout.splitlines() == [
        f"{target} 32 32 1024",
        f"{99 * 3 + 1} {4 * 3 + 1} {1000 + 2 * sum(range(100))} 7",
        "device says 7 and hello",
        "module 60 hipErrorNotFound",
        "hipErrorInvalidConfiguration hipSuccess hipErrorInvalidValue hipErrorNotSupported",
    ], done.stderr
    assert done.returncode == 0 and "hipGraphCreate is not supported" in done.stderr
    stats = json.loads((folder / "stats.json").read_text())
    assert (stats["target"], stats["opcodes"]["s_endpgm"]) == (target, 4 + 4 + 1 + 2)


@pytest.mark.parametrize(("fault", "status", "words"), [("overrun", 139, "allocation"), ("assert", 133, "value >= 0")])
def test_a_fault_ends_the_program(folder, fault, status, words):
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


def test_a_target_that_the_program_lacks(folder):
    done = execute(folder, "--target", "gfx1151")
    assert done.returncode == 2 and "gfx1151" in done.stderr and "gfx1201" in done.stderr


def test_a_kernel_runs_straight_from_the_executable(folder):
    command = [HEXWAVE, "run", "program", "--target", "gfx1201", "--kernel", "speak", "--block", "1", "--arg", "i32:3"]
    assert subprocess.check_output(command, cwd=folder, text=True) == "device says 3 and hello\n"
