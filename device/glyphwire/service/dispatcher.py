"""What happens to each frame, scan and command: the rules of the counter, with no thread or device in them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from glyphwire.presentations.agreement import SAME_TEXT
from glyphwire.presentations.marked_text import likeness
from glyphwire.presentations.scanner import Scanner
from glyphwire.presentations.tracker import Tracker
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
        self._recorded: dict[str, int] = {}  # the presentation that each replay of a recording is at
        self._triggered_until: float | None = None
        self._scanners: dict[str, Scanner] = defaultdict(lambda: Scanner(Tracker()))
        self._duplicates = DuplicateFilter()

    def switch(self, config: Config, recognition: Recognition) -> None:
        """Between two frames. What is in view stays known, so it is neither lost nor sent again."""
        self.config, self.recognition = config, recognition
        self._look_again()

    @property
    def holds_an_item(self) -> bool:
        return any(scanner.tracker.holds for scanner in self._scanners.values())

    def distrust_view(self, source: str) -> None:
        self._scanners[source].tracker.distrust_view()
        self._scanners[source].look_again()

    def on_frame(self, source: str, picture: Frame, now: float, is_separate: bool = False) -> None:
        """A separate photo is always a new item."""
        self._metrics.frames.inc()
        history, recorder = self._observers.history, self._observers.recorder
        if history:
            history.frame = picture
        if picture.presentation is not None:
            self._follow_recording(source, picture.presentation)
        elif self.config.mode == "trigger" and self._triggered_until is None:
            if recorder:
                recorder.end(source)
            return
        scanner, config = self._scanners[source], self.config
        scanner.tracker.gone_seconds, scanner.tracker.send_doubtful = config.gone_seconds, config.send_doubtful
        if is_separate:
            scanner.tracker.forget()
        outcome = scanner.see(picture, self.recognition.read_frame, voting=self.is_enabled)
        held, reading = scanner.tracker.holds, outcome.reading
        # The next item can take the place of one that was sent, and look much like it from afar.
        shows_held = bool(
            held and reading and (reading.guess == held.value or likeness(held.text, reading.text) > SAME_TEXT)
        )
        if outcome.message:
            self._accept(outcome.message, source, now, picture)
        elif held:
            self._duplicates.still_in_view(held, source, now)
        if reading and not (outcome.message or shows_held):
            self._refuse(reading, picture)
        if recorder:
            recorder.see(source, picture, outcome, shows_held or not self.is_enabled, config.gone_seconds)

    def on_scan(self, source: str, scan: Scan, now: float) -> None:
        reading = self.recognition.read_scan(scan)
        # A scanner's own underscore may be its mark for an unreadable character.
        if reading.value is None or (reading.is_doubtful and not self.config.send_doubtful):
            self._refuse(reading, None)
        else:
            self._accept(reading, source, now, None)

    def on_command(self, name: str, now: float) -> None:
        if name in ("enable", "disable"):
            self.is_enabled, self._triggered_until = name == "enable", None
            self._look_again()
        elif name == "trigger" and self.is_enabled and self._triggered_until is None:
            self._triggered_until = now + self.config.trigger_seconds
            self._duplicates = DuplicateFilter()
            for scanner in self._scanners.values():
                scanner.tracker.forget()
            self._look_again()
        elif name == "cancel":
            self._end_trigger(now)

    def on_time(self, now: float) -> None:
        if self._triggered_until is not None and now >= self._triggered_until:
            self._end_trigger(now)

    def _end_trigger(self, now: float) -> None:
        if self._triggered_until is not None:
            self._no_read(now)
        self._triggered_until = None

    def _accept(self, reading: Reading, source: str, now: float, picture: Frame | None) -> None:
        if not self._duplicates.admits(reading, source, now):
            self._metrics.duplicates.inc()
            return
        self._triggered_until = None
        self._metrics.reads.labels(reading.profile).inc()
        if self._observers.history:
            self._observers.history.note_read(reading, True, picture, None)
        self._hand_over(reading, source, now)

    def _refuse(self, reading: Reading, picture: Frame | None) -> None:
        reason = reading.reason or (Reason.WEAK if reading.is_doubtful else Reason.NO_TEXT)
        if reason is not Reason.NO_TEXT:
            self._metrics.refusals.labels(reason.name.lower()).inc()
            if self._observers.history:
                self._observers.history.note_read(replace(reading, reason=reason), False, picture, None)

    def _follow_recording(self, source: str, presentation: int) -> None:
        """A recording holds just the frames that were read, and each presentation began with nothing in view."""
        if self._recorded.get(source) != presentation:
            self._scanners[source].tracker.forget()
        self._recorded[source] = presentation
        self._scanners[source].look_again()

    def _look_again(self) -> None:
        for scanner in self._scanners.values():
            scanner.look_again()
