"""The demo's articles, and which media each one has."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from random import Random


@dataclass(frozen=True)
class Article:
    slug: str  # reveals nothing of the topic
    topics: tuple[str, ...]  # two, for an article that lies between them
    title: str
    text: str
    has_picture: bool
    has_sound: bool
    has_speech: bool
    has_video: bool


def articles() -> list[Article]:
    """Always the same ones, in an order that mixes the topics."""
    source = (files("mediakin_services.demo") / "articles.toml").read_text(encoding="utf-8")
    entries = [
        (tuple(topics.split("+")), rank, title, text)
        for topics, texts in tomllib.loads(source).items()
        for rank, (title, text) in enumerate(texts.items())
    ]
    Random(0).shuffle(entries)
    return [
        Article(
            slug=f"{number:02}",
            topics=topics,
            title=title,
            text=text,
            has_picture=rank not in (5, 11),
            has_sound=rank % 3 == 0,
            has_speech=rank == 2,
            has_video=rank in (1, 5),
        )
        for number, (topics, rank, title, text) in enumerate(entries, 1)
    ]
