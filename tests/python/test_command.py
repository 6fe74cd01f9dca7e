"""The command, on files that NumPy writes and reads."""

import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

HEXWAVE = os.environ["HEXWAVE"]
pytestmark = pytest.mark.usefixtures("scratch")


def hexwave(*words, status=0, stdin=None):
    done = subprocess.run([HEXWAVE, *map(str, words)], capture_output=True, input=stdin, timeout=60)
    assert done.returncode == status, done.stderr
    return done.stderr.decode() if status else done.stdout.decode(errors="replace")


def call(code, function, *specs, options=(), status=0, stdin=None):
    arguments = [word for spec in specs for word in ("--arg", spec)]
    return hexwave("run", code, "--kernel", function, *arguments, *options, status=status, stdin=stdin)


GRID = np.arange(24).reshape(2, 3, 4)
RECORD = np.dtype([("a'b", "u1"), ("inner", [("x", "f8", (2,))])], align=True)


@pytest.mark.parametrize(
    "array",
    [
        GRID.astype(">f8"),
        np.asfortranarray(GRID.astype(">c8")),
        GRID > 5,
        np.float16(3),
        np.zeros((3, 0)),
        np.ones(3, RECORD),
    ],
    ids=["big-endian", "fortran complex", "bool", "scalar", "empty", "record"],
)
def test_arrays_reach_the_guest_little_endian_in_c_order_and_keep_their_form(code, array):
    np.save("a:1.npy", array)
    call(code, "keep", "inout:a:1.npy:b:2.npy", "inout:a:1.npy:raw")
    assert np.array_equal(np.load("b:2.npy"), array)
    plain = np.load("a:1.npy")
    assert (
        Path("raw").read_bytes()
        == (plain if plain.dtype.isnative else plain.astype(plain.dtype.newbyteorder())).tobytes()
    )


@pytest.mark.parametrize(
    ("spec", "bits"),
    [
        ("i8:-128", 0xFFFFFF80), ("i16:0xffff", 0xFFFFFFFF), ("u32:010", 10), ("f16:65519", 0x7BFF), ("f16:6e-8", 1),
        ("bf16:1.00390625", 0x3F80), ("bf16:1.01171875", 0x3F82), ("f32:-inf", 0xFF800000), ("f32:0x1p-149", 1),
        ("f64:0.1", 0x3FB999999999999A), ("i64:-9223372036854775808", 1 << 63),
    ],
)  # fmt: skip
def test_values(code, spec, bits):
    call(code, "store" if "64:" in spec else "store32", "out:out.npy:u64:1", spec)
    assert np.load("out.npy")[0] == bits


@pytest.mark.parametrize(
    "spec", ["i8:128", "u8:-1", "f16:65520", "f32:1,5", "f32:0x3f800000", "u32:1e3", "i32", "arg:2"]
)
def test_doubtful_values_are_refused(code, spec):
    assert spec in call(code, "keep", spec, status=2)


def test_one_buffer_twice_and_a_pipe(code):
    call(code, "copy", "inout:/dev/stdin:out", "arg:1+3", "i32:2", stdin=b"abcde")
    assert Path("out").read_bytes() == b"decde"


def expect(code, got, wanted, *tolerance, status=0):
    np.save("got.npy", got)
    np.save("want=1.npy", wanted)
    return call(
        code, "keep", "inout:got.npy:out=.npy", options=["--expect", "./out=.npy=want=1.npy", *tolerance], status=status
    )


def test_expect_shows_the_first_mismatches_and_keeps_the_output(code):
    got = np.float32([[1, np.nan, 0], [2, 3, 4]])
    report = expect(code, got, np.float32([[1, -np.nan, -0.0], [2, 3.5, 4]]), status=1)
    assert "2 of 6" in report and "[0, 2] got 0" in report and "[1, 1] got 3 (0x40400000), want 3.5" in report
    assert np.array_equal(np.load("out=.npy"), got, equal_nan=True)
    assert "shape" in expect(code, got, got.T.copy(), status=1)
    assert "size" in expect(code, got, np.float32([1]), status=1)


@pytest.mark.parametrize(
    ("option", "too_small", "enough"), [("--ulps", 2, 3), ("--atol", 1e-5, 3e-5), ("--rtol", 2e-7, 3e-7)]
)
def test_each_tolerance_has_its_edge(code, option, too_small, enough):
    wanted = np.float32([100, np.inf])
    got = (wanted.view(np.uint32) + np.uint32([3, 0])).view(np.float32)
    expect(code, got, wanted, option, too_small, status=1)
    expect(code, got, wanted, option, enough)
    expect(code, np.float32([100, np.finfo(np.float32).max]), wanted, option, enough, status=1)
    expect(code, np.float32([np.nan, np.inf]), wanted, option, enough, status=1)


