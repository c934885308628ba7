import base64

from tests.support.media import image_bytes, scene, sound_bytes, tone
from tests.support.site import Site, crawl, page, paths_of, reasons_of

NAMES = [first + second for first in "bcdfg" for second in "aeiouy"]
FOOTER = "Printed by the Example Company, all rights reserved"


def picture(seed, size=(160, 130)):
    return image_bytes(scene(seed, size))


def site_of(bodies, files=()):
    """Pages that are reached from a list, so that no home page counts among them."""
    routes = {f"/{name}": body for name, body in bodies.items()}
    site = Site(routes | dict(files))
    site.routes["/list.txt"] = "\n".join(site.url + path for path in routes)
    return site


def read(tmp_path, bodies, files=()):
    with site_of(bodies, files) as site:
        result = crawl(tmp_path, f"{site.url}/list.txt", allow=[site])
    return {name: result.objects.get(f"{site.url}/{name}") for name in bodies}, result


def shown(media_object):
    return [item.source.rpartition("/")[2] for item in media_object.items if item.medium != "text"]


def test_what_repeats_across_a_site_is_left_out_with_no_hint_in_the_markup(tmp_path):
    def body(number, name):
        icon = '<img src="new.png" alt="New">' * (number < 3)
        teaser = '<div><a href="/sale">Spring sale</a></div>' * (number < 3)
        return (
            f'<title>{name} | Example</title><img src="brand.png?{name}" alt="Example">{teaser}'
            f'<p>Only {name} says this.</p>{icon}<img src="{name}.png"><img src="lost.png">'
            f'<img src="dot.png"><div>{FOOTER}. Visitor {number}.</div>'
        )

    files = {f"/{name}.png": picture(seed) for seed, name in enumerate(NAMES[:8])}
    files |= {f"/brand.png?{name}": picture(90, (400, 200)) for name in NAMES}
    files |= {"/new.png": picture(91, (48, 48)), "/dot.png": picture(92, (1, 1))}
    pages, result = read(tmp_path, {n: body(i, n) for i, n in enumerate(NAMES[:8])}, files)
    for name, found in pages.items():
        assert (found.title, found.text) == (name, f"{name}\nOnly {name} says this.")
        assert shown(found) == [f"{name}.png"]
    assert result.skipped == []


def test_what_a_topic_shares_survives(tmp_path):
    about = ["Shoes are made of leather and stitched by hand.", "Tea grows on hills in the rain."]
    bodies = {
        name: f'<p>Item {name}</p><p>{about[number % 2]}</p><img src="{number % 2}.png">'
        for number, name in enumerate(NAMES)
    }
    pages, _ = read(tmp_path, bodies, {"/0.png": picture(0), "/1.png": picture(1)})
    for number, name in enumerate(NAMES):
        assert about[number % 2] in pages[name].text
        assert shown(pages[name]) == [f"{number % 2}.png"]


def test_a_sections_template_gives_way_to_a_pages_own_content(tmp_path):
    bodies = {
        name: page(name, f"<p>{name * 30}</p>" + "<p>Download this example</p>" * (number < 12))
        for number, name in enumerate(NAMES)
    }
    pages, _ = read(tmp_path, bodies)
    assert not any("Download" in found.text for found in pages.values())


def test_small_sites_keep_their_content(tmp_path):
    files = {"/photo.png": picture(0), "/small.png": picture(1, (32, 32))}
    body = f'<img src="photo.png"><p>{FOOTER}</p>'
    one, _ = read(tmp_path, {"a": page("a", body + '<img src="small.png">')}, files)
    assert FOOTER in one["a"].text
    assert shown(one["a"]) == ["photo.png", "small.png"]
    two, _ = read(tmp_path, {name: page(name, body) for name in "ab"}, files)
    assert two["b"].text == "b\nAll about b."
    assert shown(two["b"]) == ["photo.png"]


def test_pages_that_differ_only_in_numbers_keep_their_text(tmp_path):
    pages, _ = read(
        tmp_path, {n: f"<p>Room {n} has {n} beds.</p><p>{FOOTER}</p>" for n in range(9)}
    )
    assert all(f"Room {number} has" in found.text for number, found in pages.items())


def test_a_heading_stands_in_for_a_title_that_every_page_has(tmp_path):
    pages, _ = read(tmp_path, {name: f"<title>Shop</title><h1>{name}</h1>" for name in NAMES[:4]})
    assert [(found.title, found.text) for found in pages.values()] == [(n, n) for n in NAMES[:4]]


def test_the_outline_counts_more_and_is_not_shown_twice(tmp_path):
    pages, _ = read(tmp_path, {"a": "<title>Wren</title><h1>Wren</h1>Small.<h2>Song</h2>Loud."})
    assert pages["a"].text == "Wren\nSmall.\nSong\nLoud."
    assert [item.text for item in pages["a"].items if item.emphasis > 1] == ["Wren\nSong"]


