import io
import sys

import numpy as np
import pytest
from PIL import ImageFont

from mediakin.collection.features import read_parts
from mediakin.encoders import catalogue
from mediakin.media import fonts
from mediakin.media.images import read_image
from mediakin.pipeline.plan import plan
from mediakin.pipeline.task import run_unit
from tests.support.ingest import ingest, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="fonts cannot be hidden")


def forget_fonts():
    for function in (fonts.font_files, fonts.font_families, fonts._fingerprint, fonts._can_draw):
        function.cache_clear()


@pytest.fixture
def install_font(tmp_path, monkeypatch):
    """A machine with no font, until this is called. Then it has Pillow's, which few do."""
    for name in ("HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS"):
        monkeypatch.setenv(name, str(tmp_path))
    write_files(tmp_path, {"fonts/damaged.ttf": "no font" * 10_000})

    def install():
        write_files(tmp_path, {"fonts/any/Aileron.OTF": ImageFont.load_default().font_bytes})
        forget_fonts()

    forget_fonts()
    yield install
    forget_fonts()


def sign(words, family=""):
    attribute = family and f'font-family="{family}"'
    return f'<svg width="60" height="30"><text x="2" y="22" {attribute}>{words}</text></svg>'


def test_text_in_any_family_is_drawn_with_whatever_font_there_is(install_font):
    install_font()
    for family in ("", "Arial", "sans-serif", "serif", "monospace", "cursive", "No Such Font"):
        picture = read_image(io.BytesIO(sign("Open", family).encode()), 60)
        assert (np.asarray(picture) < 100).mean() > 0.02, family


def test_letters_that_no_font_has_are_named_by_their_script(install_font):
    install_font()
    assert fonts.undrawn_text(io.BytesIO(sign("Open 24/7").encode())) == ""
    reason = fonts.undrawn_text(io.BytesIO(sign("Open <tspan>営業</tspan> &#1072;").encode()))
    assert "boxes for its CJK and CYRILLIC letters" in reason


def encoded(folder, stores):
    job = ingest(stores, folder, preset="fast").job
    [unit] = plan(job.receipts()).ready
    run_unit(job.store, unit)
    [parts] = read_parts(job.collection, "image")
    return parts.vectors, [(row.id, row.reason) for row in job.skipped()]


def test_text_that_cannot_be_drawn_is_reported_and_not_remembered(tmp_path, request):
    catalogue.load("dinov2")  # while its download can still be found
    install_font = request.getfixturevalue("install_font")
    shape = '<svg width="60" height="30"><rect width="9" height="9"/></svg>'
    drawings = {"open.svg": sign("Open"), "shape.svg": shape, "shut.svg": sign("Shut")}
    folder = write_files(tmp_path / "signs", drawings)

    before, skipped = encoded(folder, tmp_path)
    assert skipped == [("open", fonts.NO_FONT), ("shut", fonts.NO_FONT)]
    assert np.array_equal(before[0], before[2])

    install_font()
    after, skipped = encoded(folder, tmp_path)
    assert skipped == []
    assert not np.allclose(after[0], after[2], atol=0.01)
