import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from mediakin.explorer.exploration import Exploration
from mediakin.explorer.report import render_report
from mediakin.explorer.sample import CLIPS, GALLERY_OBJECTS, ReportSample
from mediakin.explorer.snapshot import MAP_OBJECTS, SKIPPED_INPUTS, take_snapshot
from mediakin.options import Options
from mediakin.result.files import ResultFiles
from tests.support.results import crisp_memberships, made_up_result

JPEG = b"x" * 3000


def test_a_small_result_is_held_whole_with_exemplars_first_then_by_typicality(tmp_path):
    result = made_up_result(tmp_path, crisp_memberships([0, 1, 0, 0, 0, 0, 1]), JPEG)
    assert take_snapshot(result).members == {0: [0, 2, 5, 4, 3], 1: [1, 6]}


def test_large_clusters_get_the_room_that_small_ones_leave_and_show_their_whole_range(tmp_path):
    result = made_up_result(tmp_path, crisp_memberships([0] * 3000 + [1] * 10), JPEG)
    large, small = take_snapshot(result).members.values()
    assert (len(set(large)), len(small)) == (GALLERY_OBJECTS - 10, 10)
    assert [*large[:3], large[-1]] == [0, 1, 2999, 2]


def test_ambiguous_objects_come_closest_call_first(tmp_path):
    shares = [[0.9, 0.1, 0], [0.6, 0, 0.4], [0.1, 0.46, 0.44], [0, 0, 1]]
    snapshot = take_snapshot(made_up_result(tmp_path, np.float32(shares), JPEG))
    assert snapshot.lists["ambiguous"] == [2, 1, 0]
    assert snapshot.overview.totals["ambiguous"] == 2
    assert [cluster.neighbours for cluster in snapshot.overview.clusters] == [[2, 1], [2], []]


def test_a_lone_cluster_has_no_rivals(tmp_path):
    snapshot = take_snapshot(made_up_result(tmp_path, crisp_memberships([0]), JPEG))
    assert (snapshot.lists["ambiguous"], snapshot.overview.clusters[0].neighbours) == ([], [])


@pytest.mark.parametrize("k", [3, 400])
def test_the_report_does_not_grow_with_the_collection(tmp_path, k):
    def size(count):
        memberships = crisp_memberships(np.arange(count) % k)
        options = {"text": "word " * (count // 10), "skipped": count}
        result = made_up_result(tmp_path / str(count), memberships, JPEG, **options)
        snapshot = take_snapshot(result)
        assert all(snapshot.members.values())
        assert (len(snapshot.skipped), snapshot.overview.totals["skipped"]) == (
            SKIPPED_INPUTS,
            count,
        )
        assert len(snapshot.map) == 12 * count
        return len(render_report(result)) - len(snapshot.map) * 4 / 3

    assert size(4000) < 1.01 * size(1500)


def test_the_map_of_a_large_result_is_a_sample_with_every_object_that_is_held(tmp_path):
    memberships = crisp_memberships(np.arange(MAP_OBJECTS + 2000) % 3)
    snapshot = take_snapshot(made_up_result(tmp_path, memberships, None))
    _, rows, clusters = np.frombuffer(snapshot.map, "<u4").reshape(-1, 3).T
    assert MAP_OBJECTS <= len(rows) <= MAP_OBJECTS + GALLERY_OBJECTS
    assert {view.row for view in snapshot.objects} <= set(rows.tolist())
    assert (clusters == rows % 3).all()


def test_disagreeing_media_and_groups_of_copies_are_listed_the_most_striking_first(tmp_path):
    found = {"disagreement": [0.1, 0.45, np.nan, 0.7, 0, 0], "originals": [0, 1, 0, 1, 4, 1]}
    result = made_up_result(tmp_path, crisp_memberships([0] * 6), JPEG, **found, outliers=[4])
    snapshot = take_snapshot(result)
    assert snapshot.lists == {
        "ambiguous": [],
        "disagreeing": [3, 1, 0],
        "duplicates": [1, 3, 5, 0, 2],
        "copies": [],
        "outliers": [4],
    }
    assert [snapshot.overview.totals[name] for name in snapshot.lists] == [0, 2, 5, 0, 1]
    groups = [view.groups.get("duplicates") for view in snapshot.objects]
    assert groups == [(0, 2), (1, 3), (0, 2), (1, 3), None, (1, 3)]


def test_few_clusters_of_videos_still_fill_the_budget_of_clips(tmp_path):
    explored = Exploration(made_up_result(tmp_path, crisp_memberships([0, 1] * 30), JPEG))
    explored.votes["video"] = explored.labels
    assert len(ReportSample(explored).playable["video"]) == CLIPS["video"][1]


def test_the_report_is_named_after_its_collection_without_the_path_to_it(tmp_path):
    report = render_report(made_up_result(tmp_path, crisp_memberships([0]), JPEG))
    assert "<title>holiday · mediakin</title>" in report
    assert "/private/" not in report


def test_the_report_holds_no_column_whose_name_is_only_like_one_that_was_asked_for(tmp_path):
    cells = {"cost": "a", "cost $": "secret", "input_cost": "secret", "input_note": "secret"}
    cells |= {"cluster": "b", "Shop Name": "c"}
    result = made_up_result(tmp_path, crisp_memberships([0, 1]), JPEG, fields=[cells] * 2)
    options = Options(report_columns=("cost", "note", "cluster", "shop_name"))
    result.store.write_json("run.json", replace(result.info, options=options))

    snapshot = take_snapshot(ResultFiles(result.store))

    assert [it.name for it, _ in snapshot.columns] == ["cost", "input_cluster", "Shop Name"]
    assert snapshot.objects[0].fields == [("cost", "a"), ("cluster", "b"), ("Shop Name", "c")]
    assert b"secret" not in msgspec.json.encode(snapshot)
