"""Plays acts to the real reader and tracker on default settings, and marks what the till got."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

from glyphwire import Reader
from glyphwire.presentations.evidence import Rules
from glyphwire.presentations.scanner import Scanner, settle_seconds
from glyphwire.presentations.tracker import Tracker
from glyphwire.reading import Frame
from glyphwire.sight import Sight
from glyphwire.sources.replay import FRAMES_PER_SECOND
from glyphwire_tools.counter.acts import ACTS, Act, weighed
from glyphwire_tools.counter.goods import PROFILES, Goods
from glyphwire_tools.counter.stage import Good, Shot, Stage

T = TypeVar("T")
_ACTS_A_SHIFT = 12
_PAUSE = [Shot()] * 17  # long enough for any item to count as gone
FAULTS = "wrong", "twice", "out of order"


class Kiosk:
    """A camera over a stage. It keeps apart the processor time of reading and of all the rest."""

    def __init__(self, stage: Stage, reader: Reader, rules: Rules | None = None) -> None:
        self.stage, self._reader = stage, reader
        self.scanner = Scanner(Tracker(rules or Rules(settle_seconds=settle_seconds(reader))))
        self.frames = self.frames_read = 0
        self.seconds: dict[str, float] = defaultdict(float)

    def play(self, shots: Iterable[Shot]) -> list[tuple[int, str]]:
        """Each message, with the number of the shot that gave it."""
        messages = []
        for number, shot in enumerate(shots):
            frame = Frame(self.stage.frame(shot), self.frames / FRAMES_PER_SECOND)
            started = time.process_time()
            step = self.scanner.see(frame, self._look)
            self.seconds["frames read" if step.was_read else "frames not read"] += time.process_time() - started
            self.frames, self.frames_read = self.frames + 1, self.frames_read + step.was_read
            messages += [(number, each.reading.value or "") for each in step.messages]
        return messages

    def _look(self, frame: Frame) -> Sight:
        sight = self._reading(lambda: self._reader.look(frame.pixels, still=frame.still))
        decide = sight.decide
        sight.decide = lambda lines=None: self._reading(lambda: decide(lines))  # type: ignore[method-assign]
        return sight

    def _reading(self, work: Callable[[], T]) -> T:
        started = time.process_time()
        result = work()
        self.seconds["reading"] += time.process_time() - started
        return result


@dataclass
class Score:
    outcomes: dict[str, Counter[str]] = field(default_factory=dict)  # by act
    notes: list[str] = field(default_factory=list)  # on each act that was not as it should be
    delays: list[float] = field(default_factory=list)  # seconds from an item's coming to rest to its deciding frame
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    frames: int = 0
    frames_read: int = 0

    @property
    def total(self) -> Counter[str]:
        return sum(self.outcomes.values(), Counter())


def marked(act: Act, messages: list[tuple[int, str]]) -> Counter[str]:
    """A message is credited to the first good at its value that has come into view and has none yet."""
    outcomes = Counter(
        {"shown": len(act.goods), "legible": sum(each.is_legible and bool(each.value) for each in act.goods)}
    )
    came_at: dict[Good, int] = {}
    for number, shot in reversed(list(enumerate(act.shots))):
        came_at |= {each.good: number for each in shot.placed if each.is_in_view}
    credited: list[Good] = []
    for number, value in messages:
        fitting = [good for good in act.goods if good.value == value and came_at[good] <= number]
        if good := next((each for each in fitting if each not in credited), None):
            outcomes["sent"] += good.is_legible
            outcomes["out of order"] += _is_late(good, credited, act)
            credited.append(good)
        else:
            outcomes["twice" if fitting else "wrong"] += 1
    return outcomes


def _is_late(good: Good, credited: list[Good], act: Act) -> bool:
    """What lies under other goods may be legible only once they have gone."""
    is_lowest = all(shot.placed[0].good is good for shot in act.shots if shot.placed)
    return not is_lowest and any(act.goods.index(each) > act.goods.index(good) for each in credited)


class Simulation:
    def __init__(self, real: Sequence[Good] = (), has_fonts: bool = False) -> None:
        self._real, self._has_fonts = real, has_fonts
        self._readers = {False: Reader(PROFILES), True: Reader("display")}
        self.score = Score()

    def run(self, presentations: int, first_seed: int = 0) -> Score:
        """Whole shifts, each with a seed of its own, until that many presentations have been played."""
        seed = first_seed
        while self.score.total["shown"] < presentations:
            self._work_shift(seed)
            seed += 1
        return self.score

    def _work_shift(self, seed: int) -> None:
        score, stage = self.score, Stage(Random(seed))
        kiosks = {is_scale: Kiosk(stage, reader) for is_scale, reader in self._readers.items()}
        for name, act in self.acts(seed):
            messages = kiosks[name == weighed.__name__].play([Shot(), *act.shots, *_PAUSE])
            messages = [(number - 1, value) for number, value in messages]
            outcomes = marked(act, messages)
            score.outcomes.setdefault(name, Counter()).update(outcomes)
            if act.rests_from is not None and messages:
                score.delays.append((messages[0][0] - act.rests_from) / FRAMES_PER_SECOND)
            if outcomes["sent"] < outcomes["legible"] or any(outcomes[fault] for fault in FAULTS):
                faults = " ".join(fault for fault in FAULTS if outcomes[fault]) or "missed"
                wanted, got = [each.value for each in act.goods], [value for _, value in messages]
                score.notes.append(f"{faults}: seed {seed}, {name}: wanted {wanted}, got {got}")
        for kiosk in kiosks.values():
            for name, seconds in kiosk.seconds.items():
                score.seconds[name] += seconds
            score.frames, score.frames_read = score.frames + kiosk.frames, score.frames_read + kiosk.frames_read

    def acts(self, seed: int) -> Iterator[tuple[str, Act]]:
        rng = Random(f"acts {seed}")
        goods = Goods(rng, self._real, self._has_fonts)
        for act in rng.choices(list(ACTS), list(ACTS.values()), k=_ACTS_A_SHIFT):
            yield act.__name__, act(rng, goods)
