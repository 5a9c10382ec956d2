"""The convolutional CTC line model, in floating point."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

STEM_CHANNELS = (32, 64, 96)
QUICK_STEM_CHANNELS = (16, 40, 64)
USUAL_HEIGHT = 24


class Unit(nn.Module):
    """A convolution with batch norm, which export folds into one int8 operator."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: tuple[int, int],
        stride: tuple[int, int] = (1, 1),
        padding: tuple[int, int] = (0, 0),
        groups: int = 1,
        relu: bool = True,
    ) -> None:
        super().__init__()
        self.kernel, self.stride, self.padding, self.groups, self.relu = kernel, stride, padding, groups, relu
        # Held as a matrix, which is what the Muon optimizer works on.
        fan_in = kernel[0] * kernel[1] * inputs // groups
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) / fan_in**0.5)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)

    def filters(self) -> Tensor:
        """(outputs, height, width, inputs), as TFLite stores them."""
        return self.weight.view(len(self.weight), *self.kernel, -1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(
            nn.functional.conv2d(x, self.filters().permute(0, 3, 1, 2), None, self.stride, self.padding, 1, self.groups)
        )
        return x.relu_() if self.relu else x


class Block(nn.Module):
    """Mixes seven neighbouring steps, then channels, and adds the result to its input."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.units = nn.Sequential(
            Unit(channels, channels, (1, 7), padding=(0, 3), groups=channels, relu=False),
            Unit(channels, 2 * channels, (1, 1)),
            Unit(2 * channels, channels, (1, 1), relu=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.units(x)


class LineNetwork(nn.Module):
    """(batch, 1, height, width) ink in 0..1 to (batch, width / 4, classes) logits."""

    def __init__(
        self, classes: int, channels: int, blocks: int, stem: Sequence[int] = STEM_CHANNELS, height: int = USUAL_HEIGHT
    ) -> None:
        super().__init__()
        self.height, (first, second, third), rows = height, stem, height // 12
        # Even kernels at stride 2 pad both sides alike, so torch's padding equals TFLite's SAME.
        self.stem = nn.Sequential(
            Unit(1, first, (2 * rows, 4), (rows, 2), (rows // 2, 1)),  # 12 rows
            Unit(first, second, (4, 4), (2, 2), (1, 1)),  # 6 rows
            Unit(second, third, (2, 3), (2, 1), (0, 1)),  # 3 rows
            Unit(third, channels, (3, 1)),  # 1 row
        )
        self.blocks = nn.Sequential(*(Block(channels) for _ in range(blocks)))
        self.head = nn.Linear(channels, classes)

    def forward(self, x: Tensor, on_lines: Tensor | None = None) -> Tensor:
        """`on_lines` is false at the steps between the lines of a strip. Each is then scored as if it were alone."""
        for stage in (*self.stem, *self.blocks):
            x = stage(x)
            if on_lines is not None:
                x = x * on_lines.repeat_interleave(x.shape[3] // on_lines.shape[1], 1)[:, None, None]
        return self.head(x.squeeze(2).transpose(1, 2))


def ink_levels(pixels: Tensor) -> Tensor:
    """The device's int8 input, (batch, height, width), as the float network takes it."""
    return ((pixels.float() + 128) / 255).unsqueeze(3).permute(0, 3, 1, 2)
