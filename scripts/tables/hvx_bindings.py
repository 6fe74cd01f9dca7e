"""Turns each HVX binding row into one instantiation of its shape for the reference, and one for the vector hosts."""

import sys
from pathlib import Path

from scripts.tables.files import write_if_changed
from scripts.tables.hexagon_encodings import Operand
from scripts.tables.hvx_rows import Family, Row, Use, inputs_of, outputs_of, read_families

FOLDER = "emu/hexagon/opcodes/hvx"
PAIRS = ("VV", "RR")
VECTORS = ("V", "VV", "Q")


def cells_of(operands: list[Operand]) -> list[Operand]:
    """An operand for each cell of a micro-op's `in` or `out`."""
    return [each for each in operands for _ in range(2 if each.kind in PAIRS else 1)]


def is_forwarding(row: Row, is_vector: bool) -> bool:
    return is_vector and row.shape in ("lanes", "whole")


def holding_of(row: Row) -> str:
    if len(row.results) != 1:
        return "HOLDS_NOTHING"
    if row.results[0].kind == "VV":
        return "HOLDS_PAIR"
    return "HOLDS_LATEST_AND_ACCUMULATOR" if row.results[0].read else "HOLDS_LATEST"


def accessor_of(row: Row, use: Use) -> str:
    """The stem of the function that fetches an operand."""
    if use.operand.kind not in VECTORS:
        return "doubleword" if use.operand.kind == "RR" else "word"
    if use.whole or row.shape == "whole":
        return "address" if use.whole else "register"
    if use.hidden:
        return "qfloat"
    return "pair" if use.operand.kind == "VV" and not use.half else "lane"


def body(row: Row, is_vector: bool) -> str:
    inputs, outputs = cells_of(inputs_of(row.opcode)), cells_of(outputs_of(row.opcode))

    def spell(use: Use) -> str:
        stem = accessor_of(row, use)
        place = f"{inputs.index(use.operand) + (use.half == 'hi')}{', i' if stem in ('lane', 'pair', 'qfloat') else ''}"
        if is_forwarding(row, is_vector):
            return f"{stem}_flowing(flow, {place})"
        return f"{stem.replace('address', 'register')}_input(t, u, {place})"

    words = {
        "lane": "lane_index(i)",
        "length": "length",
        "mode": "mode",
        "thread": "t",
        "registers": "t->v",
        "loaded": f"register_input(t, u, {len(inputs)})",
        "vtmp": "vector_at(t, u->out[0])",
    }
    expression = row.spelled("" if row.shape == "memory" else "vec_" if is_vector else "ref_", spell, words)
    results = [str(cell) for each in row.results for cell, output in enumerate(outputs) if output == each]
    is_double = len(results) == 2
    holding = [holding_of(row)] if is_forwarding(row, is_vector) else []
    arguments = [row.opcode.name, *holding, *(results if is_double else []), expression]
    return f"HVX_{row.shape.upper()}{'_2' if is_double else ''}({', '.join(arguments)})"


def forms_of(row: Row) -> list[dict[int, str]]:
    """For each form, the sources of the inputs that it takes from what is held."""
    inputs = cells_of(inputs_of(row.opcode))
    by_value = {inputs.index(use.operand) + half for use in row.uses if not use.whole for half in use.halves}
    vectors = sorted(cell for cell in by_value if inputs[cell].kind in VECTORS)
    accumulators = [cell for cell in vectors if inputs[cell].written and len(row.results) == 1]
    if accumulators:
        groups = [accumulators]
    else:
        groups = [[cell, cell + 1] for cell in vectors if inputs[cell : cell + 2] == [inputs[cell]] * 2]
    latest = [cell for cell in vectors if not (inputs[cell].kind == "VV" and inputs[cell].written)]
    held = [{}, *(dict(zip(group, ("FROM_ACCUMULATOR", "FROM_ACCUMULATOR_HIGH"), strict=False)) for group in groups)]
    return [*held, *({**form, cell: "FROM_LATEST"} for form in held for cell in latest if cell not in form)]


