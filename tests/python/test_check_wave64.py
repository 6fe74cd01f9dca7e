"""Checked launches in wave64, and what the generations before gfx11 add: each planted bug beside its repair."""

import pytest
from checked_launches import BRANCH, STORED, assert_says, check_assembly

pytestmark = pytest.mark.parametrize("host", ["auto", "scalar"])

GCN = ("gfx803", "gfx906", "gfx942")
OLD = (*GCN, "gfx1030-w64")
ALL_OLD = (*OLD, "gfx1030")
WAVE64 = (*OLD, "gfx1100-w64", "gfx1201-w64")


def spelt_for(target, text):
    """Capitals stand for what each generation spells in its own way."""
    is_old, is_gfx12 = target.removesuffix("-w64") not in ("gfx1100", "gfx1201"), "gfx12" in target
    words = {
        "LOAD": "buffer_load_dword v2, v1, s[8:11], 0 offen" if is_old else "global_load_b32 v2, v1, s[4:5]",
        "STORE": "buffer_store_dword v2, v1, s[8:11], 0 offen" if is_old else "global_store_b32 v1, v2, s[4:5]",
        "WAIT": "s_wait_loadcnt_dscnt 0" if is_gfx12 else "s_waitcnt vmcnt(0) lgkmcnt(0)",
        "BARRIER": "s_barrier_signal -1; s_barrier_wait -1" if is_gfx12 else "s_barrier",
    }
    for word, spelling in words.items():
        text = text.replace(word, spelling)
    return text


def expect(target, text, phrases, host, block=64, settings=""):
    assert_says(check_assembly(spelt_for(target, text), target, host, block, settings), *phrases)


def cases(*rows):
    """Each row's first member lists its targets."""
    return pytest.mark.parametrize(
        ("target", "text", "phrases"),
        [
            pytest.param(target, text, phrases, id=f"{number}-{target}")
            for number, (targets, text, phrases) in enumerate(rows)
            for target in targets
        ],
    )


def lanes(mask):
    return f"s_mov_b32 exec_lo, {mask & 0xFFFFFFFF:#x}; s_mov_b32 exec_hi, {mask >> 32:#x};"


ALL = (1 << 64) - 1


def defined_but_in(lane, register="v9"):
    return lanes(ALL ^ 1 << lane) + f"v_mov_b32 {register}, 0;" + lanes(ALL)


BUT_40 = defined_but_in(40)
BY_VCC = "s_cbranch_vccz 1; s_nop 0"
FROM_OTHER_HALF = "v_xor_b32 v3, 128, v1;"


