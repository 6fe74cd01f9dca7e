"""Parses a row's statements into the steps of emu/hexagon/opcodes/scalar/rows.h."""

import re
from dataclasses import dataclass, field

from scripts.tables.hexagon_table import Opcode

CELLS = {
    "SP": "r[REG_SP]",
    "FP": "r[REG_FP]",
    "LR": "r[REG_LR]",
    "P0": "p[0]",
    "P1": "p[1]",
    "P3": "p[3]",
    "FRAMEKEY": "c[CONTROL_FRAMEKEY]",
    "FRAMELIMIT": "c[CONTROL_FRAMELIMIT]",
    "RESERVATION": "reservation",
    "LOADED.lo": "reserved[0]",
    "LOADED.hi": "reserved[1]",
    "LOOP0.lo": "c[CONTROL_SA0]",
    "LOOP0.hi": "c[CONTROL_LC0]",
    "LOOP1.lo": "c[CONTROL_SA1]",
    "LOOP1.hi": "c[CONTROL_LC1]",
}
TEMPORARIES = ["a", "b"]
NAMES = r"[RPMCVQNO][a-z]{1,2}|[iIab]|SP|FP|LR|P\d|LOOP\d|FRAME(?:KEY|LIMIT)|RESERVATION|PC|NEXT_PC|GP|CS|SIZE"
VALUE = re.compile(rf"#-?\w+|\b(?:{NAMES})\b(?:\.(?:lo|hi|new|vectors)\b)*")
PAIR = re.compile(r"[RCV]([a-z])\1|LOOP\d")
ADDRESS = re.compile(r"ea = (?P<base>\S+)(?: \+ \(?(?P<index>\S+)(?: << (?P<shift>\w+)\))?| \+\+ (?P<increment>\S+))?")
STATEMENT = re.compile(r"(?:if \((?P<not>!?)(?P<if>[\w.]+)\) )?(?:(?P<to>[\w., ]+?) (?P<op>[-+&|^]?)= )?(?P<body>.*)")
ACTION = re.compile(r"(load|store|jump|request|synchronise|copy|check|write)\((.*)\)")
ACTION_KINDS = {"copy": "COPY_VECTOR", "check": "COMPUTE", "write": "COMPUTE"}
ACTION_FLAGS = {"check": "BINDING_READS_MEMORY", "write": "BINDING_WRITES_MEMORY"}
NOWHERE = "{PLACE_NONE}"


@dataclass(frozen=True)
class Formula:
    """What a handler computes. Operands are numbered, so all the instructions that compute it share the handler."""

    put: str
    expression: str


@dataclass
class Step:
    kind: str
    outputs: list[str]  # initialisers of struct place
    inputs: list[str]
    condition: str = NOWHERE
    negated: bool = False
    element: str = "0"
    flags: str = "0"
    handler: Formula | str | None = None  # a string names one written by hand


def halves(value: str) -> list[str]:
    return [f"{value}.lo", f"{value}.hi"] if PAIR.fullmatch(value) else [value]


def is_primary(expression: str) -> bool:
    """True for one operand or one call, which needs no parentheses."""
    while (simpler := re.sub(r"\([^()]*\)", "", expression)) != expression:
        expression = simpler
    return " " not in expression


def parse_formula(target: str, operator: str, expression: str) -> tuple[Formula, list[str]]:
    """Also gives the values that the formula reads, a cell each."""
    if operator:
        expression = f"{target} {operator} {expression if is_primary(expression) else f'({expression})'}"
    inputs: list[str] = []

    def number(found: re.Match[str]) -> str:
        cells = halves(found[0])
        if found[0].startswith("#") or cells[0] not in inputs:
            inputs.extend(cells)
            position = len(inputs) - len(cells)
        else:
            position = inputs.index(cells[0])
        return f"${len(cells)}{position}"

    text = re.sub(r"\b([a-z_]+)\(", r"scalar_\1(", VALUE.sub(number, expression.replace("~ ", "~")))
    text = re.sub(r"\$2(\d)", r"pair_in(t, u, \1)", re.sub(r"\$1(\d)", r"word_in(t, u, \1)", text))
    text = re.sub(r"\busr\b", "status_of(t)", text)
    return Formula("put_pair" if PAIR.fullmatch(target) else "put_word", text), inputs


