"""Has `torch.compile` write Triton kernels for CPU tensors, as it does for Triton's own CPU back end."""

import functools
import sys
from typing import Any

import triton
from triton.backends import Backend, backends
from triton.backends.amd.compiler import HIPBackend

from hexwave.triton._driver import Driver
from hexwave.triton._imports import after_import


class _Compiler:
    """Inductor names its target after the tensors' device."""

    def __new__(cls, target: Any) -> Any:
        return HIPBackend(triton.runtime.driver.active.get_current_target())

    @staticmethod
    def supports_target(target: Any) -> bool:
        return bool(target.backend == "cpu")


def _configure() -> None:
    config: Any = sys.modules["torch._inductor.config"]
    config.cpu_backend = "triton"
    config.compile_threads = 1  # its workers would have no driver


@functools.cache
def install() -> None:
    """Triton's test helpers also look for an active driver among the back ends."""
    backends["cpu"] = Backend(_Compiler, Driver)
    after_import("torch._inductor.config", _configure)
