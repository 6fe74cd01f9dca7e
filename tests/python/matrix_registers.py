"""Puts matrices into registers, and runs one instruction on them on every host."""

import contextlib
import functools
import subprocess
import tempfile
from pathlib import Path

import hexwave
import numpy as np

ENCODINGS = Path(__file__).parents[2] / "isa/amdgpu/encodings.txt"
A, B, C, D, INDEX, A_SCALE, B_SCALE, REGISTERS = 8, 24, 40, 72, 104, 106, 108, 112
KEEP_DENORMALS, FP16_OVFL = 0xF0, 1 << 23

# Exponent bits, fraction bits and bias.
FLOATS = {"f64": (11, 52, 1023), "f32": (8, 23, 127), "xf32": (8, 23, 127), "f16": (5, 10, 15), "bf16": (8, 7, 127)}
FLOATS |= {"fp8": (4, 3, 7), "bf8": (5, 2, 15), "fp8_fnuz": (4, 3, 8), "bf8_fnuz": (5, 2, 16)}
FLOATS |= {"fp6": (2, 3, 1), "bf6": (3, 2, 3), "fp4": (2, 1, 1)}
BITS = {name: 1 + exponent + fraction for name, (exponent, fraction, _) in FLOATS.items()}
BITS |= {"i8": 8, "iu8": 8, "iu4": 4, "i32": 32}


def encode(values, kind):
    """Cuts finite values towards zero. They must not be too large for the type."""
    values = np.asarray(values)
    if kind not in FLOATS:
        return (values.astype(np.int64) % (1 << BITS[kind])).astype(np.uint64)
    _, fraction_bits, bias = FLOATS[kind]
    magnitudes = np.abs(values).astype(np.float64)
    exponent = np.where(magnitudes == 0, 1 - bias, np.maximum(np.frexp(magnitudes)[1] - 1, 1 - bias)).astype(np.int64)
    fields = (exponent + bias - 1 << fraction_bits) + np.ldexp(magnitudes, fraction_bits - exponent).astype(np.int64)
    return fields.astype(np.uint64) | ((values < 0) & (fields != 0)).astype(np.uint64) << np.uint64(BITS[kind] - 1)


