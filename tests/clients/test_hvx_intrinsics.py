"""The same HVX C or C++, built for the host against the installed intrinsics and for Hexagon, gives the same bytes."""

import os
import platform
import random
import re
import struct
import subprocess
from pathlib import Path

import pytest

from scripts.tables.hvx_intrinsics import read_intrinsics
from scripts.tables.hvx_rows import read_families

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
ROUNDS = 12
INPUT_BYTES = 8 * 128
LEAST_MARCH = "x86-64-v3" if platform.machine() == "x86_64" else "armv8-a"
INTRINSICS = read_intrinsics(read_families())

# The user's own names must not clash with those of the kernels.
PRELUDE = """
#define ROUND "mine"
typedef unsigned char U8, vec;
#include <hexagon_types.h>
#include <hvx_hexagon_protos.h>
#define CASE(name) __attribute__((noinline)) static void name(U8 *out, const U8 *in)
#define V(i) (*(const HVX_Vector *)(in + 256 * (i)))
#define VV(i) Q6_W_vcombine_VV(*(const HVX_Vector *)(in + 256 * (i) + 128), V(i))
#define Q(i) Q6_V_vand_VV(V(i), Q6_V_vsplat_R(0x02040810))
#define R(i) (*(const int *)(in + 256 * (i)))
#define RR(i) (*(const long long *)(in + 256 * (i)))
#define LOW(i, mask) Q6_V_vand_VV(V(i), Q6_V_vsplat_R(mask))
#define OFFSETS_Vh LOW(1, 0x00ff00ff)
#define OFFSETS_Vw LOW(1, 0xff)
#define OFFSETS_Ww Q6_W_vcombine_VV(LOW(1, 0xff), LOW(2, 0x800000ff))
#define FILL PUT_V(V(3)); *(HVX_Vector *)(out + 128) = V(2)
#define PUT_V(value) *(HVX_Vector *)out = (value)
#define PUT_Q PUT_V
#define PUT_R(value) *(int *)out = (value)
#define PUT_VV(value) HVX_VectorPair w = (value); PUT_V(Q6_V_lo_W(w)); *(HVX_Vector *)(out + 128) = Q6_V_hi_W(w)
"""
MAIN = """
#include <stdio.h>
int main(void)
{
    static __attribute__((aligned(128))) U8 in[ROUNDS * INPUT_BYTES], out[ROUNDS * sizeof cases / sizeof *cases * 256];
    if (fread(in, sizeof in, 1, stdin) != 1)
        return 1;
    run_all(out, in);
    return fwrite(out, sizeof out, 1, stdout) != 1;
}
"""


def is_in(intrinsic, version):
    return intrinsic.row.opcode.since <= version and (version <= 75 or not intrinsic.has_qfloat)


def call_of(intrinsic):
    arguments = [
        "1" if each.kind == "IMM" else "&carry" if intrinsic.has_carry and each.written else f"{each.kind}({i})"
        for i, each in enumerate(intrinsic.parameters)
    ]
    call = f"PUT_{intrinsic.row.results[0].kind}({intrinsic.name}({', '.join(arguments)}));"
    if intrinsic.has_carry:
        return f"HVX_VectorPred carry = Q6_Q_vand_VR(Q(3), -1); {call} out += 128; PUT_Q(carry);"
    return call


def transfers(kind):
    """Bases, offsets and limits are unaligned, some elements overlap, and some are past the region."""
    source, target = (f"(__UINTPTR_TYPE__){name} + 1, 200, OFFSETS_{kind}" for name in ("in", "out"))
    return {
        f"gather {kind}": f"FILL; Q6_vgather_ARM{kind}((HVX_Vector *)out, {source});",
        f"masked gather {kind}": f"FILL; Q6_vgather_AQRM{kind}((HVX_Vector *)out, Q(0), {source});",
        f"scatter {kind}": f"FILL; Q6_vscatter_RM{kind}V({target}, V(0));",
        f"masked scatter {kind}": f"FILL; Q6_vscatter_QRM{kind}V(Q(3), {target}, V(0));",
        f"adding scatter {kind}": f"FILL; Q6_vscatteracc_RM{kind}V({target}, V(0));",
    }


