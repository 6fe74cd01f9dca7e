"""Writes the handlers that run each lanewise AMDGPU row's kernel, to be compiled once for each vector host."""

from itertools import combinations

from scripts.tables.amdgpu_rows import FIELDS, WIDTHS, Binding, Table, read_tables
from scripts.tables.c_source import Definitions, array, array_of_arrays, braces, c_file
from scripts.tables.files import write_outputs

FOLDER = "emu/amdgpu/interpreter"
FIELD_VALUES = {name: f"at->fields.{name}" for name in FIELDS} | {"lane": "wave_lane_numbers(at)"}
VARIANTS = {"plain": 0, "signed": 1, "flushing": 2, "unflagged": 3}  # as in enum variant


def source_width(binding: Binding, name: str) -> int:
    """As a handler reads it: the two halves of a packed operation are one value."""
    return 32 if "packed" in binding.flags else WIDTHS[name]


def source_access(binding: Binding, i: int, scalars: int, variant: str) -> str:
    name = binding.sources[i]
    if name == "mask":
        return f"{'row' if binding.is_scalar else 'lane'}_flags(at, {i})"
    if binding.is_scalar or "hot" not in binding.flags:
        place = "row" if binding.is_scalar else "either"
    else:
        place = "scalar" if scalars >> i & 1 else "vgpr"
    value = f"{place}{source_width(binding, name)}(at, {i})"
    if variant in ("signed", "flushing"):
        value = f"signed{WIDTHS[name]}(at, {i}, {value})"
    return f"vec_flush_f32({value})" if variant == "flushing" else value


def kernel_call(binding: Binding, scalars: int = 0, variant: str = "plain") -> str:
    """The body of a handler; bit N of `scalars` is set if source N comes from a row."""
    sources = [source_access(binding, i, scalars, variant) for i in range(len(binding.sources))]
    values = binding.arguments(sources, FIELD_VALUES, "&at->flag", "at->mode" if "modal" in binding.flags else None)
    call = f"{binding.kernel}({values})"
    put_flag = "put_row_flag" if binding.is_scalar else "put_flag"
    if not binding.value_type:
        return f"{put_flag}(at, {call})"
    width = source_width(binding, binding.value_type)
    if "nonzero" in binding.flags:
        call = f"tested{width}(at, {call})"
    if variant == "flushing" and binding.value_type == "f32":
        call = (
            f"vec_flushed_{binding.semantic}({values})" if "underflows" in binding.flags else f"vec_flush_f32({call})"
        )
    put = f"put{'_row' * binding.is_scalar}{width}(at, {call})"
    return f"({put}, {put_flag}(at, at->flag))" if "mask" in binding.results and variant != "unflagged" else put


def variants_of(binding: Binding) -> list[str]:
    if len(binding.results) == 2:
        return ["plain", "unflagged"]
    if set(binding.sources) == {"f64"}:
        return ["plain", "signed"]
    is_f32 = set(binding.sources) == {"f32"} and not binding.flags & {"mixed", "mixed=bf16", "unflushed"}
    return ["plain", "signed", "flushing"] if is_f32 else ["plain"]


def hot_handlers(binding: Binding, definitions: Definitions) -> dict[int, str]:
    """One for each variant and each set of at most two scalar sources; with signs or flushing, of at most one."""
    eligible = [i for i, name in enumerate(binding.sources) if name not in ("mask", "old", "old64")]
    handlers = {}
    for variant in variants_of(binding):
        has_plain_loop = variant in ("plain", "unflagged")
        for chosen in (c for size in range(3 if has_plain_loop else 2) for c in combinations(eligible, size)):
            if variant == "signed" and len(chosen) == len(eligible):
                continue  # signs are folded only into vectors, and few of those then turn out to be copies of scalars
            scalars = sum(1 << i for i in chosen)
            dwords = sum((3 if WIDTHS[binding.sources[i]] == 64 else 1) << 2 * i for i in chosen)
            places = "".join("s" if i in chosen else "v" for i in eligible)
            macro = "HOT_HANDLER" if has_plain_loop else "VARIANT_HANDLER"
            handlers[VARIANTS[variant] << len(binding.sources) | scalars] = definitions.add(
                f"{binding.semantic}_{places}_{variant}",
                f"{macro}(@, {dwords}, {kernel_call(binding, scalars, variant)})",
            )
    return handlers


def vector_entry(binding: Binding, definitions: Definitions) -> str:
    if not binding.is_lanewise or "serial" in binding.flags:
        return ".handlers = NULL"
    if "hot" in binding.flags:
        size, handlers = (max(VARIANTS.values()) + 1) << len(binding.sources), hot_handlers(binding, definitions)
    else:
        kind = "scalar" if binding.is_scalar else "vector"
        definition = f"{kind.upper()}_HANDLER(@, {kernel_call(binding)})"
        size, handlers = 1, {0: definitions.add(f"{binding.semantic}_{kind}", definition)}
    listed = ", ".join(f"[{index}] = {name}" for index, name in handlers.items())
    table = f"static uop_handler *const @[{size}] = {{{listed}}};"
    return f".handlers = {definitions.add(f'{binding.semantic}_handlers', table)}"


def table_name(table: Table) -> str:
    return f"HOST_NAME(amdgpu_{table.name}_kernels)"


def vector_file(table: Table) -> str:
    definitions = Definitions()
    rows = [braces(vector_entry(binding, definitions)) for binding in table.bindings]
    header = f"{FOLDER}/lanewise.h" if definitions.names else f"{FOLDER}/host_interpreter.h"
    kernels = array(f"const struct kernels {table_name(table)}[]", rows)
    return c_file([header, *table.headers("vector")], [*definitions.lines(), kernels])


def main() -> None:
    tables = read_tables()
    index = array_of_arrays("const struct kernels", "HOST_NAME(amdgpu_kernel_tables)", list(map(table_name, tables)))
    files = {f"{FOLDER}/rows/{table.name}.c": vector_file(table) for table in tables}
    write_outputs({f"{FOLDER}/rows/index.c": c_file([f"{FOLDER}/host_interpreter.h"], [index]), **files})


if __name__ == "__main__":
    main()
