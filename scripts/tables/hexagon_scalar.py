"""Generates the scalar rows' templates of IR operations, their handlers, and the superinstructions."""

import sys
from pathlib import Path

from scripts.tables.files import write_if_changed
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

HANDLER_SHARDS = 2  # as build.cmake lists them
PAIR_SHARDS = 4
MAX_INPUTS = 7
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


def assignment(formula: Formula, *, quick: bool) -> str:
    def spell(term: Input | Function | str) -> str:
        if isinstance(term, Input):
            return f"{'pair' if term.is_pair else 'word'}_in(t, u, {term.position})"
        if isinstance(term, Function):
            is_quick = quick and formula.has_quick_form and term is formula.terms[0]
            return f"{'quick' if is_quick else 'scalar'}_{term.name}"
        return "status_of(t)" if term == "usr" else term

    return f"{'put_pair' if formula.gives_pair else 'put_word'}(t, u, {''.join(map(spell, formula.terms))});"


def definition(name: str, formula: Formula, *, quick: bool) -> str:
    return f"struct uop *{name}({PARAMETERS}) {{ {assignment(formula, quick=quick)} return uop_next(t, u); }}\n"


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
        if len(inputs) > MAX_INPUTS:
            sys.exit(f"{opcode.name} reads more than {MAX_INPUTS} values in one operation")
        fields = [
            self.operation(statement, opcode),
            effects_of(statement),
            str(int(statement.negated)),
            f"{{{self.numbers(outputs, opcode)}}}",
            f"{{{self.numbers(inputs, opcode)}}}",
            self.numbers([statement.condition, immediate], opcode),
        ]
        return f"{{{', '.join(fields)}}}"

    def row(self, opcode: Opcode, statements: list[Statement]) -> str:
        templates = tuple(self.template(statement, opcode) for statement in statements)
        if templates not in self.sequences:
            self.sequences[templates] = len(self.templates)
            self.templates += templates
        return f"[HEX_{opcode.name}] = {{{self.sequences[templates]}, {len(templates)}, true}}"

    def formulas(self) -> dict[str, Formula]:
        return {name: handler for handler, name in self.names.items() if isinstance(handler, Formula)}


def array(declaration: str, rows: list[str]) -> str:
    return f"\n{declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def opcodes_files(tables: Tables) -> dict[str, str]:
    assert len(tables.terms) <= MAX_TERMS
    handlers = [f"[{tables.operations[handler]}] = {name}" for handler, name in tables.names.items()]
    files = {
        "rows.c": '#include "emu/hexagon/opcodes/scalar/rows.h"\n#include "emu/hexagon/opcodes/scalar/special.h"\n\n'
        + "".join(f"uop_handler {name};\n" for name in tables.formulas())
        + array("uop_handler *const hexagon_formula_handlers[]", handlers)
        + '_Static_assert(ARRAY_LEN(hexagon_formula_handlers) <= OP_HVX, "formulas must have their own numbers");\n'
        + array("const struct term hexagon_terms[]", list(tables.terms))
        + array("const struct op_template hexagon_op_templates[]", tables.templates)
        + array("const struct scalar_row hexagon_scalar_rows[HEX_OPCODE_COUNT]", tables.rows)
    }
    definitions = [
        f"uop_handler {name};\n{definition(name, formula, quick=False)}" for name, formula in tables.formulas().items()
    ]
    for shard in range(HANDLER_SHARDS):
        heading = '#include "emu/hexagon/opcodes/scalar/shapes.h"\n\n'
        files[f"handlers_{shard}.c"] = heading + "".join(definitions[shard::HANDLER_SHARDS])
    return files


def fast_formulas(tables: Tables, components: list[Superinstruction]) -> str:
    names: dict[Handler, str] = {each.formula: each.name for each in components if each.formula}
    quick = {name: formula for name, formula in tables.formulas().items() if formula.has_quick_form}
    rows = [
        f"[{tables.operations[handler]}] = "
        f"{{{f'{name}_quick' if name in quick else 'NULL'}, COMPONENT_{names.get(handler, 'none')}}}"
        for handler, name in tables.names.items()
    ]
    definitions = (f"static {definition(f'{name}_quick', formula, quick=True)}" for name, formula in quick.items())
    return "".join(definitions) + array("const struct formula_handler hexagon_fast_formulas[]", rows)


def interpreter_files(tables: Tables, components: list[Superinstruction]) -> dict[str, str]:
    names = "".join(f"    COMPONENT_{each.name},\n" for each in components)
    pairs = [(a.name, b.name) for a in components if a.leads for b in components if b.follows]
    heading = '#include "emu/hexagon/interpreter/superinstructions.h"\n\n'
    alone = [f"[COMPONENT_{each.name}] = alone_{each.name}" for each in components]
    fused = [f"[COMPONENT_{a}][COMPONENT_{b}] = hexagon_{a}_then_{b}" for a, b in pairs]
    files = {
        "components.h": f"#pragma once\n\nenum component {{\n    COMPONENT_none,\n{names}    COMPONENT_COUNT\n}};\n",
        "component_formulas.h": "".join(
            f"ALWAYS_INLINE bool compute_{each.name}({PARAMETERS}) "
            f"{{ {assignment(each.formula, quick=True)} return true; }}\n"
            f"COMPONENT({each.name}, compute_{each.name}, uop_next)\n"
            for each in components
            if each.formula
        ),
        "scalar_handlers.c": heading
        + fast_formulas(tables, components)
        + "".join(f"ALONE({each.name})\n" for each in components)
        + "".join(f"uop_handler hexagon_{a}_then_{b};\n" for a, b in pairs)
        + array("uop_handler *const hexagon_components[COMPONENT_COUNT]", alone)
        + array("uop_handler *const hexagon_superinstructions[COMPONENT_COUNT][COMPONENT_COUNT]", fused),
    }
    for shard in range(PAIR_SHARDS):
        lines = (f"SUPERINSTRUCTION({a}, {b})\n" for a, b in pairs[shard::PAIR_SHARDS])
        files[f"superinstructions_{shard}.c"] = heading + "".join(lines)
    return files


def main() -> None:
    folder = Path(sys.argv[1]) / "emu/hexagon"
    tables = Tables(list(read_formulas()))
    for name, text in opcodes_files(tables).items():
        write_if_changed(folder / "opcodes/scalar" / name, text)
    for name, text in interpreter_files(tables, list(read_superinstructions())).items():
        write_if_changed(folder / "interpreter" / name, text)


if __name__ == "__main__":
    main()
