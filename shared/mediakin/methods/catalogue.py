"""Methods by name. A module is imported only when its method is used."""

import pkgutil
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from mediakin.methods.base import AnyMethod

MethodName = Literal[
    "consensus",
    "vote",
    "vote-optimal",
    "vote-inverse",
    "vote-printed",
    "vote-average",
    "vote-joint",
    "two-stage",
    "stars",
    "cliques",
    "best-star",
    "full-stars",
]


@dataclass(frozen=True)
class Entry:
    """What must be known of a method before any work is done."""

    home: str
    # The option that decides how many clusters there are. The other one is refused.
    steered_by: Literal["k", "threshold"] = "k"
    # Whether the stored model can place objects that it was not fitted on.
    places_additions: bool = True

    @property
    def refuses(self) -> str:
        return "threshold" if self.steered_by == "k" else "k"


METHODS: dict[MethodName, Entry] = {
    "consensus": Entry("consensus:CONSENSUS"),
    "vote": Entry("vote:VOTE"),
    "vote-optimal": Entry("vote:OPTIMAL"),
    "vote-inverse": Entry("vote:INVERSE"),
    "vote-printed": Entry("vote:PRINTED"),
    "vote-average": Entry("vote:AVERAGE"),
    "vote-joint": Entry("joint_vector:JOINT_VECTOR"),
    "two-stage": Entry("two_stage:TWO_STAGE"),
    "stars": Entry("stars:STARS", "threshold", places_additions=False),
    "cliques": Entry("stars:CLIQUES", "threshold", places_additions=False),
    "best-star": Entry("stars:BEST_STAR", "threshold", places_additions=False),
    "full-stars": Entry("stars:FULL_STARS", "threshold", places_additions=False),
}


def load_method(name: MethodName) -> "AnyMethod":
    method: AnyMethod = pkgutil.resolve_name(f"{__package__}.{METHODS[name].home}")
    return method
