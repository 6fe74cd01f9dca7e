"""Turns our C into a header that can be included in anyone's program.

Inline kernels must be compiled with the user's code, and C has no namespaces. So every macro is expanded and every name
gets a prefix. The compiler's preprocessor does both, and so nothing here needs to understand C.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from scripts.tables.files import ROOT

PREFIX = "hexwave_hvx_"
# Marks a directive for the user's preprocessor, which ours must let through.
DEFERRED = "#pragma deferred "
SYSTEM_HEADERS = ("stdbool.h", "stddef.h", "stdint.h", "string.h", "immintrin.h", "arm_neon.h")

KEYWORDS = """auto break case char const continue default defined do double else enum extern float for goto if
    inline int long register return short signed sizeof static struct switch typedef union unsigned void volatile
    while""".split()
ATTRIBUTES = ("aligned", "always_inline", "noinline", "unavailable", "unused", "vector_size", "visibility")
SYSTEM_NAME = re.compile(r"_\w*|\w+_t|U?INT\d+_\w+|memcpy|bool|true|false|NULL|v(?!ec)[a-z0-9_]*_[fsu]\d+(_x\d)?")
PUBLIC_PREFIXES = ("Q6_", "HVX_")


def preprocess(compiler: str, source: str, options: list[str]) -> str:
    """The system's headers are taken as empty, so their names stay as they are, for any host."""
    with tempfile.TemporaryDirectory() as empty:
        for name in SYSTEM_HEADERS:
            Path(empty, name).touch()
        command = [compiler, "-E", "-P", "-undef", "-nostdinc", f"-I{empty}", f"-I{ROOT}", *options, "-xc", "-"]
        return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def is_private(word: str) -> bool:
    return not (word in KEYWORDS or word.startswith(PUBLIC_PREFIXES) or SYSTEM_NAME.fullmatch(word))


def with_private_names(compiler: str, source: str, macros: list[str]) -> str:
    code = preprocess(compiler, source, [f"-D{macro}" for macro in macros])
    # Words from strings and numbers do no harm: the preprocessor replaces only identifiers.
    words = set("".join(each if each.isalnum() or each == "_" else " " for each in code).split())
    renamed = {word: PREFIX + word for word in words if word.isidentifier() and is_private(word)}
    renamed |= {word: f"__{word}__" for word in ATTRIBUTES}
    definitions = "".join(f"#define {old} {new}\n" for old, new in sorted(renamed.items()))
    return preprocess(compiler, definitions + code, []).replace(DEFERRED, "#")