@cases(
    (WAVE64, BUT_40 + "v_add_f32 v2, 1.0, v9; STORE", [STORED, "lane 40"]),
    (WAVE64, BUT_40 + "v_and_b32 v2, 1, v9; STORE", [STORED, "lane 40"]),
    (WAVE64, BUT_40 + "v_and_b32 v2, 0, v9; STORE", []),
    (WAVE64, BUT_40 + "v_add_f32 v2, 1.0, v9;" + lanes(ALL ^ 1 << 40) + "STORE", []),
    (WAVE64, BUT_40 + "v_and_b32 v1, 4, v9; LOAD", ["is used in an address", "lane 40"]),
    (WAVE64, BUT_40 + "v_cmpx_gt_f32 1.0, v9", ["through EXEC", "lane 40"]),
    # Each register of a lane mask is one half's.
    (WAVE64, BUT_40 + "v_cmp_gt_f32 vcc, 1.0, v9; v_mov_b32 v2, vcc_lo; STORE", []),
    (WAVE64, BUT_40 + "v_cmp_gt_f32 vcc, 1.0, v9; v_mov_b32 v2, vcc_hi; STORE", [STORED, "lane 0"]),
    (WAVE64, BUT_40 + "v_cmp_gt_f32 vcc, 1.0, v9; v_cndmask_b32 v2, 0, v0, vcc; STORE", [STORED, "lane 40"]),
    (WAVE64, "s_mov_b32 vcc_lo, -1; s_mov_b32 vcc_hi, -1; v_cndmask_b32 v2, v9, v0, vcc; STORE", []),
    (WAVE64, "s_mov_b32 vcc_lo, -1; s_mov_b32 vcc_hi, -5; v_cndmask_b32 v2, v9, v0, vcc; STORE", ["lane 34"]),
    (WAVE64, "s_mov_b32 vcc_lo, 0;" + BY_VCC, ["decides a branch", "from vcc_hi"]),
    (WAVE64, "s_mov_b32 vcc_lo, 1;" + BY_VCC, []),
    (WAVE64, "v_cmp_gt_f32 s[20:21], s20, v0; v_mov_b32 v2, s21; STORE", [STORED, "from s20"]),
    # The halves see one scalar register.
    (WAVE64, "s_add_u32 s21, s20, 1; v_mov_b32 v2, s21;" + lanes(1 << 50) + "STORE", ["from s20", "lane 50"]),
    (WAVE64, "s_mov_b32 s20, 1; v_mov_b32 v2, s20; STORE", []),
    (WAVE64, "s_cmp_eq_u32 s20, 12345;" + BRANCH, ["decides a branch", "from s20"]),
    # From one half to the other.
    (WAVE64, BUT_40 + "v_readlane_b32 s20, v9, 40; v_mov_b32 v2, s20; STORE", [STORED, "lane 0"]),
    (WAVE64, BUT_40 + "v_readlane_b32 s20, v9, 8; v_mov_b32 v2, s20; STORE", []),
    (WAVE64, BUT_40 + "v_writelane_b32 v9, s4, 40; v_mov_b32 v2, v9; STORE", []),
    (WAVE64, BUT_40 + lanes(3 << 40) + "v_readfirstlane_b32 s20, v9; s_cmp_eq_u32 s20, 0;" + BRANCH, ["branch"]),
    (WAVE64, BUT_40 + "v_mov_b32_dpp v2, v9 row_shr:1 bound_ctrl:1; STORE", [STORED, "lane 41"]),
    (GCN, defined_but_in(31) + "v_mov_b32_dpp v2, v9 wave_shr:1 bound_ctrl:1; STORE", [STORED, "lane 32"]),
    (GCN, "v_mov_b32_dpp v2, v0 row_bcast:31;" + lanes(ALL >> 32 << 32) + "STORE", []),
    ((*GCN, "gfx1201-w64"), BUT_40 + FROM_OTHER_HALF + "ds_bpermute_b32 v2, v3, v9; WAIT; STORE", ["lane 8"]),
    (("gfx1100-w64",), BUT_40 + "v_permlane64_b32 v2, v9; STORE", [STORED, "lane 8"]),
    (WAVE64, BUT_40 + FROM_OTHER_HALF + "ds_write_b32 v1, v9; ds_read_b32 v2, v3; WAIT; STORE", ["lane 8", "LDS"]),
)
def test_undefined_values(target, text, phrases, host):
    expect(target, text, phrases and ["an undefined value", *phrases], host)


@cases(
    (WAVE64, lanes(1 << 40) + "LOAD; v_mov_b32 v3, v2", ["v2 is read"]),
    (WAVE64, lanes(1 << 40) + "LOAD; WAIT; v_mov_b32 v3, v2", []),
    (WAVE64, lanes(1 << 40) + "LOAD;" + lanes(1 << 8) + "v_mov_b32 v2, 0", []),
    (WAVE64, lanes(1 << 40) + "LOAD;" + lanes(1 << 8) + "v_readlane_b32 s20, v2, 40", ["v2 is read"]),
    (WAVE64, "s_load_dword s20, s[4:5], 0;" + lanes(1 << 40) + "v_mov_b32 v2, s20", ["s20 is read", "at 0"]),
)
def test_waits(target, text, phrases, host):
    expect(target, text, phrases and ["missing wait", *phrases], host)


