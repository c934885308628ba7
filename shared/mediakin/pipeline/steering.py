"""What a job can tell about its categories before it has any features."""

from mediakin.collection import Survey
from mediakin.encoders.catalogue import text_tower
from mediakin.errors import MediakinError
from mediakin.medium import EMBEDDINGS, Medium
from mediakin.options import MODEL_OPTIONS, STEERING_OPTIONS, cannot_steer
from mediakin.pipeline.job import Job
from mediakin.result.history import stored_labels
from mediakin.result.paths import RUN
from mediakin.result.records import RunInfo

NEEDS_CATEGORIES = (
    "--only-categories needs categories (--category) or examples (--labels). "
    "Give some, or turn it off."
)


def has_examples(job: Job) -> bool:
    return bool(job.spec.labels or job.spec.options.label_column or stored_labels(job.base))


def check_steering(job: Job) -> None:
    options = job.spec.options
    if job.spec.labels and options.method != "consensus" and not options.no_categories:
        raise cannot_steer(options.method)
    if job.spec.fits and options.only_categories and not (options.categories or has_examples(job)):
        raise MediakinError(NEEDS_CATEGORIES)


def reads_names(medium: Medium, encoder: str) -> bool:
    return medium == "text" or text_tower(encoder) is not None


def check_names_readable(survey: Survey) -> None:
    if any(reads_names(*pair) for pair in survey.encoders.items()):
        return
    if survey.has_unencoded_text:
        cause, way = "your own vectors", "start a new run with --weight text=1"
    elif not survey.encoders.keys().isdisjoint(EMBEDDINGS):
        cause, way = "your own vectors", "start a new run with texts too, and --weight text=1"
    elif survey.encoders.keys() == {"audio"}:
        cause, way = "sounds", "for speech, start a new run with the default preset"
    else:
        cause, way = "this encoder's pictures", "start a new run with the default preset"
    raise MediakinError(
        f"Names cannot be matched to {cause}. Give examples of each category (--labels), or {way}."
    )


def keeps_space(job: Job) -> bool:
    """Whether a refit only changes the categories, so that all else would come out the same."""
    spec = job.spec
    if not spec.addition or not spec.fits or spec.sources or spec.addition.compares:
        return False
    base = job.base.read_json(RUN, RunInfo)
    names = (*MODEL_OPTIONS, "label_column")
    changed = {it for it in names if getattr(spec.options, it) != getattr(base.options, it)}
    return (
        bool(changed or spec.labels)
        and changed <= {*STEERING_OPTIONS, "label_column"}
        and bool(spec.options.categories or has_examples(job))
        and all(last.refitted for last in base.additions[-1:])
    )
