"""Source lines, --trace, --profile and diff, through the command and the package."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import hexwave
import numpy as np
import pytest

HEXWAVE = os.environ["HEXWAVE"]
HOSTS = pytest.mark.parametrize("host", ["scalar", "auto"])

# Each wave runs 5 instructions with all lanes on. With lanes 0 to 7 it then runs 4 rounds of 4, and 3 more.
GPU_CODE = """
    s_load_b64 s[0:1], s[0:1], 0x0
    v_dual_mov_b32 v1, 1.0 :: v_dual_and_b32 v2, 31, v0
    v_lshlrev_b32 v0, 2, v0
    s_mov_b32 s2, 4
    v_cmpx_gt_u32 8, v2
.Lloop:
    v_add_f32 v1, 0.5, v1
    s_sub_co_u32 s2, s2, 1
    s_cmp_lg_u32 s2, 0
    s_cbranch_scc1 .Lloop
    s_wait_kmcnt 0
    global_store_b32 v0, v1, s[0:1]
    s_endpgm
"""
GPU_KERNEL = f"""
.text
.globl k
.p2align 8
.type k,@function
k:{GPU_CODE}
.size k, .-k
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: k, .symbol: k.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
      .private_segment_fixed_size: 0, .wavefront_size: 32, .sgpr_count: 8, .vgpr_count: 8,
      .max_flat_workgroup_size: 64, .args: [{{.size: 8, .offset: 0, .value_kind: global_buffer}}]}}
.end_amdgpu_metadata
"""
# One wave runs 5 vector instructions with all lanes on, and then 2 with 8 lanes of each half.
WAVE64_CODE = """
    s_load_b64 s[0:1], s[0:1], 0x0
    v_mov_b32 v1, 1.0
    v_and_b32 v2, 31, v0
    v_lshlrev_b32 v3, 2, v0
    v_cmp_eq_u32 s[2:3], 33, v0
    v_cmp_gt_u32 vcc, 8, v2
    s_wait_kmcnt 0
    s_mov_b64 exec, vcc
    v_cvt_f32_u32 v1, v0
    global_store_b32 v3, v1, s[0:1]
    s_endpgm
