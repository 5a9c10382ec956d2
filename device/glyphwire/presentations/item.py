"""One item's stay in view: where it is, how it moves, and whether it is there while its print cannot be read."""

from dataclasses import replace

from glyphwire.geometry import Box, Grey
from glyphwire.presentations.boxes import distance, middle, moved, overlap, room_around, widened
from glyphwire.presentations.change import ChangeDetector
from glyphwire.presentations.decision import Decision
from glyphwire.presentations.entrance import Entrance
from glyphwire.presentations.marks import MOST_MARKS, Fit, Mark, are_different, best_fit, box_of, most_telling_marks
from glyphwire.presentations.shapes import Shapes
from glyphwire.reading import Reading

# A frame speaks for at most this long, so that missing frames do not count as time out of view.
LONGEST_FRAME = 0.2
# How far an item may be from where it is expected, in lengths of the frame: at once, and for each second of a frame.
_REACH, _REACH_A_SECOND = 0.13, 3
_FIXED = 0.15  # heights of its print that an item may seem to move, and yet lie still
_ENTERING = 2  # heights from a side of the frame
_FAST = 8  # heights a second
_SHARE_THAT_CLASHES = 0.2
_SECONDS_AHEAD = 0.06
_SECONDS_TO_PASS = 1.5  # for the rest of a sheet whose print has left the frame
_FOOTPRINT = 6  # heights
_SECONDS_OF_FOOTPRINT = 600  # after which what covers it becomes part of the counter


