"""AMD's own headers and device library, from Triton's wheel."""

import subprocess
from pathlib import Path

import triton

AMD = Path(triton.__file__).parent / "backends/amd"
# Small modules that configure the device library. Triton makes its own, so its wheel has none.
SWITCHES = {"finite_only": "finite_only_opt", "unsafe_math": "unsafe_math_opt", "daz_opt": "daz_opt"}
SWITCHES |= {"correctly_rounded_sqrt": "correctly_rounded_sqrt32", "wavefrontsize64": "wavefrontsize64"}
CONTROLS = {
    "opencl": {},
    "oclc_abi_version_600": {"ABI_version": "i32 600"},
    "oclc_isa_version_90a": {"ISA_version": "i32 9010"},
    "oclc_isa_version_942": {"ISA_version": "i32 9402"},
    "oclc_isa_version_1100": {"ISA_version": "i32 11000"},
    "oclc_isa_version_11-generic": {"ISA_version": "i32 11000"},
    "oclc_isa_version_1201": {"ISA_version": "i32 12001"},
    "oclc_isa_version_1250": {"ISA_version": "i32 12500"},
    **{f"oclc_{module}_off": {name: "i8 0"} for module, name in SWITCHES.items()},
    **{f"oclc_{module}_on": {name: "i8 1"} for module, name in SWITCHES.items()},
}


def rocm_flags(folder):
    """Puts the device library in the folder, and returns the flags with which clang finds it and the headers."""
    for name in "ockl.bc", "ocml.bc":
        (folder / name).symlink_to(AMD / "lib" / name)
    for module, constants in CONTROLS.items():
        lines = [f"@__oclc_{name} = linkonce_odr addrspace(4) constant {value}" for name, value in constants.items()]
        subprocess.run(["llvm-as-22", "-o", folder / f"{module}.bc"], input="\n".join(lines).encode(), check=True)
    return [f"--rocm-path={AMD}", "--hip-version=7.1.0", f"--rocm-device-lib-path={folder}"]
