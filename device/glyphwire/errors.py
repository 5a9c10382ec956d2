"""Faults in what the user supplied."""


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message is one line that names it and the cause."""