def exchange(distance, between):
    return f"ds_write_b32 v1, v0; WAIT; {between}; v_xor_b32 v3, {4 * distance}, v1; ds_read_b32 v2, v3"


FIRST_WAVE_SKIPS = "v_readfirstlane_b32 s20, v0; s_cmp_eq_u32 s20, 0; s_cbranch_scc1 .Lskip;"


@cases(
    (WAVE64, exchange(32, ""), []),
    (WAVE64, exchange(64, ""), ["data race", "of LDS"]),
    (WAVE64, exchange(96, "BARRIER"), []),
    (WAVE64, exchange(96, "BARRIER") + "; WAIT;" + lanes(1 << 63) + "ds_write_b32 v1, v1", ["data race", "of LDS"]),
    (WAVE64, "v_mov_b32 v2, v1; v_and_b32 v1, ~128, v1; STORE", []),
    (WAVE64, "v_mov_b32 v2, v1; v_and_b32 v1, ~256, v1;" + lanes(1 << 40) + "STORE", ["write of byte 161", "wave 1"]),
    (WAVE64, FIRST_WAVE_SKIPS + "BARRIER; .Lskip:", []),
    (
        WAVE64,
        FIRST_WAVE_SKIPS + "BARRIER; s_endpgm; .Lskip: v_mov_b32 v2, 0;" + lanes(1 << 40) + "STORE",
        ["divergent barrier", "wave 0 stores its results and ends"],
    ),
    (WAVE64, FIRST_WAVE_SKIPS + "BARRIER; s_endpgm; .Lskip: BARRIER", ["divergent barrier", "another barrier"]),
    (WAVE64, "ds_write_b32 v1, v0 offset:516", ["LDS access out of range", "wave 1, lane 63"]),
)
def test_two_waves(target, text, phrases, host):
    expect(target, text, phrases, host, block=128)


def zeroed(first, count):
    return "".join(f"v_mov_b32 v{first + i}, 0;" for i in range(count))


def product(instruction, source, lane, result):
    """All of v[8:19] but one lane of `source` is defined, and `result` is stored."""
    others = "".join(zeroed(number, 1) for number in range(8, 20) if number != source)
    move = "v_accvgpr_read_b32" if result[0] == "a" else "v_mov_b32"
    return f"{others}{defined_but_in(lane, f'v{source}')} {instruction}; {move} v2, {result};"


MFMA = "v_mfma_f32_16x16x16_f16 a[0:3], v[8:9], v[10:11], 0"
BLOCKS = "v_mfma_f32_4x4x1_16b_f32 a[0:3], v8, v10, 0"
DOUBLES = "v_mfma_f64_16x16x4_f64 v[12:19], v[8:9], v[10:11], v[12:19]"
WMMA = "v_wmma_f32_16x16x16_f16 v[12:15], v[8:9], v[10:11], v[12:15]"


