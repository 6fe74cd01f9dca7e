"""Embeds a header with all of ours that it includes: python3 -m scripts.tables.prelude NAME HEADER FOLDER

The text is not preprocessed, so one copy serves every host and compiler.
"""

import hashlib
import re
import sys
from pathlib import Path

from scripts.tables.c_source import c_file, c_string
from scripts.tables.files import ROOT

INCLUDE = re.compile(r'\s*#\s*include\s+["<](.+?)[">]')
DIRECTIVE = re.compile(r"\s*#\s*(if|el|endif|pragma once)")
# Whoever has a C compiler has these. Other libraries' headers need not be installed where hexwave runs.
SYSTEM_HEADERS = r"""\w+intrin arm_neon assert errno fenv float inttypes limits locale math pthread sched stdalign
    stdarg stdatomic stdbool stddef stdint stdio stdlib string sys/param sys/stat sys/types""".split()
FEW_INTRINSICS = "emu/compiler/few_intrinsics.h"


class Flattener:
    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self.lines: list[str] = []
        self.numbers: dict[Path, int] = {}
        self.branches: list[set[Path]] = [set()]  # the headers written in each conditional branch that is open

    def include(self, name: str, includer: str) -> None:
        if name == "immintrin.h" and includer != FEW_INTRINSICS:
            name = FEW_INTRINSICS
        path = next((folder / name for folder in self.folders if (folder / name).exists()), None)
        if path is None:
            if not any(re.fullmatch(each, name.removesuffix(".h")) for each in SYSTEM_HEADERS):
                raise SystemExit(f"{includer}: error: compiled code cannot rely on {name} being installed")
            self.lines.append(f"#include <{name}>")
        elif not any(path in branch for branch in self.branches):
            self.write(path, name)

    def write(self, path: Path, name: str) -> None:
        text = path.read_text()
        guard = f"PRELUDE_HAS_{self.numbers.setdefault(path, len(self.numbers))}"
        is_once = "#pragma once" in text
        if is_once:
            self.branches[-1].add(path)
            self.lines += [f"#ifndef {guard} /* {name} */", f"#define {guard}"]
        for line in text.splitlines():
            if included := INCLUDE.match(line):
                self.include(included[1], name)
                continue
            directive = found[1] if (found := DIRECTIVE.match(line)) else ""
            if directive in ("el", "endif"):
                self.branches.pop()
            if directive in ("if", "el"):
                self.branches.append(set())
            if directive != "pragma once":
                self.lines.append(line)
        if is_once:
            self.lines.append("#endif")


def main(name: str, header: str, folder: Path) -> None:
    flattener = Flattener([ROOT, ROOT / "emu/include", folder])
    for each in ("emu/compiler/preamble.h", header):
        flattener.include(each, name)
    text = "\n".join(flattener.lines).encode("ascii", "replace").decode() + "\n"
    # The cache tells preludes apart by their first lines.
    text = f"/* {hashlib.sha256(text.encode()).hexdigest()} */\n{text}"
    output = folder / "preludes" / f"{name}.c"
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(c_file([], [f"const char {name}[] =\n{c_string(text)};"]))
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in flattener.numbers)
    output.with_suffix(".d").write_text(str(output).replace(" ", "\\ ") + f": {inputs}\n")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
