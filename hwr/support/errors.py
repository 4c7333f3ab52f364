"""The one exception that stands for a user's mistake rather than a bug."""


class InputError(ValueError):
    """A file or option cannot be used. The message names it and gives the cause."""


def system_cause(error: BaseException | None) -> OSError | None:
    """What the system said, if that is behind the error."""
    while error is not None and not isinstance(error, OSError):
        error = error.__cause__
    return error
