"""The per-character classifiers, one file for each family."""
