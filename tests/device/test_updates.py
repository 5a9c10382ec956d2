import errno
import fcntl
import os
import shutil
from pathlib import Path
from random import Random

import pytest

from glyphwire import InputError, Reader
from glyphwire.bundles.bundle import MANIFEST, Manifest, load_bundle, pack_bundle, unzip_members, zip_members
from glyphwire.bundles.library import shipped_names, shipped_path
from glyphwire.service.config import check_config, load_config
from glyphwire.updates.install import install, lives_in_ram, roll_back
from glyphwire.updates.live_models import LiveModels
from glyphwire.updates.self_test import self_test
from glyphwire.updates.signatures import generate_key, sign, verified
from glyphwire.updates.slots import Store
from support import ROOT


class Kiosk:
    def __init__(self, folder, keys):
        self.store, self.keys = Store(folder / "state"), keys

    def flash(self, bundle):
        install(self.keys.bundle(bundle) if isinstance(bundle, int) else bundle, self.store, self.keys.trusted, True)

    def start(self, seconds=0):
        """The version that a daemon, started now and run for so long, is using; None for the factory one."""
        models = LiveModels(self.store, self.keys.trusted)
        models.refresh()
        models.note_progress(seconds)
        return models.running["text"].version if models.running else None

    def files(self):
        return {path.name: path.read_bytes() for path in self.store.folder.iterdir()}


@pytest.fixture
def kiosk(tmp_path, keys):
    """With version 5 confirmed."""
    kiosk = Kiosk(tmp_path, keys)
    kiosk.flash(5)
    assert kiosk.start(30) == 5
    return kiosk


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_bundle_passes_its_self_test(name):
    bundle = load_bundle(shipped_path(name))
    self_test(bundle)
    assert (
        len(bundle.manifest.samples or bundle.manifest.outlines) >= 3 and shipped_path(name).stat().st_size < 1_000_000
    )


def altered(packed, members):
    return zip_members(
        {name: content for name, content in (unzip_members(packed) | members).items() if content is not None}
    )


def unsigned(packed):
    return altered(packed, {name: None for name in unzip_members(packed) if name.endswith(".sig")})


def by_a_stranger(keys):
    generate_key(stranger := keys.secret.with_name("stranger"))
    return sign(unsigned(keys.bundle(6)), stranger)


def resigned(keys, old, new, monkeypatch):
    """As a later glyphwire would sign it, to which this manifest is valid."""
    monkeypatch.setattr("glyphwire.updates.signatures.parse_bundle", lambda members: None)
    manifest = unzip_members(keys.bundle(6))[MANIFEST].replace(old, new)
    packed = sign(altered(keys.bundle(6), {MANIFEST: manifest}), keys.secret)
    monkeypatch.undo()
    return packed


def profile_alone(keys, name="lot", text="pattern = 'L\\d'", version=1):
    return sign(pack_bundle(Manifest(name, version, []), {"profiles/lot.toml": text.encode()}), keys.secret)


