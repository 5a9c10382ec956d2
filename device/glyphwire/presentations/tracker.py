"""One message for each item's stay in view. A pure state machine on frame time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

from glyphwire.geometry import Grey
from glyphwire.presentations.decision import Decision
from glyphwire.presentations.evidence import Evidence, Rules
from glyphwire.presentations.field_votes import View
from glyphwire.presentations.ground import Ground
from glyphwire.presentations.item import LONGEST_FRAME, Item
from glyphwire.presentations.marks import Mark, most_telling_marks, plain
from glyphwire.presentations.shapes import Shapes
from glyphwire.presentations.sharing import Sharing
from glyphwire.reading import Line, Reading, Reason

_MOST_ITEMS, _MOST_NEW_ITEMS = 16, 6
_SECONDS_OF_DISTRUST, _SECONDS_OF_DISTRUST_ANYWHERE = 5, 0.5
_LINES_SOUGHT_IN_GROUND = 4
Decide = Callable[[list[Line]], Reading]


@dataclass(frozen=True)
class Seen:
    item: int
    reading: Reading
    is_settled: bool = False  # it has been sent, or is not to be


@dataclass
class Step:
    """What one frame led to."""

    was_read: bool
    readings: list[Seen] = field(default_factory=list)  # of each item in it
    messages: list[Seen] = field(default_factory=list)  # to send, in this order


class Tracker:
    def __init__(self, rules: Rules | None = None, numbers: Iterator[int] | None = None) -> None:
        """Items take their numbers from `numbers`, which several trackers may share."""
        self.rules, self._numbers = rules or Rules(), numbers or count(1)
        self.items: list[Item] = []
        self._ground: Ground | None = None
        self._time: float | None = None
        self._distrusted_for: float | None = None

    @property
    def held(self) -> list[Reading]:
        """What was sent for the items that may still be in view."""
        return [item.decision.sent[-1] for item in self.items if item.decision.sent]

    @property
    def in_view(self) -> set[int]:
        """The items whose print has shown within `gone_seconds`."""
        return {item.number for item in self.items if (self._time or 0) - item.seen_at <= self.rules.gone_seconds}

    def forget(self) -> None:
        """Starts again, as if no frame had been seen."""
        self.items, self._ground, self._distrusted_for = [], None, None

    def renew(self) -> None:
        """The item that came last counts as new, as after a trigger. A sign that was there before it does not."""
        self._distrusted_for = None
        for item in [item for item in self.items if item.is_seen][-1:]:
            item.decision = Decision()

    def reconsider(self) -> None:
        """Drops the readings that have led to no message yet, as when the profiles change."""
        for item in self.items:
            item.decision.evidence = Evidence()

    def distrust_view(self) -> None:
        """After a restart or a lost camera, what is already in view may have been sent."""
        self._distrusted_for = 0

    def unchanged(self, time: float, voting: bool = True) -> Step:
        """A frame that shows what the last one did."""
        for item in self.items:
            item.stand_still(time)
        return Step(False, messages=self._conclude(time, False, voting))

    def end(self) -> Step:
        """No more frames will come, so an item that has been seen whole waits for no sharper one."""
        return Step(False, messages=self._due(self._time or 0, False, is_last_chance=True))

    def observe(
        self, time: float, half: Grey, lines: list[Line], decide: Decide, is_still: bool = False, voting: bool = True
    ) -> Step:
        """A frame that was read. `half` is the frame at half size, and `decide` judges some of its lines alone."""
        marks, ground = [Mark.of(line) for line in lines], self._ground
        is_first = ground is None or ground.half.shape != half.shape or (ground.is_unlit and not self.items)
        if ground is None or is_first:
            self._ground = ground = Ground(half, time)
            self._distrusted_for = self._distrusted_for and 0
            for mark in most_telling_marks(marks, 2 * _LINES_SOUGHT_IN_GROUND):
                ground.give_up(mark.box, 0)
        ground.see(half, time, bool(lines))
        step = Step(True)
        if marks or self.items:
            shapes = Shapes(ground, marks)
            owned = self._share_out(time, marks, shapes, is_still, is_first and self._distrusted_for is None)
            step.readings = self._read(time, owned, shapes, half, decide, is_still, voting)
        step.messages = self._conclude(time, is_still, voting)
        return step

    def _share_out(
        self, time: float, marks: list[Mark], shapes: Shapes, is_still: bool, is_first: bool
    ) -> dict[Item, list[Mark]]:
        """Gives each mark to an item, known or new."""
        elapsed = LONGEST_FRAME if is_still else self._elapsed(time)
        sharing = Sharing(self.items, marks, shapes, time, elapsed, self.rules)
        self.items, owned, newcomers = sharing.items, sharing.owned, sharing.newcomers
        # Without a ground learned from many frames, nothing shows that two stretches of print are apart.
        if newcomers and (is_first or is_still or self.rules.is_triggered or len(newcomers) > _MOST_NEW_ITEMS):
            newcomers = [[mark for group in newcomers for mark in group]]
        for group in newcomers:
            is_silent = self._was_there_before(group, shapes.ground) or sharing.has_strayed(group)
            item = Item(next(self._numbers), time, group, shapes, is_silent)
            item.lookalikes = [each for each in self.items if each.may_come_back_as(item, elapsed)]
            self.items.append(item)
            owned[item] = group
        return owned

    def _was_there_before(self, group: list[Mark], ground: Ground) -> bool:
        """Whether new print may be that of an item which was sent before a restart."""
        since = self._distrusted_for
        is_early = since is not None and since < _SECONDS_OF_DISTRUST_ANYWHERE
        sought = most_telling_marks(group, _LINES_SOUGHT_IN_GROUND)
        found = [ground.give_up(mark.box, 1e5 if is_early else mark.height) for mark in sought]
        return since is not None and (since == 0 or any(found))

    def _read(
        self,
        time: float,
        owned: dict[Item, list[Mark]],
        shapes: Shapes,
        half: Grey,
        decide: Decide,
        is_still: bool,
        voting: bool,
    ) -> list[Seen]:
        readings = []
        taken = {shapes.under(mark.at) for item, marks in owned.items() if item.is_seen for mark in marks}
        for item in self.items:
            marks = owned.get(item, [])
            if item.is_seen:
                item.see(time, marks, shapes, half)
            else:
                item.miss(time, shapes, taken)
            if not marks:
                item.decision.evidence.miss(time)
                continue
            for other in filter(item.meets, self.items):
                item.crossed.add(other)
                other.crossed.add(item)
            reading = decide([mark.line for mark in marks])
            if voting and not self._is_muddled(time, item, reading):
                item.decision.vote(time, reading, _view(reading, marks, item), self.rules, is_still)
            readings.append(Seen(item.number, reading, item.decision.is_made or not voting))
        return readings

    def _is_muddled(self, time: float, item: Item, reading: Reading) -> bool:
        """Whether an item that has been seen whole is refused just as it crosses the print of one that was sent."""
        if reading.reason in (None, Reason.VETOED) or item.is_fixed(time) or not item.entrance.has_been_whole(time):
            return False
        return any(each.decision.is_made and item.meets(each) for each in self.items)

    def _conclude(self, time: float, is_still: bool, voting: bool) -> list[Seen]:
        """Lets the frame's time pass, and gives the messages that are due."""
        # Stills come seconds apart, so one that shows the place empty is enough.
        elapsed, self._time = self.rules.gone_seconds if is_still else self._elapsed(time), time
        for item in self.items:
            item.pass_time(elapsed)
        messages = self._due(time, is_still) if voting else []
        self.items = [item for item in self.items if not item.is_gone(time, self.rules.gone_seconds)]
        while len(self.items) > _MOST_ITEMS:
            self.items.remove(
                min(self.items, key=lambda item: (item.is_seen, item.is_worth_keeping, not item.has_left, item.seen_at))
            )
        for item in self.items:
            item.crossed.intersection_update(self.items)
        if self._distrusted_for is not None and self._ground and not self._ground.is_unlit:
            self._distrusted_for += max(elapsed, 1e-3)
            self._distrusted_for = self._distrusted_for if self._distrusted_for < _SECONDS_OF_DISTRUST else None
        if self._ground:
            self._ground.learn(time, [box for item in self.items if (box := item.footprint(time))])
        return messages

    def _due(self, time: float, is_still: bool, is_last_chance: bool = False) -> list[Seen]:
        messages = []
        # An item that was lost in mid-view may be going on as one of these.
        doubled = [each for item in self.items if item.is_seen for each in item.lookalikes]
        for item in self.items:
            if is_still or item.decision.sent:
                is_due = item.is_seen
            else:
                is_due = item.is_complete(time, is_last_chance) and (item.is_seen or item not in doubled)
            if is_due and (reading := item.decision.take(self.rules, is_still)) and not item.repeats(reading):
                messages.append(Seen(item.number, reading, True))
        return messages

    def _elapsed(self, time: float) -> float:
        return 0 if self._time is None else min(LONGEST_FRAME, max(0, time - self._time))


def _view(reading: Reading, marks: list[Mark], item: Item) -> View:
    text = plain(reading.text)
    unlisted = [mark.text for mark in marks if mark.text not in text]  # barcodes, and what other models read
    words = [plain(word) for mark in marks if mark.is_sure for word in mark.line.text.split()]
    return View(text + "".join(unlisted), words, item.travel)
