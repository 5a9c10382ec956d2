"""Rendering a sheet costs more than viewing it, so each stream of samples keeps its last ones for several views."""

from collections.abc import Callable
from random import Random
from weakref import WeakKeyDictionary

from glyphwire_training.rendering.sheets import Sheet

_FEWEST, _MOST = 20, 500
_stocks: WeakKeyDictionary[Random, dict[Callable[[Random], Sheet], list[Sheet]]] = WeakKeyDictionary()


def stocked(rng: Random, render: Callable[[Random], Sheet], uses: int) -> Sheet:
    stock = _stocks.setdefault(rng, {}).setdefault(render, [])
    if len(stock) < _FEWEST or rng.random() < 1 / uses:
        stock[:] = [*stock[-_MOST:], render(rng)]
    return rng.choice(stock)
