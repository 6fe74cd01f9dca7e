"""The routines that clang calls from plain Hexagon C, against NumPy and Python's own arithmetic."""

import math
from fractions import Fraction

import hexwave
import numpy as np
import pytest

UNARY = {
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "rint": np.rint,
    "nearbyint": np.rint,
    "roundeven": np.rint,
    "round": lambda x: np.where(abs(x - np.trunc(x)) >= 0.5, np.trunc(x) + np.sign(x), np.trunc(x)),
}
TO_INTEGER = {"lrint": np.rint, "llrint": np.rint, "lround": UNARY["round"], "llround": UNARY["round"]}
BINARY = {"fmin": np.fmin, "fmax": np.fmax, "fmod": np.fmod}
EXPRESSIONS = {
    **{name: f"F({name})(a[i])" for name in UNARY | TO_INTEGER},
    **{name: f"F({name})(a[i], b[i])" for name in BINARY},
    "fma": "F(fma)(a[i], b[i], -(T)(a[i] * b[i]))",
    "ldexp": "F(ldexp)(a[i], b[i])",
    "powi": "F(powi)(a[i], b[i])",
    "fraction": "F(frexp)(a[i], &e)",
    "exponent": "(F(frexp)(a[i], &e), e)",
    "modf": "F(modf)(a[i], &w)",
    "whole": "(F(modf)(a[i], &w), w)",
}
SOURCE = "".join(
    f"void t_{name}(T *y, T *a, T *b, int n) {{ int e; T w; for (int i = 0; i < n; i++) y[i] = {text}; }}\n"
    for name, text in EXPRESSIONS.items()
) + (
    """
typedef _BitInt(128) I;
typedef unsigned _BitInt(128) U;
void complex_numbers(void *z) { _Complex T *c = z; c[2] = c[0] * c[1], c[3] = c[0] / c[1]; }
void quads(void *q) { I *i = q; U *u = q; i[2] = i[0] / i[1], i[3] = i[0] % i[1];
    u[4] = u[0] / u[1], u[5] = u[0] % u[1]; }
void convert(void *q, T *f) { I *i = q; U *u = q; f[0] = i[0], f[1] = u[0], i[1] = f[2], u[2] = f[3]; }
void search(int *y, char *s) { y[0] = __builtin_strlen(s), y[1] = (char *)__builtin_memchr(s, 'c', y[1]) - s; }
struct big { int a[5]; };
void objects(void *p) {
    struct big *b = p;
    __atomic_exchange(b, b + 1, b + 2, 5), __atomic_load(b, b + 3, 5);
    b[5].a[0] = __atomic_compare_exchange(b, b + 4, b + 2, 0, 5, 5);
    b[5].a[1] = __atomic_compare_exchange(b, b + 4, b + 2, 0, 5, 5);
}
T exponential(T x) { return F(exp)(x); }
"""
)
EDGES = [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999997, 8388609, -1e30, 1e-40, math.inf, -math.inf, math.nan]


