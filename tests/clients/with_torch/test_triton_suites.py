"""Whole suites and scripts that were written for a GPU, each in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = Path(__file__).with_name("suite")


def python(*words, status=0, **variables):
    done = subprocess.run(
        [sys.executable, "-B", *words], cwd=SUITE, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout + done.stderr


def run_pytest(*words, **options):
    return python(
        "-m", "pytest", "-p", "no:cacheprovider", "--confcutdir", ".", "-p", "hexwave.triton", *words, **options
    )


def test_a_suite_for_cuda_spread_over_processes(tmp_path):
    options = "--hexwave-target gfx942 --hexwave-check --hexwave-autotune first -n 2".split()
    report = run_pytest("cuda_cases.py", *options, TORCHINDUCTOR_CACHE_DIR=str(tmp_path))
    count = (SUITE / "cuda_cases.py").read_text().count("\ndef test_")
    assert "runs Triton's kernels for gfx942" in report and f" {count} passed" in report


@pytest.mark.parametrize(
    ("words", "reason"), [((), "needs a GPU to emulate"), (("--hexwave-target", "mi300"), "mi300")]
)
def test_the_plugin_needs_a_target(words, reason):
    assert reason in run_pytest("--noconftest", *words, status=pytest.ExitCode.USAGE_ERROR)


def test_a_script():
    assert "gfx1100 [3.0, 3.0]" in python("-m", "hexwave.triton", "--target", "gfx1100", "script.py", "--target", "2")


def test_importing_changes_nothing():
    python("-c", "import sys, hexwave.triton; assert not {'torch', 'triton', 'pytest'} & sys.modules.keys()")
