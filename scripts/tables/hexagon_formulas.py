"""What the formulas of scalar Hexagon and of its superinstructions say. docs/internals/tables.md explains them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from scripts.tables.files import ROOT, Line
from scripts.tables.hexagon_encodings import Opcode, read_opcodes
from scripts.tables.rows import Function, Language, parse_expression

FOLDER = ROOT / "emu/hexagon/opcodes/rows/scalar"
SUPERINSTRUCTIONS = ROOT / "emu/hexagon/interpreter/superinstructions.txt"
FUSING_FLAGS = {"first": "second", "before_conditional": "conditional", "before_access": "access"}

MAX_INPUTS = 7  # of a micro-op
TEMPORARIES = ("a", "b")
REGISTERS = ("SP", "FP", "LR", "P0", "P1", "P3", "LOOP0", "LOOP1", "FRAMEKEY", "FRAMELIMIT", "RESERVATION", "LOADED")
IMPLIED = ("PC", "NEXT_PC", "GP", "CS", "SIZE")
ACTIONS = ("load", "store", "jump", "request", "synchronise", "copy", "check", "write")

OPERAND = re.compile(r"[RPMCVQNO][a-z]{1,2}|[iI]")
PAIR = re.compile(r"[RCV]([a-z])\1|LOOP\d")
STATEMENT = re.compile(r"(?:if \((?P<not>!?)(?P<if>[\w.]+)\) )?(?:(?P<to>[\w., ]+?) (?P<op>[-+&|^]?)= )?(?P<body>.*)")
CALL = re.compile(r"(?P<name>\w+)\((?P<arguments>.*)\)")
ADDRESS = re.compile(r"(?P<base>\S+)(?: \+ \(?(?P<index>\S+)(?: << (?P<shift>\w+)\))?| \+\+ (?P<increment>\S+))?")


@dataclass(frozen=True)
class Value:
    """One register's worth: a pair is two of these."""

    name: str  # of an operand, or #NUMBER, or one of TEMPORARIES, REGISTERS and IMPLIED
    half: str = ""  # lo or hi
    is_new: bool = False
    counts_vectors: bool = False
    operand: int | None = None  # its index among the opcode's; for CS, that of Mu


@dataclass(frozen=True)
class Input:
    position: int
    is_pair: bool  # with the input that follows


@dataclass(frozen=True)
class Formula:
    """Its inputs are numbered, so it is equal for all the instructions that compute the same."""

    terms: tuple[Input | Function | str, ...]  # a string is `usr`, or else C
    gives_pair: bool
    has_quick_form: bool  # of the function that it starts with


@dataclass(frozen=True)
class Address:
    base: Value
    index: Value | None
    shift: Value | None
    increment: Value | None


@dataclass(frozen=True)
class Statement:
    action: str  # `compute`, or one of ACTIONS
    outputs: list[Value]
    inputs: list[Value]
    formula: Formula | None = None  # of compute
    handler: str = ""  # of check and write
    element: str = ""  # of load and store, as is the next
    address: Address | None = None
    condition: Value | None = None
    negated: bool = False


@dataclass(frozen=True)
class Superinstruction:
    name: str
    formula: Formula | None  # None if it is written by hand
    flags: frozenset[str]

    def fuses_with(self, following: "Superinstruction") -> bool:
        return any(before in self.flags and after in following.flags for before, after in FUSING_FLAGS.items())


def is_value(text: str) -> bool:
    name = text.partition(".")[0]
    return name.startswith("#") or name in TEMPORARIES + REGISTERS + IMPLIED or bool(OPERAND.fullmatch(name))


def is_constant(name: str) -> bool:
    return name in ("usr", "true", "false") or (name.isupper() and not is_value(name))


def needs_parentheses(expression: str) -> bool:
    """Whether it has a space, and so an operator, outside all of its own."""
    depth = 0
    for character in expression:
        depth += (character == "(") - (character == ")")
        if character == " " and depth == 0:
            return True
    return False


