"""How sources are named: `camera`, `webcam`, `KIND:DEVICE`, or the path of a folder or video."""

from dataclasses import dataclass
from pathlib import Path

from glyphwire.errors import InputError
from glyphwire.system.text_files import nearest

# With the rate that each serial protocol usually runs at.
FEED_BAUD = {"serial-image": 115200, "vc0706": 38400, "serial-text": 9600, "ssi": 9600}
WEBCAM = "webcam"
_KINDS = ["camera", "v4l2", *FEED_BAUD]


@dataclass(frozen=True)
class SourceName:
    kind: str
    device: str

    @classmethod
    def parse(cls, name: str) -> "SourceName":
        kind, colon, device = name.partition(":")
        if kind == WEBCAM or name.startswith(("/dev/video", "/dev/v4l/")):
            return cls("v4l2", (device or WEBCAM) if kind == WEBCAM else name)
        if name == "camera" or (kind in _KINDS[1:] and device):
            return cls(kind, device)
        if kind in _KINDS:
            raise InputError(
                f"source {name}: write `camera` alone, and any other kind with its device, as in v4l2:/dev/video0"
            )
        if not Path(name).exists() and (colon or "/" not in name):
            raise InputError(f"{name}: no such folder, video or kind of source; {nearest(kind, [*_KINDS, WEBCAM])}")
        return cls("replay", name)

    def __str__(self) -> str:
        return WEBCAM if self.device == WEBCAM else ":".join(filter(None, (self.kind, self.device)))
