"""Building HIP programs: with the headers and the device library of Triton's wheel, for either runtime."""

import os
import subprocess
import sys
from pathlib import Path

import triton

HEXWAVE = Path(os.environ.get("HEXWAVE") or Path(sys.executable).with_name("hexwave"))
AMD = Path(triton.__file__).parent / "backends/amd"
ROCM = Path(__file__).parents[2] / "build/rocm"  # AMD's runtime alone, from scripts/install-packages


def hipcc_environment(rocm):
    """Whatever ROCm the machine has is passed over, and this interpreter's Triton is found."""
    return os.environ | {"ROCM_PATH": str(rocm), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def build(folder, source, program, *flags, rocm=None):
    """Links to hexwave's own libamdhip64, unless `rocm` has one."""
    command = [HEXWAVE, "hipcc", Path(__file__).parent / source, "-O2", "-w", *flags, "-o", program]
    subprocess.run(command, cwd=folder, env=hipcc_environment(rocm or folder), check=True)
