"""Embeds the headers that OpenCL and HIP sources are compiled with, so that the library needs no data files."""

from pathlib import Path

from scripts.tables.c_source import c_string
from scripts.tables.files import ROOT, write_outputs

HEADERS = ROOT / "emu/api/source/headers"


def entry(path: Path) -> str:
    return f'{{"{path.relative_to(HEADERS)}",\n{c_string(path.read_text())}}},\n'


def main() -> None:
    entries = "".join(map(entry, sorted(filter(Path.is_file, HEADERS.rglob("*")))))
    table = f"static const struct {{ const char *path, *text; }} device_headers[] = {{\n{entries}}};\n"
    write_outputs({"emu/api/source/device_headers.h": table})


if __name__ == "__main__":
    main()
