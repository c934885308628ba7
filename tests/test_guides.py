"""The tutorial and the guides are followed as a reader would, on files that are made here.

A block of `sh` or `python` is run. A block of `text` shows lines that the block before it prints.
"""

import inspect
import mailbox
import re
import shlex
from email.message import EmailMessage
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image

import mediakin
from mediakin_services.cli.main import cli
from mediakin_services.demo.recordings import write_picture, write_sound, write_speech
from tests.support.collections import read_rows, topic_rows
from tests.support.documents import text_pdf
from tests.support.gateway import Gateway
from tests.support.office import docx, paragraph
from tests.support.shop import MISFILED, shop_rows
from tests.support.site import Site, page
from tests.support.speech import KEYWORDS

ROOT = Path(__file__).parents[1]
TUTORIAL, GUIDES = ROOT / "docs" / "tutorial.md", ROOT / "docs" / "guides"
SERVERS = {"view", "serve", "up"}  # they stay up, so they are only parsed


def blocks(path, replaced=()):
    text = path.read_text(encoding="utf-8")
    for placeholder, value in dict(replaced).items():
        text = text.replace(placeholder, value)
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text)


def parse(arguments):
    name, *rest = arguments
    cli.commands[name].make_context(name, rest)


def masked(text):
    """Scores, times and shares differ a little between processors."""
    return re.sub(r"\d+\.\d+|\d+%", "#", text)


class Reader:
    """Keeps what each command printed, by the command, and the variables of the Python blocks."""

    def __init__(self, monkeypatch, capsys):
        self.monkeypatch, self.capsys = monkeypatch, capsys
        self.printed, self.variables = {}, {}

    def follow(self, path, replaced=()):
        last = ""
        for language, block in blocks(path, replaced):
            if language == "sh":
                last = "".join(self.enter(line) for line in block.splitlines())
            elif language == "python":
                exec(block, self.variables)
                last = self.capsys.readouterr().out
            elif language == "text":
                for line in block.splitlines():
                    assert masked(line) in masked(last)
            else:
                assert language == "csv"

    def enter(self, line):
        program, *arguments = shlex.split(line)
        if program == "export":
            self.monkeypatch.setenv(*arguments[0].split("="))
            return ""
        assert program == "mediakin"
        if arguments[0] in SERVERS:
            parse(arguments)
            return ""
        done = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        self.printed[line] = done.stdout
        return done.stdout

    def saw(self, words):
        (output,) = (output for line, output in self.printed.items() if words in line)
        return output

    def found(self, words):
        return re.findall(r"(?m)^ *-?\d+\.\d+  (\S+)", self.saw(words))


