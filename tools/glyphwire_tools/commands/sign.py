import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import replace

from glyphwire.bundles.bundle import Bundle, Manifest, load_bundle, pack_bundle, profile_member
from glyphwire.bundles.library import shipped_names
from glyphwire.errors import InputError
from glyphwire.fields.profile import Profile
from glyphwire.system.durable import write_durably
from glyphwire.system.text_files import read_text
from glyphwire.updates.signatures import sign
from glyphwire_tools import options


def add_arguments(parser: ArgumentParser) -> None:
    help_text = "a .gwm file, or a .toml profile to make a bundle with no model from"
    parser.add_argument("bundle", type=Path, nargs="?", metavar="BUNDLE", help=help_text)
    parser.add_argument("--key", type=Path, required=True, metavar="KEY", help="a secret key from `glyphwire keygen`")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write the signed bundle here instead of in place")
    parser.add_argument(
        "--version", type=options.positive, dest="new_version", metavar="N", help="give the bundle this version first"
    )
    parser.add_argument(
        "--profile",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="add this profile first; may be repeated",
    )
    parser.epilog = "Signatures add up. A new version or profile changes the manifest, and so drops the earlier ones."


def run(arguments: Namespace) -> int:
    source, paths = arguments.bundle, arguments.profile
    if source and source.suffix.lower() == ".toml":
        source, paths = None, [source, *paths]
    if not source and not paths:
        raise InputError("give a bundle or a profile to sign")
    texts = {path: read_text(path) for path in paths}
    profiles = [Profile(text, _profile_name(path), str(path)) for path, text in texts.items()]
    if source:
        bundle, out = load_bundle(source, needs_model=False), arguments.out or source
    else:
        bundle, out = _empty_bundle(paths[0], profiles, arguments.out)
    manifest = replace(bundle.manifest, version=arguments.new_version or bundle.manifest.version)
    files = bundle.files | {profile_member(_profile_name(path)): text.encode() for path, text in texts.items()}
    is_same = (manifest, files) == (bundle.manifest, bundle.files)
    write_durably(out, sign(source.read_bytes() if is_same else pack_bundle(manifest, files), arguments.key))
    carried = f", with the profile {', '.join(map(_profile_name, paths))}" if paths else ""
    print(f"signed {manifest.name} version {manifest.version} in {out}{carried}")
    return 0


def _profile_name(path: Path) -> str:
    """As a config names it. A bundle has no room for spaces or punctuation."""
    return path.stem if re.fullmatch(r"\w[\w.-]*", path.stem) else options.bundle_name(path)


def _empty_bundle(first: Path, profiles: list[Profile], out: Path | None) -> tuple[Bundle, Path]:
    """A bundle for profiles alone, and its file. It is named after that file, but never like a model that it uses."""
    name = options.bundle_name(out or first)
    if name in {*shipped_names(), *(model for each in profiles for model in each.bundles)}:
        name = f"{name[:32]}-profile"
    out = out or first.with_name(f"{name}.gwm")
    before = load_bundle(out, needs_model=False).manifest if out.exists() else Manifest(name, 1, [])
    if before.models:
        raise InputError(f"{out}: holds a model; add to it with `sign {out} --profile {first}`, or give another --out")
    return Bundle(Manifest(name, before.version, []), {}), out
