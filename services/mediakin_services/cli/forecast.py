"""How long a stage still needs, from the pace of its units so far."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediakin.pipeline.plan import StageProgress

# The first units also load a model, and cached ones end at once, so the pace needs a while.
FEWEST_SECONDS, FEWEST_UNITS = 10, 3
LONG_SECONDS = 60  # nobody needs to be warned of less
# What `--preset fast` shortens or leaves out.
_SLOW_BY_DEFAULT = {
    ("image", "encode"),
    ("video", "encode"),
    ("image", "derive_text"),
    ("audio", "derive_text"),
}


class Forecast:
    def __init__(self, could_be_fast: bool) -> None:
        self._could_be_fast = could_be_fast
        # When a stage was first seen with finished units, and how many it had.
        self._starts: dict[str, tuple[float, int]] = {}
        self._told: set[str] = set()

    def notices(self, stages: list["StageProgress"], now: float) -> Iterator[str]:
        """One for each stage that turns out to be long."""
        for stage in stages:
            left = self._seconds_left(stage, now)
            if left is None or left < LONG_SECONDS or label(stage) in self._told:
                continue
            self._told.add(label(stage))
            yield f"{label(stage)} needs {about(left)} more, and later stages add to that."
            if self._could_be_fast and (stage.service, stage.stage) in _SLOW_BY_DEFAULT:
                self._could_be_fast = False
                yield (
                    "With --preset fast, pictures are several times as quick, "
                    "but pictures, speech and scans are not put into words."
                )

    def _seconds_left(self, stage: "StageProgress", now: float) -> float | None:
        """None until the pace is known. A crawl has none, since its size is not known ahead."""
        if stage.service == "crawler" or not 0 < stage.done < stage.total:
            return None
        since, first = self._starts.setdefault(label(stage), (now, stage.done))
        if now - since < FEWEST_SECONDS or stage.done - first < FEWEST_UNITS:
            return None
        return (stage.total - stage.done) * (now - since) / (stage.done - first)


def label(stage: "StageProgress") -> str:
    return f"{stage.service}: {stage.stage.replace('_', ' ')}"


def about(seconds: float) -> str:
    if seconds < 90:
        return "about a minute"
    if seconds < 90 * 60:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:.1f} hours"
