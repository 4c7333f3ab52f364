"""The one exception that stands for a user's mistake rather than a bug."""


class InputError(ValueError):
    """A file or option cannot be used. The message names it and gives the cause."""