def forwarding_handlers(row: Row) -> list[str]:
    name = row.opcode.name
    outputs = len(cells_of(outputs_of(row.opcode)))
    definitions, entries = [f"HVX_ON_ANY_CPU(run_{name}, {name}, VREG_BYTES)"], []
    for number, form in enumerate(forms_of(row)):
        sources = " | ".join(f"{source} << {cell} * SOURCE_BITS" for cell, source in form.items()) or "0"
        guarded = "WITH_ACCUMULATOR({})" if "FROM_ACCUMULATOR" in form.values() else "{}"
        definitions.append(guarded.format(f"HVX_FORM(run_{name}_{number}, {name}, {outputs}, {sources})"))
        entries.append(guarded.format(f"{{AS_HANDLER(run_{name}_{number}), {sources}}},"))
    if row.needs_length:
        definitions.append(f"HVX_ON_ANY_CPU(run_short_{name}, {name}, SHORT_VECTOR_BYTES)")
    return [*definitions, f"static const struct form forms_{name}[] = {{", *entries, "{0}};"]


def handlers(row: Row, is_vector: bool) -> list[str]:
    if is_forwarding(row, is_vector):
        return forwarding_handlers(row)
    return [f"HVX_{'HANDLER_PER_LENGTH' if row.needs_length else 'HANDLER'}({row.opcode.name})"]


def entry(row: Row, is_vector: bool) -> str:
    name = row.opcode.name
    run = f"run_{name}"
    short = f"run_short_{name}" if row.needs_length else run
    if is_forwarding(row, is_vector):
        return f"    {{AS_HANDLER({run}), AS_HANDLER({short}), forms_{name}}},"
    return f"    {{{run}, {short}, NULL}},"


def place(family: Family, index: int) -> str:
    row = family.rows[index]
    flags = [*row.flags, *(["vectorised"] if family.headers["vector"] else [])]
    spelled = " | ".join(f"BINDING_{flag.upper()}" for flag in flags) or "0"
    return f"    [HEX_{row.opcode.name}] = {{HVX_FAMILY_{family.name}, {index}, {holding_of(row)}, {spelled}}},"


def source(includes: list[str], lines: list[str]) -> str:
    return "\n".join([*(f'#include "{each}"' for each in includes), *lines, ""])


def family_source(family: Family, is_vector: bool) -> str:
    shapes = "emu/hexagon/interpreter/hvx_shapes.h" if is_vector else f"{FOLDER}/reference_shapes.h"
    table = f"HOST_NAME(hvx_{family.name})" if is_vector else f"hvx_{family.name}_scalar"
    lines = [
        *(line for row in family.rows for line in (body(row, is_vector), *handlers(row, is_vector))),
        f"const struct hvx_handlers {table}[] = {{",
        *(entry(row, is_vector) for row in family.rows),
        "};",
    ]
    return source([shapes, *family.headers["vector" if is_vector else "reference"]], lines)


def family_list(families: list[Family]) -> str:
    names = ["NONE", *(each.name for each in families), "COUNT"]
    lines = [
        f"enum hvx_family {{ {', '.join(f'HVX_FAMILY_{name}' for name in names)} }};",
        "#define HVX_FAMILIES(X, host)" + "".join(f" X({each.name}, host)" for each in families),
        "#define HVX_VECTOR_FAMILIES(X, host)"
        + "".join(f" X({each.name}, host)" for each in families if each.headers["vector"]),
        "static const struct hvx_place hvx_places[HEX_OPCODE_COUNT] = {",
        *(place(each, index) for each in families for index in range(len(each.rows))),
        "};",
    ]
    return source([], lines)


def main(folder: Path) -> None:
    families = read_families()
    write_if_changed(folder / FOLDER / "families.h", family_list(families))
    for family in families:
        write_if_changed(folder / FOLDER / f"{family.name}_reference.c", family_source(family, is_vector=False))
        kernels = family_source(family, is_vector=True) if family.headers["vector"] else "/* No kernels. */\n"
        write_if_changed(folder / f"emu/hexagon/interpreter/hvx/{family.name}.c", kernels)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
