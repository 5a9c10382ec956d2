"""Times one profile through the library, the command and the daemon, on the same frames."""

import math
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import cv2

from glyphwire import Reader
from glyphwire.bundles.library import Library
from glyphwire.system.images import as_grey, image_files
from glyphwire_training.rendering.labels import Label

# Each frame is given to a program this often, so that the frames outweigh the wavering of its start.
_REPEATS = 10


@dataclass(frozen=True)
class Timing:
    """Milliseconds of CPU. The command's and the daemon's include decoding a JPEG file."""

    name: str
    library: float
    command: float
    command_start: float
    daemon: float
    daemon_start: float
    million_multiply_adds: float | None
    right: int  # of the frames, as the daemon sent them
    wrong: int
    frames: int


def time_interfaces(name: str, profile: str, labels: list[Label], bundle: Path | None = None) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        one, many, state = (Path(scratch) / each for each in ("one", "many", "state"))
        _save(labels[:1], one)
        _save(labels * _REPEATS, many)
        library, multiply_adds = _in_process(profile, bundle, image_files(many)[: len(labels)])
        read = ["read", "--profile", profile, *(["--model", str(bundle)] if bundle else [])]
        run = ["run", "--profile", profile, "--stills", *(_flashed(bundle, state) if bundle else []), "--source"]
        (read_one, _), (read_many, _), (run_one, _), (run_many, sent) = (
            _child([*words, str(folder)]) for words in (read, run) for folder in (one, many)
        )
    values, more = {" ".join(each.value.split()) for each in labels}, len(labels) * _REPEATS - 1
    right = sum(each in values for each in sent)
    figures = library, (read_many - read_one) / more, read_one, (run_many - run_one) / more, run_one
    times = [round(1000 * max(0, each), 2) for each in figures]
    return Timing(
        name,
        times[0],
        times[1],
        times[2],
        times[3],
        times[4],
        multiply_adds,
        right // _REPEATS,
        (len(sent) - right) // _REPEATS,
        len(labels),
    )


def _save(labels: list[Label], folder: Path) -> None:
    folder.mkdir()
    for number, label in enumerate(labels):
        cv2.imwrite(str(folder / f"{number}.jpg"), label.image, [cv2.IMWRITE_JPEG_QUALITY, 85])


def _in_process(profile: str, bundle: Path | None, files: list[Path]) -> tuple[float, float | None]:
    """Seconds and million multiply-adds for a frame."""
    library = Library.with_override(bundle)
    reader, frames = Reader(profile, library), [as_grey(file) for file in files]
    [model] = reader.models.values()
    reader.read(frames[0])
    started, before = time.process_time(), model.graph.values_taken
    for frame in frames * 3:
        reader.read(frame)
    seconds, values = time.process_time() - started, model.graph.values_taken - before
    each = _multiply_adds_for_a_value(library.bundle(model.name).files[model.info.file])
    return seconds / len(frames) / 3, each and round(each * values / len(frames) / 3e6, 2)


def _multiply_adds_for_a_value(graph: bytes) -> float | None:
    """In the convolutions, for each value of the input. None on the older runtime, which has no schema."""
    if find_spec("ai_edge_litert") is None:
        return None
    from ai_edge_litert.schema_py_generated import ModelT

    [main] = ModelT.InitFromPackedBuf(graph, 0).subgraphs
    shapes = [tensor.shape.tolist() for tensor in main.tensors]
    layers = [(shapes[each.inputs[1]], shapes[each.outputs[0]]) for each in main.operators if len(each.inputs) == 3]
    return float(
        sum(math.prod(weights) * math.prod(output[1:3]) for weights, output in layers)
        / math.prod(shapes[main.inputs[0]])
    )


def _flashed(bundle: Path, state: Path) -> list[str]:
    """The daemon takes a bundle only as a kiosk does. Gives the options with which it then runs."""
    keys = state / "keys"
    keys.mkdir(parents=True)
    (config := state / "config.toml").write_text(f"[updates]\ntrusted_keys = '{keys}'\n")
    _child(["keygen", str(state / "key")])
    (state / "key.pub").rename(keys / "key.pub")
    _child(["sign", str(bundle), "--key", str(state / "key"), "--out", str(state / "signed.gwm")])
    _child(
        [
            "flash",
            str(state / "signed.gwm"),
            "--state-dir",
            str(state),
            "--trust",
            str(keys),
            "--allow-ram",
        ]
    )
    return ["--config", str(config), "--state-dir", str(state)]


def _child(words: list[str]) -> tuple[float, list[str]]:
    """The CPU seconds that a glyphwire command took, and the lines that it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, "-m", "glyphwire_tools", *words], capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > (words[0] == "read"):
        raise OSError(f"`glyphwire {words[0]}` failed: {done.stderr.strip()}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout.splitlines()
