import pytest

from mediakin import MediakinError
from mediakin.tables.labels import read_labels


def test_another_column_does_not_stand_in_for_a_missing_label(tmp_path):
    (table := tmp_path / "labels.jsonl").write_text(
        '{"id": "a", "category": "shop"}\n{"id": "b", "category": "shop", "label": "shoes"}\n',
        encoding="utf-8",
    )
    assert read_labels(table) == {"b": "shoes"}


@pytest.mark.parametrize(
    "content", ["id,label\n,shoes\nb,hats\n", '{"id": "b", "label": "hats"}\n{"label": "shoes"}\n']
)
def test_a_label_without_an_id_is_named(tmp_path, content):
    (table := tmp_path / "labels").write_text(content, encoding="utf-8")
    with pytest.raises(MediakinError, match="row 2, has the label 'shoes', but no id"):
        read_labels(table)
