"""The GPU that Triton and torch are shown, with its streams and events. Launches end before they return."""

import contextlib
import time
from typing import Any

from hexwave import _native
from hexwave.triton._settings import settings

# Persistent kernels start a program for each, so a fixed number keeps their sums the same on every machine.
_COMPUTE_UNITS = 8


def properties(device: object = None) -> dict[str, Any]:
    """By Triton's names."""
    processor, wave_size, lds_bytes = _native.describe_gpu(settings.target)
    return {
        "arch": processor,
        "warpSize": wave_size,
        "max_shared_mem": lds_bytes,
        "max_num_regs": 65536,
        "max_threads_per_sm": 2048,
        "multiprocessor_count": _COMPUTE_UNITS,
        "sm_clock_rate": 1_000_000,
        "mem_clock_rate": 1_000_000,
        "mem_bus_width": 64,
        "cooperativeLaunch": 1,
    }


def synchronize(*arguments: object, **options: object) -> None:
    pass


class Event:
    def __init__(self, *arguments: object, **options: object) -> None:
        self._seconds = 0.0

    def record(self, stream: object = None) -> None:
        self._seconds = time.perf_counter()

    def elapsed_time(self, end: "Event") -> float:
        return 1000 * (end._seconds - self._seconds)

    def query(self) -> bool:
        return True

    synchronize = wait = synchronize


class Stream(contextlib.nullcontext[None]):
    cuda_stream = 0

    def __init__(self, *arguments: object, **options: object) -> None:
        super().__init__()

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    def query(self) -> bool:
        return True

    synchronize = wait_event = wait_stream = synchronize
