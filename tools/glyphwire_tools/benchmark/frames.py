"""Camera frames for every built-in profile and for a taught model, made with no font or data installed."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from random import Random

import cv2
import numpy as np

from glyphwire.bundles.bundle import Manifest
from glyphwire.geometry import Grey
from glyphwire_training.classifiers.methods import METHODS
from glyphwire_training.rendering.fonts import CAP_HEIGHT, built_in_face
from glyphwire_training.rendering.forms import filled_form
from glyphwire_training.rendering.labels import PRINTED, Label, any_label, with_check
from glyphwire_training.rendering.pen import pen_stroke
from glyphwire_training.rendering.scenes import FRAME_SHAPE, INK, PAPER, Counter, Pose, print_slip
from glyphwire_training.rendering.texts import digits
from glyphwire_training.rendering.typeset import compose, glyphs_of
from glyphwire_training.teaching.lessons import face_lessons
from glyphwire_training.teaching.teach import teach

TAUGHT = "taught"
# So few that even the weakest method passes its self-test, without which no daemon would take it.
_TAUGHT_DIGITS = "047"
_GOODS = "Milk Bread Coffee Apples Butter Rice Soap Tea Eggs Cheese".split()


def frames_for(profile: str, count: int) -> Iterator[Label]:
    rng = Random(0)
    for _ in range(count):
        label = _label(rng, profile)
        scale = min(rng.uniform(0.7, 1.2), 0.85 * FRAME_SHAPE[1] / label.image.shape[1])
        yield Label(Counter(rng).frame(label.image, Pose(degrees=rng.uniform(-8, 8), scale=scale)), label.value)


def taught_bundle(method: str, path: Path) -> Path:
    manifest = Manifest(TAUGHT, 1, [])
    path.write_bytes(
        teach(face_lessons(built_in_face(), _TAUGHT_DIGITS), manifest, {method: METHODS[method]}, {}).packed
    )
    return path


def can_show(profile: str) -> bool:
    return profile not in ("barcode", "gs1") or find_spec("zxingcpp") is not None


def _label(rng: Random, profile: str) -> Label:
    if profile in ("text", TAUGHT):
        rows = [f"{name}\t{rng.uniform(0.5, 60):.2f}" for name in rng.sample(_GOODS, 5)]
        text = "\n".join(rows) if profile == "text" else "".join(rng.choices(_TAUGHT_DIGITS, k=12))
        return Label(print_slip(text, 36), text.replace("\t", " "))
    if profile.startswith("hand-"):
        text = "".join(rng.choices("234567", k=5))
        written: list[Grey | None] = [cv2.bitwise_not(np.pad(pen_stroke(rng, each, 0, 3), 4)) for each in text]
        return Label(filled_form(rng, written, "joined"), text)
    if profile == "mrz":  # set at a fixed pitch, which the built-in face lacks
        text, face = PRINTED["mrz"](rng)[0], built_in_face()
        inks = [compose(glyphs_of(face, row)[1], CAP_HEIGHT, pitch=CAP_HEIGHT + 2).ink[25:85] for row in text.split()]
        ink = np.pad(np.vstack([each[:, : min(row.shape[1] for row in inks)] for each in inks]), 30)
        return Label(cv2.addWeighted(ink, (INK - PAPER) / 255, ink, 0, PAPER), text)
    if profile == "barcode":
        import zxingcpp

        number = with_check("gtin", f"4{digits(rng, 11)}{{}}")
        bars = np.array(zxingcpp.create_barcode(number, zxingcpp.EAN13).to_image(scale=4))
        return Label(np.where(np.pad(bars, 20, "edge"), np.uint8(PAPER), np.uint8(INK)), number)
    if profile in ("expiry", "total", "receipt", "shelf-label", "gs1"):
        text, value = _record(rng, profile)
        return Label(print_slip(text, 36, margin=2), value)
    return any_label(rng, profile, built_in_face())


def _record(rng: Random, profile: str) -> tuple[str, str]:
    """The print, and what is sent for it."""
    day, first, second = f"{rng.randint(13, 28)}.{rng.randint(1, 12):02}.2031", *rng.sample(range(100, 3000), 2)
    price, total, code = (
        f"{first / 100:.2f}",
        f"{(first + second) / 100:.2f}",
        with_check("gtin", f"4{digits(rng, 11)}{{}}"),
    )
    receipt = f"{day}\t14:35\nBread\t{price}\nCheese\t{second / 100:.2f}\nTOTAL\t{total}\nThank you"
    elements = f"(01)0{code}(17)310731"
    return {
        "expiry": (f"Packed 02.01.2030\nBest before {day}", day),
        "total": (receipt, total),
        "receipt": (receipt, f"{total}\t{day}\t14:35"),
        "shelf-label": (f"Green Tea\n{price}\n{code}", f"{price}\t\t{code}"),
        "gs1": (elements, elements),
    }[profile]
