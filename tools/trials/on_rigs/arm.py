"""Raspberry Pi OS's own Python and numpy, with the aarch64 wheels, on an emulated Cortex-A72."""

import platform

import numpy as np
from checks import run_checks

from glyphwire import Reader
from glyphwire.bundles.library import Library, shipped_names
from glyphwire.updates.self_test import self_test


def self_tests() -> None:
    """Every shipped bundle passes its self-test."""
    assert platform.machine() == "aarch64"
    for name in shipped_names():
        self_test(Library().bundle(name))


def formats() -> None:
    """A price is read from a PNG, a PDF and a HEIC photo."""
    reader = Reader("price")
    values = [reader.read(f"total.{ending}").value for ending in ("png", "pdf", "heic")]
    assert values == ["47.25"] * 3, values


print(f"Python {platform.python_version()}, numpy {np.__version__}", flush=True)
run_checks(self_tests, formats)
