"""Runs a Python script with its Triton kernels on hexwave, and its "cuda" tensors on the CPU."""

import argparse
import os
import runpy
import sys

from hexwave._errors import BadInput
from hexwave.triton import _options
from hexwave.triton._activation import activate_with_children


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m hexwave.triton", description=__doc__)
    _options.declare(parser.add_argument, "")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    parsed = parser.parse_args()
    if not parsed.hexwave_target:
        parser.error("give a GPU to emulate, such as --target gfx942")
    if not os.path.isfile(parsed.script):
        parser.error(f"there is no file {parsed.script}")
    sys.argv = [parsed.script, *parsed.arguments]
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(parsed.script))
    try:
        activate_with_children(**_options.chosen(parsed))
    except BadInput as error:
        parser.error(str(error))
    runpy.run_path(parsed.script, run_name="__main__")


if __name__ == "__main__":
    main()
