"""Generates the scalar instructions' step tables, and instantiates their handlers, alone and in fused pairs."""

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
MAX_PLACES = 256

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
STEP_KINDS = {"copy": "COPY_VECTOR", "check": "COMPUTE", "write": "COMPUTE"}
STEP_FLAGS = {"check": "BINDING_READS_MEMORY", "write": "BINDING_WRITES_MEMORY"}
NOWHERE = "{PLACE_NONE}"


def place_of(value: Value | None, opcode: Opcode) -> str:
    """An initialiser of struct place."""
    if not value:
        return NOWHERE
    name, is_new = value.name, int(value.is_new)
    if name.startswith("#") or name == "SIZE":
        return f"{{PLACE_LITERAL, 0, 0, {opcode.size if name == 'SIZE' else int(name[1:], 0) % 2**32}u}}"
    if name in TEMPORARIES:
        return f"{{PLACE_TEMPORARY, 1, 0, {TEMPORARIES.index(name)}}}"
    if name in IMPLIED:
        return f"{{PLACE_CIRCULAR_START, 0, 0, {value.operand}}}" if name == "CS" else f"{{PLACE_{name}}}"
    if value.operand is None:
        return f"{{PLACE_CELL, {is_new}, 0, CELL_OF({CELLS[f'{name}.{value.half}' if value.half else name]})}}"
    kind = "VECTORS" if value.counts_vectors else "OPERAND"
    return f"{{PLACE_{kind}, {is_new}, {int(value.half == 'hi')}, {value.operand}}}"


def padded(values: list[Value], count: int) -> list[Value | None]:
    return [*values, *[None] * (count - len(values))]


def cells_of(statement: Statement) -> tuple[list[Value | None], list[Value | None]]:
    """Outputs and inputs. Those of an access are in the order of enum access_output and enum access_input."""
    if not (address := statement.address):
        return padded(statement.outputs, 1), padded(statement.inputs, MAX_INPUTS)
    outputs = [*padded(statement.outputs, 2), address.base if address.increment else None]
    data = padded(statement.inputs, 2)
    return outputs, [address.base, address.index or Value("#0"), *data, address.increment, address.shift, None]


def formula_arguments(formula: Formula, *, quick: bool) -> str:
    """The function that puts the result, and the expression."""

    def spell(term: Input | Function | str) -> str:
        if isinstance(term, Input):
            return f"{'pair' if term.is_pair else 'word'}_in(t, u, {term.position})"
        if isinstance(term, Function):
            is_quick = quick and formula.has_quick_form and term is formula.terms[0]
            return f"{'quick' if is_quick else 'scalar'}_{term.name}"
        return "status_of(t)" if term == "usr" else term

    return f"{'put_pair' if formula.gives_pair else 'put_word'}, {''.join(map(spell, formula.terms))}"


class Tables:
    def __init__(self, frequent: list[Superinstruction]) -> None:
        self.frequent: dict[Formula | str, str] = {each.formula: each.name for each in frequent if each.formula}
        self.handlers: dict[Formula | str, str] = {}
        self.places = {NOWHERE: 0}
        self.steps: list[str] = []
        self.sequences: dict[tuple[str, ...], int] = {}
        self.opcodes: list[str] = []

    def numbers(self, values: list[Value | None], opcode: Opcode) -> str:
        return ", ".join(str(self.places.setdefault(place_of(value, opcode), len(self.places))) for value in values)

    def handler_number(self, statement: Statement, opcode: Opcode) -> int:
        if not (handler := statement.formula or statement.handler):
            return 0
        self.handlers.setdefault(handler, f"hexagon_{statement.handler or f'{opcode.name}_{len(self.handlers)}'}")
        return list(self.handlers).index(handler)

    def step_row(self, statement: Statement, opcode: Opcode) -> str:
        outputs, inputs = cells_of(statement)
        if len(inputs) > MAX_INPUTS:
            sys.exit(f"{opcode.name} reads more than {MAX_INPUTS} cells in one step")
        fields = [
            f"STEP_{STEP_KINDS.get(statement.action, statement.action.upper())}",
            f"ELEMENT_{statement.element}" if statement.element else "0",
            STEP_FLAGS.get(statement.action, "0"),
            str(int(statement.negated)),
            str(self.handler_number(statement, opcode)),
            f"{{{self.numbers(outputs, opcode)}}}",
            f"{{{self.numbers([*inputs, statement.condition], opcode)}}}",
        ]
        return f"{{{', '.join(fields)}}}"

    def add(self, opcode: Opcode, statements: list[Statement]) -> None:
        rows = tuple(self.step_row(statement, opcode) for statement in statements)
        if rows not in self.sequences:
            self.sequences[rows] = len(self.steps)
            self.steps += rows
        self.opcodes.append(f"[HEX_{opcode.name}] = {{{self.sequences[rows]}, {len(rows)}, true}}")

    def handler_row(self, handler: Formula | str) -> str:
        name = self.handlers[handler]
        fast = f"{name}_quick" if isinstance(handler, Formula) and handler.has_quick_form else name
        return f"{{{name}, {fast}, FREQUENT_{self.frequent.get(handler, 'none')}}}"

    def instances(self) -> dict[str, str]:
        formulas = {name: handler for handler, name in self.handlers.items() if isinstance(handler, Formula)}
        return {name: formula_arguments(each, quick=False) for name, each in formulas.items()} | {
            f"{name}_quick": formula_arguments(each, quick=True)
            for name, each in formulas.items()
            if each.has_quick_form
        }


