"""Writes profiles as TOML, and changes ones that exist without losing their comments."""

import tomllib

import tomlkit

Keys = dict[str, object]


def profile_toml(keys: Keys, source: str = "") -> str:
    """`source` with these keys set."""
    document = tomlkit.parse(source)
    document.update(_tidied(keys))
    return tomlkit.dumps(document)


def has_region(source: str) -> bool:
    keys = tomllib.loads(source)
    return any("region" in each for each in [keys, *keys.get("fields", {}).values()])


def _tidied(keys: Keys) -> Keys:
    tidied: Keys = {}
    for key, value in keys.items():
        if isinstance(value, dict):
            tidied[key] = _tidied(value)
        elif isinstance(value, tuple):
            tidied[key] = [round(each, 3) for each in value]
        elif key == "pattern" and isinstance(value, str) and value.isprintable() and "'" not in value:
            tidied[key] = tomlkit.string(value, literal=True)  # which keeps its backslashes readable
        else:
            tidied[key] = value
    return tidied
