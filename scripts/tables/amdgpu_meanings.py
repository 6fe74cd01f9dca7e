"""Applies isa/amdgpu/meanings.txt, whose header explains its syntax: which opcode runs for each mnemonic."""

import re
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache

from scripts.tables.amdgpu_encodings import Row, meaning_of, read_rows
from scripts.tables.amdgpu_formats import FAMILIES, FOLDER, parse_families
from scripts.tables.files import Line, read_lines

SWAPPED_ROLES = {"data": "data1", "data1": "data"}


@dataclass
class Renaming:
    line: Line
    pattern: re.Pattern[str]
    meaning: str
    families: list[str]
    is_new: bool
    swaps_data: bool


def parse_renaming(line: Line) -> Renaming:
    mnemonic, meaning, families, *flags = line.text.split()
    if unknown := set(flags) - {"new", "swap"}:
        raise line.error(f"unknown flag {unknown.pop()}")
    pattern = re.compile(mnemonic.replace("*", "(.*)"))
    return Renaming(line, pattern, meaning, parse_families(families), "new" in flags, "swap" in flags)


def candidates(mnemonic: str, renamings: list[Renaming], known: set[str]) -> list[tuple[Renaming, str]]:
    found = []
    for renaming in renamings:
        if match := renaming.pattern.fullmatch(mnemonic):
            meaning = renaming.meaning.replace("*", "{}").format(*match.groups())
            found += [(renaming, meaning)] * (renaming.is_new or meaning in known)
    return found


@cache
def rows_with_meanings() -> list[Row]:
    """In the order of their mnemonics. A row whose families differ in what it means becomes several."""
    renamings = [parse_renaming(line) for line in read_lines(FOLDER / "meanings.txt")]
    known = {row.mnemonic for row in read_rows()}
    choices = {mnemonic: candidates(mnemonic, renamings, known) for mnemonic in known}
    rows, used = [], set()
    for row in read_rows():
        rest = row.families
        for renaming, meaning in choices[row.mnemonic]:
            if families := [family for family in rest if family in renaming.families]:
                rest = [family for family in rest if family not in families]
                rows.append(replace(deepcopy(row), families=families, meaning=meaning))
                used.add(renaming.line)
                for operand in rows[-1].operands * renaming.swaps_data:
                    operand.role = SWAPPED_ROLES.get(operand.role, operand.role)
        if rest:
            rows.append(replace(row, families=rest, meaning=meaning_of(row.mnemonic)))
    for renaming in renamings:
        if renaming.line not in used:
            raise renaming.line.error("this gives no mnemonic a meaning")
    return rows


@cache
def opcode_names() -> list[str]:
    """Every mnemonic and meaning; its index is its amdgpu_opcode."""
    return sorted({name for row in rows_with_meanings() for name in (row.mnemonic, row.meaning)})


@cache
def usual_meanings() -> dict[str, str]:
    """What each opcode means in the last family that has it. One that anything means stands for itself."""
    rows = sorted(rows_with_meanings(), key=lambda row: FAMILIES.index(row.families[-1]))
    return {row.mnemonic: row.meaning for row in rows} | {row.meaning: row.meaning for row in rows}
