from mediakin.options import Options
from mediakin.pipeline.local import local_spec


def test_a_password_in_a_url_is_not_kept():
    spec = local_spec(["https://me:s@cret@example.org/@me?to=http://a@b"], Options(), [])
    assert spec.sources == ("https://example.org/@me?to=http://a@b",)
    assert spec.access.private_hosts == ("example.org",)


def test_a_host_may_be_allowed_by_one_of_its_urls():
    spec = local_spec([], Options(), ["nas", "http://Intranet:8080/photos/"])
    assert spec.access.private_hosts == ("nas", "intranet:8080")


def test_a_source_is_kept_under_its_own_name(tmp_path):
    (tmp_path / "inner").mkdir()
    spec = local_spec([str(tmp_path / "inner" / "..")], Options(), [])
    assert spec.sources == (str(tmp_path.resolve()),)
