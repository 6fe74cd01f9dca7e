"""Running a few AMDGPU instructions under the checker."""

import functools
import re
import subprocess

import hexwave
import numpy as np

STORED = "is stored to global memory"
BRANCH = "s_cbranch_scc1 1; s_nop 0"
KERNEL = """
.text
.globl test
.p2align 8
.type test,@function
test:
    {prologue}
    v_lshlrev_b32 v1, 2, v0
    {text}
    s_endpgm
.size test, . - test
.rodata
.p2align 6
.amdhsa_kernel test
    .amdhsa_kernarg_size 8
    .amdhsa_group_segment_fixed_size 1024
    .amdhsa_private_segment_fixed_size 64
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr {vgprs}
    .amdhsa_next_free_sgpr 32
    {settings}
.end_amdhsa_kernel
"""
ARCHITECTED_SCRATCH = ".amdhsa_enable_private_segment 1;"
BUFFER_SCRATCH = ".amdhsa_user_sgpr_private_segment_buffer 1; .amdhsa_system_sgpr_private_segment_wavefront_offset 1;"


def findings(module, kernel, *arguments, **options):
    try:
        module.run(kernel, *arguments, check=True, **options)
    except hexwave.Finding as finding:
        return finding.report
    return ""


def assert_says(report, *phrases):
    """With no phrases there must be no finding, and otherwise just one."""
    assert len(re.findall(r"^\S", report, re.MULTILINE)) == bool(phrases), report
    assert all(phrase in report for phrase in phrases), report


def setup_of(processor, is_wave32):
    """The prologue, and the descriptor's settings."""
    size = f".amdhsa_wavefront_size32 {is_wave32:d};"
    if processor.startswith(("gfx11", "gfx12")):
        wait = "s_waitcnt lgkmcnt(0)" if processor.startswith("gfx11") else "s_wait_kmcnt 0"
        return f"s_load_b64 s[4:5], s[0:1], 0; {wait}", ARCHITECTED_SCRATCH + size
    is_rdna, is_architected = processor.startswith("gfx10"), processor in ("gfx942", "gfx950")
    prologue = (
        f"s_load_dwordx2 s[4:5], {'s[0:1]' if is_architected else 's[4:5]'}, 0; s_waitcnt lgkmcnt(0);"
        f"s_mov_b64 s[8:9], s[4:5]; s_movk_i32 s10, 4096; s_mov_b32 s11, {0x31016FAC if is_rdna else 0x27FAC};"
        + ("s_mov_b32 m0, -1" if processor.startswith("gfx8") else "")
    )
    if is_architected:
        return prologue, ARCHITECTED_SCRATCH + ".amdhsa_accum_offset 24;"
    return prologue, BUFFER_SCRATCH + (size if is_rdna else "")


@functools.cache
def assemble(text, target, settings=""):
    """s[4:5] points to 1024 words, v1 is four times the work-item's number, and a semicolon ends an instruction.

    Before gfx11, s[8:11] describes those words, and but for gfx942 and gfx950, s[0:3] and s7 give scratch.
    """
    processor = target.removesuffix("-w64")
    is_wave32 = processor == target and processor.startswith("gfx1")
    prologue, usual = setup_of(processor, is_wave32)
    vgprs = 272 if "msb" in text else 64
    source = KERNEL.format(prologue=prologue, text=text, vgprs=vgprs, settings=usual + settings).replace(";", "\n")
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-filetype=obj"]
    return subprocess.check_output(command + ["-mattr=+wavefrontsize64"] * (not is_wave32), input=source.encode())


def check_assembly(text, target, host, block=32, settings=""):
    module = hexwave.load(assemble(text, target, settings), host=host)
    return findings(module, "test", np.arange(1024, dtype=np.uint32), block=block)
