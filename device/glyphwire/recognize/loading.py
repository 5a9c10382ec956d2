"""From bundles to the models that read with them."""

from collections.abc import Sequence

from glyphwire.bundles.bundle import Bundle
from glyphwire.bundles.library import Library
from glyphwire.recognize.glyph_model import GlyphModel
from glyphwire.recognize.models import LineModel, Model


def load_model(bundle: Bundle) -> Model:
    return GlyphModel(bundle) if bundle.manifest.models[0].input == "glyph" else LineModel(bundle)


def load_models(names: Sequence[str], library: Library) -> dict[str, Model]:
    if library.stand_in and library.stand_in.manifest.name not in names:
        return dict.fromkeys(names, load_model(library.stand_in))
    return {name: load_model(library.bundle(name)) for name in dict.fromkeys(names)}
