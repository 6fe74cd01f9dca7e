"""Triton's kernels for the CDNA GPUs, whose waves have 64 lanes and whose products are MFMA, against NumPy."""

import hexwave
import numpy as np
import pytest
import triton
import triton.language as tl
from test_triton import attention, chatter, gated, scaled_matmul, scaled_operands, softmax_of
from test_triton_memory import accumulate, matmul
from test_triton_values import reductions, scans
from triton_support import TYPES, build, expect, integers, normal, on_every_target, run

CDNA = ("gfx90a", "gfx942", "gfx950")


def test_elementwise():
    x, y = normal(5001), normal(5001, dtype=np.float16, seed=1)
    results = on_every_target(gated, np.zeros_like(x), x, y, 1.5, x.size, grid=5, BLOCK=1024, targets=CDNA)
    expect(results, x / (1 + np.exp(-x)) * 1.5 + y, atol=1e-5)


@pytest.mark.parametrize(("name", "axis"), [("fp32", 1), ("bf16", 0)])
def test_reductions(name, axis):
    x = integers(-3, 4, 64, 64) * integers(0, 2, 64, 64, seed=1)  # every partial sum is exact, even in bf16
    x[17, 40] = 9
    want = [x.sum(axis), x.max(axis), x.min(axis), x.argmax(axis), np.full(64, 9)]
    expect(on_every_target(reductions, np.zeros((5, 64)), x.astype(TYPES[name]), AXIS=axis, targets=CDNA), want)


def test_scans():
    x = integers(-4, 5, 16, 64)
    want = [x.cumsum(1), np.flip(np.flip(x, 1).cumsum(1), 1), np.maximum.accumulate(x, 1)]
    expect(on_every_target(scans, np.zeros((3, 16, 64)), x, AXIS=1, targets=["gfx942"]), want)


@pytest.mark.parametrize("name", ["bf16", "fp32"])
def test_atomic_sums(name):
    x, slots = integers(-3, 4, 1000, dtype=TYPES[name]), integers(0, 37, 1000)
    settings = {"grid": 4, "OPERATION": tl.atomic_add, "targets": CDNA}
    want = np.bincount(slots, x.astype(np.float64))
    expect(on_every_target(accumulate, np.zeros(37, x.dtype), x, slots, 1000, **settings), want)


def mfma_opcodes(kernel, *arguments, **options):
    opcodes = hexwave.run_triton(kernel, *arguments, count_opcodes=True, **options).opcodes
    return [opcode for opcode in opcodes if opcode.startswith("v_mfma")]


@pytest.mark.parametrize(
    ("target", "name"),
    [
        *[(target, name) for target in CDNA for name in ("fp16", "bf16", "i8")],
        *[("gfx90a", "fp64"), ("gfx942", "fp32")],
        *[("gfx942", "fp8e4b8"), ("gfx942", "fp8e5b16"), ("gfx950", "fp8e4nv"), ("gfx950", "fp8e5")],
    ],
)
def test_matmul(target, name):
    a, b = integers(-4, 5, 70, 208), integers(-4, 5, 208, 80)
    c = np.zeros((70, 80), {"i8": np.int32, "fp64": np.float64}.get(name, np.float32))
    arguments = c, a.astype(TYPES[name]), b.astype(TYPES[name]), 70, 80, 208
    kernel = build(matmul, target, arguments, TILE=64, STEP=16 if TYPES[name].itemsize > 2 else 64)
    expect({target: run(kernel, *arguments, grid=(2, 2))}, a @ b, atol=1e-9)
    assert mfma_opcodes(kernel, *arguments, grid=(2, 2))


@pytest.mark.parametrize("a_format", ["e2m1", "e5m2"])
def test_dot_scaled_on_gfx950(a_format):
    arguments, want = scaled_operands(a_format)
    kernel = build(scaled_matmul, "gfx950", arguments, K=128, A_FORMAT=a_format, A_BYTES=arguments[1].shape[1])
    expect({"gfx950": run(kernel, *arguments)}, want, atol=1e-2)
    assert {"scale" in opcode for opcode in mfma_opcodes(kernel, *arguments)} == {True}


@triton.jit
def weight_only_matmul(c, a, a_scale, b):
    i, k = tl.arange(0, 64), tl.arange(0, 128)
    left, right = tl.load(a + i[:, None] * 64 + i[None, :]), tl.load(b + k[:, None] * 64 + i[None, :])
    scales = tl.load(a_scale + i[:, None] * 4 + tl.arange(0, 4)[None, :])
    tl.store(c + i[:, None] * 64 + i[None, :], tl.dot_scaled(left, scales, "e2m1", right, None, "bf16"))


def test_dot_scaled_by_widening():
    """Before gfx950 Triton scales one operand only, and in software."""
    codes, scales, b = integers(0, 16, 64, 128), integers(125, 130, 64, 4, dtype=np.uint8), integers(-4, 5, 128, 64)
    a = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])[codes & 7] * np.where(codes & 8, -1, 1)
    packed = np.uint8(codes[:, ::2] | codes[:, 1::2] << 4)
    arguments = np.zeros((64, 64), np.float32), packed, scales, b.astype(TYPES["bf16"])
    results = on_every_target(weight_only_matmul, *arguments, targets=CDNA)
    expect(results, a * 2.0 ** (scales - 127.0).repeat(32, 1) @ b, atol=1e-9)


def test_causal_attention():
    q, k, v = normal(3, 2, 128, 64, dtype=np.float16)
    arguments = np.zeros(q.shape, np.float32), q, k, v, 128, 0.125
    results = on_every_target(attention, *arguments, grid=(2, 2), ROWS=64, STEP=32, DEPTH=64, targets=CDNA)
    scores = np.where(np.tri(128, dtype=bool), q.astype(np.float64) @ k.transpose(0, 2, 1) * 0.125, -np.inf)
    expect(results, softmax_of(scores) @ v, atol=2e-3)


def test_device_print(capsys):
    x = np.int32([-77])
    hexwave.run_triton(build(chatter, "gfx942", [x], num_warps=1), x)
    assert capsys.readouterr().out.count("value: -77") == 64
