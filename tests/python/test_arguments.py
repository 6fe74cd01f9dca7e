"""Arguments are held to their parameters' types, from the command and from Python, on both guests."""

import array
import ctypes
import re
import shlex
import subprocess
from pathlib import Path

import hexwave
import numpy as np
import pytest
from test_command import call
from test_command import hexwave as command

pytestmark = pytest.mark.usefixtures("scratch")

OPENCL = """
typedef float real;
typedef struct { int a; long b; } pair;
global float table[4];
kernel void floats(global float *p) {}
kernel void reals(global real *p) {}
kernel void vectors(global float4 *p) {}
kernel void halves(global half *p) {}
kernel void ints(global int *p) {}
kernel void bytes(global uchar *p) {}
kernel void anything(global void *p) {}
kernel void pairs(global pair *p) {}
kernel void scalars(global float *out, float x, int n, float2 v) { *out = x * n + v.y; }
kernel void wide(global long *out, long value) { *out = value; }
kernel void address(ulong at) { *(global int *)at = 7; }
kernel void look_up(global float *out) { *out = table[1]; }
kernel void distance(global long *out, global char *a, global char *b) { *out = b - a; }
kernel void shift(global int *to, global int *from) { to[get_global_id(0)] = from[(get_global_id(0) + 64) % 128]; }
"""
C = """
#include <hexagon_types.h>
typedef float real;
typedef float float4 __attribute__((vector_size(16)));
typedef struct { int a; long long b; } pair;
void floats(float *p) {}
void reals(const real (*restrict p)[2]) {}
void vectors(float4 *p) {}
void halves(__fp16 *p) {}
void ints(int *p) {}
void bytes(unsigned char *p) {}
void anything(void *p) {}
void pairs(pair *p) {}
void hvx(HVX_Vector *p) {}
void count(int *out, int n) { *out = n; }
void address(uintptr_t at) { *(int *)at = 7; }
int narrow(signed char n) { return n; }
void distance(long long *out, char *a, char *b) { *out = b - a; }
extern char bound[];
int offset_in_bound(char *p) { return p - bound; }
int sum(int n, ...) { return n; }
__attribute__((noinline)) static int pruned(int unused, int n) { return n * n; }
int calls_pruned(int n) { return pruned(1, n) + pruned(2, n + 1); }

typedef struct { int word[32]; } as_long_as_a_vector;
typedef struct { int word[4]; } aligned_to_4;
typedef struct { int a, b; } loose_pair;
typedef struct { int word[3]; } triple;
int last_word(as_long_as_a_vector s) { return s.word[31]; }
int on_stack(int a, int b, int c, int d, int e, int f, int g, aligned_to_4 s, loose_pair t, pair u) {
    return g + s.word[3] + t.b + u.b;
}
typedef struct { char at[9]; } nine_bytes;
typedef struct { short at[5]; } five_shorts;
int side_by_side(nine_bytes a, nine_bytes b, nine_bytes c, five_shorts d) { return b.at[0] + c.at[8] + d.at[4]; }
typedef struct { short x, y; } point;
int spilled(int a, int b, int c, int d, int e, loose_pair s, point p, int f, int g) { return s.b + p.y + f + g; }

typedef char char2 __attribute__((vector_size(2)));
typedef _Float16 half4 __attribute__((vector_size(8)));
int two_bytes(char2 v) { return v[1]; }
int four_halves(half4 v) { return v[3]; }
int old_style(x, n) float x; int n; { return x + n; }
__attribute__((naked)) int naked(int n) { __asm("jumpr r31"); }
triple make(int n) { return (triple){n, n + 1, n + 2}; }
"""
HIP = """
#include <hip/hip_runtime.h>
template <typename T> __global__ void fill(T *out, T value) { *out = value; }
template __global__ void fill(double *, double);
namespace space { extern "C" __global__ void brain(__bf16 *out, __bf16 value) { *out = value; } }
"""


