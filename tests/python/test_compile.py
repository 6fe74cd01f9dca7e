"""The compiled tier as users choose it: from the command, Python and `exec`, for both guests."""

import json
import os
import subprocess
import sys
from pathlib import Path

import hexwave
import numpy as np
import pytest

HEXWAVE = os.environ["HEXWAVE"]
ROUNDS = 500000
LOOP = f"unsigned x = *to; for (int i = 0; i < {ROUNDS}; i++) x = x * 5 + (x >> 7) + i; *to = x;"
GUESTS = {
    "amdgpu": (
        f"kernel void mix(global unsigned *to) {{ to += __builtin_amdgcn_workitem_id_x(); {LOOP} }}",
        ["-xcl", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx1201"],
    ),
    "hexagon": (f"void mix(unsigned *to) {{ {LOOP} }}", ["-xc", "--target=hexagon", "-c"]),
}


def mixed():
    x = 0
    for i in range(ROUNDS):
        x = (x * 5 + (x >> 7) + i) % 2**32
    return x


WANTED = mixed()


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guests")
    for guest, (source, flags) in GUESTS.items():
        subprocess.run(["clang-22", "-O1", *flags, "-", "-o", folder / guest], input=source.encode(), check=True)
    return folder


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HEXWAVE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("HEXWAVE_COMPILE", raising=False)


def run(path, *options, **environment):
    words = "--kernel mix --block 1 --arg out:x.npy:u32:1 --stats stats.json".split()
    subprocess.run([HEXWAVE, "run", path, *words, *options], env=os.environ | environment, check=True)
    assert np.load("x.npy")[0] == WANTED
    return json.loads(Path("stats.json").read_text())


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
@pytest.mark.parametrize("guest", GUESTS)
def test_always_fills_the_cache_for_auto_and_never_leaves_it_alone(builds, monkeypatch, guest, compiler):
    monkeypatch.setenv("HEXWAVE_CC", compiler)
    cold = run(builds / guest, HEXWAVE_COMPILE="always", HEXWAVE_COMPILE_DUMP="dump")
    assert cold["compiled_share"] > 0.5 and cold["compile_seconds"] > 0 and "compile_problem" not in cold
    assert len(list(Path("dump").glob("*.c"))) == len(list(Path("dump").glob("*.so"))), "a compilation was repeated"
    warm = run(builds / guest)
    assert warm["compiled_share"] > 0.5 and warm["compile_seconds"] == 0
    never = run(builds / guest, "--compile", "never", HEXWAVE_COMPILE="always")
    assert never["compiled_instructions"] == 0
    assert never["instructions"] == cold["instructions"] == warm["instructions"]
    assert never["opcodes"] == cold["opcodes"] == warm["opcodes"]


@pytest.mark.parametrize("options", [["--check"], ["--profile"], ["--cycles"], ["--host", "scalar"]], ids=" ".join)
def test_what_must_interpret_does(builds, options):
    stats = run(builds / "hexagon", "--compile", "always", *options)
    assert (stats["compiled_instructions"], stats["compile_seconds"]) == (0, 0)


@pytest.mark.parametrize("guest", GUESTS)
def test_a_run_needs_no_working_compiler(builds, guest):
    for environment, problem in ({"PATH": "/nowhere"}, "no gcc"), ({"HEXWAVE_CC": "false"}, "false failed"):
        stats = run(builds / guest, "--compile", "always", **environment)
        assert stats["compiled_instructions"] == 0 and problem in stats["compile_problem"]
    assert not Path("cache").exists()


@pytest.mark.parametrize("guest", GUESTS)
def test_short_launches_add_up_until_auto_compiles(builds, guest):
    module = hexwave.load(builds / guest, compile="auto", threads=1)
    for _ in range(20000):
        x = np.zeros(1, np.uint32)
        stats = module.run("mix", x, block=1)
        assert x[0] == WANTED
        if stats.compiled_instructions:
            break
    assert stats.compiled_instructions > 0


def test_python_takes_a_mode(builds):
    stats = hexwave.load(builds / "hexagon", compile="always").run("mix", np.zeros(1, np.uint32))
    assert stats.compiled_instructions > 0.5 * stats.instructions and stats.compile_seconds > 0
    with pytest.raises(hexwave.BadInput, match="auto, always or never"):
        hexwave.load(builds / "hexagon", compile="sometimes")


def test_a_bad_mode_is_refused(builds):
    for words, variable in (["--compile", "yes"], "auto"), ([], "yes"):
        environment = os.environ | {"HEXWAVE_COMPILE": variable}
        done = subprocess.run([HEXWAVE, "run", builds / "hexagon", *words], env=environment, capture_output=True)
        assert done.returncode == 2 and b"auto, always or never, not 'yes'" in done.stderr


@pytest.mark.parametrize("mode", ["always", "never"])
def test_exec_passes_its_mode_on(builds, mode):
    program = f"""
from ctypes import *
hip, module, function, memory = CDLL("libamdhip64.so.7"), c_void_p(), c_void_p(), c_void_p()
hip.hipModuleLoad(byref(module), {bytes(builds / "amdgpu")}), hip.hipModuleGetFunction(byref(function), module, b"mix")
hip.hipMalloc(byref(memory), 4)
exit(hip.hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, None, (c_void_p * 1)(addressof(memory)), None))
"""
    words = ["exec", "--compile", mode, "--stats", "stats.json", sys.executable, "-c", program]
    subprocess.run([HEXWAVE, *words], check=True)
    assert round(json.loads(Path("stats.json").read_text())["compiled_share"]) == (mode == "always")


@pytest.mark.parametrize(("name", "status"), [("hexwave-compile", 1), ("the user's", 0)])
def test_a_hexagon_program_cannot_open_the_compilers_files(name, status):
    file = os.memfd_create(name)
    Path("opens.s").write_text(f"""
        .globl _start
        _start: r0 = #-100; r1 = ##path; r2 = #0; r6 = #56 // openat
            trap0(#1)
            r0 = lsr(r0, #31); r6 = #93 // exit
            trap0(#1)
        path: .string "/proc/self/fd/{file}"
    """)
    subprocess.run("clang-22 --target=hexagon-linux-musl -nostdlib -static -fuse-ld=lld opens.s".split(), check=True)
    done = subprocess.run([HEXWAVE, "run", "a.out"], pass_fds=[file])
    os.close(file)
    assert done.returncode == status
