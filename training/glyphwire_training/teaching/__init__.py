"""Teaches a print, from its font file or from photos, with no torch."""
