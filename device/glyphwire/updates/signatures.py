"""Ed25519 keys, and the signatures that they put on a bundle's manifest."""

import base64
import hashlib
import os
from pathlib import Path

from nacl.exceptions import CryptoError
from nacl.signing import SigningKey, VerifyKey

from glyphwire.bundles.bundle import MANIFEST, Bundle, parse_bundle, unzip_members, zip_members
from glyphwire.errors import InputError
from glyphwire.system.text_files import read_text

TRUSTED_KEYS = Path("/etc/glyphwire/trusted-keys")
_FOLDER = "signatures/"
# Signed before the manifest, so that nothing else this key ever signs can pass for a bundle.
_PURPOSE = b"glyphwire bundle manifest\n"
_PUBLIC, _SECRET = "glyphwire-public-key", "glyphwire-secret-key"
_MOST_SIGNATURES = 16


def generate_key(path: Path) -> Path:
    """Writes the secret key to `path` and returns where the public one is."""
    key, public = SigningKey.generate(), path.with_name(path.name + ".pub")
    if existing := next(filter(os.path.lexists, (path, public)), None):
        raise InputError(f"{existing}: already exists, and a key is never overwritten")
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{_SECRET} {base64.b64encode(bytes(key)).decode()}\n")
    public.write_text(f"{_PUBLIC} {base64.b64encode(bytes(key.verify_key)).decode()}\n")
    return public


def sign(packed: bytes, key_file: Path) -> bytes:
    """The bundle with this key's signature added to any that it has."""
    members = unzip_members(packed)
    parse_bundle(members)
    key = SigningKey(_read_key(key_file, _SECRET))
    name = hashlib.sha256(bytes(key.verify_key)).hexdigest()[:16]
    return zip_members(members | {f"{_FOLDER}{name}.sig": key.sign(_PURPOSE + members[MANIFEST]).signature})


def verified(packed: bytes, trusted: Path) -> Bundle:
    """The bundle, if a trusted key signed it. Not even its manifest is parsed before that is known."""
    keys = [VerifyKey(_read_key(path, _PUBLIC)) for path in sorted(trusted.glob("[!.]*.[pP][uU][bB]"))]
    if not keys:
        raise InputError(f"no key is trusted; make one with `glyphwire keygen KEY` and copy KEY.pub into {trusted}")
    members = unzip_members(packed)
    signatures = [content for name, content in members.items() if name.startswith(_FOLDER)][:_MOST_SIGNATURES]
    if not signatures:
        raise InputError("the bundle is unsigned; sign it with `glyphwire sign BUNDLE --key KEY`")
    if not any(_is_valid(key, _PURPOSE + members[MANIFEST], signature) for key in keys for signature in signatures):
        raise InputError(
            f"no valid signature by a key in {trusted}: the bundle was signed with another key, or altered"
        )
    bundle = parse_bundle(members)
    if extra := next(
        (name for name in members if name not in (MANIFEST, *bundle.files) and not name.startswith(_FOLDER)), None
    ):
        raise InputError(f"the bundle was altered: its manifest does not list {extra}")
    return bundle


def _is_valid(key: VerifyKey, message: bytes, signature: bytes) -> bool:
    try:
        key.verify(message, signature)
    except (CryptoError, ValueError):
        return False
    return True


def _read_key(path: Path, kind: str) -> bytes:
    words = read_text(path).split()
    try:
        if len(words) >= 2 and words[0] == kind and len(key := base64.b64decode(words[1], validate=True)) == 32:
            return key
    except ValueError:
        pass
    raise InputError(f"{path}: not a {kind.replace('-', ' ')}, as `glyphwire keygen` writes")
