"""Times one profile through the library, the command and the daemon, on the same frames."""

import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import cv2

from glyphwire import Reader
from glyphwire.system.images import as_grey, image_files
from glyphwire_tools.benchmark.arithmetic import multiply_adds, spent_since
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
        library, work = _in_process(profile, bundle, image_files(many)[: len(labels)])
        read = ["read", "--profile", profile, *(["--model", str(bundle)] if bundle else [])]
        run = ["run", "--profile", profile, "--stills", *(_flashed(bundle, state) if bundle else []), "--source"]
        (read_one, _), (read_many, _), (run_one, _), (run_many, sent) = (
            _child([*words, str(folder)]) for words in (read, run) for folder in (one, many)
        )
    values, more = {" ".join(each.value.split()) for each in labels}, len(labels) * _REPEATS - 1
    right = sum(" ".join(each.split()) in values for each in sent)
    figures = library, (read_many - read_one) / more, read_one, (run_many - run_one) / more, run_one
    in_library, command, command_start, daemon, daemon_start = (round(1000 * max(0, each), 2) for each in figures)
    counts = right // _REPEATS, (len(sent) - right) // _REPEATS, len(labels)
    return Timing(name, in_library, command, command_start, daemon, daemon_start, work, *counts)


def _save(labels: list[Label], folder: Path) -> None:
    folder.mkdir()
    for number, label in enumerate(labels):
        cv2.imwrite(str(folder / f"{number}.jpg"), label.image, [cv2.IMWRITE_JPEG_QUALITY, 85])


def _in_process(profile: str, bundle: Path | None, files: list[Path]) -> tuple[float, float | None]:
    """Seconds and million multiply-adds for a frame."""
    reader, frames = Reader(profile, bundle), [as_grey(file) for file in files]
    reader.read(frames[0])
    before, started = multiply_adds(reader), time.process_time()
    for frame in frames * 3:
        reader.read(frame)
    return (time.process_time() - started) / len(frames) / 3, spent_since(before, reader, 3 * len(frames))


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
