"""A record: several fields that make one message, whole or not at all."""

from collections.abc import Mapping
from dataclasses import replace

from glyphwire.fields.template import Template, Unconvertible
from glyphwire.reading import Reading, Reason, most_telling

_UNSEEN = Reading("", reason=Reason.NO_TEXT)
_NOT_PRINTED = (Reason.NO_TEXT, Reason.NO_MATCH)
_SURE = 0.98


class Record:
    def __init__(self, is_optional: dict[str, bool], output: Template, identity: Template | None) -> None:
        self._is_optional, self._output, self._identity = is_optional, output, identity

    def join(self, parts: Mapping[str, Reading]) -> Reading:
        """The record that these readings of its fields make. They may come from different frames."""
        parts = {name: parts.get(name, _UNSEEN) for name in self._is_optional}
        found = {name: part for name, part in parts.items() if part.value is not None}
        fullest = max(parts.values(), key=lambda part: len(part.text))
        place = [quad for part in found.values() for quad in part.place]
        seen = Reading(fullest.text, rows=fullest.rows, place=place, parts=parts, join=self.join)
        # An optional field that is printed and in doubt holds the record back: sending it empty would be wrong.
        if missing := [
            name
            for name, part in parts.items()
            if name not in found and not (self._is_optional[name] and _is_not_printed(part))
        ]:
            worst = most_telling([parts[name] for name in missing])
            is_blank = not found and not fullest.text
            reason = (
                Reason.NO_TEXT if is_blank else Reason.MISSING_FIELD if worst.reason in _NOT_PRINTED else worst.reason
            )
            return replace(seen, reason=reason, missing=missing, cause=worst.cause, cause_place=worst.cause_place)
        fields = {name: part.value or "" for name, part in parts.items()}
        inner = {f"{name}.{key}": text for name, part in found.items() for key, text in part.fields.items()}
        required = "\n".join(part.identity or "" for name, part in found.items() if not self._is_optional[name])
        try:
            value = self._output.fill(fields | inner)
            identity = self._identity.fill(fields | inner) if self._identity else required
        except Unconvertible as error:
            return replace(seen, reason=Reason.UNCONVERTIBLE, cause=str(error), cause_place=place)
        confidence = min(part.confidence for part in found.values())
        whole = replace(seen, value=value, guess=value, fields=fields, identity=identity, confidence=confidence)
        return replace(whole, is_sure=all(part.is_sure for part in found.values()))


def _is_not_printed(part: Reading) -> bool:
    """A number that is read surely and fails the check is some other number."""
    return part.reason in _NOT_PRINTED or (part.reason is Reason.CHECK_FAILED and part.confidence > _SURE)
