import pytest

from mediakin.errors import MediakinError
from mediakin.web.articles import is_article
from mediakin.web.markup import Markup
from mediakin.web.scripted import NEEDS_JAVASCRIPT
from mediakin_services.separator.main_content import main_text
from tests.support.ingest import ingest, write_files
from tests.support.media import image_bytes, scene
from tests.support.site import Site, crawl, page, paths_of, reasons_of

DECLARED = '<meta property="og:type" content="article">'
PARAGRAPHS = [
    f"On day {day} the growers of the valley picked the young leaves at dawn, dried them in the "
    "shade, and rolled them by hand before the rain came back."
    for day in range(6)
]
STEPS = ["Warm the pot", "Wait two minutes"]
COMMENT = (
    "I drove through that valley last spring, and my gearbox failed on the pass, of all places."
)
PICTURES = {f"{name}.png": image_bytes(scene(seed)) for seed, name in enumerate("abcde")}


def article(head, paragraphs=PARAGRAPHS):
    first, *rest = (f"<p>{text}</p>" for text in paragraphs)
    return f"""<title>The tea harvest begins | Post</title>{head}
        <div><a href="/sport">Sport</a> <a href="/money">Money</a></div>
        <div><h1>The tea harvest begins</h1><img src="a.png"><div class="entry-content">{first}
        <figure><img src="b.png" alt="Pickers"><figcaption>At dawn</figcaption></figure>
        <h2>Brewing</h2><ul><li>{STEPS[0]}<li>{STEPS[1]}</ul>{"".join(rest)}</div>
        <div><img src="c.png"></div></div>
        <div><a href="cars.html"><img src="d.png">Ten cars to buy</a></div>
        <div id="comments"><h3>Comments</h3><ol><li><img src="e.png"><p>{COMMENT}</p></ol></div>"""


def read(tmp_path, html):
    return ingest(tmp_path, write_files(tmp_path / "in", {"page.html": html, **PICTURES}))


def test_an_article_keeps_its_text_and_pictures_and_loses_what_surrounds_it(tmp_path):
    found = read(tmp_path, article(DECLARED)).objects["page"]
    assert found.title == "The tea harvest begins"
    lines = [line for line in found.text.splitlines() if line != "At dawn"]
    assert lines == [found.title, PARAGRAPHS[0], "Brewing", *STEPS, *PARAGRAPHS[1:]]
    pictures = {item.source[-5:]: item.caption for item in found.items if item.medium == "image"}
    assert pictures == {"a.png": "", "b.png": "Pickers\nAt dawn", "c.png": ""}
    assert found.links == ()


def test_an_article_that_is_a_part_of_an_object_is_cut_likewise():
    text = main_text(article(DECLARED).encode())
    assert PARAGRAPHS[-1] in text
    assert COMMENT not in text


@pytest.mark.parametrize("html", [article(""), article(DECLARED, ["Photos."])])
def test_a_page_that_is_no_article_stays_whole(tmp_path, html):
    result = read(tmp_path, html)
    assert COMMENT in result.texts["page"]
    assert result.media["page"].count("image") == len(PICTURES)


@pytest.mark.parametrize(
    ("html", "declared"),
    [
        ('<script type="application/ld+json">{"@type": ["Thing", "NewsArticle"]}</script>', True),
        ('<div itemtype="https://schema.org/BlogPosting">', True),
        ('<div class="hentry"></div>', True),
        ('<div class="hentry"></div><div class="hentry"></div>', False),
        ('<article itemtype="https://schema.org/TechArticle">', False),
        (DECLARED + '<script type="application/ld+json">{"@type":"Product"}</script>', False),
    ],
)
def test_what_a_page_says_that_it_is(html, declared):
    assert is_article(Markup(html.encode(), "http://a.test/").tree) == declared


def test_pages_that_are_empty_without_javascript_are_told_so(tmp_path):
    script = '<title>Shop</title><script type="module" src="app.js"></script>'
    empty = {
        "/react": f'{script}<noscript>Enable JavaScript.</noscript><div id="root"></div>',
        "/vue": f'{script}<p>Tea Ltd</p><div id="app"><img src="a.png">Loading…</div>',
        "/plain": f"{script}<p>This site requires JavaScript.</p>",
    }
    full = {
        "/rendered": f'{script}<div id="root">Green tea</div>',
        "/widget": f'{script}<p>{PARAGRAPHS[0]}</p><div id="app"></div>',
        "/photo": f'{script}<img src="a.png">',
        "/player": f'{script}<iframe src="/"></iframe>',
    }
    routes = {"/": page("home", links=empty | full), "/a.png": PICTURES["a.png"], **empty, **full}
    with Site(routes) as site:
        result = crawl(tmp_path, site)
        with pytest.raises(MediakinError, match="/react: is empty without JavaScript"):
            crawl(tmp_path, f"{site.url}/react", allow=[site])
    assert paths_of(result, site) == sorted(["/", *full])
    assert reasons_of(result, site) == dict.fromkeys(empty, NEEDS_JAVASCRIPT)