@pytest.fixture(scope="module")
def gpu():
    return hexwave.load_source(OPENCL, "cl", target="gfx1201")


@pytest.fixture(scope="module")
def dsp():
    return hexwave.load_source(C, "c")


@pytest.fixture(params=["gpu", "dsp"])
def module(request):
    return request.getfixturevalue(request.param)


ALL_TYPES = {"?", "i1", "u2", "i4", "u4", "i8", "f2", "f4", "f8", "c8", "V2", "i4,i8"}
TAKEN = {
    "floats": {"f4", "c8"},
    "reals": {"f4", "c8"},
    "vectors": {"f4", "c8"},
    "halves": {"f2"},
    "ints": {"?", "i1", "u2", "i4", "u4", "f2", "f4", "V2"},
    "bytes": ALL_TYPES,
    "anything": ALL_TYPES,
    "pairs": ALL_TYPES,
}


def types_taken(module, kernel):
    taken = set()
    for code in ALL_TYPES:
        try:
            module.run(kernel, np.zeros(32, code), block=1)
            taken.add(code)
        except hexwave.BadInput as refusal:
            assert "astype" in refusal.report
    return taken


@pytest.mark.parametrize("kernel", TAKEN)
def test_which_arrays_a_pointer_takes(module, kernel):
    assert types_taken(module, kernel) == TAKEN[kernel]


def test_a_pointer_to_hvx_vectors_takes_any_array(dsp):
    assert types_taken(dsp, "hvx") == ALL_TYPES


def test_metadata_alone_gives_types():
    bare = hexwave.load_source(OPENCL, "cl", target="gfx1100", flags=["-g0"])
    for kernel in "floats", "vectors", "halves", "ints", "bytes", "pairs":
        assert types_taken(bare, kernel) == TAKEN[kernel]


@pytest.mark.parametrize(("flags", "wide_floats", "halves"), [([], {"f8"}, {"f8"}), (["-g0"], ALL_TYPES, {"f2"})])
def test_a_typedef_is_not_judged_by_its_name(flags, wide_floats, halves):
    source = """
    typedef double float64, f16;
    typedef ulong uint64;
    kernel void wide_floats(global float64 *p) {}
    kernel void halves(global f16 *p) {}
    kernel void vectors(global float16 *p) {}
    kernel void store(global uint64 *p, uint64 value) { *p = value; }"""
    module, out = hexwave.load_source(source, "cl", flags=flags), np.zeros(1, np.uint64)
    assert types_taken(module, "wide_floats") == wide_floats
    assert types_taken(module, "halves") == halves
    assert types_taken(module, "vectors") == TAKEN["vectors"]
    module.run("store", out, np.uint64(1 << 40), block=1)
    assert out[0] == 1 << 40


def test_the_sign_of_a_numpy_integer_does_not_matter(dsp):
    out = np.zeros(1, np.int32)
    dsp.run("count", out, np.uint32(0xFFFFFFFE))
    assert out[0] == -2
    for wrong in 0xFFFFFFFE, np.int64(0xFFFFFFFE):
        with pytest.raises(hexwave.BadInput, match="not a value of type int"):
            dsp.run("count", out, wrong)


def test_other_buffers_state_their_formats(module):
    for good in bytearray(8), array.array("f", [0]), (ctypes.c_float * 2)():
        module.run("floats", good, block=1)
    for bad in array.array("d", [0]), (ctypes.c_int * 2)():
        with pytest.raises(hexwave.BadInput, match="pointer to f32"):
            module.run("floats", bad, block=1)


def test_python_converts_numbers_and_refuses_addresses(gpu):
    out = np.zeros(1, np.int64)
    for five in 5, np.int8(5), np.array(5):
        out[0] = 0
        gpu.run("wide", out, five, block=1)
        assert out[0] == 5
    for wrong in np.array([5]), None, 5.5:
        with pytest.raises(hexwave.BadInput, match="argument 2"):
            gpu.run("wide", out, wrong, block=1)
    gpu.run("address", out.data.cast("B"), block=1)
    assert out[0] == 7


