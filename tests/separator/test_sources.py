import gzip

import pytest

from mediakin.objects import TableRow
from mediakin.pipeline.job import Job, JobSpec
from mediakin.pipeline.plan import LIST
from mediakin.pipeline.task import run_unit
from mediakin.storage.store import Store
from mediakin.web.seeds import PageSeed, Seeds
from tests.support.ingest import write_files

A, B = "http://shop.invalid/a,1.jpg?size=2,3", "https://shop.invalid/b"
SITEMAP = b'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>'


@pytest.fixture
def seeds_of(tmp_path):
    """What the listing leaves to the crawler. Nothing is fetched."""

    def seeds_of(name, content):
        write_files(tmp_path, {name: content})
        job = Job.create(Store(tmp_path / "job"), JobSpec((str(tmp_path / name),)))
        run_unit(job.store, LIST)
        return Seeds.read(job.work)

    return seeds_of


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("urls.txt", f"# shop\n{A}\n\n {B} \n"),
        ("urls", f"{A}\r\n{B}".encode("utf-16")),
        ("urls.csv", f'"{A}"\n{B}\n'),
        ("urls.txt", f"URL\n{A}\n{B}\n"),
        ("items.csv", f"URL\n{A}\n{B}\n"),
    ],
)
def test_a_list_of_urls_gives_pages(seeds_of, name, content):
    assert seeds_of(name, content).pages == [PageSeed(A), PageSeed(B)]


def test_a_rows_url_is_a_page_only_when_the_row_has_nothing_else(seeds_of, tmp_path):
    seeds = seeds_of("items.csv", f"id,text,url,shelf\n1,,{B},top\n2,a mug,{B}/2,low\n")
    row = TableRow(*Job(Store(tmp_path / "job")).collection.schemas.keys())
    assert seeds.pages == [PageSeed(B, "1", fields={"url": B, "shelf": "top"}, table_row=row)]


@pytest.mark.parametrize("separator", [",", ", ", ";", " ", "|"])
def test_urls_in_a_media_cell_keep_their_commas(seeds_of, separator):
    assert seeds_of("items.csv", f'id,image_url\n1,"{A}{separator}{B}"\n').media == [A, B]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("sitemap.xml", SITEMAP, "sitemaps"),
        ("sitemap.xml.gz", gzip.compress(SITEMAP, mtime=0), "sitemaps"),
        ("crawl.warc.gz", gzip.compress(b"WARC/1.1\r\n", mtime=0), "warcs"),
        ("crawl", b"WARC/1.1\r\n", "warcs"),
        ("index.php", "<!DOCTYPE html><p>Words</p>", "saved"),
    ],
    ids=range(5),
)
def test_web_files_go_to_their_readers(seeds_of, name, content, kind):
    assert len(getattr(seeds_of(name, content), kind)) == 1
