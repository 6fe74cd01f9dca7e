"""Makes the host's Q6_* intrinsics from the HVX rows: python3 -m scripts.tables.hvx_intrinsics COMPILER FOLDER"""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scripts.tables.files import ROOT, read_lines
from scripts.tables.hexagon_encodings import Operand
from scripts.tables.hvx_rows import Family, Row, Use, inputs_of, read_families
from scripts.tables.private_names import DEFERRED, with_private_names
from scripts.tables.rows import Function

LAST_PLAIN_QFLOAT = 75
NO_HIDDEN_BITS = "from v79 on, qfloat has hidden bits that a host vector cannot hold: use the emulator"
STRICT_FLOATS = "!__FAST_MATH__ && !__FINITE_MATH_ONLY__ && !__ASSOCIATIVE_MATH__"
NO_FAST_MATH = "fast math changes the bits of HVX floats: build and link with -fno-fast-math"
HOST_MACROS = {"avx2": ["__AVX2__"], "avx512": ["__AVX2__", "__AVX512F__"], "neon": ["__aarch64__"]}
INTEGER_KERNELS = (
    "change_sign",
    "qfloat_arithmetic",
    "qfloat_widening_product",
    "ranked_extreme",
    "real_compare",
    "real_compare_into",
    "real_extreme",
)
TYPES = {"V": "HVX_Vector", "VV": "HVX_VectorPair", "Q": "HVX_VectorPred", "R": "int32_t", "RR": "int64_t"}


@dataclass(frozen=True)
class Intrinsic:
    name: str
    row: Row
    parameters: list[Operand]

    @property
    def has_carry(self) -> bool:
        return len(self.row.results) == 2

    @property
    def has_qfloat(self) -> bool:
        return not {"reads_hidden", "writes_hidden"}.isdisjoint(self.row.flags)

    @property
    def has_floats(self) -> bool:
        return bool(re.search(r"\.(sf|hf|bf|f8|qf\d+)\b", self.row.opcode.syntax))

    @property
    def kernel(self) -> str:
        return next((term.name for term in self.row.terms if isinstance(term, Function)), "")

    @property
    def needs_default_mode(self) -> bool:
        """Not where the host's floats are unused, or only take integers that they hold exactly."""
        return self.has_floats and self.kernel not in INTEGER_KERNELS and self.row.opcode.name != "V6_vconv_sf_qf32"


def class_of(operand: Operand) -> str:
    return "R" if operand.kind == "IMM" else operand.kind


def read_intrinsics(families: list[Family]) -> list[Intrinsic]:
    """Those that a row with a vector kernel stands for. Parameters of one class are in the order of the operands."""
    rows = {row.opcode.name: row for each in families if each.headers["vector"] for row in each.rows}
    intrinsics = []
    for name, opcode, *classes in (line.text.split() for line in read_lines(ROOT / "bindings/hvx/intrinsics.txt")):
        if opcode in rows:
            inputs = inputs_of(rows[opcode].opcode)
            waiting = {kind: iter([each for each in inputs if class_of(each) == kind]) for kind in TYPES}
            intrinsics.append(Intrinsic(name, rows[opcode], [next(waiting[each.rstrip("*")]) for each in classes]))
    return intrinsics


def variable_of(operand: Operand) -> str:
    return "immediate" if operand.kind == "IMM" else operand.name


def putter_of(row: Row) -> str:
    is_pair = row.results[0].kind == "VV"
    if row.shape == "whole":
        return "put_registers" if is_pair else "put_register"
    return "put_pair" if is_pair else "put_lane"


def expression_of(row: Row, spell: Callable[[Use], str]) -> str:
    mode = f"mode_of({str(row.shape == 'modal').lower()})"
    return row.spelled("vec_", spell, {"lane": "lane_numbers(i)", "length": "LENGTH", "mode": mode})


def out_of_line(intrinsic: Intrinsic, name: str) -> str:
    """A function of one host vector for each of the row's uses."""
    row, parts = intrinsic.row, {use: f"part{i}" for i, use in enumerate(intrinsic.row.uses)}
    expression = expression_of(row, lambda use: f"vec_plain({parts[use]})" if use.hidden else parts[use])
    is_pair = row.results[0].kind == "VV"
    if "writes_hidden" in row.flags:
        expression = f"visible_{'pair' if is_pair else 'lane'}({expression})"
    parameters = ", ".join(f"vec {part}" for part in parts.values())
    return f"OUT_OF_LINE({'struct vec_pair' if is_pair else 'vec'}, {name}({parameters}), {expression})\n"


