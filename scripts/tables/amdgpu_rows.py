"""What the rows of emu/amdgpu/opcodes/rows say. docs/internals/tables.md explains them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from scripts.tables import rows
from scripts.tables.amdgpu_meanings import opcode_names
from scripts.tables.files import ROOT, Line

FOLDER = ROOT / "emu/amdgpu/opcodes/rows"
WIDTHS = {
    **dict.fromkeys(("b16", "f16", "bf16"), 16),
    **dict.fromkeys(("b32", "f32", "f16x2", "bf16x2", "b16x2", "old"), 32),
    **dict.fromkeys(("b64", "f64", "old64"), 64),
    "mask": 1,
}
FIELDS = ("truth_table", "byte_select", "op_sel", "signedness", "lane")
EFFECTS = {
    "merges": "IR_MERGES",
    "may_fault": "IR_MAY_FAULT",
    "stateful": "IR_UNNAMED",
    "reaches_memory": "IR_READS_MEMORY | IR_WRITES_MEMORY",
    "any_sgpr": "IR_READS_ANY | IR_WRITES_ANY",
    "cross_lane": "EFFECT_CROSS_LANE",
    "polls": "EFFECT_POLLS",
}
IMPLICIT = {f"{kind}={name}" for kind in ("uses", "defs") for name in ("scc", "mode", "m0", "exec", "vcc")}
FLAGS = {
    *EFFECTS,
    *IMPLICIT,
    *("all_lanes", "swaps", "indexed"),
    *("underflows", "selects", "usual_mode", "omod=ungated", "omod=nearest"),
    *("approximate", "hot", "reversed", "packed", "mixed", "mixed=bf16", "high", "modal", "unflushed", "serial"),
    *("fast", "control", "nonzero", "saveexec", "wrexec", "from_high"),
}
MEMORY_FIELDS = {  # of struct memory_opcode
    *("bits=", "half=", "atomic=", "transposition=", "pair_stride=", "channels="),
    *("is_signed", "adds_lane", "is_typed", "has_level", "unconverted", "is_private"),
}


@dataclass(frozen=True)
class Binding:
    line: Line
    opcodes: tuple[str, ...]
    shape: str
    semantic: str
    flags: frozenset[str]
    clamped: str  # the semantic under `clamp`, if that is another
    memory: tuple[str, ...]  # the flags that are MEMORY_FIELDS
    headers: dict[str, list[str]]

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
    def kernel(self) -> str:
        """The name of the semantic's vector form."""
        both_halves = "packed" in self.flags and WIDTHS[self.results[0]] == 16
        return f"vec_{'pk_' * both_halves}{self.semantic}"

    @property
    def has_floats(self) -> bool:
        return any(name in WIDTHS and "f" in name for name in self.results + self.parameters)

    def arguments(self, sources: list[str], fields: dict[str, str], flag: str, mode: str | None) -> str:
        """Those of the semantic, given how each kind is spelt."""
        remaining = iter(sources)
        values = [fields[name] if name in FIELDS else next(remaining) for name in self.parameters]
        return ", ".join(values + [flag] * (len(self.results) == 2) + ([mode] if mode else []))


@dataclass(frozen=True)
class Table:
    name: str
    bindings: list[Binding]  # each followed by its clamped form, if it has one

    def headers(self, side: str) -> list[str]:
        return [header for binding in self.bindings for header in binding.headers[side]]


def binding_of(row: rows.Row, table: rows.Table) -> Binding:
    clamped = next((flag.removeprefix("clamp=") for flag in row.flags if flag.startswith("clamp=")), "")
    flags = FLAGS.intersection(row.flags)
    memory = tuple(flag for flag in row.flags if flag not in flags and flag != f"clamp={clamped}")
    binding = Binding(row.line, row.opcodes, row.shape, row.semantic, frozenset(flags), clamped, memory, table.headers)
    if binding.is_lanewise:
        if unknown := [name for name in binding.results + binding.sources if name not in WIDTHS]:
            raise row.line.error(f"unknown type {unknown[0]}")
    elif row.shape not in ("call", "like", "memory", "nothing", "refused"):
        raise row.line.error(f"unknown shape {row.shape}")
    if row.shape in ("nothing", "refused"):
        if row.semantic:
            raise row.line.error(f"the shape {row.shape} has no semantic: write - before any flags")
    elif not row.semantic.isidentifier():
        raise row.line.error(f"the semantic must be one name, not '{row.semantic}'")
    if memory and row.shape != "memory":
        raise row.line.error(f"{memory[0]} is for the shape memory")
    return binding


def borrow(binding: Binding, lenders: dict[str, Binding]) -> Binding:
    if binding.shape != "like":
        return binding
    lender = lenders.get(binding.semantic)
    if not lender or not lender.is_lanewise:
        raise binding.line.error(f"{binding.semantic} has no lanewise row to borrow")
    flags = (lender.flags - {"hot"} | binding.flags) - (lender.flags & binding.flags & {"reversed"})
    return replace(lender, line=binding.line, opcodes=binding.opcodes, flags=flags, clamped="")


def with_clamped_forms(bindings: Iterable[Binding]) -> Iterator[Binding]:
    for binding in bindings:
        yield binding
        if binding.clamped:
            yield replace(binding, semantic=binding.clamped, clamped="", flags=binding.flags - {"hot"})


def read_tables() -> list[Table]:
    language = rows.Language(has_shapes=True, flags={*FLAGS, *MEMORY_FIELDS, "clamp="})
    tables = {
        table.name: [binding_of(row, table) for row in table.rows]
        for table in language.read_tables(FOLDER, set(opcode_names()))
    }
    lenders = {opcode: binding for table in tables.values() for binding in table for opcode in binding.opcodes}
    return [
        Table(name, list(with_clamped_forms(borrow(binding, lenders) for binding in table)))
        for name, table in tables.items()
    ]
