"""Users' strings, cut to a length that is fit to show."""

LABEL_CHARACTERS = 300


def shortened(text: str, length: int = LABEL_CHARACTERS) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
