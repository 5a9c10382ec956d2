"""What every classifier is fitted to."""

from dataclasses import dataclass

import numpy as np

from glyphwire.geometry import Floats, Ints


@dataclass(frozen=True)
class Task:
    inputs: Floats  # (glyphs, features)
    labels: Ints  # places in `classes`, each of which occurs
    classes: str
    rng: np.random.Generator
    steps: int | None = None  # for the methods that learn by steps, in place of their own choice

    @property
    def one_hot(self) -> Floats:
        return np.eye(len(self.classes), dtype=np.float32)[self.labels]

    @property
    def each_class(self) -> Ints:
        return np.arange(len(self.classes))
