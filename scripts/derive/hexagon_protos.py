"""Reads the comment that clang's Hexagon headers have above each intrinsic. Nothing else in LLVM says as much."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Intrinsic:
    syntax: str  # Vd32=hi(Vss32)
    prototype: str  # HVX_Vector Q6_V_hi_W(HVX_VectorPair Vss)
    opcode: str  # V6_hi


def between(text: str, start: str, end: str) -> str:
    return " ".join(text.partition(start)[2].partition(end)[0].split())


def read_intrinsics(header: str) -> Iterator[Intrinsic]:
    resources = subprocess.run(["clang-22", "-print-resource-dir"], check=True, capture_output=True, text=True).stdout
    for entry in Path(resources.strip(), "include", header).read_text().split("Assembly Syntax:")[1:]:
        prototype = between(entry, "Prototype:", "Instruction Type:")
        builtins = [rest.split()[0].partition(")")[0] for rest in entry.split("__builtin_HEXAGON_")[1:]]
        # A predicate result is wrapped in a conversion to a vector.
        yield Intrinsic(entry.split("\n")[0].strip(), prototype, builtins[prototype.startswith("HVX_VectorPred")])