def test_a_variable_is_held_to_its_type(gpu):
    out = np.zeros(1, np.float32)
    gpu.run("look_up", out, globals={"table": np.float32([1, 2])}, block=1)
    assert out[0] == 2
    with pytest.raises(hexwave.BadInput, match="table holds f32, not f64"):
        gpu.run("look_up", out, globals={"table": np.float64([1, 2])}, block=1)
    with pytest.raises(hexwave.BadInput, match="floats is a function"):
        gpu.run("look_up", out, globals={"floats": out}, block=1)


def test_hip_has_its_types_from_dwarf():
    module = hexwave.load_source(HIP, "hip")
    out, bits = np.zeros(1), np.zeros(1, np.uint16)
    module.run("fill", out, 0.1, block=1)
    module.run("brain", bits, 1.5, block=1)
    assert (out[0], bits[0]) == (0.1, 0x3FC0)
    with pytest.raises(hexwave.BadInput, match="pointer to f64"):
        module.run("fill", np.zeros(2, np.float32), 0.1, block=1)
    with pytest.raises(hexwave.BadInput, match="pointer to bf16"):
        module.run("brain", np.zeros(1, np.float16), 1.5, block=1)


MANGLED = """
#define KERNEL __attribute__((global, used)) void
template <typename T, unsigned N> struct HIP_vector_type { T at[N]; };
struct __half { short bits; };
enum class mode { on };
namespace outer {
struct shape { int x, y; };
template <typename T> struct view { T *data; };
namespace { KERNEL hidden(volatile float *, shape, volatile float *, double *, shape *, double *) {} }
template <typename A, int N, mode M, typename B> KERNEL generic(view<A>, volatile A *, B *, A *, B, volatile A *) {}
template KERNEL generic<__half, -3, mode::on, double>(
    view<__half>, volatile __half *, double *, __half *, double, volatile __half *);
}
static KERNEL local(HIP_vector_type<float, 4> *, HIP_vector_type<short, 2> *, HIP_vector_type<float, 4> *) {}
KERNEL plain(volatile int *, _Float16 *, __bf16 *, float (*)[3], volatile int *, bool, long, float) {}
KERNEL callback(float *, void (*)(double *, short), double *, float *) {}
template <typename A, typename... More> KERNEL packed(A *, More...) {}
template KERNEL packed(double *, int, int);
"""


def test_a_mangled_name_gives_types():
    Path("k.hip").write_text(MANGLED)
    commands = [line for line in command("info", "k.hip", "--cflag", "-g0").splitlines() if "--kernel" in line]
    types = {
        re.search("hidden|generic|local|plain|callback|packed", line)[0]: re.findall(r"\b(b?[fiu]\d+):", line)
        for line in commands
    }
    assert types == {  # `info` suggests unsigned integers where there is no number type
        "hidden": ["f32", "u64", "f32", "f64", "u32", "f64"],
        "generic": ["u32", "f16", "f64", "f16", "f64", "f16"],
        "local": ["f32", "i16", "f32"],
        "plain": ["i32", "f16", "bf16", "f32", "i32", "u8", "i64", "f32"],
        "callback": ["f32", "u32", "f64", "f32"],
        "packed": ["f64", "u32", "u32"],
    }


@pytest.mark.parametrize("linkage", ["C", "C++"])
def test_only_triton_may_leave_out_two_pointers(linkage):
    source = f'extern "{linkage}" __global__ void add(float *out, float *a, float *b) {{ *out = a ? *a + *b : 0; }}'
    module = hexwave.load_source(source, "hip", flags=["-g0"])
    with pytest.raises(hexwave.BadInput, match="takes 3 arguments, not 1"):
        module.run("add", np.zeros(1, np.float32), block=1)


