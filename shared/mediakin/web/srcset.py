"""The `srcset` attribute, in which a URL may itself hold commas."""

import re

# Twice the side that the image encoders see.
WANTED_WIDTH = 448

_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+(?=\s|$)|([^,]*+))", re.ASCII)
_DESCRIPTOR = re.compile(r"(\d{1,9}(?:\.\d+)?)([wx])")


def best_first(srcset: str) -> list[str]:
    """The smallest picture that is wide enough, then the wider ones, then the narrower ones."""
    candidates = _CANDIDATE.findall(srcset.rstrip(", \t\n\r\f\v"))
    widths = {url: _width(descriptor) for url, descriptor in candidates}
    return sorted(
        widths, key=lambda url: (widths[url] < WANTED_WIDTH, abs(widths[url] - WANTED_WIDTH))
    )


def _width(descriptor: str) -> float:
    if not (match := _DESCRIPTOR.search(descriptor)):
        return WANTED_WIDTH
    return float(match[1]) * (WANTED_WIDTH if match[2] == "x" else 1)
