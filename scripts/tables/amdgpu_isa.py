"""Turns the AMDGPU encoding tables into the C that isa/amdgpu/table.h and opcodes.h declare."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from scripts.tables.amdgpu_corrections import corrected_rows
from scripts.tables.amdgpu_encodings import Modifier, Operand, Row
from scripts.tables.amdgpu_formats import FAMILIES, FOLDER, Format, modifier_facts, parse_families, read_formats
from scripts.tables.amdgpu_meanings import opcode_names, usual_meanings
from scripts.tables.c_source import array, bit_set, braces, c_file, enum
from scripts.tables.files import read_lines, write_outputs

NO_ROW = 0xFFFF
PREFIX_BITS = 9
CLASSES = {"v": "CLASS_VGPR", "h": "CLASS_VGPR | CLASS_HALF", "s": "CLASS_SCALAR", "i": "CLASS_INLINE"}
CLASSES |= {"l": "CLASS_LITERAL", "a": "CLASS_AGPR"}
WAVE_SIZES = ("wave32", "wave64")
MSB_OF_FIELD = {"dst": "DST", "vdata": "DST", "address": "SRC0", "data": "SRC1", "data1": "SRC2", "src2": "SRC2"}
MSB_OF_ROLE = {"src0": "SRC0", "src1": "SRC1", "src2": "SRC2"}
# The lists of VOP3P, and the member of amdgpu_operand_form that each fills.
LIST_MEMBERS = {"op_sel": "high_bit", "op_sel_hi": "high_for_high_bit", "neg_lo": "neg_bit", "neg_hi": "neg_high_bit"}


class Pool:
    """Runs of initialisers, each distinct run stored once."""

    def __init__(self) -> None:
        self.items: list[str] = []
        self.starts: dict[tuple[str, ...], int] = {}

    def add(self, run: Iterable[str]) -> int:
        key = tuple(run)
        if key not in self.starts:
            self.starts[key] = len(self.items)
            self.items += key
        return self.starts[key]


def family_bits(families: Iterable[str]) -> int:
    return sum(1 << FAMILIES.index(family) for family in set(families))


def wave_sizes(row: Row) -> list[str]:
    if row.families == ["12.5"]:  # which has no wave64
        return ["wave32"]
    return [size for size in WAVE_SIZES if size in row.flags] or list(WAVE_SIZES)


def family_set(rows: list[Row]) -> str:
    """The families and wave sizes that have any of these rows."""
    lacking = [f"NOT_IN_{size.upper()}" for size in WAVE_SIZES if all(size not in wave_sizes(row) for row in rows)]
    return " | ".join([hex(family_bits(each for row in rows for each in row.families)), *lacking])


def words(value: int) -> str:
    return braces(*(hex(value >> shift & 0xFFFFFFFF) for shift in range(0, 128, 32)))


def modifier_bits(row: Row, layout: Format, operand: Operand) -> dict[str, int]:
    """Where the bits that modify an operand lie."""
    field = operand.source
    bits = {"neg_bit": layout.neg[field]} if "n" in operand.modifiers else {}
    bits |= {"abs_bit": layout.abs[field]} if "a" in operand.modifiers else {}
    bits |= {"sext_bit": layout.sext[field]} if "x" in operand.modifiers else {}
    bits |= {"high_bit": layout.high[field]} if "h" in operand.classes + operand.modifiers and layout.high else {}
    bits |= {"acc_bit": layout.acc[field]} if operand.classes.startswith("va") else {}
    bits |= {"scalar_bit": layout.scalar[field]} if field in layout.scalar else {}
    bits |= {"explicit_bit": layout.explicit[field]} if field in layout.explicit else {}
    if row.encoding in ("vop3p", "vop3px") and field.startswith("src"):
        for modifier in row.modifiers:
            if modifier.name in LIST_MEMBERS and field[-1] in modifier.style:
                bits[LIST_MEMBERS[modifier.name]] = layout.modifiers[modifier.name].bits[int(field[-1])]
    return bits


def value_type(name: str) -> str:
    return "VALUE_" + name.replace("splat", "pk").upper()


def operand_form(row: Row, layout: Format, operand: Operand) -> str:
    member = f"src[{operand.role[-1]}]" if operand.role.startswith("src") else operand.role
    place = layout.operands.get(operand.source)
    return braces(
        f"MEMBER({member})",
        "FROM_FIELD" if place else f"FROM_{operand.source.upper()}",
        braces(*place.pieces[0]) if place else "{0}",
        place.shift if place else 0,
        " | ".join(CLASSES[letter] for letter in operand.classes),
        value_type(operand.type),
        value_type(operand.inline_type or operand.type),
        operand.count,
        "MSB_" + (MSB_OF_FIELD.get(operand.source) or MSB_OF_ROLE.get(operand.role, "NONE")),
        **modifier_bits(row, layout, operand),
        off_code=layout.off.get(operand.source, 0),
        splat=int(operand.type.startswith("splat")),
        hidden=int(operand.hidden),
    )


def modifier_pieces(layout: Format, modifier: Modifier) -> list[tuple[int, int]]:
    place = layout.modifiers[modifier.name]
    if modifier_facts(modifier.name)[0] == "list":
        return [(0, 0) if entry == "-" else (place.bits[int(entry)], 1) for entry in modifier.style]
    return list(place.pieces)


def modifier_form(layout: Format, modifier: Modifier) -> str:
    style, member = modifier_facts(modifier.name)
    pieces = modifier_pieces(layout, modifier)
    return braces(
        f'"{modifier.name.partition(".")[0]}"',
        braces(*(braces(*piece) for piece in pieces)),
        len(pieces),
        int(layout.modifiers[modifier.name].signed),
        "STYLE_" + (style if style == "list" else modifier.style or style).upper(),
        "MODIFIER_FOLLOWS" if modifier.position is None else modifier.position,
        *([f"MEMBER_SIZE({member})", f"MEMBER({member})"] if member else []),
        is_added=int(modifier.is_added and modifier.style != "hidden"),
    )


def used_bits(row: Row, layout: Format) -> int:
    used = 0
    for operand in row.operands:
        used |= layout.operands[operand.source].mask if operand.source in layout.operands else 0
        used |= sum({1 << bit for bit in modifier_bits(row, layout, operand).values()})
    for modifier in row.modifiers:
        used |= sum((1 << width) - 1 << low for low, width in modifier_pieces(layout, modifier))
    return used


def row_tables(rows: list[Row]) -> list[str]:
    formats = read_formats()
    operands, modifiers, forms = Pool(), Pool(), Pool()
    form_numbers: dict[tuple[str, ...], int] = {}
    lines = []
    for row in rows:
        layout = formats[row.format]
        flags = [flag for flag in row.flags if flag not in WAVE_SIZES]
        key = (row.format, repr((row.operands, row.modifiers, flags, row.preset)))
        if key not in form_numbers:
            form = braces(
                words(row.preset),
                words(layout.checked & ~used_bits(row, layout)),
                operands.add(operand_form(row, layout, operand) for operand in row.operands),
                modifiers.add(modifier_form(layout, modifier) for modifier in row.modifiers),
                len(row.operands),
                len(row.modifiers),
                sum(operand.role.startswith("src") for operand in row.operands),
                bit_set("ROW_", flags),
            )
            form_numbers[key] = forms.add([form])
        opcodes = [f"OP_{name.upper()}" for name in (row.mnemonic, row.meaning)]
        form_number, format_number = form_numbers[key], list(formats).index(row.format)
        lines.append(braces(*opcodes, row.number, form_number, format_number, family_set([row])))
    return [
        array("const struct amdgpu_operand_form amdgpu_operand_forms[]", operands.items),
        array("const struct amdgpu_modifier_form amdgpu_modifier_forms[]", modifiers.items),
        array("const struct amdgpu_form amdgpu_forms[]", forms.items),
        array("const struct amdgpu_row amdgpu_rows[]", lines),
        f"const size_t amdgpu_row_count = {len(rows)};",
    ]


def first_format(family: str, prefix: int) -> int:
    layouts = list(read_formats().values())
    for number, layout in enumerate(layouts):
        differing = (prefix << 32 - PREFIX_BITS ^ layout.match) & layout.mask
        if family in layout.families and differing >> 32 - PREFIX_BITS == 0:
            return number
    return len(layouts)


def format_tables(rows: list[Row]) -> list[str]:
    found: dict[tuple[str, str, str], dict[int, int]] = defaultdict(dict)
    for i, row in enumerate(rows):
        for family, size in product(row.families, wave_sizes(row)):
            found[row.format, family, size][row.number] = i
    index = Pool()
    lines = []
    for name, layout in read_formats().items():
        numbers = range(1 << len(layout.opcode.bits))
        starts = [
            braces(*(index.add(str(found[name, each, size].get(n, NO_ROW)) for n in numbers) for size in WAVE_SIZES))
            for each in FAMILIES
        ]
        opcode = [braces(*piece) for piece in (*layout.opcode.pieces, (0, 0))[:2]]
        place = [hex(layout.mask), hex(layout.match), *opcode, braces(*layout.address_words.pieces[0])]
        facts = [f"ENCODING_{layout.encoding.upper()}", layout.size]
        facts += [layout.address_enable, int(name.endswith("_y")), int(layout.is_sdwa)]
        lines.append(braces(*place, *facts, braces(*starts)))
    prefixes = [braces(*(first_format(each, prefix) for prefix in range(1 << PREFIX_BITS))) for each in FAMILIES]
    return [
        array("const struct amdgpu_format amdgpu_formats[]", lines),
        f"const size_t amdgpu_format_count = {len(lines)};",
        array("const uint16_t amdgpu_row_index[]", index.items),
        array("const uint8_t amdgpu_first_format[][1 << FORMAT_PREFIX_BITS]", prefixes),
    ]


def opcode_table(rows: list[Row]) -> str:
    by_name: dict[str, list[Row]] = {name: [] for name in opcode_names()}
    for row in rows:
        for name in {row.mnemonic, row.meaning}:
            by_name[name].append(row)
    lines = []
    for name, related in by_name.items():
        own = [row for row in related if row.mnemonic == name]
        graphics = "graphics" in related[0].flags
        vector = graphics or any(set(operand.classes) & set("vha") for operand in (own or related)[0].operands)
        meaning = f"OP_{usual_meanings()[name].upper()}"
        lines.append(braces(f'"{name}"', family_set(own), meaning, int(vector), int(graphics)))
    return array("const struct amdgpu_opcode_facts amdgpu_opcodes[]", lines)


def named_values() -> list[str]:
    lines = [
        braces(family_bits(parse_families(families)), f"STYLE_{kind.upper()}", value, f'"{" ".join(name)}"')
        for kind, value, *name, families in (line.text.split() for line in read_lines(FOLDER / "names.txt"))
    ]
    count = f"const size_t amdgpu_named_value_count = {len(lines)};"
    return [array("const struct amdgpu_named_value amdgpu_named_values[]", lines), count]


def main() -> None:
    rows = corrected_rows()
    numbers = enum("amdgpu_opcode", [*(f"OP_{name.upper()}" for name in opcode_names()), "AMDGPU_OPCODE_COUNT"])
    name_size = f"enum {{ AMDGPU_NAME_SIZE = {max(map(len, opcode_names())) + 1} }};"
    tables = [
        "#define MEMBER(name) offsetof(struct amdgpu_operation, name)",
        "#define MEMBER_SIZE(name) sizeof(((struct amdgpu_operation *)0)->name)",
        opcode_table(rows),
        *row_tables(rows),
        *format_tables(rows),
        *named_values(),
    ]
    write_outputs(
        {
            "isa/amdgpu/opcode_numbers.h": c_file([], ["#pragma once", numbers, name_size]),
            "isa/amdgpu/tables.c": c_file(["isa/amdgpu/opcodes.h", "isa/amdgpu/table.h"], tables),
        }
    )


if __name__ == "__main__":
    main()
