"""Derives isa/hexagon/encodings.txt and itineraries.txt from LLVM 22: `python3 -m scripts.derive.hexagon`."""

import re
import tempfile
from itertools import groupby
from pathlib import Path
from typing import Any

from scripts.derive import hexagon_llvm as facts
from scripts.derive.hexagon_fields import PARSE_BITS, Specimen
from scripts.derive.hexagon_llvm import Description, Llvm
from scripts.derive.hexagon_syntax import intrinsic_syntaxes, name_operands
from scripts.tables.files import write_if_changed
from scripts.tables.hexagon_encodings import ENCODINGS, ITINERARIES, VERSIONS, operands_of

ENCODINGS_HEADING = """\
# Hexagon's opcodes, derived from LLVM 22 by scripts/derive/hexagon.py. Do not edit.
#
# Columns: name, bits, first version, type, itinerary (see itineraries.txt), attributes, syntax.
#
# In the bits, PP are the parse bits, - is ignored, and any other letter belongs to the operand with that letter. A half
# of a duplex has 13 bits, and its name begins with its group. Registers d and e are written, x and y are read and
# written, and the others are read; N and O are new values. An immediate is signed (#s), unsigned (#u) or relative to
# the packet (#r), with its width and its scale; its bits are i, or I where it is written in upper case.
"""
ITINERARIES_HEADING = """\
# Hexagon's itineraries, derived from LLVM 22 by scripts/derive/hexagon.py. Do not edit.
#
# Columns: name (that of the first opcode to use it), versions, slots, HVX units, then the cycles of each operand.
#
# An instruction takes one of its slots, and one unit from each group that + separates. An operand is written (w) or
# read (r) in the given cycle, and is forwarded on the scalar (s) or the vector (v) network, or on neither.
"""

ARCHITECTURAL = re.compile(r"(?!A4_ext$|J2_loop..ext$)(dep_)?S?[A-Z]\d_")
USER_MODE_SYSTEM = re.compile(
    r"Y\d_(barrier|dc(cleana|cleaninva|fetchbo|inva|zeroa)|icinva|isync|syncht|l2fetch|trace|dm\w+)$"
)
PRIVILEGES = {
    "supervisor": r"Y\d_|J2_rte|L4_loadw_phys",
    "guest_mode": r"G4_|J2_trap1",
    "z_buffer": r"V6_(z|vrmpyz|vrmpyzn)",
}

# Bits of TSFlags.
FLAGS = {
    7: "solo",
    8: "solo_but_alu",
    9: "slot1_alu_only",
    10: "predicated",
    11: "predicate_false",
    12: "predicate_new",
    13: "predicate_late",
    15: "new_value_producer",
    24: "always_extended",
    36: "only_branch",
    37: "may_branch_first",
    38: "may_branch_second",
    39: "slot1_no_store",
    48: "float",
    54: "accumulator",
    56: "temporary",
    59: "hvx",
}
IMPLICIT_NAMES = {"R29": "sp", "R30": "fp", "R31": "lr", "USR_OVF": "overflow"}
UNITS = "st xlane shift mpy0 mpy1 ld xlane_shift mpy01 all all_but_memory zw".split()
FIRST_UNIT_BIT = 5  # below it are the four slots, and the end of a loop
NETWORKS = ["", "s", "v"]


def extension(specimen: Specimen) -> str:
    name = specimen.opcode.name
    for needed, names in PRIVILEGES.items():
        if re.match(names, name) and not USER_MODE_SYSTEM.match(name):
            return needed
    for needed in facts.EXTENSIONS:
        if not specimen.decode(specimen.word, without=needed):
            return needed
    return "hvx" if name.startswith("V6_") else ""


def attributes(specimen: Specimen, letters: dict[int, str]) -> str:
    opcode = specimen.opcode
    size = opcode.field(facts.ACCESS_SIZE)
    needs = extension(specimen)
    found = [name for bit, name in FLAGS.items() if opcode.flags >> bit & 1]
    others = {
        "load": opcode.load,
        "store": opcode.store,
        "branch": opcode.branch,
        "call": opcode.call,
        "current": "_cur_" in opcode.name,
        "subinstruction": specimen.is_half,
        "vector_access": size == facts.VECTOR_ACCESS,
    }
    found += [name for name, holds in others.items() if holds]
    if 0 < size < facts.VECTOR_ACCESS:
        found.append(f"size={1 << size - 1}")
    if opcode.field(facts.EXTENDABLE):
        found.append(f"extends={letters[opcode.field(facts.EXTENDABLE_OPERAND)]}")
    elif "GP" in opcode.reads:  # LLVM has other opcodes for the extended, absolute forms
        found.append("extends=i")
    reads = [each for each in opcode.reads if not (opcode.call and each == "R29")]  # the ABI's, not the hardware's
    for key, registers in ("reads", reads), ("writes", opcode.writes):
        if registers and needs not in PRIVILEGES:
            found.append(f"{key}=" + "+".join(IMPLICIT_NAMES.get(each, each.lower()) for each in registers))
    return ",".join(found + ([f"needs={needs}"] if needs else [])) or "-"


