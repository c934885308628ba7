import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from mediakin.collection.whole_texts import WholeText
from mediakin.search.passages import LONGEST_WORD, OVERLAP, passages
from mediakin.search.tokens import located_tokens, tokens

WORDS = st.lists(st.text("ab北", min_size=1, max_size=60), min_size=1, max_size=30)


@given(WORDS, st.integers(1, 40), st.data())
def test_every_short_stretch_lies_whole_in_a_passage_that_knows_its_page(words, repeats, data):
    text = " ".join(words * repeats)
    pages = tuple((at, at // 700 + 1) for at in range(0, len(text), 700))
    start = data.draw(st.integers(0, len(text) - 1))
    stretch = text[start : start + OVERLAP - LONGEST_WORD]
    holders = [
        it
        for it in passages(0, WholeText(text, pages))
        if it.start <= start and it.whole.text[start - it.start :].startswith(stretch)
    ]
    assert {it.page(start) for it in holders} == {start // 700 + 1}


@given(st.text())
def test_a_token_is_never_syntax(text):
    # Letters, digits and combining marks: the index's syntax is all punctuation and spaces.
    assert all(unicodedata.category(it)[0] in "LNM" for it in "".join(tokens(text)))
    assert "" not in tokens(text)


@given(st.text("aÉß1-/ \n北カก"))
def test_located_tokens_are_the_indexed_ones(text):
    located = list(located_tokens(text))
    assert [token for token, _, _ in located] == tokens(text)
    assert all(token in tokens(text[start:end]) for token, start, end in located)
