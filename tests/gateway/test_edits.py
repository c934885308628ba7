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
    assert gateway.get(f"/api/jobs/{job}/explorer/overview").json()["edits"] == 1
    assert gateway.post(f"/api/jobs/{job}/undo").ok
    assert names(gateway, job) == before


def test_only_edits_at_the_level_shown_are_offered_for_undoing(gateway, manifest):
    job = gateway.client.wait(gateway.client.submit(f"server:{manifest}", k=6).id).id
    route = f"/api/jobs/{job}"
    overview = gateway.get(f"{route}/explorer/overview").json()
    shown = overview["level"]
    other = next(level for level in range(len(overview["levels"])) if level != shown)
    assert gateway.post(f"{route}/edits", json={"kind": "rename", "cluster": 0, "name": "x"}).ok
    result = mediakin.load(gateway.store / "jobs" / job / "result")
    for level, edits in ((other, 0), (shown, 1)):
        result = result.take_level(level)
        assert gateway.get(f"{route}/explorer/overview").json()["edits"] == edits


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
        ("undo", None, "no edit to undo"),
    ],
)
def test_an_impossible_edit_is_refused_with_its_cause(gateway, job, route, body, cause):
    answer = gateway.post(f"/api/jobs/{job}/{route}", json=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)
