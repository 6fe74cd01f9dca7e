"""Takes the place of Triton's HIP driver. The compiler stays Triton's own."""

import ctypes
import functools
import operator
import struct
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import triton
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.runtime import _allocation
from triton.runtime.cache import get_cache_manager

from hexwave._arguments import ADDRESS, NO_TYPE, VALUE, Converted, Declared
from hexwave._errors import BadInput
from hexwave._module import Module, RunOptions, load
from hexwave._tensors import note_address_taken
from hexwave._triton import TritonKernel, makes_pointers
from hexwave.triton import _device
from hexwave.triton._settings import settings

TORCH_DEVICE = torch.device("cpu")  # this very object stands for the GPU

_MAX_BLOCK = 1024
_INTEGER_BYTES = {"?": 1} | {code: struct.calcsize("<" + code) for code in "bhiqBHIQ"}

_instructions = 0  # of all launches


def _as_in_c(value: Any, declared: Declared) -> Converted:
    """Triton's launcher wraps integers, rounds a float to infinity if it must, and cuts bf16 short."""
    code = declared.code
    try:
        if code is None:
            return ADDRESS, 0 if value is None else operator.index(value), NO_TYPE
        if size := _INTEGER_BYTES.get(code):
            return VALUE, (operator.index(value) % (1 << 8 * size)).to_bytes(size, "little"), NO_TYPE
        if code in ("f", "bf16"):
            single = bytes(ctypes.c_float(value))
            return VALUE, single if code == "f" else single[2:], NO_TYPE
        return VALUE, struct.pack("<" + code, value), NO_TYPE
    except (TypeError, struct.error):
        raise BadInput(f"{declared.role} is a {type(value).__name__}, not a {declared.type_name}") from None


def _ir_of(source: Any, metadata: Any) -> str | None:
    """Triton shows a launcher no code, but keeps it in the cache unless told not to."""
    files = get_cache_manager(metadata.hash).get_group(f"{source.name[:150]}.json") or {}
    return next((Path(path).read_text() for name, path in files.items() if name.endswith(".ttgir")), None)


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._source, self._metadata = source, metadata
        self._makes_pointers = makes_pointers(_ir_of(source, metadata))
        self._kernel: TritonKernel | None = None
        self._lock = threading.Lock()
        self._global_bytes = getattr(metadata, "global_scratch_size", 0)  # Triton 3.6 has none

    def _prepare(self, module: Module) -> TritonKernel:
        with self._lock:
            self._kernel = self._kernel or TritonKernel(module, self._source, self._metadata, self._makes_pointers)
            return self._kernel

    def _allocate_scratch(self, programs: int, stream: int) -> list[Any]:
        """The program's own allocators serve, as on a GPU. Only the profiler's has a default."""
        metadata, scratch = self._metadata, [None, None]
        if size := programs * self._global_bytes:
            scratch[0] = _allocation._allocator.get()(size, metadata.global_scratch_align, stream)
        if size := programs * metadata.profile_scratch_size:
            allocate = _allocation._profile_allocator.get()
            if isinstance(allocate, _allocation.NullAllocator):
                scratch[1] = torch.zeros(size, dtype=torch.int8)
            else:
                scratch[1] = allocate(size, metadata.profile_scratch_align, stream)
        return scratch

    def __call__(
        self, x: int, y: int, z: int, stream: int, module: Module, packed_metadata: object, launch_metadata: object,
        on_enter: Callable[[object], None] | None, on_exit: Callable[[object], None] | None, *arguments: Any,
    ) -> None:  # fmt: skip
        global _instructions
        kernel = self._kernel or self._prepare(module)
        if on_enter:
            on_enter(launch_metadata)
        if x and y and z:
            values = [functools.reduce(operator.getitem, each.path, arguments) for each in kernel.arguments]
            scratch = self._allocate_scratch(x * y * z, stream)
            options: RunOptions = {"grid": (x, y, z), "check": settings.check, "timeout": settings.timeout}
            with torch._C.DisableTorchFunction():
                _instructions += kernel.run(values, options, _as_in_c, scratch).instructions
        if on_exit:
            on_exit(launch_metadata)


class Utilities:
    get_device_properties = staticmethod(_device.properties)

    def load_binary(self, name: str, code: bytes, shared: int, device: int) -> tuple[Module, Module, int, int, int]:
        module = load(code, threads=settings.threads)
        kernel = module.kernels[name]
        return module, module, kernel.vgprs, kernel.scratch_bytes // 4, _MAX_BLOCK

    def unload_module(self, module: Module) -> None:
        """It goes with its last reference."""


def _count_instructions(launch: Callable[[], object], quantiles: Sequence[float] | None = None, **_: object) -> Any:
    """The emulator's time says nothing of a GPU's, and a count makes the same choice on every run."""
    before = _instructions
    launch()
    cost = (_instructions - before) / 1e6
    return [cost] * len(quantiles) if quantiles else cost


class Driver(DriverBase):  # type: ignore[misc]
    launcher_cls = Launcher
    utils = Utilities()
    _numbers: dict[str, int] = {}

    @classmethod
    def is_active(cls) -> bool:
        return True

    def get_current_target(self) -> Any:
        gpu = _device.properties()
        return GPUTarget("hip", gpu["arch"], gpu["warpSize"])

    def get_current_device(self) -> int:
        """Triton keeps compiled kernels by this number, so each target has its own."""
        return self._numbers.setdefault(settings.target, len(self._numbers))

    def set_current_device(self, device: int) -> None:
        pass

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        return TORCH_DEVICE

    def get_device_interface(self) -> object:
        return _device

    def get_benchmarker(self) -> object:
        return _count_instructions

    def get_empty_cache_for_benchmark(self) -> None:
        pass

    def clear_cache(self, cache: None) -> None:
        pass

    def map_python_to_cpp_type(self, ty: str) -> Any:
        return ty_to_cpp(ty)


@functools.cache
def _watch_addresses() -> None:
    """A pointer that a kernel reads from memory was once the result of `data_ptr`."""
    original = torch.Tensor.data_ptr

    @functools.wraps(original)
    def data_ptr(tensor: Any) -> Any:
        if type(tensor) is not torch.Tensor and type(tensor) is not torch.nn.Parameter:
            return original(tensor)
        with torch._C.DisableTorchFunction():
            address = original(tensor)
            if tensor.is_cpu:
                note_address_taken(tensor.untyped_storage())
        return address

    torch.Tensor.data_ptr = data_ptr


def install() -> None:
    _watch_addresses()
    triton.runtime.driver.set_active(Driver())
