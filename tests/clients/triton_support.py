"""Compiling Triton kernels with no GPU present, and running them on every target."""

import linecache

import hexwave
import ml_dtypes
import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

TARGETS = ("gfx1100", "gfx1151", "gfx1201", "gfx1250")
VERSION = tuple(map(int, triton.__version__.split(".")[:2]))
TYPES = {
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    **{f"fp{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "fp8e4nv": np.dtype(ml_dtypes.float8_e4m3fn),
    "fp8e5": np.dtype(ml_dtypes.float8_e5m2),
    "fp8e4b8": np.dtype(ml_dtypes.float8_e4m3fnuz),
    "fp8e5b16": np.dtype(ml_dtypes.float8_e5m2fnuz),
}
NAMES = {dtype: name for name, dtype in TYPES.items()}


def normal(*shape, dtype=np.float32, scale=1, seed=0):
    return (np.random.default_rng([seed, *shape]).standard_normal(shape) * scale).astype(dtype)


def integers(low, high, *shape, dtype=np.int32, seed=0):
    return np.random.default_rng([seed, *shape]).integers(low, high, shape).astype(dtype)


def type_of(argument):
    if isinstance(argument, np.ndarray):
        return "*" + NAMES[argument.dtype]
    return "fp32" if isinstance(argument, float) else "i32"


def build(kernel, target, arguments, source=ASTSource, **settings):
    """Upper-case settings are constants, the others Triton's options. As its JIT does, this tells Triton which
    arguments are multiples of 16 and that the arrays are small."""
    constants = {name: value for name, value in settings.items() if name.isupper()}
    options = {"enable_fp_fusion": True} | {name: value for name, value in settings.items() if name.islower()}
    signature = dict(zip(kernel.arg_names, [*map(type_of, arguments), *["constexpr"] * len(constants)], strict=True))
    hints = {}
    for i, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray):
            hints[i,] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
        elif isinstance(argument, int) and argument % 16 == 0:
            hints[i,] = [["tt.divisibility", 16]]
    gpu = GPUTarget("hip", target, 64 if target.startswith("gfx9") else 32)
    return triton.compile(source(kernel, signature, constants, hints), gpu, options)


def run(compiled, out, *arguments, **options):
    """Returns a copy of `out` that the kernel has written. Checking must find nothing, and change nothing."""
    result, checked = out.copy(), out.copy()
    hexwave.run_triton(compiled, result, *arguments, **options)
    hexwave.run_triton(compiled, checked, *arguments, check=True, **options)
    assert checked.tobytes() == result.tobytes()
    return result


def on_every_target(kernel, *arguments, grid=1, targets=TARGETS, **settings):
    """Each target's result in the first argument."""
    return {target: run(build(kernel, target, arguments, **settings), *arguments, grid=grid) for target in targets}


def widened(array):
    return array if array.dtype.kind in "iu" else array.astype(np.float64)


def expect(results, want, rtol=0, atol=0):
    """Holds every target to NumPy and to the others: with no tolerance, to the same value and sign of zero."""
    for name, result in results.items():
        for other, reference in {"NumPy": np.broadcast_to(want, result.shape), **results}.items():
            got, wanted, message = widened(result), widened(reference), f"{name} against {other}"
            if rtol or atol:
                np.testing.assert_allclose(got, wanted, rtol, atol, err_msg=message)
            else:
                np.testing.assert_array_equal(got, wanted, err_msg=message)
                np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(wanted[got == 0]), err_msg=message)


def elementwise(expressions):
    """A kernel that stores each expression of x and y as one row. Each lane has a pair, for the packed instructions."""
    lines = [
        "def rows(out, xs, ys, count):\n",
        "    at = tl.program_id(0) * 256 + tl.arange(0, 256)\n",
        "    x, y = tl.load(xs + at), tl.load(ys + at)\n",
        *[f"    tl.store(out + {row} * count + at, {expression})\n" for row, expression in enumerate(expressions)],
    ]
    name, scope = f"<rows {len(linecache.cache)}>", {"tl": tl, "__name__": __name__}
    linecache.cache[name] = (0, None, lines, name)  # where Triton looks for the source
    exec(compile("".join(lines), name, "exec"), scope)
    return triton.jit(scope["rows"])
