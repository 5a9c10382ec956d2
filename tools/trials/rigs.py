"""Runs the built wheel on rigs that stand in for a Pi, and exits 1 if a check fails or a rig cannot run.

    sudo python tools/trials/rigs.py RIGS_FOLDER [camera systemd usb arm powercut]

The folder holds the programs `camera`, `systemd`, `usb`, `arm64` and `powercut` that docs/tried.md describes. What runs
inside each is in on_rigs/.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from random import Random

import cv2
from PIL import Image

from glyphwire_training.rendering.scenes import Counter, print_slip

ROOT = Path(__file__).resolve().parents[2]
# Debian Trixie's, which the x86-64 rigs run.
_PYTHON, _NUMPY = "3.13", "2.2.4"
_PLATFORMS = [f"--platform=manylinux{tag}_x86_64" for tag in ("2014", *(f"_2_{minor}" for minor in range(17, 42)))]
_FOR_TRIXIE = [f"--python-version={_PYTHON}", "--only-binary=:all:", *_PLATFORMS]
_IN_THE_ARM_RIG = "ai-edge-litert", "tflite-runtime", "numpy", "opencv", "pillow", "pynacl", "pyserial"
_PICTURES_OF_EACH = 10  # the virtual camera shows each for four frames


class Trial:
    def __init__(self, rigs: Path, work: Path) -> None:
        self._rigs, self._work = rigs, work
        for folder in "systemd", "tools/ansible", "tools/trials/on_rigs":
            shutil.copytree(ROOT / folder, work / folder)
        (work / "frames").mkdir()
        counter = Counter(Random(0))
        for place, text in enumerate([None, "12.49", None, "7.35"]):
            for number in range(place * _PICTURES_OF_EACH, (place + 1) * _PICTURES_OF_EACH):
                cv2.imwrite(str(work / f"frames/{number}.jpg"), counter.frame(print_slip(text, 48) if text else None))
        for ending in "png", "pdf":
            Image.fromarray(print_slip("TOTAL 47.25")).save(work / f"total.{ending}")
        shutil.copy(ROOT / "tests/fixtures/turned.heic", work / "total.heic")
        self._pip("wheel", "--no-deps", "--wheel-dir=wheels", ROOT)
        self._wheel = next(work.glob("wheels/glyphwire-*.whl"))
        self._pip("install", "--no-deps", "--target=pure", self._wheel)
        self._pip("download", *_FOR_TRIXIE, "--dest=wheels", f"numpy=={_NUMPY}", self._wheel)

    def camera(self) -> bool:
        self._pip("install", *_FOR_TRIXIE, "--target=site", "--no-index", "--find-links=wheels", self._wheel)
        for numpy in self._work.glob("site/numpy*"):  # picamera2 needs the system's
            shutil.rmtree(numpy)
        environment = {"PYTHONPATH": str(self._work / "site"), "LIBCAMERA_LOG_LEVELS": "*:FATAL"}
        return self._run("camera", "frames", "--", "python3", _guest("camera"), **environment)

    def systemd(self) -> bool:
        self._pip("install", *_FOR_TRIXIE, "--target=ansible", "ansible-core")
        return self._run("systemd", "--", "python3", _guest("systemd"), PYTHONPATH="")

    def usb(self) -> bool:
        """Emulation is too slow for pip, so this machine boots what the installer left on the systemd rig."""
        if not (self._work / "installed").exists():
            self._run("systemd", "--", "python3", _guest("systemd"), "install", PYTHONPATH="")
        return self._run("usb", "--", "python3", _guest("usb"), PYTHONPATH="")

    def arm(self) -> bool:
        project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
        wanted = [*project["dependencies"], "pypdfium2", "pi-heif"]
        extra = " ".join(each for each in wanted if not each.startswith(_IN_THE_ARM_RIG))
        passed = [self._run("arm64", each, "--", _guest("arm"), RIG_PIP=extra) for each in ("bookworm", "trixie")]
        return all(passed)

    def powercut(self) -> bool:
        steps = [
            (f"--{step}", shlex.join([sys.executable, _guest("powercut"), step])) for step in ("setup", "run", "check")
        ]
        return self._run("powercut", *(word for step in steps for word in step))

    def _pip(self, *words: object) -> None:
        subprocess.run([sys.executable, "-m", "pip", "-qq", *map(str, words)], cwd=self._work, check=True)

    def _run(self, rig: str, *words: str, **environment: str) -> bool:
        environment = {"RIG_TIMEOUT": "1800", **os.environ, "PYTHONPATH": str(self._work / "pure"), **environment}
        return not subprocess.run([self._rigs / rig, *words], cwd=self._work, env=environment).returncode


def _guest(name: str) -> str:
    return f"tools/trials/on_rigs/{name}.py"


def main() -> int:
    names = ["camera", "systemd", "usb", "arm", "powercut"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rigs", type=Path, metavar="RIGS_FOLDER")
    parser.add_argument("only", nargs="*", metavar="RIG", help=f"any of {', '.join(names)} (all)")
    arguments = parser.parse_args()
    if not (arguments.rigs / "camera").is_file() or set(arguments.only) - set(names):
        parser.error(f"give the folder that holds the rigs, and then any of {', '.join(names)}")
    with tempfile.TemporaryDirectory() as work:
        os.chmod(work, 0o755)
        trial, passed = Trial(arguments.rigs.resolve(), Path(work)), {}
        for name in arguments.only or names:
            print(f"== {name}", flush=True)
            passed[name] = getattr(trial, name)()
    print(", ".join(f"{name} {'passed' if each else 'FAILED'}" for name, each in passed.items()))
    return 0 if all(passed.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
