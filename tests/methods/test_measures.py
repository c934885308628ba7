from dataclasses import asdict

import numpy as np
import pytest
from scipy.sparse import csr_array

from mediakin.errors import MediakinError
from mediakin.numeric.metrics import crisp, score, topic_scores, xie_beni
from mediakin.tables.labels import read_label_sets, read_labels


def test_both_gammas_against_the_pairs_themselves():
    labels, clusters = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 1])
    pairs = np.triu_indices(6, 1)
    together = [(each[:, None] == each)[pairs] for each in (labels, clusters)]
    scores = score(labels, clusters)
    assert scores.hubert_gamma_raw == pytest.approx(2 / 15)
    assert scores.hubert_gamma == pytest.approx(np.corrcoef(together)[0, 1])


def test_precision_and_recall_by_hand():
    # Right, size, topic's size: (2, 3, 3) for a; (2, 2, 4) for b; (0, 1, 4) for the singleton.
    labels = [{"a"}, {"a"}, {"b"}, {"a", "b"}, {"b"}, {"b"}]
    assert asdict(topic_scores(labels, crisp([0, 0, 0, 1, 1, 3]))) == pytest.approx(
        {
            "macro_precision": (2 / 3 + 1 + 0) / 3,
            "macro_recall": (2 / 3 + 1 / 2 + 0) / 3,
            "macro_f": (2 / 3 + 2 / 3 + 0) / 3,
            "micro_precision": 4 / 6,
            "micro_recall": 4 / 11,
            "micro_f": 8 / 17,
        }
    )


def test_an_object_counts_in_every_cluster_that_it_is_in():
    members = csr_array([[1, 0], [0.5, 0.5], [0, 1]])
    assert topic_scores([{"a"}, {"a", "b"}, {"b"}], members).micro_f == 1


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_xie_beni_by_hand(form):
    points = np.array([[0.0], [2], [10], [14]])
    # The centres are 1 and 12: (1 + 1 + 4 + 4) / (4 * 11²).
    assert xie_beni(points, form([[1.0, 0], [1, 0], [0, 1], [0, 1]])) == pytest.approx(10 / 484)
    fuzzy = form([[1, 0], [0.5, 0.5], [0, 1], [0, 1]])
    expected = (0.25 * 2**2 + 0.25 * 8**2 + 4**2) / (4 * 10**2)
    assert xie_beni(points, fuzzy, np.array([[0.0], [10]])) == pytest.approx(expected)
    assert xie_beni(points, form(np.ones((4, 1)))) is None
    assert xie_beni(points, form(np.full((4, 2), 0.5))) is None


def test_several_labels_come_as_rows_or_as_a_list(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("id,label,topics\n1,a|b,x\n2,,a | b\n3,,\n4,a,\n4,c,\n")
    assert read_label_sets(path) == {"1": {"a|b"}, "2": {"a", "b"}, "4": {"a", "c"}}
    with pytest.raises(MediakinError, match="row 6"):
        read_labels(path)
