"""A field's rules on plain text: where it may start and end, whether it is valid, and what is sent for it."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from glyphwire.errors import InputError
from glyphwire.fields.candidate import Parsed
from glyphwire.fields.checks import Check, Verdict, checker
from glyphwire.fields.description import Description
from glyphwire.fields.expression import Expression
from glyphwire.fields.formats import FORMATS, Format
from glyphwire.fields.labels import OTHER, OWN
from glyphwire.fields.meanings.known import MEANINGS
from glyphwire.fields.meanings.meaning import Meaning
from glyphwire.fields.pattern import Pattern
from glyphwire.fields.template import Template, Unconvertible
from glyphwire.fields.words import Words
from glyphwire.fields.zebra import DROPPED, zebra_to_pattern
from glyphwire.recognize.alphabet import UNKNOWN
from glyphwire.system.text_files import nearest

T = TypeVar("T")
_USUAL_MARGIN = 0.55
# Two characters on each side of an end, which | stands for, decide whether it cuts a number or a word.
_CUTS_A_NUMBER = r"\d\|\d|\d[-.,:/']\|\d|\d\|[-.,:/']\d"
_CUTS_A_WORD = rf"[^\W_]\|[^\W_]|{UNKNOWN}\||\|{UNKNOWN}"
_CUTS_LETTERS = r"[A-Za-z]\|[A-Za-z]"
_LOSES_A_SIGN = r"((?<![A-Za-z])[-,]|(?<![A-Za-z.])\.)\|\d"  # or a point, unless it ends a row of dots
_STOPS_AT_A_HYPHEN = rf"\w\|-([\w {UNKNOWN}]|\Z)|-\|\w"
_ACROSS_A_SPACE = r"\d \|\d|\d\| \d"
_FIGURES = re.compile(rf"[\d{UNKNOWN}]")
_SENDABLE = re.compile(r"[ -~\n]+")
# In characters: a line that may be a misread value, one with a value and a word, and one that may be a label.
_SHORT, _MEDIUM, _LABEL = 5, 12, 18

_LONGEST_REACH, _MISREAD_DIGITS = 30, 3


class Field:
    def __init__(self, description: Description, other_labels: Sequence[str] = ()) -> None:
        """`other_labels` are those of the other fields of its record."""
        self.pattern = _pattern_of(description)
        self.row_pattern = self.pattern.any_row()
        self.ignores_spaces = description.spaces == "ignore"
        self.meaning = _meaning_of(description)
        self.labels = Words({OTHER: other_labels, OWN: description.labels}) if description.labels else None
        self.pick = description.pick
        self.chooses = bool(self.labels or self.pick or (self.meaning and self.meaning.reads_words))
        self.vetoes = list(filter(None, [built("veto", Expression, description.veto)]))
        self._not_after = built("not_after", Expression, description.not_after)
        self._not_before = built("not_before", Expression, description.not_before)

        touches_any_word = bool(self.meaning and self.meaning.may_touch_words)
        self.may_touch_words = touches_any_word or bool(self.labels)
        cuts = [_CUTS_A_NUMBER, _CUTS_LETTERS if touches_any_word else _CUTS_A_WORD]
        cuts += [_ACROSS_A_SPACE] * self.ignores_spaces
        self._cuts_at_start = re.compile("|".join([*cuts, _LOSES_A_SIGN]))
        self._cuts_at_end = re.compile("|".join(cuts + [_STOPS_AT_A_HYPHEN] * (not touches_any_word)))

        groups = list(self.pattern.regex.groupindex)
        self._formats = _formats_of(description, groups)
        checks = [Check(each) if isinstance(each, str) else each for each in description.checks]
        _demand_groups("checks", [check.group for check in checks], groups)
        self._checks = [(check.group, checker(check)) for check in checks]
        self._has_checked_format = any(each.has_check_digit for each in self._formats.values())
        self.has_check_digit = bool(checks) or self._has_checked_format
        # Nothing can be hiding more of a field that has all of its characters and passes its check.
        is_closed = self.has_check_digit and self.pattern.has_fixed_length()
        self.margin = description.margin if description.margin is not None else 0 if is_closed else _USUAL_MARGIN

        self.least_digits = self.pattern.least_digits(2)
        self.reach = self._reach()
        runs_over_lines = (self.pattern.has_rows or self.ignores_spaces) and self.pattern.takes_letters()
        self._takes_words = not self.least_digits or runs_over_lines
        self._reads_words = bool(self.labels or (self.meaning and self.meaning.reads_words))
        self.names = ["value", *groups, *(name for each in self._formats.values() for name in each.fields)]
        self._output = built("output", lambda text: Template(text, self.names), description.output)
        self._identity = built("identity", lambda text: Template(text, self.names), description.identity)
        self.parse = lru_cache(maxsize=512)(self._parse)

    def _reach(self) -> int | None:
        """How far from a digit any part of a match can be, if there is a limit. The rest is not searched."""
        if self.least_digits < (1 if self.meaning else 2) or self.pattern.has_rows or self.ignores_spaces:
            return None
        longest = self.pattern.most_without_digits(_LONGEST_REACH)
        return longest + _MISREAD_DIGITS if longest < _LONGEST_REACH else None

    def could_use(self, text: str) -> bool:
        """Whether a line that seems to hold this text is worth reading carefully."""
        if self._takes_words or len(text) <= (_LABEL if self._reads_words else _SHORT):
            return True
        return bool(_FIGURES.search(text)) if len(text) <= _MEDIUM else sum(map(str.isdigit, text)) >= self.least_digits

    def stands_alone(self, before: str, text: str, after: str) -> bool:
        """Whether both ends fall outside any longer word or number. `before` and `after` are the rest of the row."""
        before += " " * (text[0].isdigit() and self.ends_in_label(before))
        start = f"{before[-2:].replace('|', '!')}|{text[:2].replace('|', '!')}"
        end = f"{text[-2:].replace('|', '!')}|{after[:2].replace('|', '!')}"
        return not self._cuts_at_start.search(start) and not self._cuts_at_end.search(end)

    def ends_in_label(self, text: str) -> bool:
        return bool(self.labels and self.labels.ends(text))

    def ruled_out_by(self, before: str, text: str, after: str) -> str | None:
        """The print in its row that makes a match something else."""
        if self._not_after and self._not_after.ends(before):
            return " ".join(before.split()[-2:]) or "the start of the row"
        if self._not_before and self._not_before.starts(after):
            return " ".join(after.split()[:2]) or "the end of the row"
        cause = self.meaning.ruled_out_by(before, text, after) if self.meaning else None
        # A price that is labelled "discount" is just what a field with that label wants.
        return None if cause and self.labels and OWN in self.labels.kinds(cause) else cause

    def _parse(self, text: str) -> Parsed | None:
        """For text that fits the pattern: its value, or None if a check fails."""
        text, groups = self._groups_of(text)
        # A check on a group that took no part in the match has nothing to say.
        verdicts = [passes(part) for group, passes in self._checks if (part := groups[group] if group else text)]
        if not all(verdicts) or (fields := self._formatted(text, groups)) is None:
            return None
        # A control character or any print outside ASCII in a scan never reaches the till.
        clean = {name: each for name, each in fields.items() if not each or _SENDABLE.fullmatch(each)}
        plain, is_checked = fields["value"], self._has_checked_format or Verdict.PASSES in verdicts
        templates = [each for each in (self._output, self._identity) if each]
        if not {name for each in templates for name in each.names} & set(fields) <= set(clean):
            return None
        try:
            value = self._output.fill(clean) if self._output else clean.get("value", "")
            identity = self._identity.fill(clean) if self._identity else value
        except Unconvertible as error:
            return Parsed(plain, {}, plain, is_checked, plain, str(error))
        clean.pop("value", None)
        return Parsed(value, clean, identity, is_checked, plain) if value else None

    def _groups_of(self, text: str) -> tuple[str, dict[str, str]]:
        """The text without what a Zebra template drops, and its named groups."""
        if not self.pattern.regex.groupindex or not (match := self.pattern.regex.fullmatch(text)):
            return text, dict.fromkeys(self.pattern.regex.groupindex, "")
        groups = match.groupdict("")
        for name in sorted((name for name in groups if name.startswith(DROPPED)), key=match.start, reverse=True):
            if groups.pop(name):
                text = text[: match.start(name)] + text[match.end(name) :]
        return text, groups

    def _formatted(self, text: str, groups: dict[str, str]) -> dict[str, str] | None:
        fields = {"value": text, **groups}
        for group, kind in self._formats.items():
            parts = kind.parse(fields[group]) if fields[group] else {}
            if parts is None and group == "value" and len(groups) == 1:
                # The pattern takes in a label, and its one group is what the format is for.
                [group] = groups
                parts = kind.parse(fields[group])
            if parts is None:
                return None
            if "value" in parts:
                fields[group] = parts["value"]
            fields |= parts if len(self._formats) == 1 else {name: parts[name] for name in parts.keys() - {"value"}}
        return fields


def _pattern_of(description: Description) -> Pattern:
    if description.pattern is not None and description.zebra is not None:
        raise InputError("give a `pattern` or a `zebra` template, not both")
    source = built("zebra", zebra_to_pattern, description.zebra) or description.pattern or ""
    if isinstance(source, list):
        caseless = [each for each in source if each.startswith("(?i)")]
        if caseless and caseless not in (source, source[:1]):
            raise InputError("`pattern`: (?i) holds for the whole list, so it starts the first form")
        source = "(?i)" * bool(caseless) + "|".join(each.removeprefix("(?i)") for each in source)
    return _named("pattern", Pattern, source)


def _meaning_of(description: Description) -> Meaning | None:
    meaning = MEANINGS[description.meaning] if description.meaning else None
    if meaning and meaning.formats and not str(description.format).startswith(meaning.formats):
        raise InputError(f'the meaning `{description.meaning}` needs format = "{meaning.formats[0]}"')
    return meaning


def _formats_of(description: Description, groups: list[str]) -> dict[str, Format]:
    """By the group that each applies to, where `value` is the whole field."""
    named = {"value": description.format} if isinstance(description.format, str) else description.format or {}
    if unknown := next((each for each in named.values() if each not in FORMATS), None):
        raise InputError(f"no format `{unknown}`; {nearest(unknown, list(FORMATS))}")
    _demand_groups("format", list(named), ["value", *groups])
    return {group: FORMATS[each] for group, each in named.items()}


def _demand_groups(key: str, wanted: Sequence[str | None], groups: list[str]) -> None:
    if stray := next((each for each in wanted if each and each not in groups), None):
        raise InputError(f"`{key}`: the pattern has no group named `{stray}`")


def _named(key: str, build: Callable[[str], T], source: str) -> T:
    try:
        return build(source)
    except InputError as error:
        raise InputError(f"`{key}` {error}") from error
    except RecursionError:
        raise InputError(f"`{key}` has too many groups inside one another") from None


def built(key: str, build: Callable[[str], T], source: str | None) -> T | None:
    """What a key's text describes, with the key's name on any complaint."""
    return None if source is None else _named(key, build, source)
