"""The app's hits, in a real browser."""

from playwright.sync_api import expect

from tests.support.app import open_app as open_app
from tests.support.app import press, visit
from tests.support.browser import browser as browser
from tests.support.collections import topic_rows
from tests.support.documents import text_pdf
from tests.support.ingest import write_files
from tests.support.media import sound_bytes
from tests.support.speech import KEYWORDS, spoken

PLANTED = "Nobody had seen the <b>heron</b> since March."


def test_a_hit_shows_its_passage_and_page_or_that_it_is_weak(open_app, gateway, tmp_path):
    pages = [f"The committee met for the {n}th time." for n in range(4, 90)]
    pages[40] += f"\n{PLANTED}"
    files = {f"{row['id']}.txt": row["text"] for row in topic_rows(per_topic=3)}
    folder = write_files(tmp_path / "files", files | {"minutes.pdf": text_pdf(pages)})
    job = gateway.client.wait(gateway.client.submit(folder, k=3).id)
    with open_app(job.id) as page:
        visit(page, "Search")
        page.get_by_role("searchbox").fill(PLANTED)
        press(page, "Search")
        first = page.locator(".tile").first
        expect(first.locator("mark")).to_have_text(PLANTED)
        expect(first).to_contain_text("page 41")
        expect(page.locator(".verdict")).to_contain_text("1 object matches well")

        page.get_by_role("searchbox").fill("quantum chromodynamics")
        press(page, "Search")
        expect(page.locator(".verdict")).to_contain_text("Nothing matches well")
        expect(first).to_contain_text("Weak match")


def test_a_hit_in_speech_does_not_repeat_the_opening_that_is_its_heading(
    open_app, gateway, tmp_path
):
    files = {f"{topic}.wav": sound_bytes(spoken(topic)) for topic in ("birds", "trains")}
    files["long.txt"] = "Once upon a time " + "the tide came in over the harbour wall and " * 20
    job = gateway.client.wait(gateway.client.submit(write_files(tmp_path / "in", files), k=2).id)
    with open_app(job.id) as page:
        visit(page, "Search")
        for words, marks in ((KEYWORDS["birds"], 1), ("sea flooding", 0)):
            page.get_by_role("searchbox").fill(words)
            press(page, "Search")
            first = page.locator(".tile").first
            expect(first).to_contain_text(words if marks else "Once upon")
            expect(first.locator("mark")).to_have_count(marks)
            for tile in page.locator(".tile").all():
                opening = " ".join(tile.locator(".heading").inner_text().split()[:4])
                assert tile.inner_text().count(opening) == 1
