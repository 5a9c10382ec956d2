from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec.structs import replace

from glyphwire.bundles.bundle import load_bundle, pack_bundle, profile_member
from glyphwire.fields.profile import Profile
from glyphwire.system.durable import write_durably
from glyphwire.system.text_files import read_text
from glyphwire.updates.signatures import sign
from glyphwire_tools import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bundle", type=Path, metavar="BUNDLE")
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
    bundle, out = load_bundle(arguments.bundle), arguments.out or arguments.bundle
    manifest = replace(bundle.manifest, version=arguments.new_version or bundle.manifest.version)
    files = dict(bundle.files)
    for path in arguments.profile:
        text = read_text(path)
        Profile(text, path.stem, str(path))
        files[profile_member(path.stem)] = text.encode()
    is_same = (manifest, files) == (bundle.manifest, bundle.files)
    write_durably(out, sign(arguments.bundle.read_bytes() if is_same else pack_bundle(manifest, files), arguments.key))
    print(f"signed {manifest.name} version {manifest.version} in {out}")
    return 0
