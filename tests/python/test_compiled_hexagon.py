"""What the fuzzer cannot see of compiled Hexagon code: which code is chosen, and long runs from region to region."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

HEXWAVE = os.environ["HEXWAVE"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HEXWAVE_CACHE_DIR", str(tmp_path / "cache"))


def build(source, language="c"):
    flags = ["--target=hexagon", "-mv79", "-mhvx", "-O1", "-c", f"-x{language}"]
    subprocess.run(["clang-22", *flags, "-", "-o", "guest.o"], input=source.encode(), check=True)


def run(mode, count, wrapper=()):
    """Gives the first word that `work(out, count)` wrote, and the share that ran compiled."""
    words = f"run guest.o --kernel work --compile {mode} --arg out:x.npy:u32:256 --arg u32:{count} --stats stats.json"
    subprocess.run([*wrapper, HEXWAVE, *words.split()], check=True)
    stats = json.loads(Path("stats.json").read_text())
    assert "compile_problem" not in stats
    return np.load("x.npy")[0], stats["compiled_share"]


HOPS = """
    .globl work
work:   r16 = r31; r2 = #0; r4 = #2; r5 = ##indirect
1:      call direct
        callr r5
        call vectors
        r1 = add(r1, #-1)
        { p0 = cmp.eq(r1, #0); if (!p0.new) jump:t 1b }
        { memw(r0) = r2; jumpr r16 }
direct: loop0(2f, r4)
2:      { r2 = add(r2, #1); r6 = sfadd(r6, r7) }:endloop0
        jumpr r31
indirect: { r2 = add(r2, #10); jumpr r31 }
vectors: v0 = vsplat(r7)
        v1 = vror(v0, r2)
        loop0(3f, r4)
3:      v2.qf32 = vmpy(v0.sf, v1.sf)
        v3.qf32 = vadd(v3.qf32, v2.qf32)
        v4 = vdelta(v4, v1)
        { v1 = vror(v1, r2); r2 = add(r2, #100) }:endloop0
        jumpr r31
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
def test_regions_join_without_using_the_stack(monkeypatch, compiler):
    """A slice has 35,000 trips, so a frame of 16 bytes in each would take four times the stack."""
    monkeypatch.setenv("HEXWAVE_CC", compiler)
    build(HOPS, "assembler")
    run("always", 300000)
    total, share = run("auto", 300000, ["prlimit", f"--stack={128 << 10}"])
    assert total == 300000 * 212 and share > 0.8


@pytest.mark.parametrize(("functions", "is_compiled"), [(10, True), (4000, False)])
def test_thousands_of_evenly_hot_functions_are_interpreted(functions, is_compiled):
    calls = 400000
    build(f"""
        __asm(".balign 64; first: .rept {functions}; .rept 15; r0 = add(r0, #1); .endr; jumpr r31; .endr");
        unsigned first(unsigned);
        void work(unsigned *out, unsigned count) {{
            while (count--) *out = ((typeof(first) *)((char *)first + count % {functions} * 64))(*out);
        }}""")
    total, share = run("always", calls)
    assert total == 15 * calls and (share > 0.5 if is_compiled else share == 0)


@pytest.mark.parametrize("detour", ["x /= *one", "__builtin_HEXAGON_Y2_dczeroa(out + 128)"])
@pytest.mark.parametrize(("sums", "is_compiled"), [(1, False), (100, True)])
def test_a_loop_that_keeps_needing_the_interpreter_is_left_to_it(detour, sums, is_compiled):
    trips = 4000000 // (sums + 9)
    build(f"""
        void work(unsigned *out, unsigned count) {{
            volatile unsigned one[] = {{1}};
            unsigned x = 0;
            _Pragma("nounroll") while (count--) {{
                {detour};
                __asm volatile(".rept {sums}; %0 = add(%0, #1); .endr" : "+r"(x));
            }}
            *out = x;
        }}""")
    total, share = run("always", trips)
    assert total == sums * trips and (share > 0.5 if is_compiled else share == 0)
