"""The daemon's side of updates: loads what is active, falls back from what fails, and confirms trials."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from glyphwire.bundles.bundle import Bundle
from glyphwire.bundles.library import Library
from glyphwire.errors import InputError
from glyphwire.updates.install import reverted, stored_bundle
from glyphwire.updates.self_test import self_test
from glyphwire.updates.slots import Index, Slots, Store, Stored

log = logging.getLogger(__name__)
TRIAL_SECONDS = 30
MOST_UNCONFIRMED_STARTS = 2
_SECONDS_BETWEEN_SAVES = 5


class LiveModels:
    def __init__(self, store: Store | None, trusted: Path, trial_seconds: float = TRIAL_SECONDS) -> None:
        self._store, self.trusted, self.trial_seconds = store, trusted, trial_seconds
        self._stamp: object = ()
        self._progress: dict[str, float] = {}  # seconds so far, for each bundle on trial
        self._loaded: dict[str, tuple[Stored, Bundle]] = {}
        self.has_history = False  # whether anything was ever flashed here
        self._tried: set[Stored] = set()
        self.fault: str | None = None  # why the last change of state was not saved

    @property
    def running(self) -> dict[str, Stored]:
        return {name: stored for name, (stored, _) in self._loaded.items()}

    def library(self) -> Library:
        return Library(bundle for _, bundle in self._loaded.values())

    def refresh(self) -> bool:
        """Takes up any change in the state folder. True if the library is now another."""
        if self._store is None or self._store.stamp() == self._stamp:
            return False
        before, stamp = self.running, self._store.stamp()
        # The start is saved before the model is touched, so that one that crashes the loader still counts.
        index = self._change(self._count_starts)
        if index is None:
            return False
        self._stamp, self.has_history = stamp, bool(index.bundles) or stamp is not None
        self._loaded = {
            name: loaded for name, slots in index.bundles.items() if (loaded := self._load(self._store, name, slots))
        }
        on_trial = [
            name for name, slots in index.bundles.items() if slots.on_trial and slots.active == self.running.get(name)
        ]
        self._progress = {
            name: self._progress.get(name, 0) if before.get(name) == self.running[name] else 0 for name in on_trial
        }
        return self.running != before

    def note_progress(self, seconds: float) -> None:
        for name in list(self._progress):
            self._progress[name] += seconds
            if self._progress[name] < self.trial_seconds:
                continue
            if self._amend(name, self.running[name], _confirmed):
                log.info("bundle %s version %d is confirmed", name, self.running[name].version)
                del self._progress[name]
            elif self.fault:
                self._progress[name] = self.trial_seconds - _SECONDS_BETWEEN_SAVES

    def _count_starts(self, index: Index) -> None:
        for name, slots in index.bundles.items():
            if slots.on_trial and slots.active and slots.active not in self._tried:
                if slots.unconfirmed_starts >= MOST_UNCONFIRMED_STARTS:
                    why = f"version {slots.active.version} was reverted: its starts went unconfirmed"
                    log.error("bundle %s: %s", name, why)
                    index.bundles[name] = reverted(slots, why)
                else:
                    index.bundles[name] = replace(slots, unconfirmed_starts=slots.unconfirmed_starts + 1)
        self._tried = {slots.active for slots in index.bundles.values() if slots.active}

    def _load(self, store: Store, name: str, slots: Slots) -> tuple[Stored, Bundle] | None:
        while stored := slots.active:
            if self.running.get(name) == stored:
                return self._loaded[name]
            try:
                bundle = stored_bundle(store, name, stored, self.trusted)
                self_test(bundle)
            except InputError as error:
                why = f"version {stored.version} cannot be used: {error}"
                slots = reverted(slots, why)
                log.error(
                    "bundle %s: %s; falling back to %s",
                    name,
                    why,
                    f"version {slots.active.version}" if slots.active else "the factory bundle",
                )
                self._amend(name, stored, partial(reverted, why=why))
            else:
                log.info("bundle %s version %d is live%s", name, stored.version, " on trial" * slots.on_trial)
                return stored, bundle
        return None

    def _amend(self, name: str, expected: Stored, change: Callable[[Slots], Slots]) -> bool:
        """True once that is saved. It is left undone if a flash has meanwhile made another version active."""
        amended = []

        def amend(index: Index) -> None:
            if name in index.bundles and index.bundles[name].active == expected:
                index.bundles[name] = change(index.bundles[name])
                amended.append(name)

        return self._change(amend) is not None and bool(amended) and not self.fault

    def _change(self, change: Callable[[Index], None]) -> Index | None:
        """The index as changed, even if `fault` says that it is not saved. None while a flash holds the folder."""
        assert self._store
        index = Index()
        try:
            with self._store.changing(wait=self._stamp == ()) as index:
                change(index)
        except BlockingIOError:
            return None
        except InputError as error:
            self._report(f"flashed bundles are out of use: {error}")
        except OSError as error:
            self._report(
                f"the state of flashed bundles cannot be saved, so none is confirmed: {error.strerror or error}"
            )
        else:
            self.fault = None
        return index

    def _report(self, fault: str) -> None:
        if fault != self.fault:
            log.error("%s", fault)
        self.fault = fault


def _confirmed(slots: Slots) -> Slots:
    assert slots.active
    return Slots(slots.active, slots.previous, highest_confirmed=max(slots.highest_confirmed, slots.active.version))
