"""One message for each item's stay in view. A pure state machine on frame time."""

import cmath
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

from glyphwire.geometry import Grey
from glyphwire.presentations.ballot import View
from glyphwire.presentations.boxes import distance, overlap, widened
from glyphwire.presentations.decision import Decision
from glyphwire.presentations.evidence import Evidence, Rules
from glyphwire.presentations.ground import Ground
from glyphwire.presentations.item import LONGEST_FRAME, Item
from glyphwire.presentations.marks import Fit, Mark, box_of, most_telling_marks, plain
from glyphwire.presentations.shapes import Shapes
from glyphwire.reading import Line, Reading

_MOST_ITEMS, _MOST_NEW_ITEMS = 16, 6
_SECONDS_OF_DISTRUST, _SECONDS_OF_DISTRUST_ANYWHERE = 5, 0.5
_LINES_SOUGHT_IN_GROUND = 4
_FAR = 10  # heights between print on paper without an edge, beyond which it is taken for another item's
_NUDGE, _NUDGE_RADIANS = 1.0, 0.17  # heights; an item in a second picture that has moved more is another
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
            owned = self._share_out(time, marks, shapes, ground, is_still, is_first and self._distrusted_for is None)
            step.readings = self._read(time, owned, shapes, half, decide, is_still, voting)
        step.messages = self._conclude(time, is_still, voting)
        return step

    def _share_out(
        self, time: float, marks: list[Mark], shapes: Shapes, ground: Ground, is_still: bool, is_first: bool
    ) -> dict[Item, list[Mark]]:
        """Gives each mark to an item, known or new."""
        owned, strayed = self._recognize(time, marks, shapes, is_still)
        claimed = {mark for each in owned.values() for mark in each}
        groups: dict[int, list[Mark]] = defaultdict(list)
        for mark in marks:
            if mark not in claimed:
                groups[shapes.under(mark.at)].append(mark)
        newcomers = [
            rest for shape, group in groups.items() if (rest := self._join(time, group, shape, owned, shapes, ground))
        ]
        # Without a ground learned from many frames, nothing shows that two stretches of print are apart.
        if is_first or is_still or self.rules.is_triggered or len(newcomers) > _MOST_NEW_ITEMS:
            newcomers = [[mark for group in newcomers for mark in group]] if newcomers else []
        frame = 0, 0, 2 * ground.half.shape[1], 2 * len(ground.half)
        for group in newcomers:
            is_silent = self._was_there_before(group, ground) or any(
                mark.is_sure and mark.text == old.text and abs(mark.at - old.at) < reach
                for old, reach in strayed
                for mark in group
            )
            item = Item(next(self._numbers), time, group, frame, is_silent)
            item.lookalikes = [each for each in self.items if each.may_come_back_as(item, self._elapsed(time))]
            self.items.append(item)
            owned[item] = group
        return owned

    def _recognize(
        self, time: float, marks: list[Mark], shapes: Shapes, is_still: bool
    ) -> tuple[dict[Item, list[Mark]], list[tuple[Mark, float]]]:
        """Follows the known items. Also gives the marks that sent ones have lost, and how far those can have gone."""
        free, elapsed = most_telling_marks(marks), LONGEST_FRAME if is_still else self._elapsed(time)
        fits = {item: fit for item in self.items if free and (fit := item.fit(free, shapes, time, elapsed))}
        for item in [item for item in fits if _is_a_double(item, fits, shapes)]:
            self.items.remove(item)
            del fits[item]
        chosen: dict[Item, Fit] = {}
        for item in sorted(fits, key=lambda item: (not item.is_seen, not item.is_worth_keeping, -fits[item].score)):
            if any(
                item in other.lookalikes and _share_a_shape(fits[item], fit, shapes) for other, fit in chosen.items()
            ):
                continue
            is_free = all(mark in free for mark in fits[item].found)
            if fit := fits[item] if is_free else item.fit(free, shapes, time, elapsed):
                chosen[item], found = fit, set(fit.found)
                free = [mark for mark in free if mark not in found]
        owned, strayed = {}, []
        for item, fit in chosen.items():
            has_moved = (
                abs(fit.target - fit.origin) > _NUDGE * item.height or abs(cmath.phase(fit.turn)) > _NUDGE_RADIANS
            )
            if item.is_replaced(fit, set(free)) or (has_moved and self.rules.is_a_picture_an_item):
                continue
            owned[item], was_seen = fit.found, item.is_seen
            missed = item.follow(time, fit)
            if was_seen and item.decision.is_made and not is_still:
                strayed += [(mark, item.reach(elapsed)) for mark in missed]
        for item in self.items:
            item.is_seen = item in owned
        if self.rules.is_a_picture_an_item and marks:
            self.items = [item for item in self.items if item in owned]
        return owned, strayed

    def _join(
        self, time: float, group: list[Mark], shape: int, owned: dict[Item, list[Mark]], shapes: Shapes, ground: Ground
    ) -> list[Mark]:
        """Hands unknown marks that share a shape to the known item that they are part of. Gives back the rest."""
        lost = [item for item in self.items if item not in owned and not item.has_left]
        for item in lost:
            if item.decision.shows_display and (own := [mark for mark in group if overlap(mark.box, item.box)]):
                item.take(time, own)
                owned[item], group = own, [mark for mark in group if mark not in own]
        if not group:
            return []
        hosts = [item for item, own in owned.items() if any(shapes.under(mark.at) == shape for mark in own)]
        hosts = [item for item in hosts if self.rules.is_triggered or not _is_apart(time, item, group, shapes, ground)]
        # A sign or an item that was sent gives way to what is being laid on it.
        hosts = [item for item in hosts if not (item.decision.is_made and item.is_fixed(time))] or hosts
        lost = [item for item in lost if item not in owned]
        hosts = (
            hosts
            or [item for item in lost if item.is_passing(time) and shapes.largest_in(item.box, set()) == shape][-1:]
        )
        if hosts:
            shares = defaultdict(list)
            for mark in group:
                shares[min(hosts, key=lambda item: distance(mark.at, item.box))].append(mark)
            for item, share in shares.items():
                item.add(time, share)
                owned.setdefault(item, []).extend(share)
            return []
        box, is_clear = box_of(group), any(mark.is_sure for mark in group)
        for item in reversed(lost):
            if not (is_clear and item.is_legible) and overlap(box, widened(item.box, 2 * item.height)):
                if not item.is_legible:
                    item.take(time, group)
                owned[item] = group
                return []
        return group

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
            reading = decide([mark.line for mark in marks])
            if voting:
                words = [plain(word) for mark in marks if mark.is_sure for word in mark.line.text.split()]
                view = View(plain(reading.text) or "".join(mark.text for mark in marks), words, item.travel)
                item.decision.vote(time, reading, view, self.rules, is_still)
            readings.append(Seen(item.number, reading, item.decision.is_made or not voting))
        return readings

    def _conclude(self, time: float, is_still: bool, voting: bool) -> list[Seen]:
        """Lets the frame's time pass, and gives the messages that are due."""
        # Stills come seconds apart, so one that shows the place empty is enough.
        elapsed, self._time = self.rules.gone_seconds if is_still else self._elapsed(time), time
        messages = []
        for item in self.items:
            item.pass_time(elapsed)
            is_due = item.is_seen if is_still else bool(item.decision.sent and item.is_seen) or item.is_complete(time)
            if voting and is_due and (reading := item.decision.take(self.rules, is_still)):
                messages.append(Seen(item.number, reading, True))
        self.items = [item for item in self.items if not item.is_gone(time, self.rules.gone_seconds)]
        while len(self.items) > _MOST_ITEMS:
            self.items.remove(
                min(self.items, key=lambda item: (item.is_seen, item.is_worth_keeping, not item.has_left, item.seen_at))
            )
        if self._distrusted_for is not None and self._ground and not self._ground.is_unlit:
            self._distrusted_for += max(elapsed, 1e-3)
            self._distrusted_for = self._distrusted_for if self._distrusted_for < _SECONDS_OF_DISTRUST else None
        if self._ground:
            self._ground.learn(time, [box for item in self.items if (box := item.footprint(time))])
        return messages

    def _elapsed(self, time: float) -> float:
        return 0 if self._time is None else min(LONGEST_FRAME, max(0, time - self._time))


def _is_a_double(item: Item, fits: dict[Item, Fit], shapes: Shapes) -> bool:
    """Whether a new item, now that more of it shows, is just one that was covered or misread when it appeared."""
    item.lookalikes = [each for each in item.lookalikes if not (each.is_seen or item.decision.sent)]
    return any(
        each in fits and each.is_plainly(fits[each]) and _share_a_shape(fits[each], fits[item], shapes)
        for each in item.lookalikes
    )


def _share_a_shape(first: Fit, second: Fit, shapes: Shapes) -> bool:
    return shapes.under(first.found[0].at) == shapes.under(second.found[0].at)


def _is_apart(time: float, host: Item, group: list[Mark], shapes: Shapes, ground: Ground) -> bool:
    """Whether marks cannot be the host's, although no bare counter shows between them."""
    if host.is_fixed(time):
        return any(mark.is_sure and ground.was_covered_after(mark.box, host.fixed_since) for mark in group)
    return host.decision.is_made and all(
        mark in shapes.edgeless and distance(mark.at, host.box) > _FAR * host.height for mark in group
    )
