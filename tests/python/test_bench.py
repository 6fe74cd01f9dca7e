"""`hexwave bench`: what it reports, and how it reads baselines. No test depends on how long anything takes."""

import json
import os
import subprocess

import numpy as np
import pytest

QUICK = ("--samples", "1")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bench(*words, status=0):
    done = subprocess.run([os.environ["HEXWAVE"], "bench", *QUICK, *words], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def test_opcodes_come_worst_first():
    results = json.loads(bench("--only", "[vV]*_*add_[fu]32", "--target", "gfx1201", "--json"))["results"]
    assert {"v_add_f32", "v_dual_add_f32"} <= {result["name"] for result in results}
    assert [result["speedup"] for result in results] == sorted(result["speedup"] for result in results)
    assert "V6_vaddw " in bench("--only", "V6_vaddw")


@pytest.mark.parametrize(("name", "macs"), [("gpu-saxpy", 1 << 22), ("hvx-mix", 1 << 26)])
def test_a_built_in_kernel_gives_all_three_rates(name, macs):
    (result,) = json.loads(bench("--only", name, "--json"))["results"]
    assert result["macs_per_second"] * result["seconds"] == pytest.approx(macs, rel=1e-4)
    assert 0 < result["lane_operations_per_second"] < 2 * 32 * result["instructions_per_second"]


def test_each_run_of_a_file_starts_from_the_same_buffers_and_writes_nothing(tmp_path):
    (tmp_path / "once.c").write_text("void once(int *runs) { if (++*runs != 6) __builtin_trap(); }")
    np.save("runs.npy", np.int32([5]))
    assert "once " in bench("once.c", "--kernel", "once", "--arg", "inout:runs.npy:out.npy", "--samples", "3")
    assert sorted(os.listdir()) == ["once.c", "runs.npy"]


def test_a_baseline_serves_only_its_own_wave_size(tmp_path):
    words = ("--target", "gfx1201", "--only", "v_*add_f32", "--host", "scalar")
    printed = bench(*words, "--wave-size", "64", "--json")
    assert [(each["name"], each["wave_size"]) for each in json.loads(printed)["results"]] == [("v_add_f32", 64)]
    (tmp_path / "old.json").write_text(printed)
    bench(*words, "--wave-size", "64", "--baseline", "old.json", "--threshold", "1e12")
    assert "none of these" in bench(*words, "--baseline", "old.json", status=2)


def version_1_baseline(seconds, name="V6_vaddw"):
    times = {"seconds": seconds, "fastest": seconds, "slowest": seconds}
    result = {"kind": "opcode", "name": name, "target": "hexagonv81", "host": "scalar", "threads": 1, **times}
    return json.dumps({"version": 1, "hexwave": "0.1.0", "results": [result]})


@pytest.mark.parametrize(
    ("baseline", "status", "words"),
    [
        (version_1_baseline(1000), 0, "speed-up"),
        ("\ufeff" + version_1_baseline(1e-20), 1, "V6_vaddw (hexagonv81, scalar) by"),
        (version_1_baseline(1, "other"), 2, "none of these"),
        ('{"version": 2}', 2, "newer hexwave"),
        ('{"version": 1, "results": [{}]}', 2, "result 1"),
        ("opcode ns", 2, "not JSON"),
    ],
)
def test_baseline(tmp_path, baseline, status, words):
    (tmp_path / "old.json").write_text(baseline)
    assert words in bench("--only", "V6_vaddw", "--host", "scalar", "--baseline", "old.json", status=status)


def test_its_own_json_serves_as_a_baseline(tmp_path):
    (tmp_path / "old.json").write_text(bench("--only", "v_mov_b32", "--json"))
    assert "v_mov_b32" in bench("--only", "v_mov_b32", "--baseline", "old.json", "--threshold", "1e12")
