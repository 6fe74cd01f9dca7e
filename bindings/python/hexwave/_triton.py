"""Launching what Triton compiled."""

import functools
import json
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, Unpack

from hexwave import _native
from hexwave._arguments import ADDRESS, NO_TYPE, VALUE, Converted, Declared, convert, declared_as
from hexwave._descriptors import PACKED, Descriptor
from hexwave._errors import BadInput
from hexwave._module import Module, RunOptions, Stats, _sizes, load
from hexwave._tensors import Storage, addressed_storages, disjoint, is_tensor, storage_of, tensor_type

# Triton's names of numbers that are not the library's too.
_NUMBERS = {"i1": "bool", "u1": "bool", "fp16": "f16", "fp32": "f32", "fp64": "f64"}

_POINTER_BYTES = 8

Convert: TypeAlias = Callable[[Any, Declared], Converted]


class Argument(NamedTuple):
    """One that is no constant. A tuple has one for each member."""

    path: tuple[int, ...]  # its position among all of the function's, and then in tuples
    name: str
    kind: str
    multiple: int


def _arguments(source: Any, kind: Any, path: tuple[int, ...], name: str) -> Iterator[Argument]:
    if isinstance(kind, tuple):
        for i, member in enumerate(kind):
            yield from _arguments(source, member, (*path, i), f"{name}[{i}]")
    elif kind != "constexpr" and path not in getattr(source, "constants", {}):
        hints = dict(getattr(source, "attrs", {}).get(path, ()))
        yield Argument(path, name, kind, hints.get("tt.divisibility", 1))


def arguments_of(source: Any) -> list[Argument]:
    """Triton matches a signature to the function by name, whatever its order. IR has numbers in place of names."""
    names = source.fn.arg_names if hasattr(source, "fn") else source.signature
    return [
        argument
        for i, name in enumerate(names)
        for argument in _arguments(
            source, source.signature.get(name, "constexpr"), (i,), name if isinstance(name, str) else str(name + 1)
        )
    ]


def _declared(name: str, kind: str) -> Declared:
    return declared_as(0, kind, _NUMBERS.get(kind, kind))._replace(role=f"argument {name}")


def makes_pointers(ir: str | None) -> bool:
    """Whether a kernel with this TritonGPU IR may use a pointer that does not derive from an argument."""
    return ir is None or "tt.int_to_ptr" in ir or "!tt.ptr<!tt.ptr" in ir


class TritonKernel:
    """A tensor is passed as on a GPU: at its own address, with all of its storage in reach."""

    def __init__(self, module: Module, source: Any, metadata: Any, reaches_any: bool) -> None:
        self._module, self._name, self._ctas = module, metadata.name, metadata.num_ctas
        self._reaches_any = reaches_any
        self.arguments = arguments_of(source)
        self._steps: list[tuple[Descriptor | None, list[Declared]]] = []
        layouts = iter(getattr(metadata, "tensordesc_meta", None) or ())
        signature: list[str] = []
        for _, name, kind, multiple in self.arguments:
            is_descriptor = kind.startswith(PACKED)
            descriptor = Descriptor(kind, next(layouts, None), metadata.num_warps) if is_descriptor else None
            self._steps.append((descriptor, [_declared(name, k) for k in (descriptor.types if descriptor else [kind])]))
            signature += descriptor.types if descriptor else [f"{kind}:{multiple}"]
        # The library has no type for a packed descriptor.
        types = None if PACKED in signature else tuple(kind.encode() for kind in signature)
        _native.set_triton(module._handle, json.dumps(metadata._asdict(), default=str), types)
        self._parameters = module.kernels[self._name].parameters

    def run(
        self, values: Sequence[Any], options: RunOptions, unchecked: Convert | None = None, scratch: Sequence[Any] = ()
    ) -> Stats:
        """With `unchecked`, which converts whatever is no tensor, arguments are not held to their types. Without
        `scratch`, the library supplies the two trailing pointers."""
        if len(values) != len(self._steps):
            raise BadInput(f"{self._name} takes {len(self._steps)} arguments besides its constexprs, not {len(values)}")
        converted: list[Converted] = []
        memory: list[Storage] = []
        reaches_any = self._reaches_any

        def add(value: Any, declared: Declared) -> None:
            nonlocal reaches_any
            if not declared.code and is_tensor(value):
                memory.append(storage_of(value, declared.role))
                converted.append((ADDRESS, value.data_ptr(), NO_TYPE if unchecked else tensor_type(value)))
            elif hasattr(value, "data_ptr") and not declared.code:
                converted.append((ADDRESS, value.data_ptr(), NO_TYPE))
                if is_tensor(base := getattr(value, "base", None)):  # what triton.reinterpret makes
                    memory.append(storage_of(base, declared.role))
                else:
                    reaches_any = True
            else:
                converted.append(unchecked(value, declared) if unchecked else convert(value, declared, _POINTER_BYTES))
                reaches_any |= converted[-1][0] == ADDRESS and converted[-1][1] != 0

        for value, (descriptor, parts) in zip(values, self._steps, strict=True):
            if not descriptor:
                add(value, parts[0])
                continue
            first = len(converted)
            for pair in zip(descriptor.values(value), parts, strict=True):
                add(*pair)
            if parts[0].type_name == PACKED:
                packed = descriptor.pack(value, value.base.data_ptr(), self._parameters[first].size)
                converted[first] = VALUE, packed, NO_TYPE
        for value, role in zip(scratch, ("Triton's global scratch", "the profiler's scratch"), strict=False):
            add(value, Declared(role))
        if reaches_any:
            memory += addressed_storages(but=memory)
        if self._ctas > 1:  # each program is a cluster of workgroups
            x, y, z = _sizes(options.get("grid", 1), "grid")
            options = {"cluster": self._ctas, **options, "grid": (x * self._ctas, y, z)}
        return self._module._launch(self._name, converted, options, disjoint(memory))


@functools.lru_cache(maxsize=64)
def _load(compiled: Any) -> TritonKernel:
    module = load(compiled.asm["hsaco"])
    return TritonKernel(module, compiled.src, compiled.metadata, makes_pointers(compiled.asm.get("ttgir")))


os.register_at_fork(after_in_child=_load.cache_clear)  # a module may be in the middle of a launch


def run_triton(compiled: Any, /, *arguments: object, **options: Unpack[RunOptions]) -> Stats:
    """Runs the result of `triton.compile` on `grid` programs. The arguments leave out the constexpr ones."""
    return _load(compiled).run(arguments, options)
