"""Checked AMDGPU launches: a planted bug of each kind beside the same kernel without it, on both interpreters."""

import hexwave
import numpy as np
import pytest
from checked_launches import BRANCH, STORED, assert_says, check_assembly, findings

TARGETS = ("gfx1100", "gfx1201", "gfx1250", "gfx803", "gfx906", "gfx942", "gfx1030", "gfx1100-w64", "gfx1201-w64")


@pytest.fixture(params=["auto", "scalar"])
def host(request):
    return request.param


LOAD2, LOAD3 = "global_load_b32 v2, v1, s[4:5];", "global_load_b32 v3, v1, s[4:5] offset:512;"
STORE2 = ";global_store_b32 v1, v2, s[4:5]"
FILL_LDS = "ds_store_b32 v1, v0;"
SCALAR = "s_load_b32 s6, s[4:5], 0; s_load_b32 s7, s[4:5], 4;"
FLAT = "v_mov_b32 v4, s4; v_mov_b32 v5, s5; flat_load_b32 v2, v[4:5];"
COPY = "global_load_async_to_lds_b32 v1, v1, s[4:5];"
SECOND_COPY = "global_load_async_to_lds_b32 v1, v1, s[4:5] offset:512;"
BARRIER = "s_barrier_signal -1; s_barrier_wait -1;"
READ_OTHER_WAVE = "v_xor_b32 v3, 128, v1; ds_load_b32 v2, v3"
TENSOR = (  # 32 words to LDS address 0
    "s_mov_b32 s8, 1; s_mov_b32 s9, 0; s_mov_b32 s10, s4; s_or_b32 s11, s5, 0x80000000;"
    "s_mov_b32 s12, 0x20000; s_mov_b32 s13, 0x200000; s_mov_b32 s14, 0x10000; s_mov_b32 s15, 0x200000;"
    "s_mov_b64 s[16:17], 0; s_mov_b64 s[18:19], 0; tensor_load_to_lds s[8:11], s[12:19];"
)
WAITS = [
    ("gfx1100", LOAD2 + "v_mov_b32 v4, v2", ["v2 is read", "v_mov_b32", "global_load_b32", "vmcnt"]),
    ("gfx1201", LOAD2 + "v_mov_b32 v2, 0", ["v2 is overwritten", "loadcnt"]),
    ("gfx1100", LOAD2 + LOAD3 + "s_waitcnt vmcnt(1); v_mov_b32 v4, v2", []),
    ("gfx1100", LOAD2 + LOAD3 + "s_waitcnt vmcnt(1); v_mov_b32 v4, v3", ["v3 is read", "offset:512"]),
    ("gfx1250", LOAD2 + LOAD3 + "s_wait_loadcnt 1; v_mov_b32 v4, v2", []),
    ("gfx1250", LOAD2 + LOAD3 + "s_wait_dscnt 0; v_mov_b32 v4, v2", ["v2 is read"]),
    ("gfx1100", LOAD2 + "global_store_b32 v1, v0, s[4:5]; s_waitcnt vmcnt(1); v_mov_b32 v4, v2", ["v2 is read"]),
    ("gfx1100", LOAD2 + LOAD2 + "s_waitcnt vmcnt(1); v_mov_b32 v4, v2", ["v2 is read"]),
    ("gfx1100", LOAD2 + 64 * LOAD3 + "v_mov_b32 v4, v2", []),  # the counter holds no more
    ("gfx1100", SCALAR + "s_waitcnt lgkmcnt(1); s_mov_b32 s8, s6", ["s6 is read", "at 0"]),
    ("gfx1201", SCALAR + "s_wait_kmcnt 1; s_mov_b32 s8, s6", ["s6 is read", "kmcnt"]),
    ("gfx1100", FILL_LDS + "ds_load_b32 v2, v1;" + SCALAR + "s_waitcnt lgkmcnt(2)" + STORE2, ["v2 is read"]),
    ("gfx1100", FILL_LDS + "ds_load_b32 v2, v1;" + SCALAR + FILL_LDS + "s_waitcnt lgkmcnt(1)" + STORE2, []),
    ("gfx1201", FILL_LDS + "ds_load_b32 v2, v1;" + LOAD3 + "s_wait_loadcnt_dscnt 0x100" + STORE2, []),
    ("gfx1201", "ds_bpermute_b32 v2, v1, v0" + STORE2, ["v2 is read", "dscnt"]),
    ("gfx1201", FLAT + "s_wait_dscnt 0; v_mov_b32 v3, v2", ["v2 is read", "loadcnt and dscnt"]),
    ("gfx1201", "s_mov_b32 exec_lo, 1;" + LOAD2 + "s_mov_b32 exec_lo, 2; v_mov_b32 v2, 0", []),
    ("gfx1250", COPY + "s_wait_loadcnt 0; ds_load_b32 v2, v1", ["read of LDS address 0x0", "asynccnt"]),
    ("gfx1250", COPY + SECOND_COPY + "s_wait_asynccnt 1; ds_load_b32 v2, v1; s_wait_dscnt 0" + STORE2, []),
    ("gfx1250", COPY + SECOND_COPY + "s_wait_asynccnt 1; ds_load_b32 v2, v1 offset:512", ["LDS address 0x200"]),
    ("gfx1250", FILL_LDS + "global_store_async_from_lds_b32 v1, v1, s[4:5];" + FILL_LDS, ["a transfer from it"]),
    ("gfx1250", TENSOR + "s_wait_asynccnt 0; ds_load_b32 v2, v1", ["tensor_load_to_lds", "tensorcnt"]),
    ("gfx1250", TENSOR + "s_wait_tensorcnt 0; ds_load_b32 v2, v1; s_wait_dscnt 0" + STORE2, []),
]
WMMA = "".join(f"v_mov_b32 v{i}, 0;" for i in range(8, 16)) + "v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[12:15], "
UNDEFINED = [
    ("v_add_nc_u32 v3, 1, v9; v_mul_lo_u32 v2, v3, v0" + STORE2, [STORED, "from v9", "v_add_nc_u32"]),
    ("v_and_b32 v2, 12, v9; global_load_b32 v3, v2, s[4:5]", ["is used in an address", "from v9"]),
    ("s_cmp_eq_u32 s20, 12345;" + BRANCH, ["decides a branch", "from s20"]),
    ("v_cmpx_gt_f32 1.0, v9", ["through EXEC", "from v9"]),
    ("s_mov_b32 exec_lo, 0xffff; v_mov_b32 v2, 1; s_mov_b32 exec_lo, -1" + STORE2, [STORED, "lane 16"]),
    ("s_mov_b32 exec_lo, 0xffff; v_mov_b32 v2, 1" + STORE2, []),
    ("s_mov_b32 vcc_lo, -1; v_cndmask_b32 v2, v9, v0" + STORE2, []),
    ("s_mov_b32 vcc_lo, -5; v_cndmask_b32 v2, v9, v0" + STORE2, [STORED, "lane 2"]),
    ("v_lshl_or_b32 v3, v9, 16, v0; v_and_b32 v2, 0xffff, v3" + STORE2, []),
    ("v_lshl_or_b32 v3, v9, 15, v0; v_and_b32 v2, 0xffff, v3" + STORE2, [STORED]),
    ("v_mov_b32 v8, 0; v_mad_co_u64_u32 v[2:3], null, v0, v0, v[8:9]" + STORE2, []),
    ("v_mov_b32 v9, 0; v_mad_co_u64_u32 v[2:3], null, v0, v0, v[8:9]" + STORE2, [STORED, "from v8"]),
    ("v_mov_b32_dpp v2, v0 row_shr:1" + STORE2, [STORED, "lane 0"]),
    ("v_mov_b32_dpp v2, v0 row_shr:1 bound_ctrl:1" + STORE2, []),
    ("v_writelane_b32 v9, s4, 3; v_readlane_b32 s6, v9, 3; v_mov_b32 v2, s6" + STORE2, []),
    ("v_writelane_b32 v9, s4, 3; v_readlane_b32 s6, v9, 4; v_mov_b32 v2, s6" + STORE2, [STORED, "from v9"]),
    ("v_mov_b32 v9, 0; s_mov_b32 m0, 1; v_movrels_b32 v2, v8" + STORE2, []),
    ("v_mov_b32 v8, 0; s_mov_b32 m0, 1; v_movrels_b32 v2, v8" + STORE2, [STORED, "from v9", "v_movrels"]),
    (FILL_LDS + "ds_load_b32 v2, v1 offset:4; s_wait_dscnt 0" + STORE2, [STORED, "lane 31", "from LDS"]),
    ("ds_store_b16 v1, v0; ds_load_b32 v2, v1; s_wait_dscnt 0; global_store_b16 v1, v2, s[4:5]", []),
    ("ds_add_u32 v1, v0; ds_load_b32 v2, v1; s_wait_dscnt 0" + STORE2, [STORED, "from LDS"]),
    ("scratch_store_b32 off, v0, off; scratch_load_b32 v2, off, off; s_wait_loadcnt 0" + STORE2, []),
    ("scratch_store_b32 off, v9, off; scratch_load_b32 v2, off, off; s_wait_loadcnt 0" + STORE2, ["from v9"]),
    ("v_and_b32 v3, 4, v1; scratch_load_b32 v2, v3, off; s_wait_loadcnt 0" + STORE2, ["from scratch"]),
    (WMMA + "0; global_store_b32 v1, v23, s[4:5]", []),
    (WMMA + "v[16:23]; global_store_b32 v1, v23, s[4:5]", [STORED, "v_wmma"]),
]


