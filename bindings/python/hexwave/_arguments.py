"""From Python objects to the arguments of a launch. Each states its type, which the library holds to the kernel's."""

import struct
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from hexwave._errors import BadInput
from hexwave._tensors import is_tensor, tensor_memory, tensor_type

# As hexwave_argument_kind.
VALUE, BUFFER, LOCAL, IMAGE = range(4)
# A host address, which may lie in one of the launch's storages.
ADDRESS = -1

# One argument, as the native module takes it.
Converted: TypeAlias = tuple[object, ...]

# NumPy's letter and size.
Type: TypeAlias = tuple[str, int]
NO_TYPE: Type = ("V", 0)

# The struct code for each of the library's names of numbers.
_NUMBER_CODES = {"bool": "?", "bf16": "bf16"} | {
    f"{letter}{8 * struct.calcsize('<' + code)}": code
    for letter, codes in {"i": "bhiq", "u": "BHIQ", "f": "efd"}.items()
    for code in codes
}
# An integer that states this width is passed as it is, whatever its sign.
_INTEGER_BYTES = {code: struct.calcsize("<" + code) for code in "bhiqBHIQ"}
# NumPy's letter for each format of Python's buffers. Plain bytes have no type.
_FORMAT_LETTERS = {"?": "b", "Zf": "c", "Zd": "c"} | {
    code: letter for letter, codes in {"i": "bhilqn", "u": "HILQNP", "f": "efdg"}.items() for code in codes
}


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


class Declared(NamedTuple):
    """What a conversion needs to know of a parameter."""

    role: str
    type_name: str | None = None
    code: str | None = None  # of a number


def declared_as(position: int, type_name: str | None = None, number: str | None = None) -> Declared:
    """`number` is the library's name for the type, if the parameter is one number."""
    code = _NUMBER_CODES.get(number or "")
    return Declared(f"argument {position + 1}", type_name or (number if code else None), code)


def _dtype_type(dtype: Any) -> Type:
    return "S" if dtype.names else dtype.kind, dtype.itemsize


def typed_memory(array: Any, role: str) -> tuple[Any, Type]:
    """The guest sees the array's own memory, which must therefore be laid out as the guest expects."""
    if is_tensor(array):
        return tensor_memory(array, role), tensor_type(array)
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
    return array, NO_TYPE if code in ("B", "c") else (_FORMAT_LETTERS.get(code, "S"), view.itemsize)


def _pack(code: str, value: float) -> bytes:
    if code == "?" and value not in (0, 1):
        raise OverflowError
    if code != "bf16":
        return struct.pack("<" + code, value)
    single = struct.pack("<f", value)
    if single[:2] != bytes(2):  # launchers differ in how they round
        raise OverflowError
    return single[2:]


def _number(value: float, declared: Declared) -> Converted:
    if declared.code is None:
        reason = (
            f"is declared as {declared.type_name}, not as a number"
            if declared.type_name
            else "needs a type, which the kernel does not state"
        )
        raise BadInput(f"{declared.role} {reason}: pass an array, numpy.int32(...) or the like")
    try:
        return VALUE, _pack(declared.code, value), NO_TYPE
    except (struct.error, OverflowError):
        raise BadInput(f"{declared.role} is {value!r}, which is not a value of type {declared.type_name}") from None


def _image(array: Any, role: str) -> Converted:
    memory, (kind, size) = typed_memory(array, role)
    return IMAGE, memory, NO_TYPE, 0, (struct.pack(f"{len(array.shape)}Q", *array.shape), kind, size)


def convert(value: Any, declared: Declared, pointer_size: int) -> Converted:
    if type(value) in (int, float, bool):
        return _number(value, declared)
    # A NumPy scalar has a dtype like an array, but takes no part in dispatch.
    if hasattr(value, "dtype") and hasattr(value, "tobytes"):
        if declared.code and value.shape == () and value.dtype.kind in "biuf":
            if _INTEGER_BYTES.get(declared.code) == value.itemsize and value.dtype.kind in "iu":
                return VALUE, value.item().to_bytes(value.itemsize, "little", signed=value.item() < 0), NO_TYPE
            return _number(value.item(), declared)
        if not hasattr(value, "__array_function__"):
            return VALUE, value.tobytes(), _dtype_type(value.dtype)
    elif declared.code and is_tensor(value) and value.shape == () and not value.is_complex():
        return _number(value.item(), declared)
    elif value is None:
        if declared.code:
            raise BadInput(f"{declared.role} is None, which is not a value of type {declared.type_name}")
        return VALUE, bytes(pointer_size), NO_TYPE
    elif isinstance(value, Local):
        if value.size <= 0:
            raise BadInput(f"{declared.role} is a local pointer to {value.size} bytes")
        return LOCAL, b"", NO_TYPE, value.size
    elif isinstance(value, Value):
        return VALUE, *typed_memory(value.data, declared.role)
    elif isinstance(value, Image):
        return _image(value.array, declared.role)
    return BUFFER, *typed_memory(value, declared.role)
