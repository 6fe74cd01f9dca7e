"""Changes to Triton's autotuner."""

import functools
import math
from collections.abc import Callable
from typing import Any

from triton.compiler.errors import CompileTimeAssertionFailure
from triton.runtime.autotuner import Autotuner
from triton.runtime.errors import OutOfResources

from hexwave.triton._settings import settings

_measure = Autotuner._bench


def _fits(tuner: Any, config: Any, arguments: tuple[object, ...], options: dict[str, object]) -> bool:
    """Compiles and loads, but does not launch."""
    options = options | config.all_kwargs()
    if config.pre_hook:
        config.pre_hook(tuner.nargs | options)
    try:
        tuner.fn.run(*arguments, **options | {"warmup": True})._init_handles()
    except (OutOfResources, CompileTimeAssertionFailure):
        return False
    return True


def _bench(tuner: Any, /, *arguments: object, config: Any, **options: object) -> Any:
    if settings.autotune == "all":
        return _measure(tuner, *arguments, config=config, **options)
    # Each launch makes a new `nargs`, which so tells one round of tuning from the next.
    if getattr(tuner, "_hexwave_settled", None) is tuner.nargs or not _fits(tuner, config, arguments, options):
        return [math.inf] * 3
    tuner._hexwave_settled = tuner.nargs
    return [0.0] * 3


def _without_disk_cache(tuner: Any, key: object, configs: object, tune: Callable[[], None]) -> bool:
    """A real GPU that shares Triton's cache must not inherit the emulator's choice."""
    tune()
    return False


@functools.cache
def install() -> None:
    Autotuner._bench = _bench
    Autotuner.check_disk_cache = _without_disk_cache
