"""The host's side of the VC0706 serial camera's protocol. A pure state machine."""

from collections.abc import Generator

from glyphwire.sources.image_stream import MAX_IMAGE_BYTES

RESET = bytes.fromhex("56 00 26 00")
_FREEZE, _RESUME, _LENGTH = (bytes.fromhex(each) for each in ("56 00 36 01 00", "56 00 36 01 03", "56 00 34 01 00"))
_READ = bytes.fromhex("56 00 32 0C 00 0A")
_DELAY = bytes.fromhex("00 0A")
_CHUNK = 4096

# Yields a request and the length of its reply, and is sent that reply.
_Dialogue = Generator[tuple[bytes, int], bytes, bytes]


class Vc0706Host:
    """Takes one picture after another. Raises OSError when the camera answers out of turn, and is then spent."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._request, self._expected = b"", 0
        self._begin()

    def requests(self) -> bytes:
        """What must be written to the camera now."""
        request, self._request = self._request, b""
        return request

    def feed(self, data: bytes) -> list[bytes]:
        self._buffer += data
        if len(self._buffer) < self._expected:
            return []
        reply, self._buffer = bytes(self._buffer), bytearray()
        if len(reply) > self._expected:
            raise OSError("the camera sent more than was asked for")
        try:
            self._request, self._expected = self._dialogue.send(reply)
        except StopIteration as done:
            self._begin()
            return [done.value]
        return []

    def _begin(self) -> None:
        self._dialogue = _take_picture()
        self._request, self._expected = next(self._dialogue)


def _take_picture() -> _Dialogue:
    yield from _ask(_FREEZE, 0)
    length = int.from_bytes((yield from _ask(_LENGTH, 4)))
    if not 0 < length <= MAX_IMAGE_BYTES:
        raise OSError(f"the camera announced an image of {length} bytes")
    picture = bytearray()
    while len(picture) < length:
        count = min(_CHUNK, (length - len(picture) + 3) // 4 * 4)
        data = yield from _ask(_READ + len(picture).to_bytes(4) + count.to_bytes(4) + _DELAY, count + 5)
        _check(_READ, data[count:])
        picture += data[:count]
    yield from _ask(_RESUME, 0)
    return bytes(picture[:length])


def _ask(request: bytes, length: int) -> _Dialogue:
    reply = yield request, 5 + length
    _check(request, reply)
    return reply[5:]


def _check(request: bytes, reply: bytes) -> None:
    if reply[:4] != bytes([0x76, 0, request[2], 0]):
        raise OSError(f"the camera refused or garbled command {request[2]:02X}")
