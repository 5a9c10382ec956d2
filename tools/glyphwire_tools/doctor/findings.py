"""What a check gives back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    subject: str
    state: str
    cure: str | None = None  # None if all is well
    is_advice: bool = False  # the kiosk works without the cure

    @property
    def is_fault(self) -> bool:
        return self.cure is not None and not self.is_advice
