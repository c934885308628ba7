import pytest

import mediakin
from tests.support.collections import topic_rows
from tests.support.in_use import in_process  # noqa: F401

ROWS = topic_rows(per_topic=8)

pytestmark = pytest.mark.usefixtures("in_process")


def test_a_named_category_has_one_spelling_among_the_labels():
    names = ["Cooking", "Football", "Astronomy"]
    result = mediakin.run(ROWS, categories=names, only_categories=True, labels={"000": "cooking"})
    assert result.crosstab("label").totals == dict.fromkeys(names, 8)
    result = result.rename(result.labels[0], "Kitchen")
    assert result.where("label = Kitchen").sum() == 8


def test_a_class_that_no_label_has_is_predicted_no_more():
    result = mediakin.run(ROWS, k=3)
    result.classify({row["id"]: row["topic"] for row in ROWS[::2]})
    result = mediakin.add(result, refit=True, labels={row["id"]: "food" for row in ROWS[:8:2]})
    assert result.crosstab("label").totals == {"food": 8, "football": 8, "astronomy": 8}
