"""Writes how the compiled tier calls each lanewise AMDGPU row's kernel, and a header that has all those kernels."""

from scripts.tables.amdgpu_rows import Binding, read_tables
from scripts.tables.c_source import array, braces, c_file, enum
from scripts.tables.files import write_outputs

FOLDER = "emu/amdgpu/compile"
FIELD_LETTERS = {"truth_table": "t", "byte_select": "b", "op_sel": "o", "signedness": "n", "lane": "l"}
LOGIC = ("move", "not", "and", "or", "xor", "nand", "nor", "xnor", "and_not", "or_not")


def has_kernel(binding: Binding) -> bool:
    return binding.is_lanewise and "serial" not in binding.flags


def enumerator(binding: Binding) -> str:
    return "KERNEL_" + binding.kernel.removeprefix("vec_").upper()


def entry(binding: Binding) -> str:
    if not has_kernel(binding):
        return braces()
    sources = ["s"] * len(binding.sources)
    letters = binding.arguments(sources, FIELD_LETTERS, "f", "m" if "modal" in binding.flags else None)
    name, _, width = binding.semantic.rpartition("_")
    logic = name if name in LOGIC and width in ("b32", "b64") else "none"
    parameters = letters.replace(", ", "")
    return braces(enumerator(binding), f'"{binding.kernel}"', f'"{parameters}"', f"LOGIC_{logic.upper()}")


def main() -> None:
    tables = read_tables()
    names = [f"{table.name}_expressions" for table in tables]
    lines = [
        array(f"static const struct expression {name}[]", map(entry, table.bindings))
        for name, table in zip(names, tables, strict=True)
    ]
    index = array("const struct expression *const amdgpu_expression_tables[]", names)
    kernels = sorted({enumerator(binding) for table in tables for binding in table.bindings if has_kernel(binding)})
    write_outputs(
        {
            f"{FOLDER}/kernel_names.h": c_file([], ["#pragma once", enum("kernel", ["NO_KERNEL", *kernels])]),
            f"{FOLDER}/expressions.c": c_file([f"{FOLDER}/expressions.h"], [*lines, index]),
            f"{FOLDER}/kernels.h": c_file([header for table in tables for header in table.headers("vector")], []),
        }
    )


if __name__ == "__main__":
    main()
