"""Applies isa/amdgpu/corrections.txt, whose header explains its syntax, to the derived rows."""

from copy import deepcopy
from fnmatch import fnmatchcase

from scripts.tables.amdgpu_encodings import Modifier, Row
from scripts.tables.amdgpu_formats import FAMILIES, FOLDER, parse_families
from scripts.tables.amdgpu_meanings import rows_with_meanings
from scripts.tables.files import read_lines


def correct(row: Row, correction: str) -> bool:
    """Tells whether the row had anything to correct."""
    if correction.startswith("+"):
        name, _, style = correction[1:].partition("/")
        is_missing = all(modifier.name != name for modifier in row.modifiers)
        row.modifiers += [Modifier(name, style, is_added=True)] * is_missing
        return is_missing
    if correction == "returns=never":
        row.flags.append("never_returns")
        return "atomic" in row.flags
    if correction == "dpp=src1":
        row.flags += ["dpp_src1"] * ("dpp" in row.flags)
        return "dpp" in row.flags
    if correction.startswith("scalar="):
        sources = [operand for operand in row.operands if operand.role == correction.removeprefix("scalar=")]
        for source in sources:
            source.classes += "si"
        return bool(sources)
    if correction == "half=src2":
        row.operands[-1].modifiers += "h"
        return row.operands[-1].role == "src2"
    kind, reading = correction.removeprefix("inline=").split(":")
    sources = [operand for operand in row.operands if operand.type == kind and "i" in operand.classes]
    for source in sources:
        if reading == "splat":
            source.type = kind.replace("pk_", "splat_")
        else:
            source.inline_type = reading
    return bool(sources)


def corrected_rows() -> list[Row]:
    rows = deepcopy(rows_with_meanings())
    for line in read_lines(FOLDER / "corrections.txt"):
        mnemonics, place, *corrections = line.text.split()
        formats, _, listed = place.partition("@")
        families = set(parse_families(listed) if listed else FAMILIES)
        for name in mnemonics.split(","):
            chosen = [row for row in rows if row.mnemonic == name and fnmatchcase(row.format, formats)]
            chosen = [row for row in chosen if families.intersection(row.families)]
            if not all(families.issuperset(row.families) for row in chosen):
                raise line.error(f"{name} shares a row with other families")
            for correction in corrections:
                if not sum(correct(row, correction) for row in chosen):
                    raise line.error(f"{correction} changes nothing in {name}")
    return rows
