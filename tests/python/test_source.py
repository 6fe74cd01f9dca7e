"""What source files and compiler flags state about the target, and how clang is run."""

import signal
import subprocess
from pathlib import Path

import hexwave
import numpy as np
import pytest

SEVEN = "kernel void k(global int *out) { *out = 7; }"
ROTATE = """typedef int vector __attribute__((vector_size({0}), aligned({0})));
            void rotate(vector *out, const vector *in) {{ *out = __builtin_HEXAGON_V6_vror{1}(*in, 4); }}"""
ROTATE_64, ROTATE_128 = ROTATE.format(64, ""), ROTATE.format(128, "_128B")
GPU = "-x cl --target=amdgcn-amd-amdhsa -nogpulib"
HEXAGON = "-x c --target=hexagon -ffreestanding"
every_form = pytest.mark.parametrize("name", ["k.ll", "k.s", "k.S"])


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def generate(name, source, flags):
    form = ["-emit-llvm"] * name.endswith(".ll")
    subprocess.run(["clang-22", *flags.split(), "-O2", "-S", *form, "-", "-o", name], input=source.encode(), check=True)
    return name


def stored(module):
    out = np.zeros(1, np.int32)
    module.run("k", out, **({"block": 1} if module.target.startswith("gfx") else {}))
    return out[0]


def rotated_bytes(module):
    """How much a rotation by one word covers."""
    out = np.zeros(32, np.int32)
    module.run("rotate", out, np.arange(1, 33, dtype=np.int32))
    words = np.count_nonzero(out)
    assert list(out[:words]) == [*range(2, words + 1), 1]
    return 4 * words


@every_form
@pytest.mark.parametrize("target", ["gfx1100", "gfx12-generic", "hexagonv66", "hexagonv67t"])
def test_ir_and_assembly_state_their_target(name, target):
    source, flags = (SEVEN, GPU) if "gfx" in target else ("void k(int *out) { *out = 7; }", HEXAGON)
    module = hexwave.load(generate(name, source, f"{flags} -mcpu={target}"))
    assert (module.target, stored(module)) == (target, 7)


@every_form
@pytest.mark.parametrize(
    "options", [{"target": "gfx1201"}, {"flags": ["-mcpu=gfx1201"]}, {"target": "hexagonv73"}], ids=str
)
def test_another_target_is_refused(name, options):
    with pytest.raises(hexwave.BadInput, match="is for gfx1100, not"):
        hexwave.load(generate(name, SEVEN, f"{GPU} -mcpu=gfx1100"), **options)


def test_ir_that_names_no_processor_takes_any_of_its_guest():
    source = """target triple = "amdgcn-amd-amdhsa"
                ; "target-cpu"="gfx1100"
                define amdgpu_kernel void @k(ptr addrspace(1) %out) { store i32 7, ptr addrspace(1) %out
                                                                      ret void }"""
    with pytest.raises(hexwave.BadInput, match="give --target"):
        hexwave.load_source(source, "ll")
    assert hexwave.load_source(source.replace("amdgcn", "amdgpu12.01"), "ll").target == "gfx1201"
    assert stored(hexwave.load_source(source, "ll", target="gfx1151")) == 7
    with pytest.raises(hexwave.BadInput, match="is for amdgcn-amd-amdhsa, not hexagonv73"):
        hexwave.load_source(source, "ll", target="hexagonv73")


@pytest.mark.parametrize(
    ("source", "language", "options", "message"),
    [
        ("nop", "s", {}, "does not state one target"),
        ('.amdgcn_target "amdgcn-amd-amdhsa--gfx700"', "s", {}, "gfx900"),
        ('target triple = "x86_64-linux-gnu"', "ll", {}, "not AMDGPU or Hexagon"),
        ('attributes #0 = {"target-cpu"="gfx1100"}\nattributes #1 = {"target-cpu"="gfx1201"}', "ll", {}, "different"),
        (SEVEN, "cl", {"target": "gfx1100", "flags": ["-mcpu=gfx1201"]}, "flags say gfx1201"),
        ("", "hip", {"target": "gfx1100", "flags": ["--offload-arch=gfx1201"]}, "flags say gfx1201"),
        ("", "c", {"target": "hexagonv66", "flags": ["-mv79"]}, "flags say hexagonv79"),
        ("", "c", {"target": "hexagonv73", "flags": ["-mhvx=v79"]}, "flags say HVX v79"),
        (ROTATE_64, "c", {"hvx_length": 128}, "intrinsics in the source say 64"),
        (ROTATE_128, "c", {"flags": ["-mhvx-length=64b"]}, "intrinsics in the source say 128"),
        (SEVEN, "cl", {"flags": ["-o", "kept"]}, "leave out the compiler flag -o"),
        (SEVEN, "cl", {"flags": ["-fsyntax-only"]}, "does not compile to an object"),
        ("", "ll", {"target": "gfx1201", "flags": ["-ffast-math"]}, "does nothing to IR"),
        ("nop", "s", {"target": "hexagonv73", "flags": ["-DSIZE=4"]}, "argument unused"),
    ],
)
def test_refusals(source, language, options, message):
    with pytest.raises(hexwave.BadInput, match=message):
        hexwave.load_source(source, language, **options)


