"""Lets code that asks torch for "cuda" run on the CPU. torch itself must go on seeing that it has no GPU."""

import contextlib
import functools
import os
import sys
import types
import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import DeviceContext

from hexwave.triton import _device
from hexwave.triton._driver import TORCH_DEVICE

_CPU = torch.device("cpu")
_HIP_VERSION = "7.0.0"
_IS_CUDA = torch.Tensor.is_cuda.__get__

# The storages that were asked for on "cuda", which moving there again does not copy.
_on_device: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def _caller_needs_truth() -> bool:
    """Whether the function that calls this one was called by torch, or by one of Triton's real drivers."""
    return f"{sys._getframe(2).f_globals.get('__name__')}.".startswith(("torch.", "triton.backends."))


def _is_cuda(device: object) -> bool:
    if isinstance(device, torch.device):
        return device is TORCH_DEVICE or device.type == "cuda"
    return type(device) is int or (isinstance(device, str) and device.partition(":")[0] == "cuda")


def _has_storage(result: Any) -> bool:
    return (
        not torch.compiler.is_compiling()
        and type(result) in (torch.Tensor, torch.nn.Parameter)
        and result.layout is torch.strided
    )


def _placed(result: Any) -> Any:
    if _has_storage(result):
        _on_device[id(result.untyped_storage())] = result.untyped_storage()
    return result


def _upload(tensor: Any, *arguments: object, **options: object) -> Any:
    """A copy, so that a kernel leaves the host's tensor, often the expected value, as it was."""
    if not (_has_storage(tensor) and id(tensor.untyped_storage()) in _on_device):
        options["copy"] = True
    return _placed(tensor.to(_CPU, *arguments, **options))


class _CudaOnCpu(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, kinds: object, arguments: Any = (), options: Any = None) -> Any:
        options = options or {}
        if function is torch.Tensor.cuda:
            return _upload(arguments[0], memory_format=options.get("memory_format", torch.preserve_format))
        if function is torch.Tensor.cpu:
            return arguments[0].to(_CPU, copy=True, **options)
        if function is torch.Tensor.pin_memory:
            return arguments[0].clone()
        if function is torch.Tensor.to:
            device = options.get("device", arguments[1] if len(arguments) > 1 else None)
            rest = {name: value for name, value in options.items() if name != "device"}
            if _is_cuda(device):
                return _upload(arguments[0], *arguments[2:], **rest)
            if isinstance(device, str) and device == "cpu":
                return arguments[0].to(_CPU, *arguments[2:], **rest | {"copy": True})
        if "pin_memory" in options:
            options = options | {"pin_memory": False}
        if _is_cuda(options.get("device")):
            result = function(*arguments, **options | {"device": _CPU})
            return _upload(result) if function in (torch.as_tensor, torch.asarray) else _placed(result)
        if function == _IS_CUDA and not torch.compiler.is_compiling() and not _caller_needs_truth():
            return True
        return function(*arguments, **options)


class _GeneratorType(type(torch.Generator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch._C.Generator)

    def __call__(cls, device: object = "cpu") -> Any:
        return torch._C.Generator(_CPU if _is_cuda(device) else device)


class _Generator(torch.Generator, metaclass=_GeneratorType):  # type: ignore[misc]
    pass


def _memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _properties(device: object = None) -> types.SimpleNamespace:
    gpu = _device.properties()
    return types.SimpleNamespace(
        name=f"hexwave {gpu['arch']}",
        gcnArchName=gpu["arch"],
        major=int(gpu["arch"][3:-2]),
        minor=int(gpu["arch"][-2], 16),
        warp_size=gpu["warpSize"],
        multi_processor_count=gpu["multiprocessor_count"],
        max_threads_per_multi_processor=gpu["max_threads_per_sm"],
        regs_per_multiprocessor=gpu["max_num_regs"],
        shared_memory_per_block=gpu["max_shared_mem"],
        shared_memory_per_multiprocessor=gpu["max_shared_mem"],
        L2_cache_size=4 << 20,
        total_memory=_memory_bytes(),
    )


def _constant(value: object) -> Callable[..., object]:
    return lambda *arguments, **options: value


_STAND_INS: dict[str, Callable[..., object]] = {
    "is_available": _constant(True),
    "is_bf16_supported": _constant(True),
    "is_current_stream_capturing": _constant(False),
    "device_count": _constant(1),
    "current_device": _constant(0),
    "get_device_properties": _properties,
    "get_device_name": lambda device=None: _properties().name,
    "get_device_capability": lambda device=None: (_properties().major, _properties().minor),
    "stream": _constant(contextlib.nullcontext()),
    "mem_get_info": lambda device=None: (_memory_bytes(), _memory_bytes()),
    **dict.fromkeys(["init", "set_device", "set_stream", "synchronize"], _constant(None)),
    **dict.fromkeys(["reset_peak_memory_stats", "reset_max_memory_allocated"], _constant(None)),
    **dict.fromkeys(["current_stream", "default_stream"], _constant(_device.Stream())),
    **dict.fromkeys(["manual_seed", "manual_seed_all"], torch.default_generator.manual_seed),
}


def _outside_torch(stand_in: Callable[..., object], original: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(original)
    def choose(*arguments: object, **options: object) -> object:
        return (original if _caller_needs_truth() else stand_in)(*arguments, **options)

    return choose


class _DeviceGuard(contextlib.nullcontext[None]):
    def __init__(self, device: object) -> None:
        super().__init__()


def _replace_queries() -> None:
    for name, stand_in in _STAND_INS.items():
        setattr(torch.cuda, name, _outside_torch(stand_in, getattr(torch.cuda, name)))
    torch.cuda.Event, torch.cuda.Stream = _device.Event, _device.Stream
    torch.cuda.device = torch.cuda.device_of = _DeviceGuard
    true_version = vars(torch.version).pop("hip")

    def version(name: str) -> object:
        if name != "hip":
            raise AttributeError(f"module 'torch.version' has no attribute '{name}'")
        return true_version if _caller_needs_truth() else _HIP_VERSION

    torch.version.__getattr__ = version


def _map_tensors() -> None:
    backward, start_context = torch.autograd.function.BackwardCFunction.apply, DeviceContext.__init__

    def backward_in_mode(*arguments: object) -> object:
        """torch leaves a mode while that handles a call, and a whole backward pass is one call."""
        with _CudaOnCpu():
            return backward(*arguments)

    def start_context_on_cpu(context: object, device: object) -> None:
        """The default device is a mode too, which always runs last."""
        start_context(context, _CPU if _is_cuda(device) else device)

    torch.autograd.function.BackwardCFunction.apply = backward_in_mode
    DeviceContext.__init__ = start_context_on_cpu
    torch.Generator = _Generator
    _CudaOnCpu().__enter__()


@functools.cache
def install() -> None:
    _replace_queries()
    _map_tensors()
