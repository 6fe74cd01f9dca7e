"""The command neither misreads a file nor replaces one that it reads."""

import io
import json
import os
import resource
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from test_command import HEXWAVE, call, expect, hexwave

pytestmark = pytest.mark.usefixtures("scratch")


def test_an_array_is_known_by_its_content(code):
    saved = io.BytesIO()
    np.save(saved, np.arange(3, dtype=">i2"))
    Path("array.bin").write_bytes(saved.getvalue())
    call(code, "keep", "inout:/dev/stdin:a.npy", "inout:array.bin:b.npy", stdin=saved.getvalue())
    for name in "a.npy", "b.npy":
        assert np.load(name).dtype == "<i2" and list(np.load(name)) == [0, 1, 2]


def test_an_array_under_another_suffix_stays_one(code):
    np.save("a.npy", np.arange(3, dtype="<i2"))
    shutil.copy("a.npy", "a.dat")
    call(code, "keep", "inout:a.dat:a.dat", "inout:a.dat:raw.bin", "inout:a.npy:raw.dat")
    assert list(np.load("a.dat")) == [0, 1, 2]
    assert Path("raw.bin").read_bytes() == Path("raw.dat").read_bytes() == bytes([0, 0, 1, 0, 2, 0])


def test_an_npz_is_refused_but_another_zip_is_bytes(code):
    np.savez_compressed("a.npz", x=np.zeros(3))
    assert ".npz archive" in call(code, "keep", "in:/dev/stdin", stdin=Path("a.npz").read_bytes(), status=2)
    assert ".npz archive" in call(code, "keep", "out:b.npz:u8:1", status=2)
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("note.txt", "text")
    call(code, "keep", "inout:a.zip:copy")
    assert Path("copy").read_bytes() == Path("a.zip").read_bytes()


def test_a_pipe_takes_only_the_memory_that_it_needs(code):
    data = bytes(range(256)) * 1000
    command = [HEXWAVE, "disasm", "--target", "gfx1201", "--hex"]
    limit = (1 << 29,) * 2
    done = subprocess.run(
        command,
        input=b"0,0,176,191",
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit),
    )
    assert done.stdout.split() == [b"s_endpgm"]
    call(code, "keep", "inout:/dev/stdin:copy", stdin=data)
    assert Path("copy").read_bytes() == data


def test_a_sparse_file_keeps_its_data_and_its_holes(code):
    with open("sparse", "wb") as file:
        for place in 5000, 1 << 20:
            file.seek(place)
            file.write(b"data")
        file.truncate(3 << 20)
    call(code, "keep", "inout:sparse:copy")
    assert Path("copy").read_bytes() == Path("sparse").read_bytes()


def test_a_run_keeps_the_input_that_it_started_with(code):
    """The second input is a FIFO, which is opened only once the first has been read."""
    Path("in").write_bytes(b"old!")
    os.mkfifo("gate")
    specs = ["out:out:u8:4", "in:in", "i32:4", "in:gate"]
    command = [HEXWAVE, "run", code, "--kernel", "copy", *(f"--arg={spec}" for spec in specs)]
    with subprocess.Popen(command) as child, open("gate", "wb"):
        Path("in").write_bytes(b"")
    assert child.returncode == 0 and Path("out").read_bytes() == b"old!"


def test_expect_compares_values_or_refuses(code):
    expect(code, np.uint8([0, 1]), np.array([False, True]))
    expect(code, np.complex64([1 + 2j]), np.complex128([1 + 2.0001j]), "--atol", 1e-3)
    assert "[0, 1] got 2" in expect(code, np.complex64([1 + 2j]), np.complex64([1 + 3j]), status=1)
    for got, wanted in (np.float64([2]), np.complex64([2j])), (np.uint8([5]), np.uint8([5]).view("V1")):
        assert "cannot be compared" in expect(code, got, wanted, status=2)
    record = np.ones(2, "i4,f4")
    expect(code, record, record)
    expect(code, record, np.zeros_like(record), status=1)
    expect(code, record, np.ones(2, "f4,i4"), status=2)


