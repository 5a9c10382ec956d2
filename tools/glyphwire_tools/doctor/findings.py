"""What a check gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    subject: str
    state: str
    cure: str | None = None  # None if all is well
