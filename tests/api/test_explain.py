import json
import shutil

import msgspec
import pytest
from playwright.sync_api import expect

import mediakin
from mediakin.errors import MediakinError
from tests.support.browser import browser, watched_page  # noqa: F401
from tests.support.collections import mediakin_command, write_manifest
from tests.support.shop import MISFILED, shop_rows


def of_object(result, name, *columns):
    label = result.labels[result.ids.index(name)]
    return next(it for it in result.explain(columns).clusters if it.id == label)


def test_each_cluster_shows_what_was_planted_and_no_more(shop):
    assert [it.value for it in of_object(shop, "000", "brand").traits] == ["Acme"]
    [dear] = of_object(shop, "016", "price").traits
    assert int(dear.low) >= 500
    assert shop.where(*dear.where).sum() == dear.count
    assert [it.kind for it in of_object(shop, "032").trends] == ["new"]
    assert "lot" not in {it.column for each in shop.explain().clusters for it in each.traits}
    with pytest.raises(MediakinError, match=r"no column 'cost', only id, .*, topic, brand"):
        shop.explain("cost")


def test_a_cross_table_counts_every_object_and_names_the_misfiled(shop):
    table = shop.crosstab("topic")
    assert {"cooking": 15, "football": 1} in [row.counts for row in table.clusters]
    assert table.totals == {"football": 17, "astronomy": 16, "cooking": 15}
    assert [(it.id, it.suggested) for it in table.misfiled] == [(MISFILED, "cooking")]


def test_explanations_follow_edits_levels_and_additions(shop, tmp_path):
    held = mediakin.load(shutil.copytree(shop, tmp_path / "copy"))
    held.explain()
    vega = [it["id"] for it in shop_rows() if it["brand"] == "Vega"]
    mediakin.load(held).move(vega, "Mine")
    mine = next(it for it in held.explain("brand").clusters if it.name == "Mine")
    assert [(it.value, it.count) for it in mine.traits] == [("Vega", 16)]

    row = {"id": "new", "text": "Boil the pasta and season the soup.", "brand": "Acme"}
    added = mediakin.add(held.undo(), write_manifest(tmp_path / "a.jsonl", [row]), workers=1)
    assert of_object(added, "new", "brand").traits[0].count == 17
    for level in range(len(added.hierarchy)):
        clusters = mediakin.load(held).take_level(level).clusters
        assert [it.id for it in held.explain().clusters] == [it.id for it in clusters]


def test_the_report_explains_only_by_the_columns_that_were_asked_for(shop, browser):  # noqa: F811
    report = shop.store.read("report.html").decode()
    dear = of_object(shop, "016", "price")
    address = (shop.store.folder / "report.html").as_uri() + f"#cluster/{dear.id}"
    with watched_page(browser, address) as page:
        expect(page.locator(".traits li")).to_have_text([str(dear.traits[0])])
    assert "Acme" not in report
    assert "2024-1" not in report


def test_the_commands_explain(shop):
    folder = shop.store.folder
    printed = mediakin_command("explain", folder).stdout
    assert "brand is Acme: 100%, and 0% elsewhere" in printed
    assert "listed by month: 2024-01 ·········" in printed
    assert f"{MISFILED}  has football" in mediakin_command("crosstab", folder, "topic").stdout
    as_json = mediakin_command("explain", folder, "--column", "listed", "--json").stdout
    assert json.loads(as_json) == json.loads(msgspec.json.encode(shop.explain("listed")))
