"""A result written directly, for shapes and sizes that would take too long to cluster."""

from collections import Counter

import numpy as np

from mediakin.api.result import Result
from mediakin.collection import SHARD_OBJECTS, Collection, Survey
from mediakin.collection.features import write_batch
from mediakin.encoders.base import Encoded
from mediakin.explorer.layout import lay_out, write_layout
from mediakin.objects import Item, MediaObject, Skipped
from mediakin.options import Options
from mediakin.result.model import Findings, Model
from mediakin.result.placement import Placement
from mediakin.result.records import Cluster, MediumSummary, RunInfo
from mediakin.result.tables import write_assignments, write_skipped
from mediakin.storage.arrayfile import write_array
from mediakin.storage.store import Store


def stored_shard(collection, shard, objects):
    """Write the shard, and give its entry for the survey."""
    collection.write_shard(shard, objects)
    return {"objects": len(objects), **Counter(it.medium for each in objects for it in each.items)}


def stored_collection(folder, objects, thumbnail):
    """`thumbnail(slot, position)` gives a picture's or video's JPEG, or None to skip the item."""
    collection = Collection(Store(folder))
    shards = [
        stored_shard(collection, shard, objects[start : start + SHARD_OBJECTS])
        for shard, start in enumerate(range(0, len(objects), SHARD_OBJECTS))
    ]
    collection.write_survey(Survey(tuple(shards), "en", {}))
    part = np.ones((1, 2), np.float32)
    for medium in ("image", "video"):
        for name in collection.batches(medium):
            places = [(slot, position) for slot, position, *_ in collection.batch(medium, name)]
            items = {at: Encoded(part, part, jpeg) for at in places if (jpeg := thumbnail(*at))}
            write_batch(collection, medium, name, items)
    return collection


def made_up_result(
    folder, memberships, jpeg, *, text="Some words", skipped=0, outliers=(), fields=(), **found
):
    """Objects with a text and a picture. The later the row, the more typical the object.

    `fields` are the cells of each.
    `found` may give the fields `disagreement` and `originals` of the findings.
    """
    count, k = memberships.shape
    items = (Item("text", "a.txt", "1", text=text), Item("image", "/private/holiday/a.jpg", "2"))
    objects = [
        MediaObject(
            f"object {row}",
            f"/private/holiday/{row}.txt",
            items,
            fields=fields[row] if fields else {},
        )
        for row in range(count)
    ]
    collection = stored_collection(folder, objects, lambda *_: jpeg)
    store, labels = Store(folder), memberships.argmax(axis=1)
    clusters = []
    for index in range(k):
        rows = np.flatnonzero(labels == index)
        exemplars = tuple(objects[row].id for row in rows[:2])
        clusters.append(Cluster(index, f"Topic {index}", len(rows), (f"term{index}",), exemplars))
    votes = {"text": labels, "image": labels}
    rows = np.arange(count)
    findings = Findings(
        votes,
        np.array(found.get("disagreement", rows * 0.0)),
        np.array(found.get("originals", rows)),
    )
    Model(collection).write("findings", findings)
    placement = Placement(
        rows, memberships, np.linspace(0, 1, count), np.isin(rows, outliers), findings
    )
    write_array(collection.store, "slots.npy", placement.slots)
    write_array(store, "memberships.npy", memberships)
    store.write_json("clusters.json", clusters)
    store.write_json("hierarchy.json", [clusters])
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(k, 16))[labels] + rng.normal(size=(count, 16)) / 3).astype("f4")
    write_array(collection.store, "points.npy", points)
    write_layout(collection, lay_out(points, [labels], 0))
    write_assignments(store, collection, placement, clusters)
    write_skipped(
        store,
        [Skipped(str(number), "/private/holiday/b.jpg", "broken") for number in range(skipped)],
    )
    summary = MediumSummary("encoder", "model", 0.5, "counted in full", 1.0, {}, count, 1.0)
    info = RunInfo(
        mediakin_version="0",
        sources=("/private/holiday/objects.jsonl",),
        options=Options(),
        objects=count,
        clusters=k,
        skipped=skipped,
        language="en",
        media=dict.fromkeys(votes, summary),
        quality={},
        items_encoded=0,
        items_from_cache=0,
        seconds={},
    )
    store.write_json("run.json", info)
    return Result(store)


def crisp_memberships(labels):
    return np.eye(max(labels) + 1, dtype=np.float32)[labels]