@pytest.mark.parametrize(
    ("language", "options", "target"),
    [
        ("cl", {"flags": ["-mcpu=gfx1100"]}, "gfx1100"),
        ("c", {"flags": ["-mcpu=gfx1201"]}, "gfx1201"),
        ("hip", {"flags": ["--offload-arch=gfx700,gfx1151", "--offload-arch=gfx1201"]}, "gfx1151"),
        ("hip", {"flags": ["--offload-arch=gfx1151,gfx1201"], "target": "gfx1201"}, "gfx1201"),
        ("c", {"flags": ["-mv67t"]}, "hexagonv67t"),
        ("c", {"flags": ["-mv66", "-mno-hvx"]}, "hexagonv66"),
    ],
)
def test_flags_give_the_target(language, options, target):
    kind = {"cl": "kernel", "hip": "__global__", "c": "__attribute__((amdgpu_kernel))" * ("gfx" in target)}[language]
    assert hexwave.load_source(kind + " void k() {}", language, **options).target == target


def test_ir_keeps_its_wave_size():
    with pytest.raises(hexwave.BadInput, match="is for wave32, but the compiler's flags say wave64"):
        hexwave.load(generate("k.ll", SEVEN, f"{GPU} -mcpu=gfx1100"), flags=["-mwavefrontsize64"])


@pytest.mark.parametrize(("source", "length"), [(ROTATE_64, 64), (ROTATE_128, 128)], ids=["64", "128"])
def test_c_and_ir_state_their_hvx_length(source, length):
    assert rotated_bytes(hexwave.load_source(source, "c")) == length
    assert rotated_bytes(hexwave.load_source(source, "c", target="hexagonv60")) == length
    generate("k.ll", source, f"{HEXAGON} -mv66 -mhvx -mhvx-length={length}b")
    assert rotated_bytes(hexwave.load("k.ll")) == length
    with pytest.raises(hexwave.BadInput, match=f"say {length}"):
        hexwave.load("k.ll", hvx_length=192 - length)


@pytest.mark.parametrize(
    "body",
    [
        '__asm("v0 = vmem(%1); v0 = valign(v0, v0, #4); vmem(%0) = v0" :: "r"(out), "r"(in) : "v0", "memory");'
        "*out |= *(volatile vector *)out;",
        "*out = Q6_V_vror_VR(*in, 4);",
    ],
    ids=["inline assembly", "macros that follow the length"],
)
def test_vector_types_state_the_hvx_length(body):
    source = f"""#include <hexagon_types.h>
                 #include <hvx_hexagon_protos.h>
                 typedef int vector __attribute__((vector_size(64)));
                 void rotate(vector *out, const vector *in) {{ {body} }}"""
    assert rotated_bytes(hexwave.load_source(source, "c")) == 64


def test_a_response_file_states_the_target_and_the_hvx_length():
    Path("flags").write_text("-mv66 -mhvx-length=64b")
    source = """#include <hexagon_types.h>
                #include <hvx_hexagon_protos.h>
                void rotate(HVX_Vector *out, const HVX_Vector *in) { *out = Q6_V_vror_VR(*in, 4); }"""
    assert rotated_bytes(hexwave.load_source(source, "c", flags=["@flags"])) == 64
    with pytest.raises(hexwave.BadInput, match="flags say hexagonv66"):
        hexwave.load_source(source, "c", flags=["@flags"], target="hexagonv73")


def test_assembly_states_its_hvx_extensions():
    source = """#include <hexagon_types.h>
                #include <hvx_hexagon_protos.h>
                void twice(HVX_Vector *x) { *x = Q6_Vsf_vadd_VsfVsf(*x, *x); }"""
    module = hexwave.load(generate("k.s", source, f"{HEXAGON} -mv68 -mhvx=v73 -mhvx-ieee-fp"))
    x = np.full(32, 1.5, np.float32)
    module.run("twice", x)
    assert module.target == "hexagonv73" and (x == 3).all()


