"""Turns each HVX row into one instantiation of its shape for the reference, and one for the vector hosts."""

from scripts.tables.c_source import array, braces, c_file, c_string
from scripts.tables.files import write_outputs
from scripts.tables.hexagon_encodings import Operand
from scripts.tables.hvx_rows import Family, Row, Use, inputs_of, outputs_of, read_families

REFERENCE = "emu/hexagon/opcodes/hvx"
KERNELS = "emu/hexagon/interpreter/hvx"
COMPILE = "emu/hexagon/compile"
PAIRS = ("VV", "RR")
VECTORS = ("V", "VV", "Q")
EFFECTS = {
    "reads_hidden": "OP_READS_HIDDEN",
    "writes_hidden": "OP_WRITES_HIDDEN",
    "reads_memory": "IR_READS_MEMORY | IR_MAY_FAULT",
    "writes_memory": "IR_WRITES_MEMORY | IR_MAY_FAULT",
    "gathers": "IR_MERGES",
    "histogram": "IR_READS_ANY | IR_WRITES_ANY",
}
# What an expression gives, by its shape and its number of registers: in the reference, and on a vector host.
TYPES = {
    ("lanes", 1): ("uint32_t", "vec"),
    ("lanes", 2): ("struct ref_pair", "struct vec_pair"),
    ("whole", 1): ("vreg", "struct vec_register"),
    ("whole", 2): ("struct ref_registers", "struct vec_registers"),
    ("scalar", 1): ("uint32_t", "uint32_t"),
    ("serial", 0): ("void", "void"),
    ("memory", 0): ("bool", "bool"),
}


def registers_of(operands: list[Operand]) -> list[Operand]:
    """An operand for each of an operation's inputs or outputs."""
    return [each for each in operands for _ in range(2 if each.kind in PAIRS else 1)]


def has_variants(row: Row) -> bool:
    return row.shape in ("lanes", "whole") and row.opcode.predicate is None


def cached_result(row: Row) -> str:
    if len(row.results) != 1:
        return "CACHES_NOTHING"
    if row.results[0].kind == "VV":
        return "CACHES_PAIR"
    return "CACHES_LATEST_AND_ACCUMULATOR" if row.results[0].read else "CACHES_LATEST"


def accessor_of(row: Row, use: Use, is_vector: bool) -> str:
    """The stem of the function that fetches an operand."""
    if use.operand.kind not in VECTORS:
        return "doubleword" if use.operand.kind == "RR" else "word"
    if use.whole or row.shape == "whole":
        return "register" if is_vector and not use.whole else "address"
    if use.hidden:
        return "qfloat"
    return "pair" if use.operand.kind == "VV" and not use.half else "lane"


def position_of(row: Row, use: Use) -> int:
    return registers_of(inputs_of(row.opcode)).index(use.operand) + (use.half == "hi")


def results_of(row: Row) -> list[str]:
    """The output that each register of the expression's value goes to."""
    outputs = registers_of(outputs_of(row.opcode))
    return [str(index) for each in row.results for index, output in enumerate(outputs) if output == each]


def expression(row: Row, is_vector: bool) -> str:
    inputs = registers_of(inputs_of(row.opcode))

    def spell(use: Use) -> str:
        stem = accessor_of(row, use, is_vector)
        part = ", part" if stem in ("lane", "pair", "qfloat") else ""
        return f"{stem}_input(o, {position_of(row, use)}{part})"

    words = {
        "lane": "lane_index(part)",
        "thread": "o->t",
        "registers": "o->t->v",
        "loaded": f"address_input(o, {len(inputs)})",
        "vtmp": "vector_at(o->t, output_offset(o, 0))",
    }
    return row.spelled("" if row.shape == "memory" else "vec_" if is_vector else "ref_", spell, words)


def body(row: Row, is_vector: bool) -> list[str]:
    """The row's expression as a function, and the shape that makes a body of that."""
    name, shape, results = row.opcode.name, row.shape.upper(), results_of(row)
    if row.shape in ("modal", "qfloat"):
        kind = "qfloat_pair" if len(results) == 2 else "qfloat_part" if "writes_hidden" in row.flags else "float_part"
        parameters, arguments = ", int part, struct float_mode mode", [f"put_{kind}"]
    else:
        kind = TYPES[row.shape, len(results)][is_vector]
        parameters = ", int part" if row.shape == "lanes" else ""
        arguments = [cached_result(row)] if is_vector and row.shape in ("lanes", "whole") else []
        if len(results) == 2:
            shape, arguments = f"{shape}_2", arguments + results
    statement = f"{'' if kind == 'void' else 'return '}{expression(row, is_vector)};"
    return [
        f"ALWAYS_INLINE {kind} {name}_value(const struct operands *o, unsigned length{parameters}) {{ {statement} }}",
        f"HVX_{shape}({', '.join([name, *arguments])})",
    ]


def variants_of(row: Row) -> list[dict[int, str]]:
    """For each variant, the sources of the inputs that it takes from the cache. The last takes none."""
    inputs = registers_of(inputs_of(row.opcode))
    by_value = {inputs.index(use.operand) + half for use in row.uses if not use.whole for half in use.halves}
    vectors = sorted(index for index in by_value if inputs[index].kind in VECTORS)
    accumulators = [index for index in vectors if inputs[index].written and len(row.results) == 1]
    if accumulators:
        groups = [accumulators]
    else:
        groups = [[index, index + 1] for index in vectors if inputs[index : index + 2] == [inputs[index]] * 2]
    latest = [index for index in vectors if not (inputs[index].kind == "VV" and inputs[index].written)]
    kept = [dict(zip(group, ("FROM_ACCUMULATOR", "FROM_ACCUMULATOR_HIGH"), strict=False)) for group in groups]
    return [
        *kept,
        *({**each, index: "FROM_LATEST"} for each in [{}, *kept] for index in latest if index not in each),
        {},
    ]


