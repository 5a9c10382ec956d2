"""The linear associator: W = T P+, with P+ the pseudoinverse of the prototypes."""

import numpy as np

from glyphwire.errors import InputError
from glyphwire.geometry import Floats
from glyphwire_training.classifiers.circuit import Circuit, Fitted, Signal, decode_number, number_span
from glyphwire_training.classifiers.task import Task


def associator(task: Task) -> Fitted:
    weights = _solve(task.inputs, task.one_hot)
    return Fitted.of(
        task.each_class, lambda circuit: circuit.dense(circuit.input, weights[:-1], weights[-1], span=(-0.3, 1.3))
    )


def one_number_associator(task: Task) -> Fitted:
    codes = np.linspace(0, 1, len(task.classes))
    weights = _solve(task.inputs, codes[task.labels, None])

    def build(circuit: Circuit) -> Signal:
        return decode_number(circuit, number_span(circuit, circuit.input, weights[:-1], weights[-1], codes), codes)

    return Fitted.of(task.each_class, build)


def _solve(prototypes: Floats, targets: Floats) -> Floats:
    """The weights, with the bias as their last row."""
    try:
        from scipy.linalg import pinv
    except ImportError as error:
        raise InputError('the associator needs scipy; in the checkout, run: pip install ".[teach]"') from error
    # A pixel that hardly ever has ink would get a huge weight, which noise and int8 would both magnify.
    return np.asarray(pinv(np.pad(prototypes, ((0, 0), (0, 1)), constant_values=1), rtol=0.004) @ targets)
