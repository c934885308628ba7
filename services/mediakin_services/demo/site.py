"""The articles as a site, with the navigation, logo and footer that real ones have."""

from html import escape
from pathlib import Path
from string import Template

from mediakin_services.demo.articles import Article, articles
from mediakin_services.demo.files import write_media
from mediakin_services.demo.recordings import rendered
from mediakin_services.demo.shapes import box, circle, shape

NAME = "The Weekend Almanac"
_PAGE = Template(f"""<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>$title | {NAME}</title>$head</head>
<body>
<header>
<a href="./"><img src="logo.png" alt="{NAME}"></a>
<nav><a href="./">All articles</a> <a href="$previous">Older</a> <a href="$next">Newer</a></nav>
</header>
<main><h1>$title</h1>
$content
</main>
<footer>{NAME} is a magazine for curious readers. Subscribe to get every issue.</footer>
</body>
</html>
""")
_MARKUP = {
    "image": '<img src="{}" alt="">',
    "audio": '<audio src="{}" controls></audio>',
    "video": '<video src="{}" controls></video>',
}
_LOGO = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="160" height="160">'
    + box(0, 0, 160, 160, "#27303f")
    + circle(80, 80, 62, "#ffcf56")
    + shape("M80 36L116 116H98L80 72L62 116H44z", "#27303f")
    + "</svg>"
)


def write_site(folder: Path) -> dict[str, Article]:
    """Write the pages and their media. Returns the articles by the file names of their pages."""
    folder.mkdir(parents=True, exist_ok=True)
    rendered(_LOGO).save(folder / "logo.png")
    pages = {f"{article.slug}.html": article for article in articles()}
    names = list(pages)

    def write_page(name: str, title: str, content: str, at: int, head: str = "") -> None:
        neighbours = {"previous": names[at - 1], "next": names[(at + 1) % len(names)]}
        page = _PAGE.substitute(neighbours, title=escape(title), content=content, head=head)
        (folder / name).write_text(page, encoding="utf-8")

    for at, (name, article) in enumerate(pages.items()):
        media = [_MARKUP[medium].format(path) for medium, path in write_media(folder, article)]
        write_page(name, article.title, "\n".join([f"<p>{escape(article.text)}</p>", *media]), at)
    links = "".join(f'<li><a href="{name}">{escape(pages[name].title)}</a></li>' for name in names)
    # As on many sites, the list of contents asks to be followed but not kept.
    noindex = '<meta name="robots" content="noindex">'
    write_page("index.html", "All articles", f"<ul>{links}</ul>", 0, noindex)
    return pages
