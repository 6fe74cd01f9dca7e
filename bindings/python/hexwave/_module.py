"""Loading code and launching it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import index
from typing import Literal, NamedTuple, TypeAlias, TypedDict, Unpack

from hexwave import _native
from hexwave._arguments import Converted, Declared, convert, declared_as, typed_memory
from hexwave._errors import BadInput
from hexwave._lock import LaunchLock
from hexwave._tensors import Storage

Sizes: TypeAlias = int | Sequence[int]

PARAMETER_KINDS = ("value", "pointer", "local", "image")


@dataclass(frozen=True)
class Parameter:
    kind: str
    name: str | None
    type: str | None
    size: int


@dataclass(frozen=True)
class Kernel:
    """A Hexagon function has only a name and, with DWARF, parameters."""

    name: str
    parameters: tuple[Parameter, ...]
    vgprs: int
    sgprs: int
    lds_bytes: int
    scratch_bytes: int
    wave_size: int
    agprs: int


class Stats(NamedTuple):
    instructions: int
    seconds: float
    opcodes: dict[str, int]  # with count_opcodes
    return_value: int  # a Hexagon function's r1:0
    exit_status: int  # a Hexagon program's
    packets: int  # these three with cycles
    cycles: int
    stall_cycles: int
    compiled_instructions: int = 0  # those of `instructions` that ran as compiled code
    compile_seconds: float = 0.0


class LoadOptions(TypedDict, total=False):
    target: str
    kernel: str  # picks among the code objects of a host executable
    hvx_length: Literal[64, 128]
    wave_size: Literal[32, 64]
    flags: Sequence[str]  # for clang
    host: str
    threads: int
    compile: Literal["auto", "always", "never"]


class TraceOptions(TypedDict, total=False):
    workgroup: Sizes
    waves: Sequence[int]
    lanes: Sequence[int]
    symbol: str
    skip: int
    count: int


class RunOptions(TypedDict, total=False):
    grid: Sizes
    global_size: Sizes
    block: Sizes
    cluster: Sizes
    lds: int
    globals: Mapping[str, object]
    argv: Sequence[str]  # a Hexagon program's, after its name
    max_instructions: int
    timeout: float
    count_opcodes: bool
    cycles: bool
    check: bool  # raises Finding, once the run has ended
    allow_misaligned: bool
    trace: bool | TraceOptions
    profile: bool


def _refuse_unknown(options: Mapping[str, object], known: Mapping[str, object]) -> None:
    if not options.keys() <= known.keys():
        raise TypeError(f"unknown option {min(options.keys() - known.keys())!r}; the options are {', '.join(known)}")


def _unsigned(value: int, name: str, bits: int = 32) -> int:
    if index(value) >> bits:
        raise BadInput(f"{name} is {value}; it must be from 0 to {(1 << bits) - 1}")
    return value


def _sizes(given: Sizes | None, name: str) -> tuple[int, ...]:
    if given is None:
        return 0, 0, 0
    sizes = tuple(given) if isinstance(given, Sequence) else (given,)
    if not 1 <= len(sizes) <= 3 or min(sizes) < 1 or max(sizes) >> 32:
        raise BadInput(f"{name} is {given!r}; it takes one to three sizes, each from 1 to {(1 << 32) - 1}")
    return (*sizes, 1, 1)[:3]


def _strings(given: Sequence[str], name: str) -> tuple[bytes, ...]:
    if isinstance(given, str | bytes):
        raise BadInput(f"{name} is one string; it takes a list of them")
    return tuple(map(os.fsencode, given))


def _inspection(options: RunOptions) -> tuple[object, ...]:
    given = options.get("trace", False)
    trace: TraceOptions = {} if isinstance(given, bool) else given
    _refuse_unknown(trace, TraceOptions.__annotations__)
    workgroup = trace.get("workgroup", 0)
    x, y, z, *_ = (*workgroup, 0, 0) if isinstance(workgroup, Sequence) else (workgroup, 0, 0)
    return (
        options.get("profile", False),
        given is not False,
        "workgroup" in trace,
        tuple(_unsigned(number, "a workgroup's id") for number in (x, y, z)),
        sum(1 << _unsigned(wave, "a wave", 5) for wave in set(trace.get("waves", ()))),
        sum(1 << _unsigned(lane, "a lane", 6) for lane in set(trace.get("lanes", ()))),
        trace.get("symbol"),
        _unsigned(trace.get("skip", 0), "skip", 64),
        _unsigned(trace.get("count", 0), "count", 64),
    )


_NO_INSPECTION = _inspection({})


class Module:
    """Loaded code. Launches of one module take turns; those of different modules run side by side."""

    def __init__(self, name: str, content: bytes | None, options: LoadOptions, language: str | None = None) -> None:
        _refuse_unknown(options, LoadOptions.__annotations__)
        self._name = os.fsencode(name)
        self._handle = _native.load(
            self._name,
            content,
            language,
            options.get("target"),
            options.get("kernel"),
            _unsigned(options.get("hvx_length", 0), "hvx_length"),
            _unsigned(options.get("wave_size", 0), "wave_size"),
            _strings(options.get("flags", ()), "flags"),
            options.get("host"),
            _unsigned(options.get("threads", 0), "threads"),
            options.get("compile"),
        )
        self._lock = LaunchLock()
        self._declared: dict[str | None, list[Declared]] = {}
        self.target, self.target_id, self.host, kernels = _native.describe(self._handle)
        self.kernels = {
            kernel: Kernel(kernel, tuple(Parameter(PARAMETER_KINDS[p[0]], *p[1:4]) for p in parameters), *resources)
            for kernel, parameters, *resources in kernels
        }
        self._pointer_size = 4 if self.target.startswith("hexagon") else 8

    def run(self, kernel: str | None = None, /, *arguments: object, **options: Unpack[RunOptions]) -> Stats:
        """Runs a kernel or function to its end. With no name: the only kernel, or a Hexagon program."""
        declared = self._declared.get(kernel) or self._find_declared(kernel)
        if len(declared) < len(arguments):
            declared = declared + [declared_as(i) for i in range(len(declared), len(arguments))]
        converted = [convert(*pair, self._pointer_size) for pair in zip(arguments, declared, strict=False)]
        return self._launch(kernel, converted, options)

    def _launch(
        self, kernel: str | None, converted: list[Converted], options: RunOptions, storages: tuple[Storage, ...] = ()
    ) -> Stats:
        _refuse_unknown(options, RunOptions.__annotations__)
        if "grid" in options and "global_size" in options:
            raise BadInput("give grid or global_size, not both")
        variables = options.get("globals")
        result = self._lock.run(
            _native.run,
            self._handle,
            kernel,
            storages,
            tuple(converted),
            tuple((name, *typed_memory(array, name)) for name, array in variables.items()) if variables else (),
            (self._name, *_strings(options["argv"], "argv")) if "argv" in options else (self._name,),
            _sizes(options.get("grid"), "grid"),
            _sizes(options.get("global_size"), "global_size"),
            _sizes(options.get("block"), "block"),
            _sizes(options.get("cluster"), "cluster"),
            _unsigned(options.get("lds", 0), "lds"),
            _unsigned(options.get("max_instructions", 0), "max_instructions", 64),
            options.get("timeout", 0),
            options.get("count_opcodes", False),
            options.get("cycles", False),
            options.get("check", False),
            options.get("allow_misaligned", False),
            _inspection(options) if "trace" in options or "profile" in options else _NO_INSPECTION,
        )
        return Stats(*result)

    def _find_declared(self, kernel: str | None) -> list[Declared]:
        self._declared[kernel] = [
            declared_as(i, type_name, number)
            for i, (_, _, type_name, _, number) in enumerate(_native.parameters(self._handle, kernel))
        ]
        return self._declared[kernel]


def load(code: str | os.PathLike[str] | bytes, **options: Unpack[LoadOptions]) -> Module:
    """Loads a file, which may be source for clang, or the bytes of a binary."""
    if isinstance(code, bytes | bytearray | memoryview):
        return Module("the module", bytes(code), options)
    return Module(os.fspath(code), None, options)


def load_source(text: str, language: Literal["cl", "hip", "c", "ll", "s"], **options: Unpack[LoadOptions]) -> Module:
    """Compiles source with the newest clang on PATH."""
    if "\0" in text:
        raise BadInput("the source holds a NUL character")
    return Module("the source", text.encode(), options, language)
