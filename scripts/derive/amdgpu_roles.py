"""Turns the fields that LLVM prints into the roles of isa/amdgpu/instruction.h, and adds the implicit operands."""

import re
from dataclasses import replace

from scripts.tables.amdgpu_encodings import Operand, Row, meaning_of

MASK_READERS = re.compile(r"cndmask|_co_ci_|v_addc_|v_subb")
ACCUMULATORS = re.compile(r"fmac|_mac_|dot2acc|dot\dc|swmmac|pkaccum")
HALF_TYPES = ("b16", "f16", "bf16")
HALF_RESULTS = re.compile(
    r"v_(?!sad)[a-z0-9]+(_(fixup|legacy|nc|lo|sr|scalef32|norm|exp|mant))*_(b?f|[biu])16|v_cvt\w*_pk_(fp8|bf8)_"
)
NUMBER_IMMEDIATES = re.compile(r"s_(c?movk|cmpk|addk|mulk)")


def find(row: Row, role: str) -> Operand | None:
    return next((operand for operand in row.operands if operand.role == role), None)


def matrix_result_type(mnemonic: str) -> str:
    name = re.split(r"v_(?:wmma|swmmac|mfma|smfmac)_(?:scale(?:16)?_)?", mnemonic)[1].split("_")[0]
    return {"i32": "b32", "bf16f32": "f32"}.get(name, name)


def name_alu_roles(row: Row) -> None:
    sources = 0
    for position, operand in enumerate(row.operands):
        writes_mask = operand.role == "dst" and row.mnemonic.startswith("v_cmp")
        if writes_mask or operand.role == "sdst" or (operand.role == "vcc" and position < 2):
            operand.role, operand.type = "sdst", "mask"
        elif operand.role != "dst":
            operand.role = f"src{sources}"
            sources += 1
        if operand.role == "src2" and MASK_READERS.search(row.mnemonic):
            operand.classes, operand.type = "s", "mask"
        if operand.type == "b64" and "_i64" in row.mnemonic and operand.role != "dst":
            operand.type = "i64"
        if operand.role == "src2" and re.match("v_(wmma|mfma)_", row.mnemonic):
            operand.type = matrix_result_type(row.mnemonic)
        if operand.type == "mask":
            operand.count = 1  # the decoder doubles it in wave64


def mark_halves(row: Row) -> None:
    """Up to gfx10, LLVM prints a 16-bit operand as a whole register, and only op_sel tells that it is a half."""
    selects = next((modifier.style for modifier in row.modifiers if modifier.name == "op_sel"), "")
    for operand in row.operands:
        if operand.role == "dst" and operand.classes == "v" and HALF_RESULTS.match(row.mnemonic):
            operand.type = "b16"
        operand.type = operand.type.replace("splat", "pk")  # v_pk_fmac_f16 repeats a constant only from gfx11 on
        entry = "3" if operand.source == "dst" else operand.source[-1]
        if row.encoding == "vop3" and operand.type in HALF_TYPES and entry in selects:
            operand.modifiers += "h"


def add_implicit_operands(row: Row) -> None:
    dst, src0, src2 = find(row, "dst"), find(row, "src0"), find(row, "src2")
    if dst and src0 and ACCUMULATORS.search(row.mnemonic):
        kind = src0.type
        if re.search("dot|pkaccum", row.mnemonic):
            kind = "f32" if re.search(r"dot\w+_f32", row.mnemonic) else "b32"
        if src2:
            src2.role, kind = "src3", matrix_result_type(row.mnemonic)
        row.operands.append(replace(dst, role="src2", type=kind, hidden=True))
    if row.mnemonic.startswith("v_cmpx") and find(row, "sdst"):
        row.flags.append("exec")
    elif row.mnemonic.startswith("v_cmpx"):
        row.operands.append(Operand("sdst", "exec", "s", "mask", hidden=True))
    if row.mnemonic.startswith("v_div_fmas"):
        row.operands.append(Operand("src3", "vcc", "s", "mask", hidden=True))
    if row.mnemonic == "v_dual_cndmask_b32" and not src2:
        row.operands.append(Operand("src2", "vcc", "s", "mask", hidden=True))
    if row.mnemonic == "v_dual_bitop2_b32":
        row.operands.append(Operand("src2", "zero", "i", "b32", hidden=True))


def name_sopk_roles(row: Row, results: int) -> None:
    if dst := find(row, "dst"):
        if not results:
            dst.role = "src0"
        elif re.match(r"s_(addk|mulk)", row.mnemonic):
            row.operands.append(replace(dst, role="src0", hidden=True))
    if NUMBER_IMMEDIATES.match(row.mnemonic):
        extension = "unsigned" if row.mnemonic.endswith("_u32") else "signed"
        row.operands.append(Operand("src1" if find(row, "src0") else "src0", extension, "l", "b32", hidden=True))


def name_memory_roles(row: Row, results: int) -> None:
    if vdata := find(row, "vdata"):
        vdata.role = "dst" if results and "atomic" not in row.flags else "data"
        if "atomic" in row.flags:
            compares = "cmpswap" in row.mnemonic
            if compares and row.encoding == "image":
                vdata.count = 2
            count = vdata.count // 2 if compares else vdata.count
            row.operands.append(replace(vdata, role="dst", count=count, hidden=True))
    elif (dst := find(row, "dst")) and not results:
        dst.role = "data"  # the LDS address of an asynchronous load
    if row.encoding == "image" and (address := find(row, "address")):
        address.count = 1
        row.flags += ["coordinates"] * ("resinfo" not in row.mnemonic)
        row.flags += ["level"] * bool(re.search("_mip|resinfo", row.mnemonic))
    if row.encoding == "smem" and find(row, "base") and not find(row, "scalar_offset"):
        row.operands.append(Operand("scalar_offset", "null", "s", "b32", hidden=True))
    row.flags += ["to_lds"] * bool(re.match(r"(global|scratch|buffer)_load_lds", row.mnemonic))
    for operand in row.operands:
        operand.type = "b64" if operand.count == 2 else "b32"


def name_roles(row: Row, results: int, has_true16: bool) -> None:
    if row.encoding.startswith(("sop", "vop")):
        name_alu_roles(row)
        if not has_true16:
            mark_halves(row)
        add_implicit_operands(row)
        if row.encoding == "sopk":
            name_sopk_roles(row, results)
    elif row.encoding != "tensor":
        name_memory_roles(row, results)


def share_source_types(rows: list[Row]) -> None:
    """LLVM gives no type to a source that is always a VGPR or a literal: take that of the long form, or of src0."""
    long_forms = {row.mnemonic: row for row in rows if row.encoding in ("vop3", "vop3p")}
    for row in rows:
        if row.encoding in ("vop2", "vopc", "vopd", "vopd3", "sop2"):
            long_form = long_forms.get(meaning_of(row.mnemonic))
            for operand in row.operands:
                if operand.role in ("src1", "src2") and operand.classes in ("v", "h", "l") and not operand.hidden:
                    model = (find(long_form, operand.role) if long_form else None) or find(row, "src0")
                    assert model
                    operand.type, operand.count = model.type, model.count
