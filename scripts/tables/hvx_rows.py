"""What the rows of emu/hexagon/opcodes/rows/hvx say. docs/internals/tables.md explains them."""

from collections.abc import Callable
from dataclasses import dataclass

from scripts.tables import rows
from scripts.tables.files import ROOT
from scripts.tables.hexagon_encodings import Opcode, Operand, read_opcodes

FOLDER = ROOT / "emu/hexagon/opcodes/rows/hvx"
SHAPES = ("lanes", "whole", "scalar", "serial", "memory", "modal", "qfloat")
FLAGS = ("approximate", "writes_hidden", "reads_memory", "writes_memory", "gathers", "histogram")
WORDS = ("lane", "length", "mode", "thread", "registers", "loaded", "vtmp")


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
    terms: list[Use | rows.Function | str]  # a string is one of WORDS, or else C
    flags: list[str]

    @property
    def needs_length(self) -> bool:
        return "length" in self.terms

    @property
    def uses(self) -> list[Use]:
        return [term for term in self.terms if isinstance(term, Use)]

    def spelled(self, prefix: str, spell_operand: Callable[[Use], str], words: dict[str, str]) -> str:
        """The expression as C. Functions get the prefix, and `words` spells WORDS."""

        def spell(term: Use | rows.Function | str) -> str:
            if isinstance(term, Use):
                return spell_operand(term)
            return prefix + term.name if isinstance(term, rows.Function) else words.get(term, term)

        return "".join(map(spell, self.terms))


@dataclass(frozen=True)
class Family:
    name: str
    headers: dict[str, list[str]]  # by rows.SIDES
    rows: list[Row]


def name_in_rows(operand: Operand) -> str:
    return "imm" if operand.kind == "IMM" else operand.name


def inputs_of(opcode: Opcode) -> list[Operand]:
    """The condition of `if (Pv)` is the interpreter's business."""
    return [each for each in opcode.operands if (each.read or each.kind == "IMM") and each.kind != "P"]


def outputs_of(opcode: Opcode) -> list[Operand]:
    return [each for each in opcode.operands if each.written]


def parse_name(text: str, row: rows.Row, opcode: Opcode) -> Use | str:
    name, *suffixes = text.removeprefix("&").split(".")
    operand = next((each for each in inputs_of(opcode) if name_in_rows(each) == name), None)
    if operand and {"lo", "hi", "x"}.issuperset(suffixes):
        half = next((each for each in suffixes if each != "x"), None)
        return Use(operand, text.startswith("&"), half, "x" in suffixes)
    if text.isupper() or text in WORDS:
        return text
    raise row.line.error(f"{opcode.name} has no source {text}: {opcode.syntax}")


def parse_row(row: rows.Row, opcode: Opcode) -> Row:
    if row.shape not in SHAPES:
        raise row.line.error(f"unknown shape {row.shape}")
    targets, _, expression = row.semantic.rpartition(" = ")
    names = targets.split(", ") if targets else []
    written = {each.name: each for each in outputs_of(opcode)}
    if sorted(names) != sorted(written):
        raise row.line.error(f"the results of {opcode.name} are not those of {opcode.syntax}")
    terms = rows.parse_expression(expression, lambda name: parse_name(name, row, opcode))
    uses = [term for term in terms if isinstance(term, Use)]
    if unused := [each.name for each in inputs_of(opcode) if each not in {use.operand for use in uses}]:
        raise row.line.error(f"the row of {opcode.name} ignores {', '.join(unused)}")
    flags = [*row.flags, *(["reads_hidden"] if any(use.hidden for use in uses) else [])]
    return Row(opcode, row.shape, [written[name] for name in names], terms, flags)


def read_families() -> list[Family]:
    opcodes = {each.name: each for each in read_opcodes()}
    return [
        Family(table.name, table.headers, [parse_row(row, opcodes[name]) for row in table.rows for name in row.opcodes])
        for table in rows.Language(has_shapes=True, flags=FLAGS).read_tables(FOLDER, opcodes)
    ]
