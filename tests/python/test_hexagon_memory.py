"""Hexagon accesses at the end of a buffer, atomics between launches, v79's non-temporal stores, and user DMA."""

import mmap
import threading

import hexwave
import numpy as np
import pytest
from test_check_hexagon import assemble

MASKED = "q0 = vsetq(r2); if (q0) vmem(r0+#0) = v1"

# r0 is 128 bytes of output, r1 a buffer of r2 bytes. Each gives the size of that, and how many bytes it copies.
TAILS = {
    "vector": ("v1 = vmem(r1+#0);" + MASKED, 100),
    "aligned_vmemu": ("v1 = vmemu(r1+#0);" + MASKED, 100),
    "advancing": ("r3 = r1; v1 = vmem(r1++#1); r3 = sub(r1, r3); r2 = add(r2, r3);" + MASKED, 1),
    "current": ("{ v0.cur = vmem(r1+#0); v1 = vor(v0, v0) };" + MASKED, 127),
    "temporary": ("{ v0.tmp = vmem(r1+#0); v1 = vor(v0, v0) };" + MASKED, 5),
    "word": ("r3 = memw(r1+#0); memh(r0+#0) = r3", 2),
    "pair": ("r5:4 = memd(r1++#8); memw(r0+#0) = r4; memb(r0+#4) = r5", 5),
    "word_among_vectors": ("v1 = vmem(r0+#0); r3 = memw(r1+#0); v1 = vor(v1, v1); vmem(r0+#0) = v1; memb(r0) = r3", 1),
}
LEAKS = {
    "leak_vector": ("v1 = vmem(r1+#0); vmem(r0+#0) = v1", 100),
    "leak_word": ("r3 = memw(r1+#0); memw(r0+#0) = r3", 3),
    "leak_pair": ("r5:4 = memd(r1+#0); memd(r0+#0) = r5:4", 4),
}
OVERRUNS = {
    "next_vector": ("v1 = vmem(r1+#1)", 100),
    "unaligned_vector": ("r1 = add(r1, #4); v1 = vmemu(r1+#0)", 131),
    "next_word": ("r3 = memw(r1+#4)", 3),
    "half": ("r3 = memh(r1+#0)", 1),
    "store_vector": ("vmem(r1+#0) = v1", 100),
    "store_masked": ("r2 = add(r2, #1); q0 = vsetq(r2); if (q0) vmem(r1+#0) = v1", 100),
    "store_word": ("memw(r1+#0) = r2", 3),
    "add_in_place": ("memw(r1+#0) += #1", 3),
}
NON_TEMPORAL = (
    "r5 = r0; r6 = #6; r7 = #7; p1 = cmp.eq(r6, r7); p2 = !cmp.eq(r6, r7);"
    ".word 0xa0c5e000;"  # dczeroa(r5):nt
    ".word 0x9405e003;"  # dcfetch(r5+#24):nt
    ".word 0xaac5e60d;"  # if (!p1) memd(r5++#8):nt = r7:6
    ".word 0xaa85e709;"  # if (p1) memw(r5++#4):nt = r7
    ".word 0xaa85e70a;"  # if (p2) memw(r5++#4):nt = r7
    ".word 0xaa45c710;"  # memh(r5++#4):nt = r7
    ".word 0xaa05c678"  # memb(r5++#-1):nt = r6
)


@pytest.fixture(scope="module", params=["auto", "scalar"])
def module(request, tmp_path_factory):
    bodies = {name: text for name, (text, _) in (TAILS | LEAKS | OVERRUNS).items()}
    return hexwave.load(assemble(tmp_path_factory.mktemp("tails"), bodies, 73), host=request.param)


def call(module, name, size, **options):
    """The bytes that follow the buffer on the host are not zero."""
    out, data = np.zeros(128, np.uint8), np.arange(1, 200, dtype=np.uint8)
    module.run(name, out, data[:size], np.int32(size), **options)
    return out, np.r_[data[:size], np.zeros(128 - size, np.uint8)]


@pytest.mark.parametrize("name", TAILS)
@pytest.mark.parametrize("check", [False, True])
def test_an_aligned_load_may_run_past_the_end(module, name, check):
    np.testing.assert_array_equal(*call(module, name, TAILS[name][1], check=check))


@pytest.mark.parametrize("name", LEAKS)
def test_bytes_past_the_end_are_zeros_and_undefined(module, name):
    np.testing.assert_array_equal(*call(module, name, LEAKS[name][1]))
    with pytest.raises(hexwave.Finding, match=r"(?s)stored to an output.*past the end of a buffer"):
        call(module, name, LEAKS[name][1], check=True)


@pytest.mark.parametrize("name", OVERRUNS)
def test_overruns_fault(module, name):
    with pytest.raises(hexwave.Error, match="out-of-bounds"):
        call(module, name, OVERRUNS[name][1])


ATOMICS = """
void add_half(short *x, int at, int times) { while (times--) __atomic_fetch_add(x + at, 1, __ATOMIC_SEQ_CST); }
void add_word(int *x, int times) { while (times--) __atomic_fetch_add(x, 1, __ATOMIC_SEQ_CST); }
void swap_byte(char *x) { char old = 3; __atomic_compare_exchange_n(x + 2, &old, 9, 0, __ATOMIC_SEQ_CST, 0); }
"""


