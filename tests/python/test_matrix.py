"""WMMA and SWMMAC against NumPy, with operands laid out by the tables of the ISA manuals."""

import re
from dataclasses import dataclass

import matrix_registers as registers
import numpy as np
import pytest
from matrix_registers import A_SCALE, B_SCALE, BITS, INDEX, A, B, C, D, decode, encode, pack, tuple_at

TARGETS = {"11": "gfx1100", "12": "gfx1201", "12.5": "gfx1250"}


def deal(matrix, run, order=(0, 1)):
    """From [row, k] to [lane, element]: groups of 16 lanes take turns, in `order`, to hold `run` elements."""
    tiles = [
        tile.reshape(16, -1, len(order), run).transpose(2, 0, 1, 3)[np.argsort(order)].reshape(16 * len(order), -1)
        for tile in np.split(matrix, len(matrix) // 16)
    ]
    return np.hstack(tiles)


@dataclass
class Case:
    target: str
    name: str
    lanes: int
    formats: tuple[str, str] = ("fp8", "fp8")

    def __post_init__(self):
        pattern = r"v_(wmma|swmmac)(_scale(?:16)?)?_(\w+?)_(\d+)x16x(\d+)_(\w+)"
        kind, self.scaled, sums, rows, k, factors = re.fullmatch(pattern, self.name).groups()
        self.sparse, self.rows, self.k = kind == "swmmac", int(rows), int(k)
        self.d, self.c = ("bf16", "f32") if sums == "bf16f32" else (sums, sums)
        names = {"f8f6f4": self.formats, "f4": ("fp4",)}.get(factors) or factors.split("_")
        self.a, self.b = names[0], names[-1]
        self.gfx11 = self.target == "gfx1100"

    def factor_lanes(self, matrix, kind, is_b=False):
        """Of A, B or the index, as [lane, element]."""
        k, spread = matrix.shape[1], 2 if is_b and self.sparse else 1
        if self.gfx11:
            return np.tile(matrix, (self.lanes // 16, 1))
        if self.target == "gfx1250":
            return deal(matrix, spread * {32: 2, 16: 8, 8: 16}.get(BITS[kind], 32))
        if BITS[kind] == 16:
            return deal(matrix, 4 * spread, range(self.lanes // 16))
        if self.lanes == 32 or k * BITS[kind] == 64:
            return np.pad(deal(matrix, k // 2), ((0, self.lanes - 32), (0, 0)), constant_values=1)
        return deal(matrix, k // 4, (0, 2, 1, 3))

    def sum_lanes(self, matrix):
        """Of C or D, as [lane, element]."""
        if self.gfx11:
            return deal(matrix.T, 1, range(self.lanes // 16))
        return deal(matrix.T, 8) if self.lanes == 32 else deal(matrix.T, 4, (0, 2, 1, 3))

    def instruction(self, sizes):
        operands = [
            tuple_at(C if self.sparse else D, sizes[C if self.sparse else D]),
            tuple_at(A, sizes[A]),
            tuple_at(B, sizes[B]),
        ]
        operands += [
            tuple_at(first, sizes[first])
            for first in ((INDEX,) if self.sparse else (C, A_SCALE, B_SCALE))
            if first in sizes
        ]
        text = f"{self.name} {', '.join(operands)}"
        if self.name.endswith("f8f6f4"):
            text += f" matrix_a_fmt:MATRIX_FMT_{self.a.upper()} matrix_b_fmt:MATRIX_FMT_{self.b.upper()}"
        return text


def all_cases():
    rows = [line.split() for line in registers.ENCODINGS.read_text().splitlines() if re.match(r"v_s?wmma\w+x16x", line)]
    older = {row[0] for row in rows if row[3] != "12.5"}
    mixes = [("fp8", "fp4"), ("fp6", "bf8"), ("fp4", "bf6")]
    for name, generations in dict.fromkeys((row[0], row[3]) for row in rows):
        for generation, target in TARGETS.items():
            if generation in re.split("[,-]", generations) and (generation != "12.5" or name not in older):
                for lanes in (32,) if generation == "12.5" else (32, 64):
                    yield from (Case(target, name, lanes, mix) for mix in mixes[: 3 if "f8f6f4" in name else 1])


@pytest.mark.parametrize(
    "case", all_cases(), ids=lambda case: f"{case.target}-{case.lanes}-{case.name}-{case.a}-{case.b}"
)
def test_product_alike_on_every_host(case):
    random = np.random.default_rng(1)
    small = BITS[case.d] == 16  # then every partial sum must fit in eight bits
    products = case.k // 2 if case.sparse else case.k
    a = random.integers(-1, 2, (case.rows, products)) * (1 if small else 3)
    b, c = random.integers(-2, 3, (16, case.k)), random.integers(-20, 21, (case.rows, 16))
    operands = {
        A: pack(encode(case.factor_lanes(a, case.a), case.a), BITS[case.a]),
        B: pack(encode(case.factor_lanes(b, case.b, is_b=True), case.b), BITS[case.b]),
        C: pack(encode(case.sum_lanes(c), case.c), 32 if case.gfx11 else BITS[case.c]),
    }
    modifiers = ""
    if case.sparse:
        picks = np.sort(random.random((16, case.k // 4, 4)).argsort()[:, :, :2]).reshape(16, -1)
        index = deal(picks, products // 2) if case.target == "gfx1250" else case.factor_lanes(picks, case.a)
        key = 0 if case.target == "gfx1250" else 16 // index.shape[1] - 1
        operands[INDEX] = pack(np.pad(index, ((0, 0), (key * index.shape[1], 0))), 2)
        modifiers = f" index_key:{key}" if key else ""
        dense = np.zeros((16, case.k), int)
        np.put_along_axis(dense, picks + np.arange(products) // 2 * 4, a, axis=1)
        a = dense
    if case.scaled:
        block = 16 if case.scaled == "_scale16" else 32
        a_scale, b_scale = random.integers(-2, 3, (2, 32, case.k // block))
        operands |= {A_SCALE: pack(a_scale + 127, 8), B_SCALE: pack(b_scale + 127, 8)}
        a, b = a * 2.0 ** a_scale[: case.rows].repeat(block, 1), b * 2.0 ** b_scale[:16].repeat(block, 1)

    sizes = {first: words.shape[1] for first, words in operands.items()}
    sizes[D] = case.rows * (32 if case.gfx11 else BITS[case.d]) // (2 * case.lanes)
    text = case.instruction(sizes) + modifiers + (" neg_lo:[1,1,0]" if case.d == "i32" else "")
    operands = {first: words[None] for first, words in operands.items()}
    after = registers.run(case.target, text, operands)[0]

    first = C if case.sparse else D
    got = decode(after[:, first : first + sizes[D]], case.d)[:, :: 2 if case.gfx11 and small else 1]
    # gfx11 cuts each term short by a unit of its grid, and cuts a bf16 sum short after every step.
    slack = 0 if not case.gfx11 else 2 if case.d == "bf16" else 1e-3
    np.testing.assert_allclose(got, case.sum_lanes(a @ b.T + c), rtol=0, atol=slack)
    if case.lanes == 64:
        registers.run(case.target, text, registers.varied_operands(random, operands, {A: case.a, B: case.b, C: case.c}))
