"""How kernels start on each AMDGPU family, target IDs with their settings, and the choice of a wave size."""

import os
import subprocess

import hexwave
import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("scratch")

# One for each way of passing ids and finding scratch.
STARTS = [("gfx803", 64), ("gfx900", 64), ("gfx90a", 64), ("gfx942", 64), ("gfx1010", 32), ("gfx1030", 64)]
EMPTY = 'extern "C" __attribute__((global)) void k() {}'

IDS_AND_POINTERS = """
__attribute__((noinline)) uint exchange(uint *place, uint value) { uint old = *place; *place = value; return old; }
kernel void k(global uint *out) {
    local uint shared[256];
    uint own[3], self = get_local_linear_id();
    own[self % 3] = get_local_id(0) | get_local_id(1) << 8;
    shared[self] = get_local_id(2) << 16;
    uint ids = exchange(own + self % 3, 1) | exchange(shared + self, 2);
    out[get_global_linear_id()] = ids | (own[self % 3] + shared[self]) << 24;
}
"""


@pytest.mark.parametrize(
    ("target", "wave_size", "version"), [(*start, 6) for start in STARTS] + [("gfx803", 64, 4), ("gfx1100", 64, 5)]
)
def test_ids_scratch_and_apertures(target, wave_size, version):
    flags = [f"-mcode-object-version={version}"]
    module = hexwave.load_source(IDS_AND_POINTERS, "cl", target=target, wave_size=wave_size, flags=flags)
    assert module.kernels["k"].wave_size == wave_size
    z, y, x = np.indices((5, 7, 20))
    for check in False, True:
        out = np.zeros(x.shape, np.uint32)
        module.run("k", out, global_size=(20, 7, 5), block=(9, 5, 3), check=check)
        np.testing.assert_array_equal(out, x % 9 | y % 5 << 8 | z % 3 << 16 | 3 << 24)


def assembled(body, *directives, target, **options):
    """`body` finds its one argument in s[2:3], and leaves in v1 what the work-item stores there."""
    lines = [".globl k\n.p2align 8\nk:", body, "v_lshlrev_b32 v0, 2, v0\nglobal_store_dword v0, v1, s[2:3]\ns_endpgm"]
    lines += [".rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_sgpr 8"]
    lines += [f".amdhsa_{directive}" for directive in ("user_sgpr_kernarg_segment_ptr 1", *directives)]
    return hexwave.load_source("\n".join([*lines, ".end_amdhsa_kernel"]), "s", target=target, **options)


def stored(module, *initial, block=1):
    out = np.uint32(initial or [0] * block)
    module.run("k", out, block=block)
    return out.tolist()


LOAD_ARGUMENT = "s_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt 0\n"


@pytest.mark.parametrize("target", ["gfx90a", "gfx950"])
def test_preloading_skips_the_prologue(target):
    body = "s_trap 2\n.p2align 8\nv_mov_b32 v1, 7"
    directives = "next_free_vgpr 4", "accum_offset 4", "user_sgpr_kernarg_preload_length 2"
    assert stored(assembled(body, *directives, target=target)) == [7]


@pytest.mark.parametrize(
    ("target", "directives", "last"),
    [("gfx908", ["next_free_vgpr 8"], 7), ("gfx942", ["next_free_vgpr 24", "accum_offset 8"], 15)],
)
def test_agprs_lie_beside_the_vgprs_as_far_as_they_are_allocated(target, directives, last):
    def through(agpr):
        body = f"""v_mov_b32 v7, 5
            v_accvgpr_write_b32 a0, 20
            v_accvgpr_write_b32 a{agpr}, 40
            v_accvgpr_read_b32 v1, a{agpr}
            v_accvgpr_read_b32 v2, a0
            v_add3_u32 v1, v1, v2, v7"""
        return stored(assembled(LOAD_ARGUMENT + body, *directives, target=target))

    assert through(last) == [65]
    with pytest.raises(hexwave.BadInstruction, match="allocates"):
        through(last + 1)


def test_a_vgpr_past_its_file_is_no_agpr_on_gfx908():
    with pytest.raises(hexwave.BadInstruction, match="allocates"):
        stored(assembled(LOAD_ARGUMENT + "v_mov_b32 v8, 1", "next_free_vgpr 8", target="gfx908"))


@pytest.mark.parametrize(
    ("target", "high_half"), [("gfx900", 0x1234), ("gfx906", 0), ("gfx906:sramecc+", 0), ("gfx906:sramecc-", 0x1234)]
)
def test_sramecc_decides_whether_a_d16_load_keeps_the_other_half(target, high_half):
    body = "v_mov_b32 v1, 0x12345678\nglobal_load_short_d16 v1, v0, s[2:3]\ns_waitcnt 0"
    module = assembled(LOAD_ARGUMENT + body, "next_free_vgpr 2", target=target)
    assert stored(module, 0xAAAABBBB) == [high_half << 16 | 0xBBBB]


def test_assembly_states_its_wave_size():
    body = LOAD_ARGUMENT + "v_cmp_lt_u32 vcc, 39, v0\ns_bcnt1_i32_b64 s4, vcc\nv_mov_b32 v1, s4"
    directives = "next_free_vgpr 2", "wavefront_size32 0"
    module = assembled(body, *directives, target="gfx1030")
    assert module.kernels["k"].wave_size == 64 and stored(module, block=64) == [24] * 64
    with pytest.raises(hexwave.BadInput, match="is for wave64, but the options say wave32"):
        assembled(body, *directives, target="gfx1030", wave_size=32)


