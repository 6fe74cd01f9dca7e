"""Reading isa/amdgpu/formats.toml: where the fields of each AMDGPU format lie."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from scripts.tables.files import ROOT

FOLDER = ROOT / "isa/amdgpu"
# In the order of enum amdgpu_family.
FAMILIES: tuple[str, ...] = ("8", "8.1", "9", "904", "906", "908", "90a", "942", "950")
FAMILIES += ("10.1", "1011", "1013", "10.3", "11", "11.5", "12", "12.5")


def parse_families(text: str) -> list[str]:
    """Names and ranges, such as `8-950,10.3`."""
    ranges = [[FAMILIES.index(end) for end in part.split("-")] for part in text.split(",")]
    return [family for ends in ranges for family in FAMILIES[ends[0] : ends[-1] + 1]]


def families_text(families: Iterable[str]) -> str:
    runs = [list(run) for is_in, run in groupby(FAMILIES, set(families).__contains__) if is_in]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)


@dataclass(frozen=True)
class Field:
    pieces: tuple[tuple[int, int], ...]  # (low bit, width), least significant first
    shift: int = 0
    signed: bool = False

    @property
    def bits(self) -> list[int]:
        return [low + i for low, width in self.pieces for i in range(width)]

    @property
    def mask(self) -> int:
        return sum(1 << bit for bit in self.bits)

    def put(self, code: int, value: int) -> int:
        return code & ~self.mask | sum((value >> self.shift + i & 1) << bit for i, bit in enumerate(self.bits))


@dataclass(frozen=True)
class Format:
    name: str
    encoding: str
    families: tuple[str, ...]
    size: int
    mask: int
    match: int
    opcode: Field
    operands: dict[str, Field]
    modifiers: dict[str, Field]
    neg: dict[str, int]
    abs: dict[str, int]
    high: dict[str, int]
    sext: dict[str, int]
    scalar: dict[str, int]
    acc: dict[str, int]
    explicit: dict[str, int]
    off: dict[str, int]
    checked: int
    address_enable: int
    address_words: Field
    literals: bool
    seeds: tuple[int, ...]

    @property
    def is_sdwa(self) -> bool:
        return "src0_sel" in self.modifiers

    def takes_any_source(self, name: str) -> bool:
        """Whether an operand's field can name both VGPRs and what is scalar."""
        return len(self.operands[name].bits) == 9 or name in self.scalar

    def put_operand(self, code: int, name: str, value: int) -> int:
        """`value` is as in a 9-bit field."""
        if name in self.scalar:
            code = Field(((self.scalar[name], 1),)).put(code, value < 256)
        return self.operands[name].put(code, value)


def parse_field(text: str) -> Field:
    pieces = tuple((int(low), int(width)) for low, width in re.findall(r"(\d+):(\d+)", text))
    return Field(pieces, int(text.partition("<<")[2] or 0), text.endswith("s"))


def parse_fields(text: str) -> dict[str, Field]:
    return {name: parse_field(field) for name, field in (word.split("=") for word in text.split())}


@cache
def read_document() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "formats.toml").read_text())


def modifier_facts(name: str) -> tuple[str, str]:
    """A modifier's usual style, and the member that receives it. `byte_sel.src` is a placement of `byte_sel`."""
    style, member = read_document()["modifiers"][name.partition(".")[0]]
    return style, member


@cache
def read_formats() -> dict[str, Format]:
    entries: dict[str, dict[str, Any]] = {}
    formats = {}
    for name, own in read_document()["formats"].items():
        entry = entries[name] = entries.get(own.get("like"), {}) | own
        pattern = entry["match"].ljust(32, ".")
        formats[name] = Format(
            name=name,
            encoding=entry.get("encoding", name),
            families=tuple(parse_families(entry["families"])) if "families" in entry else FAMILIES,
            size=entry["size"],
            mask=int(pattern.replace("0", "1").replace(".", "0"), 2),
            match=int(pattern.replace(".", "0"), 2),
            opcode=parse_field(entry["opcode"]),
            operands=parse_fields(entry.get("operands", "")),
            modifiers=parse_fields(entry.get("modifiers", "")),
            neg=entry.get("neg", {}),
            abs=entry.get("abs", {}),
            high=entry.get("high", {}),
            sext=entry.get("sext", {}),
            scalar=entry.get("scalar", {}),
            acc=entry.get("acc", {}),
            explicit=entry.get("explicit", {}),
            off=entry.get("off", {}),
            checked=parse_field(entry.get("checked", "")).mask,
            address_enable=entry.get("address_enable", 0),
            address_words=parse_field(entry.get("address_words", "0:0")),
            literals=entry.get("literals", True),
            seeds=tuple(int(str(seed), 0) for seed in entry.get("seeds", [0])),
        )
    return formats
