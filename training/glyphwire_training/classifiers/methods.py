"""Every per-character method, by the name that `glyphwire train --method` takes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Literal

from glyphwire.bundles.bundle import Feature
from glyphwire.errors import InputError
from glyphwire_training.classifiers import artmap, associator, backprop, moment_networks, templates
from glyphwire_training.classifiers.circuit import Fitted
from glyphwire_training.classifiers.task import Task

# standard: zero mean and unit spread. likeness: zero mean, then unit length. range: each feature fills int8.
Scaling = Literal["standard", "likeness", "range", "pixels"]
# learnt: the unknown is one more class. limit: one limit for the best score. roc: a limit for each class.
Rejection = Literal["learnt", "limit", "roc"]


@dataclass(frozen=True)
class Method:
    features: list[Feature]
    scaling: Scaling
    fit: Callable[[Task], Fitted]
    rejection: Rejection = "limit"


def network(features: list[Feature], hidden: list[int]) -> Method:
    return Method(features, "standard", partial(backprop.one_output_a_class, sizes=hidden), "learnt")


def _convolutional(task: Task) -> Fitted:
    if find_spec("torch") is None:
        raise InputError('the cnn method needs torch; in the checkout, run: pip install ".[train]"')
    from glyphwire_training.classifiers.convolutional import convolutional

    return convolutional(task)


METHODS = {
    "matrix": Method(["matrix"], "likeness", templates.matrix_matching),
    "associator": Method(["matrix"], "standard", associator.associator),
    "associator-one-number": Method(["matrix"], "standard", associator.one_number_associator),
    "network": network(["zones", "hog"], [128]),
    "topology": network(["topology"], [64, 64]),
    "12-12-2-1": Method(["topology"], "standard", partial(backprop.one_number, sizes=[12, 2], output="tanh")),
    # Its two inputs are circularity and the median row.
    "2-5-5-5-1": Method(
        ["shape"], "standard", partial(backprop.one_number, sizes=[5, 5, 5], output="linear", inputs=[0, 2])
    ),
    "64-15-15-8": Method(["zones"], "standard", partial(backprop.ascii_bits, sizes=[15, 15])),
    "moments": Method(["moments", "shape"], "standard", moment_networks.published_features),
    "moments-selected": Method(["moments", "shape"], "standard", moment_networks.selected_features),
    "moments-one-network": network(["moments", "shape"], [100]),
    "moments-competitive": Method(["moments", "shape"], "likeness", templates.competitive),
    "artmap": Method(["zones"], "range", artmap.artmap),
    "hog": Method(["hog"], "likeness", templates.mean_templates, "roc"),
    "cnn": Method(["pixels"], "pixels", _convolutional, "learnt"),
}
