import json
import shutil

import pytest
from arro3.io import read_parquet

import mediakin
from mediakin.errors import MediakinError
from mediakin.search import exact, word_index
from tests.support.collections import mediakin_command, read_rows, write_manifest
from tests.support.shop import shop_rows

ROWS = shop_rows()
CHEAP_VEGA = ["brand = Vega", "price < 100"]
CHEAP_VEGA_IDS = [it["id"] for it in ROWS if it["brand"] == "Vega" and it["price"] < 100]


@pytest.mark.parametrize(
    "query", [{"text": "a recipe with garlic"}, {"text": "comet"}, {"like": "000"}]
)
def test_a_filtered_search_gives_the_best_of_those_that_pass(shop, query):
    passing = [hit for hit in shop.search(**query, n=100) if hit.id in CHEAP_VEGA_IDS]
    hits = shop.search(**query, n=5, where=CHEAP_VEGA)
    assert [(hit.id, hit.score) for hit in hits] == [(it.id, it.score) for it in passing[:5]]
    assert len(hits) == 5
    assert shop.search(**query, where="price < 0") == []


@pytest.mark.parametrize("singly", [0, 1000])
@pytest.mark.parametrize("text", ["in", '"in"'])
def test_a_common_word_is_found_past_the_rows_that_are_read_of_it(shop, monkeypatch, text, singly):
    monkeypatch.setattr(exact, "COMMON", 2)
    monkeypatch.setattr(word_index, "SOUGHT_SINGLY", singly)
    hits = shop.search(text, where="id in 036, 037, 038, 041")
    assert {hit.id for hit in hits if hit.matched} == {"037", "041"}


def test_every_export_holds_only_those_that_pass(shop, tmp_path):
    for name in ("a.csv", "a.jsonl", "a.parquet", "folders"):
        assert shop.export(tmp_path / name, where=CHEAP_VEGA).objects == len(CHEAP_VEGA_IDS)
        assert shop.export(tmp_path / f"empty-{name}", where="price < 0").objects == 0
    lines = (tmp_path / "a.jsonl").read_bytes().splitlines()
    assert [row["id"] for row in read_rows(tmp_path / "a.csv")] == CHEAP_VEGA_IDS
    assert [json.loads(line)["id"] for line in lines] == CHEAP_VEGA_IDS
    assert read_parquet(tmp_path / "a.parquet").read_all()["id"].to_pylist() == CHEAP_VEGA_IDS
    assert b"Acme" not in (tmp_path / "a.parquet").read_bytes()
    assert sorted(path.stem for path in tmp_path.glob("folders/*/*")) == CHEAP_VEGA_IDS

    with pytest.raises(MediakinError, match="no column 'cost'"):
        shop.export(tmp_path / "b.csv", where="cost < 3")
    assert not (tmp_path / "b.csv").exists()


def test_filters_follow_what_others_change(shop, tmp_path):
    held = mediakin.load(shutil.copytree(shop, tmp_path / "copy"))
    assert held.search("food", where="name = Mine") == []
    mediakin.load(held).move(["020", "040"], "Mine")
    found = held.search("food", where=["name = Mine", "confidence > 0.9"])
    assert {hit.id for hit in found} == {"020", "040"}

    more = write_manifest(tmp_path / "more.jsonl", [ROWS[1] | {"price": 5000}])
    mediakin.add(held, more, workers=1)
    assert [hit.id for hit in held.search("food", where="price > 1000")] == ["001"]
    assert held.where("brand = Acme").sum() == len(held.search("food", n=99, where="brand=Acme"))


def test_the_commands_filter(shop, tmp_path):
    where = [part for condition in CHEAP_VEGA for part in ("--where", condition)]
    found = mediakin_command("search", shop.store.folder, "--like", "000", "--json", *where)
    assert sorted(hit["id"] for hit in json.loads(found.stdout)) == CHEAP_VEGA_IDS
    written = mediakin_command("export", shop.store.folder, tmp_path / "a.csv", *where)
    assert "8 of 48 objects meet the conditions." in written.stdout