def test_the_command_states_types():
    flags = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1201", "-nogpulib", "-cl-std=CL2.0", "-O1"]
    Path("k.cl").write_text("\n".join(line for line in OPENCL.splitlines() if "get_global_id" not in line))
    subprocess.run(["clang-22", *flags, "k.cl", "-o", "k.hsaco"], check=True)
    np.save("v.npy", np.float32([0, 0.25]))
    np.save("double.npy", np.float64([0.25]))
    good = ["out:out.npy:f32:1", "f32:1.5", "u32:2", "value:v.npy"]
    call("k.hsaco", "scalars", *good, options=["--block", 1])
    assert np.load("out.npy")[0] == 3.25
    for place, bad in (0, "out:out.npy:f64:1"), (0, "f64:0"), (1, "i32:1"), (2, "f32:2"), (3, "value:double.npy"):
        specs = [*good[:place], bad, *good[place + 1 :]]
        assert f"argument {place + 1} of scalars" in call(
            "k.hsaco", "scalars", *specs, options=["--block", 1], status=2
        )
    call("k.hsaco", "scalars", "out:raw:u8:4", *good[1:], options=["--block", 1])
    assert np.fromfile("raw", np.float32)[0] == 3.25


def test_the_command_holds_hexagon_calls_to_dwarf():
    Path("f.c").write_text(C)
    flags = ["--target=hexagon", "-mv73", "-mhvx", "-ffreestanding", "-O2", "-c", "f.c", "-o"]
    subprocess.run(["clang-22", "-g", *flags, "f.o"], check=True)
    subprocess.run(["clang-22", "-gline-tables-only", *flags, "lines.o"], check=True)
    out = "out:out.npy:i32:1"
    assert "takes 2 arguments, not 1" in call("f.o", "count", out, status=2)
    for wrong in "i64:4", "f32:4", "i16:4", "in:f.c":
        assert "(int n)" in call("f.o", "count", out, wrong, status=2)
    for code in "f.o", "lines.o":
        call(code, "count", out, "u32:4")
        assert np.load("out.npy")[0] == 4
    assert "argument 1: pointer, 4 bytes (float* p)" in (listing := command("info", "f.o"))
    command(*shlex.split(listing.splitlines()[-1])[1:])


def test_a_name_in_dwarf_need_not_be_utf8():
    Path("f.c").write_text("int same(int parameter) { return parameter; }")
    subprocess.run(["clang-22", "--target=hexagon", "-g", "-c", "f.c"], check=True)
    module = hexwave.load(Path("f.o").read_bytes().replace(b"parameter", b"param\xe8tre"))
    assert module.kernels["same"].parameters[0].name == "param\ufffdtre"


def test_a_uintptr_takes_an_array(dsp):
    out = np.zeros(1, np.int32)
    dsp.run("address", out)
    assert out[0] == 7


def test_a_narrow_value_is_extended_as_its_parameter_is(dsp):
    assert dsp.run("narrow", hexwave.Value(np.uint8([200]))).return_value & 0xFFFFFFFF == 0xFFFFFFC8


def test_structs_follow_the_hexagon_abi(dsp):
    def struct(*words):
        return hexwave.Value(np.int32(words))

    assert dsp.run("last_word", struct(*range(32))).return_value & 0xFFFFFFFF == 31
    arguments = [*[0] * 6, 1, struct(0, 0, 0, 20), struct(0, 300), struct(0, 0, 4000, 0)]
    assert dsp.run("on_stack", *arguments).return_value & 0xFFFFFFFF == 4321
    nines = [hexwave.Value(np.int8(range(first, first + 9))) for first in (10, 20, 30)]
    shorts = hexwave.Value(np.int16([100, 200, 300, 400, 500]))
    assert dsp.run("side_by_side", *nines, shorts).return_value & 0xFFFFFFFF == 20 + 38 + 500
    point = hexwave.Value(np.int16([0, 20]))
    assert dsp.run("spilled", *[0] * 5, struct(0, 1), point, 300, 4000).return_value & 0xFFFFFFFF == 4321
    result = np.zeros(3, np.int32)
    dsp.run("make", result, 5)
    assert list(result) == [5, 6, 7]


