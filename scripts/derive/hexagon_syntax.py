"""Names an opcode's operands as the manuals do (Rd, Vuu, #s11:2), and writes its syntax with those names."""

import re

from scripts.derive.hexagon_fields import Field, Specimen, lowest
from scripts.derive.hexagon_protos import read_intrinsics

MARKER = 7000  # printed in the place of immediates, to find them in the text


def intrinsic_syntaxes() -> dict[str, str]:
    """The MC layer has no operand names, but clang's headers give them for every opcode with an intrinsic."""
    headers = ("hexagon_protos.h", "hvx_hexagon_protos.h")
    return {each.opcode: each.syntax for header in headers for each in read_intrinsics(header)}


def letters_of_intrinsic(syntax: str, fields: list[Field]) -> dict[int, str]:
    """`fields` are the registers from left to right."""
    names = dict.fromkeys(re.findall(r"\b([RPMVQ])([a-z]+)\d+\b", syntax))
    if [file * len(letters) for file, letters in names] != [field.kind for field in fields]:
        return {}
    return {field.index: letters[0] for field, (_, letters) in zip(fields, names, strict=True)}


def customary_letters(specimen: Specimen, field: Field, text: str) -> str:
    """The letters that the manuals would choose from, best first."""
    opcode = specimen.opcode
    is_hvx = opcode.name.startswith("V6_")
    if field.index < opcode.definitions:
        tied = [each["tied"] for each in opcode.operands if each["tied"] >= 0]
        if field.index not in tied:
            return "e" if f"({field.shown}=" in text else "de"
        return "y" if "align" in opcode.name and field.kind == "RR" or len(tied) > 1 and field.index == 0 else "xy"
    if field.kind == "M":
        return "u"
    if re.match(rf"if \(!?{field.shown}[.)]", text):
        return "v" if opcode.store or is_hvx else "t" if opcode.load else "u"
    if opcode.store and re.search(rf"= {field.shown}(\.\w+)?$", text):
        return "s" if is_hvx else "t"
    if is_hvx:
        return {"R": "ts", "V": "uvw", "Q": "u"}[field.kind[0]]
    return "su" if opcode.store else "stu"


def name_operands(specimen: Specimen, intrinsics: dict[str, str]) -> tuple[str, dict[int, str]]:
    """The syntax, and the letter of each field by its index."""
    immediates = [field for field in specimen.fields if field.kind == "IMM"]
    text = specimen.encode({field.index: MARKER + field.index for field in immediates})[1]

    def place(field: Field) -> re.Pattern[str]:
        return re.compile(rf"\b{field.shown}\b(?!:\d)")

    registers = [field for field in specimen.fields if field.kind != "IMM"]
    registers.sort(key=lambda field: next(place(field).finditer(text)).start())
    letters = letters_of_intrinsic(intrinsics.get(specimen.opcode.name, ""), registers)
    if not letters:
        is_hvx = specimen.opcode.name.startswith("V6_")
        for field in registers if is_hvx else sorted(registers, key=lambda field: -lowest(field.bits)):
            choices = customary_letters(specimen, field, text) + "vw"
            letters[field.index] = next(letter for letter in choices if letter not in letters.values())
    for field in registers:
        file = {"R": "N", "V": "O"}[field.kind] if field.index == specimen.opcode.new_value else field.kind[0]
        text = place(field).sub(file + letters[field.index] * len(field.kind), text)

    # A branch's target is always the `i`.
    immediates.sort(key=lambda field: hex(MARKER + field.index) not in text)
    for field, letter in zip(immediates, "iI", strict=False):
        letters[field.index] = letter
        marker = MARKER + field.index
        sign = "r" if hex(marker) in text else "s" if field.signed else "u"
        name = f"#{sign.upper() if letter == 'I' else sign}{field.bits.bit_count()}"
        text = re.sub(f"#*({marker}|{hex(marker)})", name + (f":{field.scale}" if field.scale else ""), text)
    return text, letters
