import numpy as np
import pytest

from mediakin.result.leading import DerivedWords, choose_rule


def rule(enough=0, brief=0, wordless=0, written=0, **asked):
    """For so many recordings of each kind, and documents."""
    kinds = np.repeat(np.arange(4), [enough, brief, wordless, written])
    present = {"text": kinds != 2, "audio": kinds != 3}
    features = {medium: np.where(has, 1, np.nan)[:, None] for medium, has in present.items()}
    found = choose_rule(DerivedWords(kinds == 0, kinds < 2, kinds < 0), features, asked)
    return set(found.hidden), set(found.notes)


@pytest.mark.parametrize(
    ("collection", "hidden", "weightless"),
    [
        ({"enough": 20}, [], ["audio"]),
        ({"brief": 20}, [], ["text"]),
        ({"enough": 20, "brief": 1}, [], ["audio"]),
        ({"enough": 10, "brief": 5, "wordless": 5}, ["audio", "text"], []),
        ({"enough": 2, "wordless": 50}, [], ["text"]),
        ({"enough": 2, "wordless": 50, "written": 50}, ["audio"], []),
        ({"wordless": 5, "written": 5}, [], []),
        ({"enough": 20, "audio": 1}, [], []),
        ({"enough": 20, "text": 0}, [], []),
        ({"brief": 20, "text": 1}, [], []),
        ({"brief": 20, "audio": 0}, [], []),
    ],
)
def test_which_of_words_and_sound_gives_way(collection, hidden, weightless):
    assert rule(**collection) == (set(hidden), set(weightless))