@pytest.mark.parametrize(("target", "text", "phrases"), WAITS, ids=range(len(WAITS)))
def test_waits(target, text, phrases, host):
    assert_says(check_assembly(text, target, host), *(["missing wait", *phrases] if phrases else []))


@pytest.mark.parametrize(("text", "phrases"), UNDEFINED, ids=range(len(UNDEFINED)))
def test_undefined_values(text, phrases, host):
    assert_says(check_assembly(text, "gfx1201", host), *(["an undefined value", *phrases] if phrases else []))


@pytest.mark.parametrize(
    ("a", "b", "stored", "lane"),
    [("v9", "v8", "v13", 32), ("v9", "v8", "v12", None), ("v8", "v9", "v12", 9), ("v8", "v9 blgp:1", "v12", None)],
)
def test_an_undefined_factor_of_mfma_reaches_one_row_or_column(a, b, stored, lane, host):
    """Lane 41 alone is undefined. It holds part of row or column 9, and row 9 goes to v13 of lanes 32 to 47."""
    text = "v_mov_b32 v8, 0; s_bitset0_b64 exec, 41; v_mov_b32 v9, 0; s_mov_b64 exec, -1;"
    text += f"v_mfma_f32_16x16x4_f32 v[12:15], {a}, {b[:2]}, 0 {b[2:]}; global_store_dword v1, {stored}, s[4:5]"
    assert_says(check_assembly(text, "gfx942", host, block=64), *([STORED, f"lane {lane}"] if lane else []))