class Item:
    def __init__(self, number: int, time: float, marks: list[Mark], shapes: Shapes, is_silent: bool) -> None:
        height, width = shapes.ground.half.shape
        self.number, self._frame = number, (0, 0, 2 * width, 2 * height)
        self._set_marks(marks)
        came_unread = shapes.ground.was_covered_before(shapes.box(shapes.under(marks[0].at)), time)
        self.decision, self.entrance = Decision(is_silent), Entrance(time, came_unread)
        self.travel, self._velocity = 0j, 0j  # in pixels since it was first seen, and pixels a second
        self.seen_at, self.is_seen = time, True
        self.fixed_since, self._fixed_at = time, 0j
        self.shape, self._shape_box = 0, self.box
        self.absent_for, self.is_absent, self.has_left, self.is_guessed = 0.0, False, False, False
        self._was_leaving = self._has_been_out = False
        self._sheet: Box | None = None  # its shape when that was last clear of the frame's sides, less its travel
        # The items that were out of sight nearby when it appeared, and that it may turn out to be.
        self.lookalikes: list[Item] = []
        self.crossed: set[Item] = set()  # those whose print has met its own, and may have been taken for that
        self._watch: tuple[Box, ChangeDetector] | None = None
        self._still_since = time

    @property
    def at(self) -> complex:
        return middle(self.box)

    @property
    def is_legible(self) -> bool:
        return any(mark.is_sure for mark in self.marks)

    @property
    def is_worth_keeping(self) -> bool:
        """Whether anything would be lost if it were taken for a new item on its return."""
        return self.decision.is_made or self.decision.evidence.exists

    def is_gone(self, time: float, gone_seconds: float) -> bool:
        unseen_for = time - self.seen_at - gone_seconds
        is_forgotten = (unseen_for > 0 and not self.is_worth_keeping) or (
            unseen_for > _SECONDS_TO_PASS and self._was_leaving
        )
        return is_forgotten or self.absent_for >= gone_seconds - 1e-6

    def may_come_back_as(self, newcomer: "Item", elapsed: float) -> bool:
        return self.is_worth_keeping and not self.is_seen and abs(newcomer.at - self.at) < self.reach(elapsed)

    def is_plainly(self, fit: Fit) -> bool:
        """Whether a good part of its print is there to the letter, and no other print in its place."""
        exact = sum(len(old.text) for old, new in fit.pairs if old.text == new.text)
        return not fit.clashes and 3 * exact >= sum(len(mark.text) for mark in self.marks if mark.is_sure) > 0

    def stand_still(self, time: float) -> None:
        """For a frame that shows what the last one did."""
        if self.is_seen:
            self.seen_at, self._velocity, self._was_leaving = time, 0j, False
            self.decision.evidence.repeat(time)

    def is_fixed(self, time: float) -> bool:
        return self.is_seen and self.fixed_since < time - 0.05

    def is_passing(self, time: float) -> bool:
        """Whether its print has gone out of the frame undecided, while more may be coming in."""
        return self._was_leaving and not self.decision.is_made and time - self.seen_at < _SECONDS_TO_PASS

    def is_complete(self, time: float, is_last_chance: bool = False) -> bool:
        """Whether it has shown all that it will."""
        if not self.is_seen:
            if self.entrance.has_been_whole(time):
                return self._was_leaving or self.is_absent or is_last_chance
            return self._was_leaving and self.has_left and self.entrance.is_complete(time, 0, has_left=True)
        is_fast = abs(self._velocity) > _FAST * self.height and not is_last_chance
        return self.entrance.is_complete(time, time - self._still_since, False, is_fast)

    def has_ended_before(self, mark: Mark, time: float) -> bool:
        """Whether it was seen whole, and the mark is off its sheet and only now coming into the frame."""
        is_entering = min(room_around(mark.box, self._frame)) < _ENTERING * mark.height
        is_off = self._sheet is not None and distance(mark.at - self.travel, self._sheet) > self.height / 2
        return is_entering and is_off and self.entrance.has_been_whole(time)

    def meets(self, other: "Item") -> bool:
        """Whether their print is about to touch. At a side of the frame, items only follow each other in or out."""
        is_there = other is not self and (other.is_seen or not (other.is_absent or other._was_leaving))
        is_near = is_there and overlap(widened(self.box, self.height), other.box)
        return is_near and all(min(room_around(each.box, self._frame)) > each.height for each in (self, other))

    def repeats(self, reading: Reading) -> bool:
        """Whether an item that it may have been mixed up with has sent this already."""
        return any(
            each.decision.has_sent(reading) and not are_different(each.marks, self.marks)
            for each in (*self.lookalikes, *self.crossed)
        )

    def reach(self, elapsed: float) -> float:
        return max(self._frame) * (_REACH + _REACH_A_SECOND * elapsed)

    def fit(self, seen: list[Mark], shapes: Shapes, time: float, elapsed: float) -> Fit | None:
        expected = self._velocity * min(LONGEST_FRAME, time - self.seen_at) * (not self.is_guessed)
        reach = self.reach(elapsed)
        is_lifted = not self.has_left and not self._was_leaving and shapes.ground.is_bare(self.box)
        own_shape = 0 if self.has_left or self._was_leaving else shapes.largest_in(self.box, set())

        def strain(shift: complex, mark: Mark) -> float:
            far = min(abs(shift - expected), abs(shift) + abs(expected) / 4) / reach
            return min(1, far) if is_lifted or (own_shape and shapes.under(mark.at) == own_shape) else far

        fit = best_fit(self.marks, seen, expected, strain)
        if fit and self._has_been_out:  # what comes in by that side may be other goods at one price
            shape = shapes.under(fit.found[0].at)
            if are_different(self.marks, [mark for mark in seen if shapes.under(mark.at) == shape]):
                return None
        return fit

    def is_replaced(self, fit: Fit, free: set[Mark]) -> bool:
        """Whether other print, of no known item, stands where enough of its own did."""
        clashing = sum(len(old.text) for old in {old for old, new in fit.clashes if new in free or self.is_absent})
        clear = sum(len(mark.text) for mark in self.marks if mark.is_sure)
        return not self.decision.shows_display and clashing > _SHARE_THAT_CLASHES * clear

    def follow(self, time: float, fit: Fit) -> list[Mark]:
        """Gives its marks that were not found, as they were."""
        shift, found = fit.moved(self.at) - self.at, dict(fit.pairs)
        missed = [mark for mark in self.marks if mark not in found]
        marks = []
        for old in self.marks:
            if new := found.get(old):
                old.is_steady = new.is_steady = old.is_steady and not new.contradicts(old)
            # The best reading of a line is kept, or one item could turn into another a little at a time.
            if new and self._is_better(new, old):
                marks.append(new)
            elif new or old.is_sure:
                marks.append(replace(old, at=fit.moved(old.at), half_length=old.half_length * fit.turn))
        self._set_marks(list(dict.fromkeys(marks)))
        self._move(time, shift)
        return missed

    def take(self, time: float, marks: list[Mark]) -> None:
        """For print that cannot be matched by its text: it becomes the item's look."""
        before = self.at
        self._set_marks(marks)
        self._move(time, 0 if self.decision.shows_display else self.at - before)

    def add(self, time: float, marks: list[Mark]) -> None:
        if not self.is_seen:
            self._move(time, self._velocity * (time - self.seen_at))
            self._set_marks(marks)
        elif not (self.decision.is_made and self.is_fixed(time)):  # those may be of something laid on it
            for mark in marks:
                mark.is_steady = not self.decision.is_made
            known = [mark.box for mark in self.marks if mark.is_sure and self.decision.is_made]
            self._set_marks(
                [mark for mark in marks if not any(distance(mark.at, box) == 0 for box in known)] + self.marks
            )

    def see(self, time: float, marks: list[Mark], shapes: Shapes, half: Grey) -> None:
        """The marks are all that this frame shows of it."""
        self.shape = shapes.under(max(marks, key=lambda mark: mark.worth).at)
        self._shape_box = shapes.box(self.shape)
        self.absent_for, self.is_absent, self.has_left, self.is_guessed = 0, False, False, False
        box, ahead = box_of(marks), self._velocity * _SECONDS_AHEAD
        room = room_around(box, self._frame)
        outward = -ahead.real, -ahead.imag, ahead.real, ahead.imag
        self._was_leaving = any(
            speed > _FIXED * self.height and gap < speed + self.height for gap, speed in zip(room, outward, strict=True)
        )
        sides_reached = shapes.sides_reached(self.shape)
        if not sides_reached and shapes.edgeless.isdisjoint(marks):
            self._sheet = moved(self._shape_box, -self.travel)
        if not self.decision.sent:
            characters = sum(len(mark.text) for mark in marks if mark.is_sure) * (not self.decision.shows_display)
            self.entrance.see_print(time, characters, room, self.height)
            self.entrance.see_shape(time, sides_reached, shapes.area(self.shape), self.travel)
            self._watch_for_motion(time, box, half)

    def miss(self, time: float, shapes: Shapes, taken: set[int]) -> None:
        """Its print was not found. `taken` are the shapes of the items whose print was."""
        self.is_seen, self._still_since = False, time
        self._has_been_out |= self._was_leaving
        if not shapes.ground.is_bare(self.box):
            self.shape = shapes.largest_in(self.box, set())
            # Once its place has been bare, another item that comes by does not hide it.
            self.is_absent &= self.shape in taken
            self.has_left &= self.is_absent
        elif not (self._was_leaving or self.is_absent) and (shape := self._carrier(shapes, taken)):
            shift = middle(shapes.box(shape)) - self.at
            self._set_marks([replace(mark, at=mark.at + shift) for mark in self.marks])
            self.shape, self.travel, self._velocity = shape, self.travel + shift, 0j
            self.is_absent, self.has_left, self.is_guessed = False, False, True
        else:
            is_at_a_side = min(room_around(self._shape_box, self._frame)) <= self.height
            self.shape, self.is_absent, self.has_left = 0, True, self._was_leaving or (self.is_guessed and is_at_a_side)
        if self.shape and not self.is_absent:
            self._shape_box = shapes.box(self.shape)

    def pass_time(self, elapsed: float) -> None:
        if self.is_absent:
            self.absent_for += elapsed
        elif not self._was_leaving:
            self.absent_for = 0

    def footprint(self, time: float) -> Box | None:
        """What it is known to hide of the counter. Its shape may take in an arm, so that counts only so far."""
        if self.is_absent or self.is_guessed or (self._was_leaving and not self.is_seen):
            return None
        if time - self.seen_at > _SECONDS_OF_FOOTPRINT:
            return None
        near, shape = widened(self.box, _FOOTPRINT * self.height), self._shape_box
        return max(near[0], shape[0]), max(near[1], shape[1]), min(near[2], shape[2]), min(near[3], shape[3])

    def _carrier(self, shapes: Shapes, taken: set[int]) -> int:
        """The shape that it has gone on in, blurred or in a hand."""
        shape = shapes.largest_in(widened(self._shape_box, 2 * self.height), taken)
        return shape if shape and shapes.area(shape) > 2 * self.height**2 else 0

    def _is_better(self, new: Mark, old: Mark) -> bool:
        if self.decision.shows_display or not old.is_sure or (new.text == old.text and new.is_clear >= old.is_clear):
            return True
        return new.is_sure and (len(new.text), new.line.confidence) >= (len(old.text), old.line.confidence)

    def _set_marks(self, marks: list[Mark]) -> None:
        self.marks = most_telling_marks(marks, MOST_MARKS)
        self.box, self.height = box_of(self.marks), max(self.marks, key=lambda mark: mark.worth).height

    def _move(self, time: float, shift: complex) -> None:
        if time > self.seen_at:
            self._velocity = 0j if self.is_guessed else shift / (time - self.seen_at)
        has_been_away = not self.is_seen and (self._was_leaving or self.is_guessed or self.is_absent)
        self.travel, self.seen_at, self.is_seen = self.travel + shift, time, True
        if has_been_away or abs(self.travel - self._fixed_at) > max(3, _FIXED * self.height):
            self._fixed_at, self.fixed_since = self.travel, time

    def _watch_for_motion(self, time: float, box: Box, half: Grey) -> None:
        """The pixels show a creep that is smaller than the detector's own jitter."""

        def has_changed(box: Box, changes: ChangeDetector) -> bool:
            left, top, right, bottom = (max(0, side // 2) for side in box)
            part = half[top : bottom + 1, left : right + 1]
            return not part.size or changes.has_changed(part)

        if self._watch is None or self.fixed_since == time or has_changed(*self._watch):
            self._watch, self._still_since = (box, ChangeDetector()), time
            has_changed(*self._watch)
