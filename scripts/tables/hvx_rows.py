"""Reads the HVX binding tables. docs/hvx.md explains their rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scripts.tables.files import ROOT, table_lines
from scripts.tables.hexagon_table import Opcode, Operand, read_opcodes

BINDINGS = ROOT / "emu/hexagon/opcodes/hvx/rows"
SHAPES = ("lanes", "whole", "scalar", "serial", "memory", "modal", "qfloat")
ROW = re.compile(
    r"(?P<name>\w+) +(?P<shape>\w+) +(?:(?P<results>[\w, ]+) = )?(?P<expression>.*?)(?:  (?P<flags>[a-z_ ]+))?"
)
TOKEN = re.compile(r"(?P<whole>&)?(?P<name>[A-Za-z]\w*)(?:\.(?P<half>lo|hi))?(?P<hidden>\.x)?(?P<call>\()?")


@dataclass(frozen=True)
class Use:
    """A mention of one of the opcode's operands."""

    operand: Operand
    whole: bool  # the register's address, rather than one lane
    half: str | None  # of a pair
    hidden: bool  # with the hidden bits of qfloat

    @property
    def halves(self) -> list[int]:
        """Which of the operand's registers are meant."""
        if self.half:
            return [int(self.half == "hi")]
        return [0, 1] if self.operand.kind == "VV" else [0]


@dataclass(frozen=True)
class Row:
    opcode: Opcode
    shape: str
    results: list[Operand]
    expression: str
    flags: list[str]

    @property
    def needs_length(self) -> bool:
        return re.search(r"\blength\b", self.expression) is not None

    @property
    def uses(self) -> list[Use]:
        return [use for token in TOKEN.finditer(self.expression) if (use := self.use_of(token))]

    def use_of(self, token: re.Match[str]) -> Use | None:
        operand = next((each for each in inputs_of(self.opcode) if name_in_rows(each) == token["name"]), None)
        return Use(operand, bool(token["whole"]), token["half"], bool(token["hidden"])) if operand else None

    def spelled(self, prefix: str, spell_operand: Callable[[Use], str], words: dict[str, str]) -> str:
        """The expression as C. Functions get the prefix, and `words` spells the names that are not operands."""

        def spell(token: re.Match[str]) -> str:
            name = token["name"]
            if token["call"]:
                return prefix + token[0]
            if use := self.use_of(token):
                return spell_operand(use)
            if name.isupper():
                return name
            if name not in words:
                raise ValueError(f"{self.opcode.name} has no source {name}: {self.opcode.syntax}")
            return words[name]

        if unused := set(inputs_of(self.opcode)) - {use.operand for use in self.uses}:
            raise ValueError(f"the row of {self.opcode.name} ignores {', '.join(each.name for each in unused)}")
        return TOKEN.sub(spell, self.expression)


@dataclass(frozen=True)
class Family:
    name: str
    headers: dict[str, str]  # by "reference" and "vector"
    rows: list[Row]


def name_in_rows(operand: Operand) -> str:
    return "imm" if operand.kind == "IMM" else operand.name


def inputs_of(opcode: Opcode) -> list[Operand]:
    """The condition of `if (Pv)` is the interpreter's business."""
    return [each for each in opcode.operands if (each.read or each.kind == "IMM") and each.kind != "P"]


def outputs_of(opcode: Opcode) -> list[Operand]:
    return [each for each in opcode.operands if each.written]


def parse_row(line: str, opcodes: dict[str, Opcode]) -> Row:
    fields = ROW.fullmatch(line)
    if not fields or fields["name"] not in opcodes or fields["shape"] not in SHAPES:
        raise ValueError(f"an HVX row is malformed, repeated, or for an unknown opcode: {line}")
    opcode = opcodes.pop(fields["name"])
    written = {each.name: each for each in outputs_of(opcode)}
    names = re.findall(r"\w+", fields["results"] or "")
    if sorted(names) != sorted(written):
        raise ValueError(f"the results of {opcode.name} are not those of {opcode.syntax}")
    flags = (fields["flags"] or "").split() + (["reads_hidden"] if ".x" in fields["expression"] else [])
    return Row(opcode, fields["shape"], [written[name] for name in names], fields["expression"], flags)


def read_family(path: Path, opcodes: dict[str, Opcode]) -> Family:
    headers, rows = {}, []
    for line in table_lines(path):
        first, rest = line.split(maxsplit=1)
        if first in ("reference", "vector"):
            headers[first] = rest
        else:
            rows.append(parse_row(line, opcodes))
    return Family(path.stem, headers, rows)


def read_families() -> list[Family]:
    unbound = {each.name: each for each in read_opcodes()}
    return [read_family(path, unbound) for path in sorted(BINDINGS.glob("*.txt"))]
