import hashlib
import io

import numpy as np
import pytest

from mediakin.collection import Survey
from mediakin.encoders import catalogue
from mediakin.errors import MediakinError
from mediakin.objects import Item, MediaObject
from mediakin.options import Options
from mediakin.pipeline.job import Job, JobSpec
from mediakin.pipeline.task import run_unit
from mediakin.pipeline.units import Unit
from mediakin.storage.store import Store
from tests.support.media import image_bytes, scene
from tests.support.results import stored_shard


def fitted(folder, name, shards, *, isolate_items=False, **options):
    job = Job.create(Store(folder), JobSpec((), Options(**options)))
    counts = [
        stored_shard(job.collection, shard, [MediaObject("", "", (item,)) for item in items])
        for shard, items in enumerate(shards)
    ]
    medium = catalogue.describe(name).medium
    job.collection.write_survey(Survey(tuple(counts), "en", {medium: name}))
    run_unit(job.store, Unit(medium, "fit_encoder"), isolate_items=isolate_items)
    return catalogue.load(name, job.collection)


def texts(*words):
    return [Item("text", "", digest=word, text=word) for word in words]


def picture_at(path, content):
    return Item("image", "", hashlib.sha256(content).hexdigest(), path=str(path))


def test_the_sample_is_bounded_and_ignores_order_and_copies(tmp_path, monkeypatch):
    monkeypatch.setattr("mediakin.pipeline.fitting.SAMPLED_ITEMS", 3)
    shards = [texts("fox", "bat", "dog"), [], texts("cat", "bat", "ant", "ant")]
    vocabulary = fitted(tmp_path, "tfidf", shards).vocabulary
    assert vocabulary.terms == ("ant", "bat", "cat")
    assert vocabulary.idf[:3] == pytest.approx(1 + np.log(2))


def test_a_fit_is_cached_only_if_all_could_be_read(tmp_path):
    file, content = tmp_path / "scene.png", image_bytes(scene())

    def words(name, **settings):
        shards = [[picture_at(file, content)]]
        encoder = fitted(tmp_path / name, "classic-image", shards, **settings)
        assert np.isfinite(encoder.encode(io.BytesIO(content)).vectors).all()
        return len(encoder.codebook.words)

    assert words("missing") == 1
    file.write_bytes(image_bytes(scene(1)))
    assert words("changed") == 1
    file.write_bytes(content)
    learnt = words("present", isolate_items=True)
    assert learnt > 1
    file.unlink()
    assert words("cached") == learnt
    assert words("uncached", cache=False) == 1


def test_a_fitted_encoder_needs_its_collection():
    with pytest.raises(MediakinError, match="fitted on a collection"):
        catalogue.load("tfidf")
