import pytest

from mediakin.errors import BadItemError
from mediakin.web.chrome import content_of
from mediakin.web.markup import Markup, robot_rules, words_of
from mediakin.web.references import find_media

URL = "http://a.test/"
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACw="
STORY = "A story that is much longer than anything else on its page."


def media(html):
    markup = Markup(html.encode(), URL)
    found = find_media(markup, content_of(markup.tree))
    return [reference.urls[0].removeprefix(URL) for reference in found]


def text(html):
    return words_of(content_of(Markup(html.encode(), URL).tree))


@pytest.mark.parametrize(
    ("content", "header", "title"),
    [
        ("<meta charset=windows-1251><title>Привет".encode("cp1251"), "", "Привет"),
        ("<meta charset=iso-8859-1><title>“é”".encode("cp1252"), "", "“é”"),
        ("<meta charset=gb2312><title>朱镕基".encode("gbk"), "", "朱镕基"),
        ("<meta charset=utf-8><title>é".encode("cp1252"), "latin1", "é"),
        ("<meta charset=latin1><title>é".encode("utf-8-sig"), "latin1", "é"),
        ("<meta charset=utf-16><title>é".encode(), "", "é"),
        ("<title>é".encode("utf-16"), "", "é"),
        ("<title>é".encode(), "nonsense", "é"),
    ],
)
def test_bytes_are_decoded_by_the_rules_of_html(content, header, title):
    assert Markup(content, URL, header).title == title


def test_links_follow_the_base_and_include_frames():
    html = b'<base href="/d/"><a href="a#x">1</a><a href="a">2</a><iframe src="../f"></iframe>'
    assert Markup(html, URL).links() == [f"{URL}d/a", f"{URL}f"]


@pytest.mark.parametrize(
    ("value", "rules"),
    [
        ("none", {"noindex", "nofollow"}),
        ("max-image-preview: none, follow", set()),
        ("max-snippet:5, NoIndex", {"noindex"}),
        ("otherbot: noindex, nofollow", set()),
        ("otherbot: noindex, mediakin: nofollow", {"nofollow"}),
    ],
)
def test_robot_rules(value, rules):
    assert robot_rules([value]) == rules


@pytest.mark.parametrize("html", ["<div>" * 20_000, "<div/></b>" * 20_000, "<br>" * 1_000_001])
def test_markup_that_would_take_minutes_to_parse_is_refused(html):
    with pytest.raises(BadItemError, match="tags"):
        Markup(html.encode(), URL)


def test_a_long_page_with_sloppy_tags_is_not_refused():
    assert Markup(b"<title>Long</title>" + b"<p><b>x</b><br><li>y" * 20_000, URL).title == "Long"


@pytest.mark.parametrize(
    ("html", "found"),
    [
        (f'<img src="{PIXEL}" data-src="a" width=1 height=1>', ["a"]),
        ('<img src="blank.gif" data-original="a"><noscript><img src="a"></noscript>', ["a"]),
        ('<img src="s" srcset="w_300,h_2/a 300w, w_600,h_4/a 600w">', ["w_600,h_4/a"]),
        (f'<img src="{PIXEL}" srcset="{PIXEL} 1x" data-srcset="a 2x">', ["a"]),
        ('<picture><source srcset="a.webp"><source srcset="a.png"><img src="a.jpg">', ["a.webp"]),
        ("""<p style="color:red; background: #fff url( 'a b' )">x</p>""", ["a%20b"]),
        ('<p style="cursor: url(hand.png)" data-bg="dark">x</p>', []),
        ('<div data-bg="a.jpg"></div>', ["a.jpg"]),
        ('<img src="a" data-url="/shop/mug"><img src="blank" data-url="b.jpg">', ["a", "b.jpg"]),
        ('<style>.mySlides {display: none}</style><div class="mySlides"><img src="a">', ["a"]),
        ('<div class="gallery"><img src="a"><img src="b" style="display:none">', ["a", "b"]),
        (f'<img src="{PIXEL}">', [PIXEL]),
        (
            '<video poster="p"><source src="v1"><source src="v2"><a href="v2.mp4"></video>',
            ["v1", "p"],
        ),
        ('<audio src="a.mp3"></audio><a href="a.mp3">Download</a>', ["a.mp3"]),
        ('<a href="talk.MP3?dl=1">Talk</a><a href="File:Cat.jpg">Cat</a>', ["talk.MP3?dl=1"]),
        ('<a href="big.jpg"><img src="small.jpg"></a><a href="big.jpg">Zoom</a>', ["small.jpg"]),
        ('<a href="v.mp4"><img src="still.jpg"></a>', ["v.mp4", "still.jpg"]),
        ('<embed src="v.mp4"><object data="game.swf"></object>', ["v.mp4"]),
        ('<img src="track" width="1" height="1"><img src=""><img src="#"><img>', []),
        ('<header><img src="l"></header><img src="h" hidden><img class="logo" src="m"><p>x', []),
    ],
)
def test_each_real_item_is_found_once(html, found):
    assert media(html) == found