# In a 16x16 MFMA, lane l has row or column l % 16 of A and B. Register r of D has row 4 * (l / 16) + r, or for f64,
# registers 2 * r and 2 * r + 1 have row l / 16 + 4 * r.
@cases(
    (("gfx942",), product(MFMA, 9, 16 + 9, "a1") + "STORE", ["lane 32", "from v9"]),
    (("gfx942",), product(MFMA, 9, 16 + 9, "a2") + "STORE", []),
    (("gfx942",), product(MFMA, 10, 48 + 5, "a3") + "STORE", ["lane 5", "from v10"]),
    (("gfx942",), product(MFMA, 10, 48 + 5, "a3") + lanes(0xFFDF_FFDF_FFDF_FFDF) + "STORE", []),
    (("gfx942",), product(BLOCKS, 8, 4 * 9 + 2, "a2") + "STORE", ["lane 36"]),
    (("gfx942",), product(BLOCKS + " cbsz:4 abid:9", 8, 4 * 9 + 2, "a2") + "STORE", ["lane 0"]),
    (("gfx942",), product(BLOCKS + " cbsz:4 abid:8", 8, 4 * 9 + 2, "a2") + "STORE", []),
    (("gfx942",), product(BLOCKS + " blgp:1", 10, 40, "a0") + "STORE", []),
    (("gfx942",), product(BLOCKS + " blgp:2", 10, 40, "a0") + "STORE", ["lane 8"]),
    (("gfx942",), product(DOUBLES, 9, 6, "v15") + "STORE", ["lane 32"]),
    (("gfx942",), product(DOUBLES, 15, 50, "v14") + "STORE", ["lane 50"]),
    (
        ("gfx942",),
        "v_mov_b32 v8, 0; v_mfma_f32_16x16x4_f32 a[0:3], v8, v8, a[4:7]; v_accvgpr_read_b32 v2, a0; STORE",
        ["from a7"],
    ),
    (("gfx1201-w64",), product(WMMA, 11, 48 + 5, "v13") + "STORE", ["lane 5", "from v11"]),
    (("gfx1201-w64",), product(WMMA, 13, 50, "v13") + "STORE", ["lane 50"]),
    (("gfx1201-w64",), product(WMMA, 13, 50, "v12") + "STORE", []),
)
def test_matrix_products(target, text, phrases, host):
    expect(target, text, phrases and [STORED, *phrases], host)


def sdwa(destination, unused, source="v0", part="DWORD"):
    return f"v_mov_b32_sdwa v2, {source} dst_sel:{destination} dst_unused:UNUSED_{unused} src0_sel:{part};"


LOW_BYTE_ONLY = "v_lshlrev_b32 v9, 8, v9;"
BY_BUFFER = ("gfx803", "gfx906", "gfx1030-w64", "gfx1030")
SPILL = "buffer_store_dword v9, off, s[0:3], s7 offset:8; buffer_load_dword v2, off, s[0:3], s7 offset:{}; WAIT;"
INDEXED = "v_mov_b32 v9, 0; s_mov_b32 s20, {}; s_set_gpr_idx_on s20, gpr_idx({}); {}; s_set_gpr_idx_off; STORE"


