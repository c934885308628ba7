"""What import-linter cannot see."""

import ast
import re
from collections import Counter
from pathlib import Path

from mediakin.encoders import catalogue
from mediakin.methods.catalogue import HOMES

ROOT = Path(__file__).parents[1]
SOURCES = {
    path.relative_to(ROOT / top).as_posix(): path.read_text(encoding="utf-8")
    for top in ("shared", "services")
    for path in (ROOT / top).rglob("*.py")
}


def test_modules_are_loaded_by_name_only_where_no_layer_is_crossed():
    by_name = re.compile(r"\b(import_module|resolve_name|entry_points|__import__)\(")
    assert {name for name, source in SOURCES.items() if by_name.search(source)} == {
        "mediakin/__init__.py",  # above every layer
        "mediakin_services/cli/main.py",  # likewise
        "mediakin/encoders/catalogue.py",
        "mediakin/encoders/onnx_model.py",
        "mediakin/methods/catalogue.py",
        "mediakin/pipeline/task.py",  # the stage that a unit names
    }
    homes = [*catalogue.DECLARATIONS.values(), *catalogue.FITTED_DECLARATIONS.values()]
    assert all(home.startswith("mediakin.encoders.") for home in homes)
    assert not any(home.startswith(".") for home in HOMES.values())


def test_no_two_classes_have_one_name():
    names = Counter(
        node.name
        for source in SOURCES.values()
        for node in ast.parse(source).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
