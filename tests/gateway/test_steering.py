import pytest

from tests.support.collections import topic_rows


def test_categories_and_labels_steer_a_job_and_its_refit(gateway, tmp_path):
    client = gateway.client
    job = client.submit(topic_rows(), categories=["Cooking"], labels={"012": "Sport"}, k=3).id
    client.wait(job)
    assert client.classification(job).labels == {"012": "Sport"}
    assert client.objects(job, where="label = Sport").total == 12
    whole = client.whole_object(job, "000")
    assert (whole.label, whole.label_source) == ("Cooking", "predicted")

    client.wait(client.classification(job).train(label_column="topic").id)
    more = [{"id": "new", "text": "A comet passes the planet."}]
    added = client.wait(client.submit(more, add_to=job).id).id
    assert [(it.id, it.label) for it in client.classification(added).predictions] == [
        ("new", "astronomy")
    ]
    refit = client.submit([], add_to=added, refit=True, categories=["Astronomy"]).id
    result = client.download(client.wait(refit).id, tmp_path / "out")
    sizes = {it.name: it.size for it in result.clusters}
    assert sizes == {"Astronomy": 13, "cooking": 12, "football": 12}


@pytest.mark.parametrize("field", [{"labels": "labels.csv"}, {"categories": [1]}])
def test_a_wrong_field_is_refused(gateway, manifest, field):
    answer = gateway.post("/api/jobs", json={"sources": [str(manifest)], **field})
    assert answer.status_code == 422
    assert next(iter(field)) in answer.json()["detail"]
