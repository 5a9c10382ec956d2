"""The beeper, the LED and the trigger button."""

from collections.abc import Callable
from typing import Any

from glyphwire.errors import InputError
from glyphwire.service.config import GpioSettings


class Signals:
    def __init__(self, pins: GpioSettings, on_trigger: Callable[[], None]) -> None:
        self._outputs: list[Any] = []
        self._button: Any = None
        if pins == GpioSettings():
            return
        try:
            import gpiozero
        except ImportError as error:
            raise InputError("`gpio` needs gpiozero; install python3-gpiozero with apt") from error
        try:
            self._outputs = [gpiozero.DigitalOutputDevice(pin) for pin in (pins.beeper, pins.led) if pin is not None]
            if pins.trigger is not None:
                self._button = gpiozero.Button(pins.trigger, bounce_time=0.02)
                self._button.when_pressed = on_trigger
        except (gpiozero.GPIOZeroError, OSError) as error:
            self.close()
            raise InputError(f"`gpio`: {error}") from error

    def good_read(self) -> None:
        for output in self._outputs:
            output.blink(0.08, 0.01, n=1)

    def not_delivered(self) -> None:
        for output in self._outputs:
            output.blink(0.2, 0.1, n=3)

    def close(self) -> None:
        for device in filter(None, (*self._outputs, self._button)):
            device.close()
