"""One step of the power-cut rig. One version runs, the next is flashed and confirmed, and the power fails."""

import os
import shutil
import sys
from pathlib import Path

from msgspec.structs import replace

from glyphwire.bundles.bundle import load_bundle, pack_bundle
from glyphwire.bundles.library import shipped_path
from glyphwire.updates.install import install
from glyphwire.updates.live_models import TRIAL_SECONDS, LiveModels
from glyphwire.updates.signatures import generate_key, sign
from glyphwire.updates.slots import Store

STORE, KEYS, NAME = Store(Path(os.environ["DISK"]) / "state"), Path("keys"), "micr"


def started() -> LiveModels:
    models = LiveModels(STORE, KEYS)
    models.refresh()
    return models


def flash(version: int) -> None:
    bundle = load_bundle(shipped_path(NAME))
    install(sign(pack_bundle(replace(bundle.manifest, version=version), bundle.files), KEYS / "key"), STORE, KEYS)
    started().note_progress(TRIAL_SECONDS)


if sys.argv[1] == "setup":
    shutil.rmtree(KEYS, ignore_errors=True)
    KEYS.mkdir()
    generate_key(KEYS / "key")
    flash(102)
elif sys.argv[1] == "run":
    flash(103)
else:
    slots, is_end = STORE.index().bundles[NAME], os.environ["CUT"] == "end"
    # What the index names must load: falling back would hide a torn file.
    assert slots.active and started().running[NAME] == slots.active, slots
    assert slots.active.version in ((103,) if is_end else (102, 103)) and not (is_end and slots.on_trial), slots