LANES = """
#include <hip/hip_runtime.h>
extern "C" __global__ void k(unsigned long long *out) {
    out[threadIdx.x] = __ballot(threadIdx.x % 5 == 0) & __lanemask_lt();
    out[threadIdx.x + 128] = __shfl_xor(threadIdx.x, warpSize / 2 + 1) + 1000 * warpSize;
    if (threadIdx.x % 60 == 1)
        printf("%u is lane %u\\n", threadIdx.x, __lane_id());
}
"""


@pytest.mark.parametrize(
    ("options", "lanes"),
    [
        ({"target": "gfx803"}, 64),
        ({"target": "gfx942"}, 64),
        ({"target": "gfx1030"}, 32),
        ({"target": "gfx1030", "wave_size": 64}, 64),
        ({"target": "gfx1100", "wave_size": 64}, 64),
        ({"flags": ["-mwavefrontsize64"]}, 64),
    ],
)
def test_hips_headers_follow_the_wave_size(options, lanes, capsys):
    out = np.zeros(256, np.uint64)
    hexwave.load_source(LANES, "hip", **options).run("k", out, block=128)
    votes = [sum(1 << other % lanes for other in range(i - i % lanes, i) if other % 5 == 0) for i in range(128)]
    assert out.tolist() == votes + [(i ^ lanes // 2 + 1) + 1000 * lanes for i in range(128)]
    assert sorted(capsys.readouterr().out.splitlines()) == sorted(f"{i} is lane {i % lanes}" for i in (1, 61, 121))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "gfx1250", "wave_size": 64}, "gfx1250 has no wave64"),
        ({"target": "gfx942", "wave_size": 32}, "gfx942 has no wave32"),
        ({"wave_size": 48}, "32 or 64"),
        ({"wave_size": 32, "flags": ["-mwavefrontsize64"]}, "given as 32, but the compiler's flags say 64"),
        ({"target": "gfx1030:xnack-"}, "gfx1030 takes no suffix"),
        ({"target": "gfx900:sramecc+"}, "gfx900 takes :xnack"),
        ({"target": "gfx90a:xnack+:xnack-"}, "gfx90a takes"),
        ({"target": "gfx90a:xnack"}, "gfx90a takes"),
        ({"target": "gfx700"}, "unsupported target 'gfx700'"),
    ],
)
def test_what_no_gpu_has_is_refused(options, message):
    with pytest.raises(hexwave.BadInput, match=message):
        hexwave.load_source(EMPTY, "hip", **options)


def bundle(*targets):
    command = ["clang-22", "-xhip", "-", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-o", "k.hipfb"]
    subprocess.run([*command, f"--offload-arch={','.join(targets)}"], input=EMPTY.encode(), check=True)
    return "k.hipfb"


def test_a_bundle_gives_the_entry_that_suits_the_settings():
    path = bundle("gfx90a:xnack+", "gfx90a:xnack-", "gfx906:sramecc-", "gfx9-4-generic:xnack+", "gfx9-generic")
    chosen = {
        "gfx90a": "gfx90a:xnack-",
        "gfx90a:xnack+:sramecc+": "gfx90a:sramecc+:xnack+",
        "gfx906:xnack-": "gfx906:sramecc-:xnack-",
        "gfx950": "gfx950:xnack+",
        "gfx90c": "gfx90c",
    }
    assert {asked: hexwave.load(path, target=asked).target_id for asked in chosen} == chosen
    for asked in "gfx942:xnack-", "gfx908":
        with pytest.raises(hexwave.BadInput, match=f"no code object for {asked}; it holds"):
            hexwave.load(path, target=asked)


def test_a_binary_must_agree_with_the_options():
    command = ["clang-22", "-xcl", "-", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx942:xnack+", "-o", "k.co"]
    source = b'kernel void k() { __asm volatile("" ::: "a5"); }'
    subprocess.run(command, input=source, check=True)
    with pytest.raises(hexwave.BadInput, match=r"built for gfx942:xnack\+, not for the target gfx942:xnack-"):
        hexwave.load("k.co", target="gfx942:xnack-")
    with pytest.raises(hexwave.BadInput, match="k is built for wave64, not wave32"):
        hexwave.load("k.co", wave_size=32)
    info = subprocess.check_output([os.environ["HEXWAVE"], "info", "k.co"], text=True)
    assert info.startswith("k.co: gfx942:xnack+\n") and "wave64, " in info and " 6 AGPRs, " in info


def test_gfx950_has_more_lds():
    source = "kernel void k(global uint *out, volatile local uint *words) { words[40959] = 9; *out = words[40959]; }"
    out = np.zeros(1, np.uint32)
    hexwave.load_source(source, "cl", target="gfx950").run("k", out, hexwave.Local(160 << 10), block=1)
    assert out[0] == 9
    with pytest.raises(hexwave.BadInput, match="more than the LDS holds"):
        hexwave.load_source(source, "cl", target="gfx942").run("k", out, hexwave.Local(160 << 10), block=1)
