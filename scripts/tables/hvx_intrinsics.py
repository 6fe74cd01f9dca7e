"""Makes the host's Q6_* intrinsics from the HVX binding rows: python3 -m scripts.tables.hvx_intrinsics COMPILER FOLDER

The kernels are pasted into the header, with their macros expanded and a prefix on every name, so that they cannot clash
with anything in a user's program.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from scripts.tables.files import ROOT, table_lines
from scripts.tables.hexagon_encodings import Operand
from scripts.tables.hvx_rows import Family, Row, Use, inputs_of, read_families

LAST_PLAIN_QFLOAT = 75
NO_HIDDEN_BITS = "from v79 on, qfloat has hidden bits that a host vector cannot hold: use the emulator"
STRICT_FLOATS = "!__FAST_MATH__ && !__FINITE_MATH_ONLY__ && !__ASSOCIATIVE_MATH__"
NO_FAST_MATH = "fast math changes the bits of HVX floats: build and link with -fno-fast-math"
# Marks a directive for the user's preprocessor, which the one that expands the kernels must let through.
DEFERRED = "#pragma deferred "
HOST_MACROS = {"avx2": ["__AVX2__"], "avx512": ["__AVX2__", "__AVX512F__"], "neon": ["__aarch64__"]}
SYSTEM_HEADERS = ["stdbool.h", "stddef.h", "stdint.h", "string.h", "immintrin.h", "arm_neon.h"]
TYPES = {"V": "HVX_Vector", "VV": "HVX_VectorPair", "Q": "HVX_VectorPred", "R": "int32_t", "RR": "int64_t"}

# What the language, the system's headers and the public interface define.
KEPT_NAME = re.compile(
    r"""_\w*|Q6_\w+|HVX_\w+|\w+_t|U?INT\d+_\w+|v(?!ec)[a-z0-9_]*_[fsu]\d+(_x\d)?|memcpy|bool|true|false|NULL
    |always_inline|unavailable|aligned|vector_size|unused|break|case|char|const|continue|default|double|else|enum|float|for|if|inline
    |int|long|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while""",
    re.X,
)
C_TOKEN = re.compile(r'^#.*|"(?:\\.|[^"])*"|\d[\w.]*|(?P<name>[A-Za-z_]\w*)', re.M)

# Spellings that mean the same in C, and that C++ also takes.
FOR_BOTH_LANGUAGES = [
    # A type cannot be defined in a compound literal.
    (r"return \((union \{[^}]*\})\)\{(\.\w+ = \w+)\}\s*(\.\w+);", r"\1 both = {\2}; return both\3;"),
    # An enumerator must be promoted before it meets a vector.
    (r" ([-+*/&|^]|<<|>>) (?=[A-Z][A-Z\d_]*\b)", r" \1 +"),
    # A pointer to void needs a cast.
    (r"(_mm\d*_loadu_si(128|256)\()", r"\1(const __m\2i_u *)"),
    (r"(vld1_u(8|16)\()(?=from\))", r"\1(const uint\2_t *)"),
]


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

    def is_in(self, version: int) -> bool:
        if version <= LAST_PLAIN_QFLOAT:
            return self.row.opcode.since <= LAST_PLAIN_QFLOAT
        return self.row.opcode.since <= version and not self.has_qfloat


def class_of(operand: Operand) -> str:
    return "R" if operand.kind == "IMM" else operand.kind


def read_intrinsics(families: list[Family]) -> list[Intrinsic]:
    """Those that a row with a vector kernel stands for. Parameters of one class are in the order of the operands."""
    rows = {row.opcode.name: row for each in families if each.headers["vector"] for row in each.rows}
    intrinsics = []
    for name, opcode, *classes in map(str.split, table_lines(ROOT / "bindings/hvx/intrinsics.txt")):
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
    if "writes_hidden" in row.flags:
        return "put_qfloats" if is_pair else "put_qfloat"
    return "put_pair" if is_pair else "put_lane"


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
        return f"{'qfloat' if use.hidden else stem}_of({address}, i)"

    mode = f"mode_of({str(row.shape == 'modal').lower()})"
    expression = row.spelled("vec_", spell, {"lane": "lane_numbers(i)", "length": "LENGTH", "mode": mode})
    parameters = [
        f"{TYPES[class_of(each)]} {'*' * is_pointer(each)}{variable_of(each)}" for each in intrinsic.parameters
    ]
    shape = "carry" if intrinsic.has_carry else row.shape if row.shape in ("whole", "scalar") else "lanes"
    result = TYPES[row.results[0].kind]
    declarator = f"{intrinsic.name}({', '.join(parameters)})"
    put = [putter_of(row)] if shape in ("lanes", "whole") else []
    if intrinsic.has_floats:
        shape = "float"
        put.append("; ".join(f"PIN({each.name})" for each in intrinsic.parameters if each.kind in ("V", "VV")))
    defined = f"INTRINSIC_{shape.upper()}({', '.join([result, declarator, *put, expression])})"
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


def expanded(compiler: str, source: str, macros: list[str]) -> str:
    """The system's headers are left out, and so their macros stay as they are."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in SYSTEM_HEADERS:
            Path(scratch, name).touch()
        for host in HOST_MACROS:
            # No HVX kernel uses these primitives, and they are not valid C++.
            Path(scratch, "semantics/host", host).mkdir(parents=True)
            Path(scratch, "semantics/host", host, "memory.h").touch()
        Path(scratch, "semantics/host/extensions.h").write_text('#include "bindings/hvx/extensions.h"\n')
        command = [compiler, "-E", "-P", "-undef", "-nostdinc", f"-I{scratch}", f"-I{ROOT}", "-xc", "-"]
        command += [f"-D{each}" for each in macros]
        return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def for_both_languages(code: str) -> str:
    for pattern, replacement in FOR_BOTH_LANGUAGES:
        code = re.sub(pattern, replacement, code)
    return code


def with_prefixes(code: str) -> str:
    def rename(token: re.Match[str]) -> str:
        return f"hexwave_hvx_{token[0]}" if token["name"] and not KEPT_NAME.fullmatch(token[0]) else token[0]

    return C_TOKEN.sub(rename, code)


def main(compiler: str, folder: Path) -> None:
    families = read_families()
    headers = [header for each in families for header in each.headers["vector"] if header.startswith("semantics/")]
    headers += ["semantics/vector/hvx_float/qfloat_conversions.h", "bindings/hvx/shapes.h", "bindings/hvx/scatter.h"]
    source = "\n".join([*(f'#include "{each}"' for each in headers), *map(definition, read_intrinsics(families))])
    folder.mkdir(parents=True, exist_ok=True)
    for host, macros in HOST_MACROS.items():
        heading = "/* Generated. Include hvx_hexagon_protos.h instead. */\n#pragma GCC system_header\n"
        code = with_prefixes(for_both_languages(expanded(compiler, source, macros))).replace(DEFERRED, "#")
        (folder / f"hvx_kernels_{host}.h").write_text(heading + code)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
