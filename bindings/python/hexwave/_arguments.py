"""From Python objects to the arguments of a launch. Each states its type, which the library holds to the kernel's."""

import struct
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from hexwave._errors import BadInput

# As hexwave_argument_kind.
VALUE, BUFFER, LOCAL, IMAGE = range(4)

# As hexwave_type_kind.
_SIGNED, _UNSIGNED, _BOOL, _FLOAT, _BFLOAT = range(1, 6)
_PREFIXES = {_SIGNED: "i", _UNSIGNED: "u", _BOOL: "bool", _FLOAT: "f", _BFLOAT: "bf"}

# NumPy's letter and size.
Type: TypeAlias = tuple[str, int]
_NO_TYPE: Type = ("V", 0)

# The struct code for each kind and size of number.
_NUMBER_CODES = {
    (kind, struct.calcsize("<" + code)): code
    for kind, codes in {_SIGNED: "bhiq", _UNSIGNED: "BHIQ", _BOOL: "?", _FLOAT: "efd"}.items()
    for code in codes
} | {(_BFLOAT, 2): "bf16"}
# An integer that states this width is passed as it is, whatever its sign.
_INTEGER_BYTES = {code: size for (kind, size), code in _NUMBER_CODES.items() if kind in (_SIGNED, _UNSIGNED)}
# NumPy's letter for each format of Python's buffers. Plain bytes have no type.
_FORMAT_LETTERS = {"?": "b", "Zf": "c", "Zd": "c"} | {
    code: letter for letter, codes in {"i": "bhilqn", "u": "HILQNP", "f": "efdg"}.items() for code in codes
}
MAX_CHANNELS = 4


@dataclass(frozen=True)
class Value:
    """The bytes of a struct or vector, passed by value."""

    data: Any


@dataclass(frozen=True)
class Local:
    """An OpenCL `local` pointer to so many bytes."""

    size: int


@dataclass(frozen=True)
class Image:
    """An array shaped ([[depth,] height,] width[, channels]), passed as an image."""

    array: Any


class Slot(NamedTuple):
    """What a conversion needs to know of a parameter."""

    role: str
    type_name: str | None = None
    code: str | None = None  # of a number


def slot_for(position: int, kind: str, type_name: str | None, size: int, element: tuple[int, int]) -> Slot:
    is_number = kind == "value" and size == element[1]
    code = _NUMBER_CODES.get(element) if is_number else None
    if code and not type_name:
        type_name = f"{_PREFIXES[element[0]]}{8 * size}"
    return Slot(f"argument {position + 1}", type_name, code)


def _dtype_type(dtype: Any) -> Type:
    return "S" if dtype.names else dtype.kind, dtype.itemsize


def typed_memory(array: Any, role: str) -> tuple[Any, Type]:
    """The guest sees the array's own memory, which must therefore be laid out as the guest expects."""
    dtype: Any = getattr(array, "dtype", None)
    if hasattr(dtype, "isnative") and hasattr(array, "flags"):
        if dtype.hasobject or not dtype.isnative:
            raise BadInput(f"{role} has the type {dtype}; it must hold little-endian numbers")
        if not array.flags.c_contiguous:
            raise BadInput(f"{role} is not C-contiguous; use numpy.ascontiguousarray")
        return array, _dtype_type(dtype)
    try:
        view = memoryview(array)
    except TypeError:
        raise BadInput(f"{role} is a {type(array).__name__}, not an array or a NumPy scalar") from None
    if not view.c_contiguous:
        raise BadInput(f"{role} is not C-contiguous")
    if view.format[0] in ">!" or view.format == "O":
        raise BadInput(f"{role} has the format {view.format}; it must hold little-endian numbers")
    code = view.format.lstrip("@=<")
    return array, _NO_TYPE if code in ("B", "c") else (_FORMAT_LETTERS.get(code, "S"), view.itemsize)


def _pack(code: str, value: float) -> bytes:
    if code == "?" and value not in (0, 1):
        raise OverflowError
    if code != "bf16":
        return struct.pack("<" + code, value)
    single = struct.pack("<f", value)
    if single[:2] != bytes(2):  # launchers differ in how they round
        raise OverflowError
    return single[2:]


def _number(value: float, slot: Slot) -> tuple[object, ...]:
    if slot.code is None:
        reason = (
            f"is declared as {slot.type_name}, not as a number"
            if slot.type_name
            else "needs a type, which the kernel does not state"
        )
        raise BadInput(f"{slot.role} {reason}: pass an array, numpy.int32(...) or the like")
    try:
        return VALUE, _pack(slot.code, value), _NO_TYPE
    except (struct.error, OverflowError):
        raise BadInput(f"{slot.role} is {value!r}, which is not a value of type {slot.type_name}") from None


def _image(array: Any, role: str) -> tuple[object, ...]:
    shape = list(typed_memory(array, role)[0].shape)
    channels = shape.pop() if len(shape) > 1 and shape[-1] <= MAX_CHANNELS else 1
    if not 1 <= len(shape) <= 3 or array.dtype.kind not in "fiu" or max(shape) >> 32:
        raise BadInput(f"{role} is not an array of numbers shaped ([[depth,] height,] width[, channels])")
    sizes = (*reversed(shape), 0, 0)[:3]
    return IMAGE, array, _NO_TYPE, 0, (*sizes, channels, array.itemsize, array.dtype.kind.encode())


def convert(value: Any, slot: Slot, pointer_size: int) -> tuple[object, ...]:
    """One argument, as the native module takes it."""
    if type(value) in (int, float, bool):
        return _number(value, slot)
    # A NumPy scalar has a dtype like an array, but takes no part in dispatch.
    if hasattr(value, "dtype") and hasattr(value, "tobytes"):
        if slot.code and value.shape == () and value.dtype.kind in "biuf":
            if _INTEGER_BYTES.get(slot.code) == value.itemsize and value.dtype.kind in "iu":
                return VALUE, value.item().to_bytes(value.itemsize, "little", signed=value.item() < 0), _NO_TYPE
            return _number(value.item(), slot)
        if not hasattr(value, "__array_function__"):
            return VALUE, value.tobytes(), _dtype_type(value.dtype)
    elif value is None:
        if slot.code:
            raise BadInput(f"{slot.role} is None, which is not a value of type {slot.type_name}")
        return VALUE, bytes(pointer_size), _NO_TYPE
    elif isinstance(value, Local):
        if value.size <= 0:
            raise BadInput(f"{slot.role} is a local pointer to {value.size} bytes")
        return LOCAL, b"", _NO_TYPE, value.size
    elif isinstance(value, Value):
        return VALUE, *typed_memory(value.data, slot.role)
    elif isinstance(value, Image):
        return _image(value.array, slot.role)
    return BUFFER, *typed_memory(value, slot.role)
