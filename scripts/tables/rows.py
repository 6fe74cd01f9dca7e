"""Reads tables of `opcodes shape semantic flags`, for either guest. docs/internals/tables.md has the language."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from scripts.tables.files import Line, read_lines

SIDES = ("reference", "vector")


@dataclass(frozen=True)
class Row:
    line: Line
    opcodes: tuple[str, ...]
    shape: str
    semantic: str
    flags: tuple[str, ...]


@dataclass
class Table:
    name: str
    headers: dict[str, list[str]] = field(default_factory=lambda: {side: [] for side in SIDES})
    rows: list[Row] = field(default_factory=list)


def parse_row(line: Line, known_flags: Collection[str]) -> Row:
    """A known flag that ends in `=` takes any value."""
    columns = re.split("  +", line.text, maxsplit=3)
    if len(columns) < 2:
        raise line.error("a row needs opcodes and a shape, two spaces apart")
    opcodes, shape, semantic, flags = [*columns, "", ""][:4]
    for flag in flags.split():
        if flag not in known_flags and f"{flag.partition('=')[0]}=" not in known_flags:
            raise line.error(f"unknown flag {flag}")
    return Row(line, tuple(opcodes.split(",")), shape, "" if semantic == "-" else semantic, tuple(flags.split()))


def read_table(path: Path, known_flags: Collection[str]) -> Table:
    table = Table(path.stem)
    for line in read_lines(path):
        first, *rest = line.text.split()
        if first in SIDES:
            table.headers[first] += rest
        else:
            table.rows.append(parse_row(line, known_flags))
    return table


def read_tables(folder: Path, known_opcodes: Collection[str], known_flags: Collection[str]) -> list[Table]:
    tables = [read_table(path, known_flags) for path in sorted(folder.glob("*.txt"))]
    claims = Claims(known_opcodes)
    for row in (row for table in tables for row in table.rows):
        claims.add(row.line, row.opcodes)
    return tables


class Claims:
    """Holds every name in the tables to being an opcode, and every opcode to having one row at most."""

    def __init__(self, known_opcodes: Collection[str]) -> None:
        self.known_opcodes = frozenset(known_opcodes)
        self.lines: dict[str, Line] = {}

    def add(self, line: Line, opcodes: Collection[str]) -> None:
        for opcode in opcodes:
            if opcode not in self.known_opcodes:
                raise line.error(f"{opcode} is not an opcode")
            if opcode in self.lines:
                raise line.error(f"{opcode} already has a row, at {self.lines[opcode].place}")
            self.lines[opcode] = line
