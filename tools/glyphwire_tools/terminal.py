"""The till's end of a line, for trying glyphwire with no till."""

import os
import tty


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
    """As text in which no byte can act on the user's terminal, and as hex."""
    names = {2: "<STX>", 3: "<ETX>", 9: "<TAB>", 10: "<LF>", 13: "<CR>"}
    text = "".join(chr(byte) if 0x20 <= byte < 0x7F else names.get(byte, f"<{byte:02X}>") for byte in data)
    return f"{text}\n    {data.hex(' ').upper()}"
