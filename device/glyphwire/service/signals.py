"""The beeper, the LED and the trigger button. A pin that cannot be had is tried again, and scanning goes on."""

import logging
import sys
import threading
from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict

from glyphwire.errors import InputError
from glyphwire.service.config import GpioSettings

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_TRIES = 1.0


class Signals:
    def __init__(self, pins: GpioSettings, on_trigger: Callable[[], None]) -> None:
        self.fault: str | None = None
        self._pins = {name: pin for name, pin in asdict(pins).items() if pin is not None}
        self._devices: dict[str, Any] = {}
        self._on_trigger, self._closing = on_trigger, threading.Event()
        self._retrying = threading.Thread(target=self._retry, name="gpio", daemon=True)
        if not self._pins:
            return
        try:
            import gpiozero
        except ImportError as error:
            raise InputError("`gpio` needs gpiozero; install python3-gpiozero with apt") from error
        self._gpiozero = gpiozero
        try:
            self._claim()
        except (gpiozero.GPIOZeroError, OSError) as error:
            self.close()
            raise InputError(f"`gpio`: {error}") from error
        if self.fault:
            self._retrying.start()

    def good_read(self) -> None:
        self._blink(0.08, 0.01, 1)

    def not_delivered(self) -> None:
        self._blink(0.2, 0.1, 3)

    def close(self) -> None:
        self._closing.set()
        if self._retrying.is_alive():
            self._retrying.join()
        for device in self._devices.values():
            device.close()

    def _blink(self, on_seconds: float, off_seconds: float, times: int) -> None:
        for output in filter(None, map(self._devices.get, ("beeper", "led"))):
            output.blink(on_seconds, off_seconds, n=times)

    def _claim(self) -> None:
        faults = []
        for name, pin in self._pins.items():
            try:
                self._devices[name] = self._devices.get(name) or self._open(name, pin)
            # gpiozero loads lgpio when it first needs a pin, and lets its error through.
            except getattr(sys.modules.get("lgpio"), "error", ()) as error:
                faults.append(f"pin {pin} ({name}) cannot be used: {error}")
        if (fault := "; ".join(faults) or None) != self.fault:
            log.log(logging.WARNING if fault else logging.INFO, "gpio: %s", fault or "working again")
        self.fault = fault

    def _open(self, name: str, pin: int) -> object:
        if name != "trigger":
            return self._gpiozero.DigitalOutputDevice(pin)
        button = self._gpiozero.Button(pin, bounce_time=0.02)
        button.when_pressed = self._on_trigger
        return button

    def _retry(self) -> None:
        while self.fault and not self._closing.wait(_SECONDS_BETWEEN_TRIES):
            self._claim()
