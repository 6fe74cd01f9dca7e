"""Triton's arithmetic, casts, reductions and scans, on every target and against NumPy."""

import hexwave
import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from triton_support import TARGETS, TYPES, VERSION, build, elementwise, expect, integers, normal, on_every_target, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # infinities and NaNs are meant
BF16 = TYPES["bf16"]


def operands(dtype):
    """Every pair of some edge values, and then ordinary ones."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        edges = np.array([0, 1, 2, 7, limits.max, limits.max - 1, limits.min + 1, limits.max // 2 + 1], dtype)
        x, y = (integers(0, 256, 512 * dtype.itemsize, dtype=np.uint8, seed=seed).view(dtype) for seed in (0, 1))
    else:
        limits = ml_dtypes.finfo(dtype)
        edges = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, limits.max, limits.smallest_subnormal], dtype)
        x, y = (normal(512, dtype=dtype, scale=3, seed=seed) for seed in (0, 1))
    x[: edges.size**2], y[: edges.size**2] = edges.repeat(edges.size), np.tile(edges, edges.size)
    return x, y


def expect_rows(rows, x, y, dtype, rtol=0, atol=0, **settings):
    """`rows` maps each expression to its exact value."""
    want = np.array([np.asarray(values).astype(dtype) for values in rows.values()])
    results = on_every_target(elementwise(rows), np.zeros_like(want), x, y, x.size, grid=x.size // 256, **settings)
    for row, expression in enumerate(rows):
        expect({f"{expression} on {name}": result[row] for name, result in results.items()}, want[row], rtol, atol)


def filled(value):
    return f"tl.full(x.shape, {value}, x.dtype)"


@pytest.mark.parametrize("warps", [4, 8], ids=["pairs", "single elements"])
@pytest.mark.parametrize("name", ["bf16", "fp16", "fp32", "fp64"])
def test_arithmetic_with_constants(name, warps):
    given = operands(TYPES[name])
    x, y = (values.astype(np.longdouble if name == "fp64" else np.float64) for values in given)
    rows = {
        "x + 1": x + 1,
        "x - 0.5": x - 0.5,
        "2 - x": 2 - x,
        "x + 3": x + 3,
        "tl.abs(x)": abs(x),
        "tl.where(x > 1, x, 0.5)": np.where(x > 1, x, 0.5),
        "tl.where(x < y, 1.0, -4.0)": np.where(x < y, 1, -4),
        "x.to(tl.float32) * 2 + 1": x.astype(np.float32) * 2 + 1,
        "tl.maximum(x, 3.0)": np.fmax(x, 3),
        "tl.maximum(x, 3.0, tl.PropagateNan.ALL)": np.maximum(x, 3),
        "x + y": given[0] + given[1],
    }
    if name != "bf16":  # whose compilers' faults have the next tests
        rows |= {
            "x * -2": x * -2,
            "x * y": given[0] * given[1],
            "tl.clamp(x, -1.0, 0.5)": np.fmin(np.fmax(x, -1), 0.5),
            f"tl.fma(x, {filled(4)}, {filled(-1)})": x * 4 - 1,
        }
    expect_rows(rows, *given, TYPES[name], num_warps=warps)


def test_bf16_products():
    """On gfx11 and gfx12, Triton 3.6 multiplies with v_dot2_bf16_bf16, which truncates on the device."""
    x, y = normal(512, dtype=BF16), normal(512, dtype=BF16, seed=1)
    exact = x.astype(np.float32) * y.astype(np.float32)
    truncated = (exact.view(np.uint32) >> 16).astype(np.uint16).view(BF16)
    results = on_every_target(elementwise(["x * y"]), np.zeros_like(x), x, y, 512, grid=2)
    expect({"gfx1250": results.pop("gfx1250")}, exact.astype(BF16))
    expect(results, truncated if VERSION == (3, 6) else exact.astype(BF16))


@pytest.mark.parametrize("warps", [4, 8], ids=["pairs", "single elements"])
@pytest.mark.parametrize("operation", ["maximum", "fma"])
def test_bf16_inline_constants(operation, warps):
    """gfx1250 reads an inline constant as an f32, whose low half is zero. Where the compiler selects that half, the
    device takes 0 for the 1 of the source, and checking says so."""
    x = normal(256, dtype=BF16, scale=3)
    expression, meant, with_zero = {
        "maximum": ("tl.maximum(x, 1.0)", np.maximum(x, BF16.type(1)), np.maximum(x, BF16.type(0))),
        "fma": (f"tl.fma(x, x, {filled(1)})", (x.astype(np.float64) ** 2 + 1).astype(BF16), x * x),
    }[operation]
    is_miscompiled = (operation, warps) == ("fma", 4) if VERSION == (3, 6) else warps == 8
    arguments = np.zeros_like(x), x, x, x.size
    for target in TARGETS:
        compiled = build(elementwise([expression]), target, arguments, num_warps=warps)
        if target != "gfx1250" or not is_miscompiled:
            expect({target: run(compiled, *arguments)}, meant)
            continue
        hexwave.run_triton(compiled, *arguments)
        expect({target: arguments[0]}, with_zero)
        with pytest.raises(hexwave.Finding, match="constant"):
            hexwave.run_triton(compiled, *arguments, check=True)


@pytest.mark.parametrize("name", ["fp32", "fp64"])
def test_functions(name):
    x, y = normal(512, dtype=TYPES[name], scale=3), abs(normal(512, dtype=TYPES[name], seed=1))
    exact = {"tl.floor(x)": np.floor(x), "tl.ceil(x)": np.ceil(x)}
    if name == "fp32":
        exact |= {"tl.div_rn(x, y)": x / y, "tl.sqrt_rn(y)": np.sqrt(y)}
    expect_rows(exact, x, y, x.dtype)
    wide_x, wide_y = x.astype(np.longdouble), y.astype(np.longdouble)
    rows = {f"tl.{function}(x)": getattr(np, function)(wide_x) for function in ("exp", "exp2", "sin", "cos")}
    rows |= {f"tl.{function}(y)": getattr(np, function)(wide_y) for function in ("log", "log2", "sqrt")}
    rows |= {"tl.rsqrt(y)": wide_y**-0.5, "x / y": wide_x / wide_y, "tl.sigmoid(x)": 1 / (1 + np.exp(-wide_x))}
    expect_rows(rows, x, y, x.dtype, rtol=16 * np.finfo(x.dtype).eps)


@pytest.mark.parametrize("name", ["i8", "u16", "i32", "u32", "i64"])
def test_integer_arithmetic(name):
    x, y = operands(TYPES[name])
    divisor, count, bits = y | 1, y & 7, 8 * x.itemsize
    rows = {
        "x + y": x + y,
        "x * y - 3": x * y - 3,
        "x // (y | 1)": (x - np.fmod(x, divisor)) // divisor,  # towards zero, as in C
        "x % (y | 1)": np.fmod(x, divisor),
        "x // 7": (x - np.fmod(x, 7)) // 7,
        "x << (y & 7)": x << count,
        "x >> (y & 7)": x >> count,
        "(x & y) ^ ~(x | 5)": (x & y) ^ ~(x | 5),
        "tl.minimum(x, y)": np.minimum(x, y),
        "tl.abs(x)": abs(x),
        "tl.where(x <= y, x, 64)": np.where(x <= y, x, 64),
    }
    if name == "u32":
        rows["tl.umulhi(x, y)"] = x.astype(np.uint64) * y >> bits
    expect_rows(rows, x, y, x.dtype)


@pytest.mark.parametrize("name", ["fp64", "fp32", "fp16", "bf16", "i8", "u32", "i64"])
def test_casts(name):
    x, _ = operands(TYPES[name])
    if (name, VERSION) == ("i64", (3, 6)):  # the next test has the wider ones
        x >>= 32
    y = np.where(abs(x) < 127, x, 3).astype(x.dtype)  # an integer that overflows is undefined
    # To bf16, Triton and NumPy both go through f32.
    rows = {"x.to(tl.bfloat16)": x.astype(np.float32).astype(BF16)}
    rows |= {f"x.to(tl.{kind})": x.astype(kind) for kind in ("float16", "float32", "float64")}
    rows |= {f"y.to(tl.{kind})": y.astype(kind) for kind in ("int8", "int16", "int32", "int64")}
    rows |= {"tl.abs(y).to(tl.uint32)": abs(y).astype(np.uint32), "y.to(tl.int1)": y != 0}
    expect_rows(rows, x, y, np.float64)


def test_wide_integers_to_floats():
    """For gfx1250, Triton 3.6 counts the bits to shift out with v_add_min_u32, whose addition saturates on the device.
    That leaves the low 32 bits."""
    low, high = integers(0, 1 << 20, 256, dtype=np.int64), integers(1, 1 << 30, 256, dtype=np.int64) << 32
    x = high + low
    results = on_every_target(elementwise(["x.to(tl.float32)"]), np.zeros(256, np.float32), x, x, 256)
    expect({"gfx1250": results.pop("gfx1250")}, np.float32(low if VERSION == (3, 6) else x))
    expect(results, np.float32(x))


@pytest.mark.parametrize("wide", ["fp32", "fp16", "bf16"])
@pytest.mark.parametrize("narrow", ["fp8e4nv", "fp8e5"])
def test_fp8_casts(narrow, wide):
    """Every number in range. Beyond it, and for NaNs, Triton's software conversions differ among themselves."""
    patterns = np.arange(1 << 16, dtype=np.uint32)
    x = (patterns << 16 | patterns % 3 // 2).view("f4") if wide == "fp32" else patterns.astype("u2").view(TYPES[wide])
    x = np.where(abs(x.astype(np.float32)) <= float(ml_dtypes.finfo(TYPES[narrow]).max), x, x[0])
    expect_rows({"x.to(out.dtype.element_ty)": x}, x, x, TYPES[narrow])
    codes = np.arange(256, dtype=np.uint8).view(TYPES[narrow])
    codes[~np.isfinite(codes)] = 0
    expect_rows({"x.to(out.dtype.element_ty)": codes.astype(np.float32)}, codes, codes, TYPES[wide])


@triton.jit
def reductions(out, x, AXIS: tl.constexpr):
    tile = tl.load(x + tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :])
    at = out + tl.arange(0, 64)
    tl.store(at, tl.sum(tile, AXIS))
    tl.store(at + 64, tl.max(tile, AXIS))
    tl.store(at + 128, tl.min(tile, AXIS))
    tl.store(at + 192, tl.argmax(tile, AXIS))
    tl.store(at + 256, tl.max(tl.ravel(tile)))


