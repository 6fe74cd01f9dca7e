"""The parameters that Triton makes of a tensor descriptor that the host passes."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hexwave._errors import BadInput

PACKED = "tensordesc"  # the type of gfx1250's own descriptor


def _flag_count() -> int:
    """Triton 3.6 passes only the kind of padding."""
    from triton.tools.tensor_descriptor import TensorDescriptor

    return 2 if hasattr(TensorDescriptor, "round_f32_to_tf32") else 1


def _share_of_a_wave(block: Sequence[int], waves: int) -> list[int]:
    """Waves divide the outer dimensions first. All are powers of two."""
    share = []
    for size in block:
        parts = min(size, waves)
        share.append(size // parts)
        waves //= parts
    return share


def _pack(address: int, shape: Sequence[int], strides: Sequence[int], layout: Mapping[str, Any], waves: int) -> int:
    """The operands of tensor_load_to_lds as one number. The kernel fills in the LDS address and the offsets."""
    element_bytes = layout["elem_bits"] // 8
    fields = [(0, 1, 1), (64, 57, address), (126, 2, 2), (144, 2, element_bytes.bit_length() - 1)]
    for interval, amount in layout.get("interval_padding_pairs", ()):
        interval, amount = interval * element_bytes // 4, amount * element_bytes // 4
        if interval and amount:
            fields += [(148, 1, 1), (150, 3, interval.bit_length() - 2), (153, 7, amount - 1)]
    # Innermost first. The innermost stride is 1, and has no field.
    for starts, bits, values in (
        ((176, 208, 384, 416, 560), 32, shape),
        ((240, 256, 272, 496, 592), 16, _share_of_a_wave(layout["block_size"], waves)),
        ((288, 336, 448, 512), 48, strides[:-1]),
    ):
        fields += [(start, bits, value) for start, value in zip(starts, reversed(values), strict=False)]
    for _, bits, value in fields:
        if value >> bits:
            raise BadInput(f"a tensor descriptor's size, stride or padding of {value} does not fit in {bits} bits")
    return sum(value << start for start, _, value in fields)


class Descriptor:
    """`layout` is the descriptor's entry in `tensordesc_meta`, which only targets with tensor transfers have."""

    def __init__(self, kind: str, layout: Mapping[str, Any] | None, waves: int) -> None:
        element, block = re.findall(r"<(\w+)\[([^\]]*)\]", kind)[0]
        rank = block.count(",") + 1
        self._layout, self._waves = layout, waves
        self._flags = _flag_count()
        head = [PACKED] if layout else [f"*{element}", *["i64"] * 2 * rank, *["i1"] * self._flags]
        self.types = [*head, *["i32"] * rank, *["i64"] * rank]

    def values(self, given: Any) -> list[Any]:
        """One for each of `types`. The first is the tensor, also where it is to be packed."""
        extents = [*given.shape, *given.strides]
        if self._layout:
            return [given.base, *extents]
        flags = [given.padding == "nan", getattr(given, "round_f32_to_tf32", False)]
        return [given.base, *extents, *flags[: self._flags], *extents]

    def pack(self, given: Any, address: int, size: int) -> bytes:
        assert self._layout
        return _pack(address, given.shape, given.strides, self._layout, self._waves).to_bytes(size, "little")
