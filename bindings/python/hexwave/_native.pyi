from array import array
from typing import TypeAlias

_Sizes: TypeAlias = tuple[int, ...]
_Result: TypeAlias = tuple[int, float, dict[str, int], int, int, int, int, int, int, float]
_Parameter: TypeAlias = tuple[int, str | None, str | None, int, str | None]
_Kernel: TypeAlias = tuple[str, list[_Parameter], int, int, int, int, int, int]

def load(
    name: bytes,
    content: bytes | None,
    language: str | None,
    target: str | None,
    kernel: str | None,
    hvx_length: int,
    wave_size: int,
    flags: tuple[bytes, ...],
    host: str | None,
    threads: int,
    compile: str | None,
    /,
) -> object: ...
def describe(module: object, /) -> tuple[str, str, str, list[_Kernel]]: ...
def parameters(module: object, kernel: str | None, /) -> list[_Parameter]: ...
def set_triton(module: object, json: str, signature: tuple[bytes, ...] | None, /) -> None: ...
def run(
    module: object,
    kernel: str | None,
    storages: tuple[tuple[int, int, str], ...],
    arguments: tuple[tuple[object, ...], ...],
    variables: tuple[tuple[object, ...], ...],
    argv: tuple[bytes, ...],
    grid: _Sizes,
    global_size: _Sizes,
    block: _Sizes,
    cluster: _Sizes,
    lds: int,
    max_instructions: int,
    timeout: float,
    count_opcodes: bool,
    cycles: bool,
    check: bool,
    allow_misaligned: bool,
    inspection: tuple[object, ...],
    /,
) -> _Result: ...
def create_device() -> object: ...
def run_raw(
    device: object,
    target: str,
    code: int,
    code_size: int,
    grid: _Sizes,
    block: _Sizes,
    arguments: int,
    user_data: array[int],
    rsrc1: int,
    rsrc2: int,
    rsrc3: int,
    scratch_bytes: int,
    /,
) -> _Result: ...
def describe_gpu(target: str, /) -> tuple[str, int, int]: ...
def memory_at(address: int, size: int, /) -> memoryview: ...
def version() -> str: ...