def test_calls_that_cannot_be_placed_are_refused(dsp):
    with pytest.raises(hexwave.BadInput, match="variadic"):
        dsp.run("sum", 1, np.int32(2))
    with pytest.raises(hexwave.BadInput, match="do not make it static"):
        dsp.run("pruned", 1, 2)
    with pytest.raises(hexwave.BadInput, match="naked function"):
        dsp.run("naked", np.int32(1))
    for function, vector in ("two_bytes", np.int8([1, 2])), ("four_halves", np.float16([1, 2, 3, 4])):
        with pytest.raises(hexwave.BadInput, match="pass a pointer"):
            dsp.run(function, hexwave.Value(vector))


def test_an_old_style_definition_gets_its_float_as_a_double(dsp):
    assert dsp.run("old_style", 2.0, 3).return_value & 0xFFFFFFFF == 5


def test_cpp_parameters_follow_the_hexagon_abi():
    source = """
    struct tag {};
    struct derived : tag {};
    struct copied { copied(const copied &); };
    int pick(tag, derived, copied, decltype(nullptr), int n) { return n; }"""
    module = hexwave.load_source(source, "c", flags=["-xc++"])
    assert module.run("pick", bytearray(1), None, 3).return_value & 0xFFFFFFFF == 3


def test_arrays_that_share_memory_keep_their_distance(module):
    out, x = np.zeros(1, np.int64), np.zeros(64, np.uint8)
    for a, b, distance in (x, x, 0), (x[:-1], x[1:], 1), (x[40:], x[3:41], -37):
        module.run("distance", out, a, b, block=1)
        assert out[0] == distance


def test_a_bound_symbol_shares_memory_too(dsp):
    x = np.zeros(64, np.uint8)
    assert dsp.run("offset_in_bound", x[9:], globals={"bound": x}).return_value & 0xFFFFFFFF == 9
    with pytest.raises(hexwave.BadInput, match="bound starts inside"):
        dsp.run("offset_in_bound", x, globals={"bound": x[9:]})


def test_a_defined_variable_cannot_share_memory_that_is_written(gpu):
    x = np.float32([1, 2, 3, 4])
    with pytest.raises(hexwave.BadInput, match="table has a place of its own"):
        gpu.run("look_up", x[3:], globals={"table": x}, block=1)
    gpu.run("look_up", x[3:], globals={"table": x[:3]}, block=1)
    assert x[3] == 2
    x.flags.writeable = False
    gpu.run("floats", x, globals={"table": x}, block=1)


def test_views_that_do_not_overlap_keep_their_own_bounds(gpu):
    x = np.zeros(256, np.int32)
    with pytest.raises(hexwave.BadAccess):
        gpu.run("shift", x[:127], x[127:255], block=128)


def test_a_race_through_one_array_given_twice_is_found(gpu):
    x = np.arange(128, dtype=np.int32)
    with pytest.raises(hexwave.Finding):
        gpu.run("shift", x, x, grid=2, block=64, check=True)


@pytest.mark.parametrize("option", [{"grid": 2}, {"block": 32}, {"lds": 4}, {"cluster": 2}, {"argv": ["x"]}])
def test_a_hexagon_call_refuses_what_it_would_ignore(dsp, option):
    with pytest.raises(hexwave.BadInput, match="only"):
        dsp.run("anything", None, **option)


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ({"cycles": True}, "only for Hexagon"),
        ({"allow_misaligned": True}, "only for Hexagon"),
        ({"cluster": 2, "grid": 2}, "gfx1201 has no clusters"),
        ({"timeout": -1}, "negative"),
        ({"argv": "abc"}, "one string"),
    ],
)
def test_a_kernel_refuses_what_it_would_ignore(gpu, option, complaint):
    with pytest.raises(hexwave.BadInput, match=complaint):
        gpu.run("anything", None, block=1, **option)
