"""Derives isa/amdgpu/encodings.txt and names.txt from the installed LLVM 22: python3 -m scripts.derive.amdgpu"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from scripts.derive.amdgpu_llvm import Disassembler
from scripts.derive.amdgpu_roles import name_roles, share_source_types
from scripts.derive.amdgpu_row import examine
from scripts.tables.amdgpu_encodings import Row
from scripts.tables.amdgpu_formats import FAMILIES, FOLDER, families_text, parse_families, read_formats

PROCESSORS = {family: f"gfx{family}" for family in FAMILIES}
PROCESSORS |= {"8": "gfx803", "8.1": "gfx810", "9": "gfx900", "10.1": "gfx1010", "10.3": "gfx1030", "11": "gfx1100"}
PROCESSORS |= {"11.5": "gfx1151", "12": "gfx1201", "12.5": "gfx1250"}
TRUE16_FAMILIES = parse_families("11-12.5")
ACC_FAMILIES = parse_families("90a-950")
# Beyond lane masks, only WMMA and the transposing loads change with the wave size.
WAVE_SIZED_FAMILIES, WAVE_SIZED_ENCODINGS = parse_families("11-12"), ("vop3p", "global")

ENCODINGS_HEADER = """\
# Derived from LLVM 22 by `python3 -m scripts.derive.amdgpu`. Do not edit.
#
# mnemonic, format (see formats.toml), opcode number, families, and then:
#   operands   ROLE[=FIELD]:CLASSES:TYPE[*REGISTERS][:SIGNS], in the order of printing; in parentheses if not printed.
#              CLASSES: v VGPR, h half of one, a AGPR, s scalar register, i inline constant, l literal.
#              SIGNS: n neg, a abs, x sext, h op_sel picks a half, though a whole register is printed.
#   modifiers  NAME[/STYLE][@POSITION among the operands]. A list's style gives the bit of each entry.
#   flags      e32, e64 and sdwa: the printed suffix. dpp: it has DPP forms; with dpp64, only row_newbcast.
#              atomic: it has `dst` only if asked to return. to_lds: it always loads into LDS.
#              exec: it also writes EXEC. wave32 and wave64: the row is for that wave size alone.
#              coordinates and level: what an image address holds. graphics: only the name is decoded.
#   0x...      bits that LLVM's encoding sets outside these fields.
"""
NAMES_HEADER = """\
# Derived from LLVM 22 by `python3 -m scripts.derive.amdgpu`. Do not edit.
#
# The symbolic values of some immediates: kind, value, name, families.
"""

# kind: the mnemonic whose modifier shows it, that modifier, the other bits of its value, how many values, and the text.
NAMED_VALUES = {
    "hwreg": ("s_getreg_b32", "immediate", 0xF800, 64, r"hwreg\(([A-Z]\w+)"),
    "message": ("s_sendmsg", "immediate", 0, 256, r"sendmsg\(([A-Z][\w, ]+)"),
    "version": ("s_version", "immediate", 0, 256, r"(UC_VERSION\w+)"),
    "buffer_format": ("tbuffer_load_format_x", "format", 0, 128, r"format:\[(BUF_FMT\w+)"),
    "data_format": ("tbuffer_load_format_x", "format", 0x70, 16, r"(BUF_DATA_FORMAT\w+)"),
    "number_format": ("tbuffer_load_format_x", "format", 0, 128, r"format:\[BUF_DATA_FORMAT_INVALID,(\w+)"),
}


def build_probe(folder: Path) -> Path:
    configure = ["llvm-config-22", "--cxxflags", "--ldflags", "--libs"]
    flags = subprocess.run(configure, check=True, capture_output=True, text=True).stdout.split()
    source = Path(__file__).with_name("amdgpu_probe.cpp")
    subprocess.run(["clang++-22", source, *flags, "-o", folder / "probe"], check=True)
    return folder / "probe"


def derive_rows(llvm: Disassembler, family: str, encodings: tuple[str, ...] | None = None) -> list[Row]:
    rows = []
    for described in read_formats().values():
        # Before gfx90a, LLVM decodes the acc bit of a memory instruction though there is none.
        layout = described if "vop" in described.encoding or family in ACC_FAMILIES else replace(described, acc={})
        if family in layout.families and (not encodings or layout.encoding in encodings):
            for number in range(1 << len(layout.opcode.bits)):
                if found := examine(llvm, layout, number):
                    name_roles(*found, family in TRUE16_FAMILIES)
                    rows.append(found[0])
    share_source_types(rows)
    for row in rows:
        row.flags += ["wave32"] * row.encoding.startswith("vopd")
    return rows


def add_wave64_rows(probe: Path, family: str, rows: list[Row]) -> None:
    """Flags the rows that one wave size lacks or has otherwise."""
    llvm = Disassembler(probe, PROCESSORS[family], "+real-true16,+wavefrontsize64")
    wide_rows = derive_rows(llvm, family, WAVE_SIZED_ENCODINGS)
    llvm.close()
    own = [row for row in wide_rows if row not in rows]
    for row in rows:
        if row.encoding in WAVE_SIZED_ENCODINGS and row not in wide_rows:
            row.flags.append("wave32")
    rows += [replace(row, flags=[*row.flags, "wave64"]) for row in own]


def derive_names(llvm: Disassembler, rows: list[Row]) -> Iterator[str]:
    for kind, (mnemonic, modifier, rest, count, pattern) in NAMED_VALUES.items():
        for row in (row for row in rows if row.mnemonic == mnemonic):
            layout = read_formats()[row.format]
            code = layout.opcode.put(layout.match | row.preset, row.number)
            for value in range(count):
                answer = llvm.ask(layout.modifiers[modifier].put(code, rest | value))
                if answer and (name := re.search(pattern, answer.text)):
                    yield f"{kind:14} {value:3} {name[1]:34}"


def derive_family(probe: Path, family: str) -> tuple[list[Row], list[str]]:
    llvm = Disassembler(probe, PROCESSORS[family], "+real-true16" if family in TRUE16_FAMILIES else "")
    rows = derive_rows(llvm, family)
    names = list(derive_names(llvm, rows))
    llvm.close()
    if family in WAVE_SIZED_FAMILIES:
        add_wave64_rows(probe, family, rows)
    return rows, names


def main() -> None:
    merged: dict[tuple[str, str, int, str], Row] = {}
    named: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        probes = [build_probe(Path(folder))] * len(FAMILIES)
        for family, (rows, names) in zip(FAMILIES, pool.map(derive_family, probes, FAMILIES), strict=True):
            for row in rows:
                merged.setdefault((row.mnemonic, row.format, row.number, row.details), row).families.append(family)
            for name in names:
                named.setdefault(name, []).append(family)
    lines = [str(merged[key]).rstrip() + "\n" for key in sorted(merged)]
    (FOLDER / "encodings.txt").write_text(ENCODINGS_HEADER + "".join(lines))
    lines = [f"{name} {families_text(named[name])}\n" for name in sorted(named)]
    (FOLDER / "names.txt").write_text(NAMES_HEADER + "".join(lines))


if __name__ == "__main__":
    main()
