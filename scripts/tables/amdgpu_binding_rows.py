"""The rows of emu/amdgpu/opcodes/rows, whose README explains them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from scripts.tables.amdgpu_encodings import opcode_names
from scripts.tables.files import ROOT, table_lines

FOLDER = ROOT / "emu/amdgpu/opcodes/rows"
OPCODES = frozenset(opcode_names())
GENERATIONS = {"": (0, 1, 2, 3), "gfx11": (0, 1), "gfx12": (2,), "gfx1250": (3,)}
WIDTHS = {
    **dict.fromkeys(("b16", "f16", "bf16"), 16),
    **dict.fromkeys(("b32", "f32", "f16x2", "bf16x2", "b16x2", "old"), 32),
    **dict.fromkeys(("b64", "f64", "old64"), 64),
    "mask": 1,
}
FIELDS = ("truth_table", "byte_select", "op_sel", "signedness", "lane")
FLAGS = {
    *("underflows", "selects", "usual_mode", "omod=ungated", "omod=nearest"),
    *("approximate", "hot", "reversed", "packed", "mixed", "mixed=bf16", "high", "modal", "unflushed", "serial"),
    *("fast", "control", "nonzero", "saveexec", "wrexec", "from_high"),
}


@dataclass(frozen=True)
class Headers:
    reference: tuple[str, ...] = ()
    vector: tuple[str, ...] = ()


@dataclass(frozen=True)
class Binding:
    opcodes: tuple[str, ...]
    shape: str
    semantic: str
    flags: frozenset[str]
    clamped: str  # the semantic under `clamp`, if that is another
    headers: Headers

    @property
    def is_lanewise(self) -> bool:
        return "=" in self.shape

    @property
    def is_scalar(self) -> bool:
        return self.opcodes[0].startswith(("s_", "v_s_"))

    @property
    def results(self) -> list[str]:
        return self.shape.partition("=")[0].split(",")

    @property
    def parameters(self) -> list[str]:
        return self.shape.partition("=")[2].split(",")

    @property
    def sources(self) -> list[str]:
        """The parameters that come from registers."""
        return [name for name in self.parameters if name not in FIELDS]

    @property
    def value_type(self) -> str | None:
        """The result that is no mask."""
        return None if self.results[0] == "mask" else self.results[0]

    @property
    def has_floats(self) -> bool:
        return any(name in WIDTHS and "f" in name for name in self.results + self.parameters)


@dataclass
class Table:
    name: str
    bindings: list[Binding] = field(default_factory=list)


def check(binding: Binding, path: Path) -> None:
    problems = [f"unknown flag {flag}" for flag in binding.flags - FLAGS]
    for opcode in binding.opcodes:
        name, _, generation = opcode.partition("@")
        if name not in OPCODES or generation not in GENERATIONS:
            problems.append(f"unknown opcode {opcode}")
    if binding.is_lanewise:
        problems += [f"unknown type {name}" for name in binding.results + binding.sources if name not in WIDTHS]
    elif binding.shape not in ("call", "like", "nothing"):
        problems.append(f"unknown shape {binding.shape}")
    if problems:
        raise SystemExit(f"{path}: {binding.opcodes[0]}: {', '.join(problems)}")


def read_table(path: Path) -> Table:
    rows = [line.split() for line in table_lines(path)]
    headers = Headers(*(tuple(row[1] for row in rows if row[0] == side) for side in ("reference", "vector")))
    table = Table(path.stem)
    for opcodes, shape, *words in rows:
        if opcodes in ("reference", "vector"):
            continue
        semantic, *flags = words or [""]
        clamped = next((flag.removeprefix("clamp=") for flag in flags if flag.startswith("clamp=")), "")
        plain = frozenset(flags) - {f"clamp={clamped}"}
        table.bindings.append(Binding(tuple(opcodes.split(",")), shape, semantic, plain, clamped, headers))
        check(table.bindings[-1], path)
    return table


def borrow(binding: Binding, lenders: dict[str, Binding]) -> Binding:
    if binding.shape != "like":
        return binding
    lender = lenders.get(f"{binding.semantic}@gfx12") or lenders.get(binding.semantic)
    if not lender or not lender.is_lanewise:
        raise SystemExit(f"{binding.opcodes[0]}: {binding.semantic} has no lanewise binding to borrow")
    flags = (lender.flags - {"hot"} | binding.flags) - (lender.flags & binding.flags & {"reversed"})
    return replace(lender, opcodes=binding.opcodes, flags=flags, clamped="")


def read_tables() -> list[Table]:
    tables = [read_table(path) for path in sorted(FOLDER.glob("*.txt"))]
    by_opcode: dict[str, Binding] = {}
    for binding in (binding for table in tables for binding in table.bindings):
        for opcode in binding.opcodes:
            if by_opcode.setdefault(opcode, binding) is not binding:
                raise SystemExit(f"{opcode} is bound twice")
    for table in tables:
        table.bindings = [borrow(binding, by_opcode) for binding in table.bindings]
    return tables
