"""Expands emu/amdgpu/opcodes/memory.txt into a table indexed by opcode."""

import re
import sys
from pathlib import Path

from scripts.tables.amdgpu_encodings import opcode_names
from scripts.tables.files import ROOT, table_lines, write_if_changed

SHORTHANDS = {
    "ANY": "(?:global|flat|scratch|buffer|ds)",
    "UPDATE": "(?:(?:global|flat|buffer|image)_atomic|ds)",
}


def field_value(field: str, text: str) -> str:
    """Channels are written as their letters, and stored as a mask."""
    return str(2 ** len(text) - 1) if field == "channels" else text


def table_entries(names: list[str]) -> dict[str, list[str]]:
    entries: dict[str, list[str]] = {}
    for row in table_lines(ROOT / "emu/amdgpu/opcodes/memory.txt"):
        written, action, *fields = row.split()
        pattern = re.compile(re.sub("|".join(SHORTHANDS), lambda word: SHORTHANDS[word[0]], written))
        count = len(entries)
        for name in names:
            match = pattern.fullmatch(name.replace("_rtn_", "_"))
            if match and name not in entries:
                captured = [f"{field}={field_value(field, text)}" for field, text in match.groupdict().items()]
                entries[name] = [f"action=ACTION_{action}", *captured, *fields]
        if len(entries) == count:
            sys.exit(f"emu/amdgpu/opcodes/memory.txt: {written} binds no opcode")
    return entries


def main() -> None:
    lines = [
        '#include "emu/amdgpu/opcodes/memory.h"',
        "const struct memory_opcode memory_opcodes[AMDGPU_OPCODE_COUNT] = {",
        *(
            f"    [OP_{name.upper()}] = {{{', '.join('.' + field for field in fields)}}},"
            for name, fields in sorted(table_entries(opcode_names()).items())
        ),
        "};\n",
    ]
    write_if_changed(Path(sys.argv[1]) / "emu/amdgpu/reference/memory/opcode_table.c", "\n".join(lines))


if __name__ == "__main__":
    main()