REFUSED = {
    "unsigned": lambda keys, _: unsigned(keys.bundle(6)),
    "another key": lambda keys, _: by_a_stranger(keys),
    "altered": lambda keys, _: altered(keys.bundle(6), {"line.tflite": b"other"}),
    "does not list": lambda keys, _: altered(keys.bundle(6), {"profiles/price.toml": b"pattern = '.'"}),
    "cut off": lambda keys, _: keys.bundle(6)[:-100],
    "over 64 MB$": lambda keys, _: bytes(65 << 20),
    "over 64 MB unpacked": lambda keys, _: altered(keys.bundle(6), {"big": bytes(65 << 20)}),
    "path": lambda keys, _: altered(keys.bundle(6), {"../../etc/passwd": b""}),
    "has format 2": lambda keys, patch: resigned(keys, b'"format": 1', b'"format": 2', patch),
    "lacks": lambda keys, patch: resigned(keys, b'"input": "line"', b'"input": "colour"', patch),
    "self-test failed": lambda keys, _: keys.bundle(6, samples={"samples/0.png": "something else"}),
    "cannot run": lambda keys, _: keys.bundle(6, files={"line.tflite": b"not a model"}),
    "position 1": lambda keys, _: keys.bundle(6, files={"profiles/bad.toml": b"pattern = '('"}),
    "has no samples": lambda keys, _: keys.bundle(
        6, "detector", "detector", outlines={}, samples={"samples/0.png": "a"}
    ),
    "was not found": lambda keys, _: keys.bundle(6, "detector", "detector", outlines={"samples/0.png": [(2, 2)]}),
    "must be named `detector`": lambda keys, _: keys.bundle(6, source="detector"),
    "nothing else, must be named": lambda keys, _: keys.bundle(6, "detector"),
    "name of the shipped model": lambda keys, _: profile_alone(keys, "mrz"),
    "neither a model nor a profile": lambda keys, _: sign(pack_bundle(Manifest("none", 1, []), {}), keys.secret),
    "no bundle `stamp`": lambda keys, _: profile_alone(keys, text="bundle = 'stamp'\npattern = 'V'"),
    "older": lambda keys, _: keys.bundle(4),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_bundle_is_refused_with_the_cause_and_nothing_changes(cause, kiosk, monkeypatch):
    before, packed = kiosk.files(), REFUSED[cause](kiosk.keys, monkeypatch)
    with pytest.raises(InputError, match=cause):
        kiosk.flash(packed)
    assert kiosk.files() == before


@pytest.mark.parametrize("failing_call", [1, 3])
def test_a_full_disk_changes_nothing(failing_call, kiosk, monkeypatch):
    before, calls, fsync = kiosk.files(), [], os.fsync

    def fills_up(descriptor):
        calls.append(fsync(descriptor))
        if len(calls) == failing_call:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fills_up)
    with pytest.raises(InputError, match="disk is full"):
        kiosk.flash(6)
    assert kiosk.files() == before


def test_a_profile_flashed_alone_replaces_one_that_came_with_a_model_and_displaces_nothing(kiosk):
    def accepted():
        (models := LiveModels(kiosk.store, kiosk.keys.trusted)).refresh()
        models.note_progress(30)
        return [text for text in ("L1", "M1") if Reader("lot", models.library()).read_text(text).value]

    kiosk.flash(kiosk.keys.bundle(1, "stamp", files={"profiles/lot.toml": b"pattern = 'M\\d'"}))
    kiosk.flash(profile_alone(kiosk.keys))
    assert accepted() == ["L1"]
    for name, cause in ("stamp", "would displace the model"), ("other", "already flashed as part of `lot`"):
        with pytest.raises(InputError, match=cause):
            kiosk.flash(profile_alone(kiosk.keys, name, version=2))
    roll_back("lot", kiosk.store)
    assert accepted() == ["M1"]


def test_a_second_flash_at_the_same_time_is_refused(kiosk):
    with (kiosk.store.folder / "flash.lock").open() as lock, pytest.raises(InputError, match="another flash"):
        fcntl.flock(lock, fcntl.LOCK_EX)
        kiosk.flash(6)


@pytest.mark.skipif(not Path("/dev/shm").is_mount(), reason="no folder in RAM")
def test_a_folder_in_ram_is_refused(keys):
    with pytest.raises(InputError, match="in RAM"):
        install(keys.bundle(5), Store(Path("/dev/shm/glyphwire-test")), keys.trusted)
    assert not lives_in_ram(Path("/proc"))


def test_with_no_trusted_key_it_says_how_to_add_one(keys, tmp_path):
    with pytest.raises(InputError, match="glyphwire keygen"):
        verified(keys.bundle(5), tmp_path / "no-keys")