@dataclass
class Parser:
    """Reads one row's statements in order: an address or a condition holds for those that follow."""

    line: Line
    opcode: Opcode | None  # None for a superinstruction, whose operands are anyone's
    is_quick: bool = False
    address: Address | None = None
    condition: Value | None = None
    negated: bool = False

    def operand(self, name: str) -> int | None:
        if not self.opcode or not OPERAND.fullmatch(name):
            return None
        names = [each.letter if each.name.startswith("#") else each.name for each in self.opcode.operands]
        if name not in names:
            raise self.line.error(f"{self.opcode.name} has no operand {name}: {self.opcode.syntax}")
        return names.index(name)

    def value(self, text: str) -> Value:
        name, *suffixes = text.split(".")
        if not is_value(name) or not {"lo", "hi", "new", "vectors"}.issuperset(suffixes):
            raise self.line.error(f"'{text}' is neither an operand nor a register")
        half = next((each for each in suffixes if each in ("lo", "hi")), "")
        return Value(name, half, "new" in suffixes, "vectors" in suffixes, self.operand("Mu" if name == "CS" else name))

    def values(self, text: str) -> list[Value]:
        """Of a list with commas."""
        return [
            self.value(each + half)
            for each in (text.split(", ") if text else [])
            for half in ((".lo", ".hi") if PAIR.fullmatch(each) else ("",))
        ]

    def compute(self, target: str, operator: str, expression: str) -> Statement:
        if not target:
            raise self.line.error(f"'{expression}' is neither an assignment nor one of {', '.join(ACTIONS)}")
        if operator:
            expression = f"{target} {operator} {f'({expression})' if needs_parentheses(expression) else expression}"
        inputs: list[Value] = []

        def parse_name(name: str) -> Input | str:
            if is_constant(name):
                return name
            read = self.values(name)
            earlier = [at for at in range(len(inputs)) if inputs[at : at + len(read)] == read]
            if earlier and not name.startswith("#"):
                return Input(earlier[0], is_pair=len(read) == 2)
            inputs.extend(read)
            return Input(len(inputs) - len(read), is_pair=len(read) == 2)

        outputs, terms = self.values(target), tuple(parse_expression(expression, parse_name))
        if self.is_quick and not isinstance(terms[0], Function):
            raise self.line.error("a quick formula must start with its function")
        return Statement("compute", outputs, inputs, Formula(terms, len(outputs) == 2, self.is_quick))

    def action(self, name: str, target: str, arguments: str) -> Statement:
        first, _, rest = arguments.partition(", ")
        if name in ("check", "write"):
            return Statement(name, self.values(target), self.values(rest), handler=first)
        if name not in ("load", "store"):
            return Statement(name, self.values(target), self.values(arguments))
        if not self.address:
            raise self.line.error(f"{name} needs an `ea =` before it")
        return Statement(name, self.values(target), self.values(rest), element=first, address=self.address)

    def set_address(self, text: str) -> None:
        if not (parts := ADDRESS.fullmatch(text)):
            raise self.line.error(f"'{text}' is not an address")
        rest = (self.value(part) if part else None for part in parts.group("index", "shift", "increment"))
        self.address = Address(self.value(parts["base"]), *rest)

    def statements(self, formulas: str) -> Iterator[Statement]:
        if self.opcode and self.opcode.predicate is not None:
            name = self.opcode.operands[self.opcode.predicate].name
            self.condition = Value(name, is_new="predicate_new" in self.opcode.flags, operand=self.opcode.predicate)
            self.negated = "predicate_false" in self.opcode.flags
        for parts in filter(None, map(STATEMENT.fullmatch, formulas.split("; ") if formulas != "nothing" else [])):
            target, body = parts["to"] or "", parts["body"]
            if parts["if"]:
                self.condition, self.negated = self.value(parts["if"]), bool(parts["not"])
            if target == "ea":
                self.set_address(body)
                continue
            if (call := CALL.fullmatch(body)) and call["name"] in ACTIONS:
                statement = self.action(call["name"], target, call["arguments"])
            else:
                statement = self.compute(target, parts["op"], body)
            if len(statement.inputs) > MAX_INPUTS:
                raise self.line.error(f"'{body}' reads more than {MAX_INPUTS} values")
            yield replace(statement, condition=self.condition, negated=self.negated)


def read_formulas() -> Iterator[tuple[Opcode, list[Statement]]]:
    opcodes = {opcode.name: opcode for opcode in read_opcodes()}
    for table in Language(has_shapes=False, flags={"quick"}).read_tables(FOLDER, opcodes):
        for row in table.rows:
            for opcode in (opcodes[name] for name in row.opcodes):
                yield opcode, list(Parser(row.line, opcode, "quick" in row.flags).statements(row.semantic))


def read_superinstructions() -> Iterator[Superinstruction]:
    flags = {*FUSING_FLAGS, *FUSING_FLAGS.values(), "quick"}
    for row in Language(has_shapes=False, flags=flags).read_table(SUPERINSTRUCTIONS).rows:
        parser = Parser(row.line, None, "quick" in row.flags)
        formula = next(parser.statements(row.semantic)).formula if row.semantic else None
        yield Superinstruction(row.opcodes[0], formula, frozenset(row.flags))
