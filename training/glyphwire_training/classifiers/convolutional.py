"""A small convolutional network on the glyph's pixels. The one method that needs torch."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import affine_grid, cross_entropy, grid_sample, interpolate
from tqdm import trange

from glyphwire.geometry import Floats
from glyphwire.recognize.features import SIZE
from glyphwire_training.classifiers.circuit import INPUT_STEPS, Fitted
from glyphwire_training.classifiers.task import Task
from glyphwire_training.line_network import Unit
from glyphwire_training.optimizing import Learner, mixed_precision
from glyphwire_training.quantize import quantize

_BATCH, _LEARNING_RATE = 128, 0.006


class GlyphNetwork(nn.Module):
    """No layer pads and the strides multiply to SIZE, so glyphs side by side give one column each and never mix."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            Unit(1, 16, (5, 5)),
            Unit(16, 32, (4, 4), (2, 2)),
            Unit(32, 48, (3, 3)),
            Unit(48, 48, (3, 3), (2, 2)),
            Unit(48, 48, (4, 4), (1, 7)),
        )
        self.blocks = nn.Sequential()
        self.head = nn.Linear(48, classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.stem(x).flatten(1))


def convolutional(task: Task) -> Fitted:
    torch.manual_seed(int(task.rng.integers(2**31)))
    network, images, labels = GlyphNetwork(len(task.classes)), _images(task.inputs), torch.from_numpy(task.labels)
    steps = task.steps or int(np.clip(14 * len(images) / _BATCH, 1000, 6500))
    learner = Learner(network, _LEARNING_RATE, steps)
    for step in trange(steps, desc="cnn", mininterval=2, leave=False, disable=None):
        chosen = torch.randint(len(images), (_BATCH,))
        batch = _distorted(images[chosen], 1 if step < 0.85 * steps else 0.4)
        with mixed_precision(torch.device("cpu")):
            logits = network(batch)
        learner.learn(cross_entropy(logits.float(), labels[chosen], label_smoothing=0.01), step)
    network.eval()

    @torch.no_grad()
    def in_float(inputs: Floats) -> Floats:
        return torch.cat([network(each) for each in _images(inputs).split(256)]).numpy()

    return Fitted(task.each_class, in_float, lambda inputs: quantize(network, list(_images(inputs).split(4))))


def _images(inputs: Floats) -> Tensor:
    return torch.from_numpy((inputs * INPUT_STEPS + 128) / 255).view(-1, SIZE, SIZE, 1).permute(0, 3, 1, 2)


def _distorted(images: Tensor, amount: float) -> Tensor:
    count = len(images)
    change = torch.randn(count, 2, 3) * torch.tensor([[0.08, 0.12, 0.04], [0.08, 0.07, 0.04]]) * amount
    grid = affine_grid(torch.eye(2, 3) + change, [count, 1, SIZE, SIZE], align_corners=False)
    wobble = interpolate(torch.randn(count, 2, 5, 5) * 0.055 * amount, size=SIZE, mode="bilinear")
    return (
        grid_sample(images, grid + wobble.permute(0, 2, 3, 1), align_corners=False)
        .view(count, SIZE, SIZE, 1)
        .permute(0, 3, 1, 2)
    )
