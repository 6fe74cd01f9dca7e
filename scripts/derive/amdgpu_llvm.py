"""Asking LLVM's disassembler, through amdgpu_probe.cpp, what some bytes mean."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

CODE_SIZE = 24
SUFFIX = re.compile(r"(_e32|_e64)?(_dpp|_sdwa)?$")


@dataclass
class Answer:
    size: int
    text: str
    results: int
    operands: list[tuple[str, int]]  # LLVM's name for the register, or the number; and its operand type

    @property
    def mnemonic(self) -> str:
        return SUFFIX.sub("", self.text.split()[0])

    @property
    def clean(self) -> bool:
        """LLVM marks an operand that it decodes but does not allow with a comment."""
        return "/*" not in self.text

    @property
    def words(self) -> list[str]:
        """The printed operands, without the modifiers that follow the last."""
        words = self.text.partition(" ")[2].split(", ")
        return [word.split()[0] for word in words if word.strip()]

    def type_of(self, register: int) -> int:
        return next(kind for name, kind in self.operands if re.match(rf"[VSA]GPR{register}(_|$)", name))


class Disassembler:
    def __init__(self, probe: Path, cpu: str, features: str) -> None:
        self.command = [str(probe), cpu, features]
        self.process = self.start()

    def start(self) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)

    def ask(self, code: int, half: int | None = None) -> Answer | None:
        """None if the bytes do not decode, or crash LLVM. `half` picks one of a VOPD pair."""
        assert self.process.stdin and self.process.stdout
        print(code.to_bytes(CODE_SIZE, "little").hex(), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            self.process.wait()
            self.process = self.start()
        if not line.strip():
            return None
        size, text, _, results, *operands = line.rstrip("\n").split("\t")
        if half is not None:
            text = text.split(" :: ")[half]
        pairs = [(name, int(kind)) for name, kind in (operand.split("/") for operand in operands)]
        return Answer(int(size), text, int(results), pairs)

    def close(self) -> None:
        self.process.communicate()