@pytest.mark.parametrize(
    ("between", "is_right"),
    [("s_wait_asynccnt 0;" + BARRIER, True), (BARRIER, False), (BARRIER + "s_wait_asynccnt 0;", False)],
)
def test_another_waves_copy_needs_its_wait_and_then_a_barrier(between, is_right, host):
    report = check_assembly(COPY + between + READ_OTHER_WAVE, "gfx1250", host, block=64)
    assert ("of LDS" in report, bool(report)) == (not is_right, not is_right), report


@pytest.mark.parametrize(("source", "phrases"), [(1, []), (4, ["invalid VOPD pair", "source 0 from one VGPR bank"])])
def test_vopd_banks(source, phrases, host):
    moves = f".long {0xCA100100:#x}, {0x02020100 | source:#x}"  # v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, vN
    assert_says(check_assembly(moves, "gfx1100", host), *phrases)


KERNELS = """
#define ID get_global_id(0)
#define LOCAL get_local_id(0)
#define GROUP (2 * WAVE)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define NO_REORDERING __asm volatile("" ::: "memory")
#define ATOMIC(operation, ...) __scoped_atomic_##operation(__VA_ARGS__, __MEMORY_SCOPE_DEVICE)
#define TWINS(name, ...) \\
    kernel void name##_right(global uint *out) { const bool right = true; __VA_ARGS__ } \\
    kernel void name##_wrong(global uint *out) { const bool right = false; __VA_ARGS__ }

TWINS(read_after_write, local uint shared[GROUP];
    shared[LOCAL] = 0; SYNC;
    shared[LOCAL] = ID + 1; if (right) SYNC; NO_REORDERING;
    out[ID] = shared[GROUP - 1 - LOCAL];)
TWINS(write_after_read, local uint shared[GROUP];
    shared[LOCAL] = ID; SYNC;
    out[ID] = shared[GROUP - 1 - LOCAL]; if (right) SYNC; NO_REORDERING;
    shared[LOCAL] = ID + 1; SYNC; NO_REORDERING;)
TWINS(tiles, local uint tile[GROUP]; uint sum = 0;
    for (uint i = 0; i < 3 + out[1024]; i++) {
        tile[LOCAL] = ID + i; SYNC;
        sum += tile[GROUP - 1 - LOCAL]; if (right || i + out[1024] != 1) SYNC; NO_REORDERING; }
    out[ID] = sum;)
TWINS(read_by_all, uint value = out[LOCAL]; out[1024 + ID] = value; SYNC;
    if (ID == 4 * GROUP - 1) out[right ? GROUP : 0] = 1;)
TWINS(own_then_shared, local uint shared[GROUP]; volatile local uint *mine = shared + LOCAL;
    *mine = 1; *mine += ID; if (right) SYNC; NO_REORDERING;
    out[ID] = shared[GROUP - 1 - LOCAL];)
TWINS(private_array, uint table[80];
    for (uint i = 0; i < 80 - !right + out[1024]; i++) table[(i + LOCAL) % 80] = i;
    out[ID] = table[(out[1024] + LOCAL + 79) % 80];)
TWINS(bytes, ((global uchar *)out)[right ? LOCAL * 4 + get_group_id(0) : LOCAL * 4] = ID + 1;)
TWINS(same_value, out[0] = right ? 7 : ID;)
TWINS(count, if (right) atomic_inc(out); else if (LOCAL == 0) *out += 1;)
TWINS(clear_then_count, local uint count;
    if (LOCAL == 0) count = 0; SYNC;
    if (LOCAL == 0) count = 5; if (right) SYNC; NO_REORDERING;
    atomic_inc(&count); SYNC; out[ID] = count;)
TWINS(across_groups, out[ID] = ID + 1; SYNC; out[1024 + ID] = out[ID ^ (right ? WAVE : GROUP)];)
TWINS(hand_off, if (ID == GROUP) { out[1] = 9; ATOMIC(store_n, out, 1, right ? __ATOMIC_RELEASE : __ATOMIC_RELAXED); }
    if (ID == 0) { while (!ATOMIC(load_n, out, __ATOMIC_ACQUIRE)); out[2] = out[ID + out[3] + 1]; })
TWINS(last_group, local bool is_last;
    out[64 + ID] = ID + 1; SYNC;
    if (LOCAL == 0) is_last = ATOMIC(fetch_add, out, 1, right ? __ATOMIC_ACQ_REL : __ATOMIC_RELEASE) == 3; SYNC;
    if (is_last) out[1024 + LOCAL] = out[64 + LOCAL * 4];)
TWINS(lock, if (LOCAL % WAVE == 0) {
        while (right && ATOMIC(exchange_n, out, 1, __ATOMIC_ACQUIRE));
        out[1 + LOCAL % WAVE] += 1; ATOMIC(store_n, out, 0, __ATOMIC_RELEASE); })
TWINS(turns_in_lds, local uint flag, value;
    if (LOCAL == 0) flag = value = 0; SYNC;
    if (LOCAL == WAVE) { value = 3; __atomic_store_n(&flag, 1, __ATOMIC_RELEASE); }
    else if (LOCAL == 0) { while (right && !__atomic_load_n(&flag, __ATOMIC_ACQUIRE)); out[ID] = value; })
TWINS(skipped_barrier, if (LOCAL >= WAVE && right) return; if (LOCAL < WAVE) SYNC; out[ID] = 1;)
TWINS(different_barriers,
    if (LOCAL < WAVE || right) { out[ID] = 1; SYNC; atomic_inc(out + 1024); } else { SYNC; out[ID] = 2; })
TWINS(lds_range, local uint shared[GROUP];
    shared[LOCAL] = 1; SYNC; out[ID] = shared[LOCAL + !right] + 1;)
"""
BUGS = {
    "read_after_write": ["data race", "of LDS", "ds_load_b32", "ds_store_b32"],
    "write_after_read": ["data race", "of LDS", "ds_load_b32", "ds_store_b32"],
    "tiles": ["data race", "of LDS"],
    "read_by_all": ["data race: write of byte 0", "this read"],
    "own_then_shared": ["data race", "of LDS"],
    "private_array": ["an undefined value is stored"],
    "bytes": ["data race: write of byte 0 of argument 1", "workgroup (1,0,0)", "workgroup (0,0,0)"],
    "same_value": ["data race: write"],
    "count": ["data race"],
    "clear_then_count": ["data race", "atomic"],
    "across_groups": ["data race", "of argument 1"],
    "hand_off": ["data race: read of byte 4", "write by workgroup (1,0,0), wave 0"],
    "last_group": ["data race: read"],
    "lock": ["data race"],
    "turns_in_lds": ["data race", "of LDS"],
    "skipped_barrier": ["divergent barrier", "s_barrier", "wave 1 stores its results and ends"],
    "different_barriers": ["divergent barrier", "at another barrier"],
    "lds_range": ["LDS access out of range: read of 4 bytes at address {end:#x}", "wave 1, lane {last}"],
}