@pytest.mark.parametrize(
    ("victim", "specs", "options"),
    [
        ("in", ["in:in", "out:./in:u8:1"], []),
        ("in", ["value:in", "inout:other:link"], []),
        ("in", ["inout:in:out"], ["--stats", "in"]),
        ("in", ["out:out:u8:4"], ["--expect", "out=in", "--callgrind", "in"]),
        ("in", ["inout:in:in"], ["--expect", "in=in"]),
        ("f.o", ["inout:f.o:f.o"], []),
    ],
)
def test_no_output_replaces_what_the_run_reads(code, victim, specs, options):
    shutil.copy(code, "f.o")
    Path("in").write_bytes(b"abcd")
    Path("other").write_bytes(b"efgh")
    Path("link").symlink_to("in")
    before = Path(victim).read_bytes()
    assert "would overwrite" in call("f.o", "keep", *specs, options=options, status=2)
    assert Path(victim).read_bytes() == before


def test_an_included_file_is_kept_and_inout_may_replace_its_own():
    Path("size.h").write_text("enum { SIZE = 2 };")
    Path("f.c").write_text('#include "size.h"\nvoid copy(char *to, char *from) { to[0] = from[SIZE]; }')
    Path("data").write_bytes(b"abc")
    assert "size.h" in call("f.c", "copy", "out:size.h:u8:1", "in:data", status=2)
    call("f.c", "copy", "inout:data:data", "in:data")
    assert Path("data").read_bytes() == b"cbc"


@pytest.mark.parametrize(("name", "stream"), [("/dev/stdout", "stdout"), ("/dev/stderr", "stderr"), ("log", "stderr")])
def test_a_stream_that_goes_to_a_log_is_written_as_a_stream(code, name, stream):
    with open("log", "wb", buffering=0) as log:
        log.write(b"before\n")
        subprocess.run([HEXWAVE, "run", code, "--kernel", "keep", "--stats", name], check=True, **{stream: log})
        log.write(b"after\n")
    first, *middle, last = Path("log").read_text().splitlines()
    assert (first, last) == ("before", "after") and "target" in json.loads("".join(middle))


def test_any_descriptor_and_a_dangling_link_are_written_through(code):
    Path("folder").mkdir()
    Path("folder/link").symlink_to("../made")
    with open("log", "ab", buffering=0) as log:
        log.write(b"x")
        specs = [f"--arg=out:/dev/fd/{log.fileno()}:u8:1", "--arg=out:folder/link:u8:2"]
        subprocess.run([HEXWAVE, "run", code, "--kernel", "keep", *specs], check=True, pass_fds=[log.fileno()])
    assert Path("log").read_bytes() == b"x\0"
    assert Path("folder/link").is_symlink() and Path("made").read_bytes() == bytes(2)


def test_bench_keeps_a_name_that_is_not_utf8():
    name = os.fsdecode(b"caf\xe9.cl")
    Path(name).write_text("kernel void k() {}")
    results = json.loads(hexwave("bench", name, "--block", 1, "--samples", 1, "--json"))["results"]
    assert [result["name"] for result in results] == ["caf\\xe9.cl"]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("run CODE --kernel keep --rtol 0.1", "--expect"),
        ("run CODE --kernel keep --cflag -O0", "not source"),
        ("run CODE --kernel keep stray", "stray"),
        ("diff CODE CODE --kernel keep --arg out:o:u8:1 --b-cflag -O0", "not source"),
        ("diff CODE CODE --kernel keep --arg out:o:u8:1 --grid 2", "--grid"),
        ("run CODE --kernel keep --hvx-length 64 --force-hvx-length 128", "not both"),
        ("bench --grid 4", "--grid"),
        ("bench --threshold 5", "--threshold"),
        ("bench CODE --only keep", "--only"),
        ("coverage --target gfx1201 --cflag -O0", "--cflag"),
        ("disasm --hex --target hexagonv73 --hvx-length 64", "--hvx-length"),
    ],
)
def test_an_option_that_can_have_no_effect_is_refused(code, words, named):
    assert named in hexwave(*(code if word == "CODE" else word for word in words.split()), status=2)
