"""`veto`, `not_after` and `not_before`."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphwire import InputError
from glyphwire.fields.expression import Expression
from laid_out import value

EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "[^a]", r"\s", ".", r"\x41", r"\b", "^", r"\Z", "(?m:$)", "(?<=a)", "(?<![ab] )", ""]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map("".join),
        st.tuples(inner, inner).map("({0[0]}|{0[1]})".format),
        st.tuples(st.sampled_from(["=", "!", "i:"]), inner).map("(?{0[0]}{0[1]})".format),
        st.tuples(inner, st.sampled_from(["?", "*", "+", "+?", "{2}", "{1,3}"])).map("(?:{0[0]}){0[1]}".format),
    ),
    max_leaves=7,
)


@given(EXPRESSIONS, st.lists(st.text("abA \n", max_size=6), min_size=20, max_size=20))
def test_an_expression_agrees_with_pythons_re(source, texts):
    expression = Expression(source)
    for text in texts:
        own = bool(expression.search(text)), expression.starts(text), expression.ends(text)
        assert own == tuple(bool(re.search(each, text)) for each in (source, rf"\A(?:{source})", rf"(?:{source})\Z"))


@pytest.mark.parametrize("key", ["veto", "not_after", "not_before"])
@pytest.mark.parametrize("source", [r"(a+)+b", r"(a|aa)*b", r"(?=(a*)*b)", r"( ?a*)*b"])
def test_an_expression_that_would_backtrack_for_years_does_not(key, source):
    assert value(f"pattern = '\\d\\d'\n{key} = '{source}'", f"{'a' * 3000} 42 {'a' * 3000}") == "42"


@pytest.mark.parametrize(("source", "message"), [(r"(a)\1", "position 4: back-references"), ("a*+", "possessive")])
def test_what_cannot_run_in_linear_time_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        Expression(source)
