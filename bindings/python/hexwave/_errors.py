"""One exception for each way that a load or launch can fail."""


class Error(Exception):
    """`status` is what the command would exit with, and `report` what it would print."""

    status = 0

    @property
    def report(self) -> str:
        return str(self)


class Finding(Error):
    """A check found a race, a missing wait or the like."""

    status = 1


class BadInput(Error, ValueError):
    """A file, option or argument cannot be used."""

    status = 2


class Stopped(Error):
    """The guest reached `max_instructions` or `timeout`."""

    status = 124


class BadInstruction(Error):
    """An instruction is invalid or unsupported."""

    status = 132


class Trapped(Error, RuntimeError):
    """The guest trapped, failed an assertion or deadlocked. Tests for GPUs expect a RuntimeError of those."""

    status = 133


class Misaligned(Error):
    """The guest made an access that faults on the hardware for its alignment."""

    status = 135


class BadAccess(Error):
    """The guest touched memory that it does not own."""

    status = 139


_BY_STATUS = {kind.status: kind for kind in Error.__subclasses__()}


def error_for(status: int, message: bytes) -> Error:
    return _BY_STATUS[status](message.decode(errors="replace"))
