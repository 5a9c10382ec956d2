"""Proves that a bundle works on this machine before it may go live."""

import io

from glyphwire.errors import InputError
from glyphwire.images import decode_pages
from glyphwire.library import Library, load_model
from glyphwire.models.bundle import Bundle
from glyphwire.models.ctc import decode
from glyphwire.scoring.measures import without_spaces


def self_test(bundle: Bundle) -> None:
    """Raises InputError. Text is compared, not scores, since runtimes differ by a step or two."""
    if not bundle.manifest.samples:
        raise InputError("the self-test failed: the bundle has no samples")
    model = load_model(bundle)
    for name, expected in bundle.manifest.samples.items():
        try:
            crop = next(decode_pages(io.BytesIO(bundle.files[name])))
        except InputError as error:
            raise InputError(f"the self-test failed: {name}: {error}") from error
        read = "".join(each.text for each in decode(model.probabilities(crop), model.alphabet))
        if without_spaces(read) != without_spaces(expected):
            raise InputError(f"the self-test failed: {name} shows {expected!r} and was read as {read!r}")
    library = Library([bundle])
    for name in bundle.profile_names:
        library.profile(name)
