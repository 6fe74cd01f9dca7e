"""Works out one opcode's row by filling in its fields one at a time and reading what LLVM prints."""

import itertools
import re
from collections.abc import Iterator

from scripts.derive.amdgpu_llvm import Answer, Disassembler
from scripts.tables.amdgpu_encodings import Modifier, Operand, Row
from scripts.tables.amdgpu_formats import Format, modifier_facts

VGPR, INLINE_ONE, LITERAL, DPP16 = 256, 129, 255, 250
IDENTITY_DPP, BROADCAST_DPP = 0xFF00E400, 0xFF015100
BUFFER_GLC = 1 << 14
MARK_LITERAL = 0x12345678
SHORT_FORMATS = ("vop1", "vop2", "vopc")
MEMORY_ENCODINGS = ("smem", "ds", "flat", "global", "scratch", "buffer", "image", "tensor")
GRAPHICS = re.compile(r"image_(sample|gather|bvh|get_lod|msaa)|ds_bvh|v_interp")

# From these on, a format's opcode numbers are the prefixes of other formats.
FIRST_PREFIX = {"sop2": 96, "sopk": 29, "vop2": 62, "vop2_sdwa8": 62, "vop2_sdwa9": 62, "vop3_8": 896}

# Each field is given a register of its own, by which it is recognised in the text.
MARKS = {"dst": 16, "vdata": 16, "sdst": 8, "src0": 32, "src1": 64, "src2": 80, "src3": 96, "src4": 100}
MARKS |= {"address": 32, "data": 64, "data1": 96, "base": 48, "scalar_offset": 8}

# LLVM 22's AMDGPU::OperandType. Other operands are registers only, and have no type but their width.
VALUE_TYPES = {13: "b32", 14: "b64", 15: "b16", 16: "f32", 17: "f64", 18: "bf16", 19: "f16", 20: "pk_bf16"}
VALUE_TYPES |= {21: "pk_f16", 22: "splat_f16", 23: "pk_b16", 24: "pk_f16", 25: "pk_b32", 26: "pk_f32", 27: "b16"}
VALUE_TYPES |= {28: "b32", 29: "b64", 30: "bf16", 31: "f16", 32: "f32", 33: "f64", 34: "pk_b16", 35: "pk_bf16"}
VALUE_TYPES |= {36: "pk_f16", 37: "b32"}
NO_INLINE_TYPE = 24

# What the text of an immediate shows, for a few values that include 5.
IMMEDIATE_STYLES = [
    ("hwreg", "hwreg"),
    ("sendmsg", "message"),
    ("gpr_idx\\(", "gpr_index"),
    ("depctr", "depctr"),
    ("instid0", "delay"),
    (r"vmcnt\(", "waitcnt"),
    ("^s_version", "version"),
    ("^s_endpgm", "optional"),
    (r"0x5\b", "hex"),
    ("0x", "constant"),
]


def register_in(word: str, mark: int) -> re.Match[str] | None:
    return re.search(rf"\b([vsa])(?:{mark}\b(\.[lh])?|\[{mark}:(\d+)\])", word)


