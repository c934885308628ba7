import math
from concurrent.futures import ThreadPoolExecutor

import pytest

import mediakin
from mediakin import MediakinError
from mediakin.search.feedback import FeedbackLog, forget_objects, read_files
from mediakin.search.query import Query


def place(result, object_id, **query):
    return [hit.id for hit in result.search(**query, n=100)].index(object_id)


def feedback(result):
    return FeedbackLog(read_files(result.store))


def test_a_chosen_hit_rises_for_the_same_query_only(copy):
    before, other = place(copy, "020", text="dinner"), copy.search("stadium")
    copy.give_feedback(" Dinner", opened="020")
    opened = place(copy, "020", text="dinner")
    copy.give_feedback("dinner", saved="020")
    assert before > opened > place(mediakin.load(copy.store.folder), "020", text="dinner")
    assert copy.search("stadium") == other


def test_saved_hits_are_listed_until_they_are_unsaved_or_removed(copy):
    before = place(copy, "020", text="dinner")
    copy.give_feedback("dinner", saved=["020", "021"], opened="003")
    copy.give_feedback(like="000", saved="001")
    listed = [(it.id, it.words) for it in copy.saved_hits()]
    assert listed == [("001", ""), ("021", "dinner"), ("020", "dinner")]
    copy.searcher.unsave(Query.of("dinner").key, ["020", "021", "003"])
    assert place(copy, "020", text="dinner") == before
    forget_objects(copy.store, {"001"})
    assert copy.saved_hits() == []


def test_hits_that_were_saved_together_draw_each_other(copy):
    before = place(copy, "020", like="000")
    copy.give_feedback("my favourites", saved=["000", "020"])
    assert place(copy, "020", like="000") < before


def test_feedback_adds_up_to_one_and_none_is_lost(copy):
    with ThreadPoolExecutor(4) as threads:
        list(
            threads.map(
                lambda name: copy.give_feedback("x", opened=name), ["000"] * 6 + ["001"] * 2
            )
        )
    assert feedback(copy).answers(Query.of("x").key) == {"000": 1, "001": 0.5}
    assert feedback(copy).bonds("000") == {"001": 0.5}


def test_feedback_on_an_unknown_object_stores_nothing(copy):
    with pytest.raises(MediakinError, match="no object with the id 'nobody'"):
        copy.give_feedback("x", saved=["000", "nobody"])
    assert read_files(copy.store) == []


def test_a_file_is_the_same_example_under_any_name(inputs, result, tmp_path):
    (tmp_path / "renamed").write_bytes((inputs / "000.png").read_bytes())
    keys = [
        Query.of(files=f).key
        for f in (inputs / "000.png", tmp_path / "renamed", inputs / "001.png")
    ]
    assert keys[0] == keys[1] != keys[2]


def test_listed_objects_are_close_when_their_ranks_and_labels_are(copy, tmp_path):
    (table := tmp_path / "lists.csv").write_text(
        "Query;ID;Rank;Label\n"
        "jaguar;000;1;A jaguar\njaguar;008;2;Tax law\njaguar;016;2;A jaguar\n"
        "jaguar;017;12;A jaguar\njaguar;later;3;\n",
        encoding="utf-8",
    )
    before = place(copy, "000", text="jaguar")
    imported = copy.import_lists(table)
    assert (imported.lists, imported.entries, imported.unknown_ids) == (1, 5, 1)
    bonds = feedback(copy).bonds("000")
    assert bonds["016"] == pytest.approx(math.exp(-1 / 5))
    assert bonds["017"] == pytest.approx(math.exp(-11 / 5))
    assert bonds["008"] < bonds["016"] / 2
    assert place(copy, "000", text="jaguar") < before


def test_ranks_may_count_from_zero_and_a_query_be_spelt_in_any_form(copy, tmp_path):
    (table := tmp_path / "lists.csv").write_text(
        "query,id,rank\ncaf\xe9,001,1.0\nCAFE\u0301,000,0.0\n", encoding="utf-8"
    )
    copy.import_lists(table)
    answers = feedback(copy).answers(Query.of("caf\xe9").key)
    assert answers == pytest.approx({"000": 0.5, "001": 0.5 * math.exp(-1 / 5)})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,id,rank\ncats,000,first\n", "row 2, has the rank 'first'"),
        ("query,url\ncats,000\n", "row 2, needs a `query` and an `id`"),
        ("query,id\ncats,nobody\n", "No id in lists.csv"),
    ],
)
def test_a_wrong_table_of_lists_is_refused(copy, tmp_path, content, message):
    (table := tmp_path / "lists.csv").write_text(content, encoding="utf-8")
    with pytest.raises(MediakinError, match=message):
        copy.import_lists(table)
    assert read_files(copy.store) == []
