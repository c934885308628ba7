"""The articles as files: their media, and the tables that the tutorial uses."""

import csv
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

from mediakin.errors import MediakinError
from mediakin_services.demo.articles import Article, articles
from mediakin_services.demo.recordings import write_picture, write_sound, write_speech, write_video

# Kept out of the first table, so that there is something to add. That leaves each topic another
# size, and clusters are numbered by size, so every reader gets the ids that the tutorial shows.
_NEW_ARTICLES = {"baking": 1, "space": 1, "birds": 2, "trains": 3}
_FIRST_DAY = date(2024, 1, 6)


def write_media(folder: Path, article: Article) -> Iterator[tuple[str, str]]:
    """Yields the medium of each file that it has written, and its path from the folder."""
    (folder / "media").mkdir(parents=True, exist_ok=True)
    seen, heard = article.topics[0], article.topics[-1]
    stem = f"media/{article.slug}"
    if article.has_picture:
        write_picture(folder / f"{stem}.jpg", seen, article.title)
        yield "image", f"{stem}.jpg"
    if article.has_sound:
        write_sound(folder / f"{stem}.wav", heard, article.title)
        yield "audio", f"{stem}.wav"
    if article.has_speech:
        write_speech(folder / f"{stem}.opus", heard)
        yield "audio", f"{stem}.opus"
    if article.has_video:
        write_video(folder / f"{stem}.mp4", seen, article.text)
        yield "video", f"{stem}.mp4"


def write_tables(folder: Path) -> dict[Path, int]:
    """Write two manifests and their media. Returns the number of rows of each."""
    if folder.exists() and any(folder.iterdir()):
        raise MediakinError(f"{folder} already holds files. Name a new folder.")
    every, new = articles(), []
    for topic, count in _NEW_ARTICLES.items():
        new += [each for each in every if each.topics == (topic,) and not each.has_speech][-count:]
    earlier = [each for each in every if each not in new]
    rows = [_row(folder, article, week) for week, article in enumerate(earlier + new)]
    tables = {
        folder / "articles.csv": rows[: len(earlier)],
        folder / "new.csv": rows[len(earlier) :],
    }
    for path, part in tables.items():
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(part)
    return {path: len(part) for path, part in tables.items()}


def _row(folder: Path, article: Article, week: int) -> dict[str, object]:
    """Articles on space have the most readers, so that `explain` has something to find."""
    media = dict.fromkeys(("image", "audio", "video"), "") | dict(write_media(folder, article))
    fewest = 2000 if article.topics[0] == "space" else 100
    return {
        "id": article.slug,
        "title": article.title,
        "text": article.text,
        **media,
        "published": _FIRST_DAY + timedelta(weeks=week),
        "readers": fewest + Random(article.title).randrange(900),
    }
