"""Finds the bits of one Hexagon opcode by encoding it with varied operands and decoding it back."""

from dataclasses import dataclass

from scripts.derive.hexagon_llvm import NEEDS_EXTENDER, Description, Llvm, Value
from scripts.tables.hexagon_encodings import VERSIONS

PARSE_BITS = 3 << 14
NOT_LAST = 1 << 14
ZERO_EXTENDER = 0
SUBINSTRUCTION_BITS = 13
# For each group of subinstructions, the class of a duplex that has it below one of group A.
DUPLEX_CLASSES = {"SA1": 3, "SL1": 4, "SL2": 5, "SS1": 6, "SS2": 7}

PRODUCERS: dict[str, list[list[Value]]] = {
    "IntRegs": [["A2_add", "R25", "R20", "R21"], ["A2_add", "R26", "R20", "R21"]],
    "HvxVR": [["V6_vaddw", "V25", "V20", "V21"], ["V6_vaddw", "V26", "V20", "V21"]],
}
COMPARISON: list[Value] = ["C2_cmpeq", "P0", "R20", "R21"]
DUPLEX_PARTNER: list[Value] = ["SA1_seti", "R23", 1]


@dataclass(frozen=True)
class RegisterClass:
    kind: str
    examples: list[tuple[str, str]]  # LLVM's name and the text, distinct from those of other classes
    spanning: list[str]  # registers that between them change every bit of the field, but for its ignored ones
    ignored_bits: int = 0


SINGLES = [(f"R{n}", f"r{n}") for n in range(1, 7)]
PAIRS = [(f"D{n}", f"r{2 * n + 1}:{2 * n}") for n in range(8, 12)]
CLASSES = {
    "IntRegs": RegisterClass("R", SINGLES, ["R0", "R31"]),
    "GeneralSubRegs": RegisterClass("R", SINGLES, ["R0", "R23"]),
    "IntRegsLow8": RegisterClass("R", SINGLES, ["R0", "R7"]),
    "DoubleRegs": RegisterClass("RR", PAIRS, ["D0", "D15"], 1),
    "GeneralDoubleLow8Regs": RegisterClass("RR", PAIRS, ["D0", "D11"]),
    "PredRegs": RegisterClass("P", [(f"P{n}", f"p{n}") for n in range(4)], ["P0", "P3"]),
    "ModRegs": RegisterClass("M", [("M0", "m0")], ["M0", "M1"]),
    "CtrRegs": RegisterClass("C", [("UGP", "ugp")], ["SA0", "UTIMERHI"]),
    "CtrRegs64": RegisterClass("CC", [("C7_6", "c7:6")], ["C1_0", "UTIMER"], 1),
    "HvxVR": RegisterClass("V", [(f"V{n}", f"v{n}") for n in range(1, 7)], ["V0", "V31"]),
    "HvxWR": RegisterClass("VV", [(f"W{n}", f"v{2 * n + 1}:{2 * n}") for n in range(4, 8)], ["W0", "W15"], 1),
    "HvxVQR": RegisterClass("VVVV", [("VQ4", "v19:16")], ["VQ0", "VQ7"], 2),
    "HvxQR": RegisterClass("Q", [(f"Q{n}", f"q{n}") for n in range(4)], ["Q0", "Q3"]),
    "GuestRegs": RegisterClass("G", [("G4", "g4")], ["GELR", "G31"]),
    "GuestRegs64": RegisterClass("GG", [("G5_4", "g5:4")], ["G1_0", "G31_30"], 1),
    "SysRegs": RegisterClass("S", [("S12", "s12")], ["SGP0", "S63", "S64"]),
    "SysRegs64": RegisterClass("SS", [("S13_12", "s13:12")], ["SGP1_0", "S63_62", "S65_64"], 1),
}


@dataclass
class Field:
    index: int  # among LLVM's operands
    kind: str
    bits: int
    shown: str = ""  # how the example prints
    scale: int = 0
    signed: bool = False


def lowest(bits: int) -> int:
    return bits & -bits


def with_lower_bits(bits: int, count: int) -> int:
    return bits | lowest(bits) - (lowest(bits) >> count)