@cases(
    (ALL_OLD, sdwa("BYTE_1", "PAD") + "STORE", []),
    (ALL_OLD, sdwa("BYTE_1", "PRESERVE") + "STORE", [STORED]),
    (ALL_OLD, sdwa("BYTE_1", "PRESERVE") + "v_and_b32 v2, 0xff00, v2; STORE", []),
    (ALL_OLD, sdwa("BYTE_1", "PRESERVE") + "v_and_b32 v2, 0xff, v2; STORE", [STORED]),
    (ALL_OLD, sdwa("WORD_0", "PRESERVE") + sdwa("WORD_1", "PRESERVE") + "STORE", []),
    (ALL_OLD, sdwa("WORD_1", "PAD", "v9") + "v_and_b32 v2, 0xffff, v2; STORE", []),
    (ALL_OLD, LOW_BYTE_ONLY + sdwa("DWORD", "PAD", "v9", "BYTE_0") + "STORE", []),
    (ALL_OLD, LOW_BYTE_ONLY + sdwa("DWORD", "PAD", "v9", "BYTE_1") + "STORE", [STORED, "from v9"]),
    # A 16-bit result zeroes the upper half up to gfx9.
    (GCN, "v_add_f16 v2, v0, v0; STORE", []),
    (GCN, "v_add_f16 v2, v9, v0; v_lshrrev_b32 v2, 16, v2; STORE", []),
    (GCN, "v_add_f16 v2, v9, v0; STORE", [STORED, "from v9"]),
    (("gfx1030",), "v_add_f16 v2, v0, v0; STORE", [STORED]),
    (("gfx906", "gfx942"), "v_fma_f16 v2, v0, v0, v0; STORE", [STORED]),
    (BY_BUFFER, "v_mov_b32 v9, 0;" + SPILL.format(8) + "STORE", []),
    (BY_BUFFER, "v_mov_b32 v9, 0;" + SPILL.format(12) + "STORE", [STORED, "from scratch"]),
    (BY_BUFFER[:3], BUT_40 + SPILL.format(8) + "STORE", [STORED, "lane 40", "from v9"]),
    (
        BY_BUFFER,
        "v_and_b32 v3, 4, v1; buffer_store_dword v0, v3, s[0:3], s7 offen;"
        "buffer_load_dword v2, off, s[0:3], s7; WAIT; STORE",
        [STORED, "lane 1", "from scratch"],
    ),
    (GCN, INDEXED.format(1, "SRC0", "v_mov_b32 v2, v8"), []),
    (GCN, INDEXED.format(2, "SRC0", "v_mov_b32 v2, v9"), [STORED, "from v11"]),
    (GCN, INDEXED.format(1, "DST", "v_or_b32 v1, 1, v9"), []),
    (GCN, INDEXED.format(1, "DST", "v_or_b32 v2, 1, v9"), [STORED, "from v2"]),
    (GCN, INDEXED.format("s21", "SRC0", "v_mov_b32 v3, v8").removesuffix("STORE"), ["in an address", "from s21"]),
    (("gfx803",), "s_and_b32 m0, s20, 0xffff; ds_write_b32 v1, v0", ["is used in an address", "from s20"]),
    (("gfx906", "gfx942"), "s_store_dword s20, s[4:5], 0", [STORED, "from s20"]),
    (GCN[:2], "v_mov_b32 v2, flat_scratch_hi; STORE", [STORED, "from flat_scratch_hi"]),
    (("gfx942",), "v_accvgpr_read_b32 v2, a3; STORE", [STORED, "from a3", "v_accvgpr_read_b32 v2, a3"]),
)
def test_undefined_values_before_gfx11(target, text, phrases, host):
    expect(target, text, phrases and ["an undefined value", *phrases], host, block=32 if target == "gfx1030" else 64)


@pytest.mark.parametrize("target", ["gfx803", "gfx906", "gfx1030"])
def test_work_item_ids_are_defined_as_far_as_the_kernel_asks(target, host):
    expect(target, "STORE", [], host, 32, ".amdhsa_system_vgpr_workitem_id 2")
    expect(target, "STORE", [STORED, "from v2"], host, 32, ".amdhsa_system_vgpr_workitem_id 1")


STORE_OTHER = "buffer_store_dword v0, v1, s[8:11], 0 offen offset:2048;"
TO_LDS = "s_mov_b32 m0, 0; buffer_load_dword v1, s[8:11], 0 offen lds;"
MORE_TO_LDS = "s_mov_b32 m0, 256; buffer_load_dword v1, s[8:11], 0 offen lds; s_mov_b32 m0, -1;"
FROM_LDS = "s_mov_b32 m0, -1; ds_read_b32 v2, v1 offset:{}; s_waitcnt lgkmcnt(0); STORE"


