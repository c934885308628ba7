"""The references stay true. `python -m tests.test_docs` writes the commands' help into the docs."""

import pkgutil
import re
from pathlib import Path

import click
import pytest

from mediakin.settings import PREFIX
from mediakin_services.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CLI_PAGE, HEADING = ROOT / "docs" / "cli.md", "## Commands\n"
SETTINGS = [
    "mediakin.settings:CacheSettings",
    "mediakin.settings:ProxySettings",
    "mediakin.settings:UnitSettings",
    "mediakin_services.jobs.settings:ServiceSettings",
    "mediakin_services.runtime.settings:RuntimeSettings",
]


def text_of(page):
    return page.read_text(encoding="utf-8")


def help_sections(group, parent):
    for name in sorted(group.commands):
        command = group.commands[name]
        context = click.Context(command, parent, name)
        title = context.command_path.replace(" DIR", "")
        yield f"\n### {title}\n\n```\n{command.get_help(context)}\n```\n"
        if isinstance(command, click.Group):
            yield from help_sections(command, context)


def reference():
    root = click.Context(cli, info_name="mediakin", terminal_width=100, help_option_names=[])
    return "".join(help_sections(cli, root))


def test_the_command_reference_is_the_real_help():
    assert text_of(CLI_PAGE).partition(HEADING)[2] == reference(), __doc__


def test_the_documented_settings_are_the_real_ones():
    real = {
        PREFIX + field.upper()
        for name in SETTINGS
        for field in pkgutil.resolve_name(name).__struct_fields__
    }
    rows = {
        name for page in PAGES for name in re.findall(r"(?m)^\| `(MEDIAKIN_\w+)`", text_of(page))
    }
    assert rows == real


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target).lower())
            assert anchor in {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_import_and_dotted_name_exists(page):
    for line in re.findall(r"(?m)^ *(from mediakin\S* import .*)", text_of(page)):
        exec(line)
    for name in re.findall(r"`(mediakin(?:\.\w+)+)[`(]", text_of(page)):
        if name != "mediakin.services":  # the group of entry points
            assert pkgutil.resolve_name(name)


def test_the_readme_lists_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"]({path})" not in text_of(PAGES[0])] == []


def test_the_readmes_figures_are_those_of_the_benchmarks():
    section = text_of(PAGES[0]).partition("## Figures")[2].partition("\n## ")[0]
    quoted, measured = (
        set(re.findall(r"\d+\.\d+", text))
        for text in (section, text_of(ROOT / "docs" / "benchmarks.md"))
    )
    assert quoted
    assert quoted - measured == set()


if __name__ == "__main__":
    introduction = text_of(CLI_PAGE).partition(HEADING)[0]
    CLI_PAGE.write_text(introduction + HEADING + reference(), encoding="utf-8")
