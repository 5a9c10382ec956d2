"""Other OCR engines on one thread, for the benchmark. They come with the `bench` extra."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from glyphwire.fields.checks import Check, checker
from glyphwire.geometry import Grey
from glyphwire_training.scoring.score import Rule

# Given an image, does all that is not the engine's own work, and returns the call to be timed.
Peer = Callable[[Grey], Callable[[], str]]
_FIELD_PATTERNS = {
    "price": r"(?<![\d.,])\d+[.,]\d\d(?!\d)",
    "gtin": r"\d{12,13}|\d{8}",
    "container": r"[A-Z]{3}[UJZ]\n?\d{6}\n?\d",
    "display": r"\d+(?:\.\d+)?",
    "mrz": r"[A-Z0-9<]{44}\n[A-Z0-9<]{44}|[A-Z0-9<]{36}\n[A-Z0-9<]{36}|[A-Z0-9<]{30}\n[A-Z0-9<]{30}\n[A-Z0-9<]{30}",
}


def installed_peers(rule: Rule) -> dict[str, Peer]:
    os.environ["OMP_THREAD_LIMIT"] = "1"
    peers = {}
    for name, build in (("Tesseract", _tesseract), ("PP-OCRv6 tiny", _tiny), ("PP-OCRv6 small", _small)):
        with suppress(ImportError):
            if peer := build(rule):
                peers[name] = peer
    return peers


def peer_answer(rule: Rule, text: str) -> str | None:
    """A peer's field value is the first match of a plain pattern in its text."""
    if not rule.scores_value:
        return text
    rows = text.replace(" ", "").split()
    pattern = re.compile(_FIELD_PATTERNS.get(rule.profile, r".+"))
    if rule.profile == "gtin":  # the guard bars part a code into as many as four words
        joined = (re.sub(r"\D", "", "".join(rows[at : at + n])) for n in (4, 3, 2, 1) for at in range(len(rows)))
        return next(filter(checker(Check("gtin")), filter(pattern.fullmatch, joined)), None)
    return next(
        (
            each.replace(",", ".").replace("\n", "\n" * (rule.profile == "mrz"))
            for each in pattern.findall("\n".join(rows))
        ),
        None,
    )


def _tesseract(rule: Rule) -> Peer | None:
    import tesserocr

    data = os.environ.get("TESSDATA_PREFIX") or next(Path("/usr/share/tesseract-ocr").glob("*/tessdata"), None)
    if data is None:
        return None
    engine = tesserocr.PyTessBaseAPI(path=str(data), psm=7 if rule.is_line else 11 if rule.scores_value else 6)
    engine.SetVariable("debug_file", os.devnull)

    def prepare(image: Grey) -> Callable[[], str]:
        padded = np.pad(image, 6, constant_values=np.median(image[[0, -1]])) if rule.is_line else image
        pixels, (height, width) = padded.tobytes(), padded.shape

        def read() -> str:
            engine.SetImageBytes(pixels, width, height, 1, width)
            return str(engine.GetUTF8Text())

        return read

    return prepare


def _tiny(rule: Rule) -> Peer | None:
    from faster_paddle import OcrEngine

    if rule.is_line:  # it cannot skip its detector
        return None
    engine = OcrEngine(model_size="tiny", threads=1, det_min_side=0)

    def prepare(image: Grey) -> Callable[[], str]:
        uncompressed = cv2.imencode(".bmp", image)[1].tobytes()
        return lambda: engine.ocr(uncompressed)["text"]

    return prepare


def _small(rule: Rule) -> Peer:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params={"Global.log_level": "critical", **threads})

    def prepare(image: Grey) -> Callable[[], str]:
        colour = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        return lambda: "\n".join(getattr(engine(colour, use_det=not rule.is_line, use_cls=False), "txts", None) or ())

    return prepare