def decode(words, kind):
    words = np.ascontiguousarray(words)
    if kind == "bf16":
        return (words.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return words.view({"f64": np.float64, "f32": np.float32, "f16": np.float16, "i32": np.int32}[kind])


def pack(elements, bits):
    """From [..., element] to [..., register]."""
    stream = elements.astype(np.uint64)[..., None] >> np.arange(bits, dtype=np.uint64) & np.uint64(1)
    stream = stream.astype(np.uint8).reshape(*elements.shape[:-1], -1)
    stream = np.pad(stream, [(0, 0)] * (stream.ndim - 1) + [(0, -stream.shape[-1] % 32)])
    return np.packbits(stream, axis=-1, bitorder="little").view(np.uint32)


def tuple_at(first, count, file="v"):
    return f"{file}{first}" if count == 1 else f"{file}[{first}:{first + count - 1}]"


@functools.cache
def build(target, lanes, text):
    is_gfx9 = target.startswith("gfx9")
    load, store = (f"global_{way}_{'dwordx4' if is_gfx9 else 'b128'}" for way in ("load", "store"))
    quads = [(tuple_at(first, 4), f"off offset:{4 * first}") for first in range(A, REGISTERS, 4)]
    exec_mask, mask_type = ("exec", "long") if lanes == 64 else ("exec_lo", "int")
    lines = [f"{load} {quad}, %0, {offset}" for quad, offset in quads]
    lines += ["s_wait_idle" if target.startswith("gfx12") else "s_waitcnt 0"]
    lines += ["s_setreg_b32 hwreg(1, 0, 8), %2", "s_setreg_b32 hwreg(1, 23, 1), %3"]
    agprs = range(C, INDEX) if " a[" in text else ()
    lines += [f"v_accvgpr_write_b32 a{number}, v{number}" for number in agprs]
    lines += [f"s_mov_b{lanes} {exec_mask}, %1", text, f"s_mov_b{lanes} {exec_mask}, -1"]
    lines += [f"v_accvgpr_read_b32 v{number}, a{number}" for number in agprs]
    lines += [f"{store} %0, {quad}, {offset}" for quad, offset in quads]
    clobbers = [f'"v{number}"' for number in range(A, REGISTERS)] + [f'"a{number}"' for number in agprs]
    code = "\\n".join(lines)
    source = f"""__attribute__((amdgpu_kernel)) void k(unsigned *all, unsigned long exec, unsigned mode) {{
        unsigned item = __builtin_amdgcn_workgroup_id_x() * {lanes} + __builtin_amdgcn_workitem_id_x();
        __asm volatile("{code}" : : "v"(all + {REGISTERS} * item), "s"(({mask_type})exec), "s"(mode),
                       "s"(mode >> 23) : "memory", {", ".join(clobbers)}); }}"""
    flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib", "-O1"]
    flags += ["-mwavefrontsize64"] if lanes == 64 else []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "k.o"
        subprocess.run(["clang-22", *flags, "-c", "-x", "c", "-", "-o", path], input=source, text=True, check=True)
        modules = {"scalar": hexwave.load(path, host="scalar")}
        for host in "avx2", "avx512", "neon":
            with contextlib.suppress(hexwave.BadInput):  # not built, or not this CPU's
                modules[host] = hexwave.load(path, host=host)
    assert len(modules) > 1
    return modules


def run(target, text, operands, exec_mask=2**64 - 1, mode=KEEP_DENORMALS):
    """`operands` has an array [wave, lane, register] for each first VGPR. Returns all the VGPRs, if the hosts agree."""
    waves, lanes, _ = operands[A].shape
    registers = np.zeros((waves, lanes, REGISTERS), np.uint32)
    for first, words in operands.items():
        registers[..., first : first + words.shape[-1]] = words
    results = {}
    for host, module in build(target, lanes, text).items():
        results[host] = registers.copy()
        module.run("k", results[host], np.uint64(exec_mask), np.uint32(mode), grid=waves, block=lanes)
        np.testing.assert_array_equal(results[host], results["scalar"], f"{host} is not the reference")
    return results["scalar"]


def varied_elements(random, shape, kind, is_sum=False):
    """Bits as [wave, *shape]. Each wave has another kind of data, so that each takes another path."""
    if kind not in FLOATS:
        anything = random.integers(0, 1 << BITS[kind], (2, *shape), dtype=np.uint64)
        return np.concatenate([anything, encode(2**31 + random.integers(-40000, 40000, (10, *shape)), kind)])
    exponent_bits, fraction_bits, bias = FLOATS[kind]
    least, greatest = 1 - bias - fraction_bits, (1 << exponent_bits) - 2 - bias

    def spread(low, high):
        low, high = np.clip([low, high], least, greatest)
        return np.ldexp(random.uniform(-2, 2, shape), random.integers(low, high + 1, shape))

    def sparse(values):
        return values * (random.random(shape) < 0.3)

    normal = random.normal(size=shape).clip(-5, 5)
    narrow = [
        random.integers(-4, 5, shape) / 2,
        normal * (30 if is_sum else 1),
        np.abs(normal) * (999 if is_sum else 1),
    ]
    wide = [spread(-20, 40) if is_sum else spread(-14, 14), sparse(spread(-30, 30) if is_sum else spread(-12, 4))]
    tiny = [spread(-150, -120) if is_sum else spread(-75, -55), sparse(spread(least, least + 14))]
    huge = [spread(110, 127) if is_sum else spread(55, 62), spread(least, greatest if is_sum else 60)]
    powers = np.ldexp(np.sign(normal), random.integers(max(least, -26), min(greatest, 24 if is_sum else 2) + 1, shape))
    bits = encode([*narrow, *wide, *tiny, *huge, sparse(powers), normal, normal], kind)
    sign, infinity = 1 << BITS[kind] - 1, (1 << exponent_bits) - 1 << fraction_bits
    special = random.choice(np.array([sign, infinity, sign | infinity, infinity | 1, sign - 1], np.uint64), shape)
    bits[-2] = np.where(random.random(shape) < (0.1 if is_sum else 0), special, bits[-2])
    bits[-1] = np.where(random.random(shape) < 0.02, special, bits[-1])
    return bits


def varied_operands(random, operands, kinds):
    """As many registers as `operands` has, with varied elements of the types in `kinds`, and any bits elsewhere."""
    varied = {}
    for first, words in operands.items():
        _, lanes, count = words.shape
        if first in kinds:
            shape = lanes, count * 32 // BITS[kinds[first]]
            varied[first] = pack(varied_elements(random, shape, kinds[first], first == C), BITS[kinds[first]])
    waves = len(varied[A])
    for first in operands.keys() - kinds.keys():
        shape = waves, *operands[first].shape[1:-1], 4 * operands[first].shape[-1]
        reach = np.array([3, 8, 3, 20, 8, 127, 60, 60, 127, 2, 3, 128])[:, None, None]
        scales = 127 + np.round(random.uniform(-1, 1, shape) * reach).clip(-127)
        varied[first] = pack(random.integers(0, 256, shape) if first == INDEX else scales, 8)
    return varied