"""
WAVE64_KERNEL = GPU_KERNEL.replace(GPU_CODE, WAVE64_CODE).replace("size32 1", "size32 0").replace(": 32", ": 64")
HEXAGON_FUNCTIONS = """
.text
.globl f
.type f,@function
f:  { allocframe(#0); r2 = #0 }
    { loop0(.Lloop, #3) }
.Lloop:
    { r2 = add(r2, #5); nop }:endloop0
    { call g }
    { dealloc_return }
.size f, .-f
.type g,@function
g:  { v1 = vsplat(r2); memh(r0+#128) = r2 }
    { vmem(r0+#0) = v1 }
    { jumpr r31 }
.size g, .-g
"""
SOURCES = {
    "gpu.s": GPU_KERNEL,
    "gpu64.s": WAVE64_KERNEL,
    "dsp.s": HEXAGON_FUNCTIONS,
    "put.h": "static inline void put(SPACE int *to, int i) {\n    to[i] = i;\n}\n",
    "fault.cl": '#define SPACE global\n#include "put.h"\nkernel void other(global int *p) { *p = 1; }\n'
    "kernel void f(global int *p) {\n    put(p, __builtin_amdgcn_workitem_id_x() + 999);\n}\n",
    "fault.c": '#define SPACE\n#include "put.h"\nvoid other(int *p) { *p = 1; }\n'
    "void f(int *p) {\n    put(p, 999);\n}\n",
    "mixed.cl": """kernel void k(global uint *out) {
    local uint shared[64];
    uint i = get_local_id(0), n = get_global_id(0) + 1, steps = 0;
    volatile uint own[4];
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    own[i % 4] = steps;
    shared[i] = own[i % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(out, shared[63 - i]);
}
""",
    "twice.cl": """kernel void k(global float *out) {
    uint i = get_global_id(0);
    ((volatile global float *)out)[i] = i;
#ifdef WRONG
    if (i == 77)
        out[i] = WRONG;
#endif
}
""",
    "twice.c": """int table[4];
void *memset(void *, int, unsigned);
void k(int *out, int size) {
    static int runs;
    out[0] = table[1] = ++runs;
#ifdef WRONG
    ((volatile int *)table)[2] = 9;
    memset(out + 1, 1, size);
#endif
}
""",
}
GPU = ["gpu.s", "--target", "gfx1201", "--block", 64, "--arg", "out:y.npy:f32:64"]
GPU64 = ["gpu64.s", *GPU[1:], "--wave-size", 64]
DSP = ["dsp.s", "--target", "hexagonv73", "--kernel", "f", "--arg", "out:y.npy:i32:33"]
MIXED = ["mixed.cl", "--target", "gfx1100", "--grid", 40, "--block", 64, "--arg", "out:y.npy:u32:1"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in SOURCES.items():
        Path(name).write_text(text)


def command(*words, status=0):
    done = subprocess.run([HEXWAVE, *map(str, words)], capture_output=True, text=True, errors="replace", timeout=60)
    assert done.returncode == status, done.stderr
    return done


def run(*words, status=0):
    """What a run reports, with single spaces."""
    return [" ".join(line.split()) for line in command("run", *words, status=status).stderr.splitlines()]


def instructions(trace):
    return [line.split(": ", 1)[1] for line in trace if re.match(r"[0-9a-f]+: ", line)]


def values(trace):
    return [line for line in trace if re.match(r"\w[^:]* = ", line)]


def counted():
    return json.loads(Path("stats.json").read_text())["instructions"]


# Source lines

FAULTY = {
    "fault.cl": ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1201", "-nogpulib"],
    "fault.c": ["--target=hexagon"],
}


def compile_faulty(source, *flags):
    subprocess.run(["clang-22", *FAULTY[source], "-O1", "-ffunction-sections", *flags, source, "-o", "f.o"], check=True)


def fault_report():
    block = ["--block", 1] if b"amdgcn" in Path("f.o").read_bytes() else []
    return run("f.o", "--kernel", "f", *block, "--arg", "out:y:i32:4", status=139)


@pytest.mark.parametrize("source", FAULTY)
@pytest.mark.parametrize("flags", ["-c -gdwarf-4", "-c -gdwarf-5 -gz", "-gline-tables-only"])
def test_a_fault_names_its_line_and_the_call_it_was_inlined_at(source, flags):
    linking = ["-nostdlib", "-static", "-fuse-ld=lld", "-Wl,-e,f"] if source == "fault.c" and "-c" not in flags else []
    compile_faulty(source, *flags.split(), *linking)
    assert re.fullmatch(rf"at (\./)?put\.h:2, inlined at {source}:5", fault_report()[2])


@pytest.mark.parametrize("source", FAULTY)
def test_corrupt_dwarf_changes_nothing_but_the_line(source):
    compile_faulty(source, "-c")
    plain = fault_report()
    assert not any(line.startswith("at ") for line in plain)

    compile_faulty(source, "-c", "-g")
    good = Path("f.o").read_bytes()
    headers = subprocess.run(["llvm-readelf-22", "-S", "f.o"], capture_output=True, text=True, check=True).stdout
    sections = re.findall(r"\.debug_\w+ +\w+ +\w+ (\w+) (\w+)", headers)
    places = [int(start, 16) + i for start, size in sections for i in range(int(size, 16))]
    draw = random.Random(1)
    for _ in range(40):
        corrupt = bytearray(good)
        for place in draw.sample(places, draw.choice([1, 4, 40])):
            corrupt[place] = draw.choice([0, 1, 0x7F, 0x80, 0xFF])
        Path("f.o").write_bytes(corrupt)
        report = fault_report()
        assert report[:2] == plain[:2] and report[-1] == plain[-1]


# Traces


@HOSTS
def test_a_gpu_trace_shows_each_result(host):
    trace = run(*GPU, "--grid", 3, "--host", host, "--trace-workgroup", 2, "--trace-wave", 1)
    assert [line for line in trace if line.startswith("workgroup")] == ["workgroup (2,0,0), wave 1"]
    assert len(instructions(trace)) == 5 + 4 * 4 + 3
    shown = values(trace)
    low, high = (int(word, 16) for word in shown[0].removeprefix("s[0-1] = ").split())
    assert shown[1:3] == ["v1[0-31] = all 3f800000", "v2[0-7] = " + " ".join(f"{lane:08x}" for lane in range(8))]
    assert "exec_lo = 000000ff" in shown
    assert [line for line in shown if line.startswith("v1[0-7]")] == [
        f"v1[0-7] = all {x}" for x in (1.5, 2.0, 2.5, 3.0)
    ]
    assert shown[-1] == f"global {(high << 32 | low) + 4 * 32:#x} (lanes 0-7) =" + " 40400000" * 8
    assert trace[trace.index("exec_lo = 000000ff") + 1] == f"; gpu.s:{GPU_KERNEL.splitlines().index('.Lloop:') + 2}"


@HOSTS
def test_a_wave64_trace_shows_64_lanes_and_whole_masks(host):
    trace = run(*GPU64, "--host", host, "--trace")
    assert len(instructions(trace)) == 11
    assert "v_cmp_eq_u32_e64 s[2:3], 33, v0" in instructions(trace)[4]
    shown = values(trace)
    assert shown[1] == "v1[0-63] = all 3f800000"
    assert {"s[2:3] = 0000000200000000", "vcc = 000000ff000000ff", "exec = 000000ff000000ff"} < set(trace)
    assert "v1[32-39] = " + " ".join(f"{lane}.0" for lane in range(32, 40)) in shown
    assert [re.search("lanes [0-9-]+", line)[0] for line in shown[-2:]] == ["lanes 0-7", "lanes 32-39"]

    narrowed = values(run(*GPU64, "--host", host, "--trace-lane", 39))
    assert narrowed[-2] == "v1[39] = 39.0" and narrowed[-1].endswith("(lane 39) = 421c0000")
    assert not any("v_cvt" in line for line in run(*GPU64, "--host", host, "--trace-lane", 40))


@HOSTS
def test_a_wave64_fault_names_its_lane_and_a_profile_counts_64(host):
    report = run(*GPU64[:-3], "out:y.npy:f32:35", *GPU64[-2:], "--host", host, status=139)
    assert "workgroup (0,0,0), wave 0, lane 35" in report
    profile = run(*GPU64, "--grid", 3, "--host", host, "--profile")
    assert profile[:2] == [
        "profile: 33 instructions",
        f"21 vector instructions (63.6%), with {(5 * 64 + 2 * 16) / 7 / 64:.1%} of their lanes active",
    ]
    assert row(profile, "v_cmp_gt_u32_e32 vcc, 8")[:3] == ["3", "9.1%", "100%"]
    assert row(profile, "v_cvt")[:3] == ["3", "9.1%", "25%"]


@HOSTS
def test_a_cdna_trace_names_the_registers_that_are_written(host):
    code = """
    v_accvgpr_write_b32 a1, 7
    s_mov_b32 flat_scratch_lo, 3
    s_set_gpr_idx_on 2, gpr_idx(DST)
    v_mov_b32 v1, 0
    s_endpgm
"""
    text = WAVE64_KERNEL.replace(WAVE64_CODE, code).replace(".amdhsa_wavefront_size32 0", ".amdhsa_accum_offset 4")
    Path("gpu.s").write_text(text)
    trace = run("gpu.s", "--target", "gfx942", *GPU[3:], "--host", host, "--trace")
    assert instructions(trace)[0] == "v_accvgpr_write_b32 a1, 7"
    assert values(trace)[:2] == ["a1[0-63] = all 00000007", "flat_scratch_lo = 00000003"]
    assert values(trace)[-1] == "v3[0-63] = all 00000000"


def test_a_trace_narrows_by_lane_and_count():
    trace = run(*GPU, "--trace-wave", 1, "--trace-lane", 9)
    assert [line for line in values(trace) if line[0] in "vg"] == [
        "v1[9] = 3f800000",
        "v2[9] = 00000009",
        f"v0[9] = {4 * 41:08x}",
    ]
    assert not any("v_add_f32" in line for line in trace)
    assert instructions(run(*GPU, "--trace-skip", 2, "--trace-count", 2)) == instructions(run(*GPU, "--trace"))[2:4]
    assert np.load("y.npy").tolist() == ([3] * 8 + [0] * 24) * 2


def test_a_trace_repeats_on_any_host_and_shows_every_kind_of_store():
    narrowed = [*MIXED, "--trace-workgroup", 39]
    trace = run(*narrowed, "--host", "scalar", "--threads", 1)
    assert run(*narrowed, "--threads", 4) == run(*narrowed, "--threads", 3)
    assert instructions(run(*narrowed)) == instructions(trace)
    assert {line.split()[0] for line in values(trace)} >= {"global", "LDS", "scratch"}


@HOSTS
def test_a_hexagon_trace_shows_each_result(host):
    whole = run(*DSP, "--host", host, "--trace")
    assert len(instructions(whole)) == 10
    assert [line for line in whole if line.startswith("r2 =")] == [f"r2 = {n:08x}" for n in (0, 5, 10, 15)]
    assert [line for line in whole if line.startswith("lc0 =")] == [f"lc0 = {n:08x}" for n in (3, 2, 1)]

    trace = run(*DSP, "--host", host, "--trace-symbol", "g")
    assert instructions(trace) == instructions(whole)[6:9]
    base = int(values(trace)[2].split()[1], 16)
    assert values(trace) == [
        f"memory {base + 128:#x} = 000f",
        "v1[0-31] = all 0000000f",
        *(f"memory {base + row:#x} =" + " 0000000f" * 8 for row in range(0, 128, 32)),
    ]
    assert instructions(run(*DSP, "--host", host, "--trace-skip", 4, "--trace-count", 3)) == instructions(whole)[4:7]
    assert np.load("y.npy").tolist() == [15] * 33


def test_a_trace_ends_with_the_instruction_that_faults():
    for words, last in [(GPU, "global_store_b32"), (DSP, "memh")]:
        trace = run(*words[:-1], "out:y.npy:i32:1", "--trace", status=139)
        assert last in instructions(trace)[-1]


def test_a_trace_that_nothing_reads_stops_the_run():
    Path("spin.c").write_text('void spin(void) { for (;;) __asm volatile(""); }')
    with subprocess.Popen([HEXWAVE, "run", "spin.c", "--trace", "--timeout", "600"], stderr=subprocess.PIPE) as child:
        child.stderr.readline()
        child.stderr.close()
        assert child.wait(60) == 124


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*GPU, "--trace-workgroup", "0,1"], "cannot trace workgroup (0,1,0): the grid is 1,1,1"),
        ([*GPU, "--trace-workgroup", "x"], "--trace-workgroup takes"),
        ([*GPU, "--trace-wave", "0,2"], "cannot trace wave 2"),
        ([*GPU, "--trace-lane", 32], "cannot trace lane 32: a wave's last is lane 31"),
        ([*GPU, "--trace-lane", 64], "each from 0 to 63"),
        ([*GPU, "--trace-wave", 32], "each from 0 to 31"),
        ([*DSP, "--trace-lane", "1,33"], "cannot trace word 33"),
        ([*GPU, "--callgrind", "y.npy"], "write the same file"),
        ([*DSP, "--trace-symbol", "h"], "no function 'h'"),
        ([*DSP, "--trace-wave", 0], "no workgroups or waves"),
    ],
)
def test_an_impossible_request_is_refused(words, cause):
    assert cause in run(*words, status=2)[0]


# Profiles


def row(profile, text):
    return next(line for line in profile if re.search(rf" [0-9a-f]+: .*{text}", line)).split()


@HOSTS
def test_a_gpu_profile_counts_lanes_and_pairs(host):
    profile = run(*GPU, "--grid", 5, "--host", host, "--profile")
    waves, vector, lanes, operations = 10, 3 + 4 + 1, 3 * 32 + 5 * 8, 2 + 2 + 4
    assert profile[:3] == [
        f"profile: {24 * waves} instructions",
        f"{vector * waves} vector instructions (33.3%), with {lanes / vector / 32:.1%} of their lanes active",
        f"{operations * waves} VALU operations, 25.0% dual-issued",
    ]
    assert row(profile, "v_add_f32")[:3] == ["40", "16.7%", "25%"]
    assert row(profile, "v_cmpx")[:3] == ["10", "4.2%", "100%"]
    assert row(profile, "v_dual")[:4] == ["10", "4.2%", "100%", "100%"]
    assert any(re.fullmatch(r"; gpu\.s:\d+: v_add_f32 v1, 0\.5, v1", line) for line in profile)


@HOSTS
def test_a_hexagon_profile_counts_packets(host):
    profile = run(*DSP, "--host", host, "--profile")
    assert profile[:2] == ["profile: 15 instructions in 10 packets", "2 vector instructions (13.3%)"]
    assert profile[4:6] == ["7 70.0% 1.6 f", "3 30.0% 1.3 50% g"]
    assert row(profile, "endloop0")[:3] == ["3", "30.0%", "2.0"]


@pytest.mark.parametrize("target", ["gfx1100", "gfx1100 --wave-size 64", "gfx1030", "gfx942", "gfx906", "gfx803"])
def test_a_profile_of_divergent_code_is_the_same_however_it_runs(target):
    words = ["mixed.cl", "--target", *target.split(), *MIXED[3:], "--profile"]
    profile = run(*words, "--host", "scalar", "--threads", 1, "--stats", "stats.json")
    assert profile[0] == f"profile: {counted()} instructions"
    assert run(*words, "--threads", 4) == profile
    assert run(*words, "--check") == profile
    assert run(*words, "--trace-workgroup", 20, "--trace-count", 9)[-len(profile) :] == profile


def test_a_stopped_run_has_a_profile():
    Path("spin.c").write_text('void spin(void) { for (;;) __asm volatile(""); }')
    profile = run("spin.c", "--profile", "--max-instructions", 1000, status=124)
    assert int(row(profile, "jump")[0]) >= 500


@pytest.mark.parametrize(
    ("words", "function"),
    [(MIXED, "mixed.cl:k"), (["fault.c", "--kernel", "f", "--arg", "out:y:i32:1000"], "put.h:f"), (DSP, "dsp.s:g")],
)
def test_callgrind_annotate_reads_the_profile(words, function):
    run(*words, "--callgrind", "out", "--stats", "stats.json")
    done = subprocess.run(
        ["callgrind_annotate", "--show=Instructions", "--threshold=100", "out"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stderr == ""
    assert f"{counted():,} (100.0%)  PROGRAM TOTALS" in done.stdout
    assert f"{counted():,} (100.0%)  events annotated" in done.stdout
    assert function in done.stdout


# Differences

TWICE = ["diff", "twice.cl", "twice.cl", "--grid", 2, "--block", 64, "--arg", "out:y.npy:f32:8x16"]


@HOSTS
def test_diff_names_the_last_store_of_each_build(host):
    lines = command(*TWICE, "--host", host, "--b-cflag", "-DWRONG=77.5f", status=1).stdout.splitlines()
    assert [line.strip() for line in lines if "global_store_b32" not in line] == [
        "y.npy differs in 1 of 128 elements",
        "[4, 13]",
        "A: 77 (0x429a0000), last written by",
        "at twice.cl:3",
        "workgroup (1,0,0), wave 0, lane 13",
        "B: 77.5 (0x429b0000), last written by",
        "at twice.cl:6",
        "workgroup (1,0,0), wave 0, lane 13",
    ]
    assert sorted(os.listdir()) == sorted(SOURCES)


@HOSTS
@pytest.mark.parametrize("target", ["gfx803", "gfx942"])
def test_diff_names_a_lane_in_each_builds_wave_size(target, host):
    Path("twice.cl").write_text(SOURCES["twice.cl"].replace("77", "109"))
    report = command(*TWICE, "--host", host, "--b-target", target, "--b-cflag", "-DWRONG=0.5f", status=1).stdout
    assert re.findall("workgroup.*", report) == [
        "workgroup (1,0,0), wave 1, lane 13",
        "workgroup (1,0,0), wave 0, lane 45",
    ]


@pytest.mark.parametrize(
    ("options", "status"),
    [("--atol 0.5", 0), ("--atol 0.4", 1), ("--rtol 0.007", 0), ("--ulps 65536", 0), ("--ulps 65535", 1)],
)
def test_diff_has_tolerances(options, status):
    command(*TWICE, "--b-cflag", "-DWRONG=77.5f", *options.split(), status=status)


def test_diff_is_silent_when_builds_agree():
    np.save("start.npy", np.uint32([5]))
    done = command("diff", "mixed.cl", *MIXED[:-1], "inout:start.npy:y.npy", "--b-target", "gfx1250")
    assert done.stdout + done.stderr == ""


@HOSTS
def test_diff_follows_hexagon_globals_and_built_in_routines(host):
    arguments = ["--arg", "out:y.npy:i32:4", "--arg", "i32:4", "--global", "table=out:t.npy:i32:4", "--host", host]
    report = command("diff", "twice.c", "twice.c", *arguments, "--b-cflag", "-DWRONG", status=1).stdout
    output, table = report.split("t.npy differs in 1 of 4 elements\n  [2]\n")
    assert output.startswith("y.npy differs in 1 of 4 elements\n  [1]\n    A: 0 (0x00000000), never written\n")
    assert "a built-in routine" in output
    assert "B: 9 (0x00000009), last written by" in table and "at twice.c:7" in table


def test_diff_gives_an_hvx_length_to_the_hexagon_build_alone():
    Path("length.c").write_text("void k(int *out) { *out = __HVX_LENGTH__; }")
    Path("length.cl").write_text("kernel void k(global int *out) { *out = 64; }")
    options = ["--kernel", "k", "--block", "1", "--arg", "out:y.npy:i32:1", "--hvx-length"]
    command("diff", "length.c", "length.cl", *options, "64")
    command("diff", "length.cl", "length.c", *options, "128", status=1)
    assert "only for Hexagon" in command("diff", "length.cl", "length.cl", *options, "64", status=2).stderr


def test_diff_says_which_build_failed():
    assert "B: out-of-bounds" in command(*TWICE, "--b-cflag", "-DWRONG=out[999]", status=139).stderr
    assert "two files" in command("diff", "twice.cl", status=2).stderr
    assert "nothing to compare" in command(*TWICE[:-1], "in:twice.cl", status=2).stderr


# Python


@pytest.mark.parametrize(
    ("source", "target", "kernel", "options", "total"),
    [("gpu.s", "gfx1201", "k", {"block": 64}, 48), ("dsp.s", "hexagonv73", "f", {}, 15)],
)
def test_a_module_is_inspected_only_when_asked(source, target, kernel, options, total, capsys):
    module = hexwave.load(source, target=target)
    printed = []
    for asked in [{}, {"profile": True}, {}, {"trace": {"skip": 1, "count": 2}}, {"profile": True}, {"trace": False}]:
        assert module.run(kernel, np.zeros(64, np.int32), **options, **asked).instructions == total
        printed.append(capsys.readouterr().err)
    assert printed[0] == printed[2] == printed[5] == ""
    assert printed[1] == printed[4] and printed[1].startswith(f"profile: {total} instructions")
    assert len(instructions(line.strip() for line in printed[3].splitlines())) == 2


def test_python_narrows_a_trace(capsys):
    module = hexwave.load("gpu.s", target="gfx1201")
    narrowing = {"workgroup": (1, 2), "waves": [1], "lanes": [3], "symbol": "k"}
    module.run("k", np.zeros(64, np.float32), grid=(2, 3), block=64, trace=narrowing)
    trace = capsys.readouterr().err
    assert re.findall("workgroup.*", trace) == ["workgroup (1,2,0), wave 1"]
    assert "v1[3] = 3.0" in trace
    with pytest.raises(hexwave.BadInput, match="a lane is 64"):
        module.run("k", np.zeros(64, np.float32), block=64, trace={"lanes": [64]})