@pytest.fixture(
    scope="module", params=[(target, host) for target in TARGETS for host in ("auto", "scalar")], ids="-".join
)
def twins(request):
    """With the lanes of its waves."""
    target, host = request.param
    lanes = 32 if target.startswith("gfx1") and not target.endswith("-w64") else 64
    source = f"#define WAVE {lanes}" + KERNELS
    return hexwave.load_source(source, "cl", target=target.removesuffix("-w64"), wave_size=lanes, host=host), lanes


@pytest.mark.parametrize("name", BUGS)
def test_twins(twins, name):
    module, lanes = twins
    assert_says(findings(module, f"{name}_right", np.zeros(2048, np.uint32), grid=4, block=2 * lanes))
    report = findings(module, f"{name}_wrong", np.zeros(2048, np.uint32), grid=4, block=2 * lanes)
    report = report.replace("ds_read", "ds_load").replace("ds_write", "ds_store")
    assert all(phrase.format(last=lanes - 1, end=8 * lanes) in report for phrase in BUGS[name]), report


def test_the_run_goes_on_and_a_plain_one_is_as_before(twins):
    module, lanes = twins
    out = np.zeros(2 * lanes, np.uint32)
    assert findings(module, "lds_range_wrong", out, block=out.size)
    assert out.tolist() == [2] * (out.size - 1) + [1]
    with pytest.raises(hexwave.BadAccess):
        module.run("lds_range_wrong", out, block=out.size)