def cases_in(version):
    return {each.name: call_of(each) for each in INTRINSICS if is_in(each, version)} | {
        "zeros": "PUT_V(V(0)); PUT_VV(Q6_W_equals_W(Q6_W_vzero()));",
        "masked stores": "Q6_vmem_QRIV(Q(0), out + 5, V(1)); Q6_vmem_QnRIV_nt(Q(0), out + 128, V(2));",
        "operators": "HVX_Vector v = {1, 2}; v[3] = R(1); PUT_V((v + V(0)) ^ ~*(const HVX_UVector *)(in + 3));",
        **transfers("Vh"),
        **transfers("Ww"),
        **transfers("Vw"),
    }


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, **options)
    assert done.returncode == 0, done.stderr[-3000:].decode()
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hvx")
    run("cmake", "--install", BUILD, "--prefix", folder)
    (folder / "in.bin").write_bytes(random.Random(1).randbytes(ROUNDS * INPUT_BYTES))
    return folder


def program_of(cases):
    lines = [PRELUDE, f"enum {{ ROUNDS = {ROUNDS}, INPUT_BYTES = {INPUT_BYTES} }};"]
    lines += [f"CASE(case{i}) {{ {body} }}" for i, body in enumerate(cases.values())]
    lines += ["static void (*const cases[])(U8 *, const U8 *) = {", *(f"case{i}," for i in range(len(cases))), "};"]
    lines += [
        "void run_all(U8 *out, const U8 *in) {",
        "for (unsigned i = 0; i < sizeof cases / sizeof *cases * ROUNDS; i++)",
        "cases[i / ROUNDS](out + 256 * i, in + i % ROUNDS * INPUT_BYTES); }",
    ]
    return "\n".join(lines)


def emulated(folder, cases, version, length):
    (folder / "guest.c").write_text(program_of(cases))
    flags = ["--target=hexagon", f"-mv{version}", "-mhvx", f"-mhvx-length={length}b", "-mhvx-ieee-fp", "-ffreestanding"]
    run("clang-22", *flags, "-O1", "-c", "guest.c", cwd=folder)
    arguments = ["--arg", f"out:out.bin:u8:{len(cases) * ROUNDS * 256}", "--arg", "in:in.bin"]
    run(BUILD / "hexwave", "run", "guest.o", "--kernel", "run_all", "--hvx-length", length, *arguments, cwd=folder)
    return (folder / "out.bin").read_bytes()


def host_flags(folder, march="native"):
    environment = os.environ | {"PKG_CONFIG_PATH": f"{folder}/lib/pkgconfig"}
    flags = run("pkg-config", f"--define-variable=march={march}", "--cflags", "hexwave-hvx", env=environment)
    return flags.decode().split()


@pytest.mark.parametrize(
    ("compiler", "version", "length", "march"),
    [
        ("cc", 75, 128, LEAST_MARCH),
        ("clang-22", 79, 64, "native"),
        ("g++ -xc++ -std=c++11", 81, 128, "native"),
        ("clang++-22 -xc++ -std=c++20", 75, 64, LEAST_MARCH),
    ],
)
def test_every_intrinsic_matches_the_emulator(folder, compiler, version, length, march):
    cases = cases_in(version)
    (folder / "host.c").write_text(program_of(cases) + MAIN)
    flags = [*host_flags(folder, march), f"-D__HVX_ARCH__={version}", f"-D__HVX_LENGTH__={length}"]
    run(*compiler.split(), *flags, "-O1", "-Wall", "-Werror", "host.c", "-o", "host", cwd=folder)
    got, want = run(folder / "host", input=(folder / "in.bin").read_bytes()), emulated(folder, cases, version, length)
    size = ROUNDS * 256
    assert len(cases) > 430
    assert [name for i, name in enumerate(cases) if got[i * size :][:size] != want[i * size :][:size]] == []


def test_the_header_is_valid_in_gccs_cplusplus_20(folder):
    (folder / "empty.cc").write_text("#include <hexagon_types.h>\n")
    assert run("g++", "-std=c++20", *host_flags(folder), "-fsyntax-only", "empty.cc", cwd=folder) == b""


QF32_ROUNDS = 3000


def draw_qf32_operand(draw, is_single, exponent, spread):
    """Runs of equal bits make ties, carries and cancellations, which random bits hardly ever do."""
    digits = draw.getrandbits(24)
    for _ in range(draw.randrange(4)):
        ones = (1 << draw.randrange(25)) - (1 << draw.choice([0, 0, 1, 2, draw.randrange(24)]))
        digits = (digits | ones if draw.getrandbits(1) else digits & ~ones) & 0xFFFFFF
    field = min(max(exponent + draw.randint(-spread, spread), 0), 255)
    if draw.randrange(24) == 0:
        digits, field = draw.choice([0, 1 << 23 if is_single else 0xFFFFFF]), 0
    return digits >> 23 << 31 | field << 23 | digits & 0x7FFFFF if is_single else digits << 8 | field