def array(declaration: str, rows: list[str]) -> str:
    return f"\n{declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def rows_file(tables: Tables) -> str:
    assert len(tables.places) <= MAX_PLACES
    return (
        '#include "emu/hexagon/opcodes/scalar/rows.h"\n#include "emu/hexagon/opcodes/scalar/special.h"\n\n'
        + "".join(f"uop_handler {name};\n" for name in tables.instances())
        + array("const struct scalar_handler hexagon_scalar_handlers[]", list(map(tables.handler_row, tables.handlers)))
        + array("const struct place hexagon_places[]", list(tables.places))
        + array("const struct step_row hexagon_step_rows[]", tables.steps)
        + array("const struct opcode_row hexagon_opcode_rows[HEX_OPCODE_COUNT]", tables.opcodes)
    )


def handlers_file(instances: list[tuple[str, str]]) -> str:
    lines = (f"SCALAR_HANDLER({name}, {arguments})\n" for name, arguments in instances)
    return '#include "emu/hexagon/opcodes/scalar/shapes.h"\n\n' + "".join(lines)


def frequent_files(frequent: list[Superinstruction]) -> dict[str, str]:
    names = "".join(f"    FREQUENT_{each.name},\n" for each in frequent)
    formulas = {each.name: formula_arguments(each.formula, quick=True) for each in frequent if each.formula}
    bodies = "".join(f"COMPUTING({name}, {each})\n" for name, each in formulas.items())
    pairs = [(a.name, b.name) for a in frequent if a.leads for b in frequent if b.follows]
    heading = '#include "emu/hexagon/interpreter/frequent.h"\n\n'
    alone = [f"[FREQUENT_{each.name}] = alone_{each.name}" for each in frequent]
    fused = [f"[FREQUENT_{a}][FREQUENT_{b}] = hexagon_{a}_then_{b}" for a, b in pairs]
    files = {
        "frequent_names.h": f"#pragma once\n\nenum frequent {{\n    FREQUENT_none,\n{names}    FREQUENT_COUNT\n}};\n",
        "frequent_formulas.h": bodies,
        "frequent_table.c": heading
        + "".join(f"ALONE({each.name})\n" for each in frequent)
        + "".join(f"uop_handler hexagon_{a}_then_{b};\n" for a, b in pairs)
        + array("uop_handler *const hexagon_alone[FREQUENT_COUNT]", alone)
        + array("uop_handler *const hexagon_fused[FREQUENT_COUNT][FREQUENT_COUNT]", fused),
    }
    for shard in range(PAIR_SHARDS):
        files[f"fused_{shard}.c"] = heading + "".join(f"FUSED({a}, {b})\n" for a, b in pairs[shard::PAIR_SHARDS])
    return files


def main() -> None:
    folder = Path(sys.argv[1]) / "emu/hexagon"
    frequent = list(read_superinstructions())
    tables = Tables(frequent)
    for opcode, statements in read_formulas():
        tables.add(opcode, statements)

    write_if_changed(folder / "opcodes/scalar/rows.c", rows_file(tables))
    instances = list(tables.instances().items())
    for shard in range(HANDLER_SHARDS):
        write_if_changed(folder / f"opcodes/scalar/handlers_{shard}.c", handlers_file(instances[shard::HANDLER_SHARDS]))
    for name, text in frequent_files(frequent).items():
        write_if_changed(folder / "interpreter" / name, text)


if __name__ == "__main__":
    main()
