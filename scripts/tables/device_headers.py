"""Embeds the headers that OpenCL and HIP sources are compiled with, so that the library needs no data files."""

import sys
from pathlib import Path

from scripts.tables.files import ROOT, c_string, write_if_changed

HEADERS = ROOT / "emu/api/source/headers"


def entry(path: Path) -> str:
    return f'{{"{path.relative_to(HEADERS)}",\n{c_string(path.read_text())}}},\n'


def main() -> None:
    entries = "".join(map(entry, sorted(filter(Path.is_file, HEADERS.rglob("*")))))
    table = f"static const struct {{ const char *path, *text; }} device_headers[] = {{\n{entries}}};\n"
    write_if_changed(Path(sys.argv[1], "emu/api/source/device_headers.h"), table)


if __name__ == "__main__":
    main()
