"""What happens to each frame, scan and command: the rules of the counter, with no thread or device in them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from glyphwire.presentations.evidence import Rules
from glyphwire.presentations.field_votes import unconfirmed
from glyphwire.presentations.scanner import Scanner, settle_seconds
from glyphwire.presentations.tracker import Step, Tracker
from glyphwire.reading import Frame, Reading, Reason
from glyphwire.service.config import Config
from glyphwire.service.duplicates import DuplicateFilter
from glyphwire.service.metrics import Metrics
from glyphwire.service.observers import Observers
from glyphwire.service.recognition import Recognition
from glyphwire.sources.items import Scan


class Dispatcher:
    def __init__(
        self,
        config: Config,
        recognition: Recognition,
        metrics: Metrics,
        observers: Observers,
        accept: Callable[[Reading, str, float], None],
        no_read: Callable[[float], None],
        is_enabled: bool = True,
    ) -> None:
        self.config, self.recognition = config, recognition
        self._metrics, self._hand_over, self._no_read = metrics, accept, no_read
        self._observers, self.is_enabled = observers, is_enabled
        self._recorded: dict[str, int | None] = {}  # the presentation that each replay of a recording is at
        self._triggered_until: float | None = None
        self._scanners: dict[str, Scanner] = {}
        self._item_numbers = count(1)
        self._duplicates = DuplicateFilter()

    def switch(self, config: Config, recognition: Recognition) -> None:
        """Between two frames. What is in view stays known, so it is neither lost nor sent again."""
        reads_alike = _what_is_read(recognition) == _what_is_read(self.recognition)
        self.config, self.recognition = config, recognition
        for source, scanner in self._scanners.items():
            scanner.tracker.rules = self._rules(source)
            if not reads_alike:
                scanner.tracker.reconsider()
            scanner.look_again()

    @property
    def holds_an_item(self) -> bool:
        return any(item.decision.is_made for each in self._scanners.values() for item in each.tracker.items)

    def distrust_view(self, source: str) -> None:
        self._scanner(source).tracker.distrust_view()
        self._scanner(source).look_again()

    def on_frame(self, source: str, picture: Frame, now: float, is_separate: bool = False) -> None:
        """A separate photo is always a new item."""
        self._metrics.frames.inc()
        history, recorder, scanner = self._observers.history, self._observers.recorder, self._scanner(source)
        if history:
            history.frame = picture
        if picture.presentation is None and self._awaits_trigger:
            if recorder:
                recorder.end(source)
            return
        # Each presentation of a recording began with nothing known of it.
        if is_separate or self._recorded.get(source) != picture.presentation:
            self.on_end(source, now)
            self._recorded[source] = picture.presentation
            scanner.forget()
        step = scanner.see(picture, self.recognition.look, voting=self.is_enabled)
        for held in scanner.tracker.held:
            self._duplicates.still_in_view(held, source, now)
        sent = {message.item for message in step.messages}
        for seen in step.readings:
            if seen.item not in sent and not seen.is_settled:
                self._refuse(seen.reading, picture, seen.item)
        self._accept_all(step, source, now, picture)
        if recorder:
            recorder.see(source, picture, step, scanner.tracker.in_view)

    def on_end(self, source: str, now: float) -> None:
        """A replay, or one presentation of a recording, has no more frames."""
        if self.is_enabled and not self._awaits_trigger:
            self._accept_all(self._scanner(source).tracker.end(), source, now, None)

    def on_scan(self, source: str, scan: Scan, now: float) -> None:
        reading = self.recognition.read_scan(scan)
        # A scanner's own underscore may be its mark for an unreadable character.
        if reading.value is None or (reading.is_doubtful and not self.config.send_doubtful):
            self._refuse(reading, None, None)
        else:
            self._accept(reading, source, now, None, None)

    def on_command(self, name: str, now: float) -> None:
        if name in ("enable", "disable"):
            self.is_enabled, self._triggered_until = name == "enable", None
            for scanner in self._scanners.values():
                scanner.look_again()
                if not self.is_enabled:
                    scanner.tracker.reconsider()
        elif name == "trigger" and self.is_enabled and self._triggered_until is None:
            self._triggered_until = now + self.config.trigger_seconds
            self._duplicates = DuplicateFilter()
            for scanner in self._scanners.values():
                if self.config.mode == "trigger":  # it has seen no frame since the last trigger
                    scanner.forget()
                else:
                    scanner.tracker.renew()
                    scanner.look_again()
        elif name == "cancel":
            self._end_trigger(now)

    def on_time(self, now: float) -> None:
        if self._observers.recorder:
            self._observers.recorder.check()
        if self._triggered_until is not None and now >= self._triggered_until:
            self._end_trigger(now)

    @property
    def _awaits_trigger(self) -> bool:
        return self.config.mode == "trigger" and self._triggered_until is None

    def _scanner(self, source: str) -> Scanner:
        if source not in self._scanners:
            self._scanners[source] = Scanner(Tracker(self._rules(source), self._item_numbers))
        return self._scanners[source]

    def _rules(self, source: str) -> Rules:
        config, reader = self.config, self.recognition.reader
        return Rules(
            config.gone_seconds,
            config.send_doubtful,
            settle_seconds(reader) if reader else {},
            is_triggered=config.mode == "trigger",
            is_a_picture_an_item=source.startswith("serial-image:"),
        )

    def _end_trigger(self, now: float) -> None:
        if self._triggered_until is not None:
            self._no_read(now)
        self._triggered_until = None

    def _accept_all(self, step: Step, source: str, now: float, picture: Frame | None) -> None:
        for message in step.messages[:1] if self.config.mode == "trigger" else step.messages:
            self._accept(message.reading, source, now, picture, message.item)

    def _accept(self, reading: Reading, source: str, now: float, picture: Frame | None, item: int | None) -> None:
        if not self._duplicates.admits(reading, source, now):
            self._metrics.duplicates.inc()
            return
        self._triggered_until = None
        self._metrics.reads.labels(reading.profile).inc()
        if self._observers.history:
            self._observers.history.note_read(reading, True, picture, item)
        self._hand_over(reading, source, now)

    def _refuse(self, reading: Reading, picture: Frame | None, item: int | None) -> None:
        if reading.reason is Reason.NO_TEXT:
            return
        if reading.reason or reading.is_doubtful:
            reason = reading.reason or Reason.WEAK
            reading = replace(reading, reason=reason)
            self._metrics.refusals.labels(reason.name.lower()).inc()
        if self._observers.history:
            self._observers.history.note_read(reading if reading.reason else unconfirmed(reading), False, picture, item)


def _what_is_read(recognition: Recognition) -> object:
    profiles = recognition.reader.profiles if recognition.reader else []
    return [(each.name, each.description) for each in profiles], recognition.versions
