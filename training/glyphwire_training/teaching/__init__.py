"""Teaches a font in seconds, from its file or from photos, with no torch."""
