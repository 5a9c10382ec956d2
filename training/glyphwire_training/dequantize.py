"""Recovers a line network from its int8 graph, so that any bundle can be fine-tuned."""

from typing import Any

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema

from glyphwire_training.line_network import STEM_CHANNELS, LineNetwork, Unit
from glyphwire_training.weights import with_classes


@torch.no_grad()
def dequantize(graph: bytes, classes: int, height: int) -> LineNetwork:
    """Each batch norm comes back as a plain scale and shift, so it must stay frozen."""
    model = schema.ModelT.InitFromPackedBuf(graph, 0)
    tensors = model.subgraphs[0].tensors

    def values(tensor: Any) -> torch.Tensor:  # noqa: ANN401
        stored = np.frombuffer(
            model.buffers[tensor.buffer].data, np.int8 if tensor.type == schema.TensorType.INT8 else "<i4"
        )
        by_output = np.moveaxis(stored.reshape(tensor.shape), tensor.quantization.quantizedDimension, 0)
        return torch.from_numpy(by_output.reshape(len(by_output), -1) * tensor.quantization.scale[:, None]).float()

    convolutions = [each.inputs[1:] for each in model.subgraphs[0].operators if len(each.inputs) == 3]
    *layers, (head, head_bias) = [
        (values(tensors[weights]), values(tensors[bias])[:, 0]) for weights, bias in convolutions
    ]
    stem = [len(weights) for weights, _ in layers[: len(STEM_CHANNELS)]]
    network = LineNetwork(classes, head.shape[1], (len(layers) - len(stem) - 1) // 3, stem, height)
    for unit, (weights, bias) in zip(
        (each for each in network.modules() if isinstance(each, Unit)), layers, strict=True
    ):
        # Rows of unit length are what the optimizer's steps are sized for.
        lengths = weights.norm(dim=1).clamp(min=1e-6)
        for parameter, value in (
            (unit.weight, weights / lengths[:, None]),
            (unit.norm.weight, lengths),
            (unit.norm.bias, bias),
        ):
            parameter.copy_(value)
    network.head.load_state_dict({"weight": with_classes(head, classes), "bias": with_classes(head_bias, classes)})
    return network