def test_keys_can_be_rotated(kiosk, tmp_path):
    public = generate_key(tmp_path / "next")
    kiosk.flash(sign(kiosk.keys.bundle(5), tmp_path / "next"))
    shutil.copy(public, kiosk.keys.trusted)
    (kiosk.keys.trusted / "key.pub").unlink()
    assert kiosk.start() == 5
    with pytest.raises(InputError, match="another key"):
        kiosk.flash(6)


def test_a_thousand_mutations_are_each_refused_or_identical(keys):
    packed, rng = keys.bundle(5), Random(0)
    original, refused = verified(packed, keys.trusted), 0
    for _ in range(1000):
        # The archive's own records are at its ends, and few mutations would hit them by chance.
        place = rng.choice([rng.randrange(len(packed)), rng.randrange(1500), len(packed) - 1 - rng.randrange(900)])
        inserted, removed = rng.choice([(1, 1), (4, 4), (3, 0), (0, 2), (0, len(packed))])
        try:
            assert (
                verified(packed[:place] + rng.randbytes(inserted) + packed[place + removed :], keys.trusted) == original
            )
        except InputError:
            refused += 1
    assert refused > 700


def test_a_trial_is_reverted_after_two_unconfirmed_starts_and_may_be_flashed_again(kiosk):
    kiosk.flash(6)
    assert [kiosk.start(29), kiosk.start(29), kiosk.start()] == [6, 6, 5]
    kiosk.flash(6)
    assert [kiosk.start(30), kiosk.start(), kiosk.start(), kiosk.start()] == [6] * 4


def test_a_flash_during_a_trial_keeps_the_proven_version_to_fall_back_on(kiosk):
    kiosk.flash(6)
    kiosk.flash(7)
    roll_back("text", kiosk.store)
    assert kiosk.start() == 5 and len(list(kiosk.store.folder.glob("*.gwm"))) == 1


def test_rollback_goes_to_the_previous_then_the_factory_and_opens_no_door_to_old_versions(kiosk):
    kiosk.flash(7)
    kiosk.start(30)
    for expected in (5, None):
        roll_back("text", kiosk.store)
        assert kiosk.start() == expected
    with pytest.raises(InputError, match="nothing to roll back"):
        roll_back("text", kiosk.store)
    with pytest.raises(InputError, match="older"):
        kiosk.flash(6)
    kiosk.flash(7)


def test_a_rotted_model_gives_way_loudly(kiosk, caplog):
    for version, expected in ((6, 5), (5, None)):
        kiosk.flash(6) if version == 6 else None
        stored = kiosk.store.index().bundles["text"].active
        (kiosk.store.folder / f"text.{stored.sha256[:16]}.gwm").write_bytes(b"rot")
        assert kiosk.start() == expected and f"version {version} cannot be used" in caplog.text


def test_a_rotted_index_is_read_from_its_spare(kiosk):
    (kiosk.store.folder / "models.json").write_bytes(b"\0" * 50)
    assert kiosk.start() == 5


def test_a_bundle_planted_in_the_state_folder_is_not_loaded(kiosk, tmp_path):
    (tmp_path / "own").mkdir()
    packed = by_a_stranger(kiosk.keys)
    shutil.copy(tmp_path / "stranger.pub", tmp_path / "own")
    install(packed, kiosk.store, tmp_path / "own", True)
    assert kiosk.start() == 5


def test_a_bundle_state_folder_and_config_of_format_1_still_open(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "kept")
    for name in ("voucher.gwm", "digits.gwm"):
        self_test(verified((folder / name).read_bytes(), folder / "trusted-keys"))
    models = LiveModels(Store(folder / "state"), folder / "trusted-keys")
    models.refresh()
    assert Reader("voucher", models.library()).read_text("U1234U").value == "1234"
    assert (
        models.running["voucher"].version,
        Store(folder / "state").index().bundles["voucher"].highest_confirmed,
    ) == (1, 1)
    check_config(load_config(folder / "config.toml"))