@dataclass
class RowParser:
    opcode: Opcode
    address: dict[str, str] = field(default_factory=dict)
    condition: str = NOWHERE
    negated: bool = False

    def operand(self, name: str) -> int:
        for index, operand in enumerate(self.opcode.operands):
            if name == (operand.letter if operand.name.startswith("#") else operand.name):
                return index
        raise ValueError(f"{self.opcode.name} has no operand {name}")

    def place(self, value: str) -> str:
        name, *suffixes = value.split(".")
        is_new = int("new" in suffixes)
        if name.startswith("#") or name == "SIZE":
            return f"{{PLACE_LITERAL, 0, 0, {self.opcode.size if name == 'SIZE' else int(name[1:], 0) % 2**32}u}}"
        if member := CELLS.get(value.removesuffix(".new")):
            return f"{{PLACE_CELL, {is_new}, 0, CELL_OF({member})}}"
        if name in TEMPORARIES:
            return f"{{PLACE_TEMPORARY, 1, 0, {TEMPORARIES.index(name)}}}"
        if name in ("PC", "NEXT_PC", "GP"):
            return f"{{PLACE_{name}}}"
        if name == "CS":
            return f"{{PLACE_CIRCULAR_START, 0, 0, {self.operand('Mu')}}}"
        kind = "VECTORS" if "vectors" in suffixes else "OPERAND"
        return f"{{PLACE_{kind}, {is_new}, {int('hi' in suffixes)}, {self.operand(name)}}}"

    def places(self, values: list[str], count: int = 0) -> list[str]:
        found = [self.place(cell) for value in values if value for cell in halves(value)]
        return found + [NOWHERE] * (count - len(found))

    def access(self, kind: str, targets: list[str], arguments: list[str]) -> Step:
        """The order of the cells is that of enum access_input."""
        address = self.address
        outputs = self.places(targets, 2) + self.places([address["base"]] if address["increment"] else [])
        inputs = self.places([address["base"], address["index"] or "#0"]) + self.places(arguments[1:], 2)
        inputs += self.places([address["increment"]], 1) + self.places([address["shift"]], 1)
        return Step(kind, outputs, inputs, element=f"ELEMENT_{arguments[0]}")

    def action(self, name: str, targets: list[str], arguments: list[str]) -> Step:
        kind = ACTION_KINDS.get(name, name.upper())
        if name in ("load", "store"):
            return self.access(kind, targets, arguments)
        handler = arguments.pop(0) if name in ACTION_FLAGS else None
        return Step(
            kind, self.places(targets), self.places(arguments), flags=ACTION_FLAGS.get(name, "0"), handler=handler
        )

    def statement(self, text: str) -> Step | None:
        parts = STATEMENT.fullmatch(text)
        assert parts
        if parts["if"]:
            self.condition, self.negated = self.place(parts["if"]), bool(parts["not"])
        target = parts["to"] or ""
        if target == "ea":
            address = ADDRESS.fullmatch(f"ea = {parts['body']}")
            assert address, text
            self.address = address.groupdict("")
            return None
        if action := ACTION.fullmatch(parts["body"]):
            step = self.action(action[1], target.split(", "), action[2].split(", "))
        else:
            formula, inputs = parse_formula(target, parts["op"], parts["body"])
            step = Step("COMPUTE", self.places([target]), self.places(inputs), handler=formula)
        step.condition, step.negated = self.condition, self.negated
        return step


def parse_steps(opcode: Opcode, row: str) -> list[Step]:
    if row == "nothing":
        return []
    parser = RowParser(opcode)
    if opcode.predicate is not None:
        suffix = ".new" if "predicate_new" in opcode.flags else ""
        parser.condition = parser.place(opcode.operands[opcode.predicate].name + suffix)
        parser.negated = "predicate_false" in opcode.flags
    return [step for text in row.split("; ") if (step := parser.statement(text))]
