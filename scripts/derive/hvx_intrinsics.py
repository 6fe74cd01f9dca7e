"""Derives bindings/hvx/intrinsics.txt from clang's HVX header: python3 -m scripts.derive.hvx_intrinsics"""

from scripts.derive.hexagon_protos import Intrinsic, read_intrinsics
from scripts.tables.files import ROOT, write_if_changed

TABLE = ROOT / "bindings/hvx/intrinsics.txt"
HEADING = """\
# The HVX intrinsics of clang 22, derived by scripts/derive/hvx_intrinsics.py. Do not edit.
# name, opcode, and the class of each parameter. R is also an immediate, and * marks a pointer.
"""
CLASSES = {"HVX_Vector": "V", "HVX_VectorPair": "VV", "HVX_VectorPred": "Q", "Word32": "R", "Word64": "RR"}


def row_of(intrinsic: Intrinsic) -> str:
    head, _, parameters = intrinsic.prototype.removesuffix(")").partition("(")
    types = [each.split()[0] for each in parameters.split(",") if each]
    classes = " ".join(CLASSES[each.rstrip("*")] + "*" * each.endswith("*") for each in types)
    return f"{head.split()[-1]:<44}{intrinsic.opcode:<24}{classes}".rstrip()


def main() -> None:
    write_if_changed(TABLE, HEADING + "".join(f"{row_of(each)}\n" for each in read_intrinsics("hvx_hexagon_protos.h")))


if __name__ == "__main__":
    main()