def pattern(specimen: Specimen, letters: dict[int, str]) -> str:
    marks = {letters[field.index]: field.bits for field in specimen.fields}
    assert len(marks) == len(specimen.fields), f"{specimen.opcode.name} has two operands of one letter"
    marks |= {"P": PARSE_BITS, "-": specimen.ignored_bits(), "1": specimen.word}
    bits = reversed(range(specimen.width))
    return "".join(next((mark for mark, mask in marks.items() if mask >> bit & 1), "0") for bit in bits)


def itinerary(specimen: Specimen, schedule: dict[str, Any]) -> tuple[str, str, str]:
    """The slots, units and operand cycles of one version."""
    slots, *stages = schedule["stages"] or [0]
    units = ["|".join(unit for bit, unit in enumerate(UNITS, FIRST_UNIT_BIT) if stage >> bit & 1) for stage in stages]

    def timing(index: int) -> str:
        if index >= len(schedule["cycles"]):
            return ""
        access = "w" if index < specimen.opcode.definitions else "r"
        return f"{access}{schedule['cycles'][index]}{NETWORKS[schedule['forwarding'][index]]}"

    def operand(index: int) -> str:
        tied = [other for other, each in enumerate(specimen.opcode.operands) if each["tied"] == index]
        return "".join(map(timing, [index, *tied])) or "-"

    return (
        "|".join(str(slot) for slot in range(4) if slots >> slot & 1) or "-",
        "+".join(unit or "slot" + str(stage.bit_length() - 1) for unit, stage in zip(units, stages, strict=True))
        or "-",
        " ".join("-" if field.kind == "IMM" else operand(field.index) for field in specimen.fields).rstrip("- ") or "-",
    )


def aligned(rows: list[list[str]], widest: int = 32) -> str:
    widths = [min(widest, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "".join(" ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


class Derivation:
    def __init__(self, llvm: Llvm) -> None:
        self.llvm = llvm
        self.intrinsics = intrinsic_syntaxes()
        self.schedules = {version: llvm.ask("itineraries", f"hexagonv{version}") for version in VERSIONS}
        self.encodings: list[list[str]] = []
        self.itineraries: dict[tuple[tuple[str, str, str], ...], str] = {}

    def add(self, opcode: Description) -> None:
        specimen = Specimen(self.llvm, opcode)
        specimen.measure()
        syntax, letters = name_operands(specimen, self.intrinsics)
        operands = [(each.letter, each.written) for each in operands_of(syntax)]
        expected = [(letters[field.index], field.index < opcode.definitions) for field in specimen.fields]
        assert operands == expected, f"{opcode.name}: the operands of {syntax} are not in LLVM's order"
        since = next(version for version in VERSIONS if specimen.decode(specimen.word, version))
        timings = tuple(itinerary(specimen, self.schedules[version][opcode.schedule]) for version in VERSIONS)
        name = self.itineraries.setdefault(timings, opcode.name)
        row = [opcode.name, pattern(specimen, letters), f"v{since}", opcode.type, name, attributes(specimen, letters)]
        self.encodings.append([*row, syntax])

    def itinerary_rows(self) -> list[list[str]]:
        rows = []
        for timings, name in self.itineraries.items():
            for timing, group in groupby(zip(VERSIONS, timings, strict=True), key=lambda each: each[1]):
                versions = [f"v{version}" for version, _ in group]
                rows.append([name, "-".join(dict.fromkeys([versions[0], versions[-1]])), *timing])
        return rows


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        derivation = Derivation(Llvm(Path(scratch)))
        for name, opcode in derivation.llvm.opcodes.items():
            if ARCHITECTURAL.match(name):
                derivation.add(opcode)
    write_if_changed(ENCODINGS, ENCODINGS_HEADING + aligned(derivation.encodings))
    write_if_changed(ITINERARIES, ITINERARIES_HEADING + aligned(derivation.itinerary_rows()))


if __name__ == "__main__":
    main()
