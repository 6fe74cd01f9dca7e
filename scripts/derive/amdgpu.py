"""Derives isa/amdgpu/encodings.txt and names.txt from the installed LLVM 22: python3 -m scripts.derive.amdgpu"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from scripts.derive.amdgpu_llvm import Disassembler
from scripts.derive.amdgpu_roles import name_roles, share_source_types
from scripts.derive.amdgpu_row import examine
from scripts.tables.amdgpu_encodings import Row
from scripts.tables.amdgpu_formats import FAMILIES, FOLDER, read_formats

PROCESSORS = dict(zip(FAMILIES, ("gfx1100", "gfx1151", "gfx1201", "gfx1250"), strict=True))

ENCODINGS_HEADER = """\
# Derived from LLVM 22 by `python3 -m scripts.derive.amdgpu`. Do not edit.
#
# mnemonic, format (see formats.toml), opcode number, families, and then:
#   operands   ROLE[=FIELD]:CLASSES:TYPE[*REGISTERS][:SIGNS], in the order of printing; in parentheses if not printed.
#              CLASSES: v VGPR, h half of one, s scalar register, i inline constant, l literal. SIGNS: n neg, a abs.
#   modifiers  NAME[/STYLE][@POSITION among the operands]. A list's style gives the bit of each entry.
#   flags      e32 and e64: the printed suffix. dpp: it has DPP forms. atomic: it has `dst` only if asked to return.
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
    "message": ("s_sendmsg", "immediate", 0, 256, r"sendmsg\(([A-Z]\w+)"),
    "version": ("s_version", "immediate", 0, 256, r"(UC_VERSION\w+)"),
    "buffer_format": ("tbuffer_load_format_x", "format", 0, 128, r"format:\[(\w+)"),
}


def build_probe(folder: Path) -> Path:
    configure = ["llvm-config-22", "--cxxflags", "--ldflags", "--libs"]
    flags = subprocess.run(configure, check=True, capture_output=True, text=True).stdout.split()
    source = Path(__file__).with_name("amdgpu_probe.cpp")
    subprocess.run(["clang++-22", source, *flags, "-o", folder / "probe"], check=True)
    return folder / "probe"


def derive_rows(llvm: Disassembler, family: str) -> list[Row]:
    rows = []
    for layout in read_formats().values():
        if family in layout.families:
            for number in range(1 << len(layout.opcode.bits)):
                if found := examine(llvm, layout, number):
                    name_roles(*found)
                    rows.append(found[0])
    share_source_types(rows)
    return rows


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
    llvm = Disassembler(probe, PROCESSORS[family])
    rows = derive_rows(llvm, family)
    names = list(derive_names(llvm, rows))
    llvm.close()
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
    lines = [f"{name} {','.join(named[name])}\n" for name in sorted(named)]
    (FOLDER / "names.txt").write_text(NAMES_HEADER + "".join(lines))


if __name__ == "__main__":
    main()
