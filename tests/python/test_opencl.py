"""OpenCL's built-in functions, against its specification."""

import math

import hexwave
import numpy as np
import pytest

TYPES = {"half": np.float16, "float": np.float32, "double": np.float64}
INF, NAN = math.inf, math.nan


def load(source, *flags):
    return hexwave.load_source("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source, "cl", flags=flags)


@pytest.mark.parametrize("version", ["4", "5", "6"])
def test_work_item_functions_with_partial_workgroups(version, capsys):
    source = """kernel void k(global ulong8 *out) {
        for (uint axis = 0; axis < 5; axis++)
            out[5 * get_global_linear_id() + axis] = (ulong8)(
                get_global_id(axis), get_local_id(axis), get_group_id(axis), get_global_size(axis),
                get_local_size(axis), get_enqueued_local_size(axis), get_num_groups(axis), get_global_offset(axis));
        if (get_global_linear_id() == 104)
            printf("%u %u\\n", get_work_dim(), (uint)get_local_linear_id());
    }"""
    out = np.zeros((3, 5, 7, 5, 8), np.uint64)
    sizes, block = (7, 5, 3, 1, 1), (4, 3, 2, 1, 1)
    load(source, f"-mcode-object-version={version}").run("k", out, global_size=sizes[:3], block=block[:3])
    for z, y, x, axis in np.ndindex(out.shape[:4]):
        at, size, whole = (x, y, z, 0, 0)[axis], sizes[axis], block[axis]
        local_size = min(whole, size - at // whole * whole)
        assert list(out[z, y, x, axis]) == [at, at % whole, at // whole, size, local_size, whole, -(-size // whole), 0]
    assert capsys.readouterr().out == "3 5\n"


def test_every_work_item_of_a_partial_workgroup_helps_to_copy():
    source = """kernel void k(global int2 *out, global const int2 *in) {
        local int2 tile[100];
        event_t done = async_work_group_strided_copy(tile, in, 100, 2, 0);
        wait_group_events(1, &done);
        done = async_work_group_copy(out + 100 * get_group_id(0), tile, 100, 0);
        wait_group_events(1, &done);
    }"""
    given, out = np.arange(400, dtype=np.int32).reshape(200, 2), np.zeros((2, 100, 2), np.int32)
    load(source).run("k", out, given, global_size=64 + 40, block=64, check=True)
    assert (out == given[::2]).all()


# The type, an expression of x and y, these two, the exact result, and the error allowed in units in the last place.
CASES = [
    ("float", "exp(x)", -100, 0, math.exp(-100), 3),
    ("float", "exp2((float3)(y, y, x)).z", -140, 0, 2.0**-140, 0),
    ("float", "erfc(x)", 9.75, 0, math.erfc(9.75), 16),
    ("float", "fma(x, y, x)", 2.0**-140, 2, 3 * 2.0**-140, 0),
    ("float", "fmod(x, y)", 1, 3 * 2.0**-149, 2 * 2.0**-149, 0),
    ("float", "remainder(x, y)", 1, 3 * 2.0**-149, -(2.0**-149), 0),
    ("float", "remquo(x, y, &whole) * whole", 13 * 2.0**-149, 4 * 2.0**-149, 3 * 2.0**-149, 0),
    ("float", "rootn(x, 1)", 2.0**-130, 0, 2.0**-130, 16),
    ("float", "lgamma(x)", -(2.0**-66), 0, 66 * math.log(2), 4),
    ("float", "lgamma_r(x, &whole) * whole", -(2.0**-66), 0, -66 * math.log(2), 4),
    ("float", "tgamma(x)", 2.0**-126, 0, 2.0**126, 16),
    ("float", "sinpi(x)", 1, 0, 0.0, 0),
    ("float", "cospi(x)", 0.5, 0, 0.0, 0),
    ("float", "fract(x, &y)", -INF, 0, -0.0, 0),
    ("float", "fract(x, &y) + 2 * y", -1.25, 0, 0.75 - 4, 0),
    ("float", "distance((float2)(x, y), (float2)(0))", 3, 4, 5, 2),
    ("float", "(vstore_half_rtp(x, 0, narrow), narrow[0])", 1e-8, 0, 2.0**-24, 0),
    ("float", "(vstorea_half2_rtn((float2)(y, x), 0, narrow), narrow[1])", -1e-8, 0, -(2.0**-24), 0),
    ("double", "mad_sat((long)x, LONG_MIN, LONG_MAX - (long)y)", 1, 1, -2, 0),
    ("double", "mad_sat((ushort2)((ushort)x), (ushort2)((ushort)y), (ushort2)(9)).y", 60000, 60000, 65535, 0),
    ("double", "pow(x, y)", 0.5, 1e300, 0.0, 0),
    ("double", "powr(x, y)", 2, -1e300, 0.0, 0),
    ("double", "pow(x, y)", -1, 1e300, 1, 0),
    *[("double", f"{odd}(x)", -0.0, 0, -0.0, 0) for odd in "sin tan asin atan asinpi atanpi erf expm1".split()],
    *[("double", "tgamma(x)", x, 0, math.gamma(x), 16) for x in (0.3, 5, 171.5, -3.7, -30.25, -175.5)],
    ("double", "tgamma(x)", -0.0, 0, -INF, 0),
    ("double", "tgamma(x)", -2, 0, NAN, 0),
    ("double", "tgamma(x)", 1e300, 0, INF, 0),
    ("half", "tgamma(x)", -680.5, 0, -0.0, 0),
    ("half", "length((half2)(x, y))", 65504, 1, 65504, 0),
    ("half", "normalize((half2)(x, y)).x", 65504, 65504, 0.5**0.5, 2),
]


@pytest.mark.parametrize("flag", ["-O2", "-O0", "-cl-std=CL1.2", "-cl-single-precision-constant"])
def test_edge_cases_of_the_library(flag):
    kernels = [
        f"kernel void k{i}(global {kind} *io) {{ {kind} x = io[0], y = io[1]; int whole; half2 pair;"
        f" private half *narrow = (private half *)&pair; io[0] = {expression}; }}\n"
        for i, (kind, expression, *_) in enumerate(CASES)
    ]
    module = load("".join(kernels), flag)
    for i, (kind, expression, x, y, exact, ulps) in enumerate(CASES):
        io, want = np.array([x, y], TYPES[kind]), TYPES[kind](exact)
        module.run(f"k{i}", io, block=1)
        is_same = io[:1].tobytes() == want.tobytes() or (np.isnan(io[0]) and np.isnan(want))
        assert is_same or 0 < abs(io[0] - want) <= ulps * np.spacing(abs(want)), (kind, expression, x, y, io[0])


@pytest.mark.parametrize("flag", ["-cl-std=CL1.2", "-cl-std=CL3.0"])
def test_an_undeclared_function_is_refused(flag):
    with pytest.raises(hexwave.BadInput, match="undeclared identifier 'sqrtf'"):
        load("kernel void k(global float *x) { *x = sqrtf(*x); }", flag)


def test_macros_of_the_flags_reach_the_source_alone():
    source = "kernel void k(global int *out) { *out = n + size + fma(2, 3, 4); }"
    out = np.zeros(1, np.int32)
    load(source, "-Dn=100", "-D", "size=20", "-Dfma(a,b,c)=a*b-c").run("k", out, block=1)
    assert out[0] == 122
