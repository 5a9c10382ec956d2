"""Flashes and rolls back, and finds out what the kiosk really ended up running."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from glyphwire.errors import InputError
from glyphwire.updates.install import factory_version, install, roll_back
from glyphwire.updates.slots import Slots, Store, Stored

DONE, NOT_RUNNING, REFUSED = 0, 1, 2
_SECONDS_TO_GO_LIVE, _SECONDS_TO_RESTART, _SECONDS_TO_CONFIRM = 15, 20, 300
# What the daemon has loaded, by bundle name; None if no daemon answers.
Running = Callable[[], dict[str, Stored] | None]


@dataclass(frozen=True)
class FlashResult:
    exit_status: int
    report: str


def flash(
    packed: bytes, store: Store, trusted: Path, running: Running, allow_ram: bool = False, confirm: bool = False
) -> FlashResult:
    """With `confirm`, waits out the trial as well."""
    had_daemon = running() is not None
    try:
        bundle, stored = install(packed, store, trusted, allow_ram)
    except InputError as error:
        return FlashResult(REFUSED, f"refused, and nothing changed: {error}")
    name = bundle.manifest.name
    if not had_daemon:
        return FlashResult(
            NOT_RUNNING if confirm else DONE,
            f"{name} version {stored.version} is staged in {store.folder}; it goes on trial when the daemon starts",
        )
    started = heard_at = time.monotonic()
    while True:
        loaded, slots, now = running(), store.index().bundles[name], time.monotonic()
        heard_at = heard_at if loaded is None else now
        is_live = loaded is not None and loaded.get(name) == stored
        if slots.active != stored:
            return FlashResult(
                NOT_RUNNING,
                f"{name} version {stored.version} did not stay: {describe_slots(name, slots)}",
            )
        if is_live and not (confirm and slots.on_trial):
            return FlashResult(
                DONE, f"{name} version {stored.version} is live{', on trial' if slots.on_trial else ' and confirmed'}"
            )
        if now - heard_at > _SECONDS_TO_RESTART or now - started > (
            _SECONDS_TO_CONFIRM if confirm else _SECONDS_TO_GO_LIVE
        ):
            state = (
                "is live but was not confirmed in time"
                if is_live
                else "is installed, but the daemon has not taken it up"
            )
            return FlashResult(NOT_RUNNING, f"{name} version {stored.version} {state}")
        time.sleep(0.05)


def rollback(name: str, store: Store, running: Running) -> FlashResult:
    try:
        slots = roll_back(name, store)
    except InputError as error:
        return FlashResult(REFUSED, str(error))
    deadline = time.monotonic() + _SECONDS_TO_GO_LIVE
    while (loaded := running()) is not None and loaded.get(name) != (slots := store.index().bundles[name]).active:
        if time.monotonic() > deadline:
            return FlashResult(
                NOT_RUNNING,
                f"{name} is rolled back to {describe(name, slots.active)}, but the daemon has not taken it up",
            )
        time.sleep(0.05)
    return FlashResult(
        DONE,
        f"{name} is rolled back to {describe(name, slots.active)}, {'staged' if loaded is None else 'live'}",
    )


def describe(name: str, stored: Stored | None) -> str:
    if stored:
        return f"version {stored.version}"
    return f"factory version {version}" if (version := factory_version(name)) else "none"


def describe_slots(name: str, slots: Slots) -> str:
    previous = describe(name, slots.previous) if slots.active else "none"
    active = describe(name, slots.active) + " (on trial)" * slots.on_trial
    summary = f"active {active}, previous {previous}, factory {factory_version(name) or 'none'}"
    return summary + (f"; {slots.note}" if slots.note else "")
