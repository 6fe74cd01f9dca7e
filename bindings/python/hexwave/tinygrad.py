"""Puts hexwave in the place of the emulators behind tinygrad's mock AMD and DSP devices. See docs/tinygrad.md.

Load it with `pytest -p hexwave.tinygrad`, or call `install()` before tinygrad launches anything.
"""

import ctypes
import functools
import itertools
import os
import shutil
import sys
import sysconfig
import tempfile
import traceback
from array import array
from collections.abc import Sequence

from hexwave import _native
from hexwave._errors import BadInput
from hexwave._lock import LaunchLock

_AMD_EMULATOR = "test.mockgpu.amd.emu"
_DSP_EMULATOR = "qemu-hexagon-static"

# Some "rdna3" tests need the scalar floats of gfx1151, which has all of gfx1100.
_TARGETS = {"rdna3": "gfx1151", "rdna4": "gfx1201", "cdna": "gfx950"}

# tinygrad's instruction tests are written for the assembler's default mode, which flushes f32 denormals.
_KEEP_F16_AND_F64_DENORMALS, _KEEP_ALL_DENORMALS, _DX10_CLAMP, _IEEE = 3 << 18, 15 << 16, 1 << 21, 1 << 23
_ASSEMBLER_RSRC1 = {
    "rdna3": _KEEP_F16_AND_F64_DENORMALS | _DX10_CLAMP | _IEEE,
    "rdna4": _KEEP_F16_AND_F64_DENORMALS,
    "cdna": _KEEP_F16_AND_F64_DENORMALS | _DX10_CLAMP | _IEEE,
}
_ALL_VGPRS = {"rdna3": 31, "rdna4": 31, "cdna": 63}  # in RSRC1
_HALF_ARE_AGPRS = 63  # in RSRC3
_DEFAULT_RSRC2 = 14 << 1 | 0b11 << 7  # 14 user SGPRs, then the workgroup's x and y

_device = functools.cache(_native.create_device)
_lock = LaunchLock()


def _drivers_rsrc1() -> int:
    """The mock driver does not pass COMPUTE_PGM_RSRC1 on, so the kernel's float mode is read from its registers."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if rsrc2_number := frame.f_globals.get("regCOMPUTE_PGM_RSRC2"):
            return int(frame.f_locals["self"].gpu.regs[rsrc2_number - 1])
    return _KEEP_ALL_DENORMALS | _DX10_CLAMP | _IEEE  # some other caller, which gets LLVM's default


def _with_immediate_offsets(code: bytes) -> "array[int]":
    """The harness of the CDNA tests leaves the IMM bit of a scalar load clear, in a part that never runs on hardware.
    tinygrad's emulator ignores the bit; a GPU would add s0 to the address."""
    smem, imm, has_soffset, null = 0b110000, 1 << 17, 1 << 14, 124
    words = array("I", code)
    for i, (low, high) in enumerate(itertools.pairwise(words)):
        if low >> 26 == smem and not low & has_soffset and high == null << 25:
            words[i] |= imm
    return words


def run_asm(
    lib: int, lib_sz: int, gx: int, gy: int, gz: int, lx: int, ly: int, lz: int, args_ptr: int,
    rsrc2: int = _DEFAULT_RSRC2, scratch_size: int = 0, arch: str = "rdna3", user_data: Sequence[int] | None = None,
) -> int:  # fmt: skip
    """Runs the code at the host address `lib`, and returns 0 or raises. The parameters have tinygrad's names."""
    if arch not in _TARGETS:
        raise BadInput(f"tinygrad's architecture '{arch}' is not supported; hexwave runs {', '.join(_TARGETS)}")
    grid, block = (gx, gy, gz), (lx, ly, lz)
    if 0 in grid:  # the C API would take it for 1
        return 0
    # Only a driver gives user data.
    rsrc1 = _ASSEMBLER_RSRC1[arch] if user_data is None else _drivers_rsrc1()
    words = array("I", user_data or ())
    if arch == "cdna" and user_data is None:
        code = _with_immediate_offsets(ctypes.string_at(lib, lib_sz))
        lib = code.buffer_info()[0]
    _lock.run(
        _native.run_raw,
        _device(),
        _TARGETS[arch],
        lib,
        lib_sz,
        grid,
        block,
        args_ptr,
        words,
        rsrc1 | _ALL_VGPRS[arch],
        rsrc2,
        _HALF_ARE_AGPRS,
        scratch_size,
    )
    return 0


@functools.cache
def _folder_with_dsp_emulator() -> tempfile.TemporaryDirectory[str]:
    """The command behaves as QEMU does when it has QEMU's name. The cache keeps the folder until Python exits."""
    command = shutil.which("hexwave", path=sysconfig.get_path("scripts")) or shutil.which("hexwave")
    if not command:
        raise BadInput("tinygrad's mock DSP needs the hexwave command, which is not on PATH")
    folder = tempfile.TemporaryDirectory(prefix="hexwave-")
    os.symlink(os.path.abspath(command), os.path.join(folder.name, _DSP_EMULATOR))
    return folder


def install() -> None:
    """Takes over the mock AMD device in this process and, if MOCKDSP is set, the mock DSP."""
    sys.modules[_AMD_EMULATOR] = sys.modules[__name__]
    if os.environ.get("MOCKDSP"):
        os.environ["PATH"] = os.pathsep.join([_folder_with_dsp_emulator().name, *os.get_exec_path()])


def pytest_configure() -> None:
    install()


def pytest_report_header() -> str:
    return f"hexwave {_native.version()} emulates tinygrad's mock AMD and DSP devices"
