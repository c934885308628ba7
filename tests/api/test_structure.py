"""What a whole run makes of collections whose structure is absent, hidden or twofold."""

import hashlib
import json
import random
import string

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import mediakin
from tests.support.collections import PHRASES, mediakin_command, picture
from tests.support.media import action_clip, scene


def test_random_words_are_said_to_have_no_structure(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(5000)]
    texts = [" ".join(rng.choices(words, k=12)) for _ in range(300)]
    manifest = tmp_path / "texts.jsonl"
    manifest.write_text("\n".join(json.dumps({"text": text}) for text in texts))
    printed = mediakin_command(
        "run", manifest, "--out", tmp_path / "out", "--preset", "fast"
    ).stdout
    assert "This collection has no clear structure" in printed
    assert " (weak)\n" in printed
    result = mediakin.load(tmp_path / "out")
    assert result.info.quality["mean_confidence"] < 0.6
    first, second = (cluster.id for cluster in result.clusters[:2])
    assert result.clusters[0].strength < 0.4
    assert result.merge([first, second]).clusters[0].strength is None


@pytest.mark.parametrize(
    "sidecar",
    [
        lambda rng: hashlib.md5(rng.randbytes(4)).hexdigest(),
        lambda rng: f"Camera: {rng.choice(['Canon EOS', 'Nikon D750'])}\nISO: {rng.randrange(900)}",
        lambda rng: "0 " + " ".join(f"{rng.random():.6f}" for _ in range(4)),
    ],
    ids=["checksum", "settings", "box"],
)
def test_what_programs_write_beside_pictures_is_not_followed(sidecar):
    rng, topics = random.Random(0), list(PHRASES) * 10
    rows = [{"image": picture(topic, at), "text": sidecar(rng)} for at, topic in enumerate(topics)]
    result = mediakin.run(rows, preset="fast")
    assert result.info.media["image"].weight == 1
    assert ari(topics, result.labels) == 1
    assert not any(cluster.is_weak for cluster in result.clusters)


@pytest.mark.parametrize(("scenes", "follows_action"), [(1, True), (2, False)])
def test_clips_go_by_their_action_where_they_look_alike(scenes, follows_action, tmp_path):
    backgrounds = (
        [picture(topic, 0).resize((160, 120)) for topic in PHRASES] if scenes > 1 else [scene()]
    )
    for at in range(24):
        (tmp_path / f"{at:02}.mp4").write_bytes(action_clip(at % 3, at, backgrounds[at % scenes]))
    result = mediakin.run(tmp_path, preset="fast")
    assert ari([at % (3 if follows_action else 2) for at in range(24)], result.labels) == 1
    assert ("motion" in result.info.media["video"].note) == follows_action


def test_a_level_that_is_nearly_as_good_is_named():
    rng, topics = np.random.default_rng(0), np.arange(540) % 9
    fields = rng.normal(size=(3, 64))[topics // 3]
    features = 0.55 * fields + rng.normal(size=(9, 64))[topics] + rng.normal(size=(540, 64))
    assert not any("as good" in note for note in mediakin.run(features).info.notes)
    result = mediakin.run(features, k=3)
    level = [len(clusters) for clusters in result.hierarchy].index(9)
    assert any(f"level {level} (9 clusters)" in note for note in result.info.notes)