def variant_handlers(row: Row) -> list[str]:
    name, outputs = row.opcode.name, len(registers_of(outputs_of(row.opcode)))
    definitions, entries = [f"HVX_VARIANT_BODY({name})"], []
    for number, variant in enumerate(variants_of(row)):
        sources = " | ".join(f"{source} << {index} * SOURCE_BITS" for index, source in variant.items()) or "0"
        guarded = "#if CACHES_ACCUMULATOR\n{}\n#endif" if "FROM_ACCUMULATOR" in variant.values() else "{}"
        handler = f"run_{name}_{number}"
        definitions.append(guarded.format(f"DEFINE_VARIANT({handler}, {sources}, {outputs}, {name}_continuing)"))
        fields = f"OPAQUE_VARIANT({handler}), {sources}, .is_last = {int(not variant)}, .is_packed = true"
        entries.append(guarded.format(f"{{{fields}}},"))
    return [*definitions, f"static const struct variant {name}_variants[] = {{", *entries, "};"]


def handlers(row: Row, is_vector: bool) -> list[str]:
    name = row.opcode.name
    return [
        f"HVX_HANDLER(run_{name}, {name}, VREG_BYTES)",
        *([f"HVX_HANDLER(run_short_{name}, {name}, SHORT_VECTOR_BYTES)"] if row.needs_length else []),
        *(variant_handlers(row) if is_vector and has_variants(row) else []),
    ]


def entry(row: Row, is_vector: bool) -> str:
    name = row.opcode.name
    plain = f"{{run_{name}, run_{'short_' if row.needs_length else ''}{name}}}"
    variants = f"{{{name}_variants, {cached_result(row)}}}" if has_variants(row) else "{0}"
    return braces(plain, variants) if is_vector else plain


def table_name(family: Family, is_vector: bool) -> str:
    return f"HOST_NAME(hvx_{family.name})" if is_vector else f"hvx_{family.name}_reference"


def table(family: Family, is_vector: bool) -> str:
    return f"const struct {'hvx_kernel' if is_vector else 'hvx_handlers'} {table_name(family, is_vector)}[]"


def family_source(family: Family, is_vector: bool) -> str:
    shapes = "emu/hexagon/interpreter/hvx_shapes.h" if is_vector else f"{REFERENCE}/reference_shapes.h"
    lines = [
        '#pragma GCC diagnostic ignored "-Wunused-parameter"',
        *(line for row in family.rows for line in (*body(row, is_vector), *handlers(row, is_vector))),
        array(table(family, is_vector), (entry(row, is_vector) for row in family.rows)),
    ]
    return c_file([shapes, *family.headers["vector" if is_vector else "reference"]], lines)


def family_list(declaration: str, families: list[Family], is_vector: bool) -> list[str]:
    listed = {number: each for number, each in enumerate(families) if each.headers["vector"] or not is_vector}
    return [
        *(f"extern {table(each, is_vector)};" for each in listed.values()),
        array(declaration, (f"[{number}] = {table_name(each, is_vector)}" for number, each in listed.items())),
    ]


def row_list(families: list[Family]) -> str:
    lines = []
    for number, family in enumerate(families):
        for index, row in enumerate(family.rows):
            effects = " | ".join(EFFECTS[flag] for flag in row.flags if flag != "approximate") or "0"
            facts = f"true, {int(bool(family.headers['vector']))}, {int('approximate' in row.flags)}"
            lines.append(f"[HEX_{row.opcode.name}] = {braces(facts, number, index, effects)}")
    return array("const struct hvx_row hvx_rows[HEX_OPCODE_COUNT]", lines)


def row_text(row: Row) -> str:
    """An initialiser of struct row_text."""
    mode = f"float_mode_at(t, version, {'true' if row.shape == 'modal' else 'is_extended'})"
    words = {"lane": "lane_numbers(part)", "mode": mode}
    text = row.spelled("vec_", lambda use: f"${accessor_of(row, use, True)[0]}{position_of(row, use)}", words)
    shape = "qfloats" if "writes_hidden" in row.flags else "lanes" if row.shape in ("modal", "qfloat") else row.shape
    uses_qfloats = not {"reads_hidden", "writes_hidden"}.isdisjoint(row.flags)
    return braces(c_string(text), f"ROW_GIVES_{shape.upper()}", int(uses_qfloats), braces(*results_of(row)))


def row_texts(families: list[Family]) -> str:
    rows = (row for family in families if family.headers["vector"] for row in family.rows)
    texts = (f"[HEX_{row.opcode.name}] = {row_text(row)}" for row in rows)
    return array("const struct row_text hvx_row_texts[HEX_OPCODE_COUNT]", texts)


def main() -> None:
    families = read_families()
    references = family_list("const struct hvx_handlers *const hvx_reference_families[]", families, is_vector=False)
    kernels = family_list("static const struct hvx_kernel *const kernel_families[]", families, is_vector=True)
    files = {
        f"{REFERENCE}/rows.c": c_file([f"{REFERENCE}/rows.h"], [*references, row_list(families)]),
        f"{KERNELS}/families.h": c_file([], kernels),
        f"{COMPILE}/row_texts.c": c_file([f"{COMPILE}/texts.h"], [row_texts(families)]),
    }
    for family in families:
        files[f"{REFERENCE}/{family.name}_reference.c"] = family_source(family, is_vector=False)
        files[f"{KERNELS}/{family.name}.c"] = family_source(family, is_vector=True) if family.headers["vector"] else ""
    write_outputs(files)


if __name__ == "__main__":
    main()