def test_findings_that_do_not_fit_are_counted():
    report = check_assembly(LOAD2 + 100 * "v_mov_b32 v4, v2;", "gfx1201", "auto", block=256)
    assert report.endswith(f"\nand {100 - report.count('missing wait')} more findings")


def test_many_findings_of_one_kind_do_not_hide_another():
    race = "v_and_b32 v3, 124, v1; ds_store_b32 v3, v0"
    report = check_assembly(LOAD2 + 100 * "v_mov_b32 v4, v2;" + race, "gfx1201", "auto", block=256)
    assert "data race" in report and report.endswith(f"\nand {100 - report.count('missing wait')} more findings")


def test_findings_follow_a_fault():
    with pytest.raises(hexwave.BadAccess, match="found before that: an undefined value is used in an address"):
        check_assembly("global_load_b32 v2, v1, s[20:21]", "gfx1201", "auto")


SETREG = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 23, 1), "
SETREG_S0 = "s_mov_b32 s0, 0; s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), s0"
HIGH = "s_set_vgpr_msb 0x40"
PACK = "v_mov_b32 v2, -1; v_ashr_pk_u8_i32 v2, v2, v1, 1"
MOVE_ONE = "v_mov_b32 v2, 1"
LOW_HALF, MOVES, DROPS, LOSES = "reads the lower", "DPP moves source 1", "drops the s_set_vgpr_msb", "bits 12 to 19"


