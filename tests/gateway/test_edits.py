import pytest

import mediakin


@pytest.fixture(scope="module")
def job(gateway, manifest):
    """Of its own, since these tests change it."""
    return gateway.client.wait(gateway.client.submit(f"server:{manifest}", k=3).id).id


def names(gateway, job):
    return [cluster["name"] for cluster in gateway.get(f"/api/jobs/{job}/clusters").json()["items"]]


def test_an_edit_shows_in_every_answer_until_it_is_undone(gateway, job):
    before = names(gateway, job)
    edit = {"kind": "move", "objects": ["000"], "name": "Odd"}
    assert gateway.post(f"/api/jobs/{job}/edits", json=edit).json()[-1]["name"] == "Odd"
    assert names(gateway, job) == [*before, "Odd"]
    assert ",Odd," in gateway.get(f"/api/jobs/{job}/export/csv").text
    assert gateway.get(f"/api/jobs/{job}/explorer/overview").json()["clusters"][-1]["name"] == "Odd"
    assert gateway.post(f"/api/jobs/{job}/undo").ok
    assert names(gateway, job) == before


def test_each_client_undoes_and_redoes_its_own_entry(gateway, job):
    route, before = f"/api/jobs/{job}", names(gateway, job)
    ours, theirs = (
        gateway.post(f"{route}/edits", json={"kind": "rename", "cluster": at, "name": name})
        for at, name in enumerate(["Ours", "Theirs"])
    )
    labelled = gateway.http.patch(f"{gateway.url}{route}/labels", json={"000": "x"})
    entries = [int(it.headers["Mediakin-History-Entry"]) for it in (ours, theirs, labelled)]

    undone = gateway.post(f"{route}/history/{entries[0]}/undo").json()

    assert (undone["description"], undone["undone"]) == (f"Rename {before[0]!r} to 'Ours'", True)
    assert names(gateway, job)[:2] == [before[0], "Theirs"]
    listed = gateway.get(f"{route}/history?limit=3").json()["items"]
    assert [(it["id"], it["kind"]) for it in listed[::-1]] == list(
        zip(entries, ["rename", "rename", "labels"], strict=True)
    )
    assert gateway.post(f"{route}/history/{entries[0]}/redo").ok
    assert names(gateway, job)[:2] == ["Ours", "Theirs"]
    for entry in entries:
        assert gateway.post(f"{route}/history/{entry}/undo").ok
    assert (names(gateway, job), gateway.get(f"{route}/labels").json()) == (before, {})


def test_an_edit_by_another_process_is_noticed(gateway, job):
    before = gateway.get(f"/api/jobs/{job}/explorer/overview").json()["clusters"][0]["name"]
    result = mediakin.load(gateway.store / "jobs" / job / "result").rename(0, "Elsewhere")
    after = gateway.get(f"/api/jobs/{job}/explorer/overview").json()["clusters"][0]["name"]
    assert after == names(gateway, job)[0] == "Elsewhere"
    result.undo()
    assert names(gateway, job)[0] == before


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("edits", {"kind": "rename", "cluster": 99, "name": "x"}, "no cluster 99"),
        ("edits", {"kind": "paint"}, "paint"),
        ("undo", None, "nothing to undo"),
        ("history/99/undo", None, "no entry 99"),
    ],
)
def test_an_impossible_edit_is_refused_with_its_cause(gateway, job, route, body, cause):
    answer = gateway.post(f"/api/jobs/{job}/{route}", json=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)
