"""Previewing a refit, and applying it to the job that it refits."""

import pytest

from mediakin.client import GatewayError
from tests.support.collections import topic_rows, write_manifest


def clusters_by_id(client, job):
    return {it.id: it.cluster for it in client.objects(job).items}


def test_a_refit_does_what_its_preview_said_and_can_be_undone(gateway, tmp_path):
    client, manifest = gateway.client, write_manifest(tmp_path / "a.jsonl", topic_rows(per_topic=4))
    job = client.wait(client.submit(manifest, k=2).id).id
    before = clusters_by_id(client, job)
    asked = {"categories": ["Cooking", "Football", "Astronomy"], "only_categories": True, "k": None}
    first, second = (client.submit([], add_to=job, refit=True, **asked).id for _ in range(2))
    preview = client.preview(client.wait(first).id)
    assert {it.name for it in preview.after} == set(asked["categories"])
    assert preview.flows
    assert clusters_by_id(client, job) == before

    entry = client.apply(first)
    moved = {name: flow.target for flow in preview.flows for name in flow.ids}
    heirs = {it.succeeds: it.id for it in preview.after}
    kept = {name: heirs.get(cluster, cluster) for name, cluster in before.items()}
    assert clusters_by_id(client, job) == kept | moved
    assert len(moved) < len(before)
    assert first not in [it.id for it in client.jobs()]
    with pytest.raises(GatewayError, match="has changed since this refit began"):
        client.apply(client.wait(second).id)
    with pytest.raises(GatewayError, match="not a mere refit"):
        client.apply(job)

    gateway.post(f"/api/jobs/{job}/history/{entry.id}/undo").raise_for_status()
    assert clusters_by_id(client, job) == before
