"""The star methods."""

from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_non_negative, validate_data

from mediakin.methods.estimators import checks
from mediakin.methods.papers import star_rules
from mediakin.methods.papers.similarity import Cosine, FuzzyGrade, Similarity
from mediakin.methods.papers.star_partition import fit_stars
from mediakin.numeric.matrices import dense
from mediakin.options import Options


class _StarClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Clusters that grow around objects in their order, with no n × n matrix in memory.

    Parameters
    ----------
    threshold : float from 0 to 1, or None
        The similarity above which objects join. None takes the one at which nine objects in ten
        have a neighbour; for `BestStar` it is 0.
    similarity : "fuzzy" or "cosine"
        For the fuzzy grade, `X` holds term counts or relative frequencies, and may be sparse.

    Attributes
    ----------
    labels_ : (n,) clusters are numbered by falling size
    memberships_ : sparse (n, n_clusters_) rows sum to 1
    centre_indices_ : (n_clusters_,) each cluster's central object
    """

    _rule: ClassVar[star_rules.Rule]

    def __init__(self, threshold: float | None = None, *, similarity: str = "fuzzy") -> None:
        self.threshold = threshold
        self.similarity = similarity

    def fit(self, X: Any, y: object = None) -> Self:
        checks.check_choice("similarity", self.similarity, ["fuzzy", "cosine"])
        with checks.as_value_errors():
            threshold = Options(method="stars", threshold=self.threshold).threshold
        features = validate_data(self, X, accept_sparse="csr", dtype=["float32", "float64"])
        similarity: Similarity
        if self.similarity == "fuzzy":
            check_non_negative(features, "the fuzzy grade; try similarity='cosine'")
            similarity = FuzzyGrade(normalize(features, "l1"))
        else:
            similarity = Cosine(dense(features))
        partition, centres = fit_stars(type(self)._rule, similarity, threshold)
        self.memberships_, self.labels_ = partition.memberships(), partition.labels()
        self.centre_indices_, self.n_clusters_ = centres, len(centres)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = self.similarity == "fuzzy"
        return tags


class Stars(_StarClustering):
    __doc__ = f"{star_rules.stars.__doc__}\n\n{_StarClustering.__doc__}"
    _rule = star_rules.stars


class Cliques(_StarClustering):
    __doc__ = f"{star_rules.cliques.__doc__}\n\n{_StarClustering.__doc__}"
    _rule = star_rules.cliques


class BestStar(_StarClustering):
    __doc__ = f"{star_rules.best_star.__doc__}\n\n{_StarClustering.__doc__}"
    _rule = star_rules.best_star


class FullStars(_StarClustering):
    __doc__ = f"{star_rules.full_stars.__doc__}\n\n{_StarClustering.__doc__}"
    _rule = star_rules.full_stars