def test_expect_compares_values_across_types(code):
    expect(code, np.float16([0.1, 7]), np.float64([0.1, 7]))
    expect(code, np.int32([-1]), np.int64([-1]))
    expect(code, np.uint64([2**63]), np.uint64([2**63 + 1]), status=1)


def test_the_expected_file_is_never_overwritten(code):
    np.save("want.npy", np.int32([1]))
    call(code, "keep", "out:want.npy:i32:1", options=["--expect", "want.npy=./want.npy"], status=2)
    assert np.load("want.npy")[0] == 1


def test_outputs_follow_links_keep_their_mode_and_may_be_devices(code):
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    assert call(code, "store32", "out:/dev/stdout:u8:4", "u32:0x0a216968", "out:link:u8:2") == "hi!\n"
    assert Path("link").is_symlink() and Path("private").read_bytes() == bytes(2)
    assert Path("private").stat().st_mode & 0o777 == 0o600
    assert "same file" in call(code, "keep", "out:link:u8:1", "out:private:u8:1", status=2)


def test_no_output_is_replaced_unless_all_can_be(code):
    Path("first").write_text("old")
    assert "No space" in call(code, "keep", "out:first:u8:1", "out:/dev/full:u8:1", status=2)
    assert os.listdir() == ["first"] and Path("first").read_text() == "old"


def catches_interrupt(pid):
    caught = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("SigCgt"))
    return int(caught.split()[1], 16) >> signal.SIGINT - 1 & 1


def test_ctrl_c_reports_the_place(code):
    with subprocess.Popen(
        [HEXWAVE, "run", code, "--kernel", "spin", "--timeout", "60"], stderr=subprocess.PIPE
    ) as child:
        while child.poll() is None and not catches_interrupt(child.pid):
            time.sleep(0.01)
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        report = child.communicate()[1]
    assert child.returncode == 124 and b"interrupted" in report and b"spin" in report


def test_stats(code):
    call(code, "keep", options=["--stats", "stats.json", "--host", "scalar"])
    stats = json.loads(Path("stats.json").read_text())
    assert (stats["host"], stats["instructions"]) == ("scalar", sum(stats["opcodes"].values()))
    assert stats["target"].startswith("hexagonv") and stats["instructions"] > 0


def test_info_prints_a_command_that_runs():
    Path("it's.cl").write_text("kernel void k(global float *h, local int *l, short s) { h[get_local_id(0)] = s; }")
    words = shlex.split(hexwave("info", "it's.cl", "--target", "gfx1100").splitlines()[-1])
    hexwave(*words[1:])
    assert np.load("arg1.npy").dtype == np.float32


def test_hex_text():
    command = ("disasm", "--target", "gfx1201", "--hex")
    text = "\ufeff# note\r\n[0x00 0X00,0xB0, 0xbf] # end\r\n0xff,0xff,0xff,0xff,0,0,176,191"
    assert hexwave(*command, stdin=text.encode()).split() == ["s_endpgm", "<invalid>"]
    assert "line 2: '00'" in hexwave(*command, stdin=b"\n00 00 b0 bf", status=2)


def test_hex_text_and_coverage_take_a_wave_size():
    compare = b"0x01,0x05,0x94,0x7c"
    command = ("disasm", "--hex", "--target")
    assert hexwave(*command, "gfx1100", stdin=compare).split()[1] == "vcc_lo,"
    assert hexwave(*command, "gfx1100", "--wave-size", "64", stdin=compare).split()[1] == "vcc,"
    assert "gfx942 has no wave32" in hexwave(*command, "gfx942", "--wave-size", "32", stdin=compare, status=2)
    assert "v_dual_mov_b32" in hexwave("coverage", "--target", "gfx1100")
    wide = hexwave("coverage", "--target", "gfx1100", "--wave-size", "64")
    assert "v_mov_b32" in wide and "v_dual_mov_b32" not in wide
    for target in "gfx1250", "hexagonv68":
        assert "has no wave64" in hexwave("coverage", "--target", target, "--wave-size", "64", status=2)


def test_coverage_lists_older_mnemonics_under_their_own_names():
    opcodes = {each["opcode"]: each for each in json.loads(hexwave("coverage", "--target", "gfx900", "--json"))}
    assert opcodes["global_load_dword"]["executed"] and "global_load_b32" not in opcodes
    assert opcodes["v_interp_p1_f32"]["out_of_scope"] and opcodes["image_sample"]["out_of_scope"]


def test_coverage_of_a_file_lists_only_its_opcodes(code):
    used = json.loads(hexwave("coverage", code, "--json"))
    everything = json.loads(hexwave("coverage", "--target", "hexagonv68", "--json"))
    assert 0 < len(used) < 30 and all(opcode in everything and opcode["executed"] for opcode in used)


def test_examples():
    done = subprocess.run([Path(__file__).parents[2] / "examples/run"], capture_output=True, text=True)
    assert done.stdout.count("matches NumPy") == 2 and "(0 " not in done.stdout, done.stderr
