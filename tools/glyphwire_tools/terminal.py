"""The till's end of a line, for trying glyphwire with no till."""

import os
import tty

from glyphwire.till.framing import spelled_out


class PseudoTerminal:
    """`path` is what the daemon opens as its port; `descriptor` is the far end."""

    def __init__(self) -> None:
        # The near end stays open too, so that the far one does not hang up between runs of the daemon.
        self.descriptor, self._near = os.openpty()
        tty.setraw(self._near)
        self.path = os.ttyname(self._near)

    def close(self) -> None:
        os.close(self.descriptor)
        os.close(self._near)


def show(data: bytes) -> str:
    return f"{spelled_out(data)}\n    {data.hex(' ').upper()}"
