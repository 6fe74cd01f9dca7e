"""Generates the scalar instructions' step tables, and instantiates their handlers, alone and in fused pairs."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from scripts.tables.files import ROOT, table_lines, write_if_changed
from scripts.tables.hexagon_rows import read_rows
from scripts.tables.hexagon_steps import NOWHERE, STATEMENT, Formula, Step, parse_formula, parse_steps
from scripts.tables.hexagon_table import read_opcodes

BINDINGS = ROOT / "emu/hexagon/opcodes/scalar/rows"
FREQUENT = ROOT / "emu/hexagon/interpreter/frequent.txt"
QUICK_FLOAT = ROOT / "semantics/vector/hexagon/quick_float.h"
HANDLER_SHARDS = 2  # as build.cmake lists them
PAIR_SHARDS = 4
MAX_INPUTS = 7
MAX_PLACES = 256


@dataclass(frozen=True)
class Frequent:
    name: str
    leads: bool
    follows: bool
    formula: Formula | None  # None if it is written by hand


def read_frequent() -> list[Frequent]:
    found = []
    for line in table_lines(FREQUENT):
        name, fusion, *statement = line.split(maxsplit=2)
        parts = STATEMENT.fullmatch(statement[0]) if statement else None
        formula = parse_formula(parts["to"], parts["op"], parts["body"])[0] if parts else None
        found.append(Frequent(name, fusion in ("first", "either"), fusion in ("second", "either"), formula))
    return found


def with_host_floats(formula: Formula) -> Formula:
    quick = set(re.findall(r"\bquick_(\w+)\(", QUICK_FLOAT.read_text()))
    text = re.sub(
        r"\bscalar_(\w+)", lambda call: f"quick_{call[1]}" if call[1] in quick else call[0], formula.expression
    )
    return Formula(formula.put, text)


class Tables:
    def __init__(self, frequent: list[Frequent]) -> None:
        self.frequent = {with_host_floats(each.formula): each.name for each in frequent if each.formula}
        self.handlers: dict[Formula | str, str] = {}
        self.quick: dict[Formula | str, Formula] = {}
        self.places = {NOWHERE: 0}
        self.steps: list[str] = []
        self.sequences: dict[tuple[str, ...], int] = {}
        self.opcodes: list[str] = []

    def numbers(self, places: list[str]) -> str:
        return ", ".join(str(self.places.setdefault(place, len(self.places))) for place in places or [NOWHERE])

    def handler_number(self, handler: Formula | str | None, opcode: str) -> int:
        if handler is None:
            return 0
        if handler not in self.handlers:
            name = handler if isinstance(handler, str) else f"{opcode}_{len(self.handlers)}"
            self.handlers[handler] = f"hexagon_{name}"
            if isinstance(handler, Formula) and (quick := with_host_floats(handler)) != handler:
                self.quick[handler] = quick
        return list(self.handlers).index(handler)

    def step_row(self, step: Step, opcode: str) -> str:
        if len(step.inputs) > MAX_INPUTS:
            raise ValueError(f"{opcode} reads more than {MAX_INPUTS} cells in one step")
        inputs = step.inputs + [NOWHERE] * (MAX_INPUTS - len(step.inputs)) + [step.condition]
        handler = self.handler_number(step.handler, opcode)
        cells = f"{{{self.numbers(step.outputs)}}}, {{{self.numbers(inputs)}}}"
        return f"{{STEP_{step.kind}, {step.element}, {step.flags}, {int(step.negated)}, {handler}, {cells}}}"

    def add(self, opcode: str, steps: list[Step]) -> None:
        rows = tuple(self.step_row(step, opcode) for step in steps)
        if rows not in self.sequences:
            self.sequences[rows] = len(self.steps)
            self.steps += rows
        self.opcodes.append(f"[HEX_{opcode}] = {{{self.sequences[rows]}, {len(rows)}, true}}")

    def handler_row(self, handler: Formula | str) -> str:
        name, quick = self.handlers[handler], self.quick.get(handler)
        formula = quick or handler
        frequent = self.frequent.get(formula, "none") if isinstance(formula, Formula) else "none"
        return f"{{{name}, {name}{'_quick' if quick else ''}, FREQUENT_{frequent}}}"

    def instances(self) -> dict[str, Formula]:
        plain = {name: handler for handler, name in self.handlers.items() if isinstance(handler, Formula)}
        return plain | {f"{self.handlers[handler]}_quick": quick for handler, quick in self.quick.items()}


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


def handlers_file(instances: list[tuple[str, Formula]]) -> str:
    lines = (f"SCALAR_HANDLER({name}, {formula.put}, {formula.expression})\n" for name, formula in instances)
    return '#include "emu/hexagon/opcodes/scalar/shapes.h"\n\n' + "".join(lines)


def frequent_files(frequent: list[Frequent]) -> dict[str, str]:
    names = "".join(f"    FREQUENT_{each.name},\n" for each in frequent)
    formulas = {each.name: with_host_floats(each.formula) for each in frequent if each.formula}
    bodies = "".join(f"COMPUTING({name}, {each.put}, {each.expression})\n" for name, each in formulas.items())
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
    opcodes = {opcode.name: opcode for opcode in read_opcodes()}
    frequent = read_frequent()
    tables = Tables(frequent)
    for name, row in read_rows(BINDINGS, opcodes).items():
        tables.add(name, parse_steps(opcodes[name], row))

    write_if_changed(folder / "opcodes/scalar/rows.c", rows_file(tables))
    instances = list(tables.instances().items())
    for shard in range(HANDLER_SHARDS):
        write_if_changed(folder / f"opcodes/scalar/handlers_{shard}.c", handlers_file(instances[shard::HANDLER_SHARDS]))
    for name, text in frequent_files(frequent).items():
        write_if_changed(folder / "interpreter" / name, text)


if __name__ == "__main__":
    main()
