"""Launching what Triton compiled ahead of time."""

import functools
import json
import os
from collections.abc import Iterator
from typing import Any, Unpack

from hexwave import _native
from hexwave._errors import BadInput
from hexwave._module import Module, RunOptions, Stats, _sizes, load


def _types(source: Any, kind: Any, path: tuple[int, ...]) -> Iterator[str]:
    """The parameters that one of the source's becomes: none for a constant, and several for a tuple."""
    if isinstance(kind, tuple):
        for i, member in enumerate(kind):
            yield from _types(source, member, (*path, i))
    elif kind != "constexpr" and path not in getattr(source, "constants", {}):
        hints = dict(getattr(source, "attrs", {}).get(path, ()))
        yield f"{kind}:{hints.get('tt.divisibility', 1)}"


def _signature(source: Any) -> list[str]:
    """Triton matches a signature to the function by name, whatever its order."""
    names = source.fn.arg_names if hasattr(source, "fn") else source.signature
    return [
        kind for i, name in enumerate(names) for kind in _types(source, source.signature.get(name, "constexpr"), (i,))
    ]


@functools.lru_cache(maxsize=64)
def _load(compiled: Any) -> tuple[Module, int]:
    module, signature = load(compiled.asm["hsaco"]), _signature(compiled.src)
    metadata = json.dumps(compiled.metadata._asdict(), default=str)
    _native.set_triton(module._handle, metadata, tuple(kind.encode() for kind in signature))
    return module, len(signature)


os.register_at_fork(after_in_child=_load.cache_clear)  # a module may be in the middle of a launch


def run_triton(compiled: Any, /, *arguments: object, **options: Unpack[RunOptions]) -> Stats:
    """Runs the result of `triton.compile` on `grid` programs. The arguments leave out the constexpr ones."""
    module, count = _load(compiled)
    name, ctas = compiled.metadata.name, compiled.metadata.num_ctas
    if len(arguments) != count:
        raise BadInput(f"{name} takes {count} arguments besides its constexprs, not {len(arguments)}")
    if ctas > 1:  # each program is a cluster of workgroups
        x, y, z = _sizes(options.get("grid", 1), "grid")
        options = {"cluster": ctas, **options, "grid": (x * ctas, y, z)}
    return module.run(name, *arguments, **options)