@pytest.fixture(scope="module")
def qf32_cases(folder):
    """The reference's results for pairs of singles and of qfloats. The lanes of a vector have like exponents, since one
    lane at an end of the range sends them all down the long path."""
    draw, words = random.Random(2), []
    for _ in range(QF32_ROUNDS):
        exponent, spread = draw.choice([127, 127, 2, 64, 191, 252, draw.randrange(256)]), draw.choice([0, 1, 2, 20, 40])
        words += [draw_qf32_operand(draw, i < 64, exponent, spread) for i in range(128)]
    (folder / "qf32.bin").write_bytes(struct.pack(f"<{len(words)}I", *words))
    operands = {"VsfVsf": "in[0], in[1]", "Vqf32Vsf": "in[2], in[1]", "Vqf32Vqf32": "in[2], in[3]"}
    calls = [f"Q6_Vqf32_{name}_{types}({operands[types]})" for name in ("vadd", "vsub") for types in operands]
    calls += [f"Q6_Vqf32_vmpy_{types}({operands[types]})" for types in ("VsfVsf", "Vqf32Vqf32")]
    calls += ["Q6_Vsf_equals_Vqf32(in[2])"]
    (folder / "qf32.c").write_text(f"""
        #include <hexagon_types.h>
        void run_all(HVX_Vector *out, const HVX_Vector *in) {{
            for (int i = 0; i < {QF32_ROUNDS}; i++, in += 4) {{ {"".join(f"*out++ = {each};" for each in calls)} }}
        }}""")
    run("clang-22", "--target=hexagon", "-mv75", "-mhvx", "-ffreestanding", "-O1", "-c", "qf32.c", cwd=folder)
    arguments = ["--arg", f"out:want.bin:u8:{QF32_ROUNDS * len(calls) * 128}", "--arg", "in:qf32.bin"]
    run(BUILD / "hexwave", "run", "qf32.o", "--kernel", "run_all", "--host", "scalar", *arguments, cwd=folder)
    return calls, (folder / "want.bin").read_bytes()