@every_form
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_ends(name, newline):
    path = Path(generate(name, SEVEN, f"{GPU} -mcpu=gfx1201"))
    path.write_text(path.read_text(), encoding="utf-8-sig", newline=newline)
    assert stored(hexwave.load(path)) == 7


def test_warnings_follow_the_flags(capfd):
    source = "void k(int *out) { int unused; *out = 1 << 40; }"
    hexwave.load_source(source, "c")
    assert capfd.readouterr().err == ""
    hexwave.load_source(source, "c", flags=["-Wall"])
    assert capfd.readouterr().err.count("[-Wunused-variable]") == 1
    with pytest.raises(hexwave.BadInput, match="shift-count-overflow"):
        hexwave.load_source(source, "c", flags=["-Werror"])


@pytest.mark.parametrize(
    ("source", "language"),
    [(SEVEN, "cl"), ('#include <hip/hip_runtime.h>\nextern "C" __global__ void k(int *out) { *out = 7; }', "hip")],
)
def test_the_bundled_headers_give_no_warning(source, language):
    assert stored(hexwave.load_source(source, language, flags=["-Wall", "-Wextra", "-Wconversion", "-Werror"])) == 7


def test_warnings_do_not_hide_the_error():
    source = "".join(f"int f{i}(void) {{ return 1 << 40; }}\n" for i in range(100)) + "int g(void) { return typo; }"
    with pytest.raises(hexwave.BadInput, match="undeclared identifier 'typo'"):
        hexwave.load_source(source, "c")


def test_compiling_while_sigchld_is_ignored():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert stored(hexwave.load_source(SEVEN, "cl")) == 7
        with pytest.raises(hexwave.BadInput, match="undeclared identifier"):
            hexwave.load_source("kernel void k(void) { typo; }", "cl")
        with pytest.raises(hexwave.BadInput, match="undefined"):
            hexwave.load_source("void absent(void); kernel void k(void) { absent(); }", "cl")
    finally:
        signal.signal(signal.SIGCHLD, before)


def load_hip(body, *flags, includes="#include <hip/hip_runtime.h>"):
    return hexwave.load_source(f"{includes}\n__global__ void k(int *out) {{ {body} }}", "hip", flags=flags)


@pytest.mark.parametrize("version", ["4", "6"])
def test_hip_counts_a_partial_workgroup(version):
    body = "out[2 * blockIdx.x] = gridDim.x; out[2 * blockIdx.x + 1] = blockDim.x;"
    module = load_hip(body, f"-mcode-object-version={version}", "-fno-offload-uniform-block")
    out = np.zeros(4, np.int32)
    module.run("k", out, global_size=7, block=4)
    assert list(out) == [2, 4, 2, 3]


@pytest.mark.parametrize("flag", ["-O0", "-O2", "-mcode-object-version=4"])
def test_hip_has_printf_and_assert(flag, capsys):
    module = load_hip('if (threadIdx.x % 3) printf("%u\\n", 96 * blockIdx.x + threadIdx.x); assert(*out);', flag)
    module.run("k", np.int32([1]), grid=5, block=96, check=True)
    assert sorted(map(int, capsys.readouterr().out.split())) == [i for i in range(480) if i % 3]
    with pytest.raises(hexwave.Trapped, match=r"source\.hip:2"):
        module.run("k", np.int32([0]), block=1)
    assert capsys.readouterr().err.endswith(":2: void k(int *): Device-side assertion `*out' failed.\n")


def test_ndebug_drops_hip_assertions():
    assert stored(load_hip("assert(*out); *out = 7;", "-DNDEBUG")) == 7


@pytest.mark.parametrize(("header", "call"), [("cmath", "std::sin(1.f * *out)"), ("math.h", "pow(-2.f, 1.f * *out)")])
def test_hip_maths_that_needs_the_device_library_is_refused(header, call):
    """The host's header would give the hardware's approximation."""
    with pytest.raises(hexwave.BadInput, match=r"(?s)__ocml_.*ROCm"):
        load_hip(f"*out = {call};", includes=f"#include <{header}>")


def test_hexagon_ir_runs_on_a_later_version():
    source = 'define i32 @seven() "target-cpu"="hexagonv68" { ret i32 7 }'
    module = hexwave.load_source(source, "ll", target="hexagonv73")
    assert (module.target, module.run("seven").return_value & 0xFF) == ("hexagonv73", 7)
    for options in {"target": "hexagonv66"}, {"flags": ["-mv73"]}:
        with pytest.raises(hexwave.BadInput, match="is for hexagonv68, not"):
            hexwave.load_source(source, "ll", **options)
