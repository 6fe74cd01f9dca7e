"""Writes each AMDGPU row as a struct binding, with its reference, and the tables that find it by opcode."""

from scripts.tables.amdgpu_meanings import opcode_names, usual_meanings
from scripts.tables.amdgpu_rows import EFFECTS, FIELDS, IMPLICIT, WIDTHS, Binding, Table, read_tables
from scripts.tables.c_source import Definitions, array, array_of_arrays, bit_set, braces, c_file
from scripts.tables.files import write_outputs

FOLDER = "emu/amdgpu/opcodes"
GENERATOR_FLAGS = {"modal", "fast", *EFFECTS, *IMPLICIT}  # these are no BINDING_ flags
FIELD_VALUES = {name: f"call->operation->{name}" for name in FIELDS}
FIELD_VALUES |= {"lane": "call->first_lane + lane->number", "signedness": "signedness_of(call->operation)"}


def reference_call(binding: Binding) -> str:
    sources = [
        f"({'bool' if name == 'mask' else f'uint{WIDTHS[name]}_t'})call->src[{i}].of[lane->number]"
        for i, name in enumerate(binding.sources)
    ]
    mode = "call->mode" if binding.has_floats or "modal" in binding.flags else None
    call = f"ref_{binding.semantic}({binding.arguments(sources, FIELD_VALUES, '&lane->flag', mode)})"
    return f"lane->{'result' if binding.value_type else 'flag'} = {call};"


def c_flags(binding: Binding) -> str:
    flags = {flag.replace("=", "_") for flag in binding.flags - GENERATOR_FLAGS}
    implied = {
        "mixed": "mixed_bf16" in flags,
        "has_clamped": bool(binding.clamped),
        "out_of_scope": binding.shape == "refused",
        "signedness": "signedness" in binding.parameters,
        "serial": binding.shape == "call" and "fast" not in binding.flags,
    }
    flags |= {flag for flag, holds in implied.items() if holds}
    return bit_set("BINDING_", flags)


def c_effects(binding: Binding) -> str:
    flags = sorted(binding.flags | ({"uses=mode"} if binding.has_floats or "modal" in binding.flags else set()))
    members = {"effects": [EFFECTS[flag] for flag in flags if flag in EFFECTS], "uses": [], "defs": []}
    for kind, _, name in (flag.partition("=") for flag in flags if flag in IMPLICIT):
        members[kind].append(f"1 << IMPLICIT_{name.upper()}")
    return ", ".join(f".{member} = {' | '.join(bits) or 0}" for member, bits in members.items())


def reference_entry(binding: Binding, definitions: Definitions) -> str:
    if binding.shape == "nothing":
        return ".shape = SHAPE_NOTHING"
    if binding.shape == "refused":
        return ".shape = SHAPE_UNSUPPORTED"
    if binding.shape == "memory":
        fields = "".join(f", .{field}" if "=" in field else f", .{field} = true" for field in binding.memory)
        return f".shape = SHAPE_MEMORY, .memory = {{.action = ACTION_{binding.semantic.upper()}{fields}}}"
    if binding.shape == "call":
        return f".shape = SHAPE_CALL, .execute = execute_{binding.semantic}"
    inlining = "" if binding.is_scalar else "__attribute__((flatten)) "  # so that formats are constants
    one = definitions.add(
        f"lane_{binding.semantic}",
        f"static inline void @(const struct lane_call *call, struct lane *lane) {{ {reference_call(binding)} }}",
    )
    name = definitions.add(
        f"every_{one}",
        f"{inlining}static void @(struct lane_call *call) {{ for_wanted_lanes(call, {one}); }}",
    )
    sources = ", ".join(f"LANE_{source.upper()}" for source in binding.sources)
    return (
        f".shape = SHAPE_{'SCALAR' if binding.is_scalar else 'VECTOR'}, .semantic = {name}, "
        f".result = LANE_{(binding.value_type or 'none').upper()}, .has_flag = {int('mask' in binding.results)}, "
        f".source_count = {len(binding.sources)}, .sources = {{{sources}}}"
    )


def reference_file(table: Table, number: int) -> str:
    definitions = Definitions()
    rows = [
        f"{{{reference_entry(binding, definitions)}, .flags = {c_flags(binding)}, "
        f"{c_effects(binding)}, .table = {number}, .index = {i}}}"
        for i, binding in enumerate(table.bindings)
    ]
    bindings = array(f"const struct binding amdgpu_{table.name}_bindings[]", rows)
    headers = [f"{FOLDER}/binding.h", f"{FOLDER}/effects.h", *table.headers("reference")]
    return c_file(headers, [*definitions.lines(), bindings])


def index_file(tables: list[Table]) -> str:
    places: dict[str, str] = {}
    for number, table in enumerate(tables, 1):
        for i, binding in enumerate(table.bindings):
            for opcode in binding.opcodes:
                places.setdefault(opcode, braces(number, i))
    names = ["amdgpu_no_binding", *(f"amdgpu_{table.name}_bindings" for table in tables)]
    rows = (f"[OP_{name.upper()}] = {places.get(usual_meanings()[name], braces())}" for name in opcode_names())
    lines = [
        array_of_arrays("const struct binding", "amdgpu_binding_tables", names),
        "const struct binding amdgpu_no_binding[] = {{.shape = SHAPE_UNSUPPORTED}};",
        array("const struct binding_place amdgpu_binding_places[AMDGPU_OPCODE_COUNT]", rows),
    ]
    return c_file([f"{FOLDER}/binding.h", "isa/amdgpu/opcodes.h"], lines)


def translation_file(tables: list[Table]) -> str:
    calls = [binding for table in tables for binding in table.bindings if "fast" in binding.flags]
    rows = (f"[OP_{opcode.upper()}] = translate_{call.semantic}" for call in calls for opcode in call.opcodes)
    translations = array("translation *const amdgpu_translations[AMDGPU_OPCODE_COUNT]", rows)
    return c_file(["emu/amdgpu/translate/builder.h"], [translations])


def main() -> None:
    tables = read_tables()
    write_outputs(
        {
            f"{FOLDER}/rows/index.c": index_file(tables),
            **{f"{FOLDER}/rows/{table.name}.c": reference_file(table, i) for i, table in enumerate(tables)},
            "emu/amdgpu/translate/rows.c": translation_file(tables),
        }
    )


if __name__ == "__main__":
    main()
