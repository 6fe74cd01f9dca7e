"""Projects outside the checkout, using an installation, a .deb, or a git URL."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from rocm import ROCM, hipcc_environment

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
EXAMPLE = ROOT / "examples/library"
OUTPUT = "y[999] = 1999\n"


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


def build_example(folder, *options):
    run("cmake", "-S", EXAMPLE, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder, "--target", "launch")
    return run(folder / "launch", EXAMPLE / "saxpy.cl")


def test_find_package(prefix, tmp_path):
    assert build_example(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}") == OUTPUT


def test_fetch_content(tmp_path):
    """Unoptimised and without vector hosts, since only the plumbing is under test."""
    options = [f"-DHEXWAVE_URL={ROOT.as_uri()}", f"-DHEXWAVE_TAG={run('git', '-C', ROOT, 'rev-parse', 'HEAD').strip()}"]
    assert build_example(tmp_path, *options, "-DHEXWAVE_HOSTS=") == OUTPUT


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(prefix, tmp_path, static):
    environment = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    flags = run("pkg-config", "--cflags", "--libs", *["--static"] * static, "hexwave", env=environment)
    flags = flags.replace("-lhexwave", "-l:libhexwave.a") if static else flags
    run("cc", "-std=c99", "-Wall", "-Wextra", EXAMPLE / "launch.c", *flags.split(), "-o", tmp_path / "launch")
    assert run(tmp_path / "launch", EXAMPLE / "saxpy.cl", env=None if static else environment) == OUTPUT


def test_headers_compile_as_cxx(prefix):
    for name in "hexwave.h", "raw.h", "fuzz.h", "aql.h":
        run(
            "c++",
            "-fsyntax-only",
            "-Wall",
            "-Werror",
            f"-I{prefix}/include",
            "-xc++",
            "-",
            input=f"#include <hexwave/{name}>",
        )


@pytest.mark.parametrize("library", ["libhexwave.so", "libhexwave.a"])
def test_only_public_symbols_are_exported(prefix, library):
    table = ["--dynamic"] if library.endswith(".so") else []
    names = run("nm", *table, "--extern-only", "--defined-only", "--just-symbols", prefix / "lib" / library).split()
    assert "hexwave_run" in names and [name for name in names if not name.startswith("hexwave_")] == []


def test_the_manual_page_and_completion_know_every_command(prefix):
    command = prefix / "bin/hexwave"
    script = 'source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))'
    script += '; _hexwave "$2" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'

    def complete(*words):
        return run(
            "bash", "-c", script, "-", prefix / "share/bash-completion/completions/hexwave", command, *words
        ).split()

    commands = complete("")
    assert {"run", "fuzz", "bench"} <= set(commands)
    assert all(f".B {name}\n" in (prefix / "share/man/man1/hexwave.1").read_text() for name in commands)
    assert complete("run", "--max") == ["--max-instructions"]
    assert complete("run", "--target", "gfx125") == ["gfx1250", "gfx1251"]


def test_as_a_cross_compiling_emulator(prefix, tmp_path):
    run(
        "cmake",
        "-S",
        ROOT / "examples/ctest",
        "-B",
        tmp_path,
        "-G",
        "Ninja",
        "--toolchain",
        "hexagon.cmake",
        f"-DCMAKE_PROGRAM_PATH={prefix}/bin",
    )
    run("cmake", "--build", tmp_path)
    assert "100% tests passed, 0 tests failed out of 2" in run("ctest", "--test-dir", tmp_path)


@pytest.mark.parametrize(("installed_by", "runtime"), [("cmake", "hip"), ("pip", "hsa")])
def test_a_hip_project_builds_and_passes_through_the_toolchain_file(prefix, tmp_path, installed_by, runtime):
    command = prefix / "bin/hexwave" if installed_by == "cmake" else Path(sys.executable).with_name("hexwave")
    environment = hipcc_environment(ROCM if runtime == "hsa" else tmp_path)
    options = ["--toolchain", run(command, "hipcc", "--print-toolchain").strip(), "-DCMAKE_HIP_ARCHITECTURES=gfx942"]
    options += [f"-DHEXWAVE_EXEC_OPTIONS=--check;--runtime;{runtime}"]
    run("cmake", "-S", ROOT / "examples/hip", "-B", tmp_path, "-G", "Ninja", *options, env=environment)
    run("cmake", "--build", tmp_path, env=environment)
    log = run("ctest", "--test-dir", tmp_path, "--verbose")
    assert "100% tests passed, 0 tests failed out of 1" in log and "gfx942" in log and '"--check"' in log


def test_debian_package(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("hexwave_*.deb")
    assert "libsleef3" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert run(tmp_path / "root/usr/bin/hexwave", "exec", "--library-dir").startswith(f"{tmp_path}/root/usr/lib")


def test_pip_installs_from_a_git_url(tmp_path):
    settings = ["--config-settings=cmake.define.HEXWAVE_HOSTS=", "--config-settings=cmake.build-type=None"]
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--prefix",
        tmp_path,
        "--ignore-installed",
        *settings,
        f"git+{ROOT.as_uri()}",
    )
    (packages,) = tmp_path.glob("lib/*/site-packages")
    version = run(sys.executable, "-c", "import hexwave; print(hexwave.__version__)", env={"PYTHONPATH": packages})
    assert run(tmp_path / "bin/hexwave", "--version") == f"hexwave {version}"
    assert (packages / "hexwave/py.typed").exists()
