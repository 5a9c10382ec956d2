"""The daemon's config file. systemd/config.toml shows every key."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from glyphwire.errors import InputError
from glyphwire.fields.profile import check_region
from glyphwire.sources.camera import CameraSettings
from glyphwire.sources.names import SourceName
from glyphwire.system.serial_line import Baud, LineSettings
from glyphwire.system.text_files import parse_toml, read_text
from glyphwire.till.settings import Ascii, TillSettings, check_till, with_preset
from glyphwire.updates.live_models import TRIAL_SECONDS
from glyphwire.updates.signatures import TRUSTED_KEYS

SYSTEM_CONFIG = Path("/etc/glyphwire/config.toml")
Pin = Annotated[int, Meta(ge=0, le=27)]
Port = Annotated[int, Meta(ge=1, le=65535)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]


class FeedSettings(LineSettings, frozen=True, forbid_unknown_fields=True):
    baud: Annotated[int, Meta(ge=0, le=4_000_000)] = 0  # 0 is each protocol's usual rate
    terminator: Ascii = ""


class ReplaySettings(Struct, frozen=True, forbid_unknown_fields=True):
    stills: bool = False
    real_time: bool | None = None  # by default, whenever the output is a port


class GpioSettings(Struct, frozen=True, forbid_unknown_fields=True):
    beeper: Pin | None = None
    led: Pin | None = None
    trigger: Pin | None = None


class UpdateSettings(Struct, frozen=True, forbid_unknown_fields=True):
    trusted_keys: str = str(TRUSTED_KEYS)
    trial_seconds: Seconds = TRIAL_SECONDS
    port: str | None = None
    baud: Baud = 115200
    allow_ram: bool = False


class MetricsSettings(Struct, frozen=True, forbid_unknown_fields=True):
    port: Port | None = None
    address: str = "127.0.0.1"


class PreviewSettings(Struct, frozen=True, forbid_unknown_fields=True):
    port: Port | None = None
    folder: str | None = None  # by default `labelled`, in the state folder if there is one


class RecordSettings(Struct, frozen=True, forbid_unknown_fields=True):
    folder: str | None = None
    megabytes: Annotated[float, Meta(ge=1, le=100_000)] = 100


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    profiles: list[str] = []
    sources: list[str] = field(default_factory=lambda: ["camera"])
    mode: Literal["presentation", "trigger"] = "presentation"
    trigger_seconds: Seconds = 3
    gone_seconds: Seconds = 0.5
    send_doubtful: bool = False
    barcodes: bool | None = None  # by default, if the extra is installed and a profile is for a code
    state_dir: str | None = None
    camera: CameraSettings = CameraSettings()
    feed: FeedSettings = FeedSettings()
    replay: ReplaySettings = ReplaySettings()
    till: TillSettings = TillSettings()
    outputs: list[TillSettings] = []
    gpio: GpioSettings = GpioSettings()
    updates: UpdateSettings = UpdateSettings()
    metrics: MetricsSettings = MetricsSettings()
    preview: PreviewSettings = PreviewSettings()
    record: RecordSettings = RecordSettings()

    @property
    def source_names(self) -> list[SourceName]:
        return [SourceName.parse(each) for each in self.sources]

    @property
    def all_outputs(self) -> list[TillSettings]:
        """The first is the till. `till` itself is left out if it has no port and there are others."""
        return [self.till, *self.outputs] if self.till.port or not self.outputs else self.outputs

    @property
    def needs_frames(self) -> bool:
        """With nothing to look for and no one to look, the camera stays free for other programs."""
        return bool(self.profiles or self.preview.port)

    @property
    def is_replay(self) -> bool:
        return all(each.kind == "replay" for each in self.source_names)


def load_config(path: Path) -> Config:
    """Profiles, secrets and certificates are found relative to the config."""
    text = read_text(path)
    config = parse_toml(text, Config, str(path))
    profiles = [str(path.parent / each) if each.lower().endswith(".toml") else each for each in config.profiles]
    tables = tomllib.loads(text)
    till = _completed(config.till, tables.get("till", {}), path.parent)
    if config.outputs and "port" not in tables.get("till", {}):
        till = replace(till, port="")  # or scanned text would also go to standard output, which may be a log
    outputs = [_completed(*each, path.parent) for each in zip(config.outputs, tables.get("outputs", []), strict=True)]
    return replace(config, profiles=profiles, till=till, outputs=outputs)


def _completed(settings: TillSettings, given: dict[str, Any], folder: Path) -> TillSettings:
    files = {key: _find(given[key], folder) for key in ("secret_file", "ca_file", "certificate_file") if given.get(key)}
    return with_preset(settings, given | files)


def _find(name: str, folder: Path) -> str:
    """A systemd credential, or else a file."""
    credentials = os.environ.get("CREDENTIALS_DIRECTORY")
    is_credential = credentials and os.path.exists(os.path.join(credentials, name))
    return os.path.join(credentials if credentials and is_credential else folder, os.path.expanduser(name))


def check_config(config: Config) -> None:
    """What no single key shows."""
    for output in config.all_outputs:
        check_till(output, "till" if output is config.till else "outputs")
    check_region(config.camera.region)
    if not config.sources:
        raise InputError("`sources` is empty")
    devices = [each.device for each in config.source_names if each.kind != "replay"]
    devices += [*(each.address.device for each in config.all_outputs), config.updates.port or ""]
    addresses = [each.address for each in config.all_outputs]
    if repeated := next((each for each in addresses if addresses.count(each) > 1), None):
        raise InputError(f"{repeated} is named as an output twice, and would get each value twice")
    resolved = [Path(each).resolve() for each in devices if each not in ("", "-")]
    if twice := next((each for each in resolved if resolved.count(each) > 1), None):
        raise InputError(
            f"{twice} is named twice; each output, each source and `updates.port` need a port of their own"
        )
    if len(set(config.sources)) < len(config.sources):
        raise InputError("`sources` names one source twice")
    replayed = [Path(each.device).resolve() for each in config.source_names if each.kind == "replay"]
    if config.record.folder and Path(config.record.folder).resolve() in replayed:
        raise InputError(f"{config.record.folder} cannot be replayed and recorded into at once")
    pins = [pin for pin in (config.gpio.beeper, config.gpio.led, config.gpio.trigger) if pin is not None]
    if len(set(pins)) < len(pins):
        raise InputError("`gpio` names one pin twice")
