"""The hooks of `pytest -p hexwave.triton`. pytest is imported only once it calls them."""

import argparse
import os
from typing import Any

from hexwave import _native
from hexwave._errors import BadInput
from hexwave.triton import _options
from hexwave.triton._activation import activate_with_children
from hexwave.triton._settings import settings


def _start(parsed: argparse.Namespace) -> None:
    import pytest

    options = _options.chosen(parsed)
    if not options["target"]:
        raise pytest.UsageError("hexwave.triton needs a GPU to emulate, such as --hexwave-target gfx942")
    if "PYTEST_XDIST_WORKER" in os.environ:  # the other cores have workers of their own
        options["threads"] = options["threads"] or 1
    try:
        activate_with_children(**options)
    except BadInput as error:
        raise pytest.UsageError(f"hexwave.triton: {error}") from None


def pytest_addoption(parser: Any) -> None:
    _options.declare(parser.getgroup("hexwave", "running Triton on hexwave").addoption, "hexwave-")


def pytest_load_initial_conftests(early_config: Any) -> None:
    """A conftest.py may ask for the GPU as it is imported."""
    if early_config.known_args_namespace.hexwave_target:
        _start(early_config.known_args_namespace)


def pytest_configure(config: Any) -> None:
    """Where a conftest.py names the plugin, the hook above comes too early."""
    if not config.option.help:
        _start(config.option)


def pytest_report_header() -> str:
    return f"hexwave {_native.version()} runs Triton's kernels for {settings.target}"
