"""Turns Hexagon's encodings and itineraries into C tables."""

import re
from itertools import accumulate, product

from scripts.tables.c_source import array, bit_set, braces, c_file, enum
from scripts.tables.files import read_lines, write_outputs
from scripts.tables.hexagon_encodings import (
    ITINERARIES,
    OPERAND,
    VERSIONS,
    Opcode,
    Operand,
    parse_operand,
    read_opcodes,
)
from scripts.tables.hexagon_index import GROUPS, Index

RESOURCES = {
    "slot1": ["SLOT1"],
    "xlane": ["UNIT_XLANE"],
    "shift": ["UNIT_SHIFT"],
    "mpy0": ["UNIT_MPY0"],
    "mpy1": ["UNIT_MPY1"],
    "ld": ["UNIT_LOAD"],
    "st": ["UNIT_STORE"],
    "zw": ["UNIT_Z"],
    "xlane_shift": ["UNIT_XLANE", "UNIT_SHIFT"],
    "mpy01": ["UNIT_MPY0", "UNIT_MPY1"],
    "all": ["UNIT_XLANE", "UNIT_SHIFT", "UNIT_MPY0", "UNIT_MPY1"],
    "all_but_memory": ["UNIT_XLANE", "UNIT_SHIFT", "UNIT_MPY0", "UNIT_MPY1"],
}
NETWORKS = {"": "HEX_NOT_FORWARDED", "s": "HEX_SCALAR_NETWORK", "v": "HEX_VECTOR_NETWORK"}

Timing = tuple[str, ...]  # the slots, the units, then each operand's cycles


def slot_set(timing: Timing) -> int:
    return sum(1 << int(slot) for slot in re.findall(r"\d", timing[0]))


def read_itineraries() -> dict[str, list[Timing]]:
    """Each itinerary's timing on each of VERSIONS."""
    itineraries: dict[str, list[Timing]] = {}
    for line in read_lines(ITINERARIES):
        name, versions, *timing = line.text.split()
        timings = itineraries.setdefault(name, [])
        timings += [tuple(timing)] * (VERSIONS.index(int(versions.rpartition("v")[2])) + 1 - len(timings))
    return itineraries


def names_header(opcodes: list[Opcode]) -> str:
    names = enum("hex_opcode", [*(f"HEX_{opcode.name}" for opcode in opcodes), "HEX_OPCODE_COUNT"])
    types = enum("hex_type", sorted({f"HEX_TYPE_{opcode.type}" for opcode in opcodes}))
    return c_file([], ["#pragma once", names, types, f"enum {{ HEX_CORE_COUNT = {len(VERSIONS)} }};"])


def operand_row(opcode: Opcode, operand: Operand) -> str:
    access = bit_set("HEX_", ["read"] * operand.read + ["written"] * operand.written)
    bits = hex(opcode.bits(operand.letter))
    return braces(bits, f"HEX_CLASS_{operand.kind}", access, f"'{operand.letter}'", operand.scale, int(operand.signed))


def opcode_row(opcode: Opcode, itineraries: dict[str, list[Timing]]) -> str:
    indices = opcode.predicate, opcode.new_value, opcode.extendable
    return braces(
        hex(opcode.bits("01")),
        hex(opcode.bits("1")),
        bit_set("HEX_", opcode.flags),
        bit_set("HEX_USES_", opcode.reads),
        bit_set("HEX_USES_", opcode.writes),
        len(opcode.operands),
        *("HEX_NO_OPERAND" if index is None else index for index in indices),
        opcode.size,
        opcode.since,
        f"HEX_NEEDS_{opcode.extension.upper()}",
        f"HEX_TYPE_{opcode.type}",
        GROUPS.index(opcode.group),
        slot_set(itineraries[opcode.itinerary][-1]),
        list(itineraries).index(opcode.itinerary),
        braces(*[operand_row(opcode, operand) for operand in opcode.operands] or [braces()]),
    )


def string_function(name: str, strings: list[str]) -> str:
    """Offsets into one string need no relocation when the program starts."""
    offsets = accumulate((len(each) + 1 for each in strings), initial=0)
    literals = "".join(f'\n        "{each}\\0"' for each in strings)
    return (
        f"const char *{name}(enum hex_opcode opcode)\n{{\n"
        f"    static const char strings[] ={literals};\n"
        f"    static const uint32_t offsets[] = {braces(*offsets)};\n"
        "    return strings + offsets[opcode];\n}"
    )


def numbered_syntax(opcode: Opcode) -> str:
    return OPERAND.sub(lambda token: f"%{opcode.operands.index(parse_operand(token))}", opcode.syntax)


def opcode_table(opcodes: list[Opcode], itineraries: dict[str, list[Timing]]) -> str:
    rows = array("const struct hex_opcode_info hex_opcodes[]", (opcode_row(each, itineraries) for each in opcodes))
    names = string_function("hex_opcode_name", [opcode.name for opcode in opcodes])
    syntaxes = string_function("hex_opcode_syntax", [numbered_syntax(opcode) for opcode in opcodes])
    return c_file(["isa/hexagon/opcode.h"], [rows, names, syntaxes])


def index_table(opcodes: list[Opcode]) -> str:
    index = Index(opcodes)
    nodes = array("const struct hex_index_node hex_index_nodes[]", (braces(*node) for node in index.nodes))
    branches = array("const uint16_t hex_index_branches[]", map(hex, index.branches))
    return c_file(["isa/hexagon/encoding.h"], [nodes, branches])


def itinerary_row(timing: Timing) -> str:
    _, units, *operands = timing
    # LLVM's assembler does not count the multiplier of these, and code that it accepts must run.
    units = units.replace("mpy0|mpy1+xlane|shift", "xlane|shift")
    groups = [group.split("|") for group in units.split("+")] if units != "-" else []
    choices = [bit_set("1 << HEX_", (part for unit in each for part in RESOURCES[unit])) for each in product(*groups)]

    def cycles(access: str) -> str:
        found = (re.search(rf"{access}(\d+)([sv]?)", operand) for operand in operands)
        return braces(*(braces(each[1], NETWORKS[each[2]]) if each else braces() for each in found))

    return braces(slot_set(timing), len(choices), braces(*choices), cycles("w"), cycles("r"))


def itinerary_table(itineraries: dict[str, list[Timing]]) -> str:
    timings = list(dict.fromkeys(timing for each in itineraries.values() for timing in each))
    rows = (braces(*map(timings.index, each)) for each in itineraries.values())
    tables = [
        f"const uint8_t hex_core_versions[] = {braces(*VERSIONS)};",
        array("const uint16_t hex_itinerary_rows[][HEX_CORE_COUNT]", rows),
        array("const struct hex_itinerary hex_itineraries[]", map(itinerary_row, timings)),
    ]
    return c_file(["isa/hexagon/itinerary.h"], tables)


def main() -> None:
    opcodes, itineraries = read_opcodes(), read_itineraries()
    write_outputs(
        {
            "isa/hexagon/opcode_names.h": names_header(opcodes),
            "isa/hexagon/opcode_table.c": opcode_table(opcodes, itineraries),
            "isa/hexagon/index_table.c": index_table(opcodes),
            "isa/hexagon/itinerary_table.c": itinerary_table(itineraries),
        }
    )


if __name__ == "__main__":
    main()
