"""The rows of isa/amdgpu/encodings.txt, whose header explains their syntax."""

import re
from dataclasses import dataclass, field
from functools import cache

from scripts.tables.amdgpu_formats import FOLDER, families_text, parse_families, read_formats
from scripts.tables.files import read_lines

FLAGS: tuple[str, ...] = ("e32", "e64", "dpp", "atomic", "coordinates", "level", "graphics")
FLAGS += ("sdwa", "dpp64", "exec", "to_lds", "wave32", "wave64")
TYPE_REGISTERS = {"b64": 2, "i64": 2, "f64": 2, "pk_b32": 2, "pk_f32": 2}

# The VOPD halves that are not named after the opcode that does their work.
HALF_MEANINGS = {
    "v_dual_bitop2_b32": "v_bitop3_b32",
    "v_dual_dot2acc_f32_f16": "v_dot2_f32_f16",
    "v_dual_dot2acc_f32_bf16": "v_dot2_f32_bf16",
}


@dataclass
class Operand:
    role: str
    source: str  # a field of the format, or vcc, exec, null, zero, literal, signed or unsigned
    classes: str
    type: str
    count: int = 1
    modifiers: str = ""
    hidden: bool = False
    inline_type: str = ""  # from corrections.txt

    def __str__(self) -> str:
        text = self.role + (f"={self.source}" if self.source != self.role else "") + f":{self.classes}:{self.type}"
        text += f"*{self.count}" if self.count != TYPE_REGISTERS.get(self.type, 1) else ""
        text += f":{self.modifiers}" if self.modifiers else ""
        return f"({text})" if self.hidden else text


@dataclass
class Modifier:
    name: str
    style: str = ""  # if not the usual one; for a list, its entries
    position: int | None = None  # if it prints among the operands
    is_added: bool = False  # by corrections.txt

    def __str__(self) -> str:
        return (
            self.name + (f"/{self.style}" if self.style else "") + (f"@{self.position}" * (self.position is not None))
        )


@dataclass
class Row:
    mnemonic: str
    format: str
    number: int
    families: list[str] = field(default_factory=list)
    operands: list[Operand] = field(default_factory=list)
    modifiers: list[Modifier] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    preset: int = 0
    meaning: str = ""  # from meanings.txt

    @property
    def encoding(self) -> str:
        return read_formats()[self.format].encoding

    @property
    def details(self) -> str:
        preset = [f"{self.preset:#x}"] if self.preset else []
        return " ".join(map(str, [*self.operands, *self.modifiers, *self.flags, *preset]))

    def __str__(self) -> str:
        return f"{self.mnemonic:28} {self.format:14} {self.number:3} {families_text(self.families):15} {self.details}"


def meaning_of(mnemonic: str) -> str:
    return HALF_MEANINGS.get(mnemonic, mnemonic.replace("v_dual_", "v_"))


def parse_row(line: str) -> Row:
    mnemonic, format_name, number, families, *words = line.split()
    row = Row(mnemonic, format_name, int(number), parse_families(families))
    for word in words:
        if found := re.fullmatch(r"(\()?(\w+)(?:=(\w+))?:(\w+):(\w+)(?:\*(\d+))?(?::(\w+))?\)?", word):
            hidden, role, source, classes, kind, count, modifiers = found.groups("")
            registers = int(count or TYPE_REGISTERS.get(kind, 1))
            row.operands.append(Operand(role, source or role, classes, kind, registers, modifiers, bool(hidden)))
        elif word in FLAGS:
            row.flags.append(word)
        elif word.startswith("0x"):
            row.preset = int(word, 16)
        else:
            rest, _, position = word.partition("@")
            name, _, style = rest.partition("/")
            row.modifiers.append(Modifier(name, style, int(position) if position else None))
    return row


@cache
def read_rows() -> list[Row]:
    return [parse_row(line.text) for line in read_lines(FOLDER / "encodings.txt")]