@pytest.fixture(scope="module", params=[np.float32, np.float64])
def subject(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("routines") / "routines.c"
    prefix = (
        "float\n#define F(x) __builtin_##x##f" if request.param is np.float32 else "double\n#define F(x) __builtin_##x"
    )
    path.write_text(f"#define T {prefix}\n{SOURCE}")
    return hexwave.load(path, target="hexagonv65", flags=["-fstack-protector-all"]), request.param


def apply(subject, name, a, b=None):
    module, real = subject
    a = np.array(a, real)
    y = np.zeros_like(a)
    module.run(f"t_{name}", y, a, a if b is None else np.array(b, real), np.int32(len(a)))
    return y


def expect_same(got, want):
    np.testing.assert_array_equal(got, want)
    np.testing.assert_array_equal(np.signbit(got) | np.isnan(got), np.signbit(want) | np.isnan(want))


@np.errstate(all="ignore")
def test_exact_functions(subject):
    rng = np.random.default_rng(1)
    a = np.r_[EDGES, rng.normal(size=200) * 2.0 ** rng.integers(-9, 20, 200)].astype(subject[1])
    b, small = rng.permutation(a), a[abs(a) < 1e9]
    for name, function in UNARY.items():
        expect_same(apply(subject, name, a), function(a))
    for name, function in BINARY.items():
        np.testing.assert_array_equal(apply(subject, name, a, b), function(a, b))
    for name, function in TO_INTEGER.items():
        np.testing.assert_array_equal(apply(subject, name, small), function(small))
    for names, function in (("fraction", "exponent"), np.frexp), (("modf", "whole"), np.modf):
        for name, want in zip(names, function(a), strict=True):
            expect_same(apply(subject, name, a), want)
    powers = rng.integers(-160, 160, len(a), np.int32)
    expect_same(apply(subject, "ldexp", a, powers), np.ldexp(a, powers))
    expect_same(apply(subject, "powi", [3, -2, 2, 0], [7, 5, -3, 0]), np.array([2187, -32, 0.125, 1]))


def test_fma_rounds_once(subject):
    a, b = np.random.default_rng(2).uniform(1, 2, (2, 50)).astype(subject[1])
    want = [float(Fraction(float(x)) * Fraction(float(y)) - Fraction(float(x * y))) for x, y in zip(a, b, strict=True)]
    assert apply(subject, "fma", a, b).tolist() == want and any(want)


def test_complex_numbers(subject):
    def run(x, y):
        z = np.array([x, y, 0, 0], np.result_type(subject[1], np.complex64))
        subject[0].run("complex_numbers", z.view(subject[1]))
        return z[2:]

    assert run(-5 + 10j, 3 + 4j).tolist() == [-55 + 10j, 1 + 2j]
    assert run(2.0**100 * (-5 + 10j), 2.0**100 * (3 + 4j))[1] == 1 + 2j
    product, quotient = run(1 + 1j, complex(math.inf, math.nan))
    assert np.isinf(product) and quotient == 0 and np.isinf(run(1 + 1j, 0)[1])


def pack_quads(*values):
    return np.frombuffer(b"".join((value % 2**128).to_bytes(16, "little") for value in values), np.uint8).copy()


def test_integers_of_128_bits(subject):
    a, b = -(3**70), 7**25
    quads = pack_quads(a, b, 0, 0, 0, 0)
    subject[0].run("quads", quads)
    np.testing.assert_array_equal(quads, pack_quads(a, b, -(-a // b), -(-a % b), *divmod(a % 2**128, b)))

    above_tie = 2**100 + 2 ** (99 - np.finfo(subject[1]).nmant) + 1
    quads, floats = pack_quads(-above_tie, 0, 0), np.array([0, 0, -1.5 * 2.0**90, 2.0**127], subject[1])
    subject[0].run("convert", quads, floats)
    with np.errstate(over="ignore"):
        assert floats[:2].tolist() == [
            -np.nextafter(subject[1](2.0**100), np.inf, dtype=subject[1]),
            subject[1](float(2**128 - above_tie)),
        ]
    np.testing.assert_array_equal(quads, pack_quads(-above_tie, -3 * 2**89, 2**127))


def test_strings_and_large_atomics(subject):
    found = np.int32([0, 99])
    subject[0].run("search", found, np.frombuffer(b"abcd\0", np.uint8))
    assert found.tolist() == [4, 2]
    with pytest.raises(hexwave.BadAccess, match="strlen"):
        subject[0].run("search", found, np.frombuffer(b"abcd", np.uint8))
    objects = np.repeat(np.arange(10, 16, dtype=np.int32), 5).reshape(6, 5)
    subject[0].run("objects", objects)
    assert objects[:5, 4].tolist() == [10, 11, 10, 11, 11] and objects[5, :2].tolist() == [0, 1]


def test_the_rest_of_libm_is_named(subject):
    with pytest.raises(hexwave.BadInput, match="undefined symbol 'exp"):
        subject[0].run("exponential", subject[1](1))
