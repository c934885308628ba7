import mediakin
from tests.support.collections import mediakin_command, topic_rows, write_manifest


def words(result):
    clusters = [*result.clusters, *(cluster for level in result.hierarchy for cluster in level)]
    return " ".join(word for it in clusters for word in (it.name, *it.terms)).lower()


def test_stop_words_hold_for_splits_and_additions_and_leave_typed_names_alone(tmp_path):
    rows, out = topic_rows(), tmp_path / "out"
    first, later = (write_manifest(tmp_path / f"{at}.jsonl", rows[at::2]) for at in range(2))
    stopped = ["--stop-word", "Onion", "--stop-word", "tomato sauce"]
    mediakin_command("run", first, "--out", out, "-k", 3, "--workers", 1, *stopped)
    result = mediakin.load(out)
    cooking, football = (int(result.labels[result.ids.index(name)]) for name in ("000", "012"))

    result = result.split(cooking).rename(football, "Striker")
    assert "bread" in words(result)
    assert not any(word in words(result) for word in ("onion", "tomato", "sauce"))

    result = mediakin.add(out, later, stop_words=["bread", "strikers"], workers=1)
    assert result.info.options.stop_words == ("Onion", "tomato sauce", "bread", "strikers")
    assert not any(word in words(result) for word in ("onion", "tomato", "bread"))
    assert "Striker" in [cluster.name for cluster in result.clusters]
