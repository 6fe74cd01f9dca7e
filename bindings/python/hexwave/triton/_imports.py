"""Putting off a change to a module that takes seconds to import, until somebody else imports it."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Watcher:
    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._name, self._action, self._is_searching = name, action, False

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != self._name or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name and self in sys.meta_path:  # a loader may serve many modules
                    sys.meta_path.remove(self)
                    self._action()

            loader.exec_module = execute_and_act
        return spec


def after_import(name: str, action: Callable[[], None]) -> None:
    if name in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, _Watcher(name, action))
