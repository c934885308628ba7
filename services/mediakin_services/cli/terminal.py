"""Printing ids, names and texts, which come from the user's sources and may hold anything."""

import click

_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and Indian scripts


def plain(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return "".join(it if it.isprintable() or it in _JOINERS else " " for it in text)


def print_line(text: str, *, err: bool = False) -> None:
    click.echo(plain(text), err=err)
