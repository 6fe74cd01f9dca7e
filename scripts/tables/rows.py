"""What the hand-written tables of both guests have in common. docs/internals/tables.md has their languages."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from scripts.tables.files import Line, read_lines

Meaning = TypeVar("Meaning")

SIDES = ("reference", "vector")
TOKEN = re.compile(r"(?P<function>[a-z]\w*)(?=\()|(?P<name>(?:#-?\w+|&?[A-Za-z]\w*)(?:\.\w+)*)|\.?\w+|.")


@dataclass(frozen=True)
class Row:
    line: Line
    opcodes: tuple[str, ...]
    shape: str  # a row of formulas has none
    semantic: str
    flags: tuple[str, ...]


@dataclass
class Table:
    name: str
    headers: dict[str, list[str]] = field(default_factory=lambda: {side: [] for side in SIDES})
    rows: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Language:
    has_shapes: bool
    flags: Collection[str]  # one that ends in = takes any value

    def parse_row(self, line: Line) -> Row:
        opcodes, *columns = re.split("  +", line.text)
        if not columns:
            raise line.error("columns must be two spaces apart")
        shape = columns.pop(0) if self.has_shapes else ""
        semantic = columns.pop(0) if columns else "-"
        flags = tuple(" ".join(columns).split())
        for flag in flags:
            if flag not in self.flags and f"{flag.partition('=')[0]}=" not in self.flags:
                raise line.error(f"unknown flag {flag}")
        return Row(line, tuple(opcodes.split(",")), shape, "" if semantic == "-" else semantic, flags)

    def read_table(self, path: Path) -> Table:
        table = Table(path.stem)
        for line in read_lines(path):
            first, *rest = line.text.split()
            if first in SIDES:
                table.headers[first] += rest
            else:
                table.rows.append(self.parse_row(line))
        return table

    def read_tables(self, folder: Path, opcodes: Collection[str]) -> list[Table]:
        """Every name must be one of the opcodes, and have one row."""
        tables = [self.read_table(path) for path in sorted(folder.glob("*.txt"))]
        places: dict[str, str] = {}
        for row in (row for table in tables for row in table.rows):
            for name in row.opcodes:
                if name not in opcodes:
                    raise row.line.error(f"{name} is not an opcode")
                if name in places:
                    raise row.line.error(f"{name} already has a row, at {places[name]}")
                places[name] = row.line.place
        return tables


@dataclass(frozen=True)
class Function:
    name: str


def parse_expression(text: str, parse_name: Callable[[str], Meaning]) -> list[Meaning | Function | str]:
    """Its terms in order. Numbers, operators and spaces stay as they are: they mean what they do in C."""
    return [
        Function(token[0]) if token["function"] else parse_name(token[0]) if token["name"] else token[0]
        for token in TOKEN.finditer(text)
    ]