def test_a_page_of_pictures_alone_survives_its_wrapper():
    gallery = '<img src="a.jpg"><img src="b.jpg">'
    wrapped = (
        f'<div class="has-sidebar">{gallery}<div class="sidebar"><img src="c.jpg"></div></div>'
    )
    assert media(wrapped) == media(gallery) != []


@pytest.mark.parametrize(
    "frame",
    [
        "<nav>x</nav><footer>x</footer><header>x</header><aside>x</aside>",
        "<script>x</script><template>x</template><svg><text>x</text></svg><!--x-->",
        '<p hidden>x</p><p aria-hidden="true">x</p><p style="DISPLAY : none">x</p>',
        '<style>/* a */ .off, #b { display: none }</style><p class="off">x</p><p id="b">x</p>',
        '<div role="navigation">x</div><div class="site-footer">x</div><ul id="mainMenu">x</ul>',
        f'<div class="sidebar"><a href="a">{STORY}</a><a href="b">{STORY}</a></div>',
    ],
)
def test_the_frame_and_what_is_hidden_are_left_out(frame):
    assert text(f"<body>{frame}<p>{STORY}</p>") == STORY


@pytest.mark.parametrize(
    "html",
    [
        "<p>Welcome</p><main>{}</main>",
        '<div class="has-sidebar">{}<div class="sidebar">x</div></div>',
        '<div style="display:none">{}</div>',
        "<nav>{}",
        "<header><h1>{}</h1></header><footer>x</footer>",
        '<p class="navy menu">{}</p><nav>x</nav>',
        '<style>@media print {{ .a {{ display: none }} }}</style><p class="a">{}</p><nav>x</nav>',
    ],
)
def test_content_survives_whatever_wraps_it(html):
    assert text(html.format(STORY)) == STORY


NOTICE = "We and our partners use cookies to measure visits. " * 4


@pytest.mark.parametrize(
    "notice",
    [
        '<div class="cookie-banner"><p>{}</p></div>',
        '<div id="gdprConsent">{}</div>',
        '<div id="CybotCookiebotDialog" role="dialog"><h1>Privacy</h1>{}</div>',
        '<div class="fixed bottom-0"><p>{}</p><div><button>Accept all cookies</button></div></div>',
    ],
)
def test_a_cookie_notice_is_left_out_although_it_is_longer_than_the_content(notice):
    assert text(f"<body>{notice.format(NOTICE)}<p>{STORY}</p>") == STORY


@pytest.mark.parametrize(
    "html",
    [
        '<div class="recipe tag-cookies">{}<button>Print</button></div>',
        '<section id="cookie-consent">{}</section>',
        '<div class="has-cookie-banner"><h1>Cookie policy</h1>{}<button>Accept</button></div>',
    ],
)
def test_a_page_about_cookies_keeps_its_text(html):
    assert NOTICE.strip() in text(f"{html.format(NOTICE)}<p>{STORY}</p>")
