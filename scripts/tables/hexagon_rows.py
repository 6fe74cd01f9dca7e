"""Reads the families of emu/hexagon/opcodes/scalar/rows, and expands them to one row of statements for each opcode."""

import itertools
import re
from collections.abc import Container, Iterator
from pathlib import Path

from scripts.tables.files import table_lines

PLACEHOLDER = re.compile(r"<[a-z_]+>")
ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
COLUMN_GAP = re.compile(r"\s{2,}")

Member = dict[str, str]


def alternatives(pattern: str) -> Iterator[str]:
    parts = ALTERNATIVES.split(pattern)
    choices = [part.split(",") if index % 2 else [part] for index, part in enumerate(parts)]
    return map("".join, itertools.product(*choices))


def fill(text: str, values: Member) -> str:
    return PLACEHOLDER.sub(lambda found: values[found[0]], text)


def expand(pattern: str, statements: str, sets: dict[str, list[Member]]) -> Iterator[tuple[str, str]]:
    for members in itertools.product(*(sets[name] for name in PLACEHOLDER.findall(pattern))):
        values = {key: value for member in members for key, value in member.items()}
        for name in alternatives(fill(pattern, values)):
            yield name, fill(statements, values).strip()


def read_family(path: Path, opcodes: Container[str]) -> Iterator[tuple[str, str]]:
    """Of the names that a row spells, those that are no opcode are dropped; one at least must be left."""
    indented = {line.strip() for line in path.read_text().splitlines() if line.startswith(" ")}
    sets: dict[str, list[Member]] = {}
    heading: list[str] = []
    for line in table_lines(path):
        columns = COLUMN_GAP.split(line)
        if line in indented:
            values = ["" if column == "." else column for column in columns]
            sets[heading[0]].append(dict(zip(heading, values, strict=True)))
        elif all(PLACEHOLDER.fullmatch(column) for column in columns):
            heading = columns
            sets[heading[0]] = []
        else:
            pattern, statements = line.split(maxsplit=1)
            rows = {name: row for name, row in expand(pattern, statements, sets) if name in opcodes}
            if not rows:
                raise ValueError(f"{path}: {pattern} names no opcode")
            yield from rows.items()


def read_rows(folder: Path, opcodes: Container[str]) -> dict[str, str]:
    rows: dict[str, str] = {}
    for path in sorted(folder.glob("*.txt")):
        for name, statements in read_family(path, opcodes):
            if name in rows:
                raise ValueError(f"{path}: {name} is bound twice")
            rows[name] = statements
    return rows
