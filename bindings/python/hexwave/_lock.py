"""One launch at a time on each device."""

import os
import threading
import weakref
from collections.abc import Callable
from typing import TypeVar

from hexwave._errors import BadInput

_Result = TypeVar("_Result")


class LaunchLock:
    """A lock that raises where waiting for it would never end."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._is_taken = False
        self._is_abandoned = False
        _all.add(self)

    def run(self, launch: Callable[..., _Result], *arguments: object) -> _Result:
        if self._is_abandoned:
            raise BadInput("this process was forked during a launch of the module; load it again")
        with self._lock:
            if self._is_taken:
                raise BadInput("the module cannot be launched from a signal handler that interrupts its own launch")
            try:
                self._is_taken = True
                return launch(*arguments)
            finally:
                self._is_taken = False

    def notice_fork(self) -> None:
        """A thread that was launching does not exist in the child, and has left the device half way."""
        self._is_abandoned |= self._is_taken
        self._lock = threading.RLock()


_all: weakref.WeakSet[LaunchLock] = weakref.WeakSet()


def _after_fork() -> None:
    for lock in _all:
        lock.notice_fork()


os.register_at_fork(after_in_child=_after_fork)
