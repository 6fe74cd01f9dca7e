"""torch's tensors as guest memory. Nothing here imports torch: whoever has a tensor has done that."""

import functools
import sys
import weakref
from typing import Any, TypeAlias

from hexwave import _native
from hexwave._errors import BadInput

# Memory that the guest sees at its host address: that address, the size, and what a fault report calls it.
Storage: TypeAlias = tuple[int, int, str]

# The storages whose address has been taken, which a kernel may therefore find in memory.
_addressed: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


@functools.cache
def _type_of(dtype: Any) -> tuple[str, int]:
    if dtype.is_floating_point:
        return "V" if dtype.itemsize == 1 or str(dtype) == "torch.bfloat16" else "f", dtype.itemsize
    name = str(dtype).removeprefix("torch.")
    return {"bool": "b", "comp": "c", "uint": "u"}.get(name[:4], "i"), dtype.itemsize


def tensor_type(tensor: Any) -> tuple[str, int]:
    """NumPy's letter and size, as ml_dtypes extends them."""
    return _type_of(tensor.dtype)


def _require_memory(tensor: Any, role: str) -> None:
    if not tensor.is_cpu:
        raise BadInput(f"{role} is on the device '{tensor.device}'; hexwave takes CPU tensors")
    if tensor.layout is not sys.modules["torch"].strided:
        raise BadInput(f"{role} has the layout {tensor.layout}; use to_dense()")


def tensor_memory(tensor: Any, role: str) -> memoryview:
    """The tensor's own elements. It does not keep the tensor alive."""
    _require_memory(tensor, role)
    if not tensor.is_contiguous():
        raise BadInput(f"{role} is not contiguous; use contiguous()")
    if tensor.is_conj() or tensor.is_neg():
        raise BadInput(f"{role} is a lazy conjugate or negation; use resolve_conj() and resolve_neg()")
    address, size = tensor.data_ptr(), tensor.nbytes
    base, stored, _ = storage_of(tensor, role)
    if size and not (base and address + size <= base + stored):
        raise BadInput(f"{role} has {size} bytes of elements, which its storage does not hold")
    return _native.memory_at(address, size)


def storage_of(tensor: Any, role: str) -> Storage:
    """All that the tensor is a view of."""
    _require_memory(tensor, role)
    storage = tensor.untyped_storage()
    return storage.data_ptr(), storage.nbytes(), role


def disjoint(storages: list[Storage]) -> tuple[Storage, ...]:
    """Joins those that overlap, and drops those without memory."""
    joined: list[Storage] = []
    end = 0
    for storage in sorted(storages):
        base, size, name = storage
        if not base or not size:
            continue
        if base < end:
            first, _, others = joined.pop()
            end = max(end, base + size)
            joined.append((first, end - first, others if others.endswith(name) else f"{others} and {name}"))
        else:
            end = base + size
            joined.append(storage)
    return tuple(joined)


def note_address_taken(storage: Any) -> None:
    if id(storage) not in _addressed:
        _addressed[id(storage)] = storage


def addressed_storages(but: list[Storage]) -> list[Storage]:
    named = {storage[:2] for storage in but}
    extents = {(storage.data_ptr(), storage.nbytes()) for storage in list(_addressed.values())}
    return [(*extent, "a tensor that is no argument") for extent in extents - named]