@pytest.mark.parametrize(("name", "axis"), [("fp32", 0), ("fp16", 1), ("bf16", 1), ("i8", 0), ("i64", 1), ("fp64", 1)])
def test_reductions(name, axis):
    x = integers(-3, 4, 64, 64) * integers(0, 2, 64, 64, seed=1)  # every partial sum is exact, even in bf16
    x[17, 40] = 9
    want = [x.sum(axis), x.max(axis), x.min(axis), x.argmax(axis), np.full(64, 9)]
    expect(on_every_target(reductions, np.zeros((5, 64)), x.astype(TYPES[name]), AXIS=axis), want)


@triton.jit
def larger(a, b):
    return tl.maximum(a, b).to(a.dtype)


@triton.jit
def scans(out, x, AXIS: tl.constexpr):
    at = tl.arange(0, 16)[:, None] * 64 + tl.arange(0, 64)[None, :]
    tile = tl.load(x + at)
    tl.store(out + at, tl.cumsum(tile, AXIS))
    tl.store(out + at + 1024, tl.cumsum(tile, AXIS, reverse=True))
    tl.store(out + at + 2048, tl.associative_scan(tile, AXIS, larger))


@pytest.mark.parametrize(("name", "axis"), [("fp32", 1), ("bf16", 1), ("fp16", 0), ("i64", 0)])
def test_scans(name, axis):
    x = integers(-4, 5, 16, 64)
    want = [x.cumsum(axis), np.flip(np.flip(x, axis).cumsum(axis), axis), np.maximum.accumulate(x, axis)]
    expect(on_every_target(scans, np.zeros((3, 16, 64)), x.astype(TYPES[name]), AXIS=axis), want)


@triton.jit
def rearrange(out, x, picks):
    at = tl.arange(0, 256)
    values, indices = tl.load(x + at), tl.load(picks + at)
    tl.store(out + at, tl.sort(values))
    tl.store(out + at + 256, tl.flip(values, 0))
    tl.store(out + at + 512, tl.gather(values, indices, 0))
    tl.store(out + at + 768, tl.ravel(tl.trans(tl.reshape(values, (8, 32)))))
    tl.store(out + at + 1024, tl.histogram(indices, 256))


@pytest.mark.parametrize("name", ["fp16", "i32"])
def test_rearranging(name):
    x, picks = integers(-999, 999, 256, dtype=TYPES[name]), integers(0, 256, 256)
    want = [np.sort(x), x[::-1], x[picks], x.reshape(8, 32).T.ravel(), np.bincount(picks, minlength=256)]
    expect(on_every_target(rearrange, np.zeros((5, 256), x.dtype), x, picks), want)