@cases(
    (GCN, "LOAD;" + STORE_OTHER + "s_waitcnt vmcnt(1); v_mov_b32 v3, v2", []),
    (GCN, "LOAD;" + STORE_OTHER + "s_waitcnt vmcnt(2); v_mov_b32 v3, v2", ["v2 is read", "vmcnt"]),
    (("gfx1030-w64",), "LOAD;" + STORE_OTHER + "s_waitcnt vmcnt(1); v_mov_b32 v3, v2", ["v2 is read"]),
    (("gfx1030-w64",), "LOAD; s_waitcnt_vscnt null, 0; v_mov_b32 v3, v2", ["v2 is read"]),
    (ALL_OLD, "LOAD; s_waitcnt lgkmcnt(0); v_mov_b32 v3, v2", ["v2 is read"]),
    (OLD[1:], "LOAD;" + 20 * "buffer_load_dword v3, v1, s[8:11], 0 offen;" + "s_waitcnt vmcnt(20); STORE", []),
    (OLD[1:], "LOAD;" + 20 * "buffer_load_dword v3, v1, s[8:11], 0 offen;" + "s_waitcnt vmcnt(21); STORE", ["v2"]),
    (("gfx942",), "global_load_dword a2, v1, s[4:5]; v_accvgpr_read_b32 v2, a2", ["a2 is read"]),
    (GCN, "LOAD;" + INDEXED.format(1, "SRC0", "v_mov_b32 v3, v1").removesuffix("STORE"), ["v2 is read"]),
    (GCN, "LOAD;" + INDEXED.format(7, "SRC0", "v_mov_b32 v3, v2").removesuffix("STORE"), []),
    (OLD, TO_LDS + FROM_LDS.format(0), ["read of LDS address 0x0", "wait on vmcnt"]),
    (OLD, TO_LDS + "s_waitcnt vmcnt(0);" + FROM_LDS.format(0), []),
    (OLD, TO_LDS + MORE_TO_LDS + "s_waitcnt vmcnt(1);" + FROM_LDS.format(0), []),
    (OLD, TO_LDS + MORE_TO_LDS + "s_waitcnt vmcnt(1);" + FROM_LDS.format(4), ["read of LDS address 0x100"]),
    (OLD, TO_LDS + "buffer_load_dword v3, v1, s[8:11], 0 offen; s_waitcnt vmcnt(1);" + FROM_LDS.format(0), []),
    (("gfx942",), "s_mov_b32 m0, 0; global_load_lds_dword v1, s[4:5];" + FROM_LDS.format(0), ["of LDS", "vmcnt"]),
)
def test_waits_before_gfx11(target, text, phrases, host):
    expect(target, text, phrases and ["missing wait", *phrases], host)


OWN_TO_LDS = "v_readfirstlane_b32 s20, v1; s_mov_b32 m0, s20; buffer_load_dword v1, s[8:11], 0 offen lds;"
OTHER_FROM_LDS = "s_mov_b32 m0, -1; v_xor_b32 v3, 256, v1; ds_read_b32 v2, v3; BARRIER"
PAST_LANE_0 = "v_and_b32 v3, 255, v1; v_mov_b32 v2, v0; v_writelane_b32 v2, 0, 0; ds_write_b32 v3, v2"
SCALAR_WRITE = "v_readfirstlane_b32 s20, v0; s_add_u32 s20, s20, 5; {} s20, s[4:5], 8"


@cases(
    (OLD, OWN_TO_LDS + "WAIT; BARRIER;" + OTHER_FROM_LDS, []),
    (OLD, OWN_TO_LDS + "BARRIER;" + OTHER_FROM_LDS, ["missing wait", "of LDS", "vmcnt"]),
    (GCN, SCALAR_WRITE.format("s_store_dword"), ["data race: write of byte 8"]),
    (GCN[1:], SCALAR_WRITE.format("s_atomic_add"), []),
    (("gfx803",), "s_mov_b32 m0, 8;" + PAST_LANE_0, ["data race: write of byte 4"]),
    (("gfx803",), "s_mov_b32 m0, 4;" + PAST_LANE_0, []),
    (ALL_OLD[3:], "v_subrev_nc_u32 v2, v0, v0 row_shr:1 bound_ctrl:1", ["surprising result"]),
    (("gfx906", "gfx942"), "v_subrev_u32 v2, v0, v0 row_shr:1 bound_ctrl:1", ["surprising result"]),
    (("gfx803",), "v_subrev_u32 v2, vcc, v0, v0 row_shr:1 bound_ctrl:1", ["surprising result"]),
    (("gfx950",), "v_dot2_f32_bf16 v2, v0, 2.0, 0", []),
    (
        (*WAVE64, "gfx1030"),
        "s_mov_b32 s20, 22; s_add_u32 s4, s4, 2; s_load_dword s21, s[4:5], s20",
        ["unaligned scalar load"],
    ),
)
def test_two_waves_before_gfx11(target, text, phrases, host):
    expect(target, text, phrases, host, block=128)
