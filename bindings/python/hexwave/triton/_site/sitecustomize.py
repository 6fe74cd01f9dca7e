"""Python runs this at start-up in the processes that a suite starts, which find its folder in PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys

sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]

_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(importlib.util.module_from_spec(_hidden))

if os.environ.get("_HEXWAVE_TRITON_PREFIX") == sys.prefix:  # another Python may have no hexwave
    from hexwave.triton._activation import activate_in_child

    activate_in_child()
