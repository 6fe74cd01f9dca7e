"""MFMA and SMFMAC against NumPy, with operands laid out by the formulas of the CDNA manuals."""

import re
from dataclasses import dataclass

import hexwave
import matrix_registers as registers
import numpy as np
import pytest
from matrix_registers import A_SCALE, B_SCALE, BITS, FP16_OVFL, INDEX, KEEP_DENORMALS, A, B, C, D, encode, pack

FORMATS = ["fp8", "bf8", "fp6", "bf6", "fp4"]
LANES = np.arange(64)
BLGP = [LANES, LANES % 32, LANES % 32 + 32, (LANES + 16) % 64, *(LANES % 16 + 16 * group for group in range(4))]


@dataclass
class Case:
    target: str
    name: str
    formats: tuple[str, str] = ("fp8", "fp8")

    def __post_init__(self):
        pattern = r"v_(s?)mfmac?(_scale)?_(\w\d+)_(\d+)x\d+x(\d+)_?(?:\d+b_)?(\w+?)(_1k)?"
        self.sparse, self.scaled, self.d, size, k, factors, _ = re.fullmatch(pattern, self.name).groups()
        self.size, self.k, self.any_format = int(size), int(k), factors == "f8f6f4"
        names = self.formats if self.any_format else factors.split("_")
        suffix = "_fnuz" if self.target == "gfx942" and names[0] in ("fp8", "bf8") else ""
        self.a, self.b = names[0] + suffix, names[-1] + suffix
        self.products = self.k // 2 if self.sparse else self.k
        fills_one_lane = self.k == {"f32": 1, "f64": 0, "xf32": 0}.get(self.a, 2 if self.is_old_bf16 else 4)
        self.blocks = 64 // self.size if fills_one_lane else 4 if self.size == 4 else 1

    def __str__(self):
        return f"{self.target}-{self.name}" + (f"-{self.a}-{self.b}" if self.any_format else "")

    @property
    def is_old_bf16(self):
        return re.search(r"\dbf16$", self.name)

    def factor_places(self, depth, bits):
        """The lane and the item of each [block, row or column, k]."""
        block, i, k = np.indices((self.blocks, self.size, depth))
        groups = 64 // (self.size * self.blocks)
        run = depth // groups // (2 if depth // groups * bits == 256 else 1)
        return i + self.size * (block + self.blocks * (k // run % groups)), k % run + k // (run * groups) * run

    def sum_places(self):
        """The lane and the item of each [block, row, column]."""
        block, i, j = np.indices((self.blocks, self.size, self.size))
        if self.d == "f64":
            return (j + 4 * block + 16 * i, 0 * i) if self.size == 4 else (j + 16 * (i % 4), i // 4)
        return {
            4: (j + 4 * block, i),
            16: (j + 16 * (i // 4), 4 * block + i % 4),
            32: (j + 32 * (i // 4 % 2), 16 * block + i // 8 * 4 + i % 4),
        }[self.size]

    def operands(self, a, b, c):
        """From the bits of A [block, row, k], B [block, column, k] and C [block, row, column]."""
        return {
            A: in_lanes(self.factor_places(self.products, BITS[self.a]), a, BITS[self.a]),
            B: in_lanes(self.factor_places(self.k, BITS[self.b]), b, BITS[self.b]),
            C: in_lanes(self.sum_places(), c, BITS[self.d]),
        } | {first: np.zeros((1, 64, 1), np.uint32) for first in self.extras}

    @property
    def extras(self):
        return (INDEX,) if self.sparse else (A_SCALE, B_SCALE) if self.scaled else ()

    def run(self, operands, modifiers="", constants=None, **options):
        """Returns D's bits as [wave, lane, register]."""
        file, count = "a" if self.target in ("gfx908", "gfx90a") else "v", operands[C].shape[-1]
        texts = {first: registers.tuple_at(first, words.shape[-1]) for first, words in operands.items()}
        texts |= {first: registers.tuple_at(first, count, file) for first in (C, D)} | (constants or {})
        order = (C, A, B, INDEX) if self.sparse else (D, A, B, C, *self.extras)
        if self.any_format:
            modifiers += f" cbsz:{FORMATS.index(self.a)} blgp:{FORMATS.index(self.b)}"
        text = f"{self.name} {', '.join(texts[first] for first in order)} {modifiers}"
        return registers.run(self.target, text, operands, **options)[..., order[0] : order[0] + count]

    def result(self, *args, **options):
        """As [block, row, column]."""
        return registers.decode(self.run(*args, **options)[0], self.d)[self.sum_places()]

    def whole_numbers(self, random):
        shape = self.blocks, self.size
        return (random.integers(-4, 5, (*shape, depth)) for depth in (self.products, self.k, self.size))

    def encoded(self, a, b, c):
        return self.operands(encode(a, self.a), encode(b, self.b), encode(c, self.d))


def in_lanes(places, elements, bits):
    lanes = np.zeros((1, 64, places[1].max() + 1), np.uint64)
    lanes[0][places] = elements
    return pack(lanes, bits)


def all_cases():
    mixes = [("fp8", "bf8"), ("bf8", "fp4"), ("fp6", "fp8"), ("fp4", "bf6")]
    for line in registers.ENCODINGS.read_text().splitlines():
        if re.match(r"v_s?mfma\w+\dx\d", line):
            name, _, _, families, *_ = line.split()
            for family in ("908", "90a", "942", "950"):
                if any(span[:3] <= family <= span[-3:] for span in families.split(",")):
                    yield from (Case("gfx" + family, name, mix) for mix in mixes[: 4 if "f8f6f4" in name else 1])


def times(a, b):
    return a @ b.swapaxes(1, 2)


def prepare(case, random):
    """Operands of whole numbers, the modifiers that they need, and the result."""
    a, b, c = case.whole_numbers(random)
    operands, modifiers = case.encoded(a, b, c), ""
    if case.sparse:
        picks = np.sort(random.random((1, case.size, case.k // 4, 4)).argsort()[..., :2]).reshape(a.shape)
        lanes, items = case.factor_places(case.products, BITS[case.a])
        last_set = 16 // (items.max() + 1) - 1
        operands[INDEX] = in_lanes((lanes, items + last_set * (items.max() + 1)), picks, 2)
        modifiers = f"abid:{last_set}"
        dense = np.zeros(b.shape, int)
        np.put_along_axis(dense, picks + np.arange(case.products) // 2 * 4, a, axis=2)
        a = dense
    if case.scaled:
        a_scale, b_scale = random.integers(-2, 3, (2, 64, 4))
        operands |= {A_SCALE: pack(a_scale[None] + 127, 8), B_SCALE: pack(b_scale[None] + 127, 8)}
        modifiers = "op_sel:[1,0,0] op_sel_hi:[0,1,0]"
        a = a * 2.0 ** a_scale[:, 1].reshape(-1, case.size).T.repeat(32, 1)
        b = b * 2.0 ** b_scale[:, 2].reshape(-1, case.size).T.repeat(32, 1)
    return operands, modifiers, times(a, b) + c


@pytest.mark.parametrize("case", all_cases(), ids=str)
def test_product_whatever_exec_says_and_alike_on_every_host(case):
    random = np.random.default_rng(1)
    operands, modifiers, wanted = prepare(case, random)
    np.testing.assert_array_equal(case.result(operands, modifiers, exec_mask=0xF0F0), wanted)
    varied = registers.varied_operands(random, operands, {A: case.a, B: case.b, C: case.d})
    case.run(varied, modifiers)
    if case.size == 16:
        case.run(varied, modifiers, mode=FP16_OVFL)


@pytest.mark.parametrize(
    ("target", "name", "cbsz", "abid", "blgp"),
    [
        *(("gfx942", "v_mfma_f32_16x16x4_4b_f16", 0, 0, blgp) for blgp in range(1, 8)),
        *(("gfx942", "v_mfma_f32_4x4x4_16b_bf16", cbsz, 2**cbsz - 1 - cbsz // 2, 0) for cbsz in range(1, 5)),
        ("gfx950", "v_mfma_f32_32x32x1_2b_f32", 1, 1, 3),
        ("gfx90a", "v_mfma_i32_16x16x4i8", 1, 0, 2),
        ("gfx90a", "v_mfma_f32_32x32x8f16", 0, 0, 3),
        ("gfx942", "v_mfma_f32_16x16x4_f32", 0, 0, 5),
    ],
)
def test_broadcasts(target, name, cbsz, abid, blgp):
    case = Case(target, name)
    a, b, c = case.whole_numbers(np.random.default_rng(2))
    lanes, items = case.factor_places(case.k, BITS[case.b])
    held = np.zeros((64, items.max() + 1), int)
    held[lanes, items] = b
    wanted = times(a[np.arange(case.blocks) // 2**cbsz * 2**cbsz + abid], held[BLGP[blgp][lanes], items]) + c
    np.testing.assert_array_equal(case.result(case.encoded(a, b, c), f"cbsz:{cbsz} abid:{abid} blgp:{blgp}"), wanted)


def test_gfx942_does_not_broadcast_in_a_single_block_of_halves():
    case = Case("gfx942", "v_mfma_f32_16x16x16_f16")
    a, b, c = case.whole_numbers(np.random.default_rng(3))
    np.testing.assert_array_equal(case.result(case.encoded(a, b, c), "cbsz:2 abid:3 blgp:7"), times(a, b) + c)


def test_a_broadcast_over_more_blocks_than_there_are_stops_the_run():
    case = Case("gfx942", "v_mfma_f32_32x32x4_2b_f16")
    with pytest.raises(hexwave.BadInstruction, match="invalid cbsz"):
        case.run(case.encoded(0, 0, 0), "cbsz:2")


@pytest.mark.parametrize("name", ["v_mfma_f64_16x16x4_f64", "v_mfma_f64_4x4x4_4b_f64"])
@pytest.mark.parametrize("negations", [(1, 0, 0), (0, 1, 1), (1, 1, 0)])
def test_negations(name, negations):
    case = Case("gfx942", name)
    a, b, c = case.whole_numbers(np.random.default_rng(4))
    x, y, z = (1 - 2 * bit for bit in negations)
    got = case.result(case.encoded(a, b, c), "neg:[{},{},{}]".format(*negations))
    np.testing.assert_array_equal(got, times(x * a, y * b) + z * c)


@pytest.mark.parametrize(
    ("name", "text"),
    [("v_mfma_f64_16x16x4_f64", "2.0"), ("v_mfma_f32_32x32x8_f16", "-0.5"), ("v_mfma_i32_4x4x4_16b_i8", "-7")],
)
def test_a_constant_stands_for_every_element_of_c(name, text):
    case = Case("gfx942", name)
    a, b, c = case.whole_numbers(np.random.default_rng(5))
    np.testing.assert_array_equal(case.result(case.encoded(a, b, c), constants={C: text}), times(a, b) + float(text))


def test_an_inline_float_scales_by_its_exponent():
    case = Case("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4")
    a, b, c = case.whole_numbers(np.random.default_rng(6))
    # LLVM 22 does not assemble it. The scales are 4.0 and -0.5, and D, A, B and C are where the others have them.
    words = 0xD3AC0000, 246 | 241 << 9, 0xD3AD0800 | D, 256 + A | 256 + B << 9 | 256 + C << 18
    after = registers.run(case.target, ".long {}, {}, {}, {}".format(*words), case.encoded(a, b, c))
    got = registers.decode(after[0, :, D : D + 4], "f32")[case.sum_places()]
    np.testing.assert_array_equal(got, 2 * times(a, b) + c)


def test_gfx90a_adds_in_pairs_as_numpy_does():
    case = Case("gfx90a", "v_mfma_f32_16x16x16f16")
    a, b, c = np.random.default_rng(7).normal(size=(3, 1, 16, 16)).astype(np.float16).astype(np.float32)
    products, wanted = a[:, :, None] * b[:, None], c
    for w, x, y, z in np.moveaxis(products, -1, 0).reshape(4, 4, *c.shape):
        wanted = wanted + ((w + x) + (y + z))
    np.testing.assert_array_equal(case.result(case.encoded(a, b, c)), wanted)


GFX908, GFX90A = (Case(target, "v_mfma_f32_16x16x16f16") for target in ("gfx908", "gfx90a"))
HALVES, BF16, XF32 = (Case("gfx942", f"v_mfma_f32_16x16x{tail}") for tail in ("16_f16", "16_bf16", "8_xf32"))
FNUZ, OCP = (Case(target, "v_mfma_f32_16x16x32_bf8_bf8") for target in ("gfx942", "gfx950"))
F32, I8 = Case("gfx942", "v_mfma_f32_16x16x4_f32"), Case("gfx950", "v_mfma_i32_16x16x64_i8")
FP6 = Case("gfx950", "v_mfma_f32_16x16x128_f8f6f4", ("fp6", "fp6"))
LARGEST = float(np.finfo(np.float32).max)
TINY = 2.0**-12, 2.0**-12  # their product is half the last place of 1
MINUS_FOUR = dict.fromkeys(range(4), (-1, 1))


def answer(why, case, products, c, wanted, mode=KEEP_DENORMALS):
    """`products` has the two factors for some values of k."""
    return pytest.param(case, products, c, wanted, mode, id=why)


@pytest.mark.parametrize(
    ("case", "products", "c", "wanted", "mode"),
    [
        answer("gfx908 rounds once", GFX908, {0: TINY, 2: TINY}, 1, 1 + 2**-23),
        answer("gfx908 rounds after four", GFX908, {0: TINY, 4: TINY}, 1, 1),
        answer("gfx908 keeps every bit", GFX908, {0: (2**10, 2**10), 1: (2**-24, 2**-24)}, 2**44, 2**44 + 2**21),
        answer("gfx90a rounds each pair", GFX90A, {0: (1, 1), 1: TINY, 2: (-1, 1)}, 0, 0),
        answer("gfx90a flushes factors", GFX90A, {0: (2**-15, 2**15)}, 2, 2),
        answer("gfx90a flushes C", GFX90A, {}, 2**-127, 0),
        answer("products are truncated", HALVES, {0: (1, 1), 1: (-1, 1), 2: (-7 * 2**-13, 2**-13)}, 0, -(2**-24)),
        answer("the next eight have another grid", HALVES, {0: (1, 1), 1: (-1, 1), 8: (2**-13, 2**-13)}, 0, 2**-26),
        answer("the grid follows stored exponents", HALVES, {0: (2**-24, 2**14), 1: (2**-13, 2**-12)}, 0, 2**-10),
        answer("C is rounded down", HALVES, {0: (1, 1), 1: (-1, 1)}, -(2**-40), -(2**-24)),
        answer("a bit at 2^-31 breaks a tie", HALVES, {0: TINY, 1: (2**-16, 2**-15)}, 1, 1 + 2**-23),
        answer("a bit at 2^-32 does not", HALVES, {0: TINY, 1: (2**-16, 2**-16)}, 1, 1),
        answer("unless it is rounded down", HALVES, {0: (-TINY[0], TINY[1]), 1: (-(2**-16), 2**-16)}, -1, -1 - 2**-23),
        answer("but not below a power of two", HALVES, {**MINUS_FOUR, 4: (129 * 2**-12, 2**-12)}, -252, 2**-16 - 256),
        answer("a denormal result", BF16, {0: (2**-70, 3 * 2**-80)}, 0, 2**-148, mode=0),
        answer("an underflow is positive", BF16, {0: (-(2**-80), 2**-80)}, 0, 0),
        answer("a product overflows", BF16, {0: (2**64, 2**64)}, -LARGEST, np.inf),
        answer("two overflow", BF16, {0: (2**64, 2**64), 1: (-(2**64), 2**64)}, 0, np.nan),
        answer("FP16_OVFL saturates", BF16, {0: (2**64, -(2**64))}, 0, -LARGEST, mode=FP16_OVFL),
        answer("and drops a NaN", BF16, {0: (2**64, 2**64), 1: (-(2**64), 2**64), 8: (3, 1)}, 5, 3, mode=FP16_OVFL),
        answer("xf32 is cut to ten bits", XF32, {0: (1 + 2**-10 + 2**-11, 1)}, 0, 1 + 2**-10),
        answer("even products share a grid", FNUZ, {0: (1, 1), 2: (-1, 1), 4: (-(2**-13), 2**-13)}, 0, 0),
        answer("odd ones are rounded down to it", FNUZ, {0: (1, 1), 2: (-1, 1), 5: (-(2**-13), 2**-13)}, 0, -(2**-24)),
        answer("a near C is rounded down", FNUZ, {0: (1, 1)}, -(2**-25), 1 - 2**-24),
        answer("a far C is dropped", FNUZ, {0: (1, 1)}, -(2**-26), 1),
        answer("gfx950 keeps 13 bits", OCP, {0: (1, 1), 1: (2**-13, 1), 7: (2**-14, 1)}, 0, 1 + 2**-13),
        answer("in each eight", OCP, {0: (1, 1), 8: (2**-14, 1)}, 0, 1 + 2**-14),
        answer("32 products fill 31 bits", FP6, dict.fromkeys(range(32), (7.5, 7.5)), 500, 2300),
        answer("f32 is fused", F32, {0: (1 + 2**-12, 1 + 2**-12)}, -1, 2**-11 + 2**-24),
        answer("f32 ignores the rounding mode", F32, {0: TINY}, 1, 1, mode=KEEP_DENORMALS | 1),
        answer("f32 keeps denormals", F32, {0: (2**-127, 2**127)}, 0, 1),
        answer("or flushes them", F32, {0: (2**-127, 2**127)}, 0, 0, mode=0),
        answer("i32 wraps", I8, {0: (2, 1)}, 2**31 - 1, -(2**31) + 1),
        answer("or saturates after sixteen", I8, {0: (2, 1), 16: (-1, 1)}, 2**31 - 1, 2**31 - 2, mode=FP16_OVFL),
    ],
)
def test_known_answers(case, products, c, wanted, mode):
    a, b = np.transpose([products.get(k, (0, 0)) for k in range(case.k)]).astype(float)
    bits = np.array(wanted, np.int32 if case.d == "i32" else np.float32).view(np.uint32)
    np.testing.assert_array_equal(case.run(case.encoded(a, b, c), mode=mode), 0xFFC00000 if np.isnan(wanted) else bits)
