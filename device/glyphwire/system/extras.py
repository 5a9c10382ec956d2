"""Libraries that only some users need."""

import sys
from importlib import import_module
from types import ModuleType

from glyphwire.errors import InputError


def import_extra(module: str, package: str, extra: str, wanted_for: str) -> ModuleType:
    """Raises InputError with the command that installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        command = f"{sys.executable} -m pip install {package}"
        raise InputError(f"{wanted_for} needs the `{extra}` extra; install it with: {command}") from error
