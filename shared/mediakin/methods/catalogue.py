"""Methods by name. A module is imported only when its method is used."""

import pkgutil

from mediakin.methods.base import AnyMethod
from mediakin.options import MethodName

HOMES: dict[MethodName, str] = {
    "consensus": "consensus:CONSENSUS",
    "vote": "papers.vote:VOTE",
    "vote-optimal": "papers.vote:OPTIMAL",
    "vote-inverse": "papers.vote:INVERSE",
    "vote-printed": "papers.vote:PRINTED",
    "vote-average": "papers.vote:AVERAGE",
    "vote-joint": "papers.joint_vector:JOINT_VECTOR",
    "two-stage": "papers.two_stage:TWO_STAGE",
    "stars": "papers.stars:STARS",
    "cliques": "papers.stars:CLIQUES",
    "best-star": "papers.stars:BEST_STAR",
    "full-stars": "papers.stars:FULL_STARS",
}


def load_method(name: MethodName) -> AnyMethod:
    method: AnyMethod = pkgutil.resolve_name(f"{__package__}.{HOMES[name]}")
    return method