@pytest.mark.parametrize(
    ("target", "text", "phrase"),
    [
        ("gfx1250", "v_pk_mul_bf16 v2, v0, 2.0", LOW_HALF),
        ("gfx1250", "v_pk_mul_bf16 v2, v0, 2.0 op_sel:[0,1]", None),
        ("gfx1250", "v_pk_mul_bf16 v2, v0, 0", None),
        ("gfx1250", "v_rcp_bf16 v2, 4.0", LOW_HALF),
        ("gfx1250", "v_fma_mix_f32_bf16 v2, v0, 1.0, v0 op_sel_hi:[1,1,0]", LOW_HALF),
        ("gfx1250", "v_fma_mix_f32_bf16 v2, v0, 1.0, v0 op_sel_hi:[1,0,0]", None),
        ("gfx1250", "v_pk_mul_f16 v2, v0, 2.0", None),
        ("gfx1201", "v_dot2_f32_bf16 v2, v0, 2.0, 0", None),
        ("gfx1201", "v_s_exp_f16 s0, 2.0", "no inline constant"),
        ("gfx1201", "v_s_exp_f16 s0, 0x4200; v_s_exp_f32 s1, 2.0", None),
        ("gfx1250", f"{PACK}{STORE2}", "upper half of its destination"),
        ("gfx1250", f"{PACK}; v_lshl_or_b32 v3, v0, 16, v2", "upper half of its destination"),
        ("gfx1250", f"{PACK}; v_lshl_or_b32 v3, v2, 16, v0", None),
        ("gfx1250", f"{PACK}; v_and_b32 v2, 0xffff, v2{STORE2}", None),
        ("gfx1250", f"{PACK}; global_store_b16 v1, v2, s[4:5]", None),
        ("gfx1250", f"v_mov_b32 v2, 0; v_ashr_pk_u8_i32 v2, v0, v1, 1{STORE2}", None),
        ("gfx1100", "v_subrev_nc_u32 v2, v0, v0 row_shr:1", MOVES),
        ("gfx1100", "v_subrev_nc_u32 v2, v0, v1 quad_perm:[0,1,2,3] bank_mask:1", None),
        ("gfx1100", "v_sub_nc_u32 v2, v0, v0 row_shr:1", None),
        ("gfx1100", "v_subrev_f32 v2, v0, v0 row_shr:1", None),
        ("gfx1250", f"{SETREG}1; {HIGH}; {MOVE_ONE}", DROPS),
        ("gfx1250", f"{SETREG}1; s_nop 0; {HIGH}; {MOVE_ONE}", None),
        ("gfx1250", f"{HIGH}; {SETREG}1; {MOVE_ONE}; s_set_vgpr_msb 0", LOSES),
        ("gfx1250", f"{HIGH}; {SETREG}1; {MOVE_ONE}; s_set_vgpr_msb 0x4001", LOSES),
        ("gfx1250", f"{HIGH}; {SETREG_S0}; {MOVE_ONE}", LOSES),
        ("gfx1250", f"{HIGH}; {SETREG_S0}; {HIGH}; {MOVE_ONE}", None),
        ("gfx1250", f"{HIGH}; {SETREG}0x1001; {MOVE_ONE}; s_set_vgpr_msb 0x4000", None),
        ("gfx1250", f"{HIGH}; {SETREG}1; s_nop 0; s_set_vgpr_msb 0x4040; {MOVE_ONE}", None),
        (
            "gfx1250",
            f"{HIGH}; {SETREG}1; {MOVE_ONE}; {HIGH}; {MOVE_ONE}",
            None,
        ),  # clang's way back to the low registers
    ],
)
def test_surprising_result(target, text, phrase, host):
    report = check_assembly(text, target, host)
    assert_says(report, *(("surprising result", phrase) if phrase else ()))


def test_a_scalar_load_whose_parts_are_unaligned(host):
    text = "s_mov_b32 s6, {}; s_load_b32 s7, s[4:5], s6 offset:{}; s_wait_kmcnt 0"
    assert_says(check_assembly(text.format(22, 2), "gfx1201", host), "unaligned scalar load", "4 bytes before")
    assert_says(check_assembly(text.format(20, 4), "gfx1201", host))


def test_a_d16_load_defines_the_whole_register_only_on_gfx1250(host):
    text = "global_load_d16_hi_b16 v2, v1, s[4:5]; s_wait_loadcnt 0; global_store_b32 v1, v2, s[4:5]"
    assert_says(check_assembly(text, "gfx1201", host), "undefined value")
    assert_says(check_assembly(text, "gfx1250", host))


def test_lanes_that_their_lds_address_switches_off_are_no_finding_and_hide_no_race(host):
    text = "v_and_b32 v2, 124, v1; v_writelane_b32 v2, 0x7fffffff, 0; ds_store_b32 v2, v0"
    assert_says(check_assembly(text, "gfx1250", host))
    assert_says(check_assembly(text, "gfx1250", host, block=64), "data race")
