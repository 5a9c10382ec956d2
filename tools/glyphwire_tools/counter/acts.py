"""What happens at a counter. Each act draws its goods and its moves at random."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from glyphwire_tools.counter.goods import Goods
from glyphwire_tools.counter.moves import (
    LEFT,
    RIGHT,
    SIDES,
    belt,
    carried,
    cross,
    outside,
    over,
    rest,
    set_down,
    slide,
)
from glyphwire_tools.counter.stage import HEIGHT, MIDDLE, WIDTH, Good, Placed, Shot


@dataclass(frozen=True)
class Act:
    goods: list[Good]  # one for each presentation, in the order in which the till should get them
    shots: list[Shot] = field(repr=False)
    rests_from: int | None = None  # the shot in which its one good is set down


def _pose(rng: Random) -> tuple[complex, float]:
    return MIDDLE + complex(rng.uniform(-40, 40), rng.uniform(-25, 25)), rng.triangular(-14, 14)


def _set_down(rng: Random, good: Good, frames: int = 4) -> tuple[list[Shot], int]:
    arrival = rng.randint(3, 6)
    sides = rng.choice(SIDES), rng.choice(SIDES)
    return set_down(good, sides, (arrival, frames, rng.randint(3, 4)), *_pose(rng)), arrival


def _swipe(rng: Random, good: Good) -> list[Shot]:
    return cross(good, rng.choice(SIDES), rng.randint(10, 15), *_pose(rng))


def _interrupted(rng: Random, good: Good, interlude: Callable[[Shot], list[Shot]]) -> Act:
    shots, arrival = _set_down(rng, good, 7)
    return Act([good], shots[: arrival + 4] + interlude(shots[arrival]) + shots[arrival + 4 :])


def put_down(rng: Random, goods: Goods) -> Act:
    shots, arrival = _set_down(rng, good := goods.label())
    return Act([good], carried(shots) if rng.random() < 0.5 else shots, arrival)


def swiped(rng: Random, goods: Goods) -> Act:
    shots = _swipe(rng, good := goods.label())
    return Act([good], carried(shots) if rng.random() < 0.3 else shots)


def shaken(rng: Random, goods: Goods) -> Act:
    def shake(shot: Shot) -> list[Shot]:
        places = (shot.placed[0].at + complex(rng.uniform(-5, 5), rng.uniform(-5, 5)) for _ in range(4))
        held = [Shot((replace(shot.placed[0], at=at),), defocus=rng.choice([0, 0, 1, 2.5])) for at in places]
        return [each for each in carried(held) for _ in range(5)]

    return _interrupted(rng, goods.label(), shake)


def on_a_belt(rng: Random, goods: Goods) -> Act:
    row = [goods.label() for _ in range(rng.randint(4, 8))]
    if rng.random() < 0.4:
        row = [replace(row[0]) for _ in row]
    return Act(row, belt(row, rng.choice(SIDES), rng.uniform(25, 160), rng.uniform(35, 55)))


def at_one_price(rng: Random, goods: Goods) -> Act:
    pair = goods.at_one_price()
    return Act(pair, [shot for good in pair for shot in _set_down(rng, good)[0]])


def ambiguous(rng: Random, goods: Goods) -> Act:
    good = goods.ambiguous()
    return Act([good], _swipe(rng, good) if rng.random() < 0.6 else _set_down(rng, good)[0])


def in_two_profiles(rng: Random, goods: Goods) -> Act:
    return Act([good := goods.dated()], _swipe(rng, good))


def under_a_hand(rng: Random, goods: Goods) -> Act:
    def cover(shot: Shot) -> list[Shot]:
        at = shot.placed[0].at
        path = [at + 170j, at + 80j] + [at + rng.uniform(-45, 45)] * rng.randint(16, 70) + [at + 70, at + 160]
        return [replace(shot, hand=each) for each in path]

    return _interrupted(rng, goods.label(), cover)


def in_changing_light(rng: Random, goods: Goods) -> Act:
    def dim(shot: Shot) -> list[Shot]:
        if rng.random() < 0.6:
            return [replace(shot, light=rng.uniform(0, 0.08))] * rng.randint(16, 70)
        return [replace(shot, light=2 ** (1.3 * math.sin(step // 6))) for step in range(6, 42)]

    return _interrupted(rng, goods.label(), dim)


def laid_on_top(rng: Random, goods: Goods) -> Act:
    lower, upper = goods.label(), goods.label()

    def lay(shot: Shot) -> list[Shot]:
        at = shot.placed[0].at + complex(rng.uniform(-25, 25), rng.uniform(-15, 15))
        return over(set_down(upper, (rng.choice(SIDES), rng.choice(SIDES)), (5, 20, 4), at), *shot.placed)

    return Act([lower, upper], _interrupted(rng, lower, lay).shots)


def past_a_sign(rng: Random, goods: Goods) -> Act:
    sign, row = goods.sign(), [goods.label() for _ in range(rng.randint(2, 4))]
    at, side = rng.choice([MIDDLE, complex(WIDTH - 70, 48), complex(70, HEIGHT - 48)]), rng.choice([LEFT, RIGHT])
    shots = [shot for good in row for shot in _set_down(rng, good, rng.choice([4, 20]))[0]]
    arrival, departure = slide(sign, outside(sign, side, at), at, 2), slide(sign, at, outside(sign, side, at), 3)
    return Act([sign, *row], arrival + rest(sign, 4, at) + over(shots, Placed(sign, at)) + departure)


def weighed(rng: Random, goods: Goods) -> Act:
    """The digits run up and swing, and then hold, but for a last digit that wavers or a first that frames miss."""
    grams, fault = rng.randint(1100, 29_000), rng.choice(["", "", "wavers", "missed"])
    swing = [round(grams * share) for share in (0.3, 0.8, 1.06, 0.98, 1, 1 + 1 / grams)]
    values = [f"{each / 1000:.3f}" for each in swing]
    *passing, final, neighbour, short = goods.display([*values, values[4][1:]])
    shots = [shot for each in passing for shot in rest(each, rng.randint(2, 11))]
    if fault == "missed":
        return Act([final], shots + (rest(final, 6) + rest(short, 1)) * 3 + rest(final, 3))
    return Act([final], shots + (rest(final, 5) + rest(neighbour, 8)) * bool(fault) + rest(final, 18))


# With how often each happens.
ACTS: dict[Callable[[Random, Goods], Act], int] = {
    put_down: 22,
    swiped: 12,
    shaken: 4,
    on_a_belt: 8,
    at_one_price: 3,
    ambiguous: 14,
    in_two_profiles: 4,
    under_a_hand: 5,
    in_changing_light: 4,
    laid_on_top: 4,
    past_a_sign: 3,
    weighed: 3,
}
