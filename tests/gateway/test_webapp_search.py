"""The app's hits, in a real browser."""

from playwright.sync_api import expect

from tests.support.app import open_app as open_app
from tests.support.app import press, visit
from tests.support.browser import browser as browser
from tests.support.collections import topic_rows
from tests.support.documents import text_pdf
from tests.support.ingest import write_files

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
