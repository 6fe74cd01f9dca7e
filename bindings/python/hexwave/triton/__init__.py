"""Runs Triton's `kernel[grid](...)` on hexwave. See docs/triton.md.

Call `activate`, load this with `pytest -p hexwave.triton`, or run a script with `python -m hexwave.triton`.
Until then, neither Triton nor torch is imported or changed.

PYTEST_DONT_REWRITE: the workers of pytest-xdist import this before pytest could, which it would warn of.
"""

from hexwave.triton._activation import activate
from hexwave.triton._plugin import (
    pytest_addoption,
    pytest_configure,
    pytest_load_initial_conftests,
    pytest_report_header,
)

__all__ = ["activate", "pytest_addoption", "pytest_configure", "pytest_load_initial_conftests", "pytest_report_header"]
