"""Reads bench/workloads, and embeds it in the command for `hexwave bench`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from scripts.tables.c_source import c_string
from scripts.tables.files import ROOT, write_outputs

FOLDER = ROOT / "bench/workloads"
BLOCK = 256  # as in lanes.h


@dataclass(frozen=True)
class Workload:
    name: str
    words: int
    items: int = 0
    macs: int = 0
    floats: bool = False
    target: str = ""
    source: str = ""
    define: str = ""
    header: str = ""

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.source or self.name}.c"

    @property
    def headers(self) -> list[Path]:
        return [FOLDER / (self.header or "lanes.h")] if self.header or self.items else []

    @property
    def flags(self) -> list[str]:
        return [f"-D{self.define}"] * bool(self.define) + [f"--include={header}" for header in self.headers]


def read_workloads() -> list[Workload]:
    return [Workload(name, **facts) for name, facts in tomllib.loads((FOLDER / "workloads.toml").read_text()).items()]


def entry(workload: Workload) -> str:
    source = "".join(path.read_text() for path in [*workload.headers, workload.path])
    if workload.define:
        source = f"#define {workload.define}\n{source}"
    sizes = f"{workload.words}, {workload.items // BLOCK}, {BLOCK}, {workload.macs}, {int(workload.floats)}"
    return f'{{"{workload.name}", "{workload.target}", {sizes},\n{c_string(source)}}},\n'


def main() -> None:
    write_outputs({"emu/tools/cli/bench/workload_rows.h": "".join(map(entry, read_workloads()))})


if __name__ == "__main__":
    main()
