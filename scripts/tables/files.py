"""Reading the text tables and writing generated files."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Line:
    place: str  # FILE:NUMBER
    text: str

    def error(self, message: str) -> SystemExit:
        return SystemExit(f"{self.place}: error: {message}")


def read_lines(path: Path) -> Iterator[Line]:
    """A table without its comments: the lines that start with `#`, and whatever follows ` # `."""
    for number, line in enumerate(path.read_text().splitlines(), 1):
        text = line.partition(" # ")[0].strip()
        if text and not text.startswith("#"):
            yield Line(f"{path}:{number}", text)


def write_if_changed(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that it is not compiled again."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write_outputs(files: dict[str, str]) -> None:
    """Under the folder that is the generator's argument."""
    for name, text in files.items():
        write_if_changed(Path(sys.argv[1], name), text)