def definition(intrinsic: Intrinsic) -> str:
    row = intrinsic.row

    def is_pointer(operand: Operand) -> bool:
        return intrinsic.has_carry and operand.written

    def spell(use: Use) -> str:
        name = variable_of(use.operand)
        if use.operand.kind == "IMM":
            return f"((uint32_t){name} & low_bits({use.operand.name[2:]}))"
        if use.operand.kind in ("R", "RR"):
            return f"(u{TYPES[use.operand.kind]}){name}"
        address = name if is_pointer(use.operand) else f"&{name}"
        if use.half == "hi":
            address = f"(const HVX_Vector *){address} + 1"
        if use.whole and use.operand.kind == "Q":
            address = f"made_flags({address})"
        if use.whole:
            return f"(const vreg *)({address})"
        if row.shape == "whole":
            return f"load_register((const vreg *){address}, LENGTH)"
        stem = {"Q": "flags", "VV": "lane" if use.half else "pair"}.get(use.operand.kind, "lane")
        return f"{stem}_of({address}, i)"

    callee, expression = "", expression_of(row, spell)
    if intrinsic.has_qfloat:
        name = f"part_of_{intrinsic.name}"
        callee, expression = out_of_line(intrinsic, name), f"{name}({', '.join(map(spell, row.uses))})"
    parameters = [
        f"{TYPES[class_of(each)]} {'*' * is_pointer(each)}{variable_of(each)}" for each in intrinsic.parameters
    ]
    shape = "carry" if intrinsic.has_carry else row.shape if row.shape in ("whole", "scalar") else "lanes"
    result = TYPES[row.results[0].kind]
    declarator = f"{intrinsic.name}({', '.join(parameters)})"
    put = [putter_of(row)] if shape in ("lanes", "whole") else []
    if intrinsic.needs_default_mode:
        shape = "float"
        put.append("; ".join(f"PIN({each.name})" for each in intrinsic.parameters if each.kind in ("V", "VV")))
    defined = f"{callee}INTRINSIC_{shape.upper()}({', '.join([result, declarator, *put, expression])})"
    prototype = f"{result} {declarator}"
    if intrinsic.has_floats:
        defined = only_if(STRICT_FLOATS, defined, refusal(prototype, NO_FAST_MATH))
    return by_version(intrinsic, defined, prototype)


def refusal(prototype: str, reason: str) -> str:
    return f'{prototype} __attribute__((unavailable("{reason}")));'


def only_if(condition: str, defined: str, refused: str) -> str:
    return f"{DEFERRED}if {condition}\n{defined}\n{DEFERRED}else\n{refused}\n{DEFERRED}endif"


def by_version(intrinsic: Intrinsic, defined: str, prototype: str) -> str:
    """Where __HVX_ARCH__ lacks the intrinsic, a use of it is an error that says why."""
    since = intrinsic.row.opcode.since
    if intrinsic.has_qfloat:
        condition, reason = f"__HVX_ARCH__ <= {LAST_PLAIN_QFLOAT}", NO_HIDDEN_BITS
    elif since > LAST_PLAIN_QFLOAT:
        condition, reason = f"__HVX_ARCH__ >= {since}", f"needs -D__HVX_ARCH__={since} or later"
    else:
        return defined
    refused = refusal(prototype, reason)
    if intrinsic.has_qfloat and since > LAST_PLAIN_QFLOAT:
        return refused
    return only_if(condition, defined, refused)


def main(compiler: str, folder: Path) -> None:
    families = read_families()
    kernels = [header for each in families for header in each.headers["vector"] if header.startswith("semantics/")]
    headers = ["bindings/hvx/extensions.h", "bindings/hvx/out_of_line.h", *kernels]
    headers += ["bindings/hvx/shapes.h", "bindings/hvx/scatter.h"]
    source = "\n".join([*(f'#include "{each}"' for each in headers), *map(definition, read_intrinsics(families))])
    heading = "/* Generated. Include hvx_hexagon_protos.h instead. */\n#pragma GCC system_header\n"
    folder.mkdir(parents=True, exist_ok=True)
    for host, macros in HOST_MACROS.items():
        (folder / f"hvx_kernels_{host}.h").write_text(heading + with_private_names(compiler, source, macros))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
