"""Reads isa/hexagon/encodings.txt, whose heading explains the rows, and additions.txt."""

import re
from dataclasses import dataclass
from functools import cache

from scripts.tables.files import ROOT, read_lines

ENCODINGS = ROOT / "isa/hexagon/encodings.txt"
ADDITIONS = ROOT / "isa/hexagon/additions.txt"
ITINERARIES = ROOT / "isa/hexagon/itineraries.txt"
VERSIONS = [60, 62, 65, 66, 67, 68, 69, 71, 73, 75, 79, 81]

REGISTER = r"\b(?P<file>[RPMCVQGSNO])(?P<letters>(?P<letter>[a-z])(?P=letter)*)\b"
IMMEDIATE = r"#(?P<sign>[surSU])\d+(?::(?P<scale>\d))?"
OPERAND = re.compile(f"{REGISTER}|{IMMEDIATE}")
NEW_VALUE_FILES = {"N": "R", "O": "V"}


@dataclass(frozen=True)
class Operand:
    name: str  # as in the syntax: Rxx, Nt, #s16
    kind: str  # enum hex_class without its prefix
    letter: str
    read: bool = False
    written: bool = False
    signed: bool = False
    scale: int = 0


@dataclass(frozen=True)
class Opcode:
    name: str
    pattern: str
    since: int
    extension: str  # enum hex_extension, in lower case and without its prefix
    type: str  # enum hex_type, without its prefix
    itinerary: str
    flags: frozenset[str]  # enum hex_flag, in lower case and without its prefix
    size: int
    reads: list[str]  # enum hex_implicit, likewise
    writes: list[str]
    syntax: str
    operands: list[Operand]
    predicate: int | None
    new_value: int | None
    extendable: int | None

    @property
    def group(self) -> str:
        """Of a duplex's half; empty for a whole word."""
        return self.name[:3] if "subinstruction" in self.flags else ""

    def bits(self, symbols: str) -> int:
        """The bits of the word that the pattern marks with one of these symbols."""
        return sum(1 << position for position, symbol in enumerate(reversed(self.pattern)) if symbol in symbols)


def parse_operand(token: re.Match[str]) -> Operand:
    if sign := token["sign"]:
        kind = "TARGET" if sign == "r" else "IMM"
        letter = "I" if sign.isupper() else "i"
        return Operand(token[0], kind, letter, signed=sign not in "uU", scale=int(token["scale"] or 0))
    kind = NEW_VALUE_FILES.get(token["file"], token["file"]) * len(token["letters"])
    letter = token["letter"]
    return Operand(token[0], kind, letter, read=letter not in "de", written=letter in "dexy")


def operands_of(syntax: str) -> list[Operand]:
    """In LLVM's order: those that are written, then the others."""
    return sorted(dict.fromkeys(map(parse_operand, OPERAND.finditer(syntax))), key=lambda each: not each.written)


def parse_row(row: str) -> Opcode:
    name, pattern, since, kind, itinerary, attributes, syntax = row.split(maxsplit=6)
    pairs = [each.partition("=") for each in attributes.split(",") if each != "-"]
    values = {key: value for key, _, value in pairs if value}
    operands = operands_of(syntax)

    def index(prefix: str) -> int | None:
        return next((i for i, each in enumerate(operands) if re.match(prefix, each.name)), None)

    condition = re.match(r"if \(!?(P[a-z])\b", syntax)
    return Opcode(
        name=name,
        pattern=pattern,
        since=int(since[1:]),
        extension=values.get("needs", "nothing"),
        type=kind,
        itinerary=itinerary,
        flags=frozenset(key for key, _, value in pairs if not value),
        size=int(values.get("size", 0)),
        reads=re.findall(r"\w+", values.get("reads", "")),
        writes=re.findall(r"\w+", values.get("writes", "")),
        syntax=syntax,
        operands=operands,
        predicate=index(condition[1]) if condition else None,
        new_value=index("[NO]"),
        extendable=[each.letter for each in operands].index(values["extends"]) if "extends" in values else None,
    )


@cache
def read_opcodes() -> list[Opcode]:
    """In the order of enum hex_opcode."""
    return [parse_row(line.text) for table in (ENCODINGS, ADDITIONS) for line in read_lines(table)]
