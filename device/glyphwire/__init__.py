"""Reads print from camera frames and gives only values that a till can trust."""

from glyphwire.errors import InputError
from glyphwire.reader import Reader
from glyphwire.reading import Line, Reading, Reason
from glyphwire.system.images import load_pages

__all__ = ["InputError", "Line", "Reader", "Reading", "Reason", "load_pages"]
