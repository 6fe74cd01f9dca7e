"""Turning the driver on, in this process and in the Python processes that it starts."""

import json
import os
import sys
from pathlib import Path
from typing import Any, Literal

from hexwave import _native
from hexwave._errors import BadInput
from hexwave.triton._imports import after_import
from hexwave.triton._settings import settings


def activate(
    target: str,
    *,
    cuda: bool = False,
    check: bool = False,
    autotune: Literal["all", "first"] = "all",
    threads: int = 0,
    timeout: float = 0,
) -> None:
    """From now on, Triton compiles for `target` and launches on hexwave. A later call replaces the target and the
    options, except that `cuda`, which puts torch's "cuda" tensors on the CPU, stays on."""
    if autotune not in ("all", "first"):
        raise BadInput(f"autotune is {autotune!r}; it must be 'all' or 'first'")
    if threads < 0 or not timeout >= 0:
        raise BadInput(f"threads is {threads} and timeout is {timeout}; neither may be negative")
    if os.environ.get("TRITON_INTERPRET", "").lower() in ("1", "true", "on", "yes", "y"):
        raise BadInput("TRITON_INTERPRET is set, so no kernel would be compiled or reach hexwave; unset it")
    settings.target = _native.describe_gpu(target)[0]
    settings.check, settings.autotune, settings.threads, settings.timeout = check, autotune, threads, timeout

    from hexwave.triton import _autotuning, _cuda, _driver, _inductor

    _driver.install()
    _autotuning.install()
    _inductor.install()
    if cuda:
        _cuda.install()


def activate_with_children(**options: Any) -> None:
    activate(**options)
    site = str(Path(__file__).with_name("_site"))
    others = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder not in ("", site)]
    os.environ["PYTHONPATH"] = os.pathsep.join([site, *others])
    os.environ["_HEXWAVE_TRITON_PREFIX"] = sys.prefix
    os.environ["_HEXWAVE_TRITON_OPTIONS"] = json.dumps(options)


def activate_in_child() -> None:
    """A child that uses neither torch nor Triton does not pay for importing them."""
    options = json.loads(os.environ["_HEXWAVE_TRITON_OPTIONS"])

    def activate_once() -> None:
        if not settings.target:
            activate(**options)

    after_import("torch", activate_once)
    after_import("triton", activate_once)
