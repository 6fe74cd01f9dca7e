"""Triton's masked and pipelined loads, matrix products, atomics and clusters, on every target and against NumPy."""

import numpy as np
import pytest
import triton
import triton.language as tl
from triton_support import TARGETS, TYPES, VERSION, expect, integers, on_every_target


@triton.jit
def padded(out, x, count, stride, OTHER: tl.constexpr):
    at = tl.program_id(0) * 512 + tl.arange(0, 512)
    tl.store(out + at, tl.load(x + at * stride, at < count, OTHER), at < count + 9)


@pytest.mark.parametrize(
    ("name", "other"), [("i8", -7), ("fp8e5", 1.5), ("bf16", 1.0), ("fp16", -np.inf), ("fp32", 0.0), ("i64", 1 << 40)]
)
def test_masked_loads_give_their_other_value(name, other):
    x = integers(1, 8, 3 * 700 + 1, dtype=TYPES[name])
    want = np.concatenate([x[::3], np.full(9, other, x.dtype)])
    expect(on_every_target(padded, np.zeros_like(want), x, 701, 3, grid=2, OTHER=other), want)


@triton.jit
def row_sums(out, x, rows, width, STAGES: tl.constexpr):
    columns = tl.arange(0, 256)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=STAGES):
        tl.store(out + row, tl.sum(tl.load(x + row * width + columns, columns < width, 1).to(tl.float32)))


@pytest.mark.parametrize(("name", "width", "stages"), [("fp32", 208, 2), ("bf16", 208, 3), ("fp16", 201, 3)])
def test_pipelined_loop(name, width, stages):
    x = integers(-9, 10, 11, width)
    results = on_every_target(row_sums, np.zeros(11, "f4"), x.astype(TYPES[name]), 11, width, grid=4, STAGES=stages)
    expect(results, x.sum(1) + 256 - width)


@triton.jit
def matmul(c, a, b, m, n, k, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, k, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0.0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0.0)
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * n + columns, total, (rows < m) & (columns < n))


def expect_product(name, m, n, k, STEP=64, **settings):
    """gfx11's matrix instructions cut their products short, so even small integers may be a little out."""
    a, b = integers(-4, 5, m, k), integers(-4, 5, k, n)
    c = np.zeros((m, n), np.int32 if name == "i8" else np.float32)
    arguments = c, a.astype(TYPES[name]), b.astype(TYPES[name]), m, n, k
    grid = triton.cdiv(m, 32), triton.cdiv(n, 32)
    expect(on_every_target(matmul, *arguments, grid=grid, TILE=32, STEP=STEP, **settings), a @ b, atol=1e-3)


@pytest.mark.parametrize("name", ["fp16", "bf16", "fp8e4nv", "fp8e5", "i8", "fp32"])
def test_matmul(name):
    expect_product(name, 50, 48, 208, STEP=16 if name == "fp32" else 64)


@pytest.mark.parametrize(("stages", "n", "k"), [(1, 48, 208), (3, 48, 208), (4, 48, 16), (2, 45, 150), (3, 46, 150)])
def test_pipelined_matmul(stages, n, k):
    """Multiples of 16 let gfx1250 copy straight to LDS, and mask those copies by their address."""
    expect_product("fp16", 50, n, k, STEP=32, num_stages=stages)


@triton.jit
def accumulate(out, x, slots, count, OPERATION: tl.constexpr):
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    OPERATION(out + tl.load(slots + at, at < count), tl.load(x + at, at < count), at < count)


ATOMICS = {"add": np.add, "max": np.maximum, "min": np.minimum, "xor": np.bitwise_xor, "or": np.bitwise_or}