@pytest.fixture(scope="module")
def atomics(tmp_path_factory):
    path = tmp_path_factory.mktemp("atomics") / "atomics.c"
    path.write_text(ATOMICS)
    return path


@pytest.mark.parametrize("host", ["auto", "scalar"])
@pytest.mark.parametrize("check", [False, True])
def test_a_narrow_atomic_at_the_end(atomics, host, check):
    module = hexwave.load(atomics, host=host)
    halves, three = np.int16([1, 2, 3, 4]), np.int8([1, 2, 3, 4])
    module.run("add_half", halves[:3], np.int32(2), np.int32(5), check=check)
    module.run("swap_byte", three[:3], check=check)
    assert (halves.tolist(), three.tolist()) == ([1, 2, 8, 4], [1, 2, 9, 4])


def test_atomics_hold_between_launches(atomics):
    total, times = np.zeros(1, np.int32), 2_000_000
    modules = [hexwave.load(atomics) for _ in range(2)]
    threads = [threading.Thread(target=each.run, args=("add_word", total, np.int32(times))) for each in modules]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert total[0] == 2 * times


def test_non_temporal_forms_act_as_the_plain_ones_from_v79(tmp_path):
    code, out = assemble(tmp_path, {"store": NON_TEMPORAL}, 79), np.full(9, -1, np.int32)
    hexwave.load(code).run("store", out)
    assert out.tolist() == [6, 7, 7, 7, 6, 0, 0, 0, -1]
    with pytest.raises(hexwave.Error, match="v79"):
        hexwave.load(assemble(tmp_path, {"store": NON_TEMPORAL}, 75)).run("store", out)


# The descriptor lies r3 bytes into its buffer. It gets the addresses, and a gather's list is made absolute.
DMA = (
    "r2 = add(r2, r3); memw(r2+#8) = r1; memw(r2+#12) = r0; r3 = memub(r2+#16); p0 = cmp.eq(r3, #4);"
    "if (!p0) jump 1f; memw(r1+#0) += r1; memw(r1+#4) += r1; 1: dmstart(r2); r0 = dmwait"
)
COPY, PREFETCH, GATHER, FILL, WIDE = 0, 3, 4, 8, 9


def transfer(folder, version, kind, shape, strides, *, control=0, at=0, rows=(64, 32)):
    source = np.frombuffer(mmap.mmap(-1, 2**24 + 2), np.uint8)
    source[:256], source[2**16], source[2**24] = np.arange(256), 77, 88
    if kind == GATHER:
        source[:8].view(np.uint32)[:] = rows
    out, descriptor = np.zeros(256, np.uint8), np.zeros(12, np.uint32)
    descriptor[at // 4 :][:8] = 0, 1 << 24 | control, 0, 0, kind, shape, strides, 0
    hexwave.load(assemble(folder, {"dma": DMA}, version)).run("dma", out, source, descriptor, np.int32(at))
    assert descriptor[at // 4 + 1] >> 31
    return out.tolist()


def test_a_dma_stride_of_zero(tmp_path):
    assert transfer(tmp_path, 69, COPY, 2 << 16 | 2, 2 << 16)[:4] == [0, 1, 0, 1]
    assert transfer(tmp_path, 73, COPY, 2 << 16 | 2, 2 << 16)[:4] == [0, 1, 77, 0]
    assert transfer(tmp_path, 75, WIDE, 2 << 24 | 2, 0, control=2)[:4] == [0, 1, 88, 0]


def test_dma_fills_gathers_and_prefetches(tmp_path):
    assert transfer(tmp_path, 73, 5 << 8 | FILL, 2 << 16 | 2, 3 << 16)[:6] == [5, 5, 0, 5, 5, 0]
    gathered = transfer(tmp_path, 73, GATHER, 2 << 16 | 32, 128 << 16 | 4)
    assert gathered == [*range(64, 96), *[0] * 96, *range(32, 64), *[0] * 96]
    assert not any(transfer(tmp_path, 73, PREFETCH, 2 << 16 | 8, 8))


@pytest.mark.parametrize(
    ("version", "kind", "shape", "strides", "options", "words"),
    [
        (73, 1 << 28 | COPY, 1 << 16 | 2, 0, {}, "padding"),
        (73, COPY, 1 << 16 | 2, 0, {"at": 16}, "align it to 32"),
        (73, COPY, 1 << 16 | 2, 0, {"control": 1 << 26}, "compression"),
        (73, 6, 1 << 16 | 2, 0, {}, "its type"),
        (69, FILL, 1 << 16 | 2, 0, {}, "its type"),
        (73, FILL, 1 << 16 | 2, 1, {}, "source stride"),
        (73, GATHER, 1 << 16 | 16, 128 << 16 | 4, {}, "32, 64"),
        (73, GATHER, 1 << 16 | 32, 128 << 16 | 4, {"rows": (8, 0)}, "misaligned row"),
    ],
)
def test_dma_refuses(tmp_path, version, kind, shape, strides, options, words):
    with pytest.raises(hexwave.Error, match=words):
        transfer(tmp_path, version, kind, shape, strides, **options)
