"""The stand-in for libhsa-runtime64 declares its interface itself, and so is held to AMD's headers and library."""

import json
import subprocess
from pathlib import Path

from rocm import AMD, HEXWAVE, ROCM

OURS = Path(__file__).parents[2] / "bindings/hsa/abi.h"
STAND_IN = subprocess.check_output([HEXWAVE, "exec", "--runtime", "hsa", "--library-dir"], text=True).strip()
AMDS = "".join(f"#include <hsa/{name}.h>\n" for name in ("hsa", "hsa_ext_amd", "hsa_ext_image", "amd_hsa_signal"))


def declarations(header):
    command = ["clang-22", "-xc", "-w", "-fsyntax-only", "-Xclang", "-ast-dump=json", header]
    return json.loads(subprocess.check_output(command))["inner"]


def facts():
    """An expression for each constant, and for the size of each structure and the place and size of its members."""
    members = []
    for each in declarations(OURS):
        names = [inner["name"] for inner in each.get("inner", []) if "name" in inner]
        if each["kind"] == "EnumDecl":
            yield from names
        elif each["kind"] == "RecordDecl":
            members = [name for name in names if not name.startswith("padding")]
        elif each["kind"] == "TypedefDecl" and each["name"] == "hsa_status_t":
            members = []  # those of the C library's last structure
        elif each["kind"] == "TypedefDecl" and each["name"].startswith(("hsa_", "amd_")):
            yield f"sizeof({each['name']})"
            for member in members:
                yield from (f"offsetof({each['name']}, {member})", f"sizeof((({each['name']} *)0)->{member})")
            members = []


def evaluate(folder, includes, expressions):
    lines = "".join(f'printf("%s = %ld\\n", "{each}", (long)({each}));\n' for each in expressions)
    source = f"#include <stddef.h>\n#include <stdio.h>\n{includes}\nint main(void) {{ {lines} }}"
    command = ["cc", "-xc", "-", f"-I{ROCM}/include", "-o", folder / "facts"]
    subprocess.run(command, input=source, text=True, check=True)
    return subprocess.check_output(folder / "facts", text=True).splitlines()


def test_constants_and_layouts(tmp_path):
    expressions = list(facts())
    ours = evaluate(tmp_path, f'#include "{OURS}"', expressions)
    assert len(ours) > 200 and ours == evaluate(tmp_path, AMDS, expressions)


def exports(folder):
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", f"{folder}/libhsa-runtime64.so.1"]
    return {name for name in subprocess.check_output(command, text=True).split() if name.startswith("hsa_")}


def test_every_call_is_exported_with_its_version():
    newer = declarations(AMD / "include/hsa/hsa_ext_amd.h")
    calls = [each for each in newer if each["kind"] == "FunctionDecl" and "storageClass" not in each]
    wanted = exports(ROCM / "lib") | {f"{each['name']}@@ROCR_1" for each in calls if each["name"].startswith("hsa_")}
    assert len(wanted) > 250 and wanted - exports(STAND_IN) == set()
