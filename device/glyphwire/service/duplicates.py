"""The one duplicate filter between sources that can see the same item."""

from dataclasses import dataclass, field

from glyphwire.reading import Reading

SECONDS_APART = 2.0


@dataclass
class _Sent:
    key: str
    seen_at: float
    source: str
    echoes: set[str] = field(default_factory=set)


class DuplicateFilter:
    """Each message excuses one like it from each other source. A source that repeats itself has seen a second item."""

    def __init__(self) -> None:
        self._recent: list[_Sent] = []

    def admits(self, reading: Reading, source: str, now: float) -> bool:
        self._recent = [each for each in self._recent[-64:] if now - each.seen_at <= SECONDS_APART]
        for sent in self._recent:
            if sent.key == _key(reading) and source != sent.source and source not in sent.echoes:
                sent.echoes.add(source)
                return False
        self._recent.append(_Sent(_key(reading), now, source))
        return True

    def still_in_view(self, reading: Reading, source: str, now: float) -> None:
        for sent in self._recent[::-1]:
            if sent.source == source and sent.key == _key(reading):
                sent.seen_at = now
                return


def _key(reading: Reading) -> str:
    return reading.identity or "".join((reading.value or "").split())
