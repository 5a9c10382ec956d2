"""A field's rules on plain text: where it may start and end, whether it is valid, and what is sent for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from glyphwire.errors import InputError
from glyphwire.fields.checks import Check, checker
from glyphwire.fields.description import Description
from glyphwire.fields.formats import FORMATS
from glyphwire.fields.pattern import Pattern, compile_regex
from glyphwire.fields.template import Template
from glyphwire.fields.zebra import DROPPED, zebra_to_pattern
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.system.text_files import nearest

T = TypeVar("T")
_USUAL_MARGIN = 0.55
# Two characters on each side of an end decide whether it cuts a word or a number.
_CUTS = rf"[^\W_]\|[^\W_]|{UNKNOWN}\||\|{UNKNOWN}|\d[-.,:/']\|\d|\d\|[-.,:/']\d"
_CUTS_AT_START = rf"{_CUTS}|(?<![A-Za-z])[-.,]\|\d"
_ACROSS_A_SPACE = r"|\d \|\d|\d\| \d"


@dataclass(frozen=True)
class Parsed:
    value: str
    fields: dict[str, str]
    identity: str  # equal for two printed forms of one thing


class Field:
    def __init__(self, description: Description) -> None:
        if description.pattern is not None and description.zebra is not None:
            raise InputError("give a `pattern` or a `zebra` template, not both")
        if description.format is not None and description.format not in FORMATS:
            raise InputError(f"no format `{description.format}`; {nearest(description.format, list(FORMATS))}")
        source = _built("zebra", zebra_to_pattern, description.zebra) or description.pattern or ""
        self.pattern = _named("pattern", Pattern, source)
        self.row_pattern = self.pattern.any_row()
        self.ignores_spaces = description.spaces == "ignore"
        self.pick = description.pick
        self.veto = _built("veto", compile_regex, description.veto)
        self._not_after = _built("not_after", _ending, description.not_after)
        self._not_before = _built("not_before", compile_regex, description.not_before)
        extra = _ACROSS_A_SPACE if self.ignores_spaces else ""
        self._cuts_at_start, self._cuts_at_end = re.compile(_CUTS_AT_START + extra), re.compile(_CUTS + extra)
        self._format = FORMATS[description.format] if description.format else None

        groups = list(self.pattern.regex.groupindex)
        checks = [Check(each) if isinstance(each, str) else each for each in description.checks]
        if stray := next((check.group for check in checks if check.group and check.group not in groups), None):
            raise InputError(f"`checks`: the pattern has no group named `{stray}`")
        self._checks = [(check.group, checker(check)) for check in checks]
        self.has_check_digit = bool(checks or (self._format and self._format.has_check_digit))
        # Nothing can be hiding more of a field that has all of its characters and passes its check.
        is_closed = self.has_check_digit and self.pattern.has_fixed_length()
        self.margin = description.margin if description.margin is not None else 0 if is_closed else _USUAL_MARGIN
        self._takes_words = self.pattern.can_lack_digits() or self.pattern.has_rows or self.ignores_spaces
        names = ["value", *groups, *(self._format.fields if self._format else [])]
        self._output = _built("output", lambda text: Template(text, names), description.output)
        self._identity = _built("identity", lambda text: Template(text, names), description.identity)

    def could_use(self, text: str) -> bool:
        """Whether a line that seems to hold this text is worth reading carefully."""
        return self._takes_words or len(text) < 6 or any(each.isdigit() or each == UNKNOWN for each in text)

    def stands_alone(self, before: str, text: str, after: str) -> bool:
        """Whether both ends fall outside any longer word or number. `before` and `after` are the rest of the row."""
        start, end = (
            f"{a[-2:].replace('|', '!')}|{b[:2].replace('|', '!')}" for a, b in ((before, text), (text, after))
        )
        return not self._cuts_at_start.search(start) and not self._cuts_at_end.search(end)

    def is_excluded(self, before: str, after: str) -> bool:
        return bool(
            (self._not_after and self._not_after.search(before)) or (self._not_before and self._not_before.match(after))
        )

    def parse(self, text: str) -> Parsed | None:
        """For text that fits the pattern: its value, or None if a check fails."""
        match = self.pattern.regex.fullmatch(text)
        if match is None:
            return None
        groups = match.groupdict("")
        for name in sorted((name for name in groups if name.startswith(DROPPED)), key=match.start, reverse=True):
            if groups.pop(name):
                text = text[: match.start(name)] + text[match.end(name) :]
        # A check on a group that took no part in the match has nothing to say.
        if not all(
            passes(groups[group] if group else text) for group, passes in self._checks if not group or groups[group]
        ):
            return None
        parts = self._format.parse(text) if self._format else {}
        if parts is None:
            return None
        fields = {"value": text, **groups, **parts}
        value = self._output.fill(fields) if self._output else fields["value"]
        identity = self._identity.fill(fields) if self._identity else value
        del fields["value"]
        return Parsed(value, fields, identity) if value and value.isascii() else None


def _ending(source: str) -> re.Pattern[str]:
    return re.compile(f"(?:{source.removeprefix('(?i)')})$", compile_regex(source).flags)


def _named(key: str, build: Callable[[str], T], source: str) -> T:
    try:
        return build(source)
    except InputError as error:
        raise InputError(f"`{key}` {error}") from error


def _built(key: str, build: Callable[[str], T], source: str | None) -> T | None:
    return None if source is None else _named(key, build, source)
