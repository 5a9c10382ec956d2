"""The text detector: its scenes, network and fit."""
