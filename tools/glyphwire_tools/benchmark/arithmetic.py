"""Counts the multiply-adds that a Reader's graphs have done, which is a cost that holds on any processor."""

import math
from functools import cache
from importlib.util import find_spec

from glyphwire import Reader


def multiply_adds(reader: Reader) -> float | None:
    """Millions, since the Reader was made. None on the older runtime, which has no schema to read."""
    if find_spec("ai_edge_litert") is None:
        return None
    models = [each for model in reader.models.values() for each in (model, model.quick) if each]
    graphs = [reader.detector.graph, *(each.graph for each in models)]
    return sum(graph.values_taken * _for_each_value(graph.content) for graph in graphs) / 1e6


def spent_since(before: float | None, reader: Reader, images: int) -> float | None:
    """Millions for each image."""
    now = multiply_adds(reader)
    return None if now is None or before is None else round((now - before) / images, 1)


@cache
def _for_each_value(graph: bytes) -> float:
    """In the convolutions, for each value of the input."""
    from ai_edge_litert.schema_py_generated import ModelT

    [main] = ModelT.InitFromPackedBuf(graph, 0).subgraphs
    shapes = [tensor.shape.tolist() for tensor in main.tensors]
    layers = [(shapes[each.inputs[1]], shapes[each.outputs[0]]) for each in main.operators if len(each.inputs) == 3]
    total = sum(math.prod(weights) * math.prod(output[1:3]) for weights, output in layers)
    return float(total / math.prod(shapes[main.inputs[0]]))