@pytest.fixture
def reader(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # On inputs this small, a second worker only repeats the imports and the loading of models.
    monkeypatch.setattr("mediakin.cores.core_count", lambda: 1)
    return Reader(monkeypatch, capsys)


@pytest.fixture
def products(reader):
    """Only the cooking things are by Acme."""
    table = pd.DataFrame(shop_rows()).rename(columns={"text": "description", "topic": "category"})
    table.to_csv("products.csv", index=False)
    return table.set_index("id")


def stems(folder, pattern="*"):
    """Of the files in each subfolder."""
    return {each.name: {file.stem for file in each.glob(pattern)} for each in folder.iterdir()}


def test_the_tutorial(reader):
    reader.follow(TUTORIAL)
    rows = {row["id"]: row for row in read_rows(Path("clusters.csv"))}
    assert len(rows) == 62
    assert "signal box" in rows["02"]["title"]
    assert "woodpecker" not in Path("almanac/articles.csv").read_text(encoding="utf-8")
    assert [rows[hit]["name"] for hit in reader.found("steam engine")] == ["Travel"] * 3
    assert [rows[hit]["name"] for hit in reader.found("62.jpg")] == ["Baking"] * 3
    assert stems(Path("sorted"), "*.txt")["1 Baking"] == {
        id for id, row in rows.items() if row["name"] == "Baking"
    }


def test_the_tutorials_files_replace_none_of_the_readers(tmp_path):
    (tmp_path / "articles.csv").write_text("mine")
    with pytest.raises(mediakin.MediakinError, match="already holds files"):
        cli(["demo", "--files", str(tmp_path)], standalone_mode=False)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_photos(reader):
    Path("photos").mkdir()
    names = {topic: {f"{topic}{n}" for n in range(4)} for topic in ("baking", "sailing")}
    for topic, month in ("baking", 9), ("sailing", 8):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = (
            f"2024:0{month}:20 12:00:00"
        )
        for name in names[topic]:
            write_picture(path := Path("photos", f"{name}.jpg"), topic, name)
            Image.open(path).copy().save(path, exif=exif)
    reader.follow(GUIDES / "photos.md")
    assert len(names["baking"].intersection(reader.found("birthday cake"))) == 3
    albums = stems(Path("sorted"))
    assert sorted(albums.values(), key=min) == list(names.values())
    assert [files for album, files in albums.items() if "cake" in album] == [names["baking"]]
    assert list(stems(Path("summer")).values()) == [names["sailing"]]


def test_a_shop(reader, products):
    reader.follow(GUIDES / "shop.md")
    assert "brand is Acme" in reader.saw("explain")
    assert re.search(rf"{MISFILED} .*football.*cooking", reader.saw("crosstab"))
    hits = products.loc[reader.found("frying pan")]
    assert hits.brand.iloc[0] == "Acme"
    assert hits.price.max() < 50
    exported = [row["id"] for row in read_rows(Path("acme.csv"))]
    assert exported == list(products.index[products.brand == "Acme"])
    assert f"{len(products)} unchanged" in reader.saw("--sync")


def test_recordings(reader):
    Path("recordings").mkdir()
    for topic in KEYWORDS:
        write_speech(Path("recordings", f"{topic}.opus"), topic)
    write_sound(Path("recordings", "engine.wav"), "trains", "one")
    write_sound(Path("whistle.wav"), "trains", "another")
    reader.follow(GUIDES / "recordings.md")
    assert "Speech was transcribed in 5 of 6 recordings" in reader.saw("run")
    assert reader.found("whistle.wav")[0] == "engine"


def test_documents(reader):
    Path("office").mkdir()
    Path("office/lease.pdf").write_bytes(
        text_pdf(["The tenant rents the flat upstairs.", "The notice period is three months."])
    )
    inbox = mailbox.mbox("inbox.mbox")
    for row in topic_rows(per_topic=2):
        Path("office", f"{row['id']}.docx").write_bytes(docx(paragraph(row["text"])))
        message = EmailMessage()
        message["From"] = "Ann <ann@example.org>" if row["topic"] == "cooking" else "bo@example.org"
        message["Subject"] = f"On {row['topic']}"
        message.set_content(row["text"])
        inbox.add(message)
    inbox.close()
    reader.follow(GUIDES / "documents.md")
    assert "13 objects" in reader.saw("run")
    assert [row["title"] for row in read_rows(Path("from-ann.csv"))] == ["On cooking"] * 2


def test_a_site(reader):
    pages = {f"/{row['id']}": page(row["text"]) for row in topic_rows(per_topic=2)}
    with Site(pages | {"/": page("Home", links=[*pages, "/gone"])}) as site:
        reader.follow(GUIDES / "site.md", {"https://example.org": site.url})
    crawled = {row["id"].removeprefix(site.url) for row in read_rows(Path("pages.csv"))}
    assert crawled == {"/", *pages}
    (broken,) = read_rows(Path("site/skipped.csv"))
    assert f"404 Not Found (linked from {site.url}/)" in broken["reason"]


def test_a_notebook(reader, products):
    reader.follow(GUIDES / "notebook.md")
    frame, hits = reader.variables["df"], reader.variables["hits"]
    assert frame[frame.price >= 500].cluster.unique().tolist() == [
        reader.variables["prices"].idxmax()
    ]
    assert products.brand[hits[0].id] == "Acme"
    saved = mediakin.load("shop")
    assert (list(saved.ids), saved.clusters[0].name) == (list(products.index), "Best sellers")


def test_a_team(reader, products, tmp_path):
    with Gateway(tmp_path / "server", arguments=("--workers", "1")) as gateway:
        replaced = {"https://mediakin.example.org": gateway.url, "=TOKEN": f"={gateway.token}"}
        reader.follow(GUIDES / "team.md", replaced)
    assert reader.variables["job"].name == "Spring range"
    assert [row["id"] for row in read_rows(Path("clusters.csv"))] == list(products.index)
    assert list(mediakin.load("shop").ids) == list(products.index)


@pytest.mark.parametrize("guide", sorted(GUIDES.glob("*.md")), ids=lambda guide: guide.stem)
def test_the_options_that_a_guide_lists_exist(guide):
    table = guide.read_text(encoding="utf-8").partition(" that matter\n")[2]
    listed = re.findall(r"`([^`]+)`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", table)))
    assert listed
    for option in listed:
        if option.startswith("-"):
            words = shlex.split(option)
            parse(["run", "source", "--out", "out", *words, *["value"] * (len(words) == 1)])
        elif option.startswith("MEDIAKIN_"):
            assert f"| `{option}` |" in (ROOT / "docs" / "gateway.md").read_text(encoding="utf-8")
        else:
            assert option.partition("=")[0] in inspect.signature(mediakin.run).parameters


def test_the_readmes_commands_parse():
    lines = [line for _, block in blocks(ROOT / "README.md") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("mediakin ")]
    assert commands
    for command in commands:
        parse(command[1:])
