"""When a loss is large, and how the command line and Python tell of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mediakin
from mediakin.media.fonts import NO_FONT
from mediakin.objects import Skipped
from mediakin.options import Options
from mediakin.result.losses import loss_so_far, result_loss
from mediakin.result.records import Addition, MediumSummary, RunInfo
from tests.support.collections import mediakin_command, picture, topic_rows, write_manifest
from tests.support.site import Reply, Site, crawl, page

MISSING = "was not found"


def info(sources=("/shop",), additions=(), **kept):
    media = {name: MediumSummary("", "", 1, "", 1, {}, count) for name, count in kept.items()}
    return RunInfo(
        mediakin_version="0",
        sources=sources,
        options=Options(),
        additions=additions,
        skipped=0,
        language="en",
        media=media,
        quality={},
        items_encoded=0,
        items_from_cache=0,
        seconds={},
    )


def missing(count, name="/shop/{}.jpg", reason=MISSING):
    return [Skipped(str(at), name.format(at), reason.format(at)) for at in range(count)]


def addition(added, skipped):
    return (Addition(("/more",), added, 0, 0, refitted=False, skipped=skipped),)


@pytest.mark.parametrize(
    ("run", "skipped", "warning"),
    [
        (info(text=1000, image=990), missing(10), None),
        (info(text=1000), missing(1), None),
        (info(image=20), missing(20, "/signs/{}.svg", NO_FONT), None),
        (info(text=100), missing(100, "/shop/logo.png"), None),
        (info(text=10), missing(90, "http://a.test/{}", "is the same page as {}"), None),
        (info(("/shop/0.jpg", "/shop/1.jpg"), image=50), missing(1), None),
        (info(additions=addition(50, 1), text=1000), missing(1), None),
        (info(text=10_000), missing(140), "All 140 pictures are missing"),
        (info(text=10_000, image=200), missing(140), "140 pictures are missing"),
        (info(text=11), missing(34, "http://a.test/{}"), "A large part of the input is missing"),
        (
            info(("/shop", "upload:old/b.zip"), text=1000),
            [Skipped("", "upload:old/b.zip", "is damaged")],
            "The source b.zip could not be read: is damaged",
        ),
        (
            info(additions=addition(2, 3), text=10_000),
            missing(4, "/shop/{}") + missing(3, "/more/{}", "is empty"),
            "The last addition took in 2 and skipped 3: is empty",
        ),
    ],
)
def test_what_counts_as_large(run, skipped, warning):
    assert result_loss(run, skipped).warning == warning


def test_reasons_that_differ_only_in_a_name_are_one_cause():
    skipped = missing(2) + missing(3, reason="repeats the id of /shop/{}.png")
    summary = "5 inputs skipped, 3 of them for this reason: repeats the id of another"
    assert result_loss(info(text=1000), skipped).summary == summary


@given(st.lists(st.builds(Skipped), min_size=1), st.lists(st.text()), st.integers(1, 100))
def test_any_loss_has_its_count_and_cause(skipped, sources, kept):
    loss = result_loss(info(tuple(sources), text=kept), skipped)
    assert loss.skipped == len(skipped)
    assert loss.summary.startswith(f"{len(skipped)} input")
    assert loss.summary.endswith(loss.cause)


def test_a_start_page_is_a_lost_source_only_if_the_crawl_ended_there(tmp_path):
    unindexed = page("Start", links=["/a"], head='<meta name="robots" content="noindex">')
    with Site({"/": unindexed, "/a": page("A")}) as alive, Site({"/": Reply(status=410)}) as dead:
        skipped = crawl(tmp_path, alive, dead).skipped
    assert len(skipped) == 2
    warning = loss_so_far([alive.url, dead.url], skipped).warning
    assert warning.startswith(f"The source {dead.url}/ could not be read")


def test_the_command_line_and_python_begin_with_a_large_loss(tmp_path):
    rows = [row | {"images": [f"{row['id']}.png"]} for row in topic_rows(per_topic=4)]
    out, manifest = tmp_path / "out", write_manifest(tmp_path / "items.jsonl", rows)
    ran = mediakin_command("run", manifest, "--out", out, "-k", "3")
    assert ran.stdout.startswith("Warning: All 12 pictures are missing\n12 objects")
    assert f"12 inputs skipped: see {out / 'skipped.csv'}\n          12  {MISSING}" in ran.stdout
    assert repr(mediakin.load(out)) == (
        "<Result: All 12 pictures are missing; 12 objects in 3 clusters; "
        f"12 inputs skipped: {MISSING} (see .skipped)>"
    )

    picture("cooking", 0).save(tmp_path / "new.png")
    added = mediakin_command("add", out, tmp_path / "new.png")
    assert added.stdout.startswith("Warning: The last addition added nothing: has only media")