class Specimen:
    """One instruction with distinct operands, and the packet around it that makes it legal."""

    def __init__(self, llvm: Llvm, opcode: Description) -> None:
        self.llvm, self.opcode = llvm, opcode
        self.is_half = opcode.type == "SUBINSN"
        self.width = SUBINSTRUCTION_BITS if self.is_half else 32
        self.producers = [] if opcode.new_value is None else PRODUCERS[opcode.operands[opcode.new_value]["class"]]
        self.values: list[Value] = []
        self.fields: list[Field] = []
        for index in range(len(opcode.operands)):
            self.choose_operand(index)
        self.word = self.encode({})[0]
        self.before = [llvm.encode(each)[0] for each in self.producers[-1:]]
        if opcode.field(NEEDS_EXTENDER):
            self.before.append(ZERO_EXTENDER)
        if not self.decode(self.word):
            self.before.insert(0, llvm.encode(COMPARISON)[0])

    def choose_operand(self, index: int) -> None:
        operand = self.opcode.operands[index]
        if operand["tied"] >= 0:
            self.values.append(self.values[operand["tied"]])
        elif "class" not in operand:
            self.values.append(0)
            self.fields.append(Field(index, "IMM", 0))
        else:
            members = CLASSES[operand["class"]]
            name, shown = next(each for each in members.examples if each[0] not in self.values)
            if index == self.opcode.new_value:
                name = str(self.producers[-1][1])
                shown = name.lower()
            self.values.append(name)
            self.fields.append(Field(index, members.kind, 0, shown))

    def encode(self, changes: dict[int, Value]) -> tuple[int, str]:
        values = [changes.get(index, value) for index, value in enumerate(self.values)]
        word, text = self.llvm.encode(*self.producers, [self.opcode.name, *values])
        return word & ~PARSE_BITS, text

    def decode(self, word: int, version: int = VERSIONS[-1], without: str = "") -> list[Value] | None:
        """The name and operands, if the word decodes as this opcode."""
        if self.is_half:
            duplex_class = DUPLEX_CLASSES[self.opcode.name[:3]]
            upper = self.llvm.encode(DUPLEX_PARTNER)[0] & ~PARSE_BITS
            word |= duplex_class >> 1 << 29 | (duplex_class & 1) << 13 | upper << 16
        else:
            word |= PARSE_BITS
        words = [each & ~PARSE_BITS | NOT_LAST for each in self.before] + [word]
        found = self.llvm.decode(words, version, without)
        if len(found) <= len(self.before) or found[len(self.before)]["name"] != self.opcode.name:
            return None
        return [self.opcode.name, *found[len(self.before)]["operands"]]

    def measure_register(self, field: Field) -> None:
        members = CLASSES[self.opcode.operands[field.index]["class"]]
        is_new = field.index == self.opcode.new_value
        for name in [each[1] for each in self.producers] if is_new else members.spanning:
            field.bits |= self.encode({field.index: name})[0] ^ self.word
        field.bits = with_lower_bits(field.bits, 1 if is_new else members.ignored_bits)

    def measure_immediate(self, field: Field) -> None:
        changes = [self.encode({field.index: 1 << power})[0] ^ self.word for power in range(32)]
        places = [change for change in changes if change]
        assert places == sorted(places), f"{self.opcode.name} scrambles an immediate"
        if places:
            field.bits = sum(places)
            field.scale = changes.index(places[0])
            decoded = self.decode(self.word | places[-1])
            assert decoded, f"{self.opcode.name} loses its largest immediate"
            field.signed = decoded[1 + field.index] != 1 << changes.index(places[-1])

    def measure(self) -> None:
        """Fills in the fields, and drops the operands that are constants."""
        for field in self.fields:
            (self.measure_immediate if field.kind == "IMM" else self.measure_register)(field)
        decoded = self.decode(self.word)
        assert decoded
        self.values = decoded[1:]
        self.fields = [field for field in self.fields if field.bits]

    def ignored_bits(self) -> int:
        known = sum(field.bits for field in self.fields) | PARSE_BITS
        plain = self.decode(self.word)
        others = [1 << bit for bit in range(self.width) if not known >> bit & 1]
        return sum(bit for bit in others if self.decode(self.word ^ bit) == plain)
