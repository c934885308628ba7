from hypothesis import given
from hypothesis import strategies as st

from mediakin.web.chrome import content_of
from mediakin.web.markup import Markup
from mediakin.web.references import find_media
from mediakin.web.saved import used_files
from mediakin_services.separator.blocks import Block, caption_of, page_text, walk
from mediakin_services.separator.pages.sections import MAX_SECTIONS, sections

TREES = st.recursive(
    st.sampled_from(["one ", "two ", "<img src='{}.png'>"]),
    lambda children: st.builds(
        lambda tag, inside: f"<{tag}>{''.join(inside)}</{tag}>",
        st.sampled_from(["div", "span", "section", "b", "figure", "blockquote"]),
        st.lists(children, max_size=4),
    ),
)
SOUP = [
    *(
        "<nav>",
        "</nav>",
        "<main>",
        "<table>",
        "<td>",
        "<frameset>",
        "<svg>",
        "<picture>",
        "<video ",
    ),
    *(
        "<img ",
        "<a ",
        "<p ",
        "<base ",
        "<style>",
        "</style>",
        ".a{display:none}",
        "}",
        "{",
        ">",
        "x",
    ),
    *(
        "href=",
        "src=",
        "srcset=",
        "hidden ",
        "class=a ",
        "class=nav ",
        "style=background:url(",
        ")",
    ),
    *("data:", "//", "../", "%00", "\0", ",", " ", '"', "&#xD800;", "é", "a.png"),
]


def blocks_of(html):
    markup = Markup(html.encode(), "http://a.test/")
    content = content_of(markup.tree)
    return list(walk(markup, content, find_media(markup, content))) if content else []


@given(TREES)
def test_every_word_and_picture_comes_once_and_its_place_leads_to_it(html):
    html = html.format(*range(html.count("{}")))
    found = blocks_of(html)
    body = Markup(html.encode(), "http://a.test/").tree.body
    assert " ".join(block.text for block, _ in found).split() == body.text().split()
    pictures = [(block.place, reference.urls[0]) for block, reference in found if reference]
    assert len(pictures) == html.count("<img")
    for place, url in pictures:
        path = place.replace("[", ":nth-of-type(").replace("]", ")").replace("/", " > ")
        assert url == f"http://a.test/{body.css_first(f'body > {path}').attrs['src']}"


@given(st.lists(st.sampled_from(SOUP), max_size=60).map("".join))
def test_any_soup_of_tags_is_read(html):
    for block, reference in blocks_of(html):
        assert block.text or reference.urls
        assert "\n" not in caption_of(reference.node) if reference else block.text.strip()
    assert not any(path.startswith("/") for path in used_files(html.encode()))
    page_text(html.encode()).encode()


def test_words_are_neither_glued_nor_split():
    html = "<p><b>O</b>nce<br><i>Size</i><i>Large</i></p><pre><i>np</i><i>.sum</i></pre>"
    assert [block.text for block, _ in blocks_of(html)] == ["Once Size Large", "np.sum"]


def test_thousands_of_unclosed_tags_are_walked():
    assert len(blocks_of("<div>word" * 5000)) == 5000


@given(st.lists(st.tuples(st.integers(1, 3000), st.booleans()), max_size=40))
def test_sections_are_few_start_at_headings_and_lose_nothing(shapes):
    blocks = [
        Block(f"p[{number}]", f"{number}{'x' * length}", is_heading=is_heading)
        for number, (length, is_heading) in enumerate(shapes)
    ]
    found = list(sections("Title", blocks))
    assert len(found) <= MAX_SECTIONS
    assert "\n".join(part.text for part in found).split() == ["Title", *(b.text for b in blocks)]
    assert {part.place for part in found[1:]} <= {b.place for b in blocks if b.is_heading}
