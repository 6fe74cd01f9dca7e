"""Builds the decision tree of isa/hexagon/encoding.h."""

from scripts.tables.hexagon_encodings import Opcode

GROUPS = ["", "SA1", "SL1", "SL2", "SS1", "SS2"]
LEAF, NO_MATCH = 0x8000, 0xFFFF
CLASS_AND_MAJOR = 21, 11  # the first field to look at in a whole word
WIDEST_FIELD = 6

Pattern = tuple[int, int, int]  # the opcode's number, mask and match


def split(patterns: list[Pattern], shift: int, width: int) -> list[list[Pattern]]:
    field = (1 << width) - 1 << shift
    return [
        [(number, mask, match) for number, mask, match in patterns if not (value << shift ^ match) & mask & field]
        for value in range(1 << width)
    ]


def best_field(patterns: list[Pattern]) -> tuple[int, int]:
    """The narrowest of the runs of bits that leave the least to decide."""
    ones = zeros = 0
    for _, mask, match in patterns:
        ones |= match
        zeros |= mask & ~match
    telling = [bit for bit in range(32) if (ones & zeros) >> bit & 1]
    if not telling:
        raise SystemExit(f"opcodes {[number for number, _, _ in patterns]} overlap")
    fields = [(low, high - low + 1) for low in telling for high in telling if 0 <= high - low < WIDEST_FIELD]
    return min(fields, key=lambda field: (max(map(len, split(patterns, *field))), field[1]))


class Index:
    def __init__(self, opcodes: list[Opcode]) -> None:
        self.nodes = [(0, 0, 0)] * len(GROUPS)
        self.branches: list[int] = []
        self.known: dict[tuple[Pattern, ...], int] = {}
        for root, group in enumerate(GROUPS):
            patterns = [
                (number, opcode.bits("01"), opcode.bits("1"))
                for number, opcode in enumerate(opcodes)
                if opcode.group == group
            ]
            self.nodes[root] = self.node(patterns, *(best_field(patterns) if group else CLASS_AND_MAJOR))

    def node(self, patterns: list[Pattern], shift: int, width: int) -> tuple[int, int, int]:
        branches = [self.branch(tuple(each)) for each in split(patterns, shift, width)]
        self.branches += branches
        return len(self.branches) - len(branches), (1 << width) - 1, shift

    def branch(self, patterns: tuple[Pattern, ...]) -> int:
        if len(patterns) <= 1:
            return LEAF | patterns[0][0] if patterns else NO_MATCH
        if patterns not in self.known:
            self.nodes.append(self.node(list(patterns), *best_field(list(patterns))))
            self.known[patterns] = len(self.nodes) - 1
        return self.known[patterns]
