"""Generates the scalar rows' templates of IR operations, their handlers, and the superinstructions."""

from collections.abc import Callable

from scripts.tables.c_source import array, braces, c_file, c_string, enum
from scripts.tables.files import write_outputs
from scripts.tables.hexagon_encodings import Opcode
from scripts.tables.hexagon_formulas import (
    IMPLIED,
    TEMPORARIES,
    Formula,
    Input,
    Statement,
    Superinstruction,
    Value,
    read_formulas,
    read_superinstructions,
)
from scripts.tables.rows import Function

OPCODES = "emu/hexagon/opcodes/scalar"
INTERPRETER = "emu/hexagon/interpreter"
COMPILE = "emu/hexagon/compile"
HANDLER_SHARDS = 2  # as build.cmake lists them
PAIR_SHARDS = 4
MAX_TERMS = 256

MEMBERS = {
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
# The formulas that emu/hexagon/opcodes/op.h names, each by an opcode that has it.
NAMED_FORMULAS = {
    "A2_tfr": "IR_COPY",
    "A2_add": "OP_ADD",
    "A2_and": "OP_AND",
    "C2_cmpeq": "OP_EQUAL",
    "A2_combinew": "OP_COMBINE",
}
OPERATIONS = {"copy": "IR_COPY", "jump": "OP_JUMP", "request": "OP_REQUEST", "synchronise": "OP_SYNCHRONISE"}
EFFECTS = {
    "load": "IR_READS_MEMORY | IR_MAY_FAULT",
    "store": "IR_WRITES_MEMORY | IR_MAY_FAULT",
    "check": "IR_READS_MEMORY | IR_MAY_FAULT",
    "write": "IR_WRITES_MEMORY | IR_MAY_FAULT | IR_READS_ANY",  # a locked store reads the reservation
    "jump": "IR_EXITS",
    "request": "IR_UNNAMED",
    "synchronise": "IR_UNNAMED",
}
NO_TERM = "{TERM_NONE}"
PARAMETERS = "struct thread *t, struct uop *u"

Handler = Formula | str  # a string names one that is written by hand


def term_of(value: Value | None, opcode: Opcode) -> str:
    """An initialiser of struct term."""
    if not value:
        return NO_TERM
    name, is_new = value.name, int(value.is_new)
    if name.startswith("#") or name == "SIZE":
        return f"{{TERM_LITERAL, 0, 0, {opcode.size if name == 'SIZE' else int(name[1:], 0) % 2**32}u}}"
    if name in TEMPORARIES:
        return f"{{TERM_TEMPORARY, 1, 0, {TEMPORARIES.index(name)}}}"
    if name in IMPLIED:
        return f"{{TERM_CIRCULAR_START, 0, 0, {value.operand}}}" if name == "CS" else f"{{TERM_{name}}}"
    if value.operand is None:
        member = MEMBERS[f"{name}.{value.half}" if value.half else name]
        return f"{{TERM_REGISTER, {is_new}, 0, SCALAR_INDEX({member})}}"
    kind = "VECTORS" if value.counts_vectors else "OPERAND"
    return f"{{TERM_{kind}, {is_new}, {int(value.half == 'hi')}, {value.operand}}}"


def padded(values: list[Value], count: int) -> list[Value | None]:
    return [*values, *[None] * (count - len(values))]


def values_of(statement: Statement) -> tuple[list[Value | None], list[Value | None], Value | None]:
    """Outputs, inputs and immediate. An access has them in the order of enum access_output and enum access_input."""
    if not (address := statement.address):
        return padded(statement.outputs, 1), padded(statement.inputs, 1), None
    index, offset = (address.index, None) if address.shift else (None, address.index)
    outputs = [*padded(statement.outputs, 2), address.base if address.increment else None]
    return outputs, [address.base, index, *padded(statement.inputs, 2), address.increment, address.shift], offset


def effects_of(statement: Statement) -> str:
    uses_usr = statement.formula and "usr" in statement.formula.terms
    return "IR_UNNAMED" if uses_usr else EFFECTS.get(statement.action, "0")


def expression(formula: Formula, spell_input: Callable[[Input], str], *, quick: bool) -> str:
    def spell(term: Input | Function | str) -> str:
        if isinstance(term, Input):
            return spell_input(term)
        if isinstance(term, Function):
            is_quick = quick and formula.has_quick_form and term is formula.terms[0]
            return f"{'quick' if is_quick else 'scalar'}_{term.name}"
        return "status_of(t)" if term == "usr" else term

    return "".join(map(spell, formula.terms))


def assignment(formula: Formula, *, quick: bool) -> str:
    value = expression(formula, lambda at: f"{'pair' if at.is_pair else 'word'}_in(t, u, {at.position})", quick=quick)
    return f"{'put_pair' if formula.gives_pair else 'put_word'}(t, u, {value});"


def definition(name: str, formula: Formula, *, quick: bool) -> str:
    return f"struct uop *{name}({PARAMETERS}) {{ {assignment(formula, quick=quick)} return uop_next(t, u); }}"


class Tables:
    def __init__(self, rows: list[tuple[Opcode, list[Statement]]]) -> None:
        self.operations: dict[Handler, str] = {
            statements[0].formula or "": NAMED_FORMULAS[opcode.name]
            for opcode, statements in rows
            if opcode.name in NAMED_FORMULAS
        }
        self.names: dict[Handler, str] = {}
        self.terms = {NO_TERM: 0}
        self.templates: list[str] = []
        self.sequences: dict[tuple[str, ...], int] = {}
        self.rows = [self.row(opcode, statements) for opcode, statements in rows]

    def numbers(self, values: list[Value | None], opcode: Opcode) -> str:
        return ", ".join(str(self.terms.setdefault(term_of(value, opcode), len(self.terms))) for value in values)

    def operation(self, statement: Statement, opcode: Opcode) -> str:
        if statement.address:
            return f"OP_{statement.action.upper()} + MEMORY_{statement.element}"
        if not (handler := statement.formula or statement.handler):
            return OPERATIONS[statement.action]
        self.names.setdefault(handler, f"hexagon_{statement.handler or f'{opcode.name}_{len(self.names)}'}")
        unnamed = len(self.operations) - len(NAMED_FORMULAS)
        return self.operations.setdefault(handler, f"OP_FIRST_UNNAMED_FORMULA + {unnamed}")

    def template(self, statement: Statement, opcode: Opcode) -> str:
        outputs, inputs, immediate = values_of(statement)
        return braces(
            self.operation(statement, opcode),
            effects_of(statement),
            int(statement.negated),
            braces(self.numbers(outputs, opcode)),
            braces(self.numbers(inputs, opcode)),
            self.numbers([statement.condition, immediate], opcode),
        )

    def row(self, opcode: Opcode, statements: list[Statement]) -> str:
        templates = tuple(self.template(statement, opcode) for statement in statements)
        if templates not in self.sequences:
            self.sequences[templates] = len(self.templates)
            self.templates += templates
        return f"[HEX_{opcode.name}] = {{{self.sequences[templates]}, {len(templates)}, true}}"

    def formulas(self) -> dict[str, Formula]:
        return {name: handler for handler, name in self.names.items() if isinstance(handler, Formula)}


def opcodes_files(tables: Tables) -> dict[str, str]:
    assert len(tables.terms) <= MAX_TERMS
    handlers = (f"[{tables.operations[handler]}] = {name}" for handler, name in tables.names.items())
    rows = [
        *(f"uop_handler {name};" for name in tables.formulas()),
        array("uop_handler *const hexagon_formula_handlers[]", handlers),
        '_Static_assert(ARRAY_LEN(hexagon_formula_handlers) <= OP_HVX, "formulas must have their own numbers");',
        array("const struct term hexagon_terms[]", tables.terms),
        array("const struct op_template hexagon_op_templates[]", tables.templates),
        array("const struct scalar_row hexagon_scalar_rows[HEX_OPCODE_COUNT]", tables.rows),
    ]
    definitions = [
        f"uop_handler {name};\n{definition(name, formula, quick=False)}" for name, formula in tables.formulas().items()
    ]
    files = {f"{OPCODES}/rows.c": c_file([f"{OPCODES}/rows.h", f"{OPCODES}/special.h"], rows)}
    for shard in range(HANDLER_SHARDS):
        files[f"{OPCODES}/handlers_{shard}.c"] = c_file([f"{OPCODES}/shapes.h"], definitions[shard::HANDLER_SHARDS])
    return files


def fast_formulas(tables: Tables, components: list[Superinstruction]) -> list[str]:
    names: dict[Handler, str] = {each.formula: each.name for each in components if each.formula}
    quick = {name: formula for name, formula in tables.formulas().items() if formula.has_quick_form}
    rows = (
        f"[{tables.operations[handler]}] = "
        + braces(f"{name}_quick" if name in quick else "NULL", f"COMPONENT_{names.get(handler, 'none')}")
        for handler, name in tables.names.items()
    )
    definitions = (f"static {definition(f'{name}_quick', formula, quick=True)}" for name, formula in quick.items())
    return [*definitions, array("const struct formula_handler hexagon_fast_formulas[]", rows)]


def component_definition(name: str, formula: Formula) -> str:
    function = f"ALWAYS_INLINE bool compute_{name}({PARAMETERS}) {{ {assignment(formula, quick=True)} return true; }}"
    return f"{function}\nCOMPONENT({name}, compute_{name}, uop_next)"


def interpreter_files(tables: Tables, components: list[Superinstruction]) -> dict[str, str]:
    names = [each.name for each in components]
    pairs = [(a.name, b.name) for a in components for b in components if a.fuses_with(b)]
    alone = (f"[COMPONENT_{name}] = alone_{name}" for name in names)
    fused = (f"[COMPONENT_{a}][COMPONENT_{b}] = hexagon_{a}_then_{b}" for a, b in pairs)
    handlers = [
        *fast_formulas(tables, components),
        *(f"ALONE({name})" for name in names),
        *(f"uop_handler hexagon_{a}_then_{b};" for a, b in pairs),
        array("uop_handler *const hexagon_components[COMPONENT_COUNT]", alone),
        array("uop_handler *const hexagon_superinstructions[COMPONENT_COUNT][COMPONENT_COUNT]", fused),
    ]
    numbers = enum("component", (f"COMPONENT_{name}" for name in ["none", *names, "COUNT"]))
    formulas = (component_definition(each.name, each.formula) for each in components if each.formula)
    headers = [f"{INTERPRETER}/superinstructions.h"]
    files = {
        f"{INTERPRETER}/components.h": c_file([], ["#pragma once", numbers]),
        f"{INTERPRETER}/component_formulas.h": c_file([], formulas),
        f"{INTERPRETER}/scalar_handlers.c": c_file(headers, handlers),
    }
    for shard in range(PAIR_SHARDS):
        lines = (f"SUPERINSTRUCTION({a}, {b})" for a, b in pairs[shard::PAIR_SHARDS])
        files[f"{INTERPRETER}/superinstructions_{shard}.c"] = c_file(headers, lines)
    return files


def compile_files(tables: Tables) -> dict[str, str]:
    def text(formula: Formula) -> str:
        return c_string(expression(formula, lambda at: f"${'d' if at.is_pair else 'w'}{at.position}", quick=True))

    texts = (f"[{tables.operations[formula]}] = {text(formula)}" for formula in tables.formulas().values())
    table = array("const char *const hexagon_formula_texts[OP_HVX]", texts)
    return {f"{COMPILE}/formula_texts.c": c_file([f"{COMPILE}/texts.h"], [table])}


def main() -> None:
    tables = Tables(list(read_formulas()))
    components = list(read_superinstructions())
    write_outputs(opcodes_files(tables) | interpreter_files(tables, components) | compile_files(tables))


if __name__ == "__main__":
    main()
