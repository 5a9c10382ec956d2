"""What a profile's `meaning` brings: knowledge of the print around a value that makes it something else."""

from collections.abc import Callable
from dataclasses import dataclass

from glyphwire.fields.candidate import Candidate
from glyphwire.fields.view import View


@dataclass(frozen=True)
class Meaning:
    # Given a match and the rest of its row, as (before, text, after): the print that rules it out, if any.
    ruled_out_by: Callable[[str, str, str], str | None] = lambda before, text, after: None
    # Given the candidates that their rows allow, and all that were found: those that the rest of the view allows.
    # It may raise a Refusal. A field with a `label` of its own does without it.
    choose: Callable[[View, list[Candidate], list[Candidate]], list[Candidate]] = lambda view, valid, found: valid
    # The same, but only for a field that has no `pick` either. It raises if it finds a rival that the pattern misses.
    demand_no_rival: Callable[[View, list[Candidate]], None] = lambda view, valid: None
    may_touch_words: bool = False  # as the date does in EXP12/03/27L4
    reads_words: bool = False  # lines of words alone decide between its values
    formats: tuple[str, ...] = ()  # the field's `format` must start with one of these