def test_one_page_under_two_urls_is_one_object_that_links_lead_to(tmp_path):
    story = f"<p>{FOOTER * 3}</p>"
    claim = '<link rel="canonical" href="/story">'
    routes = {
        "/": page(
            "home", '<a href="index.html">Home</a> <a href="story?ref=1">Read</a>', ["story"]
        ),
        "/story": page("story", story, ["story?ref=2", "other", "x/", "y/"], claim),
        "/story?ref=1": page("story", story, head=claim),
        "/story?ref=2": page("story", story + "<p>Seen today</p>", head=claim),
        "/other": page("story", "<p>A wrong canonical URL loses nothing.</p>", head=claim),
    }
    routes |= {"/index.html": routes["/"], "/x/": '<img src="p.png">', "/y/": '<img src="p.png">'}
    with Site(routes | {"/x/p.png": picture(0), "/y/p.png": picture(1)}) as site:
        result = crawl(tmp_path, site)
    assert paths_of(result, site) == ["/", "/other", "/story", "/x/", "/y/"]
    assert reasons_of(result, site)["/index.html"] == f"is the same page as {site.url}/"
    assert result.objects[f"{site.url}/"].links == (f"{site.url}/story",)


def test_items_have_their_places_captions_and_content(tmp_path):
    inline = base64.b64encode(picture(2)).decode()
    body = f"""<h1>Birds</h1><p>The <b>black</b>bird sings.<br>It flies.</p>
        <figure><img src="a.png" alt="A wren"><figcaption>At dawn</figcaption></figure>
        <div><img src="data:image/png;base64,{inline}" alt="IMG_1.jpg"><img src="copy.png">
        <audio src="song">Your browser cannot play this.</audio></div>
        <img srcset="gone.png" src="b.png"><img src="error.png"><img src="data:;base64,A">"""
    files = {"/a.png": picture(0), "/copy.png": picture(0), "/b.png": picture(1)}
    files |= {"/song": sound_bytes(tone()), "/error.png": "Not allowed"}
    pages, result = read(tmp_path, {"birds": body}, files)
    text, *media = pages["birds"].items
    assert text.text == "Birds\nThe blackbird sings. It flies.\nA wren\nAt dawn"
    assert [(item.medium, item.place, item.caption) for item in media] == [
        ("image", "figure[1]/img[1]", "A wren\nAt dawn"),
        ("image", "div[1]/img[1]", ""),
        ("audio", "div[1]/audio[1]", ""),
        ("image", "img[1]", ""),
    ]
    contents = [picture(0), picture(2), files["/song"], picture(1)]
    assert [result.content(item) for item in media] == contents
    assert result.reasons.keys() == {"error.png", "birds (inline)"}


def test_a_placeholder_is_not_what_a_page_is_shown_by(tmp_path):
    bodies = {
        name: page(name, f'<img src="{"none" if number < 12 else name}.png">')
        for number, name in enumerate(NAMES[:22])
    }
    files = {f"/{name}.png": picture(seed) for seed, name in enumerate(["none", *NAMES[12:22]])}
    pages, _ = read(tmp_path, bodies, files)
    assert [found.items[-1].incidental for found in pages.values()] == [True] * 12 + [False] * 10


def test_a_product_keeps_the_name_and_photo_that_every_page_shows_as_a_teaser(tmp_path):
    names = NAMES[:7]
    logo = '<div><a href="/ba"><img src="brand.png"></a></div>'
    teasers = "".join(
        f'<div><a href="/{name}"><img src="{name}.png"><p>Mug {name}</p></a></div>'
        for name in names
    )
    bodies = {
        name: f'{logo}<h1>Mug {name}</h1><img src="{name}.png"><p>Blue.{name}</p>{teasers}'
        for name in names
    }
    files = {f"/{name}.png": picture(seed) for seed, name in enumerate([*names, "brand"])}
    pages, _ = read(tmp_path, bodies, files)
    for name, found in pages.items():
        assert (found.text, shown(found)) == (f"Mug {name}\nBlue.{name}", [f"{name}.png"])


def test_a_small_blogs_posts_survive_the_lists_that_show_them_whole(tmp_path):
    posts = {name: f'<p>The story of {name}.</p><img src="{name}.png">' for name in NAMES[:3]}
    lists = dict.fromkeys(["home", "author", "june", "news", "tag"], "".join(posts.values()))
    bodies = {n: page(n, f"{body}<p>{FOOTER}</p>") for n, body in (posts | lists).items()}
    pages, _ = read(tmp_path, bodies, {f"/{n}.png": picture(i) for i, n in enumerate(posts)})
    for name in posts:
        assert pages[name].text.endswith(f"The story of {name}.")
        assert shown(pages[name]) == [f"{name}.png"]
