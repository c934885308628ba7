import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

import mediakin

STARS = ["Stars", "Cliques", "BestStar", "FullStars"]
MEDIA = ["ConsensusClustering", "VoteClustering", "TwoStageClustering"]
NOT_APPLICABLE = {
    **{name: {"check_clustering": "stars are many, and its blobs are no counts"} for name in STARS},
    **{name: {"check_estimators_pickle": "its rows are only partly NaN"} for name in MEDIA},
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", ["FuzzyCMeans", "KernelFuzzyCMeans", *MEDIA, *STARS])
def test_scikit_learns_checks(name):
    estimator = getattr(mediakin, name)() if name in STARS else getattr(mediakin, name)(2)
    results = check_estimator(
        estimator, expected_failed_checks=NOT_APPLICABLE.get(name), on_fail=None
    )
    assert {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    } == {}


@pytest.mark.parametrize("name", ["FuzzyCMeans", "KernelFuzzyCMeans", *MEDIA, *STARS])
@pytest.mark.parametrize("count", [1, 2, 12])
def test_identical_objects_are_one_cluster(name, count):
    assert getattr(mediakin, name)().fit_predict(np.full((count, 3), 0.1)).tolist() == [0] * count


@pytest.mark.parametrize(
    ("estimator", "named"),
    [
        (mediakin.FuzzyCMeans(fuzzifier=1), "fuzzifier"),
        (mediakin.KernelFuzzyCMeans(gamma=-1), "gamma"),
        (mediakin.VoteClustering(0), "n_clusters"),
        (mediakin.VoteClustering(9), "cannot be met"),
        (mediakin.VoteClustering(mapper="best"), "mapper"),
        (mediakin.TwoStageClustering(weights=[0]), "not all 0"),
        (mediakin.Stars(2), "threshold"),
    ],
)
def test_wrong_parameters_are_named(estimator, named):
    with pytest.raises(ValueError, match=named):
        estimator.fit(np.eye(4))