class Examination:
    """One opcode of one format. `code` is its fullest encoding so far, and `answer` what LLVM makes of that."""

    def __init__(self, llvm: Disassembler, layout: Format, code: int, answer: Answer) -> None:
        self.llvm, self.layout, self.code, self.answer = llvm, layout, code, answer
        self.mnemonic = answer.mnemonic

    def ask(self, code: int) -> Answer | None:
        answer = self.llvm.ask(code, half_of(self.layout))
        return answer if answer and answer.mnemonic == self.mnemonic else None

    def text(self, code: int) -> str:
        answer = self.ask(code)
        return answer.text if answer and answer.clean else ""

    def mark_operands(self) -> list[str]:
        """Gives each field that the opcode has its mark, and names those fields."""
        found = []
        for name in self.layout.operands:
            for value in (VGPR + MARKS[name], MARKS[name])[not self.layout.takes_any_source(name) :]:
                code = self.layout.put_operand(self.code, name, value)
                answer = self.ask(code)
                if answer and any(register_in(word, MARKS[name]) and "/*" not in word for word in answer.words):
                    self.code, self.answer = code, answer
                    found.append(name)
                    break
        return found

    def with_dpp(self, control: int = IDENTITY_DPP) -> int:
        return self.layout.operands["src0"].put(self.code, DPP16) | (control | MARKS["src0"]) << 8 * self.layout.size

    def dpp_flags(self) -> list[str]:
        if self.layout.encoding not in (*SHORT_FORMATS, "vop3", "vop3p") or not self.layout.literals:
            return []
        if "quad_perm" in self.text(self.with_dpp()):
            return ["dpp"]
        return ["dpp", "dpp64"] if "row_newbcast" in self.text(self.with_dpp(BROADCAST_DPP)) else []

    def may_be_agpr(self, name: str, position: int) -> bool:
        if self.layout.encoding in MEMORY_ENCODINGS and name != "address":
            return name in self.layout.acc  # LLVM cannot decode it in a few returning atomics
        answer = self.ask(self.code | 1 << self.layout.acc[name]) if name in self.layout.acc else None
        return bool(answer and answer.words[position].startswith("a"))

    def classes(self, name: str, position: int, register: re.Match[str]) -> str:
        place = self.layout.operands[name]
        classes = {"v": "h" if register[2] else "v", "a": "a", "s": ""}[register[1]]
        classes += "a" if classes == "v" and self.may_be_agpr(name, position) else ""
        if classes and not self.layout.takes_any_source(name):
            return classes

        def shown(value: int) -> str:
            answer = self.ask(self.layout.put_operand(self.code, name, value) | MARK_LITERAL << 8 * self.layout.size)
            return answer.words[position] if answer and answer.clean else ""

        classes += "s" if register_in(shown(MARKS[name]), MARKS[name]) else ""
        if len(place.bits) >= 8 and name != "dst":
            classes += "i" if shown(INLINE_ONE) == "1" else ""
            classes += "l" if self.layout.literals and "5678" in shown(LITERAL) else ""
        return classes

    def sign_modifiers(self, name: str, position: int, marked: list[str]) -> str:
        code = self.with_dpp() if self.layout.name in SHORT_FORMATS else self.code
        letters = ""
        signs = [("n", self.layout.neg, "-"), ("a", self.layout.abs, "|"), ("x", self.layout.sext, "sext")]
        for letter, bits, sign in signs:
            if name in bits and not (letter == "a" and "sdst" in marked and not self.layout.is_sdwa):
                answer = self.ask(code | 1 << bits[name])
                letters += letter if answer and answer.words[position].startswith(sign) else ""
        return letters

    def operands(self) -> list[Operand]:
        """The printed operands in order, with their fields' names for roles."""
        marked = self.mark_operands()
        self.answer = self.ask(self.code | MARK_LITERAL << 8 * self.layout.size) or self.answer
        operands = []
        for position, word in enumerate(self.answer.words):
            for name in marked:
                if register := register_in(word, MARKS[name]):
                    count = int(register[3]) - MARKS[name] + 1 if register[3] else 1
                    width = "b16" if register[2] else "b64" if count == 2 else "b32"
                    kind = VALUE_TYPES.get(self.answer.type_of(MARKS[name]), width)
                    classes = self.classes(name, position, register)
                    if self.answer.type_of(MARKS[name]) == NO_INLINE_TYPE:
                        classes = classes.replace("i", "")
                    operands.append(
                        Operand(name, name, classes, kind, count, self.sign_modifiers(name, position, marked))
                    )
            if word == "off" and "address" in marked and all(operand.role != "address" for operand in operands):
                operands.append(Operand("address", "address", "v", "b32"))  # a scalar base has taken its place
            elif word in ("vcc_lo", "vcc"):
                operands.append(Operand("vcc", "vcc", "s", "mask"))
            elif "5678" in word:
                operands.append(Operand("literal", "literal", "l", "b32"))
        return operands

    def list_entries(self, name: str) -> str:
        """For each printed entry, the index of its bit in the field, or `-` if it has none."""
        place = self.layout.modifiers[name]
        entries: list[str] = []
        for index, bit in enumerate(place.bits):
            # A list prints only if it differs from its default, so one of these two shows the entry.
            for code, shown in ((self.code & ~place.mask | 1 << bit, "1"), ((self.code | place.mask) ^ 1 << bit, "0")):
                found = re.search(rf" {name}:\[([01,]+)\]", self.text(code))
                values = found[1].split(",") if found else []
                if shown in values and (shown == "1" or name == "op_sel_hi"):
                    entries = entries or ["-"] * len(values)
                    entries[values.index(shown)] = str(index)
                    break
        return "".join(entries)

    def immediate(self) -> Modifier | None:
        place = self.layout.modifiers["immediate"]
        answers = [self.ask(place.put(self.code, value)) for value in (5, 6, 0x1234, 0xFFF1, 0xFF9E)]
        texts = [answer for answer in answers if answer]
        if len(texts) < 2 or texts[0].text == texts[1].text:
            return None
        shown = " ".join(answer.text for answer in texts)
        style = next((style for pattern, style in IMMEDIATE_STYLES if re.search(pattern, shown)), "")
        differing = (i for i, (a, b) in enumerate(zip(texts[0].words, texts[1].words, strict=False)) if a != b)
        return Modifier("immediate", style, next(differing, 0))

    def cache(self) -> Modifier | None:
        place = self.layout.modifiers["cache"]
        shown = " ".join(self.text(place.put(self.code, value)) for value in (1, 2, 4, 8, 9, 32))
        if found := re.search(r"th:TH_(LOAD|STORE|ATOMIC)", shown):
            return Modifier("cache", found[1].lower())
        if "scope:" in shown or " nv" in shown:
            return Modifier("cache", "load")
        if found := re.search(" (scc|sc0)", shown):
            return Modifier("cache", found[1])
        return Modifier("cache") if re.search(" (glc|slc|dlc)", shown) else None

    def offset(self) -> Modifier | None:
        answer = self.ask(self.layout.modifiers["offset"].put(self.code, 0x123))
        if answer and "0x123" in answer.words:
            return Modifier("offset", "hex", answer.words.index("0x123"))
        styles = {"offset:0x123": "hex", "offset:291": "", "offset:swizzle": "swizzle"}
        return next((Modifier("offset", styles[shown]) for shown in styles if answer and shown in answer.text), None)

    def modifier(self, name: str) -> Modifier | None:
        keyword = name.partition(".")[0]
        if modifier_facts(name)[0] == "list":
            entries = self.list_entries(name)
            return Modifier(name, entries) if entries else None
        special = {"immediate": self.immediate, "cache": self.cache, "offset": self.offset}
        if name in special:
            return special[name]()
        place = self.layout.modifiers[name]
        value = min(2, (1 << len(place.bits)) - 1)
        if name == "format" and "BUF_DATA_FORMAT" in self.text(place.put(self.code, value)):
            return Modifier(name, "split_format")
        expected = {"omod": " mul:4", "byte_sel": " byte_sel:2"}.get(keyword, rf" {keyword}\b")
        return Modifier(name) if re.search(expected, self.text(place.put(self.code, value))) else None

    def row(self, number: int) -> Row:
        row = Row(self.mnemonic, self.layout.name, number)
        if self.layout.encoding == "graphics" or GRAPHICS.match(self.mnemonic):
            row.flags.append("graphics")
            return row
        row.operands = self.operands()
        used = sum(self.layout.operands[o.source].mask for o in row.operands if o.source in self.layout.operands)
        operand_bits = used
        for name, place in self.layout.modifiers.items():
            is_narrower = any(found.name == f"{name}.wide" for found in row.modifiers)
            if not is_narrower and not place.mask & operand_bits and (modifier := self.modifier(name)):
                row.modifiers.append(modifier)
                is_list = modifier_facts(name)[0] == "list"
                used |= sum(1 << place.bits[int(i)] for i in modifier.style if i != "-") if is_list else place.mask
        if self.layout.encoding == "buffer" and " lds glc" in self.text(self.code | BUFFER_GLC):
            row.modifiers.sort(key=lambda modifier: modifier.name == "cache")
        row.flags += re.findall(r"_(e32|e64|sdwa)$", self.answer.text.split()[0])
        row.flags += self.dpp_flags()
        if self.layout.encoding in MEMORY_ENCODINGS and re.match(r"(?!ds_)\w+_atomic", self.mnemonic):
            row.flags.append("atomic")
        if half_of(self.layout) is None:
            row.preset = self.code & ~(used | self.layout.mask | self.layout.opcode.mask)
        return row


def half_of(layout: Format) -> int | None:
    return {"_x": 0, "_y": 1}.get(layout.name[-2:])


def starting_points(layout: Format, number: int) -> Iterator[int]:
    """Encodings that may decode: some opcodes insist on VGPRs in their sources, and others on zeros."""
    sources = [place for place in layout.operands.values() if len(place.bits) == 9][:3]
    for seed in layout.seeds:
        for values in itertools.product((0, VGPR), repeat=len(sources)):
            code = layout.opcode.put(layout.match | seed, number)
            for place, value in zip(sources, values, strict=True):
                code = place.put(code, value)
            yield code


def examine(llvm: Disassembler, layout: Format, number: int) -> tuple[Row, int] | None:
    """The row, and the number of results that LLVM gives the opcode."""
    if number >= FIRST_PREFIX.get(layout.name, number + 1):
        return None
    for code in starting_points(layout, number):
        answer = llvm.ask(code, half_of(layout))
        if answer and answer.clean and answer.size >= layout.size and layout.is_sdwa == ("src0_sel" in answer.text):
            examination = Examination(llvm, layout, code, answer)
            return examination.row(number), examination.answer.results
    return None
