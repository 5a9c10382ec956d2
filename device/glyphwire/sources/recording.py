"""A recording: a folder of lossless frames, whose names hold all that a replay needs."""

import re
from dataclasses import dataclass
from pathlib import Path

_NAME = re.compile(r"refused-(\d+)-(\d+)-at-(\d+)us-(still|camera)-([a-z_]+)\.png", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Recorded:
    presentation: int
    number: int
    microseconds: int  # since the presentation's first frame
    still: bool
    reason: str

    @classmethod
    def of(cls, path: Path) -> "Recorded | None":
        parts = _NAME.fullmatch(path.name)
        return parts and cls(int(parts[1]), int(parts[2]), int(parts[3]), parts[4].lower() == "still", parts[5])

    @property
    def file_name(self) -> str:
        kind = "still" if self.still else "camera"
        return f"refused-{self.presentation:06}-{self.number:02}-at-{self.microseconds}us-{kind}-{self.reason}.png"
