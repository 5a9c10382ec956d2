"""The changes that an operator makes to a state folder: install a bundle, or go back to the one before."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from glyphwire.bundles.bundle import Bundle, load_bundle, parse_bundle, unzip_members
from glyphwire.bundles.library import Library, shipped_names, shipped_path
from glyphwire.errors import InputError
from glyphwire.reader import Reader
from glyphwire.system.durable import sync_folder
from glyphwire.updates.self_test import self_test
from glyphwire.updates.signatures import verified
from glyphwire.updates.slots import Index, Slots, Store, Stored


def factory_version(name: str) -> int | None:
    return load_bundle(shipped_path(name)).manifest.version if name in shipped_names() else None


def install(packed: bytes, store: Store, trusted: Path, allow_volatile: bool = False) -> tuple[Bundle, Stored]:
    """Makes the bundle the active one of its name, on trial. Raises InputError with nothing changed."""
    bundle = verified(packed, trusted)
    name, version = bundle.manifest.name, bundle.manifest.version
    if not allow_volatile and lives_in_ram(store.folder):
        raise InputError(
            f"{store.folder} is in RAM, so the model would be gone after a reboot; --allow-ram installs it anyway"
        )
    self_test(bundle)
    with _operator_lock(store), store.changing(wait=True) as index:
        slots = index.bundles.get(name, Slots())
        floor = max(slots.highest_confirmed, slots.active.version if slots.active else 0, factory_version(name) or 0)
        if version < floor:
            raise InputError(
                f"{name} version {version} is older than version {floor}; `glyphwire rollback {name}` is the way back"
            )
        if not bundle.manifest.models:
            _check_profiles_fit(bundle, _active_bundles(store, index, trusted))
        stored = store.add(name, version, packed)
        if stored != slots.active:
            # An unproven model is never what a kiosk falls back to.
            kept = slots if slots.on_trial else replace(slots, previous=slots.active, before_previous=slots.previous)
            index.bundles[name] = replace(kept, active=stored, on_trial=True, unconfirmed_starts=0, note="")
    return bundle, stored


def _active_bundles(store: Store, index: Index, trusted: Path) -> list[Bundle]:
    usable = []
    for name, slots in index.bundles.items():
        with suppress(InputError):  # the daemon falls back from one that has rotted
            usable += [stored_bundle(store, name, slots.active, trusted)] if slots.active else []
    return usable


def _check_profiles_fit(profiles: Bundle, active: list[Bundle]) -> None:
    """Profiles that come without a model must find theirs on the kiosk, and displace nothing."""
    name, carried = profiles.manifest.name, set(profiles.profile_names)
    for other in active:
        if other.manifest.name == name and other.manifest.models:
            raise InputError(f"it would displace the model `{name}`; sign the profiles with another name in --out")
        if other.manifest.name != name and not other.manifest.models and (both := carried & set(other.profile_names)):
            raise InputError(f"the profile `{min(both)}` is already flashed as part of `{other.manifest.name}`")
    Reader(profiles.profile_names, Library([*active, profiles]))


def roll_back(name: str, store: Store) -> Slots:
    if not (known := store.index().bundles.get(name)) or known.active is None:
        raise InputError(f"nothing to roll back: no flashed bundle named `{name}` is active in {store.folder}")
    with _operator_lock(store), store.changing(wait=True) as index:
        slots = index.bundles[name]
        index.bundles[name] = reverted(slots, f"rolled back from version {slots.active.version if slots.active else 0}")
    return index.bundles[name]


def reverted(slots: Slots, why: str) -> Slots:
    return Slots(slots.previous, slots.before_previous, highest_confirmed=slots.highest_confirmed, note=why)


def stored_bundle(store: Store, name: str, stored: Stored, trusted: Path) -> Bundle:
    """The service can write its state folder, so on a kiosk, which has a key folder, signatures are checked again."""
    packed = store.read(name, stored)
    bundle = verified(packed, trusted) if trusted.is_dir() else parse_bundle(unzip_members(packed))
    if (bundle.manifest.name, bundle.manifest.version) != (name, stored.version):
        raise InputError("the stored file is another bundle")
    return bundle


def lives_in_ram(folder: Path) -> bool:
    """True on tmpfs, and on an overlay whose upper layer is, as with Raspberry Pi OS's read-only root."""
    path = folder.resolve()
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    holding = [(Path(mount[1].replace("\\040", " ")), mount) for mount in reversed(mounts)]
    point, (_, _, kind, options, *_) = max(
        (each for each in holding if path.is_relative_to(each[0])), key=lambda each: len(each[0].parts)
    )
    upper = next((Path(each.partition("=")[2]) for each in options.split(",") if each.startswith("upperdir=")), None)
    if (
        kind == "overlay"
        and upper
        and any(other != point and upper.is_relative_to(other) and mount[2] == "tmpfs" for other, mount in holding)
    ):
        return True
    return kind in ("tmpfs", "ramfs")


@contextmanager
def _operator_lock(store: Store) -> Iterator[None]:
    """Refuses a second operator at once. The daemon's own brief changes are only waited for."""
    try:
        missing = [each for each in (store.folder, *store.folder.parents) if not each.exists()]
        store.folder.mkdir(parents=True, exist_ok=True)
        for folder in missing:
            sync_folder(folder.parent)
        with open(os.open(store.folder / "flash.lock", os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o644)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
    except BlockingIOError:
        raise InputError(f"another flash or rollback is running in {store.folder}") from None
    except OSError as error:
        cause = "the disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror
        raise InputError(f"{store.folder}: {cause}") from error
