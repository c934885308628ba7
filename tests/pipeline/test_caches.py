"""Whatever has happened to the caches, a run gives what a clean one does."""

import shutil

import pytest

import mediakin
from tests.support.collections import mediakin_command, picture, read_rows
from tests.support.faults import damage_entries, replace_on_opening, truncate_entries
from tests.support.media import sound_bytes, tone


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAKIN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    for seed, topic in enumerate(["cooking", "football"] * 3):
        picture(topic, seed).save(tmp_path / "photos" / f"{seed}.png")
    return tmp_path / "photos"


def arrays(photos, out, **options):
    mediakin.run(photos, out, k=2, preset="classic", workers=1, **options)
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*.np[yz]")}


def test_damaged_features_and_fitted_encoders_are_made_again(photos, cache, tmp_path):
    clean = arrays(photos, tmp_path / "clean")
    assert clean
    for damage in (damage_entries, truncate_entries):
        damage(cache / "features.sqlite")
        damage(cache / "fitted.sqlite")
        assert arrays(photos, tmp_path / damage.__name__) == clean


@pytest.mark.parametrize("reader", ["_read_item", "_encode_item"])
def test_a_file_that_changes_after_listing_is_skipped_and_leaves_nothing_in_the_cache(
    photos, tmp_path, reader
):
    shutil.copyfile(photos / "5.png", photos / "4-copy.png")
    picture("astronomy", 0).save(tmp_path / "other.png")
    env = replace_on_opening("5.png", tmp_path / "other.png", tmp_path / "fault", within=reader)
    options = ["--preset", "classic", "-k", 2, "--workers", 1]
    done = mediakin_command("run", photos, "--out", tmp_path / "raced", *options, env=env)
    assert done.returncode == 0, done.stderr
    skipped = read_rows(tmp_path / "raced" / "skipped.csv")
    assert all(row["source"].endswith("5.png") for row in skipped)
    assert "changed during the run" in skipped[0]["reason"]
    assert "changed during the run" in done.stdout + done.stderr
    assert len(read_rows(tmp_path / "raced" / "assignments.csv")) == 6

    shutil.copyfile(photos / "4-copy.png", photos / "5.png")
    assert arrays(photos, tmp_path / "next") == arrays(photos, tmp_path / "clean", cache=False)


def test_a_recording_that_changes_after_encoding_gets_no_clip_of_the_other_sound(tmp_path):
    (tmp_path / "in").mkdir()
    for name, hertz in {"in/a": 200, "in/b": 210, "in/c": 900, "in/d": 910, "other": 50}.items():
        (tmp_path / f"{name}.wav").write_bytes(sound_bytes(tone(hertz)))
    env = replace_on_opening("d.wav", tmp_path / "other.wav", tmp_path / "fault", within="_cut")
    options = ["--preset", "classic", "-k", 2, "--workers", 1]
    done = mediakin_command("run", tmp_path / "in", "--out", tmp_path / "out", *options, env=env)
    assert done.returncode == 0, done.stderr
    assert len(list((tmp_path / "out").glob("**/clips/*"))) == 3
