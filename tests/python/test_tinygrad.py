"""The stand-ins for tinygrad's emulators, used as its mock devices use them."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import hexwave
import numpy as np
import pytest
from hexwave.tinygrad import run_asm

HEXWAVE = Path(os.environ["HEXWAVE"])
TARGETS = {"rdna3": "gfx1100", "rdna4": "gfx1201", "cdna": "gfx950"}
TWO_USER_SGPRS_THEN_WORKGROUP_X = 2 << 1 | 1 << 7
LDS_512_BYTES = 1 << 15

# Copies four bytes from standard input, and adds its first argument's second letter and how far c21 has moved.
# The two words read c21 into r17 and r18, which LLVM cannot spell. Like tinygrad's kernels, it has a misaligned load.
DSP_PROGRAM = """
_start: r16 = memw(r29+#8); .word 0x6a15c011; allocframe(#16)
        r0 = #0; r1 = r29; r2 = #4; r6 = #63; trap0(#1)
        .word 0x6a15c012; r18 = sub(r18, r17); memb(r29+#5) = r18
        r16 = memub(r16+#1); r0 = add(r29,#1); r1 = memw(r0+#0); memb(r29+#4) = r16
        r0 = #1; r1 = r29; r2 = #6; r6 = #64; trap0(#1)
        r0 = #3; r6 = #93; trap0(#1)
.globl _start
"""
CLIENT = """
import subprocess
from test.mockgpu.amd.emu import run_asm

def test_amd():
    assert run_asm.__module__ == "hexwave.tinygrad"

def test_dsp():
    done = subprocess.run(["qemu-hexagon-static", "program", "-x"], input=b"ping", stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (3, b"pingx\\7")

def test_qemus_options_are_refused():
    done = subprocess.run(["qemu-hexagon-static", "-strace", "program"], stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"'-strace': hexwave" in done.stderr
"""


def assemble(body, arch="rdna3"):
    """`body` leaves a value in v1, which goes to the work-item's word at s[0:1]."""
    source = f"{body}\nv_lshlrev_b32 v2, 2, v0\nglobal_store_dword v2, v1, s[0:1]\ns_endpgm\n"
    command = ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={TARGETS[arch]}", "-filetype=obj"]
    elf = subprocess.run(command, input=source.encode(), stdout=subprocess.PIPE, check=True).stdout
    command = ["llvm-objcopy-22", "-O", "binary", "--only-section=.text", "-", "-"]
    return np.frombuffer(subprocess.run(command, input=elf, stdout=subprocess.PIPE, check=True).stdout, np.uint32)


def launch(code, *, groups=1, items=1, from_driver=True, rsrc2=TWO_USER_SGPRS_THEN_WORKGROUP_X, **options):
    out = np.zeros(items, np.uint32)
    address = out.ctypes.data
    user_data = [address & 0xFFFFFFFF, address >> 32] if from_driver else None
    sizes = (groups, 1, 1, items, 1, 1)
    assert run_asm(code.ctypes.data, code.nbytes, *sizes, address, rsrc2, user_data=user_data, **options) == 0
    return out.tolist()


def test_new_code_at_an_old_address_is_what_runs():
    place = np.zeros(16, np.uint32)
    for arch, addend, items in ("rdna3", 5, 3), ("rdna3", 1000, 3), ("rdna4", 2000, 70), ("rdna3", 3000, 2):
        code = assemble(f"v_add_nc_u32 v1, {addend}, v0", arch)
        place[: len(code)] = code
        assert launch(place, items=items, arch=arch) == list(range(addend, addend + items))


def test_cdna_has_64_lanes_and_every_register():
    body = """
        v_mbcnt_lo_u32_b32 v255, -1, 0
        v_accvgpr_write_b32 a255, -1
        v_accvgpr_read_b32 v1, a255
        v_mbcnt_hi_u32_b32 v1, v1, v255"""
    assert launch(assemble(body, "cdna"), items=70, arch="cdna") == [item % 64 for item in range(70)]


def test_the_cdna_harness_loads_its_argument_as_under_tinygrads_emulator():
    """The two words are s_load_dwordx2 s[0:1], s[2:3], s0."""
    load = "s_mov_b64 s[2:3], s[0:1]\ns_mov_b32 s0, 8\n.long 0xc0040001, 0xf8000000"
    code, out = assemble(f"{load}\ns_waitcnt 0\nv_mov_b32 v1, 5", "cdna"), np.zeros(2, np.uint32)
    pointers = np.uint64([out.ctypes.data, out[1:].ctypes.data])
    run_asm(code.ctypes.data, code.nbytes, *[1] * 6, pointers.ctypes.data, arch="cdna")
    assert out.tolist() == [5, 0]


def test_a_launch_sees_nothing_of_the_one_before():
    code = assemble("""
        ds_load_b32 v3, v0
        scratch_load_b32 v4, off, off offset:8
        s_waitcnt 0
        v_add3_u32 v1, v3, v4, v200
        v_add_nc_u32 v1, 7, v1
        v_mov_b32 v200, v1
        ds_store_b32 v0, v1
        scratch_store_b32 off, v1, off offset:8""")
    for _ in range(2):
        assert launch(code, rsrc2=TWO_USER_SGPRS_THEN_WORKGROUP_X | LDS_512_BYTES, scratch_size=16) == [7]


def test_only_compiled_kernels_keep_f32_denormals():
    code = assemble("v_mov_b32 v1, 3\nv_add_f32 v1, v1, v1")
    assert launch(code) == [6]
    assert launch(code, from_driver=False) == [0]


@pytest.mark.parametrize(("f32_denormals", "doubled"), [(0, 0), (3, 6)])
def test_a_launch_has_the_float_mode_in_the_drivers_registers(f32_denormals, doubled):
    code, out = assemble("v_mov_b32 v1, 3\nv_add_f32 v1, v1, v1"), np.ones(1, np.uint32)
    address = out.ctypes.data
    arguments = code.ctypes.data, code.nbytes, *[1] * 6, address, 2 << 1, 0, "rdna3", divmod(address, 1 << 32)[::-1]
    driver = {"regCOMPUTE_PGM_RSRC2": 0x1BB3, "run_asm": run_asm}
    exec("def dispatch(self, arguments): run_asm(*arguments)", driver)
    driver["dispatch"](SimpleNamespace(gpu=SimpleNamespace(regs={0x1BB2: f32_denormals << 16})), arguments)
    assert out[0] == doubled


def test_an_empty_grid_runs_nothing():
    assert launch(assemble("v_mov_b32 v1, 1"), groups=0) == [0]


def test_failures_are_exceptions_and_leave_the_device_usable():
    with pytest.raises(hexwave.BadAccess, match="global_store_b32"):
        launch(assemble("s_mov_b64 s[0:1], 0"))
    code = assemble("v_mov_b32 v1, 1")
    with pytest.raises(hexwave.BadInput, match="'gcn' is not supported"):
        launch(code, arch="gcn")
    assert launch(code) == [1]


def test_the_plugin_replaces_both_emulators(tmp_path):
    (tmp_path / "program.s").write_text(DSP_PROGRAM.replace(";", "\n"))
    (tmp_path / "test_client.py").write_text(CLIENT)
    link = ["clang-22", "--target=hexagon", "-mcpu=hexagonv65", "-fuse-ld=lld", "-static", "-nostdlib"]
    subprocess.run([*link, "program.s", "-o", "program"], cwd=tmp_path, check=True)
    environment = os.environ | {"MOCKDSP": "1", "PATH": f"{HEXWAVE.parent}{os.pathsep}{os.environ['PATH']}"}
    command = [sys.executable, "-m", "pytest", "-p", "hexwave.tinygrad"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "3 passed" in done.stdout, done.stdout + done.stderr