@pytest.mark.parametrize(
    ("operation", "name"),
    [
        *[("add", name) for name in ("fp16", "bf16", "fp32", "fp64", "i32", "u64")],
        *[("max", "fp32"), ("min", "i64"), ("xor", "u32"), ("or", "i32")],
    ],
)
def test_atomics(operation, name):
    """With 37 slots, the last 16-bit one shares its dword with what lies past the end."""
    x, slots = integers(-3, 4, 1000, dtype=TYPES[name]), integers(0, 37, 1000)
    start = np.ones(37, x.dtype)
    want = start.copy()
    ATOMICS[operation].at(want, slots, x)
    function = getattr(tl, f"atomic_{operation}")
    expect(on_every_target(accumulate, start, x, slots, 1000, grid=4, OPERATION=function), want)


@triton.jit
def add_rows(out, x, width):
    at = tl.arange(0, 256)
    tl.atomic_add(out + at, tl.load(x + tl.program_id(0) * 256 + at), at < width, sem="relaxed")


@pytest.mark.parametrize("width", [201, 208])
@pytest.mark.parametrize("name", ["fp16", "bf16"])
def test_packed_atomics(name, width):
    """Triton 3.6 masks a pair by its first element, so it also adds to the one after an odd count."""
    x = integers(-9, 10, 20, 256)
    reached = width + width % 2 if VERSION == (3, 6) else width
    results = on_every_target(add_rows, np.ones(reached, TYPES[name]), x.astype(TYPES[name]), width, grid=20)
    expect(results, 1 + x.sum(0)[:reached])


@triton.jit
def locked_sum(out, lock):
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    at = out + tl.arange(0, 128)
    tl.store(at, tl.load(at) + tl.program_id(0))
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def test_a_lock():
    targets = TARGETS[:-1] if VERSION == (3, 6) else TARGETS  # 3.6 cannot compile atomic_cas for gfx1250
    out, lock = np.zeros(128, np.int32), np.zeros(1, np.int32)
    expect(on_every_target(locked_sum, out, lock, grid=50, targets=targets), sum(range(50)))


@triton.jit
def transpose(out, x, rows, columns):
    source = tl.make_tensor_descriptor(x, (rows, columns), (columns, 1), (32, 32))
    target = tl.make_tensor_descriptor(out, (columns, rows), (rows, 1), (32, 32))
    i, j = tl.program_id(0) * 32, tl.program_id(1) * 32
    target.store([j, i], source.load([i, j]).T)


@pytest.mark.parametrize("name", ["fp16", "fp32"])
def test_tensor_descriptors_clip_at_the_edges(name):
    x = integers(-999, 999, 48, 80, dtype=TYPES[name])
    expect(on_every_target(transpose, np.zeros((80, 48), x.dtype), x, 48, 80, grid=(2, 3)), x.T)


@triton.jit
def add_bias(out, x, bias, rows):
    row, columns = tl.program_id(0) * 64 + tl.arange(0, 64)[:, None], tl.arange(0, 32)[None, :]
    at = row * 32 + columns
    tl.store(out + at, tl.load(x + at, row < rows) + tl.load(bias + columns + 0 * row), row < rows)


@pytest.mark.parametrize("ctas", [2, 4])
def test_clusters(ctas):
    """Each workgroup of a cluster takes a part of the program's block. Only gfx1250 has them."""
    x = integers(1, 8, 3 * 700 + 1, dtype=np.float32)
    want = np.concatenate([x[::3], np.full(9, 2.5, x.dtype)])
    settings = {"targets": ["gfx1250"], "num_ctas": ctas}
    expect(on_every_target(padded, np.zeros_like(want), x, 701, 3, grid=2, OTHER=2.5, **settings), want)
    tile, bias = integers(-99, 99, 150, 32), integers(-99, 99, 32)
    expect(on_every_target(add_bias, np.zeros_like(tile), tile, bias, 150, grid=3, **settings), tile + bias)
    tile = integers(-9, 10, 20, 256)
    expect(on_every_target(add_rows, np.zeros(208, np.int32), tile, 208, grid=20, **settings), tile.sum(0)[:208])
