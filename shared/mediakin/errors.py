"""Failures that are the user's to act on. Anything else is a bug and keeps its traceback."""


class MediakinError(Exception):
    """The work cannot go on. The message is one line that names the cause and the way out."""


class BadItemError(Exception):
    """One item cannot be used. The message is the reason shown in skipped.csv."""


class ContentGoneError(BadItemError):
    """A file has changed or gone since it was listed, though a copy of it may not have."""


class SilenceError(BadItemError):
    """A sound track has nothing to hear, which is ordinary in a video."""
