"""Remembers across a restart that the till has disabled scanning."""

import logging
from pathlib import Path

from glyphwire.till.settings import TillSettings

log = logging.getLogger(__name__)
_PREFIX = "disabled-by-"


def was_disabled(folder: Path | None, till: TillSettings) -> bool:
    return bool(folder and till.can_enable and (folder / (_PREFIX + till.fingerprint)).exists())


def note_disabled(folder: Path | None, till: TillSettings, is_disabled: bool) -> None:
    """The note is an empty file, which needs no room on a full disk."""
    if folder is None:
        return
    try:
        if is_disabled:
            (folder / (_PREFIX + till.fingerprint)).touch()
        for path in folder.glob(_PREFIX + "*"):
            if not is_disabled or path.name != _PREFIX + till.fingerprint:
                path.unlink()
    except OSError as error:
        log.warning("whether the till has disabled scanning will be forgotten in a restart: %s", error)
