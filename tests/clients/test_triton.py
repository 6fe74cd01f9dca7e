"""Whole kernels that Triton compiles with no GPU present, against NumPy."""

import json
import subprocess
import sys
from pathlib import Path

import hexwave
import numpy as np
import pytest
import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource
from triton_support import TARGETS, VERSION, build, expect, integers, normal, on_every_target, run

every_target = pytest.mark.parametrize("target", TARGETS)


def softmax_of(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


@triton.jit
def gated(out, x, y, scale, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    a, b = tl.load(x + at, at < count), tl.load(y + at, at < count)
    tl.store(out + at, a * tl.sigmoid(a) * scale + b, at < count)


def test_elementwise():
    x, y = normal(5001), normal(5001, dtype=np.float16, seed=1)
    results = on_every_target(gated, np.zeros_like(x), x, y, 1.5, x.size, grid=5, BLOCK=1024)
    expect(results, x / (1 + np.exp(-x)) * 1.5 + y, atol=1e-5)


@triton.jit
def softmax(out, x, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * width + column, column < width, -float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + tl.program_id(0) * width + column, weights / tl.sum(weights, 0), column < width)


@pytest.mark.parametrize("target", [*TARGETS, "gfx942"])
def test_softmax_through_the_command(target, tmp_path):
    x = normal(37, 781)
    kernel = build(softmax, target, (x, x, 781), BLOCK=1024)
    (tmp_path / "softmax.hsaco").write_bytes(kernel.asm["hsaco"])
    (tmp_path / "softmax.json").write_text(json.dumps(kernel.metadata._asdict(), default=vars))
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "want.npy", softmax_of(x.astype(np.float64)))
    words = "run softmax.hsaco --grid 37 --arg out:y.npy:f32:37x781 --arg in:x.npy --arg i32:781"
    command = [
        Path(sys.executable).with_name("hexwave"),
        *words.split(),
        "--expect",
        "y.npy=want.npy",
        "--rtol",
        "1e-5",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)


@triton.jit
def attention(out, q, k, v, length, scale, ROWS: tl.constexpr, STEP: tl.constexpr, DEPTH: tl.constexpr):
    head = tl.program_id(1) * length * DEPTH
    rows, depth = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, DEPTH)
    queries = tl.load(q + head + rows[:, None] * DEPTH + depth[None, :])
    peak, norm = tl.full((ROWS,), -float("inf"), tl.float32), tl.zeros((ROWS,), tl.float32)
    total = tl.zeros((ROWS, DEPTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * ROWS, STEP):
        columns = start + tl.arange(0, STEP)
        scores = tl.dot(queries, tl.load(k + head + columns[None, :] * DEPTH + depth[:, None])) * scale
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, decay = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        values = tl.load(v + head + columns[:, None] * DEPTH + depth[None, :])
        total = tl.dot(weights.to(tl.float16), values, total * decay[:, None])
        peak, norm = new_peak, norm * decay + tl.sum(weights, 1)
    tl.store(out + head + rows[:, None] * DEPTH + depth[None, :], total / norm[:, None])


def test_causal_attention():
    q, k, v = normal(3, 2, 256, 64, dtype=np.float16)
    arguments = np.zeros(q.shape, np.float32), q, k, v, 256, 0.125
    results = on_every_target(attention, *arguments, grid=(4, 2), ROWS=64, STEP=32, DEPTH=64)
    scores = np.where(np.tri(256, dtype=bool), q.astype(np.float64) @ k.transpose(0, 2, 1) * 0.125, -np.inf)
    expect(results, softmax_of(scores) @ v, atol=2e-3)


@gluon.jit
def tensor_matmul(c, a, b, m, k, TILE: gl.constexpr, WMMA: gl.constexpr):
    shared: gl.constexpr = gl.PaddedSharedLayout.with_identity_for([[TILE, 8]], [TILE, TILE], [1, 0])
    left = gl.amd.gfx1250.tdm.make_tensor_descriptor(a, (m, k), (k, 1), (TILE, TILE), shared)
    right = gl.amd.gfx1250.tdm.make_tensor_descriptor(b, (k, TILE), (TILE, 1), (TILE, TILE), shared)
    left_tile = gl.allocate_shared_memory(gl.float16, (TILE, TILE), shared)
    right_tile = gl.allocate_shared_memory(gl.float16, (TILE, TILE), shared)
    total = gl.zeros((TILE, TILE), gl.float32, WMMA)
    for start in range(0, k, TILE):
        gl.amd.gfx1250.tdm.async_load(left, [gl.program_id(0) * TILE, start], left_tile)
        gl.amd.gfx1250.tdm.async_load(right, [start, 0], right_tile)
        gl.amd.gfx1250.tdm.async_wait(0)
        total = gl.amd.gfx1250.wmma(
            left_tile.load(gl.DotOperandLayout(0, WMMA, 8)), right_tile.load(gl.DotOperandLayout(1, WMMA, 8)), total
        )
    rows = gl.program_id(0) * TILE + gl.arange(0, TILE, gl.SliceLayout(1, WMMA))[:, None]
    gl.store(c + rows * TILE + gl.arange(0, TILE, gl.SliceLayout(0, WMMA))[None, :], total, rows < m)


def test_tensor_loads_and_wmma_on_gfx1250():
    a, b, c = normal(100, 152, dtype=np.float16), normal(152, 64, dtype=np.float16), np.zeros((100, 64), np.float32)
    warps = [2, 2] if VERSION == (3, 6) else [[0, 1], [1, 0]]  # counts, or the bases that took their place
    layout = gl.amd.AMDWMMALayout(3, True, warps, instr_shape=[16, 16, 32])
    kernel = build(tensor_matmul, "gfx1250", (c, a, b, 100, 152), source=GluonASTSource, TILE=64, WMMA=layout)
    expect({"gfx1250": run(kernel, c, a, b, 100, 152, grid=2)}, a.astype(np.float64) @ b, atol=1e-3)
    stats = hexwave.run_triton(kernel, c, a, b, 100, 152, grid=2, count_opcodes=True)
    assert {"tensor_load_to_lds", "v_wmma_f32_16x16x32_f16"} <= stats.opcodes.keys()


@triton.jit
def scaled_matmul(c, a, a_scale, b, b_scale, K: tl.constexpr, A_FORMAT: tl.constexpr, A_BYTES: tl.constexpr):
    i, blocks = tl.arange(0, 64), tl.arange(0, K // 32)
    left = tl.load(a + i[:, None] * A_BYTES + tl.arange(0, A_BYTES)[None, :])
    right = tl.load(b + tl.arange(0, K)[:, None] * 64 + i[None, :])
    scales = i[:, None] * (K // 32) + blocks[None, :]
    total = tl.dot_scaled(left, tl.load(a_scale + scales), A_FORMAT, right, tl.load(b_scale + scales), "e5m2")
    tl.store(c + i[:, None] * 64 + i[None, :], total)


def scaled_operands(a_format):
    """The arguments of `scaled_matmul`, and its result."""

    def e5m2(*shape):
        codes = (normal(*shape, dtype=np.float16).view(np.uint16) >> 8).astype(np.uint8)
        return codes, (codes.astype(np.uint16) << 8).view(np.float16).astype(np.float64)

    (a, a_values), (b, b_values) = e5m2(64, 128), e5m2(128, 64)
    if a_format == "e2m1":
        codes = integers(0, 16, 64, 128, dtype=np.uint8)
        a = codes[:, ::2] | codes[:, 1::2] << 4
        a_values = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])[codes & 7] * np.where(codes & 8, -1, 1)
    a_scale, b_scale = integers(125, 130, 2, 64, 4, dtype=np.uint8)
    left, right = a_values * 2.0 ** (a_scale - 127.0).repeat(32, 1), b_values * 2.0 ** (b_scale - 127.0).repeat(32, 1).T
    return (np.zeros((64, 64), np.float32), a, a_scale, b, b_scale), left @ right


@pytest.mark.parametrize("a_format", ["e5m2", "e2m1"])
def test_scaled_wmma_on_gfx1250(a_format):
    arguments, want = scaled_operands(a_format)
    kernel = build(scaled_matmul, "gfx1250", arguments, K=128, A_FORMAT=a_format, A_BYTES=arguments[1].shape[1])
    expect({"gfx1250": run(kernel, *arguments)}, want, atol=1e-2)
    stats = hexwave.run_triton(kernel, *arguments, count_opcodes=True)
    assert "v_wmma_scale_f32_16x16x128_f8f6f4" in stats.opcodes


@triton.jit
def chatter(x):
    tl.device_print("value", tl.load(x))


@every_target
def test_device_print(target, capsys):
    x = np.int32([-77])
    hexwave.run_triton(build(chatter, target, [x], num_warps=1), x)
    assert "value: -77" in capsys.readouterr().out