@pytest.mark.parametrize("compiler", ["cc", "clang-22"])
@pytest.mark.parametrize("march", ["native", LEAST_MARCH])
def test_the_short_paths_of_qf32_match_the_reference(folder, qf32_cases, compiler, march):
    calls, want = qf32_cases
    main = f"enum {{ ROUNDS = {QF32_ROUNDS}, INPUT_BYTES = 512 }}; typedef unsigned char U8; char cases[{len(calls)}];"
    main += "void run_all(U8 *, const U8 *);" + MAIN.replace("256", "128")
    (folder / "main.c").write_text(main)
    run(compiler, *host_flags(folder, march), "-O2", "qf32.c", "main.c", "-o", "qf32", cwd=folder)
    got = run(folder / "qf32", input=(folder / "qf32.bin").read_bytes())
    wrong = [at // 128 for at in range(0, len(want), 128) if got[at : at + 128] != want[at : at + 128]]
    assert {calls[vector % len(calls)] for vector in wrong} == set()


@pytest.mark.parametrize("compiler", ["cc", "clang-22"])
def test_each_qfloat_intrinsic_is_one_function_that_calls_no_other(folder, compiler):
    cases = {each.name: call_of(each) for each in INTRINSICS if is_in(each, 75) and each.has_qfloat}
    (folder / "calls.c").write_text(program_of(cases))
    run(compiler, *host_flags(folder), "-O2", "-c", "calls.c", cwd=folder)
    symbols = re.findall(r" t hexwave_hvx_(\w+)", run("nm", "calls.o", cwd=folder).decode())
    assert set(symbols) == {f"part_of_{name}" for name in cases}


def declared_names(*command, source):
    return set(run(*command, "-fsyntax-only", "-Xclang", "-ast-list", "-", input=source.encode()).decode().split("\n"))


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize(
    ("target", "march", "system_header"),
    [
        ("x86_64-linux-gnu", "x86-64-v3", "immintrin.h"),
        ("x86_64-linux-gnu", "x86-64-v4", "immintrin.h"),
        ("aarch64-linux-gnu", "armv8-a", "arm_neon.h"),
    ],
)
def test_every_hosts_header_declares_only_prefixed_names(folder, tmp_path, target, march, system_header, language):
    (tmp_path / "string.h").write_text("void *memcpy(void *, const void *, __SIZE_TYPE__);")  # no C library is needed
    command = ["clang-22", f"-x{language}", f"--target={target}", f"-march={march}", "-ffreestanding", f"-I{tmp_path}"]
    system = f"#include <{system_header}>\n#include <stddef.h>\n#include <stdint.h>\n#include <string.h>\n"
    ours = declared_names(*command, f"-isystem{folder}/include/hexwave/hvx", source="#include <hexagon_types.h>")
    ours -= declared_names(*command, source=system)
    assert "Q6_Vw_vadd_VwVw" in ours
    assert [
        name for name in ours if name.isidentifier() and not name.startswith(("hexwave_hvx_", "Q6_", "HVX_", "_"))
    ] == []


# Rounds down and flushes, and on x86-64 traps on every exception.
IN_ODD_MODE = """
#include <fenv.h>
static int run_in_odd_mode(U8 *out, const U8 *in)
{
    fenv_t odd, after;
    fesetround(FE_DOWNWARD);
    fegetenv(&odd);
#ifdef __x86_64__
#define CONTROL __mxcsr
    odd.CONTROL = (odd.CONTROL | 0x8040) & ~0x1fbfu;
#else
#define CONTROL __fpcr
    odd.CONTROL |= 1 << 24;
#endif
    fesetenv(&odd);
    run_all(out, in);
    fegetenv(&after);
    fesetenv(FE_DFL_ENV);
    return after.CONTROL != odd.CONTROL;
}
#define run_all(out, in) if (run_in_odd_mode(out, in)) return 1
"""


@pytest.mark.parametrize(("compiler", "march"), [("cc", "native"), ("clang-22", LEAST_MARCH)])
def test_floats_neither_follow_nor_change_the_programs_mode(folder, compiler, march):
    cases = {each.name: call_of(each) for each in INTRINSICS if is_in(each, 75) and each.has_floats}
    (folder / "odd.c").write_text(program_of(cases) + IN_ODD_MODE + MAIN)
    run(compiler, *host_flags(folder, march), "-O2", "odd.c", "-o", "odd", "-lm", cwd=folder)
    assert run(folder / "odd", input=(folder / "in.bin").read_bytes()) == emulated(folder, cases, 75, 128)


@pytest.mark.parametrize("compiler", ["cc -xc", "clang++-22 -xc++"])
@pytest.mark.parametrize(
    ("version", "statement", "message"),
    [
        (75, "*v = Q6_V_vfneg_V(*v)", "needs -D__HVX_ARCH__=79"),
        (79, "*v = Q6_Vqf32_vadd_VsfVsf(*v, *v)", "hidden bits"),
        (81, "*v = Q6_V_vgetqfext_VR(*v, 0)", "hidden bits"),
        (75, "Q6_vscatter_RMVwV((uint32_t)(uintptr_t)v, 127, *v, *v)", "not to 32 bits"),
    ],
)
def test_what_would_differ_does_not_compile(folder, compiler, version, statement, message):
    source = f"#include <hexagon_types.h>\nvoid f(HVX_Vector *v) {{ {statement}; }}"
    command = [*compiler.split(), *host_flags(folder), f"-D__HVX_ARCH__={version}", "-fsyntax-only", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode != 0
    assert any("error" in line and message in line for line in done.stderr.splitlines())


@pytest.mark.parametrize(("intrinsic", "compiles"), [("Q6_Vw_vadd_VwVw", True), ("Q6_Vsf_vmax_VsfVsf", False)])
def test_fast_math_leaves_only_the_integer_intrinsics(folder, intrinsic, compiles):
    source = f"#include <hexagon_types.h>\nvoid f(HVX_Vector *v) {{ *v = {intrinsic}(v[1], v[2]); }}"
    command = ["cc", "-xc", *host_flags(folder), "-ffast-math", "-fsyntax-only", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert (done.returncode == 0, "-fno-fast-math" in done.stderr) == (compiles, not compiles)


def test_a_cmake_project_in_cxx_chooses_its_cpu(folder, tmp_path):
    (tmp_path / "main.cc").write_text(
        "#include <vector>\n#include <hexagon_types.h>\n"
        "int main() { std::vector<int> v{7}; return Q6_R_vextract_VR(Q6_V_vsplat_R(v[0]), 4) != 7; }\n"
    )
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(user C CXX)
        find_package(hexwave REQUIRED)
        link_libraries(hexwave::hvx)
        add_executable(here main.cc)
        add_executable(anywhere main.cc)
        set_target_properties(anywhere PROPERTIES HEXWAVE_HVX_MARCH {LEAST_MARCH})
    """)
    run("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={folder}", cwd=tmp_path)
    for target, march in [("here", "native"), ("anywhere", LEAST_MARCH)]:
        assert f"-march={march}" in run("ninja", "-v", target, cwd=tmp_path / "build").decode()
        run(tmp_path / "build" / target)
