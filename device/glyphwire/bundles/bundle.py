"""The bundle file: a ZIP archive of int8 graphs and the manifest that describes them."""

import hashlib
import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from glyphwire.errors import InputError

FORMAT = 1
MAX_BYTES = 64 << 20
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent / "shipped"
Name = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9-]{0,39}\Z")]
Finder = Literal["lines", "zone", "bars", "display", "boxes", "canny", "sobel", "prewitt", "none"]
Feature = Literal["pixels", "matrix", "zones", "moments", "shape", "topology", "hog", "place"]
Probability = Annotated[float, Meta(ge=0, le=1)]
_MEMBER_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


class Thresholds(Struct, frozen=True):
    """The least confidence a character needs, by what it is read for."""

    text: Probability  # to go unmarked in free text
    camera: Probability  # in a field that a second frame must confirm
    still: Probability  # in a field decided from one image


class GlyphInfo(Struct, frozen=True):
    """What a glyph model needs besides its graph."""

    features: list[Feature]
    # Each feature goes in as clip((value - offset) * gain >> 16) to int8.
    offsets: list[int]
    gains: list[int]
    unit_length: bool
    outputs: str  # the character of each output; several outputs may stand for one
    sharpness: float  # turns scores into log odds
    limits: list[float]  # for each character of the alphabet, the score below which a glyph is unknown
    # In heights of tall letters: the room on either side of each character, and the further gap that is a space.
    bearings: list[float]
    space: float


class ModelInfo(Struct, frozen=True):
    file: str
    # A whole line as recognize/line_input.py prepares it, features of cut glyphs, or a frame as detect/maps.py does.
    input: Literal["line", "glyph", "frame"]
    height: Annotated[int, Meta(ge=2, le=256)]
    alphabet: str
    thresholds: Thresholds
    finder: Finder = "lines"  # for a profile that names none
    glyph: GlyphInfo | None = None


class FileInfo(Struct, frozen=True):
    size: int
    sha256: str

    @classmethod
    def of(cls, content: bytes) -> "FileInfo":
        return cls(len(content), hashlib.sha256(content).hexdigest())


class Manifest(Struct, frozen=True):
    name: Name
    version: Annotated[int, Meta(gt=0)]
    # A second one is quicker, and reads first. A bundle with none carries only profiles.
    models: Annotated[list[ModelInfo], Meta(max_length=2)]
    samples: dict[str, str] = {}  # image file to the text that the model must read in it
    outlines: dict[str, list[tuple[int, int]]] = {}  # image file to the middle of each line that a detector must find
    credits: list[str] = []
    accuracy: dict[str, float] = {}  # per cent, by measure
    files: dict[str, FileInfo] = {}
    format: int = FORMAT


class _FormatOnly(Struct):
    format: int


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    files: dict[str, bytes]

    @property
    def profile_names(self) -> list[str]:
        return [Path(name).stem for name in self.files if name == profile_member(Path(name).stem)]


def profile_member(name: str) -> str:
    return f"profiles/{name}.toml"


def format_of(document: bytes) -> int:
    """The format number of a JSON document, which is all that a later format is sure to share with this one."""
    return msgspec.json.decode(document, type=_FormatOnly).format


def pack_bundle(manifest: Manifest, files: dict[str, bytes]) -> bytes:
    listed = msgspec.structs.replace(manifest, files={name: FileInfo.of(content) for name, content in files.items()})
    return zip_members({MANIFEST: msgspec.json.format(msgspec.json.encode(listed)), **files})


def zip_members(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            # A ZipInfo carries a fixed date, so the same content always packs to the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def load_bundle(path: Path, needs_model: bool = True) -> Bundle:
    try:
        bundle = parse_bundle(unzip_members(read_packed(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if needs_model and not bundle.manifest.models:
        raise InputError(f"{path}: holds only profiles, and no model")
    return bundle


def read_packed(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(str(error.strerror)) from error


def unzip_members(packed: bytes) -> dict[str, bytes]:
    if len(packed) > MAX_BYTES:
        raise InputError(f"the bundle is over {MAX_BYTES >> 20} MB")
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            _check_listing(archive.infolist())
            return {member.filename: archive.open(member).read(member.file_size + 1) for member in archive.infolist()}
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError(f"not a bundle, or cut off or damaged ({error})") from error


def _check_listing(members: list[zipfile.ZipInfo]) -> None:
    names = [member.filename for member in members]
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise InputError(f"the bundle is over {MAX_BYTES >> 20} MB unpacked")
    if stray := next((name for name in names if not _MEMBER_NAME.fullmatch(name)), None):
        raise InputError(f"the path {stray!r} is not allowed in a bundle")
    if MANIFEST not in names or len(set(names)) < len(names):
        raise InputError(f"not a bundle: it needs one {MANIFEST} and no name twice")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise InputError("the bundle is damaged: it names a compression other than deflate")


def parse_bundle(members: dict[str, bytes]) -> Bundle:
    try:
        version = format_of(members[MANIFEST])
        if version > FORMAT:
            raise InputError(f"the bundle has format {version} and this glyphwire reads up to {FORMAT}; upgrade it")
        manifest = msgspec.json.decode(members[MANIFEST], type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"the manifest is damaged or needs a feature that this glyphwire lacks: {error}") from error
    for name in [*manifest.files, *manifest.samples, *manifest.outlines, *(model.file for model in manifest.models)]:
        if name not in members or FileInfo.of(members[name]) != manifest.files.get(name):
            raise InputError(f"{name} is missing or altered: it does not match the manifest")
    return Bundle(manifest, {name: members[name] for name in manifest.files})
