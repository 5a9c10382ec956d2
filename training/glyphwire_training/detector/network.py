"""The detector, in floating point: a small pyramid from cells of 8 pixels down to 32 and back."""

from torch import Tensor, nn

from glyphwire.detect.maps import BLOCK, OUTPUTS
from glyphwire_training.line_network import Block, Unit

_FINE, _MIDDLE, _COARSE = 32, 48, 72


class Residual(Block):
    def __init__(self, channels: int) -> None:
        nn.Module.__init__(self)
        self.units = nn.Sequential(Unit(channels, channels, (3, 3), padding=(1, 1)))


class Detour(nn.Module):
    """Goes through a stage of half the size, and adds what that finds to its input."""

    def __init__(self, outer: int, inner: int, *stage: nn.Module) -> None:
        super().__init__()
        self.units = nn.Sequential(Unit(outer, inner, (2, 2), (2, 2)), *stage, Unit(inner, outer, (1, 1), relu=False))

    def forward(self, x: Tensor) -> Tensor:
        return x + nn.functional.interpolate(self.units(x), scale_factor=2)


class DetectorNetwork(nn.Module):
    """(batch, 16, height / 4, width / 4) to (batch, height / 8, width / 8, outputs), as detect/maps.py lays out."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(Unit(BLOCK**2, 16, (3, 3), padding=(1, 1)), Unit(16, _FINE, (2, 2), (2, 2)))
        coarse = Detour(_MIDDLE, _COARSE, Residual(_COARSE), Residual(_COARSE), Residual(_COARSE))
        middle = Detour(_FINE, _MIDDLE, Residual(_MIDDLE), coarse, Residual(_MIDDLE))
        self.blocks = nn.Sequential(Residual(_FINE), middle, Residual(_FINE), Unit(_FINE, 64, (1, 1)))
        self.head = nn.Linear(64, OUTPUTS)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.blocks(self.stem(x)).permute(0, 2, 3, 1))


def input_levels(pixels: Tensor) -> Tensor:
    """The device's int8 input, (batch, height, width, 16), as the float network takes it."""
    return (pixels.float() / 128).permute(0, 3, 1, 2)
