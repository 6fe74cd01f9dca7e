"""Sums up all that the library is made from, so that cached code serves only the build that emitted it."""

import hashlib

from scripts.tables.c_source import c_file
from scripts.tables.files import ROOT, write_outputs

FOLDERS = ("cmake", "emu", "isa", "scripts/tables", "semantics")
SUFFIXES = (".c", ".cmake", ".h", ".py", ".txt")


def main() -> None:
    digest = hashlib.sha256()
    for path in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*")):
        if path.suffix in SUFFIXES and path.is_file():
            digest.update(f"{path.relative_to(ROOT)}\0".encode() + path.read_bytes() + b"\0")
    definition = f'const char source_digest[] = "{digest.hexdigest()}";'
    write_outputs({"emu/compiler/source_digest.c": c_file([], [definition])})


if __name__ == "__main__":
    main()
