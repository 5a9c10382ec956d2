"""Turns a fitted convolutional network into a full-int8 graph."""

from collections import defaultdict
from functools import reduce
from typing import TYPE_CHECKING, cast

import numpy as np
import torch
from torch import Tensor, nn

from glyphwire.geometry import Floats, Grey
from glyphwire.recognize.line_input import line_input, natural_width
from glyphwire_training.detector.network import DetectorNetwork, Detour
from glyphwire_training.graph_writer import GraphWriter, Range
from glyphwire_training.line_network import Block, LineNetwork, Unit, ink_levels

if TYPE_CHECKING:
    from glyphwire_training.classifiers.convolutional import GlyphNetwork

# Clipping the rarest activations leaves finer steps for all the others.
_PERCENTILE_OF_LINES = 99
# Winning logits are positive. Far below zero a class has lost, and by how much no longer matters.
_LOGIT_LIMITS = (-14.0, 40.0)


def network_input(crop: Grey, height: int) -> Tensor:
    return ink_levels(torch.from_numpy(line_input(crop, natural_width(crop, height), height))[None])


@torch.no_grad()
def float_logits(network: LineNetwork, crop: Grey) -> Tensor:
    return network(network_input(crop, network.height))[0]


def quantize(
    network: "LineNetwork | GlyphNetwork | DetectorNetwork",
    calibration: list[Tensor],
    source: tuple[tuple[int, int, int], Range] | None = None,
    limits: Range = _LOGIT_LIMITS,
) -> bytes:
    """`source` is the shape and range of the input, if that is not ink in one channel."""
    spans = _activation_spans(network, calibration)
    writer = GraphWriter(*(source or ((calibration[0].shape[2], 28, 1), (0, 1))))

    def write(source: int, module: nn.Module) -> int:
        if isinstance(module, Detour):
            # Enlarging would fix the graph's size. Four copies of each channel, spread out, come to the same.
            *stage, last = module.units
            filters, bias = _folded(cast(Unit, last))
            copies = writer.convolve(
                reduce(write, stage, source), np.tile(filters, (4, 1, 1, 1)), np.tile(bias, 4), spans[last]
            )
            return writer.add(source, writer.spread(copies), spans[module])
        if isinstance(module, Block):
            return writer.add(source, write(source, module.units), spans[module])
        if isinstance(module, Unit):
            return writer.convolve(
                source,
                *_folded(module),
                spans[module],
                stride=module.stride,
                padded=any(module.padding),
                relu=module.relu,
                depthwise=module.groups > 1,
            )
        for child in module.children():
            source = write(source, child)
        return source

    features = write(write(writer.input, network.stem), network.blocks)
    weight, bias = (each.detach().numpy() for each in (network.head.weight, network.head.bias))
    low, high = np.clip(spans[network.head], *limits).tolist()
    return writer.finish(writer.convolve(features, weight[:, None, None, :], bias, (low, high)))


@torch.no_grad()
def _folded(unit: Unit) -> tuple[Floats, Floats]:
    """Filters and bias with the batch norm worked in."""
    norm = unit.norm
    assert norm.running_var is not None and norm.running_mean is not None
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    return (unit.filters() * gain[:, None, None, None]).numpy(), (norm.bias - norm.running_mean * gain).numpy()


@torch.no_grad()
def _activation_spans(network: nn.Module, inputs: list[Tensor]) -> dict[nn.Module, Range]:
    seen: dict[nn.Module, list[Range]] = defaultdict(list)
    hooks = [
        module.register_forward_hook(lambda module, _, out: seen[module].append((out.min().item(), out.max().item())))
        for module in network.modules()
        if isinstance(module, Unit | Block | Detour | nn.Linear)
    ]
    for each in inputs:
        network(each)
    for hook in hooks:
        hook.remove()
    return {
        module: (
            float(np.percentile([low for low, _ in spans], 100 - _PERCENTILE_OF_LINES)),
            float(np.percentile([high for _, high in spans], _PERCENTILE_OF_LINES)),
        )
        for module, spans in seen.items()
    }
