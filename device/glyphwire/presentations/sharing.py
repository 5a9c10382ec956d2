"""Shares one frame's lines out among the known items, and groups those that are left over."""

import cmath
from collections import defaultdict

from glyphwire.presentations.boxes import distance, overlap, widened
from glyphwire.presentations.evidence import Rules
from glyphwire.presentations.item import Item
from glyphwire.presentations.marks import Fit, Mark, box_of, most_telling_marks
from glyphwire.presentations.shapes import Shapes

_FAR = 10  # heights between print on paper without an edge, beyond which it is taken for another item's
_NUDGE, _NUDGE_RADIANS = 1.0, 0.17  # heights; an item in a second picture that has moved more is another


class Sharing:
    """Moves each item that it finds to its new place."""

    def __init__(
        self, items: list[Item], marks: list[Mark], shapes: Shapes, time: float, elapsed: float, rules: Rules
    ) -> None:
        self._shapes, self._time, self._elapsed, self._rules = shapes, time, elapsed, rules
        self._strayed: list[tuple[Mark, float]] = []  # marks that sent items have lost, and how far they can have gone
        self.items = items  # less any that have turned out not to be
        self.owned: dict[Item, list[Mark]] = {}
        self._recognize(most_telling_marks(marks))
        if rules.is_a_picture_an_item and any(mark.is_sure for mark in marks):
            self.items = [item for item in self.items if item in self.owned]
        claimed = {mark for each in self.owned.values() for mark in each}
        groups: dict[int, list[Mark]] = defaultdict(list)
        for mark in marks:
            if mark not in claimed:
                groups[shapes.under(mark.at)].append(mark)
        self.newcomers = [rest for shape, group in groups.items() if (rest := self._join(group, shape))]

    def has_strayed(self, group: list[Mark]) -> bool:
        """Whether new print was part of a sent item a frame ago, as when two things that were one move apart."""
        return any(
            mark.is_sure and mark.text == old.text and abs(mark.at - old.at) < reach
            for old, reach in self._strayed
            for mark in group
        )

    def _recognize(self, free: list[Mark]) -> None:
        """Finds items by their print. Those that showed in the last frame choose first."""
        fits = {item: fit for item in self.items if (fit := self._fit(item, free))}
        doubles = [item for item in fits if self._is_a_double(item, fits)]
        self.items = [item for item in self.items if item not in doubles]
        chosen: dict[Item, Fit] = {}
        for item in sorted(fits, key=lambda item: (not item.is_seen, not item.is_worth_keeping, -fits[item].score)):
            rivals = [its_fit for other, its_fit in chosen.items() if item in other.lookalikes]
            if item in doubles or any(self._share_a_shape(fits[item], each) for each in rivals):
                continue
            fit = fits[item] if all(mark in free for mark in fits[item].found) else self._fit(item, free)
            if fit:
                chosen[item], found = fit, set(fit.found)
                free = [mark for mark in free if mark not in found]
        for item, fit in chosen.items():
            if not (item.is_replaced(fit, set(free)) or self._is_the_next_picture(item, fit)):
                self._follow(item, fit)
        for item in self.items:
            item.is_seen = item in self.owned

    def _fit(self, item: Item, marks: list[Mark]) -> Fit | None:
        return item.fit(marks, self._shapes, self._time, self._elapsed) if marks else None

    def _follow(self, item: Item, fit: Fit) -> None:
        self.owned[item], was_seen = fit.found, item.is_seen
        missed = item.follow(self._time, fit)
        if was_seen and item.decision.is_made and not self._rules.is_a_picture_an_item:
            self._strayed += [(mark, item.reach(self._elapsed)) for mark in missed]

    def _is_the_next_picture(self, item: Item, fit: Fit) -> bool:
        has_moved = abs(fit.target - fit.origin) > _NUDGE * item.height or abs(cmath.phase(fit.turn)) > _NUDGE_RADIANS
        return has_moved and self._rules.is_a_picture_an_item

    def _is_a_double(self, item: Item, fits: dict[Item, Fit]) -> bool:
        """Whether a new item, now that more of it shows, is one that was covered or misread when it appeared."""
        item.lookalikes = [each for each in item.lookalikes if not (each.is_seen or item.decision.sent)]
        return any(
            each in fits and each.is_plainly(fits[each]) and self._share_a_shape(fits[each], fits[item])
            for each in item.lookalikes
        )

    def _share_a_shape(self, first: Fit, second: Fit) -> bool:
        return self._shapes.under(first.found[0].at) == self._shapes.under(second.found[0].at)

    def _join(self, group: list[Mark], shape: int) -> list[Mark]:
        """Hands unknown marks that share a shape to the items that they are part of. Gives back the rest."""
        for item in self._lost():
            if item.decision.shows_display and (own := [mark for mark in group if overlap(mark.box, item.box)]):
                item.take(self._time, own)
                self.owned[item], group = own, [mark for mark in group if mark not in own]
        if group and (hosts := self._hosts(group, shape)):
            shares = defaultdict(list)
            for mark in group:
                shares[min(hosts, key=lambda item: distance(mark.at, item.box))].append(mark)
            for item, share in shares.items():
                item.add(self._time, share)
                self.owned.setdefault(item, []).extend(share)
            return []
        return [] if not group or self._takes_by_place(group) else group

    def _hosts(self, group: list[Mark], shape: int) -> list[Item]:
        shapes, time = self._shapes, self._time
        hosts = [item for item, own in self.owned.items() if any(shapes.under(mark.at) == shape for mark in own)]
        hosts = [item for item in hosts if self._rules.is_triggered or not self._is_apart(item, group)]
        # A sign or an item that was sent gives way to what is being laid on it.
        hosts = [item for item in hosts if not (item.decision.is_made and item.is_fixed(time))] or hosts
        passing = [
            item for item in self._lost() if item.is_passing(time) and shapes.largest_in(item.box, set()) == shape
        ]
        return hosts or passing[-1:]

    def _is_apart(self, host: Item, group: list[Mark]) -> bool:
        """Whether marks cannot be the host's, although no bare counter shows between them."""
        if all(host.has_ended_before(mark, self._time) and mark not in self._shapes.edgeless for mark in group):
            return True
        if host.is_fixed(self._time):
            ground = self._shapes.ground
            return any(mark.is_sure and ground.was_covered_after(mark.box, host.fixed_since) for mark in group)
        return host.decision.is_made and all(
            mark in self._shapes.edgeless and distance(mark.at, host.box) > _FAR * host.height for mark in group
        )

    def _takes_by_place(self, group: list[Mark]) -> bool:
        """Where the print is too poor to compare, on either side, an item keeps what stands in its place."""
        box, is_clear = box_of(group), any(mark.is_sure for mark in group)
        for item in reversed(self._lost()):
            if not (is_clear and item.is_legible) and overlap(box, widened(item.box, 2 * item.height)):
                if not item.is_legible:
                    item.take(self._time, group)
                self.owned[item] = group
                return True
        return False

    def _lost(self) -> list[Item]:
        return [item for item in self.items if item not in self.owned and not item.has_left]
