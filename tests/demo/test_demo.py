import re
import sys

import pytest

import mediakin
from mediakin_services.demo.articles import articles
from tests.support.collections import mediakin_command

ARTICLES = {f"{article.slug}.html": article for article in articles()}
NAME_STEMS = {
    "sailing": ("sail", "boat"),
    "space": ("planet", "space", "orbit"),
    "birds": ("bird",),
    "trains": ("train", "railway"),
    "baking": ("cake", "bak", "birthday cake"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the demo ran, with a browser that only notes what it was asked to open."""
    folder = tmp_path_factory.mktemp("demo")
    (folder / "browser.py").write_text("import sys; open('opened', 'w').write(sys.argv[1])")
    done = mediakin_command(
        "demo", cwd=folder, env={"BROWSER": f'"{sys.executable}" browser.py %s'}
    )
    assert done.returncode == 0, done.stderr
    assert "report.html" in done.stdout
    (folder / "printed").write_text(done.stdout, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return mediakin.load(folder / "mediakin-demo")


def topics_of(result):
    return [ARTICLES[url.rpartition("/")[2]].topics for url in result.ids]


def clusters_by_topic(result):
    found = {topic: set() for topic in NAME_STEMS}
    for topics, label in zip(topics_of(result), result.labels, strict=True):
        if len(topics) == 1:
            found[topics[0]].add(label)
    return found


def test_each_topic_is_one_cluster_that_is_named_after_it(result):
    assert (len(result.ids), len(result.clusters)) == (len(ARTICLES), len(NAME_STEMS))
    for topic, (label,) in clusters_by_topic(result).items():
        assert result.clusters[label].name.lower().startswith(NAME_STEMS[topic])


def test_the_media_of_an_article_between_topics_vote_for_both(result):
    labels = {topic: label for topic, (label,) in clusters_by_topic(result).items()}
    between = [(row, topics) for row, topics in enumerate(topics_of(result)) if len(topics) == 2]
    assert len(between) == 2
    for row, (seen, heard) in between:
        placed = result.assignments[row]
        assert (placed.votes["image"], placed.votes["audio"]) == (labels[seen], labels[heard])
        assert {placed.cluster, *placed.votes.values()} == {labels[seen], labels[heard]}


def test_all_four_media_are_used_and_the_logo_is_not(result):
    assert {medium: summary.objects for medium, summary in result.info.media.items()} == {
        "text": len(ARTICLES),
        "image": sum(article.has_picture for article in ARTICLES.values()),
        "audio": sum(article.has_sound or article.has_speech for article in ARTICLES.values()),
        "video": sum(article.has_video for article in ARTICLES.values()),
    }


def test_it_ends_with_named_pictures_and_a_search_for_a_spoken_word(folder):
    _, pictures, search = (folder / "printed").read_text(encoding="utf-8").lower().split("\n\n")
    for stems in NAME_STEMS.values():
        assert any(stem in pictures for stem in (*stems, "thrush"))
    (page,) = (it for it in ARTICLES.values() if it.has_speech and it.topics == ("birds",))
    assert not any("woodpecker" in it.text.lower() for it in ARTICLES.values())
    assert re.search(rf"/{page.slug}\.html .* at [\d.-]+ s: .*woodpecker", search)


def test_the_report_is_opened(folder):
    report = (folder / "mediakin-demo" / "report.html").resolve()
    assert (folder / "opened").read_text() == report.as_uri()
