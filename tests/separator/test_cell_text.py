import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediakin.sources.cell_text import plain_text


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('<div style="color: red"><p>Green tea</p>\n\\n<p>&nbsp;</p></div>', "Green tea"),
        ("<style>p { margin: 0 }</style><p>Tea</p><script>track()</script><!-- x -->", "Tea"),
        ("<ul><li>One</li><li>Two</li></ul>Three<br>Four", "One\nTwo\nThree\nFour"),
        ("<table><tr><td>Size</td><td>Large</td></tr></table>", "Size Large"),
        ("<b>T</b>ea<o:p></o:p> by <ann@example.org>", "Tea by <ann@example.org>"),
        ('<meta charset="utf-8"><p>Tea', "Tea"),
        ("Load the <script> first<br>then the page", "Load the <script> first\nthen the page"),
        ('<img src="tea.png">', ""),
        ("Caf&eacute; &amp; t&#233;", "Café & té"),
        ("&lt;p&gt;Salt &amp;amp; pepper&lt;/p&gt;", "Salt & pepper"),
        ('<pre>print("\\n", a &lt; b)</pre>', 'print("\\n", a < b)'),
    ],
)
def test_markup_gives_its_words(cell, words):
    assert plain_text(cell) == words


@pytest.mark.parametrize(
    "cell",
    ["a <b and c> d", 'Centre a <div id="a">?', "vector<int> x", "R&D;  ?a=1&region;", r"C:\new"],
)
def test_prose_stays_as_it_is(cell):
    assert plain_text(cell) == cell


@given(st.lists(st.text("ab<>&;/\"'é", min_size=1), min_size=1).map(" ".join))
def test_any_escaped_words_come_back(words):
    assert plain_text(f"<p>{html.escape(words)}</p>") == words
