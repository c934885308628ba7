import errno
import os

import pytest
from hypothesis import example, given

from mediakin import MediakinError
from mediakin.export.folders import _link, safe_name
from tests.support.windows import awkward_names, windows_takes


def refuse(*_):
    raise OSError(errno.EINVAL, "A required privilege is not held by the client")


def test_a_hard_link_stands_in_for_a_symbolic_one_or_the_error_says_what_to_do(
    tmp_path, monkeypatch
):
    (original := tmp_path / "photo.jpg").write_bytes(b"photo")
    monkeypatch.setattr(os, "symlink", refuse)
    _link(tmp_path / "link.jpg", str(original))
    assert (tmp_path / "link.jpg").samefile(original)

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(MediakinError, match=r"Cannot link to .*photo\.jpg.* without --links"):
        _link(tmp_path / "elsewhere.jpg", str(original))


@given(awkward_names)
@example(".con")
@example("aux.tar.gz")
@example("nul .txt")
@example("COM¹")
def test_any_id_gives_a_name_that_windows_takes(object_id):
    assert windows_takes(safe_name(object_id) + ".jpg")
