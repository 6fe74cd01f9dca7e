"""The options of `activate` on a command line, for the pytest plugin and for `python -m hexwave.triton`."""

import argparse
from collections.abc import Callable
from typing import Any

_OPTIONS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "GPU", "help": "what Triton compiles for, such as gfx942 or gfx1201"},
    "check": {"action": "store_true", "help": "fail on races, missing waits and reads of undefined values"},
    "autotune": {
        "choices": ["all", "first"],
        "default": "all",
        "help": "try each configuration (the default), or take the first that fits",
    },
    "threads": {"type": int, "default": 0, "metavar": "N", "help": "for each launch"},
    "timeout": {"type": float, "default": 0, "metavar": "SECONDS", "help": "stop a launch that takes longer"},
}


def declare(add: Callable[..., object], prefix: str) -> None:
    for name, details in _OPTIONS.items():
        add(f"--{prefix}{name}", dest=f"hexwave_{name}", **details)


def chosen(parsed: argparse.Namespace) -> dict[str, Any]:
    return {"cuda": True} | {name: getattr(parsed, f"hexwave_{name}") for name in _OPTIONS}
